"""Estimates of some requests on each of a batch of tables, by the method that suits each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.inference.binomial import binomial_interval
from offdiag.inference.estimate import Confidence, Estimate
from offdiag.inference.tables import Tables
from offdiag.metrics.evaluation import evaluate, explain, final_values
from offdiag.metrics.metric import Mean, Proportion, Result
from offdiag.metrics.request import Request
from offdiag.metrics.statistics import Matrix

Interval = tuple[Array, Array, str]


@dataclass(frozen=True)
class Target:
    """A request, and the position of the class that it is for."""

    request: Request
    position: int | None

    def values(self, matrix: Matrix) -> Array:
        return final_values(self.request, evaluate(self.request, matrix, self.position))


def why_no_interval(request: Request, tables: Tables) -> str | None:
    if request.metric.is_test:
        return "a p-value or a standard error has no interval"
    if tables.squares is not None and np.isnan(tables.squares).any():
        return "no interval: the counts are not whole numbers, so the sample size is unknown"
    if tables.subjects and tables.subjects.left_out.blocks < 2:
        return "no interval: it takes at least two subjects"
    return None


def why_not_resampled(tables: Tables) -> str:
    """Why resampling left a defined value without an interval."""
    if not tables.mass.any():
        return "there are no items"
    if tables.class_count < 2:
        return "no interval: there is only one class, so list the others with labels= (--labels)"
    if tables.subjects:
        return "no interval: it rests on one subject, without whom it is undefined"
    return "no interval: there are too few items"


def estimate(
    tables: Tables, targets: Sequence[Target], labels: Sequence[object], confidence: Confidence | None
) -> list[list[Estimate]]:
    """For each target, its estimate on each table."""
    results = [evaluate(target.request, tables.matrix, target.position) for target in targets]
    values = [final_values(target.request, result) for target, result in zip(targets, results, strict=True)]
    obstacles = [confidence and why_no_interval(target.request, tables) for target in targets]
    intervals: dict[int, Interval] = {}
    if confidence and tables.mass.any():
        wanted = [i for i in range(len(targets)) if not obstacles[i] and not np.isnan(values[i]).all()]
        found = _intervals(tables, [targets[i] for i in wanted], [results[i] for i in wanted], confidence)
        for i, (low, high, method) in zip(wanted, found, strict=True):
            intervals[i] = *around(values[i], low, high, targets[i].request.metric.bounds), method

    estimates = []
    for i, (target, result) in enumerate(zip(targets, results, strict=True)):
        plain = replace(target.request, undefined=None)
        reasons = [obstacles[i] or None] * len(tables.mass)
        needs_reason = np.isnan(final_values(plain, result))
        if isinstance(result, Mean):
            needs_reason |= ~np.isfinite(result.values).all(axis=-1)
            needs_reason |= False if result.forfeited is None else result.forfeited.any(axis=-1)
        known: dict[bytes, str | None] = {}
        for table in np.flatnonzero(needs_reason):
            occupied = (tables.mass[table] > 0).tobytes()
            if occupied not in known:
                known[occupied] = explain(
                    target.request, tables.matrices(tables.mass[table])[0], target.position, labels
                )
            reasons[table] = known[occupied] or reasons[table]
        if confidence:
            no_ends = np.isnan(intervals[i][0]) if i in intervals else True
            for table in np.flatnonzero(no_ends & ~np.isnan(values[i])):
                reasons[table] = reasons[table] or why_not_resampled(tables)
        share = result if isinstance(result, Proportion) else None
        estimates.append(_listed(values[i], intervals.get(i), np.isnan(final_values(plain, result)), reasons, share))
    return estimates


def _intervals(
    tables: Tables, targets: Sequence[Target], results: Sequence[Result], confidence: Confidence
) -> list[Interval]:
    found: dict[int, Interval] = {}
    squared = None if tables.squares is None else tables.matrices(tables.squares)[0]
    for i, (target, result) in enumerate(zip(targets, results, strict=True)):
        if isinstance(result, Proportion) and confidence.method != "resample" and not tables.subjects:
            squares = squared and evaluate(target.request, squared, target.position)
            low, high = binomial_interval(result, squares if isinstance(squares, Proportion) else None, confidence)
            found[i] = low, high, confidence.method
    # A class that was only predicted may yet occur, and be found. That matters to a mean which counts it as 0.
    actual, predicted = (side[..., : tables.matrix.choices] for side in (tables.matrix.actual, tables.matrix.predicted))
    unseen, present = tables.class_count > 2 and bool(((actual == 0) & (predicted > 0)).any()), actual + predicted > 0
    counts_unseen = [unseen and isinstance(r, Mean) and r.weights is None and _covers(r, present) for r in results]
    for imagined in (False, True):
        if chosen := [i for i in range(len(targets)) if i not in found and counts_unseen[i] == imagined]:
            ends = _resampled(
                replace(tables, imagine_unseen=True) if imagined else tables, [targets[i] for i in chosen], confidence
            )
            found.update(zip(chosen, ends, strict=True))
    intervals = [found[i] for i in range(len(targets))]
    if not tables.subjects:
        return intervals
    return list(map(no_narrower, intervals, _intervals(replace(tables, subjects=None), targets, results, confidence)))


def _covers(mean: Mean, present: Array) -> bool:
    return mean.values.shape == present.shape and bool(np.isfinite(mean.values[present]).all())


def _resampled(tables: Tables, targets: Sequence[Target], confidence: Confidence) -> list[Interval]:
    low, high, method = tables.resample(
        lambda matrices: np.stack([t.values(matrices[0]) for t in targets], axis=-1), confidence
    )
    return [(low[:, column], high[:, column], method) for column in range(len(targets))]


def no_narrower(by_subject: Interval, by_row: Interval) -> Interval:
    """Subjects with few errors or none hardly vary, and yet they say no more than independent rows would."""
    return np.minimum(by_subject[0], by_row[0]), np.maximum(by_subject[1], by_row[1]), by_subject[2]


def around(values: Any, low: Any, high: Any, bounds: tuple[float, float]) -> tuple[Any, Any]:
    """An interval that holds its value and stays within the metric's bounds."""
    return np.minimum(np.maximum(low, bounds[0]), values), np.maximum(np.minimum(high, bounds[1]), values)


def _listed(
    values: Array,
    interval: Interval | None,
    undefined: Array,
    reasons: list[str | None],
    share: Proportion | None,
) -> list[Estimate]:
    count = len(values)
    low, high, method = interval or (np.nan, np.nan, None)
    low, high = (np.where(undefined, np.nan, end) for end in (low, high))
    methods = [None if missing else method for missing in np.isnan(low).tolist()]
    counts = [share.part.tolist(), share.whole.tolist(), [share.of] * count] if share else []
    return list(map(Estimate, values.tolist(), low.tolist(), high.tolist(), methods, reasons, *counts))
