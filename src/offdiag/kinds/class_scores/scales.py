"""What a score for each class means, which decides how one class's scores compare between items."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.class_scores import by_rows
from offdiag.counting.values import Scores
from offdiag.errors import InputError
from offdiag.labels.scored import are_probabilities, as_probabilities, no_probabilities
from offdiag.options import ScoreScale
from offdiag.sources.source import Origin

SCALE = "scale"
"""What an origin guessed the scores to be, where no scale was given."""
_SUM_TOLERANCE, _WIDEST_TOLERANCE = 0.02, 0.5


def check_scale(scale: ScoreScale | None, scores: Scores, *, share_one: bool) -> None:
    """`share_one` says that an item has one class, so that its probabilities add up to 1."""
    if scale == "probability" and not are_probabilities(scores):
        raise no_probabilities(*scores.extremes)
    if scale == "logit" and share_one and scores.extremes[0] == -np.inf and np.isinf(scores.numbers.max(axis=0)).any():
        raise InputError("Some items have a logit of minus infinity for every class, which gives no probabilities.")


def guessed_scale(scores: Scores) -> str:
    """Percentages and the logarithms of probabilities rank the items as the probabilities do."""
    (low, high), table = scores.extremes, scores.numbers.T
    if are_probabilities(scores):
        return "probabilities"
    if low >= 0 and abs(table.sum(axis=1, dtype=float) / 100 - 1).max() <= _SUM_TOLERANCE:
        return "percentages"
    if high > _SUM_TOLERANCE:
        return "unknown"
    sums = by_rows(lambda rows: np.exp(table[rows]).sum(axis=1, dtype=float), table)
    return "logarithms" if abs(sums - 1).max() <= _SUM_TOLERANCE else "unknown"


@dataclass(frozen=True, eq=False)
class Scaled:
    """A table of scores with its scale. Whatever it converts, it converts a row or a column at a time."""

    scores: Scores
    scale: ScoreScale | None
    origin: Origin
    share_one: bool

    @property
    def table(self) -> Array:
        """A row for each item."""
        return self.scores.intact().T

    @cached_property
    def _guess(self) -> str | None:
        guesses = self.origin.guesses.get(SCALE, frozenset()) if self.share_one and not self.scale else frozenset()
        return "unknown" if len(guesses) > 1 else next(iter(guesses), None)

    @property
    def are_logits(self) -> bool:
        return self.scale == "logit"

    @property
    def written_as(self) -> str | None:
        return self._guess if self._guess in ("percentages", "logarithms") else None

    @property
    def precision(self) -> str:
        """That of the probabilities."""
        return "float64" if self.are_logits or self.written_as else self.scores.precision

    def ranking(self, column: Array) -> Array:
        """One class's scores as they rank the items. A softmax's logit does not: each item's have their own level."""
        if self._guess == "unknown":
            raise InputError(
                "The scores are no probabilities, and what they are decides how they rank the items. "
                f"{'These were saved without a scale: count them again, and pass' if self.origin.totals else 'Pass'} "
                "scale='logit' (--scale logit) if a softmax makes them probabilities, or scale='raw' (--scale raw) to "
                "take each column as it is."
            )
        if not (self.are_logits and self.share_one):
            return column
        # Log odds rank as the softmax does, but do not round to 1 and tie where a model is very sure.
        top, total, of_leader = self._softmax
        with np.errstate(all="ignore"):
            found = np.where(column == top, of_leader, column - top - np.log(total - np.exp(column - top)))
        largest = np.finfo(float).max
        return np.asarray(np.nan_to_num(found, nan=largest, posinf=largest, neginf=-np.inf))

    @cached_property
    def _softmax(self) -> Array:
        """Each item's top logit, the sum of its odds against that, and its leader's log odds."""
        table = self.table

        @np.errstate(all="ignore")
        def of_rows(rows: slice) -> Array:
            ordered = np.sort(table[rows]).astype(float)  # sums in one order, so that equal probabilities tie
            top, second = ordered[:, -1], ordered[:, -2]
            rest = np.nan_to_num(np.exp(ordered[:, :-1] - second[:, None]).sum(axis=1), nan=1)
            return np.array([top, 1 + rest * np.exp(second - top), top - second - np.log(rest)])

        return by_rows(of_rows, table)

    def forecast(self, column: Array) -> Array:
        """One score of each item as a probability; with logits, as its log odds."""
        return self.ranking(column).astype(float) if self.are_logits else as_probabilities(column, self.written_as)

    def probabilities(self, rows: slice) -> Array:
        """Those of some items that each have one class."""
        if not self.are_logits:
            return as_probabilities(self.table[rows], self.written_as).clip(0, 1)
        top, total, _ = self._softmax[:, rows, None]
        return np.asarray(np.exp(self.table[rows] - top) / total)

    @cached_property
    def why_no_probabilities(self) -> InputError | None:
        """Their sums may be off by what rounding to their decimals explains."""
        if self.are_logits or self.written_as:
            return None
        if not are_probabilities(self.scores):
            return no_probabilities(*self.scores.extremes)
        sums = by_rows(lambda rows: self.probabilities(rows).sum(axis=1), self.table) if self.share_one else np.ones(1)
        if (off := abs(sums - 1).max(initial=0)) <= _SUM_TOLERANCE:
            return None
        some = self.table[:1000].astype(float)
        unit = next((10.0**-places for places in range(1, 5) if np.allclose(some.round(places), some, 0, 1e-6)), 0)
        if (
            off <= min(unit * some.shape[1] / 2 + 1e-6, _WIDEST_TOLERANCE)
            and abs(sums.mean() - 1) <= 2.5 * _SUM_TOLERANCE
        ):
            return None
        return InputError(
            f"Probabilities add up to 1 for each item, and these scores add up to between {sums.min():.4g} and "
            f"{sums.max():.4g}. For logits, pass scale='logit' (--scale logit); else judge each class's by itself."
        )

    def refuse_unless_probabilities(self) -> None:
        if self.why_no_probabilities:
            raise InputError(str(self.why_no_probabilities))
