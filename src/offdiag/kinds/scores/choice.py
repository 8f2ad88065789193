"""A chosen threshold beside the obvious alternatives."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from offdiag.errors import InputError
from offdiag.intervals.estimate import Confidence
from offdiag.intervals.requirements import Requirement, requirements_in
from offdiag.kinds.scores.analysis import Sweep
from offdiag.kinds.scores.search import Search, at_each, at_prevalence, class_weights
from offdiag.kinds.scores.sorted_scores import are_positive
from offdiag.labels.counted import Counted
from offdiag.metrics.formulas.costs import cost, cost_at_prevalence
from offdiag.metrics.request import Request
from offdiag.metrics.statistics import Answers, Binary


def cost_request(fp: float | None, fn: float | None, prevalence: float | None) -> Request:
    if fp is None or fn is None or not (fp or fn):
        raise InputError("Give what a false alarm and a miss each cost, as fp= and fn= (--fp-cost and --fn-cost).")
    if prevalence is None:
        return Request.of("cost", fp=fp, fn=fn)
    return Request.of("cost_at_prevalence", fp=fp, fn=fn, prevalence=prevalence)


def constraints_in(require: str | Iterable[str], goal: Request) -> list[Requirement]:
    return requirements_in(require, scopes=(), shown=[goal])


@dataclass(frozen=True, eq=False)
class Chosen:
    search: Search
    requirements: Sequence[Requirement]
    """All that were given. One on coverage is the same at every threshold, so it is checked and not searched by."""

    @classmethod
    def of(cls, sweep: Sweep, goal: Request, requirements: list[Requirement], confidence: Confidence) -> "Chosen":
        chosen = cls(
            Search(
                sweep, goal, [each for each in requirements if each.request.metric.statistic is not Answers], confidence
            ),
            requirements,
        )
        _ = chosen.search.step  # so that an impossible requirement is refused here
        return chosen

    @property
    def is_cost(self) -> bool:
        return self.search.goal.metric.formula in (cost.formula, cost_at_prevalence.formula)

    @cached_property
    def threshold(self) -> float:
        """The threshold in as few digits as still give the same matrix."""
        return self.search.sweep.short_threshold(self.search.step)

    def counts(self, step: int) -> Binary:
        return self.search.sweep.curve.counts(np.array([step])).at(0)

    def value_at(self, step: int) -> float:
        return float(at_each(self.search.goal, self.counts(step)))

    @property
    def value(self) -> float:
        return self.value_at(self.search.step)

    @cached_property
    def alternatives(self) -> dict[str, int]:
        """The steps of the choices that need no search."""
        sweep = self.search.sweep
        half = {"0.5": sweep.step(0.5)} if sweep.are_probabilities and sweep.knows(0.5) else {}
        return {**half, "always": sweep.offered - 1, "never": 0}

    def gain_over(self, step: int) -> float:
        """How much better the chosen threshold is than that of a step."""
        return (self.value - self.value_at(step)) * (-1 if self.search.goal.metric.lower_is_better else 1) + 0.0

    @cached_property
    def threshold_range(self) -> tuple[float, float]:
        return self.search.threshold_range()

    @cached_property
    def held_out_counts(self) -> Binary:
        return self.search.held_out()

    def matrix(self, threshold: float) -> Counted:
        """The matrix at the choice, which knows that it was tuned. It is called by a threshold that gives it."""
        counted = self.search.sweep.at(self.search.step, threshold)
        return replace(counted, origin=replace(counted.origin, held_out=_HeldOut(self)))

    def restated(self, matrix: Counted) -> Counted:
        """The matrix at the choice, weighted to the stated prevalence."""
        tally, prevalence = matrix.tally, self.search.prevalence or 0
        sides = np.array(class_weights(self.counts(self.search.step), prevalence))
        weight = sides[are_positive(tally, matrix.classes) * 1]
        c = at_prevalence(self.held_out_counts, prevalence)
        return replace(
            matrix,
            cells=tally.with_amounts([tally.items, tally.mass * weight, tally.mass_squared * weight**2]),
            origin=replace(matrix.origin, held_out=tuple(map(float, (c.tp, c.fp, c.fn, c.tn)))),
        )

    def held_out(self, request: Request) -> float:
        return float(self.search.expected(request, self.held_out_counts))


@dataclass(frozen=True)
class _HeldOut:
    """A choice's cross-validated counts. They take as long as the search, so they wait until an interval needs them."""

    chosen: Chosen

    def __iter__(self) -> Iterator[float]:
        c = self.chosen.held_out_counts
        return map(float, (c.tp, c.fp, c.fn, c.tn))

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (list(self),)
