"""The part of a report that breaks results down by group."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from offdiag.errors import plural
from offdiag.intervals.analysis import Analysis
from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.intervals.gaps import Gap, gap, summary_of
from offdiag.intervals.picked import worst_first
from offdiag.labels.counted import Counted
from offdiag.labels.merging import column_names
from offdiag.metrics.request import Request
from offdiag.render.document import Block, PageBlock, Section, Table, findings
from offdiag.render.figures import Figure, View
from offdiag.reports import interval_figures, words
from offdiag.reports.class_table import by_chance
from offdiag.reports.words import amount, decimal, shown

MOST_GROUP_ROWS, _WORST_SHOWN, _MOST_DRAWN, _MOST_ON_PAGE = 15, 10, 50, 2000

_FAIRNESS_MEANS = {
    "demographic_parity": "gap in the share predicted positive",
    "equal_opportunity": "gap in recall",
    "equalised_odds": "larger gap of recall and false positive rate",
}


@dataclass
class GroupFindings:
    """Each group's estimates, the largest gap between them and, for a positive class, the measures of fairness."""

    analysis: Analysis
    requests: Sequence[Request]
    confidence: Confidence | None
    fair: Mapping[str, Gap] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.estimates = self.analysis.per_group(self.requests, self.confidence)
        self.gaps = [
            gap(self.analysis, r, self.confidence, estimates=e)
            for r, e in zip(self.requests, self.estimates, strict=True)
        ]
        self.names, self.sizes = self.analysis.counted.group_names, self.analysis.group_sizes().tolist()
        self.called = words.group_names(self.names)
        self.column = group_heading(self.analysis.counted)

    def sections(self) -> list[Section]:
        sections = [self._metric(*found) for found in zip(self.requests, self.estimates, self.gaps, strict=True)]
        lead = f"By {self.column}, on {self.requests[0].title}"
        sections.append(findings(lambda: [f"{lead}: t{self.gap_sentence(self.gaps[0])[1:]}"]))
        if self.fair:
            rows = [
                [
                    name.replace("_", " "),
                    decimal(found.value),
                    words.span(found),
                    _FAIRNESS_MEANS[name] if not math.isnan(found.value) else found.reason or "",
                ]
                for name, found in self.fair.items()
            ]
            table = Table(["measure", "value", words.interval_heading(self.confidence), ""], rows, "lrrl").pruned()
            sections.append(Section([table], "Fairness, where 0 is equal treatment"))
        return sections

    def order(self, place: int) -> list[int]:
        """The groups as they are listed for one of the metrics."""
        return worst_first(self.requests[place].metric, self.estimates[place])

    def table(self, request: Request, estimates: Sequence[Estimate], order: Sequence[int]) -> Table:
        rows = []
        for i in order:
            e = estimates[i]
            share = "" if e.denominator is None else f"{amount(e.numerator or 0)} of {amount(e.denominator)}"
            rows.append([self.called[i], amount(self.sizes[i]), decimal(e.value), words.span(e), share, e.reason or ""])
        size = "weight" if self.analysis.design.is_weighted else "items"
        header = [self.column, size, request.title, words.interval_heading(self.confidence), "", ""]
        return Table(header, rows, "lrrrrl", meanings=words.meanings([request]), sortable=True).pruned()

    def _metric(self, request: Request, estimates: Sequence[Estimate], widest: Gap) -> Section:
        order = worst_first(request.metric, estimates)
        ranking = "lowest first" if request.metric.best is None else "worst first"
        if len(order) > MOST_GROUP_ROWS:
            ranking, order = (
                f"{ranking}: {_WORST_SHOWN} of {plural(len(order), 'group')}",
                order[:_WORST_SHOWN],
            )
        blocks: list[Block] = [
            self.table(request, estimates, order),
            self.gap_sentence(widest),
            *self._about_all(request, estimates),
        ]

        def figure(view: "View") -> "Figure":
            (whole,) = self.analysis.estimates([request], None)
            about = request, self.column, self.called, estimates, self.confidence
            return interval_figures.ranked(*about, view, overall=None if request.metric.uses_size else whole.value)

        def on_page() -> list[PageBlock]:
            every = worst_first(request.metric, estimates)
            cut = [f"These are the first {_MOST_ON_PAGE:,} of {len(every):,}."] if len(every) > _MOST_ON_PAGE else []
            drawn = figure(View(most=len(every) if 2 < len(every) <= _MOST_DRAWN else None))
            return [*blocks[1:], drawn, self.table(request, estimates, every[:_MOST_ON_PAGE]), *cut]

        start = f"By {self.column}: {request.title}"
        return Section(blocks, f"{start}, {ranking}", start, on_page, figures={"groups": figure})

    def _about_all(self, request: Request, estimates: Sequence[Estimate]) -> list[Block]:
        mean, deviation, count = summary_of(estimates)
        if count < 3:
            return []
        text = f"The groups' mean is {decimal(mean)}, and their standard deviation {decimal(deviation)}."
        return [f"{text} {by_chance('groups', request, self.names, estimates, self.confidence)}".strip()]

    def gap_sentence(self, widest: Gap) -> str:
        if math.isnan(widest.value):
            return f"There is no gap to measure: {widest.reason}."
        metric = next(r.metric for r, each in zip(self.requests, self.gaps, strict=True) if each is widest)
        worse, better = (widest.highest, widest.lowest) if metric.lower_is_better else (widest.lowest, widest.highest)
        way = "worse" if metric.best in metric.bounds else "higher" if metric.lower_is_better else "lower"
        text = f"The largest gap is {decimal(widest.value)}: {shown(worse)} is {way} than {shown(better)}"
        if not math.isnan(widest.low):
            verdict = "more than chance explains" if widest.low > 0 else "which chance could explain"
            text += f" ({words.interval_heading(self.confidence)} {words.span(widest)}), {verdict}"
        return f"{text}; it {widest.reason}." if widest.reason else f"{text}."

    def data(self) -> dict[str, Any]:
        names = [request.name for request in self.requests]
        order = self.order(0)
        groups = [
            {
                "group": self.names[i],
                "n": self.sizes[i],
                "metrics": words.estimates_data(names, (e[i] for e in self.estimates)),
            }
            for i in order
        ]
        fair = {"fairness": words.estimates_data(self.fair, self.fair.values())} if self.fair else {}
        summaries = {name: summary_of(found)._asdict() for name, found in zip(names, self.estimates, strict=True)}
        return {"summaries": summaries, "gaps": words.estimates_data(names, self.gaps), **fair, "groups": groups}


def group_heading(counted: Counted) -> str:
    return ", ".join(map(shown, column_names(counted, "by"))) or "group"
