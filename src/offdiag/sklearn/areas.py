"""Areas under curves, for one score or for one of each class."""

import math
from collections.abc import Callable
from functools import partial
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np

from offdiag.arrays import Array
from offdiag.errors import InputError
from offdiag.metrics.formulas.scores import average_precision, roc_auc
from offdiag.sklearn.averages import Score, check_positive
from offdiag.sklearn.curves import NO_POSITIVES, is_class, sweep, warn_one_sided
from offdiag.sklearn.signals import check_choice, check_label, check_number, invalid, warn, warn_undefined
from offdiag.sklearn.targets import (
    MULTILABEL,
    ArrayLike,
    Indicators,
    as_column,
    check_lengths,
    classes_of,
    positions,
    read_array,
    read_labels,
    read_target,
    read_weights,
)

_Area: TypeAlias = Callable[[Array, Array, Array | None], float]

_AVERAGES = ("macro", "micro", "weighted", "samples", None)
_ONE_CLASS = "Only one class is present in y_true. ROC AUC score is not defined in that case."


def auc(x: ArrayLike, y: ArrayLike) -> float:
    """The area under any points joined by straight lines; `x` runs one way."""
    xs, ys = as_column(read_array(x, "x", finite=False)), as_column(read_array(y, "y", finite=False))
    check_lengths(len(xs), len(ys), empty=True)
    if len(xs) < 2:
        raise InputError(f"At least 2 points are needed to compute area under curve, but x.shape = {len(xs)}")
    widths = np.subtract(xs[1:], xs[:-1], dtype=float)
    falls = bool(widths.min() < 0)
    if falls and widths.max() > 0:
        raise InputError(f"x is neither increasing nor decreasing : {xs}.")
    ys = ys.astype(float, copy=False)
    return float(widths @ ys[1:] + widths @ ys[:-1]) / (-2 if falls else 2)


def roc_auc_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: str | None = "macro",
    sample_weight: ArrayLike = None,
    max_fpr: float | None = None,
    multi_class: str = "raise",
    labels: ArrayLike = None,
) -> Score:
    """The area under the ROC curve. Of two classes, the larger is the positive one."""
    check_choice("average", average, _AVERAGES)
    check_choice("multi_class", multi_class, ("raise", "ovr", "ovo"))
    if max_fpr is not None:
        check_number("max_fpr", max_fpr, 1e-100, 1)
    labels = None if labels is None else read_labels(labels)
    kind, classes, actual, scores, weights = _read(y_true, y_score, sample_weight)
    area = partial(_roc_area, max_fpr=float(max_fpr or 1))
    if kind == MULTILABEL:
        return _averaged(area, actual, scores, weights, average)
    if kind == "binary" and not (scores.ndim == 2 and scores.shape[1] > 2):
        return area(actual == 1, as_column(scores), weights)
    if max_fpr not in (None, 1):
        raise InputError(
            "Partial AUC computation not available in multiclass setting, "
            f"'max_fpr' must be set to `None`, received `max_fpr={max_fpr}` instead"
        )
    _check_multiclass(scores, multi_class, average)
    actual = columns_of(classes, labels, scores.shape[1])[actual]
    if multi_class == "ovr":
        return _averaged(area, actual[:, None] == np.arange(scores.shape[1]), scores, weights, average)
    if weights is not None:
        raise InputError(
            "sample_weight is not supported for multiclass one-vs-one ROC AUC, "
            "'sample_weight' must be None in this case."
        )
    return _one_against_one(actual, scores, weighted=average == "weighted")


def average_precision_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: str | None = "macro",
    pos_label: Any = 1,
    sample_weight: ArrayLike = None,
) -> Score:
    """The precision at the score of the average positive item."""
    check_choice("average", average, _AVERAGES)
    check_label("pos_label", pos_label)
    if pos_label is None:
        raise invalid("pos_label", pos_label, "a number, a bool or a string")
    kind, classes, actual, scores, weights = _read(y_true, y_score, sample_weight)
    if kind == "binary":
        check_positive(pos_label, classes)
        return _precision_area(is_class(actual, classes, pos_label), as_column(scores), weights)
    if pos_label != 1:
        raise InputError(
            f"Parameter pos_label is fixed to 1 for {kind} y_true. Do not set pos_label or set pos_label to 1."
        )
    if kind == "multiclass":
        _check_columns(scores, len(classes))
        actual = actual[:, None] == np.arange(len(classes))
    return _averaged(_precision_area, actual, scores, weights, average)


def _read(
    y_true: ArrayLike, y_score: ArrayLike, sample_weight: ArrayLike
) -> tuple[str, list[Any], Array, Array, Array | None]:
    """The kind of target, its classes, each row's class or indicators, the scores and the weights."""
    target, scores = read_target(y_true, "y_true"), read_array(y_score, "y_score")
    kind, classes, actual = (
        (target.kind, [], target.cells) if isinstance(target, Indicators) else classes_of(target, "y_true")
    )
    if kind not in ("binary", "multiclass", MULTILABEL):
        raise InputError(f"{kind} format is not supported")
    check_lengths(len(actual), len(np.atleast_1d(scores)))
    if kind == MULTILABEL:
        actual = actual != 0
        if actual.shape != scores.shape:
            raise InputError(f"y_true and y_score have different shape: {actual.shape} and {scores.shape}.")
    return kind, classes, actual, scores, read_weights(sample_weight, len(actual))


def _roc_area(positive: Array, scores: Array, weights: Array | None, max_fpr: float = 1) -> float:
    if np.count_nonzero(positive) in (0, len(positive)):
        warn_undefined(_ONE_CLASS)
        return math.nan
    curve, _ = sweep(positive, scores, weights)
    warn_one_sided(curve)
    return float(roc_auc(curve, max_fpr=max_fpr))


def _precision_area(positive: Array, scores: Array, weights: Array | None) -> float:
    curve, _ = sweep(positive, scores, weights)
    if not curve.tp[-1]:
        warn(NO_POSITIVES)
        return 0.0
    return float(average_precision(curve))


def _averaged(area: _Area, actual: Array, scores: Array, weights: Array | None, average: str | None) -> Score:
    """Unlike elsewhere in offdiag, one undefined area makes the average undefined, unless it has no weight."""
    if average == "micro":
        return area(actual.ravel(), scores.ravel(), None if weights is None else weights.repeat(actual.shape[1]))
    shares = None
    if average == "samples":
        actual, scores, shares, weights = actual.T, scores.T, weights, None
    elif average == "weighted":
        shares = actual.sum(axis=0) if weights is None else weights @ actual
        if not shares.any():
            return 0.0
    areas = np.array([area(*column, weights) for column in zip(actual.T.copy(), scores.T, strict=True)])
    if average is None:
        return areas
    return float(areas.mean() if shares is None else np.average(np.where(shares > 0, areas, 0), weights=shares))


def _one_against_one(actual: Array, scores: Array, *, weighted: bool) -> float:
    members = {column: np.flatnonzero(actual == column) for column in np.unique(actual).tolist()}
    if len(members) < 2:
        warn_undefined(_ONE_CLASS)
        return math.nan
    areas, sizes = [], []
    for pair in combinations(members, 2):
        rows = np.concatenate([members[column] for column in pair])
        areas += [_roc_area(actual[rows] == column, scores[rows, column], None) for column in pair]
        sizes += [len(rows)] * 2
    return float(np.average(areas, weights=sizes if weighted else None))


def _check_columns(scores: Array, classes: int | None = None) -> None:
    if scores.ndim != 2 or classes not in (None, scores.shape[1]):
        raise InputError(
            "`y_score` needs to be of shape `(n_samples, n_classes)`, since `y_true` contains multiple classes. "
            f"Got `y_score.shape={scores.shape}`."
        )


def _check_multiclass(scores: Array, multi_class: str, average: str | None) -> None:
    if multi_class == "raise":
        raise InputError("multi_class must be in ('ovo', 'ovr')")
    _check_columns(scores)
    if not np.allclose(1, scores.sum(axis=1)):
        raise InputError(
            "Target scores need to be probabilities for multiclass roc_auc, i.e. they should sum up to 1.0 over classes"
        )
    averages = (*(["micro"] if multi_class == "ovr" else []), "macro", "weighted", None)
    if average not in averages:
        raise InputError(f"average must be one of {averages} for multiclass problems")
    if average is None and multi_class == "ovo":
        raise NotImplementedError("average=None is not implemented for multi_class='ovo'.")


def columns_of(classes: list[Any], labels: list[Any] | None, width: int) -> Array:
    """Which column of the scores belongs to each class that occurs."""
    if labels is None:
        if len(classes) != width:
            raise InputError("Number of classes in y_true not equal to the number of columns in 'y_score'")
        return np.arange(width)
    if len(set(labels)) < len(labels):
        raise InputError("Parameter 'labels' must be unique")
    if labels != sorted(labels):
        raise InputError("Parameter 'labels' must be ordered")
    if len(labels) != width:
        raise InputError(
            f"Number of given labels, {len(labels)}, not equal to the number of columns in 'y_score', {width}"
        )
    columns = positions(classes, labels)
    if -1 in columns:
        raise InputError("'y_true' contains labels not in parameter 'labels'")
    return columns
