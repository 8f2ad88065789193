"""Counting batch by batch."""

import os
from collections.abc import Callable, Iterable, Mapping
from importlib import import_module
from typing import Any, Generic, Self, TypeVar, Unpack, overload

import numpy as np

from offdiag.errors import InputError, listing
from offdiag.kinds.matrix.result import ConfusionMatrix
from offdiag.labels.classes import as_labels
from offdiag.labels.counted import Counted
from offdiag.labels.strata import read_stratum_sizes
from offdiag.options import BatchColumns, BatchRules, IntoColumns
from offdiag.results.result import KINDS, Result
from offdiag.results.running import Running
from offdiag.results.waiting import Waiting
from offdiag.sources.class_names import read_class_names
from offdiag.sources.columns import IntoColumn, is_missing
from offdiag.sources.source import Constant, is_side
from offdiag.sources.tensors import tensor_library

_Result = TypeVar("_Result", bound=Result[Any])


class Accumulator(Generic[_Result]):
    """Takes batches in a loop, and gives what one `compute` on all of them would.

    Its memory follows the occupied cells, and it keeps no view of a batch. It can be pickled; use it from one
    thread at a time, and merge those of several.

    Args:
        kind: What to compute: `ConfusionMatrix` if not set, or any type that `compute` or `od.compare` gives.
        options: Those of its options that hold for every batch, such as `labels=`, `ignore=` or `bins=`.
    """

    @overload
    def __init__(self: "Accumulator[ConfusionMatrix]", **options: Unpack[BatchRules]) -> None: ...
    @overload
    def __init__(self, kind: type[_Result], **options: Unpack[BatchRules]) -> None: ...
    def __init__(self, kind: Any = ConfusionMatrix, **options: Unpack[BatchRules]) -> None:
        self._type: type[_Result] = kind
        if not any(kind is each and each._kind.is_computed for each in KINDS.values()):
            import_module("offdiag.kinds.registered")
            names = ", ".join(f"od.{each.__name__}" for each in KINDS.values() if each._kind.is_computed)
            raise InputError(f"kind must be one of {names}, not {kind!r}.")
        if by_item := [name for name in options if name in BatchColumns.__annotations__]:
            raise InputError(f"{listing(by_item)} differs from item to item, so it goes to update.")
        plain = {name: _copied(name, value) for name, value in options.items()}
        self._options = {
            name: value for name, value in plain.items() if value is not None and (name, value) != ("missing", "error")
        }
        self._reader = self._type._reader(self._options, in_batches=True)
        self._reader.check_so_far(self._without_items())  # so that a bad option is refused here
        self.reset()

    def reset(self) -> None:
        """Forget every batch."""
        self._running = Running(self._reader)
        self._waiting = Waiting(self._reader)

    def update(
        self, actual: IntoColumn | float, predicted: IntoColumns | float = None, **columns: Unpack[BatchColumns]
    ) -> None:
        """Count a batch: the first two arguments of `compute`, and any of its others that go item by item.

        For scores, also with `threshold=`, `predicted` holds them; for a comparison it is a dict by model.
        One item needs no list, and one value of `by`, `cluster` or `weights` holds for the whole batch.
        A bad batch raises, and changes nothing.
        """
        if not columns and self._waiting.takes(actual, predicted):
            if self._waiting.is_full:
                self._flush()
            return
        if fixed := columns.keys() & BatchRules.__annotations__.keys():
            raise InputError(f"{listing(fixed)} must hold for every batch: give it to Accumulator(...).")
        self._flush()
        given = actual, predicted
        if columns.get("data") is None and not isinstance(actual, os.PathLike):
            actual, predicted, columns = _as_batch(actual, predicted, columns, self._reader.predicts == "regions")
        batch = self._counted(actual, predicted, columns)
        self._running.add([batch])
        if not columns and len(batch.tally):  # an empty batch fits any, and proves nothing
            self._waiting.learn(*given)

    def _counted(self, actual: object, predicted: object, columns: Mapping[str, Any]) -> Counted:
        reader = self._type._reader({**self._options, **columns}, in_batches=True) if columns else self._reader
        return reader.condensed(reader.read(actual, predicted))

    def _without_items(self) -> Counted:
        nothing = self._reader.no_predictions()
        return self._counted([], dict.fromkeys(("first", "second"), nothing) if self._type._compares else nothing, {})

    def _flush(self) -> None:
        parts = [
            self._counted(actual, predicted, {} if counts is None else {"counts": counts})
            for actual, predicted, counts in self._waiting.batches()
        ]
        if parts:
            self._running.add(parts)
            self._waiting.clear()

    def compute(self) -> _Result:
        """The result so far. Later batches do not change it."""
        self._flush()
        self._running.consolidate()
        if not self._running.parts and self._type._compares:
            raise InputError("There is no batch yet, so there are no models to compare.")
        return self._type(self._reader.finish(self._running.parts[0] if self._running.parts else self._without_items()))

    def merge(self, *others: "Accumulator[_Result]") -> Self:
        """Add the batches of other accumulators, which stay as they are, to this one; and return it."""
        for other in (self, *others):
            if not isinstance(other, Accumulator) or (other._type, other._options) != (self._type, self._options):
                raise InputError("Only accumulators of one kind, with the same options, can be merged.")
            other._flush()
        self._running.add([part for other in others for part in other._running.parts])
        return self

    def __copy__(self) -> "Accumulator[_Result]":
        return Accumulator(self._type, **self._options).merge(self)

    def __add__(self, other: "Accumulator[_Result]") -> "Accumulator[_Result]":
        return self.__copy__().merge(other) if isinstance(other, Accumulator) else NotImplemented

    def __radd__(self, other: int) -> "Accumulator[_Result]":
        return self.__copy__() if isinstance(other, int) and other == 0 else NotImplemented

    def __getstate__(self) -> dict[str, Any]:
        self._flush()
        self._running.consolidate()
        return vars(self)

    def __repr__(self) -> str:
        options = "".join(f", {name}={value!r}" for name, value in self._options.items())
        return f"Accumulator({self._type.__name__}{options})"


def _is_one(value: object) -> bool:
    if value is None or hasattr(value, "getbands"):  # a PIL image
        return False
    return isinstance(value, str | bytes) or getattr(value, "ndim", int(isinstance(value, Iterable))) == 0


def _as_batch(actual: Any, predicted: Any, columns: Mapping[str, Any], has_fields: bool) -> tuple[Any, Any, Any]:
    """With a lone item in lists, and each lone value for all the items. Where items have fields, a text names one."""

    def each(change: Callable[[Any], Any], given: Any) -> Any:
        return {name: change(one) for name, one in given.items()} if isinstance(given, Mapping) else change(given)

    def listed(one: Any) -> Any:
        return one[None] if hasattr(one, "ndim") and not isinstance(one, str) else [one]

    def for_all(column: Any) -> Any:
        return (
            Constant(column.item() if tensor_library(column) or isinstance(column, np.ndarray) else column)
            if _is_one(column) and not (has_fields and isinstance(column, str))
            else column
        )

    found = dict(columns)
    for name in found.keys() & {"by", "cluster", "within", "strata", "weights", "counts", "examples"}:
        if not (found[name] is False or (name == "strata" and isinstance(found[name], str) and is_side(found[name]))):
            found[name] = each(for_all, found[name])
    if not has_fields and (_is_one(actual) or (actual is None and _is_one(predicted))):
        actual, predicted = listed(actual), None if "scores" in found else each(listed, predicted)
        found |= {"scores": each(listed, found["scores"])} if "scores" in found else {}
    return actual, predicted, found


def _copied(name: str, value: Any) -> Any:
    """An option as plain values that the caller cannot change, and that compare equal when they mean the same."""
    if name == "names" and value is not None:
        return read_class_names(value)[0]
    if name == "labels" and isinstance(value, Mapping):
        return dict(value)
    if name == "stratum_sizes" and value is not None:
        return dict(read_stratum_sizes(value)[0])
    value = value.tolist() if hasattr(value, "tolist") else value
    if value is None or (name == "labels" and isinstance(value, str | set | frozenset)):  # compute refuses those
        return value
    is_one = isinstance(value, str | bytes) or not isinstance(value, Iterable)
    if is_one and name not in ("labels", "ignore", "abstain") and not (name == "noise" and is_missing(value)):
        return value
    return [None if is_missing(item) else item for item in as_labels(value)]  # NaN would not equal itself
