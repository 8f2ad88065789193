// Finding and making elements. Text only ever enters the page as text.

export const all = (selector, root = document) => [...root.querySelectorAll(selector)];

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export const dataOf = (element) => JSON.parse(element.querySelector(":scope > script").textContent);

/** One of the report's own sentences, with its {names} filled in. */
export const fill = (sentence, values) => sentence.replace(/\{(\w+)\}/g, (_, name) => values[name]);

export const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

/** A class, a group or the like, as a button that opens it. */
export function opener(family, name, text = name) {
  const button = make("button", { type: "button", className: "named" }, text);
  Object.assign(button.dataset, { family, name });
  return button;
}

export function tableOf(caption, header, rows, align) {
  const cell = (tag, content, place) => make(tag, { className: align[place] }, content);
  const head = make("thead", {}, make("tr", {}, ...header.map((name, place) => cell(name ? "th" : "td", name, place))));
  const asRow = (row) => make("tr", {}, ...row.map((content, place) => cell("td", content, place)));
  const body = make("tbody", {}, ...rows.map(asRow));
  const table = make("table", {}, make("caption", {}, caption), head, body);
  return make("div", { className: "listing" }, make("div", { className: "scroll long", tabIndex: 0 }, table));
}

/** Says what a cell means, below its matrix. */
export function explain(figure, sentence, examples = [], ...links) {
  figure.querySelector(".detail p").replaceChildren(sentence, ...links.flatMap((link) => [" ", link]));
  figure.querySelector(".detail ul").replaceChildren(...examples.map((text) => make("li", {}, text)));
}
