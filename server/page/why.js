// Why a match came about: its events in their order, each with the triples and filters that let it in.
import { call } from "./api.js";
import { byId, html, pairs, show } from "./dom.js";
import { counted, duration, timeOfDay } from "./format.js";
import { code } from "./highlight.js";

const panel = byId("why");
let wanted = null;
let isAsking = false;

function factItem(fact) {
  return html("li", {},
    code(fact.triple),
    html("span", { class: "origin" }, fact.axiom ? `inferred by ${fact.axiom}` : fact.origin),
    fact.premises.length > 0 && html("ul", { class: "facts" }, fact.premises.map(factItem)));
}

function link(alias, kind, head, details) {
  return html("li", { class: kind },
    html("span", { class: "alias" }, alias),
    html("div", {}, html("div", { class: "head" }, head), html("ul", { class: "facts" }, details)));
}

function eventLink(event, _index, events) {
  const first = events.find((each) => each.time);
  const after = () => `+ ${duration(Date.parse(event.time) - Date.parse(first.time))}`;
  const when = event.time && (event === first ? timeOfDay(event.time) : after());
  const filter = (text) => html("li", {}, code(`FILTER ${text}`), html("span", { class: "origin" }, "✓"));
  return link(event.alias, "",
    [html("b", {}, event.source), pairs(Object.entries(event.attributes)), html("time", { title: event.time ?? "" }, when)],
    [event.facts.map(factItem), event.filters.map(filter)]);
}

const absenceLink = (step) =>
  link(step.alias, "absent", [html("b", {}, `NOT ${step.source}`), "no event ruled the match out"], []);

const windowItem = (window) =>
  html("li", {}, html("b", {}, window.alias), " ", code(window.text), ` held ${counted(window.event_count, "event")}`);

function heading(close, ...words) {
  return html("h2", {}, html("button", { class: "quiet", onclick: close, title: "Escape" }, "Close"), words);
}

function report(why, close) {
  const length = duration(Date.parse(why.match.time) - Date.parse(why.match.start ?? why.match.time));
  const title = `Why ${why.match.event} ${why.windows.length > 0 ? "gave this row" : "matched"}`;
  return [
    heading(close, title, html("span", {}, `${counted(why.event_count, "event")} in ${length}`)),
    why.windows.length > 0 && html("ul", { class: "windows soft" }, why.windows.map(windowItem)),
    html("ol", { class: "chain" }, why.events.map(eventLink), why.absent.map(absenceLink)),
    why.event_count > why.events.length && html("p", { class: "soft" }, `These are the first ${why.events.length}.`),
  ];
}

// One question at a time, and then only the latest: a held arrow key passes many matches.
async function ask() {
  isAsking = true;
  for (let asked = null; wanted && wanted !== asked; ) {
    asked = wanted;
    const answer = await call("GET", asked.path).then(
      (why) => report(why, asked.close),
      (failure) => [heading(asked.close, "This match cannot be explained"), html("p", { class: "empty" }, failure.message)],
    );
    if (wanted === asked) show(panel, answer);
  }
  isAsking = false;
}

export function explain(program, id, close) {
  wanted = { path: `programs/${program}/matches/${encodeURIComponent(id)}/why`, close };
  show(panel, heading(close, "Replaying the events of this match…"));
  if (!isAsking) ask();
}

export function forget() {
  wanted = null;
  show(panel, html("p", { class: "soft" }, "Choose a match, with a click or the arrow keys, to see why it matched."));
}
