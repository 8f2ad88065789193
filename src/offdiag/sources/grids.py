"""A table with classes on both edges, such as a finished matrix or a table of costs."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from offdiag.errors import InputError
from offdiag.sources.edge_names import Edges, matched_edges, without_axis
from offdiag.sources.roles import squash, usual_role
from offdiag.sources.shapes import UNNAMED, counts_up
from offdiag.sources.small_tables import NamedColumn
from offdiag.sources.spellings import meaning, number_in

_OF_ROW_NUMBERS = {"index", "idx", "id", "row", "rowname", "rownames", "rn", "no", "nr", "x", "level0", "#"}


Matching: TypeAlias = Callable[[Sequence[Any], Sequence[Any]], Edges]


class LabelledGrid(NamedTuple):
    row_labels: list[Any]
    column_labels: list[Any]
    columns: Any
    """The cells, a column at a time."""
    stated: str | None
    """What the labels or a title beside them say that the rows are."""
    row_title: object
    column_title: object
    affixes: tuple[str, str] | None = None
    """What was taken off the labels of each edge, if it does not say which is which."""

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
        if not (given or self.stated) and self.affixes:
            raise InputError(
                f"The matrix's rows are marked {self.affixes[0]!r} and its columns {self.affixes[1]!r}. Say what the "
                "rows are with --rows actual or --rows predicted (rows= in Python)."
            )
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


def grid_of_frame(frame: Any, matched: Matching = matched_edges) -> LabelledGrid:
    """A pandas frame, whose index holds the rows' labels."""
    rows, columns, stated, affixes = matched(frame.index.tolist(), frame.columns.tolist())
    return LabelledGrid(rows, columns, frame.to_numpy().T, stated, frame.index.name, frame.columns.name, affixes)


def grid_of_columns(
    columns: Sequence[NamedColumn], above: Sequence[str] = (), matched: Matching = matched_edges
) -> LabelledGrid:
    """A table whose first column holds the rows' labels. `above` has the cells of the line above its header."""
    titled = None
    if _has_labels_only_above(columns):
        labels, axis = without_axis([column.name for column in columns])
        titled = axis and ("actual" if axis == "predicted" else "predicted")
        columns = [NamedColumn("column 1", labels), *map(NamedColumn, labels, (column.cells for column in columns))]
    while len(columns) > 2 and _precedes_labels(columns[0], columns[1]) and not _is_square(columns):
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
    rows, names, stated, affixes = matched(edge.cells, [column.name for column in body])
    title = {cell.strip() for cell in above} - {"", edge.name}
    cells = [column.cells for column in body]
    return LabelledGrid(
        rows, names, cells, stated or titled, edge.name, title.pop() if len(title) == 1 else None, affixes
    )


def _is_square(columns: Sequence[NamedColumn]) -> bool:
    """Whether the first column labels a square of numbers, though it may look like an index."""
    return len(columns[0].cells) == len(columns) - 1 and all(number_in(str(c)) is not None for c in columns[1].cells)


def _precedes_labels(column: NamedColumn, following: NamedColumn) -> bool:
    """Whether a first column is only an index, or a title for the rows, with their labels in the next."""
    filled = {str(cell) for cell in column.cells if cell is not None}
    if len(filled) == 1 and usual_role(filled.pop()) and len(column.cells) > 1:
        return True
    return column.is_index and isinstance(meaning(following.name), str)


def _has_labels_only_above(columns: Sequence[NamedColumn]) -> bool:
    """Whether it is a square of numbers below a header, as a frame is saved without its index."""
    first, names = columns[0], {meaning(column.name) for column in columns[1:]}
    return (
        len(first.cells) == len(columns) > 1
        and not (first.is_unnamed or usual_role(str(first.name)) or names <= set(map(meaning, first.cells)))
        and all(number_in(str(cell)) is not None for cell in first.cells)
        and not counts_up(list(map(str, first.cells)))
        and len({number_in(str(column.name)) is None for column in columns}) == 1
    )
