"""The catalogue in plain words: the listing, one metric's entry, and the whole reference."""

import math
from typing import Any

from offdiag.metrics.catalogue import catalogue
from offdiag.metrics.metric import Metric
from offdiag.metrics.request import IntoMetric, Request
from offdiag.render.document import Block, Document, Section, Table
from offdiag.reports.report import Report
from offdiag.reports.words import paragraphs


def explain(metric: IntoMetric | None = None, *, full: bool = False) -> Report:
    """What a metric means, with its formula and source; without a name, a list of them all.

    With `full`, the list holds every metric's whole entry.
    """
    if metric is not None:
        chosen = Request.of(metric).metric
        return Report(Document(chosen.name, [Section(_entry(chosen))]), lambda: _data(chosen))
    sections = [Section(["Names and aliases work in any case; `offdiag metrics NAME` explains one."])]
    for family, metrics in catalogue.families.items():
        listing = Table(["name", "meaning"], [[m.name, paragraphs(m)[0]] for m in metrics], "ll")
        sections.append(Section([listing], family))
    if full:
        sections += [Section(_entry(catalogue[name]), name) for name in sorted(catalogue)]
    document = Document(f"The {len(catalogue)} metrics of offdiag", sections)
    return Report(document, lambda: {"catalogue": [_data(metric) for metric in catalogue.values()]})


def _applies_to(metric: Metric) -> str:
    return "; and ".join(kind.applies_to for kind in metric.statistics)


def _number(value: float) -> str:
    return f"{value:.4g}".replace("inf", "infinity")


def _entry(metric: Metric) -> list[Block]:
    low, high = map(_number, metric.bounds)
    best = "it describes, and has no best value" if metric.best is None else f"best at {_number(metric.best)}"
    blocks: list[Block] = [*paragraphs(metric), f"Range: {low} to {high}; {best}."]
    if metric.aliases:
        blocks.append(f"Also called: {', '.join(metric.aliases)}.")
    blocks.append(f"For: {_applies_to(metric)}.")
    if metric.ordinal:
        blocks.append("It needs ordered classes: numbers, an ordered categorical, or labels= (--labels).")
    if metric.defaults:
        listed = ", ".join(
            f"{name}={'...' if value is None else _setting(value)}" for name, value in metric.defaults.items()
        )
        blocks.append(f"Parameters: {metric.name}({listed}).")
    for scale in metric.scales:
        steps = ", ".join(
            word if math.isinf(start) else f"{word} from {round(start, 6):g}" for start, word in scale.steps
        )
        blocks.append(f"Scale of {scale.source}: {steps}.")
    return blocks


def _setting(value: object) -> str:
    return _number(value) if isinstance(value, float) else str(value)


def _data(metric: Metric) -> dict[str, Any]:
    return {
        "name": metric.name,
        "aliases": metric.aliases,
        "description": paragraphs(metric),
        "bounds": metric.bounds,
        "best": metric.best,
        "applies_to": _applies_to(metric),
        "parameters": metric.defaults,
    }
