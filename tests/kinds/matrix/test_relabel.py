"""Relabelling equals counting again."""

import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import offdiag as od
from offdiag.cli.main import run

compute = od.ConfusionMatrix.compute
classes = st.sampled_from("abcd")
MATRIX = compute(list("aabbcc"), list("abbcca"))
MAPPING = {"a": "x", "b": "x", "c": "y"}


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.tuples(classes, classes, st.integers(1, 4)), min_size=1), st.tuples(*[st.sampled_from("abx")] * 4))
def test_equals_counting_again(rows, names):
    (*sides, weights), mapping = zip(*rows, strict=True), dict(zip("abcd", names, strict=True))
    found = compute(*sides, weights=weights).relabel(mapping)
    again = compute(*([mapping[label] for label in side] for side in sides), weights=weights)
    assert found == again
    assert found.interval("accuracy") == again.interval("accuracy")


@pytest.mark.parametrize(
    "mapping", [MAPPING.get, pd.Series(MAPPING), pd.DataFrame({"new": list("xxy"), "old": list("abc")})]
)
def test_forms(mapping):
    assert MATRIX.relabel(mapping) == MATRIX.relabel(MAPPING)


def test_the_positive_class_follows_its_name():
    found = compute([0, 1, 1], [0, 1, 0]).relabel({0: "spam", 1: "ham"})
    assert (found.positive, found.recall) == ("ham", 0.5)


def test_groups_and_unmapped_classes_stay():
    found = compute(list("abc"), list("bbc"), by=[1, 1, 2]).relabel({"a": "b"})
    assert (found.labels, found.groups[1].accuracy) == (("b", "c"), 1)


def test_merging_neighbouring_grades_keeps_their_order():
    grades = ["low", "mid", "high", "top"]
    assert compute(grades, grades[::-1], labels=grades).relabel({"top": "high"}).labels == ("low", "mid", "high")


@pytest.mark.parametrize(
    ("mapping", "message"),
    [({"z": "x"}, "None of the mapping's keys"), ({"a": None}, "no new name"), (["x", "y", "z"], "A mapping is")],
)
def test_refused(mapping, message):
    with pytest.raises(ValueError, match=message):
        MATRIX.relabel(mapping)


@pytest.mark.parametrize("header", ["old,new\n", ""])
def test_the_command(tmp_path, capsys, header):
    rows, names = tmp_path / "rows.csv", tmp_path / "names.csv"
    rows.write_text("truth,pred\n1,2\n2,3\n3,3\n")
    names.write_text(header + "1,mild\n2,mild\n3,severe\n")
    assert run(["report", str(rows), "--relabel", str(names), "--positive", "severe", "--format", "json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["labels"], found["metrics"]["precision"]["value"]) == (["mild", "severe"], 0.5)
