"""Whether a slice is worse than its parents and the other findings explain, under the design."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.grouping import renumber
from offdiag.kinds.slices.target import Target
from offdiag.metrics.forecasts import logistic

_ROUNDS, _WITHIN = 25, 0.95


def may_reach(bar: float, bad: Array, size: Array, bad_of_parent: Any, size_of_parent: Any) -> Array:
    """The likelihood ratio is at most twice Pearson's statistic, which is far cheaper."""
    rate = bad_of_parent / size_of_parent
    excess = bad - size * rate
    return np.asarray(
        excess * abs(excess) > bar**2 / 2 * rate * (1 - rate) / size_of_parent * size * (size_of_parent - size) + 1e-9
    )


@np.errstate(all="ignore")
def signed_root(bad: Any, size: Any, bad_of_parent: Any, size_of_parent: Any) -> Array:
    """The root of the likelihood ratio of a slice against the rest of its parent, less half an item; 0 if it is no
    worse. Unlike a z score it is nearly normal far into the tail, also with few errors."""
    rate, rest, bad = bad_of_parent / size_of_parent, size_of_parent - size, bad - 0.5
    excess, ratio = bad - size * rate, 0.0
    for sign, expected in ((1, size * rate), (-1, size * (1 - rate)), (-1, rest * rate), (1, rest * (1 - rate))):
        seen = np.maximum(expected + sign * excess, 1e-300)
        ratio = ratio + 2 * seen * np.log(seen / expected)
    return np.where((excess > 0) & (rest > 1e-9) & (ratio > 0), np.sqrt(ratio), 0)


@np.errstate(all="ignore")
def beyond_main_effects(table: Array) -> float:
    """By how many standard errors the last corner of a table of yes and no is worse than a logistic model expects
    in which each condition has its own effect. The last axis has the good and the bad items."""
    good, bad = table.reshape(-1, 2).T
    size, corners = good + bad, np.indices(table.shape[:-1]).reshape(table.ndim - 1, -1)
    terms = np.column_stack([np.ones(len(size)), *corners, corners.prod(axis=0)])
    effects, bad, size = np.zeros(terms.shape[1]), bad + 0.5 * (size > 0), size + (size > 0)
    effects[0] = np.log(bad.sum() / (size - bad).sum())
    for _ in range(_ROUNDS):
        fitted = logistic(terms @ effects)
        inverse = np.linalg.inv((terms.T * (size * fitted * (1 - fitted))) @ terms + 1e-6 * np.eye(len(effects)))
        effects += (step := inverse @ terms.T @ (bad - size * fitted)).clip(-1, 1)
        if abs(step).max() < 0.01:
            break
    # With an empty corner, as where the conditions imply each other, nothing tells the effects apart.
    return float(effects[-1] / np.sqrt(inverse[-1, -1])) if inverse[-1, -1] < 1e4 else np.inf


class Evidence:
    """It has only the cells that the share is of."""

    def __init__(self, target: Target) -> None:
        self.cells = None if target.counts.all() else np.flatnonzero(target.counts)
        tally = target.counted.tally.with_values({})
        is_plain = tally.has_single_items and tally.weights is None
        self._tally = tally = tally if self.cells is None else tally.take(self.cells)
        self.is_bad = target.is_bad if self.cells is None else target.is_bad[self.cells]
        self.mass = None if is_plain else tally.mass * tally.size_per_count
        """As numbers of items; None if each cell is one."""
        self.total, self.bad = (
            float(each.sum()) * tally.size_per_count for each in (tally.mass, tally.mass[self.is_bad])
        )
        self.subjects = renumber(tally.keys["cluster"].codes).codes if "cluster" in tally.keys else None

    @cached_property
    def _correlation(self) -> float:
        """Between the errors of two items of one subject."""
        assert self.subjects is not None
        rate, mass, squares = self.bad / self.total, self._tally.mass, self._tally.mass_squared
        residuals = self.is_bad - rate
        shared = np.square(np.bincount(self.subjects, mass * residuals)).sum() - squares @ residuals**2
        pairs = np.square(np.bincount(self.subjects, mass)).sum() - squares.sum()
        return float(np.clip(shared / (pairs * rate * (1 - rate)), 0, 1)) if pairs > 1e-9 * squares.sum() else 0.0

    def reaches(self, bar: float, conditions: Sequence[Array], others: Sequence[Array]) -> bool:
        """Whether the slice stands out by `bar` standard errors from each parent, and from all the items."""
        if not others and self.subjects is None and self._tally.weights is None:
            return True  # the search has seen just that
        inside = np.logical_and.reduce(conditions)
        if self._standing(slice(None), inside, self._strata(others)) < bar:
            return False
        # A finding that the slice lies within may be one of its own conditions, which a parent is to be judged on.
        strata = self._strata([o for o in others if np.count_nonzero(o & inside) < _WITHIN * np.count_nonzero(inside)])
        rests = ([*conditions[:i], *conditions[i + 1 :]] for i in range(len(conditions)))
        parents = (np.flatnonzero(np.logical_and.reduce(rest)) for rest in rests if rest)
        return all(self._standing(cells, inside[cells], strata[cells]) >= bar for cells in parents)

    def _strata(self, findings: Sequence[Array]) -> Array:
        strata = np.zeros(len(self.is_bad), np.int64)
        for finding in findings:
            strata = 2 * strata + finding
        return renumber(strata).codes

    @np.errstate(all="ignore")
    def _standing(self, cells: Array | slice, inside: Array, strata: Array) -> float:
        """Mantel and Haenszel's statistic over the other findings, shrunk as the likelihood ratio shrinks it."""
        mass, squares, is_bad = self._tally.mass[cells], self._tally.mass_squared[cells], self.is_bad[cells]
        kinds, count = 4 * strata + 2 * inside + is_bad, 4 * (int(strata.max()) + 1)
        table = np.bincount(kinds, None if self.mass is None else mass, count).reshape(-1, 2, 2)
        sizes = np.maximum(table.sum(axis=(1, 2)), 1e-300)[:, None, None]
        rates, shares = (
            table[..., 1:].sum(axis=1, keepdims=True) / sizes,
            table[:, 1:].sum(axis=2, keepdims=True) / sizes,
        )
        side = np.broadcast_to(np.arange(2)[:, None] - shares, table.shape)
        terms, spreads = (side * (np.arange(2) - rates)).ravel(), (side * np.sqrt(rates * (1 - rates))).ravel()
        of_squares = table.ravel() if self._tally.weights is None else np.bincount(kinds, squares, count)
        excess, variance, seen = table.ravel() @ terms, of_squares @ spreads**2, 0.0
        if self.subjects is not None:
            subjects = self.subjects[cells]
            together = np.square(np.bincount(subjects, mass * spreads[kinds])).sum()
            variance = max(variance, variance + self._correlation * (together - variance))
            seen = np.square(np.bincount(subjects, mass * terms[kinds])).sum()
        elif self._tally.weights is not None:
            seen = of_squares @ terms**2
        # As so many independent items, the slice and its parent would have this variance.
        (rest, own), worth = table.sum(axis=0), (table.ravel() @ spreads**2) / variance
        size, whole, bad = (each * worth for each in (own.sum(), own.sum() + rest.sum(), own[1] + rest[1]))
        pearson = (own[1] * worth - size * bad / whole) / np.sqrt(
            size * (whole - size) * bad * (whole - bad) / whole**3
        )
        found = excess / np.sqrt(variance) * min(float(signed_root(own[1] * worth, size, bad, whole)) / pearson, 1)
        # A few subjects or heavy items must not carry it, whatever their errors have in common.
        return float(np.nan_to_num(min(found, excess / np.sqrt(seen)) if seen else found))
