"""The report on one score: how well it ranks, and the threshold to use."""

import math
from collections.abc import Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any, ClassVar

from offdiag.errors import InputError, plural
from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.intervals.requirements import Check, Requirement, refuse_hidden_abstentions
from offdiag.kinds.matrix import page
from offdiag.kinds.matrix.analysis import Classification
from offdiag.kinds.scores import curves, figures
from offdiag.kinds.scores.analysis import Sweep
from offdiag.kinds.scores.calibration import CalibrationFindings, outcome_of
from offdiag.kinds.scores.choice import Chosen
from offdiag.kinds.scores.choice_findings import ChoiceFindings
from offdiag.kinds.scores.search import NoThresholdError
from offdiag.metrics.request import Request
from offdiag.options import ReportOptions
from offdiag.render.document import Block, Caution, Maker, Only, PageBlock, Section, findings
from offdiag.reports import words
from offdiag.reports.findings import Chapter, Findings
from offdiag.reports.metric_table import metric_table
from offdiag.reports.panels import group_panels
from offdiag.reports.words import decimal

if TYPE_CHECKING:
    from offdiag.render.figures import Figure, View

_POINTS_IN_DATA = 300
_SCALES = {"roc_auc": ", where 0.5 is guessing and 1 ranks every positive above every negative"}


class SweepFindings(Findings[Sweep]):
    """A requirement on a metric of the matrix limits the search. One on a metric of the curve is only checked."""

    kind = "threshold_sweep"
    heading = "Thresholds"
    has_areas = True
    of_choice: ClassVar[type[ChoiceFindings]] = ChoiceFindings

    def __init__(
        self, analysis: Sweep, options: ReportOptions, goal: Request | None = None, of: Chosen | None = None
    ) -> None:
        """`of` is a choice that has been made, whose requirements and goal then hold."""
        self.goal = of.search.goal if of else goal
        super().__init__(analysis, options)
        asked = self.asked or ()
        self.requirements += of.requirements if of else ()
        refuse_hidden_abstentions(analysis, self.requirements)
        self.limits = [each for each in self.requirements if self.is_at_threshold(each.request)]
        if at_threshold := next((limit for limit in self.limits if limit.scope == "difference"), None):
            raise InputError(
                f"{at_threshold.text!r} needs a threshold. Save and compare the matrices at one, from --threshold or "
                "at()."
            )
        self.asked = [request for request in asked if not self.is_at_threshold(request)] or None
        self.choice, self.why_none = None, ""
        try:
            searched = [limit for limit in self.limits if self.limits_the_search(limit)]
            chosen = Chosen.of(
                analysis, self.goal or Request.of(analysis.usual_goal), searched, self.confidence or Confidence()
            )
        except NoThresholdError as error:
            self.why_none = str(error)
        else:
            self.choice = self.of_choice(
                chosen, list(filter(self.is_at_threshold, asked)), self.confidence, self.called
            )

    def is_at_threshold(self, request: Request) -> bool:
        return request.metric.is_of_classes

    def limits_the_search(self, limit: Requirement) -> bool:
        return not limit.scope

    @classmethod
    def usual_metrics(cls, analysis: Sweep) -> str:
        return "roc_auc,average_precision,equal_error_rate,ks"

    def known_requests(self) -> list[Request]:
        return [*filter(None, [self.goal]), *super().known_requests()]

    def size(self) -> str:
        scores = len(self.analysis.steps.thresholds) - 1
        return f"{plural(self.analysis.item_count, 'item')}, {plural(scores, 'distinct score')}"

    def cautions(self) -> list[Caution]:
        if not self.choice or self.choice.search.prevalence is None:
            return []
        return [
            Caution("Average precision, calibration and the counts are those of these items, at their own prevalence.")
        ]

    def context(self) -> list[str]:
        positive = next(name for label, name in self.called.items() if label == self.classes.positive)
        return [f"The positive class is {positive}; scores from the threshold up are flagged."]

    def sections(self) -> list[Section]:
        sweep, lead = self.analysis, self.requests[0]
        return [
            self.pictures("roc", "precision_recall"),
            Section(
                _ranking(sweep, self.requests, self.estimates, self.confidence), heading="How well the scores rank"
            ),
            *self.choice_sections(),
            findings(lambda: [words.headline(lead, self.estimates[0], self.confidence, _SCALES.get(lead.name, ""))]),
        ]

    def choice_sections(self) -> list[Section]:
        if self.choice:
            return self.choice.sections(unasked=self.goal is None)
        return [Section([Caution(self.why_none)], leads=True)]

    def pictures(self, *usual: curves.CurveKind) -> Section:
        sweep, choice = self.analysis, self.choice
        swept = cache(lambda: choice.swept if choice else figures.Swept(sweep, None, self.confidence))

        def curve(kind: curves.CurveKind, _: "View") -> "Figure":
            return swept().curve(kind)

        def on_page() -> list[PageBlock]:
            drawn = [] if sweep.degeneracy() else list(map(swept().curve, usual))
            if not choice:
                return [*drawn]
            return [choice.slider(), Only("given", swept().goal()), Only("repriced", swept().repriced()), *drawn]

        plots: dict[str, Maker] = {
            kind: partial(curve, kind) for kind in dict.fromkeys([*usual, *curves.kinds_of(sweep)])
        }
        if choice:
            goal: dict[str, Maker] = {"cost" if choice.chosen.is_cost else "goal": lambda _: swept().goal()}
            plots = goal | plots if choice.chosen.is_cost else plots | goal
        return Section([], heading="Every threshold", on_page=on_page, figures=plots)

    def panels(self) -> list[PageBlock]:
        if not (self.choice and self.analysis.is_grouped):
            return super().panels()
        threshold = self.choice.chosen.threshold

        def matrices(part: Sweep, rest: Sweep, name: str) -> list[PageBlock]:
            own, others = (Classification(each.at(each.step(threshold), threshold)) for each in (part, rest))
            return [f"At the threshold {words.threshold(threshold)}:", *page.of_part(own, others, self.names, name)]

        return group_panels(self.analysis, self.requests, self.confidence, matrices)

    def parts(self) -> list[Chapter]:
        sweep = self.analysis
        if not sweep.gives_probabilities:
            return super().parts()
        outcome = outcome_of(self.classes.positive, self.called)
        return [
            CalibrationFindings(sweep, sweep.events, outcome, self.confidence, in_full=not self.asked),
            *super().parts(),
        ]

    def checks(self) -> list[Check]:
        checks = [self.checked(each) for each in self.requirements if not self.is_at_threshold(each.request)]
        if self.choice is None:
            return checks + [
                Check(limit.text, False, math.nan, "no threshold meets the requirements") for limit in self.limits
            ]
        return checks + list(map(self.choice.check, self.limits))

    def data(self) -> dict[str, Any]:
        found = {kind: curves.points(self.analysis, kind, _POINTS_IN_DATA) for kind in curves.kinds_of(self.analysis)}
        points = {
            kind: {"thresholds": p.thresholds.tolist(), p.x_name: p.x.tolist(), p.y_name: p.y.tolist()}
            for kind, p in found.items()
        }
        return {**super().data(), "choice": self.choice and self.choice.data(), "curves": points}


def _ranking(
    sweep: Sweep, requests: Sequence[Request], estimates: Sequence[Estimate], confidence: Confidence | None
) -> list[Block]:
    prevalence = float(sweep.curve.positives) / sweep.n if sweep.n else math.nan
    glosses = {
        "roc_auc": "where 0.5 is guessing and 1 is perfect",
        "average_precision": f"where guessing gives {decimal(prevalence)}",
        "equal_error_rate": "where misses match false alarms",
        "ks": "= the widest gap of recall and fall-out",
    }
    table, notes = metric_table(requests, estimates, confidence, {}, glosses)
    if sweep.score(Request.of("roc_auc")) < 0.5:
        notes.append(
            Caution(
                "The AUC is below 0.5: high scores point to the other class. Check the positive class and the column."
            )
        )
    return [table, *notes]
