"""Two tables of indicators, kept as bits. That is the fast route to every label's counts."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.keys import Key
from offdiag.counting.tally import Tally
from offdiag.counting.threads import in_parallel, parts
from offdiag.counting.values import LabelLists
from offdiag.metrics.statistics import Binary

_FEWEST_MARKS, _FEWEST_LABELS, _ROWS_IN_A_BYTE = 100_000, 8, 255


@dataclass(frozen=True, eq=False)
class Marks:
    bits: Array
    """(actual or predicted, items, bytes)"""
    counts: Array
    """For each label: the items that have it, that are given it, and both."""
    levels: Array
    is_weighted = False

    @staticmethod
    def suit(actual: Any, predicted: Any) -> bool:
        both = actual, predicted
        if not all(type(each) is np.ndarray and each.ndim == 2 and each.dtype.kind in "biuf" for each in both):
            return False
        return bool(
            actual.shape == predicted.shape and actual.size >= _FEWEST_MARKS and actual.shape[1] >= _FEWEST_LABELS
        )

    @classmethod
    def of(cls, actual: Array, predicted: Array, levels: Array) -> "Marks | None":
        """None if they hold more than 0 and 1."""
        bits, step = np.empty((2, len(actual), -(-len(levels) // 8)), np.uint8), _ROWS_IN_A_BYTE

        def count(part: slice) -> Array | None:
            counts = np.zeros((3, len(levels)), np.int64)
            for start in range(part.start, part.stop, step):
                rows, sides = slice(start, min(start + step, part.stop)), []
                for place, side in enumerate((actual[rows], predicted[rows])):
                    # A true byte need not be 1: Pillow's are 255.
                    sides.append(marks := (side.view(np.uint8) if side.dtype == bool else side) != 0)
                    if side.dtype != bool and not (marks == side).all():
                        return None
                    bits[place, rows] = np.packbits(marks, axis=1)
                for total, marks in zip(counts, (*sides, sides[0] & sides[1]), strict=True):
                    total += np.add.reduce(marks.view(np.uint8), axis=0, dtype=np.uint8)
            return counts

        threads = len(parts(actual.size // 16))
        found = in_parallel(
            count, (slice(len(actual) * i // threads, len(actual) * (i + 1) // threads) for i in range(threads))
        )
        return None if any(each is None for each in found) else cls(bits, np.sum(np.array(found), axis=0), levels)

    @property
    def item_count(self) -> int:
        return len(self.bits[0])

    @property
    def total(self) -> float:
        return self.item_count

    @property
    def classes(self) -> Binary:
        actual, predicted, both = self.counts.astype(float)
        return Binary(both, predicted - both, actual - both, self.item_count - actual - predicted + both)

    def unpacked(self) -> Tally:
        values = {}
        for role, bits in zip(("actual", "predicted"), self.bits, strict=True):
            items, labels = np.divmod(np.flatnonzero(np.unpackbits(bits).view(bool)), 8 * bits.shape[1])
            values[role] = LabelLists(self.item_count, items, Key(labels, self.levels))
        return Tally.of_rows(self.item_count, {}, values, None, None)
