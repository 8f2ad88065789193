import math

import numpy as np
import pytest
from statsmodels.stats.proportion import confint_proportions_2indep

import offdiag as od

compute = od.ConfusionMatrix.compute


def grouped(**tables):
    """Each group as TN, FP, FN and TP."""
    size = len(tables)
    counts = np.ravel(list(tables.values()))
    return compute([0, 0, 1, 1] * size, [0, 1, 0, 1] * size, counts=counts, by=np.repeat(list(tables), 4)).groups


@pytest.mark.parametrize("classes", [2, 4, 30])
@pytest.mark.parametrize("extra", [None, "weights", "cluster"])
def test_each_group_equals_its_rows_alone(classes, extra):
    random = np.random.default_rng(0)
    (t, p), g, column = random.integers(classes, size=(2, 600)), random.integers(3, size=600), np.arange(600) % 17
    groups = compute(t, p, by=g, **({extra: column} if extra else {})).groups
    for name in ("accuracy", "mcc", "macro_f1", "chi_squared"):
        for group, found in groups.intervals(name).items():
            mine = g == group
            alone = compute(t[mine], p[mine], labels=range(classes), **({extra: column[mine]} if extra else {}))
            expected = alone.interval(name)
            assert groups[group] == alone
            assert found.value == pytest.approx(expected.value)
            slack = 0.15 * (expected.high - expected.low)
            assert (found.low, found.high) == pytest.approx((expected.low, expected.high), abs=slack)


def test_the_worst_comes_first_and_the_undefined_last():
    groups = grouped(a=[9, 1, 0, 0], b=[5, 5, 1, 9], c=[8, 2, 5, 5])
    assert list(groups.intervals("recall")) == ["c", "b", "a"]
    assert list(groups.intervals("false_positive_rate")) == ["b", "c", "a"]
    assert "leaves out 1" in groups.gap("recall").reason


def test_the_gap_of_two_groups_has_newcombes_interval():
    gap = grouped(a=[1, 1, 10, 90], b=[1, 1, 30, 50]).gap("recall")
    assert (gap.highest, gap.lowest, gap.value) == ("a", "b", pytest.approx(0.275))
    assert (gap.low, gap.high) == pytest.approx(confint_proportions_2indep(90, 100, 50, 80, method="newcomb"))


@pytest.mark.parametrize("name", ["accuracy", "mcc"])
def test_the_widest_of_many_equal_groups_is_put_down_to_chance(name):
    t, p = np.random.default_rng(0).integers(2, size=(2, 10_000))
    gap = compute(t, p, by=np.arange(10_000) % 100).groups.gap(name)
    assert gap.low == 0
    assert gap.value > 0.15


def test_fairness():
    found = grouped(a=[40, 10, 10, 40], b=[20, 30, 5, 45]).fairness()
    expected = {"demographic_parity": 0.25, "equal_opportunity": 0.1, "equalised_odds": 0.4}
    assert {name: gap.value for name, gap in found.items()} == pytest.approx(expected)
    assert all(gap.low <= gap.value <= gap.high for gap in found.values())


def test_equalised_odds_needs_both_rates():
    assert math.isnan(grouped(a=[0, 0, 1, 4], b=[2, 3, 1, 4]).fairness()["equalised_odds"].value)


def test_a_gap_without_an_interval_says_why():
    gap = compute([0, 1, 0, 1], [0, 1, 1, 1], by=list("aabb"), cluster=[0, 1, 2, 2]).groups.gap("accuracy")
    assert (gap.value, gap.reason) == (0.5, "has no interval, for lack of one in 1 group")


@pytest.mark.parametrize("classes", [2, 4, 30])
def test_a_group_of_no_weight(classes):
    rows = np.arange(120)
    found = compute(rows % classes, rows // 2 % classes, by=rows // 60, weights=rows // 60).groups.intervals("mcc")
    assert found[0].reason == "there are no items"
    assert found[1].low < found[1].high


def test_several_columns_and_none():
    assert list(compute([0, 1], [0, 1], by={"sex": ["m", "f"], "age": [1, 2]}).groups) == [("f", 2), ("m", 1)]
    with pytest.raises(od.InputError, match="by="):
        compute([0], [0]).groups.gap("accuracy")
