"""The engines that need no cluster."""

import datetime

import duckdb
import polars as pl
import pytest
from sources.engine_checks import *  # noqa: F403

import offdiag as od


@pytest.fixture(params=[pl.scan_parquet, duckdb.read_parquet], ids=["polars", "duckdb"])
def lazy(request):
    return request.param


def test_an_enum_keeps_its_order():
    grades = pl.Enum(["low", "mid", "high"])
    frame = pl.LazyFrame({"actual": ["high"], "predicted": ["low"]}, schema={"actual": grades, "predicted": grades})
    assert od.ConfusionMatrix.compute(data=frame).labels == ("low", "mid", "high")


@pytest.mark.parametrize("ids", [[True, True, False], [-1.0, -1.0, 2.5], [datetime.date(2020, 1, 1)] * 3])
def test_the_usual_noise_suits_ids_of_any_type(ids):
    frame = pl.DataFrame({"actual": ids, "predicted": pl.Series([1, 1, 2], dtype=pl.UInt8)})
    found, expected = (od.PairConfusionMatrix.compute(data=source, noise=True) for source in (frame.lazy(), frame))
    assert found == expected


@pytest.mark.parametrize(("ids", "noise"), [(["-1", "a"], -1), ([-1, 3], "-1")])
def test_noise_that_only_looks_like_an_id_is_refused(ids, noise):
    with pytest.raises(od.InputError, match="one type"):
        od.PairConfusionMatrix.compute(data=pl.LazyFrame({"actual": ids, "predicted": ids}), noise=noise)


def test_lists_are_refused():
    with pytest.raises(od.InputError, match="one value for each item"):
        od.PairConfusionMatrix.compute(data=pl.LazyFrame({"actual": [[1]], "predicted": [1]}))


@pytest.mark.parametrize("absent", range(3))
def test_a_missing_class_score_is_an_error(absent):
    scores = {f"p_{label}": [0.5, None if label == absent else 0.5, 0.5] for label in range(3)}
    with pytest.raises(od.InputError, match="1 "):
        od.ConfusionMatrix.compute(data=pl.LazyFrame({"actual": [0, 1, 2], **scores}), scores="p_*")
