"""How one column is cut into a few bins, and which runs of those a slice may take."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, Literal

import numpy as np

from offdiag.arrays import Array, largest, run_starts
from offdiag.labels.periods import period_of, start_of
from offdiag.reports import words
from offdiag.sources.spellings import sort_key

MOST_VALUES, _MOST_STEPS = 100, 32
_QUANTILES, _LEEWAY = np.array([0.02, 0.1, 0.2, 0.4, 0.6, 0.8, 0.9, 0.98]), 0.005
_LONGEST = {"hour": 1 / 24, "day": 1, "week": 7, "month": 31, "quarter": 92, "year": 366}
Run = tuple[int, int]
"""The first and the last of some bins."""


@dataclass(frozen=True)
class Cuts:
    """After the column's own bins comes one for missing values, and then one for those too rare to search."""

    name: str
    kind: Literal["values", "numbers", "times"]
    marks: Sequence[Any]
    """Each bin's value; or where each bin starts, and the last one ends."""
    turns: Sequence[int] = ()
    """The bins at which a range may start that runs to the top, and before which one from the bottom may end."""
    has_missing: bool = False
    lone_values: Sequence[Any] = ()
    """Each bin's number, if it has only one."""

    @classmethod
    def of_values(cls, name: str, values: Sequence[Any], counts: Array, *, has_missing: bool) -> "Cuts":
        order = np.array(sorted(range(len(values)), key=lambda place: sort_key(values[place])), np.int64)
        kept = order[np.sort(largest(counts[order], MOST_VALUES))]
        return cls(name, "values", [values[place] for place in kept.tolist()], has_missing=has_missing)

    @classmethod
    def of_numbers(cls, name: str, ordered: Array, counts: Array | None, *, has_missing: bool) -> "Cuts":
        """`ordered` rises, and may repeat."""
        starts = run_starts(ordered)
        below = starts / len(ordered) if counts is None else (np.cumsum(counts) - counts)[starts] / max(counts.sum(), 1)
        distinct, turns = ordered[starts], _nearest(below)
        if len(distinct) <= _MOST_STEPS:
            numbers = _as_written(distinct)
            return cls(name, "numbers", [-math.inf, *numbers[1:], math.inf], turns, has_missing, numbers)
        edges = []
        for turn in turns:
            first, last = (
                below.searchsorted(below[turn] - _LEEWAY),
                below.searchsorted(below[turn] + _LEEWAY, "right") - 1,
            )
            edges.append(
                _roundest(*_as_written(distinct[[max(first, 1) - 1, last]]), are_whole=not (distinct[:100] % 1).any())
            )
        edges = sorted(set(edges))
        return cls(name, "numbers", [-math.inf, *edges, math.inf], range(1, len(edges) + 1), has_missing)

    @classmethod
    def of_times(cls, name: str, times: Sequence[datetime], counts: Array, *, has_missing: bool) -> "Cuts":
        """The shortest periods of which there are few."""
        days = (max(times) - min(times)) / timedelta(1)
        every = next((each for each, length in _LONGEST.items() if days < length * (_MOST_STEPS - 1)), "year")
        periods, places = np.unique([period_of(time, every) for time in times], return_inverse=True)
        sizes, step = np.bincount(places, counts), -(-len(periods) // _MOST_STEPS)
        starts = list(map(start_of, periods[::step].tolist()))
        end = start_of(period_of(start_of(periods[-1]) + timedelta(_LONGEST[every]), every))
        marks = [f"{time:%Y-%m-%d %H:%M}" if every == "hour" else str(time.date()) for time in (*starts, end)]
        return cls(
            name, "times", marks, _nearest(((sizes.cumsum() - sizes) / max(sizes.sum(), 1))[::step]), has_missing
        )

    @property
    def size(self) -> int:
        """How many bins it has of its own."""
        return len(self.marks) - (self.kind != "values")

    @cached_property
    def runs(self) -> list[Run]:
        """Those that the search tries."""
        found = [(each, each) for each in range(self.size + self.has_missing)]
        found += [run for turn in self.turns for run in ((0, turn - 1), (turn, self.size - 1))]
        found += [(0, self.size - 1)] if self.has_missing and self.size > 1 else []
        return list(dict.fromkeys(found))

    def is_ordered(self, run: Run) -> bool:
        return self.kind != "values" and run[1] < self.size

    def meaning(self, run: Run) -> Any:
        """A value; None for a missing one; or a range, which has its low end and lacks its high one."""
        first, last = run
        if first == self.size:
            return None
        if self.kind == "values":
            return self.marks[first] if first == last else (-math.inf, math.inf)
        return (
            self.lone_values[first] if first == last and self.lone_values else (self.marks[first], self.marks[last + 1])
        )


def described(name: str, meaning: Any) -> str:
    name = words.shown(name)
    if not isinstance(meaning, tuple):
        return f"{name} is {'missing' if meaning is None else words.shown(meaning)}"
    low, high = meaning
    if isinstance(low, str):
        return f"{name} is from {low} to before {high}"
    if low == -math.inf:
        return f"{name} is not missing" if high == math.inf else f"{name} is under {high}"
    return f"{name} is {low} or more" if high == math.inf else f"{name} is from {low} to under {high}"


def _nearest(below: Array) -> list[int]:
    """The places, other than the first, with the shares below them that are nearest to the quantiles."""
    if len(below) < 2:
        return []
    after = below.searchsorted(_QUANTILES).clip(1, len(below) - 1)
    before = np.maximum(after - 1, 1)
    nearer = np.where(abs(below[before] - _QUANTILES) <= abs(below[after] - _QUANTILES), before, after)
    return sorted(set(nearer.tolist()))


def _as_written(numbers: Array) -> list[Any]:
    return [int(number) if number % 1 == 0 else float(str(number)) for number in numbers]


def _roundest(low: float, high: float, *, are_whole: bool) -> Any:
    """The number with the fewest digits above `low` and up to `high`."""
    top = math.floor(math.log10(max(abs(low), abs(high)))) + 1
    tries = (round(each, places) for places in range(-top, 17 - top) for each in ((low + high) / 2, high))
    found = next((number for number in tries if low < number <= high), high)
    return int(found) if found % 1 == 0 and (are_whole or abs(found) < 1e15) else found
