"""The reliability diagram of Dimitriadis, Gneiting and Jordan (2021), which needs no choice of bins."""

import numpy as np

from offdiag.arrays import Array
from offdiag.intervals.design import Design
from offdiag.intervals.estimate import Confidence
from offdiag.intervals.pulls import spread_of_mean
from offdiag.metrics.forecasts import Events
from offdiag.render.figures import Area, Line, Lines

_BARS, _TALLEST_BAR, _DRAWS = 40, 0.15, 400
_EDGES = 1 / (1 + np.exp(-np.linspace(-9, 9, 37))), np.linspace(0, 1, 41)[1:-1]


def diagram(events: Events, design: Design, confidence: Confidence | None, axes: tuple[str, str], note: str) -> Lines:
    fit, steps, weighs = events.isotonic, events.isotonic_steps, events.cells.mass > 0
    ends = np.array([np.full(len(fit.shares), np.inf), np.full(len(fit.shares), -np.inf)])
    for end, extreme in zip(ends, (np.minimum, np.maximum), strict=True):
        extreme.at(end, steps[weighs], events.chances[weighs])
    x, y = ends.T[fit.mass > 0][::-1].ravel(), fit.shares[fit.mass > 0][::-1].repeat(2)
    right = min(float(1.05 * x[-1]), 1) if 0 < x[-1] < 0.5 else 1  # rare events would be a sliver
    top = float(min(max(right, 1.05 * y[-1]), 1))
    lines = [
        Line("these probabilities", x, y),
        Line("calibrated", np.array([0, right]), np.array([0, right]), guide=True),
    ]
    areas = [_distribution(events, right, top)]
    if confidence and not design.obstacle:
        areas.append(_band(events, design, confidence))
    note += " The line is the rising one that fits best. A bar's height is the root of its number of items."
    return Lines("Reliability", note, axes, (0, right), (0, top), lines, areas=areas)


def _distribution(events: Events, right: float, top: float) -> Area:
    bars = np.bincount((events.chances / right * _BARS).astype(int).clip(max=_BARS - 1), events.cells.mass, _BARS)
    x, heights = (
        np.linspace(0, right, _BARS + 1).repeat(2)[1:-1],
        (np.sqrt(bars / bars.max()) * _TALLEST_BAR * top).repeat(2),
    )
    return Area("where the items lie", x, heights * 0, heights)


def _band(events: Events, design: Design, confidence: Confidence) -> Area:
    """Where the line would lie if the probabilities were right: outcomes are drawn from them, and fitted again."""
    cells, bins = events.cells, np.union1d(*_EDGES).searchsorted(events.chances)
    mass, squares, expected = (
        np.bincount(bins, a) for a in (cells.mass, cells.mass_squared, cells.mass * events.chances)
    )
    mass, squares, expected = (each[mass > 0] for each in (mass, squares, expected))
    mean = float(events.residuals @ cells.mass / mass.sum())
    variances = [spread_of_mean(events.residuals, mean, cells, each).variance for each in (design, design.of_items)]
    effect = float(np.fmax(variances[0] / variances[1], 1)) if variances[1] else 1
    chances, sizes = (expected / mass).clip(0, 1), mass**2 / squares / effect
    trials = np.ceil(sizes).astype(np.int64)
    shares = np.random.default_rng(confidence.seed).binomial(trials, chances, (_DRAWS, len(mass))) / trials
    shares = chances + (shares - chances) * np.sqrt(trials / sizes)
    low, high = np.quantile(_isotonic(shares, mass), [confidence.tail, 1 - confidence.tail], axis=0).clip(0, 1)
    return Area(f"{confidence.level:.0%} band, if calibrated", chances, low, high)


def _isotonic(shares: Array, mass: Array) -> Array:
    """Many short fits at once: at each place, the highest over starts before of the lowest mean to an end after."""
    sums, totals = np.pad((shares * mass).cumsum(axis=1), ((0, 0), (1, 0))), np.append(0, mass.cumsum())
    fitted = np.full(shares.shape, -np.inf)
    for start in range(len(mass)):
        means = (sums[:, start + 1 :] - sums[:, start, None]) / np.maximum(totals[start + 1 :] - totals[start], 1e-300)
        fitted[:, start:] = np.maximum(fitted[:, start:], np.minimum.accumulate(means[:, ::-1], axis=1)[:, ::-1])
    return fitted
