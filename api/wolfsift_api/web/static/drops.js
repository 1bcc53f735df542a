// The two places where a table and its sample sheet are dropped or chosen.

import { all, one, printable } from "./dom.js";

function sizeOf({ size }) {
  const [unit, bytes] = size < 1e6 ? ["kB", 1e3] : size < 1e9 ? ["MB", 1e6] : ["GB", 1e9];
  return `${(size / bytes).toFixed(1)} ${unit}`;
}

/** Gives `{files, take}`, and calls `onChange` whenever the files do. A drop anywhere else on the page is the table. */
export function watchDrops(within, onChange) {
  const files = {};
  const zones = Object.fromEntries(all("[data-file]", within).map((zone) => [zone.dataset.file, zone]));

  function take(chosen) {
    for (const [name, file] of Object.entries(chosen)) {
      const [zone, title, hint] = [zones[name], one("b", zones[name]), one(".muted", zones[name])];
      files[name] = file;
      title.dataset.empty ??= title.textContent;
      hint.dataset.empty ??= hint.textContent;
      title.textContent = file ? printable(file.name) : title.dataset.empty;
      hint.textContent = file ? `${sizeOf(file)} · drop or choose another` : hint.dataset.empty;
      zone.classList.toggle("filled", Boolean(file));
      one("button", zone).hidden = !file || name === "file";
    }
    return onChange();
  }

  for (const [name, zone] of Object.entries(zones)) {
    const input = one("input", zone);
    input.addEventListener("change", (event) => {
      event.stopPropagation();
      if (input.files.length) take({ [name]: input.files[0] });
      input.value = ""; // So that the same file, once corrected, can be chosen again.
    });
    one("button", zone).addEventListener("click", () => {
      input.focus();
      take({ [name]: null });
    });
  }

  const aimed = (event) => event.target.closest?.("[data-file]") ?? zones.file;
  const light = (lit) => Object.values(zones).forEach((zone) => zone.classList.toggle("over", zone === lit));
  document.addEventListener("dragleave", () => light(null));
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    light(aimed(event));
  });
  document.addEventListener("drop", (event) => {
    const [larger, smaller] = [...event.dataTransfer.files].sort((a, b) => b.size - a.size);
    if (!larger) return;
    event.preventDefault();
    light(null);
    aimed(event).scrollIntoView({ block: "nearest" });
    take(smaller ? { file: larger, samples: smaller } : { [aimed(event).dataset.file]: larger });
  });
  return { files, take };
}
