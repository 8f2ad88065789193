"""Intervals for scores of clusterings. A resampled row would pair with its own copy, so rows are left out instead."""

import numpy as np

from offdiag.arrays import Array
from offdiag.intervals.spread import Spread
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

        self._step = np.ones(len(cells)) if whole.is_whole else self._squares / self._mass
        self.is_complete = len(cells) == len(whole.counts)

    def left_out(self) -> LeftOut:
        return LeftOut(self.whole, self._cells, self._step)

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

    def spread(self, value: float, without: Array) -> Spread:
        """`without` holds the score under `left_out`."""
        slopes = np.nan_to_num(without - value) / self._step
        mass, shrink = self._mass * self._stands_for, 1 - 1 / self.size
        mean = float((mass * slopes).sum() / mass.sum())
        variance = (self._squares * self._stands_for * (slopes - mean) ** 2).sum() * shrink
        # The bias is a small difference of large sums, which only a complete set of cells resolves.
        return Spread(variance, bias=mean * self.whole.n * shrink * self.is_complete)
