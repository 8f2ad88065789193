"""What two clusterings with given cluster sizes share by chance."""

import math
from decimal import Decimal, localcontext
from functools import cache
from itertools import pairwise

import numpy as np

from offdiag.arrays import Array
from offdiag.errors import InputError
from offdiag.metrics.clusterings.partitions import x_log_x

MOST_SIZE_PAIRS = 25_000_000  # out of reach of ten million rows, but not of large weights

_PAIRS_AT_ONCE = 1 << 16
_SMOOTH_VARIANCE = 1e6
_NEGLIGIBLE = 1e-17
_SMALL_MEAN, _MOMENTS = 4, 36


def expected_cell_logs(true_sizes: Array, predicted_sizes: Array, n: int) -> Array:
    """E[k ln k] for each pair of sizes, where k is the hypergeometric count of the items that they share."""
    if len(true_sizes) * len(predicted_sizes) > MOST_SIZE_PAIRS:
        raise InputError(
            f"The clusters come in too many sizes for adjusted mutual information: {len(true_sizes):,} true by "
            f"{len(predicted_sizes):,} predicted, past the limit of {MOST_SIZE_PAIRS:,}. Use adjusted_rand or nmi."
        )
    a, b = true_sizes.astype(float), predicted_sizes.astype(float)
    result = _by_moments(a, b, float(n))
    rows, columns = np.nonzero((np.outer(a, b) > _SMALL_MEAN * n) | ~np.isfinite(result))
    for start in range(0, len(rows), _PAIRS_AT_ONCE):
        i, j = rows[start : start + _PAIRS_AT_ONCE], columns[start : start + _PAIRS_AT_ONCE]
        result[i, j] = _expected(a[i], b[j], float(n))
    return result


@cache
def _differences() -> Array:
    """The forward differences of k ln k at 0, from the first on. They cancel too much for floats."""
    with localcontext(prec=40):
        row, found = [k * Decimal(max(k, 1)).ln() for k in range(_MOMENTS + 1)], []
        while row := [after - before for before, after in pairwise(row)]:
            found.append(float(row[0]))
    return np.array(found)


@np.errstate(all="ignore")
def _by_moments(a: Array, b: Array, n: float) -> Array:
    """Newton's series, which is exact to rounding where the mean is small.

    Its term j is a difference times E[k choose j], which is a function of one size times a function of the other.
    """
    j, scale = np.arange(_MOMENTS), math.sqrt(n)
    of_true = (np.maximum(a[:, None] - j, 0) / ((j + 1) * scale)).cumprod(axis=1)
    of_predicted = (np.maximum(b[:, None] - j, 0) * (scale / np.maximum(n - j, 1))).cumprod(axis=1)
    return np.asarray((of_true * _differences()) @ of_predicted.T)


def _expected(a: Array, b: Array, n: float) -> Array:
    mean = a * b / n
    variance = mean * (1 - a / n) * (n - b) / max(n - 1, 1)
    # With so wide a spread, two terms of the series about the mean are exact to rounding.
    result = x_log_x(mean) + variance / (2 * np.maximum(mean, 1))
    narrow = (variance < _SMOOTH_VARIANCE).nonzero()[0]
    a, b = a[narrow], b[narrow]
    mode = np.floor((a + 1) * (b + 1) / (n + 2)).clip(np.maximum(a + b - n, 0), np.minimum(a, b))
    mass, logs = np.ones(len(a)), x_log_x(mode)
    for direction in (1, -1):
        _walk(a, b, n, mode, direction, mass, logs)
    result[narrow] = logs / mass
    return np.asarray(result)


def _walk(a: Array, b: Array, n: float, mode: Array, direction: int, mass: Array, logs: Array) -> None:
    """Add the terms on one side of the mode, relative to its own, until they vanish. No factorial is needed."""
    active = (mode > 0 if direction < 0 else mode < np.minimum(a, b)).nonzero()[0]
    k, term, stride = mode[active], np.ones(len(active)), 8
    while len(active):
        stride = max(2, min(2 * stride, (_PAIRS_AT_ONCE // 8) // len(active)))
        ks = np.maximum(k + direction * np.arange(1, stride + 1)[:, None], -1)
        upper = ks if direction > 0 else ks + 1
        rising = (a[active] + 1 - upper) * (b[active] + 1 - upper)
        falling = upper * (n - a[active] - b[active] + upper)
        terms = np.maximum(rising / falling if direction > 0 else falling / rising, 0)
        terms[0] *= term
        terms.cumprod(axis=0, out=terms)
        mass[active] += terms.sum(axis=0)
        own_logs = x_log_x(ks)
        logs[active] += (terms * own_logs).sum(axis=0)
        going = terms[-1] * (own_logs[-1] + 1) > _NEGLIGIBLE * logs[active]
        active, k, term = active[going], ks[-1, going], terms[-1, going]


def overlap_by_rank(true: tuple[Array, Array], predicted: tuple[Array, Array]) -> float:
    """With both sides' clusters ranked by size, the sum over ranks of the smaller one. Takes histograms."""
    levels = np.union1d(true[0], predicted[0])
    at_least = [
        np.append(np.cumsum(times[::-1])[::-1], 0)[np.searchsorted(sizes, levels)] for sizes, times in (true, predicted)
    ]
    return float((np.diff(levels, prepend=0) * np.minimum(*at_least).astype(float)).sum())
