"""Arrays and data frames as a source."""

import math
import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.class_scores import largest_places
from offdiag.counting.keys import Key, objects
from offdiag.counting.precision import precision_of
from offdiag.counting.tally import Tally
from offdiag.counting.values import Scores, Values
from offdiag.errors import InputError
from offdiag.sources.amounts import SCORE_RULE, bad_amounts, checked_counts, checked_scores, checked_weights
from offdiag.sources.class_axis import refuse_class_axis
from offdiag.sources.columns import Column, is_missing, library_of, read_column, read_columns, read_numbers
from offdiag.sources.source import (
    Constant,
    EachRow,
    Hours,
    Largest,
    Numbers,
    Prepared,
    RawCounts,
    Source,
    is_side,
    length_of_numbers,
    with_scores,
)
from offdiag.sources.tensors import is_on_device, tensor_library, to_host

_DERIVED = Largest, Numbers, Prepared, EachRow


class MemorySource(Source):
    """Columns that are passed as they are, or by their names in `table`."""

    def __init__(self, table: Any = None) -> None:
        self._table = table = _as_one_table(table)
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
        self.columns = list(self._names)

    def records(self, most: int | None, *, whole: bool = False, used: Collection[str] = ()) -> list[list[Any]]:
        columns = []
        for name in self._names:
            values = self.column(name)
            values = values.head(most) if most and hasattr(values, "head") else values[:most]
            listed = values.to_pylist() if hasattr(values, "to_pylist") else values
            columns.append([None if np.ndim(v) == 0 and is_missing(v) else v for v in objects(listed)])
        return [list(row) for row in zip(*columns, strict=False)]

    def list_length(self, column: str) -> int | None:
        first = next(iter(self.column(column)), None)
        return None if isinstance(first, str) else length_of_numbers(first)

    def entries(self, column: str, length: int) -> list[Any]:
        return list(read_numbers(self.column(column), column).T)

    def column(self, column: Any) -> Any:
        if isinstance(column, Numbers):
            return Numbers(self.column(column.column), column.bins)
        if isinstance(column, Hours):
            times = self.column(str(column))
            is_plain = isinstance(dtype := getattr(times, "dtype", None), np.dtype) and dtype.kind == "M"
            return np.asarray(times).astype("M8[h]").astype("M8[s]") if is_plain else times
        column = self._table[self._names[column]] if isinstance(column, str) and self._names else column
        return column.compute() if hasattr(column, "__dask_graph__") else column

    def count(
        self, columns: Mapping[str, Any], classes: Collection[str] = (), weights: Any = None, counts: Any = None
    ) -> RawCounts:
        constants = {role: column.value for role, column in columns.items() if isinstance(column, Constant)}
        if constants:
            rest = {role: column for role, column in columns.items() if role not in constants}
            return _with_constants(self.count(rest, classes, weights, counts), constants, list(columns))
        given, alignment = {role: self.column(column) for role, column in columns.items()}, Alignment()
        first = next(iter(given.values()))
        if is_on_device(first) and (counted := _on_their_device(given, self.column(weights), counts)):
            return counted
        plain = {role: column for role, column in given.items() if not isinstance(column, _DERIVED)}
        read = dict(zip(plain, read_columns(plain), strict=True))
        keys, values = dict[str, Key](), dict[str, Any]()
        for role, column in given.items():
            if role in plain:
                alignment.add(role, column, read[role].shape)
                keys[role] = read[role].key
            elif isinstance(found := self._derived(role, column, alignment), Key):
                keys[role] = found
            else:
                values[role] = found
        if weights is not None:
            weights = checked_weights(self.numbers(weights, "weights", alignment), "weights", alignment.where)
        if counts is not None:
            counts = checked_counts(self.numbers(counts, "counts", alignment), "counts", alignment.where)
        if values:
            tally = Tally.of_rows(math.prod(alignment.shape), keys, values, counts, weights)
        else:
            tally = Tally.count(keys, counts, weights)
        if len(alignment.shape) > 1:
            sides = [role for role in plain if is_side(role)]
            refuse_class_axis(
                [_as_bits(read[role]) if _holds_bits(tally.keys[role]) else None for role in sides],
                have_named_columns=any(len(getattr(plain[role], "columns", ())) > 1 for role in sides),
            )
        if len(plain) < len(given):
            tally = with_scores(tally, {role: "float64" for role, c in given.items() if isinstance(c, Numbers)})
        categories = {role: column.categories for role, column in read.items() if column.categories}
        return RawCounts(tally, partial(_locate, keys, values, alignment), categories)

    def _derived(
        self, role: str, column: Largest | Numbers | Prepared | EachRow, alignment: "Alignment"
    ) -> Key | Values:
        if isinstance(column, Largest):
            return self._largest(column, alignment)
        if isinstance(column, EachRow):
            return Scores(np.arange(math.prod(alignment.shape)))
        if isinstance(column, Prepared):
            original = column.original
            alignment.add(
                role,
                original.iloc[:, 0] if getattr(original, "iloc", None) and original.ndim == 2 else original,
                column.shape or (getattr(column.values, "size", 0),),
            )
            return column.values
        numbers = self.numbers(column.column, role, alignment)
        precision = precision_of(column.column.dtype if tensor_library(column.column) else numbers.dtype)
        return column.bins.of_scores(numbers, precision) if column.bins else Scores(numbers, precision)

    def numbers(self, column: Any, role: str, alignment: "Alignment") -> Array:
        values = np.full(alignment.shape, column.value) if isinstance(column, Constant) else self.column(column)
        numbers = read_numbers(values, role)
        alignment.add(role, values, numbers.shape)
        return numbers.reshape(-1)

    def _largest(self, largest: Largest, alignment: "Alignment") -> Key:
        if largest.table is not None:
            return _largest_in_table(largest, alignment)
        scores = []
        for label, column in largest.scores.items():
            role = f"the scores of {label!r}"
            numbers = self.numbers(column, role, alignment)
            scores.append(numbers if largest.may_lack else checked_scores(numbers, role, alignment.where))
        places = np.argmax(scores, axis=0)
        if largest.may_lack:
            places[np.isnan(scores).any(axis=0)] = len(scores)
        return Key(places, objects([*largest.scores, None]))


def _as_one_table(table: Any) -> Any:
    """Arrow's record batches: one, a list or a reader of them."""
    batches = table if isinstance(table, list | tuple) else [table]
    if batches and library_of(batches[0]) == "pyarrow" and type(batches[0]).__name__.startswith("RecordBatch"):
        return table.read_all() if hasattr(table, "read_all") else sys.modules["pyarrow"].Table.from_batches(batches)
    return table


def _with_constants(counted: RawCounts, constants: Mapping[str, Any], order: Sequence[str]) -> RawCounts:
    """A key that is the same for every row is added to the cells, once they are counted."""
    tally, keys = counted.tally, dict(counted.tally.keys)
    for role, value in constants.items():
        keys[role] = Key(np.zeros(len(tally), np.uint8), read_column([value], role).key.compact().levels).compact()
    return replace(
        counted,
        tally=tally.with_keys({role: keys[role] for role in order if role in keys}),
        locate=lambda role, wanted: "every row" if role in constants else counted.locate(role, wanted),
    )


def _largest_in_table(largest: Largest, alignment: "Alignment") -> Key:
    """On a GPU, only each item's place crosses to the host."""
    table, count = largest.table, len(largest.scores)
    if is_on_device(table):
        places, lacking = to_host(table.argmax(-1)), to_host((table != table).any(-1))
    else:
        places = largest_places(table.reshape(-1, count)).reshape(table.shape[:-1])
        lacking = np.isnan(np.take_along_axis(table, places[..., None], -1))  # argmax stops at the first NaN
    alignment.add("scores", table, places.shape)
    places, lacking = places.reshape(-1), lacking.reshape(-1)
    if lacking.any() and not largest.may_lack:
        raise bad_amounts("scores", int(lacking.sum()), alignment.where(int(lacking.argmax())), SCORE_RULE)
    return Key(np.where(lacking, count, places), objects([*largest.scores, None]))


def _on_their_device(columns: Mapping[str, Any], weights: Any, counts: Any) -> RawCounts | None:
    from offdiag.sources.device import count_on_device, share_a_device

    if not share_a_device(columns.values(), weights, counts):
        return None
    alignment = Alignment()
    alignment.shape = tuple(next(iter(columns.values())).shape)
    counted = count_on_device(columns, weights, alignment.where)
    if len(alignment.shape) > 1:
        keys = counted.tally.keys
        refuse_class_axis([columns[role] if _holds_bits(keys[role]) else None for role in keys if is_side(role)])
    return counted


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
        role = "scores" if role == "score" else role.removesuffix(":0")
        if self._first is None:
            self._first, self.shape = role, shape
        elif shape != self.shape and [n for n in shape if n != 1] != [n for n in self.shape if n != 1]:
            raise InputError(_unequal(self._first, self.shape, role, shape))
        if type(values) is not np.ndarray and library_of(values) == "pandas" and hasattr(values, "axes"):
            role = "scores" if role.startswith("scores ") else role.partition(":")[0]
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
    hint = (
        " For class scores or one-hot rows, pass their argmax, or pass them as scores=."
        if len(first_shape) != len(shape)
        else ""
    )
    return f"{first} has shape {first_shape} and {second} has shape {shape}. They must agree.{hint}"


def _locate(
    keys: Mapping[str, Key], values: Mapping[str, Values], alignment: Alignment, role: str, wanted: Collection[Any]
) -> str:
    if role in values:
        found = values[role].missing()
    else:
        key = keys[role]
        found = np.isnan(key.levels)[key.codes] if role.startswith("score") else key.among(wanted)
    return alignment.where(0 if found is None else int(found.argmax()))
