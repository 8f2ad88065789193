"""Where things stand on a page's charts, in percent, so that they stretch to any screen while their text does not."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from offdiag.render.document import printable
from offdiag.render.figures import Area, Atlas, Cell, Grid, Line, Lines

SHADES, PALEST_DOT = 13, 4
QUARTERS = [(quarter / 4, "") for quarter in range(5)]
_PAPER = 62
"""The width of a page of A4, in a matrix's own size of type."""
_SUFFIXES = (1e3, "k"), (1e6, "M"), (1e9, "bn")

_Range = tuple[float, float]


def percent(value: float, span: _Range, *, upwards: bool = False) -> float:
    share = min(max((value - span[0]) / (span[1] - span[0]), 0), 1)
    return round(100 * float(1 - share if upwards else share), 2)


def ticks(span: _Range, most: int = 5) -> Iterable[tuple[float, str]]:
    """Round values, with their text."""
    rough = (span[1] - span[0]) / most
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough * (1 - 1e-9))
    counts = range(math.ceil(span[0] / step - 1e-9), math.floor(span[1] / step + 1e-9) + 1)
    size, suffix = next(((size, suffix) for size, suffix in _SUFFIXES if size <= step < 1000 * size), (1, ""))
    return [(count * step, f"{count * step / size:,.9g}{suffix}" if count else "0") for count in counts]


def track(figure: Lines, line: Line) -> list[tuple[float, float] | None]:
    """Each point of a line; None where it is undefined."""
    return [
        (percent(x, figure.x_range), percent(y, figure.y_range, upwards=True)) if math.isfinite(x + y) else None
        for x, y in zip(line.x.tolist(), line.y.tolist(), strict=True)
    ]


def points(figure: Lines, line: Line) -> str:
    return " ".join(f"{point[0]:g},{point[1]:g}" for point in track(figure, line) if point)


def outline(figure: Lines, area: Area) -> str:
    return points(figure, Line("", np.append(area.x, area.x[::-1]), np.append(area.low, area.high[::-1])))


def faces(cell: Cell) -> dict[str, tuple[str, str, str]]:
    """Under each normalisation, a cell's two texts and the class that colours it."""
    return {
        mode: (face.text, face.under, f"{'g' if cell.good else 'b'}{round(face.depth * (SHADES - 1))}")
        for mode, face in cell.faces.items()
    }


def rows(grid: Grid) -> list[list[tuple[Cell | None, bool]]]:
    """Every place of a grid: its cell, and whether it lies in a block."""
    cells = {(cell.row, cell.column): cell for cell in grid.cells}
    block = [number for number, size in enumerate(grid.blocks) for _ in range(size)]
    return [
        [(cells.get((i, j)), bool(block) and block[i] == block[j]) for j in range(len(grid.columns))]
        for i in range(len(grid.rows))
    ]


def stands_upright(grid: Grid) -> bool:
    """Whether the column names are too long to lie flat."""
    return max(map(len, grid.columns)) > max(4, 48 // len(grid.columns))


def tenths_on_paper(grid: Grid) -> int:
    """To how many tenths of its size a matrix must shrink to be printed whole."""
    digits = max((len(text) for cell in grid.cells for face in cell.faces.values() for text in face[:2]), default=0)
    longest = max(map(len, grid.columns))
    flat = 2 * math.ceil(longest / 18) if stands_upright(grid) else longest  # an upright name wraps into lines
    width = 12 + (len(grid.columns) + len(grid.beside)) * max(
        2.7 if len(grid.columns) > 12 else 3.8, 0.6 * max(digits, flat) + 0.2
    )
    return max(1, min(10, int(10 * _PAPER / width)))


def packed(atlas: Atlas) -> dict[str, Any]:
    """For the script. A cell is its row, its column, its shade, and the places of its three texts among all texts."""
    dots, places = atlas.dots, dict[str, int]()
    texts = ([places.setdefault(text, len(places)) for text in column] for column in atlas.texts)
    shades = PALEST_DOT + np.rint(dots.depths * (SHADES - 1 - PALEST_DOT)).astype(int)
    cells = list(zip(dots.rows.tolist(), dots.columns.tolist(), shades.tolist(), *texts, strict=True))
    names = {"names": dots.names, "down": atlas.edges[0], "across": atlas.edges[1]}
    return {
        **{key: list(map(printable, each)) for key, each in names.items()},
        "rowTotals": atlas.totals[0],
        "columnTotals": atlas.totals[1],
        "cells": cells,
        "texts": list(places),
        "examples": atlas.examples,
        "sentences": atlas.sentences,
        "headings": atlas.headings,
    }
