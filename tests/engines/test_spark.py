import pytest
from pyspark.sql import functions
from sources.engine_checks import *  # noqa: F403

import offdiag as od


@pytest.fixture
def lazy(spark):
    return lambda path: spark.read.parquet(path).repartition(2)


def test_there_are_two_executors(spark):
    spark.range(10, numPartitions=4).count()
    assert len(spark.sparkContext._jsc.sc().statusTracker().getExecutorInfos()) == 3  # with the driver


def test_only_sizes_come_back_from_a_large_linkage(spark):
    rows = 3_000_000
    frame = spark.range(rows)
    frame = frame.select(
        functions.floor(frame.id / 3).alias("actual"), functions.floor(frame.id / 2).alias("predicted")
    )
    pairs = od.PairConfusionMatrix.compute(data=frame)
    # Each run of six rows is two true triples and three predicted twins, of which the middle one is wrong.
    assert (pairs.same_in_both, pairs.same_in_predicted_only, pairs.same_in_true_only) == (
        4 * rows // 6,
        2 * rows // 6,
        8 * rows // 6,
    )
    assert len(pairs.to_json()) < 1000
