"""One slice that a search found."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

import numpy as np

from offdiag.arrays import Array
from offdiag.errors import plural
from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.intervals.picked import as_picked
from offdiag.kinds.matrix.result import ConfusionMatrix
from offdiag.kinds.slices.cuts import described
from offdiag.kinds.slices.search import Candidate, Search
from offdiag.kinds.slices.target import Target
from offdiag.labels.counted import Counted
from offdiag.labels.set_aside import NOTHING_ASIDE
from offdiag.reports import words


@dataclass(frozen=True)
class Searched:
    target: Target
    search: Search
    confidence: Confidence
    left_out: Mapping[str, str]

    @property
    def title(self) -> str:
        baseline = self.target.baseline
        broke = f" among the items that {words.shown(baseline)} got right" if baseline else ""
        return f"{self.target.request.title}{broke}"

    def matrix_of(self, cells: Array) -> Counted:
        whole = self.target.counted
        tally = whole.tally.with_values({}).take(cells)
        part = replace(
            whole, cells=tally.merge_equal(tally.keys), set_aside=NOTHING_ASIDE, origin=whole.origin.of_part()
        )
        return part.of_model(1) if whole.models else part


class Slice:
    """The items that meet up to three conditions. `str` gives it as a sentence."""

    def __init__(self, of: Searched, found: Candidate) -> None:
        self._of, self._found = of, found
        cuts = [of.search.cuts[column] for column in found.columns]
        self.where: dict[str, Any] = {each.name: each.meaning(run) for each, run in zip(cuts, found.runs, strict=True)}
        """Each column's value; None for a missing one; or (low, high), a range without its high end."""

    @cached_property
    def _cells(self) -> Array:
        search = self._of.search
        return np.asarray(np.logical_and.reduce(search.masks(self._found, search.bins)))

    @property
    def _name(self) -> str:
        return " and ".join(described(*condition) for condition in self.where.items())

    @property
    def n(self) -> float:
        """The number of its items, or their total weight."""
        return cast(float, self._of.target.counted.tally.mass[self._cells].sum().item())

    @cached_property
    def estimate(self) -> Estimate:
        """The metric there. Its interval allows for the search."""
        target, confidence = self._of.target, self._of.confidence
        family = self._of.search.families[len(self.where) - 1]
        return as_picked(target.estimate(self._cells, confidence), target.request.metric, confidence, family)

    @property
    def elsewhere(self) -> float:
        """The metric among the other items."""
        return self._of.target.estimate(~self._cells, None).value

    @property
    def share_of_errors(self) -> float:
        """Its part of all that went wrong by the metric."""
        target = self._of.target
        mass = target.counted.tally.mass
        return float(mass[target.is_bad & self._cells].sum() / mass[target.is_bad].sum())

    @cached_property
    def matrix(self) -> ConfusionMatrix:
        """Its own confusion matrix."""
        return ConfusionMatrix(self._of.matrix_of(self._cells))

    def __str__(self) -> str:
        target, confidence = self._of.target, self._of.confidence
        estimate = self.estimate
        interval = f" ({words.interval_heading(confidence)} {ends})" if (ends := words.span(estimate)) else ""
        items, counting = (int(target.counted.tally.items[self._cells & of].sum()) for of in (True, target.counts))
        part = f", of which {counting:,} count for it" if counting < items else ""
        return (
            f"Where {self._name}, the {self._of.title} is {words.decimal(estimate.value)}{interval}, against "
            f"{words.decimal(self.elsewhere)} elsewhere. That is "
            f"{plural(items, 'item')}{part}, with "
            f"{words.percent(self.share_of_errors)} of all the errors."
        )

    def __repr__(self) -> str:
        return f"Slice(where={self.where}, n={self.n:g}, value={self.estimate.value:.6g})"
