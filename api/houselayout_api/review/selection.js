// The figures of the selected room, wall, door, window or measured line, and the corrections that apply to it.

import * as api from "./api.js";
import { button, choice, el, field, form, numberField, sentence, table } from "./dom.js";
import { distance } from "./layout.js";

const ROOM_TYPES = `unknown living_room kitchen dining_room bedroom bathroom office hall stairwell storage utility
  boiler_room cellar garage unfinished`.split(/\s+/);
const [DOOR_M, WINDOW_M] = [0.85, 1.2];

export function selectionPanel(review) {
  const { selection, layout } = review;
  const describe = { room, wall, door: aperture, window: aperture, line }[selection?.kind];
  const parts = describe?.(review, layout, layout.find(selection) ?? selection);
  return parts && el("section", { className: "selection" }, parts);
}

function room(review, layout, { id, name, type, level }) {
  const figures = layout.figures.get(id);
  const others = layout.areas.rooms.filter((other) => other.id !== id);
  const among = (rooms) => rooms.map((other) => [other.id, other.name]);
  const living = layout.areas.standards
    .find(({ standard }) => standard === "WoFlV")
    .entries.filter((entry) => entry.room === id);
  const inferred = layout.graph.surfaces.filter(
    (face) => face.room === id && face.kind !== "reveal" && face.observed === 0,
  );
  const greatest = figures.rectangular ? "" : " max";
  const beside = others.filter((other) => other.level === level);
  const spans = [figures.width, figures.depth].map((metres) => [String(metres), layout.length(metres)]);
  const directions = el("ol");
  return [
    el("h2", {}, figures.name, el("span", { className: "total" }, layout.area(figures.area))),
    table([
      ["Size", `${layout.length(figures.width)} × ${layout.length(figures.depth)}${greatest}`],
      [
        "Ceiling height",
        [...new Set((figures.headroom ?? []).map((metres) => layout.length(metres)))].join(" to ") || "Open above",
      ],
      ["Perimeter", layout.length(figures.perimeter)],
      ["Living area (WoFlV)", layout.area(living.reduce((sum, entry) => sum + entry.area, 0))],
      ["Surfaces inferred", String(inferred.length)],
    ]),
    form(
      [
        field("Name", "name", { value: name ?? "", maxLength: 80 }),
        choice(
          "Type",
          "type",
          ROOM_TYPES.map((one) => [one, sentence(one)]),
          type,
        ),
      ],
      "Save",
      (values) =>
        review.correct(
          { op: "rename_room", room: id, name: values.name.trim() || null },
          { op: "retype_room", room: id, type: values.type },
        ),
    ),
    trueLength(review, layout, [choice("Shown as", "shown", spans)]),
    beside.length > 0 &&
      form([choice("Merge with", "other", among(beside))], "Merge", ({ other }) =>
        review.correct({ op: "merge_rooms", room: id, other }),
      ),
    others.length > 0 &&
      form([choice("Directions to", "goal", among(others))], "Show", async ({ goal }) => {
        const { steps } = await api.findRoute(review.id, id, goal);
        directions.replaceChildren(...steps.map((step) => el("li", {}, step)));
      }),
    directions,
  ];
}

function trueLength(review, layout, fields, measured) {
  return form([...fields, numberField(`True length, ${layout.unit}`, "true")], "Rescale", (values) => {
    return review.correct({
      op: "set_length",
      shown: measured ?? Number(values.shown),
      true: layout.metres(values.true),
    });
  });
}

function line(review, layout, { start, end }) {
  if (!end) return null;
  const crossed = layout.roomAt(review.level, [(start[0] + end[0]) / 2, (start[1] + end[1]) / 2]);
  const split = (values) =>
    review.correct({ op: "split_room", room: crossed.id, start, end, thickness: layout.metres(values.thickness) });
  return [
    el("h2", {}, "Measured", el("span", { className: "total" }, layout.length(distance(start, end)))),
    trueLength(review, layout, [], distance(start, end)),
    crossed &&
      form([numberField(`New wall here, ${layout.unit} thick (0 for none)`, "thickness", 0)], "Split room", split),
  ];
}

function wall(review, layout, { id, thickness, thickness_source: source }) {
  const { room: side, at, line: ends } = review.selection;
  const length = (label, metres, verb, correction) => {
    const input = numberField(`${label}, ${layout.unit}`, "value", metres ? layout.typed(metres) : "");
    return form([input], verb, ({ value }) => review.correct({ wall: id, ...correction(layout.metres(value)) }));
  };
  return [
    el("h2", {}, `Wall ${id}`, el("span", { className: "total" }, layout.length(distance(...ends)))),
    length(`Thickness (${source})`, thickness, "Set", (metres) => ({ op: "set_wall_thickness", thickness: metres })),
    length(`Away from ${layout.figures.get(side).name}`, 0, "Move", (metres) => ({
      op: "move_wall",
      room: side,
      distance: metres,
    })),
    length("Door's width", DOOR_M, "Add door here", (width) => ({ op: "add_door", at, width })),
    length("Window's width", WINDOW_M, "Add window here", (width) => ({ op: "add_window", at, width })),
  ];
}

function aperture(review, layout, { id, corners, rooms, swing }) {
  const { kind } = review.selection;
  const sides = [...rooms.map((one) => [one, layout.figures.get(one).name]), ["", "Outdoors"]].slice(0, 2);
  const hinges = [
    ["start", "One side"],
    ["end", "Other side"],
  ];
  return [
    el("h2", {}, `${sentence(kind)} ${id}`),
    table([
      ["Width", layout.length(distance(corners[0], corners[1]))],
      ["Height", layout.length(corners[2][2] - corners[1][2])],
    ]),
    kind === "door" &&
      form(
        [
          choice("Opens into", "into", sides, swing && (swing.into ?? "")),
          choice("Hinge", "hinge", hinges, swing?.hinge),
        ],
        "Set",
        ({ into, hinge }) => {
          return review.correct({ op: "set_swing", door: id, swing: { hinge, into: into || null } });
        },
      ),
    el(
      "p",
      {},
      button(`Remove ${kind}`, () => review.correct({ op: `remove_${kind}`, [kind]: id })),
    ),
  ];
}
