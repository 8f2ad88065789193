"""NumPy's and Arrow's files, folders of Parquet, and fields inside JSON."""

import io
import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import feather

import offdiag as od

RANDOM = np.random.default_rng(0)
TRUE, SCORES = RANDOM.integers(3, size=50), RANDOM.dirichlet([1, 1, 1], 50)
GUESSED = SCORES.argmax(axis=1)
EXPECTED = od.ConfusionMatrix.compute(TRUE, GUESSED)
COLUMNS = {"label": TRUE, "pred": GUESSED}


def matrix(data, *columns, **options):
    return od.ConfusionMatrix.compute(*columns, data=data, **options)


@pytest.fixture
def array(tmp_path):
    def save(name, values):
        np.save(tmp_path / name, values)
        return tmp_path / f"{name}.npy"

    return save


@pytest.mark.parametrize("kind", ["u1", ">i4", "f2", "f4", "U3", "S3"])
def test_two_arrays(array, kind):
    assert matrix([array("a", TRUE.astype(kind)), array("b", GUESSED.astype(kind)[:, None])]) == EXPECTED


def test_an_array_of_class_scores_in_either_order(array):
    assert matrix([array("a", TRUE), array("b", SCORES)]) == EXPECTED
    assert matrix([array("a", TRUE), array("logits", SCORES)], scores="logits") == EXPECTED
    assert matrix([array("probs", np.asfortranarray(SCORES)), array("y_test", TRUE)]) == EXPECTED


def test_an_array_is_read_in_pieces(array, monkeypatch):
    monkeypatch.setattr("offdiag.sources.files.numpy_files._BYTES_AT_A_TIME", 64)
    assert matrix([array("a", TRUE), array("b", SCORES)]) == EXPECTED
    assert matrix(array("rows", pd.DataFrame(COLUMNS).to_records(index=False))) == EXPECTED


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_an_archive_of_arrays(tmp_path, reported, save):
    save(path := tmp_path / "run.npz", y_true=TRUE, y_pred=GUESSED, classes=["a", "b", "c"], seed=3, config={"a": 1})
    assert matrix(path) == EXPECTED
    assert "'classes', 'seed', 'config'" in reported("report", path)["warnings"][0]
    save(path, TRUE, GUESSED)
    assert matrix(path) == EXPECTED
    save(path, labels=TRUE, logits=SCORES)
    assert matrix(path) == EXPECTED
    save(path, y_true=TRUE, y_pred=GUESSED[1:])
    with pytest.raises(od.InputError, match="differ in length"):
        matrix(path)


class Trap:
    def __reduce__(self):
        return pytest.fail, ("it was unpickled",)


def test_nothing_is_unpickled(array, saved, refused, tmp_path):
    objects = np.array([Trap()] * 50)
    assert "unpickled" in refused("report", array("a", TRUE), array("b", objects))
    np.savez(tmp_path / "run.npz", y_true=TRUE, y_pred=objects)
    assert "unpickled" in refused("report", tmp_path / "run.npz")
    assert "pickle format" in refused("report", saved(pickle.dumps(objects), "run.pkl"))


def arrow_stream(path):
    with pa.ipc.new_stream(path, pa.table(COLUMNS).schema) as writer:
        writer.write_table(pa.table(COLUMNS), max_chunksize=7)


WRITERS = {
    "feather": lambda path: feather.write_feather(pa.table(COLUMNS), path, chunksize=7),
    "zstd": lambda path: feather.write_feather(pa.table(COLUMNS), path, compression="zstd"),
    "polars": lambda path: pl.DataFrame(COLUMNS).cast(pl.String).write_ipc(path),
    "categories": lambda path: pl.DataFrame(COLUMNS).cast(pl.String).cast(pl.Categorical).write_ipc(path),
    "stream": arrow_stream,
    "npz": lambda path: np.savez_compressed(path, **COLUMNS),
}


@pytest.mark.parametrize("name", WRITERS)
def test_whole_and_damaged_files(tmp_path, name):
    WRITERS[name](path := tmp_path / "rows.npz")
    assert matrix(path) == EXPECTED
    whole, random = path.read_bytes(), np.random.default_rng(0)
    for size in random.integers(8, len(whole) - 1, 25):
        with pytest.raises(od.InputError):
            matrix(od.File(io.BytesIO(whole[:size])))
    for place in random.integers(len(whole), size=40):
        try:
            found = matrix(od.File(io.BytesIO(whole[:place] + b"\x7f" + whole[place + 1 :])))
        except od.InputError:
            continue
        assert found.n == 50


def test_a_cut_off_array_is_refused(array, refused):
    path = array("b", GUESSED)
    path.write_bytes(path.read_bytes()[:-8])
    assert "cut off" in refused("report", array("a", TRUE), path)


@pytest.fixture
def folder(tmp_path):
    """As Spark writes one, below a folder that only looks like a key."""
    root = tmp_path / "label=7" / "run"
    parts = {"day=0/site=a%2Fb": slice(0), "day=01/site=a%2Fb": slice(20), "day=02/site=c": slice(20, 50)}
    for name, rows in parts.items():
        (root / name).mkdir(parents=True)
        pq.write_table(pa.table({key: values[rows] for key, values in COLUMNS.items()}), root / name / "part-0.parquet")
        (root / name / ".part-0.parquet.crc").write_bytes(b"crc")
    (root / "_SUCCESS").touch()
    return root


def test_a_folder_of_parquet(folder, reported, refused):
    assert (
        matrix(folder) == matrix(str(folder / "**" / "*.parquet")) == matrix(sorted(folder.glob("*/*/p*"))) == EXPECTED
    )
    groups = matrix(folder, by=["day", "site"]).groups
    assert {name: group.n for name, group in groups.items()} == {("01", "a/b"): 20, ("02", "c"): 30}
    assert matrix(str(folder / "day=02" / "*" / "*.parquet"), by="site").groups["c"].n == 30
    assert reported("report", folder)["n"] == 50
    assert "not overwritten" in refused("report", folder, "--save", next(folder.glob("*/*/p*")))


def test_a_folder_that_is_not_just_its_parts(folder, refused):
    (folder / "day=02" / "part-1.parquet").touch()
    assert "part-1.parquet" in refused("report", folder)
    (folder / "_delta_log").mkdir()
    assert "deleted rows" in refused("report", folder)


def test_parts_whose_types_differ(tmp_path):
    for name, weight in (("a", 1), ("b", 0.25)):
        pq.write_table(pa.table({"label": [0], "pred": [0], "w": [weight]}), tmp_path / f"{name}.parquet")
    assert matrix(tmp_path, weights="w").n == 1.25


def test_a_pattern_of_text_files(saved, tmp_path):
    for name in "ab":
        saved("label,pred\nx,y\n", f"{name}.csv")
    assert matrix(str(tmp_path / "*.csv")).n == 2


ORDER = ["low", "mid", "très haut", "unused"]
GRADES = {"label": np.array(ORDER)[2 - TRUE].tolist(), "pred": np.array(ORDER)[GUESSED].tolist()}


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(GRADES).astype(pd.CategoricalDtype(ORDER, ordered=True)),
        pd.DataFrame(GRADES).astype(pd.CategoricalDtype(ORDER)),
        pl.DataFrame(GRADES).cast(pl.Enum(ORDER)),
        pl.DataFrame(GRADES).cast(pl.Categorical),
    ],
)
def test_categories_are_kept_as_in_the_frame(tmp_path, frame):
    writers = (
        (frame.to_parquet, frame.to_feather)
        if isinstance(frame, pd.DataFrame)
        else (frame.write_parquet, frame.write_ipc)
    )
    for write in writers:
        write(tmp_path / "rows")
        found, expected = matrix(tmp_path / "rows"), matrix(frame)
        assert found == expected
        assert found._counted.classes == expected._counted.classes


def test_fields_inside_json(saved, reported):
    records = (
        {"gold": t, "text": "cut \ud83d", "output": {"label": p, "a/b": {"p": dict(enumerate(s))}}, "vector": s}
        for t, p, s in zip(TRUE.tolist(), GUESSED.tolist(), SCORES.tolist(), strict=True)
    )
    path = saved("".join(json.dumps(record) + "\n" for record in records), "rows.jsonl")
    assert (
        matrix(path, "gold", "output.label")
        == matrix(path, scores="output.a/b.p.*")
        == matrix(path, scores="vector")
        == EXPECTED
    )
    assert reported("report", path, "--predicted", "output.label")["n"] == 50


def test_an_object_is_no_label_and_half_characters_stay_apart(saved, refused):
    path = saved(
        '{"gold": "\\ud83d", "pred": {"x": "\\ud83e"}}\n{"gold": "\\ud83d\\ude00", "pred": "a"}\n', "rows.jsonl"
    )
    assert "'pred.x'" in refused("report", path)
    assert matrix(path, "gold", "pred.x", missing="drop").accuracy == 0
