"""Groups that are periods of time or ranges of numbers. A period is named by its start, so the names sort in order."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from decimal import ROUND_FLOOR, Decimal
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.errors import InputError, listing
from offdiag.labels.times import DATE_ORDER, is_time, times_and_order
from offdiag.sources.source import Hours, RawCounts, Source
from offdiag.sources.spellings import is_whole, number_in

_NAMES: dict[str, Callable[[datetime], str]] = {
    "hour": lambda time: f"{time.date()} {time.hour:02}:00",
    "day": lambda time: str(time.date()),
    "week": lambda time: str(time.date() - timedelta(time.weekday())),
    "month": lambda time: str(time.date())[:7],
    "quarter": lambda time: f"{time.year:04}-Q{(time.month + 2) // 3}",
    "year": lambda time: f"{time.year:04}",
}


_MONTHS = {"month": 1, "quarter": 3, "year": 12}


def checked_every(every: object) -> str | float:
    if isinstance(every, str) and every in _NAMES:
        return every
    if (width := number_in(str(every))) is None or width <= 0:
        raise InputError(f"every must be one of {listing(_NAMES)}, or a number above 0, not {every!r}.")
    return float(width)


def by_the_hour(source: Source, column: Any) -> Any:
    """The column, marked if it holds times. An engine's sample has only its types, and it looks at those itself."""
    if not isinstance(column, str):
        return column
    cells = [record[source.columns.index(column)] for record in source.records(20)]
    return Hours(column) if all(not cell or is_time(cell) for cell in cells) else column


def period_of(time: datetime, every: str) -> str:
    return _NAMES[every](time)


def start_of(period: str) -> datetime:
    year, _, quarter = period.partition("-Q")
    return (
        datetime(int(year), 3 * int(quarter) - 2, 1)
        if quarter
        else datetime.fromisoformat(period + "0000-01-01"[len(period) :])
    )


def places_of(names: Sequence[Any], every: str | float | None) -> Array | None:
    """Where each group lies, in periods, bins or its own numbers; None if the groups have no order."""
    if isinstance(every, str) and all(isinstance(name, str) for name in names):
        starts = list(map(start_of, names))
        if every in _MONTHS:
            return np.array([(12 * start.year + start.month) / _MONTHS[every] for start in starts])
        return np.array([(start - starts[0]) / timedelta(**{f"{every}s": 1}) for start in starts])
    if all(isinstance(name, int | float) and not isinstance(name, bool) for name in names):
        return np.array([name / float(every or 1) for name in names])
    return None


def in_periods(raw: RawCounts, every: object) -> RawCounts:
    """The counts with each `by` column that holds times, or else numbers, put into periods or ranges."""
    every, keys = checked_every(every), dict(raw.tally.keys)
    if not len(raw.tally):
        return raw
    roles = [role for role in keys if role.startswith("by:")]
    changed = {}
    for role in roles:
        values = [level for level in keys[role].levels.tolist() if level is not None]
        subject = f"Column {raw.origin.columns[role]!r}" if role in raw.origin.columns else "by"
        if isinstance(every, str):
            times, order = times_and_order(values, subject)
            names: list[Any] | None = times and list(map(_NAMES[every], times))
            raw = replace(raw, origin=raw.origin.guessing(DATE_ORDER, order)) if order else raw
        else:
            names = _lower_edges(values, Decimal(repr(every)))
        if names is not None:
            changed[role] = keys[role].mapped(dict(zip(values, names, strict=True)).get)
    if len(changed) != 1:
        what = "times" if isinstance(every, str) else "numbers"
        seen = listing(level for role in roles for level in keys[role].levels[:2].tolist())
        like = "whole dates such as 2026-03-01" if isinstance(every, str) else "finite ones"
        hint = f" It holds {seen}; write {like}." if roles and not changed else ""
        raise InputError(
            f"every= (--every) takes one column of {what} in by= (--by), and there are {len(changed)}.{hint}"
        )
    return replace(raw, tally=raw.tally.merge_equal(keys | changed).compact())


def _lower_edges(values: list[Any], width: Decimal) -> list[Any] | None:
    """In decimals, so that 0.3 lies in the range from 0.3, as it was written."""
    numbers = [None if isinstance(value, bool) else number_in(as_written(value)) for value in values]
    if None in numbers:
        return None
    edges = ((number / width).to_integral_value(ROUND_FLOOR) * width for number in numbers if number is not None)
    return [int(edge) if is_whole(width) else float(edge) for edge in edges]


def as_written(value: Any) -> str:
    """A float32 of 0.7 has become 0.699999988079071."""
    is_widened = (
        isinstance(value, float) and len(str(value)) > 14 and abs(value) < 1e7 and np.float32(value).item() == value
    )
    return str(np.float32(value) if is_widened else value)
