"""Everything that is derived from a score for each class."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import cast

import numpy as np

from offdiag.arrays import Array, sum_by
from offdiag.counting.keys import Key, objects
from offdiag.counting.scores import ScoreTally
from offdiag.counting.tally import Tally
from offdiag.counting.values import Scores
from offdiag.errors import InputError
from offdiag.intervals.analysis import OfEachClass, Route
from offdiag.intervals.clumps import independent_sizes
from offdiag.intervals.design import Design
from offdiag.intervals.estimate import Confidence, Ends, Estimate
from offdiag.kinds.class_scores.scales import SUM_TOLERANCE, comparable, softmax
from offdiag.kinds.scores import delong
from offdiag.kinds.scores.analysis import Sweep
from offdiag.labels.classes import IGNORED, Classes
from offdiag.labels.costs import CostTable
from offdiag.labels.counted import Counted
from offdiag.labels.scored import on_two_sides
from offdiag.metrics.curves import ClassCurves, Curve, Ranks
from offdiag.metrics.evaluation import final_values
from offdiag.metrics.metric import Mean, Outcome
from offdiag.metrics.request import Request


class ScoredClasses(OfEachClass):
    usual_of_class = "roc_auc,average_precision"

    @cached_property
    def _scores(self) -> Scores:
        scores: Scores = self.tally.values["scores"].in_order_of(self.classes.labels)
        return scores

    @cached_property
    def ranks(self) -> Ranks:
        return Ranks(self._scores.numbers, self.tally.keys["actual"].codes, self.tally.mass.astype(float))

    @cached_property
    def curves(self) -> ClassCurves:
        ranks = self.ranks
        scores = comparable(
            ranks.scores.astype(float, copy=False), self.counted.facts.get("scale"), self.counted.origin
        )
        return ClassCurves(scores, ranks.actual, ranks.mass)

    @property
    def _probabilities(self) -> Scores:
        return (
            Scores(softmax(self.ranks.scores.astype(float)))
            if self.counted.facts.get("scale") == "logit"
            else self._scores
        )

    def against_rest(self, position: int) -> Counted:
        """One class's scores. With logits, they are its probabilities."""
        _ = self.curves  # so that scores of an unknown scale are refused
        scores = self._probabilities
        return self._against_rest(position, Scores(scores.numbers[position], scores.precision))

    def _against_rest(self, position: int, scores: Scores) -> Counted:
        classes = replace(self.classes, positive=self.classes.labels[position], chosen_positive=True)
        origin = replace(self.counted.origin, totals=(), guesses={})
        return on_two_sides(
            Counted(
                self.tally.with_values({"score": scores}),
                classes,
                self.counted.set_aside,
                origin,
                self.counted.design_facts,
            )
        )

    @cached_property
    def sweeps(self) -> list[Sweep]:
        return [
            Sweep(self._against_rest(position, Scores(scores))) for position, scores in enumerate(self.curves.scores)
        ]

    def decisions(self, costs: CostTable | None) -> tuple[Array, Classes]:
        """Each cell's decision as a position among the classes, to which a cost table may add actions."""
        if costs is None:
            return self.ranks.scores.argmax(axis=0), self.classes
        scores = self._probabilities.numbers
        sums = scores.sum(axis=0)
        if len(sums) and (scores.min() < 0 or abs(sums - 1).max() > SUM_TOLERANCE):
            raise InputError(
                "Expected costs need probabilities, which are from 0 up and add up to 1 for each item. These add up "
                f"to between {sums.min():.4g} and {sums.max():.4g}. For logits, pass scale='logit' (--scale logit)."
            )
        classes = self.classes.with_outside(costs.other_actions(self.classes.labels))
        expected = costs.dense(self.classes.labels, classes.labels).T @ scores
        # Costs that differ only by rounding are equal, and the first of equals is taken.
        return (expected <= expected.min(axis=0) * (1 + 1e-13)).argmax(axis=0), classes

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
            "actual": Key(places[self.ranks.actual], classes.levels),
            "predicted": Key(places[decisions], classes.levels),
        }
        return self.counted.derived(Tally(keys, *self.tally.amounts), classes)

    def class_sizes(self) -> Array:
        return sum_by(self.ranks.actual, self.tally.mass, len(self.classes.labels))

    def per_class(self, requests: Sequence[Request], confidence: Confidence | None) -> list[list[Estimate]]:
        each = [sweep.estimates(requests, confidence) for sweep in self.sweeps]
        return [[found[place] for found in each] for place in range(len(requests))]

    def route(self, request: Request) -> Route:
        if request.metric.statistic is Curve and not request.average:
            return self.sweeps[self.classes.position_for(request)], replace(request, label=None)
        return self, request

    def result(self, request: Request, *, squared: bool = False) -> Outcome:
        """An ignored class keeps its scores, and has no weight in a mean."""
        found, ignored = self._over_all_classes(request, squared), self.counted.facts.get("ignored classes", ())
        if not (ignored and isinstance(found, Mean)):
            return found
        counts = np.array([label not in ignored for label in self.classes.labels], float)
        return replace(found, weights=counts if found.weights is None else found.weights * counts)

    def _over_all_classes(self, request: Request, squared: bool) -> Outcome:
        metric = request.metric
        if metric.statistic is Curve:
            if request.average not in ("macro", "weighted"):
                raise InputError(f"Class scores have macro and weighted averages, not a {request.average} one.")
            values = np.array([sweep.score(Request(metric)) for sweep in self.sweeps])
            return Mean(values, self.ranks.sizes if request.average == "weighted" else None)
        if not issubclass(metric.statistic, Ranks):
            raise InputError(f"{request.name} is not a metric of class scores. For one of decisions, use decide().")
        request.refuse_class_or_average("for all classes")
        ranks = self.curves if metric.statistic is ClassCurves else self.ranks
        return metric.result(replace(ranks, mass=self.tally.mass_squared.astype(float)) if squared else ranks)

    def why_undefined(self, request: Request, table: int) -> str | None:
        return self.ranks.degeneracy()

    def ends(self, requests: Sequence[Request], design: Design, confidence: Confidence) -> list[Ends]:
        areas = [request for request in requests if request.metric.is_concordance and confidence.method != "resample"]
        found = {request: self._by_delong(request, design, confidence) for request in areas}
        if rest := [request for request in requests if request not in found]:
            found.update(zip(rest, super().ends(rest, design, confidence), strict=True))
        return [found[request] for request in requests]

    def _by_delong(self, request: Request, design: Design, confidence: Confidence) -> Ends:
        """The interval of a mean of AUCs. In one over pairs of classes, the classes are weighted equally."""
        curves, aucs = self.curves, cast(Mean, self.result(request))
        mass = curves.mass if request.metric.statistic is Curve else curves.balanced_mass
        defined = np.flatnonzero(~np.isnan(aucs.values))
        shares = np.ones(len(defined)) if aucs.weights is None else aucs.weights[defined]
        shares, pull = shares / shares.sum(), np.zeros(len(mass))
        for position, share in zip(defined, shares, strict=True):
            scores, positive = curves.scores[position], curves.actual == position
            steps = ScoreTally.count(scores, positive, None, mass)
            pull += share * delong.cell_pulls(steps, aucs.values[position], scores, positive)
        pull *= np.divide(mass, curves.mass, out=np.zeros(len(pull)), where=curves.mass > 0)
        # An item counts in its own class's AUC, and about as much again in those of the others.
        sizes = independent_sizes(self.tally, design.subjects, curves.scores[curves.actual, np.arange(len(mass))])[
            defined
        ]
        spread = delong.spread_of(pull, self.tally, design, as_published=confidence.method == "delong")
        return delong.auc_interval(
            float(final_values(request, aucs)), spread, float((sizes / (2 * shares)).min()), design, confidence
        )
