"""Metrics of probabilities beside scikit-learn and statsmodels, and their intervals beside simulation."""

import math

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit, softmax
from sklearn import metrics as sk
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

import offdiag as od
from offdiag.kinds.scores import reliability

sweep = od.ThresholdSweep.compute


def sample(seed=0, size=300, slope=0.6, shift=0.3):
    random = np.random.default_rng(seed)
    logits = random.normal(0, 2, size)
    return (random.random(size) < expit(slope * logits + shift)).astype(int), expit(logits)


def isotonic_brier(actual, chances, weights):
    fitted = IsotonicRegression().fit_transform(chances, actual, sample_weight=weights)
    return np.average((actual - fitted) ** 2, weights=weights)


def uncertainty(actual, _, weights):
    return (rate := np.average(actual, weights=weights)) * (1 - rate)


def binned_error(actual, chances, weights, bins=15):
    inside = [(chances > low / bins) & (chances <= (low + 1) / bins) for low in range(bins)]
    return sum(abs(weights[rows] @ (actual - chances)[rows]) for rows in inside) / weights.sum()


def regression(actual, columns, weights, offset=None):
    return sm.GLM(actual, columns, sm.families.Binomial(), offset=offset, var_weights=weights).fit(
        tol=1e-13, cov_type="HC0"
    )


REFERENCES = {
    "log_loss": lambda t, p, w: sk.log_loss(t, p, sample_weight=w),
    "brier": lambda t, p, w: sk.brier_score_loss(t, p, sample_weight=w),
    "brier_miscalibration": lambda t, p, w: sk.brier_score_loss(t, p, sample_weight=w) - isotonic_brier(t, p, w),
    "brier_discrimination": lambda *given: uncertainty(*given) - isotonic_brier(*given),
    "brier_uncertainty": uncertainty,
    "calibration_error": binned_error,
    "calibration_error(bins=4)": lambda *given: binned_error(*given, bins=4),
    "calibration_slope": lambda t, p, w: regression(t, sm.add_constant(logit(p)), w).params[1],
    "calibration_intercept": lambda t, p, w: regression(t, np.ones(len(t)), w, logit(p)).params[0],
}


def test_every_metric_has_a_reference():
    assert {metric.name for metric in od.catalogue.values() if metric.takes == "Forecasts"} <= REFERENCES.keys()


@pytest.mark.parametrize("name", REFERENCES)
@pytest.mark.parametrize(("size", "decimals", "weighted"), [(300, 12, False), (300, 1, True), (90_000, 12, True)])
def test_one_score(name, size, decimals, weighted):
    actual, chances = sample(size=size)
    chances = chances.round(decimals).clip(0.01, 0.99)
    weights = np.random.default_rng(1).random(size) if weighted else np.ones(size)
    options = {"weights": weights} if weighted else {}
    found = [
        sweep(actual, chances, **options),
        sweep(actual, chances, by=np.arange(size) % 3, **options),
        od.ClassScores.compute(actual, np.column_stack([1 - chances, chances]), **options),
    ]
    if decimals > 1:  # a logit need not come back to the very edge of a bin
        found.append(sweep(actual, logit(chances), scale="logit", **options))
    expected = REFERENCES[name](actual, chances, weights)
    assert [each.score(name) for each in found] == pytest.approx([expected] * len(found), abs=1e-6)


@pytest.mark.parametrize("scale", [None, "logit", "percent", "log"])
def test_class_scores(scale):
    random = np.random.default_rng(2)
    actual, weights = random.integers(4, size=400), random.random(400)
    logits = 2 * random.normal(np.eye(4)[actual])
    chances = softmax(logits, axis=1)
    given = {None: chances, "logit": logits, "percent": 100 * chances, "log": np.log(chances)}[scale]
    scores = od.ClassScores.compute(actual, given, weights=weights, scale=scale if scale == "logit" else None)
    top, each = (
        ((chances.argmax(axis=1) == actual) * 1, chances.max(axis=1), weights),
        [((actual == c) * 1, chances[:, c], weights) for c in range(4)],
    )
    for name, reference in REFERENCES.items():
        of_classes = [reference(*one) for one in each]
        whole = (
            reference(actual, chances, weights)
            if name == "log_loss"
            else sum(of_classes)
            if "brier" in name
            else reference(*top)
        )
        found = scores.score(name), scores.score(name, label=2), scores.score(name, average="macro")
        assert found == pytest.approx((whole, of_classes[2], np.mean(of_classes)), abs=1e-6), name


def test_the_slope_has_the_sandwich_standard_error():
    actual, chances = sample()
    found = sweep(actual, chances).interval("slope", method="wald")
    error = regression(actual, sm.add_constant(logit(chances)), np.ones(300)).bse[1]
    assert found.high - found.value == pytest.approx(1.959964 * error * math.sqrt(300 / 299), rel=1e-4)


@pytest.mark.parametrize("size", [60, 2000])
def test_a_calibrated_model_is_not_called_miscalibrated(size):
    results = [sweep(*sample(seed, size, 1, 0)) for seed in range(150)]
    for name in ("ece", "miscalibration"):
        assert np.mean([each.interval(name).low == 0 for each in results]) >= 0.95
    assert all(
        sweep(*sample(seed, 3000)).interval(name).low > 0 for seed in range(5) for name in ("ece", "miscalibration")
    )


def test_repeated_rows_of_a_subject_add_no_certainty():
    actual, chances = sample(size=80, slope=1, shift=0)
    repeated = sweep(actual.repeat(30), chances.repeat(30), cluster=np.arange(80).repeat(30))
    assert sweep(actual.repeat(30), chances.repeat(30)).interval("ece").low > 0 == repeated.interval("ece").low
    once, again = sweep(actual, chances).interval("brier"), repeated.interval("brier")
    assert (again.low, again.high) == pytest.approx((once.low, once.high), abs=0.01)


def test_a_truth_that_was_ruled_out(reported, saved):
    actual, chances = [1, 1, 0, 0, 1, 0], [0, 0.8, 1.00001, 0.3, 0, 0]
    scores = sweep(actual, chances, by=list("aabbbc"))
    found = scores.interval("log_loss")
    assert (found.value, found.reason) == (math.inf, "infinite, since 3 rows have the probability 0 for what is true")
    assert not scores.report(metrics="log_loss", require="log_loss<=100").passed
    assert "3 rows have" in scores.interval("slope").reason
    assert sweep(actual, chances, weights=[0, 1, 0, 1, 0, 1]).score("log_loss") == pytest.approx(-math.log(0.56) / 3)
    assert "No verdict" in od.compare(actual, scores={"a": chances, "b": [0.5] * 6}).verdict("log_loss")
    assert sweep([1, 0], [-800, -800], scale="logit").score("log_loss") == 400
    table = np.column_stack([1 - np.clip(chances, 0, 1), chances, np.zeros(6)])
    assert od.ClassScores.compute(actual, table).score("macro_log_loss") == math.inf


@pytest.mark.parametrize(
    ("scores", "options", "cause"),
    [
        ([-1, 2], {}, "scale='logit'"),
        ([-1, 2], {"scale": "probability"}, "scale='logit'"),
        ([0.2, 0.7], {"bins": 10}, "Leave bins="),
        ([0.2, 0.7], {"scale": "odds"}, "scale must be"),
    ],
)
def test_what_is_no_probability_is_refused(scores, options, cause):
    with pytest.raises(od.InputError, match=cause):
        sweep([0, 1], scores, **options).score("brier")


def test_sums_may_be_off_by_rounding_only():
    rounded = softmax(np.random.default_rng(0).normal(size=(3000, 10)), axis=1).round(2)
    actual = np.arange(3000) % 10
    assert abs(rounded.sum(axis=1) - 1).max() > 0.025
    assert od.ClassScores.compute(actual, rounded).score("brier") == pytest.approx(
        np.square(rounded - np.eye(10)[actual]).sum() / 3000
    )
    with pytest.raises(od.InputError, match="add up to between"):
        od.ClassScores.compute(actual, rounded * 0.8).score("log_loss")


def test_a_paired_difference_is_that_of_the_items():
    actual, chances = sample(size=5000)
    better = expit(0.6 * logit(chances) + 0.3)
    models = od.compare(actual, scores={"old": chances, "new": better})
    each = (better - actual) ** 2 - (chances - actual) ** 2
    found = models.difference("brier", method="wald")
    assert (found.value, found.high - found.value) == pytest.approx(
        (each.mean(), 1.959964 * each.std(ddof=1) / 5000**0.5)
    )
    assert models.verdict("log_loss").startswith("new is better")


def test_the_report_says_it_in_words_and_draws_it():
    report = sweep([1, 0, 1, 0], [0.9, 0.9, 0.1, 0.1], counts=[780, 220, 100, 900]).report()
    assert "Above all, items scored about 0.9 are positive 78% of the time." in " ".join(str(report).split())
    line = report.plot(kind="reliability").lines[0]
    assert line.get_xydata().tolist() == [[0.1, 0.1], [0.1, 0.1], [0.9, 0.78], [0.9, 0.78]]
    assert "<polygon" in report.render("html")
    assert "believed" not in str(sweep([0, 1], [-3, 2]).report())


def test_many_isotonic_fits_at_once():
    random = np.random.default_rng(0)
    shares, mass = random.random((5, 12)), random.random(12)
    expected = [IsotonicRegression().fit_transform(range(12), row, sample_weight=mass) for row in shares]
    np.testing.assert_allclose(reliability._isotonic(shares, mass), expected)


def test_costs_say_when_the_probabilities_are_too_far_off():
    random, costs = np.random.default_rng(0), {(a, p): 1 + 9 * (a == 2) for a in range(3) for p in range(3) if a != p}
    actual = random.integers(3, size=3000)
    logits = random.normal(np.eye(3)[actual])
    honest, boastful = (od.ClassScores.compute(actual, logits * t, scale="logit").report(costs=costs) for t in (1, 4))
    assert not honest.warnings
    assert "too far off to decide by" in boastful.warnings[0]


@pytest.mark.parametrize("classes", [2, 3])
def test_scorers(classes):
    random = np.random.default_rng(0)
    actual = random.integers(classes, size=120)
    about = LogisticRegression(), random.normal(np.eye(classes)[actual]), np.array(list("abc"))[actual]
    found = cross_val_score(*about, scoring=od.scorer("log_loss"))
    np.testing.assert_allclose(found, cross_val_score(*about, scoring="neg_log_loss"))


def test_equally_far_off_on_either_side_is_no_verdict():
    actual, chances = sample(size=3000, slope=1, shift=0)
    models = {name: logit(chances) + shift for name, shift in (("high", 0.5), ("low", -0.5), ("near", -0.02))}
    assert "no clear difference" in od.compare(
        actual, scores={"a": models["high"], "b": models["low"]}, scale="logit"
    ).verdict("intercept")
    assert "clearly better than every other" in od.compare(actual, scores=models, scale="logit").verdict("intercept")


def test_rare_events():
    random = np.random.default_rng(5)
    for chances in random.uniform(0, 0.006, (15, 200)):
        scores = od.ClassScores.compute((random.random(200) < chances) * 1, np.c_[1 - chances, chances])
        assert not scores.report(costs={(0, 1): 5, (1, 0): 100}, metrics="brier").warnings
    chances = random.uniform(0.001, 0.06, 50_000)
    assert "off by more than chance explains" in str(sweep(random.random(50_000) < 0.061 - chances, chances).report())


def test_a_class_sweep_keeps_its_scale():
    actual, chances = sample()
    for table in (np.log(np.c_[1 - chances, chances]), 100 * np.c_[1 - chances, chances]):
        assert od.ClassScores.compute(actual, table).sweep(1).score("log_loss") == pytest.approx(
            sk.log_loss(actual, chances)
        )
    with pytest.raises(od.InputError, match="round to 0 or 1"):
        od.ClassScores.compute([0, 1], [[0, 40], [0, 45]], scale="logit").sweep(1)


def test_a_certainty_that_came_true_leaves_the_slope():
    actual, chances = [1, 0, 1, 0], [0.2, 0.4, 0.6, 0.9]
    assert sweep([*actual, 0], [*chances, 0]).score("slope") == pytest.approx(sweep(actual, chances).score("slope"))
