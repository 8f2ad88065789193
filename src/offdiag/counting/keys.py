"""A column as integer codes into its distinct values."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.grouping import Packing, group, renumber


@dataclass(frozen=True, eq=False)
class Key:
    """A column as integer codes into its `levels`. Without levels, the codes are the values themselves.

    A missing value is the level None. The keys of a tally always have levels.
    """

    codes: Array
    levels: Array = None  # type: ignore[assignment]

    @classmethod
    def constant(cls, value: Any, size: int) -> "Key":
        return cls(np.zeros(size, np.uint8), objects([value]))

    @classmethod
    def of_tuples(cls, parts: Sequence["Key"]) -> "Key":
        packing = Packing([part.codes for part in parts])
        codes, distinct = renumber(packing.packed)
        unpacked = zip(parts, packing.unpack(distinct), strict=True)
        return cls(
            codes, objects(zip(*(part.levels[k.distinct[k.codes]].tolist() for part, k in unpacked), strict=True))
        )

    @classmethod
    def stacked(cls, keys: Sequence["Key"]) -> "Key":
        """One after the other, with equal values under one code."""
        if all(key.levels.dtype.kind == "i" for key in keys):
            codes, levels = renumber(np.concatenate([key.levels for key in keys]))
        else:
            shared = encode([level for key in keys for level in key.levels.tolist()])
            codes, levels = shared.codes, shared.levels
        ends = np.cumsum([len(key.levels) for key in keys])
        return cls(
            np.concatenate(
                [codes[end - len(key.levels) : end][key.codes] for end, key in zip(ends, keys, strict=True)]
            ),
            levels,
        )

    def take(self, cells: Array) -> "Key":
        return Key(self.codes[cells], self.levels)

    def compact(self) -> "Key":
        """This key without its unused levels."""
        codes, used = renumber(self.codes)
        return Key(codes, used if self.levels is None else self.levels[used])

    def trimmed(self) -> "Key":
        """Drop the unused levels of a long column. One that is numbered from 0 already is not copied."""
        ((_, used),) = group([self.codes]).keys
        if not np.array_equal(used, np.arange(len(used))):
            return self.compact()
        return Key(self.codes, used if self.levels is None else self.levels[used])

    def mapped(self, change: Callable[[Any], Any]) -> "Key":
        """The same entries with each value changed. Values that become equal get one code."""
        changed = encode([change(level) for level in self.levels.tolist()])
        return Key(changed.codes.astype(np.int64)[self.codes], changed.levels)

    def replaced(self, where: Array, other: "Key") -> "Key":
        """This key with the values of `other` at some entries."""
        both = Key.stacked([self, other])
        mine, theirs = both.codes.reshape(2, -1)
        return Key(np.where(where, theirs, mine), both.levels).compact()

    def filled(self, where: Array, value: Any) -> "Key":
        """This key with one value at some entries."""
        return self.replaced(where, Key.constant(value, len(self.codes)))

    def among(self, wanted: Iterable[object]) -> Array:
        """A mask of the entries whose value equals one of `wanted`."""
        wanted = set(wanted)
        levels = self.codes if self.levels is None else self.levels
        if levels.dtype == object or len(wanted) > 16:
            matches = np.fromiter(map(wanted.__contains__, levels.tolist()), bool, len(levels))
        else:
            matches = np.zeros(len(levels), bool)
            for value in wanted:
                if isinstance(value, int | float):
                    matches |= levels == (int(value) if value % 1 == 0 else value)
        if self.levels is None:
            return matches
        if len(self.codes) > 1000 and np.count_nonzero(matches[:-1]) == 1 and not matches[-1]:
            return np.asarray(self.codes == matches.argmax())  # far faster than the look-up; -1 is the last level
        return np.asarray(matches[self.codes])


def objects(values: Iterable[Any]) -> Array:
    """Python values as a one-dimensional array, none of them converted."""
    return np.fromiter(values, object)


def encode(values: Sequence[Any]) -> Key:
    """Code hashable values by equality, in order of appearance."""
    code_of: defaultdict[Any, int] = defaultdict(count().__next__)
    try:
        codes = np.frombuffer(bytearray(map(code_of.__getitem__, values)), np.uint8)  # the fastest way in
    except ValueError:  # more than 256 distinct values
        codes = np.fromiter(map(code_of.__getitem__, values), np.int64, len(values))
    return Key(codes, objects(code_of))
