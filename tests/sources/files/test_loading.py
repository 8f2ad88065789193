"""Whole columns of scores, row by row."""

import numpy as np
import pytest
from sources.files.samples import as_lines, as_parquet

import offdiag as od
from offdiag.sources.opening import opened
from offdiag.sources.source import Numbers


def load(data, **options):
    with opened(data) as chooser:
        raw = chooser.source.count({"actual": "actual", "score": Numbers("s")}, ["actual"], **options)
        scores = raw.tally.values["score"].numbers
        where = raw.locate("score", [None]) if np.isnan(scores).any() else None
    key = raw.tally.keys["actual"]
    return key.levels[key.codes].tolist(), scores.tolist(), raw.tally, where


@pytest.mark.parametrize(
    "content",
    [
        "actual,s\n1,0.25\n0,-inf\n1.0,1e3\n",
        "actual;s\n\n1;0,25\n;\n0;-Inf\r\n1,0;1.000,0\n",
        as_parquet({"actual": [1, 0, 1], "s": [0.25, -np.inf, 1000]}),
        as_lines([{"actual": 1, "s": 0.25}, {"actual": 0, "s": -np.inf}, {"actual": 1, "s": "1000"}]),
    ],
    ids=["clean", "untidy", "Parquet", "JSON Lines"],
)
def test_rows_keep_their_order(saved, content):
    assert load(saved(content))[:2] == ([1, 0, 1], [0.25, -np.inf, 1000])


def test_scores_keep_every_bit(saved):
    scores = np.random.default_rng(0).random(2000).tolist()
    labels, found, _, _ = load(saved("actual,s\n" + "".join(f"{n % 300},{s!r}\n" for n, s in enumerate(scores))))
    assert (labels, found) == ([n % 300 for n in range(2000)], scores)


def test_several_files_each_with_its_notation(saved):
    paths = [saved("actual,s\na,0.5\n"), saved("s;actual\n0,75;b\n0,1;a\n", "2.csv")]
    assert load(paths)[:2] == (["a", "b", "a"], [0.5, 0.75, 0.1])


def test_a_join_keeps_each_score_with_its_label(saved):
    paths = [saved("id,actual\n1,a\n2,b\n"), saved("id;s\n2;0,2\n1;0,1\n", "2.csv")]
    labels, scores, _, _ = load(od.File(paths, id="id"))
    assert dict(zip(labels, scores, strict=True)) == {"a": 0.1, "b": 0.2}


def test_weights_and_counts_come_row_by_row(saved):
    _, _, loaded, _ = load(saved("actual;s;w;n\na;1;0,5;3\nb;2;2;0\na;3;1;3,0\n"), weights="w", counts="n")
    assert (loaded.weights.tolist(), loaded.items.tolist()) == ([1.5, 0, 3], [3, 0, 3])


@pytest.mark.parametrize(("word", "na"), [("", None), ("NA", None), ("nan", None), ("-999", "-999"), ("-9.0", "-9")])
def test_a_missing_score_is_nan_and_is_located(saved, word, na):
    labels, scores, _, where = load(od.File(saved(f"actual,s\n,0.5\nb,{word}\n"), na=na))
    assert (labels, np.isnan(scores).tolist(), where) == ([None, "b"], [False, True], "line 3 of data.csv")


@pytest.mark.parametrize("word", ["high", "50%", "0.5.1"])
def test_a_score_that_is_no_number_is_an_error(saved, word):
    with pytest.raises(od.InputError, match="first at line 3"):
        load(saved(f"actual,s\na,0.5\nb,{word}\n"))
