"""What the formulas for items with several labels see. Arrays may carry leading axes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from offdiag.arrays import Array, run_starts
from offdiag.metrics.statistics import Binary

HIT, FALSE_ALARM, MISS = 0, 1, 2


@dataclass(frozen=True, eq=False)
class LabelSets:
    """Items that can have several labels each."""

    applies_to: ClassVar[str] = "items with several labels"

    classes: Binary
    """Each label, over the items."""
    count_items: Callable[[], Binary]
    mass: Array
    """How much there is of each kind of item."""

    @property
    def items(self) -> Binary:
        """Each kind of item, over the labels."""
        return self.count_items()

    @property
    def n(self) -> Array:
        return np.asarray(self.mass.sum(axis=-1))


class SetCounter:
    """The statistics of some cells with two lists of labels each, under any masses of those cells."""

    def __init__(self, actual: tuple[Array, Array], predicted: tuple[Array, Array], cells: int, labels: int) -> None:
        """Each side is (cell, label) pairs, none of them twice."""
        sides = [
            (owners.astype(np.int64) * labels + found) * 2 + side
            for side, (owners, found) in enumerate((actual, predicted))
        ]
        ordered = np.sort(np.concatenate(sides), kind="stable")  # the sides are mostly sorted already
        starts = run_starts(ordered >> 1)
        on_both = np.diff(starts, append=len(ordered)) > 1
        self.outcome = np.where(on_both, HIT, MISS - (ordered[starts] & 1))
        self.cell, self.label = np.divmod(ordered[starts] >> 1, max(labels, 1))
        self._cells, self._labels = cells, labels

    @cached_property
    def _items(self) -> Binary:
        sums = np.bincount(self.outcome * self._cells + self.cell, minlength=3 * self._cells)
        tp, fp, fn = sums.reshape(3, self._cells).astype(float)
        return Binary(tp, fp, fn, self._labels - tp - fp - fn)

    @cached_property
    def _entries(self) -> Any:
        from scipy.sparse import csr_array

        places = self.outcome * self._labels + self.label, self.cell
        return csr_array((np.ones(len(self.cell)), places), shape=(3 * self._labels, self._cells))

    def statistics(self, mass: Array) -> LabelSets:
        mass = mass.astype(float, copy=False)
        if mass.ndim == 1:
            sums = np.bincount(self.outcome * self._labels + self.label, mass[self.cell], 3 * self._labels)
        else:
            sums = (self._entries @ mass.reshape(-1, mass.shape[-1]).T).T
        tp, fp, fn = np.moveaxis(sums.astype(float, copy=False).reshape(*mass.shape[:-1], 3, self._labels), -2, 0)
        n = mass.sum(axis=-1, keepdims=True)
        tn = n - tp - fp - fn
        return LabelSets(Binary(tp, fp, fn, np.where(tn > n * 1e-14, tn, 0)), lambda: self._items, mass)
