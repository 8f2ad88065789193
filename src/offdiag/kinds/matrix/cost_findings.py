"""The part of a report that says what the errors cost."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.kinds.matrix.costs import Cost
from offdiag.render.document import Block, Section, Table
from offdiag.reports import words
from offdiag.reports.findings import Requirable
from offdiag.reports.words import amount, decimal, percent

_CELLS_SHOWN = 5


@dataclass(frozen=True)
class CostFindings:
    cost: Cost
    called: Mapping[Any, str]
    confidence: Confidence | None

    def sections(self) -> list[Section]:
        cost, called = self.cost, self.called
        interval = f" ({words.interval_heading(self.confidence)} {span})" if (span := words.span(cost.per_item)) else ""
        blocks: list[Block] = [
            f"The total is {amount(cost.total)}, or {decimal(cost.per_item.value)} an item{interval}."
        ]
        if cost.per_item.reason:
            blocks.append(f"Note on the cost: {cost.per_item.reason}.")
        rows = [
            [called[c.actual], called[c.predicted], *map(amount, c[2:]), percent(c.total / cost.total)]
            for c in cost.cells[:_CELLS_SHOWN]
        ]
        if rows:
            blocks.append(Table(["actual", "predicted", "items", "each", "cost", "share"], rows, "llrrrr"))
        return [Section(blocks, "Cost")]

    def data(self) -> dict[str, Any]:
        metrics = words.estimates_data(("cost", "cost_per_item"), (_total(self.cost), self.cost.per_item))
        return {"metrics": metrics, "costliest": [cell._asdict() for cell in self.cost.cells]}


def _total(cost: Cost) -> Estimate:
    each = cost.per_item
    items = cost.total / each.value if each.value else math.nan
    return replace(each, value=cost.total, low=each.low * items, high=each.high * items)


def cost_figures(priced: Callable[[Confidence | None], Cost]) -> dict[str, Requirable]:
    """What a requirement can name in a report with costs."""
    return {
        "cost": lambda _, confidence: _total(priced(confidence)),
        "cost_per_item": lambda _, confidence: priced(confidence).per_item,
    }
