"""Items that can have several labels each."""

from typing import Self, Unpack

from offdiag.arrays import Array
from offdiag.errors import checked_count, plural
from offdiag.intervals.paired import Paired
from offdiag.kinds.matrix.result import ConfusionMatrix
from offdiag.kinds.multilabel.analysis import Multilabel, Substitution
from offdiag.kinds.multilabel.findings import MultilabelFindings
from offdiag.kinds.multilabel.reader import MultilabelOptions, MultilabelReader
from offdiag.metrics.request import IntoMetric, Request
from offdiag.options import ReportOptions, spelled_out
from offdiag.reports.models import ModelFindings
from offdiag.reports.report import Report
from offdiag.results.models import Models
from offdiag.results.result import Kind
from offdiag.results.scored import Scored
from offdiag.sources.columns import IntoColumn
from offdiag.sources.opening import HasColumns
from offdiag.sources.spellings import Label


class MultilabelConfusion(Scored[Multilabel]):
    """A 2x2 matrix for each label. Besides the usual averages, `average="samples"` is the mean over items."""

    _kind = Kind("multilabel_confusion", MultilabelReader, Multilabel, "report")
    _findings = MultilabelFindings

    @classmethod
    @spelled_out
    def compute(
        cls,
        actual: IntoColumn | HasColumns = None,
        predicted: IntoColumn | HasColumns = None,
        **options: Unpack[MultilabelOptions],
    ) -> Self:
        """Count each label's hits, misses and false alarms. `ignore` takes labels off both sides, and keeps the items.

        Args:
            actual: A list or set of labels for each item, or a dense or sparse table of 0 and 1, whose columns
                `labels` names. Text, as in a file, is a list in brackets or labels between a `delimiter`.
            predicted: The labels that were given to each item, in any of those forms.
        """
        return cls._computed(actual, predicted, options)

    @property
    def labels(self) -> tuple[Label, ...]:
        """The labels, in order."""
        return self._counted.classes.labels

    def matrix(self, label: object) -> ConfusionMatrix:
        """One label's 2x2, in which 1 means that an item has it."""
        return ConfusionMatrix(self._analysis.of_label(self._counted.classes.position(label)))

    def to_array(self) -> Array:
        """[[TN, FP], [FN, TP]] for each label."""
        rows, *weighted = self._analysis.two_by_twos
        return (weighted[0] if weighted else rows).reshape(-1, 2, 2).copy()

    def per_class(
        self, metric: IntoMetric, *, undefined: float | None = None, **parameters: float | str
    ) -> dict[Label, float]:
        """A metric for each label."""
        (estimates,) = self._analysis.per_class([Request.of(metric, None, None, undefined, **parameters)], None)
        return {label: estimate.value for label, estimate in zip(self.labels, estimates, strict=True)}

    def substitutions(self, count: int | None = 5) -> list[Substitution]:
        """Which label was `.missed` while which was wrongly given `.instead`, by `.count`; None gives all."""
        return self._analysis.substitutions(checked_count(count))

    @spelled_out
    def report(self, **options: Unpack[ReportOptions]) -> Report:
        """The averages, the weakest labels and the commonest substitutions."""
        return MultilabelFindings(self._analysis, options).report()

    def __repr__(self) -> str:
        return f"MultilabelConfusion: {plural(self.n, 'item')}, {plural(len(self.labels), 'label')}"


class _PairedLabelSets(Paired[Multilabel]):
    member = Multilabel
    lead = "micro_f1"


class _ComparisonFindings(ModelFindings[_PairedLabelSets]):
    of_one = MultilabelFindings

    @classmethod
    def usual_metrics(cls, analysis: _PairedLabelSets) -> str:
        return "micro_f1,macro_f1,samples_f1,exact_match"


class MultilabelComparison(Models[MultilabelConfusion, _PairedLabelSets]):
    """Two or more models that give several labels. Make one with `od.compare(..., kind=od.MultilabelConfusion)`."""

    _kind = Kind("multilabel_comparison", MultilabelReader, _PairedLabelSets, "compare")
    _member, _findings = MultilabelConfusion, _ComparisonFindings
