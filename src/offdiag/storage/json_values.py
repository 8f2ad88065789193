"""Labels and arrays as JSON, with their types; and back, trusting nothing."""

import datetime
import math
from collections.abc import Callable
from decimal import Decimal
from enum import Enum
from typing import Any, TypeVar
from uuid import UUID

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.keys import Key, objects
from offdiag.errors import InputError

_Kind = TypeVar("_Kind")

# What JSON lacks is written as {tag: text}. A datetime is a date, so it stands first.
_TAGGED: dict[str, tuple[type, Callable[[Any], str], Callable[[str], Any]]] = {
    "float": (float, repr, float),
    "datetime": (datetime.datetime, lambda moment: moment.isoformat(), datetime.datetime.fromisoformat),
    "date": (datetime.date, datetime.date.isoformat, datetime.date.fromisoformat),
    "time": (datetime.time, datetime.time.isoformat, datetime.time.fromisoformat),
    "bytes": (bytes, bytes.hex, bytes.fromhex),
    "decimal": (Decimal, str, Decimal),
    "uuid": (UUID, str, UUID),
}


class DamagedError(Exception):
    """The content is not what `save` writes."""


def require(condition: object, fault: str) -> None:
    if not condition:
        raise DamagedError(fault)


def typed(value: Any, kind: type[_Kind]) -> _Kind:
    require(type(value) is kind, f"{str(value)[:40]!r} stands where a {kind.__name__} belongs")
    return value  # type: ignore[no-any-return]


def write_value(value: Any) -> Any:
    if value is None or type(value) in (str, int, bool) or (type(value) is float and math.isfinite(value)):
        return value
    if isinstance(value, tuple):
        return list(map(write_value, value))
    if isinstance(value, np.generic | Enum):
        return write_value(value.value if isinstance(value, Enum) else value.item())
    for tag, (kind, write, _) in _TAGGED.items():
        if isinstance(value, kind) and not getattr(value, "nanosecond", 0):  # those would be lost in reading
            return {tag: write(value)}
    raise InputError(f"An id of the type {type(value).__name__}, such as {value!r}, cannot be saved. Make it text.")


def read_value(value: Any) -> Any:
    if isinstance(value, dict):
        ((tag, text),) = value.items()
        return _TAGGED[tag][2](typed(text, str))
    return tuple(map(read_value, value)) if isinstance(value, list) else value


def write_numbers(values: Array | None) -> list[Any] | None:
    if values is None:
        return None
    listed: list[Any] = values.tolist()
    return listed if values.dtype.kind != "f" or np.isfinite(values).all() else list(map(write_value, listed))


def read_counts(values: Any, length: int | None = None, below: int = 2**63) -> Array:
    require(set(map(type, typed(values, list))) <= {int}, "a count or a code is not a whole number")
    require(length in (None, len(values)), "its lists differ in length")
    require(not values or 0 <= min(values) <= max(values) < below, "a count or a code is out of range")
    return np.array(values, np.int64)


def read_floats(values: Any, length: int | None = None) -> Array:
    listed = typed(values, list) if set(map(type, typed(values, list))) <= {float} else list(map(read_value, values))
    require(set(map(type, listed)) <= {float, int} and length in (None, len(listed)), "a list of numbers is not one")
    return np.array(listed, float)


def read_weights(values: Any, length: int, *, may_be_unknown: bool = False) -> Array | None:
    if values is None:
        return None
    weights = read_floats(values, length)
    require((((weights >= 0) & (weights < np.inf)) | (may_be_unknown & np.isnan(weights))).all(), "a weight is not one")
    return weights


def write_key(key: Key) -> dict[str, Any]:
    if key.levels is None or (len(key.codes) and key.codes.min() < 0):
        key = key.compact()
    return {"levels": list(map(write_value, key.levels.tolist())), "codes": key.codes.tolist()}


def read_key(content: Any, length: int | None = None) -> Key:
    levels = objects(map(read_value, typed(content["levels"], list)))
    return Key(read_counts(content["codes"], length, below=len(levels)), levels)
