"""Rows of several files or models are paired by id one to one, or not at all."""

from typing import Any

from offdiag.errors import InputError, plural


def refuse_unpaired(side: str, repeated: int, a_repeated: Any, absent: int, an_absent: Any) -> None:
    faults = []
    if repeated:
        faults.append(f"repeats {plural(repeated, 'id')}, such as {a_repeated!r}")
    if absent:
        faults.append(f"lacks {plural(absent, 'id')} found elsewhere, such as {an_absent!r}")
    if faults:
        raise InputError(
            f"The rows cannot be paired: {side} {', and '.join(faults)}. Each id must occur exactly once in each."
        )
