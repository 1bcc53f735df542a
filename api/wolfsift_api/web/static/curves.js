// A job's searches, drawn as their events arrive.

import { all, one, thousands } from "./dom.js";

const [HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [230, 52, 16, 10, 38];
const DRAWN_SEARCHES = 40;
const card = one("#curves");
const runs = Number(card.dataset.runs);
/** For each search, the iterations at which something changed, and the latest. */
let searches, source, latest, due;

function shape(tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return element;
}

/** Round values that cover a range. */
function ticks(low, high, least) {
  const rough = Math.max((high - low || Math.abs(high) / 5 || 1) / 4, least);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(low / step);
  const length = Math.max(Math.ceil(high / step) - first, 1) + 1;
  return Array.from({ length }, (_, place) => Number(((first + place) * step).toPrecision(10)));
}

function plot(svg) {
  const [key, width] = [svg.dataset.plots, svg.clientWidth];
  const points = [...searches.values()].flat();
  const extreme = (pick, name) => points.reduce((best, point) => pick(best, point[name]), points[0][name]);
  const across = ticks(0, extreme(Math.max, "iteration"), 1);
  const up =
    key === "size" ? ticks(0, extreme(Math.max, key), 1) : ticks(extreme(Math.min, key), extreme(Math.max, key), 1e-6);
  const x = (value) => LEFT + ((width - LEFT - RIGHT) * value) / across.at(-1);
  const y = (value) => HEIGHT - BOTTOM - ((HEIGHT - BOTTOM - TOP) * (value - up[0])) / (up.at(-1) - up[0]);
  const curves = [...searches].reverse().flatMap(([search, curve]) => {
    const [tone, last] = [search < runs ? "run" : "fold", curve.at(-1)];
    const steps = curve.map((point) => `H${x(point.iteration)}V${y(point[key])}`).join("");
    return [
      shape("path", { class: tone, d: `M${x(curve[0].iteration)} ${y(curve[0][key])}${steps}` }),
      shape("circle", { class: tone, cx: x(last.iteration), cy: y(last[key]), r: 2.5 }),
    ];
  });
  svg.setAttribute("viewBox", `0 0 ${width} ${HEIGHT}`);
  svg.replaceChildren(
    ...up.map((value) => shape("line", { x1: LEFT, x2: width - RIGHT, y1: y(value), y2: y(value) })),
    ...up.map((value) =>
      shape("text", { x: LEFT - 8, y: y(value) + 4, "text-anchor": "end" }, value < 1000 ? value : thousands(value)),
    ),
    ...across.map((value) =>
      shape("text", { x: x(value), y: HEIGHT - BOTTOM + 17, "text-anchor": "middle" }, thousands(value)),
    ),
    shape("text", { x: x(across.at(-1) / 2), y: HEIGHT - 3, "text-anchor": "middle" }, "Iteration"),
    ...curves,
  );
}

function draw() {
  due = null;
  if (!searches?.size) return;
  card.hidden = false;
  all("svg", card).forEach(plot);
  const { search, iteration, fitness, size } = latest;
  const name = search < runs ? `Run ${search + 1}` : `Fold ${search - runs + 1}`;
  one("#latest").textContent =
    `${name}, iteration ${thousands(iteration)}: fitness ${fitness.toPrecision(4)}, with ${thousands(size)} kept.`;
}

function note({ data }) {
  latest = JSON.parse(data);
  if (!searches.has(latest.search)) searches.set(latest.search, []);
  if (searches.size > DRAWN_SEARCHES) searches.delete([...searches.keys()][1]);
  const curve = searches.get(latest.search);
  const flat = curve.length > 1 && ["fitness", "size"].every((key) => curve.at(-1)[key] === curve.at(-2)[key]);
  curve.splice(curve.length - flat, 1, latest);
  due ??= setTimeout(draw, 120);
}

/** A browser has few connections to one host, so a hidden tab gives its own up. The stream replays from the start. */
function listen() {
  source?.close();
  if (document.hidden) return;
  searches = new Map();
  source = new EventSource(card.dataset.events);
  source.addEventListener("iteration", note);
  source.addEventListener("end", () => source.close());
  // It resumes by itself, unless a proxy answered in the service's place.
  source.addEventListener("error", () => source.readyState === EventSource.CLOSED && setTimeout(listen, 3000));
}

listen();
document.addEventListener("visibilitychange", listen);
addEventListener("resize", draw);
