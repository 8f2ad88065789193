"""Files paired by id, and display names matched by key."""

import pytest
from sources.files.samples import HEADER, as_lines, as_parquet, cells, printed_cells

import offdiag as od

TRUTH = "id,actual\n1,a\n2,b\n3,b\n"
CELLS = {("a", "a"): 1, ("b", "b"): 1, ("b", "a"): 1}


@pytest.mark.parametrize(
    "predictions",
    [
        "id,predicted\n3,a\n1,a\n2,b\n",
        "Predicted;ID\r\na;3.0\n\n;\na; 1\nb;2\n",
        as_parquet({"id": [3.0, 1.0, 2.0], "predicted": ["a", "a", "b"]}),
        as_lines({"id": id, "predicted": label} for id, label in [(3, "a"), (1, "a"), (2, "b")]),
    ],
    ids=["clean", "untidy", "Parquet", "JSON Lines"],
)
def test_rows_are_paired_by_id(saved, reported, predictions):
    assert printed_cells(reported("report", saved(TRUTH), saved(predictions, "guesses"), "--id", "id")) == CELLS


def test_a_name_that_both_files_use(saved):
    paths = [saved("id,label\n1,a\n2,b\n3,b\n", "truth.csv"), saved("id,label\n3,a\n1,a\n2,b\n", "run.csv")]
    assert cells(paths, id="id") == CELLS
    assert cells(paths, id="id", actual="truth:label", predicted="run:label") == CELLS


def test_long_ids_are_not_rounded(saved):
    ids = 2**53, 2**53 + 1
    paths = [saved("id,actual\n{},a\n{},b\n".format(*ids)), saved("id,pred\n{1},b\n{0},a\n".format(*ids), "p.csv")]
    assert cells(paths, id="id") == {("a", "a"): 1, ("b", "b"): 1}


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("1,a\n2,b\n3,b\n3,a\n", "p.csv repeats 1 id, such as '3'"),
        ("1,a\n", "p.csv lacks 2 ids found elsewhere, such as '2'"),
        ("1,a\n2,b\n3,b\n4,a\n", "data.csv lacks 1 id found elsewhere, such as '4'"),
        ("1,a\n2,b\n3,b\n,a\n", "no id, first at line 5 of p.csv"),
        ("1,a\n2,b,c\n3,b\n", "In p.csv, line 3 has 3 fields"),
        ("1,a\n2,\n3,b\n", "first at the id '2'"),
    ],
)
def test_no_row_is_dropped_or_doubled(saved, refused, rows, cause):
    assert cause in refused("report", saved(TRUTH), saved("id,predicted\n" + rows, "p.csv"), "--id", "id")


@pytest.mark.parametrize(
    "names",
    ["id,name\n2,owl\n9,elk\n1,fox\n", "Name;ID\nowl;2.0\nfox;1\n", "2,owl\n1,fox\n", '{"2": "owl", "1": "fox"}'],
)
def test_names_are_matched_by_key(saved, names):
    matrix = od.ConfusionMatrix.compute(data=saved(HEADER + "1,2\n1,1\n2,2\n"))
    assert matrix.report(names=saved(names, "names")).render("text") == str(matrix.report(names={1: "fox", 2: "owl"}))


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ("fox\nowl\n", "never by position"),
        ("id,name\n1,fox\n1,owl\n", "more than one name"),
        ("id,name\n7,fox\n", "None of the ids"),
    ],
)
def test_names_that_cannot_be_matched(saved, refused, names, cause):
    assert cause in refused("report", saved(HEADER + "1,2\n"), "--names", saved(names, "names.csv"))
