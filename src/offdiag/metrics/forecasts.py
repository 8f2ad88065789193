"""What the formulas for probabilities see."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.class_scores import by_rows
from offdiag.counting.scores import ScoreTally
from offdiag.counting.tally import Tally
from offdiag.metrics.hull import corners
from offdiag.metrics.metric import OfItems


class Forecasts(ABC):
    """The probabilities that were given for the cells of a tally."""

    applies_to: ClassVar[str] = "probabilities: one score; or a score for each class, as a whole or class by class"
    cells: Tally

    @property
    @abstractmethod
    def top(self) -> "Events":
        """Those of the positive class; of more than two classes, those of each item's likeliest."""

    @abstractmethod
    def log_losses(self) -> Array: ...

    @abstractmethod
    def squared_errors(self) -> Array: ...

    @abstractmethod
    def summed(self, part: Callable[["Events"], OfItems]) -> OfItems:
        """Something of each class against the rest, added up as the squared errors are."""


class Isotonic(NamedTuple):
    """The rising steps that fit the outcomes best, from the highest down. Each runs from its `starts` up."""

    starts: Array
    shares: Array
    mass: Array


@np.errstate(over="ignore")
def logistic(log_odds: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-log_odds)))


@np.errstate(divide="ignore")
def log_losses(chances: Array, happened: Array) -> Array:
    losses = np.subtract(chances, ~happened, dtype=float)
    return np.asarray(np.subtract(0, np.log(np.abs(losses, out=losses), out=losses), out=losses))


@dataclass(frozen=True, eq=False)
class Events(Forecasts):
    """One probability for each cell, and whether its event `happened`."""

    scores: Array
    """As float64: probabilities, which rounding may have put a little past 0 or 1; or else logits."""
    happened: Array
    cells: Tally
    are_logits: bool = False
    precision: str = "float64"
    steps: ScoreTally | None = None
    """The scores in order, if they are at hand."""

    @property
    def top(self) -> "Events":
        return self

    @cached_property
    def chances(self) -> Array:
        return logistic(self.scores) if self.are_logits else np.asarray(self.scores.clip(0, 1))

    @cached_property
    def log_odds(self) -> Array:
        with np.errstate(divide="ignore"):
            return self.scores if self.are_logits else np.asarray(np.log(self.chances / (1 - self.chances)))

    @cached_property
    def residuals(self) -> Array:
        return np.asarray(self.happened - self.chances)

    def log_losses(self) -> Array:
        if self.are_logits:
            return np.asarray(np.logaddexp(0, np.where(self.happened, -self.scores, self.scores)))
        return log_losses(self.chances, self.happened)

    def squared_errors(self) -> Array:
        return np.square(self.residuals)

    def summed(self, part: Callable[["Events"], OfItems]) -> OfItems:
        return part(self)

    @cached_property
    def isotonic(self) -> Isotonic:
        """Its steps are the sides of the ROC curve's convex hull (Fawcett and Niculescu-Mizil 2007)."""
        weights = None if self.cells.has_single_items and self.cells.weights is None else self.cells.mass.astype(float)
        steps = self.steps or ScoreTally.count(self.scores, self.happened, None, weights)
        kept = corners(*steps.flagged)
        negatives, positives = np.diff(steps.flagged[:, kept])
        mass = negatives + positives
        return Isotonic(steps.thresholds[kept[1:]], positives / np.where(mass > 0, mass, 1), mass)

    @cached_property
    def isotonic_steps(self) -> Array:
        """Each cell's."""
        starts = self.isotonic.starts
        return np.asarray((-starts).searchsorted(-self.scores).clip(max=len(starts) - 1))

    def variances(self, bins: Array, shares: Array) -> Array:
        """Of each bin's weight of events, if its cells are independent. Where a bin's share is 0 or 1 by luck, the
        probabilities themselves say more."""
        squares = self.cells.mass_squared
        stated, sizes = self.sums(
            bins, len(shares), lambda at: [squares[at] * self.chances[at] * (1 - self.chances[at]), squares[at]]
        )
        return np.asarray(np.maximum(stated, sizes * shares * (1 - shares)))

    def sums(self, bins: Array, count: int, amounts: Callable[[slice], list[Array]]) -> Array:
        """Each bin's total of some amounts, which are made for a few cells at a time."""

        def of_cells(cells: slice) -> Array:
            return np.array([np.bincount(bins[cells], each, count) for each in amounts(cells)], float)[..., None]

        return np.asarray(by_rows(of_cells, bins).sum(axis=-1))

    def by_bin(self, bins: Array, count: int) -> Array:
        """Each bin's weight, that of its probabilities, and that of its events."""
        mass, chances = self.cells.mass, self.chances
        return self.sums(bins, count, lambda at: [mass[at], mass[at] * chances[at], mass[at] * self.happened[at]])
