"""What a cell can hold besides keys: scores, or a list of labels. Both are too many or too varied to code."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol, Self

import numpy as np

from offdiag.arrays import Array, run_starts, sum_by
from offdiag.counting.class_scores import by_rows, extremes
from offdiag.counting.keys import Key
from offdiag.counting.precision import as_decimals
from offdiag.errors import InputError, listing


class Values(Protocol):
    """Something for each cell of a tally."""

    def take(self, cells: Array) -> Self:
        """The values of some cells, by mask or position."""

    def copied(self) -> Self:
        """A copy that shares no memory with what a user passed."""

    @classmethod
    def stacked(cls, parts: Sequence[Any]) -> Self:
        """The parts' cells, one after the other."""

    def identities(self) -> list[Array]:
        """Columns of ranks that are equal just where cells are. They do not depend on the order of the cells."""

    def missing(self) -> Array | None:
        """The cells that have no value; None if all have one."""


def ranks_of(values: Array) -> Array:
    return np.unique(values, return_inverse=True)[1]


@dataclass(frozen=True, eq=False)
class Scores:
    """A score for each cell, or a row of them for each of the `classes`. A missing one is NaN."""

    numbers: Array
    precision: str = "float64"
    classes: tuple[Any, ...] | None = None
    sample: Array | None = None
    """A few of the numbers, if those are a view of a user's table, to tell whether that has been overwritten."""

    @classmethod
    def borrowed(cls, table: Array, precision: str, classes: Sequence[Any]) -> "Scores":
        """A view of a table with a row for each item."""
        return cls(table.T, precision, tuple(classes), _sample(table.T))

    def intact(self) -> Array:
        if self.sample is not None and self.sample.tobytes() != _sample(self.numbers).tobytes():
            raise InputError(
                "The array of scores has changed since compute, which does not copy one so large. Pass a copy, or "
                "use an Accumulator."
            )
        return self.numbers

    def of_classes(self, classes: Sequence[Any]) -> "Scores":
        """The same rows under other names."""
        return self if self.classes == tuple(classes) else replace(self, classes=tuple(classes))

    def take(self, cells: Array) -> "Scores":
        return Scores(self.intact()[..., cells], self.precision, self.classes)

    def copied(self) -> "Scores":
        if self.classes and self.sample is None:  # these rows were gathered
            return self
        return Scores(self.intact().copy(order="K"), self.precision, self.classes)

    def in_order_of(self, classes: Sequence[Any]) -> "Scores":
        if self.classes is None or self.classes == tuple(classes):
            return self
        place = {label: row for row, label in enumerate(self.classes)}
        if place.keys() != set(classes):
            raise InputError(
                f"Some scores are for the classes {listing(classes)}, and some for {listing(self.classes)}."
            )
        return Scores(self.intact()[[place[label] for label in classes]], self.precision, tuple(classes))

    @classmethod
    def stacked(cls, parts: Sequence["Scores"]) -> "Scores":
        classes, precisions = parts[0].classes, {part.precision for part in parts if part.numbers.size}
        numbers = [part.in_order_of(classes or ()).intact() for part in parts]
        if len(precisions) > 1:
            numbers = [as_decimals(each, part.precision) for each, part in zip(numbers, parts, strict=True)]
        return cls(np.concatenate(numbers, axis=-1), precisions.pop() if len(precisions) == 1 else "float64", classes)

    def identities(self) -> list[Array]:
        if self.classes is None:
            return [ranks_of(self.numbers)]
        table = self.intact().T
        factors = np.random.default_rng(0).integers(1 << 63, size=table.shape[1], dtype=np.uint64) * 2 + 1

        def hashes(rows: slice) -> Array:
            bits = (table[rows].astype(float) + 0.0).view(np.uint64)
            mixed = (bits ^ bits >> np.uint64(31)) * factors
            return np.asarray(((mixed ^ mixed >> np.uint64(29)) * factors).sum(axis=1))

        return [ranks_of(by_rows(hashes, table))]

    def missing(self) -> Array | None:
        if self.numbers.dtype.kind != "f" or not np.isnan(self.largest):
            return None
        return np.asarray(np.isnan(np.atleast_2d(self.numbers)).any(axis=0))

    @cached_property
    def largest(self) -> Any:
        return self.extremes[1] if self.classes else self.numbers.max(initial=0)

    @cached_property
    def extremes(self) -> tuple[float, float]:
        return extremes(self.numbers)


def _sample(numbers: Array) -> Array:
    places = np.linspace(0, 1, 1000 if numbers.size else 0, endpoint=False)
    return np.asarray(numbers[(places * 389 % 1 * len(numbers)).astype(int), (places * numbers.shape[1]).astype(int)])


def entries_of(edges: Array, cells: Array) -> tuple[Array, Array]:
    """The entries of some cells, and the place among those cells that each belongs to. `edges` bound each cell's."""
    cells = np.flatnonzero(cells) if cells.dtype == bool else cells
    starts, lengths = edges[cells], edges[cells + 1] - edges[cells]
    owners = np.repeat(np.arange(len(cells)), lengths)
    return owners, np.arange(len(owners)) + (starts + lengths - lengths.cumsum())[owners]


@dataclass(frozen=True, eq=False)
class LabelLists:
    """The labels of each of `size` cells, as entries in the order of their cells."""

    size: int
    cells: Array
    labels: Key
    absent: Array | None = None
    """The cells whose whole list is missing, if any is."""

    def take(self, cells: Array) -> "LabelLists":
        cells = np.flatnonzero(cells) if cells.dtype == bool else cells
        owners, entries = entries_of(np.append(0, np.bincount(self.cells, minlength=self.size).cumsum()), cells)
        return LabelLists(
            len(cells), owners, self.labels.take(entries), None if self.absent is None else self.absent[cells]
        )

    def copied(self) -> "LabelLists":
        return self

    @classmethod
    def stacked(cls, parts: Sequence["LabelLists"]) -> "LabelLists":
        starts = np.cumsum([0, *(part.size for part in parts)])
        cells = np.concatenate([part.cells + start for part, start in zip(parts, starts, strict=False)])
        absent = np.concatenate([np.zeros(part.size, bool) if part.absent is None else part.absent for part in parts])
        return cls(
            int(starts[-1]), cells, Key.stacked([part.labels for part in parts]), absent if absent.any() else None
        )

    def with_labels(self, labels: Key) -> "LabelLists":
        """The same entries under other labels, in order, and each once in its cell."""
        width = max(len(labels.levels), 1)
        packed = self.cells.astype(np.int64) * width + labels.codes
        if (packed[1:] > packed[:-1]).all():
            return replace(self, labels=labels)
        packed.sort()
        cells, codes = np.divmod(packed[run_starts(packed)], width)
        return replace(self, cells=cells, labels=Key(codes, labels.levels))

    def without(self, labels: Iterable[Any]) -> "LabelLists":
        kept = ~self.labels.among(labels)
        return replace(self, cells=self.cells[kept], labels=self.labels.take(kept))

    def identities(self) -> list[Array]:
        # Two random 64-bit sums tell sets apart; that both collide is less likely than a memory error.
        tables = np.random.default_rng(0).integers(1 << 64, size=(2, len(self.labels.levels)), dtype=np.uint64)
        sums = [ranks_of(sum_by(self.cells, table[self.labels.codes], self.size)) for table in tables]
        return sums if self.absent is None else [*sums, self.absent.astype(np.int64)]

    def missing(self) -> Array | None:
        return self.absent if self.absent is not None and self.absent.any() else None
