"""What one score accepts and refuses."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from kinds.scores.cases import simulated

import offdiag as od

sweep = od.ThresholdSweep.compute


def test_the_positive_class_is_asked_for():
    actual, scores = [1, 1, 1, 2, 2], [0.1, 0.2, 0.3, 0.8, 0.9]
    with pytest.raises(ValueError, match="positive="):
        sweep(actual, scores)
    found = sweep(actual, scores, positive=2)
    assert found.score("roc_auc") == found.score("average_precision") == 1
    assert sweep(actual, scores, positive=1).at(0.3).counts() == (1, 2, 2, 0)


def test_ties_are_one_block_in_any_order():
    for actual in set(permutations([1, 1, 0, 0])):
        found = sweep(actual, [0.3] * 4)
        assert found.score("roc_auc") == found.score("average_precision") == 0.5


@pytest.mark.parametrize(
    ("scores", "options", "message"),
    [
        ([np.nan, 0.2, 0.1, 0.9], {}, "NaN or missing in 1 row"),
        ([np.inf, 0.2, 0.1, 0.9], {}, "infinity"),
        ([0.2, 0.1], {}, "length"),
        ([1, 2, 3, 4], {"weights": [1, 2, -1, 1]}, "negative"),
        (np.arange(4) + 2**60, {}, "cannot be told apart"),
        (np.ones((4, 2)), {}, r"scores\[:, 1\]"),
        (pd.Series([1, 2, 3, 4]).iloc[::-1], {}, "indexes"),
    ],
)
def test_refused(scores, options, message):
    with pytest.raises(ValueError, match=message):
        sweep(pd.Series([1, 0, 0, 1]), scores, **options)


def test_every_row_is_accounted_for():
    found = sweep([1, 0, None, 9, 1], [0.9, 0.1, np.nan, np.nan, np.nan], missing="drop", ignore=9)
    assert (found.n, found.set_aside.missing, found.set_aside.ignored) == (2, 2, 1)


@pytest.mark.parametrize(("actual", "reason"), [([], "no items"), ([0, 0], "no item is actually positive")])
def test_undefined_has_a_reason(actual, reason):
    found = sweep(actual, [0.5] * len(actual))
    assert reason in found.interval("roc_auc").reason
    assert reason in str(found.report())


def test_one_of_several_classes_stands_against_the_rest():
    assert sweep(list("abca"), [4, 3, 2, 1], positive="a").at(3).counts() == (1, 1, 1, 1)


def test_a_threshold_is_rounded_like_the_scores():
    assert sweep([1, 0], np.float32([0.7, 0.1])).at(0.7).tp == 1


def test_narrow_weights_add_up_exactly():
    found = sweep([1] * 5 + [0], [1] * 5 + [0], weights=np.float32([2**24, 1, 1, 1, 1, 1])).at(1)
    assert (found.tp, found.tn) == (16777220, 1)


def test_groups_equal_their_own_rows():
    (actual, scores), group = simulated(90), np.arange(90) % 3
    whole = sweep(actual, scores, by=group)
    for name in range(3):
        own = sweep(actual[group == name], scores[group == name])
        assert whole.groups[name].score("roc_auc") == own.score("roc_auc")
        assert whole.at(0.2).groups[name].counts() == own.at(0.2).counts()


def test_the_score_is_found_by_the_implied_positive_class():
    data = {"truth": ["no", "yes"], "p_no": [0.8, 0.3], "p_yes": [0.2, 0.7]}
    assert sweep(data=data).score("roc_auc") == sweep(data=data, positive="no").score("roc_auc") == 1
