"""What the formulas of classification see: counts, and never labels.

Every array may carry leading axes (groups, resamples), so a formula sums over `axis=-1` only.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from offdiag.arrays import Array, max_by, sum_by
from offdiag.errors import InputError
from offdiag.metrics.entropy import Entropies, entropy, entropy_given


@dataclass(frozen=True, eq=False)
class Binary:
    """The four counts of one class against the rest, as float arrays of one shape."""

    applies_to: ClassVar[str] = "one class against the rest, or an average over classes"

    tp: Array
    fp: Array
    fn: Array
    tn: Array
    size_per_count: float = 1.0

    @property
    def n(self) -> Array:
        return np.asarray(self.tp + self.fp + self.fn + self.tn)

    def as_matrix(self) -> "Matrix":
        """The same counts as a 2x2 matrix, with the negative class first."""
        rows, columns = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])
        matrix = Matrix(
            rows,
            columns,
            _side_by_side(self.tn, self.fp, self.fn, self.tp),
            2,
            np.array([0.0, 1.0]),
            self.size_per_count,
        )
        # What `one_against_rest` would work out is known already.
        sides = _side_by_side(self.tn, self.tp), _side_by_side(self.fn, self.fp)
        vars(matrix)["one_against_rest"] = sides[0], sides[1], sides[1][..., ::-1], sides[0][..., ::-1]
        return matrix

    def at(self, position: int | slice | Array | None) -> "Binary":
        """The counts at some positions of the last axis; None adds that axis."""
        where = (..., position)
        return Binary(self.tp[where], self.fp[where], self.fn[where], self.tn[where], self.size_per_count)

    def pooled(self) -> "Binary":
        """The counts added up over the classes."""
        tp, fp, fn, tn = (count.sum(axis=-1) for count in (self.tp, self.fp, self.fn, self.tn))
        return Binary(tp, fp, fn, tn, self.size_per_count)

    def degeneracy(self) -> str | None:
        """What is absent from one set of counts, which is why a formula divides by zero."""
        if not self.n:
            return "there are no items"
        margins = {
            "no item is actually positive": self.tp + self.fn,
            "no item is actually negative": self.tn + self.fp,
            "no item is predicted positive": self.tp + self.fp,
            "no item is predicted negative": self.tn + self.fn,
        }
        cells = {
            "there are no true positives": self.tp,
            "there are no false positives": self.fp,
            "there are no false negatives": self.fn,
            "there are no true negatives": self.tn,
        }
        absent = [text for text, count in margins.items() if not count]
        return " and ".join(absent or [text for text, count in cells.items() if not count]) or None


@dataclass(frozen=True, eq=False)
class Matrix:
    """A square confusion matrix as its occupied cells; each (row, column) appears once.

    A listed cell may hold 0, and so may a whole class.
    """

    applies_to: ClassVar[str] = "a whole confusion matrix; also one class against the rest, or an average of those"

    rows: Array
    """The actual class of each cell."""
    columns: Array
    """The predicted class of each cell."""
    exact: Array
    """Each cell's count: integers, or floats when weighted. Formulas use `counts`."""
    class_count: int
    grades: Array | None = None
    """Each class's place on an ordered scale, if there is one. Formulas use `positions`."""
    size_per_count: float = 1.0
    """Effective sample size over total weight: 1 without weights."""
    outside: int = 0
    """How many of the last columns hold predictions that name no class, and so join no average."""
    background: int | None = None
    """The class that stands for none of the others, and also joins no average."""

    @property
    def choices(self) -> int:
        """How many classes there are to choose from."""
        return self.class_count - self.outside

    @property
    def foreground(self) -> slice | Array:
        """The positions of the classes that averages are over."""
        return slice(self.choices) if self.background is None else np.delete(np.arange(self.choices), self.background)

    @cached_property
    def counts(self) -> Array:
        return self.exact.astype(float, copy=False)

    @cached_property
    def n(self) -> Array:
        """The total count, or the total weight."""
        return np.asarray(self.exact.sum(axis=-1), float)

    @property
    def size(self) -> Array:
        """The effective sample size: use it, and not `n`, where a formula depends on the amount of data."""
        return self.n * self.size_per_count

    @cached_property
    def one_against_rest(self) -> tuple[Array, Array, Array, Array]:
        """TP, FP, FN and TN of each class, in the type of `exact`."""
        right = self.rows == self.columns
        if self.exact.dtype.kind == "i" and self.exact.ndim == 1:  # integers lose nothing to a subtraction
            actual, tp = self.row_sums(self.exact), self.row_sums(self.exact * right)
            fp = self.column_sums(self.exact) - tp
            return tp, fp, actual - tp, np.add.reduce(actual) - actual - fp
        errors = np.where(right, 0, self.exact)
        tp = np.zeros((*self.exact.shape[:-1], self.class_count), self.exact.dtype)
        tp[..., self.rows[right]] = self.exact[..., right]
        fn, fp = self.row_sums(errors), self.column_sums(errors)
        all_errors = fn.sum(axis=-1, keepdims=True)
        other_errors = all_errors - fn - fp
        if other_errors.dtype.kind == "f":
            other_errors[other_errors < all_errors * 1e-13] = 0  # what is left is rounding
        return tp, fp, fn, _sum_of_others(tp) + other_errors

    @cached_property
    def classes(self) -> Binary:
        """Each class against the rest; the last axis is the class."""
        tp, fp, fn, tn = self.one_against_rest
        if tp.dtype != np.float64:
            tp, fp, fn, tn = tp.astype(float), fp.astype(float), fn.astype(float), tn.astype(float)
        return Binary(tp, fp, fn, tn, self.size_per_count)

    @cached_property
    def actual(self) -> Array:
        """The total of each row, which is the size of each actual class."""
        return self.classes.tp + self.classes.fn

    @cached_property
    def predicted(self) -> Array:
        """The total of each column, which is how often each class was predicted."""
        return self.classes.tp + self.classes.fp

    @cached_property
    def correct(self) -> Array:
        return np.asarray(np.add.reduce(self.classes.tp, -1))

    @property
    def wrong(self) -> Array:
        return np.asarray(np.add.reduce(self.classes.fn, -1))

    @cached_property
    def entropies(self) -> Entropies:
        return Entropies(
            entropy(self.actual),
            entropy(self.predicted),
            entropy_given(self.counts, self.columns, self.predicted),
            entropy_given(self.counts, self.rows, self.actual),
        )

    @property
    def positions(self) -> Array:
        """Each class's place on the ordered scale, not necessarily ascending."""
        if self.outside:
            raise InputError(
                "This metric depends on the order of the classes, in which an abstention or an ignored label has "
                "no place. To set such predictions aside in one matrix, name them with abstain= (--abstain)."
            )
        if self.grades is None:
            raise InputError(
                "This metric depends on the order of the classes, and these labels have none. "
                "List them from lowest to highest with labels= (--labels), or use an ordered categorical."
            )
        return self.grades

    def row_sums(self, per_cell: Array) -> Array:
        return sum_by(self.rows, per_cell, self.class_count)

    def column_sums(self, per_cell: Array) -> Array:
        return sum_by(self.columns, per_cell, self.class_count)

    def column_maxima(self) -> Array:
        return max_by(self.columns, self.counts, self.class_count)

    def degeneracy(self) -> str | None:
        """What is absent from one matrix, which is why a formula divides by zero."""
        if not self.n:
            return "there are no items"
        margins = {
            "every item has the same actual class": self.actual,
            "every prediction is the same": self.predicted,
        }
        return " and ".join(text for text, totals in margins.items() if np.count_nonzero(totals) == 1) or None


class Answers(Matrix):
    """A matrix in which an item is right if the model answered, whatever it said."""

    applies_to: ClassVar[str] = "any result, as a whole or by group"


def _sum_of_others(values: Array) -> Array:
    """For each entry, the sum of the rest, without the subtraction that would lose a small one."""
    others = np.zeros_like(values)
    others[..., 1:] = np.cumsum(values[..., :-1], axis=-1)
    others[..., :-1] += np.cumsum(values[..., :0:-1], axis=-1)[..., ::-1]
    return others


def _side_by_side(*counts: Array) -> Array:
    """Stacked on a last axis that is first in memory, which makes sums over that short axis fast."""
    stacked = np.array(counts)
    return stacked.transpose(*range(1, stacked.ndim), 0)
