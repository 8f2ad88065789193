"""The conditions that pick rows: a value, a missing one, or a range of numbers or times."""

import math
import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from numbers import Real
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.precision import rounded
from offdiag.errors import InputError, listing
from offdiag.labels.periods import as_written
from offdiag.labels.times import read_times
from offdiag.sources.source import Numbers, RawCounts
from offdiag.sources.spellings import find_spelled, number_in, one_spelling

_TYPED = re.compile(r"(>=|<|!=(?=$)|=)(.*)", re.DOTALL)
ANY = (-math.inf, math.inf)


def as_typed(name: str, meaning: Any) -> list[str]:
    if not isinstance(meaning, tuple):
        return [f"{name}={'' if meaning is None else meaning}"]
    return [f"{name}{sign}{end}" for sign, end in zip((">=", "<"), meaning, strict=True) if end not in ANY] or [
        f"{name}!="
    ]


def parsed(texts: Iterable[str], columns: Sequence[str]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for text in texts:
        known = max(
            (name for name in columns if _TYPED.fullmatch(text, len(name)) and text.startswith(name)),
            key=len,
            default="",
        )
        match = _TYPED.fullmatch(text, len(known)) if known else _TYPED.search(text, 1)
        name = known or (text[: match.start()].strip() if match else "")
        if not match or (not known and name.endswith(("!", ">"))) or (match[1] == "<" and match[2].startswith("=")):
            raise InputError(f"Cannot read the condition {text!r}. Write it like site=north, 'age>=40' or 'age<60'.")
        sign, value = match[1], match[2].strip()
        ends, side = found.get(name, ANY), int(sign == "<")
        if name in found and (sign == "=" or not isinstance(ends, tuple) or ends[side] not in ANY):
            raise InputError(f"There are several conditions on {name!r}, which takes one value or one range.")
        end = value if (number := number_in(value)) is None else float(number)
        found[name] = (
            (value or None) if sign == "=" else ends if sign == "!=" else (ends[0], end) if side else (end, ends[1])
        )
    return found


def is_of_numbers(name: str, meaning: Any) -> bool:
    if isinstance(meaning, tuple | list) and (
        len(meaning) != 2 or not all(isinstance(end, Real | str | date | None) for end in meaning)
    ):
        raise InputError(f"The condition on {name!r} must be a value, None or (low, high), not {meaning!r}.")
    ends = [end for end in meaning if end not in (None, *ANY)] if isinstance(meaning, tuple | list) else []
    return bool(ends) and all(isinstance(end, Real) for end in ends)


def column_for(name: str, meaning: Any) -> tuple[str, Any]:
    """The start of the role, and what to ask a source for."""
    return ("score", Numbers(name)) if is_of_numbers(name, meaning) else ("by", name)


def rows_meeting(raw: RawCounts, role: str, name: str, meaning: Any, *, merges: bool) -> Array:
    if role in raw.tally.values:
        scores = raw.tally.values[role]
        low, high = rounded(
            np.array([ANY[i] if end is None else end for i, end in enumerate(meaning)], float), scores.precision
        )
        return np.asarray((scores.numbers >= low) & ((scores.numbers < high) | (high == math.inf)))
    key = raw.tally.keys[role]
    present = [level for level in key.levels.tolist() if level not in (None, "")]
    if meaning is None:
        return ~key.among(present)
    if not isinstance(meaning, tuple | list):
        if merges and (alike := [level for level in present if one_spelling([str(meaning)])(level) == str(meaning)]):
            return key.among(alike)
        written = {text: level for level in present for text in (as_written(level), str(level))}
        value = meaning if meaning in present else written.get(str(meaning), find_spelled(str(meaning), present))
        if value not in present:
            raise InputError(f"Column {name!r} has no value {meaning!r}. It has {listing(present)}.")
        return key.among([value])
    ends = [None if end in (None, *ANY) else read_times([end], f"The range of {name!r}") for end in meaning]
    if not any(end not in (None, *ANY) for end in meaning):
        return key.among(present)
    if not (times := read_times(present, f"Column {name!r}")) or sum(map(bool, ends)) < sum(
        end not in (None, *ANY) for end in meaning
    ):
        raise InputError(f"A range is one of numbers or of times, and column {name!r} is asked for {tuple(meaning)}.")
    if any(isinstance(end, str) and re.search(r"\d:(?!00(:00)?$)\d\d(:\d\d)?$", end) for end in meaning) or any(
        getattr(end, "minute", 0) for end in meaning
    ):
        raise InputError(f"The range of {name!r} must start and end on the hour.")
    start, stop = (
        end[0] if end else otherwise for end, otherwise in zip(ends, (datetime.min, datetime.max), strict=True)
    )
    return key.among(level for level, time in zip(present, times, strict=True) if start <= time < stop)
