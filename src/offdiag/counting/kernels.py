"""Numba loops for large inputs. Importing this module loads Numba, so only `tuned` does.

Every index is either range-checked where it is computed or masked to its table's size.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache

from offdiag.arrays import Array

_Function = TypeVar("_Function", bound=Callable[..., Any])

BUCKET_BITS = 9
_BUCKET_SHIFT = np.uint64(64 - BUCKET_BITS)
_SLOTS_IN_CACHE, _AHEAD = 1 << 16, 128
_HALF = np.uint64(32)
_ONE = np.uint64(1)
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


class _OptionalCache(FunctionCache):  # type: ignore[misc]
    """Numba raises if its cache is damaged or cannot be written. Compiling again is always an answer."""

    def load_overload(self, sig: object, target_context: object) -> object:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # unpickling damaged bytes can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: object, data: object) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


def kernel(function: _Function) -> _Function:
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError, OSError):  # neither the install nor the user's cache folder is writable
        compiled._cache = _OptionalCache(function)  # all that `cache=True` does
    return cast(_Function, compiled)


@kernel
def count_dense(a: Array, b: Array, low_a: Any, low_b: Any, table: Array) -> int:
    """Count each (a - low_a, b - low_b) into `table`. Returns 0, or -1 if a value falls outside it."""
    height, width = np.uint64(table.shape[0]), np.uint64(table.shape[1])
    flat = table.reshape(-1)
    for i in range(min(len(a), len(b))):
        row = np.uint64(np.int64(a[i])) - low_a
        column = np.uint64(np.int64(b[i])) - low_b
        if row >= height or column >= width:
            return -1
        flat[row * width + column] += 1
    return 0


@kernel
def count_carrying(a: Array, b: Array, low_a: Any, low_b: Any, table: Array, carries: Array) -> int:
    """Count as `count_dense` does, list a cell in `carries` whenever its counter wraps, and return how many did."""
    height, width = np.uint64(table.shape[0]), np.uint64(table.shape[1])
    flat, carried = table.reshape(-1), 0
    # Finding a block's cells before counting them lets a large table's cache misses overlap.
    cells = np.empty(2048, np.uint32)
    for start in range(0, min(len(a), len(b)), len(cells)):
        rows, columns = a[start : start + len(cells)], b[start : start + len(cells)]
        size, outside = min(len(rows), len(columns)), False
        for i in range(size):
            row = np.uint64(np.int64(rows[i])) - low_a
            column = np.uint64(np.int64(columns[i])) - low_b
            outside |= (row >= height) | (column >= width)
            cells[i] = np.uint32(row) * np.uint32(width) + np.uint32(column)
        if outside:
            return -1
        for i in range(size):
            cell = cells[i]
            flat[cell] += 1
            if not flat[cell] and carried < len(carries):
                carries[carried] = cell
                carried += 1
    return carried


@kernel
def count_bytes(a: Array, b: Array, table: Array) -> None:
    """Count pairs of bytes, given eight to a word, into 256 by 256 cells. Masks are mostly runs, taken whole."""
    byte, bits = np.uint64(255), np.uint64(8)
    for i in range(min(len(a), len(b))):
        x, y = a[i], b[i]
        if ((x ^ (x >> bits)) | (y ^ (y >> bits))) << bits == 0:
            table[x & byte, y & byte] += 8
        else:
            for _ in range(8):
                table[x & byte, y & byte] += 1
                x, y = x >> bits, y >> bits


@kernel
def list_cells(table: Array, row_codes: Array, column_codes: Array, rows: Array, columns: Array, counts: Array) -> None:
    """Write the occupied cells of `table`; the outputs have one spare slot, which saves a branch."""
    at, spare = np.uint64(0), np.uint64(len(counts) - 1)
    for row in range(table.shape[0]):
        for column in range(table.shape[1]):
            count = table[row, column]
            rows[at], columns[at], counts[at] = row_codes[row], column_codes[column], count
            at = min(at + np.uint64(count != 0), spare)


@kernel
def _scramble(key: Any) -> Any:
    key *= _GOLDEN
    return (key ^ (key >> _HALF)) * _GOLDEN


@kernel
def _pair_key(a: Any, b: Any, low_a: Any, low_b: Any) -> Any:
    return ((np.uint64(np.int64(a)) - low_a) << _HALF) | (np.uint64(np.int64(b)) - low_b)


@kernel
def size_buckets(a: Array, b: Array, low_a: Any, low_b: Any) -> Array:
    """How many rows `fill_buckets` will put in each bucket."""
    sizes = np.zeros(1 << BUCKET_BITS, np.int64)
    for i in range(min(len(a), len(b))):
        sizes[(_pair_key(a[i], b[i], low_a, low_b) * _GOLDEN) >> _BUCKET_SHIFT] += 1
    return sizes


@kernel
def fill_buckets(a: Array, b: Array, low_a: Any, low_b: Any, cursors: Array, keys: Array) -> None:
    """Scatter the rows by hash, so that each bucket can be counted inside the cache."""
    last = np.uint64(len(keys) - 1)
    for i in range(min(len(a), len(b))):
        key = _pair_key(a[i], b[i], low_a, low_b)
        bucket = (key * _GOLDEN) >> _BUCKET_SHIFT
        keys[min(np.uint64(cursors[bucket]), last)] = key
        cursors[bucket] += 1


@kernel
def count_buckets(keys: Array, edges: Array, counts: Array) -> int:
    """Move the distinct keys of the buckets between `edges` to the first edge on; say how many."""
    first = found = edges[0]
    slots = np.zeros(0, np.uint32)
    for bucket in range(len(edges) - 1):
        size = 16
        while size < 4 * (edges[bucket + 1] - edges[bucket]):
            size *= 2
        if size > len(slots):
            slots = np.empty(size, np.uint32)
        for slot in range(size):
            slots[slot] = 0
        mask, base = np.uint64(size - 1), np.uint64(found) - _ONE
        for i in range(edges[bucket], edges[bucket + 1]):
            key = keys[i]
            probe = (_scramble(key) >> _HALF) & mask
            while slots[probe] and keys[base + slots[probe]] != key:
                probe = (probe + _ONE) & mask
            if slots[probe]:
                counts[base + slots[probe]] += 1
            else:
                keys[found], counts[found] = key, 1
                slots[probe] = np.uint64(found) - base
                found += 1
    return int(found - first)


@kernel
def number_values(values: Array, start: int, table: Array, found: int, codes: Array) -> tuple[int, int]:
    """Give `values[start:]` codes in order of appearance, until `table` is half full.

    A row of `table` is a value and its code plus one. Returns where it stopped, and the codes now in use.
    """
    mask = np.uint64(len(table) - 1)
    for i in range(start, len(values)):
        if len(table) > _SLOTS_IN_CACHE and (i - start) % _AHEAD == 0:
            # Loads that nothing waits for overlap, and bring the next slots into the cache together.
            touched = 0
            for ahead in range(i, min(i + _AHEAD, len(values))):
                touched |= table[(_scramble(np.uint64(values[ahead])) >> _HALF) & mask, 1]
            codes[i] = touched
        value = values[i]
        probe = (_scramble(np.uint64(value)) >> _HALF) & mask
        while table[probe, 1] and table[probe, 0] != value:
            probe = (probe + _ONE) & mask
        if not table[probe, 1]:
            if 2 * found >= len(table):
                return i, found
            found += 1
            table[probe, 0], table[probe, 1] = value, found
        codes[i] = table[probe, 1] - 1
    return len(values), found


@kernel
def count_rivals(table: Array, actual: Array, found: Array) -> None:
    owns = np.empty(len(table), table.dtype)
    for i in range(len(table)):  # first, so that these jumps do not disturb the reading of whole rows
        owns[i] = table[i, min(max(actual[i], 0), table.shape[1] - 1)]
    for i in range(len(table)):
        row, own, above, level = table[i], owns[i], np.int32(0), np.int32(0)
        for j in range(len(row)):
            above, level = np.int32(above + (row[j] > own)), np.int32(level + (row[j] == own))
        found[i, 0], found[i, 1] = above, level


@kernel
def extreme_bits(values: Array) -> tuple[int, int]:
    low = high = values[0]
    for i in range(len(values)):
        low, high = min(low, values[i]), max(high, values[i])
    return low, high
