"""The part of a sweep's report that is about one choice of threshold. On a page it follows the slider and the costs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.intervals.requirements import Check, Requirement
from offdiag.kinds.matrix.analysis import Classification
from offdiag.kinds.matrix.figures import matrix_figures
from offdiag.kinds.matrix.printed import matrix_blocks
from offdiag.kinds.scores import figures
from offdiag.kinds.scores.choice import Chosen
from offdiag.metrics.request import Request, requests_in
from offdiag.render.document import Block, Live, Only, PageBlock, Section, Slot, Table
from offdiag.render.figures import Slider
from offdiag.reports import words
from offdiag.reports.checks import check
from offdiag.reports.metric_table import metric_table
from offdiag.reports.words import amount, decimal, joined


class ChoiceFindings:
    usual: ClassVar[str] = "recall,precision,false_positive_rate"
    on_slider: ClassVar[str] = "recall,precision,false_positive_rate,accuracy,f1"
    unpriced: ClassVar[str] = "F1 ignores what errors cost; give --fp-cost and --fn-cost (fp= and fn=) if you know."

    def __init__(
        self, chosen: Chosen, requests: Sequence[Request], confidence: Confidence | None, called: Mapping[Any, str]
    ) -> None:
        self.chosen, self.confidence, self.called = chosen, confidence, called
        self.search, self.sweep = chosen.search, chosen.search.sweep
        self.requests = requests or requests_in(self.usual)
        self.goal = "cost" if chosen.is_cost else self.search.goal.title
        self.write = _cost if chosen.is_cost else decimal

    @cached_property
    def matrix(self) -> Classification:
        return Classification(self.chosen.matrix(self.chosen.threshold))

    @cached_property
    def swept(self) -> figures.Swept:
        return figures.Swept(self.sweep, self.chosen, self.confidence)

    @cached_property
    def estimates(self) -> list[Estimate]:
        found = self.matrix.estimates(self.requests, self.confidence)
        if places := [place for place, request in enumerate(self.requests) if self.search.is_restated(request)]:
            restated = Classification(self.chosen.restated(self.matrix.counted))
            for place, each in zip(
                places, restated.estimates([self.requests[p] for p in places], self.confidence), strict=True
            ):
                found[place] = replace(each, numerator=None, denominator=None)
        return found

    def check(self, limit: Requirement) -> Check:
        """A limit is checked as the search judged it, on the threshold's own intervals."""
        counted = self.sweep.at(self.search.step, self.chosen.threshold)
        is_restated = self.search.is_restated(limit.request)
        return check(Classification(self.chosen.restated(counted) if is_restated else counted), limit, self.confidence)

    def _title(self, request: Request) -> str:
        return request.title + (
            f" at prevalence {self.search.prevalence:g}" if self.search.is_restated(request) else ""
        )

    def slider(self) -> Slider:
        shown = {self._title(request): request for request in requests_in(self.on_slider)}
        return self.swept.slider(shown, {r.name: r for r in self.requests if self.sweep.judges(r.metric)})

    def sections(self, *, unasked: bool) -> list[Section]:
        told = [self._verdict(), *self._trust(), *([self.unpriced] if unasked else ())]
        table, notes = self.metric_table()
        return [
            Section(told, leads=True, on_page=lambda: [*(Only("given", each) for each in told), *self._if_changed()]),
            Section(
                [self._alternatives()],
                heading="The chosen threshold beside the obvious ones",
                on_page=lambda: [Only("given", self._alternatives()), Only("repriced", self._repriced_alternatives())],
            ),
            self.matrix_section(),
            Section([table, *notes], heading="At the slider's threshold", on_page=lambda: self._live(table, notes)),
        ]

    def metric_table(self) -> tuple[Table, list[str]]:
        names, place = list(self.called.values()), self.matrix.classes.labels.index(self.matrix.classes.positive)
        sides = {request.name: (names[place], names[1 - place]) for request in self.requests}
        restated = {place: request for place, request in enumerate(self.requests) if self.search.is_restated(request)}
        table, notes = metric_table(self.requests, self.estimates, self.confidence, sides, {})
        rows = [[self._title(restated[i]), *row[1:]] if i in restated else row for i, row in enumerate(table.rows)]
        return replace(table, rows=rows), notes

    def matrix_section(self) -> Section:
        title = f"Confusion matrix at the threshold {words.threshold(self.chosen.threshold)}"
        place = self.matrix.classes.labels.index(self.matrix.classes.positive)
        blocks = matrix_blocks(self.matrix.dense(), list(self.called.values()), place)
        return Section(
            blocks, "At that threshold", on_page=tuple, figures=matrix_figures(self.matrix, self.called, title)
        )

    def _live(self, table: Table, notes: Sequence[str]) -> list[PageBlock]:
        rows = [[self._title(r), Live(Slot("shown", r.name))] for r in self.requests if self.sweep.judges(r.metric)]
        return [
            Only("start", table),
            *(Only("start", note) for note in notes),
            Only("changed", Table(["metric", "value"], rows, "lr")),
            *([Only("changed", "Intervals are shown for the report's own choice.")] if self.confidence else ()),
        ]

    @property
    def _limits(self) -> str:
        return f" with {joined(limit.text for limit in self.search.requirements)}" if self.search.requirements else ""

    def _verdict(self) -> str:
        start, prices = figures.advice(self.sweep, self.search.step), self.search.goal.metric.arguments
        if not self.chosen.is_cost:
            return f"{start}: it has the best {self.goal}{self._limits}, {decimal(self.chosen.value)}."
        return str(self._cheapest(start, _cost(self.chosen.value), prices["fp"], prices["fn"]))

    def _cheapest(self, start: str = "", total: str = "", fp: float | str = 1, fn: float | str = 1) -> Live:
        where = "" if self.search.prevalence is None else f", and {self.search.prevalence:g} of items are positive"
        return Live(
            Slot("chosen", "advice", start),
            f": it costs least{self._limits}, ",
            Slot("chosen", "cost", total),
            " in all, if ",
            *figures.prices_in_words(self.sweep, fp, fn),
            f"{where}.",
        )

    def _if_changed(self) -> list[PageBlock]:
        flatters = f"It is tuned on these {self.sweep.terms.items}, which flatters it; a new report says by how much."
        moved = Live("The slider is at ", Slot("shown", "threshold"), ", which is not the chosen threshold.")
        return [Only("repriced", self._cheapest()), Only("repriced", flatters), Only("moved", moved)]

    def _trust(self) -> list[Block]:
        chosen, lines = self.chosen, list[Block]()
        checked = {self.goal: self.search.goal} | {
            self._title(limit.request): limit.request for limit in self.search.requirements
        }
        expected = joined(
            f"{title} {(self.write if title == self.goal else decimal)(chosen.held_out(request))}"
            for title, request in checked.items()
        )
        if not math.isnan(chosen.held_out(self.search.goal)):
            lines.append(
                f"It was tuned on these {self.sweep.terms.items}; on as many new ones, expect {expected} "
                "(cross-validated)."
            )
        if self.confidence and not math.isnan((ends := chosen.threshold_range)[0]):
            low, high = ("infinity" if end == math.inf else f"{end:.4g}" for end in ends)
            lines.append(
                f"In {self.confidence.level:.0%} of resamples the chosen threshold lies between {low} and {high}."
            )
        return lines

    @property
    def _obvious(self) -> dict[str, int]:
        names = {"always": self.sweep.terms.every, "never": self.sweep.terms.never}
        return {names.get(name, name): step for name, step in self.chosen.alternatives.items()}

    def _alternatives(self) -> Table:
        chosen, rows = self.chosen, []
        steps = {f"{words.threshold(chosen.threshold)} (chosen)": self.search.step, **self._obvious}
        for place, (name, step) in enumerate(steps.items()):
            c, saving = chosen.counts(step), _cost(chosen.gain_over(step)) if chosen.is_cost and place else ""
            counts = map(amount, self.sweep.as_written(np.array([c.tp + c.fp, c.fp, c.fn])).tolist())
            rows.append([name, *counts, self.write(chosen.value_at(step)), saving])
        return Table(self._header(self.goal), rows, "lrrrrr").pruned()

    def _header(self, goal: str) -> list[str]:
        goal += "" if self.search.prevalence is None else f" at prevalence {self.search.prevalence:g}"
        return ["threshold", self.sweep.terms.flagged, *self.sweep.terms.errors, goal, "chosen saves"]

    def _repriced_alternatives(self) -> Table:
        keys, stops = ("flagged", "alarms", "misses", "cost", "saving"), self.swept.steps.tolist()
        first = [Live(Slot("chosen", "threshold"), " (chosen)"), *(Live(Slot("chosen", key)) for key in keys[:-1]), ""]
        rest = [[name, *(Live(Slot(stops.index(step), key)) for key in keys)] for name, step in self._obvious.items()]
        return Table(self._header("cost"), [first, *rest], "lrrrrr")

    def matrix_data(self) -> dict[str, Any]:
        return {"cells": [cell._asdict() for cell in self.matrix.cells()]}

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
            **({} if self.search.prevalence is None else {"prevalence": self.search.prevalence}),
            **self.matrix_data(),
        }


def _cost(value: float) -> str:
    return "undefined" if math.isnan(value) else amount(value)
