"""A score for each class."""

from typing import Self, Unpack

from offdiag.errors import InputError, plural
from offdiag.intervals.paired import Paired
from offdiag.kinds.class_scores.analysis import ScoredClasses
from offdiag.kinds.class_scores.findings import ClassScoresFindings
from offdiag.kinds.class_scores.reader import ClassScoresOptions, ClassScoresReader
from offdiag.kinds.matrix.result import ConfusionMatrix
from offdiag.kinds.scores.result import ThresholdSweep
from offdiag.labels.costs import CostTable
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


class ClassScores(Scored[ScoredClasses]):
    """Each item's score for every class: top-k accuracy, the AUCs, and the decisions that cost least."""

    _kind = Kind("class_scores", ClassScoresReader, ScoredClasses, "threshold")
    _findings = ClassScoresFindings

    @classmethod
    @spelled_out
    def compute(
        cls, actual: IntoColumn = None, scores: IntoColumn | HasColumns = None, **options: Unpack[ClassScoresOptions]
    ) -> Self:
        """Take the scores, matched to the classes by name. The AUCs of scores outside 0 to 1 need a `scale`.

        Args:
            actual: Each item's true class. With `data`, a column's name; a usual name is found unaided.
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

    def decisions(self, costs: IntoData = None) -> list[Label]:
        """Each item's decision of least expected cost; without `costs`, its class with the highest score.

        `costs` is as for `ConfusionMatrix.cost`, and may have further columns, such as "refer". Rows that were
        set aside get no decision. Of equals, the first in `labels` is taken.
        """
        if ORDER in self._counted.origin.guesses:
            raise InputError("An engine's rows have no order, so there is no list of decisions. decide() counts them.")
        positions, classes = self._analysis.decisions(None if costs is None else CostTable(costs))
        return list(classes.levels[positions].tolist())

    def decide(self, costs: IntoData = None) -> ConfusionMatrix:
        """The confusion matrix of `decisions`."""
        return ConfusionMatrix(self._analysis.decided(None if costs is None else CostTable(costs)))

    @spelled_out
    def report(self, *, costs: IntoData = None, **options: Unpack[ReportOptions]) -> Report:
        """How well the scores rank, for each class and overall.

        Args:
            costs: Add what deciding by least expected cost saves, from a table as for `decisions`.
        """
        return ClassScoresFindings(self._analysis, options, costs).report()

    def __repr__(self) -> str:
        return f"ClassScores: {plural(self.n, 'item')}, {plural(len(self.labels), 'class', 'classes')}"


class _PairedClassScores(Paired[ScoredClasses]):
    member = ScoredClasses
    lead = "hand_till_auc"


class _ComparisonFindings(ModelFindings[_PairedClassScores]):
    of_one = ClassScoresFindings
    has_areas = True


class ClassScoresComparison(Models[ClassScores, _PairedClassScores]):
    """Two or more models with a score for each class. Make one with `od.compare(..., kind=od.ClassScores)`."""

    _kind = Kind("class_scores_comparison", ClassScoresReader, _PairedClassScores, "compare")
    _member, _findings = ClassScores, _ComparisonFindings
