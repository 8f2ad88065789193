// Whatever is named can be opened: from a table, a matrix or the search box.

import { all, make, opener, tableOf } from "./dom.js";
import { closeness } from "./listing.js";
import { change, watch } from "./view.js";

const MOST_SUGGESTED = 12;
const keyOf = ({ family, name }) => `${family}:${name}`;

/** Turns each name into a button. Returns, by its key, the rows of the page's tables that name it. */
export function makeNamesOpen() {
  const rowsOf = new Map();
  for (const span of all("span[data-family]")) {
    const button = opener(span.dataset.family, span.dataset.name ?? span.textContent, span.textContent);
    const [key, table] = [keyOf(button.dataset), span.closest(".listing:not(.errors) table")];
    span.replaceWith(button);
    if (button.closest(".grid")) button.tabIndex = -1; // the search box and the tables lead there with fewer keys
    if (!rowsOf.has(key)) rowsOf.set(key, []);
    if (table && !button.closest(".panel")) rowsOf.get(key).push([table, button.closest("tr")]);
  }
  return rowsOf;
}

function fromTables(rows) {
  return [...new Set(rows.map(([table]) => table))].map((table) => {
    const header = [...table.tHead.lastElementChild.cells];
    const own = rows.filter(([other]) => other === table).map(([, row]) => [...row.cells]);
    const copies = own.map((row) => row.map((cell) => make("span", {}, ...cell.cloneNode(true).childNodes)));
    const caption = table.closest("section").querySelector("h2")?.textContent ?? "";
    return tableOf(
      caption,
      header.map((cell) => cell.textContent),
      copies,
      header.map((cell) => cell.className),
    );
  });
}

function wireSearch(search, keys) {
  const [input, list] = [search.querySelector("input"), search.querySelector("ul")];
  const named = keys.map((key) => [key.slice(0, key.indexOf(":")), key.slice(key.indexOf(":") + 1)]);
  search.hidden = !keys.length;
  input.oninput = () => {
    const ranked = [0, 1].flatMap((rank) => named.filter(([, name]) => closeness([name], input.value) === rank));
    const found = ranked.slice(0, MOST_SUGGESTED).map((each) => make("li", {}, opener(...each), ` (${each[0]})`));
    list.replaceChildren(...(input.value ? (found.length ? found : [make("li", {}, "Nothing has that name.")]) : []));
  };
  input.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    list.querySelector("button")?.click();
  };
}

/** `matrices` are the page's `Cells`, and `showClass` finds a class in the whole matrix, if that is drawn. */
export function wireOpening(rowsOf, matrices, showClass) {
  const dialog = document.querySelector("dialog");
  const panels = new Map(all(".panel").map((panel) => [keyOf(panel.dataset), panel]));
  const classes = matrices.flatMap((cells) => cells.names.map((name) => keyOf({ family: "class", name })));
  const keys = new Set([...rowsOf.keys(), ...panels.keys(), ...classes]);
  const hasParts = [...panels.values()].some((panel) => panel.dataset.family !== "model");
  wireSearch(document.querySelector(".search"), [...keys]);

  document.addEventListener("click", ({ target }) => {
    if (target.matches(".named")) change({ open: keyOf(target.dataset) }, true);
    else if (target === dialog || target.matches(".close")) change({ open: null }, true);
  });
  dialog.addEventListener("cancel", () => change({ open: null }, true));
  watch(["open"], (key) => {
    if (!keys.has(key)) return dialog.close();
    const [family, name] = [key.slice(0, key.indexOf(":")), key.slice(key.indexOf(":") + 1)];
    const parts = fromTables(rowsOf.get(key) ?? []);
    if (panels.has(key)) parts.unshift(panels.get(key).lastElementChild.cloneNode(true));
    if (family === "class") parts.push(make("div", { className: "sides" }, ...matrices.flatMap((m) => m.about(name))));
    if (family === "class" && showClass && classes.includes(key)) {
      parts.push(make("button", { type: "button", onclick: () => showClass(name) }, "Show it in the whole matrix"));
    }
    dialog.querySelector("h2").replaceChildren(make("small", {}, family), ` ${name}`);
    if (family === "class" && hasParts) parts.unshift(make("p", {}, "These counts are over all the items."));
    dialog.querySelector(".content").replaceChildren(...parts);
    if (!dialog.open) dialog.showModal();
    dialog.querySelector(".close").focus();
    dialog.scrollTop = 0;
  });
}
