"""The one step from a formula to a value: the class it is for, averaging, and what is undefined."""

from collections.abc import Callable

import numpy as np

from offdiag.arrays import Array
from offdiag.errors import InputError
from offdiag.metrics.clusterings.partitions import Pairs, Partitions
from offdiag.metrics.metric import Mean, Metric, Outcome, Proportion, values_of
from offdiag.metrics.request import Request
from offdiag.metrics.statistics import Binary, Matrix

_ROUNDING = 1e-6
_HUGE = 1e300  # stands for an infinite worst value, which would pass for an undefined one


def on_binary(metric: Metric, counts: Binary) -> Outcome:
    """Any metric, for one class against the rest."""
    return metric.result(counts.as_matrix() if metric.statistic is Matrix else counts)


def evaluate(request: Request, matrix: Matrix) -> Outcome:
    """The request on a matrix, or on a batch of them."""
    metric, position, answers = request.metric, request.position, slice(matrix.choices)
    result: Outcome
    if metric.by_class:
        result = _by_class(request, matrix, position)
    elif position is not None:
        result = on_binary(metric, matrix.classes.at(position))
        if request.forfeits:
            result = _forfeited(request, result, _spoiled(metric, matrix.classes.at(position)))
    elif request.average == "micro":
        result = on_binary(metric, matrix.classes.at(matrix.foreground).pooled())
        if isinstance(result, Proportion) and not _pools_each_item_once(metric, matrix.choices):
            result = values_of(result)
    elif request.average == "samples":
        raise InputError(
            "The samples average is for items with several labels: see MultilabelConfusion (--multilabel)."
        )
    elif request.average:
        weights = matrix.actual if request.average == "weighted" else None
        result = mean_over(request, matrix.classes.at(answers), None if weights is None else weights[..., answers])
        return _without_background(result, matrix)
    else:
        result = metric.result(matrix)
        if request.forfeits and not isinstance(result, Mean):
            result = _forfeited(request, result, np.count_nonzero(matrix.actual, axis=-1) > 1)
    if isinstance(result, Mean) and matrix.outside and position is None:
        result = Mean(result.values[..., answers], None if result.weights is None else result.weights[..., answers])
    return _without_background(result, matrix) if isinstance(result, Mean) and position is None else result


def _without_background(mean: Mean, matrix: Matrix) -> Mean:
    if matrix.background is None or mean.values.shape[-1] != matrix.choices:
        return mean
    counts = np.arange(matrix.choices) != matrix.background
    weights = np.broadcast_to(counts * (1.0 if mean.weights is None else mean.weights), mean.values.shape)
    return Mean(mean.values, weights, None if mean.forfeited is None else mean.forfeited & counts)


def mean_over(request: Request, counts: Binary, weights: Array | None) -> Mean:
    """The metric of each class or item along the last axis. A model never gains by making one undefined."""
    metric = request.metric
    values = values_of(on_binary(metric, counts))
    undefined = np.isnan(values)
    if request.undefined is not None or metric.worst is None:
        return Mean(values, weights)
    if not undefined.any() or not (forfeited := undefined & _spoiled(metric, counts)).any():
        return Mean(values, weights)
    return Mean(np.where(forfeited, metric.worst, values), weights, forfeited)


def _spoiled(metric: Metric, counts: Binary) -> Array:
    """Where a class occurs, but is never found or never ruled out, and a fair model would have a value."""
    positives, negatives = counts.tp + counts.fn, counts.tn + counts.fp
    failed = (positives > 0) & ((counts.tp == 0) | ((counts.tn == 0) & (negatives > 0)))
    if not failed.any():
        return np.asarray(failed)
    fair = Binary(0.75 * positives, 0.25 * negatives, 0.25 * positives, 0.75 * negatives, counts.size_per_count)
    return np.asarray(failed & ~np.isnan(values_of(on_binary(metric, fair))))


def _forfeited(request: Request, result: Outcome, spoiled: Array) -> Outcome:
    values, worst = values_of(result), request.metric.worst
    lost = np.isnan(values) & spoiled
    return np.where(lost, np.clip(worst, -_HUGE, _HUGE), values) if worst is not None and lost.any() else result


def explain_mean(mean: Mean, called: Callable[[Array], str]) -> str | None:
    """What an average leaves out, and what it counts as the worst; `called` names those that a mask picks."""
    counted = np.ones(len(mean.values), bool) if mean.weights is None else mean.weights > 0
    forfeited = counted & (False if mean.forfeited is None else mean.forfeited)
    left_out, reasons = counted & ~np.isfinite(mean.values) & ~forfeited, []
    if forfeited.any():
        worst = f"{mean.values[forfeited][0]:g}".replace("inf", "infinity")
        reasons.append(f"counts {called(forfeited)} as {worst}, since the predictions leave it undefined there")
    if left_out.any():
        reasons.append(f"leaves out {called(left_out)}, where it is undefined")
    return ", and ".join(reasons) or None


def _by_class(request: Request, matrix: Matrix, position: int | None) -> Outcome:
    each = request.metric.result(matrix)
    if not isinstance(each, Mean) or request.average in ("micro", "samples"):
        raise InputError(f"{request.metric.name} is for one class, or for the macro or weighted mean of them.")
    if position is not None:
        return each.values[..., position]
    return Mean(each.values, matrix.actual) if request.average == "weighted" else each


def _pools_each_item_once(metric: Metric, classes: int) -> bool:
    """Whether a pooled share is still one of items, going by what a right and a wrong item add to its whole."""
    tp, fp, fn, tn = np.array([[1, 0], [0, 1], [0, 1], [classes - 1, max(classes - 2, 0)]], float)
    result = on_binary(metric, Binary(tp, fp, fn, tn))
    return isinstance(result, Proportion) and bool(np.all(result.whole <= 1))


def final_values(request: Request, result: Outcome) -> Array:
    """The values of a result, with rounding kept inside the metric's bounds and `undefined=` applied."""
    if request.undefined is not None and isinstance(result, Mean):  # the substitute may lie outside the bounds
        values = values_of(Mean(np.where(np.isfinite(result.values), result.values, request.undefined), result.weights))
        return np.where(np.isnan(values), request.undefined, values)
    bounded = _within_bounds(request.metric, values_of(result))
    return bounded if request.undefined is None else np.where(np.isnan(bounded), request.undefined, bounded)


def _within_bounds(metric: Metric, values: Array) -> Array:
    """The catalogue's bounds are tested. A user's may be wrong, and clipping would then hide the true value."""
    low, high = metric.bounds
    bounded: Array = np.minimum(np.maximum(values, low), high)
    if not metric.is_ours:
        outside = abs(values - bounded) > _ROUNDING * np.maximum(1, abs(bounded))
        if outside.any():
            raise InputError(
                f"{metric.name} came to {values[outside].flat[0]:.6g}, outside its bounds of {low:g} to {high:g}. "
                "Correct the formula or the bounds; either bound may be infinite."
            )
    return bounded


def clustering_result(metric: Metric, partitions: Partitions) -> Outcome:
    return metric.result(partitions.pairs if metric.statistic is Pairs else partitions)


def why_undefined(request: Request, matrix: Matrix) -> str | None:
    """What one matrix lacks for a request to be defined on it."""
    if not matrix.n:
        return "there are no items"
    result = evaluate(request, matrix)
    if isinstance(result, Proportion):
        return result.undefined
    if request.position is not None:
        return matrix.classes.at(request.position).degeneracy()
    return "it is undefined for every class" if isinstance(result, Mean) else matrix.degeneracy()
