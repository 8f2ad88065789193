"""Standard errors and intervals beside those of R's survey 4.5 and pROC 1.19.1, on rows that a formula makes."""

import numpy as np
import pytest

import offdiag as od

ROW = np.arange(120)
SUBJECT, STRATUM, WEIGHT = ROW % 12, ROW % 3, 1 + ROW % 5
ACTUAL = (ROW * 7 % 10 < 4).astype(int)
PREDICTED = ACTUAL ^ ((ROW * ROW + 3 * SUBJECT) % 11 < 1 + SUBJECT % 4)


@pytest.mark.parametrize(
    ("design", "metric", "error"),
    [
        ({"cluster": SUBJECT}, "accuracy", 0.05795330757),  # svymean and svyratio on a JK1 design
        ({"cluster": SUBJECT}, "f1", 0.07423406973),
        ({"strata": STRATUM}, "accuracy", 0.04073102707),  # the same on a stratified one
        ({"strata": STRATUM}, "f1", 0.05409100366),
    ],
)
def test_standard_errors(design, metric, error):
    found = od.ConfusionMatrix.compute(ACTUAL, PREDICTED, weights=WEIGHT, **design).interval(metric, method="wald")
    assert (found.high - found.value) / 1.959964 == pytest.approx(error, rel=1e-5)


def test_korn_and_graubards_interval():
    """svyciprop's beta method. Ours is a little wider, since its effective size stops at Kish's."""
    found = od.ConfusionMatrix.compute(ACTUAL, PREDICTED, weights=WEIGHT).interval("accuracy", method="exact")
    assert 0 < 0.6916197 - found.low < 0.004
    assert 0 < found.high - 0.8582390 < 0.004


def test_delongs_interval():
    found = od.ThresholdSweep.compute(ACTUAL, ROW * 37 % 101 / 101 + 0.4 * ACTUAL).interval("roc_auc", method="delong")
    assert (found.low, found.high) == pytest.approx((0.7947723087, 0.9228202839))
