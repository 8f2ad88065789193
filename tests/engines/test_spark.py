import numpy as np
import pytest
from pyspark.ml.linalg import Vectors
from pyspark.sql import functions
from sklearn import metrics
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


def test_the_vectors_of_spark_ml(spark):
    scores = np.random.default_rng(0).dirichlet([1, 1], 40)
    actual = (np.arange(40) % 2).astype(float)
    rows = [(label, Vectors.dense(vector)) for label, vector in zip(actual.tolist(), scores, strict=True)]
    frame = spark.createDataFrame(rows, ["label", "probability"])
    for data in (frame, {"label": actual, "probability": [vector for _, vector in rows]}):
        assert od.ConfusionMatrix.compute(data=data, scores="probability") == od.ConfusionMatrix.compute(
            actual, scores=scores
        )
        assert od.ThresholdSweep.compute(data=data).score("auc") == pytest.approx(
            metrics.roc_auc_score(actual, scores[:, 1])
        )
        assert od.ClassScores.compute("label", "probability", data=data) == od.ClassScores.compute(actual, scores)
