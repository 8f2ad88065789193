"""The tally: cells, and how many items each holds. Everything else is derived from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from offdiag.arrays import Array, sum_by
from offdiag.counting.codes import renumber_by_table
from offdiag.counting.grouping import group
from offdiag.counting.keys import Key
from offdiag.counting.values import Values, ranks_of
from offdiag.errors import InputError

MOST_ITEMS = 2**63 - 1


@dataclass(frozen=True, eq=False)
class Tally:
    """Cells in no promised order, each with its `keys` and the number of its `items`.

    With weights, a cell keeps their sum and their sum of squares. Cells are distinct, unless they also have
    `values`: those are only added up on request, by `distinct`.
    """

    keys: Mapping[str, Key]
    items: Array
    weights: Array | None = None
    squares: Array | None = None
    """NaN where the items behind a weight are unknown, as in a matrix of fractions."""
    values: Mapping[str, Any] = field(default_factory=dict, kw_only=True)
    """Each is a `Values`."""

    @classmethod
    def count(
        cls,
        keys: Mapping[str, Key],
        items: Array | None = None,
        weights: Array | None = None,
        squares: Array | None = None,
    ) -> "Tally":
        """Add up the entries that share all keys. Each stands for one item unless `items` says otherwise."""
        cells = group([key.codes for key in keys.values()], _amounts(items, weights, squares))
        counted = {
            name: Key(codes, distinct if key.levels is None else key.levels[distinct])
            for (name, key), (codes, distinct) in zip(keys.items(), cells.keys, strict=True)
        }
        return cls(counted, *cells.sums)

    @classmethod
    def of_rows(
        cls,
        size: int,
        keys: Mapping[str, Key],
        values: Mapping[str, Values],
        items: Array | None,
        weights: Array | None,
    ) -> "Tally":
        """A cell for each of `size` rows, in their order. Nothing is copied that need not be."""
        _, *weighted = _amounts(items, weights, None)
        each = np.broadcast_to(np.int64(1), size) if items is None else items
        return cls({name: key.trimmed() for name, key in keys.items()}, each, *weighted, values=values)

    @classmethod
    def stacked(cls, tallies: Sequence["Tally"]) -> "Tally":
        """The cells of one after those of the other, with equal values of a key under one code."""
        first, items = tallies[0], np.concatenate([tally.items for tally in tallies])
        check_total(items)
        keys = {name: Key.stacked([tally.keys[name] for tally in tallies]) for name in first.keys}
        values = {name: type(v).stacked([tally.values[name] for tally in tallies]) for name, v in first.values.items()}
        if all(tally.weights is None for tally in tallies):
            return cls(keys, items, values=values)
        weights = np.concatenate([tally.mass for tally in tallies], dtype=float)
        return cls(keys, items, weights, np.concatenate([t.mass_squared for t in tallies], dtype=float), values=values)

    @classmethod
    def merge(cls, tallies: Sequence["Tally"]) -> "Tally":
        """Add tallies by the values of their keys."""
        both = cls.stacked(tallies)
        return both.compact() if both.values else cls.count(both.keys, *both.amounts)

    def __len__(self) -> int:
        return len(self.items)

    @property
    def amounts(self) -> list[Array]:
        """The items; and the weights and their squares, if there are any."""
        return [self.items] if self.weights is None else [self.items, self.weights, self.mass_squared]

    @property
    def has_single_items(self) -> bool:
        """Whether it is known, without looking, that each cell is one item."""
        return self.items.strides == (0,) and (not len(self) or self.items[0] == 1)

    @property
    def item_count(self) -> int:
        return len(self) if self.has_single_items else int(self.items.sum())

    @property
    def mass(self) -> Array:
        """What each cell counts for: its items, or their total weight."""
        return self.items if self.weights is None else self.weights

    @property
    def mass_squared(self) -> Array:
        return self.items if self.squares is None else self.squares

    @property
    def size_per_count(self) -> float:
        """Kish's effective sample size, over the total mass."""
        if self.weights is None or not self.weights.any():
            return 1.0
        return float(self.weights.sum() / self.mass_squared.sum())

    def missing(self, name: str) -> Array | None:
        """The cells that lack a key or a value; None if none does."""
        if name in self.values:
            found: Array | None = self.values[name].missing()
            return found
        key = self.keys[name]
        return (
            mask
            if key.levels.dtype == object and None in key.levels.tolist() and (mask := key.among([None])).any()
            else None
        )

    def take(self, cells: Array) -> "Tally":
        """Some of the cells, by mask or position. The levels stay, used or not."""
        keys = {name: key.take(cells) for name, key in self.keys.items()}
        values = {name: each.take(cells) for name, each in self.values.items()}
        return Tally(keys, *(amount[cells] for amount in self.amounts), values=values)

    def copied(self) -> "Tally":
        """The same cells in arrays of their own, since `of_rows` keeps views of what it is given."""
        keys = {name: Key(key.codes.copy(), key.levels) for name, key in self.keys.items()}
        items, *weighted = self.amounts
        values = {name: each.copied() for name, each in self.values.items()}
        return Tally(
            keys, items if self.has_single_items else items.copy(), *(a.copy() for a in weighted), values=values
        )

    def compact(self) -> "Tally":
        """The same cells, without unused levels."""
        return self.with_keys({name: key.compact() for name, key in self.keys.items()})

    def repeated(self, times: Array) -> "Tally":
        """The tally in which each cell's items occur so many times."""
        if (self.items * times.astype(float)).max(initial=0) > MOST_ITEMS:
            raise _too_many()
        return self.with_amounts([amount * times for amount in self.amounts])

    def with_amounts(self, amounts: Sequence[Array]) -> "Tally":
        return Tally(self.keys, *amounts, values=self.values)

    def with_keys(self, keys: Mapping[str, Key]) -> "Tally":
        """The same cells under other keys, which must still tell them apart."""
        return Tally(keys, self.items, self.weights, self.squares, values=self.values)

    def with_values(self, values: Mapping[str, Values]) -> "Tally":
        """The same cells with other values, each of which takes the place of a key of its name."""
        keys = {name: key for name, key in self.keys.items() if name not in values}
        return Tally(keys, self.items, self.weights, self.squares, values=values)

    def merge_equal(self, keys: Mapping[str, Key]) -> "Tally":
        """The cells added up under other keys, whose codes and levels keep their meaning."""
        if self.values:
            return self.with_keys(keys)
        if not keys:
            return Tally(keys, *(amount.sum(keepdims=True) for amount in self.amounts))
        merged = Tally.count({name: Key(key.codes) for name, key in keys.items()}, *self.amounts)
        return merged.with_keys(
            {name: Key(key.levels[key.codes], keys[name].levels) for name, key in merged.keys.items()}
        )

    def project(self, *names: str) -> "Tally":
        """The tally of some keys and values alone."""
        if len(names) == len(self.keys) + len(self.values):
            return self
        kept = self.with_values({name: self.values[name] for name in names if name in self.values})
        return kept.merge_equal({name: self.keys[name] for name in names if name in self.keys})

    def renamed(self, names: Mapping[str, str]) -> "Tally":
        """The tally of some keys and values alone, under other names."""
        kept = self.project(*names)
        values = {names[name]: each for name, each in kept.values.items()}
        return Tally({names[name]: key for name, key in kept.keys.items()}, *kept.amounts, values=values)

    def combine(self, name: str, names: Sequence[str]) -> "Tally":
        """Replace some keys with one whose levels are tuples of theirs."""
        others = {other: key for other, key in self.keys.items() if other not in names}
        return self.with_keys({**others, name: Key.of_tuples([self.keys[part] for part in names])})

    def sorted(self, *names: str) -> "Tally":
        """The cells in the order of these keys' codes."""
        codes = [self.keys[name].codes for name in names]
        if len(codes) == 2:
            packed = codes[0].astype(np.int64) * len(self.keys[names[1]].levels) + codes[1]
            return self if (packed[1:] >= packed[:-1]).all() else self.take(np.argsort(packed, kind="stable"))
        return self.take(np.lexsort(codes[::-1]))

    def cell_ranks(self) -> Array:
        """A number from 0 for each cell that is equal where cells are, and follows the order of their codes."""
        columns = [self.keys[name].codes.astype(np.int64) for name in sorted(self.keys)]
        columns += [column for name in sorted(self.values) for column in self.values[name].identities()]
        packed, size = np.zeros(len(self), np.int64), 1
        for column in columns:
            width = int(column.max(initial=0)) + 1
            if size * width > 1 << 62:
                packed, size = ranks_of(packed), len(self)
            packed, size = packed * width + column, size * width
        return coded.codes if (coded := renumber_by_table(packed)) else ranks_of(packed)

    def distinct(self) -> "Tally":
        """The cells with equal ones added up, in an order that does not depend on the one that they came in."""
        ranks = self.cell_ranks()
        example = np.empty(int(ranks.max(initial=-1)) + 1, np.int64)
        example[ranks] = np.arange(len(ranks))
        return self.take(example).with_amounts([sum_by(ranks, amount, len(example)) for amount in self.amounts])


def _amounts(items: Array | None, weights: Array | None, squares: Array | None) -> list[Any]:
    """The columns to add up. Without `squares`, each of `weights` is that of one of its entry's items."""
    if items is not None:
        check_total(items)
    if weights is None:
        return [items]
    if squares is not None:
        return [items, weights, squares]
    squares = weights * weights
    return [items, weights, squares] if items is None else [items, weights * items, squares * items]


def check_total(items: Array) -> None:
    if items.sum(dtype=float) > MOST_ITEMS / 2 and sum(items.tolist()) > MOST_ITEMS:
        raise _too_many()


def _too_many() -> InputError:
    return InputError(f"The counts add up to more than {MOST_ITEMS:,}, the most that can be counted exactly.")
