"""Everything that is derived from items with several labels."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from offdiag.arrays import Array, largest
from offdiag.counting.keys import Key
from offdiag.counting.tally import Tally
from offdiag.errors import InputError, plural
from offdiag.intervals.analysis import OfEachClass, Route
from offdiag.intervals.blocks import Blocks, affordable_blocks
from offdiag.intervals.cells import edited, reach_of, spread_without_blocks
from offdiag.intervals.clumps import usual_clump
from offdiag.intervals.design import Design
from offdiag.intervals.estimate import Confidence, Ends, Estimate
from offdiag.intervals.estimator import estimate, labelled
from offdiag.intervals.spread import Reach, interval, unseen_items
from offdiag.intervals.tables import Tables
from offdiag.intervals.unseen import change_without, only_predicted
from offdiag.kinds.matrix.analysis import Classification, on_every_class
from offdiag.kinds.multilabel.marks import Marks
from offdiag.labels.classes import Classes
from offdiag.labels.counted import Counted
from offdiag.labels.ordering import DRAWN_BY
from offdiag.metrics.evaluation import final_values, mean_over, on_binary
from offdiag.metrics.formulas.accuracy import accuracy
from offdiag.metrics.label_sets import FALSE_ALARM, MISS, LabelSets, SetCounter
from offdiag.metrics.metric import Mean, Outcome, values_of
from offdiag.metrics.request import Request
from offdiag.sources.spellings import Label

MOST_SUBSTITUTIONS = 200_000_000

_BITS = Classes.of([0, 1])


class Substitution(NamedTuple):
    """In `count` items, the label `missed` was left out while `instead` was wrongly given."""

    missed: Label
    instead: Label
    count: float  # type: ignore[assignment]


def evaluate_sets(request: Request, sets: LabelSets) -> Outcome:
    metric, labels = request.metric, sets.classes
    if metric.statistic is LabelSets:
        return metric.result(sets)
    if request.average == "micro":
        return values_of(on_binary(metric, labels.pooled()))
    if request.average == "samples":
        return mean_over(request, sets.items, sets.mass)
    return mean_over(request, labels, labels.tp + labels.fn if request.average == "weighted" else None)


class Multilabel(OfEachClass):
    def _counter_of(self, tally: Tally) -> SetCounter:
        actual, predicted = (
            (lists.cells, lists.labels.codes) for lists in (tally.values["actual"], tally.values["predicted"])
        )
        return SetCounter(actual, predicted, len(tally), len(self.classes.labels))

    @cached_property
    def _counter(self) -> SetCounter:
        return self._counter_of(self.tally)

    @cached_property
    def sets(self) -> LabelSets:
        def listed() -> LabelSets:
            return self._counter.statistics(self.tally.mass)

        if isinstance(marks := self.counted.cells, Marks):
            return LabelSets(marks.classes, lambda: listed().items, np.ones(marks.item_count))
        return listed()

    @cached_property
    def two_by_twos(self) -> list[Array]:
        """(labels, 4) as TN, FP, FN and TP: for the items, and perhaps the weights and their squares."""
        if not self.counted.is_weighted:
            return [self.sets.classes.as_matrix().counts.round().astype(np.int64)]
        items, *weighted = (
            self._counter.statistics(amount).classes.as_matrix().counts for amount in self.tally.amounts
        )
        return [items.round().astype(np.int64), *weighted]

    def of_label(self, position: int) -> Counted:
        """One label's own matrix, in which 1 means that an item has it."""
        keys = {}
        for role, lists in self.tally.values.items():
            keys[role] = Key(np.zeros(len(self.tally), np.uint8), _BITS.levels)
            keys[role].codes[lists.cells[lists.labels.codes == position]] = 1
        return self.counted.derived(Tally(keys, *self.tally.amounts), _BITS)

    def class_sizes(self) -> Array:
        return np.asarray(self.two_by_twos[self.counted.is_weighted][:, 2:].sum(axis=1))

    def per_class(self, requests: Sequence[Request], confidence: Confidence | None) -> list[list[Estimate]]:
        placed, (items, *weighted) = list(map(on_every_class, requests)), self.two_by_twos
        if confidence and not self.design.is_simple:
            each = (
                Classification(self.of_label(place)).estimates(list(map(_for_bit, requests)), confidence)
                for place in range(len(items))
            )
            return list(map(list, zip(*each, strict=True))) or [[] for _ in requests]
        mass, squares = weighted or (items, None)
        return estimate(Tables(np.arange(4), 2, mass, squares, np.arange(2.0)), placed, confidence)

    def route(self, request: Request) -> Route:
        if request.label is None or not request.metric.is_of_classes:
            return self, request
        return Classification(self.of_label(self.classes.position_for(request))).route(_for_bit(request))

    def result(self, request: Request, *, squared: bool = False) -> Outcome:
        metric = request.metric
        if not metric.is_of_classes and (metric.statistic is not LabelSets or not request.is_plain):
            raise InputError(f"{request.name} does not apply to items with several labels.")
        if metric.is_of_classes and not request.average:
            hint = " The share of items that are wholly right is exact_match." if metric == accuracy else ""
            raise InputError(
                f"With several labels, {metric.name} needs a label or an average, "
                f"as in 'micro_{metric.name}' or 'samples_{metric.name}'.{hint}"
            )
        return evaluate_sets(request, self._counter.statistics(self.tally.mass_squared) if squared else self.sets)

    def why_undefined(self, request: Request, table: int) -> str | None:
        return self.sets.classes.pooled().degeneracy() if self.n else "there are no items"

    def called(self, request: Request, mask: Array) -> str:
        if request.average == "samples":
            return plural(int(self.tally.items[mask].sum()), "item")
        return labelled("the label", "the labels", self.classes.labels, mask)

    def ends(self, requests: Sequence[Request], design: Design, confidence: Confidence) -> list[Ends]:
        """Whole items are left out, since one item's errors come together."""
        drawn_by = [
            role for role in DRAWN_BY if self.counted.has(role) and (role != "cluster" or design.subjects is not None)
        ]
        seen = self.tally.project("actual", "predicted", *drawn_by).distinct()
        counter, design = self._counter_of(seen), Design.of(seen, self.counted.facts)
        values, bounds = _values(requests, counter, seen.mass), [request.metric.bounds for request in requests]
        blocks = Blocks.dealt(seen, design, confidence.seed, affordable_blocks(len(counter.cell), 8_000_000))
        method, by_subject = design.jackknife_name, design.subjects is not None
        if blocks.count < 2:
            return [Ends(np.nan, np.nan, method)] * len(requests)
        copies = blocks.counts(np.arange(len(seen)), len(seen))
        spread = spread_without_blocks(
            partial(_values, requests, counter), values, bounds, copies, are_subjects=by_subject
        )
        items = counter.statistics(seen.mass).items
        clump = usual_clump(seen, items.fp + items.fn > 0) if by_subject else 1
        down, up = self._reach(requests, seen, values, unseen_items(confidence) * clump)
        for i, request in enumerate(requests):
            labels = self.sets.classes
            if request.average == "macro" and isinstance(mean := self.result(request), Mean):
                mask = only_predicted(labels.tp + labels.fn, labels.fp * seen.size_per_count / clump, confidence)
                down[0, i], up[0, i] = Reach(down[0, i], up[0, i]).at_least(change_without(mean, mask))
        return [
            interval(values[i], spread.at(i), Reach(down[0, i], up[0, i]), bounds[i], confidence, method)
            for i in range(len(requests))
        ]

    def _reach(self, requests: Sequence[Request], seen: Tally, values: Array, unseen: float) -> Reach:
        """How far the values go with a few items that hit, miss or wrongly give the rarest label."""
        c = self.sets.classes
        rarest = np.where(c.tp + c.fn > 0, c.tp + c.fn, np.inf).argmin()
        hit, false_alarm, miss = imagined = len(seen) + np.arange(3)
        actual, predicted = (
            (np.append(lists.cells, [hit, own]), np.append(lists.labels.codes, [rarest, rarest]))
            for lists, own in ((seen.values["actual"], miss), (seen.values["predicted"], false_alarm))
        )
        counter = SetCounter(actual, predicted, len(seen) + 3, len(self.classes.labels))
        amount, table = np.full(3, unseen / seen.size_per_count), np.zeros(3, np.int64)
        found = edited(
            partial(_values, requests, counter), np.append(seen.mass, np.zeros(3))[None], table, imagined, amount
        )
        return reach_of(found - values, table, 1)

    def substitutions(self, count: int | None) -> list[Substitution]:
        from scipy.sparse import csr_array

        counter, items, labels = self._counter, self.sets.items, self.classes.labels
        if items.fn @ items.fp > MOST_SUBSTITUTIONS:
            raise InputError(
                f"There are over {MOST_SUBSTITUTIONS:,} pairs of a missed and a wrong label, too many to list."
            )
        missed, wrong = (
            csr_array(
                (mass[counter.cell[chosen]], (counter.cell[chosen], counter.label[chosen])),
                shape=(len(mass), len(labels)),
            )
            for chosen, mass in (
                (counter.outcome == MISS, self.tally.mass),
                (counter.outcome == FALSE_ALARM, np.ones(len(self.tally), int)),
            )
        )
        pairs = (missed.T @ wrong).tocsr().sorted_indices().tocoo()
        return [
            Substitution(labels[pairs.row[i]], labels[pairs.col[i]], pairs.data[i].item())
            for i in largest(pairs.data, count)
        ]


def _values(requests: Sequence[Request], counter: SetCounter, mass: Array) -> Array:
    sets = counter.statistics(mass)
    return np.stack([final_values(request, evaluate_sets(request, sets)) for request in requests], axis=-1)


def _for_bit(request: Request) -> Request:
    """A request for one label, as one for the positive class of that label's own matrix."""
    return replace(request, label=1, label_is_typed=False)
