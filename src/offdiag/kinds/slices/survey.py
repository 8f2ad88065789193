"""A first look at each column: whether it is worth searching, and how to cut it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np

from offdiag.arrays import Array, sum_by
from offdiag.counting.keys import Key
from offdiag.counting.precision import precision_of, rounded
from offdiag.counting.tally import Tally
from offdiag.errors import InputError
from offdiag.kinds.slices.cuts import MOST_VALUES, Cuts
from offdiag.labels.periods import by_the_hour
from offdiag.labels.respelling import by_frequency
from offdiag.labels.times import is_time, read_times
from offdiag.sources.bins import Bins
from offdiag.sources.columns import read_column, read_numbers
from offdiag.sources.memory import MemorySource
from offdiag.sources.roles import is_named_like_an_id, squash
from offdiag.sources.source import Numbers, Source
from offdiag.sources.spellings import number_in, one_spelling

_SAMPLE, _FEW_ROWS, _COLUMNS_AT_ONCE = 1000, 50, 8
_EXACT = 2**53  # larger integers are ids, which floats would confuse
_INFINITE = re.compile(r"[+-]?inf(inity)?", re.IGNORECASE)
_OF_TIMES = ("time", "date", "created", "ts")


class LeftOutError(InputError):
    """A column cannot be searched."""


@dataclass(frozen=True)
class Surveyed:
    cuts: Cuts
    column: Any
    """What to ask a source for, or in memory each row's bin."""
    bins: dict[Any, int] | None = None
    """The bin of each value, unless they are numbers."""

    def coded(self, key: Key) -> Array:
        assert self.bins is not None
        size, levels = self.cuts.size, key.levels.tolist()
        return np.array([size if v in (None, "") else self.bins.get(v, size + 1) for v in levels], np.uint8)[key.codes]

    def coded_numbers(self, numbers: Array, precision: str = "float64") -> Array:
        edges = rounded(np.array(self.cuts.marks[1:-1], float), precision)
        if len(edges) < 12:
            codes = sum(((numbers >= edge).view(np.uint8) for edge in edges), np.zeros(len(numbers), np.uint8))
        else:
            codes = edges.searchsorted(numbers, "right").astype(np.uint8)
        return np.where(np.isnan(numbers), np.uint8(self.cuts.size), codes) if self.cuts.has_missing else codes


class Survey:
    """The look at some columns of one source. `merges` makes the spellings of a value one."""

    def __init__(self, source: Source, columns: Mapping[str, Any], actual: Any, counts: Any, *, merges: bool) -> None:
        self._source, self._columns, self._actual, self._counts, self._merges = source, columns, actual, counts, merges
        self._numbers: dict[str, tuple[Array, Array | None]] = {}
        """Columns that were read ahead, each with the items of its entries."""

    def of(self, name: str) -> Surveyed:
        source, given = self._source, self._columns[name]
        if isinstance(source, MemorySource):
            sizes = None if self._counts is None else read_numbers(source.column(self._counts), "counts")
            return _in_memory(name, source.column(given), sizes, self._merges)
        if name in self._numeric and name not in self._numbers:
            # A file is parsed whole for each reading. An engine would count the columns' combinations.
            ahead = self._numeric[self._numeric.index(name) :][: _COLUMNS_AT_ONCE if source.origin.from_text else 1]
            self._numbers = self._read(ahead) or (self._read([name]) if len(ahead) > 1 else {})
        if name not in self._numbers:
            return _of_texts(source, name, given, self._cells(name), self._counts, self._merges)
        cuts = _cuts_of_numbers(name, *self._numbers.pop(name))
        return Surveyed(cuts, Numbers(given, Bins(np.array(cuts.marks[1:-1] or [0], float))))

    @cached_property
    def _records(self) -> list[list[Any]]:
        return self._source.records(_SAMPLE)

    def _cells(self, name: str) -> list[Any]:
        place = self._source.columns.index(self._columns[name])
        return [record[place] for record in self._records if record[place] is not None]

    @cached_property
    def _numeric(self) -> list[str]:
        return [name for name in self._columns if _are_amounts(name, self._cells(name))]

    def _read(self, names: Sequence[str]) -> dict[str, tuple[Array, Array | None]]:
        """Nothing if one of them has words further down."""
        roles = {f"score:{place}": Numbers(self._columns[name]) for place, name in enumerate(names)}
        try:
            tally = self._source.count({"actual": self._actual, **roles}, ["actual"], counts=self._counts).tally
        except InputError:
            return {}
        items, each = None if tally.has_single_items else tally.items, (tally.values[role] for role in roles)
        return {
            name: (scores.numbers.astype("float32" if scores.precision == "float32" else float, copy=False), items)
            for name, scores in zip(names, each, strict=True)
        }


def _numbers_in(cells: Sequence[Any]) -> set[Any]:
    return {text if _INFINITE.fullmatch(text) else number_in(text) for text in set(map(str, cells))}


def _are_amounts(name: str, cells: list[Any]) -> bool:
    """Whether a column's first cells are numbers, and neither codes nor times."""
    texts, numbers = set(map(str, cells)), _numbers_in(cells)
    has_codes = any(len(text) > 1 and text[0] == "0" and text[1].isdigit() for text in texts)
    has_codes |= len(numbers) < len(texts) <= MOST_VALUES  # as versions 1.1 and 1.10 are
    has_codes |= any(text.lstrip("-").isdecimal() and abs(int(text[:99])) > _EXACT for text in texts)
    return bool(cells) and None not in numbers and not has_codes and not _names_times(name, cells)


def _of_texts(source: Source, name: str, given: Any, cells: list[Any], counts: Any, merges: bool) -> Surveyed:
    if len(set(cells)) == _SAMPLE and not is_time(cells[0]) and None in _numbers_in(cells):
        raise LeftOutError("an id or free text")
    column = by_the_hour(source, given)
    try:
        tally = source.count({"by:0": column}, counts=counts).tally
    except InputError as error:
        if "may be one id or two" not in str(error):
            raise
        raise LeftOutError("it has values such as 7 and 7.0, which --spellings settles") from None
    return _of_levels(name, column, tally.keys["by:0"], tally.items, merges)


def _in_memory(name: str, column: Any, counts: Array | None, merges: bool) -> Surveyed:
    dtype, key = getattr(column, "dtype", None), None
    if isinstance(dtype, np.dtype) and dtype.kind == "M":
        column = np.asarray(column).astype("M8[h]").astype("M8[s]")
    if (
        isinstance(dtype, np.dtype)
        and dtype.kind in "iuf"
        and np.ndim(column) == 1
        and (
            dtype.kind == "f"
            or -_EXACT <= np.asarray(column).min(initial=0) <= np.asarray(column).max(initial=0) <= _EXACT
        )
        and not _names_times(name, np.asarray(column)[:_SAMPLE].tolist())
    ):
        numbers = np.asarray(column)
    else:
        try:
            key = (read := read_column(column, name)).key.compact()
        except InputError:
            raise LeftOutError("not one value for each item") from None
        present = [level for level in key.levels.tolist() if level is not None]
        are_numbers = all(type(v) is float or (type(v) is int and abs(v) <= _EXACT) for v in present)
        if read.categories or not are_numbers or _names_times(name, present[:_SAMPLE]):
            found = _of_levels(name, None, key, counts, merges)
            return replace(found, column=found.coded(key))
        numbers = np.array([np.nan if level is None else level for level in key.levels.tolist()], float)[key.codes]
    found = Surveyed(_cuts_of_numbers(name, numbers, counts), None)
    return replace(found, column=found.coded_numbers(numbers, precision_of(numbers.dtype)))


def _names_times(name: str, values: list[Any]) -> bool:
    """Numbers are times, such as Unix's or 20260304, only if the column's name says so."""
    return (
        any(word in squash(name) for word in _OF_TIMES) and all(is_time(v) for v in values if v == v) and bool(values)
    )


def _cuts_of_numbers(name: str, numbers: Array, counts: Array | None) -> Cuts:
    if counts is None:
        ordered = np.sort(numbers)
    else:
        order = numbers.argsort()
        ordered, counts = numbers[order], counts[order]
    has_missing = bool(len(ordered) and np.isnan(ordered[-1]))
    has_infinite = bool(np.isinf(ordered).any())
    if has_missing or has_infinite:
        finite = np.isfinite(ordered)
        ordered, counts = ordered[finite], None if counts is None else counts[finite]
    distinct = int(np.count_nonzero(ordered[1:] != ordered[:-1])) + bool(len(ordered))
    _refuse_constant(distinct + has_missing)
    is_row_number = distinct == len(numbers) > _FEW_ROWS and ordered[-1] - ordered[0] == distinct - 1 and counts is None
    if is_row_number or (is_named_like_an_id(name) and distinct > MOST_VALUES):
        raise LeftOutError("an id")
    cuts = Cuts.of_numbers(name, ordered, counts, has_missing=has_missing)
    return replace(cuts, lone_values=()) if has_infinite else cuts  # the outer bins then hold more than one value


def _of_levels(name: str, column: Any, key: Key, items: Array | None, merges: bool) -> Surveyed:
    if merges:
        cells = Tally({name: key}, np.ones(len(key.codes), np.int64) if items is None else items)
        spelled = one_spelling(by_frequency(cells, name))
        found = _of_levels(name, column, key.mapped(spelled), items, False)
        bins = found.bins or {}
        return replace(found, bins={v: bins[spelled(v)] for v in key.levels.tolist() if spelled(v) in bins})
    levels = key.levels.tolist()
    counts = np.bincount(key.codes, minlength=len(levels)) if items is None else sum_by(key.codes, items, len(levels))
    present = [place for place, level in enumerate(levels) if level not in (None, "")]
    values, has_missing = [levels[place] for place in present], len(present) < len(levels)
    _refuse_constant(len(values) + has_missing)
    if all(map(is_time, values[:_FEW_ROWS])) and (
        not isinstance(values[0], int | float) or _names_times(name, values[:1])
    ):
        try:
            times = read_times(values, "it") or []
        except InputError as error:
            raise LeftOutError(str(error).rstrip(".")) from None
        cuts = Cuts.of_times(name, times, counts[present], has_missing=has_missing)
        starts = np.array(list(map(datetime.fromisoformat, cuts.marks)), "M8[s]")
        places = starts.searchsorted(np.array(times, "M8[s]"), "right") - 1
        return Surveyed(cuts, column, dict(zip(values, places.tolist(), strict=True)))
    if 2 * len(values) > counts.sum() > _FEW_ROWS or (is_named_like_an_id(name) and len(values) > MOST_VALUES):
        raise LeftOutError("an id or free text")
    cuts = Cuts.of_values(name, values, counts[present], has_missing=has_missing)
    return Surveyed(cuts, column, {value: place for place, value in enumerate(cuts.marks)})


def _refuse_constant(distinct: int) -> None:
    if distinct < 2:
        raise LeftOutError("it has one value")
