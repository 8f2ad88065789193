"""Numba loops that sort scores with their classes. A score travels as an integer key of the same order."""

from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.kernels import kernel

_SIGN, _ONE, _LAST_BIT = np.uint64(1 << 63), np.uint64(1), np.uint64(63)
_MOST_DIGIT_BITS = 11
_FEW = 24


@kernel
def _key(bits: Any) -> Any:
    """The bits of a float, as an unsigned integer that sorts like it. The two zeros get one key."""
    sign = np.uint64(0) - (bits >> _LAST_BIT)
    return _SIGN + (((bits & ~_SIGN) ^ sign) - sign)


@kernel
def size_bins(bits: Array, shift: Any) -> Array:
    """A key's bin is what is left of it after `shift`."""
    sizes = np.zeros(1 << (64 - int(shift)), np.int64)
    for i in range(len(bits)):
        sizes[_key(bits[i]) >> shift] += 1
    return sizes


@kernel
def fill_bins(bits: Array, positive: Array, shift: Any, cursors: Array, packed: Array) -> None:
    """Within a bin the keys share their first bit, which makes room for the class as the last."""
    last = np.uint64(len(packed) - 1)
    for i in range(min(len(bits), len(positive))):
        key = _key(bits[i])
        packed[min(np.uint64(cursors[key >> shift]), last)] = (key << _ONE) | np.uint64(positive[i] != 0)
        cursors[key >> shift] += 1


@kernel
def fill_bins_with_rows(bits: Array, first_row: int, row_bits: Any, shift: Any, cursors: Array, packed: Array) -> None:
    """Fill the bins with keys that end in their row's number, in place of their bin's bits and their lowest."""
    last = np.uint64(len(packed) - 1)
    for i in range(len(bits)):
        key = _key(bits[i])
        value = ((key << (np.uint64(64) - shift)) >> row_bits << row_bits) | np.uint64(first_row + i)
        packed[min(np.uint64(cursors[key >> shift]), last)] = value
        cursors[key >> shift] += 1


@kernel
def _spread(part: Array, scratch: Array, ends: Array) -> int:
    """Order `part` by the leading digit of its own range. Returns the number of digits, 0 if all are equal."""
    low = high = part[0]
    for i in range(len(part)):
        low, high = min(low, part[i]), max(high, part[i])
    if low == high:
        return 0
    digits, shift = 32, np.uint64(0)
    while digits < 2 * len(part) and digits < 1 << _MOST_DIGIT_BITS:
        digits *= 2
    while (high - low) >> shift >= np.uint64(digits):
        shift += _ONE
    for digit in range(digits):
        ends[digit] = 0
    for i in range(len(part)):
        scratch[i] = part[i]
        ends[(part[i] - low) >> shift] += 1
    start = 0
    for digit in range(digits):
        ends[digit], start = start, start + ends[digit]
    for i in range(len(part)):
        place = (scratch[i] - low) >> shift
        part[np.uint64(ends[place])] = scratch[i]
        ends[place] += 1
    return digits


@kernel
def _insert(part: Array) -> None:
    for i in range(1, len(part)):
        value, j = part[i], np.uint64(i)
        while j and part[j - _ONE] > value:
            part[j] = part[j - _ONE]
            j -= _ONE
        part[j] = value


@kernel
def sort_bins(packed: Array, edges: Array, scratch: Array) -> tuple[int, int]:
    """Sort each bin by digits, refitting the range at every level, so that skew and ties cost little.

    `scratch` is as long as the largest bin. Returns how many distinct scores and positives there are.
    """
    ends = np.empty(1 << _MOST_DIGIT_BITS, np.int64)
    pending = np.empty((16 << _MOST_DIGIT_BITS, 2), np.int64)  # each level takes five bits or more
    distinct = positives = 0
    for index in range(len(edges) - 1):
        whole, waiting = packed[edges[index] : edges[index + 1]], 1
        pending[0, 0], pending[0, 1] = 0, len(whole)
        while waiting and len(whole) > _FEW:
            waiting -= 1
            start = previous = pending[waiting, 0]
            for digit in range(_spread(whole[start : pending[waiting, 1]], scratch, ends)):
                if start + ends[digit] - previous > _FEW:
                    pending[waiting, 0], pending[waiting, 1] = previous, start + ends[digit]
                    waiting += 1
                previous = start + ends[digit]
        _insert(whole)
        last = ~np.uint64(0)
        for i in range(len(whole)):
            distinct += int(whole[i] >> _ONE != last)
            positives += int(whole[i] & _ONE != 0)
            last = whole[i] >> _ONE
    return distinct, positives


@kernel
def list_steps(packed: Array, sign: Any, before: Array, bits: Array, negatives: Array, positives: Array) -> None:
    """From the highest score down, write each distinct one and the running counts, which start at `before`."""
    step, last, count = -1, ~np.uint64(0), 0
    for seen in range(1, len(packed) + 1):
        value = packed[len(packed) - seen]
        step = min(step + int(value >> _ONE != last), len(bits) - 1)
        last, count = value >> _ONE, count + int(value & _ONE != 0)
        bits[np.uint64(step)] = (np.uint64(0) - last) if sign else last
        negatives[np.uint64(step)], positives[np.uint64(step)] = before[0] + (seen - count), before[1] + count
