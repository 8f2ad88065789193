"""A prediction for all items, judged on a sample of whole true clusters."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from offdiag.arrays import Array
from offdiag.intervals.design import Design
from offdiag.intervals.estimate import Confidence, Ends
from offdiag.intervals.spread import Reach, interval, spread_of_blocks
from offdiag.kinds.clusterings.analysis import Clustering, refuse_unless_of_clusterings
from offdiag.kinds.clusterings.reader import unlabelled_levels
from offdiag.labels.counted import CLUSTER_SAMPLE, Counted
from offdiag.metrics.clusterings.partitions import Pairs, Partitions
from offdiag.metrics.clusterings.sampled import Estimated, chance_by_size, sums_by_cluster
from offdiag.metrics.evaluation import clustering_result, final_values
from offdiag.metrics.metric import Outcome, Range, values_of
from offdiag.metrics.request import Request


class ClusterSample(Clustering):
    """In `observed`, the items outside the sample are one more true cluster, which no score counts."""

    @cached_property
    def _is_sampled(self) -> Array:
        """For each of `observed`'s true clusters."""
        return ~unlabelled_levels(self.cells.keys["actual"])

    @cached_property
    def _sums(self) -> Array:
        return sums_by_cluster(self.observed)[:, self._is_sampled]

    @cached_property
    def _chance_at(self) -> Callable[[Array], Array]:
        return chance_by_size(self._sums[0], self.n, by_size=self.counted.facts[CLUSTER_SAMPLE] == "clusters_by_size")

    @cached_property
    def chances(self) -> Array:
        """That of each sampled cluster to be drawn."""
        return self._chance_at(self._sums[0])

    @cached_property
    def _weighted(self) -> Array:
        return np.asarray(self._sums / self.chances)

    @property
    def cluster_count(self) -> int:
        return len(self._sums[0])

    @property
    def labelled_items(self) -> int:
        return int(self._sums[0].sum())

    @cached_property
    def partitions(self) -> Partitions:
        return Estimated(self._weighted.sum(axis=1), self.n)

    @cached_property
    def labelled(self) -> Clustering:
        """The sampled clusters alone, which show the splits."""
        return Clustering(Counted(self.cells.take(self._is_sampled[self.cells.keys["actual"].codes]).compact()))

    def result(self, request: Request, *, squared: bool = False) -> Outcome:
        refuse_unless_of_clusterings(request)
        with np.errstate(all="ignore"):
            return np.asarray(final_values(Request(request.metric), clustering_result(request.metric, self.partitions)))

    def why_undefined(self, request: Request, table: int) -> str | None:
        if not self.cluster_count:
            return "no item has a true cluster"
        return f"in the sample, {why}" if (why := self.partitions.pairs.degeneracy()) else None

    def why_no_ends(self) -> str:
        return "no interval: too few of the sampled clusters bear on it"

    def without_each_cluster(self, request: Request) -> Array:
        others = Estimated(self._weighted.sum(axis=1, keepdims=True) - self._weighted, self.n)
        with np.errstate(all="ignore"):
            return final_values(Request(request.metric), clustering_result(request.metric, others))

    @cached_property
    def _lumpiness_of_unseen(self) -> float:
        """As `_lumpiness`, of the pairs in the predicted clusters that the sample does not touch."""
        sizes = self.observed.sides["predicted"].sizes
        pairs = sizes * (sizes - 1.0)
        return float((pairs**2 / self._chance_at(sizes))[self._outside == sizes].sum() / max(pairs.sum(), 1) ** 2)

    @cached_property
    def _outside(self) -> Array:
        """For each predicted cluster, its items that are not in the sample."""
        true, predicted = self.observed.sides.values()
        return predicted.add_up(self.observed.counts * ~self._is_sampled[true.of_cell])

    @cached_property
    def _doubt_of_merged(self) -> float:
        """A standard error of the merged pairs, from the clusters that were not drawn but are seen to have some."""
        pairs = self._outside * (self.observed.sides["predicted"].sizes - self._outside * 1.0)
        return math.sqrt((pairs**2 / self._chance_at(np.maximum(self._outside, 1))).sum())

    def _lumpiness(self, amounts: Array) -> float:
        """The share of a total that one more cluster, drawn or not, would typically hold."""
        return float(amounts**2 @ (1 - self.chances) / max(amounts.sum() ** 2, 1e-300))

    def reach_of(self, request: Request, confidence: Confidence) -> Reach:
        """For errors that the sample lacks, each of which could spoil a cluster. A few clusters may hold most pairs."""
        items, same, split, merged = self._weighted[:4]
        value, metric = self.score(request), request.metric
        if metric.statistic is not Pairs:
            return Reach.of_share(value, metric.bounds, 1 / max(self._lumpiness(items), 1e-300), confidence)
        whole = {"pair_precision": same + merged, "pair_recall": same + split}.get(
            metric.name, 2 * same + split + merged
        )
        share = max(self._lumpiness(whole), self._lumpiness_of_unseen, 1e-300)
        pairs = self.partitions.pairs
        worse = values_of(metric.result(replace(pairs, fp=pairs.fp + confidence.z * self._doubt_of_merged)))
        # The jackknife may have this doubt too. The interval adds the two as squares, so half of its square is taken.
        return Reach.of_share(value, metric.bounds, 1 / share, confidence).at_least((worse - value) / math.sqrt(2))

    def ends_from(self, value: float, without: Array, reach: Reach, bounds: Range, confidence: Confidence) -> Ends:
        """`without` has the value for each sampled cluster left out. One that was sure to be drawn adds no doubt."""
        if len(without) < 2:
            return Ends(math.nan, math.nan, None)
        spread = spread_of_blocks((without - value) * np.sqrt(1 - self.chances))._replace(bias=0.0)
        return interval(value, spread, reach, bounds, confidence, "cluster jackknife")

    def ends(self, requests: Sequence[Request], design: Design, confidence: Confidence) -> list[Ends]:
        return [
            self.ends_from(
                self.score(each),
                self.without_each_cluster(each),
                self.reach_of(each, confidence),
                each.metric.bounds,
                confidence,
            )
            for each in requests
        ]


def analysis_of_clusterings(counted: Counted) -> Clustering:
    return ClusterSample(counted) if CLUSTER_SAMPLE in counted.facts else Clustering(counted)
