"""The counts of many combinations of a few coded columns."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.codes import kernels_pay

_IN_CACHE = 1 << 14


def tables_of_combinations(
    codes: Array, sizes: Sequence[int], combinations: Sequence[tuple[int, ...]], flag: Array, mass: Array | None
) -> Iterator[tuple[tuple[int, ...], Array]]:
    """Each combination with its table, which has an axis for each of its columns and a last one for the flag.

    `codes` has a row for each column. Combinations that differ only in their last column are counted together, and
    several small last columns as one.
    """
    has_kernel = mass is None and kernels_pay(len(flag) * len(combinations) // 128)
    together: dict[tuple[int, ...], Array] = {}
    for start, group in groupby(combinations, lambda columns: columns[:-1]):
        shape = [2, *(sizes[column] for column in start)]
        base = _packed([flag, *(codes[column] for column in start)], shape)
        for lasts in _in_bundles([columns[-1] for columns in group], sizes, _IN_CACHE // math.prod(shape)):
            own = [sizes[column] for column in lasts]
            if lasts not in together:
                together = {} if len(together) * len(flag) > 1 << 26 else together
                together[lasts] = _packed([codes[column] for column in lasts], own)
            table = _counted(base, together[lasts], (math.prod(shape), math.prod(own)), mass, has_kernel=has_kernel)
            table = table.reshape(2, -1, *own)
            for axis, last in enumerate(lasts, 2):
                found = np.einsum(table, range(table.ndim), [1, axis, 0])
                yield (*start, last), found.reshape(*shape[1:], sizes[last], 2)


def _counted(rows: Array, columns: Array, shape: tuple[int, int], mass: Array | None, *, has_kernel: bool) -> Array:
    if not has_kernel:
        cells = np.multiply(rows, shape[1], dtype=_type_for(math.prod(shape))) + columns
        return np.bincount(cells, mass, math.prod(shape))
    from offdiag.counting import kernels, tuned

    table = np.zeros(shape, np.uint32)
    kernels.count_dense(tuned.for_kernel(rows), tuned.for_kernel(columns), np.uint64(0), np.uint64(0), table)
    return table.astype(float)


def _type_for(size: int) -> type[np.integer]:
    return np.uint16 if size < 1 << 16 else np.int64


def _packed(columns: Sequence[Array], sizes: Sequence[int]) -> Array:
    packed = columns[0].astype(_type_for(math.prod(sizes)))
    for column, size in zip(columns[1:], sizes[1:], strict=True):
        packed *= size
        packed += column
    return packed


def _in_bundles(columns: Sequence[int], sizes: Sequence[int], most: int) -> Iterator[tuple[int, ...]]:
    """From the last column back, so that other starts find the same bundles."""
    bundle: list[int] = []
    for column in reversed(columns):
        if bundle and math.prod(sizes[each] for each in (*bundle, column)) > most:
            yield tuple(bundle)
            bundle = []
        bundle.append(column)
    yield tuple(bundle)
