"""Each limit that the manual states is refused with its figure, before the work that it guards against."""

import io
import time

import numpy as np
import pytest
from scipy import sparse
from sources.files.samples import FORMATS, HEADER, zstd

import offdiag as od
from offdiag.sources.files import json_tables, workbook
from offdiag.storage import document

Matrix = od.ConfusionMatrix
OVER_A_MILLION = 1_000_001


def stream(content):
    return od.File(io.BytesIO(content.encode() if isinstance(content, str) else content))


def read(content):
    return Matrix.compute(data=stream(content))


def diagonal(kind, classes):
    return kind.compute(np.arange(classes), np.arange(classes))


def columns(count):
    return ",".join(f"c{place}" for place in range(count)) + "\n" + "1," * (count - 1) + "1\n"


def far_apart_cells():
    import openpyxl

    book, saved = openpyxl.load_workbook(io.BytesIO(FORMATS["data.xlsx"])), io.BytesIO()
    book.active["ZZ100000"] = 1
    book.save(saved)
    return read(saved.getvalue())


def many_substitutions():
    half = np.arange(30_000) < 15_000
    return od.MultilabelConfusion.compute(sparse.csr_array([half]), sparse.csr_array([~half])).substitutions()


def uneven_edges():
    import polars as pl

    frame = pl.LazyFrame({"actual": [0, 1], "score": [0.2, 0.7]})
    return od.ThresholdSweep.compute("actual", "score", data=frame, bins=np.linspace(0, 1, 101) ** 2)


def large_count_in_an_engine():
    import polars as pl

    return Matrix.compute(data=pl.LazyFrame({"actual": [0], "predicted": [0], "k": [2**31 + 1]}), counts="k")


LIMITS = {
    "classes": (lambda: diagonal(Matrix, OVER_A_MILLION), "1,000,000"),
    "classes in a file": (lambda: read(HEADER + "".join(f"{i},0\n" for i in range(OVER_A_MILLION))), "1,000,000"),
    "matched classes": (lambda: diagonal(od.ContingencyTable, OVER_A_MILLION).match(), "1,000,000"),
    "dense matrix": (lambda: diagonal(Matrix, 10_001).to_array(), "10,000"),
    "dense table": (lambda: diagonal(od.ContingencyTable, 10_001).to_array(), "100,000,000"),
    "items": (lambda: Matrix.from_counts([[2**62, 0], [0, 2**62]]), "2.{1,2}63|9,223"),
    "large weight": (lambda: Matrix.compute([0, 1], [0, 1], weights=[1e61, 1]), r"1e\+?60"),
    "small weight": (lambda: Matrix.compute([0, 1], [0, 1], weights=[1e-61, 1e-62]), "1e-60"),
    "models": (lambda: od.compare([0, 1], {f"m{i}": [0, 1] for i in range(51)}), "50 models"),
    "levels": (
        lambda: Matrix.compute(["c0"], ["c0"]).report(parents={f"c{i}": f"c{i + 1}" for i in range(101)}),
        "100 levels",
    ),
    "substitutions": (many_substitutions, "200,000,000"),
    "costs": (lambda: diagonal(Matrix, 5_001).report(costs={(0, 1): 1}), "5,000"),
    "bins": (lambda: od.ThresholdSweep.compute([0, 1], [0.1, 0.9], bins=10**7 + 1), "10,000,000"),
    "edges in an engine": (uneven_edges, "100 edges"),
    "count in an engine": (large_count_in_an_engine, "2,147,483,648"),
    "classes in a picture": (lambda: diagonal(Matrix, 3).plot(most=101), "100"),
    "header's place": (lambda: read("".join(f"note {i}\n" for i in range(31)) + HEADER + "a,a\n"), "column|line"),
    "columns": (lambda: read(columns(20_001)), "20,000"),
    "line": (lambda: read(HEADER + "a," + "b" * 2_000_001 + "\n"), "2,000,000"),
    "finished matrix": (lambda: Matrix.from_counts(stream(columns(5_010))), "5,000"),
    "tables": (lambda: Matrix.from_tables(stream("TP,FP,FN,TN\n" + "1,2,3,4\n" * 100_001)), "100,000"),
    "JSON record": (lambda: read('{"actual":1,"predicted":1}\n' * 3 + f'{{"actual":"{"a" * (70 << 20)}"}}\n'), "16 MB"),
    "sheet": (far_apart_cells, "50,000,000"),
    "archive": (lambda: read(zstd.compress(b"a" * (64 << 20))), "20,000 times"),
}


@pytest.mark.parametrize("limit", LIMITS)
def test_past_a_limit(limit):
    attempt, figure = LIMITS[limit]
    started = time.process_time()
    with pytest.raises(od.InputError, match=figure):
        attempt()
    assert time.process_time() - started < 30


def test_a_saved_file_past_4_gb_is_not_read(tmp_path):
    path = tmp_path / "counts.json"
    diagonal(Matrix, 2).save(path)
    with path.open("ab") as grown:
        grown.truncate(document.LARGEST_FILE + 1)  # a hole, which takes no room
    with pytest.raises(od.InputError, match="4 GB"):
        od.load(path)


@pytest.mark.parametrize(
    ("module", "limit", "name", "message"),
    [
        (json_tables, "LARGEST_DOCUMENT", "object.json", "JSON Lines"),
        (workbook, "MOST_UNPACKED_BYTES", "data.xlsx", "unpacks"),
    ],
)
def test_limits_too_large_to_reach_here(monkeypatch, module, limit, name, message):
    monkeypatch.setattr(module, limit, 100)
    with pytest.raises(od.InputError, match=message):
        read(FORMATS[name])


@pytest.mark.parametrize("counts", [[1, 1], [10**12, 10**12]])
def test_clusterings_outside_the_range_of_intervals_say_so(counts):
    assert "from 3 to" in od.ContingencyTable.compute([0, 1], [0, 1], counts=counts).interval("ari").reason
