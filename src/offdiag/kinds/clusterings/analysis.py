"""Everything that is derived from one tally of true and predicted clusters."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.grouping import renumber
from offdiag.counting.tally import Tally
from offdiag.errors import InputError
from offdiag.intervals.analysis import Analysis
from offdiag.intervals.binomial import binomial_interval
from offdiag.intervals.blocks import Blocks
from offdiag.intervals.design import Design
from offdiag.intervals.estimate import Confidence, Ends, Estimate
from offdiag.intervals.spread import Reach, Spread, interval
from offdiag.kinds.clusterings.cell_jackknife import MOST_JACKKNIFED, CellJackknife
from offdiag.kinds.clusterings.reader import CLUSTER_ROLES, is_noise
from offdiag.labels.ordering import DESIGN_KEYS, in_order
from offdiag.metrics.catalogue import catalogue
from offdiag.metrics.clusterings.observed import ClusterSizes, Observed
from offdiag.metrics.clusterings.partitions import Pairs, Partitions
from offdiag.metrics.evaluation import clustering_result, final_values
from offdiag.metrics.metric import Outcome, Proportion, values_of
from offdiag.metrics.request import Request

_FEWEST_A_CLUSTER = 5


class Clustering(Analysis):
    @cached_property
    def cells(self) -> Tally:
        """The occupied cells, in which every level is used."""
        cells = self.tally.project(*(role for role in self.tally.keys if role not in DESIGN_KEYS))
        return cells if cells is self.tally and cells.mass.all() else cells.take(cells.mass > 0).compact()

    @cached_property
    def observed(self) -> Observed:
        cells, counts, self_pairs = self.cells, self.cells.mass, None
        if cells.weights is not None:
            squares = cells.mass_squared
            if self.counted.has("stratum"):  # an item stands for others, with whom it need share no cluster
                self_pairs = float(squares.sum())
            elif (
                (counts % 1 == 0).all()
                and (squares % 1 == 0).all()
                and (squares >= counts).all()
                and counts.sum() < 2**53
            ):
                counts = counts.astype(np.int64)
            else:
                self_pairs = min(float(counts.sum()), float(squares.sum()))
        noise = [is_noise(cells, role) for role in CLUSTER_ROLES]
        keys = [cells.keys[role] for role in CLUSTER_ROLES]
        if all(flags is None or not flags.any() for flags in noise):
            true, predicted = (ClusterSizes(key.codes, len(key.levels), counts) for key in keys)
            return Observed(true, predicted, self_pairs)
        if self_pairs is not None:
            raise InputError("With noise=, weights must be whole numbers: each stands for that many lone items.")
        loose = np.any([flags for flags in noise if flags is not None], axis=0)
        sizes, copies = np.where(loose, 1, counts), np.where(loose, counts, 1)
        true, predicted = (_with_noise(k.codes, flags, sizes, copies) for k, flags in zip(keys, noise, strict=True))
        return Observed(true, predicted)

    @property
    def partitions(self) -> Partitions:
        """What the scores are made of."""
        return self.observed

    @property
    def labelled(self) -> "Clustering":
        """The items whose true cluster is known."""
        return self

    def estimates(self, requests: Sequence[Request], confidence: Confidence | None) -> list[Estimate]:
        found, held_out = super().estimates(requests, confidence), self.counted.origin.held_out
        if held_out is None or not confidence or confidence.method:
            return found
        # A tuned threshold flatters its items, so an interval also reaches around what cross-validation expects.
        expected = Pairs(*np.fromiter(held_out, float))
        for i, (request, each) in enumerate(zip(requests, found, strict=True)):
            if request.metric.statistic is Pairs and not math.isnan(each.low):
                shift = float(np.nan_to_num(values_of(request.metric.result(expected)) - each.value))
                found[i] = each.reaching(shift, request.metric.bounds, "cross-validated")
        return found

    def cluster_ids(self, role: str, clusters: Array) -> list[Any]:
        """The ids of some of `observed`'s clusters; a noise item's is its noise label."""
        side = self.observed.sides["true" if role == "actual" else "predicted"]
        key = self.cells.keys[role]
        if side.of_cell is key.codes:
            return list(key.levels[clusters].tolist())
        level_of = np.empty(side.count, np.int64)
        level_of[side.of_cell] = key.codes
        return list(key.levels[level_of[clusters]].tolist())

    @cached_property
    def _jackknife(self) -> CellJackknife:
        return CellJackknife(self.observed, self.cells.squares)

    def result(self, request: Request, *, squared: bool = False) -> Outcome:
        return np.array(value_of(request, self.observed))

    def why_undefined(self, request: Request, table: int) -> str | None:
        return why_no_value(request, self.observed)

    def why_no_ends(self) -> str:
        return (
            super().why_no_ends()
            if self._has_jackknife
            else f"no interval: it takes from 3 to {MOST_JACKKNIFED:,.0f} items"
        )

    @property
    def _has_jackknife(self) -> bool:
        return self.item_count >= 3 and self.observed.n <= MOST_JACKKNIFED

    def ends(self, requests: Sequence[Request], design: Design, confidence: Confidence) -> list[Ends]:
        if not self._has_jackknife:
            return [Ends(math.nan, math.nan, "jackknife")] * len(requests)
        by_items = [self._ends(request, confidence) for request in requests]
        found = by_items if design.is_simple else super().ends(requests, design, confidence)
        if design.strata and confidence.method != "wald":
            found = [
                ends.no_narrower_than(self._with_strays(request, confidence))
                for request, ends in zip(requests, found, strict=True)
            ]
        return [
            self._with_unseen_cells(request, ends._replace(is_biased=ends.is_biased | plain.is_biased))
            for request, ends, plain in zip(requests, found, by_items, strict=True)
        ]

    def _with_unseen_cells(self, request: Request, ends: Ends) -> Ends:
        """An entropy is low by several times what the jackknife sees, if most errors are alone in their cell.

        That has a bound, and the jackknife sees the other scores' bias, so the interval stands unless the clusters
        are tiny. To withhold it by the size of the bias would leave it to the luckiest samples.
        """
        if request.metric.statistic is Pairs or ends.method == "wald":
            return ends
        clusters = max(map(self.observed.clusters, self.observed.sides))
        ends = ends._replace(is_biased=ends.is_biased and self._draws.sum() < _FEWEST_A_CLUSTER * clusters)
        value, scattered = self.score(request), value_of(request, self._scattered)
        return ends.stretched(max(scattered, min(value, 0)) - value) if abs(scattered - value) > 1e-12 else ends

    @cached_property
    def _scattered(self) -> Observed:
        return self.observed.scattered(self._draws == 1)

    @cached_property
    def _draws(self) -> Array:
        """For each cell, how many items it has; or with subjects, how many of those."""
        cells = self.cells
        if self.design.subjects is None:
            return self.observed.counts if self.observed.copies is not None else cells.items
        each = self.tally.project(*cells.keys, "cluster")
        ranks = Tally.stacked([cells, each.take(each.mass > 0)]).cell_ranks()
        return np.bincount(ranks[len(cells) :], minlength=len(ranks))[ranks[: len(cells)]]

    def _reach(self, request: Request, confidence: Confidence) -> Reach:
        """A stray item costs a score two or three times its share, and an entropy up to twice the logarithm of n."""
        bounds, size = request.metric.bounds, self._jackknife.size
        cost = 3 if math.isfinite(bounds[1]) else max(3, 2 * math.log(size))
        return Reach.of_share(self.score(request), bounds, size / cost, confidence)

    def _with_strays(self, request: Request, confidence: Confidence) -> Ends:
        value, reach = self.score(request), self._reach(request, confidence)
        return Ends(value - reach.down, value + reach.up, None)

    def _ends(self, request: Request, confidence: Confidence) -> Ends:
        metric, jackknife, value = request.metric, self._jackknife, self.score(request)
        with np.errstate(all="ignore"):
            without = final_values(Request(metric), clustering_result(metric, left_out := jackknife.left_out()))
        spread = jackknife.spread(value, without)
        if metric.statistic is not Pairs and Pairs not in metric.statistics:
            spread = spread._replace(bias=self._bias(request, spread, left_out.holds_a_choice))
        found = interval(value, spread, self._reach(request, confidence), metric.bounds, confidence, "jackknife")
        if metric.statistic is Partitions and isinstance(share := metric.result(self.observed), Proportion):
            # No one item makes or breaks a large cluster, so the jackknife cannot see how few clusters there are.
            return found.no_narrower_than(binomial_interval(share, None, confidence))
        return found

    def _bias(self, request: Request, spread: Spread, holds_a_choice: bool) -> float:
        """How far a score drifts with the size of the sample. The jackknife misses what picking the best adds."""
        if not self._jackknife.is_complete:  # to first order, each cell adds one item's worth
            return len(self.cells) / self._jackknife.size
        if not holds_a_choice:
            return float(spread.bias)
        drift = float(np.mean([half.score(request) for half in self._halves])) - self.score(request)
        return drift  # as Quenouille first estimated a bias

    @cached_property
    def _halves(self) -> list["Clustering"]:
        cells = in_order(self.cells, *self.cells.keys).distinct()
        return [self.on(self.counted.of_cells(half)) for half in Blocks.dealt(cells, Design(), 0, 2).tallies()]


def refuse_unless_of_clusterings(request: Request) -> None:
    metric = request.metric
    if not {Pairs, Partitions} & set(metric.statistics):
        named = {"accuracy": "best_match_accuracy"}.get(metric.name, f"pair_{metric.name}")
        hint = f" Did you mean {named}?" if named in catalogue else ""
        raise InputError(f"{metric.name} compares classes by name, and clusters have none.{hint}")
    request.refuse_class_or_average("for whole clusterings")


def value_of(request: Request, observed: Observed) -> float:
    """A metric of two clusterings, or NaN. Identical partitions have the best value of every one."""
    refuse_unless_of_clusterings(request)
    metric = request.metric
    with np.errstate(all="ignore"):
        value = float(final_values(Request(metric), clustering_result(metric, observed))) if observed.n else math.nan
    return (
        float(metric.best)
        if observed.are_identical and metric.best is not None and math.isfinite(metric.best)
        else value
    )


def why_no_value(request: Request, observed: Observed) -> str | None:
    if not observed.n:
        return "there are no items"
    return observed.pairs.degeneracy() if request.metric.statistic is Pairs else None


def _with_noise(codes: Array, noise: Array | None, sizes: Array, copies: Array) -> ClusterSizes:
    """Each noise cell is a cluster of one, with as many copies as it has items."""
    if noise is None:
        return ClusterSizes(codes, int(codes.max()) + 1, sizes, copies)
    of_cell, distinct = renumber(np.where(noise, codes.max() + np.cumsum(noise), codes))
    cluster_copies = np.ones(len(distinct), np.int64)
    cluster_copies[of_cell[noise]] = copies[noise]
    return ClusterSizes(of_cell, len(distinct), sizes, copies, cluster_copies)
