"""Any metric at every threshold."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.errors import InputError
from offdiag.metrics.curves import Curve
from offdiag.metrics.formulas.accuracy import accuracy, balanced_accuracy, error_rate
from offdiag.metrics.formulas.agreement import kappa, mcc
from offdiag.metrics.formulas.overlap import f1, f_beta, jaccard
from offdiag.metrics.formulas.rates import precision, recall
from offdiag.metrics.metric import Metric
from offdiag.metrics.statistics import Matrix
from offdiag.sklearn import agreement, averages, matrices
from offdiag.sklearn.curves import sweep
from offdiag.sklearn.signals import invalid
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

# The functions that need only the four counts, each with its formula if it has just one.
_OF_COUNTS: dict[Callable[..., Any], Metric | None] = {
    agreement.accuracy_score: accuracy,
    agreement.zero_one_loss: error_rate,
    agreement.hamming_loss: error_rate,
    agreement.balanced_accuracy_score: balanced_accuracy,
    agreement.matthews_corrcoef: mcc,
    agreement.cohen_kappa_score: kappa,
    agreement.class_likelihood_ratios: None,
    averages.precision_score: precision,
    averages.recall_score: recall,
    averages.f1_score: f1,
    averages.fbeta_score: f_beta,
    averages.jaccard_score: jaccard,
    matrices.confusion_matrix: None,
}


def metric_at_thresholds(
    y_true: ArrayLike,
    y_score: ArrayLike,
    metric_func: Callable[..., Any],
    *,
    sample_weight: ArrayLike = None,
    metric_params: dict[str, Any] | None = None,
) -> tuple[Array, Array]:
    """`metric_func(y_true, y_score >= threshold)` at each distinct score, from the highest down, and those scores.

    With labels of 0 and 1, this module's own scores come from one sort and not from a pass for each threshold.
    """
    if not callable(metric_func):
        raise invalid("metric_func", metric_func, "a callable")
    if not isinstance(metric_params, dict | None):
        raise invalid("metric_params", metric_params, "a dict or None")
    target, scores = read_target(y_true, "y_true"), as_column(read_array(y_score, "y_score"))
    if isinstance(target, Indicators):
        raise InputError(f"y should be a 1d array, got an array of shape {target.cells.shape} instead.")
    _, classes, codes = classes_of(target, "y_true")
    check_lengths(len(codes), len(scores))
    weights, options = read_weights(sample_weight, len(codes)), metric_params or {}
    if classes == [0, 1] and "sample_weight" not in options and any(metric_func is known for known in _OF_COUNTS):
        curve, thresholds = sweep(codes == 1, scores, weights)
        values = _from_counts(curve, metric_func, options, np.int64 if weights is None else float)
        return values, thresholds.astype(scores.dtype, copy=False)
    rows = len(scores) - 1 - scores[::-1].argsort(kind="stable")[::-1]
    if weights is not None:
        rows = rows[weights[rows] > 0]
        options = {**options, "sample_weight": weights[rows].astype(float)}
    actual, scores = np.asarray(y_true).ravel()[rows], scores[rows]
    thresholds = np.unique(scores)[::-1]
    return np.asarray([metric_func(actual, (scores >= t).astype(np.int32), **options) for t in thresholds]), thresholds


def _from_counts(curve: Curve, function: Callable[..., Any], options: dict[str, Any], count_type: type) -> Array:
    counts = curve.counts(slice(1, None))

    def at(step: int) -> Any:
        """The function on one weighted row for each cell, so that its checks and conventions hold."""
        matrix = counts.at(step).as_matrix()
        kept = matrix.exact > 0
        sizes: Array = matrix.exact[kept].astype(count_type)
        return function(matrix.rows[kept], matrix.columns[kept], **options, sample_weight=sizes)

    metric, steps = _OF_COUNTS[function], range(len(counts.tp))
    plain = options.keys() <= {"zero_division", "beta"} and options.get("beta") != math.inf
    if metric is None or not plain or not (curve.tp[-1] and curve.fp[-1]):
        return np.asarray([at(step) for step in steps])
    if options or metric.defaults:
        at(0)  # checks the options
    parameters = {name: float(options[name]) for name in metric.defaults}
    values = metric(counts.as_matrix() if metric.statistic is Matrix else counts, **parameters)
    for step in np.isnan(values).nonzero()[0].tolist():
        values[step] = at(step)
    return values
