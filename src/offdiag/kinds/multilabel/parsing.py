"""Each item's labels, from lists, from indicators, or from text that lists them."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.keys import Key, encode, objects
from offdiag.counting.values import LabelLists
from offdiag.errors import InputError, listing, plural
from offdiag.sources.columns import is_missing, read_column, read_numbers

LISTS, DELIMITER = "lists of 0 and 1", "the delimiter"
"""What can be guessed, in words for a message."""

_QUOTED_OR_BARE = re.compile(r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|([^,\s][^,]*)""", re.DOTALL)
_DELIMITERS = "|;,"
_OTHER_MARKS = " \t\n/+&"
_OF_R = re.compile(r"(?:c|list)\((.*)\)|(?:character|integer|numeric)\(0\)", re.DOTALL)
_WRAPPED = re.compile(r"(?:frozenset|set|(?:np\.)?array|tensor)\((|[\[{].*[\]}])(?:, *\w+=[^=]*)?\)", re.DOTALL)
_NUMPY_SCALAR = re.compile(r"""\bnp\.\w+\(('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^()]*)\)""")
_SPACED_VALUES = re.compile(r"(?:\s*(?:-?[\d.]+|True|False)(?=\s|$))*\s*")
_BARE_MISSING = ("nan", "NaN", "None", "NULL", "NA", "<NA>")
_MARKS = {"0": 0, "1": 1, "-1": -1, "0.": 0, "1.": 1, "0.0": 0, "1.0": 1, "False": 0, "True": 1}


@dataclass(frozen=True)
class Side:
    """Which item has which label."""

    lists: LabelLists
    columns: Sequence[Any] | None = None
    """For indicators, the label of each column; `named` says whether those were given."""
    named: bool = False


def read_sides(given: Mapping[str, Any], delimiter: str | None) -> tuple[dict[str, Side], dict[str, str]]:
    """Each role's lists, and what had to be guessed about them."""
    lists = {role: _as_rows(values, role) for role, values in given.items() if not _is_table(values)}
    untidy = {role: rows for role, rows in lists.items() if not set(map(type, rows)) <= {list, tuple, set, frozenset}}
    texts = list({row for rows in untidy.values() for row in rows if isinstance(row, str)})
    mark, guesses = (delimiter, {}) if delimiter else guessed_delimiter(texts, " and ".join(untidy))
    lists |= {role: [_labels_of(row, role, mark) for row in rows] for role, rows in untidy.items()}
    tables = _as_indicators(lists)
    if any(isinstance(row, list | tuple) and row for rows in lists.values() for row in rows[:100]):
        guesses[LISTS] = "indicators" if tables else "labels"
    sides = {
        role: _from_indicators(values, role)
        if role not in lists
        else tables.get(role) or _from_lists(lists[role], role)
        for role, values in given.items()
    }
    return sides, guesses


def guessed_delimiter(texts: Sequence[str], subject: str) -> tuple[str | None, dict[str, str]]:
    mark = find_delimiter(texts, subject)
    return mark, {DELIMITER: mark or ""} if any(
        text.strip() and not is_bracketed(text.strip()) for text in texts
    ) else {}


def _is_table(values: Any) -> bool:
    return len(getattr(values, "shape", ())) == 2


def _as_rows(values: Any, role: str) -> list[Any]:
    if isinstance(values, str | Mapping | set) or not isinstance(values, Iterable):
        raise InputError(f"{role} must hold each item's labels, or be a table of 0 and 1, not {type(values).__name__}.")
    for method in ("to_pylist", "to_list"):
        if hasattr(values, method):
            return list(getattr(values, method)())
    return list(values)


def _as_indicators(sides: dict[str, list[Any]]) -> dict[str, Side]:
    """Lists are indicators if they are so on every side; a list that repeats 0 or 1 cannot be one of labels."""
    widths = {role: _indicator_width(rows) for role, rows in sides.items()}
    if all(widths.values()) and len(set(widths.values())) == 1:
        return {role: _from_rows_of_marks(rows, widths[role], role) for role, rows in sides.items()}
    for role, rows in sides.items():
        if widths[role] > 2:
            raise InputError(
                f"{role} holds rows of {widths[role]} indicators, and the other side does not. Give both sides as "
                "indicators of one length, or both as sets of labels."
            )
        if not widths[role] and _are_faulty_indicators([row for row in rows if row is not None]):
            raise InputError(
                f"{role} seems to hold indicators, but its rows differ in length or hold more than 0 and 1. "
                "For lists of labels, pass sets."
            )
    return {}


def _mark(value: Any) -> Any:
    return _MARKS.get(value, value) if isinstance(value, str) else value


def _are_marks(rows: Iterable[Any]) -> bool:
    return all(isinstance(row, list | tuple) and all(_mark(v) in (0, 1, -1) for v in row) for row in rows)


def _indicator_width(rows: Sequence[Any]) -> int:
    """The length that all rows share, if they hold only 0, 1 and -1; else 0."""
    present = [row for row in rows if row is not None]
    if not present or len(present[0]) < 2 or not _are_marks(present[:1]) or len(set(map(len, present))) > 1:
        return 0
    if not set(map(type, present)) <= {list, tuple}:
        return 0
    return len(present[0]) if _are_marks([encode(list(chain.from_iterable(present))).levels.tolist()]) else 0


def _are_faulty_indicators(rows: Sequence[Any]) -> bool:
    if _are_marks(rows):
        return any(len(row) > 2 for row in rows)
    is_grid = all(isinstance(row, list | tuple) and len(row) == len(rows[0]) for row in rows)
    return is_grid and any(row.count(0) > 1 for row in rows)


def _from_rows_of_marks(rows: Sequence[Any], width: int, role: str) -> Side:
    key = encode(list(chain.from_iterable([0] * width if row is None else row for row in rows)))
    marks = np.array([_mark(level) for level in key.levels.tolist()], np.int8)[key.codes]
    side = _from_indicators(marks.reshape(-1, width), role)
    return replace(side, lists=replace(side.lists, absent=_missing(rows)))


def _missing(rows: Sequence[Any]) -> Array:
    return np.fromiter((row is None for row in rows), bool, len(rows))


def _plain_row(row: Any) -> Any:
    return row.tolist() if hasattr(row, "tolist") else row


def _from_indicators(values: Any, role: str) -> Side:
    names = list(getattr(values, "column_names", None) or getattr(values, "columns", ()))
    if hasattr(values, "tocsr"):
        table = values.tocsr(copy=True)
        table.sum_duplicates()
        (size, width), cells = table.shape, table.tocoo()
        items, columns, marks = cells.row, cells.col, cells.data
    else:
        table = read_numbers(values, role)
        size, width = table.shape
        places = np.flatnonzero(table != 0)
        (items, columns), marks = np.divmod(places, max(width, 1)), table.reshape(-1)[places]
    if (odd := np.flatnonzero((marks != 1) & (marks != 0))).size:
        raise InputError(
            f"{role} is a table of indicators, which must be 0 or 1, and {plural(len(odd), 'value is', 'values are')} "
            f"not, first {marks[odd[0]]} in row {items[odd[0]]}. Compare scores with a threshold first; "
            "for lists of labels, pass sets."
        )
    kept = slice(None) if marks.all() else marks != 0
    labels = names or list(range(width))
    return Side(LabelLists(size, items[kept], Key(columns[kept], objects(labels))), labels, bool(names))


def _from_lists(rows: Sequence[Any], role: str) -> Side:
    missing = _missing(rows)
    rows = [() if row is None else row for row in rows] if missing.any() else rows
    items = np.repeat(np.arange(len(rows)), np.fromiter(map(len, rows), np.int64, len(rows)))
    labels = read_column(objects(chain.from_iterable(rows)), f"The lists of {role}").key
    if (blank := labels.compact().among([None])).any():
        raise InputError(f"{role} has a missing label in the lists of {plural(len(set(items[blank])), 'item')}.")
    return Side(LabelLists(len(rows), items, labels.compact(), missing))


def _labels_of(row: Any, role: str, delimiter: str | None) -> Any:
    if isinstance(row, str):
        return split(row, delimiter)
    if isinstance(row, set | frozenset):
        return row
    if not isinstance(row, Iterable) and is_missing(row):
        return None
    if isinstance(row, Mapping) or not isinstance(row, Iterable):
        raise InputError(
            f"{role} must hold a list of labels for each item, not {row!r}. For one label each, use ConfusionMatrix."
        )
    return list(_plain_row(row))


def is_bracketed(text: str) -> bool:
    """Whether it is one list as a program writes it, unlike `(a)|(b)`."""
    ends = text[:1] + text[-1:]
    if ends not in ("[]", "{}", "()"):
        return bool(_WRAPPED.fullmatch(text) or _OF_R.fullmatch(text))
    return text.find(ends[1]) == len(text) - 1 or "'" in text or '"' in text or "np." in text or text[1] == text[0]


def find_delimiter(texts: Sequence[str], subject: str) -> str | None:
    plain = [text for text in texts if not is_bracketed(text.strip())]
    used = [mark for mark in _DELIMITERS if any(mark in text for text in plain)]
    if len(used) > 1:
        raise InputError(
            f"The labels of {subject} could be separated by {listing(used)}. Say which with --delimiter (delimiter=)."
        )
    if not used and any(re.fullmatch(r"\d+( +\d+)+", text) for text in plain):
        return " "
    if not used:
        refuse_other_marks(set(plain), subject)
    return next(iter(used), None)


def refuse_other_marks(texts: set[str], subject: str) -> None:
    """`haze primary` is one label or two. It may well be two if one of them also stands in another cell."""
    for mark in _OTHER_MARKS:
        if joined := sorted(text for text in texts if mark in text.strip()):
            parts = {text: set(filter(None, map(str.strip, text.split(mark)))) for text in texts}
            uses = Counter(part for found in parts.values() for part in found)
            if doubtful := next((text for text in joined if any(uses[part] > 1 for part in parts[text])), None):
                raise InputError(
                    f"In {subject}, {doubtful!r} may be one label or several. If several, pass --delimiter {mark!r} "
                    "(delimiter= in Python); if one, pass a delimiter that no label holds, such as '|'."
                )


def split(text: str, delimiter: str | None) -> list[Any]:
    """The labels in a list as JSON, Python, R or DuckDB write it, or between delimiters."""
    text = text.strip()
    if not is_bracketed(text):
        return [label for part in (text.split(delimiter) if delimiter else [text]) if (label := part.strip())]
    if wrapped := _WRAPPED.fullmatch(text):
        text = wrapped[1] or "[]"
    elif of_r := _OF_R.fullmatch(text):
        text = f"[{of_r[1] or ''}]"
    try:
        found = json.loads(text)
    except (ValueError, RecursionError):
        inner = _NUMPY_SCALAR.sub(r"\1", text[1:-1])
        if _SPACED_VALUES.fullmatch(inner):  # as NumPy prints an array
            return inner.split()
        parts = _QUOTED_OR_BARE.findall(inner)
        labels = [bare.strip() or re.sub(r"\\(.)", r"\1", single or double) for single, double, bare in parts]
        return [None if part[2].strip() in _BARE_MISSING else label for part, label in zip(parts, labels, strict=True)]
    if isinstance(found, dict) and found:
        raise InputError(f"{text[:60]!r} is an object, and each item needs a list of labels.")
    return [None if label != label else label for label in found]
