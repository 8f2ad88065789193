"""Two targets, counted once: what every function of labels starts from."""

from typing import Any, NamedTuple

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.grouping import group
from offdiag.errors import InputError
from offdiag.labels.classes import refuse_lookalikes
from offdiag.metrics.label_sets import LabelSets, SetCounter
from offdiag.metrics.statistics import Binary, Matrix
from offdiag.sklearn.signals import warn
from offdiag.sklearn.targets import (
    MULTILABEL,
    ArrayLike,
    Indicators,
    Labels,
    check_lengths,
    classes_of,
    kind_of,
    positions,
    read_labels,
    read_target,
    read_weights,
    refuse_mixed,
    rows_of,
)

_SINGLE = ("binary", "multiclass")


class Single(NamedTuple):
    """One label for each item. The matrix lists a cell whenever it has rows, whatever they weigh."""

    classes: list[Any]
    matrix: Matrix
    weights: Array | None

    @property
    def kind(self) -> str:
        return "binary" if len(self.classes) <= 2 else "multiclass"

    def against_rest(self, labels: list[Any] | None, *, samplewise: bool = False) -> Binary:
        """The four counts of each of `labels`, which need not occur."""
        if samplewise:
            raise InputError("Samplewise metrics are not available outside of multilabel classification.")
        matrix = self.matrix
        if labels is None:
            return matrix.classes
        chosen = positions(labels, self.classes)
        if -1 in chosen.tolist():
            refuse_lookalikes([*self.classes, *labels])
            matrix = Matrix(matrix.rows, matrix.columns, matrix.exact, matrix.class_count + 1)  # the last is empty
        return matrix.classes.at(chosen)

    def count_type(self, *, samplewise: bool = False) -> type:
        """scikit-learn's counts are floats with weights, and also when no prediction is right."""
        return np.int64 if self.weights is None and (self.matrix.rows == self.matrix.columns).any() else np.float64

    def square(self, labels: ArrayLike, absent: str = "At least one label specified must be in y_true") -> Matrix:
        """The matrix over `labels`, in their order, without the rows that have another label on either side."""
        matrix = self.matrix
        if labels is not None:
            labels = read_labels(labels)
            if not labels:
                raise InputError("'labels' should contain at least one label.")
            place = positions(self.classes, labels)
            if -1 in place:
                refuse_lookalikes([*self.classes, *labels])
            rows, columns = place[matrix.rows], place[matrix.columns]
            if rows.max() < 0:
                raise InputError(absent)
            kept = (rows >= 0) & (columns >= 0)
            matrix = Matrix(rows[kept], columns[kept], matrix.exact[kept], len(labels))
        if matrix.class_count == 1:
            warn("A single label was found in 'y_true' and 'y_pred'. Pass every class as `labels` for a full matrix.")
        return matrix


class Multi(NamedTuple):
    """Two indicator tables, dense or sparse."""

    actual: Any
    predicted: Any
    weights: Array | None

    @property
    def kind(self) -> str:
        return MULTILABEL

    @property
    def classes(self) -> list[Any]:
        return list(range(self.actual.shape[1]))

    def sets(self, labels: list[Any] | None = None) -> LabelSets:
        actual, predicted = self.actual, self.predicted
        if labels is not None:
            chosen = positions(labels, self.classes)
            if -1 in chosen:
                bad = labels[chosen.argmin()]
                why = "" if not isinstance(bad, int) else " < 0" if bad < 0 else f" > {actual.shape[1] - 1}"
                raise InputError(f"All labels must be in [0, n labels) for multilabel targets. Got {bad!r}{why}")
            actual, predicted = actual[:, chosen], predicted[:, chosen]
        items, width = actual.shape
        rows = np.ones(items, np.int64)
        counter = SetCounter(actual.nonzero(), predicted.nonzero(), items, width)
        return counter.statistics(rows if self.weights is None else self.weights)

    def against_rest(self, labels: list[Any] | None, *, samplewise: bool = False) -> Binary:
        """The four counts of each label, or of each item times its weight."""
        sets = self.sets(labels)
        if not samplewise:
            return sets.classes
        items = sets.items
        return Binary(items.tp * sets.mass, items.fp * sets.mass, items.fn * sets.mass, items.tn * sets.mass)

    def count_type(self, *, samplewise: bool = False) -> type:
        return np.int64 if self.weights is None or (samplewise and self.weights.dtype.kind == "i") else np.float64


def count(y_true: ArrayLike, y_pred: ArrayLike, sample_weight: ArrayLike, *, sparse: bool = True) -> Single | Multi:
    actual, predicted = read_target(y_true, "y_true", sparse=sparse), read_target(y_pred, "y_pred", sparse=sparse)
    rows = rows_of(actual)
    check_lengths(rows, rows_of(predicted))
    weights = read_weights(sample_weight, rows)
    if isinstance(actual, Labels) and isinstance(predicted, Labels):
        return _count_single(actual, predicted, weights)
    if (
        isinstance(actual, Indicators)
        and isinstance(predicted, Indicators)
        and actual.kind == predicted.kind == MULTILABEL
    ):
        if actual.cells.shape != predicted.cells.shape:
            raise InputError("Multi-label binary indicator input with different numbers of labels")
        if not actual.cells.shape[1]:
            raise InputError("y_true and y_pred have no columns.")
        return Multi(actual.cells, predicted.cells, weights)
    raise _unsupported(_kind(actual, "y_true"), _kind(predicted, "y_pred"))


def count_single(y_true: ArrayLike, y_pred: ArrayLike, sample_weight: ArrayLike) -> Single:
    counted = count(y_true, y_pred, sample_weight, sparse=False)
    if isinstance(counted, Multi):
        raise _unsupported(MULTILABEL, MULTILABEL)
    return counted


def _count_single(actual: Labels, predicted: Labels, weights: Array | None) -> Single:
    ((rows, in_actual), (columns, in_predicted)), (sums,) = group((actual.codes, predicted.codes), (weights,))
    first, second = actual.values(in_actual), predicted.values(in_predicted)
    if actual.levels is not None or predicted.levels is not None:
        kinds = kind_of(first, "y_true"), kind_of(second, "y_pred")
        if kinds[0] not in _SINGLE or kinds[1] not in _SINGLE:
            raise _unsupported(*kinds)
        refuse_mixed([first[0], second[0]])
    classes = sorted(first if first == second else {*first, *second})
    if first != classes:
        rows = positions(first, classes)[rows]
    if second != classes:
        columns = positions(second, classes)[columns]
    return Single(classes, Matrix(rows, columns, sums, len(classes)), weights)


def _kind(target: Labels | Indicators, name: str) -> str:
    return target.kind if isinstance(target, Indicators) else classes_of(target, name)[0]


def _unsupported(actual: str, predicted: str) -> InputError:
    if actual == predicted:
        return InputError(f"{actual} is not supported")
    hint = ". Turn scores into labels with a threshold first." if predicted == "continuous" else ""
    return InputError(f"Classification metrics can't handle a mix of {actual} and {predicted} targets{hint}")
