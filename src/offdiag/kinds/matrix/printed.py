"""The confusion matrix itself, with named axes and totals."""

from collections.abc import Sequence

from offdiag.arrays import Array
from offdiag.render.document import Block, Named, Table
from offdiag.render.text import WIDTH, display_width
from offdiag.reports.words import amount

MOST_CLASSES_SHOWN = 15

CELL_NAMES = {
    (True, True): "true positive",
    (True, False): "false negative",
    (False, True): "false positive",
    (False, False): "true negative",
}
_ERROR_NAMES = "A false positive is a false alarm (type I error); a false negative is a miss (type II error)."


def edge_names(names: Sequence[str], background: int | None) -> tuple[list[str], list[str]]:
    """What the rows and the columns are called. The background's say what lands in them."""
    rows, columns = (
        [Named(f"{name} ({word})", name=str(name)) if place == background else name for place, name in enumerate(names)]
        for word in ("spurious", "missed")
    )
    return rows, columns


def matrix_blocks(
    dense: Array, names: Sequence[str], positive: int | None, background: int | None = None
) -> list[Block]:
    """`positive` is given for two classes only, and names the four cells."""
    total = "(total)" if "total" in names else "total"
    cells = [[amount(count) for count in row] for row in dense.tolist()]
    row_totals, column_totals = ([amount(count) for count in dense.sum(axis=axis).tolist()] for axis in (1, 0))
    grand = amount(dense.sum().item())
    if positive is not None:
        for i, j in ((0, 0), (0, 1), (1, 0), (1, 1)):
            cells[i][j] = f"{CELL_NAMES[i == positive, j == positive]} {cells[i][j]}"
        header = ["", *(f"predicted {name}" for name in names), total]
        rows = [[f"actual {name}", *row, end] for name, row, end in zip(names, cells, row_totals, strict=True)]
        return [Table(header, [*rows, [total, *column_totals, grand]], "lrrr"), _ERROR_NAMES]

    def table(row_names: Sequence[str], column_names: Sequence[str], spanner: str) -> Table:
        rows = [[name, *row, end] for name, row, end in zip(row_names, cells, row_totals, strict=True)]
        align = "l" + "r" * (len(names) + 1)
        return Table(["actual", *column_names, total], [*rows, [total, *column_totals, grand]], align, spanner)

    down, across = edge_names(names, background)
    named = table(down, across, "predicted")
    columns = zip(named.header, *named.rows, strict=True)
    if sum(2 + max(map(display_width, column)) for column in columns) - 2 <= WIDTH or max(map(len, names)) <= 2:
        return [named]
    letters = [chr(ord("A") + place) for place in range(len(names))]
    lettered = [f"{letter} {name}" for letter, name in zip(letters, down, strict=True)]
    if background is not None:
        letters[background] += " (missed)"
    return [table(lettered, letters, "predicted (lettered like the rows)")]
