"""One small object of each type that can be saved. The files in each version's folder were written from these."""

import datetime

import numpy as np

import offdiag as od

ACTUAL, PREDICTED = ["z", "z", "a", "a", "a", "skip", None, "z"], ["z", "a", "a", "a", "z", "a", "a", "?"]
BITS, SCORES = [0, 0, 1, 1, 0, 1], [0.1, 0.4, 0.35, 0.8, -np.inf, 0.8]
OTHER_SCORES, WEIGHTS, SITES = [0.3, 0.2, 0.9, 0.1, 0.5, 0.7], [0.1, 2, 3, 0.25, 1, 1], list("xxxyyy")
TRUE, FOUND = [2**62, 2**62, 7, 7, 7, -3], ["p", "p", "p", "", "", "q"]
DAYS = [datetime.date(2020, 1, 1 + day // 3) for day in range(6)]
ASIDE = {"missing": "drop", "ignore": "skip", "abstain": "?"}

NAMED = [id or "blank" for id in FOUND]


def with_blank_id(result, role):
    """Version 1 took an empty text in memory for a cluster, and its files keep it as one."""
    return type(result)(result._counted.with_ids(role, lambda id: "" if id == "blank" else id))


EXAMPLES = {
    "matrix": lambda: od.ConfusionMatrix.compute(ACTUAL, PREDICTED, labels=["z", "unused", "a"], positive="a", **ASIDE),
    "numpy_labels": lambda: od.ConfusionMatrix.compute(np.array([2**64 - 1, 3], np.uint64), np.array([3, 3], np.int8)),
    "bools": lambda: od.ConfusionMatrix.compute([True, True], [True, True]),
    "half_stars": lambda: od.ConfusionMatrix.from_counts([[0.5, 1], [2, 3]], labels=[1.5, 1]),
    "grouped": lambda: od.ConfusionMatrix.compute(
        BITS,
        BITS[::-1],
        weights=WEIGHTS,
        by={"site": SITES, "day": DAYS},
        cluster=[1, 2, 3, 4, 5, 5],
        examples=list("abcdef"),
    ),
    "tables": lambda: od.ConfusionMatrix.from_tables({"TP": [1, 2], "FP": [3, 4], "FN": [5, 6], "TN": [7, 8]}),
    "hierarchy": lambda: od.ConfusionMatrix.compute(list("abc"), list("bba")).hierarchy({"a": "A", "b": "A", "c": "C"}),
    "comparison": lambda: od.compare(BITS, {"old": [0, 1, 1, 9, 0, 0], "new": BITS}, abstain=9),
    "table": lambda: od.ContingencyTable.compute(TRUE, FOUND, noise="", within=SITES),
    "pairs": lambda: with_blank_id(od.PairConfusionMatrix.compute(TRUE, NAMED), "predicted"),
    "ranking": lambda: with_blank_id(od.compare_clusterings(TRUE, {"found": NAMED, "bits": BITS}), "predicted:0"),
    "sweep": lambda: od.ThresholdSweep.compute(BITS, np.array(SCORES, np.float32), weights=WEIGHTS),
    "binned_sweep": lambda: od.ThresholdSweep.compute(BITS, SCORES, bins=4, by=SITES),
    "class_scores": lambda: od.ClassScores.compute(BITS, {0: OTHER_SCORES, 1: SCORES}),
    "score_comparison": lambda: od.compare(BITS, scores={"old": OTHER_SCORES, "new": SCORES}),
    "multilabel": lambda: od.MultilabelConfusion.compute(
        [{"a", "b"}, {"a"}, set()], [{"a"}, {"c"}, set()], by=[1, 1, 2]
    ),
}
