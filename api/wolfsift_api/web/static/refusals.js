// Putting each of the service's refusals beside the field that it concerns.

import { all, forgive, one, refuse } from "./dom.js";
import { partsOf } from "./fields.js";

/** Every field that is shown, by its path in the spec. A variant's name is a step of the path in a refusal. */
function fieldsIn(group, prefixes = [""], found = new Map()) {
  for (const part of partsOf(group)) {
    const step = part.dataset.step ?? part.dataset.key;
    const paths = prefixes.flatMap((prefix) => {
      const path = [prefix, step].filter(Boolean).join(".");
      return part.dataset.name ? [path, `${path}.${part.dataset.name}`] : [path];
    });
    // Of a variant that is one value, it is the value that can be wrong.
    const shown = part.dataset.kind === "variants" ? all(".field", part).at(one("[data-name]", part) ? 0 : -1) : part;
    if (!part.closest("[hidden]")) for (const path of paths) if (!found.has(path)) found.set(path, shown);
    fieldsIn(part, paths, found);
  }
  return found;
}

/** The field that a refusal begins with, or else the first that it names. Users' names in quotes do not count. */
function concerned(fields, message) {
  const [, path, cause] = message.match(/^(\w+(?:\.[^:]+)?): (.*)$/s) ?? [];
  for (let steps = path?.split(".") ?? []; steps.length; steps.pop()) {
    const field = fields.get(steps.join("."));
    if (field) return [field, field.matches(".field") ? cause[0].toUpperCase() + cause.slice(1) : message];
  }
  const words = message.replace(/'[^']*'/g, "").match(/\w+(\.\w+)*/g) ?? [];
  const named = words.find((word) => /[._]|^(target|task|require|runs)$/.test(word) && fields.has(word));
  return [fields.get(named), message];
}

/** Gives the first place, to be focused. What concerns no field goes to `otherwise`. */
export function showRefusals(form, detail, otherwise) {
  forgive(form);
  const fields = fieldsIn(form).set("samples", one("[data-file=samples]", form));
  const seen = new Set();
  return detail.split(/; (?=\w+(?:\.[^:;]+)?: )/).map((message) => {
    const [field, words] = concerned(fields, message);
    // A value that fits none of a field's forms is refused once for each.
    return field && seen.has(field) ? null : (seen.add(field), refuse(field ?? otherwise, words));
  })[0];
}

/** Runs one submission at a time. `send` gives the address to go on to. */
export async function submitting(form, send) {
  const [bar, status] = [one("#submit"), one("#submit [role=status]")];
  if (bar.ariaBusy) return;
  bar.ariaBusy = "true";
  try {
    location.assign(await send(status));
  } catch (error) {
    const place = showRefusals(form, error.message, bar);
    place.scrollIntoView({ block: "center" });
    place.focus();
    bar.ariaBusy = null;
    status.textContent = "";
  }
}

// A page that comes back from the browser's history is no longer sending.
addEventListener("pageshow", () => {
  one("#submit").ariaBusy = null;
  one("#submit [role=status]").textContent = "";
});
