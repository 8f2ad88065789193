"""The route for two long integer columns: kernels on threads."""

from itertools import pairwise

import numpy as np

from offdiag.arrays import Array
from offdiag.counting import codes, kernels
from offdiag.counting.codes import Cells, Coded
from offdiag.counting.threads import in_parallel, parts

_LARGEST_TABLE = 1 << 23
_WIDEST_KEY = 1 << 32

_Extent = tuple[int, int]


def count_two(a: Array, b: Array) -> Cells:
    """The distinct (a, b) and how often each occurs."""
    if a.dtype == b.dtype == np.uint8:
        return _listed(np.sum(in_parallel(lambda part: count_bytes(a[part], b[part]), parts(len(a))), axis=0), 0, 0)
    # A pass to find the range would take as long as the count, so try a sample's range first.
    cells = _count_dense(a, b, _guess_extent(a), _guess_extent(b))
    if cells:
        return cells
    narrow = in_parallel(_narrowed, (a, b))
    (a, extent_a, _), (b, extent_b, _) = narrow
    cells = _count_dense(a, b, extent_a, extent_b) or _count_sparse(a, b, extent_a[0], extent_b[0])
    keys = [
        key if distinct is None else Coded(key.codes, distinct[key.distinct])
        for key, (_, _, distinct) in zip(cells.keys, narrow, strict=True)
    ]
    return Cells(keys, cells.sums)


def renumber_by_hashing(values: Array) -> Coded:
    """Code arbitrary integers through a hash table that grows with the distinct values."""
    values = for_kernel(values.astype(np.int64, copy=False))
    result = np.empty(len(values), np.int64)
    distinct, done, slots = np.zeros(0, np.int64), 0, 1 << 12
    while done < len(values):
        table = np.zeros((slots, 2), np.int64)
        kernels.number_values(for_kernel(distinct), 0, table, 0, np.empty_like(distinct))
        done, found = kernels.number_values(values, done, table, len(distinct), result)
        distinct = np.empty(found + 1, np.int64)
        distinct[table[:, 1]] = table[:, 0]  # empty slots land on the spare entry 0
        distinct, slots = distinct[1:], slots * 8
    return Coded(result, distinct)


def for_kernel(values: Array) -> Array:
    """One layout for every caller, so that Numba compiles once for each dtype."""
    view = np.require(values, requirements=("C", "A")).view()
    view.flags.writeable = False
    return view


def _unsigned(low: int) -> np.uint64:
    return np.uint64(low % (1 << 64))


def _guess_extent(values: Array) -> _Extent:
    if values.dtype.itemsize == 1:
        return int(np.iinfo(values.dtype).min), 256
    low, size = codes.extent(codes.sample(values))
    margin = 2 + size // 64
    start = max(low - margin, -(1 << 63))
    return start, low + size + margin - start


def _narrowed(values: Array) -> tuple[Array, _Extent, Array | None]:
    """The values, or codes for them where they lie far apart; with their extent."""
    sampled = codes.sample(values)
    few_and_far = codes.extent(sampled)[1] > 4096 and len(np.unique(sampled)) < len(sampled) * 0.7
    if not few_and_far:
        low, size = codes.extent(values)
        if size <= _WIDEST_KEY and codes.is_compact(size, len(values)):
            return values, (low, size), None
    coded = renumber_by_hashing(values)
    return coded.codes, (0, len(coded.distinct)), coded.distinct


def _count_dense(a: Array, b: Array, extent_a: _Extent, extent_b: _Extent) -> Cells | None:
    """None if the table would be too large, or a value lies outside it."""
    (low_a, height), (low_b, width) = extent_a, extent_b
    if height * width > min(_LARGEST_TABLE, max(4 * len(a), 1 << 16)):
        return None

    # One byte a cell keeps a large table inside the cache.
    counter, wrap = (np.uint8, 1 << 8) if height * width > 1 << 17 else (np.uint32, 1 << 32)

    def count(part: slice) -> tuple[Array, Array] | None:
        rows = for_kernel(a[part]), for_kernel(b[part])
        table, carries = np.zeros((height, width), counter), np.empty(len(rows[0]) // wrap, np.int64)
        arguments = *rows, _unsigned(low_a), _unsigned(low_b), table
        carried = kernels.count_carrying(*arguments, carries) if len(carries) else kernels.count_dense(*arguments)
        return None if carried < 0 else (table, carries[:carried])

    total = np.zeros((height, width), np.int32 if len(a) < 1 << 31 else np.int64)
    for result in in_parallel(count, parts(len(a))):
        if result is None:
            return None
        np.add(total, result[0], out=total, casting="unsafe")
        if len(result[1]):
            np.add.at(total.reshape(-1), result[1], total.dtype.type(wrap))
    return _listed(total, low_a, low_b)


def count_bytes(a: Array, b: Array, table: Array | None = None) -> Array:
    """A table of all pairs of bytes, or the given one with these added."""
    whole, table = len(a) // 8 * 8, np.zeros((256, 256), np.int64) if table is None else table
    words = (for_kernel(np.ascontiguousarray(side[:whole]).view(np.uint64)) for side in (a, b))
    kernels.count_bytes(next(words), next(words), table)
    if whole < len(a):
        np.add.at(table, (a[whole:], b[whole:]), 1)
    return table


def _listed(table: Array, low_a: int, low_b: int) -> Cells:
    by_row, by_column = (codes.number_used(table.max(axis=axis) > 0) for axis in (1, 0))
    rows, columns, counts = cells = np.empty((3, np.count_nonzero(table) + 1), np.int64)
    kernels.list_cells(table, by_row.codes, by_column.codes, rows, columns, counts)
    rows, columns, counts = cells[:, :-1]
    return Cells([Coded(rows, by_row.distinct + low_a), Coded(columns, by_column.distinct + low_b)], [counts])


def _count_sparse(a: Array, b: Array, low_a: int, low_b: int) -> Cells:
    lows = _unsigned(low_a), _unsigned(low_b)
    pieces = [(for_kernel(a[part]), for_kernel(b[part]), *lows) for part in parts(len(a))]
    sizes = np.stack(in_parallel(lambda piece: kernels.size_buckets(*piece), pieces), axis=1)
    starts = sizes.cumsum().reshape(sizes.shape) - sizes
    keys, counts = np.empty(len(a), np.uint64), np.empty(len(a), np.int64)
    in_parallel(lambda i: kernels.fill_buckets(*pieces[i], starts[:, i].copy(), keys), range(len(pieces)))

    edges = np.append(starts[:, 0], len(a))
    shares = np.linspace(0, len(sizes), len(pieces) + 1).astype(int)
    spans = [edges[first : last + 1] for first, last in pairwise(shares)]
    found = in_parallel(lambda span: kernels.count_buckets(keys, span, counts), spans)
    kept = [slice(span[0], span[0] + count) for span, count in zip(spans, found, strict=True)]

    def decode(side: int) -> Coded:
        halves = [keys[part] & np.uint64(_WIDEST_KEY - 1) if side else keys[part] >> np.uint64(32) for part in kept]
        values = np.concatenate(halves).view(np.int64)
        coded = codes.renumber_by_table(values) or renumber_by_hashing(values)
        return Coded(coded.codes, coded.distinct + (low_a, low_b)[side])

    return Cells(in_parallel(decode, (0, 1)), [np.concatenate([counts[part] for part in kept])])
