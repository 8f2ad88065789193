"""The report on several binary tables. They may describe the same items, so nothing is pooled."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from offdiag.errors import InputError, plural
from offdiag.kinds.matrix.analysis import Classification
from offdiag.metrics.request import Request
from offdiag.options import ReportOptions
from offdiag.render.document import Maker, Section, Table, findings
from offdiag.reports import interval_figures, words
from offdiag.reports.class_table import weakest
from offdiag.reports.findings import Chapter, Findings
from offdiag.reports.groups import group_heading
from offdiag.reports.metric_table import metric_table
from offdiag.reports.words import amount, decimal, shown

_CELLS = ("tp", "fp", "fn", "tn")
_MOST_IN_FULL, _MOST_ROWS = 5, 30


class TableFindings(Findings[Classification]):
    kind = "binary_tables"
    heading = "binary tables"
    has_classes = False

    def __init__(self, analysis: Classification, options: ReportOptions) -> None:
        super().__init__(analysis, options)
        if self.earlier:
            raise InputError("Tables of TP, FP, FN and TN have no whole to set beside a baseline.")
        self.tables = self.counted.group_names
        self.requirements = [replace(each, scope=each.scope or "each") for each in self.requirements]
        self.of_each = list(zip(*analysis.per_group(self.requests, self.confidence), strict=True))
        cells = analysis.per_group([Request.of(cell) for cell in _CELLS], None)
        self.counts = [[int(estimate.value) for estimate in four] for four in zip(*cells, strict=True)]

    @classmethod
    def usual_metrics(cls, analysis: Classification) -> str:
        return "accuracy,recall,precision,specificity,f1,mcc"

    def size(self) -> str:
        return plural(len(self.tables), "binary table")

    @cached_property
    def title(self) -> str:
        return f"{self.size()}{words.of_origin(self.counted.origin)}"

    def context(self) -> list[str]:
        cut_off = f"These are the first {_MOST_ROWS}; the JSON and CSV formats list them all."
        return ["Each row is a table of its own.", *([cut_off] if len(self.tables) > _MOST_ROWS else ())]

    def sections(self) -> list[Section]:
        requests, heading = self.requests, group_heading(self.counted).replace("group", "table")
        called, leads = list(map(shown, self.tables)), [found[0] for found in self.of_each]
        rows = [
            [name, *map(amount, four), *(decimal(e.value) for e in found)]
            for name, four, found in zip(called[:_MOST_ROWS], self.counts, self.of_each, strict=False)
        ]
        header = [heading, *map(str.upper, _CELLS), *(request.title for request in requests)]
        plots: dict[str, Maker] = {
            "groups": lambda view: interval_figures.ranked(requests[0], heading, called, leads, self.confidence, view)
        }
        every = Table(header, rows, "l" + "r" * (len(header) - 1), meanings=words.meanings(requests), sortable=True)
        sections = [
            findings(lambda: weakest("table", "tables", called, requests[0], leads, self.confidence)),
            Section([every], figures=plots),
        ]
        for name, found in zip(called, self.of_each, strict=True) if len(called) <= _MOST_IN_FULL else ():
            table, notes = metric_table(requests, found, self.confidence, {}, {})
            sections.append(Section([table, *notes], f"{heading} {name}"))
        return sections

    def parts(self) -> list[Chapter]:
        return []

    def data(self) -> dict[str, Any]:
        return {
            "groups": [
                {
                    "group": name,
                    "n": sum(four),
                    **dict(zip(_CELLS, four, strict=True)),
                    "metrics": words.estimates_data(self.requests, found),
                }
                for name, four, found in zip(self.tables, self.counts, self.of_each, strict=True)
            ]
        }
