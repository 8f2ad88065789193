"""The pair counts of the connected records at every threshold. It is a sweep whose items are pairs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from offdiag.arrays import Array, largest, run_starts
from offdiag.counting.keys import Key
from offdiag.counting.scores import ScoreTally
from offdiag.counting.tally import Tally
from offdiag.counting.values import ranks_of
from offdiag.errors import InputError, checked_count
from offdiag.intervals.blocks import blocks_of_subjects
from offdiag.intervals.design import Design
from offdiag.intervals.estimate import Confidence, Ends
from offdiag.kinds.clusterings.reader import MADE_UP, is_noise, unlabelled_levels
from offdiag.kinds.linkage.reader import Linked
from offdiag.kinds.scores.analysis import Sweep, Terms
from offdiag.labels.counted import CLUSTER_SAMPLE, Counted
from offdiag.metrics.clusterings.partitions import Pairs
from offdiag.metrics.clusterings.sampled import chance_by_size
from offdiag.metrics.curves import Curve
from offdiag.metrics.metric import Metric, Outcome
from offdiag.metrics.request import Request
from offdiag.reports import words

_BLOCKS = 20


@dataclass(frozen=True)
class Link:
    """A scored pair that was the first to join two clusters."""

    left: Any
    right: Any
    score: float
    sizes: tuple[int, int]
    """Those of the two clusters, the larger first."""
    pairs: int
    """The wrong pairs that it put together, each counted twice; of a sample, those known to be."""
    is_match: bool | None
    """Whether its own two records belong together; None if neither is in the sample."""


class Linkage(Sweep):
    """Its last step, if it is not offered, joins the pairs that no chain of links does."""

    terms = Terms(
        "records",
        "pairs together",
        ("a wrongly merged pair", "a wrongly split pair"),
        ("wrongly merged", "wrongly split"),
        "link nothing",
        "link all",
        "link none",
        ("apart", "together"),
    )
    usual_goal = "pair_f1"
    are_probabilities = gives_probabilities = False

    @cached_property
    def linked(self) -> Linked:
        cells = self.counted.cells
        return cells if isinstance(cells, Linked) else Linked.of(self.tally)

    @property
    def precision(self) -> str:
        return self.linked.precision

    @cached_property
    def _true(self) -> Array:
        """The true cluster at each place. A record of noise has one of its own."""
        key, noise = self.linked.records.keys["actual"], is_noise(self.linked.records, "actual")
        codes = key.codes if noise is None else np.where(noise, len(key.levels) + noise.cumsum() - 1, key.codes)
        return self.linked.merges.by_place(codes.astype(np.int32))

    @cached_property
    def _sizes(self) -> Array:
        return np.bincount(self._true)

    @cached_property
    def _weights(self) -> Array | None:
        """With a sample, how many each true cluster stands for."""
        if (sampled := self.counted.facts.get(CLUSTER_SAMPLE)) is None:
            return None
        is_drawn, weights = ~unlabelled_levels(self.linked.records.keys["actual"]), np.zeros(len(self._sizes))
        sizes = self._sizes[is_drawn]
        weights[is_drawn] = 1 / chance_by_size(sizes, self.n, by_size=sampled == "clusters_by_size")(sizes)
        return weights

    @property
    def cluster_count(self) -> int:
        return int(np.count_nonzero(self._sizes if self._weights is None else self._weights))

    @cached_property
    def _meetings(self) -> tuple[Array, Array]:
        return self.linked.merges.meetings(self._true, len(self._sizes))

    def _gains(self, weights: Array | None) -> Array:
        """The wrong and the right pairs that each merge joins, and then those that none does."""
        merges, (merge_of, pairs) = self.linked.merges, self._meetings
        at_place = None if weights is None else weights[self._true]
        gains = np.empty((2, len(merges.scores) + 1))
        gains[1] = np.bincount(merge_of, pairs if at_place is None else pairs * at_place, len(merges.scores) + 1)
        gains[0, :-1] = merges.joined_pairs(at_place)
        gains[0, -1] = (self.n if at_place is None else at_place.sum()) * (self.n - 1) - gains[0, :-1].sum()
        gains[0] -= gains[1]
        if weights is not None:  # what is left of a difference of equal sums
            gains[0, gains[0] < 1e-6] = 0
        return gains

    @cached_property
    def gains(self) -> Array:
        return self._gains(self._weights)

    @cached_property
    def _merges_by_step(self) -> Array:
        """How many merges each step has made."""
        scores = self.linked.merges.scores
        ends = np.append(run_starts(scores), len(scores))
        return ends if len(scores) >= self.n - 1 else np.append(ends, len(scores) + 1)

    @cached_property
    def steps(self) -> ScoreTally:
        made = self._merges_by_step
        flagged = np.zeros((2, len(made)))
        flagged[:, 1:] = self.gains.cumsum(axis=1).take(made[1:] - 1, axis=1)
        return ScoreTally(np.concatenate([[np.inf], self.linked.merges.scores, [-np.inf]])[made], flagged)

    @property
    def offered(self) -> int:
        return len(self.steps.thresholds) - int(self.steps.thresholds[-1] == -np.inf)

    @property
    def highest_recall(self) -> float:
        found, positives = self.curve.tp[self.offered - 1], self.curve.positives
        return float(found / positives) if positives else math.nan

    def judges(self, metric: Metric) -> bool:
        return metric.is_of_classes or metric.statistic is Pairs

    def as_written(self, counts: Array) -> Array:
        return np.rint(counts)

    def degeneracy(self) -> str | None:
        if not self.curve.positives:
            return "no two records share a true cluster"
        return None if self.curve.negatives else "all the records are in one true cluster"

    def mass_by_block(self, thresholds: Array, seed: int) -> Array:
        """Blocks of true clusters, each with the pairs that start in it."""
        weights = np.ones(len(self._sizes)) if self._weights is None else self._weights
        drawn, block = np.flatnonzero(weights * self._sizes), np.full(len(weights), -1)
        first_places = np.full(len(weights), len(self._true))
        np.minimum.at(first_places, self._true, np.arange(len(self._true)))
        block[drawn], count = blocks_of_subjects(ranks_of(first_places[drawn]), seed, _BLOCKS)
        made = self._merges_by_step[self.steps.step_of(thresholds)]
        found = np.zeros((count, 2, len(made)))
        for place in range(count):
            gains = self._gains(weights * (block == place))[:, : made[-1]]
            found[place, :, 1:] = np.add.reduceat(gains, made[:-1], axis=1)
        return found

    def at(self, step: int, threshold: float) -> Counted:
        """The two clusterings at a step. A predicted cluster is named after its first record."""
        records, clusters = self.linked.records, self.linked.merges.clusters_after(self._merges_by_step[step])
        keys = {role: key for role, key in records.keys.items() if role != "id"}
        tally = Tally.count({**keys, "predicted": Key(clusters, records.keys["id"].levels)})
        origin = replace(self.counted.origin, totals=(), threshold=float(threshold))
        note = f"Pairs are linked from the score {words.threshold(float(threshold))} up."
        origin = origin.noting(note).guessing(MADE_UP, "made up")
        return Counted(tally, origin=origin, facts=self.counted.design_facts)

    @property
    def _known_wrong(self) -> Array:
        """The pairs that each merge is known to join wrongly. Of two records outside a sample nothing is known."""
        if self._weights is None:
            return np.asarray(self.gains[0, :-1])
        merges, is_drawn = self.linked.merges, self._weights > 0
        outside = np.append(0, np.cumsum(~is_drawn[self._true]))
        unknown = (
            2 * (outside[merges.middles] - outside[merges.starts]) * (outside[merges.ends] - outside[merges.middles])
        )
        return np.asarray(merges.joined_pairs(None) - unknown - self._gains(is_drawn * 1.0)[1, :-1])

    def wrong_links(self, step: int, count: int | None) -> list[Link]:
        merges, ids = self.linked.merges, self.linked.records.keys["id"].levels
        wrong, found = self._known_wrong[: self._merges_by_step[step]], []
        for merge in (each for each in largest(wrong, checked_count(count)).tolist() if wrong[each]):
            ends = [merges.left[merge], merges.right[merge]]
            first, second = true = self._true[merges.places[ends]]
            is_known = self._weights is None or self._weights[true].any()
            sizes = int(merges.middles[merge] - merges.starts[merge]), int(merges.ends[merge] - merges.middles[merge])
            pairs = round(wrong[merge])
            left, right = ids[ends].tolist()
            found.append(
                Link(
                    left, right, float(merges.scores[merge]), sizes, pairs, bool(first == second) if is_known else None
                )
            )
        return found

    def result(self, request: Request, *, squared: bool = False) -> Outcome:
        if request.metric.statistic is not Curve:
            raise InputError(
                f"{request.name} is not a metric of a linkage over all its thresholds. Choose one first, as in "
                "at(0.9).score('pair_f1')."
            )
        return super().result(request)

    def ends(self, requests: Sequence[Request], design: Design, confidence: Confidence) -> list[Ends]:
        return [Ends(math.nan, math.nan, None)] * len(requests)

    def why_no_ends(self) -> str:
        return "no interval: a linkage has those at a threshold"
