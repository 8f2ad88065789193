"""A table with a score for each item and class."""

from functools import cache

import numpy as np
from sklearn import metrics

import offdiag as od
from benchmarks.timing import Race, case


@cache
def _imagenet_sized():
    random = np.random.default_rng(0)
    actual, table = random.integers(1000, size=50_000), random.standard_normal((50_000, 1000), np.float32)
    table[np.arange(len(actual)), actual] += 3.5
    np.exp(table, out=table)
    return actual, table / table.sum(axis=1, keepdims=True)


@case("top-5 accuracy, 50k x 1,000 float32 scores")
def top_five():
    actual, table = _imagenet_sized()

    def one_liner():
        return ((table > table[np.arange(len(actual)), actual, None]).sum(axis=1) < 5).mean()

    return Race(
        lambda: od.ClassScores.compute(actual, table).score("top_k(k=5)"), {"a NumPy one-liner": (one_liner, 2)}
    )


@case("the matrix from those scores")
def matrix_from_scores():
    actual, table = _imagenet_sized()
    return Race(
        lambda: od.ConfusionMatrix.compute(actual, scores=table), {"`argmax`": (lambda: table.argmax(axis=1), 0.8)}
    )


@case("macro ROC AUC of those scores")
def macro_auc():
    actual, table = _imagenet_sized()
    peers = {"scikit-learn": (lambda: metrics.roc_auc_score(actual, table, multi_class="ovr"), 25)}
    return Race(lambda: od.ClassScores.compute(actual, table).score("macro_roc_auc"), peers)
