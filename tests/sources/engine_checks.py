"""What must hold in every engine. A test module imports these, and gives a `lazy` fixture that reads a Parquet file."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sklearn import metrics

import offdiag as od

ROWS = 600


def make_table():
    random = np.random.default_rng(0)
    actual = random.integers(3, size=ROWS)
    predicted = np.where(random.random(ROWS) < 0.7, actual, random.integers(3, size=ROWS))
    words, gaps = np.array(["cat", "dog", "owl"]), random.random(ROWS) < 0.1
    return pa.table(
        {
            "actual": words[actual],
            "predicted": words[predicted],
            "other model": words[predicted[::-1]],
            "a.b `c`": actual,
            "with_nulls": pa.array(words[predicted], mask=gaps),
            "with_nans": pa.array(np.where(gaps, np.nan, predicted), mask=np.roll(gaps, 1)),
            "site": random.integers(4, size=ROWS),
            "entity": 2**62 + random.integers(80, size=ROWS),
            "linked": pa.array(random.integers(-1, 60, size=ROWS), mask=gaps),
            "w": random.integers(1, 9, size=ROWS) / 4,
            "times": random.integers(0, 5, size=ROWS),
            "narrow": pa.array(np.where(actual == 0, 0.7, 0.1).astype(np.float32), mask=gaps),
            "sets": np.array(["a,b", "a", "b,c"])[predicted],
            "bad": np.where(gaps, np.nan, 1.0),
            "score": (random.random(ROWS) * 0.8 + (actual == 0) * 0.3).round(2),
            **{f"p_{word}": random.integers(5, size=ROWS) / 4 for word in words},
        }
    )


TABLE = make_table()


@pytest.fixture
def data(lazy, tmp_path):
    pq.write_table(TABLE, tmp_path / "rows.parquet", row_group_size=ROWS // 4)
    return lazy(str(tmp_path / "rows.parquet"))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"by": "site", "weights": "w", "counts": "times", "ignore": "owl"},
        {"predicted": "with_nulls", "missing": "drop", "cluster": "entity"},
        {"actual": "a.b `c`", "predicted": "with_nans", "missing": "drop"},
        {"scores": "p_*"},
        {"scores": "score", "threshold": 0.5, "positive": "cat"},
    ],
    ids=str,
)
def test_matrices_equal_those_in_memory(data, options):
    found, expected = (od.ConfusionMatrix.compute(data=source, **options) for source in (data, TABLE))
    assert found.report().to_dict() == expected.report().to_dict()


def test_slices_equal_those_in_memory(data):
    over = ["site", "score", "with_nulls", "w"]
    found, expected = (od.Slices.compute(data=source, over=over, metric="recall[cat]") for source in (data, TABLE))
    assert found[0].where.keys() == {"with_nulls"}
    assert found.report().to_dict() == expected.report().to_dict()


def test_a_comparison_equals_that_in_memory(data):
    found, expected = (od.compare("actual", ["predicted", "other model"], data=source) for source in (data, TABLE))
    assert found.report().to_dict() == expected.report().to_dict()


@pytest.mark.parametrize(
    "options", [{}, {"bins": 10}, {"bins": 100, "weights": "w"}, {"bins": [0.2, 0.5, 0.7]}], ids=str
)
def test_sweeps_equal_those_in_memory(data, options):
    found, expected = (od.ThresholdSweep.compute(data=source, positive="cat", **options) for source in (data, TABLE))
    assert found.thresholds.tolist() == expected.thresholds.tolist()
    exactly = {"rel": 1e-12 if "weights" in options else 0, "abs": 0}
    assert found.along("tp") == pytest.approx(expected.along("tp"), **exactly)
    assert found.interval("roc_auc").low == pytest.approx(expected.interval("roc_auc").low, **exactly)


@pytest.mark.parametrize("options", [{"missing": "drop"}, {"noise": True}, {"noise": "", "within": "site"}], ids=str)
def test_pair_counts_equal_those_in_memory(data, options, tmp_path):
    found, expected = (od.PairConfusionMatrix.compute("entity", "linked", data=s, **options) for s in (data, TABLE))
    assert (found, found.set_aside, found.n) == (expected, expected.set_aside, expected.n)
    assert found.score("ami") == pytest.approx(expected.score("ami"))
    assert found.report().to_dict()["pairs"] == expected.report().to_dict()["pairs"]
    found.save(tmp_path / "pairs.json")
    assert od.load(tmp_path / "pairs.json") == expected
    with pytest.raises(od.InputError, match="ContingencyTable"):
        found.score("purity")


def test_noise_need_not_have_the_type_of_both_sides(data):
    options = {"noise": -1, "missing": "drop"}
    found, expected = (od.PairConfusionMatrix.compute("actual", "linked", data=s, **options) for s in (data, TABLE))
    assert found == expected


def test_float32_scores_keep_their_precision_beside_nulls(data):
    sweep = od.ThresholdSweep.compute("actual", "narrow", data=data, positive="cat", missing="drop")
    assert sweep.at(0.7).accuracy == 1


def test_multilabel_data_is_text(data):
    found, expected = (od.MultilabelConfusion.compute("sets", "actual", data=source) for source in (data, TABLE))
    assert found.to_array().tolist() == expected.to_array().tolist()
    with pytest.raises(od.InputError, match="must be one text"):
        od.MultilabelConfusion.compute("site", "sets", data=data)


def test_a_contingency_table_keeps_64_bit_ids(data):
    found = od.ContingencyTable.compute("entity", "site", data=data)
    assert found.true_clusters == tuple(sorted(set(TABLE["entity"].to_pylist())))
    assert found.score("ari") == pytest.approx(metrics.adjusted_rand_score(TABLE["entity"], TABLE["site"]))


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (od.ConfusionMatrix, {"predicted": "with_nulls"}),
        (od.ConfusionMatrix, {"weights": "bad"}),
        (od.ThresholdSweep, {"scores": "bad", "positive": "cat", "bins": 10}),
        (od.PairConfusionMatrix, {"labels_pred": "linked"}),
    ],
)
def test_missing_values_are_errors_that_say_how_many(data, kind, options):
    with pytest.raises(od.InputError, match=f" {TABLE['linked'].null_count} (rows|values)"):
        kind.compute(data=data, **options)
