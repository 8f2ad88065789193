"""A finished matrix, from an array, a dict, a frame or a file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Annotated, Any, Literal, cast

import numpy as np

from offdiag.counting.keys import Key, encode, objects
from offdiag.counting.tally import Tally
from offdiag.errors import InputError, listing, plural
from offdiag.kinds.matrix.edges import GridCells, cells_of_grid, refuse_shares
from offdiag.kinds.matrix.reader import MatrixReader
from offdiag.labels.classes import as_labels
from offdiag.labels.counted import Counted
from offdiag.labels.ledger import Ledger
from offdiag.options import AbstainOption, AnyOptions, ClassRules, IntoLabels, Option, Rules, declared
from offdiag.sources.amounts import checked_counts, checked_weights
from offdiag.sources.columns import Categories, library_of, read_column, read_numbers
from offdiag.sources.grids import grid_of_columns, grid_of_frame
from offdiag.sources.numbers import parse_counts
from offdiag.sources.opening import IntoData, is_file, opened
from offdiag.sources.small_tables import whole_columns
from offdiag.sources.source import NO_ORIGIN, Origin, RawCounts, Source
from offdiag.sources.spellings import Vocabulary
from offdiag.typed import split_typed

MOST_CLASSES_IN_A_FILE = 5_000


class FinishedOptions(ClassRules, AbstainOption, total=False):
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


def read_matrix(counts: Any, rows: str | None, options: FinishedOptions) -> Counted:
    if rows not in (None, "actual", "predicted"):
        raise InputError(f"rows must be 'actual' or 'predicted', not {rows!r}.")
    labels = None if (listed := options.get("labels")) is None else list(listed)
    known = [*(labels or ()), *as_labels(options.get("ignore")), *as_labels(options.get("abstain"))]
    origin, vocabulary = NO_ORIGIN, None
    if is_file(counts) or library_of(counts) in ("polars", "pyarrow"):
        with opened(counts) as chooser:
            cells, rows, vocabulary = _from_table(chooser.source, rows, known)
            origin = chooser.source.origin.noting(f"The file's rows were read as the {rows} classes.")
    elif library_of(counts) == "pandas" and counts.ndim == 2 and not (labels and _has_default_axes(counts)):
        grid = grid_of_frame(counts)
        rows = grid.orientation(rows)
        cells = cells_of_grid(
            grid.row_labels, grid.column_labels, read_numbers(counts, "counts"), known, is_titled=grid.is_titled
        )
    elif isinstance(counts, Mapping):
        cells = _from_mapping(counts)
    else:
        cells = _from_array(counts, labels)
    refuse_shares(cells)
    raw = _counted(cells, ("predicted", "actual") if rows == "predicted" else ("actual", "predicted"), origin)
    if vocabulary:
        raw = replace(raw, interpret=lambda _, text: vocabulary.label(text))
    if labels is not None and (abstain := options.get("abstain")) is not None:
        ledger = Ledger(raw)
        labels = [label for label in ledger.values("actual", labels) if label not in ledger.values("actual", abstain)]
    sizes: Any = options.get("stratum_sizes")
    if isinstance(sizes, list | tuple | np.ndarray):
        edge = cells[0 if options.get("strata") == (rows or "actual") else 1]
        if len(sizes) != len(edge):
            raise InputError(
                f"stratum_sizes lists {plural(len(sizes), 'size')}, and the matrix has {len(edge)} classes."
            )
        sizes = dict(zip(edge, sizes, strict=True))
    if options.get("strata") is not None and raw.tally.weights is not None:
        raise InputError("A stratified matrix holds the numbers of items that were sampled, which are whole.")
    reader = MatrixReader(cast(AnyOptions, {**options, "labels": labels, "stratum_sizes": sizes}))
    return reader.finish(reader.checked(raw))


def _from_table(source: Source, rows: str | None, known: Sequence[Any]) -> tuple[GridCells, str, Vocabulary]:
    """The cells, what the rows are, and how the labels are spelled."""
    if len(source.columns) > MOST_CLASSES_IN_A_FILE + 3:
        raise InputError(
            f"A matrix in a file may have {MOST_CLASSES_IN_A_FILE:,} classes. Write a larger one as long counts."
        )
    columns = whole_columns(source, MOST_CLASSES_IN_A_FILE + 2)
    if columns and len(columns[0].cells) > MOST_CLASSES_IN_A_FILE + 1:
        raise InputError("This has far too many rows for a matrix. If each row is one item, leave out --matrix.")
    grid = grid_of_columns(columns, source.title)
    row_texts, column_texts = list(map(str, grid.row_labels)), grid.column_labels
    spellings = source.origin.spellings if source.format else "keep"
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
    return (
        cells_of_grid(down, across, numbers.reshape(-1, height).T, classes, is_titled=grid.is_titled),
        grid.orientation(rows),
        vocabulary,
    )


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


def _from_array(counts: Any, labels: list[Any] | None) -> GridCells:
    grid: Any = counts.tocoo() if hasattr(counts, "tocoo") else read_numbers(counts, "counts")
    shape = (0, 0) if grid.shape == (0,) else grid.shape
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(f"counts must be square, with a row and a column for each class; its shape is {shape}.")
    edge = list(range(shape[0])) if labels is None else labels
    if len(edge) != shape[0]:
        raise InputError(f"labels has {len(edge)} classes, and the matrix has {shape[0]}.")
    if hasattr(grid, "row"):
        return edge, edge, grid.row, grid.col, grid.data
    rows, columns = np.nonzero(grid.reshape(shape))
    return edge, edge, rows, columns, grid.reshape(shape)[rows, columns]


def _from_mapping(counts: Mapping[Any, Any]) -> GridCells:
    if all(isinstance(row, Mapping) for row in counts.values()):
        counts = {(row, column): count for row, cells in counts.items() for column, count in cells.items()}
    if not all(isinstance(key, tuple) and len(key) == 2 for key in counts):
        raise InputError("A dict of counts has (row, column) pairs as its keys, or a dict of columns for each row.")
    rows, columns = (encode([key[side] for key in counts]) for side in (0, 1))
    numbers = read_numbers(list(counts.values()), "counts")
    return rows.levels.tolist(), columns.levels.tolist(), rows.codes, columns.codes, numbers
