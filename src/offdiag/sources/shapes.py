"""Tables that are not one row for each item, and would give a wrong answer if read so."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from offdiag.errors import InputError, listing
from offdiag.sources.roles import squash, usual_role
from offdiag.sources.source import Source
from offdiag.sources.spellings import is_whole, meaning, number_in

FOR_SCORES = (
    "A confusion matrix counts classes: turn scores into classes with a threshold, or, "
    "if these are classes, declare them with labels= (--labels)."
)
MOST_CLASSES = 1_000_000
MARGINS = {"total", "totals", "all", "sum", "grandtotal", "rowtotal", "columntotal", "coltotal"}
UNNAMED = re.compile(r"column \d+|Unnamed: \d+(_level_\d+)?|\.\.\.\d+|__index_level_\d+__")

_CELL_NAMES = {
    "tp": "truepositive",
    "fp": "falsepositive",
    "fn": "falsenegative",
    "tn": "truenegative",
}
_AXIS_PREFIX = re.compile(r"(actual(?:ly)?|true|predicted|pred)[\s:_=.-]+(?:as )?(.+)", re.IGNORECASE)


def cell_columns(columns: Sequence[str]) -> dict[str, str] | None:
    """The columns named TP, FP, FN and TN, if all four are there."""
    found = {
        cell: [c for c in columns if squash(c) in (cell, cell + "s", long, long + "s", long + cell, long + "s" + cell)]
        for cell, long in _CELL_NAMES.items()
    }
    if not all(found.values()):
        return None
    for cell, named in found.items():
        if len(named) > 1:
            raise InputError(f"{cell.upper()} could be in {listing(named)}. Rename or remove one.")
    return {cell: named[0] for cell, named in found.items()}


def without_axis(labels: Sequence[Any]) -> tuple[str | None, list[Any]]:
    """The axis that an edge's labels all name, as in "Predicted cat", and the labels without it."""
    matches = {
        label: _AXIS_PREFIX.fullmatch(label) for label in labels if isinstance(label, str) and not is_margin(label)
    }
    axes = {match and ("predicted" if match[1].lower().startswith("pred") else "actual") for match in matches.values()}
    if len(axes) != 1 or None in axes:
        return None, list(labels)
    return axes.pop(), [match[2] if (match := matches.get(label)) else label for label in labels]


def is_margin(label: object) -> bool:
    return isinstance(label, str) and squash(label) in MARGINS


def looks_like_matrix(source: Source) -> bool:
    """Whether the first column holds the other columns' names, once each, beside numbers."""
    columns = source.columns
    if (
        len(columns) < 3
        or sum(usual_role(column) == role for role in ("actual", "predicted") for column in columns[1:]) > 1
    ):
        return False
    records = source.records(min(len(columns) + 3, 30))
    cells = (cell for record in records for cell in record[1:] if cell is not None)
    if any(number_in(str(cell).replace(",", "")) is None for cell in cells):
        return False
    edge = [meaning(label) for label in without_axis([record[0] for record in records])[1] if not is_margin(label)]
    if not all(isinstance(label, int | str | Decimal) for label in edge) or len(set(edge)) < len(edge):
        return False
    header = {meaning(label) for label in without_axis(columns[1:])[1]}
    return len(header.intersection(edge)) >= max(2, len(edge) - 1)


def holds_tables(columns: Sequence[str]) -> bool:
    """Per-item files sometimes carry TP, FP, FN and TN as indicators, beside the labels."""
    has_labels = {"actual", "predicted"} <= set(map(usual_role, columns))
    return not has_labels and cell_columns(columns) is not None


def refuse_other_shapes(source: Source) -> None:
    if holds_tables(source.columns):
        raise InputError("This table has TP, FP, FN and TN columns. Read it with ConfusionMatrix.from_tables.")
    if looks_like_matrix(source):
        raise InputError(
            "This looks like a finished matrix, not one row for each item. Read it with --matrix "
            "(ConfusionMatrix.from_counts in Python), and add --rows predicted if its rows are the predictions. "
            "If the columns are class scores, name them with --scores."
        )


def refuse_scores_as_labels(source: Source, columns: Sequence[Any]) -> None:
    """Look at the first rows alone, so that a file of scores is not counted in full only to be refused."""
    named = [column for column in columns if isinstance(column, str)]
    records = source.records(100) if named and source.format else []
    for column in named:
        cells = {record[source.columns.index(column)] for record in records}
        fractions = [cell for cell in cells if cell and (number := number_in(cell)) and not is_whole(number)]
        if len(fractions) > 50:
            raise InputError(f"Column {column!r} holds fractional values, such as {min(fractions)}. {FOR_SCORES}")


def spans_rows(text: str | None) -> bool:
    if not text or ("\n" not in text and "\r" not in text):
        return False
    return any(mark in text for mark in ",;\t|") and not (text[0] in "[{" and text[-1] in "]}")  # lists get wrapped


def too_many_classes(subject: str, count: int) -> InputError:
    return InputError(
        f"{subject} has {count:,} distinct values; the limit is {MOST_CLASSES:,} classes. "
        f"For cluster ids use offdiag clusters. {FOR_SCORES}"
    )


def counts_up(texts: Sequence[str]) -> bool:
    """Whether they are 0, 1, 2, ... or 1, 2, 3, ..."""
    return any(list(texts) == [str(start + place) for place in range(len(texts))] for start in (0, 1))
