// A finished capture: what is shown, what is selected, and the corrections that make its next revision.

import * as api from "./api.js";
import { button, el, reporting } from "./dom.js";
import { Layout } from "./layout.js";
import { panels } from "./panels.js";
import { PlanView } from "./plan.js";
import { selectionPanel } from "./selection.js";

const NO_VIEWER =
  "The 3D view needs WebGL, and three.js, which is fetched when houselayout is built. The plan still works.";
const HINTS = {
  model: "Drag to turn, scroll or pinch to zoom, click a room.",
  plan: "Click a room, wall, door or window.",
  measuring: "Click two points. They snap to walls.",
};

export class Review {
  constructor(id, signal) {
    Object.assign(this, { id, signal, mode: "model", level: null, withScan: { model: false, plan: true } });
    Object.assign(this, {
      selection: null,
      measuring: false,
      opened: new Set(["Rooms", "Areas", "Download"]),
      earlier: [],
    });
    this.plan = new PlanView(reporting((point, reach) => this.pick(point, reach)));
    [this.tools, this.picture, this.hint] = ["tools", "picture", "hint muted"].map((className) =>
      el("div", { className }),
    );
    this.aside = el("aside");
    this.root = el(
      "div",
      { className: "review" },
      el("div", { className: "stage" }, this.tools, this.picture, this.hint),
      this.aside,
    );
  }

  async open(show) {
    const viewer = import("./model.js");
    this.canReadScan = await viewer.then(
      () => true,
      () => false,
    );
    this.model = await viewer
      .then(
        ({ ModelView }) =>
          new ModelView(
            reporting((id) => this.select(id && { kind: "room", id })),
            this.signal,
          ),
      )
      .catch(() => null);
    if (!this.model) this.mode = "plan";
    await this.load();
    show(this.root);
    await this.draw();
  }

  async load() {
    const capture = await api.getCapture(this.id);
    const [graph, areas, glb] = await Promise.all(
      ["layout.json", "areas.json", "layout.glb"].map((name) => api.getFile(capture, name)),
    );
    this.layout = new Layout(await graph.json(), await areas.json());
    this.capture = capture;
    if (this.selection && !this.layout.find(this.selection)) this.selection = null;
    await this.model?.load(await glb.arrayBuffer());
  }

  async set(changes) {
    Object.assign(this, changes);
    await this.draw();
  }

  select(selection) {
    const room = selection?.kind === "room" && this.layout.find(selection);
    const level = room && (this.level || this.mode === "plan") ? room.level : this.level;
    return this.set({ selection, level });
  }

  pick(point, reach) {
    if (!this.measuring) return this.select(this.layout.elementAt(this.level, point, reach));
    const start = this.selection?.kind === "line" && !this.selection.end && this.selection.start;
    const snapped = this.layout.snap(this.level, point, reach, start);
    return this.set({
      selection: start ? { kind: "line", start, end: snapped } : { kind: "line", start: snapped },
      measuring: !start,
    });
  }

  correct(...corrections) {
    return this.revise(async () => {
      await api.correct(this.capture, corrections);
      this.earlier.push(this.capture.revision);
      if (this.selection?.kind !== "room") this.selection = null;
    });
  }

  undo() {
    return this.revise(() => api.restore(this.capture, this.earlier.at(-1)).then(() => this.earlier.pop()));
  }

  async revise(change) {
    [this.root.ariaBusy, this.aside.inert] = ["true", true];
    try {
      const stale = await change().then(
        () => false,
        (error) => error.status === 412 || Promise.reject(error),
      );
      if (stale) this.earlier = [];
      await this.load();
      await this.draw();
      if (stale)
        throw new Error("Someone else has changed this layout. Theirs is shown now; please make your change again.");
    } finally {
      [this.root.ariaBusy, this.aside.inert] = ["false", false];
    }
  }

  async draw() {
    if (this.mode === "plan") this.level ??= this.layout.graph.levels[0].id;
    const { layout, capture, level, selection } = this;
    this.tools.replaceChildren(...this.toolGroups());
    this.hint.replaceChildren(
      HINTS[this.measuring ? "measuring" : this.mode],
      el("span", { className: "key" }, el("span", { className: "swatch" }), "Inferred, not seen"),
    );
    this.aside.replaceChildren(...[selectionPanel(this), ...panels(this)].filter(Boolean));
    if (selection) this.aside.scrollTop = 0;
    const view = this.mode === "plan" ? this.plan : this.model;
    if (!view) return this.picture.replaceChildren(el("p", {}, NO_VIEWER));
    if (this.picture.firstChild !== view.element) this.picture.replaceChildren(view.element);
    await view.show({ layout, capture, level, selection, measuring: this.measuring });
    const scan = this.withScan[this.mode] && this.hasScan() ? await this.scan() : null;
    view.showScan(this.withScan[this.mode] ? scan : null);
  }

  hasScan() {
    return this.capture.files.includes("mesh.ply") && this.canReadScan;
  }

  scan() {
    this.scanned ??= import("./scan.js").then(({ loadScan }) => loadScan(this.capture));
    return this.scanned;
  }

  toolGroups() {
    const toggle = (text, on, changes) => button(text, () => this.set(changes), { ariaPressed: String(on) });
    const { mode, level, withScan, measuring } = this;
    const levels = this.layout.areas.levels.map(({ id, name }) =>
      toggle(name, level === id, { level: id, selection: null }),
    );
    const groups = [
      [
        toggle("3D", mode === "model", { mode: "model", measuring: false }),
        toggle("Plan", mode === "plan", { mode: "plan" }),
      ],
      [
        this.hasScan() && toggle("Scan", withScan[mode], { withScan: { ...withScan, [mode]: !withScan[mode] } }),
        toggle("Measure", measuring, { mode: "plan", measuring: !measuring, selection: null }),
      ],
      levels.length > 1 && [mode === "model" && toggle("All levels", level === null, { level: null }), ...levels],
    ];
    return groups.filter(Boolean).map((group) => el("div", {}, group));
  }
}
