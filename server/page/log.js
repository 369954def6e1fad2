// What a program has had to say, and the events that it has rejected; the newest first.
import { html } from "./dom.js";
import { timeOfDay } from "./format.js";

export function drawLog({ notes, rejects }) {
  if (notes.length + rejects.length === 0) return html("p", { class: "empty" }, "No notes, and no rejected events.");
  const note = ({ time, text }) => html("li", {}, html("time", { class: "soft" }, timeOfDay(time)), html("pre", {}, text));
  const reject = ({ reason, record }) => html("li", {}, html("p", { class: "bad" }, reason), html("pre", {}, record));
  const section = (title, items, draw) =>
    items.length > 0 && [html("h2", {}, title), html("ul", {}, items.map(draw).reverse())];
  return [section("Notes", notes, note), section("Rejected events", rejects, reject)];
}
