"""GROUP BY for integer columns."""

from collections.abc import Sequence

import numpy as np

from offdiag.arrays import Array, run_starts, sum_by
from offdiag.counting import codes
from offdiag.counting.codes import Cells, Coded

_LARGEST_PACKED = 1 << 62
_SMALL_TABLE, _IN_CACHE = 1 << 12, 1 << 15


def renumber(values: Array) -> Coded:
    """Code the distinct integers of `values`, in no promised order."""
    if coded := codes.renumber_by_table(values):
        return coded
    if codes.kernels_pay(len(values)):
        from offdiag.counting import tuned

        return tuned.renumber_by_hashing(values)
    return codes.renumber_by_sorting(values)


def group(columns: Sequence[Array], amounts: Sequence[Array | None] = (None,)) -> Cells:
    """The distinct rows of `columns`, in no promised order, with the sum of each amount; None counts rows.

    Columns have one length, and a signed dtype or an unsigned one below 64 bits.
    """
    if len(columns) <= 2 and len(amounts) == 1 and amounts[0] is None and codes.kernels_pay(len(columns[0])):
        from offdiag.counting import tuned

        both = tuned.count_two(columns[0], columns[-1])
        return both if len(columns) == 2 else Cells(both.keys[:1], both.sums)
    if (
        len(columns) == 2
        and len(columns[0]) > 2 * _IN_CACHE
        and len(amounts) == 1
        and amounts[0] is None
        and (small := _in_pieces(*columns))
    ):
        return small
    if len(columns) == 2 and (small := _in_small_table(columns[0], columns[1], amounts)):
        return small
    packing = Packing(columns)
    cells, sums = _sum_equal(packing.packed, packing.size, amounts)
    return Cells(packing.unpack(cells), sums)


def _in_small_table(a: Array, b: Array, amounts: Sequence[Array | None]) -> Cells | None:
    """Two columns of a few values each, in as few NumPy calls as can be: on short columns those are the cost."""
    low_a, height = codes.extent(a)
    if height > _SMALL_TABLE:
        return None
    low_b, width = codes.extent(b)
    if height * width > _SMALL_TABLE:
        return None
    packed = np.multiply(codes.offsets(a, low_a), width, dtype=np.int64)
    packed += codes.offsets(b, low_b)
    counts = np.bincount(packed)
    occupied = counts.nonzero()[0]
    rows, columns = np.divmod(occupied, width)
    sums = [(counts if amount is None else sum_by(packed, amount, len(counts)))[occupied] for amount in amounts]
    return Cells([_without_gaps(rows, low_a, height), _without_gaps(columns, low_b, width)], sums)


def _in_pieces(a: Array, b: Array) -> Cells | None:
    """Two long columns of a few values from 0 up, a piece at a time, so that each is fetched from memory once."""
    height, width = (1 << int(np.bitwise_or.reduce(codes.sample(side))).bit_length() for side in (a, b))
    if height * width > _SMALL_TABLE:
        return None
    counts, packed = np.zeros(height * width, np.int64), np.empty(_IN_CACHE, np.int64)
    for start in range(0, len(a), _IN_CACHE):
        rows, columns = a[start : start + _IN_CACHE], b[start : start + _IN_CACHE]
        if not (0 <= int(np.bitwise_or.reduce(rows)) < height and 0 <= int(np.bitwise_or.reduce(columns)) < width):
            return None
        piece = np.multiply(rows, width, out=packed[: len(rows)], dtype=np.int64)
        piece += columns
        counts += np.bincount(piece, minlength=len(counts))
    rows, columns = np.divmod(occupied := counts.nonzero()[0], width)
    return Cells([_without_gaps(rows, 0, height), _without_gaps(columns, 0, width)], [counts[occupied]])


def _without_gaps(positions: Array, low: int, size: int) -> Coded:
    used = np.bincount(positions).nonzero()[0]
    return Coded(positions if len(used) == size else used.searchsorted(positions), used + low if low else used)


class Packing:
    """Several columns as one int64 below `size`, which is equal where the rows are."""

    def __init__(self, columns: Sequence[Array]) -> None:
        self._digits: list[tuple[int, int, Array | None, Array | None]] = []
        self.packed, self.size = columns[0], 1
        for values in columns:
            distinct = earlier = None
            low, size = codes.extent(values)
            if not codes.is_compact(size, len(values)):
                values, distinct = renumber(values)
                low, size = 0, len(distinct)
            if self.size * size > _LARGEST_PACKED:
                self.packed, earlier = renumber(self.packed)
                self.size = len(earlier)
            if self._digits:
                self.packed = np.multiply(self.packed, size, dtype=np.int64)
                self.packed += codes.offsets(values, low)
            else:
                self.packed = codes.offsets(values, low)
            self.size *= size
            self._digits.append((low, size, distinct, earlier))

    def unpack(self, packed: Array) -> list[Coded]:
        keys = []
        for low, size, distinct, earlier in reversed(self._digits):
            packed, digit = np.divmod(packed.astype(np.int64, copy=False), size)
            key = renumber(digit)
            keys.append(Coded(key.codes, key.distinct + low if distinct is None else distinct[key.distinct]))
            if earlier is not None:
                packed = earlier[packed]
        return keys[::-1]


def _sum_equal(packed: Array, size: int, amounts: Sequence[Array | None]) -> tuple[Array, list[Array]]:
    distinct = None
    if not codes.is_compact(size, len(packed)):
        if all(amount is None for amount in amounts):
            ordered = np.sort(packed)
            starts = run_starts(ordered)
            return ordered[starts], [np.diff(starts, append=len(ordered))]
        packed, distinct = renumber(packed)
        size = len(distinct)
    rows = np.bincount(packed, minlength=size)
    occupied = rows.nonzero()[0]
    sums = [(rows if amount is None else sum_by(packed, amount, size))[occupied] for amount in amounts]
    return occupied if distinct is None else distinct[occupied], sums
