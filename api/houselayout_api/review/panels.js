// What is said about the whole building: warnings, rooms, areas with their working, inputs and downloads.

import * as api from "./api.js";
import { button, choice, el, field, form, numberField, table } from "./dom.js";

const SCALE_SOURCES = {
  sensor: "from the sensor",
  reference: "from a known length",
  model: "estimated",
  assumed: "assumed",
};
const REVOKE_AFTER_MS = 60_000;

export function panels(review) {
  const folding = (title, parts) => {
    const ontoggle = ({ target }) => review.opened[target.open ? "add" : "delete"](title);
    return el("details", { open: review.opened.has(title), ontoggle }, el("summary", {}, title), parts);
  };
  const contents = { Rooms: rooms, Areas: areas, "Title, units and inputs": inputs, Download: downloads };
  return [heading(review), ...Object.entries(contents).map(([title, parts]) => folding(title, parts(review)))];
}

function heading(review) {
  const { capture, layout } = review;
  const { scale, warnings, title } = layout.graph;
  const doubtful = ["model", "assumed"].includes(scale.source);
  const scaleText = `Scale ${SCALE_SOURCES[scale.source]}, within ${(100 * scale.uncertainty).toFixed(1)}%.`;
  return el(
    "section",
    {},
    review.earlier.length > 0 && button("Undo", () => review.undo(), { className: "total" }),
    el("h1", {}, title ?? capture.reference ?? "Layout"),
    el("p", { className: "muted" }, `Revision ${capture.revision}. `, !doubtful && scaleText),
    doubtful &&
      el("p", { className: "warning" }, `${scaleText} Measure one length on site, and give it as a true length.`),
    warnings.map(({ message }) => el("p", { className: "warning" }, message)),
  );
}

function rooms(review) {
  const { layout } = review;
  const rows = layout.areas.levels.flatMap((level) => [
    [el("b", {}, level.name), el("b", {}, layout.area(level.area))],
    ...layout.areas.rooms
      .filter((room) => room.level === level.id)
      .map(({ id, name, area }) => [
        [button(name, () => review.select({ kind: "room", id })), el("span", { className: "muted" }, ` ${id}`)],
        layout.area(area),
      ]),
  ]);
  return el("p", {}, table(rows));
}

function areas({ layout }) {
  const levels = new Map(layout.areas.levels.map(({ id, name }) => [id, name]));
  const rows = (entries) =>
    entries.map(({ level, room, text, area }) => [
      `${layout.figures.get(room)?.name ?? levels.get(level)}: ${text}`,
      layout.area(area),
    ]);
  const total = (area) => el("span", { className: "total" }, layout.area(area));
  const assumed = (is) => is && el("span", { className: "assumed" }, "assumed");
  return [
    el("p", {}, "Net room area", total(layout.areas.net_area)),
    layout.areas.standards.map(({ standard, measure, total: area, entries, apart, inputs: given }) =>
      el(
        "details",
        {},
        el("summary", {}, standard, assumed(given.some((input) => input.assumed)), total(area)),
        el("p", { className: "muted" }, `${measure}, calculated following ${standard}.`),
        table(rows(entries)),
        apart.length > 0 && [el("p", { className: "muted" }, "Reported apart"), table(rows(apart))],
        given.map((input) => el("p", { className: "muted" }, input.text, assumed(input.assumed))),
      ),
    ),
  ];
}

function inputs(review) {
  const { graph, unit, areas: report } = review.layout;
  const grades = [
    ["", "Not given"],
    ["above", "Above ground"],
    ["below", "Partly below"],
  ];
  const units = [
    ["metric", "Metric"],
    ["imperial", "Imperial"],
  ];
  return [
    form(
      [
        field("Title on the plans", "title", { value: graph.title ?? "", maxLength: 80 }),
        choice("Units", "units", units, graph.plan_units),
      ],
      "Apply",
      (values) => {
        return review.correct(
          { op: "set_title", title: values.title.trim() || null },
          { op: "set_plan_units", units: values.units },
        );
      },
    ),
    form([numberField(`Thickness of all outer walls, ${unit}`, "thickness")], "Apply", ({ thickness }) => {
      return review.correct({ op: "set_wall_thickness", thickness: review.layout.metres(thickness) });
    }),
    graph.levels.map(({ id: level, name, grade }, index) => {
      const fields = [
        field("Level", "name", { value: name ?? "", placeholder: report.levels[index].name, maxLength: 80 }),
        choice("Grade", "grade", grades.slice(grade ? 1 : 0), grade),
      ];
      return form(fields, "Apply", (values) => {
        const graded = values.grade ? [{ op: "set_grade", level, grade: values.grade }] : [];
        return review.correct({ op: "rename_level", level, name: values.name.trim() || null }, ...graded);
      });
    }),
  ];
}

function downloads({ capture }) {
  const save = async (name) => {
    const href = URL.createObjectURL(await (await api.getFile(capture, name)).blob());
    el("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), REVOKE_AFTER_MS);
  };
  return el(
    "div",
    { className: "row wrap" },
    capture.files.map((name) => button(name, () => save(name))),
  );
}
