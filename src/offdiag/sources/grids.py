"""A table with classes on both edges, such as a finished matrix or a table of costs."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from offdiag.errors import InputError
from offdiag.sources.roles import squash, usual_role
from offdiag.sources.shapes import UNNAMED, without_axis
from offdiag.sources.small_tables import NamedColumn
from offdiag.sources.spellings import meaning, number_in

_OF_ROW_NUMBERS = {"index", "idx", "id", "row", "rowname", "rownames", "rn", "no", "nr", "x", "level0", "#"}


class LabelledGrid(NamedTuple):
    row_labels: list[Any]
    column_labels: list[Any]
    columns: Any
    """The cells, a column at a time."""
    stated: str | None
    """What the labels or a title beside them say that the rows are."""
    row_title: object
    column_title: object

    @property
    def is_titled(self) -> bool:
        return any(
            title is not None and not UNNAMED.fullmatch(str(title)) and squash(str(title)) not in _OF_ROW_NUMBERS
            for title in (self.row_title, self.column_title)
        )

    def orientation(self, given: str | None) -> str:
        """What the rows are. A title may be that of either edge, so one that contradicts the default is in doubt."""
        if given and self.stated and given != self.stated:
            raise InputError(f"The matrix's own labels say that its rows are {self.stated}, not {given}.")
        if not (given or self.stated) and (doubtful := self.doubtful_title):
            raise InputError(
                f"The matrix is titled {doubtful!r}, so its rows may be the predictions. "
                "Say which with --rows predicted or --rows actual (rows= in Python)."
            )
        return given or self.stated or "actual"

    @property
    def doubtful_title(self) -> object:
        corner = re.split(r"[/\\]", str(self.row_title))[0]
        if squash(corner).startswith("pred") or usual_role(corner) == "predicted":
            return self.row_title
        return self.column_title if usual_role(str(self.column_title)) == "actual" else None


def grid_of_frame(frame: Any) -> LabelledGrid:
    """A pandas frame, whose index holds the rows' labels."""
    rows, columns, stated = _edges(frame.index.tolist(), frame.columns.tolist())
    return LabelledGrid(rows, columns, frame.to_numpy().T, stated, frame.index.name, frame.columns.name)


def grid_of_columns(columns: Sequence[NamedColumn], above: Sequence[str] = ()) -> LabelledGrid:
    """A table whose first column holds the rows' labels. `above` has the cells of the line above its header."""
    titled = None
    while len(columns) > 2 and _precedes_labels(columns[0], columns[1]):
        titled = next((usual_role(cell) for cell in columns[0].cells if isinstance(cell, str)), None) or titled
        columns = columns[1:]
    # A number in the corner is a count or a class: the table has no column of labels.
    if (
        len(columns) < 2
        or not columns[0].cells
        or None in columns[0].cells
        or number_in(str(columns[0].name)) is not None
    ):
        raise InputError("A matrix needs a label at the start of each row, and one at the top of each column.")
    edge, *body = columns
    if unnamed := [column.name for column in body if column.is_unnamed]:
        raise InputError(f"A matrix needs a label at the top of each column, and {unnamed[0]} has none.")
    rows, names, stated = _edges(edge.cells, [column.name for column in body])
    title = {cell.strip() for cell in above} - {"", edge.name}
    cells = [column.cells for column in body]
    return LabelledGrid(rows, names, cells, stated or titled, edge.name, title.pop() if len(title) == 1 else None)


def _precedes_labels(column: NamedColumn, following: NamedColumn) -> bool:
    """Whether a first column is only an index, or a title for the rows, with their labels in the next."""
    filled = {str(cell) for cell in column.cells if cell is not None}
    if len(filled) == 1 and usual_role(filled.pop()) and len(column.cells) > 1:
        return True
    return column.is_index and isinstance(meaning(following.name), str)


def _edges(row_labels: list[Any], column_labels: list[Any]) -> tuple[list[Any], list[Any], str | None]:
    """The labels without a prefix such as "Predicted", and what that prefix says that the rows are."""
    (row_axis, rows), (column_axis, columns) = without_axis(row_labels), without_axis(column_labels)
    named_both = row_axis and column_axis
    if row_axis == column_axis or (not named_both and set(map(meaning, rows)).isdisjoint(map(meaning, columns))):
        return row_labels, column_labels, None
    return rows, columns, row_axis or ("actual" if column_axis == "predicted" else "predicted")
