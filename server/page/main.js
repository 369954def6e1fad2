// Keeps the parts of the page on the program that the address names, and asks each second how it is doing.
import { call, pause, Refusal } from "./api.js";
import { showThroughput } from "./chart.js";
import { byId, html, redraw } from "./dom.js";
import { short } from "./format.js";
import { drawLog } from "./log.js";
import { followMatches } from "./matches.js";
import { drawPlan } from "./plan.js";
import { offerStreams } from "./post.js";
import { openProgram, setUpProgram, showStatus } from "./program.js";
import { setUpTabs } from "./tabs.js";
import "./theme.js";

const NEW = "+"; // in the address; no program has this name
let current; // a name, or null for a new program
let refreshes = 0;

const notice = (text) => html("p", { class: "empty" }, text);
const programLink = ([name, state, isCurrent]) =>
  html("a", { href: `#${name}`, "data-state": state, title: state, "aria-current": isCurrent && "page" }, name);

function showFigures(status, seconds) {
  showThroughput(status, seconds);
  offerStreams(status);
  byId("rejected").hidden = !status?.rejected;
  byId("rejected").textContent = short(status?.rejected ?? 0);
}

function turnTo(name) {
  current = name;
  document.title = name === null ? "semcep" : `${name} · semcep`;
  openProgram(name);
  followMatches(name);
  showFigures(null, []);
  for (const id of ["plan", "log"]) redraw(byId(id), name === null ? "Deploy a program first." : "", notice);
}

async function refreshPanel(id, draw) {
  const name = current;
  if (byId(id).hidden) return;
  const [data, drawing] = await call("GET", `programs/${name}/${id}`).then(
    (answer) => [answer, draw],
    (failure) => [failure.message, notice],
  );
  if (name === current) redraw(byId(id), data, drawing);
}

async function ask() {
  const turn = ++refreshes;
  const { programs } = await call("GET", "programs");
  if (turn !== refreshes) return;
  const names = programs.map((program) => program.name);
  const wanted = location.hash.slice(1);
  const name = wanted === NEW ? null : [wanted, current, ...names].find((each) => names.includes(each)) ?? null;
  if (name !== current) turnTo(name);
  redraw(byId("programs"), programs.map((each) => [each.name, each.state, each.name === name]), (all) => all.map(programLink));
  if (name === null) return;
  const [status, { seconds }] = await Promise.all([call("GET", `programs/${name}`), call("GET", `programs/${name}/throughput`)]);
  if (turn !== refreshes) return;
  showStatus(status);
  showFigures(status, seconds);
  await Promise.all([refreshPanel("plan", drawPlan), refreshPanel("log", drawLog)]);
}

// Says whether the service could be reached.
async function reach(task) {
  try {
    await task();
    byId("offline").hidden = true;
  } catch (failure) {
    // A refusal means that the program has just been removed, and fetch fails with a TypeError.
    if (!(failure instanceof Refusal)) console.warn(failure);
    byId("offline").hidden = failure instanceof Refusal && failure.status < 500;
  }
  return byId("offline").hidden;
}

const refresh = () => reach(ask);

function goTo(name) {
  history.replaceState(null, "", `#${name ?? ""}`);
  return refresh();
}

setUpTabs(refresh);
addEventListener("hashchange", refresh);
byId("new").addEventListener("click", async () => {
  await goTo(NEW);
  byId("name").focus();
});
while (!(await reach(async () => setUpProgram(await call("GET", "resources"), goTo)))) await pause(1000);
for (;;) {
  if (!document.hidden) await refresh();
  await pause(1000);
}
