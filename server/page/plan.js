// The plan as a picture: how many events reach each step of a pattern, how many rows each step of a query
// gives, and how many keys pass each look-up.
import { html, svg } from "./dom.js";
import { clipped, counted, percent, whole } from "./format.js";
import { code } from "./highlight.js";

const WIDTH = 720;
const ROW = 72;
const BOX = 58;
const MOST_SECTIONS = 24;
const COLUMNS = { source: [1, 136], step: [226, 270], result: [584, 135] }; // left, width

function box(column, middle, title, lines, kind = "") {
  const [x, width] = COLUMNS[column];
  const top = middle - BOX / 2;
  const first = top + 27 - 7 * lines.length + 6;
  const text = (words, y, style) => svg("text", { x: x + 12, y, class: style }, clipped(words, Math.floor((width - 20) / 6.3)));
  return svg("g", { class: `${column} ${kind}` },
    svg("title", {}, [title, ...lines].join("\n")),
    svg("rect", { x, y: top, width, height: BOX, rx: 8 }),
    text(title, first, "title"),
    lines.map((line, index) => text(line, first + 15 * (index + 1), index > 0 ? "detail" : "")));
}

// A band that narrows from what came to what passed. Each end is a middle and a thickness.
function band(from, to, [y1, size1], [y2, size2], kind = "") {
  const x1 = COLUMNS[from][0] + COLUMNS[from][1];
  const x2 = COLUMNS[to][0];
  const half = (x1 + x2) / 2;
  const [a, b, c, d] = [y1 - size1 / 2, y2 - size2 / 2, y2 + size2 / 2, y1 + size1 / 2];
  const path = `M${x1},${a} C${half},${a} ${half},${b} ${x2},${b} V${c} C${half},${c} ${half},${d} ${x1},${d} Z`;
  return svg("path", { class: `band ${kind}`, d: path });
}

function flow(funnel, outline) {
  const height = ROW * funnel.steps.length;
  const streams = [...new Map(funnel.steps.map((step) => [step.stream, step.events]))];
  const most = Math.max(1, funnel.matches, ...streams.map(([, events]) => events));
  // By the root, since a step often takes a hundredth of its stream or less.
  const size = (count) => Math.max(1, 44 * Math.sqrt(count / most));
  const streamY = (name) => (height * (streams.findIndex(([each]) => each === name) + 0.5)) / streams.length;
  const stepY = (index) => ROW * (index + 0.5);

  const bands = (step, index) => [
    band("source", "step", [streamY(step.stream), size(step.events)], [stepY(index), size(step.passed)]),
    band("step", "result", [stepY(index), size(step.passed)], [height / 2, size(funnel.matches)], "out"),
  ];
  const stepBox = (step, index) => {
    const { source, negated, column_filters: filters, blocks } = outline.steps[index];
    const share = step.events > 0 ? ` · ${percent(step.passed / step.events)}` : "";
    const tests = [...filters, ...blocks.map((block) => `block ${block.id}`)].join(", ");
    return box("step", stepY(index), `${negated ? "NOT " : ""}${source} AS ${step.alias}`,
      [`${whole(step.passed)} pass${share}`, tests].filter(Boolean), negated ? "negated" : "");
  };
  return html("section", {},
    html("h2", {}, funnel.event, html("span", {}, `MATCH ${outline.policy}${outline.window ? ` within ${outline.window}` : ""}`)),
    svg("svg", { class: "flow", viewBox: `0 0 ${WIDTH} ${height}`, role: "group", "aria-label": `Funnel of ${funnel.event}` },
      funnel.steps.map(bands),
      streams.map(([name, events]) => box("source", streamY(name), name, [counted(events, "event")])),
      funnel.steps.map(stepBox),
      box("result", height / 2, funnel.event, [counted(funnel.matches, "match", "matches")])));
}

// One to a line.
const triples = (text) => code(text.replace(/^\{ | \.? ?\}$/g, "").replaceAll(" . ", " .\n"));

function lookUp(key, title, texts, { access, estimated, measured }) {
  const share = (count) => `${(100 * Math.min(count, key.new_keys)) / Math.max(1, key.new_keys)}%`;
  const expected = estimated.keys > 0 ? (measured.keys * estimated.passed) / estimated.keys : 0;
  return html("li", {},
    html("div", {}, html("b", {}, title), html("small", {}, access === "ask" ? "asked by key" : "fetched once")),
    html("div", {}, texts.map(triples)),
    html("div", {},
      html("div", { class: "meter", title: `The planner expected ${whole(expected)} to pass` },
        html("div", { class: "came", style: { width: share(measured.keys) } }),
        html("div", { class: "passed", style: { width: share(measured.passed) } }),
        html("div", { class: "expected", style: { left: share(expected) } })),
      `${whole(measured.passed)} of ${counted(measured.keys, "key")} pass`,
      html("small", {}, `${counted(measured.requests, "request")}, ${counted(measured.rows, "row")}`)));
}

function lookUps(key) {
  const textOf = (id) => key.subgraphs.find((subgraph) => subgraph.id === id).text;
  const note = `${counted(key.new_keys, "new key")} under plan ${key.earlier_plans.length + 1}; the mark is the estimate`;
  return html("section", {},
    html("h2", {}, `Look-ups by ${key.key}`, html("span", {}, note)),
    key.reason && html("p", { class: "soft" }, `Planned again: ${key.reason}`),
    html("ol", { class: "funnel" },
      key.steps.map((step, index) => lookUp(key, `Step ${index + 1}`, step.subgraphs.map(textOf), step)),
      key.blocks.slice(0, MOST_SECTIONS).map((block) => lookUp(key, `Block ${block.id}`, [block.text], block))));
}

function reasonerStep({ id, action, detail, inputs, fallback, rows }, most) {
  return html("li", {},
    html("div", {}, html("b", {}, `${id} ${action}`), inputs.length > 0 && html("small", {}, `from ${inputs.join(", ")}`)),
    html("div", {}, code(detail), fallback && html("small", {}, `Re-evaluated: ${fallback}`)),
    html("div", {},
      html("div", { class: "meter" }, html("div", { class: "passed", style: { width: `${(100 * rows) / most}%` } })),
      counted(rows, "row")));
}

function reasoner({ name, mode, every, operator, sources, steps, outputs }) {
  const most = Math.max(1, ...steps.map((step) => step.rows));
  const manner = [mode, ...every.map((step) => `every ${step}`), operator].filter(Boolean).join(" · ");
  const reads = sources.map((source) => `${counted(source.events, "event")} of ${source.name}`).join(", ");
  const reports = outputs.map((output) => `${counted(output.rows, "row")} of ${output.name}`).join(", ");
  return html("section", { class: "reasoner" },
    html("h2", {}, name, html("span", {}, manner)),
    html("p", { class: "soft" }, `It has read ${reads}, and reported ${reports}.`),
    html("ol", { class: "funnel" }, steps.map((step) => reasonerStep(step, most))));
}

export function drawPlan({ funnels, explain }) {
  const hidden = [funnels, explain.reasoners].reduce((sum, all) => sum + Math.max(0, all.length - MOST_SECTIONS), 0);
  return [
    explain.reasoners.slice(0, MOST_SECTIONS).map(reasoner),
    funnels.slice(0, MOST_SECTIONS).map((funnel, index) => flow(funnel, explain.statements[index])),
    hidden > 0 && html("p", { class: "empty" }, `and ${whole(hidden)} more`),
    explain.keys.slice(0, MOST_SECTIONS).map(lookUps),
  ];
}
