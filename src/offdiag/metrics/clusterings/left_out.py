"""The sums of two clusterings with one item left out, for an item of each of some cells at once."""

from collections.abc import Callable
from functools import cached_property
from itertools import permutations
from typing import Any

import numpy as np

from offdiag.arrays import Array, sum_by
from offdiag.metrics.clusterings.chance import expected_cell_logs
from offdiag.metrics.clusterings.observed import Observed
from offdiag.metrics.clusterings.partitions import Gain, Part, Partitions, Side


class LeftOut(Partitions):
    """Leaving an item out changes one cell and two clusters, so each sum needs only a correction."""

    def __init__(self, whole: Observed, cells: Array, step: Array) -> None:
        """`step` is the weight of the item that leaves each of `cells`."""
        self.whole, self.cells, self.step = whole, cells, step
        self.n, self.is_whole = whole.n - step, whole.is_whole
        self.self_pairs = whole.self_pairs - (step if whole.self_pairs == whole.n else step * step)
        self.holds_a_choice = False
        """Whether a sum that was asked for holds fixed what the sample chose: each cluster's lead, or a matching."""
        self._clusters = {side: clusters.of_cell[cells] for side, clusters in whole.sides.items()}

    def _size(self, part: Part) -> Array:
        sizes = self.whole.counts[self.cells] if part == "cells" else self.whole.sides[part].sizes[self._clusters[part]]
        return sizes.astype(float)

    def _rest(self, part: Part) -> Array:
        rest = self._size(part) - self.step
        return np.where(rest > 1e-9 * self.step, rest, 0)

    def total(self, part: Part, of_size: Callable[[Array], Array]) -> Any:
        return self.whole.total(part, of_size) + (of_size(self._rest(part)) - of_size(self._size(part)))

    def squares(self, part: Part) -> Any:
        return float(self.whole.squares(part)) - self.step * (2 * self._size(part) - self.step)

    def majority(self, side: Side) -> Any:
        self.holds_a_choice = True
        # A cell that ties for the lead is treated as leading: the tie is an accident of the sample.
        leads = self._size("cells") == self.whole.sides[side].largest_cell[self._clusters[side]]
        return self.whole.majority(side) - self.step * leads

    def cohesion(self, side: Side) -> Any:
        squares, rest = self.whole.sides[side].cell_squares[self._clusters[side]], self._rest(side)
        remaining = squares - self._size("cells") ** 2 + self._rest("cells") ** 2
        return self.whole.cohesion(side) + (np.where(rest > 0, remaining / rest, 0) - squares / self._size(side))

    def identical_clusters(self) -> Any:
        whole, vanishes = self.whole, self._rest("cells") == 0
        change = -1 * (vanishes & whole.is_whole_cluster[self.cells])
        true, predicted = whole.sides.values()
        for side, clusters, across in (("true", true, predicted), ("predicted", predicted, true)):
            # A cluster of two cells becomes identical if the one that stays is all of its cluster across.
            complete, mine = across.size_at_cell == whole.counts, self._clusters[side]  # type: ignore[index]
            staying = clusters.add_up(complete.astype(np.int64))[mine] - complete[self.cells]
            change += vanishes & (clusters.cell_count[mine] == 2) & (staying == 1)
        return whole.identical_clusters() + change

    def matched(self, gain: Gain) -> Any:
        """The matching is held fixed."""
        whole, step, self.holds_a_choice = self.whole, self.step, True
        matching = whole.matching(gain)
        total = np.full(len(self.cells), whole.matched(gain))
        for side, clusters in whole.sides.items():
            partner = np.full(clusters.count, -1)
            partner[clusters.of_cell[matching]] = matching
            cell = partner[self._clusters[side]]
            own = cell == self.cells
            less = step * own, step * (own | (side == "true")), step * (own | (side == "predicted"))
            change = np.where(cell >= 0, whole.gains(gain, cell, less) - whole.gains(gain, cell), 0)
            # Of many noise items in one cell, only one is matched.
            share = 1 if whole.copies is None else np.where(own, self._matched_share, 1)
            total += change * np.where(own, 0.5, 1) * share
        return total

    @cached_property
    def _matched_share(self) -> Array:
        assert self.whole.copies is not None
        true, predicted = (1 if c.copies is None else c.copies[self._clusters[s]] for s, c in self.whole.sides.items())
        return np.asarray(np.minimum(true, predicted) / self.whole.copies[self.cells])

    def chance_overlap(self) -> Any:
        """A cluster's loss counts where it is the smaller one of its rank, and half where the two are level."""
        lost = np.zeros(len(self.cells))
        for side, other in permutations(self.whole.sides):
            mine, across = (self._at_least(part, self._size(side)) for part in (side, other))
            level = (mine == across) & np.isin(self._size(side), self.whole.histogram(other)[0])
            lost += self.step * np.where(level, 0.5, mine <= across)
        return (self.whole.chance_overlap() * self.whole.n - lost) / self.n

    def _at_least(self, side: Side, size: Array) -> Array:
        sizes, times = self.whole.histogram(side)
        return np.asarray(np.append(np.cumsum(times[::-1])[::-1], 0)[np.searchsorted(sizes, size)])

    def chance_cell_logs(self) -> Any:
        whole = self.whole
        if not whole.is_whole or min(whole.clusters("true"), whole.clusters("predicted")) <= 1:
            return self.logs("cells") if whole.is_whole else np.full(len(self.cells), np.nan)
        grids, times, before, after = [], [], [], []
        for side in whole.sides:
            sizes, occurrences = whole.histogram(side)
            grid = np.union1d(sizes, sizes - 1)
            grids.append(grid)
            times.append(sum_by(np.searchsorted(grid, sizes), occurrences, len(grid)))
            before.append(np.searchsorted(grid, self._size(side)))
            after.append(before[-1] - 1)
        expected = expected_cell_logs(grids[0], grids[1], whole.n - 1)
        by_true, by_predicted = expected @ times[1], times[0] @ expected
        (a, b), (a_less, b_less) = before, after
        both = expected[a_less, b_less] - expected[a_less, b] - expected[a, b_less] + expected[a, b]
        return times[0] @ by_true + (by_true[a_less] - by_true[a] + by_predicted[b_less] - by_predicted[b] + both)
