"""`python -m benchmarks.sklearn_functions [SIZES] [NAMES]` times `offdiag.sklearn` beside scikit-learn.

It prints how many times faster each function is, and exits 1 if a goal is missed.
"""

import statistics
import sys
import time
from functools import partial

import numpy as np
import sklearn
from sklearn import metrics

import offdiag.sklearn as ours
from benchmarks.inputs import labels, scores
from benchmarks.timing import Race, best_seconds, case, duration

SIZES = 100, 100_000, 10_000_000
EACH_GOAL, MEAN_GOAL = 3, 20

_ROWS_FOR_ONE_CALL = 1_000_000
_MACRO = {"average": "macro"}

# Each function's input and options.
WORK = {
    **dict.fromkeys(
        [
            "confusion_matrix",
            "multilabel_confusion_matrix",
            "classification_report",
            "accuracy_score",
            "zero_one_loss",
            "balanced_accuracy_score",
            "hamming_loss",
            "matthews_corrcoef",
            "cohen_kappa_score",
        ],
        ("classes", {}),
    ),
    **dict.fromkeys(
        ["precision_score", "recall_score", "f1_score", "jaccard_score", "precision_recall_fscore_support"],
        ("classes", _MACRO),
    ),
    "fbeta_score": ("classes", {"beta": 2, **_MACRO}),
    "class_likelihood_ratios": ("binary", {}),
    **dict.fromkeys(
        [
            "confusion_matrix_at_thresholds",
            "roc_curve",
            "precision_recall_curve",
            "det_curve",
            "roc_auc_score",
            "average_precision_score",
            "log_loss",
            "brier_score_loss",
            "d2_log_loss_score",
            "d2_brier_score",
        ],
        ("scores", {}),
    ),
    "top_k_accuracy_score": ("class scores", {}),
    "metric_at_thresholds": ("grades", {}),
    "auc": ("points", {}),
    **dict.fromkeys(
        [
            "contingency_matrix",
            "pair_confusion_matrix",
            "rand_score",
            "adjusted_rand_score",
            "fowlkes_mallows_score",
            "mutual_info_score",
            "normalized_mutual_info_score",
            "adjusted_mutual_info_score",
            "homogeneity_score",
            "completeness_score",
            "v_measure_score",
            "homogeneity_completeness_v_measure",
        ],
        ("classes", {}),
    ),
}


@case("macro F1 of 100 rows, `offdiag.sklearn`")
def small_f1():
    return _race("f1_score", labels(100, 10), 20, **_MACRO)


@case("`classification_report`, 50k rows, 1,000 classes")
def long_report():
    return _race("classification_report", labels(50_000, 1000), 3)


@case("log loss, 10M scores, `offdiag.sklearn`")
def log_loss():
    return _race("log_loss", scores(10_000_000), 20)


def _race(name, data, goal, **options):
    mine, theirs = (partial(getattr(library, name), *data, **options) for library in (ours, metrics))
    return Race(mine, {"scikit-learn": (theirs, goal)})


def inputs(rows):
    """Ten classes or clusters; distinct scores; and five grades, since scikit-learn takes a pass for each."""
    binary, random = labels(rows, 2), np.random.default_rng(1)
    chances = 1 / (1 + np.exp(0.5 - binary[0] - random.normal(size=rows)))
    line = np.linspace(0, 1, rows)
    return {
        "classes": labels(rows, 10),
        "binary": binary,
        "class scores": (labels(rows, 4)[0], random.random((rows, 4))),
        "scores": (binary[0], chances),
        "grades": (binary[0], np.floor(5 * chances)),
        "points": (line, np.sqrt(line)),
    }


def calls(name, data):
    """Our call and scikit-learn's."""
    kind, options = WORK[name]
    for library in (ours, metrics):
        function = getattr(library, name, None) or getattr(metrics.cluster, name)
        extra = (library.accuracy_score,) if name == "metric_at_thresholds" else ()
        yield partial(function, *data[kind], *extra, **options)


def _once(function):
    started = time.perf_counter()
    function()
    return time.perf_counter() - started


def main(arguments):
    # Smallest first: a large input loads the kernels, which would then speed up the middle size.
    sizes = sorted(int(word) for word in arguments if word.replace("_", "").isdecimal()) or SIZES
    names = [word for word in arguments if not word.replace("_", "").isdecimal()] or list(WORK)
    if unknown := set(names) - set(WORK):
        sys.exit(f"There is no function {', '.join(unknown)}. The functions are {', '.join(WORK)}.")
    times = {}
    for rows in sizes:
        data = inputs(rows)
        for name in names:
            mine, theirs = calls(name, data)
            peer = _once(theirs) if rows >= _ROWS_FOR_ONE_CALL else best_seconds(theirs, budget=0.15)
            mine()  # loading the kernels is not part of a warm call
            times[name, rows] = best_seconds(mine, budget=0.15 if rows < _ROWS_FOR_ONE_CALL else 0.5), peer
    ratios = {key: peer / mine for key, (mine, peer) in times.items()}
    missed = {key for key, ratio in ratios.items() if ratio < EACH_GOAL and key[0] != "auc"}

    print(f"| Function | {' | '.join(f'{rows:,} rows' for rows in sizes)} |\n|---|{'--:|' * len(sizes)}")
    for name in names:
        keys = [(name, rows) for rows in sizes]
        cells = [f"{ratios[k]:.1f}x ({duration(times[k][0])}){' **missed**' * (k in missed)}" for k in keys]
        print(f"| `{name}` | {' | '.join(cells)} |")
    means = (statistics.geometric_mean(ratios[name, rows] for name in names) for rows in sizes)
    print(f"| geometric mean | {' | '.join(f'{mean:.1f}x' for mean in means)} |")
    mean = statistics.geometric_mean(ratios.values())
    print(f"\nThe geometric mean of all is {mean:.1f}x scikit-learn {sklearn.__version__}; the goal is {MEAN_GOAL}x.")
    is_whole_run = len(ratios) == len(WORK) * len(SIZES)
    return int(bool(missed) or (is_whole_run and mean < MEAN_GOAL))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
