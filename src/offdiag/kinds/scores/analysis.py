"""Everything that is derived from one score for each item."""

import math
from collections.abc import Sequence
from decimal import ROUND_FLOOR, ROUND_HALF_EVEN, Context
from functools import cached_property
from typing import NamedTuple

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.keys import Key
from offdiag.counting.precision import rounded
from offdiag.counting.scores import ScoreTally
from offdiag.counting.tally import Tally
from offdiag.errors import InputError
from offdiag.intervals.analysis import Analysis
from offdiag.intervals.blocks import blocks_of_subjects
from offdiag.intervals.clumps import independent_sizes
from offdiag.intervals.design import Design
from offdiag.intervals.estimate import Confidence, Ends
from offdiag.intervals.pulls import spread_of_pulls
from offdiag.intervals.spread import Spread
from offdiag.kinds.scores import binning, delong
from offdiag.kinds.scores.sorted_scores import SortedScores, are_positive
from offdiag.labels.counted import Counted
from offdiag.labels.scored import (
    WRITTEN_AS,
    are_probabilities,
    as_probabilities,
    at_threshold,
    checked_threshold,
    no_probabilities,
    noting_threshold,
)
from offdiag.metrics.curves import Curve
from offdiag.metrics.forecasts import Events, Forecasts
from offdiag.metrics.metric import Metric, Outcome
from offdiag.metrics.request import Request
from offdiag.options import ScoreScale
from offdiag.sources.bins import ROUNDING, Bins

RESAMPLED_STEPS = 1200
_DRAWS = 1000
_PRIOR = 0.3


class Terms(NamedTuple):
    """What a sweep's reports call things."""

    items: str = "items"
    flagged: str = "flagged"
    one_error: tuple[str, str] = ("a false alarm", "a miss")
    errors: tuple[str, str] = ("false alarms", "misses")
    none: str = "flag nothing"
    every: str = "always flag"
    never: str = "never flag"
    sides: tuple[str, str] | None = None
    """The negative and the positive side, if those are no classes."""


class Sweep(Analysis):
    """Its classes are two, of which one is positive."""

    terms, usual_goal = Terms(), "f1"

    @cached_property
    def _sorted(self) -> SortedScores:
        cells = self.counted.cells
        return cells if isinstance(cells, SortedScores) else SortedScores.of(self.tally, self.classes)

    @property
    def steps(self) -> ScoreTally:
        return self._sorted.steps

    @property
    def precision(self) -> str:
        return self._sorted.precision

    @property
    def offered(self) -> int:
        """How many of the steps a threshold can reach."""
        return len(self.steps.thresholds)

    def spread_steps(self, count: int) -> Array:
        return np.unique(np.minimum(self.steps.spread_steps(count), self.offered - 1))

    def judges(self, metric: Metric) -> bool:
        """Whether the four counts at a threshold give it."""
        return metric.is_of_classes

    def as_written(self, counts: Array) -> Array:
        """Some of its counts, as a report gives them."""
        return counts

    def degeneracy(self) -> str | None:
        return self.curve.degeneracy()

    def mass_by_block(self, thresholds: Array, seed: int) -> Array | None:
        """(blocks of subjects, negative or positive, some thresholds): the mass of each. None for independent items."""
        if self.design.subjects is None:
            return None
        (block, blocks), size = blocks_of_subjects(self.design.subjects, seed), len(thresholds)
        step = size - thresholds[::-1].searchsorted(self.tally.values["score"].numbers, "right")
        places = (2 * block + are_positive(self.tally, self.classes)) * size + np.minimum(step, size - 1)
        return np.bincount(places, self.tally.mass, blocks * 2 * size).reshape(blocks, 2, size)

    @cached_property
    def curve(self) -> Curve:
        return Curve(*self.steps.flagged)

    @cached_property
    def edges(self) -> Array | None:
        """The edges of the bins into which the scores were rounded down, which hides their order within each."""
        return Bins.of(self.counted.facts["bins"]).edges if "bins" in self.counted.facts else None

    @property
    def are_probabilities(self) -> bool:
        """A little past 1 is allowed for: sums of rounded probabilities get there."""
        scores = self.steps.thresholds[1:]
        is_inside = len(scores) and scores[-1] >= -ROUNDING and scores[0] <= 1 + ROUNDING
        return bool(is_inside) and self.scale != "logit"

    @property
    def scale(self) -> ScoreScale | None:
        return self.counted.facts.get("scale")

    @property
    def gives_probabilities(self) -> bool:
        """Whether a report judges them unasked."""
        return (
            self.edges is None
            and self.n > 0
            and (self.scale == "logit" or (self.are_probabilities and self.scale != "raw"))
        )

    @cached_property
    def events(self) -> Events:
        if self.edges is not None:
            raise InputError("Binned scores have lost their exact probabilities. Leave bins= (--bins) out.")
        scores, are_logits = self.tally.values["score"], self.scale == "logit"
        if written_as := self.counted.facts.get(WRITTEN_AS):
            return Events(
                as_probabilities(scores.numbers, written_as), are_positive(self.tally, self.classes), self.tally
            )
        if not (are_logits or are_probabilities(scores)):
            raise no_probabilities(*scores.extremes)
        numbers, positive = scores.numbers.astype(float, copy=False), are_positive(self.tally, self.classes)
        return Events(
            numbers, positive, self.tally, are_logits, "float64" if are_logits else scores.precision, self.steps
        )

    @property
    def auc_error_bound(self) -> float:
        """Half the share of pairs that tie in a bin: their true order could be either."""
        if self.edges is None or self.curve.degeneracy():
            return 0.0
        negatives, positives = self.steps.per_step()[1]
        return float(negatives @ positives / (2 * self.curve.negatives * self.curve.positives))

    def step(self, threshold: float) -> int:
        step = int(self.steps.step_of(float(rounded(checked_threshold(threshold), self.precision))))
        return min(step, self.offered - 1)

    def short_threshold(self, step: int) -> float:
        """A step's threshold in six digits, or as few more as still give that step."""
        exact = float(self.steps.thresholds[step])
        for digits in range(6, 17) if self.edges is None else ():
            for rounding in (ROUND_HALF_EVEN, ROUND_FLOOR):
                if self.step(short := float(Context(digits, rounding).create_decimal(exact))) == step:
                    return short
        return exact

    def knows(self, threshold: float) -> bool:
        """Whether the items that reach a threshold are known: not if it cuts through a bin that holds some."""
        if self.edges is None or threshold in (math.inf, -math.inf) or threshold in self.edges:
            return True
        lower_edge = np.append(-np.inf, self.edges)[self.edges.searchsorted(threshold, "right")]
        return bool(self.steps.thresholds[self.steps.step_of(lower_edge)] != lower_edge)

    def at(self, step: int, threshold: float) -> Counted:
        """The confusion matrix at a step, which is called by a threshold that gives it."""
        if not self.knows(threshold):
            raise InputError(f"The threshold {threshold} lies inside a bin of the scores. Use one of the bins' edges.")
        if isinstance(self.counted.cells, Tally):
            return at_threshold(self.counted, float(self.steps.thresholds[step]), threshold)
        if self.steps.weighted is None:
            flagged = self.steps.flagged[:, step]
            amounts = [np.append(self.steps.flagged[:, -1] - flagged, flagged).astype(np.int64)]
        else:
            items, *rest = np.hstack(
                [part.sum(axis=2) for part in np.split(self.steps.weighted, [step + 1], axis=2)[::-1]]
            )
            amounts = [items.astype(np.int64), *rest]
        flip, levels = int(self.classes.positive == self.classes.labels[0]), self.classes.levels
        keys = {
            "actual": Key(np.array([0, 1, 0, 1]) ^ flip, levels),
            "predicted": Key(np.array([0, 0, 1, 1]) ^ flip, levels),
        }
        return noting_threshold(self.counted.derived(Tally(keys, *amounts), self.classes), threshold)

    def result(self, request: Request, *, squared: bool = False) -> Outcome:
        metric = request.metric
        if metric.statistic not in (Curve, Forecasts):
            hint = f" Choose a threshold first, as in at(0.5).score('{metric.name}')." if metric.is_of_classes else ""
            raise InputError(f"{metric.name} is not a metric of one score over all its thresholds.{hint}")
        request.refuse_class_or_average("for the one score that there is")
        if metric not in self._values:
            self._values[metric] = metric(self.curve) if metric.statistic is Curve else metric.result(self.events)
        return self._values[metric]

    @cached_property
    def _values(self) -> dict[Metric, Outcome]:
        """A report asks for an area several times, and each would be a pass over every threshold."""
        return {}

    def why_undefined(self, request: Request, table: int) -> str | None:
        return self.degeneracy()

    def exact_range(self, request: Request, value: float) -> tuple[float, float] | None:
        return (
            None
            if self.edges is None or request.metric.statistic is not Curve
            else binning.bounds_of(request.metric, self.curve, value)
        )

    def pulls(self, auc: float) -> Array:
        """How far each unit of weight in each of the tally's cells moves the AUC."""
        scores = self.tally.values["score"].numbers.astype(float, copy=False)
        return delong.cell_pulls(self.steps, auc, scores, are_positive(self.tally, self.classes))

    def ends(self, requests: Sequence[Request], design: Design, confidence: Confidence) -> list[Ends]:
        found, can_draw = dict[Request, Ends](), design.subjects is None and confidence.method != "wald"
        for request in requests:
            value = self.score(request)
            if request.metric.is_concordance and confidence.method != "resample":
                found[request] = delong.auc_interval(
                    value, self._spread(value, design, confidence), self._size_beside_unseen, design, confidence
                )
            elif can_draw and request.metric.statistic is Curve:
                low, high = value + self._resampled_changes(request.metric, confidence)
                found[request] = Ends(low, high, "dirichlet")
        if rest := [request for request in requests if request not in found]:
            found.update(zip(rest, super().ends(rest, design, confidence), strict=True))
        return [found[request] for request in requests]

    @cached_property
    def effective_size(self) -> float:
        """That of the smaller class."""
        if self.design.subjects is None:
            return float(delong.sizes(self.steps).min())
        return float(np.nanmin(independent_sizes(self.tally, self.design.subjects, self.tally.values["score"].numbers)))

    @property
    def _size_beside_unseen(self) -> float:
        """An unseen item that ranks among the other class may weigh what those do, unless weights go by class alone."""
        if not self.design.is_weighted:
            return self.effective_size
        items, mass, squares = (each.sum(axis=1) for each in self.steps.per_step())
        if not mass.all() or np.allclose(mass**2, items * squares):
            return self.effective_size
        return min(self.effective_size, float((mass * (mass / squares)[::-1]).min()))

    def _spread(self, auc: float, design: Design, confidence: Confidence) -> Spread:
        if design.is_simple:
            return Spread(delong.variance(self.steps, auc))
        return spread_of_pulls(self.pulls(auc), self.tally, design, as_published=confidence.method == "delong")

    def _resampled_changes(self, metric: Metric, confidence: Confidence) -> Array:
        """How far below and above the value its interval ends."""
        coarse = self.steps.coarse(self.steps.spread_steps(RESAMPLED_STEPS))
        centre = metric(Curve(*coarse.flagged))
        changes = metric(redrawn(coarse, confidence.seed, _PRIOR)) - centre
        # Average precision and KS run high on few items. The draws run higher by as much again, so it counts twice.
        bias = np.nanmean(metric(redrawn(coarse, confidence.seed, 0, _DRAWS // 4))) - centre
        ends = np.nanquantile(changes, [confidence.tail, 1 - confidence.tail])
        return np.asarray(ends - 2 * np.array([max(bias, 0), min(bias, 0)]))


def redrawn(tally: ScoreTally, seed: int, prior: float, count: int = _DRAWS) -> Curve:
    """Dirichlet draws of a short curve. Each class gets `prior` imagined items, placed like the other class."""
    _, mass, squares = tally.per_step()
    with np.errstate(all="ignore"):
        of_class = np.nan_to_num(squares.sum(axis=1, keepdims=True) / mass.sum(axis=1, keepdims=True), nan=1)
        unit = np.where(mass > 0, squares / mass, of_class)
        shapes = mass / unit + prior * np.nan_to_num(mass / mass.sum(axis=1, keepdims=True))[::-1]
    draws = np.random.default_rng(seed).standard_gamma(shapes.round(6), (count, *shapes.shape)) * unit
    flagged = draws.cumsum(axis=-1)
    return Curve(flagged[:, 0], flagged[:, 1])
