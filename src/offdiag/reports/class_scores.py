"""The report on a score for each class."""

from collections.abc import Iterable
from typing import Any

from offdiag.errors import plural
from offdiag.inference.class_scores import ScoredClasses
from offdiag.inference.classification import Classification
from offdiag.inference.costs import cost_of
from offdiag.inference.estimate import Confidence
from offdiag.inference.gates import requirements_in
from offdiag.inputs.costs import CostTable
from offdiag.metrics.request import IntoMetric, requests_in
from offdiag.render.document import Document, Section, findings
from offdiag.reports import figures, words
from offdiag.reports.class_table import class_section, weakest
from offdiag.reports.costs import CostFindings
from offdiag.reports.groups import GroupFindings, check_all
from offdiag.reports.matrix_table import MOST_CLASSES_SHOWN, matrix_blocks, matrix_figures
from offdiag.reports.metric_table import metric_table
from offdiag.reports.report import Report
from offdiag.reports.words import amount

_GLOSSES = {"hand_till_auc": "= the mean over pairs of classes", "macro_roc_auc": "= the mean of each against the rest"}


def class_scores_report(
    subject: ScoredClasses,
    costs: CostTable | None,
    metrics: IntoMetric | Iterable[IntoMetric] | None,
    require: str | Iterable[str],
    confidence: Confidence | None,
) -> Report:
    requirements, rows = requirements_in(require, scopes=subject.scopes, set_aside=subject.left_out), subject.rows
    labels, origin = rows.classes.labels, rows.origin
    tops = [f"top_k_accuracy(k={k})" for k in (1, 2 if len(labels) <= 5 else 5) if k < len(labels)]
    of_positive = [f"roc_auc[{rows.classes.positive}]"] if rows.classes.chosen_positive else []
    requests = requests_in([*of_positive, "hand_till_auc", "macro_roc_auc", *tops] if metrics is None else metrics)
    estimates = subject.estimates(requests, confidence)
    table, notes = metric_table(requests, estimates, confidence, {}, _GLOSSES)
    of_class = requests_in("roc_auc,average_precision")
    columns = [
        [sweep.estimates([r], None if place else confidence)[0] for sweep in subject.sweeps]
        for place, r in enumerate(of_class)
    ]
    called = words.display_names(labels, {})
    kept = int(len(rows.scores[0]) if rows.counts is None else rows.counts.sum())
    titles, aucs = list(called.values()), [estimate.value for estimate in columns[0]]
    sections = [
        Section([" ".join(lines)] if (lines := words.provenance(origin, rows.set_aside, kept)) else []),
        findings(
            lambda: [
                words.headline(requests[0], estimates[0], confidence),
                *weakest("class", titles, of_class[0], columns[0]),
            ]
        ),
        Section(
            [table, *notes],
            heading="How well the scores rank",
            figures={
                "roc": lambda _: figures.curves.several(
                    titles, subject.sweeps, aucs, "ROC curves", "Each class stands against the rest."
                )
            },
        ),
        class_section("class", titles, subject.ranks.sizes, of_class, columns, confidence),
    ]
    decided = _Decisions(subject, costs, confidence) if costs else None
    sections += decided.sections() if decided else []
    if groups := GroupFindings.if_any(subject, requests, confidence, origin, asked=metrics is not None):
        sections += groups.sections()

    def data() -> dict[str, Any]:
        names = [request.name for request in of_class]
        return {
            "kind": "class_scores",
            **words.source_data(origin, rows.set_aside, confidence),
            "n": subject.n,
            "labels": labels,
            "metrics": words.estimates_data((request.name for request in requests), estimates),
            "classes": [
                {"label": label, "metrics": words.estimates_data(names, found)}
                for label, *found in zip(labels, *columns, strict=True)
            ],
            **({"choice": decided.data()} if decided else {}),
            **(groups.data() if groups else {}),
        }

    title = f"Class scores{words.of_origin(origin)}: {plural(kept, 'item')}, {plural(len(labels), 'class', 'classes')}"
    inputs = (*origin.paths, *(costs.paths if costs else ()))
    return Report(Document(title, sections), data, check_all(subject, requirements, confidence), inputs)


class _Decisions:
    def __init__(self, subject: ScoredClasses, costs: CostTable, confidence: Confidence | None) -> None:
        self.matrix = Classification.of(subject.decided(costs))
        self.cost = cost_of(self.matrix, costs, confidence)
        self.priced = CostFindings(self.cost, words.display_names(self.matrix.classes.labels, {}), confidence)
        self.plain = cost_of(Classification.of(subject.decided(None)), costs, None).total

    def sections(self) -> list[Section]:
        called = self.priced.called
        ours, plain = amount(self.cost.total), amount(self.plain)
        verdict = f"These decisions cost {ours}; taking each item's likeliest class costs {plain}."
        if self.cost.total > self.plain:
            verdict += " The scores may not be calibrated."
        small = len(called) <= MOST_CLASSES_SHOWN
        blocks = [verdict, *(matrix_blocks(self.matrix.dense(), list(called.values()), None) if small else ())]
        title = "Deciding by least expected cost"
        plots = matrix_figures(self.matrix, {}, title)
        page = Section(
            blocks, title, on_page=lambda: [verdict, *figures.matrix.on_page(self.matrix, {}, title)], figures=plots
        )
        return [page, *self.priced.sections()]

    def data(self) -> dict[str, Any]:
        cells = [cell._asdict() for cell in self.matrix.cells()]
        return {**self.priced.data(), "savings": {"likeliest": self.plain - self.cost.total}, "cells": cells}
