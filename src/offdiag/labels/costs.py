"""A table of what each decision costs for each actual class, matched to classes by label."""

import math
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.errors import InputError, listing
from offdiag.labels.classes import IGNORED, plain_label
from offdiag.labels.mappings import speller
from offdiag.sources.columns import is_missing, library_of
from offdiag.sources.grids import LabelledGrid, grid_of_columns, grid_of_frame
from offdiag.sources.numbers import notation_of
from offdiag.sources.opening import is_file, opened
from offdiag.sources.roles import squash, usual_role
from offdiag.sources.small_tables import NamedColumn, whole_columns
from offdiag.sources.spellings import Label

MOST_PRICED_CLASSES = 5_000

_Entry = tuple[Any, Any, Any]
"""An actual class, a decision and its cost."""


class CostTable:
    def __init__(self, table: Any) -> None:
        """`table` is a dict by (actual, predicted), or a frame or file: a grid, or a row for each cell."""
        self.paths: tuple[Path, ...] = ()
        self._spelled = False
        if isinstance(table, Mapping):
            entries = _from_mapping(table)
        elif library_of(table) == "pandas" and table.ndim == 2:
            entries = _from_pandas(table)
        elif is_file(table) or hasattr(table, "columns"):
            with opened(table) as chooser:
                source = chooser.source
                entries = _from_columns(whole_columns(source))
                self.paths, self._spelled = source.origin.paths, True
                entries = _parsed(entries, source.decimal_comma) if is_file(table) else entries
        else:
            raise InputError(
                "costs must be labelled: a dict by (actual, predicted), or a frame or file with labels on both edges."
            )
        self._entries = [_checked(*entry) for entry in entries if not is_missing(entry[2])]

    def _named(self, labels: Sequence[Label]) -> dict[tuple[Label, Label], float]:
        """The costs, with their classes spelled like `labels`."""
        spell = speller(labels) if self._spelled else lambda label: label
        costs: dict[tuple[Label, Label], float] = {}
        for row, column, cost in self._entries:
            if costs.setdefault((spell(row), spell(column)), cost) != cost:
                raise InputError(f"The table of costs gives two costs for {row!r} predicted as {column!r}.")
        if labels and {row for row, _ in costs}.isdisjoint(labels):
            rows = listing(dict.fromkeys(row for row, _ in costs), 4) or "none"
            raise InputError(f"The table of costs has no row for any of {listing(labels, 4)}. Its rows are {rows}.")
        return costs

    def other_actions(self, labels: Sequence[Label]) -> list[Label]:
        """The decisions that are no class at all, such as sending an item to a person."""
        costs = self._named(labels)
        classes = {*labels, *(row for row, _ in costs)}
        return list(dict.fromkeys(column for _, column in costs if column not in classes))

    def listed(self, actual: Sequence[Label], predicted: Sequence[Label]) -> Array:
        """The costs in this order, NaN where there is none. A right decision costs 0 unless listed."""
        if len(predicted) > MOST_PRICED_CLASSES:
            raise InputError(
                f"A table of costs may have {MOST_PRICED_CLASSES:,} classes, and there are {len(predicted):,}."
            )
        rows, columns = ({label: place for place, label in enumerate(side)} for side in (actual, predicted))
        costs = np.full((len(actual), len(predicted)), np.nan)
        for label in rows.keys() & columns.keys():
            costs[rows[label], columns[label]] = 0
        for (row, column), cost in self._named(list(rows | columns)).items():
            if row in rows and column in columns:
                costs[rows[row], columns[column]] = cost
        return costs

    def dense(
        self, actual: Sequence[Label], predicted: Sequence[Label], needed: Callable[[], Array] | None = None
    ) -> Array:
        """The costs in this order. Every one that is `needed` must be listed."""
        costs = self.listed(actual, predicted)
        absent = np.argwhere(np.isnan(costs) & (True if needed is None else needed()))
        if len(absent):
            cells = listing(((actual[row], predicted[column]) for row, column in absent), 4)
            hint = f" Predictions of an ignored label need a column {IGNORED}." if IGNORED in cells else ""
            raise InputError(f"The table of costs gives no cost for the (actual, predicted) cells {cells}.{hint}")
        return np.where(np.isnan(costs), 0, costs)


def _from_mapping(table: Mapping[Any, Any]) -> list[_Entry]:
    if all(isinstance(row, Mapping) for row in table.values()):
        return [(row, column, cost) for row, cells in table.items() for column, cost in cells.items()]
    if not all(isinstance(key, tuple) and len(key) == 2 for key in table):
        raise InputError("A dict of costs has (actual, predicted) pairs as its keys, or a dict for each actual class.")
    return [(row, column, cost) for (row, column), cost in table.items()]


def _from_pandas(frame: Any) -> list[_Entry]:
    if type(frame.index).__name__ == "RangeIndex" and 0 not in frame.columns:  # the index only counts the rows
        return _from_columns([NamedColumn(name, cells.tolist()) for name, cells in frame.items()])
    return _from_grid(grid_of_frame(frame))


def _from_columns(given: Sequence[NamedColumn]) -> list[_Entry]:
    columns = [column for column in given if not all(map(is_missing, column.cells))]
    if len(columns) > 1 and columns[0].is_index and (columns[1].is_unnamed or usual_role(str(columns[1].name))):
        del columns[0]
    by_role = {usual_role(str(column.name)): column for column in reversed(columns)}
    edge = by_role.get("actual") or next(iter(columns), None)
    decisions = by_role.get("predicted") if "actual" in by_role else None
    # A column without a digit holds remarks.
    body = [c for c in columns if c is not edge and c is not decisions and any(map(_has_digit, c.cells))]
    if edge is None or not body:
        return []
    if decisions is None:
        return _from_grid(grid_of_columns([edge, *body]))
    prices = [column for column in body if len(body) == 1 or squash(str(column.name)) == "cost"]
    if len(prices) != 1:
        raise InputError(f"Which of {listing(column.name for column in body)} holds the costs? Call it 'cost'.")
    return list(zip(edge.cells, decisions.cells, prices[0].cells, strict=True))


def _has_digit(cell: Any) -> bool:
    return any(map(str.isdigit, str(cell)))


def _from_grid(grid: LabelledGrid) -> list[_Entry]:
    if grid.stated == "predicted" or grid.doubtful_title:
        raise InputError("The table of costs seems to have the predictions in its rows. Put the actual classes there.")
    return [
        (row, column, cost)
        for column, cells in zip(grid.column_labels, grid.columns, strict=True)
        for row, cost in zip(grid.row_labels, cells, strict=True)
    ]


def _parsed(entries: list[_Entry], decimal_comma: bool) -> list[_Entry]:
    texts = dict.fromkeys(str(cost) for _, _, cost in entries if cost is not None)
    notation = notation_of(texts, decimal_comma=decimal_comma, whole=False)
    numbers = {text: number for text in texts if (number := notation.parse(text)) is not None}
    return [(row, column, numbers.get(str(cost), cost)) for row, column, cost in entries]


def _checked(row: Any, column: Any, cost: Any) -> tuple[Label, Label, float]:
    if is_missing(row) or is_missing(column):
        raise InputError(f"In the table of costs, the cost {cost} lacks its actual or its predicted class.")
    if not isinstance(cost, Real | Decimal) or not 0 <= float(cost) < math.inf:
        fix = " For a gain, add one amount to every cost of that actual class." if str(cost).startswith("-") else ""
        raise InputError(f"The cost of {row!r} predicted as {column!r} is {cost}, and must be a number from 0 up.{fix}")
    return plain_label(row), plain_label(column), float(cost)
