"""The outcomes that a confusion table may lack by luck, and what decides their weight."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.tally import Tally
from offdiag.intervals.estimate import Confidence
from offdiag.intervals.spread import unseen_items
from offdiag.metrics.metric import Mean, values_of
from offdiag.metrics.statistics import Matrix

_MOST_CLASSES_ALL_IMAGINED = 5


@np.errstate(all="ignore")
def imagined_outcomes(matrices: Sequence[Matrix]) -> tuple[Array, tuple[Array, ...]]:
    """The table and the digits of the outcomes that could move a metric most, whether or not they were seen.

    Of many classes, they are those between the rarest actual one, the rarest predicted one, the first and the last.
    """
    first, size = matrices[0], matrices[0].class_count
    predicted = sum(matrix.predicted for matrix in matrices) + np.zeros_like(first.actual)
    present = first.actual + predicted > 0
    if size <= _MOST_CLASSES_ALL_IMAGINED:
        pool = np.broadcast_to(np.arange(size), present.shape)
    else:
        rarest = (np.where(side > 0, side, np.inf).argmin(axis=1) for side in (first.actual, predicted))
        lowest, highest = present.argmax(axis=1), size - 1 - present[:, ::-1].argmax(axis=1)
        pool = np.column_stack([*rarest, lowest, np.where(lowest == highest, (lowest + 1) % size, highest)])
    table, *places = np.indices((len(pool), *[pool.shape[1]] * (1 + len(matrices)))).reshape(2 + len(matrices), -1)
    digits = np.array([pool[table, place] for place in places])
    can_be_predicted = present | (present.sum(axis=1, keepdims=True) < 2)
    possible = (
        (present[table, digits[0]] | (size == 2))
        & (digits[0] < first.choices)
        & can_be_predicted[table, digits[1:]].all(axis=0)
    )
    return table[possible], tuple(digits[:, possible])


def rarest_classes(actual: Array, confidence: Confidence) -> Array:
    """For each table, among how many classes the unseen items would do most: one each, if several are about as rare."""
    if actual.shape[-1] <= _MOST_CLASSES_ALL_IMAGINED:
        return np.ones(len(actual))
    sizes = np.where(actual > 0, actual, np.inf)
    count = np.count_nonzero(sizes <= 2 * sizes.min(axis=-1, keepdims=True), axis=-1)
    return np.asarray(np.clip(count, 1, max(unseen_items(confidence), 1)))


def weighing_digit(tally: Tally, roles: Sequence[str]) -> int | None:
    """Which side decides the items' weights, as the prediction does where only some negatives were checked."""
    if tally.weights is None or not tally.item_count:
        return None
    unexplained = []
    for role in roles:
        items, mass, squares = (np.bincount(tally.keys[role].codes, amount) for amount in tally.amounts)
        unexplained.append(max(float((squares - mass**2 / np.maximum(items, 1)).sum()), 1e-9 * float(squares.sum())))
    best, second = np.argsort(unexplained)[:2]
    return int(best) if unexplained[best] < unexplained[second] / 2 else None


def only_predicted(actual: Array, predicted: Array, confidence: Confidence) -> Array:
    """The classes without items that are predicted so seldom that their true items may just have been missed."""
    return np.asarray((actual == 0) & (predicted > 0) & (predicted <= math.ceil(unseen_items(confidence))))


@np.errstate(all="ignore")
def change_if_pooled(mean: Mean, mass: Array, squares: Array, confidence: Confidence) -> Array:
    """How far a mean would move if its classes of a few items counted by their weights.

    A class of one item has the same value whatever that weighs. Weights that go by the outcome are so undone, and
    the jackknife cannot see it.
    """
    weights = np.broadcast_to(1.0 if mean.weights is None else mean.weights, mass.shape)
    is_tiny = ((mass**2 / squares).round(6) <= math.ceil(unseen_items(confidence))) & ~np.isnan(mean.values)
    total, total_mass = ((each * is_tiny).sum(axis=-1, keepdims=True) for each in (weights, mass))
    pooled = replace(mean, weights=np.where(is_tiny, mass * total / total_mass, weights))
    return np.asarray(np.nan_to_num(values_of(pooled) - values_of(mean)))


def change_without(mean: Mean, classes: Array) -> Array:
    """How far a mean would move if some of its classes did as well as the others."""
    return np.asarray(values_of(replace(mean, values=np.where(classes, np.nan, mean.values))) - values_of(mean))
