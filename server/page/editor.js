// The editor: a text area over a painted copy of its text, and the diagnostics below it.
import { byId, html, show } from "./dom.js";
import { classesOf, spans } from "./highlight.js";

const area = byId("text");
const QUIET_TIME = 250;

// Lines and columns count from 1, and columns count characters.
function offsetOf(line, column) {
  const lines = area.value.split("\n", line);
  const last = [...lines.pop()].slice(0, column - 1).join("");
  return lines.reduce((sum, each) => sum + each.length + 1, last.length);
}

const isInText = (diagnostic) => diagnostic.line !== null && diagnostic.file === null;

function paint(diagnostics) {
  const text = area.value;
  const classes = classesOf(text);
  for (const each of diagnostics.filter(isInText)) {
    let begin = offsetOf(each.line, each.column);
    const end = Math.min(Math.max(offsetOf(each.end_line, each.end_column), begin + 1), text.length);
    // What is missing at the end of a line or of the text is marked on the character before it.
    while (begin > 0 && !text.slice(begin, end).trim()) --begin;
    for (let at = begin; at < end; ++at) classes[at] += ` ${each.severity}`;
  }
  let next = 0;
  const line = ({ length }) => html("div", {}, spans(text, classes, next, (next += length + 1) - 1));
  show(byId("painted"), text.split("\n").map(line));
}

function goTo(diagnostic) {
  if (!isInText(diagnostic)) return;
  area.setSelectionRange(offsetOf(diagnostic.line, diagnostic.column), offsetOf(diagnostic.end_line, diagnostic.end_column));
  area.focus({ preventScroll: true });
  byId("painted").children[diagnostic.line - 1]?.scrollIntoView({ block: "nearest" });
}

function entry(diagnostic) {
  const place = [diagnostic.file, diagnostic.line, diagnostic.column].filter(Boolean).join(":");
  return html("button", { class: diagnostic.severity, onclick: () => goTo(diagnostic) },
    html("code", {}, `${diagnostic.severity} ${place}`),
    html("span", {}, diagnostic.message),
    diagnostic.hint && html("span", { class: "soft" }, diagnostic.hint));
}

// A new line starts where the one before it does. Tab is left to move the focus.
function indent(event) {
  if (event.key !== "Enter" || event.ctrlKey || event.metaKey || event.isComposing) return;
  const line = area.value.slice(0, area.selectionStart).split("\n").pop();
  const spaces = line.match(/^[ \t]*/)[0] + (line.trimEnd().endsWith("{") ? "  " : "");
  if (document.execCommand("insertText", false, `\n${spaces}`)) event.preventDefault();
}

export class Editor {
  #check;
  #timer;
  #edits = 0;
  footnote = []; // shown where there is no problem

  // `check` takes a text and gives its diagnostics.
  constructor(check, onEdit) {
    this.#check = check;
    area.addEventListener("keydown", indent);
    area.addEventListener("input", () => {
      this.#changed(QUIET_TIME);
      onEdit();
    });
  }

  get text() {
    return area.value;
  }

  set text(text) {
    area.value = text;
    this.#changed(0);
  }

  showDiagnostics(diagnostics) {
    paint(diagnostics);
    const allWell = html("p", {}, html("b", {}, "✓ No problems"), this.footnote);
    show(byId("diagnostics"), diagnostics.length > 0 ? diagnostics.map(entry) : allWell);
  }

  goToFirstError(diagnostics) {
    this.showDiagnostics(diagnostics);
    goTo(diagnostics.find((each) => each.severity === "error"));
  }

  #changed(delay) {
    paint([]);
    const edit = ++this.#edits;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(async () => {
      try {
        const diagnostics = await this.#check(area.value);
        if (edit === this.#edits) this.showDiagnostics(diagnostics);
      } catch (failure) {
        if (edit === this.#edits) show(byId("diagnostics"), html("p", {}, `Not checked: ${failure.message}`));
      }
    }, delay);
  }
}
