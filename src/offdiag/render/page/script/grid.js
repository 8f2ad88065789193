// A matrix with numbers: its normalisations, and the meaning of the chosen cell.

import { ARROWS, all, explain, fill } from "./dom.js";
import { change, watch } from "./view.js";

function showMode(grid, modes, name) {
  const mode = modes.find((each) => each.dataset.mode === name) ?? modes[0];
  const [caption, tops] = JSON.parse(mode.dataset.about);
  grid.querySelector(".caption").textContent = caption;
  for (const [side, top] of all(".top", grid).entries()) top.textContent = tops[side];
  for (const other of modes) other.ariaPressed = other === mode;
  for (const cell of all("[data-faces]", grid)) {
    const [text, under, shade] = JSON.parse(cell.dataset.faces)[mode.dataset.mode];
    cell.querySelector("b").textContent = text;
    cell.querySelector("small").textContent = under;
    cell.parentNode.className = shade;
  }
}

export function wireGrid(grid, number) {
  const [modeKey, cellKey] = [`show${number}`, `cell${number}`];
  const modes = all("[data-mode]", grid);
  for (const mode of modes) mode.onclick = () => change({ [modeKey]: mode === modes[0] ? null : mode.dataset.mode });
  if (modes.length) watch([modeKey], (name) => showMode(grid, modes, name));

  const rows = all("tbody tr", grid).map((row) => all("td > button", row));
  const [down, across] = ["tbody", "thead"].map((part) => all(`${part} th > span`, grid));
  const invitation = grid.querySelector(".detail p").textContent;
  for (const [i, row] of rows.entries()) {
    for (const [j, cell] of row.entries()) {
      cell.onclick = cell.onfocus = () => change({ [cellKey]: `${i}.${j}` });
      cell.onkeydown = (event) => {
        if (!ARROWS[event.key]) return;
        event.preventDefault();
        rows[i + ARROWS[event.key][0]]?.[j + ARROWS[event.key][1]]?.focus();
      };
      cell.title ||= fill(grid.dataset.empty, { row: down[i].textContent, column: across[j].textContent });
    }
  }
  watch([cellKey], (place) => {
    const [i, j] = (place ?? "").split(".");
    const chosen = rows[i]?.[j];
    for (const cell of rows.flat()) {
      cell.tabIndex = cell === (chosen ?? rows[0][0]) ? 0 : -1; // the whole matrix is one stop of the Tab key
      cell.ariaCurrent = cell === chosen ? "true" : null;
    }
    grid.classList.toggle("explains", Boolean(chosen));
    explain(grid, chosen?.title ?? invitation, JSON.parse(chosen?.dataset.examples ?? "[]"));
  });
}
