// Trying an operation from the API's reference, and following its links into folded parts.

import { all, make, one, save, unfold } from "./dom.js";
import { OWN, UNREACHABLE, link } from "./service.js";

const SHOWN_CHARACTERS = 100_000;

function requestOf(form) {
  let path = form.dataset.path;
  const [query, headers] = [new URLSearchParams(), { ...OWN }];
  for (const {
    value,
    dataset: { name, in: place },
  } of all("[data-in]", form).filter((input) => input.value)) {
    if (place === "path") path = path.replace(`{${name}}`, encodeURIComponent(value));
    else if (place === "query") query.append(name, value);
    else headers[name] = value;
  }
  const json = one("textarea", form)?.value;
  const uploads = all("[type=file]", form).filter((input) => input.files.length);
  const body = uploads.length ? new FormData() : json && new Blob([json], { type: "application/json" });
  for (const input of uploads) body.append(input.name, input.files[0]);
  if (uploads.length) body.append("spec", json);
  return [link(query.size ? `${path}?${query}` : path), { method: form.dataset.verb, headers, body: body || null }];
}

async function describe(answer) {
  const [content, name] = [await answer.blob(), answer.headers.get("Content-Disposition")?.match(/"(.*)"/)?.[1]];
  if (name) return save(content, name) ?? `Saved as ${name}.`;
  const text = await content.text();
  return text && content.type.includes("json") ? JSON.stringify(JSON.parse(text), null, 2) : text;
}

for (const form of all(".trial")) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const shown = Object.assign(one("pre", form), { hidden: false, textContent: "Waiting…" });
    try {
      const answer = await fetch(...requestOf(form));
      shown.replaceChildren(make("b", {}, `${answer.status}\n`), (await describe(answer)).slice(0, SHOWN_CHARACTERS));
    } catch {
      shown.textContent = UNREACHABLE;
    }
  });
  // The example has rows of its own, which cannot go with a file.
  one("[name=file]", form)?.addEventListener("change", () => {
    const spec = one("textarea", form);
    if (spec.value === spec.defaultValue) spec.value = form.dataset.path.includes("{") ? "{}" : '{"target": -1}';
  });
}

function followLink() {
  const target = document.getElementById(location.hash.slice(1));
  if (target) unfold(target);
}
followLink();
addEventListener("hashchange", followLink);
