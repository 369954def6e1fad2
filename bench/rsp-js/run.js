// Usage: node run.js QUERY.rq EVENTS.trig
// Prints the seconds that RSP-JS took, then its rows as JSON Lines. The events are parsed before the clock
// starts, a first pass warms the JIT, and its logging is off.
const fs = require("fs");
const { once } = require("events");
const { DataFactory, Parser } = require("n3");
require("rsp-js/dist/config/log_config.json").classes_to_log.length = 0;
const { RSPEngine } = require("rsp-js");

console.debug = console.log = () => {};

function readEvents(file) {
  const events = [];
  let time;
  for (const { subject, predicate, object, graph } of new Parser().parse(fs.readFileSync(file, "utf8"))) {
    if (graph.termType === "DefaultGraph") time = Date.parse(object.value);
    else events.push([DataFactory.quad(subject, predicate, object), time]);
  }
  return events;
}

async function answer(query, events) {
  const rows = [];
  const start = performance.now();
  const engine = new RSPEngine(query);
  engine.register().on("RStream", ({ bindings }) => rows.push(bindings));
  const stream = engine.getStream(engine.get_all_streams()[0]);
  // No waiting in between: each row that it reports moves the origin of the windows still to be opened.
  for (const [quad, time] of events) stream.add(quad, time);
  await once(process, "beforeExit");
  return { seconds: (performance.now() - start) / 1000, rows };
}

async function main([queryFile, eventsFile]) {
  const query = fs.readFileSync(queryFile, "utf8");
  const events = readEvents(eventsFile);
  await answer(query, events.slice(0, events.length / 2));
  const { seconds, rows } = await answer(query, events);
  const spelt = (row) => JSON.stringify(Object.fromEntries([...row].map(([name, term]) => [name.value, term.value])));
  process.stdout.write([seconds, ...rows.map(spelt), ""].join("\n"));
}

main(process.argv.slice(2));
