// Colours the language. It knows tokens alone; the service does the checking.
import { html } from "./dom.js";

const KEYWORDS = `all and as base bind by consume distinct each event events every exists filter for format from
  graph group having if in include knowledge limit longest match minus next not ontology optional or order over
  param partition prefix rdf refresh same select seq service sim some stream strict subclassof suppress times to
  union values where within zone only value inverse exactly true false register rstream istream dstream construct ask`;
const WORDS = new Set(KEYWORDS.split(/\s+/));
// These are also common names of attributes, so only their capitals are taken for keywords.
const CAPITALS = new Set(`TIME TIMESTAMP STRING INTEGER DECIMAL DOUBLE BOOLEAN IRI
  QUERY WINDOW NAMED ON RANGE STEP SLIDE TUMBLING TRIPLES NOW RULES CLOCK`.split(/\s+/));

const TOKEN = new RegExp(
  [
    /(?<comment>#.*)/,
    /(?<string>"""[^]*?"""|'''[^]*?'''|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*')/,
    /(?<term><[^\s<>"|^`\\]*>|(?:\p{L}[\p{L}\d_-]*)?:[\p{L}\d_%-]*)/,
    /(?<variable>[?$][\p{L}\d_]+)/,
    /(?<number>\d+(?:\.\d+)?(?:e[+-]?\d+)?[a-z]*)/,
    /(?<attribute>\p{L}[\p{L}\d_]*\.[\p{L}_][\p{L}\d_]*)/,
    /(?<word>[\p{L}_][\p{L}\d_]*|`[^`\n]*`)/,
  ].map((part) => part.source).join("|"),
  "gu",
);

// The class of each UTF-16 unit of the text.
export function classesOf(text) {
  const classes = new Array(text.length).fill("");
  for (const token of text.matchAll(TOKEN)) {
    let kind = Object.keys(token.groups).find((name) => token.groups[name] !== undefined);
    if (kind === "word") kind = WORDS.has(token[0].toLowerCase()) || CAPITALS.has(token[0]) ? "keyword" : "";
    classes.fill(kind, token.index, token.index + token[0].length);
  }
  return classes;
}

export function spans(text, classes, begin, end) {
  const nodes = [];
  for (let from = begin, to = begin; from < end; from = to) {
    while (to < end && classes[to] === classes[from]) ++to;
    const part = text.slice(from, to);
    nodes.push(classes[from] ? html("span", { class: classes[from] }, part) : part);
  }
  return nodes;
}

export const code = (text) => html("code", {}, spans(text, classesOf(text), 0, text.length));
