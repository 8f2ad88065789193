"""A confusion matrix on a page: its cells to look up by class, and a part of the items beside the rest."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from offdiag.arrays import largest, sum_by
from offdiag.errors import plural
from offdiag.kinds.matrix.analysis import Classification
from offdiag.kinds.matrix.arrangement import confused_together
from offdiag.kinds.matrix.figures import EMPTY, MEANING, difference, examples_of, grid
from offdiag.kinds.matrix.printed import edge_names
from offdiag.render.document import PageBlock, Table, printable
from offdiag.render.figures import Atlas, Dots, View
from offdiag.reports.faces import USUAL_ROWS, share
from offdiag.reports.words import amount, display_names, shown

MOST_CELLS, _ERRORS_LISTED, _CLASSES_OF_A_PART = 40_000, 300, 12


def atlas(analysis: Classification, names: Mapping[Any, str], *, is_drawn: bool = False, whose: str = "") -> Atlas:
    """`whose` starts its captions, if the page has several."""
    matrix, labels = analysis.matrix, analysis.classes.labels
    occupied = np.flatnonzero(matrix.counts > 0)
    occupied = occupied[np.lexsort((matrix.columns[occupied], matrix.rows[occupied]))]
    kept = occupied[largest(matrix.exact[occupied], MOST_CELLS)]
    rows, columns, counts = matrix.rows[kept], matrix.columns[kept], matrix.exact[kept]
    used, (down, across) = np.arange(len(labels)), (rows, columns)
    if len(kept) < len(occupied):
        used, places = np.unique([rows, columns], return_inverse=True)
        down, across = places.reshape(2, -1)
    order = used[confused_together(down, across, counts, len(used))]
    place = np.zeros(len(labels), int)
    place[order] = np.arange(len(order))
    right, wrong = (counts[side].max(initial=0).item() for side in (rows == columns, rows != columns))
    called = list(display_names(labels, names).values())
    down_names, across_names = edge_names(called, analysis.counted.background)
    sums = [sum_by(side, matrix.exact, len(labels)) for side in (matrix.rows, matrix.columns)]
    note, empty = "Classes are ordered so that confused ones sit together.", EMPTY
    if len(kept) < len(occupied):
        note += f" {left_out(len(occupied))}"
        empty = "Actual {row}, predicted as {column}: this cell is empty, or among the smallest, which are left out."
    depths = np.sqrt(counts / np.where(rows == columns, right, wrong))
    dots = Dots(
        "",
        note,
        [called[i] for i in order],
        place[rows],
        place[columns],
        depths,
        ("right", "wrong"),
        (amount(right), amount(wrong)),
    )
    shares = (
        [share(each) for each in (counts / total[side]).tolist()]
        for total, side in zip(sums, (rows, columns), strict=True)
    )
    cells = enumerate(zip(rows.tolist(), columns.tolist(), strict=True)) if analysis.counted.origin.examples else ()
    meaning, start = MEANING.replace("{name}", ""), f"{printable(whose).replace('{', '(')}: " if whose else ""
    return Atlas(
        dots,
        is_drawn,
        ([down_names[i] for i in order], [across_names[i] for i in order]),
        (list(map(amount, sums[0][order].tolist())), list(map(amount, sums[1][order].tolist()))),
        [list(map(amount, counts.tolist())), *shares],
        {i: found for i, (row, column) in cells if (found := examples_of(analysis, labels[row], labels[column]))},
        {"right": meaning.replace("{how}", "rightly"), "wrong": meaning.replace("{how}", "wrongly"), "empty": empty},
        {
            "row": [f"{start}What the {{total}} that are {{name}} are taken for", "predicted", "items", "share"],
            "column": [f"{start}What the {{total}} predicted as {{name}} really are", "actual", "items", "share"],
        },
    )


def left_out(occupied: int) -> str:
    return f"The page holds the {MOST_CELLS:,} largest of the {occupied:,} occupied cells; JSON and CSV have them all."


def on_page(analysis: Classification, names: Mapping[Any, str], title: str) -> list[PageBlock]:
    """The matrix; and where that is only a part, the whole from afar and a list of the errors."""
    labels = analysis.classes.labels
    if not labels or not analysis.n:
        return (
            [grid(analysis, names, title, View())] if 0 < len(labels) <= USUAL_ROWS else ["There is nothing to count."]
        )
    is_large = len(labels) > USUAL_ROWS
    whole = atlas(analysis, names, is_drawn=is_large)
    blocks: list[PageBlock] = [grid(analysis, names, title, View()), whole]
    if not is_large:
        return blocks
    dots, (down, across), (counts, shares, _) = whole.dots, whole.edges, whole.texts
    rows = [
        [
            down[dots.rows[i]],
            across[dots.columns[i]],
            counts[i],
            shares[i],
            "; ".join(map(shown, whole.examples.get(i, ()))),
        ]
        for i in np.flatnonzero(dots.rows != dots.columns)[:_ERRORS_LISTED].tolist()
    ]
    header = ["actual", "predicted", "items", "share of actual", "examples"]
    table = Table(header, rows, "llrrl", sortable=True, lists_errors=True).pruned()
    listed = f"These are the {plural(len(rows), 'largest error')}. The filter finds those of any class."
    return [*blocks, listed, table] if rows else blocks


def of_part(part: Classification, rest: Classification | None, names: Mapping[Any, str], title: str) -> list[PageBlock]:
    """The matrix of a group, a slice or a model, and how it differs from the other items'."""
    if not part.n:
        return []
    most = _CLASSES_OF_A_PART if len(part.classes.labels) > USUAL_ROWS else None
    blocks: list[PageBlock] = [grid(part, names, title, View(most=most))]
    if rest is None or not rest.n:
        return blocks
    view = View("actual", most)
    return [
        *blocks,
        "Its difference from the rest:",
        difference(part, rest.cells(), names, f"{title} minus the rest", view),
    ]
