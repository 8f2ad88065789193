"""The report on a score for each class."""

from collections.abc import Mapping
from typing import Any

from offdiag.errors import plural
from offdiag.intervals.estimate import Confidence
from offdiag.kinds.class_scores.analysis import ScoredClasses
from offdiag.kinds.matrix.analysis import Classification
from offdiag.kinds.matrix.cost_findings import CostFindings, cost_figures
from offdiag.kinds.matrix.costs import cost_of
from offdiag.kinds.matrix.figures import matrix_figures, on_page
from offdiag.kinds.matrix.printed import MOST_CLASSES_SHOWN, matrix_blocks
from offdiag.kinds.scores.figures import several
from offdiag.labels.costs import CostTable
from offdiag.metrics.request import requests_in
from offdiag.options import ReportOptions
from offdiag.render.document import Maker, Section, findings
from offdiag.reports import words
from offdiag.reports.class_table import class_section, weakest
from offdiag.reports.findings import Chapter, Findings, Requirable
from offdiag.reports.metric_table import metric_table
from offdiag.reports.words import amount

_GLOSSES = {"hand_till_auc": "= the mean over pairs of classes", "macro_roc_auc": "= the mean of each against the rest"}


class ClassScoresFindings(Findings[ScoredClasses]):
    kind = "class_scores"
    heading = "Class scores"
    has_areas = True

    def __init__(self, analysis: ScoredClasses, options: ReportOptions, costs: Any = None) -> None:
        self.costs = None if costs is None else CostTable(costs)
        super().__init__(analysis, options)
        self.inputs += self.costs.paths if self.costs else ()
        self.of_class = requests_in(analysis.usual_of_class)
        self.columns = [
            *analysis.per_class(self.of_class[:1], self.confidence),
            *analysis.per_class(self.of_class[1:], None),
        ]

    @classmethod
    def usual_metrics(cls, analysis: ScoredClasses) -> str:
        count = len(analysis.classes.labels)
        tops = [f"top_k_accuracy(k={k})" for k in (1, 2 if count <= 5 else 5) if k < count]
        of_positive = [f"roc_auc[{analysis.classes.positive}]"] if analysis.classes.chosen_positive else []
        return ",".join([*of_positive, "hand_till_auc", "macro_roc_auc", *tops])

    def further_figures(self) -> dict[str, Requirable]:
        if (costs := self.costs) is None:
            return {}
        return cost_figures(lambda confidence: cost_of(Classification(self.analysis.decided(costs)), costs, confidence))

    def size(self) -> str:
        return f"{plural(self.analysis.item_count, 'item')}, {plural(len(self.called), 'class', 'classes')}"

    def sections(self) -> list[Section]:
        titles, aucs, sweeps = list(self.called.values()), self.columns[0], self.analysis.sweeps
        table, notes = metric_table(self.requests, self.estimates, self.confidence, {}, _GLOSSES)
        about = "ROC curves", "Each class stands against the rest."
        curves: dict[str, Maker] = {"roc": lambda _: several(titles, sweeps, [auc.value for auc in aucs], *about)}
        lead = words.headline(self.requests[0], self.estimates[0], self.confidence)
        return [
            findings(lambda: [lead, *weakest("class", "classes", titles, self.of_class[0], aucs, self.confidence)]),
            Section([table, *notes], heading="How well the scores rank", figures=curves),
            class_section("class", titles, self.analysis.ranks.sizes, self.of_class, self.columns, self.confidence),
        ]

    def parts(self) -> list[Chapter]:
        return [
            *([_Decisions(self.analysis, self.costs, self.confidence, self.names)] if self.costs else ()),
            *super().parts(),
        ]

    def data(self) -> dict[str, Any]:
        each = zip(self.classes.labels, *self.columns, strict=True)
        return {
            **super().data(),
            "classes": [
                {"label": label, "metrics": words.estimates_data(self.of_class, found)} for label, *found in each
            ],
        }


class _Decisions:
    def __init__(
        self, analysis: ScoredClasses, costs: CostTable, confidence: Confidence | None, names: Mapping[Any, str]
    ) -> None:
        self.names = names
        self.matrix = Classification(analysis.decided(costs))
        self.cost = cost_of(self.matrix, costs, confidence)
        self.priced = CostFindings(self.cost, words.display_names(self.matrix.classes.labels, names), confidence)
        self.plain = cost_of(Classification(analysis.decided(None)), costs, None).total

    def sections(self) -> list[Section]:
        called = self.priced.called
        ours, plain = amount(self.cost.total), amount(self.plain)
        verdict = f"These decisions cost {ours}; taking each item's likeliest class costs {plain}."
        if self.cost.total > self.plain:
            verdict += " The scores may not be calibrated."
        small = len(called) <= MOST_CLASSES_SHOWN
        blocks = [verdict, *(matrix_blocks(self.matrix.dense(), list(called.values()), None) if small else ())]
        title = "Deciding by least expected cost"
        plots = matrix_figures(self.matrix, self.names, title)
        page = Section(
            blocks, title, on_page=lambda: [verdict, *on_page(self.matrix, self.names, title)], figures=plots
        )
        return [page, *self.priced.sections()]

    def data(self) -> dict[str, Any]:
        cells = [cell._asdict() for cell in self.matrix.cells()]
        return {
            "choice": {**self.priced.data(), "savings": {"likeliest": self.plain - self.cost.total}, "cells": cells}
        }
