"""Every score of clusterings against a value found some other way."""

import math
from collections import Counter
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import assume, given
from kinds.clusterings.oracles import METRICS, REFERENCES, close, compute, examples, from_table, items, members, scores
from scipy.stats import hypergeom
from sklearn import metrics as sk

import offdiag as od
from offdiag.metrics.clusterings.chance import expected_cell_logs

NORMALISERS = ["arithmetic", "geometric", "min", "max"]


def test_every_score_has_a_reference():
    assert set(REFERENCES) == set(METRICS)


@examples(50)
@given(items(least=3))
def test_scores_equal_their_references(columns):
    assume(set(members(columns[0])) != set(members(columns[1])))
    assert scores(compute(*columns)) == close({name: reference(*columns) for name, reference in REFERENCES.items()})


@pytest.mark.parametrize("normaliser", NORMALISERS)
@pytest.mark.parametrize(("n", "clusters"), [(40, 3), (300, 60), (5000, 7)])
def test_normalisers_equal_scikit_learns(normaliser, n, clusters):
    random = np.random.default_rng(n)
    true = random.integers(clusters, size=n)
    predicted = np.where(random.random(n) < 0.5, true // 2, random.integers(clusters + 2, size=n))
    table = compute(true, predicted)
    for name, peer in (("nmi", sk.normalized_mutual_info_score), ("ami", sk.adjusted_mutual_info_score)):
        assert table.score(name, normaliser=normaliser) == close(peer(true, predicted, average_method=normaliser))


def test_parameters():
    columns = from_table([[5, 1, 0, 2], [2, 7, 1, 0]])
    table = compute(*columns)
    assert table.score("v_measure", beta=3) == close(sk.v_measure_score(*columns, beta=3))
    assert table.score("vi", base=2) == close(table.score("vi") / math.log(2))
    assert table.score("fowlkes_mallows") == close(sk.fowlkes_mallows_score(*columns))


@pytest.mark.parametrize(
    ("counts", "name", "recorded"),
    [
        ([[5, 1, 0], [2, 7, 1], [0, 3, 9]], "normalized_clustering_accuracy", 0.6416666666666666),
        ([[5, 1, 0], [2, 7, 1], [0, 3, 9]], "pair_sets_index", 0.5582137161084529),
        ([[10, 2, 0, 1], [1, 4, 4, 0], [0, 1, 2, 6]], "pair_sets_index", 0.33626866960200297),
        ([[8, 1], [2, 6], [3, 3], [0, 5]], "pair_sets_index", 0.12032388663967611),
    ],
)
def test_values_recorded_from_genieclust(counts, name, recorded):
    assert compute(*from_table(counts)).score(name) == close(recorded)


def precise_ami(true, predicted, normaliser):
    """The textbook sums, in 28 digits."""
    n = Decimal(len(true))
    a, b, cells = (Counter(Counter(ids).values()) for ids in (true, predicted, zip(true, predicted, strict=True)))
    h_a, h_b, h_both = (sum(times * size / n * (n / size).ln() for size, times in s.items()) for s in (a, b, cells))
    expected = sum(
        (a[x] * b[y] * k / n * (n * k / (x * y)).ln())
        * (Decimal(math.comb(x, k) * math.comb(len(true) - x, y - k)) / math.comb(len(true), y))
        for x in a
        for y in b
        for k in range(1, min(x, y) + 1)
    )
    means = {"arithmetic": (h_a + h_b) / 2, "geometric": (h_a * h_b).sqrt(), "min": min(h_a, h_b), "max": max(h_a, h_b)}
    return float((h_a + h_b - h_both - expected) / (means[normaliser] - expected))


@pytest.mark.parametrize("normaliser", NORMALISERS)
def test_ami_keeps_its_digits_near_singletons(normaliser):
    true, predicted = ([*start, *range(10, 50_000)] for start in ([0, 0, 0, 1, 1, 2, 3], [0, 0, 1, 2, 3, 4, 4]))
    found = compute(true, predicted).score("ami", normaliser=normaliser)
    assert found == close(precise_ami(true, predicted, normaliser), 1e-13)


@pytest.mark.parametrize("n", [4, 10, 100, 1000, 30_000])
def test_ami_of_zero_over_zero_is_undefined_at_every_size(n):
    table = compute(np.arange(n) // 2, np.arange(n))
    estimate = table.interval("ami", normaliser="min")
    assert math.isnan(estimate.value)
    assert "singletons" in estimate.reason
    assert table.score("ami") == 0


@pytest.mark.parametrize(
    ("a", "b", "n"),
    [(1, 1, 2), (7, 9, 10), (10, 4, 10), (400, 300, 1000), (3000, 20, 10**6), (10**7, 10**7, 3 * 10**7)],
)
def test_the_chance_term_equals_the_hypergeometric_sum(a, b, n):
    k = np.arange(max(1, a * b // n - 15_000), min(a, b, a * b // n + 15_000) + 1)
    steps = np.log((a - k[:-1]) / k[1:] * (b - k[:-1]) / np.maximum(n - a - b + k[1:], 1))
    shape = np.exp((logs := np.append(0, np.cumsum(steps))) - logs.max())
    chances = hypergeom.pmf(k, n, a, b) if n <= 10**6 else shape / shape.sum()
    found = expected_cell_logs(np.array([a]), np.array([b]), n).item()
    assert found == pytest.approx(chances @ (k * np.log(k)), rel=1e-10)


def test_ami_is_refused_or_left_out_where_it_would_not_finish():
    ids = np.arange(6000)
    table = compute([*ids, 0], [*ids, 1], counts=[*(ids + 5), 1])
    with pytest.raises(od.InputError, match="too many sizes"):
        table.score("ami")
    assert "AMI is left out" in str(table.report(level=None))
