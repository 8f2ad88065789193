"""The report on a score for each class."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from offdiag.errors import InputError, plural
from offdiag.intervals.requirements import Check, Requirement
from offdiag.kinds.class_scores.analysis import ScoredClasses
from offdiag.kinds.class_scores.columns import ScoredColumns
from offdiag.kinds.class_scores.decision_findings import DecisionFindings, ThresholdFindings
from offdiag.kinds.matrix.analysis import Classification
from offdiag.kinds.matrix.cost_findings import cost_figures
from offdiag.kinds.matrix.costs import cost_of
from offdiag.kinds.scores.calibration import CalibrationFindings, outcome_of
from offdiag.kinds.scores.figures import several
from offdiag.labels.costs import CostTable
from offdiag.metrics.curves import Curve
from offdiag.metrics.forecasts import Forecasts
from offdiag.metrics.request import Request, requests_in
from offdiag.options import ReportOptions
from offdiag.render.document import Maker, Section, findings
from offdiag.reports import words
from offdiag.reports.class_table import class_section, weakest
from offdiag.reports.findings import Chapter, Findings, Requirable
from offdiag.reports.metric_table import metric_table

_GLOSSES = {"hand_till_auc": "= the mean over pairs of classes", "macro_roc_auc": "= the mean of each against the rest"}


class ClassScoresFindings(Findings[ScoredColumns]):
    kind = "class_scores"
    heading = "Class scores"
    has_areas = True

    def __init__(
        self, analysis: ScoredColumns, options: ReportOptions, costs: Any = None, best: Request | None = None
    ) -> None:
        self.best = best
        if costs is not None and not analysis.share_one:
            raise InputError("A table of costs is for items with one class. Choose each label's threshold instead.")
        self.costs = None if costs is None else CostTable(costs)
        super().__init__(analysis, options)
        self.inputs += self.costs.paths if self.costs else ()
        self.of_class = requests_in(analysis.usual_of_class)
        self.columns = [
            *analysis.per_class(self.of_class[:1], self.confidence),
            *analysis.per_class(self.of_class[1:], None),
        ]

    @classmethod
    def usual_metrics(cls, analysis: ScoredColumns) -> str:
        if not analysis.share_one:
            return "macro_roc_auc,macro_average_precision"
        count = len(analysis.classes.labels)
        tops = [f"top_k_accuracy(k={k})" for k in (1, 2 if count <= 5 else 5) if k < count]
        of_positive = [f"roc_auc[{analysis.classes.positive}]"] if analysis.classes.chosen_positive else []
        return ",".join([*of_positive, "hand_till_auc", "macro_roc_auc", *tops])

    @classmethod
    def shown_as(cls, request: Request, analysis: ScoredColumns) -> Request:
        needs_label = not analysis.share_one and request.is_plain and request.metric.statistic in (Curve, Forecasts)
        return replace(request, average="macro") if needs_label else request

    @property
    def nouns(self) -> tuple[str, str]:
        return ("class", "classes") if self.analysis.share_one else ("label", "labels")

    def further_figures(self) -> dict[str, Requirable]:
        costs, analysis = self.costs, self.analysis
        if costs is None or not isinstance(analysis, ScoredClasses):
            return {}
        return cost_figures(lambda confidence: cost_of(Classification(analysis.decided(costs)), costs, confidence))

    def size(self) -> str:
        return f"{plural(self.analysis.item_count, 'item')}, {plural(len(self.called), *self.nouns)}"

    def sections(self) -> list[Section]:
        titles, aucs = list(self.called.values()), self.columns[0]
        sweeps = list(map(self.analysis.short_sweep, range(len(titles))))
        table, notes = metric_table(self.requests, self.estimates, self.confidence, {}, _GLOSSES)
        about = "ROC curves", f"Each {self.nouns[0]} stands against the rest."
        curves: dict[str, Maker] = {"roc": lambda _: several(titles, sweeps, [auc.value for auc in aucs], *about)}
        lead = words.headline(self.requests[0], self.estimates[0], self.confidence)
        return [
            findings(lambda: [lead, *weakest(*self.nouns, titles, self.of_class[0], aucs, self.confidence)]),
            Section([table, *notes], heading="How well the scores rank", figures=curves),
            class_section(
                self.nouns[0], titles, self.analysis.class_sizes(), self.of_class, self.columns, self.confidence
            ),
        ]

    def parts(self) -> list[Chapter]:
        analysis, parts = self.analysis, list[Chapter]()
        if (
            isinstance(analysis, ScoredClasses)
            and analysis.n
            and analysis.scaled.scale != "raw"
            and not analysis.scaled.why_no_probabilities
        ):
            forecasts = analysis.forecasts
            outcome = outcome_of(self.classes.labels[forecasts.positive], self.called) if forecasts.is_binary else None
            parts.append(CalibrationFindings(analysis, forecasts.top, outcome, self.confidence, in_full=not self.asked))
        if isinstance(analysis, ScoredClasses) and self.costs:
            parts.append(DecisionFindings(analysis, self.costs, self.confidence, self.names))
        return [*parts, *filter(None, [self._thresholds]), *super().parts()]

    @cached_property
    def _thresholds(self) -> ThresholdFindings | None:
        if not self.best and (self.analysis.share_one or self.asked):
            return None
        limits = [each.text for each in self.requirements if self._limits_the_search(each)]
        return ThresholdFindings(self.analysis, self.best or Request.of("f1"), limits, self.called, self.nouns[0])

    def _limits_the_search(self, requirement: Requirement) -> bool:
        return requirement.request.metric.is_of_classes and not requirement.figure

    def checks(self) -> list[Check]:
        if not self._thresholds:
            return super().checks()
        return [
            *(self.checked(r) for r in self.requirements if not self._limits_the_search(r)),
            *self._thresholds.checks(),
        ]

    def context(self) -> list[str]:
        if self.classes.positive is None or len(self.classes.labels) == 2:
            return []
        name = self.called[self.classes.positive]
        return [
            f"An area is for {name}, the positive class. Metrics of probabilities are for all, unless named as in "
            f"brier[{name}]."
        ]

    def data(self) -> dict[str, Any]:
        each = zip(self.classes.labels, *self.columns, strict=True)
        return {
            **super().data(),
            "classes": [
                {"label": label, "metrics": words.estimates_data(self.of_class, found)} for label, *found in each
            ],
        }
