"""The report on one confusion matrix."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from offdiag.errors import plural
from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.intervals.gaps import fairness
from offdiag.kinds.matrix import figures, page
from offdiag.kinds.matrix.analysis import Classification, Confusion
from offdiag.kinds.matrix.cost_findings import CostFindings, cost_figures
from offdiag.kinds.matrix.costs import cost_of
from offdiag.kinds.matrix.drift import DriftFindings
from offdiag.kinds.matrix.figures import matrix_figures
from offdiag.kinds.matrix.image_findings import ImageFindings
from offdiag.kinds.matrix.prevalence import Correction, PrevalenceFindings
from offdiag.kinds.matrix.printed import MOST_CLASSES_SHOWN, matrix_blocks
from offdiag.kinds.matrix.reader import OF_MASKS
from offdiag.kinds.matrix.totals import TotalFindings, totals_of
from offdiag.kinds.matrix.tree_findings import TreeFindings
from offdiag.kinds.matrix.unanswered import knows_the_unanswered
from offdiag.labels.costs import CostTable
from offdiag.labels.counted import SIZES
from offdiag.metrics.request import Request, requests_in
from offdiag.metrics.statistics import Binary
from offdiag.options import ReportOptions
from offdiag.render import text
from offdiag.render.document import Block, Caution, Document, Maker, PageBlock, Section, findings
from offdiag.reports import words
from offdiag.reports.class_table import by_chance, class_section
from offdiag.reports.findings import Chapter, Findings, Requirable
from offdiag.reports.groups import GroupFindings
from offdiag.reports.metric_table import metric_table
from offdiag.reports.periods import has_periods
from offdiag.reports.words import amount, decimal, joined, shown

_WITH_POSITIVE = (
    "accuracy,error_rate,recall,precision,specificity,negative_predictive_value,false_positive_rate,"
    "prevalence,f1,mcc,kappa"
)
_WITHOUT_POSITIVE = "accuracy,balanced_accuracy,macro_precision,macro_f1,weighted_f1,mcc,kappa"
_WITH_BACKGROUND = "micro_f1,micro_recall,micro_precision,macro_f1,weighted_f1"
_OF_MASKS, _OF_EACH_MASK = "mean_iou,macro_dice,frequency_weighted_iou,accuracy", "iou,dice,recall,precision"
_CONFUSIONS_SHOWN = 5


class MatrixFindings(Findings[Classification]):
    kind = "confusion_matrix"
    heading = "Confusion matrix"

    def __init__(
        self,
        analysis: Classification,
        options: ReportOptions,
        costs: Any = None,
        unit: float | None = None,
        judged: tuple[int | None, int | None] | None = None,
    ) -> None:
        """`judged` has the `flagged` and `of` of a true rate, if one is wanted."""
        self.judged = judged
        self.costs = None if costs is None else CostTable(costs)
        super().__init__(analysis, options)
        self.labels, self.positive = self.classes.labels, self.classes.positive
        self.background, self.of_masks = self.counted.background, OF_MASKS in self.counted.facts
        self.binary = self.positive is not None and len(self.labels) == 2 and not self.of_masks
        self._per_class: dict[Request, list[Estimate]] = {}
        self.unit = unit
        self.inputs += self.costs.paths if self.costs else ()
        per_class = (r.metric for r in self.asked or () if r.metric.statistic is Binary or r.metric.by_class)
        self.class_requests = list(map(Request, dict.fromkeys(per_class))) or requests_in(
            _OF_EACH_MASK if self.of_masks else analysis.usual_of_class
        )

    @classmethod
    def usual_metrics(cls, analysis: Classification) -> str:
        if OF_MASKS in analysis.counted.facts:
            return _OF_MASKS if analysis.classes.positive is None else f"iou,dice,{_OF_MASKS}"
        if analysis.classes.positive is not None:
            return _WITH_POSITIVE
        return _WITHOUT_POSITIVE if analysis.counted.background is None else _WITH_BACKGROUND

    @classmethod
    def shown_as(cls, request: Request, analysis: Classification) -> Request:
        """Without a positive class, a per-class metric is shown as its macro average, under that name."""
        needs_class = request.metric.statistic is Binary and request.is_plain and analysis.classes.positive is None
        return replace(request, average="macro") if needs_class else request

    def further_figures(self) -> dict[str, Requirable]:
        def total(request: Request, confidence: Confidence | None) -> Estimate:
            label = self.classes.labels[self.classes.position_for(request)]
            return totals_of(self.analysis, 1 if self.unit is None else self.unit, confidence)[label]

        def baseline(_: Request, confidence: Confidence | None) -> Estimate:
            return self.analysis.estimates([Request.of("no_information_rate")], confidence)[0]

        of_costs = cost_figures(partial(cost_of, self.analysis, self.costs)) if self.costs else {}
        of_judge: dict[str, Requirable] = {"true_prevalence": lambda r, c: self._correction(r.label, c).estimate()}
        return {"total": total, "baseline": baseline, **of_costs, **of_judge}

    def _correction(self, label: Any, confidence: Confidence | None) -> Correction:
        label = label and self.classes.labels[self.classes.position(label, typed=True)]
        return Correction.of(self.analysis, *(self.judged or (None, None)), label, confidence or Confidence())

    def size(self) -> str:
        items = words.items(self.analysis, "pixel" if self.of_masks else "item")
        return f"{items}, {plural(len(self.analysis.places), 'class', 'classes')}"

    @property
    def subject(self) -> str:
        return "image" if self.of_masks else super().subject

    def context(self) -> list[str]:
        lines = []
        if self.background is not None:
            lines.append(f"The background, {self.called[self.labels[self.background]]}, joins no average.")
        if self.positive is not None:
            lines.append(f"The positive class is {self.called[self.positive]}.")
        elif len(self.classes.proper) == 2 and self.background is None:
            lines.append("No positive class is set; choose one with --positive (positive= in Python).")
        return lines

    def parts(self) -> list[Chapter]:
        analysis, confidence, parts = self.analysis, self.confidence, list[Chapter]()
        if self.judged:
            correction = self._correction(None, confidence)
            parts.append(PrevalenceFindings(correction, self.called[correction.label], confidence))
        if self.costs:
            parts.append(CostFindings(cost_of(analysis, self.costs, confidence), self.called, confidence))
        if self.unit is not None or (SIZES in self.counted.facts and knows_the_unanswered(self.counted)):
            parts.append(
                TotalFindings(
                    totals_of(analysis, 1 if self.unit is None else self.unit, confidence),
                    self.called,
                    self.unit,
                    confidence,
                )
            )
        if analysis.tree:
            parts.append(TreeFindings(analysis, analysis.tree, confidence))
        if analysis.is_grouped and self.of_masks:
            parts.append(ImageFindings(analysis, self.requests if self.asked else self.requests[:2]))
        elif has_periods(self.counted):
            parts += [*super().parts(), *([DriftFindings(analysis, self.called, confidence)] if analysis.n else ())]
        elif analysis.is_grouped:
            usual = self.requests[:1] if self.positive is None else requests_in("accuracy,recall,false_positive_rate")
            fair = {} if self.positive is None else fairness(analysis, None, confidence)
            parts.append(GroupFindings(analysis, self.requests if self.asked else usual, confidence, fair))
        return parts

    def sections(self) -> list[Section]:
        sections = [self.matrix_section(), Section(self._metrics(), heading="Metrics")]
        if not self.binary and self.labels:
            sections.append(self._classes())
        if self.analysis.n:
            sections += [Section([*self._summary(), *self.told()], on_page=tuple), findings(self._findings)]
        return sections

    @classmethod
    def of_part(
        cls, part: Classification, rest: Classification | None, names: Mapping[Any, str], title: str
    ) -> list[PageBlock]:
        return page.of_part(part, rest, names, title)

    @classmethod
    def to_look_up(cls, analysis: Classification, names: Mapping[Any, str], whose: str) -> list[PageBlock]:
        return [page.atlas(analysis, names, whose=whose)] if analysis.n else []

    def matrix_section(self) -> Section:
        about = self.analysis, self.names, self.title
        plots: dict[str, Maker] = {**matrix_figures(*about), "overview": lambda _: figures.overview(*about)}
        return Section(self._matrix(), heading="The matrix", on_page=lambda: page.on_page(*about), figures=plots)

    def told(self, confusions: int = _CONFUSIONS_SHOWN) -> list[Block]:
        return [*self.errors(confusions), *self._warnings()]

    def errors(self, confusions: int) -> list[Block]:
        """The weakest class and the largest errors, in words."""
        return [*self._weakest(), *self._confusions()[:confusions]] if self.analysis.n else []

    def _findings(self) -> list[Block]:
        analysis, (majority, baseline) = self.analysis, self._baseline()
        if self.of_masks or (self.background is not None and not self.binary):
            return [words.headline(self.requests[0], self.estimates[0], self.confidence), *self.told(3)]
        (accuracy,) = analysis.estimates([Request.of("accuracy")], self.confidence)
        beaten = "" if accuracy.value > baseline else ", which they do not beat"
        more = f": {words.percent(accuracy.value)} of the predictions are right"
        if self.background is None:
            more += f". Always predicting {self.called[majority]} would give {decimal(baseline)}{beaten}"
        lines: list[Block] = [words.headline(Request.of("accuracy"), accuracy, self.confidence, more)]
        if not self.binary or self.positive is None:
            return [*lines, *self.told(3)]
        name, position = self.called[self.positive], self.labels.index(self.positive)
        tp, fp, fn, _ = (count[position].item() for count in analysis.matrix.one_against_rest)
        for size, what, good, bad in (
            (tp + fn, f"that are {name}", "found", f"{amount(fn)} missed"),
            (tp + fp, f"predicted as {name}", "right", f"{amount(fp)} false alarms"),
        ):
            if size:
                lines.append(f"Of the {amount(size)} {what}: {amount(tp)} {good} ({words.percent(tp / size)}), {bad}.")
        return [*lines, *self._warnings()]

    def _matrix(self) -> list[Block]:
        if not self.labels:
            return ["There is nothing to count."]
        if len(self.labels) > MOST_CLASSES_SHOWN:
            return ["The matrix is too large to print; the JSON and CSV formats list every cell."]
        positive = self.labels.index(self.positive) if self.binary else None
        return matrix_blocks(self.analysis.dense(), list(self.called.values()), positive, self.background)

    def _metrics(self) -> list[Block]:
        sides, glosses = {}, {}
        for request, estimate in zip(self.requests, self.estimates, strict=True):
            position = self.analysis.placed(request).position if request.metric.is_of_classes else None
            if position is not None:
                name = self.called[self.labels[position]]
                other = self.called[self.labels[1 - position]] if len(self.labels) == 2 else f"not {name}"
                sides[request.name] = name, other
            if request.name == "f1" and position is not None:
                tp, fp, fn, _ = (amount(count[position].item()) for count in self.analysis.matrix.one_against_rest)
                glosses["f1"] = f"= 2*{tp} / (2*{tp} + {fp} + {fn})"
            if request.name == "accuracy" and estimate.denominator and self.background is None:
                share = f"{amount(estimate.numerator or 0)} of {amount(estimate.denominator)}"
                glosses["accuracy"] = f"= {share}; baseline {decimal(self._baseline()[1])}"
        table, notes = metric_table(self.requests, self.estimates, self.confidence, sides, glosses)
        return [table, *notes]

    def _baseline(self) -> tuple[Any, float]:
        """The majority class, and the accuracy of always predicting it."""
        if not (self.analysis.n and self.analysis.places):
            return None, math.nan
        majority = self.analysis.listed_classes[self.analysis.class_sizes().argmax()]
        return majority, self.analysis.score(Request.of("no_information_rate"))

    def _of_each_class(self, request: Request) -> list[Estimate]:
        if request not in self._per_class:
            (self._per_class[request],) = self.analysis.per_class([request], self.confidence)
        return self._per_class[request]

    def _classes(self) -> Section:
        first, *others = self.class_requests
        columns = [self._of_each_class(first), *self.analysis.per_class(others, None)]
        names, sizes = [self.called[label] for label in self.analysis.listed_classes], self.analysis.class_sizes()
        return class_section("class", names, sizes.astype(float), self.class_requests, columns, self.confidence)

    def _summary(self) -> list[Block]:
        if self.background is not None or not any(request.name == "accuracy" for request in self.requests):
            return []
        majority, baseline = self._baseline()
        beaten = "" if self.analysis.score(Request.of("accuracy")) > baseline else " These predictions do not beat it."
        return [
            f"The baseline is the accuracy of always predicting {self.called[majority]}, the majority class.{beaten}"
        ]

    def _weakest(self) -> list[Block]:
        lines: list[Block] = []
        c, labels = self.analysis.matrix.classes.at(self.analysis.matrix.foreground), self.analysis.listed_classes
        if c.fn.any() and len(labels) > 1:
            sizes = c.tp + c.fn
            recalls = np.divide(c.tp, sizes, out=np.full(len(sizes), np.inf), where=sizes > 0)
            weakest = int(np.lexsort((-sizes, recalls))[0])
            ties = int(np.count_nonzero(recalls == recalls[weakest])) - 1
            lines.append(
                f"The weakest class is {self.called[labels[weakest]]}: {amount(float(c.tp[weakest]))} of its "
                f"{plural(float(sizes[weakest]), 'item')} found (recall {decimal(recalls[weakest])})"
                + (f", level with {plural(ties, 'other class', 'other classes')}." if ties else ".")
            )
            if len(self.labels) > 2:
                recall = Request.of("recall")
                lines += filter(
                    None, [by_chance("classes", recall, labels, self._of_each_class(recall), self.confidence)]
                )
        return lines

    def _confusions(self) -> list[Block]:
        confusions: dict[frozenset[Any], Confusion] = {}
        for cell in self.analysis.top_confusions(2 * _CONFUSIONS_SHOWN):
            confusions.setdefault(frozenset(cell[:2]), cell)  # its reverse is told with it
        if not confusions:
            return ["Every prediction is right."]
        matrix, index = self.analysis.matrix, self.analysis.classes.index
        lines: list[Block] = []
        for actual, predicted, count in list(confusions.values())[:_CONFUSIONS_SHOWN]:
            reverse = matrix.exact[(matrix.rows == index[predicted]) & (matrix.columns == index[actual])].sum().item()
            back = f"the reverse {self._times(reverse)}" if reverse else "never the reverse"
            start = "Next:" if lines else "Most confused:"
            if self.background in (index[actual], index[predicted]) and predicted in self.classes.proper:
                is_missed = index[predicted] == self.background
                name, (missed, spurious) = (
                    self.called[actual if is_missed else predicted],
                    (count, reverse)[:: 1 if is_missed else -1],
                )
                told = (
                    f"{word} {self._times(n)}" if n else f"never {word}"
                    for word, n in (("missed", missed), ("spurious", spurious))
                )
                lines.append(f"{start} {name} was {', and '.join(told)}.")
                continue
            lines.append(
                f"{start} actual {self.called[actual]} predicted as {self.called[predicted]}: "
                f"{self._times(count)}; {back}."
            )
        return lines

    @property
    def row(self) -> str:
        return "pixel" if self.of_masks else "row"

    def _times(self, count: float) -> str:
        if self.analysis.tally.weights is not None:
            return f"with weight {amount(count)}"
        return "once" if count == 1 else f"{amount(count)} times"

    def _warnings(self) -> list[Block]:
        matrix = self.analysis.matrix
        only_predicted = [self.labels[i] for i in np.flatnonzero((matrix.actual == 0) & (matrix.predicted > 0))]
        if not (matrix.actual * matrix.predicted).any():
            return [
                Caution(
                    "No label occurs on both sides. If the two name the classes differently, use one naming; "
                    "if the predictions are clusters, use offdiag clusters (od.ContingencyTable)."
                )
            ]
        only_predicted = [label for label in only_predicted if label in self.analysis.listed_classes]
        if self.analysis.classes.from_clusters:
            return []
        unanswered = self.analysis.unanswered_classes
        unknown = [self.called[label] for label in only_predicted if str(label) not in unanswered]
        left_out = (
            f"No item was answered of {joined(map(shown, unanswered))}. The averages leave that out, and flatter."
        )
        return [
            *([Caution(left_out)] if unanswered else ()),
            *([words.only_predicted(unknown)] if unknown else ()),
        ]

    def data(self) -> dict[str, Any]:
        analysis = self.analysis
        per_class = analysis.per_class(self.class_requests, self.confidence)
        names = [request.name for request in self.class_requests]
        counts = zip(*(count[analysis.places].tolist() for count in analysis.matrix.one_against_rest), strict=True)
        (majority, baseline), examples = self._baseline(), self.counted.origin.examples
        return {
            "rows": analysis.item_count,
            "baseline": {"label": majority, "accuracy": baseline},
            **({} if self.background is None else {"background": self.labels[self.background]}),
            **super().data(),
            "classes": [
                self._class_data(label, four, names, estimates)
                for label, four, *estimates in zip(analysis.listed_classes, counts, *per_class, strict=True)
            ],
            "top_confusions": [cell._asdict() for cell in analysis.top_confusions(10)],
            "cells": [
                {
                    "actual": a,
                    "predicted": p,
                    "count": count,
                    **({"examples": examples.get((a, p), ())} if examples else {}),
                }
                for a, p, count in analysis.cells()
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


def matrix_only(analysis: Classification, title: str) -> str:
    """The title, and the matrix under it if that is small."""
    labels = analysis.classes.labels
    if not 0 < len(labels) <= MOST_CLASSES_SHOWN:
        return title
    blocks = matrix_blocks(
        analysis.dense(), list(words.display_names(labels, {}).values()), None, analysis.counted.background
    )
    return text.render(Document(title, [Section(blocks)]))
