"""What the formulas for scores see."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.class_scores import rivals
from offdiag.metrics.statistics import Binary

_STEPS_AT_ONCE = 1 << 15


@dataclass(frozen=True, eq=False)
class Curve:
    """False and true positives at each threshold, from flagging nothing to flagging all, along the last axis."""

    applies_to: ClassVar[str] = (
        "one score over all its thresholds; with a score for each class, one class or an average"
    )

    fp: Array
    tp: Array

    @property
    def negatives(self) -> Array:
        return self.fp[..., -1]

    @property
    def positives(self) -> Array:
        return self.tp[..., -1]

    def counts(self, steps: slice | Array = slice(None)) -> Binary:
        tp, fp = self.tp[..., steps], self.fp[..., steps]
        return Binary(tp, fp, self.tp[..., -1:] - tp, self.fp[..., -1:] - fp)

    def stretches(self) -> list[tuple[Array, Array]]:
        """(fp, tp) in pieces that fit the cache; each begins with the last point of the one before."""
        starts = range(0, max(self.tp.shape[-1] - 1, 1), _STEPS_AT_ONCE)
        return [(self.fp[..., i : i + _STEPS_AT_ONCE + 1], self.tp[..., i : i + _STEPS_AT_ONCE + 1]) for i in starts]

    def degeneracy(self) -> str | None:
        sides = {"positive": self.positives, "negative": self.negatives}
        absent = [f"no item is actually {side}" for side, count in sides.items() if not count]
        return "there are no items" if len(absent) == 2 else next(iter(absent), None)


@dataclass(frozen=True, eq=False)
class Ranks:
    """Each item's score for every class. The scores of one item can be compared with each other."""

    applies_to: ClassVar[str] = "a score for each class"

    scores: Array
    """(classes, items)"""
    actual: Array
    """Each item's class."""
    mass: Array

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self.actual, self.mass, len(self.scores))

    @cached_property
    def rivals(self) -> tuple[Array, Array]:
        """For each item, how many classes score above its own, and how many level with it, itself included."""
        above, level = rivals(self.scores.T, self.actual)
        return above, level

    def degeneracy(self) -> str | None:
        return ("there are no items", "every item has the same actual class", None)[
            min(int(np.count_nonzero(self.sizes)), 2)
        ]


class ClassCurves(ABC):
    """Scores for every class that can also be compared between items, as probabilities can and logits cannot."""

    applies_to: ClassVar[str] = Ranks.applies_to

    @abstractmethod
    def balanced_curves(self) -> list[Curve]:
        """Each class against the rest, under weights that make every class that occurs equally large."""
