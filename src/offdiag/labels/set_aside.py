"""The rows that were left out of the counts: how many, why, and in which groups."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from offdiag.arrays import Array, sum_by
from offdiag.counting.keys import Key, objects
from offdiag.counting.tally import Tally

REASONS = ("missing", "ignored", "abstained")
UNLABELLED = "unlabelled"
"""The key with the prediction for each row that lacks its actual label, and None for the others."""
UNANSWERED = "unanswered"
"""The key with the actual label of each row that lacks only an answer, and None for the others."""


@dataclass(frozen=True)
class SetAside:
    """How many rows were left out of the counts because they were `missing`, `ignored` or `abstained`."""

    missing: int = 0
    ignored: int = 0
    abstained: int = 0


@dataclass(frozen=True)
class RowsAside(SetAside):
    """The rows that were left out, with what coverage needs to know of them."""

    cells: Tally | None = field(default=None, compare=False, repr=False)
    """The same rows by "reason", by "silent", and by "group" and "cluster" if there are such.

    "silent" holds the places of the models that gave no answer, or None for a row that no answer could have saved.
    """

    @classmethod
    def of(cls, cells: Tally) -> "RowsAside":
        if not len(cells):
            return cls()
        reason = cells.keys["reason"]
        rows = dict(
            zip(reason.levels.tolist(), sum_by(reason.codes, cells.items, len(reason.levels)).tolist(), strict=True)
        )
        return cls(rows.get("missing", 0), rows.get("ignored", 0), rows.get("abstained", 0), cells)

    @classmethod
    def of_rows(cls, reason: str, rows: Tally, silent: Sequence[Array] = ()) -> "RowsAside":
        """`rows` has the design's keys, and perhaps the two above. `silent` says where each model has no answer."""
        lacking = Key.constant(None, len(rows))
        if any(mask.any() for mask in silent):
            patterns, codes = np.unique(np.transpose(silent), axis=0, return_inverse=True)
            lacking = Key(codes.ravel(), objects(tuple(np.flatnonzero(row).tolist()) or None for row in patterns))
        keys = {"reason": Key.constant(reason, len(rows)), "silent": lacking, **rows.keys}
        return cls.of(rows.with_values({}).merge_equal(keys))

    def __add__(self, other: "RowsAside") -> "RowsAside":
        if self.cells is None or other.cells is None:
            return other if self.cells is None else self
        names = list({**self.cells.keys, **other.cells.keys})
        return RowsAside.of(Tally.merge([_with_keys(self.cells, names), _with_keys(other.cells, names)]))

    def counts(self) -> dict[str, int]:
        return dict(zip(REASONS, (self.missing, self.ignored, self.abstained), strict=True))

    @property
    def has_unanswered(self) -> bool:
        """Whether some row was left out only because a model gave no answer."""
        return self.cells is not None and bool(self.cells.mass[_where(self.cells.keys["silent"], bool)].any())

    def answerable(self) -> tuple[Tally, Array] | None:
        """The rows that were left out only for want of an answer, and whether this model gave one."""
        if self.cells is None:
            return None
        cells = self.cells.take(_where(self.cells.keys["silent"], lambda places: places is not None))
        return cells, ~_where(cells.keys["silent"], bool)

    def unanswered_labels(self) -> list[Any]:
        """The actual labels of the rows to which this model gave no answer."""
        if self.cells is None or UNANSWERED not in self.cells.keys:
            return []
        key = self.cells.keys[UNANSWERED].take(_where(self.cells.keys["silent"], bool))
        return [label for label in key.compact().levels.tolist() if label is not None]

    def silent_groups(self) -> list[Any]:
        """The groups in which a row was set aside for want of an answer; None if that group is unknown."""
        if self.cells is None or not self.has_unanswered:
            return []
        cells = self.cells.take(_where(self.cells.keys["silent"], bool))
        return list(cells.keys["group"].compact().levels.tolist()) if "group" in cells.keys else [None]

    def of_model(self, place: int) -> "RowsAside":
        """The same rows as one of several models sees them."""
        return self.mapped("silent", lambda places: places and (0,) * (place in places))

    def mapped(self, role: str, change: Callable[[Any], Any]) -> "RowsAside":
        if self.cells is None or role not in self.cells.keys:
            return self
        return replace(
            self, cells=self.cells.merge_equal({**self.cells.keys, role: self.cells.keys[role].mapped(change)})
        )

    def of_group(self, name: Any) -> "RowsAside":
        if self.cells is None or "group" not in self.cells.keys:
            return RowsAside()
        cells = self.cells.take(self.cells.keys["group"].among([name]))
        return RowsAside.of(cells.with_keys({role: key for role, key in cells.keys.items() if role != "group"}))


def _where(key: Key, holds: Callable[[Any], bool]) -> Array:
    return np.array([holds(level) for level in key.levels.tolist()], bool)[key.codes]


def _with_keys(cells: Tally, names: Sequence[str]) -> Tally:
    """Files of the first format did not say in which group a row was set aside."""
    unknown = Key.constant(None, len(cells))
    keys: Mapping[str, Key] = {name: cells.keys.get(name, unknown) for name in names}
    return cells.with_keys(keys)


NOTHING_ASIDE = RowsAside()
