"""The sums of two clusterings, estimated from a sample of whole true clusters (Binette and others 2023)."""

from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from offdiag.arrays import Array
from offdiag.errors import InputError
from offdiag.metrics.clusterings.observed import Observed
from offdiag.metrics.clusterings.partitions import Part, Partitions, Side

_PARTS = ("cells", "true", "predicted")
_HALVINGS = 48


def chance_by_size(sizes: Array, items: float, *, by_size: bool) -> Callable[[Array], Array]:
    """A cluster's chance to be drawn, given its size. It is such that the sampled `sizes` stand for all the items.

    If each record is drawn with one chance, a cluster is found unless all of its records are passed over.
    """
    if not by_size:
        return lambda each: np.full(len(each), sizes.sum() / max(items, 1))
    distinct, times = np.unique(sizes, return_counts=True)
    low, high = 0.0, 1.0
    for _ in range(_HALVINGS):
        chance = (low + high) / 2
        is_too_low = (distinct * times / (1 - (1 - chance) ** distinct)).sum() > items
        low, high = (chance, high) if is_too_low else (low, chance)
    return lambda each: 1 - (1 - high) ** each


class Estimated(Partitions):
    """Each sum is one over true clusters, since the size of every predicted cluster is known."""

    is_whole = False

    def __init__(self, sums: Array, items: float) -> None:
        """Along the first axis, `sums` has what `sums_by_cluster` has. They are scaled to all the items."""
        self.n = self.self_pairs = float(items)
        with np.errstate(all="ignore"):
            self._sums = sums[1:] * (items / sums[0])

    def squares(self, part: Part) -> Any:
        return self.n + self._sums[0] + (part != "cells") * self._sums[_PARTS.index(part)]

    def _pair_counts(self) -> tuple[Any, Any, Any, Any]:
        same, split, merged = self._sums[:3]
        counts = same, merged, split, np.maximum(self.n * (self.n - 1) - same - merged - split, 0)
        return tuple(count if np.ndim(count) else float(count) for count in counts)  # type: ignore[return-value]

    def cohesion(self, side: Side) -> Any:
        return self._sums[2 + _PARTS.index(side)]

    def _is_no_sum(self, *_: object, **__: object) -> NoReturn:
        raise InputError("From a sample of clusters, only the scores of pairs and B-cubed can be estimated.")

    total = majority = identical_clusters = matched = chance_overlap = chance_cell_logs = _is_no_sum


def sums_by_cluster(whole: Observed) -> Array:
    """For each true cluster: its items; its pairs in both, split and merged; and its cohesion on either side."""
    true, predicted = whole.sides.values()
    shared = whole.counts.astype(float)
    terms = (
        1,
        shared - 1,
        true.size_at_cell - shared,
        predicted.size_at_cell - shared,
        shared / true.size_at_cell,
        shared / predicted.size_at_cell,
    )
    return np.array([true.add_up(shared * each) for each in terms])
