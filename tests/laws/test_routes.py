"""The same items give the same result, by whatever route they come."""

import gzip
import json
import re

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from laws.samples import COLUMN_OPTIONS, ROWS, STRATA, TABLE, every_design, every_kind
from sources.files.samples import as_csv, as_lines, as_parquet, as_workbook

import offdiag as od

GRID = [list(TABLE), *zip(*TABLE.values(), strict=True)]
FILES = {
    "data.csv": as_csv(GRID).encode(),
    "data.tsv.gz": gzip.compress(as_csv(GRID, delimiter="\t").encode()),
    "data.parquet": as_parquet(TABLE),
    "data.jsonl": as_lines(pa.table(TABLE).to_pylist()).encode(),
    "data.json": json.dumps(TABLE).encode(),
    "data.xlsx": as_workbook(results=GRID),
}
FRAMES = {
    "dict": dict,
    "pandas": pd.DataFrame,
    "polars": pl.DataFrame,
    "arrow": pa.table,
    "lazy polars": pl.LazyFrame,
    "duckdb": lambda table: duckdb.from_arrow(pa.table(table)),
}
THIRDS = range(20), range(20, 21), range(21, ROWS)

bare_and_full = pytest.mark.parametrize("design", [{}, COLUMN_OPTIONS, STRATA], ids=["plain", "all", "strata"])


@every_kind
@bare_and_full
@pytest.mark.parametrize("container", [np.array, pd.Series, pl.Series, pa.array, tuple], ids=lambda c: c.__module__)
def test_columns_in_any_container(kind, design, container):
    kind.assert_alike(kind.of_columns(lambda name: container(TABLE[name]), **design), kind.of_columns(**design))


@every_kind
@bare_and_full
@pytest.mark.parametrize("frame", FRAMES)
def test_frames_and_engines(kind, design, frame):
    found = kind.of_table(FRAMES[frame](TABLE), **design)
    if kind.type is od.PairConfusionMatrix and not design and frame in ("lazy polars", "duckdb"):
        assert found == kind.of_columns()  # an engine sends only the clusters' sizes, which give no interval
    else:
        kind.assert_alike(found, kind.of_columns(**design))


@every_kind
@bare_and_full
@pytest.mark.parametrize("name", FILES)
def test_files(kind, design, name, saved):
    kind.assert_alike(kind.of_table(saved(FILES[name], name), **design), kind.of_columns(**design))


@every_kind
@bare_and_full
def test_several_files(kind, design, saved):
    paths = [saved(as_csv([GRID[0], *(GRID[row + 1] for row in rows)]), f"{rows.start}.csv") for rows in THIRDS]
    kind.assert_alike(kind.of_table(paths, **design), kind.of_columns(**design))


@every_kind
@every_design
def test_rows_in_another_order(kind, design):
    kind.assert_alike(kind.of_rows(np.random.default_rng(0).permutation(ROWS), **design), kind.of_columns(**design))


@every_kind
@every_design
def test_batches(kind, design):
    fixed = {name: value for name, value in design.items() if name == "stratum_sizes"}
    first, second = od.Accumulator(kind.type, **fixed), od.Accumulator(kind.type, **fixed)
    for rows, running in zip(THIRDS, (first, first, second), strict=True):
        sides, columns = kind.arguments(lambda name, rows=rows: [TABLE[name][row] for row in rows], design)
        running.update(*sides, **{name: column for name, column in columns.items() if name not in fixed})
    kind.assert_alike((first + second).compute(), kind.of_columns(**design))


@every_kind
@every_design
def test_parts_and_saved_shards_add_up(kind, design, tmp_path):
    parts = [kind.of_rows(rows, **design) for rows in (range(20), range(20, 22), range(22, ROWS))]
    for place, part in enumerate(parts):
        part.save(tmp_path / f"{place}.json")
    for total in (lambda: sum(parts), lambda: od.merge(sorted(tmp_path.iterdir()))):
        if kind.adds:
            kind.assert_alike(total(), kind.of_columns(**design))
        else:
            with pytest.raises(od.InputError, match="cannot be added"):
                total()


def shortened(text):
    return re.sub(r"\d[\d.]*(e-\d+)?", lambda number: f"{float(number[0]):.7f}", text)


@every_kind
@bare_and_full
def test_the_command(kind, design, saved, ran, tmp_path):
    """It reports what Python does, from the rows and again from what it saved."""
    if kind.type is od.PairConfusionMatrix:
        return
    each = [f"{m}_*" if kind.predicts == "class scores" else f"{m} {kind.predicts}" for m in ("old", "new")]
    flag = {"score": "--score", "class scores": "--scores"}.get(kind.predicts, "--predicted")
    line = ["--actual", kind.sample.truth, flag, ",".join(each) if kind.compares else each[1]]
    line += ["--multilabel"] if kind.predicts == "classes" else []
    for name, column in design.items():
        if name == "stratum_sizes":
            line += ["--stratum-sizes", saved(as_csv([("region", "size"), *column.items()]), "sizes.csv")]
        else:
            line += ["--" + name.removesuffix("s"), column]
    command, counts = kind.type._kind.command, tmp_path / "counts.json"
    first = ran(command, saved(FILES["data.csv"]), *line, "--save", counts, "--format", "csv")
    assert first[0] == 0
    assert shortened(ran(command, counts, "--format", "csv")[1]) == shortened(first[1])
    for mine, theirs in zip(kind.estimates(od.load(counts)), kind.estimates(kind.of_columns(**design)), strict=True):
        assert (mine.value, mine.low, mine.high) == pytest.approx((theirs.value, theirs.low, theirs.high), nan_ok=True)
