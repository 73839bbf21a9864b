// The level's own SVG plan, to pan and zoom, with the scan beneath its lines.

import * as api from "./api.js";

const SVG = "http://www.w3.org/2000/svg";
const [CLICK_PX, REACH_PX, MARGIN_MM] = [5, 12, 4];

function svg(tag, attributes = {}) {
  const element = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

export class PlanView {
  /** `onPick` gets a point in layout coordinates, and how many metres a fingertip covers. */
  constructor(onPick) {
    this.element = svg("svg", { role: "img", "aria-label": "Floor plan" });
    [this.underlay, this.overlay] = [svg("g", { class: "scan" }), svg("g")];
    this.listen(onPick);
  }

  async show({ layout, capture, level, selection, measuring }) {
    const key = `${capture.revision} ${level}`;
    if (key !== this.key) {
      this.key = key;
      this.loading = api.getFile(capture, `plan-${level}.svg`).then(async (response) => {
        const text = await response.text();
        if (key === this.key) this.adopt(text, layout, level);
      });
    }
    await this.loading;
    this.element.classList.toggle("measuring", measuring);
    this.overlay.replaceChildren(svg("path", { class: "marked", d: outline(layout, level, selection) }));
  }

  adopt(text, layout, level) {
    const page = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
    const groups = [...page.querySelectorAll("g")];
    const [rooms, ...drawing] = groups.slice(0, groups.indexOf(page.querySelector(".frame")));
    const transform = `matrix(${page.getAttribute("data-page-from-layout")})`;
    for (const group of [this.underlay, this.overlay]) group.setAttribute("transform", transform);
    const voids = drawing.findLastIndex((group) => group.matches(".low_area, .void, .stair")) + 1;
    this.underlay.replaceChildren();
    this.overlay.replaceChildren();
    this.element.setAttribute("font-family", page.getAttribute("font-family"));
    this.element.replaceChildren(
      rooms,
      ...drawing.slice(0, voids),
      this.underlay,
      ...drawing.slice(voids),
      this.overlay,
    );
    if (transform + level !== this.framed) {
      const { x, y, width, height } = this.element.getBBox();
      this.element.setAttribute(
        "viewBox",
        [x - MARGIN_MM, y - MARGIN_MM, width + 2 * MARGIN_MM, height + 2 * MARGIN_MM].join(" "),
      );
    }
    Object.assign(this, { layout, level, framed: transform + level });
  }

  showScan(scan) {
    this.element.classList.toggle("over-scan", Boolean(scan));
    if (!scan) this.underlay.replaceChildren();
    else if (!this.underlay.firstChild) this.underlay.append(svg("image", scan.slice(this.layout.graph, this.level)));
  }

  listen(onPick) {
    const [element, pointers] = [this.element, new Map()];
    let travelled = 0;
    element.onpointerdown = (event) => {
      element.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, event);
      travelled = pointers.size > 1 ? Infinity : 0;
    };
    element.onpointermove = (event) => {
      const before = pointers.get(event.pointerId);
      if (!before) return;
      const other = [...pointers.values()].find((pointer) => pointer !== before);
      const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) || 1;
      pointers.set(event.pointerId, event);
      travelled += apart(event, before);
      if (other) this.move(other, other, apart(before, other) / apart(event, other));
      else this.move(before, event, 1);
    };
    element.onpointerup = element.onpointercancel = (event) => {
      if (!pointers.delete(event.pointerId) || travelled > CLICK_PX || event.type !== "pointerup") return;
      const toLayout = this.overlay.getScreenCTM().inverse();
      const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(toLayout);
      onPick([x, y], REACH_PX * Math.hypot(toLayout.a, toLayout.b));
    };
    element.onwheel = (event) => {
      event.preventDefault();
      this.move(event, event, Math.exp(event.deltaY / 600));
    };
  }

  /** Zooms out by `factor`, so that what was under one pointer comes under the other. */
  move(from, to, factor) {
    const [box, toPage] = [this.element.viewBox.baseVal, this.element.getScreenCTM().inverse()];
    const [held, target] = [from, to].map(({ clientX, clientY }) =>
      new DOMPoint(clientX, clientY).matrixTransform(toPage),
    );
    const corner = ["x", "y"].map((axis) => held[axis] - (target[axis] - box[axis]) * factor);
    this.element.setAttribute("viewBox", [...corner, box.width * factor, box.height * factor].join(" "));
  }
}

function outline(layout, level, selection) {
  const path = (points) => `M${points.map(([x, y]) => `${x} ${y}`).join("L")}`;
  if (selection?.kind === "line") return path([selection.start, selection.end ?? selection.start]);
  if (selection?.line) return path(selection.line);
  const room = selection && layout.find(selection);
  return room?.level === level
    ? [room.footprint.outer, ...room.footprint.holes].map((ring) => `${path(ring)}Z`).join("")
    : "";
}
