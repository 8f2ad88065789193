"""The search through combinations of columns. docs/slices.md gives the method."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.combinations import tables_of_combinations
from offdiag.errors import InputError
from offdiag.intervals.estimate import Confidence
from offdiag.kinds.slices.cuts import Cuts, Run
from offdiag.kinds.slices.evidence import Evidence, beyond_main_effects, may_reach, signed_root
from offdiag.kinds.slices.target import Target

MOST_COMBINATIONS, MOST_SLICES, MOST_FINDINGS = 20_000, 200_000_000, 20
_MOST_JUDGED, _BEYOND_PARTS = 300, 2.5


class Candidate(NamedTuple):
    gain: float
    """How clearly it is worse than all the other items."""
    columns: tuple[int, ...]
    runs: tuple[Run, ...]


def slice_counts(cuts: Sequence[Cuts], depth: int) -> list[int]:
    """How many slices there are of one column, of two, ..."""
    counts = [1] + [0] * min(depth, len(cuts))
    for each in cuts:
        counts[1:] = [own + fewer * len(each.runs) for own, fewer in zip(counts[1:], counts, strict=False)]
    return counts[1:]


def refuse_too_large(combinations: int, search: tuple[Sequence[Cuts], int] | None) -> None:
    for count, limit, what in (
        (combinations, MOST_COMBINATIONS, "combinations of columns"),
        (sum(slice_counts(*search)) if search else 0, MOST_SLICES, "slices"),
    ):
        if count > limit:
            raise InputError(
                f"The search has {count:,} {what}, past the limit of {limit:,}. Name fewer columns with over= "
                "(--over), or lower depth= (--depth)."
            )


class Search:
    def __init__(self, target: Target, cuts: Sequence[Cuts], bins: Array, depth: int, confidence: Confidence) -> None:
        """`bins` has a row for each column."""
        self.cuts, self.bins, self.evidence = cuts, bins, Evidence(target)
        counts = slice_counts(cuts, depth)
        self.size = sum(counts)
        # Each depth gets an equal part of the chance of a false finding, and each of its slices an equal part of that.
        self.families = [len(counts) * count for count in counts]
        self.bars = [Confidence(1 - min(2 * (1 - confidence.level) / family, 0.99)).z for family in self.families]
        self._runs = [self._as_matrix(each) for each in cuts]

    @staticmethod
    def _as_matrix(cuts: Cuts) -> Array:
        """(runs, bins), with a last row for all."""
        bins = np.arange(cuts.size + 2)
        return np.array([*((first <= bins) & (bins <= last) for first, last in cuts.runs), bins >= 0], float)

    def masks(self, candidate: Candidate, bins: Array) -> list[Array]:
        """The cells that meet each of its conditions."""
        return [
            bins[c] - np.uint8(first) <= last - first
            for c, (first, last) in zip(candidate.columns, candidate.runs, strict=True)
        ]

    def findings(self) -> list[Candidate]:
        """The clearest first. Each must stand beside those before it, and then beside all the others."""
        evidence = self.evidence
        if not 0 < evidence.bad < evidence.total:
            return []
        bins = self.bins if evidence.cells is None else self.bins[:, evidence.cells]
        groups = [c for depth in range(len(self.bars)) for c in combinations(range(len(self.cuts)), depth + 1)]
        sizes = [each.size + 2 for each in self.cuts]
        tables = tables_of_combinations(bins, sizes, groups, evidence.is_bad, evidence.mass)
        pool = sorted((found for columns, table in tables for found in self._candidates(columns, table)), reverse=True)
        kept: dict[Candidate, Array] = {}
        for candidate in pool[:_MOST_JUDGED]:
            masks = self.masks(candidate, bins)
            if len(kept) < MOST_FINDINGS and evidence.reaches(self.bars[len(masks) - 1], masks, list(kept.values())):
                kept[candidate] = np.logical_and.reduce(masks)
        for candidate in list(kept)[-2::-1]:
            others = [mask for other, mask in kept.items() if other != candidate]
            if not evidence.reaches(self.bars[len(candidate.runs) - 1], self.masks(candidate, bins), others):
                del kept[candidate]
        return list(kept)

    def _candidates(self, columns: tuple[int, ...], table: Array) -> Iterator[Candidate]:
        """Those that pass as if the items were independent, and do not touch a better one of these columns."""
        bar, total, bad = self.bars[len(columns) - 1], self.evidence.total, self.evidence.bad
        sums = table
        for column in columns:  # each step takes the first axis, and adds that column's runs as the last
            sums = sums.reshape(len(self._runs[column].T), -1).T @ self._runs[column].T
        good, wrong = sums.reshape(2, -1)
        size = good + wrong
        places = np.flatnonzero(may_reach(bar, wrong, size, bad, total))
        shape, parents = [len(self._runs[column]) for column in columns], np.zeros((0, len(places)), np.int64)
        for axis, count in enumerate(shape):
            if not len(places):
                return
            stride = math.prod(shape[axis + 1 :])
            parent = places + (count - 1 - places // stride % count) * stride
            kept = may_reach(bar, wrong[places], size[places], wrong[parent], size[parent])
            places, parents = places[kept], np.vstack([parents, parent])[:, kept]
        if not len(places):
            return
        gains = signed_root(wrong[places], size[places], bad, total)
        passes = (gains >= bar) & (signed_root(wrong[places], size[places], wrong[parents], size[parents]) >= bar).all(
            axis=0
        )
        runs, gains = np.unravel_index(places[passes], shape), gains[passes]
        ends = np.array([np.array(self.cuts[c].runs).reshape(-1, 2)[own] for c, own in zip(columns, runs, strict=True)])
        for _ in range(MOST_FINDINGS):
            if not len(gains):
                return
            best = self._widened(columns, table, [(int(first), int(last)) for first, last in ends[:, gains.argmax()]])
            if not self._follows_from_parts(best, table):
                yield best
            touches = np.ones(len(gains), bool)
            for column, (first, last), own in zip(columns, best.runs, ends, strict=True):
                beside = self.cuts[column].is_ordered((first, last)) * (own[:, 1] < self.cuts[column].size)
                touches &= (own[:, 0] <= last + beside) & (own[:, 1] >= first - beside)
            touches[gains.argmax()] = True
            ends, gains = ends[:, ~touches], gains[~touches]

    def _follows_from_parts(self, candidate: Candidate, table: Array) -> bool:
        """Whether its conditions only add their own effects, of which at least one is found by itself."""
        if len(candidate.runs) == 1:
            return False
        for axis, (first, last) in enumerate(candidate.runs):
            inside = table.take(range(first, last + 1), axis).sum(axis)
            table = np.stack([table.sum(axis) - inside, inside], axis).clip(0)
        alone = np.array([np.moveaxis(table, axis, 0)[1].reshape(-1, 2).sum(axis=0) for axis in range(table.ndim - 1)])
        is_found = signed_root(alone[:, 1], alone.sum(axis=1), self.evidence.bad, self.evidence.total) >= self.bars[0]
        return bool(is_found.any()) and beyond_main_effects(table) < _BEYOND_PARTS

    def _widened(self, columns: tuple[int, ...], table: Array, runs: list[Run]) -> Candidate:
        """With each range moved to where it fits best, as long as the slice still passes."""

        def sums(some: Sequence[Run]) -> tuple[float, float]:
            good, wrong = table[tuple(slice(first, last + 1) for first, last in some)].reshape(-1, 2).sum(axis=0)
            return wrong, good + wrong

        def gain(some: list[Run]) -> float:
            parents = [sums([*some[:i], (0, table.shape[i]), *some[i + 1 :]]) for i in range(len(some))]
            found = signed_root(*sums(some), *np.array([(self.evidence.bad, self.evidence.total), *parents]).T)
            return float(found[0]) if found.min() >= self.bars[len(some) - 1] else -math.inf

        best = gain(runs)
        while True:
            moves = [
                [*runs[:i], (first + down, last + up), *runs[i + 1 :]]
                for i, (first, last) in enumerate(runs)
                for down, up in ((-1, 0), (1, 0), (0, -1), (0, 1))
                if self.cuts[columns[i]].is_ordered(runs[i])
                and 0 <= first + down <= last + up < self.cuts[columns[i]].size
            ]
            better, moved = max(((gain(move), move) for move in moves), default=(best, runs))
            if better <= best:
                return Candidate(best, columns, tuple(runs))
            best, runs = better, moved
