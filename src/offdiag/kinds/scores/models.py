"""Which of several scores ranks better."""

from dataclasses import asdict
from functools import cached_property
from typing import Any

from offdiag.kinds.scores import figures
from offdiag.kinds.scores.findings import SweepFindings
from offdiag.kinds.scores.paired import DeLongTest, PairedSweeps
from offdiag.kinds.scores.reader import ScoreReader
from offdiag.kinds.scores.result import ThresholdSweep
from offdiag.render.document import Block, Maker
from offdiag.render.figures import Lines
from offdiag.reports import words
from offdiag.reports.models import ModelFindings
from offdiag.results.models import Models
from offdiag.results.result import Kind


class ScoreComparisonFindings(ModelFindings[PairedSweeps]):
    kind = "score_comparison"
    noun = "score"
    of_one = SweepFindings
    has_shares, has_areas = False, True

    @classmethod
    def usual_metrics(cls, analysis: PairedSweeps) -> str:
        return analysis.lead

    @cached_property
    def _has_test(self) -> bool:
        return not (self.analysis.design.obstacle or self.analysis.each[0].curve.degeneracy())

    def figures(self) -> dict[str, Maker]:
        def curves(_: object) -> Lines:
            return figures.several(self.models, self.analysis.each, self.analysis.aucs, "ROC curves", self.context()[0])

        return super().figures() | ({} if self.analysis.each[0].curve.degeneracy() else {"roc": curves})

    def test_columns(self, model: int) -> dict[str, str]:
        return (
            {"equal AUC": words.p_value(self.analysis.test(model, self.baseline).holm_p_value)}
            if self._has_test
            else {}
        )

    def test_sentences(self) -> list[Block]:
        test = "DeLong's paired test" + (" by subject" if self.counted.has("cluster") else "")
        if self._has_test and len(self.rivals) == 1:
            return [f"That the AUCs are equal has {self.test_columns(self.rivals[0])['equal AUC']} ({test})."]
        return [f"p is from {test}, with Holm's correction."] if self._has_test else []

    def pair_data(self, model: int, baseline: int) -> dict[str, Any]:
        tests = {"tests": asdict(self.analysis.test(model, baseline))} if self._has_test else {}
        return super().pair_data(model, baseline) | tests


class ScoreComparison(Models[ThresholdSweep, PairedSweeps]):
    """Two or more scores on the same items. Make one with `od.compare(actual, scores=...)`."""

    _kind = Kind("score_comparison", ScoreReader, PairedSweeps, "compare")
    _member, _findings = ThresholdSweep, ScoreComparisonFindings

    @property
    def sweeps(self) -> dict[str, ThresholdSweep]:
        """Each model's own sweep, with the groups and subjects of the comparison."""
        return dict(self)

    def delong(self, model: str | None = None, baseline: str | None = None) -> DeLongTest:
        """DeLong's paired test of equal AUCs: `.z`, `.p_value` and `.holm_p_value`."""
        return self._analysis.test(*self._analysis.pair_of(model, baseline))
