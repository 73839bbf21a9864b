// Builds elements. Strings become text nodes, never markup, since names come from users.

export function el(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat(2).filter(Boolean));
  return element;
}

/** Shows why an action failed, where it would otherwise fail silently. */
export function reporting(action) {
  return async (...values) => {
    const notice = document.getElementById("notice");
    notice.hidden = true;
    try {
      await action(...values);
    } catch (error) {
      Object.assign(notice, { textContent: error.message, hidden: false, onclick: () => (notice.hidden = true) });
    }
  };
}

export function button(text, action, properties = {}) {
  return el("button", { type: "button", onclick: reporting(action), ...properties }, text);
}

export function field(label, name, properties = {}) {
  return el("label", {}, label, el("input", { name, ...properties }));
}

export function numberField(label, name, value = "", properties = {}) {
  return field(label, name, { type: "number", step: "any", required: true, value, ...properties });
}

/** `options` are [value, text] pairs. */
export function choice(label, name, options, chosen) {
  const items = options.map(([value, text]) => el("option", { value, selected: value === chosen }, text));
  return el("label", {}, label, el("select", { name, ariaLabel: label }, items));
}

/** One row of fields and a button. `action` gets the fields' values by name. */
export function form(fields, verb, action) {
  const onsubmit = reporting((event) => {
    event.preventDefault();
    return action(Object.fromEntries(new FormData(event.target)));
  });
  return el("form", { className: "row", onsubmit }, fields, el("button", {}, verb));
}

export function table(rows) {
  return el(
    "table",
    {},
    rows.map((cells) =>
      el(
        "tr",
        {},
        cells.map((cell) => el("td", {}, cell)),
      ),
    ),
  );
}

export function sentence(code) {
  return code[0].toUpperCase() + code.slice(1).replaceAll("_", " ");
}
