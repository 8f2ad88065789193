"""Batches that are sure to be counted wait, and are counted together. The rules about labels have a fixed cost."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from offdiag.arrays import Array
from offdiag.counting import codes
from offdiag.labels.reader import Reader
from offdiag.sources import tensors
from offdiag.sources.device import Library

_SHORT_LIST, _SMALL_ARRAY, _LARGEST_MASK = 256, 1 << 15, 1 << 22
_MOST_ROWS, _MOST_BATCHES, _MOST_ON_DEVICE = 1 << 18, 1 << 12, 1 << 22
_PLAIN = frozenset((int, str, bool, float))


class Batch(NamedTuple):
    actual: Any
    predicted: Any
    counts: Any = None


class Waiting:
    """What is sure is learnt from the batches that were counted: their values, their types and their shapes."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._has_scores = reader.predicts == "score" or reader.options.get("threshold") is not None
        self._takes_lists = reader.predicts in ("class", "id", "score") and not reader.compares
        self._seen: tuple[set[Any], set[Any]] = set(), set()
        self._scores: list[float] = []
        """The lowest and the highest so far. No score between them can be bad."""
        self._types: tuple[Any, ...] = ()
        self._on_device: tuple[Any, ...] = ()
        self.clear()

    def clear(self) -> None:
        self._listed: tuple[list[Any], list[Any]] = [], []
        self._arrays: list[tuple[bytes, bytes]] = []
        self._bytes: Array | None = None
        self._tensors: list[tuple[Any, Any]] = []
        self._rows = self._rows_on_device = 0

    @property
    def is_full(self) -> bool:
        return (
            self._rows > _MOST_ROWS
            or self._rows_on_device > _MOST_ON_DEVICE
            or len(self._arrays) + len(self._tensors) > _MOST_BATCHES
        )

    def takes(self, actual: Any, predicted: Any) -> bool:
        """Keep a batch if it is sure to be counted."""
        if tensors.is_on_device(actual):
            return self._takes_tensors(actual, predicted) or self._takes_arrays(_on_host(actual), _on_host(predicted))
        if (first := tensors.host_view(actual)) is not None:
            return self._takes_arrays(first, tensors.host_view(predicted))
        lists = self._as_lists(actual, predicted)
        return lists is not None and self._takes_lists_of(*lists)

    def learn(self, actual: Any, predicted: Any) -> None:
        """From a batch with items that was counted."""
        if lists := self._as_lists(actual, predicted):
            self._seen[0].update(lists[0])
            if not self._has_scores:
                self._seen[1].update(lists[1])
            elif scores := [score for score in (*self._scores, *lists[1]) if type(score) is float and score == score]:
                self._scores = [min(scores), max(scores)]
        elif (first := _on_host(actual)) is not None and (second := _on_host(predicted)) is not None:
            self._types = (
                (first.dtype, second.dtype) if {first.dtype.kind, second.dtype.kind} <= set("biu") else self._types
            )
        if (layout := _layout_on_device(actual, predicted)) and self._reader.takes_any_integers:
            self._on_device = layout

    def _as_lists(self, actual: Any, predicted: Any) -> tuple[list[Any], list[Any]] | None:
        """One item, or a few in lists, if they are Python's own values."""
        if type(actual) is not list:
            actual, predicted = (
                [one.item() if isinstance(one, np.integer | np.bool_ | np.str_) else one] for one in (actual, predicted)
            )
        is_short = type(predicted) is list and 0 < len(actual) == len(predicted) <= _SHORT_LIST
        is_plain = is_short and _PLAIN.issuperset(map(type, actual)) and _PLAIN.issuperset(map(type, predicted))
        return (actual, predicted) if is_plain and self._takes_lists else None

    def _takes_lists_of(self, actual: list[Any], predicted: list[Any]) -> bool:
        (true, given), ends = self._seen, self._scores
        if self._has_scores:
            is_sure = (
                bool(ends)
                and true.issuperset(actual)
                and all(type(s) is float and ends[0] <= s <= ends[1] for s in predicted)
            )
        else:
            is_sure = true.issuperset(actual) and given.issuperset(predicted)
        if is_sure:
            self._listed[0].extend(actual)
            self._listed[1].extend(predicted)
            self._rows += len(actual)
        return is_sure

    def _takes_arrays(self, actual: Any, predicted: Any) -> bool:
        if actual is None or predicted is None or (actual.dtype, predicted.dtype) != self._types:
            return False
        if actual.shape != predicted.shape or not actual.size:
            return False
        if actual.size <= _SMALL_ARRAY:
            if is_sure := self._reader.cannot_be_bad(actual, predicted):
                self._arrays.append((actual.tobytes(), predicted.tobytes()))
                self._rows += actual.size
            return is_sure
        are_masks = actual.dtype == predicted.dtype == np.uint8 and actual.size <= _LARGEST_MASK
        return are_masks and self._reader.takes_any_integers and self._takes_masks(actual.ravel(), predicted.ravel())

    def _takes_masks(self, actual: Array, predicted: Array) -> bool:
        """They are counted in less time than a copy takes. Those of only 0 and 1 could be one-hot, and need a look."""
        if min(codes.sample(actual).max(), codes.sample(predicted).max()) <= 1 or not codes.kernels_pay(len(actual)):
            return False
        from offdiag.counting import tuned

        self._bytes = tuned.count_bytes(actual, predicted, self._bytes)
        return True

    def _takes_tensors(self, actual: Any, predicted: Any) -> bool:
        """Nothing here waits for the device."""
        if not self._on_device or _layout_on_device(actual, predicted) != self._on_device:
            return False
        library = Library(tensors.tensor_library(actual))
        if not 0 < (size := math.prod(actual.shape)) <= _MOST_ON_DEVICE:
            return False
        self._tensors.append((library.copy(actual), library.copy(predicted)))
        self._rows_on_device += size
        return True

    def batches(self) -> Iterator[Batch]:
        if self._listed[0]:
            yield Batch(*self._listed)
        if self._arrays:
            sides = zip(zip(*self._arrays, strict=True), self._types, strict=True)
            yield Batch(*(np.frombuffer(b"".join(side), dtype) for side, dtype in sides))
        if self._bytes is not None:
            cells = self._bytes.nonzero()
            yield Batch(cells[0], cells[1], self._bytes[cells])
        if self._tensors:
            library = Library(tensors.tensor_library(self._tensors[0][0]))
            yield Batch(*map(library.joined, zip(*self._tensors, strict=True)))


def _on_host(batch: Any) -> Any:
    """A short tensor is fetched from its device in fewer waits than it takes to count it there."""
    is_short = tensors.is_on_device(batch) and math.prod(batch.shape) <= _SMALL_ARRAY
    return tensors.to_host(batch) if is_short else tensors.host_view(batch)


def _layout_on_device(actual: Any, predicted: Any) -> tuple[Any, ...]:
    """All but the length of two tensors of integers on one device; empty for anything else."""
    both = actual, predicted
    if not (
        all(map(tensors.is_on_device, both)) and actual.shape == predicted.shape and actual.device == predicted.device
    ):
        return ()
    types = [str(each.dtype) for each in both]
    are_integers = all("int" in name or "bool" in name for name in types)
    return (type(actual), type(predicted), str(actual.device), *types, tuple(actual.shape[1:])) if are_integers else ()
