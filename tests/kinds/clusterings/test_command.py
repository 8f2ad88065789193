"""`offdiag clusters`."""

import json
from pathlib import Path

import pandas as pd
import pytest
from kinds.clusterings.oracles import close, compute

from offdiag.cli.main import run

TABLE = """id,site,actual,predicted,other,w
a,x,1,7,-1,2
b,x,1,7,-1,1
c,x,2,7,,1
d,y,1,8,3,3
e,y,1,8,3,1
f,y,2,9,,1
"""
TRUE, PREDICTED = [1, 1, 2, 1, 1, 2], [7, 7, 7, 8, 8, 9]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.csv").write_text(TABLE)
    Path("true.txt").write_text("a b d e\nc f\n")
    Path("pairs.csv").write_text("left,right\na,b\nb,c\nd,e\n")


@pytest.fixture
def data(capsys):
    def of(line):
        assert run(["clusters", *("" if word == "''" else word for word in line.split()), "--format", "json"]) == 0
        return json.loads(capsys.readouterr().out)

    return of


def test_the_text_names_the_columns(capsys):
    assert run(["clusters", "t.csv"]) == 0
    out, err = capsys.readouterr()
    assert 'actual = "actual", predicted = "predicted"' in out
    assert not err


@pytest.mark.parametrize(
    ("line", "predicted", "options"),
    [
        ("t.csv", PREDICTED, {}),
        ("t.csv --within site", PREDICTED, {"within": list("xxxyyy")}),
        ("t.csv --weight w", PREDICTED, {"weights": [2, 1, 1, 3, 1, 1]}),
        ("t.csv --count w", PREDICTED, {"counts": [2, 1, 1, 3, 1, 1]}),
        ("t.csv --predicted other --noise -1 --noise ''", [0, 1, 2, 3, 3, 4], {}),
        ("t.csv --predicted other --missing drop", [0, 0, None, 3, 3, None], {"missing": "drop"}),
        ("t.csv --id id --predicted-pairs pairs.csv", PREDICTED, {}),
        ("t.csv --id id --actual-members true.txt", PREDICTED, {}),
        ("--actual-members true.txt --predicted-pairs pairs.csv", PREDICTED, {}),
    ],
)
def test_the_command_equals_the_library(data, line, predicted, options):
    found, table = data(line), compute(TRUE, predicted, **options)
    assert found["pairs"] == table.report().to_dict()["pairs"]
    assert found["metrics"]["bcubed_f1"]["value"] == close(table.score("bcubed_f1"))


def test_parquet_and_joined_files(data):
    frame = pd.read_csv("t.csv")
    frame[["id", "actual"]].to_parquet("true.parquet")
    frame[["id", "predicted"]][::-1].to_csv("predicted.csv", index=False)
    assert data("true.parquet predicted.csv --id id")["pairs"] == data("t.csv")["pairs"]


def test_several_predictions_are_ranked(data):
    found = data("t.csv --predicted predicted,other --noise=-1, --within site --by site")
    assert [model["model"] for model in found["models"]] == ["other", "predicted"]
    assert list(found["baselines"]) == ["singletons", "one_per_block"]
    assert len(found["models"][0]["groups"]) == 2


def test_match_reports_a_confusion_matrix(data):
    assert data("t.csv --match")["metrics"]["accuracy"]["value"] == 0.5


@pytest.mark.parametrize(("requirement", "status"), [("pair_precision>=0.5", 0), ("pair_precision>0.5", 1)])
def test_require_sets_the_exit_status(requirement, status):
    assert run(["clusters", "t.csv", "--require", requirement]) == status


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("t.csv --predicted other", "--noise ''"),
        ("t.csv --predicted nope", "nope"),
        ("t.csv --metrics recall", "pair_recall"),
        ("t.csv --predicted-pairs pairs.csv", "--id"),
        ("t.csv --actual actual --actual-members true.txt", "only one"),
        ("t.csv --predicted predicted,site --match", "--match"),
        ("--actual-members true.txt --predicted-pairs t.csv", "two columns"),
        ("--actual-members true.txt --predicted-pairs pairs.csv -o pairs.csv", "not overwritten"),
    ],
)
def test_bad_input_gets_one_message(capsys, line, message):
    assert run(["clusters", *line.split()]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert message in err
