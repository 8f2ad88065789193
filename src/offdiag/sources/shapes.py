"""Tables that are not one row for each item, and would give a wrong answer if read so."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.errors import InputError, listing
from offdiag.sources.edge_names import is_margin, matched_edges
from offdiag.sources.roles import IF_HEADERLESS, squash, usual_role
from offdiag.sources.source import Source
from offdiag.sources.spellings import is_whole, meaning, number_in

FOR_SCORES = (
    "A confusion matrix counts classes: turn scores into classes with a threshold, or, "
    "if these are classes, declare them with labels= (--labels)."
)
MOST_CLASSES = 1_000_000
MOST_CLASSES_IN_A_FILE = 5_000
UNNAMED = re.compile(r"column \d+|Unnamed: \d+(_level_\d+)?|\.\.\.\d+|__index_level_\d+__")

_CELL_NAMES = {
    "tp": "truepositive",
    "fp": "falsepositive",
    "fn": "falsenegative",
    "tn": "truenegative",
}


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


def looks_like_matrix(source: Source, *, of_counts: bool = False) -> bool:
    """Whether the first column holds the other columns' names, once each, beside numbers."""
    columns = source.columns
    if (
        len(columns) < 3
        or sum(usual_role(column) == role for role in ("actual", "predicted") for column in columns[1:]) > 1
    ):
        return False
    records = source.records(min(len(columns) + 3, 30))
    cells = (cell for record in records for cell in record[1:] if cell is not None)
    numbers = [number_in(str(cell).replace(",", "")) for cell in cells]
    if not all(number is not None and (not of_counts or (number >= 0 and is_whole(number))) for number in numbers):
        return False
    edge = [record[0] for record in records]
    rows, header, *_ = matched_edges(edge, columns[1:])
    if (
        rows == edge
        and header != list(columns[1:])
        and not UNNAMED.fullmatch(columns[0])
        and not squash(columns[1]).startswith("pred")
    ):
        return False  # a score for each class, as in label,p_cat,p_dog
    edge = [meaning(label) for label in rows if not is_margin(label)]
    if not all(isinstance(label, int | str | Decimal) for label in edge) or len(set(edge)) < len(edge):
        return False
    return len(set(map(meaning, header)).intersection(edge)) >= max(2, len(edge) - 1)


def is_surely_counts(grid: Array) -> bool:
    """Whether a square without labels can be nothing but a matrix. One of 0 and 1 may be a few rows of labels."""
    with np.errstate(invalid="ignore"):
        return bool(len(grid) > 1 and (grid >= 0).all() and (grid % 1 == 0).all() and grid.max() > 1)


def other_readings(source: Source) -> str:
    """What else to try, for a file in which no column has a usual name."""
    if source.format not in ("delimited", "workbook") or source.parts:
        return ""
    records, hints = source.records(100), []
    if may_lack_header(source.columns, records):
        hints.append(IF_HEADERLESS)
    are_numbers = all(number_in(str(cell or 0)) is not None for record in records for cell in record[1:])
    if are_numbers and len(records) < 100 and len(source.columns) > 1:
        hints.append("If it is a finished table of counts, pass --matrix (from_counts in Python).")
    return "".join(f" {hint}" for hint in hints)


def may_lack_header(header: Sequence[str], records: Sequence[Sequence[Any]]) -> bool:
    """Whether the header starts with a number, or has a name that recurs below it."""
    recurs = any(str(cell).strip() == name for record in records for name, cell in zip(header, record, strict=True))
    return number_in(header[0]) is not None or (recurs and not UNNAMED.fullmatch(header[0]))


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
