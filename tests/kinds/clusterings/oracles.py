"""Scores of clusterings from their definitions, item by item, and small inputs to try them on."""

import math
from collections import Counter
from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from scipy.stats import entropy
from sklearn import metrics as sk

import offdiag as od
from offdiag.metrics.clusterings.partitions import Pairs, Partitions

METRICS = {name: metric for name, metric in od.catalogue.items() if {Pairs, Partitions} & set(metric.statistics)}

compute = od.ContingencyTable.compute


def examples(count):
    return settings(max_examples=count, derandomize=True, deadline=None, database=None)


def items(*extra, low=0, least=2):
    """Columns of true ids, predicted ids and any `extra` values."""
    ids = st.integers(low, 3)
    rows = st.lists(st.tuples(ids, ids, *extra), min_size=least, max_size=14)
    return rows.map(lambda found: [list(column) for column in zip(*found, strict=True)])


def close(expected, tolerance=1e-9):
    return pytest.approx(expected, abs=tolerance, nan_ok=True)


def scores(table):
    return {name: table.score(name) for name in METRICS}


def from_table(counts):
    """The two columns of ids that give a contingency table."""
    counts = np.array(counts)
    return [np.repeat(side, counts[counts > 0]).tolist() for side in np.nonzero(counts)]


def alone(ids, noise=-1):
    return [f"alone {place}" if cluster == noise else f"in {cluster}" for place, cluster in enumerate(ids)]


def pair_counts(true, predicted):
    """In the order of `to_array().ravel()`."""
    found = Counter((true[i] == true[j], predicted[i] == predicted[j]) for i, j in permutations(range(len(true)), 2))
    return [found[False, False], found[False, True], found[True, False], found[True, True]]


def members(ids):
    return [frozenset(i for i, other in enumerate(ids) if other == cluster) for cluster in dict.fromkeys(ids)]


def ratio(part, whole):
    return float(part / whole) if whole else math.nan


def by_pairs(formula):
    return lambda true, predicted: formula(*pair_counts(true, predicted))


def swapped(reference):
    return lambda true, predicted: reference(predicted, true)


def purity(true, predicted):
    return sum(max(len(t & p) for t in members(true)) for p in members(predicted)) / len(true)


def bcubed_precision(true, predicted):
    mates = [[t for t, p in zip(true, predicted, strict=True) if p == cluster] for cluster in predicted]
    return np.mean([found.count(own) / len(found) for own, found in zip(true, mates, strict=True)])


def exact_precision(true, predicted):
    return len(set(members(true)) & set(members(predicted))) / len(set(predicted))


def best_total(true, predicted, gain):
    rows, columns = members(true), members(predicted)
    columns += [frozenset()] * (len(rows) - len(columns))
    return max(sum(map(gain, rows, chosen)) for chosen in permutations(columns, len(rows)))


def pair_sets_index(true, predicted):
    total = best_total(true, predicted, lambda t, p: Fraction(len(t & p), max(len(t), len(p))))
    sizes = [sorted(Counter(ids).values(), reverse=True) for ids in (true, predicted)]
    chance = sum(Fraction(a * b, len(true) * max(a, b)) for a, b in zip(*sizes, strict=False))
    return max(0, ratio(total - chance, max(map(len, sizes)) - chance))


def h(*columns):
    return entropy(list(Counter(zip(*columns, strict=True)).values()))


def variation(true, predicted):
    return 2 * h(true, predicted) - h(true) - h(predicted)


REFERENCES = {
    "rand": sk.rand_score,
    "adjusted_rand": sk.adjusted_rand_score,
    "fowlkes_mallows": by_pairs(lambda _, fp, fn, tp: ratio(tp, math.sqrt((tp + fp) * (tp + fn)))),
    "pair_precision": by_pairs(lambda _, fp, fn, tp: ratio(tp, tp + fp)),
    "pair_recall": by_pairs(lambda _, fp, fn, tp: ratio(tp, tp + fn)),
    "pair_f1": by_pairs(lambda _, fp, fn, tp: ratio(2 * tp, 2 * tp + fp + fn)),
    "pair_jaccard": by_pairs(lambda _, fp, fn, tp: ratio(tp, tp + fp + fn)),
    "actual_entropy": lambda t, p: h(t),
    "predicted_entropy": lambda t, p: h(p),
    "joint_entropy": h,
    "equivocation": lambda t, p: h(t, p) - h(p),
    "conditional_entropy": lambda t, p: h(t, p) - h(t),
    "mutual_info": sk.mutual_info_score,
    "normalized_mutual_info": sk.normalized_mutual_info_score,
    "adjusted_mutual_info": sk.adjusted_mutual_info_score,
    "homogeneity": sk.homogeneity_score,
    "completeness": sk.completeness_score,
    "v_measure": sk.v_measure_score,
    "variation_of_information": variation,
    "normalized_variation_of_information": lambda t, p: variation(t, p) / h(t, p),
    "normalized_information_distance": lambda t, p: 1 - sk.mutual_info_score(t, p) / max(h(t), h(p)),
    "scaled_variation_of_information": lambda t, p: variation(t, p) / math.log(len(t)),
    "purity": purity,
    "inverse_purity": swapped(purity),
    "bcubed_precision": bcubed_precision,
    "bcubed_recall": swapped(bcubed_precision),
    "bcubed_f1": lambda t, p: 2 / (1 / bcubed_precision(t, p) + 1 / bcubed_precision(p, t)),
    "exact_cluster_precision": exact_precision,
    "exact_cluster_recall": swapped(exact_precision),
    "best_match_accuracy": lambda t, p: best_total(t, p, lambda a, b: len(a & b)) / len(t),
    "normalized_clustering_accuracy": lambda t, p: ratio(
        best_total(t, p, lambda a, b: len(a & b) / len(a)) - 1, len(set(t)) - 1
    ),
    "pair_sets_index": pair_sets_index,
}
