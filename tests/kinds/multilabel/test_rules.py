"""What is refused, what is set aside, and the command."""

import json

import numpy as np
import pytest

import offdiag as od
from offdiag.cli.main import run

compute = od.MultilabelConfusion.compute


@pytest.mark.parametrize(
    ("actual", "predicted", "message"),
    [
        ([[1, -1], [-1, 1]], [[-1, 1], [1, -1]], "must be 0 or 1"),
        (np.eye(2), np.eye(2) * 0.9, "threshold"),
        ([[1, 0, 0], [0, 1, 1]], [[0], [1, 2]], "the other side does not"),
        ([[1, 0, 0], [0, 1]], [[1, 0, 0], [0, 1]], "differ in length"),
        ([[2, 0, 0], [0, 1, 0]], [[2, 0, 0], [0, 1, 0]], "more than 0 and 1"),
        (np.eye(2), np.eye(3)[:2], "same columns"),
        ([["a"], ["b"]], [["a"]], "length"),
        ([["a"], None], [["a"], ["b"]], "missing"),
        ([["a", None]], [["a"]], "missing label"),
        ([[1]], [["1"]], "'1'"),
        ([1, 2], [1, 2], "ConfusionMatrix"),
        (["a|b"], ["a;b"], "delimiter"),
    ],
)
def test_refused(actual, predicted, message):
    with pytest.raises(ValueError, match=message):
        compute(actual, predicted)


def test_indicators_with_a_missing_row_stay_indicators():
    found = compute([[1, 0, 0], None, [0, 1, 1]], [[1, 0, 0], [0, 0, 1], [0, 1, 0]], missing="drop")
    assert (found.labels, found.n, found.set_aside.missing, found.score("micro_f1")) == ((0, 1, 2), 2, 1, 0.8)


def test_a_dropped_row_takes_its_labels_along():
    assert compute([["a"], None], [["a"], ["b"]], missing="drop").labels == ("a",)


def test_sets_of_0_and_1_are_labels():
    assert compute([{0, 1}, {0, 1}], [{0, 1}, {1}]).per_class("recall") == {0: 0.5, 1: 1}


def test_an_average_says_what_it_leaves_out():
    found = compute([["a"], []], [["a", "b"], []])
    assert "'b'" in found.interval("macro_recall").reason
    assert "1 item" in found.interval("samples_f1").reason
    with pytest.raises(ValueError, match="exact_match"):
        found.score("accuracy")


@pytest.fixture
def report(tmp_path, capsys):
    def on(text, *options):
        (tmp_path / "tags.csv").write_text(text)
        return run(["report", str(tmp_path / "tags.csv"), "--multilabel", *options]), *capsys.readouterr()

    return on


def test_the_command(report):
    status, out, _ = report("truth,pred\na/b,a\nb,c\n", "--delimiter", "/", "--format", "json")
    found = json.loads(out)
    assert (status, found["labels"], found["metrics"]["micro_f1"]["value"]) == (0, ["a", "b", "c"], 0.4)


def test_a_blank_is_no_labels_unless_lists_have_brackets(report):
    assert "1 blank cell was read as no labels" in report("truth,pred\na|b,a\nb,\n")[1]
    assert "3 items" in report("truth,pred\na|b,a\n,\nb,b\n")[1]
    status, _, err = report("truth,pred\n[1],[]\n[2],\n")
    assert status == 2
    assert "line 3" in err


def test_an_undeclared_label_is_located(report):
    status, _, err = report("truth,pred\na,a\na|b,a|c\n", "--labels", "a,b")
    assert status == 2
    assert "line 3" in err
