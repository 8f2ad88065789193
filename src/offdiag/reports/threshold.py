"""The report on one score: how well it ranks, and the threshold to use."""

import math
from collections.abc import Iterable, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from offdiag.errors import plural
from offdiag.inference import curves
from offdiag.inference.choice import Chosen
from offdiag.inference.classification import Classification
from offdiag.inference.estimate import Confidence, Estimate
from offdiag.inference.gates import Check, Requirement
from offdiag.inference.sweep import Sweep
from offdiag.inference.thresholds import NoThresholdError
from offdiag.metrics.request import IntoMetric, Request, requests_in
from offdiag.render.document import Block, Caution, Document, Maker, PageBlock, Section, Table, findings
from offdiag.reports import figures, words
from offdiag.reports.groups import GroupFindings, check_all
from offdiag.reports.matrix_table import matrix_blocks, matrix_figures
from offdiag.reports.metric_table import metric_table
from offdiag.reports.report import Report
from offdiag.reports.words import amount, decimal, joined, shown

if TYPE_CHECKING:
    from offdiag.render.figures import Figure, View

_OF_CURVE, _AT_THRESHOLD = "roc_auc,average_precision,equal_error_rate,ks", "recall,precision,false_positive_rate"
_OF_SWEEP = ("Curve", "Answers")
_POINTS_IN_DATA = 300
_SCALES = {"roc_auc": ", where 0.5 is guessing and 1 ranks every positive above every negative"}
_ALTERNATIVES = {"0.5": "0.5", "always": "always flag", "never": "never flag"}


def threshold_report(
    sweep: Sweep,
    goal: Request | None,
    requirements: Sequence[Requirement],
    metrics: IntoMetric | Iterable[IntoMetric] | None,
    confidence: Confidence | None,
) -> Report:
    asked = [] if metrics is None else requests_in(metrics)
    requests = [request for request in asked if request.metric.takes in _OF_SWEEP] or requests_in(_OF_CURVE)
    estimates = sweep.estimates(requests, confidence)
    gates = [requirement for requirement in requirements if requirement.request.metric.takes in _OF_SWEEP]
    limits = [requirement for requirement in requirements if requirement.request.metric.takes not in _OF_SWEEP]
    checks = check_all(sweep, gates, confidence)
    sections = [Section(_ranking(sweep, requests, estimates, confidence), heading="How well the scores rank")]
    choice = None
    try:
        searched = [limit for limit in limits if not limit.scope]
        chosen = Chosen.of(sweep, goal or Request.of("f1"), searched, confidence or Confidence())
    except NoThresholdError as error:
        sections.append(Section([Caution(error)], leads=True))
        checks += [Check(limit.text, False, math.nan, "no threshold meets the requirements") for limit in limits]
    else:
        choice = _ChoiceFindings(chosen, [r for r in asked if r.metric.takes not in _OF_SWEEP], confidence)
        sections += choice.sections(unasked=goal is None)
        checks += check_all(choice.matrix, limits, confidence)
    sections[:0] = Section(_context(sweep)), _pictures(sweep, choice.chosen if choice else None, confidence)
    sections.append(
        findings(lambda: [words.headline(requests[0], estimates[0], confidence, _SCALES.get(requests[0].name, ""))])
    )
    if groups := GroupFindings.if_any(sweep, requests, confidence, sweep.origin, asked=bool(asked)):
        sections += groups.sections()

    def data() -> dict[str, Any]:
        found = {kind: curves.points(sweep, kind, _POINTS_IN_DATA) for kind in curves.kinds_of(sweep)}
        return {
            "kind": "threshold_sweep",
            **words.source_data(sweep.origin, sweep.set_aside, confidence),
            "n": sweep.n,
            "labels": sweep.classes.labels,
            "positive": sweep.classes.positive,
            "metrics": words.estimates_data((request.name for request in requests), estimates),
            "choice": choice and choice.data(),
            **(groups.data() if groups else {}),
            "curves": {
                kind: {"thresholds": p.thresholds.tolist(), p.x_name: p.x.tolist(), p.y_name: p.y.tolist()}
                for kind, p in found.items()
            },
        }

    sizes = f"{plural(sweep.tally.rows, 'item')}, {plural(len(sweep.tally.thresholds) - 1, 'distinct score')}"
    title = f"Thresholds{words.of_origin(sweep.origin)}: {sizes}"
    return Report(Document(title, sections), data, checks, sweep.origin.paths)


def _pictures(sweep: Sweep, chosen: Chosen | None, confidence: Confidence | None) -> Section:
    swept = cache(lambda: figures.curves.Swept(sweep, chosen, confidence))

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


def _context(sweep: Sweep) -> list[Block]:
    lines = words.provenance(sweep.origin, sweep.set_aside, sweep.tally.rows)
    lines.append(f"The positive class is {shown(sweep.classes.positive)}; scores from the threshold up are flagged.")
    return [" ".join(lines)]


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
    def __init__(self, chosen: Chosen, requests: Sequence[Request], confidence: Confidence | None) -> None:
        self.chosen, self.confidence, self.search = chosen, confidence, chosen.search
        self.matrix = Classification.of(self.search.sweep.at(self.search.step, chosen.threshold))
        self.requests = requests or requests_in(_AT_THRESHOLD)
        self.estimates = self.matrix.estimates(self.requests, confidence)
        self.goal = "cost" if chosen.is_cost else self.search.goal.title
        self.write = _cost if chosen.is_cost else decimal

    def sections(self, *, unasked: bool) -> list[Section]:
        classes = self.matrix.classes
        names = [shown(label) for label in classes.labels]
        place = self.matrix.positive_position("The report")
        sides = {request.name: (names[place], names[1 - place]) for request in self.requests}
        table, notes = metric_table(self.requests, self.estimates, self.confidence, sides, {})
        advice = (
            ["F1 ignores what errors cost; give --fp-cost and --fn-cost (fp= and fn=) if you know."] if unasked else []
        )
        title = f"Confusion matrix at the threshold {words.threshold(self.chosen.threshold)}"
        plots = matrix_figures(self.matrix, {}, title)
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
            "threshold": float(self.search.sweep.tally.thresholds[self.search.step]),
            "flags_nothing": self.search.step == 0,
            "value": chosen.value,
            "held_out": chosen.held_out(self.search.goal),
            "threshold_range": chosen.threshold_range,
            "savings": {name: chosen.gain_over(step) for name, step in chosen.alternatives.items()},
            "metrics": words.estimates_data((request.name for request in self.requests), self.estimates),
            "cells": [cell._asdict() for cell in self.matrix.cells()],
        }


def _cost(value: float) -> str:
    return "undefined" if math.isnan(value) else amount(value)
