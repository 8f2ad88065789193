// Every occupied cell of a matrix, to look up by class.

import { dataOf, fill, make, opener, tableOf } from "./dom.js";
import { closeness } from "./listing.js";

const MOST_FOUND = 1000;

export class Cells {
  constructor(element) {
    Object.assign(this, dataOf(element), { element });
    this.cells = this.cells.map(([row, column, shade, ...rest], place) => {
      const [count, ofRow, ofColumn] = rest.map((text) => this.texts[text]);
      return { row, column, shade, count, ofRow, ofColumn, examples: this.examples[place] ?? [] };
    });
    this.byPlace = new Map(this.cells.map((cell) => [`${cell.row}.${cell.column}`, cell]));
  }

  link(place, edge) {
    return opener("class", this.names[place], edge[place]);
  }

  meaning(row, column) {
    const cell = this.byPlace.get(`${row}.${column}`);
    const names = { row: this.names[row], column: this.names[column] };
    const totals = { rowTotal: this.rowTotals[row], columnTotal: this.columnTotals[column] };
    const kind = cell ? (row === column ? "right" : "wrong") : "empty";
    return [fill(this.sentences[kind], { ...cell, ...names, ...totals }), cell?.examples];
  }

  /** The rows of the table of errors, for the classes that a filter names. */
  errorRows(typed) {
    const ranks = this.names.map((name) => closeness([name], typed));
    const rank = (cell) => Math.min(ranks[cell.row], ranks[cell.column]);
    const found = this.cells.filter((cell) => cell.row !== cell.column && rank(cell) < 2);
    const hasExamples = Object.keys(this.examples).length > 0;
    return found
      .sort((a, b) => rank(a) - rank(b))
      .slice(0, MOST_FOUND)
      .map((cell) => {
        const names = [this.link(cell.row, this.down), this.link(cell.column, this.across)];
        const contents = [...names, cell.count, cell.ofRow, ...(hasExamples ? [cell.examples.join("; ")] : [])];
        return make("tr", {}, ...contents.map((each, place) => make("td", { className: "llrrl"[place] }, each)));
      });
  }

  /** What a class is taken for, and what is taken for it. */
  about(name) {
    const place = this.names.indexOf(name);
    if (place < 0) return [];
    const edge = (cell, names) => (cell.row === cell.column ? this.names : names);
    const sides = [
      ["row", this.rowTotals, (cell) => [this.link(cell.column, edge(cell, this.across)), cell.count, cell.ofRow]],
      ["column", this.columnTotals, (cell) => [this.link(cell.row, edge(cell, this.down)), cell.count, cell.ofColumn]],
    ];
    const used = sides.filter(([side]) => this.cells.some((cell) => cell[side] === place));
    return used.map(([side, totals, asRow]) => {
      const [caption, ...header] = this.headings[side];
      const rows = this.cells.filter((cell) => cell[side] === place).map(asRow);
      return tableOf(fill(caption, { name, total: totals[place] }), header, rows, "lrr");
    });
  }
}
