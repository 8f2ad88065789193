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


IN_VERSION_1 = {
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

TRUE_BOXES = [{"boxes": [[0, 0, 40, 40], [50, 50, 90, 99]], "labels": [1, 2], "iscrowd": [0, 1]}] * 2
DETECTIONS = [{"boxes": [[0, 0, 40, 44]], "labels": [label], "scores": [0.3 * label]} for label in (1, 2)]
TAGS, TAGGED = [["B-PER", "I-PER", "O"], ["B-LOC"]], [["B-PER", "O", "I-ORG"], ["B-LOC"]]

EXAMPLES = IN_VERSION_1 | {
    "strata": lambda: od.ConfusionMatrix.compute(
        BITS, BITS[::-1], strata=SITES, stratum_sizes={"x": 100, "y": 9}, background=0
    ),
    "periods": lambda: od.ConfusionMatrix.compute(BITS, BITS[::-1], by=DAYS, every="day"),
    "logits": lambda: od.ThresholdSweep.compute(BITS, [-2, 0.5, 0, 3, -1, 1], scale="logit"),
    "label_scores": lambda: od.ClassScores.compute(
        [{"a", "b"}, {"a"}, set()], {"a": [0.9, 0.4, 0.5], "b": [0.8, 0.1, 0.2]}
    ),
    "boxes": lambda: od.BoxConfusion.compute(TRUE_BOXES, DETECTIONS, iou=0.6),
    "box_comparison": lambda: od.compare(
        TRUE_BOXES, {"old": DETECTIONS[::-1], "new": DETECTIONS}, kind=od.BoxConfusion
    ),
    "spans": lambda: od.SpanConfusion.compute(TAGS, TAGGED, tokens=[["Ann", "Lee", "left"], ["Oslo"]]),
    "span_comparison": lambda: od.compare(TAGS, {"old": TAGGED, "new": TAGS}, kind=od.SpanConfusion),
    "sampled_clusters": lambda: od.ContingencyTable.compute([1, 1, 2, 2, None, None], SITES, sampled="clusters"),
    "linkage": lambda: od.LinkageSweep.compute({"a": 1, "b": 1, "c": 2}, [("a", "b", 0.9), ("b", "c", 0.4)]),
}
