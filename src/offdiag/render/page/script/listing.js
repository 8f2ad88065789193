// Tables that sort and filter.

import { all, make } from "./dom.js";
import { change, watch } from "./view.js";

const collator = new Intl.Collator("en", { numeric: true });

/** 0 if a name is just what was typed, 1 if one holds it, and else 2. */
export function closeness(names, typed) {
  const [lowered, wanted] = [names.map((name) => name.toLowerCase()), typed.trim().toLowerCase()];
  if (lowered.some((name) => name === wanted || name.split(", ").includes(wanted))) return 0;
  return lowered.some((name) => name.includes(wanted)) ? 1 : 2;
}

function inOrder(rows, column, sign, isNumber) {
  const text = (row) => row.cells[column].textContent;
  const number = (row) => Number.parseFloat(text(row).replace(/[,>]/g, "").replace("<0.1", "0"));
  const byNumber = (a, b) => Number.isNaN(number(a)) - Number.isNaN(number(b)) || sign * (number(a) - number(b));
  return rows.toSorted(isNumber ? byNumber : (a, b) => sign * collator.compare(text(a), text(b)));
}

/** If the table shows only the first of some rows, `findAll` gives those of them all that a filter asks for. */
export function wireListing(listing, number, findAll) {
  const [sortKey, filterKey] = [`sort${number}`, `filter${number}`];
  const [body, input] = [listing.querySelector("tbody"), listing.querySelector(".filter input")];
  const [own, headers] = [[...body.rows], all("thead tr:last-child > *", listing)];
  for (const [column, header] of headers.entries()) {
    if (!header.textContent) continue;
    const onclick = () => change({ [sortKey]: (column + 1) * (header.ariaSort === "ascending" ? -1 : 1) });
    header.replaceChildren(make("button", { type: "button", onclick }, header.textContent));
  }
  input?.addEventListener("input", () => change({ [filterKey]: input.value }));

  watch([sortKey, filterKey], (sort, typed) => {
    const sorted = headers[Math.abs(sort) - 1];
    for (const header of headers) header.ariaSort = null;
    let rows = typed && findAll ? findAll(typed) : own;
    if (sorted) {
      sorted.ariaSort = sort > 0 ? "ascending" : "descending";
      rows = inOrder(rows, Math.abs(sort) - 1, Math.sign(sort), sorted.className === "r");
    }
    if (typed) {
      const rank = (row) =>
        closeness(
          all(".l", row).map((cell) => cell.textContent),
          typed,
        );
      rows = [0, 1].flatMap((wanted) => rows.filter((row) => rank(row) === wanted));
    }
    body.replaceChildren(...rows);
    listing.querySelector(".scroll").scrollTop = 0;
    if (!input) return;
    input.value = typed ?? "";
    listing.querySelector("output").value = `${rows.length.toLocaleString("en")} ${typed ? "found" : "rows"}`;
  });
}
