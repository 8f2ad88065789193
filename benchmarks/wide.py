"""`python -m benchmarks.wide [WORD ...]`: odd inputs and every feature, at three sizes, to find the worst gap.

Each cell is our time, and in brackets the ratio to the fastest peer, if the work has one.
"""

import subprocess
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from rapidstats.metrics import roc_auc
from sklearn import metrics

import offdiag as od
from benchmarks.inputs import by_image, labels, scenes, scores, tagged
from benchmarks.linkage import scored_pairs
from benchmarks.timing import best_seconds, duration

SIZES = 100, 100_000, 10_000_000
WORDS = np.array([f"class_{number}" for number in range(10)])
IDS = np.random.default_rng(0).integers(-(2**63), 2**63, size=1_000_000)

SHAPES = {
    "skewed": lambda n: [np.minimum(np.random.default_rng(side).zipf(1.5, n), 1000) for side in (0, 1)],
    "sorted": lambda n: [np.sort(side) for side in labels(n, 100)],
    "runs": lambda n: [np.repeat(side, 50) for side in labels(n // 50, 19)],
    "negative": lambda n: [side - 1005 for side in labels(n, 10)],
    "sparse 64-bit ids": lambda n: [IDS[side] for side in labels(n, 100)],
    "bools": lambda n: labels(n, 2, dtype=bool),
    "whole floats": lambda n: labels(n, 10, dtype=float),
    "NumPy strings": lambda n: [WORDS[side] for side in labels(n, 10)],
    "pandas strings": lambda n: [pd.Series(pa.array(WORDS).take(side), dtype="str") for side in labels(n, 10)],
    "Polars strings": lambda n: [pl.Series(WORDS).gather(side) for side in labels(n, 10)],
    "categoricals": lambda n: [pd.Series(pd.Categorical.from_codes(side, WORDS)) for side in labels(n, 10)],
    "lists of ints": lambda n: [side.tolist() for side in labels(n, 10)],
    "100k classes": lambda n: labels(n, 100_000),
}


def matrix_peers(actual, predicted):
    """Hand-written counts, which check nothing, and scikit-learn where it could win."""
    peers = [lambda: pl.DataFrame({"a": actual, "p": predicted}).group_by("a", "p").len()]
    if len(actual) <= 100:
        peers += [partial(metrics.confusion_matrix, actual, predicted)]
    elif isinstance(actual, list):
        peers += [lambda: Counter(zip(actual, predicted, strict=True))]
    return peers


def shaped(make, n):
    actual, predicted = make(n)
    return lambda: od.ConfusionMatrix.compute(actual, predicted), matrix_peers(actual, predicted)


def weights(n):
    (a, p), w = labels(n, 10), np.random.default_rng(0).random(n)
    frame = pl.DataFrame({"a": a, "p": p, "w": w})
    return lambda: od.ConfusionMatrix.compute(a, p, weights=w), [lambda: frame.group_by("a", "p").sum()]


def groups(n):
    (a, p), by = labels(n, 2), np.random.default_rng(1).integers(10_000, size=n)
    frame = pl.DataFrame({"a": a, "p": p, "g": by})
    return lambda: od.ConfusionMatrix.compute(a, p, by=by), [lambda: frame.group_by("a", "p", "g").len()]


def cluster_ids(convert, n):
    a, p = (convert(side) for side in labels(n, n // 10))
    frame = pl.DataFrame({"a": a, "p": p})
    return lambda: od.PairConfusionMatrix.compute(a, p).to_array(), [lambda: frame.group_by("a", "p").len()]


def auc(n, weighted=False, dtype=float):
    actual, values = scores(n)
    values, w = values.astype(dtype), np.random.default_rng(0).random(n) if weighted else None
    return lambda: od.ThresholdSweep.compute(actual, values, weights=w).score("roc_auc"), [
        partial(roc_auc, actual, values, w)
    ]


def multilabel(n):
    a, p = (side.reshape(-1, 10) == 0 for side in labels(n * 10, 5, dtype=np.uint8))
    return lambda: od.MultilabelConfusion.compute(a, p).score("micro_f1"), [
        partial(metrics.f1_score, a, p, average="micro")
    ]


def class_scores(n):
    random = np.random.default_rng(0)
    actual, table = np.arange(n) % 4, random.dirichlet(np.ones(4), n)
    peer = partial(metrics.roc_auc_score, actual, table, multi_class="ovo")
    return lambda: od.ClassScores.compute(actual, table).score("hand_till_auc"), [peer]


def calibration(n):
    actual, values = scores(n)
    peer = partial(metrics.brier_score_loss, actual, values)
    return lambda: od.ThresholdSweep.compute(actual, values).score("brier"), [peer]


def wrong_rows(n):
    frame = pl.DataFrame(columns(n)).select("actual", "predicted", "site")
    return lambda: od.mistakes(data=frame), [lambda: frame.filter(pl.col("actual") != pl.col("predicted"))]


def boxes(n):
    images = max(n // 1000, 1)
    sides = [by_image(side, images) for side in scenes(np.random.default_rng(0), images)]
    return lambda: str(od.BoxConfusion.compute(*sides, box_format="xywh").report()), []


def spans(n):
    sides = tagged(np.random.default_rng(0), n)
    return lambda: str(od.SpanConfusion.compute(*sides).report()), []


def linkage(n):
    true, pairs = scored_pairs(np.random.default_rng(0), n // 10, n // 3)
    return lambda: str(od.LinkageSweep.compute(true, pairs).report()), []


def columns(n):
    (a, p), (bit, score) = labels(n, 10), scores(n)
    return {
        "actual": a,
        "predicted": p,
        "other": np.roll(p, 1),
        "bit": bit,
        "score": score,
        "rival": score.round(1),
        "site": np.arange(n) % 50,
        "day": np.datetime64("2026-01-01") + np.arange(n) * 180 // n,
    }


def reported(make, n):
    return partial(lambda data: str(make(data).report()), columns(n)), []


def command(arguments, n):
    path = Path(FOLDER.name) / f"{n}.csv"
    if not path.exists():
        pl.DataFrame(columns(n)).write_csv(path)
    line = [sys.executable, "-m", "offdiag", *arguments.split(), path]
    return partial(subprocess.run, line, check=True, stdout=subprocess.DEVNULL), []


def cold(n):
    setup = f"import numpy; a = numpy.arange({n}) % 10; p = a[::-1].copy();"
    ours = "import offdiag; offdiag.ConfusionMatrix.compute(a, p).score('macro_f1')"
    theirs = "from sklearn.metrics import f1_score; f1_score(a, p, average='macro')"
    run, peer = (partial(subprocess.run, [sys.executable, "-c", setup + code], check=True) for code in (ours, theirs))
    return run, [peer]


FOLDER = tempfile.TemporaryDirectory(prefix="offdiag-benchmark-")
REPORTS = {
    "matrix": lambda data: od.ConfusionMatrix.compute(data=data),
    "matrix by group and subject": lambda data: od.ConfusionMatrix.compute(data=data, by="bit", cluster="site"),
    "stratified sample": lambda data: od.ConfusionMatrix.compute(
        data=data, strata="site", stratum_sizes=dict.fromkeys(range(50), 10**7)
    ),
    "by week, with a trend": lambda data: od.ConfusionMatrix.compute(data=data, by="day", every="week"),
    "slices": lambda data: od.Slices.compute(data=data, over=["bit", "score", "site"]),
    "comparison": lambda data: od.compare("actual", ["predicted", "other"], data=data),
    "clusterings": lambda data: od.ContingencyTable.compute(data=data),
    "thresholds": lambda data: od.ThresholdSweep.compute("bit", "score", data=data),
    "comparison of scores": lambda data: od.compare("bit", scores=["score", "rival"], data=data),
}
COMMANDS = [
    "report",
    "report --by site",
    "report --by day --every week",
    "clusters",
    "compare --predicted predicted,other",
    "threshold --actual bit",
    "slices --over bit,score,site",
    "mistakes --most 100",
]
WORK = {
    **{f"matrix: {name}": partial(shaped, make) for name, make in SHAPES.items()},
    "matrix: weights": weights,
    "matrix: 10,000 groups": groups,
    "pairs: sparse 64-bit ids, 10 rows a cluster": partial(cluster_ids, IDS.take),
    "pairs: string ids, 10 rows a cluster": partial(cluster_ids, lambda side: pl.Series(side).cast(pl.String)),
    "ROC AUC: float32": partial(auc, dtype=np.float32),
    "ROC AUC: weights": partial(auc, weighted=True),
    "Hand-Till AUC, 4 classes": class_scores,
    "multilabel F1, 10 labels": multilabel,
    "Brier score": calibration,
    "the wrong rows of a frame": wrong_rows,
    "report: boxes, an image for each 1,000 rows": boxes,
    "report: spans, a token for each row": spans,
    "report: linkage, a pair for each 3 rows": linkage,
    **{f"report: {name}": partial(reported, make) for name, make in REPORTS.items()},
    **{f"`offdiag {arguments}`": partial(command, arguments) for arguments in COMMANDS},
    "cold start: import, and one macro F1": cold,
}


def main(words):
    od.ConfusionMatrix.compute(*labels(SIZES[-1], 2))  # the kernels are loaded, as after any large call
    print(f"| Work | {' | '.join(f'{size:,} rows' for size in SIZES)} |\n|---|{'--:|' * len(SIZES)}")
    for name, make in WORK.items():
        if words and not any(word in name for word in words):
            continue
        cells = []
        for size in SIZES:
            ours, peers = make(size)
            ours()
            seconds = best_seconds(ours, budget=0.2)
            ratio = min((best_seconds(peer, budget=0.2) / seconds for peer in peers), default=None)
            cells.append(
                duration(seconds)
                + ("" if ratio is None else f" ({ratio:.1f}x)" if ratio >= 1 else f" (**{ratio:.2f}x**)")
            )
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
