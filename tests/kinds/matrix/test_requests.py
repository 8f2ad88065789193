"""Asking for a metric: by name, as text with options, or with a function of one's own."""

import math

import pytest

import offdiag as od

ACTUAL, PREDICTED = list("aaabbbcc"), list("aabbbcca")
CM = od.ConfusionMatrix.compute(ACTUAL, PREDICTED, by=[0, 1] * 4)


@od.metric(bounds=(0, 1), best=1)
def own_dice(c):
    return 2 * c.tp / (2 * c.tp + c.fp + c.fn)


@pytest.mark.parametrize("text", ["recall[a]", "Sensitivity [a]", "tpr[A]", "f_beta(2)[a]", "f_beta(beta=2)[a]"])
def test_spellings(text):
    assert CM.score(text) == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("acuracy", "Did you mean accuracy"),
        ("recall[z]", "no class 'z'"),
        ("macro_recall[a]", "Choose one"),
        ("f_beta[a]", "needs a value for beta"),
        ("f_beta(-1)[a]", "must be a number"),
        ("f_beta(1,beta=2)[a]", "twice"),
        ("mcc(x=1)", "no parameter"),
        ("recall[", "Cannot read"),
    ],
)
def test_bad_requests(text, message):
    with pytest.raises(od.InputError, match=message):
        CM.score(text)


def test_a_list_of_metrics_splits_only_between_them():
    found = CM.report(metrics="tversky(1,2)[a], mcc,mcc, ").to_dict()["metrics"]
    assert list(found) == ["tversky(alpha=1,beta=2)[a]", "mcc"]


@pytest.mark.parametrize(
    "options", [{"label": "a"}, {"average": "macro"}, {"average": "micro"}, {"average": "weighted"}]
)
def test_an_own_metric_gets_averages_intervals_groups_and_differences(options):
    comparison = od.compare(ACTUAL, {"old": PREDICTED, "new": ACTUAL})
    for ask in CM.interval, CM.groups.gap, comparison.difference:
        own, built_in = ask(own_dice, **options), ask("f1", **options)
        assert (own.value, own.low, own.high) == pytest.approx(
            (built_in.value, built_in.low, built_in.high), nan_ok=True
        )


def test_an_own_proportion_gets_wilsons_interval():
    found = od.metric(bounds=(0, 1), best=1)(lambda c: od.Proportion(c.tp, c.tp + c.fn))
    assert CM.interval(found, label="a").low == CM.interval("recall", label="a").low
    assert CM.interval(found, label="a").method.endswith("wilson")


def test_an_own_metric_of_the_whole_matrix():
    @od.metric(bounds=(0, math.inf), best=0)
    def errors(m: od.Matrix):
        return m.wrong

    assert CM.score(errors) == 3


def test_wrong_bounds_are_refused_and_not_clipped_to():
    cost = od.metric(bounds=(0, 1), best=0)(lambda c: c.fp + 5 * c.fn)
    with pytest.raises(od.InputError, match="came to 6, outside its bounds"):
        CM.score(cost, label="a")


def test_two_metrics_cannot_share_a_name():
    first, second = map(od.metric(bounds=(0, math.inf), best=0), (lambda c: c.fp, lambda c: c.fn))
    with pytest.raises(od.InputError, match="Two different metrics"):
        CM.report(metrics=[first, second])
