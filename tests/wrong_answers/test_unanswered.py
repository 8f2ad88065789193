"""Rows without an answer are set aside, but still belong to their class and their stratum."""

import math

import numpy as np
import pandas as pd
import pytest

import offdiag as od

compute = od.ConfusionMatrix.compute
SILENCES = pytest.mark.parametrize(("silence", "option"), [("?", {"abstain": "?"}), (None, {}), ("?", {"ignore": "?"})])


@SILENCES
def test_a_judge_that_shuns_one_class_gives_the_true_rate(silence, option, tmp_path):
    actual = ["no"] * 100 + ["yes"] * 100 + [None] * 1000
    judged = ["no"] * 100 + ["yes", silence] * 50 + ["no"] * 500 + ["yes", silence] * 250
    whole = compute(actual, judged, missing="drop", **option)
    whole.save(path := tmp_path / "judge.json")
    parts = [compute(actual[start::2], judged[start::2], missing="drop", **option) for start in (0, 1)]
    for judge in (whole, od.load(path), od.merge(parts)):
        assert judge.true_prevalence().value == pytest.approx(0.5)
    assert whole.true_prevalence(flagged=250, of=1000) == whole.true_prevalence()
    renamed = whole.relabel({"yes": "bad", "no": "fine"}, positive="bad")
    assert renamed.true_prevalence().value == pytest.approx(0.5)


def test_so_does_one_whose_scores_are_blank():
    actual = ["a"] * 50 + ["b"] * 50 + ["yes"] * 100 + [None] * 1000
    scores = [0.1, np.nan] * 25 + [0.1] * 50 + [0.9, np.nan] * 50 + [0.1] * 600 + [0.9, np.nan] * 200
    judge = compute(actual, scores=scores, threshold=0.5, positive="yes", missing="drop")
    assert judge.true_prevalence().value == pytest.approx(0.4)
    assert {label: each.value for label, each in judge.totals().items()} == {"not yes": 100, "yes": 100}


@SILENCES
def test_a_judge_cannot_pass_by_refusing_the_unlabelled(silence, option):
    actual = ["no"] * 100 + ["yes"] * 100 + [None] * 1000
    judged = ["no"] * 95 + ["yes"] * 100 + ["no"] * 5 + ["yes"] * 60 + ["no"] * 40 + [silence] * 900
    judge = compute(actual, judged, missing="drop", **option)
    assert math.isnan(judge.true_prevalence().value)
    assert "unanswered" in judge.true_prevalence().reason
    assert not judge.report(true_prevalence=True, require=["true_prevalence.high<0.2", "coverage>=0"]).passed


def test_a_census_of_the_strata_is_a_plain_sample():
    rows = [("a", "a", "A")] * 10 + [("a", "b", "B"), ("x", "a", "B"), ("c", None, "B"), ("x", None, "B")] * 10
    frame, rules = pd.DataFrame(rows, columns=["actual", "predicted", "s"]), {"missing": "drop", "ignore": "x"}
    plain = compute(data=frame, **rules)
    census = compute(data=frame, strata="s", stratum_sizes={"A": 10, "B": 40}, **rules)
    assert census.scores("accuracy,coverage") == pytest.approx(plain.scores("accuracy,coverage"))
    assert plain.scores("accuracy,coverage") == pytest.approx({"accuracy": 1 / 2, "coverage": 2 / 3})
    sample = compute(data=frame, strata="s", stratum_sizes={"A": 100, "B": 100}, **rules)
    assert {label: each.value for label, each in sample.totals().items()} == pytest.approx({"a": 125, "b": 0, "c": 25})
    assert "estimated size" in str(sample.report())
