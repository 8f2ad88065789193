"""How far a statistic varies between samples, and the interval that follows. docs/intervals.md gives the sources."""

import math
from typing import Any, NamedTuple

import numpy as np

from offdiag.arrays import Array
from offdiag.intervals.binomial import modified_wilson
from offdiag.intervals.estimate import Confidence, Ends
from offdiag.labels.strata import Strata
from offdiag.metrics.metric import Range

_HARMLESS_BIAS = 0.25
"""A bias under this share of the half-width never withholds an interval, even beside a small standard error."""


class Spread(NamedTuple):
    """What the jackknife or a formula says of a statistic. Each is a number, or an array over tables and metrics."""

    variance: Any
    freedom: Any = math.inf
    """Satterthwaite's degrees of freedom, which are few if few items or subjects make up most of the variance."""
    bias: Any = 0.0

    def at(self, metric: int) -> "Spread":
        return Spread(*(part[..., metric] if np.ndim(part) else part for part in self))


class Reach(NamedTuple):
    """How far down and up a value would go with a few items that the sample happened to lack."""

    down: Any
    up: Any

    @classmethod
    def of_share(cls, value: Any, bounds: Range, size: float, confidence: Confidence) -> "Reach":
        """For a mean over `size` items, each of which may lie anywhere in the bounds."""
        part = unseen_items(confidence) / (size + unseen_items(confidence))
        return cls(*(part * np.minimum(abs(value - bound), max(1, abs(value))) for bound in bounds))

    def at_least(self, change: Any) -> "Reach":
        return Reach(np.fmax(self.down, -change), np.fmax(self.up, change))


def unseen_items(confidence: Confidence) -> float:
    """How many items of any one outcome a sample may lack by luck. At 95% this is the rule of three."""
    return -math.log(2 * confidence.tail)


@np.errstate(all="ignore")
def satterthwaite(second: Any, fourth: Any, units: Any) -> Any:
    """The degrees of freedom of a sum of squares, from the sums of its terms' second and fourth powers."""
    excess = fourth - second**2 / units
    return np.fmin(np.where(excess > 0, 2 * second**2 / excess, np.inf), np.maximum(units - 1, 1))


def spread_of_blocks(changes: Array) -> Spread:
    """The delete-a-group jackknife, from the change in the statistic without each block along the first axis."""
    blocks, mean = len(changes), changes.mean(axis=0)
    squares = np.square(changes - mean)
    freedom = satterthwaite(squares.sum(axis=0), np.square(squares).sum(axis=0), blocks)
    return Spread(squares.sum(axis=0) * (blocks - 1) / blocks, freedom, mean * (blocks - 1))


@np.errstate(all="ignore")
def spread_in_strata(total: Array, second: Array, strata: Strata) -> Spread:
    """From each stratum's sum of its items' influences, and of their squares, along a first axis.

    The strata's sizes count as one sample of the process that brings new items, as in Begg and Greenes (1983).
    That adds nothing for a large population, and gives the plain variance if every item was checked.
    """
    sampled, sizes = (each.reshape(-1, *[1] * (total.ndim - 1)) for each in (strata.sampled, strata.sizes))
    within = np.maximum(second - total**2 / sampled, 0) * sampled / np.maximum(sampled - 1, 1)
    variance = within.sum(axis=0) + np.maximum((total**2 / sizes).sum(axis=0) - total.sum(axis=0) ** 2 / sizes.sum(), 0)
    freedom = variance**2 / (within**2 / np.maximum(sampled - 1, 1)).sum(axis=0)
    return Spread(variance, np.fmin(freedom, np.inf))


@np.errstate(all="ignore")
def changes_of(without: Array, value: Any, bounds: Range) -> Array:
    """How a value changes in copies of the sample. For a ratio, the change in its logarithm stands in."""
    if not _is_ratio(bounds):
        return np.asarray(without - value)
    logged = (value - bounds[0]) * np.log((without - bounds[0]) / (value - bounds[0]))
    return np.asarray(np.where(np.isfinite(logged), logged, without - value))


def _is_ratio(bounds: Range) -> bool:
    return math.isfinite(bounds[0]) and math.isinf(bounds[1])


@np.errstate(all="ignore")
def interval(value: Any, spread: Spread, reach: Reach, bounds: Range, confidence: Confidence, method: str) -> Ends:
    """Wilson's interval for the share of the bounds that has this variance, with Student's t for its freedom.

    It is stretched for outcomes that were not seen and moved for bias. If that is too large, there is none.
    """
    error = np.sqrt(spread.variance)
    if confidence.method == "wald" or (confidence.method == "delong" and method.startswith("delong")):
        return Ends(value - confidence.z * error, value + confidence.z * error, confidence.method)
    below, above = _margins(value, error * confidence.t(spread.freedom) / confidence.z, bounds, confidence)
    seen = np.minimum(below, above)
    below, above = np.maximum(below, np.hypot(seen, reach.down)), np.maximum(above, np.hypot(seen, reach.up))
    is_biased = abs(spread.bias) > np.maximum(
        error, _HARMLESS_BIAS * (below + above) / 2 * Confidence().z / confidence.z
    )
    # The jackknife takes a bias to shrink as 1/n. Of one that shrinks as its root, as with rare classes, it sees half.
    low, high = value - below - 2 * np.maximum(spread.bias, 0), value + above - 2 * np.minimum(spread.bias, 0)
    is_stuck = (low == high) & np.isin(value, bounds)  # no one outcome moves it, and yet it is not certain
    return Ends(np.where(is_stuck, np.nan, low), np.where(is_stuck, np.nan, high), method, is_biased)


def _margins(value: Any, error: Any, bounds: Range, confidence: Confidence) -> tuple[Any, Any]:
    """How far the interval reaches below and above. A symmetric one would miss too often near a bound."""
    below = above = confidence.z * error
    if _is_ratio(bounds):
        size = value - bounds[0]
        factor = np.exp(np.minimum(below / size, 30))
        return np.where(size > 0, size - size / factor, below), np.where(size > 0, size * factor - size, above)
    if math.isinf(bounds[1]):
        return below, above
    floor = bounds[0] if math.isfinite(bounds[0]) else np.minimum(bounds[1] - 2, value - 1)
    span = bounds[1] - floor
    share = (value - floor) / span
    is_inside = (share > 1e-12) & (share < 1 - 1e-12) & (error > 1e-14 * span)
    low, high, _ = modified_wilson(share, share * (1 - share) * (span / error) ** 2, confidence)
    return np.where(is_inside, (share - low) * span, below), np.where(is_inside, (high - share) * span, above)
