// The page that starts a job. The files stay in the browser, and are sent for each preview and again with the job.

import { showColumns, valueOf } from "./columns.js";
import { all, forgive, one, printable, refuse } from "./dom.js";
import { watchDrops } from "./drops.js";
import { read, setUp, write } from "./fields.js";
import { showRefusals, submitting } from "./refusals.js";
import { UNREACHABLE, link, parsed, post, telling } from "./service.js";

const form = one("#start");
const field = (key) => one(`[data-key=${key}]`, form);
const TABLE_FIELDS = JSON.parse(form.dataset.tableFields);
/** The fields that hold the service's guess, and so are guessed again when anything else changes. */
const guessed = new Set();
const { files, take } = watchDrops(form, refresh);
let latest = new AbortController();
let previewed = Promise.resolve();

const only = (spec, wanted) => Object.fromEntries(Object.entries(spec).filter(([key]) => wanted(key)));

/** A stored table brings its own fields. */
function withSource(spec) {
  return files.file ? spec : { ...only(spec, (key) => !TABLE_FIELDS.includes(key)), dataset: form.dataset.dataset };
}

function refresh() {
  if (!files.file && !form.dataset.dataset) return;
  latest.abort();
  latest = new AbortController();
  previewed = preview(latest.signal);
}

async function preview(signal) {
  const wanted = (key) => ["validation", "preset"].includes(key) || (TABLE_FIELDS.includes(key) && !guessed.has(key));
  const spec = withSource(only(read(form) ?? {}, wanted));
  const status = one("#status");
  one("#reading").ariaBusy = "true";
  try {
    const found = await parsed(
      await post("/pages/preview", spec, files, { signal, ...telling(status, "Reading the table…") }),
    );
    if (!signal.aborted) show(found, spec);
  } catch (error) {
    if (signal.aborted) return;
    one("#understood").replaceChildren();
    showRefusals(form, error.message, one("[data-file=file]"));
  }
  if (signal.aborted) return;
  status.textContent = "";
  one("#reading").ariaBusy = null;
}

function show({ columns, task, classes, understood, refusal }, asked) {
  forgive(form);
  for (const part of all("#reading, #options, #submit")) part.hidden = false;
  for (const part of all("#stored, #samples")) part.hidden = Boolean(files.file);
  for (const part of all(".table-fields")) part.disabled = !files.file;
  one("#keep").hidden = !files.file;
  one("#understood").innerHTML = understood ?? ""; // The server's own markup, which it has escaped.

  showColumns(columns);
  const target = columns.target === null ? null : valueOf(field("target"), columns.target);
  for (const [key, value] of Object.entries({ target, task })) {
    if (asked[key] !== undefined) continue;
    write(field(key), value);
    if (files.file) guessed.add(key);
  }
  one("#guess").hidden = !guessed.has("target") || target === null;
  if (understood) offerClasses(classes.length === 2 ? classes : []);
  if (refusal) showRefusals(form, refusal, one("[data-file=file]"));
}

function offerClasses(classes) {
  const positive = field("positive_class");
  const [select, current] = [one("select", positive), read(positive)];
  select.replaceChildren(
    select.options[0],
    ...classes.map((label) => new Option(printable(label), JSON.stringify(label))),
  );
  write(positive, classes.includes(current) ? current : null);
  positive.hidden = !classes.length;
}

function send(path, pages, wanted) {
  submitting(form, async (status) => {
    const options = telling(status, "Starting…");
    await previewed;
    const { id } = await parsed(await post(path, withSource(only(read(form) ?? {}, wanted)), files, options));
    return link(`${pages}/${id}`);
  });
}

async function trySample(sample) {
  one("#status").textContent = "Fetching the sample…";
  const answer = await fetch(link(`/pages/samples/${sample}`)).catch(() => null);
  one("#status").textContent = "";
  if (!answer?.ok) return refuse(one("[data-file=file]"), UNREACHABLE);
  take({ file: new File([await answer.blob()], sample), samples: null });
  await previewed;
  one("select", field("target")).focus();
}

setUp(form);
form.addEventListener("change", ({ target }) => {
  const key = target.closest("[data-key]")?.dataset.key;
  guessed.delete(key);
  if (key === "target") guessed.add("task");
  if (key && target.closest(".table-fields, [data-key=validation], [data-key=preset]")) refresh();
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!one("#submit").hidden) send("/jobs", "/pages/jobs", () => true);
});
one("#keep").addEventListener("click", () =>
  send("/datasets", "/pages/datasets", (key) => key === "labels" || TABLE_FIELDS.includes(key)),
);
for (const button of all("[data-sample]")) button.addEventListener("click", () => trySample(button.dataset.sample));
refresh();
