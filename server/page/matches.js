// The list of matches, newest first. It stands still while it is being read.
import { follow } from "./api.js";
import { byId, html, pairs, show } from "./dom.js";
import { counted, timeOfDay, valueText, whole } from "./format.js";
import { explain, forget } from "./why.js";

const MOST_ROWS = 200;
const list = byId("matches");
const held = byId("held");
let program = null;
let subscription = new AbortController();
let waiting = [];
let arrived = 0;
let rows = 0;

const chosen = () => list.querySelector('[aria-selected="true"]');
const isBeingRead = () => list.childElementCount > 0 && (list.matches(":hover") || chosen() !== null);

function choose(row) {
  chosen()?.setAttribute("aria-selected", "false");
  if (!row) {
    list.removeAttribute("aria-activedescendant");
    return forget();
  }
  row.setAttribute("aria-selected", "true");
  list.setAttribute("aria-activedescendant", row.id);
  explain(program, row.dataset.match, resume);
  row.scrollIntoView({ block: "nearest" });
}

function rowOf({ event: kind, id, data }) {
  const body = JSON.parse(data);
  if (kind === "gap") {
    const missed = body.missed === null ? "Matches may have been" : counted(body.missed, "match was", "matches were");
    return html("li", { class: "gap", role: "presentation" }, `${missed} missed here`);
  }
  const { "@id": _id, event, time, start: _start, ...columns } = body;
  const onclick = (click) => choose(click.currentTarget);
  return html("li", { role: "option", id: `match-${++rows}`, "aria-selected": "false", "data-match": id, onclick },
    html("time", { datetime: time, title: time }, timeOfDay(time)),
    html("b", {}, event),
    pairs(Object.entries(columns).map(([name, value]) => [name, valueText(value)])));
}

function flush() {
  list.prepend(...waiting.slice(-MOST_ROWS).reverse().map(rowOf));
  while (list.childElementCount > MOST_ROWS) list.lastChild.remove();
  waiting = [];
  arrived = 0;
}

function update() {
  if (waiting.length > 0 && !isBeingRead()) flush();
  held.hidden = arrived === 0;
  held.textContent = `↑ ${whole(arrived)} new`;
}

function resume() {
  choose(null);
  flush();
  update();
  list.scrollTop = 0;
}

function move(event) {
  if (event.key === "Escape") return resume();
  const options = [...list.querySelectorAll('[role="option"]')];
  const at = options.indexOf(chosen());
  const target = { ArrowDown: at + 1, ArrowUp: Math.max(0, at - 1), Home: 0, End: options.length - 1, Enter: Math.max(0, at) };
  if (!(event.key in target)) return;
  event.preventDefault();
  if (options[target[event.key]]) choose(options[target[event.key]]);
}

// With null, it follows none.
export function followMatches(name) {
  subscription.abort();
  subscription = new AbortController();
  program = name;
  waiting = [];
  show(list);
  resume();
  if (name === null) return;
  follow(`programs/${name}/matches?recent=50`, subscription.signal, (message) => {
    if (message.event !== "gap") ++arrived;
    if (waiting.push(message) > 2 * MOST_ROWS) waiting = waiting.slice(-MOST_ROWS);
  });
}

list.addEventListener("keydown", move);
held.addEventListener("click", resume);
setInterval(update, 150);
