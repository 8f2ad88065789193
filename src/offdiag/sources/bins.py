"""Scores rounded down to the edges of bins, which bounds how many distinct ones there can be."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.keys import Key
from offdiag.counting.precision import rounded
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

    @cached_property
    def levels(self) -> Array:
        """The binned score of those that have reached 0, 1, 2, ... edges; then that of a stray one, and of none."""
        return np.concatenate([[-np.inf], self.edges, [np.inf, np.nan]])

    @staticmethod
    def strays(scores: Any) -> Any:
        """Which scores are no probabilities. This works on arrays, on tensors and on an engine's expressions.

        Minus infinity only says "never", and lies below all others on any scale.
        """
        return ((scores < -ROUNDING) & (scores > -np.inf)) | (scores > 1 + ROUNDING)

    @property
    def description(self) -> int | tuple[float, ...]:
        """What `of` would make them from."""
        return len(self.edges) - 1 if self.for_probabilities else tuple(self.edges.tolist())

    def of_scores(self, scores: Array, precision: str) -> Key:
        """A score reaches an edge just when it would reach that threshold, in its own precision."""
        edges = rounded(self.edges, precision).astype(scores.dtype if scores.dtype.kind == "f" else float)
        reached = (scores >= edges[0]).view(np.uint8) if len(edges) == 1 else edges.searchsorted(scores, "right")
        if self.for_probabilities:
            reached[self.strays(scores)] = len(self.levels) - 2
        if scores.dtype.kind == "f" and np.isnan(scores.min(initial=0)):
            reached[np.isnan(scores)] = len(self.levels) - 1
        return Key(reached, self.levels)
