"""Arrays and data frames as a source."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.tally import Key, Tally, objects
from offdiag.errors import InputError
from offdiag.inputs.amounts import checked_counts, checked_scores, checked_weights
from offdiag.inputs.bins import Binned
from offdiag.inputs.class_axis import refuse_class_axis
from offdiag.inputs.columns import Column, IntoColumn, is_missing, library_of, read_columns, read_numbers
from offdiag.inputs.source import Counted, Largest, Loaded, Origin, is_side
from offdiag.inputs.spellings import Spellings
from offdiag.inputs.tensors import is_on_device


class MemorySource:
    """Columns that are passed as they are, or by their names in `table`."""

    origin = Origin()
    spellings: Spellings | None = "keep"
    decimal_comma = False
    title: Sequence[str] = ()
    format: str | None = None

    def __init__(self, table: Any = None) -> None:
        self._table = table
        self.parts: Mapping[str, Sequence[str]] = {}
        self._names: dict[str, Any] = {}
        if table is None:
            return
        if isinstance(table, Mapping):
            names = list(table)
        elif isinstance(table, np.ndarray) and table.dtype.names:
            names = list(table.dtype.names)
        else:
            import narwhals

            try:
                frame = narwhals.from_native(table, eager_only=True)
            except (TypeError, ValueError) as error:
                raise InputError(f"data= takes a data frame, a dict of columns or a path. {error}") from None
            names = frame.columns
        self._names = {str(name): name for name in names}

    @property
    def columns(self) -> Sequence[str]:
        return list(self._names)

    def records(self, most: int | None, *, whole: bool = False, used: Collection[str] = ()) -> list[list[Any]]:
        columns = []
        for name in self._names:
            values = self.column(name)
            values = values.head(most) if most and hasattr(values, "head") else values[:most]
            listed = values.to_pylist() if hasattr(values, "to_pylist") else values
            columns.append([None if np.ndim(v) == 0 and is_missing(v) else v for v in objects(listed)])
        return [list(row) for row in zip(*columns, strict=False)]

    def column(self, column: IntoColumn) -> Any:
        if isinstance(column, Binned):
            return replace(column, scores=self.column(column.scores))
        return self._table[self._names[column]] if isinstance(column, str) and self._names else column

    def count(
        self,
        keys: Mapping[str, IntoColumn | Largest],
        classes: Collection[str] = (),
        weights: IntoColumn | None = None,
        counts: IntoColumn | None = None,
    ) -> Counted:
        return self.load(keys, {}, weights, counts).counted

    def load(
        self,
        keys: Mapping[str, IntoColumn | Largest],
        numbers: Mapping[str, IntoColumn],
        weights: IntoColumn | None = None,
        counts: IntoColumn | None = None,
    ) -> Loaded:
        alignment = Alignment()
        if self._lie_on_a_device(keys, numbers, weights, counts):
            from offdiag.inputs.device import DeviceCounter

            alignment.shape = tuple(self.column(next(iter(keys.values()))).shape)
            tensors, scores = ({role: self.column(c) for role, c in side.items()} for side in (keys, numbers))
            counter = DeviceCounter(alignment.where)
            if numbers:
                loaded = counter.load(tensors, scores, self.column(weights))
            else:
                loaded = Loaded(counter.count(tensors, (), self.column(weights)), {}, {}, None, None, str)
            if len(alignment.shape) > 1:
                tally = loaded.counted.tally
                refuse_class_axis([tensors[r] if _holds_bits(tally.keys[r]) else None for r in keys if is_side(r)])
            return loaded
        given = {role: self.column(column) for role, column in keys.items() if not isinstance(column, Largest)}
        columns = dict(zip(given, read_columns(given), strict=True))
        for role, values in given.items():
            alignment.add(role, values, columns[role].shape)
        columns = {
            role: self._largest(key, alignment) if isinstance(key, Largest) else columns[role]
            for role, key in keys.items()
        }
        if weights is not None:
            weights = checked_weights(self.numbers(weights, "weights", alignment), "weights", alignment.where)
        if counts is not None:
            counts = checked_counts(self.numbers(counts, "counts", alignment), "counts", alignment.where)
        read = {role: self._scores(column, role, alignment) for role, column in numbers.items()}
        per_row = {role: column.key for role, column in columns.items()}
        tally = Tally.count(per_row, counts, None if numbers else weights)
        if len(alignment.shape) > 1 and (sides := [role for role in keys if is_side(role)]):
            refuse_class_axis(
                [_as_bits(columns[role]) if _holds_bits(tally.keys[role]) else None for role in sides],
                have_named_columns=any(len(getattr(given.get(role), "columns", ())) > 1 for role in sides),
            )
        categories = {role: column.categories for role, column in columns.items() if column.categories}
        counted = Counted(tally, partial(_locate, columns, alignment), categories, None, self.origin)
        return Loaded(
            counted, per_row, read, weights, counts, lambda role: alignment.where(int(np.isnan(read[role]).argmax()))
        )

    def _lie_on_a_device(self, keys: Mapping[str, Any], numbers: Mapping[str, Any], weights: Any, counts: Any) -> bool:
        if len(numbers) > 1 or not is_on_device(self.column(next(iter(keys.values())))):
            return False
        from offdiag.inputs.device import share_a_device

        return share_a_device(list(map(self.column, [*keys.values(), *numbers.values()])), self.column(weights), counts)

    def _scores(self, column: IntoColumn | Binned, role: str, alignment: "Alignment") -> Array:
        if isinstance(column, Binned):
            return column.of(self.numbers(column.scores, role, alignment))
        return self.numbers(column, role, alignment)

    def numbers(self, column: IntoColumn, role: str, alignment: "Alignment") -> Array:
        values = self.column(column)
        numbers = read_numbers(values, role)
        alignment.add(role, values, numbers.shape)
        return numbers.reshape(-1)

    def _largest(self, largest: Largest, alignment: "Alignment") -> Column:
        scores = []
        for label, column in largest.scores.items():
            role = f"the scores of {label!r}"
            scores.append(checked_scores(self.numbers(column, role, alignment), role, alignment.where))
        return Column(Key(np.argmax(scores, axis=0), objects(largest.scores)), alignment.shape)


def _holds_bits(key: Key) -> bool:
    return len(key.levels) <= 2 and all(level in (0, 1) for level in key.levels.tolist())


def _as_bits(column: Column) -> Array:
    return (column.key.codes if column.key.levels is None else column.key.among([1])).reshape(column.shape)


class Alignment:
    """Refuses columns whose items cannot be paired by position."""

    def __init__(self) -> None:
        self.shape: tuple[int, ...] = ()
        self._first: str | None = None
        self._indexed: tuple[str, Any] | None = None

    def add(self, role: str, values: Any, shape: tuple[int, ...]) -> None:
        role = role.removesuffix(":0")
        if self._first is None:
            self._first, self.shape = role, shape
        elif shape != self.shape and [n for n in shape if n != 1] != [n for n in self.shape if n != 1]:
            raise InputError(_unequal(self._first, self.shape, role, shape))
        if type(values) is not np.ndarray and library_of(values) == "pandas" and hasattr(values, "axes"):
            if self._indexed is None:
                self._indexed = role, values
            elif not all(a.equals(b) for a, b in zip(values.axes, self._indexed[1].axes, strict=False)):
                raise InputError(
                    f"{self._indexed[0]} and {role} have different pandas indexes, so their rows may not belong "
                    f"together. To match by index, pass {role}.reindex_like({self._indexed[0]}); "
                    f"to match by position, pass {role}.to_numpy()."
                )

    def where(self, position: int) -> str:
        if len(self.shape) > 1:
            return f"index {tuple(map(int, np.unravel_index(position, self.shape)))}"
        return f"row {position} (counting from 0)"


def _unequal(first: str, first_shape: tuple[int, ...], second: str, shape: tuple[int, ...]) -> str:
    if len(first_shape) == len(shape) == 1:
        return (
            f"{first} has length {first_shape[0]:,} and {second} has length {shape[0]:,}. "
            "They need one entry for each item, in the same order."
        )
    hint = " For class scores or one-hot rows, pass their argmax." if len(first_shape) != len(shape) else ""
    return f"{first} has shape {first_shape} and {second} has shape {shape}. They must agree.{hint}"


def _locate(columns: Mapping[str, Column], alignment: Alignment, role: str, wanted: Collection[Any]) -> str:
    return alignment.where(int(columns[role].key.among(wanted).argmax()))
