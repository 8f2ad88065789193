"""Everything that is derived from one score for each item."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.scores import ScoreTally
from offdiag.counting.tally import Key, Tally, objects
from offdiag.errors import InputError
from offdiag.inference import binning, delong
from offdiag.inference.coverage import answers_in
from offdiag.inference.estimate import Confidence, Estimate
from offdiag.inference.estimator import around
from offdiag.inference.row_groups import RowGroups
from offdiag.inputs.bins import ROUNDING
from offdiag.inputs.classes import Classes
from offdiag.inputs.labelled import Labelled
from offdiag.inputs.scored import ScoredRows, at_threshold, checked_threshold, noting_threshold, two_sides
from offdiag.inputs.set_aside import SetAside
from offdiag.inputs.source import Origin
from offdiag.metrics.curves import Curve
from offdiag.metrics.evaluation import final_values
from offdiag.metrics.metric import Metric
from offdiag.metrics.request import Request

RESAMPLED_STEPS = 1200
_DRAWS = 1000
_PRIOR = 0.3


@dataclass(frozen=True, eq=False)
class Sweep(RowGroups):
    tally: ScoreTally
    classes: Classes
    """Two, of which one is positive."""
    precision: str = "float64"
    """The dtype in which the scores came."""
    set_aside: SetAside = field(default=SetAside())
    origin: Origin = field(default=Origin())
    edges: Array | None = None
    """Those of the bins into which the scores were rounded down, which hides their order within each."""
    grouped_rows: ScoredRows | None = None

    @classmethod
    def of(cls, rows: ScoredRows, column: int = 0, edges: Array | None = None) -> "Sweep":
        classes, scores = two_sides(rows.classes), rows.scores[column]
        assert classes.positive is not None
        tally = ScoreTally.count(
            scores.astype(float, copy=False), rows.is_of(classes.positive), rows.counts, rows.weights
        )
        grouped = replace(rows, scores=[scores]).take(np.arange(len(scores))) if "group" in rows.keys else None
        return cls(tally, classes, scores.dtype.name, rows.set_aside, rows.origin, edges, grouped)

    @property
    def group_key(self) -> Key | None:
        return self.grouped_rows.keys["group"] if self.grouped_rows else None

    @property
    def left_out(self) -> SetAside:
        return self.set_aside

    def answers(self) -> Tally:
        rows, *weighted = self.tally.per_step().sum(axis=2)
        return answers_in(Tally({}, rows.astype(np.int64), *(() if self.tally.weighted is None else weighted)))

    def of_rows(self, rows: Array, set_aside: SetAside) -> "Sweep":
        assert self.grouped_rows
        part = self.grouped_rows.take(rows)
        part = replace(
            part, keys={"actual": part.keys["actual"]}, set_aside=set_aside, origin=Origin(paths=self.origin.paths)
        )
        return Sweep.of(part, edges=self.edges)

    @cached_property
    def curve(self) -> Curve:
        return Curve(*self.tally.flagged)

    @property
    def n(self) -> Any:
        return self.tally.rows if self.tally.weighted is None else float(self.tally.flagged[:, -1].sum())

    @property
    def are_probabilities(self) -> bool:
        """A little past 1 is allowed for: sums of rounded probabilities get there."""
        scores = self.tally.thresholds[1:]
        return bool(len(scores) and scores[-1] >= 0 and scores[0] <= 1 + ROUNDING)

    @property
    def auc_error_bound(self) -> float:
        """Half the share of pairs that tie in a bin: their true order could be either."""
        if self.edges is None or self.curve.degeneracy():
            return 0.0
        negatives, positives = self.tally.per_step()[1]
        return float(negatives @ positives / (2 * self.curve.negatives * self.curve.positives))

    def step(self, threshold: float) -> int:
        return int(self.tally.step_of(checked_threshold(threshold, self.precision)))

    def short_threshold(self, step: int) -> float:
        """A step's threshold in six digits, or as few more as still give that step."""
        exact = float(self.tally.thresholds[step])
        for digits in range(6, 17) if self.edges is None else ():
            if self.step(rounded := float(f"{exact:.{digits}g}")) == step:
                return rounded
        return exact

    def knows(self, threshold: float) -> bool:
        """Whether the items that reach a threshold are known: not if it cuts through a bin that holds some."""
        if self.edges is None or threshold in (math.inf, -math.inf) or threshold in self.edges:
            return True
        lower_edge = np.append(-np.inf, self.edges)[self.edges.searchsorted(threshold, "right")]
        return bool(self.tally.thresholds[self.tally.step_of(lower_edge)] != lower_edge)

    def at(self, step: int, threshold: float) -> Labelled:
        if not self.knows(threshold):
            raise InputError(f"The threshold {threshold} lies inside a bin of the scores. Use one of the bins' edges.")
        if self.grouped_rows:
            return at_threshold(self.grouped_rows, threshold)
        if self.tally.weighted is None:
            flagged = self.tally.flagged[:, step]
            amounts = [np.append(self.tally.flagged[:, -1] - flagged, flagged).astype(np.int64)]
        else:
            rows, *rest = np.hstack(
                [part.sum(axis=2) for part in np.split(self.tally.weighted, [step + 1], axis=2)[::-1]]
            )
            amounts = [rows.astype(np.int64), *rest]
        flip, levels = int(self.classes.positive == self.classes.labels[0]), objects(self.classes.labels)
        keys = {
            "actual": Key(np.array([0, 1, 0, 1]) ^ flip, levels),
            "predicted": Key(np.array([0, 0, 1, 1]) ^ flip, levels),
        }
        return noting_threshold(Labelled(Tally(keys, *amounts), self.classes, self.set_aside, self.origin), threshold)

    def _estimates(self, requests: Sequence[Request], confidence: Confidence | None) -> list[Estimate]:
        return [self._estimate(request, confidence) for request in requests]

    def _estimate(self, request: Request, confidence: Confidence | None) -> Estimate:
        metric = request.metric
        if metric.takes != "Curve":
            hint = (
                f" Choose a threshold first, as in at(0.5).score('{metric.name}')."
                if metric.takes in ("Binary", "Matrix")
                else ""
            )
            raise InputError(f"{metric.name} is not a metric of one score over all its thresholds.{hint}")
        if request.label is not None or request.average:
            raise InputError(f"There is one score here, so {metric.name} takes neither a class nor an average.")
        value = float(final_values(replace(request, undefined=None), metric.result(self.curve)))
        if math.isnan(value):
            why = self.curve.degeneracy() or metric.undefined or "its formula divides by zero"
            return Estimate(value if request.undefined is None else request.undefined, reason=why)
        is_auc = metric.name == "roc_auc" and metric.arguments.get("max_fpr", 1) == 1
        least, most = binning.bounds_of(metric, self.curve, value) if self.edges is not None else (value, value)
        slack = max(value - least, most - value)
        reason = f"the scores are binned, so it may be off by up to {slack:.2g}" if slack > 1e-12 else None
        if confidence is None:
            return Estimate(value, reason=reason)
        if is_auc and confidence.method != "resample":
            smallest = float(delong.sizes(self.tally).min())
            low, high = delong.auc_interval(value, delong.variance(self.tally, value), smallest, confidence)
            method = "delong"
        else:
            low, high = value + self._resampled_changes(metric, confidence)
            method = "dirichlet"
        low, high = around(value, low - (value - least), high + (most - value), metric.bounds)
        return Estimate(value, float(low), float(high), method, reason)

    def _resampled_changes(self, metric: Metric, confidence: Confidence) -> Array:
        """How far below and above the value its interval ends."""
        coarse = self.tally.coarse(self.tally.spread_steps(RESAMPLED_STEPS))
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
