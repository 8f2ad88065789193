"""What is derived from a score for each label, where an item has any number of them."""

from dataclasses import replace
from functools import cached_property
from typing import cast

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.class_scores import Column
from offdiag.counting.keys import Key
from offdiag.counting.precision import rounded
from offdiag.counting.tally import Tally
from offdiag.counting.values import LabelLists, Scores
from offdiag.errors import InputError
from offdiag.intervals.analysis import Route
from offdiag.intervals.clumps import independent_sizes
from offdiag.intervals.design import Design
from offdiag.intervals.estimate import Confidence, Ends
from offdiag.intervals.estimator import labelled
from offdiag.intervals.pulls import spread_of_pulls
from offdiag.kinds.class_scores.columns import TWO_SIDES, ScoredColumns, pulls_of
from offdiag.kinds.scores import delong
from offdiag.labels.counted import Counted
from offdiag.metrics.curves import Curve
from offdiag.metrics.forecasts import Events, Forecasts
from offdiag.metrics.metric import OfItems, Outcome
from offdiag.metrics.request import Request


class ScoredLabels(ScoredColumns):
    share_one = False

    def _entries(self) -> tuple[Array, Array]:
        lists: LabelLists = self.tally.values["actual"]
        return lists.cells, lists.labels.codes

    def _with_scores(self, position: int, scores: Scores) -> Counted:
        keys = {"actual": Key(self.has(position).view(np.uint8), TWO_SIDES.levels)}
        found = self.counted.derived(Tally(keys, *self.tally.amounts, values={"score": scores}), TWO_SIDES)
        return replace(found, origin=replace(found.origin, guesses={}))

    def at(self, thresholds: Array) -> Counted:
        """The labels that are given from each one's threshold up."""
        scores = self.scaled.scores
        cells, codes = np.nonzero(self.scaled.table >= rounded(thresholds, scores.precision))
        given = LabelLists(len(self.tally), cells, Key(codes, self.classes.levels))
        sides = {"actual": self.tally.values["actual"], "predicted": given}
        return self.counted.derived(Tally({}, *self.tally.amounts, values=sides), self.classes)

    def route(self, request: Request) -> Route:
        if request.is_plain and request.metric.statistic in (Curve, Forecasts):
            name = request.metric.name
            raise InputError(f"With several labels, {name} needs a label or an average, as in 'macro_{name}'.")
        return super().route(request)

    @cached_property
    def _pooled(self) -> Column:
        """Every score as that of one label, item by item."""
        cells, labels = self._entries()
        return Column(self.scaled.table.ravel(), cells.astype(np.int64) * len(self.members) + labels)

    def _of_all(self, request: Request, squared: bool) -> Outcome:
        metric, width = request.metric, len(self.members)
        if metric.statistic not in (Curve, Forecasts):
            raise InputError(f"{request.name} does not apply to the scores of items with several labels.")
        if request.average != "micro":
            raise InputError(
                f"With several labels, {metric.name} takes a label, or a macro, micro or weighted average."
            )
        pooled, mass = self._pooled, self.mass
        if metric.statistic is Curve:
            return metric(Curve(*pooled.tally(None if mass is None else mass.repeat(width)).flagged))
        self.scaled.refuse_unless_probabilities()
        happened = np.zeros(len(pooled.scores), bool)
        happened[pooled.positives] = True
        cells = Tally({}, *(amount.repeat(width) for amount in self.tally.amounts))
        events = Events(pooled.scores.astype(float), happened, cells, self.scaled.are_logits, self.scaled.precision)
        found = cast(OfItems, metric.result(events))
        return replace(found, values=found.values.reshape(-1, width).mean(axis=1), mass=self.tally.mass)

    def why_undefined(self, request: Request, table: int) -> str | None:
        return "no label is had by some items and lacked by others" if self.n else "there are no items"

    def called(self, request: Request, mask: Array) -> str:
        return labelled("the label", "the labels", self.classes.labels, mask)

    def _independent_sizes(self, design: Design) -> Array:
        def smaller_side(position: int, column: Column) -> float:
            cells = self.tally.with_keys({"actual": Key(self.has(position).view(np.uint8), TWO_SIDES.levels)})
            return float(np.fmin.reduce(independent_sizes(cells, design.subjects, column.scores)))

        return np.array(self.each_column(smaller_side))

    def _by_delong(self, request: Request, design: Design, confidence: Confidence) -> Ends:
        if request.average != "micro":
            return super()._by_delong(request, design, confidence)
        auc, width = self.score(request), len(self.members)
        pull = pulls_of(self._pooled, self._mass_for(request).repeat(width), auc).reshape(-1, width).sum(axis=1)
        spread = spread_of_pulls(pull, self.tally, design, as_published=confidence.method == "delong")
        size = min(float(np.nansum(self._independent_sizes(design))), self.effective_size)
        return delong.auc_interval(auc, spread, size, design, confidence)
