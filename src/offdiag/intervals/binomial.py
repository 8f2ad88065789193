"""Intervals for a share of items."""

import math
from functools import cache
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.intervals.estimate import Confidence, Ends
from offdiag.metrics.metric import Proportion


def binomial_interval(share: Proportion, squares: Proportion | None, confidence: Confidence) -> Ends:
    """Wilson's interval, or Clopper and Pearson's. `squares` is the same share of the squared weights."""
    with np.errstate(all="ignore"):
        p = np.clip(share.part / share.whole, 0, 1)
        size = share.whole if squares is None else _effective_size(p, share.whole, squares)
        method: Any = confidence.method
        if method in ("wilson", "exact"):
            low, high = (_exact if method == "exact" else wilson)(p, size, confidence)
        else:
            low, high, modified = modified_wilson(p, size, confidence)
            method = np.where(modified, "modified wilson", "wilson")
        return Ends(np.where(p == 0, 0, np.clip(low, 0, p)), np.where(p == 1, 1, np.clip(high, p, 1)), method)


def _effective_size(p: Array, whole: Array, squares: Proportion) -> Array:
    """Korn and Graubard's size, at which a plain share would have the same variance; at most Kish's."""
    variance = ((1 - p) ** 2 * squares.part + p**2 * (squares.whole - squares.part)) / whole**2
    size = np.fmin(whole**2 / squares.whole, np.where(variance > 0, p * (1 - p) / variance, np.inf))
    return np.where(np.isfinite(size), size, 1)  # the squares of tiny weights underflow


def wilson(p: Array, size: Array, confidence: Confidence) -> tuple[Array, Array]:
    pull = confidence.z**2 / size
    centre = (p + pull / 2) / (1 + pull)
    half = np.sqrt(pull * p * (1 - p) + pull**2 / 4) / (1 + pull)
    return centre - half, centre + half


def modified_wilson(p: Array, size: Array, confidence: Confidence) -> tuple[Array, Array, Array]:
    """Wilson's ends, and where one was replaced as Brown, Cai and DasGupta (2001, section 4.1.1) advise.

    With up to two or three items of one outcome, Wilson's interval rules out small shares too soon.
    """
    low, high = wilson(p, size, confidence)
    most, limits = np.where(size > 50, 3, 2) + 1e-6, _poisson_limits(2 * confidence.tail)
    rare, common = (
        np.where((count > 0) & (count <= most), np.interp(count, range(4), limits) / size, np.inf)
        for count in (p * size, (1 - p) * size)
    )
    return np.minimum(low, rare), np.maximum(high, 1 - common), (rare < low) | (1 - common > high)


@cache
def _poisson_limits(chance: float) -> list[float]:
    """For 0 to 3 events, the Poisson mean at which at least so many have this chance."""

    def limit(events: int) -> float:
        low, high = 0.0, 50.0
        for _ in range(80):
            mean = (low + high) / 2
            fewer = sum(math.exp(-mean) * mean**k / math.factorial(k) for k in range(events))
            low, high = (mean, high) if 1 - fewer < chance else (low, mean)
        return low

    return list(map(limit, range(4)))


def _exact(p: Array, size: Array, confidence: Confidence) -> tuple[Array, Array]:
    from scipy.special import betaincinv

    hits, misses = p * size, (1 - p) * size
    return betaincinv(hits, misses + 1, confidence.tail), 1 - betaincinv(misses, hits + 1, confidence.tail)
