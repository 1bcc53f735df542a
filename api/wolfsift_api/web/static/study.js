// The page that starts a study.

import { all, one } from "./dom.js";
import { KINDS, connect, partsOf, read, setUp, write } from "./fields.js";
import { submitting } from "./refusals.js";
import { link, parsed, post, telling } from "./service.js";

const form = one("#study");
const contenders = one("[data-kind=named]");
const adding = one(":scope > button", contenders);

function add(label, optimizer) {
  adding.before(one("template", contenders).content.cloneNode(true));
  const row = adding.previousElementSibling;
  one("option[value='']", row).remove();
  connect(row);
  write(partsOf(row)[0], optimizer);
  one(".naming input", row).value = label === (optimizer.name ?? optimizer) ? "" : label;
  one(".naming button", row).addEventListener("click", () => {
    row.remove();
    adding.focus();
  });
  return row;
}

KINDS.named = {
  /** One that has no name goes by its optimizer's, and a name that is taken gets a number. */
  read() {
    const found = new Map();
    for (const row of all(".contender", contenders)) {
      const [[field], input] = [partsOf(row), one(".naming input", row)];
      const name = input.value.trim() || read(field).name;
      let label = name;
      for (let number = 2; found.has(label); number++) label = `${name}-${number}`;
      found.set(label, read(field));
      input.placeholder = field.dataset.step = label;
    }
    return Object.fromEntries(found);
  },
  write: (_, optimizers) => Object.entries(optimizers).forEach((entry) => add(...entry)),
};

setUp(form);
read(contenders);
adding.addEventListener("click", () => {
  const taken = Object.values(read(contenders)).map(({ name }) => name);
  const offered = all("option[value^='\"']", one("select", one("template", contenders).content)).map(({ value }) =>
    JSON.parse(value),
  );
  const name = offered.find((each) => !taken.includes(each)) ?? offered[0];
  one("select", add(name, name)).focus();
  read(contenders);
});
form.addEventListener("change", () => read(contenders));
one("[type=search]", form)?.addEventListener("input", ({ target }) => {
  const wanted = target.value.toLowerCase();
  for (const row of all(".offered label"))
    row.hidden = !row.textContent.toLowerCase().includes(wanted) && !row.control.checked;
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  submitting(form, async (status) => {
    const spec = read(form);
    if (!spec.datasets.length) throw new Error("datasets: choose at least one.");
    const { id } = await parsed(await post("/studies", spec, {}, telling(status, "Starting…")));
    return link(`/pages/studies/${id}`);
  });
});
