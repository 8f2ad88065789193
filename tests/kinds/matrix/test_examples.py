"""Worked examples, and small inputs that are easy to get wrong."""

import math
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics

import offdiag as od

compute, from_counts = od.ConfusionMatrix.compute, od.ConfusionMatrix.from_counts
EXAMPLES = Path(__file__).parents[3] / "examples"


def test_165_patients():
    cm = from_counts([[50, 10], [5, 100]], labels=["no", "yes"])
    assert (cm.positive, cm.n, cm.tn, cm.fp, cm.fn, cm.tp) == ("yes", 165, 50, 10, 5, 100)
    assert (cm.recall, cm.specificity, cm.false_positive_rate) == (100 / 105, 50 / 60, 10 / 60)
    assert (cm.accuracy, cm.error_rate, cm.precision, cm.prevalence) == (150 / 165, 15 / 165, 100 / 110, 105 / 165)
    assert cm == compute(data=EXAMPLES / "patients.csv", counts="count")
    assert cm == from_counts([[50, 5], [10, 100]], labels=["no", "yes"], rows="predicted")


def test_five_items():
    cm = compute([0, 1, 2, 2, 2], [0, 0, 2, 2, 1])
    assert (cm.accuracy, cm.score("recall", label=0), cm.score("precision[0]")) == (3 / 5, 1, 1 / 2)
    assert cm.counts(2) == (2, 0, 1, 2)


def test_digits():
    cm = compute(data=EXAMPLES / "digits.csv")
    recalls = cm.per_class("recall")
    assert cm.top_confusions(1) == [(3, 8, 5)]
    assert (cm.to_array()[8, 3], min(recalls, key=recalls.get)) == (0, 3)


@pytest.mark.parametrize("weighted", [False, True])
def test_against_scikit_learn(weighted):
    random = np.random.default_rng(0)
    t, p = random.integers(4, size=(2, 200))
    w = random.random(200) if weighted else None
    cm = compute(t, p, weights=w)
    for ours, theirs in [(None, None), ("actual", "true"), ("predicted", "pred"), ("all", "all")]:
        assert cm.to_array(ours) == pytest.approx(metrics.confusion_matrix(t, p, sample_weight=w, normalize=theirs))
    for average in ("macro", "micro", "weighted"):
        expected = metrics.precision_recall_fscore_support(t, p, beta=2, average=average, sample_weight=w)[:3]
        found = [cm.score(name, average=average) for name in ("precision", "recall", "f_beta(2)")]
        assert found == pytest.approx(expected)
    for label, (tn, fp, fn, tp) in enumerate(metrics.multilabel_confusion_matrix(t, p, sample_weight=w).reshape(-1, 4)):
        assert cm.counts(label) == pytest.approx((tp, fp, fn, tn))


def test_large_counts_do_not_overflow():
    sizes = [75_000, 25_000, 25_000, 75_000]
    cm = compute(np.repeat([0, 0, 1, 1], sizes), np.repeat([0, 1, 0, 1], sizes))
    assert (cm.score("mcc"), cm.score("kappa")) == pytest.approx((0.5, 0.5))
    assert from_counts(np.array([[3, 1], [1, 3]]) * 10**18).score("mcc") == pytest.approx(0.5)


def test_narrow_weights_and_labels():
    cm = compute([1] * 5 + [0], [1] * 5 + [0], weights=np.array([2**24, 1, 1, 1, 1, 1], np.float32))
    assert (cm.tp, cm.tn) == (16777220, 1)
    cm = compute(np.array([0, 19, 19, 200], np.uint8), np.array([0, 19, 200, 200], np.uint8))
    assert cm.to_array().tolist() == [[1, 0, 0], [0, 1, 1], [0, 0, 1]]


def test_an_empty_cell_is_exactly_zero():
    assert compute([0, 1, 1], [1, 0, 1], weights=[0.1, 0.3, 0.3]).tn == 0


@pytest.mark.parametrize("name", ["f1", "mcc", "kappa"])
def test_one_class_is_undefined_with_a_reason(name):
    cm = compute([0, 0, 0], [0, 0, 0])
    assert cm.to_array().tolist() == [[3, 0], [0, 0]]
    assert math.isnan(cm.score(name))
    assert cm.interval(name).reason
    assert cm.score(name, undefined=np.int64(0)) == 0


def test_an_average_says_what_it_leaves_out():
    cm = compute([0, 0, 1], [0, 2, 1])
    assert (cm.labels, cm.score("macro_recall"), cm.score("macro_recall", undefined=0)) == ((0, 1, 2), 3 / 4, 1 / 2)
    assert "leaves out class 2" in cm.interval("macro_recall").reason


def test_f1_without_precision():
    cm = compute([1, 1, 0], [0, 0, 0])
    assert cm.f1 == 0
    assert math.isnan(cm.precision)


def test_memory_follows_the_occupied_cells():
    labels = np.arange(50_000)
    compute([0, 1], [0, 1]).score("mcc")  # what is imported late is not the matrix's memory
    tracemalloc.start()
    try:
        cm = compute(labels, labels)
        assert (cm.score("mcc"), cm.score("kappa")) == pytest.approx((1, 1))
        assert tracemalloc.get_traced_memory()[1] < 40e6
    finally:
        tracemalloc.stop()
    with pytest.raises(od.InputError, match="past the limit of 10,000"):
        cm.to_array()


def test_empty_input():
    cm = compute([], [])
    assert (cm.n, cm.tp, cm.labels, cm.to_array().shape) == (0, 0, (), (0, 0))
    assert math.isnan(cm.accuracy)
    assert math.isnan(cm.f1)
    assert cm.interval("error_count").reason
