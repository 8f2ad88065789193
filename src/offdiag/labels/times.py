"""Times as people write them. The order of day and month is settled for a whole column, or it is refused."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Any

import numpy as np

from offdiag.errors import InputError, listing
from offdiag.sources.spellings import number_in

_CLOCK = re.compile(r"(?:^|[T\s,:_]+)(\d{1,2}):\d\d(?::\d\d(?:[.,]\d+)?)?\s*(?:([ap])\.?m\b\.?)?", re.IGNORECASE)
_ZONE = re.compile(r"^\s*(?:(?:Z|[A-Z]{2,5})?(?:[+-]\d\d(?::?\d\d)?)?)(?:\s*\[[\w/+-]+\])?(?!\d)")
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?\s+", re.IGNORECASE)
_ANY_ORDER = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%d.%m.%Y", "%d.%m.%y", "%d-%b-%Y", "%d-%b-%y", "%d/%b/%Y")
_BY_NAME = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_ORDERS = {
    "day first": ("%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y", "%d-%m-%y"),
    "month first": ("%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y", "%m-%d-%y"),
    "year first": ("%y-%m-%d", "%y/%m/%d"),
}
DATE_ORDER = "order of dates"
_SECONDS = 3e8, 4e9  # from 1979 to 2096


def read_times(values: Sequence[Any], subject: str) -> list[datetime] | None:
    """Each value's hour, on the clock that it is written in. None if none is a time."""
    return times_and_order(values, subject)[0]


def times_and_order(values: Sequence[Any], subject: str) -> tuple[list[datetime] | None, str | None]:
    """The order of day, month and year is given if only one fits."""
    parts = list(map(_day_and_hour, values))
    days = {text: _readings(text) for text in dict.fromkeys(day for day, _ in parts if isinstance(day, str))}
    if unreadable := [
        value for value, (day, _) in zip(values, parts, strict=True) if isinstance(day, str) and not days[day]
    ]:
        if len(unreadable) == len(values):
            return None, None
        raise InputError(f"{subject} holds {listing(unreadable, 3)} among times. Write each like 2026-03-04 15:30.")
    orders = [order for order in _ORDERS if all(order in found for found in days.values())]
    # A day that is read as a year of two digits scatters the dates over decades. A few dates could lie so anyway.
    years = {order: np.ptp([found[order].year for found in days.values()] or [0]) for order in orders}
    orders = [order for order in orders if len(days) < 4 or not years[order] > 10 > 3 * min(years.values())]
    if doubtful := [text for text, found in days.items() if len({found[order] for order in orders}) != 1]:
        why = (
            "may have the day, the month or the year first"
            if orders
            else "has some dates with the day first, and some not"
        )
        raise InputError(f"{subject} {why}, as in {doubtful[0]!r}. Write the dates like 2026-03-04.")
    times = [
        datetime.combine(days[day][orders[0]] if isinstance(day, str) else day, datetime.min.time())
        + timedelta(hours=hour)
        for day, hour in parts
    ]
    return times, orders[0] if len(orders) == 1 else None


def is_time(value: Any) -> bool:
    day, _ = _day_and_hour(value)
    return not isinstance(day, str) or bool(_readings(day))


def _day_and_hour(value: Any) -> tuple[date | str, int]:
    """A day that is still a text has yet to be read."""
    if isinstance(value, datetime):
        return value.date(), value.hour
    if isinstance(value, date):
        return value, 0
    text = str(value)
    if (number := number_in(text)) is not None:  # Unix time, in seconds or a thousandth part of them
        for seconds in (float(number) / 1000**power for power in range(4)):
            if _SECONDS[0] < seconds < _SECONDS[1]:
                return _day_and_hour(datetime.fromtimestamp(seconds, UTC))
    if not (clock := _CLOCK.search(text)) or int(clock[1]) > 23:
        return text, 0
    hour = int(clock[1]) % 12 + 12 * (clock[2].lower() == "p") if clock[2] else int(clock[1])
    return f"{text[: clock.start()]} {_ZONE.sub('', text[clock.end() :])}", hour


def _readings(text: str) -> dict[str, date]:
    """The date under each order that gives one."""
    text = _WEEKDAY.sub("", " ".join(text.replace(",", " ").split()))
    if sure := _parsed(text, (*_ANY_ORDER, *_BY_NAME)):
        return dict.fromkeys(_ORDERS, sure)
    return {order: found for order, formats in _ORDERS.items() if (found := _parsed(text, formats))}


def _parsed(text: str, formats: Sequence[str]) -> date | None:
    if len(text) < 6 or len(text) > 30 or (text.isdigit() and len(text) != 8):
        return None
    for each in formats:
        with suppress(ValueError):
            return datetime.strptime(text, each).date()
    return None
