"""Loops over the boxes of some images. They run as they are on a few, and compiled on many.

A box is (x, y, width, height). `starts` bound each image's entries, and `order` has the detections by falling score.
"""

import sys
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import numpy as np

from offdiag.arrays import Array

_Function = TypeVar("_Function", bound=Callable[..., Any])

MOST_OF_A_CLASS = 100
"""COCO looks at no more detections of one class in one image."""
RIGHT, WRONG_CLASS, POORLY_PLACED, DUPLICATE, NOTHING_THERE, MISSED, IN_A_CROWD = range(7)

_NEAR = 0.1  # the overlap from which a box is poorly placed, as in TIDE (Bolya and others 2020)
_WORK_TO_COMPILE = 30_000


def for_work(function: _Function, work: int) -> _Function:
    """`work` is about how many pairs of boxes there are."""
    return (
        _compiled(function)
        if work >= _WORK_TO_COMPILE or ("numba" in sys.modules and _compiled.cache_info().currsize)
        else function
    )


@cache
def _compiled(function: _Function) -> _Function:
    from offdiag.counting.kernels import kernel

    _register_helpers()
    return kernel(function)


@cache
def _register_helpers() -> None:
    from numba.extending import register_jitable

    for helper in (_overlap, _best_free):
        register_jitable(inline="always")(helper)


def _overlap(found: Array, d: int, true: Array, t: int, is_crowd: bool) -> float:
    """IoU; with a crowd, the share of the detection that lies in it."""
    width = min(found[d, 0] + found[d, 2], true[t, 0] + true[t, 2]) - max(found[d, 0], true[t, 0])
    height = min(found[d, 1] + found[d, 3], true[t, 1] + true[t, 3]) - max(found[d, 1], true[t, 1])
    if width <= 0 or height <= 0:
        return 0.0
    shared, own = width * height, found[d, 2] * found[d, 3]
    return float(shared / (own if is_crowd else own + true[t, 2] * true[t, 3] - shared))


def _best_free(near: Array, overlaps: Array, count: int, least: float, taken: Array, ignored: Array, bit: int) -> int:
    """COCO's choice among some true boxes: one that counts before one that does not, and the last of equals."""
    best, best_overlap, best_counts = -1, least, False
    for i in range(count):
        t, counts = near[i], not ignored[near[i]] & bit
        if (
            overlaps[i] >= least
            and not taken[t] & bit
            and (counts > best_counts or (counts == best_counts and overlaps[i] >= best_overlap))
        ):
            best, best_overlap, best_counts = t, overlaps[i], counts
    return best


def rank(
    first: int, last: int, starts: Array, scores: Array, labels: Array, classes: int, order: Array, ranks: Array
) -> None:
    """Fill in the `order`, and each detection's rank among those of its class in its image."""
    seen = np.zeros(classes, np.int64)
    for image in range(first, last):
        start, end, is_sorted = starts[image], starts[image + 1], True
        for d in range(start, end):
            order[d] = d
            is_sorted &= d == start or scores[d] <= scores[d - 1]
        if not is_sorted:
            order[start:end] = start + np.argsort(-scores[start:end], kind="mergesort")
        for d in order[start:end]:
            ranks[d] = seen[labels[d]]
            seen[labels[d]] += 1
        for d in range(start, end):
            seen[labels[d]] = 0


def match_as_coco(
    first: int,
    last: int,
    truth: tuple[Array, Array, Array, Array],
    detections: tuple[Array, Array, Array, Array],
    ranks: Array,
    ious: Array,
    ignored: Array,
    hits: Array,
    excused: Array,
) -> None:
    """Match under every setting at once. A setting is a bit, with the least overlap in `ious`.

    `ignored` has the settings in which a true box does not count. A detection gets those in which it `hits` one that
    counts, and those in which it is `excused` by one that does not.
    """
    (true_starts, true, true_labels, crowds), (starts, found, labels, order) = truth, detections
    taken = np.zeros(len(true), np.int64)
    near, overlaps = np.empty(len(true), np.int64), np.empty(len(true))
    for image in range(first, last):
        for d in order[starts[image] : starts[image + 1]]:
            count = 0
            for t in range(true_starts[image], true_starts[image + 1]):
                if true_labels[t] == labels[d] and ranks[d] < MOST_OF_A_CLASS:
                    overlap = _overlap(found, d, true, t, crowds[t])
                    if overlap >= ious[0]:
                        near[count], overlaps[count] = t, overlap
                        count += 1
            for setting in range(len(ious) if count else 0):
                bit = 1 << setting
                t = _best_free(near, overlaps, count, ious[setting], taken, ignored, bit)
                if t >= 0:
                    taken[t] |= 0 if crowds[t] else bit
                    excused[d] |= ignored[t] & bit
                    hits[d] |= ~ignored[t] & bit


def match_at(
    first: int,
    last: int,
    truth: tuple[Array, Array, Array, Array],
    detections: tuple[Array, Array, Array, Array],
    kept: Array,
    least: float,
    partners: Array,
    causes: Array,
) -> None:
    """Give each detection that is `kept` its true box, if it has one, and its cause."""
    (true_starts, true, true_labels, crowds), (starts, found, labels, order) = truth, detections
    taken, ignored = np.zeros(len(true), np.int64), crowds.astype(np.int64)
    near, overlaps = np.empty(len(true), np.int64), np.empty(len(true))
    for image in range(first, last):
        for of_own_class in (True, False):
            for d in order[starts[image] : starts[image + 1]]:
                if not kept[d]:
                    break
                if not of_own_class and causes[d] in (RIGHT, IN_A_CROWD):
                    continue
                count, closest = 0, 0.0
                for t in range(true_starts[image], true_starts[image + 1]):
                    if (true_labels[t] == labels[d]) == of_own_class and (of_own_class or not crowds[t]):
                        near[count], overlaps[count] = t, _overlap(found, d, true, t, crowds[t])
                        closest = closest if crowds[t] else max(closest, overlaps[count])
                        count += 1
                t = _best_free(near, overlaps, count, least, taken, ignored, 1)
                if t >= 0 and crowds[t]:
                    causes[d] = IN_A_CROWD
                elif t >= 0:
                    partners[d], taken[t], causes[d] = t, 1, RIGHT if of_own_class else WRONG_CLASS
                elif of_own_class:
                    causes[d] = DUPLICATE if closest >= least else POORLY_PLACED if closest >= _NEAR else NOTHING_THERE
                elif closest >= least and causes[d] == NOTHING_THERE:
                    causes[d] = DUPLICATE


def find_slots(first: int, last: int, scores: Array, labels: Array, edges: Array, leaders: Array, slots: Array) -> None:
    """For each detection, the first of the `leaders` of its class that does not rank above it.

    They are by class, between `edges`, and by falling score; of equal scores, the earlier detection ranks above.
    Each class has one more slot, for what ranks below all its leaders.
    """
    tops = scores[leaders]
    for d in range(first, last):
        low, high = edges[labels[d]], edges[labels[d] + 1]
        while low < high:
            middle = (low + high) >> 1
            is_above = tops[middle] > scores[d] or (tops[middle] == scores[d] and leaders[middle] < d)
            low, high = (middle + 1, high) if is_above else (low, middle)
        slots[d] = low + labels[d]


def fill_slots(slots: Array, images: Array, mass: Array, areas: Array, low: float, high: float, found: Array) -> None:
    """Add up, for each slot, the mass of the images of its detections with an area from `low` to `high`."""
    for d in range(len(slots)):
        found[slots[d]] += mass[images[d]] * ((low <= areas[d]) & (areas[d] <= high))


def interpolate(
    edges: Array, before: Array, mass: Array, hits: Array, excused: Array, sizes: Array, recalls: Array, found: Array
) -> None:
    """Fill in, as (classes, settings), the mean over `recalls` of the best precision at that recall or above.

    `before` has the mass of the false detections in each slot, and the rest is about the leaders. Without `recalls`,
    it is the mean over every recall.
    """
    reached, precisions = np.empty(len(mass)), np.empty(len(mass))
    for label in range(len(sizes)):
        for setting in range(found.shape[1] if sizes[label] > 0 else 0):
            right, wrong, count = 0.0, 0.0, 0
            for i in range(edges[label], edges[label + 1]):
                wrong += before[i + label]
                if hits[i] >> setting & 1 and mass[i] > 0:
                    right += mass[i]
                    # Rounded, so that sums of weights meet COCO's grid of recalls just where counts would.
                    reached[count] = np.rint(right / sizes[label] * 1e12) / 1e12
                    precisions[count] = right / (right + wrong)
                    count += 1
                elif not excused[i] >> setting & 1:
                    wrong += mass[i]
            best, total = 0.0, 0.0
            for recall in recalls[::-1]:
                while count and reached[count - 1] >= recall:
                    count -= 1
                    best = max(best, precisions[count])
                total += best
            for i in range(-1 if len(recalls) else count - 1, -1, -1):
                best = max(best, precisions[i])
                total += best * (reached[i] - (reached[i - 1] if i else 0.0))
            found[label, setting] = total / max(len(recalls), 1)


def add_hits(edges: Array, mass: Array, hits: Array, found: Array) -> None:
    """Add up, as (classes, settings), the mass of the leaders that hit."""
    for label in range(len(found)):
        for i in range(edges[label], edges[label + 1]):
            for setting in range(found.shape[1]):
                found[label, setting] += mass[i] * (hits[i] >> setting & 1)
