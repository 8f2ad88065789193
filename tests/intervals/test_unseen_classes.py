"""A class that a small sample only predicts may still occur."""

import offdiag as od

ONLY_PREDICTED = od.ConfusionMatrix.from_counts([[38, 1, 1], [2, 7, 1], [0, 0, 0]])


def test_a_mean_that_counts_it_as_zero_allows_for_its_being_found():
    found = ONLY_PREDICTED.interval("macro_f1")
    assert found.value < 2 / 3 < found.high  # with that class held at 0, two thirds is out of reach


def test_a_mean_that_leaves_it_out_does_not():
    assert ONLY_PREDICTED.interval("balanced_accuracy").low > 0.6
