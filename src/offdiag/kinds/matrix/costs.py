"""What a confusion matrix costs under a table of costs."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from offdiag.arrays import Array
from offdiag.errors import plural
from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.kinds.matrix.analysis import Classification
from offdiag.labels.costs import CostTable
from offdiag.metrics.metric import metric
from offdiag.metrics.request import Request
from offdiag.metrics.statistics import Matrix
from offdiag.sources.spellings import Label


class CostlyCell(NamedTuple):
    """A cell of the matrix whose `count` items cost `each`, and `total` in all."""

    actual: Label
    predicted: Label
    count: float  # type: ignore[assignment]
    each: float
    total: float


@dataclass(frozen=True)
class Cost:
    """What a matrix costs: in `total`, `per_item` with an interval, and by `cells`."""

    total: float
    per_item: Estimate
    cells: tuple[CostlyCell, ...]
    """Every cell that costs something, the most first."""


def cost_of(analysis: Classification, table: CostTable, confidence: Confidence | None) -> Cost:
    labels, index, cells = analysis.classes.labels, analysis.classes.index, analysis.cells()
    prices = table.dense(labels, labels, needed=lambda: analysis.dense() > 0)

    @metric(bounds=(0, float(prices.max(initial=0))), best=0)
    def cost_per_item(m: Matrix) -> Array:
        return np.asarray((m.counts * prices[m.rows, m.columns]).sum(axis=-1) / m.n)

    priced = ((cell, float(prices[index[cell.actual], index[cell.predicted]])) for cell in cells)
    costly = sorted(
        (CostlyCell(*cell, each, cell.count * each) for cell, each in priced if each), key=lambda c: -c.total
    )
    occurs = analysis.matrix.actual > 0
    unlisted = int((np.isnan(table.listed(labels, labels)) & occurs[:, None] & occurs).sum()) if confidence else 0
    (per_item,) = analysis.estimates([Request(cost_per_item)], None if unlisted else confidence)
    if unlisted:  # new items may bring one, and what it would cost is not known
        per_item = replace(
            per_item, reason=f"no interval: the table has no cost for {plural(unlisted, 'possible error')}"
        )
    return Cost(float(sum(cell.total for cell in costly)), per_item, tuple(costly))
