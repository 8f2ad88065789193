"""Several models' scores on the same items, and DeLong's test of whether their AUCs differ."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from offdiag.arrays import Array
from offdiag.errors import InputError
from offdiag.inference import delong
from offdiag.inference.comparison import holm
from offdiag.inference.estimate import Confidence, Estimate
from offdiag.inference.estimator import around
from offdiag.inference.sweep import Sweep
from offdiag.inputs.scored import ScoredRows
from offdiag.metrics.request import Request


@dataclass(frozen=True)
class DeLongTest:
    """Whether a model's ROC AUC differs from a baseline's."""

    z: float
    p_value: float
    holm_p_value: float
    """Corrected for testing every pair of models."""


@dataclass(frozen=True, eq=False)
class PairedScores:
    rows: ScoredRows
    names: Sequence[str]

    @cached_property
    def each(self) -> list[Sweep]:
        return [
            Sweep.of(replace(self.rows, set_aside=self.rows.set_aside.of_model(column)), column)
            for column in range(len(self.names))
        ]

    @cached_property
    def _positive(self) -> Array:
        assert self.each[0].classes.positive is not None
        return self.rows.is_of(self.each[0].classes.positive)

    @cached_property
    def aucs(self) -> list[float]:
        if reason := self.each[0].curve.degeneracy():
            raise InputError(f"The scores cannot be compared: {reason}.")
        return [float(sweep.score(Request.of("roc_auc"))) for sweep in self.each]

    @cached_property
    def _pulls(self) -> list[Array]:
        columns = zip(self.each, self.aucs, self.rows.scores, strict=True)
        return [
            delong.row_pulls(sweep.tally, auc, scores.astype(float), self._positive) for sweep, auc, scores in columns
        ]

    @cached_property
    def _subjects(self) -> Array | None:
        key = self.rows.keys.get("cluster")
        if key is not None and len(key.levels) < 2:
            raise InputError("All rows belong to one subject, so they cannot show how subjects vary.")
        return None if key is None else key.codes

    @cached_property
    def _smallest_class(self) -> float:
        return float(delong.sizes(self.each[0].tally).min())

    def _variance(self, pull: Array) -> float:
        stratum = self._positive.astype(int)
        return delong.stratified_variance(pull, self.rows.mass, self.rows.squares, stratum, self._subjects)

    def _error(self, model: int, baseline: int) -> float:
        return delong.standard_error(self._variance(self._pulls[model] - self._pulls[baseline]), self._smallest_class)

    def auc(self, model: int, confidence: Confidence) -> Estimate:
        value = self.aucs[model]
        ends = delong.auc_interval(value, self._variance(self._pulls[model]), self._smallest_class, confidence)
        low, high = around(value, *ends, (0, 1))
        return Estimate(value, float(low), float(high), "delong")

    def difference(self, model: int, baseline: int, confidence: Confidence) -> Estimate:
        value, half = self.aucs[model] - self.aucs[baseline], confidence.z * self._error(model, baseline)
        low, high = around(value, value - half, value + half, (-1, 1))
        return Estimate(value, float(low), float(high), "delong")

    def test(self, model: int, baseline: int) -> DeLongTest:
        found = self._tests[min(model, baseline), max(model, baseline)]
        return found if model > baseline else replace(found, z=-found.z)

    @cached_property
    def _tests(self) -> dict[tuple[int, int], DeLongTest]:
        scores = {
            (baseline, model): (self.aucs[model] - self.aucs[baseline]) / self._error(model, baseline)
            for baseline, model in combinations(range(len(self.names)), 2)
        }
        p_values = np.array([math.erfc(abs(z) / math.sqrt(2)) for z in scores.values()])
        return dict(
            zip(scores, map(DeLongTest, scores.values(), p_values.tolist(), holm(p_values).tolist()), strict=True)
        )
