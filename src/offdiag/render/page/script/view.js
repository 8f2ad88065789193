// What the reader is looking at. It lives in the address, and every part of the page is drawn from it.

const watchers = [];
let state = new URLSearchParams(location.hash.slice(1));
let pending;

function redraw() {
  for (const watcher of watchers) {
    const values = watcher.keys.map((key) => state.get(key));
    if (JSON.stringify(values) === watcher.seen) continue;
    watcher.seen = JSON.stringify(values);
    watcher.draw(...values);
  }
}

/** Calls `draw` with the values of some keys, now and whenever one changes. */
export function watch(keys, draw) {
  watchers.push({ keys, draw });
  redraw();
}

/** A key that is set to null or to no text leaves the address. With `isStep`, the browser's Back undoes it. */
export function change(values, isStep = false) {
  for (const [key, value] of Object.entries(values)) {
    if (value === null || value === "") state.delete(key);
    else state.set(key, value);
  }
  redraw();
  cancelAnimationFrame(pending);
  const address = `#${state}`;
  if (isStep) history.pushState(null, "", address);
  else pending = requestAnimationFrame(() => history.replaceState(null, "", address)); // browsers limit the rate
}

addEventListener("hashchange", () => {
  state = new URLSearchParams(location.hash.slice(1));
  redraw();
});
