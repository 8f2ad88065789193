"""What a group opens to on a page: its own result, and its difference from the rest."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from offdiag.intervals.analysis import Analysis
from offdiag.intervals.estimate import Confidence
from offdiag.intervals.independent import differences
from offdiag.intervals.picked import worst_first
from offdiag.metrics.request import Request
from offdiag.metrics.statistics import Answers
from offdiag.render.document import Block, PageBlock, Panel, Table
from offdiag.reports import words

_Analysis = TypeVar("_Analysis", bound=Analysis)
_MOST_PANELS, _FEWEST_PANELS, _MOST_WORK, _METRICS_SHOWN = 200, 10, 20_000_000, 4


def group_panels(
    analysis: _Analysis,
    requests: Sequence[Request],
    confidence: Confidence | None,
    of_part: Callable[[_Analysis, _Analysis, str], Sequence[PageBlock]],
) -> list[PageBlock]:
    """Each takes a pass over the cells, so of very many groups the worst are taken."""
    names = words.group_names(analysis.counted.group_names)
    requests = [r for r in requests if not (r.metric.uses_size or r.metric.statistic is Answers)][:_METRICS_SHOWN]
    most = min(_MOST_PANELS, max(_FEWEST_PANELS, _MOST_WORK // max(len(analysis.tally), 1)))
    order: Sequence[int] = range(len(names))
    if len(names) > most and requests:
        order = worst_first(requests[0].metric, analysis.per_group(requests[:1], None)[0])
    panels: list[PageBlock] = []
    for place in order[:most]:
        part, rest = analysis.group(place), analysis.on(analysis.counted.without_group(place))
        table = (
            _beside(part, rest, requests, confidence, len(names) if len(names) > 2 else 1)
            if requests and len(names) > 1
            else []
        )
        panels.append(Panel(names[place], [*table, *of_part(part, rest, names[place])]))
    limit = f"The {most:,} worst of the {len(names):,} groups open to their own results; JSON and CSV have them all."
    return [limit, *panels] if len(names) > most else panels


def _beside(
    part: Analysis, rest: Analysis, requests: Sequence[Request], confidence: Confidence | None, family: int
) -> list[Block]:
    rows = []
    for request, own, other in zip(
        requests, *(each.estimates(requests, confidence) for each in (part, rest)), strict=True
    ):
        (change,) = differences([own], [other], request.metric, confidence, family)
        values = (words.decimal(each.value) for each in (own, other))
        rows.append([request.title, *values, words.decimal(change.value, signed=True), words.span(change, signed=True)])
    table = Table(["metric", "here", "the rest", "difference", words.interval_heading(confidence)], rows, "lrrrr")
    return [
        table.pruned(),
        *(
            [f"The intervals hold for all {family:,} groups at once."]
            if family > 1 and any(row[-1] for row in rows)
            else ()
        ),
    ]
