"""A finished matrix, from an array, a dict, a frame or a file."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import chain
from typing import Annotated, Any, Literal, NamedTuple, cast

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.keys import Key, encode, objects
from offdiag.counting.tally import Tally
from offdiag.errors import InputError, listing, plural
from offdiag.kinds.matrix.edges import GridCells, cells_of_clusters, cells_of_grid, refuse_bare_margins, refuse_shares
from offdiag.kinds.matrix.reader import MatrixReader
from offdiag.labels.classes import as_labels
from offdiag.labels.counted import Counted
from offdiag.labels.ledger import Ledger
from offdiag.options import AbstainOption, AnyOptions, BackgroundOption, ClassRules, IntoLabels, Option, Rules, declared
from offdiag.sources.amounts import checked_counts, checked_weights
from offdiag.sources.columns import Categories, library_of, read_column, read_numbers
from offdiag.sources.edge_names import Edges, axis_named_by, matched_edges
from offdiag.sources.grids import LabelledGrid, grid_of_columns, grid_of_frame
from offdiag.sources.numbers import parse_counts
from offdiag.sources.opening import IntoData, as_file, is_file, opened
from offdiag.sources.roles import usual_role
from offdiag.sources.shapes import MOST_CLASSES_IN_A_FILE, counts_up
from offdiag.sources.small_tables import whole_columns
from offdiag.sources.source import NO_ORIGIN, Origin, RawCounts, Source
from offdiag.sources.spellings import Vocabulary, number_in
from offdiag.typed import split_typed


class FinishedOptions(ClassRules, AbstainOption, BackgroundOption, total=False):
    """The options of `ConfusionMatrix.from_counts`."""

    ignore: Annotated[IntoLabels, declared(Rules)["ignore"]]
    strata: Annotated[
        Literal["actual", "predicted"] | None,
        Option("The side whose classes were each sampled at a rate of their own."),
    ]
    stratum_sizes: Annotated[
        IntoData | Sequence[float],
        Option("How many items each has in all: a list in their order, a dict, a frame or a file."),
    ]


class FinishedTable(NamedTuple):
    raw: RawCounts
    edges: dict[str, list[Any]]
    """The labels of the "actual" and of the "predicted" edge."""


def read_finished(
    counts: Any, rows: str | None, labels: list[Any] | None, known: Sequence[Any], *, of_clusters: bool = False
) -> FinishedTable:
    """`known` labels are classes whatever they look like. The edges of clusters have nothing to do with each other."""
    if rows not in (None, "actual", "predicted"):
        raise InputError(f"rows must be 'actual' or 'predicted', not {rows!r}.")
    origin, vocabulary = NO_ORIGIN, None
    with as_file(counts) if is_file(counts) else nullcontext() as file:
        if bare := file and file._bare_grid(must_be_square=not of_clusters):
            labels = labels and _typed_labels(labels)
            cells, origin = _from_array(bare[0], labels, of_clusters), bare[1]
            refuse_bare_margins(bare[0], labels or ())
            vocabulary = Vocabulary({"labels": list(map(str, cells[0]))}, "keep" if of_clusters else None)
        elif file or library_of(counts) in ("polars", "pyarrow"):
            with opened(file or counts) as chooser:
                cells, rows, vocabulary = _from_table(chooser.source, rows, known, of_clusters)
                origin = chooser.source.origin
        elif library_of(counts) == "pandas" and counts.ndim == 2 and not (labels and _has_default_axes(counts)):
            grid = grid_of_frame(counts, _edges_of_clusters if of_clusters else matched_edges)
            rows = _orientation(grid, rows, of_clusters)
            cells = _cells(grid, read_numbers(counts, "counts"), known, of_clusters)
        else:
            cells = _from_mapping(counts) if isinstance(counts, Mapping) else _from_array(counts, labels, of_clusters)
    refuse_shares(cells)
    roles = ("predicted", "actual") if rows == "predicted" else ("actual", "predicted")
    if vocabulary:
        what = "clusters" if of_clusters else "classes"
        other_way = "" if rows else " If they are the predictions, pass --rows predicted."
        origin = origin.noting(f"It is a finished matrix, whose rows were read as the {roles[0]} {what}.{other_way}")
    raw = _counted(cells, roles, origin)
    if vocabulary:
        raw = replace(raw, interpret=lambda _, text: vocabulary.label(text))
    return FinishedTable(raw, dict(zip(roles, cells[:2], strict=True)))


def read_matrix(counts: Any, rows: str | None, options: FinishedOptions) -> Counted:
    labels = None if (listed := options.get("labels")) is None else list(listed)
    known = [*(labels or ()), *as_labels(options.get("ignore")), *as_labels(options.get("abstain"))]
    raw, edges = read_finished(counts, rows, labels, known)
    if labels is not None and (abstain := options.get("abstain")) is not None:
        ledger = Ledger(raw)
        labels = [label for label in ledger.values("actual", labels) if label not in ledger.values("actual", abstain)]
    sizes: Any = options.get("stratum_sizes")
    if isinstance(sizes, list | tuple | np.ndarray):
        edge = edges[options.get("strata") or "actual"]
        if len(sizes) != len(edge):
            raise InputError(
                f"stratum_sizes lists {plural(len(sizes), 'size')}, and the matrix has {len(edge)} classes."
            )
        sizes = dict(zip(edge, sizes, strict=True))
    if options.get("strata") is not None and raw.tally.weights is not None:
        raise InputError("A stratified matrix holds the numbers of items that were sampled, which are whole.")
    reader = MatrixReader(cast(AnyOptions, {**options, "labels": labels, "stratum_sizes": sizes}))
    return reader.finish(reader.checked(raw))


def _typed_labels(labels: Sequence[Any]) -> list[Any]:
    texts = [str(label) for label in split_typed(labels, lambda _: False)]
    return list(map(Vocabulary({"labels": texts}, None).label, texts))


def _edges_of_clusters(rows: Sequence[Any], columns: Sequence[Any]) -> Edges:
    return Edges(list(rows), list(columns))


def _orientation(grid: LabelledGrid, given: str | None, of_clusters: bool) -> str | None:
    """What the rows are; None if nothing says so."""
    if of_clusters and not given:
        edges = (grid.row_title, *grid.row_labels[:1]), (grid.column_title, *grid.column_labels[:1])
        down, across = (
            any("cluster" in str(text).casefold() or axis_named_by(text) == "predicted" for text in texts)
            and not any(axis_named_by(text) == "actual" for text in texts)
            for texts in ([re.split(r"[/\\]", str(text))[0] for text in edge] for edge in edges)
        )
        return grid.stated or ("predicted" if down and not across else None)
    found = grid.orientation(given)
    return found if given or grid.stated else None


def _cells(grid: LabelledGrid, numbers: Array, known: Collection[Any], of_clusters: bool) -> GridCells:
    if of_clusters:
        title, edge = str(grid.row_title), list(map(str, grid.row_labels))
        says_so = (
            not grid.is_titled
            or usual_role(title)
            or (len(title) > 1 and axis_named_by(title))
            or "cluster" in title.casefold()
        )
        if not (says_so or counts_up(edge) or None in map(number_in, edge)):
            raise InputError(
                f"The first column, {title!r}, may hold the rows' labels or counts. Leave its heading blank if it has "
                "labels, and else remove the header."
            )
        return cells_of_clusters(grid.row_labels, grid.column_labels, numbers)
    return cells_of_grid(grid.row_labels, grid.column_labels, numbers, known, is_titled=grid.is_titled)


def _from_table(
    source: Source, rows: str | None, known: Sequence[Any], of_clusters: bool
) -> tuple[GridCells, str | None, Vocabulary]:
    """The cells, what the rows are, and how the labels are spelled."""
    if len(source.columns) > MOST_CLASSES_IN_A_FILE + 3:
        raise InputError(
            f"A matrix in a file may have {MOST_CLASSES_IN_A_FILE:,} classes. Write a larger one as long counts."
        )
    columns = whole_columns(source, MOST_CLASSES_IN_A_FILE + 2)
    if columns and len(columns[0].cells) > MOST_CLASSES_IN_A_FILE + 1:
        raise InputError("This has far too many rows for a matrix. If each row is one item, leave out --matrix.")
    grid = grid_of_columns(columns, source.title, _edges_of_clusters if of_clusters else matched_edges)
    row_texts, column_texts = list(map(str, grid.row_labels)), grid.column_labels
    spellings = source.origin.spellings if source.format and not of_clusters else "keep"
    vocabulary, height = (
        Vocabulary({"the first column": row_texts, "the header": column_texts}, spellings),
        len(row_texts),
    )
    numbers = parse_counts(
        list(chain.from_iterable(grid.columns)),
        lambda cell: f"row {row_texts[cell % height]!r}, column {column_texts[cell // height]!r}",
        decimal_comma=source.decimal_comma,
        blank=0,
    )
    down, across = (list(map(vocabulary.label, texts)) for texts in (row_texts, column_texts))
    classes = set(map(vocabulary.label, split_typed(known, {*row_texts, *column_texts}.__contains__)))
    labelled = grid._replace(row_labels=down, column_labels=across)
    cells = _cells(labelled, numbers.reshape(-1, height).T, classes, of_clusters)
    return cells, _orientation(grid, rows, of_clusters), vocabulary


def _has_default_axes(frame: Any) -> bool:
    return all(type(axis).__name__ == "RangeIndex" for axis in frame.axes)


def _counted(cells: GridCells, roles: tuple[str, str], origin: Origin) -> RawCounts:
    row_labels, column_labels, rows, columns, counts = cells
    levels = [read_column(objects(edge), "the matrix's labels").key for edge in (row_labels, column_labels)]
    for edge, key in zip(("rows", "columns"), levels, strict=True):
        if len(key.levels) < len(key.codes):
            repeated = key.levels[np.bincount(key.codes) > 1].tolist()
            raise InputError(f"The matrix's {edge} name a class twice: {listing(repeated)}.")

    def where(cell: int) -> str:
        return f"row {row_labels[rows[cell]]!r}, column {column_labels[columns[cell]]!r}"

    checked_weights(counts, "counts", where)
    keys = {role: Key(codes, key.levels) for role, codes, key in zip(roles, (rows, columns), levels, strict=True)}
    if counts.dtype.kind != "f" or (counts % 1 == 0).all():
        tally = Tally.count(keys, checked_counts(counts, "counts", where))
    else:
        tally = Tally.count(keys, np.zeros(len(counts), np.int64), counts, np.full(len(counts), np.nan))
    edges = dict(zip(roles, levels, strict=True))
    categories = {role: Categories(tuple(edges[role].levels.tolist()), ordered=False) for role in roles}
    return RawCounts(tally, lambda role, _: f"the matrix's {role} labels", categories, None, origin)


def _from_array(counts: Any, labels: list[Any] | None, of_clusters: bool) -> GridCells:
    grid: Any = counts.tocoo() if hasattr(counts, "tocoo") else read_numbers(counts, "counts")
    shape = (0, 0) if grid.shape == (0,) else grid.shape
    if len(shape) != 2 or (shape[0] != shape[1] and not of_clusters):
        raise InputError(f"counts must be square, with a row and a column for each class; its shape is {shape}.")
    edge = list(range(shape[0])) if labels is None else labels
    if len(edge) != shape[0]:
        raise InputError(f"labels has {len(edge)} classes, and the matrix has {shape[0]}.")
    across = list(range(shape[1])) if of_clusters else edge
    if hasattr(grid, "row"):
        return edge, across, grid.row, grid.col, grid.data
    rows, columns = np.nonzero(grid.reshape(shape))
    return edge, across, rows, columns, grid.reshape(shape)[rows, columns]


def _from_mapping(counts: Mapping[Any, Any]) -> GridCells:
    if all(isinstance(row, Mapping) for row in counts.values()):
        counts = {(row, column): count for row, cells in counts.items() for column, count in cells.items()}
    if not all(isinstance(key, tuple) and len(key) == 2 for key in counts):
        raise InputError("A dict of counts has (row, column) pairs as its keys, or a dict of columns for each row.")
    rows, columns = (encode([key[side] for key in counts]) for side in (0, 1))
    numbers = read_numbers(list(counts.values()), "counts")
    return rows.levels.tolist(), columns.levels.tolist(), rows.codes, columns.codes, numbers
