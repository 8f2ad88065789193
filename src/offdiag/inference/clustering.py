"""Everything that is derived from one tally of true and predicted clusters."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.codes import renumber
from offdiag.counting.tally import Tally
from offdiag.errors import InputError
from offdiag.inference.binomial import binomial_interval
from offdiag.inference.cell_jackknife import MOST_ITEMS, CellJackknife
from offdiag.inference.estimate import Confidence, Estimate
from offdiag.inference.estimator import around
from offdiag.inference.grouped import GroupedTally
from offdiag.inputs.clustered import CLUSTER_ROLES, is_noise
from offdiag.metrics.clusterings.observed import Clusters, Observed
from offdiag.metrics.evaluation import clustering_values, explain_clustering
from offdiag.metrics.metric import Proportion
from offdiag.metrics.request import Request


@dataclass(frozen=True, eq=False)
class Clustering(GroupedTally):
    """The tally's keys are "actual" and "predicted", and may include their noise flags and "group"."""

    @cached_property
    def cells(self) -> Tally:
        """The occupied cells, in which every level is used."""
        cells = self.tally.project(*(role for role in self.tally.keys if role != "group"))
        if cells is not self.tally or not cells.mass.all():
            cells = cells.take(cells.mass > 0).compact()
        return cells

    @cached_property
    def observed(self) -> Observed:
        cells, counts, self_pairs = self.cells, self.cells.mass, None
        if cells.weights is not None:
            squares = cells.mass_squared
            if (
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
            true, predicted = (Clusters(key.codes, len(key.levels), counts) for key in keys)
            return Observed(true, predicted, self_pairs)
        if self_pairs is not None:
            raise InputError("With noise=, weights must be whole numbers: each stands for that many lone items.")
        loose = np.any([flags for flags in noise if flags is not None], axis=0)
        sizes, copies = np.where(loose, 1, counts), np.where(loose, counts, 1)
        true, predicted = (_with_noise(k.codes, flags, sizes, copies) for k, flags in zip(keys, noise, strict=True))
        return Observed(true, predicted)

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

    def score(self, request: Request) -> float:
        return self.estimates([request], None)[0].value

    def _estimates(self, requests: Sequence[Request], confidence: Confidence | None) -> list[Estimate]:
        estimates = [point_estimate(request, self.observed) for request in requests]
        if confidence is None:
            return estimates
        return [self._with_interval(*pair, confidence) for pair in zip(requests, estimates, strict=True)]

    def _with_interval(self, request: Request, estimate: Estimate, confidence: Confidence) -> Estimate:
        if estimate.reason:
            return estimate
        if self.rows < 3 or self.observed.n > MOST_ITEMS:
            return replace(estimate, reason=f"no interval: it takes from 3 to {MOST_ITEMS:,.0f} items")
        bounds, jackknife = request.metric.bounds, self._jackknife
        without = clustering_values(replace(request, undefined=None), jackknife.left_out)
        low, high = jackknife.interval(estimate.value, without, bounds, confidence)
        if request.metric.takes == "Partitions" and isinstance(
            share := request.metric.result(self.observed), Proportion
        ):
            # No one item makes or breaks a large cluster, so the jackknife cannot see how few clusters there are.
            by_cluster = binomial_interval(share, None, confidence)
            low, high = min(low, float(by_cluster[0])), max(high, float(by_cluster[1]))
        low, high = around(estimate.value, low, high, bounds)
        return replace(estimate, low=float(low), high=float(high), method="jackknife")

    def group(self, position: int) -> "Clustering":
        return Clustering(self.group_tally(position).compact(), **self.group_history(position))

    def _per_group(self, requests: Sequence[Request], confidence: Confidence | None) -> list[list[Estimate]]:
        by_group = [self.group(position).estimates(requests, confidence) for position in range(len(self.group_names))]
        return [[estimates[i] for estimates in by_group] for i in range(len(requests))]


def point_estimate(request: Request, observed: Observed) -> Estimate:
    metric = request.metric
    if not metric.for_clusterings:
        hint = f" Did you mean pair_{metric.name}?" if metric.name in ("precision", "recall", "f1", "jaccard") else ""
        hint = " Did you mean best_match_accuracy?" if metric.name == "accuracy" else hint
        raise InputError(f"{metric.name} compares classes by name, and clusters have none.{hint}")
    if request.label is not None or request.average:
        raise InputError(f"{metric.name} scores whole clusterings, and takes neither a class nor an average.")
    value = float(clustering_values(replace(request, undefined=None), observed)) if observed.n else math.nan
    if observed.are_identical and metric.best is not None and math.isfinite(metric.best):
        value = float(metric.best)
    if not math.isnan(value):
        return Estimate(value)
    return Estimate(
        value if request.undefined is None else request.undefined,
        reason=explain_clustering(request, observed),
    )


def _with_noise(codes: Array, noise: Array | None, sizes: Array, copies: Array) -> Clusters:
    """Each noise cell is a cluster of one, with as many copies as it has items."""
    if noise is None:
        return Clusters(codes, int(codes.max()) + 1, sizes, copies)
    of_cell, distinct = renumber(np.where(noise, codes.max() + np.cumsum(noise), codes))
    cluster_copies = np.ones(len(distinct), np.int64)
    cluster_copies[of_cell[noise]] = copies[noise]
    return Clusters(of_cell, len(distinct), sizes, copies, cluster_copies)
