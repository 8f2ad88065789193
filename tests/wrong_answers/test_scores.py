"""Scores that are not what a metric takes them for."""

import math

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import log_softmax, softmax
from sklearn import metrics
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import offdiag as od

ACTUAL, LOGITS = [0, 0, 1, 1], np.array([[7, 5], [6, 4], [0, 2], [1, 3]])


def test_logits_need_a_scale_for_all_but_top_k(tmp_path):
    scores = od.ClassScores.compute(ACTUAL, LOGITS)
    for use in scores.report, lambda: scores.score("hand_till_auc"), lambda: scores.sweep(1):
        with pytest.raises(od.InputError, match="scale="):
            use()
    assert (scores.score("top_k_accuracy(k=1)"), scores.decide().accuracy) == (1, 1)
    od.ClassScores.compute(ACTUAL, LOGITS, scale="logit").save(tmp_path / "scores.json")
    assert od.load(tmp_path / "scores.json").score("roc_auc") == 1
    assert od.ClassScores.compute(ACTUAL, LOGITS, scale="raw").score("roc_auc") == 0
    with pytest.raises(od.InputError, match="no probabilities"):
        od.ClassScores.compute(ACTUAL, LOGITS, scale="probability")


def test_the_command_takes_the_scale(saved, refused, reported):
    path = saved("actual,s_0,s_1\n0,7,5\n0,6,4\n1,0,2\n1,1,3\n")
    assert "--scale logit" in refused("threshold", path, "--scores", "s_*")
    assert reported("threshold", path, "--scores", "s_*", "--scale", "logit")["metrics"]["hand_till_auc"]["value"] == 1


def test_logits_give_what_their_softmax_gives():
    random = np.random.default_rng(3)
    actual = random.integers(4, size=300)
    logits = random.normal(size=(300, 4)) + np.eye(4)[actual] + 5 * random.normal(size=(300, 1))
    chances, costs = softmax(logits, axis=1), {(a, p): 1 + a for a in range(4) for p in range(4) if a != p}
    found = od.ClassScores.compute(actual, logits, scale="logit")
    expected = [metrics.roc_auc_score(actual, chances, multi_class=how) for how in ("ovr", "ovo")]
    for scores in found, *(od.ClassScores.compute(actual, s) for s in (100 * chances, log_softmax(logits, axis=1))):
        assert [scores.score("macro_roc_auc"), scores.score("hand_till_auc")] == pytest.approx(expected)
    assert found.decisions(costs) == od.ClassScores.compute(actual, chances).decisions(costs)
    assert found.sweep(2).at(0.3).tp == ((chances[:, 2] >= 0.3) & (actual == 2)).sum()


def test_very_sure_logits_do_not_tie():
    assert od.ClassScores.compute([0, 1], [[0, 800], [0, 900]], scale="logit").score("macro_roc_auc") == 1


@pytest.mark.parametrize(
    "wrap", [lambda m: m, lambda m: make_pipeline(StandardScaler(), m), lambda m: GridSearchCV(m, {"C": [1]})]
)
def test_margins_between_pairs_of_classes_are_refused(wrap):
    x, y = load_iris(return_X_y=True)
    with pytest.raises(od.InputError, match="ovr"):
        od.scorer("macro_roc_auc")(wrap(SVC(decision_function_shape="ovo")).fit(x, y), x, y)
    assert od.scorer("macro_roc_auc")(wrap(SVC()).fit(x, y), x, y) > 0.95


@pytest.mark.parametrize("scores", [[2.5, 4.0], [-1.0, 0.5], [0.5, 1.01]])
def test_scores_outside_the_bins_are_refused(scores, saved, refused):
    for count in (
        lambda: od.ThresholdSweep.compute([0, 1], scores, bins=1000),
        lambda: od.ThresholdSweep.compute(data=pl.LazyFrame({"actual": [0, 1], "score": scores}), bins=1000),
        lambda: od.Accumulator(od.ThresholdSweep, bins=1000).update([0, 1], scores),
    ):
        with pytest.raises(od.InputError, match="outside 0 to 1"):
            count()
    assert "--bins" in refused("threshold", saved("actual,score\n0,{}\n1,{}\n".format(*scores)), "--bins", 1000)


def test_edges_and_rounding_are_fine(saved, reported):
    assert od.ThresholdSweep.compute([0, 1], [-1e-5, 1.00001], bins=10).score("roc_auc") == 1
    found = reported("threshold", saved("actual,score\n0,-3\n1,4\n"), "--bins", "-5,0,5")
    assert found["metrics"]["roc_auc"]["value"] == 1


@settings(derandomize=True, deadline=None, database=None, max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from([1, 3, 10, [0.5], [2.0]]), st.floats(-3, 3), st.booleans())
def test_the_interval_of_a_binned_metric_holds_the_exact_value(seed, bins, shift, weighted):
    random = np.random.default_rng(seed)
    actual = random.random(3000) < 0.3
    scores = 1 / (1 + np.exp(-random.normal(2 + shift * actual)))
    weights = random.random(3000) if weighted else None
    exact, binned = (od.ThresholdSweep.compute(actual, scores, bins=b, weights=weights) for b in (None, bins))
    for name in "roc_auc", "roc_auc(max_fpr=0.1)", "average_precision", "equal_error_rate", "ks":
        found = binned.interval(name)
        assert found.low <= exact.score(name) <= found.high, name


@pytest.mark.parametrize("label", [0, 1])
def test_one_class_gives_no_threshold(label, saved, ran):
    sweep = od.ThresholdSweep.compute([label] * 3, [0.2, 0.7, 1.0])
    for choose in sweep.best, lambda: sweep.best("accuracy"), lambda: sweep.cheapest(fp=1, fn=5):
        with pytest.raises(od.NoThresholdError, match="no item is actually"):
            choose()
    printed = ran("threshold", saved(f"actual,score\n{label},0.2\n{label},1\n"))[1]
    assert ("No threshold" in printed, "Use the threshold" in printed) == (True, False)


def test_an_error_without_a_cost_is_not_taken_as_free():
    matrix = od.ConfusionMatrix.compute(list("aab"), list("abb"))
    found = matrix.cost({("a", "b"): 1}).per_item
    assert (found.value, math.isnan(found.high), "no cost" in found.reason) == (1 / 3, True, True)
    assert matrix.cost({("a", "b"): 1, ("b", "a"): 100}).per_item.high > 1


def test_each_model_has_a_scale_of_its_own():
    random = np.random.default_rng(0)
    actual, logits = random.integers(3, size=100), random.normal(size=(100, 3))
    shares = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    models = od.compare(actual, {"p": shares, "log": np.log(shares), "percent": 100 * shares}, kind=od.ClassScores)
    assert len({model.score("hand_till_auc") for model in models.values()}) == 1
    for scale in ("logit", "raw"):
        with pytest.raises(od.InputError, match="no one scale"):
            od.compare(actual, {"p": shares, "z": logits}, kind=od.ClassScores, scale=scale)
