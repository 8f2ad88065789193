"""A score for each class."""

from collections.abc import Iterable
from typing import Any

from offdiag.api.confusion import ConfusionMatrix
from offdiag.api.groups import Groups
from offdiag.api.scored import Scored
from offdiag.api.sweep import ThresholdSweep
from offdiag.counting.tally import objects
from offdiag.errors import InputError, plural
from offdiag.inference.class_scores import ScoredClasses
from offdiag.inference.estimate import Confidence, Method
from offdiag.inputs.accounting import Missing
from offdiag.inputs.columns import IntoColumn
from offdiag.inputs.costs import CostTable
from offdiag.inputs.opening import IntoData
from offdiag.inputs.score_scales import ScoreScale, check_scale
from offdiag.inputs.scored import read_per_class
from offdiag.inputs.set_aside import SetAside
from offdiag.inputs.spellings import Label
from offdiag.metrics.request import IntoMetric
from offdiag.reports.report import Report


class ClassScores(Scored):
    """Each item's score for every class: top-k accuracy, the AUCs, and the decisions that cost least."""

    _KIND = "class_scores"

    def __init__(self, subject: ScoredClasses) -> None:
        if not isinstance(subject, ScoredClasses):
            raise InputError("Use ClassScores.compute(actual, scores).")
        self._scored = subject

    @property
    def _subject(self) -> ScoredClasses:
        return self._scored

    @classmethod
    def compute(
        cls,
        actual: IntoColumn = None,
        scores: Any = None,
        *,
        data: IntoData = None,
        scale: ScoreScale | None = None,
        labels: Iterable[Any] | None = None,
        positive: Any = None,
        weights: IntoColumn = None,
        counts: IntoColumn = None,
        missing: Missing = "error",
        ignore: Any = None,
        by: IntoColumn = None,
        id: str | None = None,
    ) -> "ClassScores":
        """Take the scores, matched to the classes by name.

        `scores` is a dict or a frame with a column for each class; with `data`, a list of columns or a pattern
        such as "p_*", found unaided if left out; or an array whose columns are `labels`, or else 0, 1, 2, ...
        `scale` says what scores outside 0 to 1 are: "logit" if a softmax makes them probabilities, or "raw" to take
        each column as it is. The AUCs need it; top-k accuracy does not.
        The other options are those of `ConfusionMatrix.compute`.
        """
        rules = {"labels": labels, "positive": positive, "missing": missing, "ignore": ignore}
        rows = read_per_class(data, actual, scores, id=id, weights=weights, counts=counts, by=by, **rules)
        subject = ScoredClasses(rows, scale)
        if scale is not None:
            check_scale(scale, subject.ranks.scores)
        return cls(subject)

    @property
    def labels(self) -> tuple[Label, ...]:
        """The classes."""
        return self._scored.rows.classes.labels

    @property
    def n(self) -> float:
        """The number of items, or their total weight."""
        return self._scored.n  # type: ignore[no-any-return]

    @property
    def set_aside(self) -> SetAside:
        """How many rows were `.missing` or `.ignored`."""
        return self._scored.rows.set_aside

    @property
    def groups(self) -> "Groups[ClassScores]":
        """The scores of each group of `by=`, and the gaps between them."""
        return Groups(self._scored, ClassScores)

    def sweep(self, label: Any) -> ThresholdSweep:
        """One class's score, for that class against the rest."""
        return ThresholdSweep(self._scored.sweep(self._scored.rows.classes.position(label)))

    def decisions(self, costs: Any = None) -> list[Label]:
        """Each item's decision of least expected cost; without `costs`, its class with the highest score.

        `costs` is as for `ConfusionMatrix.cost`, and may have further columns, such as "refer". Rows that were
        set aside get no decision. Of equals, the first in `labels` is taken.
        """
        positions, classes = self._scored.decisions(None if costs is None else CostTable(costs))
        return list(objects(classes.labels)[positions].tolist())

    def decide(self, costs: Any = None) -> ConfusionMatrix:
        """The confusion matrix of `decisions`."""
        return ConfusionMatrix(self._scored.decided(None if costs is None else CostTable(costs)))

    def report(
        self,
        *,
        costs: Any = None,
        metrics: IntoMetric | Iterable[IntoMetric] | None = None,
        require: str | Iterable[str] = (),
        level: float | None = 0.95,
        method: Method = "wilson",
        seed: int = 0,
    ) -> Report:
        """How well the scores rank, for each class and overall; with `costs`, what deciding by them saves."""
        from offdiag.reports.class_scores import class_scores_report

        table = None if costs is None else CostTable(costs)
        return class_scores_report(self._scored, table, metrics, require, Confidence.optional(level, method, seed))

    def __repr__(self) -> str:
        return f"ClassScores: {plural(self.n, 'item')}, {plural(len(self.labels), 'class', 'classes')}"
