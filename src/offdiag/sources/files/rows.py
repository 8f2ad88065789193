"""Some rows of some files, with all their columns. DuckDB holds and sorts them, on disk if need be."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow

from offdiag.arrays import Array
from offdiag.sources.files.relation import Relation

_PLAIN_NUMBERS = {
    "BIGINT": r"0|-?[1-9][0-9]{0,14}",
    "DOUBLE": r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][+-][0-9]{1,2})?",
}


def rows_at(tables: Sequence[Relation], places: Array, *, typed: bool) -> Iterator[pyarrow.RecordBatch]:
    """In the order of `places`. If `typed`, a text file's column of plain numbers becomes one of numbers."""
    first, database = tables[0], tables[0].staging.database
    names = list(dict.fromkeys(name for table in tables for name in table.columns))
    database.register("wanted", pyarrow.table({"place": places + 1, "rank": np.arange(len(places))}))
    database.join_as_written()
    before, parts = 0, []
    for number, table in enumerate(tables):
        own = ", ".join(f"c{place} AS v{names.index(name)}" for place, name in enumerate(table.columns))
        numbered = f"SELECT {before} + row_number() OVER () AS place, {own} FROM {{table}} WHERE {table.is_filled}"
        table.run(f"CREATE OR REPLACE TEMP TABLE part{number} AS FROM ({numbered}) JOIN wanted USING (place)")
        parts.append(f"FROM part{number}")
        if table is not tables[-1]:
            before += table.run(f"SELECT count(*) FROM {{table}} WHERE {table.is_filled}")[0][0]
    chosen, columns = f"({' UNION ALL BY NAME '.join(parts)})", [f"v{place}" for place in range(len(names))]
    if typed and all(table.file.kind != "parquet" for table in tables):
        tests = (
            f"bool_and(regexp_full_match(nullif({c}, ''), '{p}'))" for c in columns for p in _PLAIN_NUMBERS.values()
        )
        fits = np.reshape(first.run(f"SELECT {', '.join(tests)} FROM {chosen}")[0], (len(columns), -1))
        kinds = (next((kind for kind, fit in zip(_PLAIN_NUMBERS, own, strict=True) if fit), None) for own in fits)
        columns = [f"try_cast({c} AS {kind})" if kind else c for c, kind in zip(columns, kinds, strict=True)]
    zones = [_zone_of(tables, name) for name in names]
    for batch in database.batches(f"SELECT {', '.join(columns)} FROM {chosen} ORDER BY rank"):
        yield pyarrow.record_batch(list(map(_in_zone, batch.columns, zones)), names=names)


def _zone_of(tables: Sequence[Relation], name: str) -> str | None:
    """DuckDB gives instants in UTC, where they stay if the files disagree."""
    zones = {zone for t in tables if name in t.columns for zone in t.column_type(t.columns.index(name)).zones}
    return zones.pop() if len(zones) == 1 else None


def _in_zone(column: pyarrow.Array, zone: str | None) -> pyarrow.Array:
    is_zoned = zone and pyarrow.types.is_timestamp(column.type)
    return column.cast(pyarrow.timestamp(column.type.unit, zone)) if is_zoned else column
