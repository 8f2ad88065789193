"""The edges of a finished matrix: which of its lines are classes, and which way round it is."""

import re
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.errors import InputError, listing
from offdiag.sources.edge_names import is_margin
from offdiag.sources.roles import squash
from offdiag.sources.shapes import counts_up
from offdiag.sources.spellings import meaning

GridCells = tuple[list[Any], list[Any], Array, Array, Array]
"""The labels of the rows and of the columns; then each cell's row, column and count."""

_METRIC = re.compile(
    r"(class|users?|producers?|overall)?(recall|precision|accuracy|sensitivity|specificity|f1|f1score|iou)"
    r"|classerror|errorrate|percent(age)?correct|support|errors|n(um)?(errors|items|samples)|count|n|[tf][pn]r?"
    r"|(true|false)(positive|negative)s|misclassified|misses|ppv|npv|(omission|commission)(error)?"
)
_OF_CLUSTERS = re.compile(rf"{_METRIC.pattern}|size|purity|entropy")
_FEWEST_TO_TELL = 10  # a line of fewer items equals another by chance
_IF_CLASS = "list the classes with labels= (--labels)"


def cells_of_grid(
    row_labels: list[Any], column_labels: list[Any], grid: Array, declared: Collection[Any], *, is_titled: bool
) -> GridCells:
    """Margins are checked, then left out. A `declared` label is a class, whatever it looks like."""
    if not {meaning(label) for label in row_labels} & {meaning(label) for label in column_labels}:
        raise InputError(
            f"The matrix's rows ({listing(row_labels, 4)}) and columns ({listing(column_labels, 4)}) have no "
            "label in common. It needs the classes on both edges: in its first column and in its header."
        )
    _refuse_metrics(grid, row_labels, column_labels, declared, "row")
    _refuse_metrics(grid.T, column_labels, row_labels, declared, "column")
    _refuse_unnamed_margin(grid, row_labels, column_labels, declared)
    grid, rows_left = _without_margin(grid, row_labels, column_labels, column_labels, "row")
    grid, columns_left = _without_margin(grid.T, column_labels, rows_left, row_labels, "column")
    _refuse_derived(grid.T, rows_left, columns_left, declared, "row")
    _refuse_derived(grid, columns_left, rows_left, declared, "column")
    if set(map(meaning, rows_left)).isdisjoint(map(meaning, columns_left)):
        raise InputError(f"The matrix's rows ({listing(rows_left, 4)}) and columns have no label in common.")
    if not declared and not is_titled:
        _refuse_numbering(rows_left, columns_left)
    rows, columns = np.nonzero(grid.T)
    return rows_left, columns_left, rows, columns, grid.T[rows, columns]


def cells_of_clusters(row_labels: list[Any], column_labels: list[Any], grid: Array) -> GridCells:
    """The same for a table whose edges need share no label."""
    if not any(map(is_margin, (*row_labels, *column_labels))):
        refuse_bare_margins(grid, ())
    grid, rows_left = _without_margin(grid, row_labels, column_labels, (), "row")
    grid, columns_left = _without_margin(grid.T, column_labels, rows_left, (), "column")
    for edge, labels in (("row", rows_left), ("column", columns_left)):
        if named := [label for label in labels if len(str(label)) > 2 and _OF_CLUSTERS.fullmatch(squash(str(label)))]:
            raise InputError(f"The {edge} {named[0]!r} looks like a figure about the others. Remove it, or rename it.")
    rows, columns = np.nonzero(grid.T)
    return rows_left, columns_left, rows, columns, grid.T[rows, columns]


def refuse_bare_margins(grid: Array, declared: Collection[Any]) -> None:
    if not declared and all(map(_ends_in_sums, (grid, grid.T))):
        raise InputError("The last row and the last column add up the others. Remove them, or label them Total.")


def _ends_in_sums(lines: Array) -> bool:
    return len(lines) > 2 and bool(lines[-1].any()) and np.allclose(lines[:-1].sum(axis=0), lines[-1], 1e-12, 0)


def _refuse_metrics(grid: Array, labels: list[Any], across: list[Any], declared: Collection[Any], edge: str) -> None:
    """A line of rates beside the counts would pass for a class that only one edge has."""
    other_edge = set(across)
    lone = [place for place, label in enumerate(labels) if label not in other_edge and label not in declared]
    if not lone:
        return
    with np.errstate(invalid="ignore"):
        fractional = grid % 1 > 0
    shared = [place for place, label in enumerate(across) if label in labels]
    counts_are_whole = not np.delete(fractional, lone, axis=0)[:, shared].any()
    for place in lone:
        if _METRIC.fullmatch(squash(str(labels[place]))) or (counts_are_whole and fractional[place].any()):
            raise InputError(
                f"The {edge} {labels[place]!r} looks like a metric and not a class, and the other edge lacks it. "
                f"Remove it; if it is a class, {_IF_CLASS}."
            )


def _refuse_derived(grid: Array, labels: list[Any], across: list[Any], declared: Collection[Any], edge: str) -> None:
    """Refuse a line that only repeats what the cells say: each class's size, its errors or its TP."""
    own, other_edge = {label: place for place, label in enumerate(labels)}, set(across)
    lone = [place for place, label in enumerate(labels) if label not in other_edge and label not in declared]
    shared = [place for place, label in enumerate(across) if label in own]
    if not lone or len(shared) < 2:
        return
    square = grid[np.ix_([own[across[place]] for place in shared], shared)]
    down, along, right = square.sum(axis=0), square.sum(axis=1), square.diagonal()
    derived = [down, along, right, down - right, along - right, square.sum() - down - along + right]
    totals = grid[:, shared].sum(axis=0)
    for place in lone:
        line = grid[place, shared]
        others = totals - line
        if line.sum() >= _FEWEST_TO_TELL and any((line == found).all() for found in (*derived, others, others - right)):
            raise InputError(
                f"The {edge} {labels[place]!r} repeats what the other cells say, such as their sum or their errors, "
                f"and the other edge lacks it. Remove it; if it is a class, {_IF_CLASS}."
            )


def _refuse_unnamed_margin(
    grid: Array, row_labels: list[Any], column_labels: list[Any], declared: Collection[Any]
) -> None:
    """A last line that adds up the others, under a name such as Gesamt."""
    edges = {"row": (grid, row_labels, column_labels), "column": (grid.T, column_labels, row_labels)}
    sums = {edge: _ends_in_sums(lines) for edge, (lines, _, _) in edges.items()}
    for edge, (_, labels, across) in edges.items():
        last = labels[-1]
        is_odd = isinstance(last, str) and not is_margin(last) and last not in declared
        if sums[edge] and is_odd and (all(sums.values()) or last not in across):
            raise InputError(
                f"The {edge} {last!r} adds up the others. If it is a margin, call it Total; "
                f"if it is a class, {_IF_CLASS}."
            )


def _refuse_numbering(row_labels: list[Any], column_labels: list[Any]) -> None:
    """R and pandas number an edge that has no labels, and those numbers would be matched as classes."""
    size = len(row_labels)
    if size == len(column_labels) and row_labels != column_labels:
        for edge, labels, other in (("rows", row_labels, column_labels), ("columns", column_labels, row_labels)):
            if counts_up(list(map(repr, labels))):
                raise InputError(
                    f"The matrix's {edge} are {listing(labels, 4)}, which may only number them, and its other edge "
                    f"has {listing(other, 4)}. Put the classes on both edges; if those are classes, {_IF_CLASS}."
                )


def refuse_shares(cells: GridCells) -> None:
    """Dividing each row or column by its own total loses the classes' sizes, on which most metrics depend."""
    _, _, rows, columns, counts = cells
    if counts.dtype.kind != "f" or not np.isfinite(counts).all() or not (counts % 1).any():
        return
    for edge, lines in (("row", rows), ("column", columns)):
        totals = np.bincount(lines, counts)
        totals = totals[totals != 0]
        if len(totals) > 1 and any(np.allclose(totals, whole, rtol=0.021) for whole in (1, 100)):
            raise InputError(
                f"Each {edge} of the matrix adds up to 1 or to 100, so it holds shares and not counts. "
                f"Give the counts, or multiply each {edge} by its number of items."
            )


def _without_margin(
    grid: Array, labels: list[Any], across: Sequence[Any], other_edge: Sequence[Any], edge: str
) -> tuple[Array, list[Any]]:
    # ALL is also a leukaemia, and a famous class.
    named = [place for place, label in enumerate(labels) if is_margin(label) and (label != "ALL" or len(labels) > 2)]
    for place in reversed(named):
        rest = np.delete(grid, place, axis=0)
        blank_corner = [is_margin(label) and not grid[place, i] for i, label in enumerate(across)]
        wrong = np.flatnonzero(~np.isclose(rest.sum(axis=0), grid[place], rtol=1e-12, atol=0) & ~np.array(blank_corner))
        if not len(wrong):
            return rest, labels[:place] + labels[place + 1 :]
        if labels[place] != "ALL" and (place == len(labels) - 1 or labels[place] not in other_edge):
            raise InputError(
                f"The {edge} {labels[place]!r} is named like a margin, but gives {grid[place, wrong[0]]:.15g} for "
                f"{across[wrong[0]]!r}, where the cells add up to {rest.sum(axis=0)[wrong[0]]:.15g}. "
                "Correct it, or rename it if it is a class."
            )
    return grid, labels
