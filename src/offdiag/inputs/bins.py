"""Scores rounded down to the edges of bins, which bounds how many distinct ones there can be."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.errors import InputError

MOST_BINS = 10_000_000
ROUNDING = 0.001
"""How far past 0 and 1 a probability may lie, since sums of rounded ones get there."""


@dataclass(frozen=True, eq=False)
class Bins:
    """The edges of bins. What lies outside them has a bin at each end, unless the scores must be probabilities."""

    edges: Array
    for_probabilities: bool = False

    @classmethod
    def of(cls, bins: Any) -> "Bins":
        """A number means so many equal bins from 0 to 1."""
        if isinstance(bins, int | np.integer) and not isinstance(bins, bool):
            if not 1 <= bins <= MOST_BINS:
                raise InputError(f"bins must be from 1 to {MOST_BINS:,}, not {bins}.")
            return cls(np.arange(bins + 1) / bins, for_probabilities=True)
        try:
            edges = np.array(bins, float)
        except (TypeError, ValueError):
            edges = np.zeros(0)
        if edges.ndim != 1 or not len(edges) or not np.isfinite(edges).all() or (np.diff(edges) <= 0).any():
            raise InputError("bins must be a number of equal bins from 0 to 1, or their finite edges in rising order.")
        return cls(edges)

    @property
    def levels(self) -> Array:
        """The binned score of those that have reached 0, 1, 2, ... edges; last, infinity for a stray one."""
        return np.concatenate([[-np.inf], self.edges, [np.inf]])

    @staticmethod
    def strays(scores: Any) -> Any:
        """Which scores are no probabilities. This works on arrays, on tensors and on an engine's expressions.

        Minus infinity only says "never", and lies below all others on any scale.
        """
        return ((scores < -ROUNDING) & (scores > -np.inf)) | (scores > 1 + ROUNDING)


@dataclass(frozen=True, eq=False)
class Binned:
    """A column of scores, of which only the bin matters."""

    scores: Any
    bins: Bins

    def lower_edges(self, reached: Array) -> Array:
        """The binned score of those that have reached so many edges; NaN stays NaN."""
        return np.where(np.isnan(reached), np.nan, self.bins.levels[np.nan_to_num(reached).astype(np.int64)])

    def of(self, scores: Array) -> Array:
        """A score reaches an edge just when it would reach that threshold, in its own precision."""
        edges = self.bins.edges.astype(scores.dtype) if scores.dtype.kind == "f" else self.bins.edges
        binned = self.bins.levels[edges.searchsorted(scores, "right")]
        if self.bins.for_probabilities:
            binned[Bins.strays(scores)] = np.inf
        return np.where(scores != scores, np.nan, binned)
