"""Everything that is derived from a score for each class."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.scores import ScoreTally
from offdiag.counting.tally import Key, Tally, objects
from offdiag.errors import InputError, listing
from offdiag.inference import delong
from offdiag.inference.binomial import binomial_interval
from offdiag.inference.coverage import answers_in
from offdiag.inference.estimate import Confidence, Estimate
from offdiag.inference.estimator import around
from offdiag.inference.row_groups import RowGroups
from offdiag.inference.sweep import Sweep
from offdiag.inputs.classes import IGNORED, Classes
from offdiag.inputs.costs import CostTable
from offdiag.inputs.labelled import Labelled
from offdiag.inputs.score_scales import SUM_TOLERANCE, ScoreScale, comparable, softmax
from offdiag.inputs.scored import ScoredRows
from offdiag.inputs.set_aside import SetAside
from offdiag.inputs.source import Origin
from offdiag.metrics.curves import Ranks
from offdiag.metrics.metric import Mean, Proportion, Result, values_of
from offdiag.metrics.request import Request


@dataclass(frozen=True, eq=False)
class ScoredClasses(RowGroups):
    rows: ScoredRows
    scale: ScoreScale | None = None

    @cached_property
    def compared(self) -> Ranks:
        """The ranks with scores that can be compared between items, as an AUC needs them."""
        return replace(self.ranks, scores=comparable(self.ranks.scores, self.scale))

    @property
    def left_out(self) -> SetAside:
        return self.rows.set_aside

    def answers(self) -> Tally:
        return answers_in(self.rows.amounts())

    @cached_property
    def ranks(self) -> Ranks:
        return Ranks(np.array(self.rows.scores, float), self.rows.positions(), self.rows.mass)

    @property
    def n(self) -> Any:
        total = float(self.rows.mass.sum())
        return int(total) if self.rows.weights is None else total

    @property
    def group_key(self) -> Key | None:
        return self.rows.keys.get("group")

    def of_rows(self, rows: Array, set_aside: SetAside) -> "ScoredClasses":
        part, origin = self.rows.take(rows), Origin(paths=self.rows.origin.paths)
        part = replace(part, keys={"actual": part.keys["actual"]}, set_aside=set_aside, origin=origin)
        return ScoredClasses(part, self.scale)

    def sweep(self, position: int) -> Sweep:
        """With logits, the thresholds are probabilities."""
        _ = self.compared
        scores = softmax(self.ranks.scores)[position] if self.scale == "logit" else self.rows.scores[position]
        return _against_rest(self.rows, position, scores)

    @cached_property
    def sweeps(self) -> list[Sweep]:
        whole = replace(self.rows, keys={"actual": self.rows.keys["actual"]})
        return [_against_rest(whole, position, scores) for position, scores in enumerate(self.compared.scores)]

    def decisions(self, costs: CostTable | None) -> tuple[Array, Classes]:
        """Each item's decision as a position among the classes, to which a cost table may add actions."""
        classes, scores = self.rows.classes, self.ranks.scores
        if costs is None:
            return scores.argmax(axis=0), classes
        scores = softmax(scores) if self.scale == "logit" else scores
        sums = scores.sum(axis=0)
        if len(sums) and (scores.min() < 0 or abs(sums - 1).max() > SUM_TOLERANCE):
            raise InputError(
                "Expected costs need probabilities, which are from 0 up and add up to 1 for each item. These add up "
                f"to between {sums.min():.4g} and {sums.max():.4g}. For logits, pass scale='logit' (--scale logit)."
            )
        classes = classes.with_outside(costs.other_actions(classes.labels))
        expected = costs.dense(self.rows.classes.labels, classes.labels).T @ scores
        # Costs that differ only by rounding are equal, and the first of equals is taken.
        return (expected <= expected.min(axis=0) * (1 + 1e-13)).argmax(axis=0), classes

    def decided(self, costs: CostTable | None) -> Labelled:
        """An ignored class can be decided on, which is a miss; it is no class of the matrix."""
        decisions, scored = self.decisions(costs)
        kept = tuple(label for label in scored.proper if label not in self.rows.ignored)
        declared = scored.declared and replace(scored.declared, values=kept)
        classes = Classes.of(kept, declared, scored.positive if scored.chosen_positive else None)
        names = [IGNORED if label in self.rows.ignored else label for label in scored.labels]
        missed = [IGNORED] if IGNORED in objects(names)[np.unique(decisions)] else []
        classes = classes.with_outside([*scored.others, *missed])
        places = np.array([classes.index.get(name, 0) for name in names])
        return self.rows.labelled(places[self.ranks.actual], places[decisions], classes)

    def _estimates(self, requests: Sequence[Request], confidence: Confidence | None) -> list[Estimate]:
        return [self._estimate(request, confidence) for request in requests]

    def _estimate(self, request: Request, confidence: Confidence | None) -> Estimate:
        takes = request.metric.takes
        if takes == "Curve":
            return (self._averaged if request.average else self._of_one_class)(request, confidence)
        if takes != "Ranks":
            raise InputError(f"{request.name} is not a metric of class scores. For one of decisions, use decide().")
        if request.label is not None or request.average:
            raise InputError(f"{request.metric.name} is for all classes, and takes neither a class nor an average.")
        result = request.metric.result(self._ranks_for(request))
        if not isinstance(result, Mean):
            return self._share(request, result, confidence)
        found = self._mean(request, result)
        if request.metric.name != "hand_till_auc":
            return found
        return self._with_delong(found, result, self.ranks.balanced_mass, confidence)

    def _ranks_for(self, request: Request) -> Ranks:
        """Top-k compares only the scores of one item, which every scale orders alike."""
        return self.ranks if request.metric.name == "top_k_accuracy" else self.compared

    def _of_one_class(self, request: Request, confidence: Confidence | None) -> Estimate:
        classes, name = self.rows.classes, request.metric.name
        label = classes.positive if request.label is None else request.label
        if label is None:
            raise InputError(
                f"{name} is for one class against the rest: ask for '{name}[{classes.labels[0]}]' or 'macro_{name}'."
            )
        sweep = self.sweeps[classes.position(label, typed=request.label_is_typed)]
        return sweep.estimates([replace(request, label=None)], confidence)[0]

    def _averaged(self, request: Request, confidence: Confidence | None) -> Estimate:
        if request.average not in ("macro", "weighted"):
            raise InputError(f"Class scores have macro and weighted averages, not a {request.average} one.")
        metric, weights = request.metric, self.ranks.sizes if request.average == "weighted" else None
        is_auc = metric.name == "roc_auc" and metric.arguments.get("max_fpr", 1) == 1
        each = [sweep.estimates([Request(metric)], None if is_auc else confidence)[0] for sweep in self.sweeps]
        values, lows, highs = np.array([(e.value, e.low, e.high) for e in each]).T
        found = self._mean(request, Mean(values, weights))
        if is_auc:
            return self._with_delong(found, Mean(values, weights), self.ranks.mass, confidence)
        if confidence is None or np.isnan(values).all():
            return found
        ends = (self._mean(request, Mean(end, weights)).value for end in (lows, highs))
        low, high = around(found.value, next(ends), next(ends), metric.bounds)
        return replace(found, low=float(low), high=float(high), method="mean of the classes' intervals")

    def _share(self, request: Request, result: Result, confidence: Confidence | None) -> Estimate:
        value = float(values_of(result))
        if math.isnan(value):
            return Estimate(value if request.undefined is None else request.undefined, reason=self.ranks.degeneracy())
        if not isinstance(result, Proportion):
            return Estimate(value, reason="no interval: it is neither a share nor an AUC" if confidence else None)
        found = Estimate(value, numerator=float(result.part), denominator=float(result.whole), counts_what=result.of)
        if confidence is None:
            return found
        weighted = self.rows.weights is not None
        squares = request.metric.result(replace(self._ranks_for(request), mass=self.rows.squares)) if weighted else None
        low, high = binomial_interval(result, squares if isinstance(squares, Proportion) else None, confidence)
        method = "exact" if confidence.method == "exact" else "wilson"
        return replace(found, low=float(low), high=float(high), method=method)

    def _mean(self, request: Request, mean: Mean) -> Estimate:
        undefined = np.isnan(mean.values)
        if undefined.all():
            return Estimate(
                math.nan if request.undefined is None else request.undefined, reason=self.ranks.degeneracy()
            )
        if request.undefined is not None:
            return Estimate(float(values_of(Mean(np.where(undefined, request.undefined, mean.values), mean.weights))))
        left_out = listing(compress(self.rows.classes.labels, undefined), 5)
        reason = f"leaves out {left_out}, where it is undefined" if undefined.any() else None
        return Estimate(float(values_of(mean)), reason=reason)

    def _with_delong(self, found: Estimate, aucs: Mean, mass: Array, confidence: Confidence | None) -> Estimate:
        """The interval of a mean of AUCs, which were taken with the items weighing `mass`."""
        ranks, squares, defined = self.compared, self.rows.squares, np.flatnonzero(~np.isnan(aucs.values))
        if confidence is None or not len(defined):
            return found
        shares = np.ones(len(defined)) if aucs.weights is None else aucs.weights[defined]
        shares, pull = shares / shares.sum(), np.zeros(len(mass))
        for position, share in zip(defined, shares, strict=True):
            scores, positive = ranks.scores[position], ranks.actual == position
            tally = ScoreTally.count(scores, positive, None, mass)
            pull += share * delong.row_pulls(tally, aucs.values[position], scores, positive)
        pull *= np.divide(mass, ranks.mass, out=np.zeros(len(pull)), where=ranks.mass > 0)
        variance = delong.stratified_variance(pull, ranks.mass, squares, ranks.actual, None)
        # An item counts in its own class's AUC, and about as much again in those of the others.
        sizes = ranks.sizes[defined] ** 2 / np.bincount(ranks.actual, squares)[defined]
        ends = delong.auc_interval(found.value, variance, float((sizes / (2 * shares)).min()), confidence)
        low, high = around(found.value, *ends, (0, 1))
        return replace(found, low=float(low), high=float(high), method="delong")


def _against_rest(rows: ScoredRows, position: int, scores: Array) -> Sweep:
    classes = replace(rows.classes, positive=rows.classes.labels[position], chosen_positive=True)
    return Sweep.of(replace(rows, classes=classes, scores=[scores]))
