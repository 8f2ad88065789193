"""Everything that is derived from items with several labels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from offdiag.arrays import Array, largest
from offdiag.counting.label_sets import FALSE_ALARM, HIT, MISS, SetTally
from offdiag.counting.tally import Key, Tally, objects
from offdiag.errors import InputError, listing, plural
from offdiag.inference.binomial import binomial_interval
from offdiag.inference.classification import Classification
from offdiag.inference.coverage import answers_in
from offdiag.inference.estimate import Confidence, Estimate
from offdiag.inference.estimator import Target, around, estimate
from offdiag.inference.resampling import Sample, resample
from offdiag.inference.row_groups import RowGroups
from offdiag.inference.tables import Tables
from offdiag.inputs.classes import Classes
from offdiag.inputs.multilabel import LabelledSets
from offdiag.inputs.set_aside import SetAside
from offdiag.inputs.source import Origin
from offdiag.inputs.spellings import Label
from offdiag.metrics.evaluation import explain_mean, final_values, mean_over, on_binary
from offdiag.metrics.metric import Mean, Proportion, Result, values_of
from offdiag.metrics.request import Request
from offdiag.metrics.statistics import Binary
from offdiag.metrics.structures import LabelSets

MOST_SUBSTITUTIONS = 200_000_000

_STATES = (HIT, FALSE_ALARM, MISS)
_PRIOR, _LABELS_WITH_PRIOR = 0.3, 10


class Substitution(NamedTuple):
    """In `count` items, the label `missed` was left out while `instead` was wrongly given."""

    missed: Label
    instead: Label
    count: float  # type: ignore[assignment]


class SetCounter:
    """The statistics of one tally's cells, under any masses."""

    def __init__(self, tally: SetTally, labels: int) -> None:
        self._tally, self._labels = tally, labels
        self._slot = np.array([0, 2, 1, 0])[tally.state]  # the order of _STATES

    @cached_property
    def _items(self) -> Binary:
        cells = len(self._tally.rows)
        tp, fp, fn = (
            np.bincount(self._slot * cells + self._tally.cell, minlength=3 * cells).reshape(3, cells).astype(float)
        )
        return Binary(tp, fp, fn, self._labels - tp - fp - fn)

    @cached_property
    def _entries(self) -> Any:
        from scipy.sparse import csr_array

        places = self._slot * self._labels + self._tally.label, self._tally.cell
        return csr_array((np.ones(len(self._slot)), places), shape=(3 * self._labels, len(self._tally.rows)))

    def statistics(self, mass: Array) -> LabelSets:
        mass = mass.astype(float, copy=False)
        if mass.ndim == 1:
            sums = np.bincount(self._slot * self._labels + self._tally.label, mass[self._tally.cell], 3 * self._labels)
        else:
            sums = (self._entries @ mass.reshape(-1, mass.shape[-1]).T).T
        tp, fp, fn = np.moveaxis(sums.astype(float, copy=False).reshape(*mass.shape[:-1], 3, self._labels), -2, 0)
        n = mass.sum(axis=-1, keepdims=True)
        tn = n - tp - fp - fn
        return LabelSets(Binary(tp, fp, fn, np.where(tn > n * 1e-14, tn, 0)), lambda: self._items, mass)


def evaluate_sets(request: Request, sets: LabelSets) -> Result:
    metric = request.metric
    if metric.takes == "LabelSets":
        return metric.result(sets)
    if request.average == "micro":
        return values_of(on_binary(metric, sets.classes.pooled()))
    if request.average == "samples":
        return mean_over(request, sets.items, sets.mass)
    return mean_over(
        request, sets.classes, sets.classes.tp + sets.classes.fn if request.average == "weighted" else None
    )


@dataclass(frozen=True, eq=False)
class Multilabel(RowGroups):
    read: LabelledSets

    @property
    def labels(self) -> tuple[Label, ...]:
        return self.read.classes.labels

    @property
    def n(self) -> Any:
        return self.read.tally.mass.sum().item()

    @property
    def group_key(self) -> Key | None:
        return self.read.group

    def of_rows(self, rows: Array, set_aside: SetAside) -> "Multilabel":
        origin = Origin(paths=self.read.origin.paths)
        return Multilabel(LabelledSets(self.read.tally.take(rows), self.read.classes, set_aside, origin))

    @property
    def left_out(self) -> SetAside:
        return self.read.set_aside

    def answers(self) -> Tally:
        return answers_in(Tally({}, *self.read.tally.amounts))

    @cached_property
    def _counter(self) -> SetCounter:
        return SetCounter(self.read.tally, len(self.labels))

    @cached_property
    def sets(self) -> LabelSets:
        return self._counter.statistics(self.read.tally.mass)

    @cached_property
    def two_by_twos(self) -> list[Array]:
        """(labels, 4) as TN, FP, FN and TP: for the rows, and perhaps the weights and their squares."""
        counts = (self._counter.statistics(amount).classes for amount in self.read.tally.amounts)
        rows, *weighted = (c.as_matrix().counts for c in counts)
        return [rows.round().astype(np.int64), *weighted]

    def of_label(self, position: int) -> Classification:
        """One label's own matrix: 1 where an item has it."""
        levels = objects([0, 1])
        keys = {"actual": Key(np.array([0, 0, 1, 1]), levels), "predicted": Key(np.array([0, 1, 0, 1]), levels)}
        tally = Tally(keys, *(table[position] for table in self.two_by_twos))
        origin = Origin(paths=self.read.origin.paths)
        return Classification(tally, Classes.of([0, 1]), set_aside=self.read.set_aside, origin=origin)

    def per_label(self, requests: Sequence[Request], confidence: Confidence | None) -> list[list[Estimate]]:
        if any(r.label is not None or r.average or r.metric.takes not in ("Binary", "Matrix") for r in requests):
            raise InputError("Per-label values take a plain metric of a 2x2, without a label or an average.")
        rows, *weighted = self.two_by_twos
        tables = Tables(np.arange(4), 2, weighted[0], weighted[1]) if weighted else Tables(np.arange(4), 2, rows)
        return estimate(
            replace(tables, grades=np.arange(2.0)), [Target(request, 1) for request in requests], (), confidence
        )

    def _estimates(self, requests: Sequence[Request], confidence: Confidence | None) -> list[Estimate]:
        found = [self._point(request, confidence) for request in requests]
        wanted = [
            i
            for i, e in enumerate(found)
            if confidence
            and e.method is None
            and not math.isnan(e.value)
            and requests[i].label is None
            and not requests[i].metric.is_test
        ]
        if confidence and wanted:
            (lows,), (highs,), method = self._resample([requests[i] for i in wanted], confidence)
            for i, *ends in zip(wanted, lows, highs, strict=True):
                low, high = around(found[i].value, ends[0], ends[1], requests[i].metric.bounds)
                found[i] = replace(found[i], low=float(low), high=float(high), method=method)
        return found

    def _point(self, request: Request, confidence: Confidence | None) -> Estimate:
        """The value, with its interval if that needs no resampling of rows."""
        metric, per_label = request.metric, request.metric.takes in ("Binary", "Matrix")
        if not per_label and (metric.takes != "LabelSets" or request.average or request.label is not None):
            raise InputError(f"{request.name} does not apply to items with several labels.")
        if request.label is not None:
            position = self.read.classes.position(request.label, typed=request.label_is_typed)
            return self.of_label(position).estimates([replace(request, label=None)], confidence)[0]
        if per_label and not request.average:
            hint = " The share of items that are wholly right is exact_match." if metric.name == "accuracy" else ""
            raise InputError(
                f"With several labels, {metric.name} needs a label or an average, "
                f"as in 'micro_{metric.name}' or 'samples_{metric.name}'.{hint}"
            )
        result = evaluate_sets(request, self.sets)
        found = Estimate(float(final_values(request, result)), reason=self._reason(request, result))
        if not isinstance(result, Proportion):
            return found
        found = replace(found, numerator=float(result.part), denominator=float(result.whole), counts_what=result.of)
        if confidence is None or confidence.method == "resample" or found.reason:
            return found
        squares = evaluate_sets(request, self._counter.statistics(self.read.tally.amounts[-1]))
        low, high = binomial_interval(result, squares if isinstance(squares, Proportion) else None, confidence)
        return replace(found, low=float(low), high=float(high), method=confidence.method)

    def _reason(self, request: Request, result: Result) -> str | None:
        if not self.n:
            return "there are no items"
        if np.isnan(values_of(result)) and (not isinstance(result, Mean) or result.forfeited is None):
            return self.sets.classes.pooled().degeneracy() or "its formula divides by zero"
        if not isinstance(result, Mean):
            return None
        if request.average == "samples":
            return explain_mean(result, lambda mask: plural(int(self.read.tally.rows[mask].sum()), "item"))
        return explain_mean(result, lambda mask: f"the labels {listing(objects(self.labels)[mask], 5)}")

    def _resample(self, requests: Sequence[Request], confidence: Confidence) -> tuple[Array, Array, str]:
        """Whole items are resampled, with imagined ones that hit, miss or wrongly give one of the rarest labels."""
        seen, c = self.read.tally.distinct(), self.sets.classes
        used = np.flatnonzero(c.tp + c.fn + c.fp)
        rare = used[largest(-(c.tp + c.fn)[used], _LABELS_WITH_PRIOR)]
        cells, imagined = len(seen.rows), 3 * len(rare)
        entries = (
            (seen.cell, cells + np.arange(imagined)),
            (seen.label, np.tile(rare, 3)),
            (seen.state, np.repeat(_STATES, len(rare))),
        )
        cell, label, state = map(np.concatenate, entries)
        counter = SetCounter(SetTally(cell, label, state, np.zeros(cells + imagined)), len(self.labels))
        mass, squares = (np.append(amount, np.zeros(imagined))[None] for amount in (seen.mass, seen.amounts[-1]))
        unit = np.fmax(np.divide(squares, mass, out=np.zeros_like(mass), where=mass > 0), squares.sum() / mass.sum())
        prior = np.append(np.zeros(cells), np.full(imagined, _PRIOR / max(len(rare), 1)))[None]

        def statistic(counts: Array) -> Array:
            sets = counter.statistics(counts)
            return np.stack([final_values(request, evaluate_sets(request, sets)) for request in requests], axis=-1)

        return resample(Sample(mass, unit, prior), statistic, confidence)

    def substitutions(self, count: int | None) -> list[Substitution]:
        from scipy.sparse import csr_array

        tally, items = self.read.tally, self.sets.items
        if items.fn @ items.fp > MOST_SUBSTITUTIONS:
            raise InputError(
                f"There are over {MOST_SUBSTITUTIONS:,} pairs of a missed and a wrong label, too many to list."
            )
        missed, wrong = (
            csr_array(
                (mass[tally.cell[chosen]], (tally.cell[chosen], tally.label[chosen])),
                shape=(len(mass), len(self.labels)),
            )
            for chosen, mass in (
                (tally.state == MISS, tally.mass),
                (tally.state == FALSE_ALARM, np.ones_like(tally.mass)),
            )
        )
        pairs = (missed.T @ wrong).tocsr().sorted_indices().tocoo()
        return [
            Substitution(self.labels[pairs.row[i]], self.labels[pairs.col[i]], pairs.data[i].item())
            for i in largest(pairs.data, count)
        ]
