"""The report on one confusion matrix."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from offdiag.errors import plural
from offdiag.inference.classification import Classification, Confusion
from offdiag.inference.costs import cost_of
from offdiag.inference.estimate import Confidence, Estimate
from offdiag.inference.gates import requirements_in
from offdiag.inference.hierarchy import Tree
from offdiag.inputs.classes import IGNORED
from offdiag.inputs.costs import CostTable
from offdiag.metrics.formulas.accuracy import coverage
from offdiag.metrics.metric import Metric
from offdiag.metrics.request import IntoMetric, Request, requests_in
from offdiag.render import text
from offdiag.render.document import Block, Caution, Document, Maker, Section, findings
from offdiag.reports import figures, words
from offdiag.reports.class_table import class_section
from offdiag.reports.costs import CostFindings
from offdiag.reports.groups import GroupFindings, check_all
from offdiag.reports.hierarchy import TreeFindings
from offdiag.reports.matrix_table import MOST_CLASSES_SHOWN, matrix_blocks, matrix_figures
from offdiag.reports.metric_table import metric_table
from offdiag.reports.report import Part, Report
from offdiag.reports.words import amount, decimal, joined

_WITH_POSITIVE = "accuracy,error_rate,recall,precision,specificity,false_positive_rate,prevalence,f1,mcc,kappa"
_WITHOUT_POSITIVE = "accuracy,balanced_accuracy,macro_precision,macro_f1,weighted_f1,mcc,kappa"
_PER_CLASS = "recall,precision,f1"
_CONFUSIONS_SHOWN = 5
_COVERAGE = Request(coverage)


def classification_report(
    subject: Classification,
    metrics: IntoMetric | Iterable[IntoMetric] | None,
    require: str | Iterable[str],
    names: Mapping[Any, str],
    confidence: Confidence | None,
    costs: CostTable | None = None,
    tree: Tree | None = None,
) -> Report:
    requirements = requirements_in(require, scopes=subject.scopes, set_aside=subject.left_out)
    asked = None if metrics is None else requests_in(metrics)
    if tree:
        requirements = [
            replace(requirement, request=tree.on_matrix(requirement.request)) for requirement in requirements
        ]
        asked = asked and [tree.on_matrix(request) for request in asked]
    main = _Findings(subject, asked, names, confidence)
    parts: list[Part] = [main]
    if costs:
        parts.append(CostFindings(cost_of(subject, costs, confidence), main.called, confidence))
    if tree:
        parts.append(TreeFindings(tree, confidence))
    if subject.is_grouped:
        parts.append(GroupFindings.of(subject, asked and main.requests, confidence))
    return Report.of(main.title(), parts, check_all(subject, requirements, confidence), subject.origin.paths)


def averaged_if_needed(requests: Sequence[Request], has_positive: bool) -> list[Request]:
    """Without a positive class, a report shows a per-class metric's macro average, under that name."""
    needs_class = [r.metric.takes == "Binary" and r.label is None and not r.average for r in requests]
    shown = [
        replace(r, average="macro") if need and not has_positive else r
        for r, need in zip(requests, needs_class, strict=True)
    ]
    return list({request.name: request for request in shown}.values())


class _Findings:
    def __init__(
        self,
        subject: Classification,
        requests: Sequence[Request] | None,
        names: Mapping[Any, str],
        confidence: Confidence | None,
    ) -> None:
        self.subject, self.names, self.confidence = subject, names, confidence
        self.labels, self.positive = subject.classes.labels, subject.classes.positive
        self.called = words.display_names(self.labels, names)
        self.binary = self.positive is not None and len(self.labels) == 2
        default = _WITHOUT_POSITIVE if self.positive is None else _WITH_POSITIVE
        asked = requests or requests_in(default)
        self.requests = averaged_if_needed(asked, self.positive is not None)
        per_class: dict[str, Metric] = {
            Request(r.metric).name: r.metric for r in asked if r.metric.takes == "Binary" or r.metric.by_class
        }
        self.class_requests = (
            requests_in(_PER_CLASS) if requests is None or not per_class else list(map(Request, per_class.values()))
        )
        self.estimates = subject.estimates(self.requests, confidence)

    def title(self) -> str:
        subject = self.subject
        size = words.items(subject.tally)
        classes = plural(len(subject.classes.proper), "class", "classes")
        return f"Confusion matrix{words.of_origin(subject.origin)}: {size}, {classes}"

    def sections(self) -> list[Section]:
        about = self.subject, self.names, self.title()
        plots: dict[str, Maker] = {**matrix_figures(*about), "overview": lambda _: figures.matrix.overview(*about)}
        sections = [
            Section(self._context()),
            Section(
                self._matrix(), heading="The matrix", on_page=lambda: figures.matrix.on_page(*about), figures=plots
            ),
            Section(self._metrics(), heading="Metrics"),
        ]
        if not self.binary and self.labels:
            sections.append(self._classes())
        if self.subject.n:
            told = [*self._summary(), *self._confusions(), *self._warnings()]
            sections += [Section(told, on_page=tuple), findings(self._findings)]
        return sections

    def _findings(self) -> list[Block]:
        subject, (majority, baseline) = self.subject, self._baseline()
        (accuracy,) = subject.estimates([Request.of("accuracy")], self.confidence)
        beaten = "" if accuracy.value > baseline else ", which they do not beat"
        more = (
            f": {words.percent(accuracy.value)} of the predictions are right. "
            f"Always predicting {self.called[majority]} would give {decimal(baseline)}{beaten}"
        )
        lines: list[Block] = [words.headline(Request.of("accuracy"), accuracy, self.confidence, more)]
        if not self.binary:
            return [*lines, *self._weakest(), *self._confusions()[:3], *self._warnings()]
        name, position = self.called[self.positive], self.labels.index(self.positive)
        tp, fp, fn, _ = (count[position].item() for count in subject.matrix.one_against_rest)
        for size, what, good, bad in (
            (tp + fn, f"that are {name}", "found", f"{amount(fn)} missed"),
            (tp + fp, f"predicted as {name}", "right", f"{amount(fp)} false alarms"),
        ):
            if size:
                lines.append(f"Of the {amount(size)} {what}: {amount(tp)} {good} ({words.percent(tp / size)}), {bad}.")
        return [*lines, *self._warnings()]

    def _context(self) -> list[Block]:
        subject = self.subject
        lines = words.provenance(subject.origin, subject.set_aside, subject.rows)
        if subject.set_aside.has_unanswered:
            lines.append(f"Coverage is {decimal(subject.score(_COVERAGE))}; metrics are for that share.")
        if IGNORED in subject.classes.others:
            lines.append(f"To predict an ignored label is a miss; those are under {IGNORED}, which is no class.")
        if "cluster" in subject.tally.keys:
            lines.append(f"Intervals go by subject, of which there are {len(subject.tally.keys['cluster'].levels):,}.")
        if self.positive is not None:
            lines.append(f"The positive class is {self.called[self.positive]}.")
        elif len(self.labels) == 2:
            lines.append("No positive class is set; choose one with --positive (positive= in Python).")
        if self.names and (unnamed := [label for label in self.labels if label not in self.names]):
            lines.append(f"No name was given for {joined(map(words.shown, unnamed))}.")
        return [" ".join(lines)] if lines else []

    def _matrix(self) -> list[Block]:
        if not self.labels:
            return ["There is nothing to count."]
        if len(self.labels) > MOST_CLASSES_SHOWN:
            return ["The matrix is too large to print; the JSON and CSV formats list every cell."]
        positive = self.labels.index(self.positive) if self.binary else None
        return matrix_blocks(self.subject.dense(), list(self.called.values()), positive)

    def _metrics(self) -> list[Block]:
        sides, glosses = {}, {}
        for request, estimate in zip(self.requests, self.estimates, strict=True):
            position = None if request.metric.takes == "Answers" else self.subject.target(request).position
            if position is not None:
                name = self.called[self.labels[position]]
                other = self.called[self.labels[1 - position]] if len(self.labels) == 2 else f"not {name}"
                sides[request.name] = name, other
            if request.name == "f1" and position is not None:
                tp, fp, fn, _ = (amount(count[position].item()) for count in self.subject.matrix.one_against_rest)
                glosses["f1"] = f"= 2*{tp} / (2*{tp} + {fp} + {fn})"
            if request.name == "accuracy" and estimate.denominator:
                share = f"{amount(estimate.numerator or 0)} of {amount(estimate.denominator)}"
                glosses["accuracy"] = f"= {share}; baseline {decimal(self._baseline()[1])}"
        table, notes = metric_table(self.requests, self.estimates, self.confidence, sides, glosses)
        return [table, *notes]

    def _baseline(self) -> tuple[Any, float]:
        """The majority class, and the accuracy of always predicting it."""
        if not self.subject.n:
            return None, math.nan
        return self.labels[self.subject.matrix.actual.argmax()], self.subject.score(Request.of("no_information_rate"))

    def _classes(self) -> Section:
        first, *others = self.class_requests
        columns = [*self.subject.per_class([first], self.confidence), *self.subject.per_class(others, None)]
        count = len(self.subject.classes.proper)
        names, sizes = list(self.called.values())[:count], self.subject.matrix.actual[:count]
        return class_section("class", names, sizes, self.class_requests, columns, self.confidence)

    def _summary(self) -> list[Block]:
        majority, baseline = self._baseline()
        accuracy = self.subject.score(Request.of("accuracy"))
        beaten = "" if accuracy > baseline else " These predictions do not beat it."
        lines: list[Block] = [
            f"The baseline is the accuracy of always predicting {self.called[majority]}, the majority class.{beaten}"
        ]
        if not any(request.name == "accuracy" for request in self.requests):
            lines = []
        return [*lines, *self._weakest()]

    def _weakest(self) -> list[Block]:
        lines: list[Block] = []
        c, sizes = self.subject.matrix.classes, self.subject.matrix.actual
        if c.fn.any():
            recalls = np.divide(c.tp, sizes, out=np.full(len(sizes), np.inf), where=sizes > 0)
            weakest = int(np.lexsort((-sizes, recalls))[0])
            ties = int(np.count_nonzero(recalls == recalls[weakest])) - 1
            lines.append(
                f"The weakest class is {self.called[self.labels[weakest]]}: {amount(float(c.tp[weakest]))} of its "
                f"{plural(float(sizes[weakest]), 'item')} found (recall {decimal(recalls[weakest])})"
                + (f", level with {plural(ties, 'other class', 'other classes')}." if ties else ".")
            )
        return lines

    def _confusions(self) -> list[Block]:
        confusions: dict[frozenset[Any], Confusion] = {}
        for cell in self.subject.top_confusions(2 * _CONFUSIONS_SHOWN):
            confusions.setdefault(frozenset(cell[:2]), cell)  # its reverse is told with it
        if not confusions:
            return ["Every prediction is right."]
        matrix, index = self.subject.matrix, self.subject.classes.index
        lines: list[Block] = []
        for actual, predicted, count in list(confusions.values())[:_CONFUSIONS_SHOWN]:
            reverse = matrix.exact[(matrix.rows == index[predicted]) & (matrix.columns == index[actual])].sum().item()
            back = f"the reverse {self._times(reverse)}" if reverse else "never the reverse"
            start = "Next:" if lines else "Most confused:"
            lines.append(
                f"{start} actual {self.called[actual]} predicted as {self.called[predicted]}: "
                f"{self._times(count)}; {back}."
            )
        return lines

    def _times(self, count: float) -> str:
        if self.subject.tally.weights is not None:
            return f"with weight {amount(count)}"
        return "once" if count == 1 else f"{amount(count)} times"

    def _warnings(self) -> list[Block]:
        matrix = self.subject.matrix
        only_predicted = [self.labels[i] for i in np.flatnonzero((matrix.actual == 0) & (matrix.predicted > 0))]
        if not (matrix.actual * matrix.predicted).any():
            return [
                Caution(
                    "No label occurs on both sides. If the two name the classes differently, use one naming; "
                    "if the predictions are clusters, use offdiag clusters (od.ContingencyTable)."
                )
            ]
        only_predicted = [label for label in only_predicted if label not in self.subject.classes.others]
        if self.subject.classes.from_clusters:
            return []
        return [words.only_predicted(self.called[label] for label in only_predicted)] if only_predicted else []

    def data(self) -> dict[str, Any]:
        subject = self.subject
        per_class = subject.per_class(self.class_requests, self.confidence)
        names = [request.name for request in self.class_requests]
        counts = zip(*(count.tolist() for count in subject.matrix.one_against_rest), strict=True)
        (majority, baseline), examples = self._baseline(), subject.origin.examples
        return {
            "kind": "confusion_matrix",
            **words.source_data(subject.origin, subject.set_aside, self.confidence),
            "n": subject.n,
            "rows": subject.rows,
            **({"coverage": subject.score(_COVERAGE)} if subject.set_aside.has_unanswered else {}),
            "labels": self.labels,
            "positive": self.positive,
            "baseline": {"label": majority, "accuracy": baseline},
            "metrics": words.estimates_data((request.name for request in self.requests), self.estimates),
            "classes": [
                self._class_data(label, four, names, estimates)
                for label, four, *estimates in zip(self.labels, counts, *per_class, strict=False)
            ],
            "top_confusions": [cell._asdict() for cell in subject.top_confusions(10)],
            "cells": [
                {
                    "actual": a,
                    "predicted": p,
                    "count": count,
                    **({"examples": examples.get((a, p), ())} if examples else {}),
                }
                for a, p, count in subject.cells()
            ],
        }

    def _class_data(
        self, label: Any, four: Sequence[float], names: Sequence[str], estimates: Sequence[Estimate]
    ) -> dict[str, Any]:
        return {
            "label": label,
            **({"name": self.names[label]} if label in self.names else {}),
            **dict(zip(("tp", "fp", "fn", "tn"), four, strict=True)),
            "metrics": words.estimates_data(names, estimates),
        }


def matrix_only(subject: Classification, title: str) -> str:
    """The title, and the matrix under it if that is small."""
    labels = subject.classes.labels
    if not 0 < len(labels) <= MOST_CLASSES_SHOWN:
        return title
    blocks = matrix_blocks(subject.dense(), list(words.display_names(labels, {}).values()), None)
    return text.render(Document(title, [Section(blocks)]))
