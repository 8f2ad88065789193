"""The boxes of each image, or the spans of each sentence: labelled entries that may repeat, each with its place."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from offdiag.arrays import Array, sum_by
from offdiag.counting.keys import Key
from offdiag.counting.precision import as_decimals
from offdiag.counting.values import entries_of, ranks_of

_MIX = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False)
class Regions:
    """The entries of `size` cells, in the order of their cells."""

    size: int
    cells: Array
    labels: Key
    columns: Mapping[str, Array]
    """Floats or texts, with one value or one row for each entry."""
    precision: str = "float64"
    """That of the column "score"."""
    absent: Array | None = None
    """The cells that are missing, if any is."""

    @cached_property
    def starts(self) -> Array:
        """Where each cell's entries begin, and where the last one's end."""
        return np.searchsorted(self.cells, np.arange(self.size + 1))

    def where(self, entries: Array) -> "Regions":
        """Some of the entries, by mask or position."""
        columns = {name: column[entries] for name, column in self.columns.items()}
        return replace(self, cells=self.cells[entries], labels=self.labels.take(entries), columns=columns)

    def take(self, cells: Array) -> "Regions":
        owners, entries = entries_of(self.starts, cells)
        size = int(cells.sum()) if cells.dtype == bool else len(cells)
        return replace(
            self.where(entries), size=size, cells=owners, absent=None if self.absent is None else self.absent[cells]
        )

    def copied(self) -> "Regions":
        return self

    @classmethod
    def stacked(cls, parts: Sequence["Regions"]) -> "Regions":
        starts = np.cumsum([0, *(part.size for part in parts)])
        cells = np.concatenate([part.cells + start for part, start in zip(parts, starts, strict=False)])
        precisions = {part.precision for part in parts if len(part.cells)} or {"float64"}

        def column(part: Regions, name: str) -> Array:
            is_mixed = name == "score" and len(precisions) > 1
            return as_decimals(part.columns[name], part.precision) if is_mixed else part.columns[name]

        shared = [name for name in parts[0].columns if all(name in part.columns for part in parts)]
        columns = {name: np.concatenate([column(part, name) for part in parts]) for name in shared}
        precision = precisions.pop() if len(precisions) == 1 else "float64"
        return cls(int(starts[-1]), cells, Key.stacked([part.labels for part in parts]), columns, precision)

    def with_labels(self, labels: Key) -> "Regions":
        return replace(self, labels=labels)

    def without(self, labels: Iterable[Any]) -> "Regions":
        return self.where(~self.labels.among(labels))

    def identities(self) -> list[Array]:
        """A sum of the entries' hashes, which goes by their numbers and not by their order."""
        hashes = self.labels.codes.astype(np.uint64) + _MIX
        for _, column in sorted(self.columns.items()):
            for numbers in np.atleast_2d(column.T) if column.dtype != object else ():
                hashes = (hashes ^ (hashes >> np.uint64(29)) ^ (numbers + 0.0).view(np.uint64)) * _MIX
                hashes ^= hashes >> np.uint64(32)
        return [ranks_of(sum_by(self.cells, hashes * _MIX, self.size))]

    def missing(self) -> Array | None:
        return self.absent if self.absent is not None and self.absent.any() else None
