"""A finished matrix as a table: its first column and its header hold the classes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from offdiag.errors import InputError
from offdiag.inputs.matrix_edges import Cells, cells_of_grid, orientation
from offdiag.inputs.numbers import parse_counts
from offdiag.inputs.roles import usual_role
from offdiag.inputs.shapes import UNNAMED, without_axis
from offdiag.inputs.source import Source
from offdiag.inputs.spellings import Vocabulary, meaning, number_in
from offdiag.typed import split_typed

MOST_CLASSES_IN_A_FILE = 5_000


class _Column(NamedTuple):
    name: str
    cells: list[Any]


def read_matrix_table(source: Source, rows: str | None, labels: Sequence[Any]) -> tuple[Cells, str, Vocabulary]:
    """The cells, what the rows are, and how the labels are spelled."""
    edge, body, titled = _split(_columns(source))
    row_texts, column_texts, stated = _edges(list(map(str, edge.cells)), [column.name for column in body])
    vocabulary = Vocabulary({"the first column": row_texts, "the header": column_texts}, source.spellings)
    height = len(row_texts)
    grid = parse_counts(
        [cell for column in body for cell in column.cells],
        lambda cell: f"row {row_texts[cell % height]!r}, column {column_texts[cell // height]!r}",
        decimal_comma=source.decimal_comma,
        blank=0,
    ).reshape(-1, height)
    row_labels, column_labels = (list(map(vocabulary.label, texts)) for texts in (row_texts, column_texts))
    declared = set(map(vocabulary.label, split_typed(labels, {*row_texts, *column_texts}.__contains__)))
    cells = cells_of_grid(row_labels, column_labels, grid.T, declared, is_titled=not UNNAMED.fullmatch(edge.name))
    title = {cell.strip() for cell in source.title} - {"", edge.name}
    return cells, orientation(rows, stated or titled, edge.name, title.pop() if len(title) == 1 else None), vocabulary


def _columns(source: Source) -> list[_Column]:
    if len(source.columns) > MOST_CLASSES_IN_A_FILE + 3:
        raise InputError(
            f"A matrix in a file may have {MOST_CLASSES_IN_A_FILE:,} classes. Write a larger one as long counts."
        )
    records = source.records(MOST_CLASSES_IN_A_FILE + 2, whole=True)
    if len(records) > MOST_CLASSES_IN_A_FILE + 1:
        raise InputError("This has far too many rows for a matrix. If each row is one item, leave out --matrix.")
    columns = [_Column(name, cells) for name, *cells in zip(source.columns, *records, strict=True)]
    return [c for c in columns if any(cell is not None for cell in c.cells) or not UNNAMED.fullmatch(c.name)]


def _split(columns: list[_Column]) -> tuple[_Column, list[_Column], str | None]:
    """The column of labels, those of counts, and what a title beside the labels says that the rows are."""
    stated = None
    while len(columns) > 2 and _precedes_labels(columns[0], columns[1]):
        stated = next((usual_role(cell) for cell in columns[0].cells if isinstance(cell, str)), None) or stated
        columns = columns[1:]
    # A number in the corner is a count or a class: the matrix has no column of labels.
    if len(columns) < 2 or not columns[0].cells or None in columns[0].cells or number_in(columns[0].name) is not None:
        raise InputError("A matrix needs a label at the start of each row, and one at the top of each column.")
    if unnamed := [column.name for column in columns[1:] if UNNAMED.fullmatch(column.name)]:
        raise InputError(f"A matrix needs a label at the top of each column, and {unnamed[0]} has none.")
    return columns[0], columns[1:], stated


def _precedes_labels(column: _Column, following: _Column) -> bool:
    """Whether a first column is only an index, or a title for the rows, with their labels in the next."""
    filled = [str(cell) for cell in column.cells if cell is not None]
    if len(set(filled)) == 1 and usual_role(filled[0]) and len(column.cells) > 1:
        return True
    numbered = any(filled == [str(start + row) for row in range(len(filled))] for start in (0, 1))
    return numbered and isinstance(meaning(following.name), str) and bool(UNNAMED.fullmatch(column.name))


def _edges(row_texts: list[str], column_texts: list[str]) -> tuple[list[str], list[str], str | None]:
    """The labels without a prefix such as "Predicted", and what that prefix says that the rows are."""
    (row_axis, rows), (column_axis, columns) = without_axis(row_texts), without_axis(column_texts)
    named_both = row_axis and column_axis
    if row_axis == column_axis or (not named_both and set(map(meaning, rows)).isdisjoint(map(meaning, columns))):
        return row_texts, column_texts, None
    return rows, columns, row_axis or ("actual" if column_axis == "predicted" else "predicted")
