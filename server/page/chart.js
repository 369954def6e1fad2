// The figures of a program, and its events and matches in each of the last seconds.
import { byId, html, show, svg } from "./dom.js";
import { counted, short, timeOfDay, whole } from "./format.js";

const SECONDS = 120;
const FEWEST_SECONDS = 20;
const chart = byId("chart");
let shown = [];

// The least of a few round numbers that is enough.
function ceiling(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 2)));
  return power * [1, ...(power > 1 ? [1.6, 2, 3] : [2]), 4, 6, 8, 10].find((factor) => factor * power >= Math.max(value, 2));
}

function draw() {
  const width = chart.clientWidth;
  const height = chart.clientHeight;
  const [top, bottom, right] = [10, height - 38, width - 38];
  const span = Math.max(FEWEST_SECONDS, shown.length);
  const step = right / span;
  const bar = Math.min(step * 0.7, 10);
  const x = (index) => right - (shown.length - index - 0.5) * step;
  const mostEvents = ceiling(Math.max(0, ...shown.map((second) => second.events)));
  const mostMatches = Math.max(3, ...shown.map((second) => second.matches));
  const y = (events) => bottom - (events / mostEvents) * (bottom - top);
  const curve = shown.map((second, index) => `${x(index)},${y(second.events)}`).join(" ");

  const rule = (events) => [
    svg("line", { class: "grid", x1: 0, x2: right, y1: y(events), y2: y(events) }),
    svg("text", { x: right + 6, y: y(events) + 4 }, short(events)),
  ];
  const column = (second, index) => {
    const size = second.matches > 0 ? Math.max(2, (second.matches / mostMatches) * 18) : 0;
    const left = x(index) - step / 2;
    const words = `${counted(second.events, "event")}, ${counted(second.matches, "match", "matches")}`;
    return [
      svg("rect", { class: "matches", x: x(index) - bar / 2, width: bar, y: bottom + 3, height: size, rx: 1 }),
      svg("rect", { x: left, width: step, height, fill: "transparent" },
        svg("title", {}, `${timeOfDay(second.time).slice(0, 8)} UTC: ${words}`)),
    ];
  };
  show(chart, svg("svg", { width, height, role: "img", "aria-label": "Events and matches in each second" },
    [0, mostEvents / 2, mostEvents].map(rule),
    shown.length > 1 && [
      svg("polygon", { class: "area", points: `${x(0)},${bottom} ${curve} ${x(shown.length - 1)},${bottom}` }),
      svg("polyline", { class: "curve", points: curve }),
    ],
    shown.map(column),
    svg("text", { x: 0, y: height - 3 }, `${span} s ago`),
    svg("text", { x: right, y: height - 3, "text-anchor": "end" }, "now")));
}

export function showThroughput(program, seconds) {
  shown = seconds.slice(-SECONDS);
  const rate = (name, span) => {
    const last = shown.slice(-span);
    return short(last.reduce((sum, second) => sum + second[name], 0) / Math.max(1, last.length));
  };
  const figure = (label, value, kind = "") =>
    html("div", { class: kind }, html("dt", {}, label), html("dd", {}, program ? value() : "–"));
  show(byId("figures"),
    figure("events/s", () => rate("events", 2), "events"),
    figure("matches/s", () => rate("matches", 10), "matches"),
    figure("events", () => whole(program.events)),
    figure("matches", () => whole(program.matches)),
    figure("knowledge requests", () => whole(program.kb_requests)));
  draw();
}

new ResizeObserver(draw).observe(chart);
