"""Scores without groups or subjects, kept only as their sorted steps. That is the fast route to every threshold."""

from dataclasses import dataclass

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.keys import Key
from offdiag.counting.scores import ScoreTally
from offdiag.counting.tally import Tally
from offdiag.counting.values import Scores
from offdiag.labels.classes import Classes


@dataclass(frozen=True, eq=False)
class SortedScores:
    steps: ScoreTally
    classes: Classes
    precision: str

    @classmethod
    def of(cls, tally: Tally, classes: Classes) -> "SortedScores":
        scores, positive = tally.values["score"], are_positive(tally, classes)
        items, weights, squares = (
            (None, tally.weights, None) if tally.has_single_items else (tally.items, tally.weights, tally.squares)
        )
        return cls(
            ScoreTally.count(scores.numbers.astype(float, copy=False), positive, items, weights, squares),
            classes,
            scores.precision,
        )

    @property
    def item_count(self) -> int:
        return self.steps.item_count

    @property
    def total(self) -> float:
        return float(self.steps.flagged[:, -1].sum()) if self.is_weighted else self.item_count

    @property
    def is_weighted(self) -> bool:
        return self.steps.weighted is not None

    def unpacked(self) -> Tally:
        items, *weighted = self.steps.per_step()[: 3 if self.is_weighted else 1]
        sides, places = np.nonzero(items)
        actual = Key(sides ^ (self.classes.positive == self.classes.labels[0]), self.classes.levels)
        amounts = [items[sides, places].astype(np.int64), *(amount[sides, places] for amount in weighted)]
        return Tally(
            {"actual": actual}, *amounts, values={"score": Scores(self.steps.thresholds[places], self.precision)}
        )


def are_positive(tally: Tally, classes: Classes) -> Array:
    return np.asarray(tally.keys["actual"].codes == classes.labels.index(classes.positive))
