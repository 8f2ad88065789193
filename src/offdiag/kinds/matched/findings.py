"""The report on matched regions."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np

from offdiag.errors import plural
from offdiag.kinds.matched.analysis import Matched
from offdiag.kinds.matrix.findings import MatrixFindings
from offdiag.labels.ledger import IGNORED_LABELS
from offdiag.labels.suspects import PADDING
from offdiag.metrics.request import Request, requests_in
from offdiag.metrics.statistics import Binary
from offdiag.options import ReportOptions
from offdiag.render.document import Block, Caution, PageBlock, Section, Table, findings
from offdiag.reports import words
from offdiag.reports.class_table import class_section
from offdiag.reports.findings import Findings
from offdiag.reports.metric_table import metric_table

_Matched = TypeVar("_Matched", bound=Matched)

_LISTED = 50


class Listing(NamedTuple):
    """Some regions that were asked for."""

    title: str
    regions: Sequence[Any]
    """Named tuples."""


class MatchedFindings(Findings[_Matched]):
    has_shares = False
    item: ClassVar[str]
    regions: ClassVar[tuple[tuple[str, str], tuple[str, str]]]
    """What the true and the predicted ones are called: one, and several."""
    meanings: ClassVar[Mapping[str, str]]
    """What each cause means."""

    def __init__(self, analysis: _Matched, options: ReportOptions, listed: Listing | None = None) -> None:
        super().__init__(analysis, options)
        self.listed = listed
        shared: Any = {name: value for name, value in options.items() if name in ("level", "method", "seed")}
        self.of_matrix = MatrixFindings(analysis.classification, shared)
        self.of_matrix.names = self.names
        self.of_matrix.title = self.title

    @classmethod
    def shown_as(cls, request: Request, analysis: _Matched) -> Request:
        return analysis.placed(request)

    @classmethod
    def of_part(cls, part: _Matched, rest: _Matched | None, names: Mapping[Any, str], title: str) -> list[PageBlock]:
        return MatrixFindings.of_part(part.classification, rest.classification if rest else None, names, title)

    @classmethod
    def to_look_up(cls, analysis: _Matched, names: Mapping[Any, str], whose: str) -> list[PageBlock]:
        return MatrixFindings.to_look_up(analysis.classification, names, whose)

    def size(self) -> str:
        matrix = self.analysis.classification.tally
        last = len(self.classes.labels)
        counts = (int(matrix.items[matrix.keys[side].codes != last].sum()) for side in ("actual", "predicted"))
        sides = (plural(count, *name) for count, name in zip(counts, self.regions, strict=True))
        return ", ".join([plural(self.analysis.item_count, self.item), *sides])

    def context(self) -> list[str]:
        ignored = sorted(self.counted.origin.guesses.get(IGNORED_LABELS, frozenset()) - {str(PADDING)})
        lines = [f"Ignored on both sides: {words.joined(map(words.shown, ignored))}."] if ignored else []
        return (
            [*lines, f"Intervals go by {self.item}."] if self.confidence and not self.counted.has("cluster") else lines
        )

    def cautions(self) -> list[Caution]:
        truth, predicted = self.analysis.truth.labels, self.analysis.predicted.labels
        if len(truth.codes) and len(predicted.codes) and not np.isin(predicted.codes, truth.codes).any():
            return [Caution("No class occurs on both sides. If the two name the classes differently, use one naming.")]
        return []

    @cached_property
    def class_requests(self) -> list[Request]:
        of_class = (Request(r.metric) for r in self.asked or () if r.metric.statistic is Binary)
        return list(dict.fromkeys(of_class)) or requests_in(self.analysis.usual_of_class)

    def sections(self) -> list[Section]:
        table, notes = metric_table(self.requests, self.estimates, self.confidence, {}, {})
        first, *others = self.class_requests
        columns = [*self.analysis.per_class([first], self.confidence), *self.analysis.per_class(others, None)]
        names, sizes = list(self.called.values()), self.analysis.class_sizes().astype(float)
        lead, told = words.headline(self.requests[0], self.estimates[0], self.confidence), self.of_matrix.errors
        return [
            findings(lambda: [lead, *self._main_cause(), *told(3)]),
            self.of_matrix.matrix_section(),
            Section([table, *notes], heading="Metrics"),
            self._causes(),
            *([class_section("class", names, sizes, self.class_requests, columns, self.confidence)] if names else ()),
            Section(told(5), on_page=tuple),
            *self._listing(),
        ]

    def _main_cause(self) -> list[Block]:
        _, *errors = self.analysis.cause_counts().items()
        cause, count = max(errors, key=lambda each: each[1])
        return (
            [f"The commonest error is {cause!r}, {words.amount(count)} times: {self.meanings[cause]}."] if count else []
        )

    def _causes(self) -> Section:
        rows = [
            [cause, words.amount(count), self.meanings[cause]] for cause, count in self.analysis.cause_counts().items()
        ]
        return Section([Table(["cause", "count", ""], rows, "lrl")], heading="What goes wrong")

    def _listing(self) -> list[Section]:
        if self.listed is None:
            return []
        title, regions = self.listed
        if not regions:
            return [Section(["There are none."], title)]
        rows = [list(map(_written, region)) for region in regions[:_LISTED]]
        table = Table([name.replace("_", " ") for name in regions[0]._fields], rows, "l" * len(rows[0])).pruned()
        more = [f"These are the first {_LISTED} of {len(regions):,}; JSON has all."] if len(regions) > _LISTED else []
        return [Section([table, *more], title)]

    def data(self) -> dict[str, Any]:
        of_matrix = self.of_matrix.data()
        columns = self.analysis.per_class(self.class_requests, self.confidence)
        classes = [
            {**found, "metrics": words.estimates_data(self.class_requests, estimates)}
            for found, *estimates in zip(of_matrix["classes"], *columns, strict=True)
        ]
        return {
            **{name: of_matrix[name] for name in ("background", "top_confusions", "cells")},
            **super().data(),
            "causes": self.analysis.cause_counts(),
            "classes": classes,
            **({} if self.listed is None else {"examples": [region._asdict() for region in self.listed.regions]}),
        }


def _written(value: Any) -> str:
    if isinstance(value, tuple):
        return " ".join(map(_written, value))
    return (
        "" if value is None else f"{value:.4g}" if isinstance(value, float) and abs(value) < 1e4 else words.shown(value)
    )
