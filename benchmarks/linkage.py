"""The linkage sweep beside SciPy. `python -m benchmarks.linkage SEED` gives the coverage of samples of clusters."""

import sys
from functools import partial
from multiprocessing import Pool

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

import offdiag as od
from benchmarks.populations import between
from benchmarks.timing import Race, case

METRICS = "pair_precision", "pair_recall", "pair_f1", "bcubed_precision", "bcubed_recall"


def scored_pairs(random, records, pairs):
    """Most pairs are near each other in the order of the true clusters, as blocking finds them. Ids are shuffled."""
    true, ids = np.cumsum(random.random(records) < 0.3), random.permutation(records)
    left = random.integers(records, size=pairs)
    right = (
        left + np.where(random.random(pairs) < 0.9, random.integers(1, 5, pairs), random.integers(records, size=pairs))
    ) % records
    scores = 1 / (1 + np.exp(-random.normal(5.0 * (true[left] == true[right]) - 3, 1.5)))
    return true[ids.argsort()], (ids[left], ids[right], scores)


@case("linkage, 3M scored pairs of 1M records, every threshold")
def linkage():
    true, (left, right, scores) = scored_pairs(np.random.default_rng(0), 1_000_000, 3_000_000)

    def one_threshold():
        kept = scores >= 0.1
        links = coo_array((np.ones(kept.sum(), bool), (left[kept], right[kept])), shape=(len(true),) * 2)
        return connected_components(links, directed=False)

    return Race(
        lambda: od.LinkageSweep.compute(true, (left, right, scores)).along("pair_f1"),
        {"SciPy's components at one threshold": (one_threshold, 0.5)},
    )


def entities(random, count):
    """True clusters of long-tailed sizes, of which some are merged and some lose records."""
    true = np.repeat(np.arange(count), np.minimum(random.zipf(random.uniform(2.3, 4), count), 100))
    merged = np.where(
        random.random(count) < between(random, 0.005, 0.3), random.integers(count, size=count), np.arange(count)
    )
    return true, np.where(
        random.random(len(true)) < between(random, 0.01, 0.4), count + np.arange(len(true)), merged[true]
    )


def coverage(random, true, predicted, draws, sampled, trials):
    """For each metric, the share of intervals that hold the whole's value, and their width over the ideal one."""
    whole, found = np.array(list(od.ContingencyTable.compute(true, predicted).scores(METRICS).values())), []
    for _ in range(trials):
        drawn = random.choice(np.unique(true) if sampled == "clusters" else true, draws, replace=False)
        table = od.ContingencyTable.compute(np.where(np.isin(true, drawn), true, np.nan), predicted, sampled=sampled)
        found.append([(each.value, each.low, each.high) for each in map(table.interval, METRICS)])
    value, low, high = np.moveaxis(found, -1, 0)
    covers = ((low <= whole) & (whole <= high)).sum(axis=0) / np.isfinite(low).sum(axis=0)
    return covers, np.nanmedian(high - low, axis=0) / (3.92 * np.nanstd(value, axis=0))


def of_population(seed, sampled, number):
    random = np.random.default_rng([seed, number])
    return coverage(
        random, *entities(random, round(between(random, 1000, 10_000))), round(between(random, 50, 600)), sampled, 300
    )


if __name__ == "__main__":
    with Pool() as pool:
        for sampled in ("clusters", "clusters_by_size"):
            covers, widths = np.swapaxes(pool.map(partial(of_population, int(sys.argv[1]), sampled), range(30)), 0, 1)
            print(
                f"{sampled}: of {covers.size} settings, median coverage {np.median(covers):.1%}, lowest "
                f"{covers.min():.1%}, {np.sum(covers < 0.91)} under 91%; median width {np.nanmedian(widths):.2f}x."
            )
