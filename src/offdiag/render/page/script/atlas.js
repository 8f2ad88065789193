// The whole of a large matrix on a canvas, which zooms to its cells.

import { ARROWS, all, explain, make } from "./dom.js";
import { change, watch } from "./view.js";

const [FEWEST_SHOWN, SIZE_FOR_NAMES, SIZE_FOR_COUNTS, SMALLEST_DOT] = [8, 12, 26, 2];
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** Which cells are in view, and where on the canvas. */
function frameOf(cells, width, zoom, centre) {
  const count = cells.names.length;
  const shown = clamp(Math.round(count / 2 ** zoom), Math.min(FEWEST_SHOWN, count), count);
  const margin = (width * 0.72) / shown >= SIZE_FOR_NAMES ? Math.round(width * 0.28) : 0;
  const [top, left] = centre.map((place) => clamp(place - Math.floor(shown / 2), 0, count - shown));
  return { shown, margin, top, left, size: (width - margin) / shown };
}

function coloursOf(figure, shade) {
  const probe = figure.appendChild(make("i", { className: shade }));
  const { backgroundColor, color } = getComputedStyle(probe);
  probe.remove();
  return [backgroundColor, color];
}

function shortened(pen, name, room) {
  let [text, kept] = [name, name.length >> 1];
  while (pen.measureText(text).width > room && --kept > 1) text = `${name.slice(0, kept + 2)}…${name.slice(-kept)}`;
  return text;
}

function drawNames(pen, cells, { shown, margin, top, left, size }) {
  for (let step = 0; step < shown; step++) {
    const middle = margin + (step + 0.5) * size;
    pen.textAlign = "right";
    pen.fillText(shortened(pen, cells.down[top + step], margin - 8), margin - 5, middle);
    pen.save();
    pen.rotate(-Math.PI / 2);
    pen.textAlign = "left";
    pen.fillText(shortened(pen, cells.across[left + step], margin - 8), 5 - margin, middle);
    pen.restore();
  }
}

function paint(canvas, cells, frame, chosen) {
  const { shown, margin, top, left, size } = frame;
  canvas.width = canvas.height = Math.round(canvas.clientWidth * devicePixelRatio);
  const [pen, ink, colours] = [canvas.getContext("2d"), getComputedStyle(canvas).color, {}];
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { font: "11px system-ui, sans-serif", textBaseline: "middle", fillStyle: ink, strokeStyle: ink });
  if (margin) drawNames(pen, cells, frame);
  pen.textAlign = "center";
  const corner = (row, column) => [margin + (column - left) * size, margin + (row - top) * size];
  const isShown = (row, column) => row >= top && row < top + shown && column >= left && column < left + shown;
  for (const cell of cells.cells.toReversed()) {
    if (!isShown(cell.row, cell.column)) continue;
    const [shade, [x, y]] = [`${cell.row === cell.column ? "g" : "b"}${cell.shade}`, corner(cell.row, cell.column)];
    colours[shade] ??= coloursOf(cells.element, shade);
    const side = Math.max(size - (margin ? 1 : 0), SMALLEST_DOT);
    pen.fillStyle = colours[shade][0];
    pen.fillRect(x, y, side, side);
    pen.fillStyle = colours[shade][1];
    if (size >= SIZE_FOR_COUNTS) pen.fillText(cell.count, x + size / 2, y + size / 2, size - 3);
  }
  if (chosen && isShown(...chosen)) pen.strokeRect(...corner(...chosen).map((end) => end - 2), size + 3, size + 3);
}

/** The cell under a pointer; where cells are tiny, the nearest occupied one. */
function cellAt(cells, { margin, top, left, size }, event) {
  const [row, column] = [top + (event.offsetY - margin) / size, left + (event.offsetX - margin) / size];
  const distance = (cell) => Math.hypot(cell.row + 0.5 - row, cell.column + 0.5 - column) * size;
  const near = size < SIZE_FOR_NAMES ? cells.cells.filter((cell) => distance(cell) < SIZE_FOR_NAMES) : [];
  const nearest = near.sort((a, b) => distance(a) - distance(b))[0];
  return nearest ? [nearest.row, nearest.column] : [Math.max(row, top), Math.max(column, left)].map(Math.floor);
}

/** Returns a function that brings one class into view. */
export function wireAtlas(cells, number) {
  const [figure, last] = [cells.element, cells.names.length - 1];
  const [canvas, invitation] = [figure.querySelector("canvas"), figure.querySelector(".detail p").textContent];
  const [zoomKey, centreKey, cellKey] = ["zoom", "centre", "pick"].map((name) => name + number);
  const deepest = Math.ceil(Math.log2((last + 1) / FEWEST_SHOWN));
  const parsed = (text) => (/^\d+\.\d+$/.test(text) ? text.split(".").map((each) => clamp(each, 0, last)) : null);
  const written = (place) => place.map((each) => clamp(Math.round(each), 0, last)).join(".");
  let [zoom, centre, chosen, frame, grabbed] = [0, [0, 0]];

  const draw = () => {
    frame = frameOf(cells, canvas.clientWidth, zoom, centre);
    paint(canvas, cells, frame, chosen);
  };
  const middle = () => [frame.top, frame.left].map((start) => start + (frame.shown >> 1));
  const zoomBy = (step) => {
    const level = clamp(zoom + step, 0, deepest);
    change({ [zoomKey]: level || null, [centreKey]: level ? written(chosen ?? middle()) : null });
  };
  for (const button of all("[data-zoom]", figure)) button.onclick = () => zoomBy(Number(button.dataset.zoom));
  canvas.onpointerdown = (event) => {
    grabbed = { from: [event.clientY, event.clientX], middle: middle(), hasMoved: false };
  };
  canvas.onpointermove = (event) => {
    if (!event.buttons || !grabbed || !zoom) return;
    const moved = [event.clientY, event.clientX].map((now, axis) => now - grabbed.from[axis]);
    grabbed.hasMoved ||= Math.hypot(...moved) > 4;
    if (grabbed.hasMoved) change({ [centreKey]: written(grabbed.middle.map((at, i) => at - moved[i] / frame.size)) });
  };
  canvas.onclick = (event) => grabbed?.hasMoved || change({ [cellKey]: written(cellAt(cells, frame, event)) });
  canvas.onkeydown = (event) => {
    const [way, step] = [ARROWS[event.key], { "+": 1, "=": 1, "-": -1 }[event.key]];
    if (event.ctrlKey || event.metaKey || !(way || step)) return;
    event.preventDefault();
    const place = way && written((chosen ?? middle()).map((at, axis) => at + way[axis]));
    if (way) change({ [cellKey]: place, [centreKey]: zoom ? place : null });
    else zoomBy(step);
  };

  watch([zoomKey, centreKey, cellKey], (level, around, place) => {
    [zoom, centre, chosen] = [clamp(Number(level) || 0, 0, deepest), parsed(around) ?? [0, 0], parsed(place)];
    figure.classList.toggle("explains", Boolean(chosen));
    canvas.classList.toggle("zoomed", zoom > 0);
    const links = [...new Set(chosen)].map((each) => cells.link(each, cells.names));
    explain(figure, ...(chosen ? cells.meaning(...chosen) : [invitation, []]), ...links);
    draw();
  });
  new ResizeObserver(draw).observe(canvas);
  for (const query of ["(prefers-color-scheme: dark)", "print"]) matchMedia(query).addEventListener("change", draw);

  return (name) => {
    const place = written(Array(2).fill(cells.names.indexOf(name)));
    change({ open: null, [zoomKey]: Math.max(deepest - 1, 0), [centreKey]: place, [cellKey]: place }, true);
    canvas.focus();
  };
}
