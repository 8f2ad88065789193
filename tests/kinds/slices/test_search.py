"""What the search finds, and what it does not."""

import math

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.stats import chi2_contingency

import offdiag as od
from benchmarks.inputs import features, with_planted_slice
from benchmarks.slices import finds_something_in_noise, planted, search
from offdiag.counting.combinations import tables_of_combinations
from offdiag.kinds.slices.evidence import may_reach, signed_root

ROWS = 6000


def table():
    random = np.random.default_rng(3)
    frame = pd.DataFrame(
        {
            "id": [f"r{row}" for row in range(ROWS)],
            "site": random.choice(["north", "south", "east"], ROWS),
            "size": np.where(random.random(ROWS) < 0.1, np.nan, random.lognormal(2, 1, ROWS).round(2)),
            "when": np.datetime64("2026-01-01T00:00:00") + random.integers(300 * 86_400, size=ROWS),
            "actual": random.choice(["cat", "dog"], ROWS),
            "score": random.random(ROWS),
        }
    )
    is_hard = ((frame.site == "east") & frame["size"].isna()) | ((frame.when >= "2026-09-01") & (frame.actual == "cat"))
    other = frame.actual.map({"cat": "dog", "dog": "cat"})
    frame["predicted"] = frame.actual.mask(random.random(ROWS) < np.where(is_hard, 0.6, 0.05), other)
    return frame


FRAME = table()
FOUND = od.Slices.compute(data=FRAME)
WHERES = [{"when": ("2026-09-01", "2026-11-01")}, {"site": "east", "size": None}]


def test_a_planted_slice_comes_first_and_alone():
    assert [planted(7, trial) for trial in range(5)] == [(True, 0)] * 5


@pytest.mark.parametrize("design", ["plain", "subjects", "weights"])
def test_noise_gives_nothing(design):
    assert sum(finds_something_in_noise(7, design, trial) for trial in range(40)) <= 3


def test_subjects_that_are_left_unnamed_give_false_findings():
    random = np.random.default_rng(0)
    subject = np.arange(20_000) // 200
    columns, wrong = (
        {name: c[subject] for name, c in features(random, 100).items()},
        random.random(20_000) < random.beta(1, 6, 100)[subject],
    )
    assert len(search(columns, wrong)) > 3
    assert "No slice is worse than chance explains" in str(search(columns, wrong, cluster=subject).report())
    assert "none could be" in str(search(columns, wrong, cluster=subject % 5).report())


@pytest.mark.parametrize("design", [{"cluster": np.arange(100_000) // 50}, {"weights": np.arange(100_000) % 7 + 0.5}])
def test_a_planted_slice_under_a_design(design):
    columns, _, wrong = with_planted_slice(np.random.default_rng(0))
    assert [each.where.keys() for each in search(columns, wrong, **design)] == [{"kind1", "kind3", "age"}]


def test_each_cause_is_reported_once():
    random = np.random.default_rng(1)
    a, b, c = random.random((3, 60_000)) < 0.4
    chance = 1 / (1 + np.exp(3 - 1.2 * a - 1.2 * b))
    columns = {"a": a, "b": b, "c": c, "like a": a ^ (random.random(60_000) < 0.05)}
    assert sorted(list(each.where) for each in search(columns, random.random(60_000) < chance)) == [["a"], ["b"]]
    pocket = 0.05 + 0.2 * a + 0.4 * (a & b & c)
    assert sorted(list(each.where) for each in search(columns, random.random(60_000) < pocket)) == [
        ["a"],
        ["a", "b", "c"],
    ]


def test_the_figures_of_a_finding():
    assert [each.where for each in FOUND] == WHERES
    assert FOUND.left_out == {"id": "an id or free text", "score": "a model's score"}
    found, inside, wrong = FOUND[1], (FRAME.site == "east") & FRAME["size"].isna(), FRAME.actual != FRAME.predicted
    figures = found.n, found.estimate.value, found.elsewhere, found.share_of_errors
    assert figures == pytest.approx((inside.sum(), wrong[inside].mean(), wrong[~inside].mean(), inside[wrong].mean()))
    assert found.matrix == od.ConfusionMatrix.compute(data=FRAME[inside])
    assert found.estimate.low < found.matrix.interval("error_rate").low
    assert str(found).startswith("Where site is east and size is missing, the error rate is 0.")
    for each in FOUND:
        assert len(od.mistakes(data=FRAME, where=each.where)) == round(each.n * each.estimate.value)


def test_every_route_finds_the_same(tmp_path):
    FRAME.to_csv(tmp_path / "rows.csv", index=False)
    FRAME.to_parquet(tmp_path / "rows.parquet")
    FRAME.assign(size=FRAME["size"].map("{:.2f}".format).str.replace(".", ",").replace("nan", "")).to_csv(
        tmp_path / "de.csv", sep=";", index=False
    )
    polars = pl.from_pandas(FRAME)
    routes = [
        *(tmp_path / name for name in ("rows.csv", "rows.parquet", "de.csv")),
        polars,
        polars.lazy(),
        duckdb.from_df(FRAME),
    ]
    for data in routes:
        found = od.Slices.compute(data=data)
        assert [(each.where, each.estimate) for each in found] == [(each.where, each.estimate) for each in FOUND]
        assert found._searched.search.cuts == FOUND._searched.search.cuts


def test_counts_are_repeated_rows():
    times = np.arange(ROWS) % 3
    counted, repeated = (
        od.Slices.compute(data=FRAME, counts=times, over=["site", "size"]),
        od.Slices.compute(data=FRAME.loc[FRAME.index.repeat(times)], over=["site", "size"]),
    )
    assert list(map(str, counted)) == list(map(str, repeated)) != []


def test_other_metrics_and_what_a_model_broke():
    of_dogs = od.Slices.compute(data=FRAME, metric="recall[dog]")
    assert [each.where for each in of_dogs] == WHERES[1:]
    assert of_dogs[0].estimate.value == of_dogs[0].matrix.score("recall[dog]")
    old = FRAME.predicted.where(FRAME.site == "east", FRAME.actual)
    broke = od.Slices.compute(
        "actual", "predicted", data=FRAME.assign(old=old), baseline="old", over=["site", "size", "when"]
    )
    assert "when" in broke[0].where
    assert all("size" not in each.where for each in broke)
    assert "among the items that old got right" in str(broke[0])


def test_the_command_and_its_hint(tmp_path, ran):
    FRAME.to_csv(file := tmp_path / "rows.csv", index=False)
    report = od.Slices.compute(data=file).report()
    assert " ".join(str(report).split()).endswith("--where 'when>=2026-09-01' --where 'when<2026-11-01'")
    assert report.to_frame()["group"].tolist().count("site is east and size is missing") == 5
    assert ran("slices", file, "-o", tmp_path / "slices.html")[0] == 0
    assert ran("slices", file, "-o", tmp_path / "slices.png")[0] == 0
    assert (
        ran(
            "mistakes", file, "--where", "when>=2026-09-01", "--where", "when<2026-11-01", "-o", tmp_path / "wrong.csv"
        )[0]
        == 0
    )
    assert len(pd.read_csv(tmp_path / "wrong.csv")) == round(FOUND[0].n * FOUND[0].estimate.value)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"metric": "f1[cat]"}, "share of items"),
        ({"depth": 4}, "depth must be"),
        ({"by": "site"}, "no use for by"),
        ({"over": ["id"]}, "an id or free text"),
        ({"over": {str(i): FRAME.site for i in range(60)}}, "34,220 combinations"),
        ({"over": {str(i): (np.arange(ROWS) % 100).astype(str) for i in range(15)}}, "past the limit of 200,000,000"),
        ({"over": {"site": FRAME.site[::-1]}}, "different pandas indexes"),
    ],
)
def test_what_is_refused(options, cause):
    with pytest.raises(od.InputError, match=cause):
        od.Slices.compute(data=FRAME, **options)


def test_the_likelihood_ratio_and_its_bound():
    expected = chi2_contingency([[29.5, 70.5], [90.5, 809.5]], correction=False, lambda_="log-likelihood").statistic
    assert signed_root(30, 100, 120, 1000) == pytest.approx(math.sqrt(expected))
    bad, size = np.mgrid[:101, 1:101].reshape(2, -1)
    for of_parent in (101, 500, 880):
        possible = (bad <= size) & (size - bad <= 1000 - of_parent)
        reaches = possible & (signed_root(bad, size, of_parent, 1000) >= 3)
        assert reaches.any()
        assert may_reach(3, bad, size, of_parent, 1000)[reaches].all()


def test_tables_of_combinations():
    random, sizes = np.random.default_rng(0), [3, 102, 60, 4, 2]
    codes, flag = np.array([random.integers(size, size=500) for size in sizes], np.uint8), random.random(500) < 0.3
    asked = [(0,), (4,), (0, 1), (0, 3), (0, 1, 2), (0, 1, 3), (0, 1, 4), (1, 2, 4)]
    found = dict(tables_of_combinations(codes, sizes, asked, flag, None))
    for columns in asked:
        expected = np.zeros([*(sizes[c] for c in columns), 2])
        np.add.at(expected, (*codes[list(columns)], flag * 1), 1)
        np.testing.assert_array_equal(found[columns], expected)
