"""Every metric of scores against a computation that shares no code with it."""

import numpy as np
import pytest
from hypothesis import given
from kinds.scores.cases import every_matrix, repeatable, samples, simulated
from scipy.optimize import brentq
from scipy.stats import ks_2samp
from sklearn import metrics as sk

import offdiag as od


def roc(actual, scores, weights):
    return sk.roc_curve(actual, scores, sample_weight=weights, drop_intermediate=False)[:2]


def partial_area(actual, scores, weights):
    standardised = sk.roc_auc_score(actual, scores, sample_weight=weights, max_fpr=0.3)
    return 0.045 + (2 * standardised - 1) * (0.3 - 0.045)


def equal_error_rate(*sample):
    alarms, recall = roc(*sample)
    steps = np.arange(len(alarms))
    return np.interp(brentq(lambda x: np.interp(x, steps, alarms + recall) - 1, 0, steps[-1]), steps, alarms)


def ks(actual, scores, weights):
    times = 1 if weights is None else (4 * weights).astype(int)
    actual, scores = np.repeat(actual, times), np.repeat(scores, times)
    return ks_2samp(scores[actual == 0], scores[actual == 1], method="asymp").statistic


OF_CURVE = {
    "roc_auc": lambda t, s, w: sk.roc_auc_score(t, s, sample_weight=w),
    "roc_auc(max_fpr=0.3)": lambda t, s, w: sk.roc_auc_score(t, s, sample_weight=w, max_fpr=0.3),
    "partial_roc_area(max_fpr=0.3)": partial_area,
    "average_precision": lambda t, s, w: sk.average_precision_score(t, s, sample_weight=w),
    "equal_error_rate": equal_error_rate,
    "ks": ks,
}


def hand_till(actual, scores, weights):
    pairs = [(i, np.isin(actual, (i, j))) for i in range(4) for j in range(4) if i != j]
    mass = np.ones(len(actual)) if weights is None else weights
    return np.mean([sk.roc_auc_score(actual[two] == i, scores[two, i], sample_weight=mass[two]) for i, two in pairs])


def against_rest(reference, average):
    return lambda t, s, w: reference(np.eye(4)[t], s, average=average, sample_weight=w)


OF_CLASS_SCORES = {
    "top_k_accuracy(k=2)": lambda t, s, w: sk.top_k_accuracy_score(t, s, k=2, sample_weight=w),
    "hand_till_auc": hand_till,
    "macro_roc_auc": against_rest(sk.roc_auc_score, "macro"),
    "weighted_roc_auc": against_rest(sk.roc_auc_score, "weighted"),
    "macro_average_precision": against_rest(sk.average_precision_score, "macro"),
}


@pytest.mark.parametrize(
    ("takes", "references"), [("Curve", OF_CURVE), ("Ranks", OF_CLASS_SCORES), ("ClassCurves", OF_CLASS_SCORES)]
)
def test_every_metric_has_a_reference(takes, references):
    covered = {name.partition("(")[0] for name in references}
    assert {metric.name for metric in od.catalogue.values() if metric.takes == takes} <= covered


@repeatable
@given(samples())
def test_metrics_of_one_score(sample):
    sweep = od.ThresholdSweep.compute(*sample[:2], weights=sample[2])
    for name, reference in OF_CURVE.items():
        assert sweep.score(name) == pytest.approx(reference(*sample), abs=1e-9), name


def test_a_curve_longer_than_one_stretch():
    actual, scores = simulated(70_000)
    sweep = od.ThresholdSweep.compute(actual, scores)
    for name, reference in OF_CURVE.items():
        assert sweep.score(name) == pytest.approx(reference(actual, scores, None), abs=1e-9), name


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("name", OF_CLASS_SCORES)
def test_metrics_of_class_scores(name, weighted):
    random = np.random.default_rng(1)
    actual = random.choice(4, 90, p=[0.5, 0.25, 0.15, 0.1])
    scores, weights = random.normal(np.eye(4)[actual]), random.random(90) if weighted else None
    found = od.ClassScores.compute(actual, scores, weights=weights, scale="raw").interval(name)
    assert found.value == pytest.approx(OF_CLASS_SCORES[name](actual, scores, weights))
    assert found.low < found.value < found.high or "too biased" in found.reason


@repeatable
@given(samples())
def test_matrices_and_curves_at_every_threshold(sample):
    sweep = od.ThresholdSweep.compute(*sample[:2], weights=sample[2])
    thresholds, *counts = map(np.array, zip(*every_matrix(*sample), strict=True))
    tp, fp, fn, tn = counts
    assert sweep.thresholds.tolist() == thresholds.tolist()
    assert [tuple(sweep.at(t).counts()) for t in thresholds] == list(zip(*counts, strict=True))
    assert sweep.along("f1") == pytest.approx(2 * tp / (2 * tp + fp + fn))
    assert sweep.along("precision", undefined=1) == pytest.approx([1, *tp[1:] / (tp + fp)[1:]])
    recall, alarms = tp / (tp + fn), fp / (fp + tn)
    curves = {"roc": (alarms, recall), "det": (alarms, 1 - recall), "gain": ((tp + fp) / sum(counts), recall)}
    for kind, (x, y) in curves.items():
        np.testing.assert_allclose([sweep.curve(kind).x, sweep.curve(kind).y], [x, y], atol=1e-12)


def test_decision_curve():
    actual, scores = np.array([1, 1, 0, 1, 0]), np.array([0.9, 0.5, 0.5, 0.2, 0.1])
    curve = od.ThresholdSweep.compute(actual, scores).curve("decision")
    benefit = [np.where(actual, 1, -t / (1 - t))[scores >= t].sum() / 5 for t in curve.x]
    assert curve.y == pytest.approx(benefit)
    with pytest.raises(ValueError, match="probabilities"):
        od.ThresholdSweep.compute(actual, scores * 10).curve("decision")
