"""Curves over the thresholds of one score."""

from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.scores import ScoreTally
from offdiag.errors import InputError, listing
from offdiag.labels.classes import refuse_lookalikes
from offdiag.metrics.curves import Curve
from offdiag.metrics.formulas.rates import false_negative_rate, false_positive_rate, precision, recall
from offdiag.metrics.metric import Metric
from offdiag.sklearn.signals import check_flag, check_label, warn, warn_undefined
from offdiag.sklearn.targets import (
    ArrayLike,
    Indicators,
    as_column,
    check_lengths,
    classes_of,
    read_array,
    read_target,
    read_weights,
)

NO_POSITIVES = "No positive class found in y_true, recall is set to one for all thresholds."

_LARGEST_EXACT = 2**53
_STEPS_AT_ONCE = 1 << 14


def sweep(positive: Array, scores: Array, weights: Array | None) -> tuple[Curve, Array]:
    """The curve from flagging nothing, and each later step's threshold. A row of weight 0 makes no step."""
    if weights is not None:
        kept = weights.nonzero()[0]
        positive, scores, weights = positive[kept], scores[kept], weights[kept].astype(float, copy=False)
    distinct = None
    if scores.dtype.itemsize > 8 or (scores.dtype.kind in "iu" and np.abs(scores, dtype=float).max() >= _LARGEST_EXACT):
        distinct, scores = np.unique(scores, return_inverse=True)  # as floats, some would tie
    tally = ScoreTally.count(scores.astype(float, copy=False), positive, None, weights)
    thresholds = tally.thresholds[1:]
    return Curve(tally.flagged[0], tally.flagged[1]), thresholds if distinct is None else distinct[::-1]


def along(curve: Curve, *metrics: Metric, **parameters: float) -> list[Array]:
    """Metrics of the four counts at every step, a cache's worth at a time."""
    if len(curve.tp) <= _STEPS_AT_ONCE:
        counts = curve.counts()
        return [metric(counts, **parameters) for metric in metrics]
    columns = [np.empty(len(curve.tp)) for _ in metrics]
    for start in range(0, len(curve.tp), _STEPS_AT_ONCE):
        steps = slice(start, start + _STEPS_AT_ONCE)
        counts = curve.counts(steps)
        for column, metric in zip(columns, metrics, strict=True):
            column[steps] = metric(counts, **parameters)
    return columns


def warn_one_sided(curve: Curve) -> None:
    if not curve.fp[-1]:
        warn_undefined("No negative samples in y_true, false positive value should be meaningless")
    if not curve.tp[-1]:
        warn_undefined("No positive samples in y_true, true positive value should be meaningless")


def _read(
    y_true: ArrayLike, y_score: ArrayLike, pos_label: Any, sample_weight: ArrayLike
) -> tuple[Curve, Array, np.dtype[Any], int]:
    """The result of `sweep`, with the type of the scores and the number of classes."""
    check_label("pos_label", pos_label)
    target = read_target(y_true, "y_true")
    if isinstance(target, Indicators):
        raise InputError(f"{target.kind} format is not supported")
    kind, classes, codes = classes_of(target, "y_true")
    if not (kind == "binary" or (kind == "multiclass" and pos_label is not None)):
        raise InputError(f"{kind} format is not supported")
    if pos_label is None and classes not in ([0, 1], [-1, 1], [0], [1], [-1], []):
        raise InputError(
            f"y_true takes value in {{{listing(classes)}}} and pos_label is not specified: "
            "either make y_true take value in {0, 1} or {-1, 1} or pass pos_label explicitly."
        )
    scores = as_column(read_array(y_score, "y_score"))
    check_lengths(len(codes), len(scores))
    positive = is_class(codes, classes, 1 if pos_label is None else pos_label)
    return *sweep(positive, scores, read_weights(sample_weight, len(codes))), scores.dtype, len(classes)


def is_class(codes: Array, classes: list[Any], label: Any) -> Array:
    if label in classes:
        return np.asarray(codes == classes.index(label))
    refuse_lookalikes([*classes, label])
    return np.zeros(len(codes), bool)


def _without(curve: Curve, thresholds: Array, needed: Array) -> tuple[Curve, Array]:
    """Drop the steps that are not `needed`, a mask of all but the last and the first one or two."""
    kept = np.ones(len(curve.tp), bool)
    kept[len(kept) - 1 - len(needed) : -1] = needed
    steps = kept.nonzero()[0]
    return Curve(curve.fp.take(steps), curve.tp.take(steps)), thresholds.take(steps[1:] - 1)


def _ends_of_runs(tp: Array) -> Array:
    """For all but the outer points, whether a neighbour differs; `tp` never falls."""
    return np.asarray(tp[2:] != tp[:-2])


def _bends(counts: Array) -> Array:
    rises = counts[1:] - counts[:-1]
    return np.asarray(rises[1:] != rises[:-1])


def _from_infinity(thresholds: Array) -> Array:
    return np.concatenate(((np.inf,), thresholds), dtype=float)


def _rising(rates: Array, sample_weight: ArrayLike) -> Array:
    """Rounded sums of weights can make a rate dip in its last digit, which `auc` would refuse."""
    return rates if sample_weight is None else np.maximum.accumulate(rates)


def confusion_matrix_at_thresholds(
    y_true: ArrayLike, y_score: ArrayLike, *, pos_label: Any = None, sample_weight: ArrayLike = None
) -> tuple[Array, Array, Array, Array, Array]:
    """TN, FP, FN and TP at each distinct score, from the highest down, and those scores."""
    curve, thresholds, dtype, _ = _read(y_true, y_score, pos_label, sample_weight)
    c = curve.counts(slice(1, None))
    tn, fp, fn, tp = c.tn, c.fp, c.fn, c.tp
    # Counts take the type of narrow scores only where it holds them exactly.
    if sample_weight is None and dtype.char in "ef" and max(fp[-1], tp[-1]) <= 2 ** (np.finfo(dtype).nmant + 1):
        tn, fp, fn, tp = (count.astype(dtype) for count in (tn, fp, fn, tp))
    return tn, fp, fn, tp, thresholds.astype(dtype, copy=False)


def roc_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Any = None,
    sample_weight: ArrayLike = None,
    drop_intermediate: bool = True,
) -> tuple[Array, Array, Array]:
    """False positive rates, recalls and their thresholds, from infinity down."""
    check_flag("drop_intermediate", drop_intermediate)
    curve, thresholds, _, _ = _read(y_true, y_score, pos_label, sample_weight)
    if drop_intermediate:
        curve, thresholds = _without(curve, thresholds, _bends(curve.fp[1:]) | _bends(curve.tp[1:]))
    warn_one_sided(curve)
    alarms, recalls = along(curve, false_positive_rate, recall)
    return _rising(alarms, sample_weight), _rising(recalls, sample_weight), _from_infinity(thresholds)


def precision_recall_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Any = None,
    sample_weight: ArrayLike = None,
    drop_intermediate: bool = False,
) -> tuple[Array, Array, Array]:
    """Precisions, recalls and ascending thresholds. The last point, (1, 0), has no threshold."""
    check_flag("drop_intermediate", drop_intermediate)
    curve, thresholds, dtype, _ = _read(y_true, y_score, pos_label, sample_weight)
    if drop_intermediate:
        curve, thresholds = _without(curve, thresholds, _ends_of_runs(curve.tp[1:]))
    precisions, recalls = along(curve, precision, recall)
    if not curve.tp[-1]:
        warn(NO_POSITIVES)
        recalls[:] = 1
    precisions[0], recalls[0] = 1, 0
    return precisions[::-1], _rising(recalls, sample_weight)[::-1], thresholds[::-1].astype(dtype, copy=False)


def det_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    pos_label: Any = None,
    sample_weight: ArrayLike = None,
    drop_intermediate: bool = False,
) -> tuple[Array, Array, Array]:
    """False positive rates, miss rates and ascending thresholds, from the last without a miss on."""
    check_flag("drop_intermediate", drop_intermediate)
    curve, thresholds, _, classes = _read(y_true, y_score, pos_label, sample_weight)
    if classes != 2:
        found = "Only one class is" if classes == 1 else "More than two classes are"
        raise InputError(f"{found} present in y_true. Detection error tradeoff curve is not defined in that case.")
    if drop_intermediate:
        curve, thresholds = _without(curve, thresholds, _ends_of_runs(curve.tp))
    warn_one_sided(curve)
    steps = slice(curve.fp.searchsorted(0, "right") - 1, curve.tp.searchsorted(curve.tp[-1]) + 1)
    alarms, misses = along(curve, false_positive_rate, false_negative_rate)
    return _rising(alarms[steps], sample_weight)[::-1], misses[steps][::-1], _from_infinity(thresholds)[steps][::-1]
