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
from offdiag.intervals.design import Design
from offdiag.intervals.estimate import Confidence, Ends
from offdiag.intervals.paired import Paired, holm
from offdiag.intervals.tables import matrix_values, tables_of
from offdiag.kinds.matrix.analysis import Classification
from offdiag.metrics.formulas.accuracy import accuracy, error_rate
from offdiag.metrics.request import Request
from offdiag.metrics.statistics import Matrix
from offdiag.sources.spellings import Label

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
    """The test that all models are equally accurate."""

    statistic: float
    degrees_of_freedom: int
    p_value: float


class Change(NamedTuple):
    """A cell's count under the baseline, and under the model."""

    actual: Label
    predicted: Label
    before: float
    after: float


class PairedMatrices(Paired[Classification]):
    """Models that predict classes. Their accuracies also have McNemar's test and Cochran's."""

    member = Classification

    @property
    def lead(self) -> str:
        return "accuracy" if self.counted.background is None else "micro_f1"

    @cached_property
    def _right(self) -> Array:
        """Whether each model is right in each cell, as (models, cells)."""
        keys = self.tally.keys
        return np.array([keys[f"predicted:{place}"].codes == keys["actual"].codes for place in range(len(self.names))])

    def paired_ends(
        self, requests: Sequence[Request], model: int, baseline: int, design: Design, confidence: Confidence
    ) -> list[Ends]:
        tables = tables_of(
            self.tally, self.classes, [f"predicted:{model}", f"predicted:{baseline}"], self.counted.facts
        )
        placed = list(map(self.each[model].placed, requests))

        def statistic(matrices: Sequence[Matrix]) -> Array:
            return np.asarray(matrix_values(placed, matrices[0]) - matrix_values(placed, matrices[1]))

        spans = [request.metric.bounds[1] - request.metric.bounds[0] for request in requests]
        own = tables.design.of_items if design.subjects is None else tables.design
        found = tables.jackknifed(statistic, [(-span, span) for span in spans], own, confidence, placed)
        return [Ends(ends.low[0], ends.high[0], ends.method, np.any(ends.is_biased)) for ends in found]

    def why_no_ends(self) -> str:
        return self.each[0].tables.why_no_ends()

    def p_value(self, request: Request, model: int, baseline: int) -> float | None:
        return (
            self.test(model, baseline).holm_p_value
            if request.is_plain and request.metric in (accuracy, error_rate)
            else None
        )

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
            statistic = float(totals @ np.linalg.pinv(covariance, rcond=1e-10, hermitian=True) @ totals)
            freedom = max(
                1, int(np.linalg.matrix_rank(covariance, tol=1e-10 * np.linalg.norm(covariance, 2), hermitian=True))
            )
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
    """Test the subjects' net gains, each of which is as likely to have had the other sign."""
    gains = gains[gains != 0]
    if len(gains) > _MOST_SUBJECTS_FOR_EXACT:
        return math.erfc(abs(gains.sum()) / math.sqrt(2 * np.square(gains).sum())), False
    sums = np.zeros(1)
    for gain in gains:
        sums = np.concatenate([sums + gain, sums - gain])
    return float(np.mean(abs(sums) >= abs(gains.sum()) - 1e-12 * abs(gains).sum())), True
