"""DeLong's variance against the table of all pairs."""

import numpy as np
import pytest
from hypothesis import given
from kinds.scores.cases import repeatable, samples, simulated, wins
from scipy.stats import norm
from statsmodels.stats.proportion import proportion_confint

import offdiag as od
from offdiag.counting.scores import ScoreTally
from offdiag.kinds.scores import delong


def variance(table):
    return sum(table.mean(axis=axis).var(ddof=1) / table.shape[1 - axis] for axis in (0, 1))


@repeatable
@given(samples())
def test_variance(sample):
    actual, scores, _ = sample
    table = wins(actual, scores)
    found = delong.variance(ScoreTally.count(scores, actual == 1), table.mean())
    assert found == pytest.approx(variance(table), abs=1e-14)


def test_the_published_interval_and_the_default():
    actual, scores = simulated(300)
    table, sweep = wins(actual, scores), od.ThresholdSweep.compute(actual, scores)
    published, usual = sweep.interval("roc_auc", method="delong"), sweep.interval("roc_auc")
    assert (published.low, published.high) == pytest.approx(norm.interval(0.95, table.mean(), variance(table) ** 0.5))
    assert (published.method, usual.method) == ("delong", "delong-wilson")
    size = table.mean() * (1 - table.mean()) / variance(table)
    assert (usual.low, usual.high) == pytest.approx(
        proportion_confint(table.mean() * size, size, method="wilson"), abs=0.003
    )


def test_separated_classes_are_not_certain():
    found = od.ThresholdSweep.compute([0, 0, 1, 1], [1, 2, 3, 4]).interval("roc_auc")
    assert found.low < 0.7 < found.value == found.high == 1


def test_a_high_auc_from_few_items_is_covered():
    found = [od.ThresholdSweep.compute(*simulated(50, seed, 2.5)).interval("roc_auc") for seed in range(200)]
    assert np.mean([e.low <= norm.cdf(2.5 / np.sqrt(2)) <= e.high for e in found]) > 0.92


@pytest.mark.parametrize("name", ["roc_auc", "average_precision"])
def test_counts_and_scaled_weights_give_the_rows_interval(name):
    actual, scores = simulated(40)

    def ends(*columns, **options):
        found = od.ThresholdSweep.compute(*columns, **options).interval(name)
        return found.low, found.high

    assert ends(actual, scores, weights=np.full(40, 1 / 40)) == pytest.approx(ends(actual, scores))
    assert ends(actual, scores, counts=np.full(40, 3)) == pytest.approx(ends(actual.repeat(3), scores.repeat(3)))


@pytest.mark.parametrize("seed", range(5))
def test_paired(seed):
    actual, a = simulated(60, seed)
    a, b = a.round(1), np.random.default_rng(seed).normal(a + actual / 2).round(0)
    table = wins(actual, b) - wins(actual, a)
    error = np.sqrt(variance(table))
    comparison = od.compare(actual, scores={"a": a, "b": b})
    test, found = comparison.delong("b", "a"), comparison.difference(model="b", baseline="a", method="delong")
    assert (test.z, test.p_value) == pytest.approx((table.mean() / error, 2 * norm.sf(abs(table.mean()) / error)))
    assert (found.low, found.high) == pytest.approx(norm.interval(0.95, table.mean(), error))
    assert comparison.delong("a", "b").z == -test.z


def test_differences_without_variance():
    actual = [0, 1] * 20
    comparison = od.compare(actual, scores={"constant": [0.5] * 40, "perfect": actual, "again": actual})
    assert comparison.delong("perfect", "constant").holm_p_value < 1e-6
    assert comparison.delong("again", "perfect").p_value == 1


def test_repeated_rows_of_a_subject_add_no_certainty():
    actual, a = simulated(100)
    b = np.random.default_rng(1).normal(a)
    once = od.compare(actual, scores={"a": a, "b": b}).delong().z
    repeated = {"actual": actual.repeat(5), "scores": {"a": a.repeat(5), "b": b.repeat(5)}}
    assert od.compare(**repeated, cluster=np.arange(500) // 5).delong().z == pytest.approx(once, rel=0.02)
    with pytest.raises(ValueError, match="at least two subjects"):
        od.compare(**repeated, cluster=np.zeros(500, int)).delong()


def test_two_classes_scores_give_the_binary_interval():
    actual, scores = simulated(300)
    binary = od.ThresholdSweep.compute(actual, scores).interval("roc_auc")
    for name in ("hand_till_auc", "macro_roc_auc"):
        found = od.ClassScores.compute(actual, {0: -scores, 1: scores}, scale="raw").interval(name)
        assert (found.value, found.low, found.high) == pytest.approx((binary.value, binary.low, binary.high))
