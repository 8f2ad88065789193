"""The error that all bad input raises, and the wording that messages share."""

from collections.abc import Callable, Iterable
from functools import wraps
from itertools import islice
from numbers import Integral
from typing import TypeVar

_Owner = TypeVar("_Owner")
_Value = TypeVar("_Value")


class InputError(ValueError):
    """The input cannot give a trustworthy number. The message says why, and what to change."""


class NoSuchValueError(InputError, AttributeError):
    """A property that this result lacks. `hasattr`, debuggers and notebooks expect an `AttributeError`."""


def if_defined(getter: Callable[[_Owner], _Value]) -> Callable[[_Owner], _Value]:
    """For a property that not every result has."""

    @wraps(getter)
    def guarded(owner: _Owner) -> _Value:
        try:
            return getter(owner)
        except InputError as error:
            raise NoSuchValueError(*error.args) from None

    return guarded


def checked_count(count: object) -> int | None:
    """How many entries of a ranking were asked for; None is all."""
    if count is not None and not (isinstance(count, Integral) and int(count) >= 0):
        raise InputError(f"count must be a whole number from 0 up, or None for all, not {count!r}.")
    return None if count is None else int(count)


def plural(count: float, noun: str, nouns: str | None = None) -> str:
    """`3 rows`, `1 row`."""
    amount = f"{int(count):,}" if count == int(count) else f"{count:,.6g}"
    return f"{amount} {noun if count == 1 else nouns or noun + 's'}"


def listing(values: Iterable[object], most: int = 8) -> str:
    """The first few values, quoted so that `1` and `'1'` can be told apart."""
    rest = iter(values)
    shown = ", ".join(_shorten(repr(value)) for value in islice(rest, most))
    more = sum(1 for _ in rest)
    return f"{shown} and {more:,} more" if more else shown


def _shorten(text: str) -> str:
    return text if len(text) <= 80 else text[:76] + "..." + text[-1]
