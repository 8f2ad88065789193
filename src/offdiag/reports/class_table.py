"""A row of metrics for each class or label, or for the worst of many."""

import math
from collections.abc import Sequence
from typing import Any

from offdiag.arrays import Array
from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.intervals.picked import weakest_of, worst_first
from offdiag.metrics.request import Request
from offdiag.render.document import Block, Maker, Section, Table
from offdiag.reports import interval_figures
from offdiag.reports.words import amount, as_name, decimal, interval_heading, meanings, span

_MOST_ROWS, _WORST_SHOWN, _MOST_ON_PAGE = 20, 10, 2000


def class_section(
    noun: str,
    names: Sequence[str],
    sizes: Array,
    requests: Sequence[Request],
    columns: Sequence[Sequence[Estimate]],
    confidence: Confidence | None,
) -> Section:
    """The first request ranks the rows, and has its interval shown."""
    first, *others = requests

    def blocks(most: int) -> list[Block]:
        order: Sequence[int] = range(len(names))
        if len(order) > _MOST_ROWS:
            by_size = (-sizes).argsort(kind="stable")  # of equally bad ones, the largest matter most
            order = by_size[worst_first(first.metric, [columns[0][i] for i in by_size])[:most]].tolist()
        rows = [
            [
                names[i],
                amount(float(sizes[i])),
                decimal(columns[0][i].value),
                span(columns[0][i]),
                *(decimal(c[i].value) for c in columns[1:]),
            ]
            for i in order
        ]
        header = [noun, "items", first.title, interval_heading(confidence), *(request.title for request in others)]
        table = Table(header, rows, "l" + "r" * (len(header) - 1), meanings=meanings(requests), sortable=True).pruned()
        if len(order) == len(names):
            return [table]
        picked = "Their intervals do not allow for being picked as the worst." if confidence else ""
        return [f"The {len(order):,} with the worst {first.title}, of {len(names):,}:", table, *filter(None, [picked])]

    plots: dict[str, Maker] = {
        "classes": lambda view: interval_figures.ranked(first, noun, names, columns[0], confidence, view)
    }
    return Section(blocks(_WORST_SHOWN), heading=f"Each {noun}", on_page=lambda: blocks(_MOST_ON_PAGE), figures=plots)


def weakest(
    noun: str,
    nouns: str,
    names: Sequence[str],
    request: Request,
    estimates: Sequence[Estimate],
    confidence: Confidence | None,
) -> list[Block]:
    order = worst_first(request.metric, estimates)[:1] if request.metric.best is not None else []
    chance = by_chance(nouns, request, names, estimates, confidence)
    lines: list[Block] = []
    for i in order:
        value, name = estimates[i].value, as_name(names[i])
        if (ties := sum(each.value == value for each in estimates)) > 1:
            told = f"{ties:,} {nouns} tie as the weakest, with {request.title} {decimal(value)}; one is {name}."
        else:
            told = f"The weakest {noun} is {name}, with {request.title} {decimal(value)}."
        lines.append(f"{told} {chance}".strip())
    return lines


def by_chance(
    nouns: str, request: Request, names: Sequence[Any], estimates: Sequence[Estimate], confidence: Confidence | None
) -> str:
    """A sentence on whether the worst of several is worse than chance would make it; empty if that is not known."""
    if confidence is None or request.metric.best is None or len(estimates) < 2:
        return ""
    found = weakest_of(names, estimates, request.metric, confidence)
    if math.isnan(found.low):
        return ""
    if found.stands_out:
        return "The worst lies further from the others than chance explains."
    return f"Chance alone could make one of {len(estimates):,} {nouns} look as bad as the worst."
