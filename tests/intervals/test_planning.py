"""Sample sizes, and the mean over folds."""

import statistics

import numpy as np
import pytest
from scipy.stats import binom
from statsmodels.stats.proportion import proportion_confint

import offdiag as od


def test_hajian_tilakis_example(ran):
    assert od.sample_size("recall", expected=0.8, margin=0.07, prevalence=0.1) == 1255
    assert ran("sample-size", "recall", "--expected", 0.8, "--margin", 0.07, "--prevalence", 0.1) == (0, "1255\n", "")
    assert od.sample_size("specificity", expected=0.8, margin=0.07, prevalence=0.1) == 140
    assert od.sample_size("accuracy", expected=0.5, margin=0.05) == 385


@pytest.mark.parametrize(("expected", "limit", "power"), [(0.9, 0.85, 0.8), (0.7, 0.6, 0.9), (0.05, 0.08, 0.8)])
def test_a_gate_is_passed_as_often_as_planned(expected, limit, power):
    size = od.sample_size("accuracy" if expected > limit else "error_rate", expected=expected, limit=limit, power=power)
    low, high = proportion_confint(hits := np.arange(size + 1), size, method="wilson")
    passes = low >= limit if expected > limit else high <= limit
    assert binom.pmf(hits, size, expected)[passes].sum() == pytest.approx(power, abs=0.04)


@pytest.mark.parametrize(
    ("metric", "options", "message"),
    [
        ("mcc", {"margin": 0.1}, "a share such as"),
        ("macro_recall", {"margin": 0.1}, "a share such as"),
        ("jaccard", {"margin": 0.1, "prevalence": 0.5}, "a share such as"),
        ("precision", {"margin": 0.1}, "predicted positive"),
        ("accuracy", {"margin": 0.1, "prevalence": 0.5}, "leave the prevalence out"),
        ("accuracy", {}, "either a margin"),
        ("accuracy", {"margin": 5}, "between 0 and 1"),
        ("accuracy", {"limit": 0.9}, "worse than the limit"),
        ("accuracy", {"margin": 1e-200}, "That takes over"),
        ("accuracy", {"limit": 0.8}, "must differ"),
    ],
)
def test_what_cannot_be_planned(metric, options, message):
    with pytest.raises(od.InputError, match=message):
        od.sample_size(metric, expected=0.8, **options)


def test_folds_have_a_mean_and_a_standard_deviation():
    matrix = od.ConfusionMatrix.compute([1] * 8, [1, 1, 1, 0, 1, 0, 0, 0], by=[1, 1, 2, 2, 2, 2, 3, 3])
    assert matrix.groups.summary("accuracy") == pytest.approx((0.5, statistics.stdev([1, 0.5, 0]), 3))
    assert matrix.report().to_dict()["summaries"]["accuracy"]["standard_deviation"] == 0.5
