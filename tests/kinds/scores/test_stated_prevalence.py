import numpy as np
import pytest

import offdiag as od

RANDOM = np.random.default_rng(0)
ACTUAL = RANDOM.integers(2, size=4000)
SCORES = RANDOM.normal(3.0 * ACTUAL).round(2)
SWEEP, PRICES = od.ThresholdSweep.compute(ACTUAL, SCORES), {"fp": 1, "fn": 20, "prevalence": 0.01}


def by_bayes(threshold):
    recall, alarms = (np.mean(SCORES[side == ACTUAL] >= threshold) for side in (1, 0))
    return 0.01 * recall / (0.01 * recall + 0.99 * alarms)


def test_precision_is_that_at_the_stated_prevalence():
    report = SWEEP.report(**PRICES)
    choice = report.to_dict()["choice"]
    precision = choice["metrics"]["precision"]
    assert precision["low"] < precision["value"] == pytest.approx(by_bayes(choice["threshold"]))
    assert choice["metrics"]["recall"]["denominator"] == ACTUAL.sum()
    assert f"precision at prevalence 0.01 {precision['value']:.3f}" in " ".join(str(report).split())


def test_so_is_a_requirement():
    report = SWEEP.report(**PRICES, require="precision>=0.8")
    assert report.checks[0].value == pytest.approx(by_bayes(report.to_dict()["choice"]["threshold"]))
    assert report.checks[0].value >= 0.8
