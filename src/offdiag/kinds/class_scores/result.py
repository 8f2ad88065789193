"""A score for each class."""

from collections.abc import Iterable, Mapping
from typing import Any, Self, Unpack

import numpy as np

from offdiag.errors import InputError, plural
from offdiag.intervals.paired import Paired
from offdiag.kinds.class_scores.analysis import ScoredClasses
from offdiag.kinds.class_scores.columns import ScoredColumns
from offdiag.kinds.class_scores.decision_findings import best_thresholds
from offdiag.kinds.class_scores.findings import ClassScoresFindings
from offdiag.kinds.class_scores.label_sets import ScoredLabels
from offdiag.kinds.class_scores.reader import ClassScoresOptions, ClassScoresReader
from offdiag.kinds.matrix.result import ConfusionMatrix
from offdiag.kinds.multilabel.result import MultilabelConfusion
from offdiag.kinds.scores.choosing import Choice
from offdiag.kinds.scores.findings import SweepFindings
from offdiag.kinds.scores.result import ThresholdSweep
from offdiag.labels.costs import CostTable
from offdiag.labels.counted import Counted
from offdiag.labels.scored import checked_threshold
from offdiag.metrics.request import IntoMetric, Request
from offdiag.options import ReportOptions, spelled_out
from offdiag.reports.models import ModelFindings
from offdiag.reports.report import Report
from offdiag.results.models import Models
from offdiag.results.result import Kind
from offdiag.results.scored import Scored
from offdiag.sources.columns import IntoColumn
from offdiag.sources.opening import HasColumns, IntoData
from offdiag.sources.source import ORDER
from offdiag.sources.spellings import Label


def _analysis_of(counted: Counted) -> ScoredColumns:
    return ScoredClasses(counted) if counted.has("actual") else ScoredLabels(counted)


class ClassScores(Scored[ScoredColumns]):
    """Each item's score for every class: top-k accuracy, the AUCs, calibration, and the decisions that cost least."""

    _kind = Kind("class_scores", ClassScoresReader, _analysis_of, "threshold")
    _findings = ClassScoresFindings

    @classmethod
    @spelled_out
    def compute(
        cls, actual: IntoColumn = None, scores: IntoColumn | HasColumns = None, **options: Unpack[ClassScoresOptions]
    ) -> Self:
        """Take the scores, matched to the classes by name. The AUCs of scores outside 0 to 1 need a `scale`.

        Args:
            actual: Each item's true class; or its labels, as `MultilabelConfusion` takes them.
                With `data`, a column's name; a usual name is found unaided.
            scores: A dict or a frame with a column for each class; with `data`, a list of columns or a pattern such
                as "p_*", found unaided if left out; or an array whose columns are `labels`, or else 0, 1, 2, ...
        """
        return cls._computed(actual, scores, options)

    @property
    def labels(self) -> tuple[Label, ...]:
        """The classes that have a score, in order."""
        return self._counted.classes.labels

    def sweep(self, label: object) -> ThresholdSweep:
        """One class's score, for that class against the rest."""
        return ThresholdSweep(self._analysis.against_rest(self._counted.classes.position(label)))

    def best(
        self, metric: IntoMetric = "f1", *, require: str | Iterable[str] = (), seed: int = 0, **parameters: float | str
    ) -> dict[Label, Choice[ConfusionMatrix]]:
        """Each label's own threshold, as by `ThresholdSweep.best`. A label for which none qualifies is left out."""
        choices = best_thresholds(
            self._analysis,
            Request.of(metric, None, None, None, **parameters),
            require if isinstance(require, str) else list(require),
            seed,
        )
        return {
            label: Choice(chosen, ConfusionMatrix, SweepFindings)
            for label, chosen in zip(self.labels, choices, strict=True)
            if chosen
        }

    def at(self, thresholds: float | Mapping[Any, float | Choice[ConfusionMatrix]]) -> MultilabelConfusion:
        """For items with several labels, the counts when each label is given from its threshold up.

        `thresholds` is one number, or a dict such as `best` gives. A label that it leaves out is never given.
        """
        if not isinstance(analysis := self._analysis, ScoredLabels):
            raise InputError("Each item has one class, which decide() picks. For one class, use sweep(label).at(...).")
        cuts = np.full(len(self.labels), np.inf)
        for label, given in (
            thresholds if isinstance(thresholds, Mapping) else dict.fromkeys(self.labels, thresholds)
        ).items():
            cuts[analysis.classes.position(label)] = checked_threshold(
                given.threshold if isinstance(given, Choice) else given
            )
        return MultilabelConfusion(analysis.at(cuts))

    def _of_one_class(self) -> ScoredClasses:
        if not isinstance(self._analysis, ScoredClasses):
            raise InputError("Items with several labels take a threshold for each: use at(0.5), or at(best()).")
        return self._analysis

    def decisions(self, costs: IntoData = None) -> list[Label]:
        """Each item's decision of least expected cost; without `costs`, its class with the highest score.

        `costs` is as for `ConfusionMatrix.cost`, and may have further columns, such as "refer". Rows that were
        set aside get no decision. Of equals, the first in `labels` is taken.
        """
        if ORDER in self._counted.origin.guesses:
            raise InputError("An engine's rows have no order, so there is no list of decisions. decide() counts them.")
        positions, classes = self._of_one_class().decisions(None if costs is None else CostTable(costs))
        return list(classes.levels[positions].tolist())

    def decide(self, costs: IntoData = None) -> ConfusionMatrix:
        """The confusion matrix of `decisions`."""
        return ConfusionMatrix(self._of_one_class().decided(None if costs is None else CostTable(costs)))

    @spelled_out
    def report(
        self, *, costs: IntoData = None, best: IntoMetric | None = None, **options: Unpack[ReportOptions]
    ) -> Report:
        """How well the scores rank, for each class and overall.

        Args:
            costs: Add what deciding by least expected cost saves, from a table as for `decisions`.
            best: Add each label's threshold that is best by this metric. With several labels, it is F1 if not set.
        """
        return ClassScoresFindings(self._analysis, options, costs, None if best is None else Request.of(best)).report()

    def __repr__(self) -> str:
        return f"ClassScores: {plural(self.n, 'item')}, {plural(len(self.labels), 'class', 'classes')}"


class _PairedClassScores(Paired[ScoredColumns]):
    member = staticmethod(_analysis_of)

    @property
    def lead(self) -> str:
        return "hand_till_auc" if self.counted.has("actual") else "macro_roc_auc"


class _ComparisonFindings(ModelFindings[_PairedClassScores]):
    of_one = ClassScoresFindings
    has_areas = True


class ClassScoresComparison(Models[ClassScores, _PairedClassScores]):
    """Two or more models with a score for each class. Make one with `od.compare(..., kind=od.ClassScores)`."""

    _kind = Kind("class_scores_comparison", ClassScoresReader, _PairedClassScores, "compare")
    _member, _findings = ClassScores, _ComparisonFindings
