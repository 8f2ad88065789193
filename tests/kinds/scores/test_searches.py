"""`best` and `cheapest` against trying every threshold, and what they say about their own answer."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from kinds.scores.cases import every_matrix, repeatable, samples, simulated
from scipy.stats import norm

import offdiag as od

MERITS = {
    "f1": lambda tp, fp, fn, tn: 2 * tp / (2 * tp + fp + fn),
    "recall": lambda tp, fp, fn, tn: tp / (tp + fn),
    "error_rate": lambda tp, fp, fn, tn: -(fp + fn) / (tp + fp + fn + tn),
    "balanced_accuracy": lambda tp, fp, fn, tn: (tp / (tp + fn) + tn / (tn + fp)) / 2,
}
LIMITS = {
    (): lambda *_: True,
    ("precision>=0.75",): lambda tp, fp, fn, tn: tp and tp >= 3 * fp,
    ("recall>0.5", "false_positive_rate<=0.5"): lambda tp, fp, fn, tn: tp > fn and fp <= tn,
}


def assert_brute_force(search, sample, merit, limits):
    allowed = [(round(merit(*c), 10), -c[1], c[0], t) for t, *c in every_matrix(*sample) if LIMITS[limits](*c)]
    for at_once in (3, 1 << 15):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("offdiag.kinds.scores.search._STEPS_AT_ONCE", at_once)
            sweep = od.ThresholdSweep.compute(*sample[:2], weights=sample[2])
            if not allowed:
                with pytest.raises(od.NoThresholdError):
                    search(sweep)
                continue
            value, *_, threshold = max(allowed)
            assert (search(sweep).threshold, search(sweep).value) == pytest.approx((threshold, abs(value)), abs=1e-9)


@pytest.mark.parametrize("limits", LIMITS)
@repeatable
@given(samples(), st.sampled_from(list(MERITS)))
def test_best(limits, sample, name):
    assert_brute_force(lambda sweep: sweep.best(name, require=limits), sample, MERITS[name], limits)


@pytest.mark.parametrize("prevalence", [None, 0.1])
@repeatable
@given(samples(), st.sampled_from([(1, 1), (1, 5), (0.3, 0.1), (0, 1), (1, 0)]), st.sampled_from(list(LIMITS)))
def test_cheapest(prevalence, sample, prices, limits):
    def merit(tp, fp, fn, tn):
        n = tp + fp + fn + tn
        share = prevalence or (tp + fn) / n
        return -n * (prices[0] * (1 - share) * fp / (fp + tn) + prices[1] * share * fn / (fn + tp))

    options = {"fp": prices[0], "fn": prices[1], "prevalence": prevalence, "require": limits}
    if not (prevalence and "precision" in str(limits)):  # test_stated_prevalence.py has those
        assert_brute_force(lambda sweep: sweep.cheapest(**options), sample, merit, limits)


def test_a_requirement_on_an_interval():
    sweep = od.ThresholdSweep.compute(*simulated(60, distance=2))
    allowed = [m for m in map(sweep.at, sweep.thresholds[1:]) if m.interval("precision").low >= 0.6]
    assert sweep.best("recall", require="precision.low>=0.6").value == max(m.recall for m in allowed)


def test_an_impossible_requirement_says_how_close_one_gets():
    sweep = od.ThresholdSweep.compute([0, 1, 1, 0], [0.9, 0.8, 0.7, 0.1])
    with pytest.raises(od.NoThresholdError, match=r"highest precision at any threshold is 0\.666667"):
        sweep.best("recall", require="precision>=0.9")
    assert not sweep.report(require="precision>=0.9").passed


def test_savings():
    actual, scores = [1, 0, 1, 0, 0], np.array([0.9, 0.6, 0.3, 0.2, 0.1])
    choice = od.ThresholdSweep.compute(actual, scores).cheapest(fp=1, fn=5)
    assert (choice.threshold, choice.value, choice.savings) == (0.3, 1, {"0.5": 5, "always": 2, "never": 9})
    assert "0.5" not in od.ThresholdSweep.compute(actual, scores - 0.5).cheapest(fp=1, fn=5).savings


@pytest.mark.parametrize(
    "change",
    [lambda s: s, lambda s: s.astype(np.float32), lambda s: 1 + s * 1e-12, lambda s: s * 1e-30, lambda s: s - 9],
)
def test_the_printed_threshold_gives_the_same_matrix(change):
    actual, scores = simulated(100)
    sweep = od.ThresholdSweep.compute(actual, scores := change(scores))
    choice = sweep.best("mcc")
    printed = float(re.search(r"Use the threshold (\S+):", str(choice.report(level=None)))[1])
    assert sweep.at(printed) == choice.matrix
    assert od.ConfusionMatrix.compute(actual, scores=scores, threshold=printed) == choice.matrix
    assert od.ConfusionMatrix.compute(actual, scores >= printed).counts() == choice.matrix.counts()


def test_the_held_out_cost_does_not_flatter():
    tuned, held_out, true, inside = [], [], [], []
    for seed in range(60):
        choice = od.ThresholdSweep.compute(*simulated(100, seed)).cheapest(fp=1, fn=2)
        tuned.append(choice.value)
        held_out.append(choice.held_out)
        true.append(100 * (0.6 * norm.sf(choice.threshold) + 2 * 0.4 * norm.cdf(choice.threshold - 1)))
        low, high = choice.threshold_range
        inside.append(low <= 0.5 + np.log(0.6 / 0.8) <= high)
    flattery = np.mean(true) - np.mean(tuned)
    assert flattery > 3
    assert abs(np.mean(true) - np.mean(held_out)) < flattery / 2
    assert np.mean(inside) > 0.8


def test_resampling_repeats():
    sweep = od.ThresholdSweep.compute(*simulated(200))
    first, again, other = (sweep.best(seed=seed).held_out for seed in (0, 0, 1))
    assert first == again != other
