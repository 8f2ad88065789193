"""Intervals for any metric of a 2x2 of independent items, from draws of its posterior (Tötsch and Hoffmann 2021)."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from offdiag.arrays import Array
from offdiag.intervals.estimate import Confidence

PRIOR = 1 / 3
"""Kerman's (2011) neutral prior for each cell, which leaves the median of a share where it was observed."""
_CHUNK = 1 << 19


@np.errstate(all="ignore")
def dirichlet_ends(
    mass: Array, unit: Array, statistic: Callable[[Array], Array], confidence: Confidence
) -> tuple[Array, Array]:
    """The ends as (tables, metrics). `mass` is (tables, 4), and `unit` the weight of one item in each of its cells."""
    draws = min(int(np.ceil(50 / confidence.tail - 1e-6)), 2_000_000) // (4 if len(mass) > 2000 else 1)
    first, inverse = np.arange(1), np.arange(1)
    if len(mass) > 1:
        _, first, inverse = np.unique(np.hstack([mass, unit]), axis=0, return_index=True, return_inverse=True)

    @lru_cache(8 * _CHUNK // draws + 4)
    def gamma(cell: int, shape: float) -> Array:
        """A cell's draws depend only on its place and shape, so a table gets one interval in any batch."""
        return np.random.default_rng([confidence.seed, cell]).standard_gamma(shape, draws)

    ends, step = [], max(1, _CHUNK // (4 * draws))
    for start in range(0, len(first), step):
        some = first[start : start + step]
        shapes = (mass[some] / unit[some] + PRIOR).round(6)  # rescaled weights must draw the same numbers
        counts = (
            np.array([[gamma(cell, shape) for shape in column] for cell, column in enumerate(shapes.T.tolist())]).T
            * unit[some]
        )
        counts *= mass[some].sum(axis=-1, keepdims=True) / counts.sum(axis=-1, keepdims=True)
        ends.append(_quantiles(statistic(counts), confidence))
    low, high = (np.concatenate(side)[inverse] for side in zip(*ends, strict=True))
    return low, high


def _quantiles(draws: Array, confidence: Confidence) -> tuple[Array, Array]:
    """The percentile interval of the draws that are defined."""
    ordered = np.sort(np.ascontiguousarray(np.moveaxis(draws, 0, -1)))
    last = np.isfinite(ordered).sum(axis=-1, keepdims=True) - 1
    steps = np.maximum((last + 2) * confidence.tail - 0.5, 0).astype(int)
    low, high = (np.take_along_axis(ordered, places, -1)[..., 0] for places in (steps, last - steps))
    return low, high
