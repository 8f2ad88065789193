"""Tables with columns named TP, FP, FN and TN: one binary matrix a row."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from offdiag.counting.keys import Key, encode, objects
from offdiag.counting.tally import Tally
from offdiag.errors import InputError, listing
from offdiag.kinds.matrix.reader import MatrixReader
from offdiag.labels.counted import Counted
from offdiag.sources import shapes
from offdiag.sources.amounts import checked_counts
from offdiag.sources.columns import IntoColumn
from offdiag.sources.numbers import parse_counts
from offdiag.sources.opening import IntoData, opened
from offdiag.sources.source import RawCounts
from offdiag.sources.spellings import number_in

MOST_TABLES = 100_000


def read_tables(data: IntoData, by: IntoColumn) -> Counted:
    """A group for each row, in the rows' order."""
    with opened(data, "tp", "fp", "fn", "tn") as chooser:
        source = chooser.source
        found = shapes.cell_columns(source.columns)
        if found is None:
            raise InputError(
                f"There are no columns named TP, FP, FN and TN. The columns are {listing(source.columns, 30)}."
            )
        chosen = list(chooser.several("by", by).values())
        records = source.records(MOST_TABLES + 1, whole=True, used=[*found.values(), *chosen])
        if len(records) > MOST_TABLES:
            raise InputError(f"There are more than {MOST_TABLES:,} tables, which is the limit.")
        column = {name: [record[place] for record in records] for place, name in enumerate(source.columns)}
        naming = chosen or [name for name in column if _names_rows(column[name])][:1]
        origin = replace(source.origin, columns={f"by:{place}": name for place, name in enumerate(naming)})
    names: list[Any] = (
        list(zip(*(column[name] for name in naming), strict=True)) if naming else list(range(1, len(records) + 1))
    )
    groups = encode([name[0] for name in names] if len(naming) == 1 else names)
    if len(groups.levels) < len(records):
        raise InputError(f"The tables' names in {listing(naming)} repeat. Choose columns that tell them apart.")
    cells = [found[cell] for cell in ("tn", "fp", "fn", "tp")]

    def where(cell: int) -> str:
        return f"column {cells[cell % 4]!r} of table {cell // 4 + 1}"

    values = [column[name][row] for row in range(len(records)) for name in cells]
    counts = checked_counts(parse_counts(values, where, decimal_comma=source.decimal_comma), "counts", where)
    sides = objects(["negative", "positive"])
    keys = {
        "actual": Key(np.tile([0, 0, 1, 1], len(records)), sides),
        "predicted": Key(np.tile([0, 1, 0, 1], len(records)), sides),
    }
    counted = MatrixReader({}).checked(RawCounts(Tally(keys, counts), lambda *_: "the table", origin=origin))
    group = Key(np.repeat(np.arange(len(records)), 4), groups.levels)
    return counted.with_cells(counted.tally.with_keys({**counted.tally.keys, "group": group}))


def _names_rows(cells: Sequence[Any]) -> bool:
    return all(isinstance(cell, str) and number_in(cell) is None for cell in cells) and len(set(cells)) == len(cells)
