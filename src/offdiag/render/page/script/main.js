// Brings the page to life. Without script it shows its numbers, and none of its controls.

import { wireAtlas } from "./atlas.js";
import { Cells } from "./cells.js";
import { all } from "./dom.js";
import { wireGrid } from "./grid.js";
import { wireListing } from "./listing.js";
import { makeNamesOpen, wireOpening } from "./opening.js";
import { wireSlider } from "./threshold.js";

document.body.classList.add("scripted");
const namedRows = makeNamesOpen();
const everyMatrix = all(".cells").map((element) => new Cells(element));
const drawnMatrices = everyMatrix.filter((cells) => cells.element.matches(".atlas"));
const showers = drawnMatrices.map(wireAtlas);

all(".grid.live").forEach(wireGrid);
for (const [number, listing] of all(".sortable").entries()) {
  const cells = drawnMatrices.find(({ element }) => element.parentNode === listing.closest(".errors")?.parentNode);
  wireListing(listing, number, cells && ((typed) => cells.errorRows(typed)));
}
all(".slider").forEach(wireSlider);
wireOpening(namedRows, everyMatrix, showers[0]);
