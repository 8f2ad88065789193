"""A finished matrix, from an array, a dict, a frame or a file."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from offdiag.counting.tally import Key, Tally, encode, objects
from offdiag.errors import InputError, listing
from offdiag.inputs.accounting import Ledger
from offdiag.inputs.amounts import checked_counts, checked_weights
from offdiag.inputs.classes import as_labels
from offdiag.inputs.columns import Categories, library_of, read_column, read_numbers
from offdiag.inputs.labelled import Labelled, settle
from offdiag.inputs.matrix_edges import Cells, cells_of_grid, orientation, refuse_shares
from offdiag.inputs.matrix_tables import read_matrix_table
from offdiag.inputs.opening import is_file, opened
from offdiag.inputs.source import Counted, Origin


def read_matrix(
    counts: Any, labels: Iterable[Any] | None, rows: str | None, positive: Any, ignore: Any, abstain: Any
) -> Labelled:
    if rows not in (None, "actual", "predicted"):
        raise InputError(f"rows must be 'actual' or 'predicted', not {rows!r}.")
    labels = None if labels is None else list(labels)
    origin, vocabulary, known = Origin(), None, [*(labels or ()), *as_labels(ignore), *as_labels(abstain)]
    if is_file(counts) or library_of(counts) in ("polars", "pyarrow"):
        with opened(counts) as chooser:
            cells, rows, vocabulary = read_matrix_table(chooser.source, rows, known)
            origin = replace(chooser.source.origin, notes=(f"The file's rows were read as the {rows} classes.",))
    elif library_of(counts) == "pandas" and counts.ndim == 2 and not (labels and _has_default_axes(counts)):
        rows = orientation(rows, None, counts.index.name, counts.columns.name)
        edges = counts.index.tolist(), counts.columns.tolist()
        is_titled = counts.index.name is not None or counts.columns.name is not None
        cells = cells_of_grid(*edges, read_numbers(counts, "counts"), known, is_titled=is_titled)
    elif isinstance(counts, Mapping):
        cells = _from_mapping(counts)
    else:
        cells = _from_array(counts, labels)
    refuse_shares(cells)
    roles = ("predicted", "actual") if rows == "predicted" else ("actual", "predicted")
    counted = _counted(cells, roles, origin)
    if vocabulary:
        counted = replace(counted, interpret=lambda _, text: vocabulary.label(text))
    if labels is not None and abstain is not None:
        ledger = Ledger(counted)
        labels = [label for label in ledger.values("actual", labels) if label not in ledger.values("actual", abstain)]
    return settle(counted, labels, positive, "error", ignore, abstain)


def _has_default_axes(frame: Any) -> bool:
    return all(type(axis).__name__ == "RangeIndex" for axis in frame.axes)


def _counted(cells: Cells, roles: tuple[str, str], origin: Origin) -> Counted:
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
    declared = {role: Categories(tuple(edges[role].levels.tolist()), ordered=False) for role in roles}
    return Counted(tally, lambda role, _: f"the matrix's {role} labels", declared, None, origin)


def _from_array(counts: Any, labels: list[Any] | None) -> Cells:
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


def _from_mapping(counts: Mapping[Any, Any]) -> Cells:
    if all(isinstance(row, Mapping) for row in counts.values()):
        counts = {(row, column): count for row, cells in counts.items() for column, count in cells.items()}
    if not all(isinstance(key, tuple) and len(key) == 2 for key in counts):
        raise InputError("A dict of counts has (row, column) pairs as its keys, or a dict of columns for each row.")
    rows, columns = (encode([key[side] for key in counts]) for side in (0, 1))
    numbers = read_numbers(list(counts.values()), "counts")
    return rows.levels.tolist(), columns.levels.tolist(), rows.codes, columns.codes, numbers
