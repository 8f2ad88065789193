"""Tensors on a GPU, counted there with their own library's operations. Only the cells cross to the host."""

import math
import sys
from collections.abc import Collection, Mapping
from contextlib import nullcontext
from functools import partial
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.codes import is_compact
from offdiag.counting.tally import Key, Tally
from offdiag.errors import InputError
from offdiag.inputs.amounts import WEIGHT_RULE, bad_amounts, check_weight_scale
from offdiag.inputs.bins import Binned
from offdiag.inputs.columns import read_column
from offdiag.inputs.reduced import Reducing
from offdiag.inputs.source import Counted
from offdiag.inputs.tensors import is_on_device, tensor_library, to_host

_LARGEST_PACKED = 1 << 62


def share_a_device(columns: Collection[Any], weights: Any, counts: Any) -> bool:
    """Whether all can be counted where they lie. Anything else is copied to the host."""
    tensors = [*(c.scores if isinstance(c, Binned) else c for c in columns), *([] if weights is None else [weights])]
    if counts is not None or not all(map(is_on_device, tensors)) or not math.prod(tensors[0].shape):
        return False
    places = {(tensor_library(tensor), str(tensor.device), tuple(tensor.shape)) for tensor in tensors}
    lacks_float64 = weights is not None and str(weights.device).startswith("mps")
    odd = any(str(tensor.dtype).endswith(("uint16", "uint32", "uint64")) for tensor in tensors)  # few kernels take them
    return len(places) == 1 and not lacks_float64 and not odd


class _Library:
    """The few operations in which the three libraries differ."""

    def __init__(self, name: str | None) -> None:
        self._torch = name == "torch"
        self.xp = sys.modules["jax.numpy" if name == "jax" else str(name)]
        self.wide = sys.modules["jax"].enable_x64(True) if name == "jax" else nullcontext()

    def flat(self, tensor: Any) -> Any:
        return (tensor.detach() if self._torch else tensor).reshape(-1)

    def cast(self, tensor: Any, dtype: str) -> Any:
        return tensor.to(getattr(self.xp, dtype)) if self._torch else tensor.astype(dtype)

    def beside(self, tensor: Any, values: Array) -> Any:
        """Host values on a tensor's device, in its dtype."""
        return self.xp.asarray(values, dtype=tensor.dtype, **({"device": tensor.device} if self._torch else {}))

    def distinct(self, tensor: Any) -> tuple[Any, Any]:
        return tuple(self.xp.unique(tensor, return_inverse=True))

    def first(self, mask: Any) -> int:
        return int(self.cast(mask, "uint8").argmax())


class DeviceCounter(Reducing):
    def __init__(self, where: Any) -> None:
        """`where` says in words where a flat position is."""
        self._where = where

    def count(
        self, keys: Mapping[str, Any], classes: Collection[str] = (), weights: Any = None, counts: Any = None
    ) -> Counted:
        library = _Library(tensor_library(next(iter(keys.values()))))
        bins = {role: column for role, column in keys.items() if isinstance(column, Binned)}
        with library.wide:
            columns = {role: library.flat(bins[role].scores if role in bins else keys[role]) for role in keys}
            amounts = [] if weights is None else self._weights(library, library.flat(weights))
            digits = [
                _bin(library, c, bins[role]) if role in bins else _digit(library, c) for role, c in columns.items()
            ]
            cells, sums = _count(
                library, [codes for codes, _ in digits], [len(levels) for _, levels in digits], amounts
            )
        found = {}
        for role, codes, (_, levels) in zip(keys, cells, digits, strict=True):
            key = read_column(levels, role).key.compact()
            found[role] = Key(key.codes[codes], key.levels)
        return Counted(Tally.count(found, *sums), partial(self._locate, library, columns))

    def precision(self, column: Any) -> str | None:
        if isinstance(column, Binned) or "float" not in str(column.dtype):
            return None
        name = str(column.dtype).removeprefix("torch.")
        return name if name in ("float16", "float64") else "float32"  # as `to_host` has it

    def _weights(self, library: _Library, given: Any) -> list[Any]:
        weights = library.cast(given, "float64")
        if count := int((bad := ~((weights >= 0) & (weights < math.inf))).sum()):
            raise bad_amounts("weights", count, self._where(library.first(bad)), WEIGHT_RULE)
        check_weight_scale(float(weights.max()), "weights")
        return [weights, weights * weights]

    def _locate(self, library: _Library, columns: Mapping[str, Any], role: str, wanted: Collection[Any]) -> str:
        column = columns[role]
        masks = (column != column if value is None else column == value for value in list(wanted)[:100])
        return str(self._where(min(map(library.first, masks))))


def _digit(library: _Library, column: Any) -> tuple[Any, Array]:
    """Codes on the device, and the value of each on the host."""
    if str(column.dtype).endswith(("bool", "uint8")):  # as masks are: their range needs no pass
        return column, np.array([False, True]) if str(column.dtype).endswith("bool") else np.arange(256)
    if "int" in str(column.dtype):
        low, high = int(column.min()), int(column.max())
        if is_compact(high - low + 1, len(column)) and high - low < 1 << 20:
            return library.cast(column, "int64") - low if low else column, np.arange(high - low + 1) + low
        distinct, codes = library.distinct(column)
        return codes, to_host(distinct)
    absent = column != column  # NaNs are all distinct to `unique`
    if not absent.any():
        distinct, codes = library.distinct(column)
        return codes, to_host(distinct)
    distinct, codes = library.distinct(library.xp.where(absent, column[library.first(~absent)], column))
    return library.xp.where(absent, len(distinct), codes), np.append(to_host(distinct), to_host(distinct[:1]) * np.nan)


def _bin(library: _Library, scores: Any, column: Binned) -> tuple[Any, Array]:
    bins, dtype = column.bins, str(scores.dtype).removeprefix("torch.")
    edges = bins.edges.astype(dtype).astype(float) if dtype == "float16" else bins.edges
    if dtype not in ("float32", "float64"):
        scores = library.cast(scores, "float32" if "float" in dtype else "float64")
    reached = library.xp.searchsorted(library.beside(scores, edges), scores, side="right")
    levels = np.append(bins.levels, np.nan)
    if bins.for_probabilities:
        reached = library.xp.where(bins.strays(scores), len(levels) - 2, reached)
    return library.xp.where(scores != scores, len(levels) - 1, reached), levels


def _count(
    library: _Library, digits: list[Any], sizes: list[int], amounts: list[Any]
) -> tuple[list[Array], list[Array]]:
    """Each cell's code in every column, and its rows and amounts."""
    if math.prod(sizes) > _LARGEST_PACKED:
        raise InputError("These columns have too many distinct values to count on their device. Move them to the CPU.")
    xp, dtype = library.xp, "int32" if math.prod(sizes) < 1 << 31 else "int64"
    packed = library.cast(digits[0], dtype)
    for codes, size in zip(digits[1:], sizes[1:], strict=True):
        packed = packed * size + (codes if str(codes.dtype).endswith("uint8") else library.cast(codes, dtype))
    cells = None
    if not is_compact(math.prod(sizes) >> 6, len(packed)) or math.prod(sizes) > 1 << 26:
        cells, packed = library.distinct(packed)
    sums = [xp.bincount(packed), *(xp.bincount(packed, weights=amount) for amount in amounts)]
    occupied = xp.where(sums[0] > 0)[0]
    found = to_host(occupied if cells is None else cells[occupied]).astype(np.int64)
    return list(np.unravel_index(found, sizes)), [to_host(total[occupied]) for total in sums]
