// Builds elements. A string becomes a text node, so nothing that a user wrote is ever read as markup.

export const byId = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value !== false) element.setAttribute(name, value);
  }
  return show(element, children);
}

// Replaces what the element holds. Lists may nest, and `false` and `null` stand for nothing.
export function show(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child !== false && child != null) element.append(child);
  }
  return element;
}

export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// Draws only what has changed, so that polling takes away neither the focus nor a selection.
const drawn = new WeakMap();
export function redraw(element, data, draw) {
  const key = JSON.stringify(data);
  if (drawn.get(element) === key) return;
  drawn.set(element, key);
  show(element, draw(data));
}

export function pairs(entries) {
  const pair = ([name, value]) => html("span", {}, html("span", { class: "soft" }, name), html("code", {}, value));
  return html("span", { class: "pairs" }, entries.map(pair));
}
