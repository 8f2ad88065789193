"""Integers renumbered as 0, 1, 2, ..., and the choice between NumPy and the kernels."""

import sys
from typing import NamedTuple

import numpy as np

from offdiag.arrays import Array, run_starts

ROWS_TO_LOAD_KERNELS = 2_000_000
ROWS_TO_USE_KERNELS = 20_000

_SAMPLE = 1024
_rows_without_kernels = 0


class Coded(NamedTuple):
    """`distinct[codes]` gives the values back."""

    codes: Array
    distinct: Array


class Cells(NamedTuple):
    """The distinct rows of some columns, and what each adds up to."""

    keys: list[Coded]
    sums: list[Array]


def kernels_pay(rows: int) -> bool:
    """Numba takes 0.4 s to load, which a large input is worth, or many middling ones; then it nearly always wins."""
    global _rows_without_kernels
    if rows >= ROWS_TO_LOAD_KERNELS:
        return True
    if rows < ROWS_TO_USE_KERNELS:
        return False
    if "offdiag.counting.kernels" in sys.modules:
        return True
    _rows_without_kernels += rows
    return _rows_without_kernels > 25 * ROWS_TO_LOAD_KERNELS


def extent(values: Array) -> tuple[int, int]:
    """The lowest value, and the size of the range from it to the highest."""
    if not len(values):
        return 0, 1
    if len(values) <= _SAMPLE:  # these start in a third of the time that a reduction takes
        low = int(values.item(values.argmin()))
        return low, int(values.item(values.argmax())) - low + 1
    low = int(np.minimum.reduce(values))
    return low, int(np.maximum.reduce(values)) - low + 1


def is_compact(size: int, rows: int) -> bool:
    """Whether a table with `size` slots costs no more than the rows themselves."""
    return size <= 2 * rows + 1024


def offsets(values: Array, low: int) -> Array:
    return np.subtract(values, low, dtype=np.int64) if low else values


def sample(values: Array) -> Array:
    """Evenly spread values, the last among them."""
    return values[:: -(len(values) // _SAMPLE | 1)]


def number_used(used: Array) -> Coded:
    """For a mask, the code of each used position, and those positions."""
    return Coded(used.cumsum() - 1, used.nonzero()[0])


def renumber_by_table(values: Array) -> Coded | None:
    """Code the distinct integers of `values` in rising order; None if their range is too wide for a table."""
    low, size = extent(values)
    if not is_compact(size, len(values)):
        return None
    positions = offsets(values, low).astype(np.intp, copy=False)
    if size <= 2 and len(values):
        return Coded(positions, np.arange(size) + low)
    used = np.zeros(size, bool)
    used[positions] = True
    if np.count_nonzero(used) == size:
        return Coded(positions, np.arange(size) + low)
    code_of, distinct = number_used(used)
    return Coded(code_of.take(positions), distinct + low)


def renumber_by_sorting(values: Array) -> Coded:
    """Works on any sortable dtype. A few distinct values are found from a sample, without the sort."""
    distinct = np.unique(sample(values)) if len(values) > _SAMPLE else values[:0]
    if 0 < len(distinct) < len(values) // 16 and len(distinct) < _SAMPLE // 2:
        codes = np.searchsorted(distinct[:-1], values)
        unseen = np.flatnonzero(distinct.take(codes) != values)
        others, other_codes = np.unique(values[unseen], return_inverse=True)
        codes[unseen] = other_codes + len(distinct)
        return Coded(codes, np.concatenate([distinct, others]))
    if len(values) <= _SAMPLE:
        ordered = np.sort(values)
        distinct = ordered[run_starts(ordered)]
        return Coded(distinct.searchsorted(values), distinct)
    distinct, codes = np.unique(values, return_inverse=True)
    return Coded(codes, distinct)
