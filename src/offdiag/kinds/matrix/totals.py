"""How large each actual class is in all that a sample stands for."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

from offdiag.errors import InputError
from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.kinds.matrix.analysis import Classification
from offdiag.kinds.matrix.unanswered import with_the_unanswered
from offdiag.metrics.request import Request
from offdiag.render.document import Section, Table
from offdiag.reports import words
from offdiag.sources.spellings import Label

_MOST_SHOWN = 20


def totals_of(analysis: Classification, unit: float, confidence: Confidence | None) -> dict[Label, Estimate]:
    """Where the size of the whole is known, a total is a share of it. That of a group or a part is estimated too."""
    if not (isinstance(unit, Real) and 0 < unit < math.inf):
        raise InputError(f"unit is what one item measures, such as its area, and must be above 0, not {unit!r}.")
    strata = analysis.design.strata
    counted = with_the_unanswered(analysis.counted, by_any_model=True)
    analysis = analysis.on(replace(counted, facts=counted.design_facts))  # a background has a size too
    is_known = strata is None or math.isclose(analysis.n, strata.sizes.sum())
    (estimates,) = analysis.per_class([Request.of("prevalence" if is_known else "actual_positives")], confidence)
    scale = unit * (analysis.n if is_known else 1)
    return {
        label: Estimate(found.value * scale, found.low * scale, found.high * scale, found.method, found.reason)
        for label, found in zip(analysis.listed_classes, estimates, strict=True)
    }


@dataclass
class TotalFindings:
    totals: Mapping[Label, Estimate]
    called: Mapping[Label, str]
    unit: float | None
    confidence: Confidence | None

    def sections(self) -> list[Section]:
        largest = sorted(self.totals, key=lambda label: -self.totals[label].value)[:_MOST_SHOWN]
        rows = [[self._name(label), *_cells(found)] for label, found in self.totals.items() if label in largest]
        table = Table(["class", "total", words.interval_heading(self.confidence)], rows, "lrr").pruned()
        what = "each actual class" if len(rows) == len(self.totals) else f"the {len(rows)} largest actual classes"
        return [
            Section([table], f"The estimated size of {what}" + (f", at {self.unit:g} an item" if self.unit else ""))
        ]

    def _name(self, label: Label) -> str:
        """A class of which no item was answered is not among those of the matrix."""
        return self.called[label] if label in self.called else words.shown(label)

    def data(self) -> dict[str, Any]:
        return {
            "totals": [
                {"label": label, "metrics": {"total": words.estimate_data(found)}}
                for label, found in self.totals.items()
            ]
        }


def _cells(found: Estimate) -> list[str]:
    value, low, high = (
        f"{each:,.0f}" if found.value >= 100 else f"{each:.3g}" for each in (found.value, found.low, found.high)
    )
    return [value, "" if math.isnan(found.low) else f"{low} to {high}"]
