"""What a picture shows, as plain values. Matplotlib and the HTML page both draw from these."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from offdiag.arrays import Array


class View(NamedTuple):
    """What was asked of a picture."""

    normalize: str = "count"
    most: int | None = None
    """How many classes, clusters or groups to draw at most."""
    minus: Sequence[tuple[Any, Any, float]] | None = None
    """The cells of a matrix to subtract."""


class Face(NamedTuple):
    """A cell under one normalisation."""

    text: str
    under: str
    depth: float
    """Where it lies on its colour scale, from 0 to 1."""


class Cell(NamedTuple):
    row: int
    column: int
    good: bool
    """Which of the two colour scales it is on."""
    faces: Mapping[str, Face]
    meaning: str
    name: str = ""
    examples: Sequence[str] = ()


class Mode(NamedTuple):
    """One normalisation: its name on a button, what the cells then hold, and the top of either colour scale."""

    name: str
    caption: str
    brief: str
    """The caption where cells have no room for a second number."""
    tops: tuple[str, str]


class Grid(NamedTuple):
    """A matrix, or a part of one. Cells that are not listed are empty."""

    title: str
    note: str
    axes: tuple[str, str]
    rows: Sequence[str]
    columns: Sequence[str]
    cells: Sequence[Cell]
    modes: Mapping[str, Mode]
    mode: str
    keys: tuple[str, str]
    """What the good and the bad colour stand for."""
    beside: Mapping[str, Sequence[str]]
    below: Mapping[str, Sequence[str]]
    blocks: Sequence[int] = ()
    """The sizes of the squares along the diagonal that belong together."""
    empty: str = "Row {row}, column {column}: there is nothing here."
    """What an empty cell means."""


class Dots(NamedTuple):
    """A whole matrix, too large for numbers: a dot for each occupied cell."""

    title: str
    note: str
    names: Sequence[str]
    rows: Array
    columns: Array
    depths: Array
    keys: tuple[str, str]
    tops: tuple[str, str]


class Atlas(NamedTuple):
    """Every occupied cell of a matrix, the largest first, for a page to look up by class."""

    dots: Dots
    is_drawn: bool
    edges: tuple[Sequence[str], Sequence[str]]
    """What each class is called as a row, and as a column."""
    totals: tuple[Sequence[str], Sequence[str]]
    texts: Sequence[Sequence[str]]
    """Each cell's count, its share of its row, and its share of its column."""
    examples: Mapping[int, Sequence[str]]
    sentences: Mapping[str, str]
    """What a "right", a "wrong" and an "empty" cell means."""
    headings: Mapping[str, Sequence[str]]
    """For a class's "row" and its "column", the caption and the header of their table."""


class Line(NamedTuple):
    name: str
    x: Array
    y: Array
    guide: bool = False
    """Whether it is only there to compare with, like the diagonal of guessing."""


class Mark(NamedTuple):
    name: str
    x: float
    y: float


class Band(NamedTuple):
    name: str
    low: float
    high: float


class Area(NamedTuple):
    """What lies between two lines."""

    name: str
    x: Array
    low: Array
    high: Array


class Lines(NamedTuple):
    title: str
    note: str
    axes: tuple[str, str]
    x_range: tuple[float, float]
    y_range: tuple[float, float]
    lines: Sequence[Line]
    mark: Mark | None = None
    band: Band | None = None
    follows: bool = False
    """Whether the first line has one point for each stop of the page's slider."""
    areas: Sequence[Area] = ()
    """They take the colours after the first."""
    x_ticks: Sequence[tuple[float, str]] = ()
    """In place of round numbers."""
    is_priced: bool = False
    """Whether a page draws its line from the costs that its reader sets."""


class Interval(NamedTuple):
    name: str
    value: float
    low: float
    high: float
    text: str


class Intervals(NamedTuple):
    title: str
    note: str
    axis: str
    x_range: tuple[float, float]
    rows: Sequence[Interval]
    reference: float | None = None


class Slider(NamedTuple):
    """Some thresholds, its stops, each with all that a page says of it."""

    note: str
    sides: Sequence[str]
    cell_names: Sequence[str]
    metrics: Sequence[str]
    texts: Mapping[str, Sequence[str]]
    """At each stop: the "threshold", "cell 0" to "cell 3" row by row, the `metrics`, and what the slots need."""
    errors: Sequence[tuple[float, float]]
    """At each stop, what the price of a false alarm and that of a miss are multiplied by."""
    allowed: Sequence[bool]
    chosen: int
    prices: Mapping[str, float]
    """By the words for each."""
    chooses_by_cost: bool


Figure: TypeAlias = Grid | Dots | Lines | Intervals
