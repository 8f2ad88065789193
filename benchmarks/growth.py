"""`python -m benchmarks.growth`: what ten times as much of one thing costs a whole report."""

import numpy as np

import offdiag as od
from benchmarks.inputs import by_image, labels, scenes, scores, skewed_labels, tagged, with_planted_slice
from benchmarks.linkage import scored_pairs
from benchmarks.slices import search
from benchmarks.timing import best_seconds, duration

GOAL, ROWS = 12, 200_000


def _random():
    return np.random.default_rng(1)


def _models(count):
    actual, predicted = labels(ROWS // 10, 10)
    wrong = _random().random((count, len(actual))) < 0.1
    return actual, {f"model {place}": np.where(each, 0, predicted) for place, each in enumerate(wrong)}


def _class_scores(classes):
    return _random().integers(classes, size=ROWS // 10), _random().dirichlet(np.ones(classes), ROWS // 10)


def _slices(rows):
    columns, _, wrong = with_planted_slice(_random(), rows)
    return columns, wrong


def _grouped(option, **others):
    return lambda actual, predicted, ids: od.ConfusionMatrix.compute(actual, predicted, **{option: ids}, **others)


def _with_ids(count):
    return *labels(ROWS, 5), _random().integers(count, size=ROWS)


# Each has the smaller size, what makes the input, and what makes the result.
WORK = {
    "rows of a matrix": (2_000_000, lambda n: skewed_labels(n, 100), od.ConfusionMatrix.compute),
    "classes": (1000, lambda n: skewed_labels(ROWS, n), od.ConfusionMatrix.compute),
    "groups": (1000, _with_ids, _grouped("by")),
    "subjects": (1000, _with_ids, _grouped("cluster")),
    "strata": (100, _with_ids, _grouped("strata", weights=1 + np.arange(ROWS) % 3)),
    "models": (5, _models, od.compare),
    "clusters": (5000, lambda n: skewed_labels(ROWS, n), od.ContingencyTable.compute),
    "scores": (1_000_000, scores, od.ThresholdSweep.compute),
    "classes with scores": (100, _class_scores, od.ClassScores.compute),
    "labels of an item": (50, lambda n: _random().random((2, ROWS // 10, n)) < 0.05, od.MultilabelConfusion.compute),
    "images": (
        1000,
        lambda n: [by_image(side, n) for side in scenes(_random(), n)],
        lambda *sides: od.BoxConfusion.compute(*sides, box_format="xywh"),
    ),
    "tokens": (300_000, lambda n: tagged(_random(), n), od.SpanConfusion.compute),
    "rows searched for slices": (100_000, _slices, search),
    "linked records": (100_000, lambda n: scored_pairs(_random(), n, 3 * n), od.LinkageSweep.compute),
}


def seconds(given, compute):
    return best_seconds(lambda: str(compute(*given).report()), budget=1)


if __name__ == "__main__":
    od.ConfusionMatrix.compute(*labels(10_000_000, 2))  # the kernels are loaded, as after any large call
    print("| Ten times the | From | Time | Then | Factor |\n|---|--:|--:|--:|--:|")
    for name, (size, make, compute) in WORK.items():
        few, many = (seconds(make(each), compute) for each in (size, 10 * size))
        factor = f"{many / few:.1f}" if many / few <= GOAL else f"**{many / few:.1f}**"
        print(f"| {name} | {size:,} | {duration(few)} | {duration(many)} | {factor} |", flush=True)
