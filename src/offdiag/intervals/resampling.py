"""Intervals for any statistic of cell counts, at a cost that does not depend on the rows.

Dirichlet draws give an interval its shape. With few rows a class they are too narrow and off centre,
so beyond 2x2 a jackknife sets the width and measures the bias. docs/intervals.md gives the whole method.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from offdiag.arrays import Array
from offdiag.intervals.design import MOST_BLOCKS
from offdiag.intervals.estimate import Confidence

OfCounts: TypeAlias = Callable[[Array], Array]
"""From counts (..., tables, cells) to values (..., tables, metrics)."""

_CHUNK = 1 << 19  # counts evaluated at once
_MOST_CELLS_FOR_DRAWS = 400
_MOST_ROWS_FOR_SINGLE_STEPS = 1e7  # beyond this, what one row changes is lost in rounding
MOST_BIAS = 3  # in standard errors; at a tie between two maxima the jackknife's estimate has no limit


@dataclass(frozen=True)
class LeftOut:
    """Copies of the tables, each without one block of rows."""

    blocks: int
    copies: Callable[[], Iterator[Array]]
    """Yields them in chunks, as (blocks, tables, cells)."""


@dataclass(frozen=True)
class CellDraws:
    """What tables over the same cells are resampled from. Each array is (tables, cells)."""

    counts: Array
    unit: Array
    """The mass of one independent observation: 1 without weights."""
    prior: Array
    """Imagined observations, about one for each table, that keep unseen outcomes possible."""
    subjects: LeftOut | None = None

    def some(self, tables: slice | Array) -> "CellDraws":
        return CellDraws(self.counts[tables], self.unit[tables], self.prior[tables])


def resample(sample: CellDraws, statistic: OfCounts, confidence: Confidence) -> tuple[Array, Array, str]:
    """The interval's ends as (tables, metrics), and the method's name."""
    with np.errstate(all="ignore"):
        tables, cells = sample.counts.shape
        if not cells:
            nothing = np.full_like(statistic(sample.counts), np.nan)
            return nothing, nothing, "dirichlet"
        if sample.subjects:
            return *_jackknife_interval(sample, statistic, confidence, sample.subjects), "subject jackknife"
        if cells > _MOST_CELLS_FOR_DRAWS:
            blocks = _random_blocks(sample, confidence.seed)
            return *_jackknife_interval(sample, statistic, confidence, blocks), "jackknife"
        draws = min(int(np.ceil(50 / confidence.tail - 1e-6)), 8_000_000 // cells)
        if cells > 4 and tables * cells > 4000 and _steps_are_visible(sample):
            ends = _in_chunks(sample, cells, lambda part: _jackknife_interval(part, statistic, confidence))
            return *ends, "jackknife"
        gamma = _Gamma(draws // 4 if tables > 2000 else draws, confidence.seed)
        ends = _in_chunks(sample, gamma.draws, lambda part: _dirichlet_interval(part, statistic, confidence, gamma))
        return *ends, "dirichlet"


def _in_chunks(
    sample: CellDraws, copies: int, interval: Callable[[CellDraws], tuple[Array, Array]]
) -> tuple[Array, Array]:
    """Run `interval` once for each distinct table, a few tables at a time."""
    if len(sample.counts) == 1:
        return interval(sample)
    described = np.hstack([sample.counts, sample.unit])
    _, first, inverse = np.unique(described, axis=0, return_index=True, return_inverse=True)
    step = max(1, _CHUNK // (copies * sample.counts.shape[1]))
    ends = [interval(sample.some(first[start : start + step])) for start in range(0, len(first), step)]
    low, high = (np.concatenate(side)[inverse] for side in zip(*ends, strict=True))
    return low, high


class _Gamma:
    """Gamma draws. A 2x2 cell's depend only on its place and shape, so a table gets one interval in any batch."""

    def __init__(self, draws: int, seed: int) -> None:
        self.draws, self._seed = draws, seed
        self._random = np.random.default_rng(seed)
        self._known: dict[tuple[int, float], Array] = {}

    def __call__(self, shapes: Array) -> Array:
        shapes = shapes.round(6)  # rescaled weights must draw the same numbers
        if shapes.shape[1] > 4:
            return self._random.standard_gamma(shapes, (self.draws, *shapes.shape))
        if len(self._known) * self.draws > 8 * _CHUNK:
            self._known.clear()
        by_cell = [[self._draw(cell, shape) for shape in column] for cell, column in enumerate(shapes.T.tolist())]
        return np.array(by_cell).T

    def _draw(self, cell: int, shape: float) -> Array:
        if (cell, shape) not in self._known:
            self._known[cell, shape] = np.random.default_rng([self._seed, cell]).standard_gamma(shape, self.draws)
        return self._known[cell, shape]


def _at_full_size(counts: Array, sample: CellDraws) -> Array:
    """Scaled to the sample's own total, which counts and chi-squared depend on."""
    return np.asarray(counts * (sample.counts.sum(axis=-1, keepdims=True) / counts.sum(axis=-1, keepdims=True)))


def _dirichlet_interval(
    sample: CellDraws, statistic: OfCounts, confidence: Confidence, gamma: _Gamma
) -> tuple[Array, Array]:
    shapes = sample.counts / sample.unit
    if shapes.shape[1] <= 4 or not _steps_are_visible(sample):
        return _quantiles(statistic(_at_full_size(gamma(shapes + sample.prior) * sample.unit, sample)), confidence)
    seen = gamma(shapes) * sample.unit
    draws = statistic(_at_full_size(seen + gamma(sample.prior) * sample.unit, sample))
    centre = _mean(statistic(_at_full_size(seen, sample)))
    value = statistic(sample.counts)
    bias, error = _jackknife(sample, statistic, value)
    stretch = np.fmax(1, error / np.sqrt(_mean((draws - _mean(draws)) ** 2)))
    low, high = (value + (end - centre) * stretch for end in _quantiles(draws, confidence))
    return _allow_for(bias, low, high)


def _jackknife_interval(
    sample: CellDraws, statistic: OfCounts, confidence: Confidence, left_out: LeftOut | None = None
) -> tuple[Array, Array]:
    """Centred, as Agresti and Coull's is, on the table with about z squared observations added."""
    value = statistic(sample.counts)
    bias, error = _jackknife(sample, statistic, value, left_out)
    added = (confidence.z**2 + 1) * sample.prior * sample.unit
    centre = statistic(_at_full_size(sample.counts + added, sample))
    half = error * (confidence.t(left_out.blocks - 1) if left_out else confidence.z)
    # The pull towards the middle may widen the interval, but never drags it off the observed spread.
    low, high = np.minimum(centre - half, value - half / 2), np.maximum(centre + half, value + half / 2)
    return _allow_for(bias, low, high)


def _allow_for(bias: Array, low: Array, high: Array) -> tuple[Array, Array]:
    return low - np.maximum(bias, 0), high - np.minimum(bias, 0)


def _jackknife(
    sample: CellDraws, statistic: OfCounts, value: Array, left_out: LeftOut | None = None
) -> tuple[Array, Array]:
    """Bias and standard error, from leaving out blocks, or else one observation of each cell in turn."""
    total = sample.counts.sum(axis=-1)
    if left_out:
        chunks = [(statistic(_at_full_size(c, sample)), c.sum(axis=-1) / total) for c in left_out.copies()]
        values, weights = (np.concatenate(part) for part in zip(*chunks, strict=True))
    else:
        step = np.minimum(sample.unit, sample.counts)
        copies = sample.counts - np.eye(step.shape[1])[:, None, :] * step
        values = statistic(_at_full_size(copies, sample))
        weights = (sample.counts / sample.unit * (1 - step / total[:, None])).T
    changes = np.nan_to_num(values - value)
    weights = weights[..., None]
    bias = (weights * changes).sum(axis=0)
    mean_change = np.nan_to_num(bias / weights.sum(axis=0))
    error = np.sqrt((weights * (changes - mean_change) ** 2).sum(axis=0))
    if sample.subjects:  # a value that rests on one subject does not show how subjects vary
        error[np.isnan(values).any(axis=0)] = np.nan
    return np.clip(bias, -MOST_BIAS * error, MOST_BIAS * error), error


def _steps_are_visible(sample: CellDraws) -> bool:
    return bool((sample.counts / sample.unit).sum(axis=-1).max() <= _MOST_ROWS_FOR_SINGLE_STEPS)


def leave_out_blocks(counts: Array, blocks: int, block: Array, cell: Array, mass: Array) -> LeftOut:
    """For one table, of which `block[i]` holds `mass[i]` of `cell[i]`."""
    cells = len(counts)
    order = np.argsort(block.astype(np.uint8), kind="stable")
    edges = np.searchsorted(block[order], np.arange(blocks + 1))
    step = max(1, _CHUNK // cells)

    def copies() -> Iterator[Array]:
        for first in range(0, blocks, step):
            last = min(first + step, blocks)
            entries = order[edges[first] : edges[last]]
            places = (block[entries] - first) * cells + cell[entries]
            rest = counts - np.bincount(places, mass[entries], (last - first) * cells).reshape(-1, 1, cells)
            rest[rest < counts * 1e-12] = 0  # what is left is rounding
            yield rest

    return LeftOut(blocks, copies)


def _random_blocks(sample: CellDraws, seed: int) -> LeftOut:
    """Deal one table's observations into blocks: fewer for more cells, so that the work stays bounded."""
    (counts,), (unit,) = sample.counts, sample.unit
    random = np.random.default_rng(seed)
    blocks = int(np.clip(4_000_000 // len(counts), 16, MOST_BLOCKS))
    sizes = np.where(counts > 0, np.maximum(1, (counts / unit + 1e-6).round()), 0).astype(np.int64)
    large = np.flatnonzero(sizes > blocks)
    small = np.repeat(np.arange(len(counts)), np.where(sizes > blocks, 0, sizes))
    dealt = random.multinomial(sizes[large], np.full(blocks, 1 / blocks))
    block = np.concatenate([random.integers(blocks, size=len(small)), np.tile(np.arange(blocks), len(large))])
    cell = np.concatenate([small, np.repeat(large, blocks)])
    observations = np.concatenate([np.ones(len(small)), dealt.ravel()])
    return leave_out_blocks(counts, blocks, block, cell, observations * (counts / sizes)[cell])


def mapped(left_out: LeftOut, change: Callable[[Array], Array]) -> LeftOut:
    return replace(left_out, copies=lambda: map(change, left_out.copies()))


def _mean(draws: Array) -> Array:
    return np.asarray(np.nansum(draws, axis=0) / np.isfinite(draws).sum(axis=0))


def _quantiles(draws: Array, confidence: Confidence) -> tuple[Array, Array]:
    """The percentile interval of the draws that are defined."""
    ordered = np.sort(np.ascontiguousarray(np.moveaxis(draws, 0, -1)))
    last = np.isfinite(ordered).sum(axis=-1, keepdims=True) - 1
    steps = np.maximum((last + 2) * confidence.tail - 0.5, 0).astype(int)
    low, high = (np.take_along_axis(ordered, places, -1)[..., 0] for places in (steps, last - steps))
    return low, high
