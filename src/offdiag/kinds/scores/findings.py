"""The report on one score: how well it ranks, and the threshold to use."""

import math
from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from offdiag.errors import InputError, plural
from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.intervals.requirements import Check, refuse_hidden_abstentions
from offdiag.kinds.matrix.analysis import Classification
from offdiag.kinds.matrix.figures import matrix_figures
from offdiag.kinds.matrix.printed import matrix_blocks
from offdiag.kinds.scores import curves, figures
from offdiag.kinds.scores.analysis import Sweep
from offdiag.kinds.scores.calibration import CalibrationFindings, outcome_of
from offdiag.kinds.scores.choice import Chosen
from offdiag.kinds.scores.search import NoThresholdError
from offdiag.metrics.request import Request, requests_in
from offdiag.options import ReportOptions
from offdiag.render.document import Block, Caution, Maker, PageBlock, Section, Table, findings
from offdiag.reports import words
from offdiag.reports.checks import check
from offdiag.reports.findings import Chapter, Findings
from offdiag.reports.metric_table import metric_table
from offdiag.reports.words import amount, decimal, joined

if TYPE_CHECKING:
    from offdiag.render.figures import Figure, View

_AT_THRESHOLD = "recall,precision,false_positive_rate"
_POINTS_IN_DATA = 300
_SCALES = {"roc_auc": ", where 0.5 is guessing and 1 ranks every positive above every negative"}
_ALTERNATIVES = {"0.5": "0.5", "always": "always flag", "never": "never flag"}


class SweepFindings(Findings[Sweep]):
    """A requirement on a metric of the matrix limits the search. One on a metric of the curve is only checked."""

    kind = "threshold_sweep"
    heading = "Thresholds"
    has_areas = True

    def __init__(
        self, analysis: Sweep, options: ReportOptions, goal: Request | None = None, of: Chosen | None = None
    ) -> None:
        """`of` is a choice that has been made, whose requirements and goal then hold."""
        self.goal = of.search.goal if of else goal
        super().__init__(analysis, options)
        asked = self.asked or ()
        self.requirements += of.requirements if of else ()
        refuse_hidden_abstentions(analysis, self.requirements)
        self.limits = [each for each in self.requirements if each.request.metric.is_of_classes]
        if at_threshold := next((limit for limit in self.limits if limit.scope == "difference"), None):
            raise InputError(f"{at_threshold.text!r} needs a threshold. Save and compare the matrices at one.")
        self.asked = [request for request in asked if not request.metric.is_of_classes] or None
        self.choice, self.why_none = None, ""
        try:
            searched = [limit for limit in self.limits if not limit.scope]
            chosen = Chosen.of(analysis, self.goal or Request.of("f1"), searched, self.confidence or Confidence())
        except NoThresholdError as error:
            self.why_none = str(error)
        else:
            self.choice = _ChoiceFindings(
                chosen, [r for r in asked if r.metric.is_of_classes], self.confidence, self.called
            )

    @classmethod
    def usual_metrics(cls, analysis: Sweep) -> str:
        return "roc_auc,average_precision,equal_error_rate,ks"

    def known_requests(self) -> list[Request]:
        return [*filter(None, [self.goal]), *super().known_requests()]

    def size(self) -> str:
        scores = len(self.analysis.steps.thresholds) - 1
        return f"{plural(self.analysis.item_count, 'item')}, {plural(scores, 'distinct score')}"

    def context(self) -> list[str]:
        positive = next(name for label, name in self.called.items() if label == self.classes.positive)
        return [f"The positive class is {positive}; scores from the threshold up are flagged."]

    def sections(self) -> list[Section]:
        sweep, lead = self.analysis, self.requests[0]
        return [
            _pictures(sweep, self.choice.chosen if self.choice else None, self.confidence),
            Section(
                _ranking(sweep, self.requests, self.estimates, self.confidence), heading="How well the scores rank"
            ),
            *(
                self.choice.sections(unasked=self.goal is None)
                if self.choice
                else [Section([Caution(self.why_none)], leads=True)]
            ),
            findings(lambda: [words.headline(lead, self.estimates[0], self.confidence, _SCALES.get(lead.name, ""))]),
        ]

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
        checks = [self.checked(each) for each in self.requirements if not each.request.metric.is_of_classes]
        if self.choice is None:
            return checks + [
                Check(limit.text, False, math.nan, "no threshold meets the requirements") for limit in self.limits
            ]
        chosen = self.choice.chosen  # a limit is checked as the search judged it, on the threshold's own intervals
        matrix = Classification(self.analysis.at(chosen.search.step, chosen.threshold))
        return checks + [check(matrix, limit, self.confidence) for limit in self.limits]

    def data(self) -> dict[str, Any]:
        found = {kind: curves.points(self.analysis, kind, _POINTS_IN_DATA) for kind in curves.kinds_of(self.analysis)}
        points = {
            kind: {"thresholds": p.thresholds.tolist(), p.x_name: p.x.tolist(), p.y_name: p.y.tolist()}
            for kind, p in found.items()
        }
        return {**super().data(), "choice": self.choice and self.choice.data(), "curves": points}


def _pictures(sweep: Sweep, chosen: Chosen | None, confidence: Confidence | None) -> Section:
    swept = cache(lambda: figures.Swept(sweep, chosen, confidence))

    def curve(kind: curves.CurveKind, _: "View") -> "Figure":
        return swept().curve(kind)

    def on_page() -> list[PageBlock]:
        if sweep.curve.degeneracy():
            return []
        usual = swept().curve("roc"), swept().curve("precision_recall")
        return [swept().slider(), swept().goal(), *usual] if chosen else [*usual]

    plots: dict[str, Maker] = {kind: partial(curve, kind) for kind in curves.kinds_of(sweep)}
    if chosen:
        goal: dict[str, Maker] = {"cost" if chosen.is_cost else "goal": lambda _: swept().goal()}
        plots = goal | plots if chosen.is_cost else plots | goal
    return Section([], heading="Every threshold", on_page=on_page, figures=plots)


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


class _ChoiceFindings:
    def __init__(
        self, chosen: Chosen, requests: Sequence[Request], confidence: Confidence | None, called: Mapping[Any, str]
    ) -> None:
        self.called = called
        self.chosen, self.confidence, self.search = chosen, confidence, chosen.search
        self.matrix = Classification(chosen.matrix(chosen.threshold))
        self.requests = requests or requests_in(_AT_THRESHOLD)
        self.estimates = self.matrix.estimates(self.requests, confidence)
        self.goal = "cost" if chosen.is_cost else self.search.goal.title
        self.write = _cost if chosen.is_cost else decimal

    def sections(self, *, unasked: bool) -> list[Section]:
        names, place = list(self.called.values()), self.matrix.classes.labels.index(self.matrix.classes.positive)
        sides = {request.name: (names[place], names[1 - place]) for request in self.requests}
        table, notes = metric_table(self.requests, self.estimates, self.confidence, sides, {})
        advice = (
            ["F1 ignores what errors cost; give --fp-cost and --fn-cost (fp= and fn=) if you know."] if unasked else []
        )
        title = f"Confusion matrix at the threshold {words.threshold(self.chosen.threshold)}"
        plots = matrix_figures(self.matrix, self.called, title)
        return [
            Section([self._verdict(), *self._trust(), *advice], leads=True),
            Section([self._alternatives()], heading="The chosen threshold beside the obvious ones"),
            Section(
                matrix_blocks(self.matrix.dense(), names, place), "At that threshold", on_page=tuple, figures=plots
            ),
            Section([table, *notes], heading="At the chosen threshold"),
        ]

    def _verdict(self) -> str:
        chosen, prices = self.chosen, self.search.goal.metric.arguments
        start = "Flag nothing" if self.search.step == 0 else f"Use the threshold {words.threshold(chosen.threshold)}"
        limits = f" with {joined(limit.text for limit in self.search.requirements)}" if self.search.requirements else ""
        if not chosen.is_cost:
            return f"{start}: it has the best {self.goal}{limits}, {decimal(chosen.value)}."
        where = f", and {prices['prevalence']:g} of items are positive" if "prevalence" in prices else ""
        terms = f"a false alarm costs {prices['fp']:g} and a miss {prices['fn']:g}{where}"
        return f"{start}: it costs least{limits}, {_cost(chosen.value)} in all, if {terms}."

    def _trust(self) -> list[Block]:
        chosen, lines = self.chosen, list[Block]()
        checked = {self.goal: self.search.goal} | {
            limit.request.title: limit.request for limit in self.search.requirements
        }
        expected = joined(
            f"{title} {(self.write if title == self.goal else decimal)(chosen.held_out(request))}"
            for title, request in checked.items()
        )
        if not math.isnan(chosen.held_out(self.search.goal)):
            lines.append(f"It was tuned on these items; on as many new ones, expect {expected} (cross-validated).")
        if self.confidence and not math.isnan((ends := chosen.threshold_range)[0]):
            low, high = ("flagging nothing" if end == math.inf else f"{end:.4g}" for end in ends)
            lines.append(
                f"In {self.confidence.level:.0%} of resamples the chosen threshold lies between {low} and {high}."
            )
        return lines

    def _alternatives(self) -> Table:
        chosen = self.chosen
        steps = {f"{words.threshold(chosen.threshold)} (chosen)": self.search.step} | {
            _ALTERNATIVES[name]: step for name, step in chosen.alternatives.items()
        }
        rows = []
        for place, (name, step) in enumerate(steps.items()):
            c, gain = chosen.counts(step), chosen.gain_over(step)
            saving = _cost(gain) if chosen.is_cost and place else ""
            rows.append(
                [
                    name,
                    *(amount(float(count)) for count in (c.tp + c.fp, c.fp, c.fn)),
                    self.write(chosen.value_at(step)),
                    saving,
                ]
            )
        return Table(
            ["threshold", "flagged", "false alarms", "misses", self.goal, "chosen saves"], rows, "lrrrrr"
        ).pruned()

    def data(self) -> dict[str, Any]:
        chosen = self.chosen
        return {
            "goal": self.search.goal.name,
            "threshold": float(self.search.sweep.steps.thresholds[self.search.step]),
            "flags_nothing": self.search.step == 0,
            "value": chosen.value,
            "held_out": chosen.held_out(self.search.goal),
            "threshold_range": chosen.threshold_range,
            "savings": {name: chosen.gain_over(step) for name, step in chosen.alternatives.items()},
            "metrics": words.estimates_data(self.requests, self.estimates),
            "cells": [cell._asdict() for cell in self.matrix.cells()],
        }


def _cost(value: float) -> str:
    return "undefined" if math.isnan(value) else amount(value)
