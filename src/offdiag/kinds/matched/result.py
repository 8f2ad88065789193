"""What the results for boxes and for spans share."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar, Unpack

from offdiag.errors import plural
from offdiag.kinds.matched.analysis import Matched
from offdiag.kinds.matched.findings import Listing, MatchedFindings
from offdiag.kinds.matrix.result import ConfusionMatrix
from offdiag.labels.mistyped import as_found
from offdiag.metrics.request import IntoMetric, Request
from offdiag.options import ReportOptions, spelled_out
from offdiag.reports.report import Report
from offdiag.results.scored import Scored
from offdiag.sources.spellings import Label

_Matched = TypeVar("_Matched", bound=Matched)
_Example = TypeVar("_Example")


class MatchedResult(Scored[_Matched], Generic[_Matched, _Example]):
    _findings: ClassVar[type[MatchedFindings[Any]]]

    @property
    def labels(self) -> tuple[Label, ...]:
        """The classes, without the background."""
        return self._counted.classes.labels

    @cached_property
    def matrix(self) -> ConfusionMatrix:
        """The confusion matrix. Its last class is the background: that row is spurious, and that column missed."""
        return ConfusionMatrix(self._analysis.classification.counted)

    def causes(self) -> dict[str, float]:
        """How many are right, and how many errors have each cause."""
        return self._analysis.cause_counts()

    def per_class(
        self, metric: IntoMetric, *, undefined: float | None = None, **parameters: float | str
    ) -> dict[Label, float]:
        """A metric for each class."""
        (estimates,) = self._analysis.per_class([Request.of(metric, None, None, undefined, **parameters)], None)
        return {label: estimate.value for label, estimate in zip(self.labels, estimates, strict=True)}

    def examples(self, cell: Sequence[object] | None = None, *, cause: str | None = None) -> list[_Example]:
        """What lies behind an (actual, predicted) cell of the matrix, or has one of the `causes`; else every error."""
        analysis = self._analysis
        matches, causes = analysis.behind(cell, cause)
        labels = analysis.matrix_classes.levels
        items = (analysis.item_names[row] for row in analysis.rows_of(matches).tolist())
        sides = (labels[codes].tolist() for codes in analysis.classes_of(matches))
        common = zip(items, *sides, (analysis.causes[place] for place in causes.tolist()), strict=True)
        return [
            self._example(*found)
            for found in zip(common, matches.true.tolist(), matches.predicted.tolist(), strict=True)
        ]

    @abstractmethod
    def _example(self, common: tuple[Any, ...], true: int, predicted: int) -> _Example: ...

    @spelled_out
    def report(
        self, *, cell: Sequence[object] | None = None, cause: str | None = None, **options: Unpack[ReportOptions]
    ) -> Report:
        """The matrix, the scores, the causes of the errors and the weakest classes.

        Args:
            cell: Also list what lies behind this cell, as `examples` does.
            cause: Also list what has this cause, or with "any" every error.
        """
        listed = None
        if cell is not None or cause is not None:
            regions = self.examples(cell, cause=cause)
            about = [" as ".join(map(str, as_found(cell, self.matrix.labels)))] if cell is not None else []
            listed = Listing(f"Examples: {', '.join([*about, *filter(None, [cause])])}", regions)
        return self._findings(self._analysis, options, listed).report()

    def __repr__(self) -> str:
        causes = ", ".join(f"{count:,.6g} {cause}" for cause, count in self.causes().items())
        return f"{type(self).__name__}: {plural(self._analysis.item_count, self._findings.item)}; {causes}"
