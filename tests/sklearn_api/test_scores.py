"""The functions of scores agree with scikit-learn in value, type, warnings and errors."""

import itertools

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sklearn import metrics
from sklearn_api.differential import (
    ALPHABETS,
    COLUMNS,
    agree,
    assert_same_outcome,
    examples,
    lists_of,
    outcome,
    weights,
)

import offdiag.sklearn as ours

AVERAGES = st.sampled_from(["macro", "micro", "weighted", "samples", None])
SCORES = [[0.1, 0.5, 0.9, -3.0, 0.0, 1e300], [1, 2, 3, -7], [2**62, 2**62 + 1, 0]]


@st.composite
def scored(draw, alphabets=ALPHABETS):
    alphabet, size = draw(st.sampled_from(alphabets))[:2], draw(st.integers(1, 12))
    actual = draw(st.sampled_from(COLUMNS))(draw(lists_of(alphabet, size)))
    scores = draw(st.sampled_from(COLUMNS[:5]))(draw(lists_of(draw(st.sampled_from(SCORES)), size)))
    return actual, scores, draw(weights(size)), draw(st.sampled_from([None, *alphabet]))


@st.composite
def score_tables(draw, width=3):
    size = draw(st.integers(3, 10))
    table = np.array(draw(lists_of([1, 2, 3], size * width)), float).reshape(size, width)
    return table / table.sum(axis=1, keepdims=True), draw(weights(size))


@pytest.mark.parametrize("name", ["confusion_matrix_at_thresholds", "roc_curve", "precision_recall_curve", "det_curve"])
@examples
@given(scored(), st.booleans())
def test_curves(name, case, drop):
    actual, scores, weights, positive = case
    if name == "det_curve" and weights is not None:  # a class without weight warns only here
        assume(all(weights))
    options = {"drop_intermediate": drop} if "curve" in name else {}
    agree(name, actual, scores, pos_label=positive, sample_weight=weights, **options)


@examples
@given(scored(), st.sampled_from([None, 1, 0.3]))
def test_binary_areas(case, max_fpr):
    actual, scores, weights, positive = case
    agree("average_precision_score", actual, scores, sample_weight=weights, pos_label=positive or 1)
    assume(weights is None or (any(weights) if max_fpr is None else all(weights)))
    agree("roc_auc_score", actual, scores, sample_weight=weights, max_fpr=max_fpr)


@examples
@given(score_tables(), AVERAGES, st.sampled_from(["ovr", "ovo", "raise"]), st.data())
def test_multiclass_areas(table, average, multi_class, data):
    scores, weights = table
    assume(weights is None or any(weights))  # always an error here, and only sometimes there
    actual = ["a", "c", *data.draw(lists_of(["a", "b", "c"], len(scores) - 2))]
    labels = data.draw(st.sampled_from([None, ["a", "b", "c"], ["c", "b", "a"]]))
    agree(
        "roc_auc_score", actual, scores, average=average, multi_class=multi_class, labels=labels, sample_weight=weights
    )
    agree("average_precision_score", actual, scores, average=average, sample_weight=weights)


@pytest.mark.parametrize("name", ["roc_auc_score", "average_precision_score"])
@examples
@given(score_tables(), AVERAGES, st.data())
def test_multilabel_areas(name, table, average, data):
    scores, weights = table
    assume(weights is None or any(weights))
    actual = np.reshape(data.draw(lists_of([0, 1], scores.size)), scores.shape)
    agree(name, actual, scores, average=average, sample_weight=weights)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("accuracy_score", None),
        ("accuracy_score", {"normalize": False}),
        ("hamming_loss", None),
        ("balanced_accuracy_score", None),
        ("recall_score", {"zero_division": 1}),
        ("precision_score", {"pos_label": 0}),
        ("fbeta_score", {"beta": 2}),
        ("f1_score", {"average": "macro"}),
        ("matthews_corrcoef", None),
        ("cohen_kappa_score", None),
        ("confusion_matrix", None),
        ("rand_score", None),
    ],
)
@settings(examples, max_examples=10)
@given(scored([[0, 1], [False, True], [1, 2]]))
def test_metric_at_thresholds(name, options, case):
    found, expected = (
        outcome(
            library.metric_at_thresholds,
            *case[:2],
            getattr(library, name),
            sample_weight=case[2],
            metric_params=options,
        )
        for library in (ours, metrics)
    )
    assert_same_outcome(found, expected)


@examples
@given(st.lists(st.tuples(st.integers(-5, 5), st.floats(-9, 9)), max_size=6), st.sampled_from([1, -1, 0]))
def test_auc(points, direction):
    points = sorted(points)[::direction] if direction else points
    agree("auc", [x for x, _ in points], [y for _, y in points])


def test_long_curves():
    random = np.random.default_rng(0)
    actual, scores = random.integers(2, size=40_000), random.normal(size=40_000)
    for name in ("roc_curve", "precision_recall_curve", "det_curve", "roc_auc_score", "average_precision_score"):
        agree(name, actual, scores)


def test_a_weighted_curve_is_one_that_auc_accepts():
    random = np.random.default_rng(0)
    actual, scores, sizes = random.integers(2, size=5000), random.random(5000), np.exp(-45 * random.random(5000))
    alarms, recalls, _ = ours.roc_curve(actual, scores, sample_weight=sizes)
    assert ours.auc(alarms, recalls) == pytest.approx(metrics.roc_auc_score(actual, scores, sample_weight=sizes))


@pytest.mark.parametrize("classes", [2, 3, 7])
def test_top_k_with_ties(classes):
    random = np.random.default_rng(classes)
    actual, scores = np.arange(60) % classes * 3, random.integers(4, size=(60, classes)) / 3
    for k, table in itertools.product((0, 1, 2, 3, 9), (scores, scores[:, 0], scores[:, 0] - 0.5, scores[1:])):
        for options in (
            {},
            {"normalize": False},
            {"sample_weight": random.random(60)},
            {"labels": np.arange(classes) * 3},
        ):
            agree("top_k_accuracy_score", actual, table, k=k, **options)
            agree("top_k_accuracy_score", actual % 6, table, k=k, **options)
