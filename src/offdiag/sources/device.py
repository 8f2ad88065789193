"""Tensors on a GPU, counted there with their own library's operations. Only the cells cross to the host."""

import math
import re
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import nullcontext
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.codes import is_compact
from offdiag.counting.keys import Key
from offdiag.counting.precision import precision_of, rounded
from offdiag.counting.tally import Tally
from offdiag.errors import InputError
from offdiag.sources.amounts import WEIGHT_RULE, bad_amounts, check_weight_scale
from offdiag.sources.bins import Bins
from offdiag.sources.columns import read_column
from offdiag.sources.source import NO_ORIGIN, ORDER, Numbers, RawCounts, with_scores
from offdiag.sources.tensors import is_on_device, tensor_library, to_host

_LARGEST_PACKED, _COPIED_WHOLE = 1 << 62, 1 << 16


def share_a_device(columns: Collection[Any], weights: Any, counts: Any) -> bool:
    """Whether all can be counted where they lie. Anything else is copied to the host."""
    tensors = [*(c.column if isinstance(c, Numbers) else c for c in columns), *([] if weights is None else [weights])]
    if sum(isinstance(column, Numbers) for column in columns) > 1:  # each row would be a cell of its own
        return False
    if counts is not None or not all(map(is_on_device, tensors)) or not math.prod(tensors[0].shape):
        return False
    places = {(tensor_library(tensor), str(tensor.device), tuple(tensor.shape)) for tensor in tensors}
    lacks_float64 = weights is not None and str(weights.device).startswith("mps")
    odd = any(str(tensor.dtype).endswith(("uint16", "uint32", "uint64")) for tensor in tensors)  # few kernels take them
    return len(places) == 1 and not lacks_float64 and not odd


class Library:
    """The few operations in which the three libraries differ."""

    def __init__(self, name: str | None) -> None:
        self._torch = name == "torch"
        self.xp = sys.modules["jax.numpy" if name == "jax" else str(name)]
        self.wide = sys.modules["jax"].enable_x64(True) if name == "jax" else nullcontext()

    def flat(self, tensor: Any) -> Any:
        return (tensor.detach() if self._torch else tensor).reshape(-1)

    def copy(self, tensor: Any) -> Any:
        return (tensor.clone() if self._torch else tensor.copy()).reshape(-1)

    def joined(self, tensors: Sequence[Any]) -> Any:
        return self.xp.concatenate(tensors)

    def extremes(self, tensors: Sequence[Any]) -> list[list[int]]:
        """The lowest and the highest of each, in one wait for the device."""
        ends = (self.xp.aminmax(each) if self._torch else (each.min(), each.max()) for each in tensors)
        found = [self.cast(end, "int64") for both in ends for end in both]
        return to_host(self.xp.stack(found)).reshape(-1, 2).tolist() if found else []

    def sums(self, places: Any, amounts: Any, size: int) -> Any:
        """PyTorch's `bincount` refuses weights on a GPU in its deterministic mode."""
        if not self._torch:
            return self.xp.bincount(places, weights=amounts)
        return amounts.new_zeros(size).index_add_(0, places, amounts)

    def cast(self, tensor: Any, dtype: str) -> Any:
        return tensor.to(getattr(self.xp, dtype)) if self._torch else tensor.astype(dtype)

    def beside(self, tensor: Any, values: Array) -> Any:
        """Host values on a tensor's device, in its dtype."""
        return self.xp.asarray(values, dtype=tensor.dtype, **({"device": tensor.device} if self._torch else {}))

    def distinct(self, tensor: Any) -> tuple[Any, Any]:
        return tuple(self.xp.unique(tensor, return_inverse=True))

    def first(self, mask: Any) -> int:
        return int(self.cast(mask, "uint8").argmax())


def count_on_device(columns: Mapping[str, Any], weights: Any, where: Callable[[int], str]) -> RawCounts:
    """`where` says in words where a flat position is."""
    library = Library(tensor_library(next(iter(columns.values()))))
    scores = {role: column for role, column in columns.items() if isinstance(column, Numbers)}
    bins = {role: column.bins for role, column in scores.items() if column.bins}
    with library.wide:
        flat = {role: library.flat(scores[role].column if role in scores else columns[role]) for role in columns}
        amounts = [] if weights is None else _weights(library, library.flat(weights), where)
        ranged = [role for role, c in flat.items() if role not in bins and re.search(r"(?<!u)int", str(c.dtype))]
        ends = dict(zip(ranged, library.extremes([flat[role] for role in ranged]), strict=True))
        digits = [_bin(library, c, bins[r]) if r in bins else _digit(library, c, ends.get(r)) for r, c in flat.items()]
        cells, sums = _count(library, [codes for codes, _ in digits], [len(levels) for _, levels in digits], amounts)
    found = {}
    for role, codes, (_, levels) in zip(columns, cells, digits, strict=True):
        key = Key(np.arange(len(levels)), levels) if role in scores else read_column(levels, role).key.compact()
        found[role] = Key(key.codes[codes], key.levels)

    def locate(role: str, wanted: Collection[Any]) -> str:
        column = flat[role]
        masks = (column != column if value is None else column == value for value in list(wanted)[:100])
        return where(min(map(library.first, masks)))

    precisions = {role: "float64" if role in bins else precision_of(flat[role].dtype) for role in scores}
    return RawCounts(
        with_scores(Tally.count(found, *sums), precisions), locate, origin=NO_ORIGIN.guessing(ORDER, "lost")
    )


def _weights(library: Library, given: Any, where: Callable[[int], str]) -> list[Any]:
    weights = library.cast(given, "float64")
    if count := int((bad := ~((weights >= 0) & (weights < math.inf))).sum()):
        raise bad_amounts("weights", count, where(library.first(bad)), WEIGHT_RULE)
    check_weight_scale(float(weights.max()), "weights")
    return [weights, weights * weights]


def _digit(library: Library, column: Any, ends: Sequence[int] | None) -> tuple[Any, Array]:
    """Codes on the device, and the value of each on the host. `ends` are those of integers."""
    if str(column.dtype).endswith(("bool", "uint8")):  # as masks are: their range needs no pass
        return column, np.array([False, True]) if str(column.dtype).endswith("bool") else np.arange(256)
    if ends:
        low, high = ends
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


def _bin(library: Library, scores: Any, bins: Bins) -> tuple[Any, Array]:
    dtype, levels = str(scores.dtype).removeprefix("torch."), bins.levels
    edges = rounded(bins.edges, precision_of(dtype))
    if dtype not in ("float32", "float64"):
        scores = library.cast(scores, "float32" if "float" in dtype else "float64")
    reached = library.xp.searchsorted(library.beside(scores, edges), scores, side="right")
    if bins.for_probabilities:
        reached = library.xp.where(bins.strays(scores), len(levels) - 2, reached)
    return library.xp.where(scores != scores, len(levels) - 1, reached), levels


def _count(
    library: Library, digits: list[Any], sizes: list[int], amounts: list[Any]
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
    rows = xp.bincount(packed)
    sums = [rows, *(library.sums(packed, amount, len(rows)) for amount in amounts)]
    if cells is None and len(rows) <= min(_COPIED_WHOLE, len(packed) // 4):  # which spares two waits
        tables = list(map(to_host, sums))
        return list(np.unravel_index(found := np.flatnonzero(tables[0]), sizes)), [table[found] for table in tables]
    occupied = xp.where(sums[0] > 0)[0]
    found = to_host(occupied if cells is None else cells[occupied]).astype(np.int64)
    return list(np.unravel_index(found, sizes)), [to_host(total[occupied]) for total in sums]
