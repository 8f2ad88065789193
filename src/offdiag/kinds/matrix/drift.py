"""Whether the errors moved over the periods, or only the mix of classes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from offdiag.arrays import Array, largest
from offdiag.intervals.estimate import Confidence
from offdiag.intervals.trends import Trend, fitted_trend, group_places
from offdiag.kinds.matrix.analysis import Classification
from offdiag.render.document import Section
from offdiag.reports import words
from offdiag.reports.periods import is_clear

_MOST_CLASSES = 30


class DriftFindings:
    """Each period's errors are set against those that its classes usually have (indirect standardisation)."""

    def __init__(self, analysis: Classification, called: Mapping[Any, str], confidence: Confidence | None) -> None:
        self.called, self.confidence, self.tally = called, confidence, analysis.tally
        self.places = group_places(analysis.counted)
        actual, mass = self.tally.keys["actual"].codes, self.tally.mass
        wrong, sizes = actual != self.tally.keys["predicted"].codes, np.bincount(actual, mass)
        usual = (np.bincount(actual, mass * wrong) / np.maximum(sizes, 1e-300))[actual]
        self.errors = self._trend(wrong - usual + np.average(wrong, weights=mass))
        commonest = [place for place in largest(sizes, _MOST_CLASSES).tolist() if sizes[place]]
        if len(commonest) == 2:  # the share of one is that of the other
            commonest = [max(commonest, key=lambda place: analysis.classes.labels[place] == analysis.classes.positive)]
        self.shares = {analysis.classes.labels[place]: self._trend(actual == place) for place in commonest}

    @np.errstate(all="ignore")
    def _trend(self, values: Array) -> Trend:
        """That of a mean over the items."""
        assert self.places is not None
        tally, groups, count = self.tally, self.tally.keys["group"].codes, len(self.places)
        sizes, squares = (np.bincount(groups, amount, count) for amount in (tally.mass, tally.mass_squared))
        means = np.bincount(groups, tally.mass * values, count) / sizes
        spread = np.average((values - np.average(values, weights=tally.mass)) ** 2, weights=tally.mass)
        worth = np.nan_to_num(sizes**2 / squares)
        variances = spread / worth if "cluster" not in tally.keys else np.full(count, np.nan)
        return fitted_trend(self.places, means, worth, variances, self.confidence or Confidence())

    def sections(self) -> list[Section]:
        if np.isnan(self.errors.value):
            return []
        line = (
            f"the error rate is on a line from {words.decimal(self.errors.start)} to {words.decimal(self.errors.end)}"
        )
        moved = "The errors moved" if is_clear(self.errors, self.confidence) else "The errors show no clear trend"
        shifts = sorted(
            ((found.p_value, self.called[label], found) for label, found in self.shares.items()),
            key=lambda each: each[0],
        )
        told = [
            f"{name} from {words.percent(max(found.start, 0))} to {words.percent(max(found.end, 0))}"
            for _, name, found in shifts
            if is_clear(found, self.confidence, len(shifts))
        ]
        mix = (
            f"The mix of classes moved, on a line for {words.joined(told, 3)}."
            if told
            else "The mix of classes shows no clear trend."
        )
        return [
            Section(
                [f"{moved}: at a fixed mix of classes, {line} ({words.p_value(self.errors.p_value)}). {mix}"],
                leads=True,
            )
        ]

    def data(self) -> dict[str, Any]:
        shares = [{"label": label, **words.estimate_data(found)} for label, found in self.shares.items()]
        return {"drift": {"error_rate_at_fixed_mix": words.estimate_data(self.errors), "shares": shares}}
