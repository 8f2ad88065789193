"""A result beside the last release's."""

import numpy as np
import pytest
from laws.samples import EVERY_KIND, ROWS
from statsmodels.stats.proportion import confint_proportions_2indep

import offdiag as od


def release(seed, hurt=0.15):
    random, actual = np.random.default_rng(seed), np.arange(20_000) % 100
    return od.ConfusionMatrix.compute(
        actual, (actual + (random.random(20_000) < np.where(actual == 7, hurt, 0.15))) % 100
    )


def test_the_difference_of_shares_is_newcombes():
    new, old = (od.ConfusionMatrix.from_counts(counts) for counts in ([[40, 10], [14, 36]], [[70, 10], [8, 62]]))
    found = new.report(baseline=old, metrics="accuracy").to_dict()["differences"]["accuracy"]
    assert (found["low"], found["high"]) == pytest.approx(
        confint_proportions_2indep(76, 100, 132, 150, method="newcomb")
    )


def test_the_class_that_got_worse_is_named_and_no_other():
    markdown = release(1, 0.6).report(baseline=release(0)).render("markdown")
    assert "Recall is worse, by more than chance explains, for 7 (" in markdown
    assert markdown.count("\n") < 120
    assert "No class's recall is clearly worse." in release(1).report(baseline=release(0)).render("markdown")


def test_a_gate(tmp_path, ran, refused):
    for name, result in {"v1": release(0), "v2": release(1), "v3": release(1, 0.9)}.items():
        result.save(tmp_path / f"{name}.json")
    old = od.load(tmp_path / "v1.json")
    gates = ["macro_f1.difference.low>=-0.02", "recall[7].difference>=-0.2"]
    assert release(1).report(baseline=old, require=gates).passed
    assert [check.passed for check in release(1, 0.9).report(baseline=old, require=gates).checks] == [False, False]
    assert ran("report", tmp_path / "v2.json", "--baseline", tmp_path / "v1.json", "--require", gates[0])[0] == 0
    assert "not overwritten" in refused(
        "report", tmp_path / "v2.json", "--baseline", tmp_path / "v1.json", "-o", tmp_path / "v1.json"
    )
    assert "--baseline" in refused("report", tmp_path / "v2.json", "--require", gates[0])


@pytest.mark.parametrize(
    "kind", [kind for kind in EVERY_KIND if not kind.compares], ids=lambda kind: kind.type.__name__
)
def test_every_kind(kind):
    new, old, metric = kind.of_rows(range(0, ROWS, 2)), kind.of_rows(range(1, ROWS, 2)), kind.sample.metric
    report = new.report(baseline=old, metrics=metric, require=f"{metric}.difference>=-1")
    assert report.checks[0].value == pytest.approx(new.score(metric) - old.score(metric))
    assert "Against the baseline" in report.render("html")
    assert report.plots[0] == new.report(metrics=metric).plots[0]


def test_what_does_not_belong_together():
    matrix = od.ConfusionMatrix.compute([0, 1, 2], [0, 1, 1])
    for baseline, cause in [
        ("v1.json", "od.load"),
        (od.ThresholdSweep.compute([0, 1], [0, 1]), "same type"),
        (od.ConfusionMatrix.compute([0, 1], [0, 1]), "positive class"),
        (od.ConfusionMatrix.compute(["a"], ["b"]), "none of these classes"),
    ]:
        with pytest.raises(od.InputError, match=cause):
            matrix.report(baseline=baseline)
    assert (
        "ignored labels"
        in matrix.report(baseline=od.ConfusionMatrix.compute([0, 1, 2, 9], [0, 1, 1, 1], ignore=9)).warnings[0]
    )


def test_a_count_does_not_fall_because_the_sample_did():
    new, old = (od.ConfusionMatrix.compute([0, 1] * size, [1] * 2 * size) for size in (100, 1000))
    assert not new.report(baseline=old, require="fp.difference<=0").passed


@pytest.mark.parametrize(
    ("options", "unlike"),
    [
        ({"labels": list("acbx")}, "order of classes"),
        ({"weights": [1, 2, 3, 4]}, "weighting"),
        ({"abstain": "x"}, "coverage"),
    ],
)
def test_it_says_if_the_baseline_was_counted_otherwise(options, unlike):
    usual = {"labels": list("abc" if "abstain" in options else "abcx")}
    new, old = (
        od.ConfusionMatrix.compute(list("abcc"), list("abcx" if each else "abcb"), **usual | each)
        for each in ({}, options)
    )
    assert unlike in " ".join(new.report(baseline=old, metrics="quadratic_kappa").warnings)
