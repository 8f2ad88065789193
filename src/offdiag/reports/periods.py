"""The part of a report that follows a metric through periods, or through bins of a number."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from offdiag.intervals.analysis import Analysis
from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.intervals.trends import Trend, group_places, trend
from offdiag.labels.counted import EVERY, Counted
from offdiag.metrics.request import Request
from offdiag.render.document import Block, Section, findings
from offdiag.render.figures import Area, Line, Lines
from offdiag.reports import words
from offdiag.reports.groups import GroupFindings


@dataclass
class PeriodFindings(GroupFindings):
    def __post_init__(self) -> None:
        super().__post_init__()
        self.trends = [
            Trend(math.nan, reason="it grows with the number of items")
            if request.metric.uses_size
            else trend(self.analysis, request, self.confidence or Confidence(), found if self.confidence else None)
            for request, found in zip(self.requests, self.estimates, strict=True)
        ]

    def order(self, place: int) -> list[int]:
        return list(range(len(self.names)))

    def sections(self) -> list[Section]:
        every = self.analysis.counted.facts[EVERY]
        step, sections = every if isinstance(every, str) else f"{every:g}", []
        for place, (request, estimates, found) in enumerate(
            zip(self.requests, self.estimates, self.trends, strict=True)
        ):
            blocks: list[Block] = [
                self.table(request, estimates, self.order(0)),
                self._told(place),
            ]
            title = f"By {self.column}, every {step}: {request.title}"
            sections.append(
                Section(blocks, title, figures={"groups": partial(self._figure, request, estimates, found)})
            )
        return [*sections, findings(lambda: [self._told(0)])]

    def _told(self, place: int) -> str:
        """A line misses a step or a bad period, which the largest gap shows."""
        found, widest = self.trends[place], self.gaps[place]
        told = drift(self.requests[place].title, found, self.confidence)
        return (
            f"{told} {self.gap_sentence(widest)}" if widest.low > 0 and not is_clear(found, self.confidence) else told
        )

    def _figure(self, request: Request, estimates: Sequence[Estimate], found: Trend, _: object) -> Lines:
        x = group_places(self.analysis.counted)
        assert x is not None
        y, low, high = np.array([(each.value, each.low, each.high) for each in estimates]).T
        lines, has_ends = [Line(request.title, x, y)], ~np.isnan(low)
        if not math.isnan(found.value):
            ends = x[np.isfinite(y)][[0, -1]]
            lines.append(Line("trend", ends, np.array([found.start, found.end]), guide=True))
        areas = [Area(words.interval_heading(self.confidence), x[has_ends], low[has_ends], high[has_ends])] * bool(
            has_ends.any()
        )
        numbers = np.concatenate([y, low, high])
        numbers = numbers[np.isfinite(numbers)] if np.isfinite(numbers).any() else np.zeros(1)
        room = float(np.ptp(numbers)) * 0.06 or 0.05
        ticks = [
            (float(x[i]), str(self.names[i]))
            for i in sorted({*x.searchsorted(np.linspace(x[0], x[-1], 3)).clip(max=len(x) - 1).tolist()})
        ]
        title, x_range = f"{words.capital(request.title)} by {self.column}", (float(x[0]) - 0.5, float(x[-1]) + 0.5)
        y_range = float(numbers.min()) - room, float(numbers.max()) + room
        return Lines(
            title,
            "Each is named by its start.",
            (self.column, words.capital(request.title)),
            x_range,
            y_range,
            lines,
            areas=areas,
            x_ticks=ticks,
        )

    def data(self) -> dict[str, Any]:
        return {**super().data(), "trends": words.estimates_data(self.requests, self.trends)}


def is_clear(found: Trend, confidence: Confidence | None, family: int = 1) -> bool:
    return found.p_value * family < 1 - (confidence or Confidence()).level


def drift(title: str, found: Trend, confidence: Confidence | None) -> str:
    if math.isnan(found.value):
        return f"{words.capital(title)} has no trend to test: {found.reason}."
    line = f"from {words.decimal(found.start)} to {words.decimal(found.end)}"
    p_value = words.p_value(found.p_value)
    if not is_clear(found, confidence):
        return f"{words.capital(title)} shows no clear trend: a line {line} could be chance ({p_value})."
    way = "rises" if found.value > 0 else "falls"
    return f"{words.capital(title)} {way} by more than chance explains ({p_value}), on a line {line}."


def findings_by_group(analysis: Analysis, requests: Sequence[Request], confidence: Confidence | None) -> GroupFindings:
    return (PeriodFindings if has_periods(analysis.counted) else GroupFindings)(analysis, requests, confidence)


def has_periods(counted: Counted) -> bool:
    return EVERY in counted.facts and group_places(counted) is not None
