"""The sums of two clusterings, from the occupied cells of their contingency table."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from offdiag.arrays import Array, max_by, sum_by
from offdiag.metrics.clusterings.chance import expected_cell_logs, overlap_by_rank
from offdiag.metrics.clusterings.partitions import Gain, Part, Partitions, Side


@dataclass(frozen=True, eq=False)
class ClusterSizes:
    """One side. A cluster with several `copies` stands for that many alike ones, as noise does for singletons."""

    of_cell: Array
    count: int
    cell_sizes: Array
    cell_copies: Array | None = None
    copies: Array | None = None

    def add_up(self, per_cell: Array) -> Array:
        """For each cluster, the sum over its cells."""
        if self.cell_copies is not None:
            per_cell = per_cell * (
                self.cell_copies if self.copies is None else self.cell_copies // self.copies[self.of_cell]
            )
        return sum_by(self.of_cell, per_cell, self.count)

    def over_clusters(self, per_cluster: Array) -> Any:
        return (per_cluster if self.copies is None else per_cluster * self.copies).sum()

    @cached_property
    def sizes(self) -> Array:
        return self.add_up(self.cell_sizes)

    @cached_property
    def size_at_cell(self) -> Array:
        return self.sizes.take(self.of_cell)

    @cached_property
    def cell_squares(self) -> Array:
        return self.add_up(np.square(self.cell_sizes, dtype=float))

    @cached_property
    def largest_cell(self) -> Array:
        return max_by(self.of_cell, self.cell_sizes, self.count)

    @cached_property
    def cell_count(self) -> Array:
        return self.add_up(np.ones(len(self.of_cell), np.int64))


class Observed(Partitions):
    """Cells hold more than 0, and every cluster has one."""

    _unseen_logs = 0.0

    def __init__(self, true: ClusterSizes, predicted: ClusterSizes, self_pairs: float | None = None) -> None:
        self.sides: dict[Side, ClusterSizes] = {"true": true, "predicted": predicted}
        self.counts, self.copies = true.cell_sizes, true.cell_copies
        self.n = self.over_cells(self.counts).item()
        self.self_pairs = self.n if self_pairs is None else self_pairs
        self.is_whole = self.counts.dtype.kind != "f"
        self._histograms: dict[Part, tuple[Array, Array]] = {}
        self._matchings: dict[Gain, Array] = {}

    def over_cells(self, per_cell: Array) -> Any:
        return (per_cell if self.copies is None else per_cell * self.copies).sum()

    def _sizes(self, part: Part) -> tuple[Array, Array | None]:
        return (self.counts, self.copies) if part == "cells" else (self.sides[part].sizes, self.sides[part].copies)

    def histogram(self, part: Part) -> tuple[Array, Array]:
        """The distinct sizes, ascending, and how often each occurs."""
        if part not in self._histograms:
            sizes, copies = self._sizes(part)
            if self.is_whole and (top := sizes.item(sizes.argmax()) if len(sizes) else 0) <= 2 * len(sizes) + 1024:
                times = np.bincount(sizes) if copies is None else sum_by(sizes, copies, top + 1)
                distinct = times.nonzero()[0]
                self._histograms[part] = distinct, times[distinct]
            elif copies is None:
                self._histograms[part] = np.unique(sizes, return_counts=True)
            else:
                distinct, places = np.unique(sizes, return_inverse=True)
                self._histograms[part] = distinct, sum_by(places, copies, len(distinct))
        return self._histograms[part]

    def total(self, part: Part, of_size: Callable[[Array], Array]) -> Any:
        sizes, times = self.histogram(part)
        return np.add.reduce(of_size(sizes.astype(float)) * times)

    def squares(self, part: Part) -> Any:
        sizes, copies = self._sizes(part)
        if self.is_whole and copies is None and self.n < 3_000_000_000:  # n squared fits 64 bits
            return int(sizes.dot(sizes) if len(sizes) < 1000 else np.einsum("i,i", sizes, sizes))
        if not self.is_whole:
            return float(self.total(part, np.square))
        return sum(size * size * times for size, times in zip(*(a.tolist() for a in self.histogram(part)), strict=True))

    def _pair_counts(self) -> tuple[Any, Any, Any, Any]:
        if self.is_whole:
            return super()._pair_counts()
        # Summed cell by cell, since a difference of sums of squares would lose the light items beside a heavy one.
        true, predicted = self.sides.values()
        split, merged = (side.size_at_cell - self.counts for side in (true, predicted))
        apart = np.maximum(self.n - true.size_at_cell - merged, 0) * (min(map(self.clusters, self.sides)) > 1)
        squares = self.squares("cells")
        same = squares - self.self_pairs if squares - self.self_pairs > 1e-14 * squares else 0.0
        wrong = [float(self.over_cells(self.counts * others)) for others in (merged, split, apart)]
        return same, wrong[0], wrong[1], wrong[2]

    @property
    def are_identical(self) -> bool:
        return bool(self.n) and not self.pair_counts[1] and not self.pair_counts[2]

    def majority(self, side: Side) -> Any:
        return np.float64(self.sides[side].over_clusters(self.sides[side].largest_cell))

    def cohesion(self, side: Side) -> Any:
        clusters = self.sides[side]
        return clusters.over_clusters(clusters.cell_squares / clusters.sizes)

    @cached_property
    def is_whole_cluster(self) -> Array:
        """For each cell, whether it is all of its cluster on both sides."""
        true, predicted = self.sides.values()
        return np.asarray((true.size_at_cell == self.counts) & (predicted.size_at_cell == self.counts))

    def identical_clusters(self) -> Any:
        return np.float64(self.over_cells(self.is_whole_cluster))

    def gains(self, gain: Gain, cells: Array | slice = slice(None), less: tuple[Any, Any, Any] = (0, 0, 0)) -> Array:
        """What cells would earn if matched, with `less` taken off the cell, the true and the predicted size."""
        shared = np.asarray(self.counts[cells] - less[0], float)
        if gain == "items":
            return shared
        true, predicted = (
            side.size_at_cell[cells] - off for side, off in zip(self.sides.values(), less[1:], strict=True)
        )
        return np.asarray(shared / np.where(shared > 0, true if gain == "recall" else np.maximum(true, predicted), 1))

    def matching(self, gain: Gain) -> Array:
        """The cells of a best matching."""
        from offdiag.metrics.clusterings.matching import best_matching

        if gain not in self._matchings:
            true, predicted = self.sides.values()
            self._matchings[gain] = best_matching(true.of_cell, predicted.of_cell, self.gains(gain))
        return self._matchings[gain]

    def matched(self, gain: Gain) -> Any:
        cells = self.matching(gain)
        true, predicted = (
            1 if side.copies is None else side.copies[side.of_cell[cells]] for side in self.sides.values()
        )
        return (self.gains(gain, cells) * np.minimum(true, predicted)).sum()

    def chance_overlap(self) -> Any:
        return overlap_by_rank(self.histogram("true"), self.histogram("predicted")) / np.float64(self.n)

    def chance_cell_logs(self) -> Any:
        return self._chance_cell_logs

    @cached_property
    def _chance_cell_logs(self) -> Any:
        if not self.is_whole:
            return np.float64(np.nan)
        (true, true_times), (predicted, predicted_times) = self.histogram("true"), self.histogram("predicted")
        if min(true_times.sum(), predicted_times.sum()) <= 1:
            return self.logs("cells")  # every shuffle gives the same cells
        return true_times @ expected_cell_logs(true, predicted, self.n) @ predicted_times

    def scattered(self, lone: Array) -> "Observed":
        """As it is, but for entropies: the cells of a `lone` item are spread as chance would spread them.

        Such cells stand for those that were not seen (Good 1953), and no spread has a higher expected entropy.
        """
        true, predicted = (side.size_at_cell for side in self.sides.values())
        stray = np.flatnonzero(lone & (np.minimum(true, predicted) > 1.001 * self.counts))
        mass, chance = self.counts.take(stray), np.multiply(true, predicted, dtype=float)
        unseen = max(1 - float(chance @ ~lone) / self.n**2, 1e-12)
        expected = chance.take(stray) * (mass.sum() / self.n**2 / unseen)
        found = Observed(self.sides["true"], self.sides["predicted"], self.self_pairs)
        found._unseen_logs = float(mass @ np.maximum(np.log(mass / expected), 0))
        found._histograms, found._matchings = self._histograms, self._matchings
        return found

    def logs(self, part: Part) -> Any:
        return super().logs(part) - (self._unseen_logs if part == "cells" else 0)

    def by_block(self, block_of_cell: Array) -> "Observed":
        """The true clustering against one cluster for each block. No true cluster crosses a block."""
        true = self.sides["true"]
        blocks = np.empty(true.count, np.int64)
        blocks[true.of_cell] = block_of_cell
        return Observed(
            ClusterSizes(np.arange(true.count), true.count, true.sizes, true.copies, true.copies),
            ClusterSizes(blocks, int(blocks.max()) + 1, true.sizes, true.copies),
            self.self_pairs,
        )

    def trivial(self, *, singletons: bool) -> "Observed":
        """The true clustering against one that keeps every item apart, or else puts them all together."""
        sizes, times = self.histogram("true")
        each = np.arange(len(sizes))
        if singletons:
            cells = np.ones_like(sizes), sizes * times
            return Observed(
                ClusterSizes(each, len(each), *cells, times), ClusterSizes(each, len(each), *cells, sizes * times)
            )
        return Observed(
            ClusterSizes(each, len(each), sizes, times, times),
            ClusterSizes(each * 0, 1, sizes, times),
            self.self_pairs,
        )
