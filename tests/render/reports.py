"""A small instance of every public type, and labels that trip renderers."""

from pathlib import Path

import numpy as np

import offdiag as od
from benchmarks.linkage import scored_pairs

EXAMPLES = Path(__file__).parents[2] / "examples"
ODD = [
    "<script>alert(1)</script>",
    "</style><b>x",
    "$$",
    r"$\frac$",
    "_under",
    "'\" onfocus='x",
    "{{ 7*7 }}",
    "猫猫猫",
    "line\nbreak",
]


def labelled(classes, rows=600, seed=0):
    """Classes 2k and 2k + 1 are taken for each other, and a few items for anything."""
    random = np.random.default_rng(seed)
    actual = np.arange(rows) % classes
    luck = random.random(rows)
    predicted = np.where(luck < 0.25, np.minimum(actual ^ 1, classes - 1), actual)
    return actual, np.where(luck > 0.97, random.integers(classes, size=rows), predicted)


def matrix(classes, rows=600, **options):
    return od.ConfusionMatrix.compute(*labelled(classes, rows), **options)


def scored(rows=3000, seed=0):
    random = np.random.default_rng(seed)
    actual = random.random(rows) < 0.3
    return actual, 1 / (1 + np.exp(1 - 2 * actual - random.normal(size=rows)))


def odd_matrix():
    actual, predicted = (np.array(ODD, object)[side].tolist() for side in labelled(len(ODD), 90))
    return od.ConfusionMatrix.compute(
        actual, predicted, examples=[f"<img src=x onerror=alert({i})>" for i in range(90)]
    )


def _sweep():
    return od.ThresholdSweep.compute(*scored(80))


ACTUAL, PREDICTED = labelled(4, 120)
OTHER = labelled(4, 120, seed=1)[1]

EVERY_TYPE = {
    "matrix": lambda: matrix(4, 120),
    "groups": lambda: matrix(2, 120, by=np.arange(120) % 3).groups,
    "tables": lambda: od.ConfusionMatrix.from_tables({"tp": [5, 6], "fp": [1, 0], "fn": [2, 2], "tn": [9, 7]}),
    "hierarchy": lambda: matrix(4, 120).hierarchy({0: "a", 1: "a", 2: "b", 3: "b"}),
    "pairs": lambda: od.PairConfusionMatrix.compute(ACTUAL, PREDICTED),
    "contingency": lambda: od.ContingencyTable.compute(ACTUAL, PREDICTED, noise=3),
    "ranking": lambda: od.compare_clusterings(ACTUAL, {"a": PREDICTED, "b": OTHER}),
    "sweep": _sweep,
    "choice": lambda: _sweep().cheapest(fp=1, fn=5),
    "class scores": lambda: od.ClassScores.compute(
        ACTUAL, {k: (k == PREDICTED) + OTHER / 9 for k in range(4)}, scale="raw"
    ),
    "multilabel": lambda: od.MultilabelConfusion.compute([["a", "b"], ["b"], ["c"]], [["a"], ["b", "c"], ["a"]]),
    "comparison": lambda: od.compare(ACTUAL, {"a": PREDICTED, "b": OTHER}),
    "three models": lambda: od.compare(ACTUAL, {"a": PREDICTED, "b": OTHER, "c": OTHER[::-1]}),
    "linkage": lambda: od.LinkageSweep.compute(*scored_pairs(np.random.default_rng(0), 90, 200)),
    "sample of clusters": lambda: od.ContingencyTable.compute(
        np.where(ACTUAL, ACTUAL, None), OTHER, sampled="clusters"
    ),
    "slices": lambda: od.Slices.compute(data=EXAMPLES / "orders.csv"),
    "periods": lambda: od.ConfusionMatrix.compute(data=EXAMPLES / "orders.csv", by="placed", every="month"),
    "spans": lambda: od.SpanConfusion.compute([["B-X", "O", "B-Y"]] * 9, [["B-Y", "B-X", "B-Y"]] * 9),
    "score comparison": lambda: od.compare(scored(80)[0], scores={"a": scored(80)[1], "_b": scored(80, 1)[1]}),
}
