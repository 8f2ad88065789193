"""The clusters that scored links make at every threshold, in one pass and in memory linear in the records."""

from dataclasses import dataclass

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.scores import ranked


@dataclass(frozen=True, eq=False)
class Merges:
    """The links that join two clusters, by falling score. Each has its records, and the places of its clusters."""

    places: Array
    """Each record's place in an order in which every cluster is one run."""
    left: Array
    right: Array
    scores: Array
    starts: Array
    middles: Array
    ends: Array

    @classmethod
    def of(cls, left: Array, right: Array, scores: Array, records: int) -> "Merges":
        """`left` and `right` are codes below `records`, and the scores are finite."""
        from offdiag.counting import link_kernels

        links, scores = _by_falling_score(left, right, scores, bits := records.bit_length())
        left, right = (links >> bits).astype(np.int32), (links & ((1 << bits) - 1)).astype(np.int32)
        places, merges = np.empty(records, np.int32), np.empty((4, records), np.int64)
        kept, *runs = merges[:, : link_kernels.join(left, right, places, merges)]
        return cls(places, left[kept], right[kept], scores[kept] + 0.0, *runs)

    def gaps(self) -> Array:
        """For each place, the merge that joins it to the one before; one past the last if none does."""
        gaps = np.full(len(self.places), len(self.scores), np.int32)
        gaps[self.middles] = np.arange(len(self.scores))
        return gaps

    def clusters_after(self, merges: int) -> Array:
        """Each record's cluster, which goes by the lowest code in it."""
        is_first, records = self.gaps() >= merges, self.by_place(np.arange(len(self.places)))
        names = np.minimum.reduceat(records, np.flatnonzero(is_first)) if len(records) else records
        return np.asarray(names[is_first.cumsum() - 1][self.places])

    def by_place(self, of_records: Array) -> Array:
        placed = np.empty_like(of_records)
        placed[self.places] = of_records
        return placed

    def meetings(self, clusters: Array, count: int) -> tuple[Array, Array]:
        """For each place, a merge and the pairs of that place's true cluster which it joins. Every true pair is in one.

        `clusters` has the true cluster at each place, below `count`.
        """
        from offdiag.counting import link_kernels

        merge_of, pairs = np.zeros(len(clusters), np.int32), np.zeros(len(clusters), np.int64)
        link_kernels.meet(clusters.astype(np.int32, copy=False), self.gaps(), count, merge_of, pairs)
        return merge_of, 2.0 * pairs

    def joined_pairs(self, weights: Array | None) -> Array:
        """The ordered pairs that each merge joins. A pair has the weight at the place of its first record."""
        first, second = self.middles - self.starts, self.ends - self.middles
        if weights is None:
            return np.asarray(2.0 * first * second)
        below = np.append(0, weights.cumsum())
        middle = below[self.middles]
        return np.asarray((middle - below[self.starts]) * second + (below[self.ends] - middle) * first)


def _by_falling_score(left: Array, right: Array, scores: Array, bits: int) -> tuple[Array, Array]:
    """Each link as one number, and its score. Those numbers break ties, so that the order of the rows does not."""
    links = np.minimum(left, right).astype(np.int64) << bits | np.maximum(left, right)
    order, scores = ranked(-scores)
    links, is_tied = links[order], scores[1:] == scores[:-1]
    if is_tied.any():
        tied = np.flatnonzero(np.append(is_tied, False) | np.append(False, is_tied))
        runs = np.append(0, np.cumsum(scores[tied[1:]] != scores[tied[:-1]]))
        if int(runs[-1]).bit_length() + 2 * bits < 64:
            links[tied] = np.sort(runs << 2 * bits | links[tied]) & ((1 << 2 * bits) - 1)
        else:
            links[tied] = links[tied][np.lexsort((links[tied], runs))]
    return links, -scores
