// Small helpers. Text always enters a page as text.

export const one = (selector, within = document) => within.querySelector(selector);
export const all = (selector, within = document) => [...within.querySelectorAll(selector)];
export const thousands = (number) => number.toLocaleString("en");

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** With control and direction characters spelt out, as the server's pages have them. */
export const printable = (text) =>
  text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`);

let ids = 0;
export const idOf = (element) => (element.id ||= `part-${++ids}`);

export function unfold(element) {
  for (let fold = element.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
}

/** Shows a message within a field or any other part, until `forgive`. */
export function refuse(part, message) {
  const note = make("p", { className: "refusal", role: "alert" }, message);
  const control = part.matches(".field") && one("input, select, textarea", part);
  (one(":scope > .help", part) ?? part.appendChild(note)).before(note);
  unfold(note);
  if (control) {
    control.ariaInvalid = "true";
    control.setAttribute("aria-describedby", `${idOf(note)} ${control.dataset.help ?? ""}`);
  }
  return control || note;
}

export function forgive(within) {
  for (const note of all(".refusal", within)) note.remove();
  for (const control of all("[aria-invalid]", within)) {
    control.ariaInvalid = null;
    control.setAttribute("aria-describedby", control.dataset.help ?? "");
  }
}

export function save(blob, name) {
  const address = URL.createObjectURL(blob);
  make("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}
