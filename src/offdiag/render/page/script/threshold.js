// The costs and the slider. They are one state, which every sentence, table and curve is drawn from.

import { all, dataOf } from "./dom.js";
import { change, watch } from "./view.js";

const TICKS = 4;
const asAmount = (cost) =>
  cost.toLocaleString("en", Math.abs(cost) < 1e5 ? { maximumSignificantDigits: 6 } : { maximumFractionDigits: 0 });
const arePrices = (prices) =>
  prices.length === 2 && prices.every((p) => p >= 0 && p < Infinity) && prices.some(Boolean);

/** Of equals, the one with the fewest false alarms and then the fewest misses, as in the library. */
function cheapest({ errors, allowed }, costs) {
  const stops = costs.map((_, stop) => stop).filter((stop) => allowed[stop]);
  const least = Math.min(...stops.map((stop) => costs[stop]));
  const tied = stops.filter((stop) => costs[stop] <= least * (1 + 1e-13));
  return tied.sort((a, b) => errors[a][0] - errors[b][0] || errors[a][1] - errors[b][1])[0];
}

function placeMarks(chart, track, stops) {
  for (const [name, stop] of Object.entries(stops)) {
    const [mark, point] = [chart.querySelector(`.${name}`), track[stop]];
    mark.setAttribute("visibility", point ? "visible" : "hidden");
    for (const [axis, value] of (point ?? []).entries()) mark.setAttribute(axis ? "cy" : "cx", `${value}%`);
  }
}

/** Draws the costs along a track that only has its places across, and returns the track that results. */
function drawCosts(chart, track, costs) {
  const step = Math.max(...costs) / TICKS || 1;
  const unit = 10 ** Math.floor(Math.log10(step));
  const top = Math.ceil(step / unit) * unit * TICKS;
  for (const [place, tick] of all(".tick", chart).entries()) {
    tick.textContent = ((top * place) / TICKS).toLocaleString("en", {
      notation: "compact",
      maximumSignificantDigits: 3,
    });
  }
  const points = track.map((point, stop) => point && [point[0], 100 - (100 * costs[stop]) / top]);
  chart.querySelector("polyline").setAttribute("points", points.filter(Boolean).join(" "));
  return points;
}

export function wireSlider(slider) {
  const stops = dataOf(slider);
  const [range, ...inputs] = all("input", slider);
  const charts = all("[data-track]").map((chart) => [chart, JSON.parse(chart.dataset.track)]);
  const typed = () => inputs.map((input) => input.valueAsNumber);
  let chosen = stops.chosen;

  range.oninput = () =>
    change({ threshold: Number(range.value) === chosen ? null : stops.texts.threshold[range.value] });
  for (const input of inputs) {
    input.oninput = () => {
      const areGiven = stops.choosesByCost && `${typed()}` === `${stops.prices}`;
      slider.querySelector(".complaint").hidden = arePrices(typed());
      if (arePrices(typed())) change({ costs: areGiven ? null : `${typed()}`, threshold: null });
    };
  }
  slider.querySelector(".back").onclick = () => change({ threshold: null });
  slider.querySelector(".reset").onclick = () => change({ threshold: null, costs: null });

  watch(["costs", "threshold"], (asked, threshold) => {
    const own = (asked ?? "").split(",").map(Number);
    const repriced = arePrices(own);
    const prices = repriced ? own : stops.prices;
    const costs = stops.errors.map(([alarms, misses]) => alarms * prices[0] + misses * prices[1]);
    chosen = repriced ? cheapest(stops, costs) : stops.chosen;
    const named = stops.texts.threshold.indexOf(threshold);
    const shown = named < 0 ? chosen : named;

    if (`${typed()}` !== `${prices}`) for (const [place, input] of inputs.entries()) input.value = prices[place];
    slider.querySelector(".complaint").hidden = true;
    Object.assign(range, { value: shown, ariaValueText: stops.texts.threshold[shown] });
    const moved = shown !== chosen;
    const states = { given: !repriced, repriced, moved, changed: repriced || moved, start: !(repriced || moved) };
    states.priced = repriced || stops.choosesByCost;
    for (const part of all("[data-when]")) part.hidden = !states[part.dataset.when];
    for (const slot of all("[data-slot]")) {
      const stop = { shown, chosen }[slot.dataset.stop] ?? slot.dataset.stop;
      const amounts = { price: prices[stop], cost: costs[stop], saving: costs[stop] - costs[chosen] };
      slot.textContent = stops.texts[slot.dataset.slot]?.[stop] ?? asAmount(amounts[slot.dataset.slot]);
    }
    for (const [chart, track] of charts) {
      const points = chart.matches(".priced") ? drawCosts(chart, track, costs) : track;
      placeMarks(chart, points, { ring: shown, chosen });
    }
  });
}
