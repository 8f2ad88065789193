"""What is derived from each class's scores against the rest, whether an item has one class or several."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import ClassVar, TypeVar, cast

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.class_scores import Column, by_columns
from offdiag.counting.scores import ScoreTally
from offdiag.counting.values import Scores
from offdiag.errors import InputError
from offdiag.intervals.analysis import OfEachClass, Route
from offdiag.intervals.design import Design
from offdiag.intervals.estimate import Confidence, Ends, Estimate
from offdiag.intervals.pulls import spread_of_pulls
from offdiag.kinds.class_scores.scales import Scaled
from offdiag.kinds.scores import delong
from offdiag.kinds.scores.analysis import Sweep
from offdiag.kinds.scores.sorted_scores import SortedScores
from offdiag.labels.classes import Classes
from offdiag.labels.counted import Counted
from offdiag.labels.scored import WRITTEN_AS, are_probabilities, no_probabilities
from offdiag.metrics.curves import Curve
from offdiag.metrics.evaluation import final_values
from offdiag.metrics.forecasts import Events, Forecasts, logistic
from offdiag.metrics.metric import Mean, OfItems, Outcome
from offdiag.metrics.request import Request

_Found = TypeVar("_Found")
TWO_SIDES = Classes.of([0, 1]).two_sides()
_RESULTS_KEPT = 16


class ScoredColumns(OfEachClass):
    usual_of_class = "roc_auc,average_precision"
    share_one: ClassVar[bool]
    """Whether an item has exactly one class."""

    @cached_property
    def scaled(self) -> Scaled:
        scores: Scores = self.tally.values["scores"].in_order_of(self.classes.labels)
        return Scaled(scores, self.counted.facts.get("scale"), self.counted.origin, self.share_one)

    @abstractmethod
    def _entries(self) -> tuple[Array, Array]:
        """The cell and the class of everything that is true."""

    @cached_property
    def members(self) -> list[Array]:
        """Each class's cells."""
        cells, classes = self._entries()
        edges = np.bincount(classes, minlength=len(self.classes.labels)).cumsum()
        return np.split(cells[classes.argsort(kind="stable")], edges[:-1])

    def has(self, position: int) -> Array:
        found = np.zeros(len(self.tally), bool)
        found[self.members[position]] = True
        return found

    def class_sizes(self) -> Array:
        return np.array([self.tally.mass[cells].sum() for cells in self.members])

    @property
    def mass(self) -> Array | None:
        """None if each cell is one item."""
        return None if self.tally.has_single_items and self.tally.weights is None else self.tally.mass.astype(float)

    def each_column(
        self, work: Callable[[int, Column], _Found], total: Callable[[list[_Found]], list[_Found]] = list
    ) -> list[_Found]:
        """Some work on each class. `total` may add up what a few of them give."""
        scaled, members = self.scaled, self.members
        scaled.ranking(scaled.table[:, 0])  # so that the threads share what that needs

        def on_block(positions: range, block: Array) -> list[_Found]:
            return total(
                [work(i, Column(scaled.ranking(row), members[i])) for i, row in zip(positions, block, strict=True)]
            )

        return [found for block in by_columns(on_block, scaled.table) for found in block]

    @cached_property
    def steps(self) -> list[ScoreTally]:
        mass = self.mass
        return self.each_column(lambda _, column: column.tally(mass))

    def short_sweep(self, position: int) -> Sweep:
        """It has the class's whole curve, but not every threshold, and nothing of the design."""
        return Sweep(Counted(SortedScores(self.steps[position], TWO_SIDES, "float64"), TWO_SIDES))

    @abstractmethod
    def _with_scores(self, position: int, scores: Scores) -> Counted:
        """One class against the rest, with a score for it."""

    def against_rest(self, position: int) -> Counted:
        """One class's scores. With a softmax's logits, they are its probabilities."""
        scaled = self.scaled
        column = scaled.ranking(scaled.table[:, position])
        if scaled.are_logits and self.share_one:
            chances = logistic(column)
            if (np.isfinite(column) & (abs(column) < 1e300) & (chances == ~self.has(position))).any():
                name = self.classes.labels[position]
                raise InputError(
                    f"Some probabilities of {name!r} are wrong, and so sure that they round to 0 or 1, where no "
                    f"threshold tells them apart. Ask the class scores for its metrics, as in 'roc_auc[{name}]'."
                )
            return self._with_scores(position, Scores(chances))
        counted = self._with_scores(position, Scores(column.copy(), scaled.scores.precision))
        told = {"scale": scaled.scale if scaled.scale != "probability" else None, WRITTEN_AS: scaled.written_as}
        return replace(counted, facts={**counted.facts, **{name: fact for name, fact in told.items() if fact}})

    def _sweep(self, position: int) -> Sweep:
        return Sweep(self._with_scores(position, Scores(self.scaled.ranking(self.scaled.table[:, position]))))

    def events_of(self, position: int) -> Events:
        scaled = self.scaled
        scores = scaled.forecast(scaled.table[:, position])
        if not (scaled.are_logits or are_probabilities(Scores(scores))):
            raise no_probabilities(*scaled.scores.extremes)
        return Events(scores, self.has(position), self.tally, scaled.are_logits, scaled.precision)

    def per_class(self, requests: Sequence[Request], confidence: Confidence | None) -> list[list[Estimate]]:
        is_plain = (
            self.design.is_simple
            and not self.design.is_weighted
            and not (confidence and confidence.method == "resample")
        )

        def of_class(request: Request, position: int) -> Estimate:
            if request.metric.statistic is Forecasts:
                return self.estimates([replace(request, label=self.classes.labels[position])], confidence)[0]
            is_quick = confidence is None or (is_plain and request.metric.is_concordance)
            return (self.short_sweep if is_quick else self._sweep)(position).estimates([request], confidence)[0]

        return [[of_class(request, position) for position in range(len(self.members))] for request in requests]

    def route(self, request: Request) -> Route:
        self.scaled.scores.intact()
        if request.metric.statistic is Curve and not request.average:
            return self._sweep(self.classes.position_for(request)), replace(request, label=None)
        return self, request

    def result(self, request: Request, *, squared: bool = False) -> Outcome:
        if request.metric.statistic is not Forecasts:
            return self._result(request, squared)
        if request not in self._means:
            if len(self._means) >= _RESULTS_KEPT:
                self._means.clear()
            self._means[request] = cast(OfItems, self._result(request, squared))
        return self._means[request]

    @cached_property
    def _means(self) -> dict[Request, OfItems]:
        """An interval needs each again, and each has a number for every cell."""
        return {}

    def _result(self, request: Request, squared: bool) -> Outcome:
        metric, of_probabilities = request.metric, request.metric.statistic is Forecasts
        if of_probabilities and request.label is not None:
            return metric.result(self.events_of(self.classes.position_for(request)))
        if request.average not in ("macro", "weighted") or not (of_probabilities or metric.statistic is Curve):
            return self._of_all(request, squared)
        shares = self.counts * (self.class_sizes() if request.average == "weighted" else 1)
        if not of_probabilities:
            return Mean(np.array([metric(Curve(*steps.flagged)) for steps in self.steps]), shares)
        with np.errstate(all="ignore"):
            counted = np.flatnonzero(shares).tolist() or [0]
            return OfItems.added((shares[i] / shares.sum(), self._of_class(request, i)) for i in counted)

    def _of_class(self, request: Request, position: int) -> OfItems:
        found = cast(OfItems, request.metric.result(self.events_of(position)))
        return replace(found, reason=found.reason and f"for {self.classes.labels[position]!r}, {found.reason}")

    @abstractmethod
    def _of_all(self, request: Request, squared: bool) -> Outcome:
        """A metric that is neither for one class nor a mean over classes."""

    @cached_property
    def counts(self) -> Array:
        """An ignored class keeps its scores, and has no weight in a mean."""
        ignored = self.counted.facts.get("ignored classes", ())
        return np.array([label not in ignored for label in self.classes.labels], float)

    def ends(self, requests: Sequence[Request], design: Design, confidence: Confidence) -> list[Ends]:
        areas = [request for request in requests if request.metric.is_concordance and confidence.method != "resample"]
        found = {request: self._by_delong(request, design, confidence) for request in areas}
        if rest := [request for request in requests if request not in found]:
            found.update(zip(rest, super().ends(rest, design, confidence), strict=True))
        return [found[request] for request in requests]

    def _mass_for(self, request: Request) -> Array:
        """What the cells weigh in the curves of a mean of AUCs."""
        return self.tally.mass.astype(float)

    @abstractmethod
    def _independent_sizes(self, design: Design) -> Array:
        """How many independent items each class's own are worth."""

    def _by_delong(self, request: Request, design: Design, confidence: Confidence) -> Ends:
        aucs, mass = cast(Mean, self.result(request)), self._mass_for(request)
        shares = ~np.isnan(aucs.values) * (1.0 if aucs.weights is None else aucs.weights)
        shares = shares / shares.sum()

        def pulls(position: int, column: Column) -> Array:
            return shares[position] * pulls_of(column, mass, aucs.values[position]) if shares[position] else mass * 0

        pull = np.sum(self.each_column(pulls, lambda some: [np.sum(some, axis=0)]), axis=0)
        pull *= np.divide(mass, self.tally.mass, out=np.zeros(len(pull)), where=self.tally.mass > 0)
        spread = spread_of_pulls(pull, self.tally, design, as_published=confidence.method == "delong")
        # An item counts in its own class's AUC, and about as much again in those of the others.
        counted = np.flatnonzero(shares)
        size = float((self._independent_sizes(design)[counted] / (2 * shares[counted])).min())
        return delong.auc_interval(float(final_values(request, aucs)), spread, size, design, confidence)


def pulls_of(column: Column, mass: Array, auc: float) -> Array:
    """How far each unit of a cell's weight moves the column's AUC."""
    steps = column.steps_of(column.scores)
    of_negatives, of_positives = delong.pulls(column.tally(mass, steps), auc)
    found = of_negatives[steps]
    found[column.positives] = of_positives[steps[column.positives]]
    return np.asarray(found)
