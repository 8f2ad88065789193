"""Searching the thresholds, and how far the result can be trusted."""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.scores import ScoreTally
from offdiag.counting.threads import in_parallel, parts
from offdiag.errors import InputError
from offdiag.intervals.binomial import binomial_interval
from offdiag.intervals.estimate import Confidence
from offdiag.intervals.requirements import Requirement
from offdiag.kinds.scores.analysis import RESAMPLED_STEPS, Sweep, redrawn
from offdiag.metrics.curves import Curve
from offdiag.metrics.evaluation import on_binary
from offdiag.metrics.formulas.costs import cost_at_prevalence
from offdiag.metrics.metric import Proportion, values_of
from offdiag.metrics.request import Request
from offdiag.metrics.statistics import Binary

_STEPS_AT_ONCE = 1 << 16
_TIE = 1e-13
_FOLDS, _REPEATS, _DRAWS = 10, 20, 1000

_Result = TypeVar("_Result")


class NoThresholdError(InputError):
    """No threshold meets the requirements."""


def at_each(request: Request, counts: Binary) -> Array:
    return values_of(on_binary(request.metric, counts))


@np.errstate(all="ignore")
def class_weights(c: Binary, prevalence: float) -> tuple[Array, Array]:
    """Those of a negative and of a positive item, under which as many items have that prevalence."""
    return c.n * (1 - prevalence) / (c.fp + c.tn), c.n * prevalence / (c.tp + c.fn)


def at_prevalence(c: Binary, prevalence: float) -> Binary:
    negative, positive = class_weights(c, prevalence)
    return Binary(c.tp * positive, c.fp * negative, c.fn * positive, c.tn * negative, c.size_per_count)


def checked(sweep: Sweep, request: Request) -> Request:
    if not sweep.judges(request.metric):
        raise InputError(f"{request.name} is not a metric of the matrix at one threshold.")
    if request.label is not None or request.average:
        raise InputError(f"Along a sweep, {request.metric.name} is for the positive class: drop the class or average.")
    return request


def along(sweep: Sweep, request: Request) -> Array:
    scale, request = _size_per_count(sweep), checked(sweep, request)
    pieces = _by_stretch(
        sweep, lambda steps: at_each(request, replace(sweep.curve.counts(steps), size_per_count=scale))
    )
    values = np.concatenate(pieces)
    return values if request.undefined is None else np.where(np.isnan(values), request.undefined, values)


def _size_per_count(sweep: Sweep) -> float:
    weighted = sweep.steps.weighted
    return 1.0 if weighted is None or not weighted[2].any() else float(weighted[1].sum() / weighted[2].sum())


def _by_stretch(sweep: Sweep, work: Callable[[slice], _Result]) -> list[_Result]:
    """In pieces that fit the cache, on threads."""

    def run(part: slice) -> list[_Result]:
        return [
            work(slice(i, min(i + _STEPS_AT_ONCE, part.stop))) for i in range(part.start, part.stop, _STEPS_AT_ONCE)
        ]

    return [result for results in in_parallel(run, parts(sweep.offered)) for result in results]


@dataclass(frozen=True)
class Search:
    """The best value of a metric among the thresholds that meet some requirements."""

    sweep: Sweep
    goal: Request
    requirements: Sequence[Requirement] = ()
    confidence: Confidence = Confidence()  # noqa: RUF009

    def __post_init__(self) -> None:
        metric = checked(self.sweep, self.goal).metric
        if self.prevalence is not None and not self.sweep.classes.labels:
            raise InputError("The share of pairs that match is set by the clusters. Leave prevalence= out.")
        for requirement in self.requirements:
            checked(self.sweep, requirement.request)
        if metric.best is None or metric.bounds[0] < metric.best < metric.bounds[1]:
            raise InputError(
                f"{metric.name} is not best at its highest or its lowest, so it cannot choose a threshold."
            )

    @property
    def prevalence(self) -> float | None:
        """The share of positives to expect in use, if the goal states one."""
        stated = self.goal.metric.arguments.get("prevalence")
        return None if stated is None or self.goal.metric.formula is not cost_at_prevalence.formula else float(stated)

    def is_restated(self, request: Request) -> bool:
        """Whether a metric is not that of these items, but the one to expect at the stated prevalence."""
        if self.prevalence is None or request.metric.formula is self.goal.metric.formula:
            return False
        example = Binary(*np.array([70.0, 20, 30, 180]))
        return not np.isclose(at_each(request, example), at_each(request, at_prevalence(example, 0.1)), 1e-9, 0)

    def expected(self, request: Request, counts: Binary) -> Array:
        """A metric at some thresholds, at the stated prevalence if there is one."""
        is_restated = self.prevalence is not None and self.is_restated(request)
        return at_each(request, at_prevalence(counts, self.prevalence or 0) if is_restated else counts)

    def _measured(self, requirement: Requirement, counts: Binary) -> Array:
        if not requirement.end:
            return self.expected(requirement.request, counts)
        if self.is_restated(requirement.request):
            raise InputError(f"{requirement.text!r}: at a stated prevalence, a search can require only the value.")
        share = on_binary(requirement.request.metric, counts)
        are_independent = (
            self.sweep.design.is_simple and self.sweep.classes.labels
        )  # pairs, which have no classes, are not
        if not isinstance(share, Proportion) or self.sweep.design.is_weighted or not are_independent:
            raise InputError(
                f"{requirement.text!r}: in a search, only an unweighted share of independent items has an interval."
            )
        return np.asarray(getattr(binomial_interval(share, None, self.confidence), requirement.end))

    def merit(self, counts: Binary) -> Array:
        """Higher is better; minus infinity where undefined or not allowed."""
        counts = replace(counts, size_per_count=self._size_per_count)
        merit = at_each(self.goal, counts)
        merit = np.fmax(-merit if self.goal.metric.lower_is_better else merit, -np.inf)
        if self.sweep.offered < len(self.sweep.steps.thresholds):
            merit[counts.tn + counts.fn == 0] = -np.inf
        for requirement in self.requirements:
            merit[~_holds(requirement, self._measured(requirement, counts))] = -np.inf
        return merit

    @cached_property
    def _size_per_count(self) -> float:
        return _size_per_count(self.sweep)

    @cached_property
    def step(self) -> int:
        curve = self.sweep.curve
        if reason := self.sweep.degeneracy():
            raise NoThresholdError(f"No threshold can be chosen, since {reason}.")

        def leaders(steps: slice) -> tuple[Array, Array]:
            merit = self.merit(curve.counts(steps))
            tied = np.flatnonzero(merit >= _tie_floor(merit.max()))
            tied = tied[: np.searchsorted(curve.fp[steps][tied], curve.fp[steps][tied[0]], "right")]
            return tied[-1:] + steps.start, merit[tied[-1:]]

        steps, merit = map(np.concatenate, zip(*_by_stretch(self.sweep, leaders), strict=True))
        if merit.max() == -np.inf:
            raise NoThresholdError(self._why_none())
        return int(steps[_choose(merit, curve.fp[steps], curve.tp[steps])])

    def _why_none(self) -> str:
        if not self.requirements:
            return f"No threshold is best: {self.goal.title} is undefined at every one."
        counts, reaches = self.sweep.curve.counts(slice(self.sweep.offered)), []
        for requirement in self.requirements:
            values = self._measured(requirement, counts)
            if not _holds(requirement, values).any() and not np.isnan(values).all():
                extreme, word = (np.nanmax, "highest") if ">" in requirement.comparison else (np.nanmin, "lowest")
                end = f"{requirement.end} end of " if requirement.end else ""
                reaches.append(f"the {word} {end}{requirement.request.title} at any threshold is {extreme(values):.6g}")
        asked = " and ".join(requirement.text for requirement in self.requirements)
        why = "; ".join(reaches) or f"none meets them all with {self.goal.title} defined"
        return f"No threshold gives {asked}: {why}."

    @cached_property
    def _coarse(self) -> ScoreTally:
        return self.sweep.steps.coarse(self.sweep.steps.spread_steps(RESAMPLED_STEPS, near=self.step))

    @cached_property
    def _by_block(self) -> Array | None:
        return self.sweep.mass_by_block(self._coarse.thresholds, self.confidence.seed)

    def threshold_range(self) -> tuple[float, float]:
        """Where the chosen threshold lies in the middle of the resamples in which there is one."""
        if self._by_block is None:
            draws = redrawn(self._coarse, self.confidence.seed, prior=0)
        elif len(self._by_block) < 2:
            return math.nan, math.nan
        else:
            shares = np.random.default_rng(self.confidence.seed).standard_exponential((_DRAWS, len(self._by_block)))
            draws = Curve(*(shares @ self._by_block[:, side].cumsum(axis=-1) for side in (0, 1)))
        merit = self.merit(draws.counts())
        chosen = self._coarse.thresholds[_choose(merit, draws.fp, draws.tp)[merit.max(axis=-1) > -np.inf]]
        if not len(chosen):
            return math.nan, math.nan
        low, high = np.quantile(chosen, [self.confidence.tail, 1 - self.confidence.tail], method="nearest")
        threshold = float(self.sweep.steps.thresholds[self.step])
        return min(float(low), threshold), max(float(high), threshold)

    def _folds(self) -> Array:
        """(folds, negative or positive, coarse steps) for each of several ways to deal the items or the subjects."""
        random = np.random.default_rng(self.confidence.seed)
        if self._by_block is not None:
            count = min(_FOLDS, len(self._by_block))
            fold = random.permuted(np.tile(np.arange(len(self._by_block)) % count, (_REPEATS, 1)), axis=1)
            members = (fold[:, None, :] == np.arange(count)[:, None]).reshape(-1, len(self._by_block))
            return np.tensordot(members, self._by_block, 1)
        items, mass, _ = self._coarse.per_step()
        dealt = random.multinomial(items.astype(np.int64), np.full(_FOLDS, 1 / _FOLDS), (_REPEATS, *items.shape))
        return np.asarray(np.moveaxis(dealt, -1, 1) * (mass / np.maximum(items, 1))).reshape(-1, *items.shape)

    def held_out(self) -> Binary:
        """The counts when each tenth of the items is decided by the threshold chosen on the rest, averaged."""
        folds, mass = self._folds(), self._coarse.per_step()[1]
        tested, trained = folds.cumsum(axis=-1), np.maximum(mass - folds, 0).cumsum(axis=-1)
        merit = self.merit(Curve(trained[:, 0], trained[:, 1]).counts())
        chosen = _choose(merit, trained[:, 0], trained[:, 1])
        usable = (merit.max(axis=-1) > -np.inf) & (trained[:, :, -1].sum(axis=1) > mass.sum() * 1e-12)
        flagged = np.take_along_axis(tested, chosen[:, None, None], -1)[usable, :, 0].sum(axis=0)
        totals = tested[usable, :, -1].sum(axis=0)
        with np.errstate(all="ignore"):
            (fp, tp), (tn, fn) = (side * mass.sum() / totals.sum() for side in (flagged, totals - flagged))
        return Binary(np.asarray(tp), np.asarray(fp), np.asarray(fn), np.asarray(tn))


def _holds(requirement: Requirement, values: Array) -> Array:
    """Whether values meet a requirement. As in a gate, what misses the limit only by rounding has reached it."""
    slack, limit = abs(requirement.limit) * 1e-14, requirement.limit
    compare, edge = {
        ">=": (operator.ge, limit - slack),
        ">": (operator.gt, limit + slack),
        "<=": (operator.le, limit + slack),
        "<": (operator.lt, limit - slack),
    }[requirement.comparison]
    return np.asarray(compare(values, edge))


def _tie_floor(best: Array) -> Array:
    return np.asarray(best * (1 - _TIE * np.sign(best)))


def _choose(merit: Array, fp: Array, tp: Array) -> Array:
    """The best step on the last axis. Ties go to the fewest false positives, the most true ones, then the highest."""
    tied = merit >= _tie_floor(merit.max(axis=-1, keepdims=True))
    tied &= fp == np.take_along_axis(fp, tied.argmax(axis=-1, keepdims=True), -1)
    return np.asarray(np.where(tied, tp, -1).argmax(axis=-1))
