"""What the cells of any table say under each normalisation, and how deep their colours are."""

import math
from collections.abc import Callable, Mapping, Sequence

from offdiag.errors import InputError
from offdiag.render.figures import Face, Mode, View
from offdiag.reports.words import amount

USUAL_ROWS, _MOST_ROWS = 20, 100

_MODES = {
    "count": ("Counts", "the count", "its share of the row"),
    "actual": ("Share of row", "their share of the row", "the count"),
    "predicted": ("Share of column", "their share of the column", "the count"),
    "all": ("Share of all", "their share of the whole", "the count"),
}


def most_rows(view: View) -> int:
    if view.most is not None and view.most > _MOST_ROWS:
        raise InputError(f'A picture names at most {_MOST_ROWS} rows; the kind "overview" draws a whole matrix.')
    return view.most or USUAL_ROWS


def share(value: float) -> str:
    """Short enough for a cell, yet never 0% or 100% unless it is."""
    if math.isnan(value):
        return "n/a"
    if 0 < value < 0.001 or 0.999 < value < 1:
        return "<0.1%" if value < 0.5 else ">99.9%"
    return f"{value:.1%}".replace(".0%", "%") if value < 0.0995 or value > 0.99 else f"{value:.0%}"


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


def measures(count: float, row: float, column: float, whole: float) -> dict[str, float]:
    return {"count": count, "actual": ratio(count, row), "predicted": ratio(count, column), "all": ratio(count, whole)}


def _plain(mode: str, value: float) -> str:
    return amount(value) if mode == "count" else share(value)


def faces_of(
    cells: Sequence[Mapping[str, float]],
    good: Sequence[bool],
    write: Callable[[str, float], str] = _plain,
    *,
    one_scale: bool = False,
) -> tuple[list[dict[str, Face]], dict[str, Mode]]:
    """Good and bad cells each have their own scale, so that a strong diagonal does not pale the errors."""
    faces: list[dict[str, Face]] = [{} for _ in cells]
    modes = {}
    for mode, (name, main, minor) in _MODES.items():
        sizes = [0 if math.isnan(cell[mode]) else abs(cell[mode]) for cell in cells]
        tops = {
            side: max((size for size, kind in zip(sizes, good, strict=True) if one_scale or kind == side), default=0)
            for side in (True, False)
        }
        ends = write(mode, tops[True]).lstrip("+"), write(mode, tops[False]).lstrip("+")
        modes[mode] = Mode(name, f"Cells give {main}, and {minor}.", f"Cells give {main}.", ends)
        second = "actual" if mode == "count" else "count"
        for face, cell, size, kind in zip(faces, cells, sizes, good, strict=True):
            face[mode] = Face(write(mode, cell[mode]), write(second, cell[second]), size / (tops[kind] or 1))
    return faces, modes
