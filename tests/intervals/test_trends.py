"""Drift over periods."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm

import offdiag as od

compute = od.ConfusionMatrix.compute


def weekly(random, rates, size=500):
    wrong = random.binomial(size, rates)
    weeks = np.datetime64("2026-01-05") + 7 * np.tile(np.arange(len(rates)), 2)
    return compute(
        [1] * len(weeks), np.repeat([0, 1], len(rates)), counts=np.append(wrong, size - wrong), by=weeks, every="week"
    )


@pytest.mark.parametrize(
    ("weeks", "end", "least", "most"), [(26, 0.12, 0.93, 1), (26, 0.08, 0.02, 0.09), (5, 0.08, 0.01, 0.09)]
)
def test_how_often_a_drift_is_noticed(weeks, end, least, most):
    random = np.random.default_rng(0)
    found = [weekly(random, np.linspace(0.08, end, weeks)).groups.trend("error_rate").p_value for _ in range(250)]
    assert least <= np.mean(np.array(found) < 0.05) <= most


def test_it_is_weighted_least_squares_over_the_calendar():
    random = np.random.default_rng(1)
    months = random.choice([*range(10), *range(15, 20)], 4000)
    wrong = random.random(4000) < 0.1 + months / 200
    found = compute(wrong * 0, wrong * 1, by=np.datetime64("2025-06") + months, every="month").groups.trend(
        "error_rate"
    )
    each = pd.Series(wrong).groupby(months).agg(["mean", "size"])
    fit = sm.WLS(each["mean"].to_numpy(), sm.add_constant(each.index.to_numpy()), each["size"]).fit()
    assert (found.value, found.p_value, found.start, found.low) == pytest.approx(
        (fit.params[1], fit.pvalues[1], fit.params[0], fit.conf_int()[1, 0]), rel=1e-3
    )


def said(report):
    return " ".join(str(report).split())


def test_the_report_lists_every_period_in_order():
    report = weekly(np.random.default_rng(2), np.linspace(0.05, 0.15, 26)).report()
    listed = [line[:10] for line in str(report).splitlines() if line.startswith("2026-")]
    assert listed == sorted(listed) == [each["group"] for each in report.to_dict()["groups"]]
    assert len(listed) == len(report.plot(kind="groups").lines[0].get_xdata()) == 26
    assert "Accuracy falls by more" in said(report)
    assert "Fairness" not in said(report)
    assert "2026-06-29" in report.render("html")


def test_whether_the_errors_or_the_mix_moved():
    random, week = np.random.default_rng(3), np.arange(20).repeat(1000)
    hard = random.random(len(week)) < 0.2 + week / 50
    mix = compute(hard * 1, hard ^ (random.random(len(week)) < 0.05 + 0.25 * hard), by=week, every=1).report()
    assert "Accuracy falls" in said(mix)
    assert "The errors show no clear trend" in said(mix)
    assert "The mix of classes moved, on a line for 1 from 21% to 57%" in said(mix)
    hard = np.arange(len(week)) % 10 < 3
    errors = compute(hard * 1, hard ^ (random.random(len(week)) < 0.05 + week / 200), by=week, every=1).report()
    assert "The errors moved" in said(errors)
    assert "The mix of classes shows no clear trend" in said(errors)


def test_times_are_cut_alike_by_every_source(tmp_path):
    times = np.datetime64("2026-03-01T00:00:00") + np.random.default_rng(0).integers(86_400 * 3, size=500)
    frame = pd.DataFrame({"actual": 1, "predicted": np.arange(500) % 2, "when": times})
    frame.to_parquet(tmp_path / "a.parquet")
    frame.assign(when=frame.when.dt.strftime("%d %b %Y %I:%M:%S.5 %p +05:30")).to_csv(tmp_path / "a.csv", index=False)
    expected = frame.groupby(frame.when.dt.strftime("%Y-%m-%d %H:00")).size().to_dict()
    for data in (frame, pl.from_pandas(frame).lazy(), tmp_path / "a.parquet", tmp_path / "a.csv"):
        assert {name: each.n for name, each in compute(data=data, by="when", every="hour").groups.items()} == expected


def test_without_a_trend():
    with pytest.raises(od.InputError, match="groups in an order"):
        compute([0, 1, 1], [0, 1, 0], by=list("abc")).groups.trend("accuracy")
    assert "three periods" in compute([0, 1], [0, 1], by=[1, 2]).groups.trend("accuracy").reason
    assert compute([0] * 40, [0] * 40, by=np.arange(40) // 2).groups.trend("accuracy").p_value == 1


def test_a_step_is_named_and_a_line_stays_in_range():
    cm = weekly(np.random.default_rng(0), np.array([0, 0, 0, 0, 0, 0.35]))
    assert cm.groups.trend("error_rate").start == 0
    assert "2026-02-09 is worse than" in said(cm.report(metrics="error_rate"))
