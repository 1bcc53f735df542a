// A form as a spec, and a spec as a form. Each field has a key and a kind, and fields nest as the spec does.
// An empty field reads as undefined, and is left to the spec's default.

import { all, forgive, idOf, one } from "./dom.js";

const control = (field) => one("select, input, textarea", field);
const lines = (field) =>
  control(field)
    .value.split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
const unlessEmpty = (value) => (Object.keys(value).length ? value : undefined);
/** What is no number, or one that a script would round, is sent as typed. */
const asNumber = (text) => (Math.abs(Number(text)) <= Number.MAX_SAFE_INTEGER ? Number(text) : text);
/** A worksheet may well be named 2024, so only a short number is a position. */
function typed(field, text) {
  const { type = "string" } = control(field).dataset;
  return type === "string" || (type === "position" && !/^\d{1,3}$/.test(text)) ? text : asNumber(text);
}
const switchOf = (group) => one(":scope > .tick input", group);

export const partsOf = (group) =>
  all("[data-key]", group).filter((each) => {
    const parent = each.parentElement.closest("[data-key]");
    return parent === group || !group.contains(parent);
  });
export const read = (field) => KINDS[field.dataset.kind ?? "group"].read(field);
export const write = (field, value) => value === undefined || KINDS[field.dataset.kind ?? "group"].write(field, value);

function readGroup(group) {
  if (switchOf(group)?.checked === false) return null;
  const found = group.dataset.name ? { name: group.dataset.name } : {};
  for (const part of partsOf(group)) {
    const [value, [key, inner]] = [read(part), part.dataset.key.split(".")];
    if (value === undefined) continue;
    found[key] = inner ? { ...found[key], [inner]: value } : found[key] ? { ...found[key], ...value } : value;
  }
  return unlessEmpty(found);
}

function showVariant(field) {
  partsOf(field)[0]?.remove();
  const template = all(":scope > template", field).find((each) => each.dataset.value === control(field).value);
  if (template) (one(":scope > details", field) ?? field).append(template.content.cloneNode(true));
  connect(field);
}

export const choice = {
  read: (field) => (control(field).value ? JSON.parse(control(field).value) : undefined),
  write(field, value) {
    const [select, json] = [control(field), value === null ? "" : JSON.stringify(value)];
    if (![...select.options].some((option) => option.value === json)) select.add(new Option(String(value), json));
    select.value = json;
  },
};

export const KINDS = {
  choice,
  class: choice,
  group: {
    read: readGroup,
    write(group, values) {
      if (switchOf(group)) switchOf(group).checked = values !== null;
      for (const part of partsOf(group))
        write(
          part,
          part.dataset.key.split(".").reduce((at, key) => at?.[key], values),
        );
    },
  },
  variants: {
    read(field) {
      const [part] = partsOf(field);
      return part ? (read(part) ?? (part.matches(".group") ? {} : undefined)) : choice.read(field);
    },
    write(field, value) {
      const offered = [...control(field).options].map((option) => option.value);
      const names = [value?.name ?? value, ...(typeof value === "number" ? ["integer", "number"] : [typeof value])];
      control(field).value = names.map((name) => JSON.stringify(name)).find((name) => offered.includes(name)) ?? "";
      showVariant(field);
      if (partsOf(field).length) write(partsOf(field)[0], value);
    },
  },
  number: {
    // What is no number is sent all the same, so that it is refused and not taken for empty.
    read: (field) =>
      control(field).validity.badInput ? "?" : control(field).value ? asNumber(control(field).value) : undefined,
    write: (field, value) => (control(field).value = value ?? ""),
  },
  text: {
    read: (field) => (control(field).value ? typed(field, control(field).value) : undefined),
    write: (field, value) => (control(field).value = value ?? ""),
  },
  list: {
    read: (field) => unlessEmpty(lines(field).map((line) => typed(field, line))),
    write: (field, values) => (control(field).value = values.join("\n")),
  },
  pairs: {
    read: (field) =>
      unlessEmpty(Object.fromEntries(lines(field).map((line) => line.match(/^(.*?)\s*(?:=\s*|$)(.*)$/).slice(1)))),
    write: (field, pairs) =>
      (control(field).value = Object.entries(pairs)
        .map((pair) => pair.join("="))
        .join("\n")),
  },
  checks: {
    read(field) {
      const boxes = all("[type=checkbox]", field);
      if (!("always" in field.dataset) && boxes.every((box) => box.checked === box.defaultChecked)) return undefined;
      return boxes.filter((box) => box.checked).map((box) => JSON.parse(box.value));
    },
    write(field, values) {
      for (const box of all("[type=checkbox]", field)) box.checked = values.includes(JSON.parse(box.value));
    },
  },
};

/** Ties labels and help to their controls. Templates are copied, so the server cannot give them ids. */
export function connect(within) {
  for (const label of all(".field > label:not([for], .drop)", within)) {
    const [input, help] = [control(label.parentElement), one(".help", label.parentElement)];
    label.htmlFor = idOf(input);
    if (help) input.setAttribute("aria-describedby", (input.dataset.help = idOf(help)));
  }
}

const isSet = (field) => (field.dataset.name ? partsOf(field).some(isSet) : read(field) !== undefined);

export function setUp(form) {
  connect(form);
  write(form, JSON.parse(form.dataset.fields));
  for (const fold of all("details", form)) fold.open = partsOf(fold).some(isSet);
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target.matches("[type=search]")) event.preventDefault();
  });
  // Not on change: that comes with the press of a button, which would then move from under the pointer.
  form.addEventListener("input", ({ target }) => forgive(target.closest(".field") ?? target));
  form.addEventListener("change", ({ target }) => {
    const field = target.closest(".field");
    if (field?.parentElement.dataset.kind === "variants" && !("key" in field.dataset)) showVariant(field.parentElement);
  });
}
