import math
import re

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

import offdiag as od
from offdiag.intervals.estimate import Confidence

compute, from_counts = od.ConfusionMatrix.compute, od.ConfusionMatrix.from_counts
CATALOGUE = [
    metric.given(**{name: 0.3 for name, default in metric.defaults.items() if default is None})
    for metric in od.catalogue.values()
    if metric.takes in ("Binary", "Matrix")
]


def ends(estimate):
    return estimate.low, estimate.high


def noisy(classes, rows, right=0.7):
    random = np.random.default_rng(classes)
    actual, guesses = random.integers(classes, size=(2, rows))
    return actual, np.where(random.random(rows) < right, actual, guesses)


@pytest.mark.parametrize(("method", "theirs"), [("wilson", "wilson"), ("exact", "beta")])
@pytest.mark.parametrize("level", [0.8, 0.95, 0.999])
def test_proportions_against_statsmodels(method, theirs, level):
    for hits, size in (10, 10), (9, 10), (0, 1), (285, 344), (3, 10**7):
        found = from_counts([[1, 1], [size - hits, hits]]).interval("recall", method=method, level=level)
        assert ends(found) == pytest.approx(proportion_confint(hits, size, 1 - level, theirs), abs=1e-12)
        assert (found.method, found.numerator, found.denominator) == (method, hits, size)


@pytest.mark.parametrize(
    "make",
    [
        lambda: from_counts([[8, 2], [1, 9]]),
        lambda: from_counts([[5, 0], [0, 5]]),
        lambda: from_counts([[0, 5], [5, 0]]),
        lambda: from_counts(np.eye(3, dtype=int) * 4),
        lambda: compute(*noisy(4, 80), weights=np.arange(80) % 5),
        lambda: compute(*noisy(3, 90), cluster=np.arange(90) // 5),
        lambda: compute(*noisy(25, 2000, right=0.2)),
    ],
    ids=["binary", "perfect", "all-wrong", "perfect-3", "weights", "subjects", "many-cells"],
)
def test_every_metric_has_an_interval_around_its_value_and_inside_its_bounds(make):
    cm = make()
    for metric in CATALOGUE:
        options = {"average": "macro"} if metric.takes == "Binary" and cm.positive is None else {}
        found = cm.interval(metric, **options)
        assert found.value == pytest.approx(float(cm.score(metric, **options)), nan_ok=True), metric
        if math.isnan(found.low):
            assert found.reason, metric
            assert metric.is_test or math.isnan(found.value) or re.search("subject|biased|too few", found.reason), (
                metric
            )
        elif math.isnan(found.value):
            assert found.low < found.high == math.inf, metric
        else:
            assert metric.bounds[0] <= found.low <= found.value <= found.high <= metric.bounds[1], metric
            # A description may be fixed by the number of classes, as the mean prevalence is.
            assert found.low < found.high or metric.best is None, metric


@pytest.mark.parametrize("classes", [2, 4, 25])
@pytest.mark.parametrize("name", ["accuracy", "mcc", "macro_f1"])
def test_scale_of_weights_and_order_of_rows_change_nothing(classes, name):
    t, p = noisy(classes, 1500, right=0.3)
    w, subjects = np.random.default_rng(0).random(1500), np.arange(1500) // 5
    plain, weighted = (ends(compute(t, p, weights=weights).interval(name)) for weights in (None, w))
    assert ends(compute(t, p, weights=np.full(1500, 1 / 1500)).interval(name)) == pytest.approx(plain)
    assert ends(compute(t[::-1], p[::-1], weights=w[::-1] * 1e9).interval(name)) == pytest.approx(weighted)
    assert compute(t[::-1], p[::-1]).interval(name) == compute(t, p).interval(name)
    forward, backward = (compute(t[::s], p[::s], cluster=subjects[::s]).interval(name) for s in (1, -1))
    assert ends(forward) == pytest.approx(ends(backward))


def test_seeds():
    first, again, other = (from_counts([[30, 5], [4, 20]]).interval("mcc", seed=seed) for seed in (1, 1, 2))
    assert first == again != other
    assert ends(first) == pytest.approx(ends(other), abs=0.03)


@pytest.mark.parametrize("classes", [2, 5, 30])
def test_resampling_agrees_with_wilson_on_a_large_sample(classes):
    cm = compute(*noisy(classes, 10_000))
    assert ends(cm.interval("accuracy", method="resample")) == pytest.approx(ends(cm.interval("accuracy")), abs=0.002)


def test_copies_of_a_row_add_nothing_when_they_are_one_subject():
    t, p = noisy(2, 150)
    copied = compute(t.repeat(20), p.repeat(20), cluster=np.arange(150).repeat(20)).interval("accuracy")
    assert copied.method == "subject jackknife"
    assert ends(copied) == pytest.approx(ends(compute(t, p).interval("accuracy")), abs=0.01)


def test_tiny_weights_do_not_make_a_class_certain():
    assert compute([0, 1], [0, 1], weights=[1e-200, 1]).interval("specificity").low < 0.21


@pytest.mark.parametrize(
    ("make", "name", "reason"),
    [
        (lambda: from_counts([[0.5, 0.1], [0.1, 0.3]]), "accuracy", "sample size is unknown"),
        (lambda: compute([0, 1], [0, 1], cluster=[1, 1]), "accuracy", "two subjects"),
        (lambda: compute([1, 1, 0, 0], [1, 0, 0, 0], cluster=[0, 0, 1, 2]), "recall", "rests on one subject"),
        (lambda: compute(["a"], ["a"]), "macro_f1", "only one class"),
        (lambda: from_counts([[8, 2], [1, 9]]), "symmetry_p_value", "p-value"),
    ],
)
def test_a_missing_interval_has_a_reason(make, name, reason):
    found = make().interval(name)
    assert (math.isnan(found.value), math.isnan(found.low), found.method) == (False, True, None)
    assert reason in found.reason


@pytest.mark.parametrize("options", [{"level": 95}, {"level": 1.0}, {"seed": -1}, {"method": "x"}, {"method": "exact"}])
def test_bad_settings(options):
    with pytest.raises(od.InputError):
        from_counts([[8, 2], [1, 9]]).interval("mcc", **options)


@pytest.mark.parametrize("freedom", [1, 2.5, 3, 15, 199])
def test_students_quantile(freedom):
    assert Confidence().t(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=2e-3 if freedom == 3 else 1e-4)


@pytest.mark.parametrize("name", ["recall", "f1", "mcc"])
def test_subjects_never_make_an_interval_narrower(name):
    perfect = [1] * 10 + [0] * 90
    by_row, by_subject = (compute(perfect, perfect, cluster=cluster).interval(name) for cluster in (None, range(100)))
    assert by_subject.low <= by_row.low < 0.95


@pytest.mark.parametrize("counts", [np.eye(3, dtype=int) * 4, [[3, 1, 0], [0, 4, 0], [1, 0, 3]]])
def test_a_pooled_share_is_binomial_only_if_it_counts_each_item_once(counts):
    methods = [from_counts(counts).interval(name, average="micro").method for name in ("recall", "jaccard", "tnr")]
    assert [method.split()[-1] for method in methods] == ["wilson", "jackknife", "jackknife"]
