"""A model never gains by failing: not by leaving a class out, and not by giving no answer."""

import json
import math
import pickle

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

import offdiag as od

compute = od.ConfusionMatrix.compute
ACTUAL = np.repeat([0, 1, 2], [450, 450, 100])
BROKEN = np.append(ACTUAL[:900], [0, 1] * 50)


class Fixed:
    classes_ = np.arange(3)

    def predict(self, _):
        return BROKEN


def test_a_class_that_is_never_predicted_counts_as_the_worst():
    matrix = compute(ACTUAL, BROKEN, by=[1] * 1000)
    found = matrix.interval("macro_precision")
    assert found.low < found.value < found.high < 0.95
    assert "counts class 2 as 0" in found.reason
    by_group = matrix.groups.intervals("macro_precision")[1].value
    assert [found.value, by_group, od.scorer("macro_precision")(Fixed(), None, ACTUAL)] == pytest.approx([0.6] * 3)
    assert matrix.score("macro_false_discovery_rate") == pytest.approx(0.4)
    assert matrix.score("macro_precision", undefined=1) == pytest.approx(2.8 / 3)
    assert math.isnan(matrix.score("precision", label=2))
    assert not matrix.report(require="macro_precision>=0.85").passed


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1, max_size=12))
def test_precision_is_that_of_scikit_learn_with_zero_for_undefined(rows):
    actual, predicted = zip(*rows, strict=True)
    for average in "macro", "weighted":
        expected = metrics.precision_score(actual, predicted, average=average, zero_division=0)
        assert compute(actual, predicted).score("precision", average=average) == pytest.approx(expected)


def test_a_class_without_items_is_still_left_out():
    matrix = compute([0, 1], [0, 1], labels=[0, 1, 2])
    assert (matrix.score("macro_precision"), matrix.score("macro_recall")) == (1, 1)
    assert compute([0, 0], [1, 1]).score("macro_specificity") == 0


def test_an_infinite_worst_value_leaves_no_average():
    found = compute([0, 1, 2], [0, 0, 0]).interval("macro_negative_likelihood_ratio")
    assert (math.isnan(found.value), "infinity" in found.reason) == (True, True)


def test_nor_does_a_model_gain_by_giving_no_labels():
    tags = od.MultilabelConfusion.compute([{"a"}, {"b"}, set()], [{"a"}, set(), set()])
    assert (tags.score("macro_precision"), tags.score("samples_precision")) == (0.5, 0.5)


def test_a_gap_does_not_close_where_nothing_is_predicted():
    matrix = compute([1, 0] * 3, [1, 0, 1, 0, 0, 0], by=list("aabbcc"))
    for metric in "precision", "mcc":
        assert not matrix.report(require=f"{metric}.gap<=0.1").passed
    assert compute([1, 0, 1, 0, 0, 0], [1, 0, 1, 0, 0, 0], by=list("aabbcc")).report(require="recall.gap<=0.1").passed


TRUTH = [0, 1] * 50
FEW = [*TRUTH[:10], *[None] * 90]
SCORES = np.array(FEW, float)
SILENT = {
    "abstained": (lambda: compute(TRUTH, [9 if p is None else p for p in FEW], abstain=9), "accuracy"),
    "blank": (lambda: compute(TRUTH, FEW, missing="drop"), "accuracy"),
    "finished": (lambda: od.ConfusionMatrix.from_counts([[5, 0, 45], [0, 5, 45], [0] * 3], abstain=2), "accuracy"),
    "threshold": (lambda: compute(TRUTH, scores=SCORES, threshold=0.5, missing="drop"), "accuracy"),
    "sweep": (lambda: od.ThresholdSweep.compute(TRUTH, SCORES, missing="drop"), "roc_auc"),
    "class scores": (lambda: od.ClassScores.compute(TRUTH, {0: 1 - SCORES, 1: SCORES}, missing="drop"), "hand_till"),
    "clusters": (lambda: od.ContingencyTable.compute(TRUTH, FEW, missing="drop"), "ari"),
    "engine": (
        lambda: od.PairConfusionMatrix.compute("t", "p", data=pl.LazyFrame({"t": TRUTH, "p": FEW}), missing="drop"),
        "ari",
    ),
    "ranking": (lambda: od.compare_clusterings(TRUTH, {"a": TRUTH, "b": FEW}, missing="drop"), "ari"),
    "models": (lambda: od.compare(TRUTH, {"a": TRUTH, "b": FEW}, missing="drop"), "accuracy"),
    "abstaining models": (lambda: od.compare(TRUTH, {"a": TRUTH, "b": FEW}, abstain=""), "precision"),
    "scores": (lambda: od.compare(TRUTH, scores={"a": TRUTH, "b": SCORES}, missing="drop"), "roc_auc"),
    "labels": (
        lambda: od.MultilabelConfusion.compute(
            [{t} for t in TRUTH], [None if p is None else {p} for p in FEW], missing="drop"
        ),
        "micro_f1",
    ),
}


@pytest.mark.parametrize("name", SILENT)
def test_a_gate_cannot_hide_unanswered_items(name, tmp_path):
    make, metric = SILENT[name]
    make().save(tmp_path / "counts.json")
    for result in make(), od.load(tmp_path / "counts.json"):
        with pytest.raises(od.InputError, match="coverage>="):
            result.report(require=f"{metric}>=0.95")
        assert result.report(require=[f"{metric}>=0.95", "coverage>=0.1"]).passed
        assert result.report(require="coverage>=0.9").checks[0].value == pytest.approx(0.1)


def test_other_rows_that_are_set_aside_need_no_such_requirement():
    matrix = compute([0, 1, None, 9], [0, 1, None, 0], missing="drop", ignore=9, abstain=7)
    assert (matrix.report(require="accuracy>=1").passed, matrix.score("coverage")) == (True, 1)
    assert not od.compare(TRUTH, {"a": TRUTH, "b": FEW}, abstain="").report(require="accuracy>=0.95").passed


def test_the_command_refuses_such_a_gate(saved, refused, ran):
    arguments = (
        "report",
        saved("actual,predicted\n" + "a,?\n" * 9 + "a,a\n"),
        "--abstain",
        "?",
        "--require",
        "accuracy>=95%",
    )
    assert "coverage" in refused(*arguments)
    assert [ran(*arguments, "--require", f"coverage>={least}")[0] for least in (0.1, 0.5)] == [0, 1]


def test_a_group_without_answers_fails_and_does_not_vanish():
    matrix = compute(list("aabb"), list("a???"), abstain="?", by=list("xxyy"))
    assert (matrix.groups["x"].score("coverage"), matrix.groups["x"].set_aside.abstained) == (0.5, 1)
    for requirement in "accuracy.each>=0.5", "coverage.each>=0.2":
        check = matrix.report(require=[requirement, "coverage>=0"]).checks[0]
        assert (check.passed, "group y" in check.reason) == (False, True)


def test_coverage_goes_by_weight():
    actual, predicted, weights = list("abab"), list("a?ab"), [1, 100, 1, 1]
    matrix = compute(actual, predicted, weights=weights, abstain="?")
    models = od.compare(actual, {"new": predicted, "old": actual}, weights=weights, abstain="?")
    halves = [compute(actual[part], predicted[part], weights=weights[part], abstain="?") for part in np.s_[:2, 2:]]
    found = matrix.score("coverage"), sum(halves).score("coverage"), matrix.report().to_dict()["coverage"]
    assert [*found, models.coverage["new"]] == pytest.approx([3 / 103] * 4)
    assert "Coverage is 0.029" in " ".join(str(matrix.report()).split())


def test_the_interval_of_coverage_goes_by_subject():
    predicted, subjects = ["a"] * 300 + ["?"] * 100, np.arange(400) // 50
    rows, whole = (
        compute(["a"] * 400, predicted, abstain="?", cluster=c).interval("coverage") for c in (None, subjects)
    )
    assert whole.low < 0.5 < 0.7 < rows.low


def test_scores_are_plain_floats():
    matrix, sweep = compute([0, 0, 1], [0, 2, 1]), od.ThresholdSweep.compute([0, 1], [0.51, 0.52], bins=10)
    values = [
        matrix.score("macro_recall"),
        *matrix.per_class("recall").values(),
        sweep.score("roc_auc"),
        od.ContingencyTable.compute([0, 0], [0, 1]).score("pair_precision"),
        *od.MultilabelConfusion.compute([{"a"}], [{"b"}]).per_class("recall").values(),
    ]
    assert set(map(type, values)) == {float}
    assert b"offdiag" not in pickle.dumps(values)


DISJOINT = "actual,predicted\na,x\nb,y\n"


def test_a_warning_reaches_the_reader_of_every_format(saved, ran, tmp_path):
    path, warning = saved(DISJOINT), "No label occurs on both sides"
    for options in ["--format", "csv"], ["-o", tmp_path / "r.csv"], ["-o", tmp_path / "r.svg"]:
        status, _, errors = ran("report", path, *options)
        assert (status, warning in errors) == (0, True)
    assert warning in json.loads(ran("report", path, "--format", "json")[1])["warnings"][0]
    assert ran("report", saved("actual,predicted\na,a\nb,b\n"), "--format", "csv")[2] == ""


@pytest.mark.parametrize(
    ("command", "content", "warning"),
    [
        ("clusters", "actual,predicted\n1,-1\n2,-1\n", "--noise -1"),
        ("threshold", "actual,score\n1,0.1\n0,0.9\n", "below 0.5"),
        ("report", "Results\n\nactual,predicted\n1,1\n", "Skipped 1 line"),
    ],
)
def test_so_do_the_others(saved, ran, command, content, warning):
    assert warning in ran(command, saved(content), "--format", "csv")[2]


@pytest.mark.parametrize("requirement", ["f1>=0.9", "precision>=0.9", "youden_j>=0.9"])
def test_a_gate_sees_that_the_negatives_got_no_answer(requirement):
    actual, silent = [1] * 50 + [0] * 50, [1] * 50 + ["?"] * 49 + [0]
    actual, silent = ([str(label) for label in labels] for labels in (actual, silent))
    compared = od.compare(actual, {"a": silent, "b": actual}, abstain="?", positive="1")
    for result in (compared, compared.matrices["a"], compute(actual, silent, ignore="?", positive="1")):
        with pytest.raises(od.InputError, match="coverage"):
            result.report(require=requirement)
        assert not result.report(require=[requirement, "coverage>=0.9"]).passed


def test_an_ignored_0_or_1_is_not_implied_by_the_other():
    matrix = compute([0, 1, 1, 1], [0, 1, 1, 0], ignore=0)
    for each in (matrix, matrix + matrix):
        assert (each.labels, each.score("macro_f1", undefined=0)) == ((1, "(ignored)"), 0.8)
    assert compute([0, 1, 0, 0], [0, 1, 1, 1], ignore=1).positive is None


def test_an_ignored_class_with_scores_joins_no_mean():
    scores = od.ClassScores.compute(list("abz"), dict(zip("abz", 0.1 + 0.7 * np.eye(3), strict=True)), ignore="z")
    for each in (scores, scores + scores):
        assert [each.score(name, undefined=0) for name in ("macro_roc_auc", "hand_till_auc")] == [1, 1]


def test_a_chosen_threshold_does_not_pass_on_the_few_items_with_a_score():
    sweep = od.ThresholdSweep.compute([0, 1] * 20, [math.nan] * 30 + [0.1, 0.9] * 5, missing="drop")
    with pytest.raises(od.InputError, match="coverage"):
        sweep.best("f1", require="recall>=0.9").report()
    assert not sweep.best("f1", require=["recall>=0.9", "coverage>=0.9"]).report().passed
