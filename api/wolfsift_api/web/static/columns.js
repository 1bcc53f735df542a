// Picking and browsing columns. However many there are, only a screenful is ever in the page.

import { all, idOf, make, one, printable, thousands } from "./dom.js";
import { KINDS, choice, read, write } from "./fields.js";

const OFFERED = 100;
const LISTED = 50;
const SUGGESTED = "insertReplacementText";
const FEATURE_USES = ["target", "number", "category"];
let table = { names: [], uses: [], examples: [], likely: [], ambiguous: new Set(), target: null };

const pickers = () => all("[data-kind=column], [data-kind=columns]");
const isTarget = (field) => field.dataset.key === "target";
const captionOf = (place) =>
  printable(table.ambiguous.has(place) ? `Column ${place + 1} ${table.names[place]}`.trim() : table.names[place]);
const shortened = (text) => (text.length > 200 ? `${text.slice(0, 140)}…${text.slice(-50)}` : text);

// Only the target's position counts along the whole table. The others count with the target taken out.
const positionOf = (field, place) => place - (!isTarget(field) && table.target !== null && place > table.target);
const placeOf = (field, position) => position + (!isTarget(field) && table.target !== null && position >= table.target);
export const valueOf = (field, place) => (table.ambiguous.has(place) ? positionOf(field, place) : table.names[place]);

function describe(field, value) {
  const place = typeof value === "number" && placeOf(field, value);
  return shortened(place !== false && place in table.names ? captionOf(place) : printable(String(value)));
}

/** The places that match, with an exact match first. In a wide table the likely targets come next. */
function matching(text, alsoByUse) {
  const wanted = text.trim().toLowerCase();
  table.order ??= [...new Set([...(table.names.length > OFFERED ? table.likely : []), ...table.names.keys()])];
  if (!wanted) return table.order;
  const names = (table.folded ??= table.names.map((_, place) => captionOf(place).toLowerCase()));
  const found = table.order.filter(
    (at) => names[at].includes(wanted) || (alsoByUse && useOf(at).toLowerCase().includes(wanted)),
  );
  return [...found.filter((at) => names[at] === wanted), ...found.filter((at) => names[at] !== wanted)];
}

function useOf(place) {
  const use = table.uses[place];
  return !use || FEATURE_USES.includes(use) ? (use ?? "") : `ignored: ${use}`;
}

function offer(field) {
  const [select, search] = [one("select", field), one("[type=search]", field)];
  const current = choice.read(field);
  const found = matching(search.value).filter((place) => isTarget(field) || place !== table.target);
  const values = found.slice(0, OFFERED).map((place) => valueOf(field, place));
  if (current !== undefined && current !== false && !values.includes(current)) values.unshift(current);
  select.replaceChildren(
    ...all("option[value=''], option[value=false]", select),
    ...values.map((value) => new Option(describe(field, value), JSON.stringify(value))),
  );
  const rest = found.length - OFFERED;
  if (rest > 0) select.add(make("option", { disabled: true, value: "more" }, `Search for ${thousands(rest)} more`));
  choice.write(field, current ?? null);
  search.hidden = table.names.length <= OFFERED;
  search.placeholder = `Or search all ${thousands(table.names.length)} columns`;
  search.list.replaceChildren(
    ...found.slice(0, search.value ? LISTED : 0).map((place) => new Option(captionOf(place))),
  );
  return found;
}

KINDS.column = {
  read: choice.read,
  write(field, value) {
    choice.write(field, value);
    offer(field);
  },
};
KINDS.columns = {
  read(field) {
    const values = all(".chips button", field).map((chip) => JSON.parse(chip.value));
    return values.length ? values : undefined;
  },
  write(field, values) {
    const chips = [...new Set(values)].map((value) => {
      const caption = describe(field, value);
      const chip = make(
        "button",
        { type: "button", value: JSON.stringify(value), ariaLabel: `Remove ${caption}` },
        caption,
      );
      chip.addEventListener("click", () => {
        chip.parentElement.remove();
        one("select", field).focus();
        field.dispatchEvent(new Event("change", { bubbles: true }));
      });
      return make("li", {}, chip);
    });
    one(".chips", field).replaceChildren(...chips);
  },
};

function list() {
  const found = matching(one("#columns input").value, true);
  const rows = found.slice(0, LISTED).map((place) => {
    const cells = [useOf(place), printable(table.examples[place] ?? "")];
    const name = make("th", { scope: "row" }, shortened(captionOf(place)));
    return make("tr", {}, name, ...cells.map((text) => make("td", { className: "text" }, text)));
  });
  one("#columns tbody").replaceChildren(...rows);
  one("#columns summary .muted").textContent = `${thousands(table.names.length)}, and how each was read`;
  one("#columns [role=status]").textContent =
    found.length > LISTED
      ? `${LISTED} of ${thousands(found.length)}. Search to see others.`
      : found.length
        ? ""
        : "No column matches.";
  one("#columns").hidden = !table.names.length;
}

/** Keeps each chosen position on its column, when another becomes the target. */
function retarget(target) {
  const [fields, before] = [pickers().filter((field) => !isTarget(field)), table.target];
  for (const field of fields) {
    const moved = (value) => {
      if (typeof value !== "number" || before === null) return value;
      const place = placeOf(field, value);
      return place - (place > target);
    };
    const value = read(field);
    write(field, Array.isArray(value) ? value.map(moved) : moved(value));
  }
  table.target = target;
}

export function showColumns(columns) {
  table = { ...columns, ambiguous: new Set(columns.ambiguous) };
  for (const field of pickers()) {
    write(field, read(field));
    offer(field);
  }
  list();
}

function pick(field) {
  const value = choice.read(field);
  if (value === undefined) return;
  if (isTarget(field)) retarget(typeof value === "number" ? value : table.names.indexOf(value));
  if (field.dataset.kind === "columns") {
    write(field, [...(read(field) ?? []), value]);
    choice.write(field, null);
  }
}

for (const field of pickers()) {
  const [select, search] = [one("select", field), one("[type=search]", field)];
  const take = () => select.dispatchEvent(new Event("change", { bubbles: true }));
  // On some systems an arrow key changes a closed list, and each column passed would be added. Enter adds it then.
  let browsing = false;
  select.addEventListener("keydown", ({ key }) => {
    browsing = field.dataset.kind === "columns" && !["Enter", "Tab", " "].includes(key);
    if (!browsing && field.dataset.kind === "columns" && select.value) take();
  });
  select.addEventListener("pointerdown", () => (browsing = false));
  select.addEventListener("change", (event) => (browsing ? event.stopPropagation() : pick(field)));
  search.addEventListener("input", ({ inputType = SUGGESTED }) =>
    inputType === SUGGESTED ? takeBest() : offer(field),
  );
  search.addEventListener("change", (event) => event.stopPropagation());
  search.addEventListener("keydown", ({ key }) => key === "Enter" && takeBest());
  search.setAttribute("list", idOf(field.appendChild(make("datalist"))));

  function takeBest() {
    const [best] = search.value ? offer(field) : [];
    if (best === undefined) return;
    choice.write(field, valueOf(field, best));
    search.value = "";
    browsing = false;
    take();
    offer(field);
  }
}
one("#columns input").addEventListener("input", list);
