// Posts events by hand, to try a program out.
import { call } from "./api.js";
import { byId, html, redraw } from "./dom.js";
import { counted } from "./format.js";

const EXAMPLES = { STRING: "text", INTEGER: 1, DECIMAL: 1.5, DOUBLE: 1.5, BOOLEAN: true, IRI: "http://example.org/a" };
const area = byId("events");
let program = null;

const chosenStream = () => program?.streams.find((stream) => stream.name === byId("stream").value);

function exampleOf(stream) {
  const now = new Date().toISOString();
  if (stream.rdf) {
    const graph = `<urn:example:${Date.now()}>`;
    return `${graph} <http://www.w3.org/ns/prov#generatedAtTime> "${now}"^^<http://www.w3.org/2001/XMLSchema#dateTime> .\n` +
      `${graph} { <urn:example:s> <urn:example:p> 1 }`;
  }
  return JSON.stringify(Object.fromEntries(stream.attributes.map(({ name, type }) => [name, EXAMPLES[type] ?? now])));
}

async function post(event) {
  event.preventDefault();
  const outcome = byId("posted");
  try {
    const path = `programs/${program.name}/streams/${encodeURIComponent(chosenStream().name)}/events`;
    outcome.value = `✓ ${counted((await call("POST", path, area.value)).events, "event")} accepted`;
    outcome.className = "soft";
  } catch (failure) {
    outcome.value = failure.message;
    outcome.className = "bad";
  }
}

export function offerStreams(status) {
  program = status;
  const names = (status?.streams ?? []).filter((stream) => stream.accepts_posts).map((stream) => stream.name);
  redraw(byId("stream"), names, () => names.map((name) => html("option", { value: name }, name)));
  for (const id of ["events", "stream", "example", "send"]) byId(id).disabled = names.length === 0;
  area.placeholder = names.length > 0 ? "JSON, JSON Lines, CSV with its header, or TriG" : "No stream here takes posted events.";
}

byId("post").addEventListener("submit", post);
byId("example").addEventListener("click", () => {
  area.value += `${exampleOf(chosenStream())}\n`;
  area.focus();
});
