"""The report on items with several labels."""

from dataclasses import replace
from typing import Any

from offdiag.errors import plural
from offdiag.kinds.multilabel.analysis import Multilabel
from offdiag.metrics.request import Request, requests_in
from offdiag.options import ReportOptions
from offdiag.render.document import Block, Section, Table, findings
from offdiag.reports import words
from offdiag.reports.class_table import class_section, weakest
from offdiag.reports.findings import Findings
from offdiag.reports.metric_table import metric_table

_SUBSTITUTIONS_SHOWN, _SUBSTITUTIONS_IN_DATA, _SUBSTITUTIONS_ON_PAGE = 5, 50, 2000


class MultilabelFindings(Findings[Multilabel]):
    kind = "multilabel"
    heading = "Multilabel confusion"

    def __init__(self, analysis: Multilabel, options: ReportOptions) -> None:
        super().__init__(analysis, options)
        plain = [request for request in self.asked or () if request.metric.is_of_classes and request.is_plain]
        self.of_label = plain or requests_in(analysis.usual_of_class)
        self.substitutions = analysis.substitutions(_SUBSTITUTIONS_IN_DATA)

    @classmethod
    def usual_metrics(cls, analysis: Multilabel) -> str:
        return "micro_f1,micro_precision,micro_recall,macro_f1,weighted_f1,samples_f1,exact_match,hamming_loss"

    @classmethod
    def shown_as(cls, request: Request, analysis: Multilabel) -> Request:
        return replace(request, average="macro") if request.metric.is_of_classes and request.is_plain else request

    def size(self) -> str:
        return f"{plural(self.analysis.item_count, 'item')}, {plural(len(self.called), 'label')}"

    def sections(self) -> list[Section]:
        analysis, called, (first, *others) = self.analysis, self.called, self.of_label
        table, notes = metric_table(self.requests, self.estimates, self.confidence, {}, {})
        columns = [*analysis.per_class([first], self.confidence), *analysis.per_class(others, None)]
        lines: list[Block] = [
            f"The label {words.as_name(called[missed])} was missed, and {words.as_name(called[instead])} wrongly "
            f"given, in {plural(count, 'item')}."
            for missed, instead, count in self.substitutions[:_SUBSTITUTIONS_SHOWN]
        ]
        names, sizes = list(called.values()), analysis.class_sizes()
        lead = words.headline(self.requests[0], self.estimates[0], self.confidence)
        return [
            findings(
                lambda: [lead, *weakest("label", "labels", names, first, columns[0], self.confidence), *lines[:1]]
            ),
            Section([table, *notes], heading="Metrics"),
            class_section("label", names, sizes, self.of_label, columns, self.confidence),
            *(
                [
                    Section(
                        lines,
                        "Most often replaced",
                        f"Most often replaced, up to {_SUBSTITUTIONS_ON_PAGE:,} pairs",
                        self._replaced,
                    )
                ]
                if lines
                else ()
            ),
        ]

    def _replaced(self) -> list[Block]:
        found = self.analysis.substitutions(_SUBSTITUTIONS_ON_PAGE)
        rows = [[self.called[missed], self.called[instead], words.amount(count)] for missed, instead, count in found]
        return [Table(["missed", "wrongly given", "items"], rows, "llr", sortable=True)]

    def data(self) -> dict[str, Any]:
        counts = self.analysis.two_by_twos[self.counted.is_weighted].tolist()
        classes = [
            {
                "label": label,
                **dict(zip(("tn", "fp", "fn", "tp"), four, strict=True)),
                "metrics": words.estimates_data(self.of_label, each),
            }
            for label, four, *each in zip(
                self.classes.labels, counts, *self.analysis.per_class(self.of_label, self.confidence), strict=True
            )
        ]
        return {**super().data(), "classes": classes, "substitutions": [each._asdict() for each in self.substitutions]}
