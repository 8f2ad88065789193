"""The work that is timed, always through the public API and with validation."""

import io
import subprocess
import sys
from collections import Counter
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
from genieclust.compare_partitions import adjusted_rand_score
from matplotlib import pyplot
from rapidstats import Bootstrap
from rapidstats.metrics import roc_auc
from sklearn import metrics

import offdiag as od
from benchmarks.inputs import csv_file, labels, scores, skewed_labels, words
from benchmarks.timing import Race, SelfTimed, case, run_process

M = 1_000_000
OFFDIAG = sys.executable, "-m", "offdiag"


def _matrix(actual, predicted, **options):
    return lambda: od.ConfusionMatrix.compute(actual, predicted, **options).to_array()


def _integer_labels(classes, over_bincount, over_sklearn):
    a, p = labels(10 * M, classes)
    peers = {
        "`np.bincount`": (lambda: np.bincount(a * classes + p, minlength=classes**2), over_bincount),
        "scikit-learn": (lambda: metrics.confusion_matrix(a, p), over_sklearn),
    }
    return Race(_matrix(a, p), peers)


@case("10M int64 labels, 10 classes")
def few_classes():
    return _integer_labels(10, 3, 50)


@case("10M int64 labels, 1,000 classes")
def many_classes():
    return _integer_labels(1000, 2, 30)


@case("10M labels, 1,000 skewed classes")
def skewed_classes():
    a, p = skewed_labels(10 * M, 1000)
    return Race(_matrix(a, p), {"`np.bincount`": (lambda: np.bincount(a * 1000 + p, minlength=M), 4)})


@case("1.5M labels, 10 skewed classes, in a fresh process without the kernels")
def without_kernels():
    def in_a_process(work):
        script = (
            "import time, numpy as np, offdiag as od; from benchmarks.inputs import skewed_labels;"
            "a, p = skewed_labels(1_500_000, 10); od.ConfusionMatrix.compute(a[:9], p[:9]).to_array();"
            f"start = time.perf_counter(); {work}; print(time.perf_counter() - start)"
        )
        return SelfTimed(lambda: min(float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(7)))

    peer = in_a_process("np.bincount(a * 10 + p, minlength=100)")
    return Race(in_a_process("od.ConfusionMatrix.compute(a, p).to_array()"), {"`np.bincount`": (peer, 1)})


def _accumulated(batches, **options):
    running = od.Accumulator(**options)
    for actual, predicted in batches:
        running.update(actual, predicted)
    return running.compute()


@case("300 masks of 512x1024 through an Accumulator")
def many_masks():
    pairs = list(
        zip(
            *(np.repeat(side.astype(np.uint8), 64).reshape(300, 512, 1024) for side in skewed_labels(300 * 8192, 19)),
            strict=True,
        )
    )

    def on_each():
        return sum(np.bincount(a.ravel().astype(np.int64) * 19 + p.ravel(), minlength=361) for a, p in pairs)

    return Race(lambda: _accumulated(pairs, ignore=255), {"`np.bincount` on each": (on_each, 8)})


@case("20,000 updates of one row each")
def single_rows():
    rows = list(zip(*(side.tolist() for side in skewed_labels(20_000, 10)), strict=True))

    def by_counter():
        counts = Counter()
        for row in rows:
            counts[row] += 1

    return Race(lambda: _accumulated(rows), {"a `Counter`": (by_counter, 0.03)})


@case("micro F1, 200k x 500 indicators, labels from common to rare")
def indicators():
    random, chances = np.random.default_rng(0), np.geomspace(0.5, 0.0005, 500).astype(np.float32)
    a, other = random.random((2, 200_000, 500), np.float32) < chances
    p = np.where(random.random(a.shape, np.float32) < 0.8, a, other)
    peers = {"NumPy's three column sums": (lambda: ((a & p).sum(axis=0), a.sum(axis=0), p.sum(axis=0)), 2)}
    return Race(lambda: od.MultilabelConfusion.compute(a, p).score("micro_f1"), peers)


@case("10M uint8 mask pixels, 19 classes, `ignore=255`")
def masks():
    a, p = (np.repeat(side, 50) for side in labels(M // 5, 19, dtype=np.uint8))
    a[np.repeat(np.random.default_rng(1).random(M // 5) < 0.05, 50)] = 255

    def masked_bincount():
        kept = a != 255
        return np.bincount(a[kept].astype(np.int64) * 19 + p[kept], minlength=19 * 19)

    return Race(_matrix(a, p, ignore=255), {"masked `np.bincount`": (masked_bincount, 5)})


@case("1M strings in lists")
def string_lists():
    a, p = words(M)
    peers = {
        "`Counter(zip())`": (lambda: Counter(zip(a, p, strict=True)), 2),
        "scikit-learn": (lambda: metrics.confusion_matrix(a, p), 10),
    }
    return Race(_matrix(a, p), peers)


@case("1M strings in pandas columns")
def string_columns():
    columns = dict(zip("ap", words(M), strict=True))
    frame, polars = pd.DataFrame(columns), pl.DataFrame(columns)
    peers = {
        "Polars `group_by`": (lambda: polars.group_by("a", "p").len(), 1.5),
        "scikit-learn": (lambda: metrics.confusion_matrix(frame.a, frame.p), 100),
    }
    return Race(_matrix(frame.a, frame.p), peers)


def _pairs(a, p):
    return lambda: od.PairConfusionMatrix.compute(a, p).to_array()


@case("pair matrix, 10M rows, 100 clusters")
def few_clusters():
    a, p = labels(10 * M, 100)
    peers = {
        "genieclust's ARI": (lambda: adjusted_rand_score(a, p), 4),
        "scikit-learn": (lambda: metrics.pair_confusion_matrix(a, p), 200),
    }
    return Race(_pairs(a, p), peers)


@case("pair matrix, 10M rows, 1M clusters")
def many_clusters():
    a, p = labels(10 * M, M)
    frame = pl.DataFrame({"a": a, "p": p})
    return Race(_pairs(a, p), {"Polars `group_by`": (lambda: frame.group_by("a", "p").len(), 2)})


@case("clustering report, 10M rows, 1M clusters")
def clustering_report():
    a, p = labels(10 * M, M)
    script = (
        "import offdiag as od; from benchmarks.inputs import labels;"
        "str(od.ContingencyTable.compute(*labels(10**7, 10**6)).report())"
    )
    return Race(
        lambda: str(od.ContingencyTable.compute(a, p).report()),
        {"our bare pair matrix": (_pairs(a, p), 0.2)},
        note=lambda: f"{run_process(sys.executable, '-c', script):.0f} MB",
    )


@case("exact AMI, 100k rows, 1,000 clusters")
def adjusted_mutual_info():
    a, p = labels(100_000, 1000)
    peer = partial(metrics.adjusted_mutual_info_score, a, p)
    return Race(lambda: od.ContingencyTable.compute(a, p).score("ami"), {"scikit-learn": (peer, 300)})


def _skewed_mutual_info(a, p):
    peer = partial(metrics.adjusted_mutual_info_score, a, p)
    return Race(lambda: od.ContingencyTable.compute(a, p).score("ami"), {"scikit-learn": (peer, 500)})


@case("the same, with log-normal sizes")
def lognormal_mutual_info():
    return _skewed_mutual_info(*skewed_labels(100_000, 1000, np.random.default_rng(1).lognormal(size=1000)))


@case("the same, with sizes as the inverse of their rank")
def skewed_mutual_info():
    return _skewed_mutual_info(*skewed_labels(100_000, 1000))


@case("five intervals, 100k binary rows")
def intervals():
    a, p = labels(100_000, 2, dtype=bool)

    def ours():
        matrix = od.ConfusionMatrix.compute(a, p)
        return [matrix.interval(name) for name in ("accuracy", "precision", "recall", "f1", "mcc")]

    peer = partial(Bootstrap(iterations=1000, seed=0).confusion_matrix, a, p)
    return Race(ours, {"rapidstats' 1,000 resamples": (peer, 50)})


@case("report with intervals, 50k rows, 1,000 classes, text and JSON")
def large_report():
    a, p = labels(50_000, 1000)

    def ours():
        report = od.ConfusionMatrix.compute(a, p).report()
        return report.render(), report.render("json")

    return Race(ours, limit=1)


@case("report on 10,000 groups, 1M binary rows")
def groups():
    a, p = labels(M, 2)
    by = np.random.default_rng(1).integers(10_000, size=M)
    return Race(lambda: str(od.ConfusionMatrix.compute(a, p, by=by).report()), limit=1)


@case("macro F1 with intervals, 10k rows, 100 classes, 500 groups")
def many_groups():
    (a, p), by = labels(10_000, 100), np.random.default_rng(1).integers(500, size=10_000)

    def report(**options):
        return str(od.ConfusionMatrix.compute(a, p, **options).report(metrics="macro_f1"))

    return Race(partial(report, by=by), {"the report without groups": (report, 0.05)})


def _process(*command):
    return partial(subprocess.run, command, check=True, stdout=subprocess.DEVNULL)


@case("`offdiag report`, 1,000-row CSV, whole process")
def small_file():
    script = (
        "import sys, pandas; from sklearn import metrics; d = pandas.read_csv(sys.argv[1]);"
        "print(metrics.confusion_matrix(d.actual, d.predicted), metrics.classification_report(d.actual, d.predicted))"
    )
    peer = _process(sys.executable, "-c", script, csv_file(1000))
    return Race(_process(*OFFDIAG, "report", csv_file(1000)), {"pandas and scikit-learn": (peer, 6)})


def _long_file(rows):
    script = (
        "import sys, duckdb;"
        "query = 'SELECT actual, predicted, count(*) FROM read_csv(?) GROUP BY ALL';"
        "print(duckdb.execute(query, sys.argv[1:]).fetchall())"
    )
    command = *OFFDIAG, "report", csv_file(rows)
    peer = _process(sys.executable, "-c", script, csv_file(rows))
    return Race(
        _process(*command),
        {"DuckDB `GROUP BY`": (peer, 1 if rows == 10 * M else 0.7)},
        note=lambda: f"{run_process(*command):.0f} MB",
    )


@case("`offdiag report`, 10M-row CSV, whole process")
def large_file():
    return _long_file(10 * M)


@case("`offdiag report`, 100M-row CSV, whole process")
def huge_file():
    return _long_file(100 * M)


def _auc(actual, scores):
    peers = {
        "rapidstats": (lambda: roc_auc(actual, scores), 2.5),
        "scikit-learn": (lambda: metrics.roc_auc_score(actual, scores), 12),
    }
    return Race(lambda: od.ThresholdSweep.compute(actual, scores).score("roc_auc"), peers)


@case("ROC AUC, 10M float64 scores")
def auc():
    return _auc(*scores(10 * M))


@case("the same, skewed towards 0 and 1")
def skewed_auc():
    return _auc(*scores(10 * M, sharpness=12))


@case("the same, rounded to 2 decimals")
def tied_auc():
    actual, probabilities = scores(10 * M)
    return _auc(actual, probabilities.round(2))


def _search(search):
    actual, probabilities = scores(10 * M)
    build = partial(od.ThresholdSweep.compute, actual, probabilities)
    return Race(partial(search, build()), {"building the sweep": (build, 1)})


@case('`best("f1")` over 10M scores')
def best_f1():
    return _search(lambda sweep: sweep.best("f1").matrix)


@case('`best("mcc")` over 10M scores')
def best_mcc():
    return _search(lambda sweep: sweep.best("mcc").matrix)


@case("`cheapest` over 10M scores")
def cheapest():
    return _search(lambda sweep: sweep.cheapest(fp=1, fn=5).matrix)


@case("plot of 1,000 classes, to PNG")
def plot():
    matrix = od.ConfusionMatrix.compute(*labels(50_000, 1000))
    return Race(lambda: matrix.plot().figure.savefig(io.BytesIO(), format="png") or pyplot.close(), limit=2)
