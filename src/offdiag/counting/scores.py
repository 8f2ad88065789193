"""The tally of (score, class), kept in order of score so that each threshold's counts are a look-up."""

import bisect
import operator
from dataclasses import dataclass
from typing import Any

import numpy as np

from offdiag.arrays import Array, run_starts
from offdiag.counting import codes
from offdiag.counting.threads import in_parallel
from offdiag.errors import InputError

MOST_SCORED_ITEMS = 2**53


def ranked(scores: Array) -> tuple[Array, Array]:
    """The order that sorts float64 scores, and the scores in that order."""
    if not codes.kernels_pay(len(scores)):
        order = scores.argsort()
        return order, scores.take(order)
    from offdiag.counting import sorting

    order = sorting.order(scores)
    ordered = scores.take(order)
    if (ordered[1:] < ordered[:-1]).any():
        again = ordered.argsort(kind="stable")  # one pass, on what is all but sorted
        return order.take(again), ordered.take(again)
    return order, ordered


@dataclass(frozen=True, eq=False)
class ScoreTally:
    """Step 0 flags nothing; each later step also flags the items that tie at its threshold."""

    thresholds: Array
    """Descending from infinity."""
    flagged: Array
    """(negative or positive, steps): the mass at or above each threshold."""
    weighted: Array | None = None
    """With weights: (items, weights or squares, negative or positive, steps), for each step alone."""

    @classmethod
    def count(
        cls,
        scores: Array,
        positive: Array,
        items: Array | None = None,
        weights: Array | None = None,
        squares: Array | None = None,
    ) -> "ScoreTally":
        """`scores` are float64 below infinity. The rest is as for `Tally.count`."""
        if items is None and weights is None:
            if codes.kernels_pay(len(scores)):
                from offdiag.counting import sorting

                return cls(*sorting.steps(scores, positive))
            return cls._unweighted(scores, positive)
        if items is not None and items.sum(dtype=float) > MOST_SCORED_ITEMS:
            raise InputError(f"The counts add up to more than {MOST_SCORED_ITEMS:,}, the limit for scores.")
        if items is not None and not items.all():
            kept = np.flatnonzero(items)
            return cls.count(*(a if a is None else a[kept] for a in (scores, positive, items, weights, squares)))  # type: ignore[arg-type]
        order, ordered = ranked(scores)
        starts, side = run_starts(ordered), positive.take(order)
        times, each = (None if a is None else a.take(order) for a in (items, weights))
        sums = np.zeros((1 if each is None else 3, 2, len(starts) + 1))

        def add_up(place: int) -> None:
            amount: Any = 1.0 if times is None else times
            if place and each is not None:
                amount = each**place * amount if squares is None else each if place == 1 else squares.take(order)
            for out, members in zip(sums[place, :, :0:-1], (~side, side), strict=True):
                if len(starts) == len(order):
                    np.multiply(amount, members, out=out)
                else:
                    np.add.reduceat(np.multiply(amount, members, dtype=float), starts, out=out)

        in_parallel(add_up, range(len(sums)), rows=len(order))
        thresholds = np.append(np.inf, ordered[starts[::-1]] + 0.0)
        return cls(thresholds, sums[min(len(sums), 2) - 1].cumsum(axis=1), None if each is None else sums)

    @classmethod
    def _unweighted(cls, scores: Array, positive: Array) -> "ScoreTally":
        negatives, positives = np.sort(scores.compress(~positive)), np.sort(scores.compress(positive))
        both = np.concatenate([negatives, positives])
        order = both.argsort(kind="stable")[::-1]  # merges the two sorted runs in one pass
        ordered = both.take(order)
        ends = np.append(run_starts(ordered), len(ordered))
        table = np.empty((3, len(ends)))
        table[:, 0] = np.inf, 0, 0
        table[0, 1:] = ordered.take(ends[1:] - 1) + 0.0
        table[2, 1:] = (order >= len(negatives)).cumsum().take(ends[1:] - 1)
        table[1] = ends - table[2]
        return cls(table[0], table[1:])

    def per_step(self) -> Array:
        """Each class's items, weights and squared weights at each step. An unweighted item weighs 1."""
        if self.weighted is not None:
            return self.weighted
        return np.broadcast_to(np.diff(self.flagged, prepend=0), (3, *self.flagged.shape))

    @property
    def item_count(self) -> int:
        return int(self.flagged[:, -1].sum() if self.weighted is None else self.weighted[0].sum())

    def step_of(self, threshold: Array | float) -> Array:
        """The step that flags exactly the scores from `threshold` up."""
        if np.ndim(threshold) == 0:  # searchsorted would first copy the reversed view
            return np.asarray(bisect.bisect_right(self.thresholds, -threshold, key=operator.neg) - 1)
        return np.asarray(len(self.thresholds) - 1 - self.thresholds[::-1].searchsorted(threshold))

    def coarse(self, steps: Array) -> "ScoreTally":
        """This tally with only some of its thresholds: `steps` ascend from the first to the last."""
        if self.weighted is None:
            return ScoreTally(self.thresholds[steps], self.flagged[:, steps])
        weighted = np.add.reduceat(self.weighted, np.append(0, steps[:-1] + 1), axis=2)
        return ScoreTally(self.thresholds[steps], self.flagged[:, steps], weighted)

    def spread_steps(self, count: int, near: int | None = None) -> Array:
        """All the steps, or about `count`: even in each class, and denser at the ends and `near` one step."""
        last = len(self.thresholds) - 1
        if last < count:
            return np.arange(last + 1)
        shares = np.linspace(0, 1, count // 3)
        quantiles = [side.searchsorted(shares * side[-1]) for side in self.flagged]
        ladder = np.geomspace(1, last, count // 12).astype(np.int64) - 1
        local = [] if near is None else [near - ladder, near + ladder]
        return np.unique(np.clip(np.concatenate([*quantiles, ladder, last - ladder, *local]), 0, last))
