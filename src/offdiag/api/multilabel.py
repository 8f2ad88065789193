"""Items that can have several labels each."""

from collections.abc import Iterable, Mapping
from typing import Any

from offdiag.api.confusion import ConfusionMatrix
from offdiag.api.counts import Addable
from offdiag.api.groups import Groups
from offdiag.api.scored import Scored
from offdiag.arrays import Array
from offdiag.errors import InputError, checked_count, plural
from offdiag.inference.estimate import Confidence, Method
from offdiag.inference.multilabel import Multilabel, Substitution
from offdiag.inputs.accounting import Missing
from offdiag.inputs.columns import IntoColumn
from offdiag.inputs.multilabel import read_label_sets
from offdiag.inputs.opening import IntoData
from offdiag.inputs.set_aside import SetAside
from offdiag.inputs.spellings import Label
from offdiag.metrics.request import IntoMetric, Request
from offdiag.reports.report import Report


class MultilabelConfusion(Scored, Addable):
    """A 2x2 matrix for each label. Besides the usual averages, `average="samples"` is the mean over items."""

    _KIND = "multilabel_confusion"

    def __init__(self, subject: Multilabel) -> None:
        if not isinstance(subject, Multilabel):
            raise InputError("Use MultilabelConfusion.compute(actual, predicted).")
        self._multilabel = subject

    @property
    def _subject(self) -> Multilabel:
        return self._multilabel

    @classmethod
    def compute(
        cls,
        actual: Any = None,
        predicted: Any = None,
        *,
        data: IntoData = None,
        labels: Iterable[Any] | None = None,
        delimiter: str | None = None,
        weights: IntoColumn = None,
        counts: IntoColumn = None,
        missing: Missing = "error",
        by: IntoColumn = None,
        id: str | None = None,
    ) -> "MultilabelConfusion":
        """Count each label's hits, misses and false alarms.

        Each side holds a list or set of labels for each item, or is a dense or sparse table of 0 and 1, whose
        columns `labels` names. Text, as in a file, is a list in brackets or labels between a `delimiter`.
        The other options are those of `ConfusionMatrix.compute`.
        """
        columns = {"weights": weights, "counts": counts, "by": by}
        return cls(
            Multilabel(
                read_label_sets(
                    data, actual, predicted, labels=labels, delimiter=delimiter, missing=missing, id=id, **columns
                )
            )
        )

    @property
    def labels(self) -> tuple[Label, ...]:
        """The labels, in order."""
        return self._multilabel.labels

    @property
    def n(self) -> float:
        """The number of items, or their total weight."""
        return self._multilabel.n  # type: ignore[no-any-return]

    @property
    def set_aside(self) -> SetAside:
        """How many rows were `.missing`."""
        return self._multilabel.read.set_aside

    @property
    def groups(self) -> "Groups[MultilabelConfusion]":
        """The same for each group of `by=`, and the gaps between them."""
        return Groups(self._multilabel, MultilabelConfusion)

    def matrix(self, label: Any) -> ConfusionMatrix:
        """One label's 2x2, in which 1 means that an item has it."""
        return ConfusionMatrix._of(self._multilabel.of_label(self._multilabel.read.classes.position(label)))

    def to_array(self) -> Array:
        """[[TN, FP], [FN, TP]] for each label."""
        rows, *weighted = self._multilabel.two_by_twos
        return (weighted[0] if weighted else rows).reshape(-1, 2, 2).copy()

    def per_class(
        self, metric: IntoMetric, *, undefined: float | None = None, **parameters: float | str
    ) -> dict[Label, float]:
        """A metric for each label."""
        (estimates,) = self._multilabel.per_label([Request.of(metric, None, None, undefined, **parameters)], None)
        return {label: estimate.value for label, estimate in zip(self.labels, estimates, strict=True)}

    def substitutions(self, count: int | None = 5) -> list[Substitution]:
        """Which label was `.missed` while which was wrongly given `.instead`, by `.count`; None gives all."""
        return self._multilabel.substitutions(checked_count(count))

    def report(
        self,
        *,
        metrics: IntoMetric | Iterable[IntoMetric] | None = None,
        require: str | Iterable[str] = (),
        names: Mapping[Any, str] | IntoData = None,
        level: float | None = 0.95,
        method: Method = "wilson",
        seed: int = 0,
    ) -> Report:
        """The averages, the weakest labels and the commonest substitutions. Options are as for `ConfusionMatrix`."""
        from offdiag.reports.multilabel import multilabel_report

        return multilabel_report(self._multilabel, metrics, require, names, Confidence.optional(level, method, seed))

    def __repr__(self) -> str:
        return f"MultilabelConfusion: {plural(self.n, 'item')}, {plural(len(self.labels), 'label')}"
