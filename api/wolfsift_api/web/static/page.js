// What every page does: local times, menus, small forms, and parts that keep themselves up to date.

import { all, forgive, one, refuse } from "./dom.js";
import { OWN, UNREACHABLE, causeOf } from "./service.js";

const REFRESH_MS = 2000;
const LOST = "The service cannot be reached. No job is lost, and this page will carry on when it is back.";
const clock = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const asPage = (html) => new DOMParser().parseFromString(html, "text/html");

function localise(within) {
  for (const time of all("time[datetime]", within)) time.textContent = clock.format(new Date(time.dateTime));
}

/** Sends a form, and goes on to its `data-then`. */
async function act(event) {
  const form = event.target;
  if (!form.dataset.then || event.submitter?.formMethod === "dialog") return;
  event.preventDefault();
  forgive(form);
  let cause = UNREACHABLE;
  const request = { method: form.dataset.method ?? "POST", body: new URLSearchParams(new FormData(form)) };
  const answer = await fetch(form.action, { ...request, headers: OWN, redirect: "manual" }).catch(() => null);
  if (answer?.ok || answer?.type === "opaqueredirect") {
    const next = new URL(form.dataset.then, location);
    return next.href === location.href.split("#")[0] ? location.reload() : location.assign(next);
  }
  if (answer) {
    const text = await answer.text();
    cause = one(".refusal", asPage(text))?.textContent ?? causeOf(answer.status, text);
  }
  refuse(one(".field", form) ?? form, cause).focus();
}

/** Fetches a part again for as long as it is live. One with a source of its own, which does the waiting, then reloads. */
async function follow(part) {
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const { source } = part.dataset;
  for (let lost = false; part.dataset.live === "yes";) {
    await pause(source && !lost && !document.hidden ? 100 : REFRESH_MS);
    if (document.hidden) continue;
    const html = await fetch(source ?? location, { headers: OWN })
      .then((answer) => (answer.status < 500 && answer.status !== 429 ? answer.text() : null))
      .catch(() => null);
    if (html === null && !lost) refuse(part, LOST);
    if ((lost = html === null)) continue;
    const fresh = asPage(html).getElementById(part.id);
    if (!fresh || (source && fresh.dataset.live === "no")) return location.reload();
    localise(fresh);
    patch(part, fresh);
  }
}

/** Changes only what differs, so that focus, selection and scrolling stay where they are. */
function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeName !== fresh.nodeName || !old.attributes) return old.replaceWith(fresh);
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
  const [before, after] = [[...old.childNodes], [...fresh.childNodes]];
  after.forEach((child, place) => (before[place] ? patch(before[place], child) : old.append(child)));
  for (const child of before.slice(after.length)) child.remove();
}

function closeMenus(except) {
  for (const menu of all(".menu[open]")) if (!menu.contains(except)) menu.open = false;
}

localise(document);
all("[data-live]").forEach(follow);
document.addEventListener("submit", act);
document.addEventListener("focusin", (event) => closeMenus(event.target));
document.addEventListener("click", ({ target }) => {
  closeMenus(target.closest("a") ? null : target);
  const opener = target.closest("[data-opens]");
  if (opener) document.getElementById(opener.dataset.opens).showModal();
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  one(".menu[open] summary")?.focus();
  closeMenus(null);
});
