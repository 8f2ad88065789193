"""A label in an option that matches no row, but nearly matches one."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from offdiag.errors import InputError
from offdiag.sources.spellings import find_spelled, meaning
from offdiag.typed import Typed, split_typed

_DIGITS = re.compile(r"\d+")
_SEPARATORS = re.compile(r"[;| ]+")
_LEAST_LIKENESS = 0.8


def near_label(typed: object, labels: Iterable[object]) -> str | None:
    """The label that `typed` looks like a slip for."""
    if not isinstance(typed, str):
        return None
    from difflib import get_close_matches

    text = str(meaning(typed))
    spelled = {str(meaning(label)): label for label in labels if isinstance(label, str) and label != typed}
    if text in spelled:
        return spelled[text]
    if (parts := _SEPARATORS.split(text))[1:] and all(part in spelled for part in parts):
        return ",".join(spelled[part] for part in parts)
    # "class 10" is no slip for "class 1", nor is "unknown" for "known".
    rivals = [
        other
        for other in spelled
        if _DIGITS.sub("", other) != _DIGITS.sub("", text)
        and (other[:1] == text[:1] or abs(len(other) - len(text)) < 2)
    ]
    swapped = [other for other in rivals if len(text) > 3 and other[0] == text[0] and sorted(other) == sorted(text)]
    return next((spelled[match] for match in swapped or get_close_matches(text, rivals, 1, _LEAST_LIKENESS)), None)


def refuse_mistyped(option: str, absent: Iterable[object], labels: Iterable[object]) -> None:
    """`absent` holds the option's values that no row has."""
    labels = list(labels)
    for typed in absent:
        if near := near_label(typed, labels):
            way_out = "leave it out" if option == "noise" else "list the classes with labels= (--labels)"
            raise InputError(
                f"{option}= (--{option}) names {str(typed)!r}, which no row holds. Did you mean {near!r}? "
                f"If not, {way_out}."
            )


def as_found(given: Any, labels: Sequence[Any]) -> Any:
    """An option with each text that was typed on a command line as the label, or the whole number, that it spells."""
    if isinstance(given, Typed):
        found = find_spelled(str(given), labels)
        return int(found) if found not in labels and re.fullmatch(r"-?\d{1,18}", found) else found
    if isinstance(given, list) and given and all(isinstance(each, Typed) for each in given):
        return [as_found(Typed(text), labels) for text in split_typed(given, labels.__contains__)]
    return given
