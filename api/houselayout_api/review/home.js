// Sending a capture, and the list of those sent.

import * as api from "./api.js";
import { button, choice, el, field, numberField, reporting, sentence, table } from "./dom.js";

const NUMBERS = ["camera_height", "ceiling_height"];

export async function showHome(show) {
  const list = el("section", { className: "card" }, el("h2", {}, "Captures"));
  await addPage(list);
  show(uploadCard(), list);
}

async function addPage(list, cursor) {
  const { items, next_cursor: next } = await api.listCaptures(cursor);
  const rows = items.map((capture) => [
    el("a", { href: `#${capture.id}` }, capture.reference ?? capture.id),
    el(
      "span",
      { className: "muted" },
      new Date(capture.created_at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }),
    ),
    el("span", { className: capture.status }, sentence(capture.status)),
  ]);
  list.append(rows.length ? table(rows) : el("p", { className: "muted" }, "None yet."));
  const more = button("Older", () => addPage(list, next).then(() => more.remove()));
  if (next) list.append(more);
}

export function optionFields(options = {}) {
  const among = (...values) => [["", "Auto"], ...values.map((value) => [value, value])];
  return [
    numberField("Camera, m", "camera_height", options.camera_height ?? "", { required: false }),
    numberField("Ceiling, m", "ceiling_height", options.ceiling_height ?? "", { required: false }),
    choice("Units", "units", among("m", "cm", "mm", "ft", "in"), options.units),
    choice("Up axis", "up", among("x", "y", "z", "-x", "-y", "-z"), options.up),
  ];
}

export function optionsFrom(values) {
  const given = Object.entries(values).filter(([, value]) => value !== "");
  return Object.fromEntries(given.map(([name, value]) => [name, NUMBERS.includes(name) ? Number(value) : value]));
}

function uploadCard() {
  const label = field("Your reference", "reference", { maxLength: 200, placeholder: "The file's name" });
  const settings = el("form", { className: "row" }, optionFields());
  const bar = el("progress", { value: 0, hidden: true, ariaLabel: "Upload" });
  const send = reporting(async (found) => {
    const entries = await found;
    if (!entries.length) throw new Error("There is no file in that.");
    const reference = label.lastChild.value.trim() || entries[0].path.split("/")[0].slice(0, 200);
    const order = { reference, options: optionsFrom(Object.fromEntries(new FormData(settings))) };
    Object.assign(bar, { hidden: false, value: 0 });
    window.onbeforeunload = (event) => event.preventDefault();
    try {
      location.hash = await api.upload(entries, order, (share) => (bar.value = share));
    } finally {
      bar.hidden = true;
      window.onbeforeunload = null;
    }
  });
  const known = el(
    "details",
    {},
    el("summary", { className: "muted" }, "Known heights, units and axes (optional)"),
    settings,
  );
  return el(
    "section",
    { className: "card" },
    el("h1", {}, "New capture"),
    el("div", { className: "row" }, label),
    known,
    dropZone(send),
    bar,
  );
}

function dropZone(send) {
  const picker = (properties) => {
    const onchange = ({ target }) => {
      send([...target.files].map((file) => ({ path: file.webkitRelativePath || file.name, file })));
      target.value = "";
    };
    return el("input", { type: "file", hidden: true, onchange, ...properties });
  };
  const [files, folder] = [picker({ multiple: true }), picker({ webkitdirectory: true })];
  const zone = el(
    "div",
    { className: "drop" },
    el("p", {}, "Drop photos, a video, a scan, a folder or a zip here"),
    el(
      "div",
      { className: "row wrap" },
      button("Choose files", () => files.click(), { className: "primary" }),
      button("Choose a folder", () => folder.click()),
    ),
    files,
    folder,
  );
  zone.ondragover =
    zone.ondragleave =
    zone.ondrop =
      (event) => {
        event.preventDefault();
        zone.classList.toggle("over", event.type === "dragover");
        if (event.type === "drop") send(dropped([...event.dataTransfer.items].filter((item) => item.kind === "file")));
      };
  return el("p", {}, zone);
}

async function dropped(items) {
  const found = items.map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry ? filesIn(entry) : { path: file.name, file };
  });
  return (await Promise.all(found)).flat();
}

async function filesIn(entry) {
  if (entry.isFile)
    return [{ path: entry.fullPath.slice(1), file: await new Promise((...ends) => entry.file(...ends)) }];
  const [reader, found] = [entry.createReader(), []];
  // A folder is listed a hundred entries at a time.
  for (let batch; (batch = await new Promise((...ends) => reader.readEntries(...ends))).length;) {
    found.push(...(await Promise.all(batch.map(filesIn))).flat());
  }
  return found;
}
