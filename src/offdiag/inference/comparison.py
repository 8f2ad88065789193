"""Models on the same rows: paired differences, and tests of whether their accuracies differ."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from offdiag.arrays import Array, largest, sum_by
from offdiag.counting.grouping import group
from offdiag.inference.classification import Classification
from offdiag.inference.estimate import Confidence, Estimate
from offdiag.inference.estimator import around, no_narrower, why_no_interval, why_not_resampled
from offdiag.inference.grouped import GroupedTally
from offdiag.inference.tables import tables_of
from offdiag.inputs.classes import ABSTAINED, Classes
from offdiag.inputs.source import Origin
from offdiag.inputs.spellings import Label
from offdiag.metrics.request import Request
from offdiag.metrics.statistics import Matrix

_FEWEST_FOR_CHI_SQUARED = 25
_MOST_SUBJECTS_FOR_EXACT = 14


@dataclass(frozen=True)
class PairedTest:
    """Whether a model's accuracy differs from a baseline's."""

    fixed: float
    """The items that the model gets right and the baseline wrong."""
    broke: float
    """The reverse."""
    p_value: float
    holm_p_value: float
    """Corrected for testing every pair of models."""
    method: str


class CochranQ(NamedTuple):
    statistic: float
    degrees_of_freedom: int
    p_value: float


class Change(NamedTuple):
    """A cell's count under the baseline, and under the model."""

    actual: Label
    predicted: Label
    before: float
    after: float


@dataclass(frozen=True, eq=False)
class Models(GroupedTally):
    """The tally's keys are "actual", "predicted:0", "predicted:1", ..., and perhaps "cluster"."""

    classes: Classes
    names: Sequence[str]

    @cached_property
    def each(self) -> list[Classification]:
        found, origin = [], Origin(paths=self.origin.paths)
        for place in range(len(self.names)):
            kept = {"actual": "actual", f"predicted:{place}": "predicted", "cluster": "cluster"}
            tally = self.tally.project(*(role for role in kept if role in self.tally.keys))
            tally = tally.with_keys({kept[role]: key for role, key in tally.keys.items()})
            found.append(Classification(tally, self.classes, set_aside=self.set_aside.of_model(place), origin=origin))
        return found

    @cached_property
    def _right(self) -> Array:
        """(models, cells)"""
        keys = self.tally.keys
        return np.array([keys[f"predicted:{place}"].codes == keys["actual"].codes for place in range(len(self.names))])

    def coverage(self, model: int) -> float:
        return self.each[model].score(Request.of("coverage"))

    def overlooks_abstentions(self, request: Request) -> bool:
        """Whether a metric is at its best for a model that abstains on half the items and is right on the rest."""
        if request.metric.takes == "Answers" or request.metric.best is None:
            return True
        count, classes = len(self.classes.labels), np.arange(len(self.classes.proper))
        columns = np.append(classes, np.full(len(classes), self.classes.index[ABSTAINED]))
        halves = Matrix(np.tile(classes, 2), columns, np.ones(len(columns)), count, outside=self.classes.outside)
        value = float(self.each[0].target(request).values(halves))
        return math.isnan(value) or math.isclose(value, request.metric.best, abs_tol=1e-12)

    def differences(
        self, requests: Sequence[Request], model: int, baseline: int, confidence: Confidence | None
    ) -> list[Estimate]:
        """The model's value minus the baseline's. Both are resampled together, so shared luck cancels."""
        pairs = zip(*(self.each[place].estimates(requests, None) for place in (model, baseline)), strict=True)
        points = [Estimate(mine.value - theirs.value, reason=mine.reason or theirs.reason) for mine, theirs in pairs]
        if confidence is None or not self.n:
            return points
        if len(own := [request for request in requests if request.metric.takes != "Answers"]) < len(requests):
            paired = iter(self.differences(own, model, baseline, confidence) if own else ())
            unpaired = (replace(point, reason="no interval: coverage is judged model by model") for point in points)
            return [p if r.metric.takes == "Answers" else next(paired) for r, p in zip(requests, unpaired, strict=True)]
        tables = tables_of(self.tally, self.classes, [f"predicted:{model}", f"predicted:{baseline}"], confidence.seed)
        targets = [self.each[model].target(request) for request in requests]

        def statistic(matrices: Sequence[Matrix]) -> Array:
            return np.stack([target.values(matrices[0]) - target.values(matrices[1]) for target in targets], axis=-1)

        if all(why_no_interval(request, tables) for request in requests):
            lows = highs = np.full(len(requests), np.nan)
            method = None
        else:
            found = tables.resample(statistic, confidence)
            if tables.subjects:
                found = no_narrower(found, replace(tables, subjects=None).resample(statistic, confidence))
            (lows,), (highs,), method = found
        estimates = []
        for request, point, low, high in zip(requests, points, lows, highs, strict=True):
            obstacle = why_no_interval(request, tables) or (why_not_resampled(tables) if np.isnan(low) else None)
            if obstacle or math.isnan(point.value):
                estimates.append(replace(point, reason=point.reason or obstacle))
                continue
            reach = request.metric.bounds[1] - request.metric.bounds[0]
            low, high = around(point.value, low, high, (-reach, reach))
            estimates.append(replace(point, low=float(low), high=float(high), method=method))
        return estimates

    def test(self, model: int, baseline: int) -> PairedTest:
        found = self._tests[min(model, baseline), max(model, baseline)]
        return found if model > baseline else replace(found, fixed=found.broke, broke=found.fixed)

    @cached_property
    def _tests(self) -> dict[tuple[int, int], PairedTest]:
        tests = {pair: self._mcnemar(*pair) for pair in combinations(range(len(self.names)), 2)}
        corrected = holm(np.array([test.p_value for test in tests.values()])).tolist()
        return {pair: replace(test, holm_p_value=p) for (pair, test), p in zip(tests.items(), corrected, strict=True)}

    def _mcnemar(self, baseline: int, model: int) -> PairedTest:
        gain = self._right[model].astype(np.int64) - self._right[baseline]
        fixed, broke = (self.tally.mass[gain == sign].sum().item() for sign in (1, -1))
        if "cluster" in self.tally.keys:
            subject = self.tally.keys["cluster"]
            per_subject = sum_by(subject.codes, gain * self.tally.mass.astype(float), len(subject.levels))
            (p_value, exact), method = _sign_flip_test(per_subject), "McNemar by subject"
        elif self.tally.weights is not None:
            # In Kish's effective counts, so that equal weights give the unweighted test.
            squares = float(self.tally.mass_squared[gain != 0].sum())
            scale = (fixed + broke) / squares if squares else 0
            (p_value, exact), method = _sign_test(round(fixed * scale, 9), round(broke * scale, 9)), "weighted McNemar"
        else:
            (p_value, exact), method = _sign_test(fixed, broke), "McNemar"
        exact &= self.tally.weights is None
        return PairedTest(fixed, broke, p_value, math.nan, f"exact {method}" if exact else method)

    @cached_property
    def cochran_q(self) -> CochranQ:
        """The score test that all accuracies are equal. For independent rows it is Cochran's own statistic."""
        from scipy.special import chdtrc

        models, mass = len(self.names), self.tally.mass.astype(float)
        centred = self._right - self._right.mean(axis=0)
        totals = centred @ mass
        if "cluster" not in self.tally.keys:
            spread = float(np.square(centred).sum(axis=0) @ self.tally.mass_squared)
            statistic, freedom = (models - 1) * float(totals @ totals) / spread if spread else 0.0, models - 1
        else:
            subject = self.tally.keys["cluster"]
            per_subject = sum_by(subject.codes, centred * mass, len(subject.levels))
            covariance = per_subject @ per_subject.T
            statistic = float(totals @ np.linalg.pinv(covariance, rtol=1e-10, hermitian=True) @ totals)
            freedom = max(1, int(np.linalg.matrix_rank(covariance, rtol=1e-10, hermitian=True)))
        return CochranQ(statistic, freedom, float(chdtrc(freedom, statistic)))

    def changes(self, model: int, baseline: int, count: int | None) -> list[Change]:
        """The error cells whose counts differ most."""
        tally = self.tally
        predictions = np.concatenate([tally.keys[f"predicted:{place}"].codes for place in (baseline, model)])
        none = np.zeros_like(tally.mass)
        amounts = [np.append(tally.mass, none), np.append(none, tally.mass)]
        (rows, columns), (before, after) = group([np.tile(tally.keys["actual"].codes, 2), predictions], amounts)
        actual, predicted = rows.distinct[rows.codes], columns.distinct[columns.codes]
        rounding = 0 if tally.weights is None else 1e-12 * before
        moved = np.flatnonzero((actual != predicted) & (abs(after - before) > rounding))
        moved = moved[np.lexsort((predicted[moved], actual[moved]))]
        cells, labels = moved[largest(abs(after - before)[moved], count)], self.classes.labels
        return [Change(labels[actual[i]], labels[predicted[i]], before[i].item(), after[i].item()) for i in cells]


def _sign_test(one: float, other: float) -> tuple[float, bool]:
    """The p-value for two counts of fair coin tosses, and whether it is exact. Effective counts may be fractions."""
    fewer, total = min(one, other), one + other
    if total >= _FEWEST_FOR_CHI_SQUARED:
        return math.erfc(max(abs(one - other) - 1, 0) / math.sqrt(2 * total)), False
    if one == int(one) and other == int(other):
        tail = sum(math.comb(int(total), k) for k in range(int(fewer) + 1)) / 2**total
    else:
        from scipy.special import betainc

        tail = float(betainc(total - fewer, fewer + 1, 0.5))
    return min(1.0, 2 * tail), True


def _sign_flip_test(gains: Array) -> tuple[float, bool]:
    """The same for each subject's net gain, which is as likely to have had the other sign."""
    gains = gains[gains != 0]
    if len(gains) > _MOST_SUBJECTS_FOR_EXACT:
        return math.erfc(abs(gains.sum()) / math.sqrt(2 * np.square(gains).sum())), False
    sums = np.zeros(1)
    for gain in gains:
        sums = np.concatenate([sums + gain, sums - gain])
    return float(np.mean(abs(sums) >= abs(gains.sum()) - 1e-12 * abs(gains).sum())), True


def holm(p_values: Array) -> Array:
    """Holm's step-down correction."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty(len(order))
    corrected[order] = np.minimum(1, np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)))
    return corrected
