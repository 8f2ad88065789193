"""Intervals for a share of items."""

import numpy as np

from offdiag.arrays import Array
from offdiag.intervals.estimate import Confidence, Ends
from offdiag.metrics.metric import Proportion


def binomial_interval(share: Proportion, squares: Proportion | None, confidence: Confidence) -> Ends:
    """Wilson's interval, or Clopper and Pearson's. `squares` is the same share of the squared weights."""
    with np.errstate(all="ignore"):
        p = np.clip(share.part / share.whole, 0, 1)
        size = share.whole if squares is None else _effective_size(p, share.whole, squares)
        low, high = (_exact if confidence.method == "exact" else wilson)(p, size, confidence)
        low, high = np.where(p == 0, 0, np.clip(low, 0, p)), np.where(p == 1, 1, np.clip(high, p, 1))
    return Ends(low, high, "exact" if confidence.method == "exact" else "wilson")


def _effective_size(p: Array, whole: Array, squares: Proportion) -> Array:
    """Kish's size, or less if the rarer outcome carries the heavier weights."""
    variance = ((1 - p) ** 2 * squares.part + p**2 * (squares.whole - squares.part)) / whole**2
    size = np.fmin(whole**2 / squares.whole, np.where(variance > 0, p * (1 - p) / variance, np.inf))
    return np.where(np.isfinite(size), size, 1)  # the squares of tiny weights underflow


def wilson(p: Array, size: Array, confidence: Confidence) -> tuple[Array, Array]:
    pull = confidence.z**2 / size
    centre = (p + pull / 2) / (1 + pull)
    half = np.sqrt(pull * p * (1 - p) + pull**2 / 4) / (1 + pull)
    return centre - half, centre + half


def wilson_for_error(
    value: float, error: float, bounds: tuple[float, float], confidence: Confidence
) -> tuple[float, float]:
    """Wilson's interval for the share of a range that has this standard error. A symmetric one misses near an end."""
    floor, span = bounds[0], bounds[1] - bounds[0]
    share = (value - floor) / span
    if not (0 < share < 1 and error > 1e-12):
        return value - confidence.z * error, value + confidence.z * error
    low, high = wilson(np.asarray(share), np.asarray(share * (1 - share) * (span / error) ** 2), confidence)
    return floor + span * float(low), floor + span * float(high)


def unseen_share(size: float, confidence: Confidence) -> float:
    """How far a few odd items, absent by luck from a sample of this size, would move a score between 0 and 1."""
    return confidence.z**2 / 2 / (size + confidence.z**2)


def _exact(p: Array, size: Array, confidence: Confidence) -> tuple[Array, Array]:
    from scipy.special import betaincinv

    hits, misses = p * size, (1 - p) * size
    return betaincinv(hits, misses + 1, confidence.tail), 1 - betaincinv(misses, hits + 1, confidence.tail)
