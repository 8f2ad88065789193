"""Passes over a table with a row for each item and a score for each class, which neither copy nor widen it."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from offdiag.arrays import Array
from offdiag.counting import codes
from offdiag.counting.scores import ScoreTally, ranked
from offdiag.counting.threads import in_parallel, parts

_Result = TypeVar("_Result")
_IN_CACHE, _IN_A_BLOCK, _CACHE_LINE = 1 << 17, 1 << 22, 16
_FEW_LEVELS = 4096


def _in_steps(work: Callable[[slice], _Result], count: int, step: int, size: int) -> list[_Result]:
    """Some work on each step through `count` things, on as many threads as `size` numbers are worth."""
    steps = [slice(start, min(start + step, count)) for start in range(0, max(count, 1), step)]
    threads = min(len(parts(size)), len(steps))
    shares = (steps[len(steps) * i // threads : len(steps) * (i + 1) // threads] for i in range(threads))
    return [found for share in in_parallel(lambda some: list(map(work, some)), shares) for found in share]


def by_rows(work: Callable[[slice], Array], table: Array) -> Array:
    """Some work on a few rows at a time, which gives something for each along its last axis."""
    step = max(_IN_CACHE * len(table) // max(table.size, 1), 1)
    return np.concatenate(_in_steps(work, len(table), step, table.size), axis=-1)


def by_columns(work: Callable[[range, Array], _Result], table: Array) -> list[_Result]:
    """Some work on a few columns at a time. It gets their positions, and each as a contiguous row."""

    def on_block(columns: slice) -> _Result:
        block = table[:, columns]
        if not block.T.flags.c_contiguous:  # in two steps, so that each cache line is fetched once
            block = np.asfortranarray(np.ascontiguousarray(block))
        return work(range(columns.start, columns.stop), block.T)

    width = table.shape[1]
    step = int(np.clip(min(_IN_A_BLOCK // max(len(table), 1), width // 2), 1, _CACHE_LINE))
    return _in_steps(on_block, width, step, table.size)


def largest_places(table: Array) -> Array:
    """Each row's `argmax`."""
    step = -(-len(table) // len(parts(table.size)))
    return np.concatenate(_in_steps(lambda rows: table[rows].argmax(axis=1), len(table), step or 1, table.size))


def extremes(table: Array) -> tuple[float, float]:
    """The lowest and the highest number; NaN if one is."""
    if not table.size:
        return 0.0, 0.0
    table = table.T if table.flags.f_contiguous else table
    if table.flags.c_contiguous and table.dtype in (np.float32, np.float64) and codes.kernels_pay(table.size):
        from offdiag.counting.kernels import extreme_bits

        bits = table.reshape(-1).view(f"i{table.itemsize}")
        found = np.array(in_parallel(lambda part: extreme_bits(bits[part]), parts(len(bits))), bits.dtype)
        if found.min() >= 0:  # without a sign, floats are in the order of their bits, and NaN is above them all
            return found.view(table.dtype).min().item(), found.view(table.dtype).max().item()
    lows, highs = by_rows(lambda rows: np.array([[table[rows].min()], [table[rows].max()]]), table)
    return lows.min().item(), highs.max().item()


def rivals(table: Array, actual: Array) -> Array:
    """For each item, how many classes score above its own, and how many level with it, itself included."""
    if table.flags.c_contiguous and table.itemsize > 2 and table.dtype.isnative and codes.kernels_pay(table.size):
        from offdiag.counting.kernels import count_rivals

        found, actual = np.empty((len(table), 2), np.int64), actual.astype(np.int64, copy=False)
        step = -(-len(table) // len(parts(table.size)))
        _in_steps(lambda rows: count_rivals(table[rows], actual[rows], found[rows]), len(table), step, table.size)
        return found.T

    def of_rows(rows: slice) -> Array:
        own = np.take_along_axis(table[rows], actual[rows, None], 1)
        return np.array([(table[rows] > own).sum(axis=1), (table[rows] == own).sum(axis=1)])

    return by_rows(of_rows, table)


class Column:
    """One class's scores. Its curve only turns at a positive item's score, so it needs just a step above each of
    those, one at each, and a last one."""

    def __init__(self, scores: Array, positives: Array) -> None:
        """`positives` are the rows of the class."""
        self.scores, self.positives = scores, positives
        self._levels = np.unique(scores[positives])

    def steps_of(self, scores: Array) -> Array:
        levels = self._levels
        if len(levels) <= _FEW_LEVELS:
            below = levels.searchsorted(scores)
        else:  # sorted look-ups stay in the cache
            order, ordered = ranked(scores.astype(float, copy=False))
            below = np.empty(len(scores), np.int64)
            below[order] = levels.searchsorted(ordered)
        return np.asarray(1 + 2 * (len(levels) - below) - (np.append(levels, np.nan)[below] == scores))

    def tally(self, mass: Array | None, steps: Array | None = None) -> ScoreTally:
        """`mass` is None if each row is one item. `steps` are those of all the scores, if they are at hand."""
        falling, size = self._levels[::-1], 2 * len(self._levels) + 2
        own = self.steps_of(self.scores[self.positives])
        if mass is None and steps is None:
            ordered = np.sort(self.scores)
            unflagged = np.column_stack([ordered.searchsorted(falling, side) for side in ("right", "left")])
            found = np.bincount(own, minlength=size).cumsum()
            flagged = np.array([len(ordered) - np.concatenate([[len(ordered)], unflagged.ravel(), [0]]) - found, found])
        else:
            places = (self.steps_of(self.scores) if steps is None else steps).copy()
            places[self.positives] += size
            flagged = np.bincount(places, mass, 2 * size).reshape(2, size).cumsum(axis=1)
        thresholds = np.column_stack([np.nextafter(falling, np.inf), falling]).ravel()
        return ScoreTally(np.concatenate([[np.inf], thresholds, [-np.inf]]), flagged.astype(float))
