"""Shards add up by label, from Python and from the command."""

import datetime
import json

import pandas as pd
import pyarrow as pa
import pytest
from storage.saved_examples import BITS, EXAMPLES, SCORES, SITES

import offdiag as od
from offdiag.cli.main import run

matrix, sweep, table = od.ConfusionMatrix.compute, od.ThresholdSweep.compute, od.ContingencyTable.compute

ROWS = ["a,a,b,0.1,1", "a,b,b,0.6,1", "b,b,a,0.7,2", "b,a,b,0.4,2", "b,b,b,0.9,1", "a,a,a,0.2,2", "b,b,a,0.6,1"]
COMMANDS = [
    ["report", "--by", "site"],
    ["report", "--multilabel"],
    ["clusters"],
    ["clusters", "--predicted", "predicted,other"],
    ["threshold", "--positive", "b", "--by", "site"],
    ["compare", "--predicted", "predicted,other"],
]


def findings(capsys, *arguments):
    assert run([*map(str, arguments), "--format", "json"]) == 0
    return {**json.loads(capsys.readouterr().out, parse_float=lambda text: round(float(text), 12)), "source": None}


@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
def test_merged_shards_report_like_the_whole(command, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, rows in {"whole": ROWS, "first": ROWS[:3], "second": ROWS[3:]}.items():
        (tmp_path / f"{name}.csv").write_text("\n".join(["actual,predicted,other,score,site", *rows]))
        found = findings(capsys, *command, f"{name}.csv", "--save", f"{name}.json")
        if name == "whole":
            whole = found
    assert findings(capsys, command[0], "first.json", "second.json") == whole
    assert run(["merge", "first.json", "second.json", "-o", "total.json"]) == 0
    assert findings(capsys, command[0], "total.json") == whole
    assert run(["merge", "first.json", "second.json"]) == 0
    assert "7 items" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("first", "second", "why"),
    [
        (matrix([0], [0]), table([0], [0]), "type"),
        (matrix([1], [1]), matrix(["1"], ["1"]), "text"),
        (matrix([0, 1], [0, 1], positive=0), matrix([0, 1], [0, 1], positive=1), "positive class"),
        (matrix([0], [0]), matrix([0], [0], weights=[2]), "weighted"),
        (matrix([0], [0]), matrix([0], [0], by=[2]), "by="),
        (matrix([0], [0], by={"sex": [1]}), matrix([0], [0], by={"age": [1]}), "grouped by"),
        (matrix(["a"], ["a"], labels=["a", "b"]), matrix(["a"], ["a"], labels=["b", "a"]), "orders"),
        (matrix(BITS, scores=SCORES, threshold=0.5), matrix(BITS, scores=SCORES, threshold=0.3), "threshold"),
        (matrix([0, 1], [0, 1], positive=0), matrix([0, 1], [0, 1]), "positive class"),
        (table([0], [0], within={"city": [1]}), table([0], [0], within={"year": [1]}), "blocks"),
        (*(od.MultilabelConfusion.compute([{"a"}], [{"a"}], labels=["a", x]) for x in "bc"), "column for 'b', 'c'"),
        (sweep(BITS, SCORES), sweep(BITS, SCORES, bins=5), "their bins"),
        (sweep(BITS, SCORES), sweep(BITS, SCORES, positive=0), "positive class"),
        (sweep(BITS, SCORES), sweep(BITS, SCORES, by=SITES), "by="),
        (table([0], [-1], noise=-1), table([0], [-1]), "noise="),
        (table([0], [-1], noise=-1), table([0], [-1], noise=9), "noise in some"),
        (table([0], [0]).pairs, table([0], [0]).pairs, "ContingencyTable"),
        (od.compare([0], {"a": [0], "b": [0]}), od.compare([0], {"a": [0], "c": [0]}), "models"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_shards_that_do_not_belong_together_are_refused(first, second, why, tmp_path):
    first.save(tmp_path / "first.json")
    second.save(tmp_path / "second.json")
    with pytest.raises(od.InputError, match=why):
        od.merge([tmp_path / "first.json", tmp_path / "second.json"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["merge", "a.json", "a.json"], "twice"),
        (["merge", "a.json", "-o", "a.json"], "is an input"),
        (["merge", "rows.csv"], "does not hold saved counts"),
        (["clusters", "a.json"], "offdiag report"),
        (["report", "a.json", "--ignore", "z"], "--ignore"),
        (["report", "a.json", "rows.csv"], "saved counts, not rows"),
        (["report", "rows.csv", "--save", "rows.csv"], "not overwritten"),
    ],
)
def test_the_command_says_what_is_wrong(arguments, message, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    EXAMPLES["matrix"]().save("a.json")
    (tmp_path / "rows.csv").write_text("actual,predicted\na,b\n")
    assert run(arguments) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("actual", ["abcab", "bbaab", "abbcb"])
def test_matrices_at_a_threshold_stay_two_classes(actual):
    scores, options = [0.1, 0.9, 0.6, 0.7, 0.2], {"threshold": 0.5, "positive": "b"}
    first, second, whole = (
        matrix(list(actual[rows]), scores=scores[rows], **options) for rows in (slice(2), slice(2, 5), slice(5))
    )
    assert first + second == whole


def test_examples_are_those_of_the_whole():
    total = matrix([0, 0], [1, 1], examples=["z", "c"]) + matrix([0, 0], [1, 1], examples=["a", "b"])
    assert total.report().to_dict() == matrix([0] * 4, [1] * 4, examples=list("zcab")).report().to_dict()


def test_an_empty_shard_is_neither_weighted_nor_not():
    assert od.merge([matrix([], []), matrix([0], [0], weights=[2])]).n == 2


def test_clusters_without_ids_of_their_own_are_not_added(tmp_path):
    first, second = (table(*[od.Clusters.from_members([items])] * 2) for items in (["a", "b"], ["c", "d"]))
    first.save(tmp_path / "first.json")
    with pytest.raises(od.InputError, match="members"):
        od.load(tmp_path / "first.json") + second


def test_groups_of_dates_and_of_cut_numbers_are_saved(tmp_path):
    day = datetime.date(2020, 1, 1)
    counted = matrix([0, 1], [0, 1], by={"day": pa.array([day, day]), "age": pd.Series(pd.cut([5, 15], [0, 10, 20]))})
    counted.save(tmp_path / "counts.json")
    assert list(od.load(tmp_path / "counts.json").groups) == [(day, "(0, 10]"), (day, "(10, 20]")]
