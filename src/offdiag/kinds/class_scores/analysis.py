"""What is derived from a score for each class, where an item has one of them."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.class_scores import by_rows, largest_places
from offdiag.counting.keys import Key, objects
from offdiag.counting.tally import Tally
from offdiag.counting.values import Scores
from offdiag.errors import InputError
from offdiag.intervals.clumps import independent_sizes
from offdiag.intervals.design import Design
from offdiag.kinds.class_scores.columns import ScoredColumns
from offdiag.labels.classes import IGNORED, Classes
from offdiag.labels.costs import CostTable
from offdiag.labels.counted import Counted
from offdiag.labels.scored import on_two_sides
from offdiag.metrics.curves import ClassCurves, Curve, Ranks
from offdiag.metrics.forecasts import Events, Forecasts
from offdiag.metrics.metric import Mean, OfItems, Outcome
from offdiag.metrics.request import Request


class ScoredClasses(ScoredColumns, ClassCurves):
    share_one = True

    @property
    def actual(self) -> Array:
        return self.tally.keys["actual"].codes

    def _entries(self) -> tuple[Array, Array]:
        return np.arange(len(self.actual)), self.actual

    @cached_property
    def ranks(self) -> Ranks:
        return Ranks(self.scaled.scores.numbers, self.actual, self.tally.mass.astype(float))

    @cached_property
    def likeliest(self) -> Array:
        return largest_places(self.scaled.table)

    def scores_of(self, classes: Array) -> Array:
        """Each cell's score for a class of its own."""
        return np.asarray(self.scaled.table[np.arange(len(classes)), classes])

    @cached_property
    def forecasts(self) -> "ClassForecasts":
        self.scaled.refuse_unless_probabilities()
        return ClassForecasts(self)

    def _with_scores(self, position: int, scores: Scores) -> Counted:
        classes = replace(self.classes, positive=self.classes.labels[position], chosen_positive=True)
        origin, counted = replace(self.counted.origin, totals=(), guesses={}), self.counted
        cells = self.tally.with_values({"score": scores})
        return on_two_sides(Counted(cells, classes, counted.set_aside, origin, counted.design_facts))

    def _of_all(self, request: Request, squared: bool) -> Outcome:
        metric = request.metric
        if metric.statistic is Curve or (metric.statistic is Forecasts and request.average):
            raise InputError(f"Class scores have macro and weighted averages, not a {request.average} one.")
        if metric.statistic not in (Ranks, ClassCurves, Forecasts):
            raise InputError(f"{request.name} is not a metric of class scores. For one of decisions, use decide().")
        request.refuse_class_or_average("for all classes")
        if metric.statistic is Ranks:
            return metric.result(
                replace(self.ranks, mass=self.tally.mass_squared.astype(float)) if squared else self.ranks
            )
        found = metric.result(self if metric.statistic is ClassCurves else self.forecasts)
        return replace(found, weights=self.counts) if isinstance(found, Mean) else found

    def why_undefined(self, request: Request, table: int) -> str | None:
        return self.ranks.degeneracy()

    @cached_property
    def _balanced_mass(self) -> Array:
        sizes = self.ranks.sizes
        return np.asarray(self.ranks.mass / np.where(sizes > 0, sizes, 1)[self.actual])

    @cached_property
    def _balanced_curves(self) -> list[Curve]:
        mass = self._balanced_mass
        return self.each_column(lambda _, column: Curve(*column.tally(mass).flagged))

    def balanced_curves(self) -> list[Curve]:
        return self._balanced_curves

    def _mass_for(self, request: Request) -> Array:
        return self._balanced_mass if request.metric.statistic is ClassCurves else self.ranks.mass

    def _independent_sizes(self, design: Design) -> Array:
        return independent_sizes(self.tally, design.subjects, self.scaled.ranking(self.scores_of(self.actual)))

    def decisions(self, costs: CostTable | None) -> tuple[Array, Classes]:
        """Each cell's decision as a position among the classes, to which a cost table may add actions."""
        if costs is None:
            self.scaled.scores.intact()
            return self.likeliest, self.classes
        self.scaled.refuse_unless_probabilities()
        classes = self.classes.with_outside(costs.other_actions(self.classes.labels))
        prices = costs.dense(self.classes.labels, classes.labels)

        def cheapest(rows: slice) -> Array:
            expected = self.scaled.probabilities(rows) @ prices
            # Costs that differ only by rounding are equal, and the first of equals is taken.
            return np.asarray((expected <= expected.min(axis=1, keepdims=True) * (1 + 1e-13)).argmax(axis=1))

        return by_rows(cheapest, self.scaled.table), classes

    def cost_surprise(self, costs: CostTable) -> tuple[OfItems, OfItems, float]:
        """What the decisions cost an item, what the probabilities expect them to, and by how much they expect that
        to vary: its standard error."""
        (decisions, classes), mass = self.decisions(costs), self.tally.mass
        prices = costs.dense(self.classes.labels, classes.labels)

        def moments(rows: slice) -> Array:
            chances, each = self.scaled.probabilities(rows), prices.T[decisions[rows]]
            return np.array([(chances * each**power).sum(axis=1) for power in (1, 2)])

        expected, squared = by_rows(moments, self.scaled.table)
        error = np.sqrt(np.maximum(squared - expected**2, 0) @ self.tally.mass_squared) / max(mass.sum(), 1e-300)
        return OfItems(prices[self.actual, decisions], mass), OfItems(expected, mass), float(error)

    def decided(self, costs: CostTable | None) -> Counted:
        """An ignored class can be decided on, which is a miss; it is no class of the matrix."""
        (decisions, scored), ignored = self.decisions(costs), self.counted.facts.get("ignored classes", ())
        kept = tuple(label for label in scored.proper if label not in ignored)
        declared = scored.declared and replace(scored.declared, values=kept)
        classes = Classes.of(kept, declared, scored.positive if scored.chosen_positive else None)
        names = [IGNORED if label in ignored else label for label in scored.labels]
        classes = classes.with_outside([*scored.others, *({IGNORED} & set(objects(names)[np.unique(decisions)]))])
        places = np.array([classes.index.get(name, 0) for name in names])
        keys = {
            "actual": Key(places[self.actual], classes.levels),
            "predicted": Key(places[decisions], classes.levels),
        }
        return self.counted.derived(Tally(keys, *self.tally.amounts), classes)


class ClassForecasts(Forecasts):
    """Two classes give what the positive one's probability does alone."""

    def __init__(self, scored: ScoredClasses) -> None:
        self.scored, self.scaled, self.cells = scored, scored.scaled, scored.tally
        self.is_binary = len(scored.classes.labels) == 2

    @property
    def positive(self) -> int:
        return int(self.scored.classes.positive != self.scored.classes.labels[0])

    def _events(self, classes: Array) -> Events:
        scores = self.scaled.forecast(self.scored.scores_of(classes))
        return Events(scores, classes == self.scored.actual, self.cells, self.scaled.are_logits, self.scaled.precision)

    @cached_property
    def top(self) -> Events:
        return self.scored.events_of(self.positive) if self.is_binary else self._events(self.scored.likeliest)

    def log_losses(self) -> Array:
        return self._events(self.scored.actual).log_losses()

    def squared_errors(self) -> Array:
        if self.is_binary:
            return self.top.squared_errors()

        def of_rows(rows: slice) -> Array:
            errors = self.scaled.probabilities(rows)
            errors[np.arange(len(errors)), self.scored.actual[rows]] -= 1
            return np.asarray(np.einsum("ij,ij->i", errors, errors))

        return by_rows(of_rows, self.scaled.table)

    def summed(self, part: Callable[[Events], OfItems]) -> OfItems:
        if self.is_binary:
            return part(self.top)
        return OfItems.added((1, part(self.scored.events_of(place))) for place in range(len(self.scored.members)))
