"""The sparse matching, on each of its routes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from kinds.clusterings.oracles import close, compute, examples
from scipy.linalg import block_diag
from scipy.optimize import linear_sum_assignment

import offdiag as od
from offdiag.metrics.clusterings import matching


def check(gains):
    rows, columns = np.nonzero(gains)
    chosen = matching.best_matching(rows, columns, gains[rows, columns].astype(float))
    assert len(set(rows[chosen])) == len(set(columns[chosen])) == len(chosen)
    assert gains[rows[chosen], columns[chosen]].sum() == close(gains[linear_sum_assignment(gains, maximize=True)].sum())


@examples(150)
@given(arrays(int, st.tuples(st.integers(1, 6), st.integers(1, 6)), elements=st.integers(0, 3), fill=st.nothing()))
def test_small_tables_with_many_ties(gains):
    check(gains)


@pytest.mark.parametrize("dense_cells", [0, matching._DENSE_CELLS])
@pytest.mark.parametrize("batch_cells", [1, 20, matching._BATCH_CELLS])
@pytest.mark.parametrize("whole", [True, False])
def test_components_of_every_size_with_either_solver(monkeypatch, dense_cells, batch_cells, whole):
    monkeypatch.setattr(matching, "_DENSE_CELLS", dense_cells)
    monkeypatch.setattr(matching, "_BATCH_CELLS", batch_cells)
    random = np.random.default_rng(batch_cells)
    shapes = [*random.integers(1, 6, (30, 2)), (40, 55), (60, 25), *random.integers(1, 6, (10, 2))]
    gains = block_diag(*(random.integers(3, 6, shape) * (random.random(shape) < 0.6) for shape in shapes))
    gains = gains[random.permutation(len(gains))]
    check(gains if whole else gains * random.uniform(0.8, 1, gains.shape))


def test_unrelated_clusterings_with_thousands_of_clusters():
    table = compute(*np.random.default_rng(0).integers(2500, size=(2, 25_000)))
    counts = table.to_array()
    assert table.score("best_match_accuracy") == counts[linear_sum_assignment(counts, maximize=True)].sum() / 25_000


def test_many_clusters_with_clear_partners():
    true = np.arange(300_000) // 3
    predicted = np.roll(true, 1)
    assert compute(true, predicted).score("best_match_accuracy") == close(2 / 3)


def test_few_true_clusters_against_very_many_predicted():
    place = np.arange(240_000)
    assert compute(place % 4, place // 2).score("best_match_accuracy") == 4 / 240_000


def test_a_huge_tangle_is_refused_and_left_out_of_the_report():
    table = compute(*np.random.default_rng(0).integers(40_000, size=(2, 300_000)))
    with pytest.raises(od.InputError, match="exact matching"):
        table.score("best_match_accuracy")
    assert "Best-match accuracy is left out" in str(table.report(level=None))
