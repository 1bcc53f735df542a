// What a served report adds: its files in one menu, and predictions for the rows that are dropped on it.

import { all, forgive, make, one, refuse, save } from "./dom.js";
import { watchDrops } from "./drops.js";
import { post, telling } from "./service.js";

const panel = one("#predicting");
const path = panel && `/jobs/${panel.dataset.job}/predictions`;
const { files } = panel ? watchDrops(panel, predict) : {};
let latest = new AbortController();

/** The report carries these files in itself, each beside what it shows. */
function gatherDownloads() {
  for (const { download, href, ariaLabel } of all("main a[download][href^='data:']")) {
    const title = ariaLabel?.split("the figure ")[1] ?? download;
    const entry = download.endsWith(".svg")
      ? one(".menu .figures").appendChild(make("a", {}, title))
      : all(".menu [data-copies]").find(({ dataset }) => dataset.copies === download);
    if (entry) Object.assign(entry, { download, href }).parentElement.hidden = false;
  }
}

async function send(address) {
  latest.abort();
  const { signal } = (latest = new AbortController());
  const status = one("[role=status]", panel);
  forgive(panel);
  try {
    return await post(address, {}, files, { signal, ...telling(status, "Predicting…") });
  } catch (error) {
    if (!signal.aborted) refuse(one("[data-file=file]", panel), error.message);
  } finally {
    if (!signal.aborted) status.textContent = "";
  }
}

async function predict() {
  if (!files.file) return;
  const shown = one("#predictions");
  shown.replaceChildren();
  const answer = await send(`/pages${path}`);
  if (!answer) return;
  shown.innerHTML = await answer.text(); // The server's own markup, which it has escaped.
  one("button", shown).focus();
  one("button", shown).addEventListener("click", async () => {
    const table = await send(`${path}?format=csv`);
    if (table) save(table, `${files.file.name.replace(/\..*/, "")}-predictions.csv`);
  });
}

gatherDownloads();
