"""A class that a small sample only predicts may still occur."""

import numpy as np

import offdiag as od

ONLY_PREDICTED = od.ConfusionMatrix.from_counts([[38, 1, 1], [2, 7, 1], [0, 0, 0]])


def test_a_mean_that_counts_it_as_zero_allows_for_its_being_found():
    found = ONLY_PREDICTED.interval("macro_f1")
    assert found.value < 2 / 3 < found.high  # with that class held at 0, two thirds is out of reach


def test_a_mean_that_leaves_it_out_does_not():
    assert ONLY_PREDICTED.interval("balanced_accuracy").low > 0.6


def test_many_classes_that_are_only_predicted_may_all_be_as_good_as_the_rest():
    actual = np.repeat(np.arange(100), 20)
    predicted = np.where(np.arange(2000) % 100 == 0, 100 + np.arange(2000), actual)
    sets = [[[label] for label in side.tolist()] for side in (actual, predicted)]
    for result in (od.ConfusionMatrix.compute(actual, predicted), od.MultilabelConfusion.compute(*sets)):
        found = result.interval("macro_f1")
        assert found.value < 0.83
        assert not found.high < 0.99
