"""Several models' scores on the same items, and DeLong's test of whether their AUCs differ."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from offdiag.arrays import Array
from offdiag.errors import InputError
from offdiag.intervals.design import Design
from offdiag.intervals.estimate import Confidence, Ends
from offdiag.intervals.paired import Paired, holm
from offdiag.intervals.pulls import spread_of_pulls
from offdiag.intervals.spread import Reach, Spread, interval
from offdiag.kinds.scores.analysis import Sweep
from offdiag.metrics.formulas.scores import roc_auc
from offdiag.metrics.request import Request


@dataclass(frozen=True)
class DeLongTest:
    """Whether a model's ROC AUC differs from a baseline's."""

    z: float
    p_value: float
    holm_p_value: float
    """Corrected for testing every pair of models."""


class PairedSweeps(Paired[Sweep]):
    """Models that give scores. Their AUCs differ by DeLong's paired variance."""

    member = Sweep
    lead = "roc_auc"

    @cached_property
    def aucs(self) -> list[float]:
        if reason := self.each[0].curve.degeneracy():
            raise InputError(f"The scores cannot be compared: {reason}.")
        return [sweep.score(Request(roc_auc)) for sweep in self.each]

    @cached_property
    def _pulls(self) -> list[Array]:
        return [sweep.pulls(auc) for sweep, auc in zip(self.each, self.aucs, strict=True)]

    def _spread(self, model: int, baseline: int, design: Design, *, as_published: bool = False) -> Spread:
        return spread_of_pulls(
            self._pulls[model] - self._pulls[baseline], self.tally, design, as_published=as_published
        )

    def _error(self, model: int, baseline: int, design: Design) -> float:
        """DeLong's standard error. Where the items show no variance, that of unseen ones stands in."""
        variance, usual = self._spread(model, baseline, design, as_published=True).variance, Confidence()
        return math.sqrt(variance) if variance > 1e-24 else float(self._reach(0, usual).up) / usual.z

    def _reach(self, difference: float, confidence: Confidence) -> Reach:
        return Reach.of_share(difference, (-1, 1), 3 * self.each[0].effective_size, confidence)

    def paired_ends(
        self, requests: Sequence[Request], model: int, baseline: int, design: Design, confidence: Confidence
    ) -> list[Ends]:
        others = [
            request for request in requests if not request.metric.is_concordance or confidence.method == "resample"
        ]
        found = iter(super().paired_ends(others, model, baseline, design, confidence))
        if len(others) == len(requests):
            return list(found)
        value = self.aucs[model] - self.aucs[baseline]
        spread = self._spread(model, baseline, design, as_published=confidence.method == "delong")
        of_aucs = interval(value, spread, self._reach(value, confidence), (-1, 1), confidence, "delong-wilson")
        return [next(found) if request in others else of_aucs for request in requests]

    def p_value(self, request: Request, model: int, baseline: int) -> float | None:
        return self.test(model, baseline).holm_p_value if request.metric.is_concordance else None

    def test(self, model: int, baseline: int) -> DeLongTest:
        found = self._tests[min(model, baseline), max(model, baseline)]
        return found if model > baseline else replace(found, z=-found.z)

    @cached_property
    def _tests(self) -> dict[tuple[int, int], DeLongTest]:
        if obstacle := self.design.obstacle:
            raise InputError(f"There is no test, and {obstacle}.")
        designs = {self.design, self.design.of_items} if self.counted.has("cluster") else {self.design}
        scores = {
            (baseline, model): (self.aucs[model] - self.aucs[baseline])
            / max(self._error(model, baseline, design) for design in designs)
            for baseline, model in combinations(range(len(self.names)), 2)
        }
        p_values = np.array([math.erfc(abs(z) / math.sqrt(2)) for z in scores.values()])
        return dict(
            zip(scores, map(DeLongTest, scores.values(), p_values.tolist(), holm(p_values).tolist()), strict=True)
        )
