"""Small inputs on which routes can easily disagree, each with its right value."""

import datetime
import os
import pickle
import subprocess
import sys
import zoneinfo

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from sources.files.samples import as_parquet

import offdiag as od

ACTUAL, SCORES = [1, 1, 0, 0], [0.7, 0.9, 0.1, 0.7]


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("route", ["arrays", "frame", "lazy", "parquet"])
def test_a_score_reaches_the_threshold_that_it_was_written_as(route, dtype, saved):
    table = {"t": np.array(ACTUAL), "s": np.array(SCORES, dtype), "other": np.zeros(4)}
    data = {"arrays": dict, "frame": pl.DataFrame, "lazy": pl.LazyFrame}.get(
        route, lambda t: saved(as_parquet(t), "t.parquet")
    )(table)
    assert od.ConfusionMatrix.compute("t", scores="s", threshold=0.7, data=data).counts() == (2, 1, 0, 1)
    sweep = od.ThresholdSweep.compute("t", "s", data=data)
    for each in (sweep, od.load(saved(sweep.to_json(), "counts.json"))):
        assert each.at(0.7).counts() == (2, 1, 0, 1)
    assert od.compare("t", scores={"a": "s", "b": "other"}, data=data)["a"].at(0.7).counts() == (2, 1, 0, 1)


@pytest.mark.parametrize("dtypes", [(np.float32, np.float64), (np.float64, np.float32), (np.float16, np.float32)])
def test_batches_of_two_precisions(dtypes):
    running = od.Accumulator(od.ThresholdSweep)
    for dtype in dtypes:
        running.update(ACTUAL, np.array(SCORES, dtype))
    assert running.compute().at(0.7).counts() == (4, 2, 0, 2)
    assert running.compute().score("roc_auc") == 0.875


@pytest.mark.parametrize("frame", [dict, pl.LazyFrame, lambda table: duckdb.from_arrow(pa.table(table))])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_score_on_an_edge_is_in_that_bin(frame, dtype):
    data = frame({"t": [1, 0, 1, 0], "s": np.array([0.7, 0.6, 0.3, 0.2], dtype)})
    sweep = od.ThresholdSweep.compute("t", "s", data=data, bins=10)
    assert (sweep.score("roc_auc"), sweep.thresholds[1:].tolist()) == (0.75, [0.7, 0.6, 0.3, 0.2])


def test_lists_are_read_one_way_in_all_batches():
    actual, predicted = [[0, 1], [0, 1], [2, 3]], [[1, 0], [0, 1], [2]]
    assert od.MultilabelConfusion.compute(actual, predicted).score("micro_f1") == pytest.approx(10 / 11)
    running = od.Accumulator(od.MultilabelConfusion)
    running.update(actual[:2], predicted[:2])
    with pytest.raises(od.InputError, match="pass sets"):
        running.update(actual[2:], predicted[2:])


def shards(saved, *contents, **options):
    files = [saved(content, f"{place}.csv") for place, content in enumerate(contents)]
    return files, [saved(od.ConfusionMatrix.compute(data=f, **options).to_json(), f"{f.stem}.json") for f in files]


def test_shards_type_their_groups_as_one_file_would(saved):
    header = "actual,predicted,site\n"
    files, counts = shards(saved, header + "a,a,7\nb,a,12\n", header + "a,b,7\nb,b,x1\n", by="site")
    together = od.ConfusionMatrix.compute(data=files, by="site")
    assert od.merge(counts) == together
    assert {name: group.n for name, group in together.groups.items()} == {"12": 1, "7": 2, "x1": 1}


def test_shards_spell_their_labels_as_one_file_would(saved, refused, reported):
    files, counts = shards(
        saved, "actual,predicted\nSpam,Spam\nSpam,Ham\nHam,Ham\n", "actual,predicted\nspam,ham\nham,ham\n"
    )
    for paths in (files, counts):
        assert "--spellings" in refused("report", *paths)
        assert reported("report", *paths, "--spellings", "merge")["labels"] == ["Ham", "Spam"]
        assert len(reported("report", *paths, "--spellings", "keep")["labels"]) == 4
    assert od.merge(counts, spellings="merge") == od.ConfusionMatrix.compute(data=files, spellings="merge")


def test_one_models_sweep_keeps_the_subjects():
    random = np.random.default_rng(0)
    subjects = np.repeat(np.arange(30), 30)
    actual = subjects % 2
    scores = {name: actual + random.normal(size=30)[subjects] + random.normal(size=900) / 5 for name in "ab"}
    compared = od.compare(actual, scores=scores, cluster=subjects)
    found, alone = (
        compared.sweeps["a"].interval("roc_auc"),
        od.ThresholdSweep.compute(actual, scores["a"]).interval("roc_auc"),
    )
    assert found == compared.intervals()["a"]
    assert found.high - found.low > 3 * (alone.high - alone.low)


def test_groups_keep_their_bins_when_saved():
    random = np.random.default_rng(0)
    actual, site = random.integers(2, size=(2, 200_000))
    assert len(od.ThresholdSweep.compute(actual, random.random(200_000), bins=10, by=site).to_json()) < 1500


def test_multilabel_pickles_after_use():
    result = od.MultilabelConfusion.compute([{"a"}, {"a", "b"}], [{"a"}, {"b"}])
    assert result.score("micro_f1") == pickle.loads(pickle.dumps(result)).score("micro_f1") == 0.8


@pytest.mark.parametrize("zone", ["UTC", "America/Los_Angeles"])
def test_times_in_a_file_keep_their_own_zone(zone, saved):
    berlin = [datetime.datetime(2024, month, 1, 0, 30, tzinfo=zoneinfo.ZoneInfo("Europe/Berlin")) for month in (1, 7)]
    path = saved(as_parquet({"actual": [0, 1], "predicted": [0, 1], "at": berlin}), "times.parquet")
    script = "import sys, offdiag as od; print(*od.ConfusionMatrix.compute(data=sys.argv[1], by='at').groups, sep='|')"
    printed = subprocess.check_output([sys.executable, "-c", script, path], env=os.environ | {"TZ": zone}, text=True)
    assert [name[:16] for name in printed.split("|")] == ["2024-01-01 00:30", "2024-07-01 00:30"]


@pytest.fixture(params=["frame", "lazy", "csv", "parquet"])
def table(request, saved):
    def make(columns):
        if request.param in ("frame", "lazy"):
            return (pl.DataFrame if request.param == "frame" else pl.LazyFrame)(columns)
        content = pl.DataFrame(columns).write_csv().replace('""', "") if request.param == "csv" else as_parquet(columns)
        return saved(content, f"table.{request.param}")

    return make


def test_spellings_of_ids_are_merged_on_request(table):
    data = table({"y": list("aAbb"), "p": list("xxyy"), "subject": list("kKmn")})
    found = od.ContingencyTable.compute("y", "p", data=data, cluster="subject", spellings="merge")
    assert found.score("ari") == 1
    assert "there are 3." in " ".join(str(found.report()).split())


def test_spellings_of_ids_are_merged_between_shards():
    parts = [od.ContingencyTable.compute([first, "b"], ["x", "y"]) for first in "aA"]
    assert od.merge(parts, spellings="merge").score("ari") == 1


def test_true_and_false_name_groups_alike(table):
    data = table({"actual": [0, 1, 1, 0], "predicted": [0, 1, 0, 0], "g": [True, True, False, False]})
    assert {name: g.accuracy for name, g in od.ConfusionMatrix.compute(data=data, by="g").groups.items()} == {
        False: 0.5,
        True: 1,
    }


def test_a_date_and_its_text_are_not_two_groups():
    parts = [od.ConfusionMatrix.compute([0], [0], by=[day]) for day in (datetime.date(2020, 1, 1), "2020-01-01")]
    with pytest.raises(od.InputError, match="is a text in some"):
        od.merge(parts)


def test_columns_of_groups_in_another_order_do_not_add_up():
    with pytest.raises(od.InputError, match="different orders"):
        sum(od.ConfusionMatrix.compute([0], [0], by=by) for by in ({"u": [1], "v": [2]}, {"v": [2], "u": [1]}))


def test_an_empty_text_is_missing(table):
    data = table({"y": ["a", "a", "b"], "p": ["a", "", "b"]})
    with pytest.raises(od.InputError, match="missing value in 1 row"):
        od.ConfusionMatrix.compute("y", "p", data=data)
    dropped = od.ConfusionMatrix.compute("y", "p", data=data, missing="drop")
    assert (dropped.accuracy, dropped.score("coverage")) == (1, pytest.approx(2 / 3))


def test_a_row_without_a_class_score_can_be_dropped(table):
    data = table({"y": ["a", "b", "a"], "p_a": [0.9, 0.2, None], "p_b": [0.1, 0.8, 0.5]})
    matrix = od.ConfusionMatrix.compute("y", scores="p_*", data=data, missing="drop")
    assert (matrix.labels, matrix.accuracy, matrix.set_aside.missing) == (("a", "b"), 1, 1)


def test_score_columns_follow_merged_spellings(table):
    data = table({"y": list("aAabb"), "p_a": [0.9, 0.2, 0.3, 0.1, 0.5], "p_b": [0.1, 0.8, 0.7, 0.9, 0.5]})
    assert od.ClassScores.compute("y", "p_*", data=data, spellings="merge").score("macro_roc_auc") == pytest.approx(
        2 / 3
    )
    assert od.ConfusionMatrix.compute("y", scores="p_*", data=data, spellings="merge").accuracy == 0.4
    with pytest.raises(od.InputError, match="spellings"):
        od.ConfusionMatrix.compute("y", scores="p_*", data=data)
