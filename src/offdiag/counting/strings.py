"""The route for long Arrow columns and lists of a few short strings, as class labels are."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.kernels import kernel
from offdiag.counting.keys import Key, objects

_SLOTS, _MOST_STRINGS, _WORDS = 1 << 13, 1 << 11, 4
_MIX, _SHIFT = np.uint64(0x9E3779B97F4A7C15), np.uint64(64 - 13)
_IN_A_CHUNK = 1 << 13
_ALL = ~np.uint64(0)


@kernel
def _word(words: Array, start: int, end: int) -> Any:
    """Up to eight bytes from `start`, with zeros from `end` on."""
    if start >= end:
        return np.uint64(0)
    place = min(start, len(words) - 1)  # the last bytes lie in the last whole word
    return (words[np.uint64(place)] >> np.uint64(8 * (start - place))) & (
        _ALL >> np.uint64(64 - 8 * min(end - start, 8))
    )


@kernel
def _number_strings(offsets: Array, words: Array, table: Array, found: int, codes: Array) -> int:
    """A row of `table` is a string's words, its length, and its code plus one. Returns the codes in use, or -1."""
    for i in range(len(codes)):
        start, end = offsets[i], offsets[i + 1]
        if not 0 <= start <= end <= min(start + 8 * _WORDS, len(words) + 7):
            return -1
        a, b, size = _word(words, start, end), _word(words, start + 8, end), np.uint64(end - start)
        c, d = _word(words, start + 16, end), _word(words, start + 24, end)
        slot = ((((a * _MIX) ^ b) * _MIX ^ c ^ (d * _MIX) ^ size) * _MIX) >> _SHIFT
        while (table[slot, 0] ^ a) | (table[slot, 1] ^ b) | (table[slot, 2] ^ c) | (table[slot, 3] ^ d) | (
            table[slot, 4] ^ size
        ) or not table[slot, 5]:
            if table[slot, 5]:
                slot = (slot + np.uint64(1)) & np.uint64(_SLOTS - 1)
                continue
            if found == _MOST_STRINGS:
                return -1
            found += 1
            table[slot, 0], table[slot, 1], table[slot, 2], table[slot, 3] = a, b, c, d
            table[slot, 4], table[slot, 5] = size, found
        codes[i] = table[slot, 5] - np.uint64(1)
    return found


def encode_arrow(chunks: Sequence[Any], *, wide: bool) -> Key | None:
    """`wide` says that offsets have 64 bits."""

    def buffers(chunk: Any) -> tuple[Array, Any]:
        _, offsets, data = chunk.buffers()
        ends = np.frombuffer(offsets, np.int64 if wide else np.int32, chunk.offset + len(chunk) + 1)
        return ends[chunk.offset :], data or b""

    return _encoded(list(map(buffers, filter(len, chunks))), 0)


def encode_list(values: Sequence[Any]) -> Key | None:
    """To join strings takes a third of the time that it takes to look each up."""
    chunks = []
    for start in range(0, len(values), _IN_A_CHUNK):
        some = values[start : start + _IN_A_CHUNK]
        try:
            data = "\0".join(some).encode() + b"\0"
        except (TypeError, UnicodeError):
            return None
        offsets = np.append(0, np.flatnonzero(np.frombuffer(data, np.uint8) == 0) + 1)
        if len(offsets) != len(some) + 1 or len(data) > 8 * _WORDS * len(some):
            return None
        chunks.append((offsets, data))
    return _encoded(chunks, 1)


def _encoded(chunks: Sequence[tuple[Array, Any]], padding: int) -> Key | None:
    """None if there are many distinct strings, or one is long. Each ends in `padding` bytes that are no part of it."""
    table, found, done = np.zeros((_SLOTS, _WORDS + 2), np.uint64), 0, 0
    codes = np.empty(sum(len(offsets) - 1 for offsets, _ in chunks), np.int16)
    for offsets, data in chunks:
        data, count = data if len(data) >= 8 else bytes(data).ljust(8, b"\0"), len(offsets) - 1
        words = np.ndarray(len(data) - 7, np.uint64, data, strides=(1,))  # one that starts at each byte
        words.flags.writeable = offsets.flags.writeable = False
        found = (
            _number_strings(offsets, words, table, found, codes[done : done + count])
            if sys.byteorder == "little"
            else -1
        )
        if found < 0:
            return None
        done += count
    used = table[table[:, -1].nonzero()[0]]
    return Key(
        codes,
        objects(row[:_WORDS].tobytes()[: int(row[_WORDS]) - padding].decode() for row in used[used[:, -1].argsort()]),
    )
