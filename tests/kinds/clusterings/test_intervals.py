"""The jackknife over cells."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from kinds.clusterings.oracles import METRICS, close, compute, examples, from_table, items

from offdiag.kinds.clusterings import cell_jackknife
from offdiag.metrics.clusterings.left_out import LeftOut
from offdiag.metrics.evaluation import clustering_result, final_values
from offdiag.metrics.request import Request

# These hold the leading cell, or the matching, fixed.
HELD_FIXED = {"purity", "inverse_purity", "best_match_accuracy", "normalized_clustering_accuracy", "pair_sets_index"}


def check_left_out(columns, names, noise=None):
    subject = compute(*columns, noise=noise)._analysis
    keys = subject.cells.keys["actual"], subject.cells.keys["predicted"]
    cells = list(zip(*(key.levels[key.codes].tolist() for key in keys), strict=True))
    left_out = LeftOut(subject.observed, np.arange(len(cells)), np.ones(len(cells)))
    found = {
        name: final_values(Request.of(name), clustering_result(Request.of(name).metric, left_out)) for name in names
    }
    for place, cell in enumerate(cells):
        row = list(zip(*columns, strict=True)).index(cell)
        rest = compute(*(np.delete(column, row) for column in columns), noise=noise)
        if rest.score("rand") < 1:  # identical partitions are settled by rule, and not by formula
            assert {name: found[name][place] for name in names} == close({name: rest.score(name) for name in names})


@examples(40)
@given(items(low=-1, least=4), st.sampled_from([None, -1]))
def test_the_closed_form_equals_leaving_an_item_out(columns, noise):
    check_left_out(columns, sorted(METRICS.keys() - HELD_FIXED), noise)


def test_so_it_does_for_matchings_without_close_calls():
    check_left_out(from_table([[20, 2, 1, 0], [3, 12, 0, 5], [1, 0, 30, 2]]), sorted(HELD_FIXED))


@pytest.mark.parametrize("name", ["adjusted_rand", "pair_recall", "bcubed_f1", "ami"])
def test_the_width_is_that_of_the_jackknife_over_rows(name):
    counts = np.array([[200, 30, 10], [20, 150, 40], [5, 25, 120]])
    n, unit = counts.sum(), np.eye(9, dtype=int).reshape(9, 3, 3)
    without = np.repeat([compute(*from_table(counts - one)).score(name) for one in unit], counts.ravel())
    estimate = compute(*from_table(counts)).interval(name)
    assert estimate.method == "jackknife"
    assert estimate.high - estimate.low == pytest.approx(2 * 1.96 * math.sqrt((n - 1) * without.var()), rel=0.1)


def test_unrelated_clusterings_are_not_taken_for_related():
    random = np.random.default_rng(0)
    found = [compute(*random.integers(40, size=(2, 400))).interval("ari") for _ in range(60)]
    assert sum(e.low <= 0 <= e.high for e in found) >= 54


def test_a_perfect_score_still_has_an_interval():
    small, large = (compute(ids, ids).interval("ari") for ids in (np.arange(30) % 3, np.arange(3000) % 3))
    assert small.low < large.low < large.high == 1


def test_counts_are_items_and_weights_are_not():
    columns = from_table([[8, 2], [3, 7]])
    plain, counted, weighted = (
        compute(*columns, **options).interval("purity")
        for options in ({}, {"counts": [50] * 20}, {"weights": [50] * 20})
    )
    assert (weighted.low, weighted.high) == close((plain.low, plain.high), 0.02)
    assert counted.high - counted.low < (plain.high - plain.low) / 5


def test_a_sample_of_the_cells_gives_nearly_the_same_interval(monkeypatch):
    random = np.random.default_rng(1)
    true = random.integers(2000, size=10_000)
    predicted = np.where(random.random(10_000) < 0.8, true, random.integers(2000, size=10_000))
    every = compute(true, predicted).interval("ari")
    monkeypatch.setattr(cell_jackknife, "MOST_CELLS", 1000)
    some = compute(true, predicted).interval("ari")
    assert some.high - some.low == pytest.approx(every.high - every.low, rel=0.1)


@pytest.mark.parametrize("counts", [[1, 1], [10**15, 10**15]])
def test_a_missing_interval_has_a_reason(counts):
    estimate = compute([0, 0], [0, 1], counts=counts).interval("rand")
    assert math.isnan(estimate.low)
    assert estimate.reason.startswith("no interval")
