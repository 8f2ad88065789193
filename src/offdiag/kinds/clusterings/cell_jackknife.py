"""Intervals for scores of clusterings. A resampled row would pair with its own copy, so rows are left out instead."""

import math
from functools import cached_property

import numpy as np

from offdiag.arrays import Array
from offdiag.intervals.binomial import wilson_for_error
from offdiag.intervals.estimate import Confidence
from offdiag.intervals.resampling import MOST_BIAS
from offdiag.metrics.clusterings.left_out import LeftOut
from offdiag.metrics.clusterings.observed import Observed

MOST_CELLS = 40_000
MOST_JACKKNIFED = 1e12  # beyond this, what one item changes is lost in rounding


class CellJackknife:
    """The items of a cell all change a score alike, so one evaluation serves each cell."""

    def __init__(self, whole: Observed, squares: Array | None) -> None:
        """`squares` holds each cell's sum of squared weights, if there are weights."""
        self.whole = whole
        mass = whole.counts if whole.copies is None else whole.counts * whole.copies
        self.size = float(whole.n) if squares is None else float(whole.n) ** 2 / float(squares.sum())
        cells, self._stands_for = self._chosen(mass if squares is None else squares)
        self._mass = mass[cells].astype(float)
        self._squares = self._mass if squares is None else squares[cells]
        self._cells = cells

    @cached_property
    def left_out(self) -> LeftOut:
        step = np.ones(len(self._cells)) if self.whole.is_whole else self._squares / self._mass
        return LeftOut(self.whole, self._cells, step)

    def _chosen(self, spread: Array) -> tuple[Array, Array]:
        """Every cell; or, of very many, a sample in which heavy cells and those behind wrong pairs are sure to be."""
        if len(spread) <= MOST_CELLS:
            return np.arange(len(spread)), np.ones(len(spread))
        true, predicted = self.whole.sides.values()
        harm = np.square(true.size_at_cell + predicted.size_at_cell - 2 * self.whole.counts, dtype=float)
        harm *= spread
        harm *= spread.sum() / max(harm.sum(), 1e-300)
        harm += spread
        edges = np.cumsum(harm)
        spacing = edges[-1] / MOST_CELLS
        cells, hits = np.unique(np.searchsorted(edges, (np.arange(MOST_CELLS) + 0.5) * spacing), return_counts=True)
        return cells, hits * spacing / harm[cells]

    def interval(
        self, value: float, without: Array, bounds: tuple[float, float], confidence: Confidence
    ) -> tuple[float, float]:
        """`without` holds the score under `left_out`."""
        slopes = np.nan_to_num(without - value) / self.left_out.step
        mass = self._mass * self._stands_for
        mean = float((mass * slopes).sum() / mass.sum())
        error = math.sqrt((self._squares * self._stands_for * (slopes - mean) ** 2).sum() * (1 - 1 / self.size))
        # The bias is a small difference of large sums, which only a complete set of cells resolves.
        exact = len(self._cells) == len(self.whole.counts)
        bias = float(np.clip(mean * self.whole.n * (1 - 1 / self.size), -MOST_BIAS * error, MOST_BIAS * error)) * exact
        low, high = self._around(value, error, bounds, confidence)
        return low - max(bias, 0), high - min(bias, 0)

    def _around(
        self, value: float, error: float, bounds: tuple[float, float], confidence: Confidence
    ) -> tuple[float, float]:
        """Wilson's interval for the share of the range that has this error: lopsided near an end, and never empty."""
        half = confidence.z * error
        unseen = 3 * confidence.z**2 / self.size  # a stray item costs a score two or three times its share
        if math.isinf(bounds[1]):
            return value - half, value + (half or unseen)
        floor = max(bounds[0], -1.0)
        if not (floor < value < bounds[1] and error > 1e-6 / self.size):
            reach = max(half, unseen / (1 + unseen))
            return value - reach, value + reach
        return wilson_for_error(value, error, (floor, bounds[1]), confidence)
