"""Pictures of a confusion matrix: its cells, the difference from another, and the whole from afar."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from offdiag.errors import InputError, plural
from offdiag.kinds.matrix.analysis import Classification
from offdiag.kinds.matrix.arrangement import confused_together, worst_blocks
from offdiag.kinds.matrix.printed import CELL_NAMES, edge_names
from offdiag.render.document import Maker
from offdiag.render.figures import Cell, Dots, Grid, View
from offdiag.reports.faces import USUAL_ROWS, faces_of, measures, most_rows, share
from offdiag.reports.words import amount, display_names

_AXES, _KEYS = ("Actual", "Predicted"), ("right", "wrong")
_LONGEST_EXAMPLE = 300
EMPTY = "No item that is {row} was predicted as {column}."
MEANING = (
    "Actual {row}, {how} predicted as {column}{name}: {count}. That is {ofRow} of the {rowTotal} that are {row}, and "
    "{ofColumn} of the {columnTotal} predicted as {column}."
)

_SAME = "Actual {row}, predicted as {column}: there is no difference."
_Place = tuple[int, int]


class _Counts:
    """Occupied cells by position, with their totals."""

    def __init__(self, cells: Iterable[tuple[Any, Any, float]], index: Mapping[Any, int]) -> None:
        self.cells = {(index[actual], index[predicted]): count for actual, predicted, count in cells}
        self.rows: list[float] = [0] * len(index)
        self.columns: list[float] = [0] * len(index)
        for (row, column), count in self.cells.items():
            self.rows[row] += count
            self.columns[column] += count
        self.n = sum(self.rows)

    def at(self, row: int, column: int) -> dict[str, float]:
        return measures(self.cells.get((row, column), 0), self.rows[row], self.columns[column], self.n)


def _chosen(sizes: Mapping[_Place, float], count: int, view: View) -> tuple[list[int], list[int]]:
    """The classes to draw, and the sizes of their blocks. A few keep their own order."""
    if not count:
        raise InputError("There is nothing to draw: no item was counted.")
    most = most_rows(view)
    if count <= min(most, USUAL_ROWS):
        return list(range(count)), []
    rows, columns = np.array(list(sizes), np.int64).reshape(-1, 2).T
    blocks = worst_blocks(rows, columns, np.array(list(sizes.values()), float), count, most)
    return [member for block in blocks for member in block], list(map(len, blocks))


def _places(order: Sequence[int], occupied: Mapping[_Place, float]) -> list[tuple[int, int, int, int]]:
    """Where each drawn cell stands, and which it is. A small matrix spells out its zeros."""
    every = ((i, j, row, column) for i, row in enumerate(order) for j, column in enumerate(order))
    return [place for place in every if len(order) <= 3 or occupied.get(place[2:])]


def _left_out(sizes: Mapping[_Place, float], order: Sequence[int], count: int, what: str) -> str:
    if len(order) == count:
        return "Classes are ordered so that confused ones sit together." if count > USUAL_ROWS else ""
    drawn, wrong = set(order), {place: size for place, size in sizes.items() if place[0] != place[1]}
    total, seen = sum(wrong.values()), sum(size for place, size in wrong.items() if drawn.issuperset(place))
    if not total:
        return f"These are the first {len(order)} of {count:,} classes; there are no {what}."
    return (
        f"These {len(order)} of the {count:,} classes have the largest {what}. Not shown: "
        f"{plural(count - len(order), 'class', 'classes')}, and {amount(total - seen)} of the {amount(total)} {what} "
        f"({share(1 - seen / total)}). Shares and margins count every class."
    )


def _set_aside(analysis: Classification) -> str:
    count = sum(analysis.counted.set_aside.counts().values())
    return f"Set aside: {plural(count, 'row')}." if count else ""


def examples_of(analysis: Classification, actual: Any, predicted: Any) -> list[str]:
    texts = map(str, analysis.counted.origin.examples.get((actual, predicted), ()))
    return [text if len(text) <= _LONGEST_EXAMPLE else f"{text[:_LONGEST_EXAMPLE]}…" for text in texts]


def grid(analysis: Classification, names: Mapping[Any, str], title: str, view: View) -> Grid:
    if view.minus is not None:
        return difference(analysis, view.minus, names, "This matrix minus the other", view)
    labels, positive = analysis.classes.labels, analysis.classes.positive
    counts, called = _Counts(analysis.cells(), analysis.classes.index), list(display_names(labels, names).values())
    order, blocks = _chosen(counts.cells, len(labels), view)
    places = _places(order, counts.cells)
    values = [counts.at(row, column) for *_, row, column in places]
    faces, modes = faces_of(values, [i == j for i, j, *_ in places])
    binary, cells = positive is not None and len(labels) == 2, []
    for (i, j, row, column), value, face in zip(places, values, faces, strict=True):
        name = CELL_NAMES[labels[row] == positive, labels[column] == positive] if binary else ""
        meaning = MEANING.format(
            row=called[row],
            column=called[column],
            how="rightly" if i == j else "wrongly",
            name=f" ({name})" if name else "",
            count=amount(value["count"]),
            ofRow=share(value["actual"]),
            ofColumn=share(value["predicted"]),
            rowTotal=amount(counts.rows[row]),
            columnTotal=amount(counts.columns[column]),
        )
        if i != j and (background := analysis.counted.background) in (row, column):
            meaning = f"{'Spurious' if row == background else 'Missed'}. {meaning}"
        cells.append(Cell(i, j, i == j, face, meaning, name, examples_of(analysis, labels[row], labels[column])))
    notes = (
        f"The positive class is {called[labels.index(positive)]}." if binary else "",
        _left_out(counts.cells, order, len(labels), "errors"),
        _set_aside(analysis),
    )
    down, across = ([edge[i] for i in order] for edge in edge_names(called, analysis.counted.background))
    diagonal = [counts.at(i, i) if i != analysis.counted.background else None for i in order]
    beside, below = (
        {"recall": [share(d["actual"]) if d else "" for d in diagonal]},
        {"precision": [share(d["predicted"]) if d else "" for d in diagonal]},
    )
    note = " ".join(filter(None, notes))
    return Grid(title, note, _AXES, down, across, cells, modes, view.normalize, _KEYS, beside, below, blocks, EMPTY)


def _change(mode: str, value: float) -> str:
    """Shares change by percentage points."""
    if math.isnan(value) or not value:
        return "n/a" if value else "0"
    size = amount(abs(value)) if mode == "count" else f"{abs(value) * 100:.{3 if abs(value) >= 0.1 else 2}g}"
    return ("+" if value > 0 else "\N{MINUS SIGN}") + size


def difference(
    analysis: Classification, other: Sequence[tuple[Any, Any, float]], names: Mapping[Any, str], title: str, view: View
) -> Grid:
    """Classes are matched by value, and one that either side lacks is empty there."""
    labels = list(dict.fromkeys([*analysis.classes.labels, *(label for cell in other for label in cell[:2])]))
    index, called = {label: i for i, label in enumerate(labels)}, list(display_names(labels, names).values())
    new, old = _Counts(analysis.cells(), index), _Counts(other, index)

    def change(row: int, column: int) -> dict[str, float]:
        after, before = new.at(row, column), old.at(row, column)
        return {mode: after[mode] - before[mode] for mode in after}

    sizes = {place: abs(new.cells.get(place, 0) - old.cells.get(place, 0)) for place in new.cells | old.cells}
    order, blocks = _chosen(sizes, len(labels), view)
    places = _places(order, {place: 1 for place in sizes if change(*place)[view.normalize]})
    values = [change(row, column) for *_, row, column in places]
    good = [(value[view.normalize] > 0) == (i == j) for (i, j, *_), value in zip(places, values, strict=True)]
    faces, modes = faces_of(values, good, _change, one_scale=True)
    cells = [
        Cell(
            i,
            j,
            better,
            {view.normalize: face[view.normalize]._replace(under="")},
            f"Actual {called[row]}, predicted as {called[column]}: from {amount(old.cells.get((row, column), 0))} "
            f"to {amount(new.cells.get((row, column), 0))}.",
        )
        for (i, j, row, column), better, face in zip(places, good, faces, strict=True)
    ]
    mode = modes[view.normalize]
    what = "count" if view.normalize == "count" else mode.name.lower()
    caption = f"Cells give the change in {what}. Shares, recall and precision change by percentage points."
    unequal = (
        ""
        if math.isclose(new.n, old.n) or view.normalize != "count"
        else f"The totals differ: {amount(new.n)} against {amount(old.n)}."
    )
    note = f"{unequal} {_left_out(sizes, order, len(labels), 'changes in errors')}".strip()
    edge, diagonal = [called[i] for i in order], [change(i, i) for i in order]
    beside = {"recall": [_change("actual", d["actual"]) for d in diagonal]}
    below = {"precision": [_change("predicted", d["predicted"]) for d in diagonal]}
    only = {view.normalize: mode._replace(caption=caption, brief=caption)}
    return Grid(
        title, note, _AXES, edge, edge, cells, only, view.normalize, ("better", "worse"), beside, below, blocks, _SAME
    )


def overview(analysis: Classification, names: Mapping[Any, str], title: str) -> Dots:
    matrix, called = analysis.matrix, list(display_names(analysis.classes.labels, names).values())
    if not analysis.n:
        raise InputError("There is nothing to draw: no item was counted.")
    order = confused_together(matrix.rows, matrix.columns, matrix.counts, matrix.class_count)
    place, used = np.argsort(order), matrix.counts > 0
    rows, columns, counts = place[matrix.rows[used]], place[matrix.columns[used]], matrix.exact[used]
    right, wrong = (counts[side].max(initial=0).item() for side in (rows == columns, rows != columns))
    note = f"Every class, ordered so that confused ones sit together. Colour is the count. {_set_aside(analysis)}"
    depths = counts / np.where(rows == columns, right, wrong)
    return Dots(title, note, [called[i] for i in order], rows, columns, depths, _KEYS, (amount(right), amount(wrong)))


def matrix_figures(analysis: Classification, names: Mapping[Any, str], title: str) -> dict[str, Maker]:
    return {"matrix": lambda view: grid(analysis, names, title, view)}
