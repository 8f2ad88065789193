"""Labels, the positive class, order, and the account of every row."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import offdiag as od

compute = od.ConfusionMatrix.compute


def test_order_of_labels():
    assert compute([10, 9], [2, 9]).labels == (2, 9, 10)
    assert compute(["10", "9"], ["2", "9"]).labels == ("2", "9", "10")
    cm = compute(["a"], ["z"], labels=["z", "unused", "a"])
    assert (cm.labels, cm.to_array().tolist()) == (("z", "unused", "a"), [[0, 0, 0], [0, 0, 0], [1, 0, 0]])


@pytest.mark.parametrize("predicted", [[0.0, 1.0, 1.0], [False, True, True], np.array([-0.0, 1, 1])])
def test_equal_values_are_one_class(predicted):
    cm = compute([0, 1, 1], predicted)
    assert (cm.labels, cm.accuracy) == ((0, 1), 1)


def test_nothing_is_cast_through_float():
    cm = compute(np.array([2**53, 2**53 + 1]), np.array([2**53 + 1, 2**53], np.uint64))
    assert (cm.labels, cm.accuracy) == ((2**53, 2**53 + 1), 0)


def test_fractions_can_be_declared():
    assert compute([0.5, 1.5], [0.5, 1], labels=[0.5, 1, 1.5]).score("mean_absolute_error") == 0.25


@pytest.mark.parametrize(
    ("actual", "predicted", "options", "message"),
    [
        ([1, "1", "x"], ["1", 1, "x"], {}, "text '1' and the number 1"),
        ([0, 1], ["a", "b"], {}, "mix numbers"),
        ([0, 1], [0.2, 0.9], {}, "fractional.*threshold"),
        (list("aaab"), list("accb"), {"labels": ["a", "b"]}, "holds 'c'.*2 rows, first at row 1"),
        ([0, 1], [0, 1, 1], {}, "length 2.*length 3"),
        (np.zeros((2, 3)), np.zeros((3, 2)), {}, "shape"),
        ([0, 1], np.eye(2), {}, "argmax"),
        ([0, 1, 1], [0, 1, 1], {"weights": [1, 2, -1]}, "1 value is negative.*row 2"),
        ([0, 1], [0, 1], {"weights": [1, np.inf]}, "not finite"),
        ([0, 1], [0, 1], {"weights": [np.nan, 1]}, "row 0"),
        ([0, 1], [0, 1], {"weights": [1]}, "length"),
        ([0, 1], [0, 1], {"weights": [1, 1e200]}, "Multiply"),
        ([0, 1], [0, 1], {"counts": [1, 0.5]}, "not whole"),
        ([0, 1], [0, 1], {"labels": [0, 1, 1.0]}, "twice"),
        ([0, 1], [0, 1], {"labels": {0, 1}}, "in order"),
        ([0, 1], [0, 1], {"positive": 2}, "not among"),
        ([0, 255], [0, 1], {"ignore": "255"}, "text '255'"),
        ([0, 1], [0, 1], {"missing": "skip"}, "'error' or 'drop'"),
        ("truth", "pred", {}, "data="),
    ],
)
def test_refusals(actual, predicted, options, message):
    with pytest.raises(ValueError, match=message):
        compute(actual, predicted, **options)


def test_rows_set_aside_are_counted_once_and_reported():
    cm = compute([0, 1, 255, 255, 1, None], [0, 1, 7, -1, -1, 0], ignore=255, abstain=-1, missing="drop")
    assert (cm.labels, cm.n) == ((0, 1), 2)
    assert cm.report().to_dict()["set_aside"] == {"missing": 1, "ignored": 2, "abstained": 1}
    assert "of 6: 1 row with a missing value, 2 rows ignored and 1 row abstained" in str(cm.report())


@pytest.mark.parametrize(
    ("labels", "positive"),
    [
        ([0, 1], 1),
        ([-1, 1], 1),
        ([False, True], True),
        (["No", "YES"], "YES"),
        (["negative", "positive"], "positive"),
        ([0], 1),
        ([True], True),
        ([1, 2], None),
        (["ham", "spam"], None),
        ([0, 1, 2], None),
    ],
)
def test_the_positive_class(labels, positive):
    cm = compute(labels, labels)
    assert repr(cm.positive) == repr(positive)
    if positive is None:
        for name in ("recall", "tp"):
            with pytest.raises(od.InputError, match="positive class"):
                getattr(cm, name)


@pytest.mark.parametrize("label", ["1", [1], 7])
def test_a_label_argument_is_a_value_and_not_text(label):
    with pytest.raises(od.InputError):
        compute([0, 1], [0, 1]).score("recall", label=label)


def test_ordinal_metrics_need_a_real_order():
    grades = ["low", "mid", "high"]
    t, p = ([grades[i] for i in codes] for codes in ([0, 1, 2, 2, 0], [0, 2, 2, 1, 1]))
    for cm in (
        compute(t, p, labels=grades),
        compute(pd.Categorical(t, grades, ordered=True), p),
        compute(pl.Series(t, dtype=pl.Enum(grades)), p),
    ):
        assert cm.score("quadratic_kappa") == pytest.approx(4 / 7)
    for unordered in t, pd.Categorical(t, grades):
        with pytest.raises(od.InputError, match="order of the classes"):
            compute(unordered, p).score("quadratic_kappa")


@pytest.mark.parametrize("offset", [0, 2**63, 10**400], ids=["small", "past-floats", "past-their-range"])
def test_distance_is_by_value(offset):
    t, p = ([offset + grade for grade in side] for side in ([1, 2, 5, 5], [2, 1, 5, 2]))
    assert compute(t, p).score("quadratic_kappa") == pytest.approx(13 / 24)


def test_counts_stand_for_rows():
    assert compute([0, 1], [1, 1], counts=[2, 3]) == compute([0, 0, 1, 1, 1], [1] * 5)


def test_the_largest_score_is_the_prediction():
    assert compute(["a", "b"], scores={"a": [0.9, 0.6], "b": [0.1, 0.4]}).cells() == [("a", "a", 1), ("b", "a", 1)]
