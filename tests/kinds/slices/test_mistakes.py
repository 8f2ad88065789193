"""The rows behind a cell or a slice."""

import io
import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

import offdiag as od
from offdiag.kinds.slices.conditions import as_typed

TEXT = """id,note,actual,predicted,p_cat,p_dog,age
007,=1+1,cat,Dog,0.4,0.6,30

008,"a, b",cat,cat,0.9,0.1,41
009,-5,cat,Dog,0.1,0.9,
010,x,dog,cat,0.7,0.3,-1e-05
011,y,dog,Dog,0.2,0.8,52
"""
FRAME = pd.read_csv(io.StringIO(TEXT.replace("Dog", "dog")), dtype={"id": str}).set_index(pd.Index(list("vwxyz")))


def ids(rows):
    return " ".join(id[-2:] for id in rows["id"])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "09 10 07"),
        ({"cell": ("cat", "dog")}, "09 07"),
        ({"cell": ("dog", "dog")}, "11"),
        ({"most": 1}, "09"),
        ({"scores": "p_dog"}, "09 10 07"),
        ({"scores": "age"}, "07 10 09"),
        ({"where": {"age": None}}, "09"),
        ({"where": {"age": (0, 31)}}, "07"),
        ({"where": ["age<30", "note=x"]}, "10"),
        ({"where": "age!="}, "10 07"),
        ({"where": "age>=99"}, ""),
        ({"ignore": "dog"}, "09 07"),
        ({"scores": "p_dog", "threshold": 0.85, "positive": "dog"}, "09 10 11"),
    ],
)
def test_files_and_frames(saved, tmp_path, options, expected):
    FRAME.to_parquet(tmp_path / "rows.parquet")
    for data in (saved(TEXT), FRAME, pl.from_pandas(FRAME), FRAME.to_dict("list"), tmp_path / "rows.parquet"):
        assert ids(od.mistakes(data=data, **options)) == expected


def test_a_frame_keeps_its_type_and_index():
    assert od.mistakes(data=FRAME).index.tolist() == list("xyv")
    assert isinstance(od.mistakes(data=pl.from_pandas(FRAME)), pl.DataFrame)
    assert isinstance(od.mistakes(data=FRAME, library="polars"), pl.DataFrame)
    assert ids(od.mistakes(data=FRAME.drop(columns="predicted"))) == "09 10 07"
    assert ids(od.mistakes(data=FRAME[["id", "actual", "predicted"]])) == "07 09 10"


def test_each_format(saved, tmp_path, ran):
    for name in ("a.csv", "a.jsonl", "a.parquet"):
        assert ran("mistakes", saved(TEXT), "-o", tmp_path / name)[0] == 0
    assert (tmp_path / "a.csv").read_text().splitlines()[1:] == [
        "009,-5,cat,Dog,0.1,0.9,",
        "010,x,dog,cat,0.7,0.3,-1e-05",
        "007,'=1+1,cat,Dog,0.4,0.6,30",
    ]
    records = list(map(json.loads, (tmp_path / "a.jsonl").read_text().splitlines()))
    assert records[0] == {
        "id": "009",
        "note": "-5",
        "actual": "cat",
        "predicted": "Dog",
        "p_cat": 0.1,
        "p_dog": 0.9,
        "age": None,
    }
    assert pl.read_parquet(tmp_path / "a.parquet").to_dicts() == records
    assert od.mistakes(data=FRAME, where="age>=99", to=tmp_path / "none.csv") == 0
    assert (tmp_path / "none.csv").read_text() == TEXT.partition("\n")[0] + "\n"


def test_long_files_joined_and_stacked(tmp_path):
    random, size = np.random.default_rng(0), 300_000
    frame = pd.DataFrame(
        {"id": np.arange(size), "actual": random.integers(3, size=size), "predicted": random.integers(3, size=size)}
    )
    parts = {
        "a": frame[:1000],
        "b": frame[1000:].iloc[:, ::-1],
        "t": frame[["id", "actual"]],
        "p": frame[["id", "predicted"]][::-1],
    }
    for name, part in parts.items():
        part.to_csv(tmp_path / f"{name}.csv", index=False)
    expected = frame[frame.actual != frame.predicted].to_numpy().tolist()
    od.mistakes(data=[tmp_path / "a.csv", tmp_path / "b.csv"], to=tmp_path / "out.parquet")
    assert pd.read_parquet(tmp_path / "out.parquet").to_numpy().tolist() == expected
    assert sorted(od.mistakes(data=[tmp_path / "t.csv", tmp_path / "p.csv"], id="id").to_numpy().tolist()) == expected


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--cell", "cat,owl"], "no class 'owl'"),
        (["--where", "note=z"], "has no value 'z'"),
        (["--where", "age>3"], "Cannot read the condition"),
        (["--where", "age<=3"], "Cannot read the condition"),
        (["--where", "note>=x"], "numbers or of times"),
        (["--where", "nope=1"], "no column 'nope'"),
        (["-o", "out.xlsx"], "Rows are written as"),
    ],
)
def test_what_is_refused(saved, refused, arguments, cause):
    assert cause in refused("mistakes", saved(TEXT), *arguments)


def test_the_input_is_not_overwritten(saved, refused):
    assert "is not overwritten" in refused("mistakes", file := saved(TEXT), "-o", file)
    assert file.read_text() == TEXT


@pytest.mark.parametrize("name", ["x", "age>=40", "ok!"])
@pytest.mark.parametrize(
    "values",
    [["1.1", "1.2", "2.5", "1.10"], [1, 2, 3, np.inf], np.float32([0.1, 0.2, 0.7, 0.3])],
    ids=["text", "inf", "float32"],
)
def test_a_slice_leads_to_its_own_rows(tmp_path, name, values):
    which, random = np.arange(2000) % 4, np.random.default_rng(0)
    frame = pd.DataFrame(
        {name: np.array(values)[which], "actual": 0, "predicted": 1 * (random.random(2000) < 0.05 + 0.6 * (which == 3))}
    )
    frame.to_csv(path := tmp_path / "rows.csv", index=False)
    for data in (frame, path):
        found = od.Slices.compute(data=data)[0]
        assert found.n == (1000 if np.inf in list(values) else 500)
        for where in (found.where, as_typed(name, found.where[name])):
            assert len(od.mistakes(data=data, where=where)) == found.estimate.numerator
