// The program that is being edited: its draft, and deploying and removing it.
import { call, Refusal } from "./api.js";
import { byId, html } from "./dom.js";
import { Editor } from "./editor.js";

const FIRST_TEXT = `# Deploy this, and then try it under "Post events".
STREAM readings (time TIMESTAMP, sensor STRING, level DOUBLE)

EVENT Rise {
  MATCH readings AS a
    SEQ readings AS b { FILTER (b.level > a.level) }
  WITHIN 1m
  PARTITION BY sensor
  SELECT a.sensor AS sensor, a.level AS before, b.level AS after
}
`;

const nameField = byId("name");
const drafts = new Map(); // by name; that of a new program is under null
let opened = null;
let status = null; // of the opened program, once it is known
let loadedText = null; // what the editor's text started from
let refusal = "";
let isBusy = false;
let onChange;

// A replace keeps the settings that the page does not show.
const definitionOf = (text) => ({ ...status?.definition, text });
const deployedText = () => (opened === null ? FIRST_TEXT : status?.definition.text.replace(/\r\n?/g, "\n"));
const check = async (text) => (await call("POST", "check", definitionOf(text))).diagnostics;

const editor = new Editor(check, () => {
  if (editor.text === deployedText()) drafts.delete(opened);
  else drafts.set(opened, editor.text);
  refusal = "";
  draw();
});

function draw() {
  const isEdited = drafts.has(opened);
  const isSame = status !== null && nameField.value === opened;
  const remark = status?.editable === false ? "from the command line" : status && `revision ${status.revision}`;
  byId("state").dataset.state = status?.state ?? "";
  byId("state").textContent = status ? `${status.state} · ${isEdited ? "edited" : remark}` : "not deployed";
  let action = status === null ? "Deploy" : "Deploy a copy";
  if (isSame) action = status.state === "failed" && !isEdited ? "Restart" : "Replace";
  byId("deploy-label").textContent = isBusy ? "Starting…" : action;
  const isLocked = isSame && !status.editable;
  byId("deploy").disabled = isBusy || isLocked;
  byId("deploy").title = isLocked ? "Give it another name to deploy a copy" : "";
  byId("revert").disabled = !isEdited;
  byId("remove").disabled = !status?.editable;
  const failure = refusal || status?.error || "";
  byId("failure").hidden = !failure;
  if (byId("failure").textContent !== failure) byId("failure").textContent = failure;
}

function confirmed(title, note, action) {
  byId("confirm-title").textContent = title;
  byId("confirm-note").textContent = note;
  byId("confirm-yes").textContent = action;
  const dialog = byId("confirm");
  byId("confirm-yes").onclick = () => dialog.close("yes");
  byId("confirm-no").onclick = () => dialog.close("no");
  dialog.returnValue = "no";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

async function attempt(change) {
  isBusy = true;
  refusal = "";
  draw();
  try {
    await change();
  } catch (failure) {
    if (failure instanceof Refusal && failure.body.diagnostics) editor.goToFirstError(failure.body.diagnostics);
    else refusal = failure.message;
  }
  isBusy = false;
  draw();
}

async function deploy(event) {
  event.preventDefault();
  if (byId("deploy").disabled) return;
  const [name, text, source] = [nameField.value, editor.text, opened];
  await attempt(async () => {
    const isTaken = name !== source && (await call("GET", "programs")).programs.some((each) => each.name === name);
    if (isTaken && !(await confirmed(`Replace ${name}?`, "A program of that name is deployed.", "Replace"))) return;
    await call("PUT", `programs/${name}`, definitionOf(text));
    if (drafts.get(source) === text) drafts.delete(source);
    await onChange(name);
  });
}

async function remove() {
  const name = opened;
  if (!(await confirmed(`Remove ${name}?`, "Its partial matches and its queued events are deleted.", "Remove"))) return;
  await attempt(async () => {
    await call("DELETE", `programs/${name}`);
    drafts.delete(name);
    await onChange(null);
  });
}

function load() {
  loadedText = deployedText() ?? null;
  const text = drafts.get(opened) ?? loadedText ?? "";
  if (text !== editor.text) editor.text = text;
  draw();
}

// With null, a new program.
export function openProgram(name) {
  [opened, status, refusal] = [name, null, ""];
  nameField.value = name ?? "";
  load();
}

// The editor follows a replace from elsewhere, unless it holds a draft.
export function showStatus(latest) {
  status = latest;
  if (deployedText() !== loadedText) load();
  draw();
}

// `changed` gets the name of the program that was deployed, or null after a removal.
export function setUpProgram(resources, changed) {
  onChange = changed;
  const names = (title, list) => list.length > 0 && [title, list.map((name) => html("code", {}, name)), " "];
  editor.footnote = [names("Files and endpoints:", resources.resources), names("Services:", resources.services)];
  nameField.addEventListener("input", draw);
  byId("toolbar").addEventListener("submit", deploy);
  byId("remove").addEventListener("click", remove);
  byId("revert").addEventListener("click", () => {
    drafts.delete(opened);
    refusal = "";
    load();
  });
  byId("program").addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    byId("toolbar").requestSubmit();
  });
  addEventListener("beforeunload", (event) => drafts.size > 0 && event.preventDefault());
}
