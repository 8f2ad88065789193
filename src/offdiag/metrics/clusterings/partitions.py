"""The sums that every score of two clusterings is made of."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any, ClassVar, Literal, TypeAlias

import numpy as np

from offdiag.arrays import Array
from offdiag.metrics.entropy import Entropies
from offdiag.metrics.statistics import Binary

Side: TypeAlias = Literal["true", "predicted"]
Part: TypeAlias = Literal["true", "predicted", "cells"]
Gain: TypeAlias = Literal["items", "recall", "overlap"]
"""What a matched pair of clusters earns: its shared items; those over the true size; or over the larger size."""


class Pairs(Binary):
    """Ordered pairs of distinct items, where "positive" means "in one cluster"."""

    applies_to: ClassVar[str] = "two clusterings, through their pair counts"

    def degeneracy(self) -> str | None:
        if not self.n:
            return "there are no pairs of items"
        sides = {"true": self.tp + self.fn, "predicted": self.tp + self.fp}
        return " and ".join(f"no two items share a {side} cluster" for side, same in sides.items() if not same) or None


def x_log_x(sizes: Array) -> Array:
    return np.asarray(sizes * np.log(np.where(sizes > 0, sizes, 1)))


class Partitions(ABC):
    """Two clusterings of the same items. Each quantity is a number, or an array with one for each resample."""

    applies_to: ClassVar[str] = "two clusterings"

    n: Any
    is_whole: bool
    """Whether the sizes are whole numbers, as they are without fractional weights."""
    self_pairs: Any
    """What the items' pairs with themselves add to a sum of squared sizes: n, without weights."""

    @abstractmethod
    def total(self, part: Part, of_size: Callable[[Array], Array]) -> Any:
        """The sum of a function, which is 0 at 0, over the sizes of one side's clusters or of the cells."""

    @abstractmethod
    def squares(self, part: Part) -> Any:
        """The sum of the squared sizes, exact for whole numbers."""

    @abstractmethod
    def majority(self, side: Side) -> Any:
        """The items that are in the largest cell of their cluster."""

    @abstractmethod
    def cohesion(self, side: Side) -> Any:
        """The sum, over items, of the share of their cluster that is in their own cell."""

    @abstractmethod
    def identical_clusters(self) -> Any:
        """How many clusters have exactly the same members on both sides."""

    @abstractmethod
    def matched(self, gain: Gain) -> Any:
        """The most that a one-to-one matching of the clusters can earn."""

    @abstractmethod
    def chance_overlap(self) -> Any:
        """What matching by "overlap" earns if clusters are paired by size and filled at random."""

    @abstractmethod
    def chance_cell_logs(self) -> Any:
        """The mean of `logs("cells")` over all shuffles of one side."""

    def clusters(self, side: Side) -> Any:
        return self.total(side, np.sign)

    def logs(self, part: Part) -> Any:
        """sum(size * ln(size)), which, unlike an entropy, stays small and accurate near singletons."""
        return self.total(part, x_log_x)

    @cached_property
    def pair_counts(self) -> tuple[Any, Any, Any, Any]:
        """Same in both, in predicted only, in true only, and different in both."""
        return self._pair_counts()

    def _pair_counts(self) -> tuple[Any, Any, Any, Any]:
        cells, true, predicted = self.squares("cells"), self.squares("true"), self.squares("predicted")
        return (
            cells - self.self_pairs,
            predicted - cells,
            true - cells,
            self.n * self.n - true - predicted + cells,
        )

    @cached_property
    def pairs(self) -> Pairs:
        return Pairs(*(np.maximum(np.asarray(count, float), 0) for count in self.pair_counts))

    @cached_property
    def entropies(self) -> Entropies:
        n = np.asarray(self.n, float)
        true, predicted, cells = self.logs("true"), self.logs("predicted"), self.logs("cells")
        whole = x_log_x(n)
        gaps = whole - true, whole - predicted, predicted - cells, true - cells
        rounding = 1e-14 * (abs(true) + abs(predicted) + n)  # what is left of a difference of equal sums
        return Entropies(*(np.where(gap > rounding, gap, 0) / n for gap in gaps))
