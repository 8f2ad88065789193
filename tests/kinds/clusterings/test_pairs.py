"""The four pair counts, and the kinds of id that they are counted from."""

from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from kinds.clusterings.oracles import close, compute, examples, from_table, items, pair_counts
from sklearn.metrics.cluster import pair_confusion_matrix

import offdiag as od

pairs_of = od.PairConfusionMatrix.compute

TRUE, PREDICTED = [0, 0, 1, 1, 2, 2, 2], [0, 1, 1, 1, 2, 2, 0]


def test_worked_examples():
    swapped = pairs_of([0, 0, 1, 1], [1, 1, 0, 0])
    assert swapped.to_array().tolist() == [[8, 0], [0, 4]]
    assert (swapped.different_in_both, swapped.same_in_both, swapped.score("rand")) == (8, 4, 1)
    merged = pairs_of([0, 0, 1, 2], [0, 0, 1, 1])
    assert (merged.same_in_predicted_only, merged.same_in_true_only, merged.to_array().sum()) == (2, 0, 12)
    assert "each pair counts twice" in repr(merged)


@examples(50)
@given(items(least=1))
def test_counts_equal_brute_force(columns):
    assert pairs_of(*columns).to_array().ravel().tolist() == pair_counts(*columns)


@pytest.mark.parametrize("clusters", [5, 3000, 2**62])
def test_many_rows_equal_scikit_learn(clusters):
    random = np.random.default_rng(0)
    true, other = random.choice(random.integers(clusters, size=9000), (2, 30_000))
    predicted = np.where(random.random(30_000) < 0.7, -true, other)
    assert pairs_of(true, predicted).to_array().tolist() == pair_confusion_matrix(true, predicted).tolist()


def test_empty_input_gives_four_zeros():
    assert pairs_of([], []).to_array().tolist() == [[0, 0], [0, 0]]


def test_products_of_pair_counts_do_not_overflow():
    pairs = pairs_of(*map(np.array, from_table([[75_000, 25_000], [25_000, 75_000]])))
    assert pairs.score("adjusted_rand") == close(66665 / 266664, 1e-15)
    assert pairs.score("fowlkes_mallows") == close(20833 / 33333, 1e-15)


@pytest.mark.parametrize("scale", [10**8, 4 * 10**8, 10**18])
def test_counts_are_exact_at_any_size(scale):
    a, b, c, d = counts = [3 * scale + 1, scale, scale + 7, 3 * scale]
    pairs = pairs_of([0, 0, 1, 1], [0, 1, 0, 1], counts=counts)
    same = sum(k * (k - 1) for k in counts)
    assert pairs.to_array().tolist() == [[2 * (a * d + b * c), 2 * (a * c + b * d)], [2 * (a * b + c * d), same]]
    assert type(pairs.same_in_both) is int
    assert pairs.score("pair_recall") == close(float(Fraction(same, same + 2 * (a * b + c * d))), 1e-15)


@pytest.mark.parametrize(
    "convert",
    [
        lambda ids: np.array([2**63 - 1, 2**63 - 2, -(2**63)])[ids],
        lambda ids: np.array([2**64 - 1, 2**64 - 2, 0], np.uint64)[ids],
        lambda ids: [2**70 + i for i in ids],
        lambda ids: [i / 2 for i in ids],
        lambda ids: [("a", i) for i in ids],
        lambda ids: np.array(["1", "01", "1.0"])[ids],
        lambda ids: pd.Categorical.from_codes(np.add(ids, 1), ["unused", "a", "b", "c"]),
        lambda ids: pl.Series([f"id{i}" for i in ids]),
        lambda ids: pa.array([2**53 + i for i in ids]),
    ],
)
def test_any_kind_of_id(convert):
    table = compute(convert(TRUE), convert(PREDICTED))
    assert table.pairs.to_array().ravel().tolist() == pair_counts(TRUE, PREDICTED)
    assert table.score("bcubed_f1") == close(compute(TRUE, PREDICTED).score("bcubed_f1"))
    assert table.match().accuracy == 5 / 7
    assert table.report().to_dict()["clusters"] == {"true": 3, "predicted": 3}


@pytest.mark.parametrize("ids", [["1", "01", "001"], ["a", "A", "1.10"], [2**64, 2**64 + 1, 2**64 + 2]])
def test_ids_in_a_file_stay_apart(tmp_path, ids):
    path = tmp_path / "ids.csv"
    path.write_text("t,p\n" + "".join(f"{ids[t]},{ids[p]}\n" for t, p in zip(TRUE, PREDICTED, strict=True)))
    assert pairs_of("t", "p", data=path) == pairs_of(TRUE, PREDICTED)


@pytest.mark.parametrize(
    ("predicted", "noise"),
    [
        ([0, 0, -1, -1, -1], -1),
        ([0, 0, -1, -1, 9], [-1, 9]),
        ([1, 1, 5, 5, 5], 5),
        (["a", "a", "", None, ""], ""),
        ([0, 0, np.nan, -1, -1], True),
    ],
)
def test_noise(predicted, noise):
    assert compute([0, 0, 1, 1, 1], predicted, noise=noise).score("adjusted_rand") == close(2 / 7)


@pytest.mark.parametrize(
    ("predicted", "options", "message"),
    [
        ([0, 1], {}, "length"),
        ([0, None, 1], {}, "noise=''"),
        ([1, "1", 2], {}, "text '1' and the number 1"),
        (["-1", "-1", "a"], {"noise": -1}, "text '-1'"),
        ([0, -1, -1], {"noise": -1, "weights": [0.5, 1, 1]}, "whole numbers"),
        ([0, 1, 1], {"weights": [1, 2, -1]}, "negative"),
    ],
)
def test_bad_input(predicted, options, message):
    with pytest.raises(od.InputError, match=message):
        compute([0, 0, 1], predicted, **options).score("rand")


def test_dropped_rows_are_counted():
    table = compute([0, 0, 1, 1], [0, None, 1, 1], missing="drop")
    assert (table.n, table.set_aside.missing) == (3, 1)


def test_the_table_itself():
    table = compute(["b", "a", "a"], [10, 9, 10])
    assert (table.true_clusters, table.predicted_clusters) == (("a", "b"), (9, 10))
    assert table.to_array().tolist() == [[1, 1], [0, 1]]
    wide = compute(np.arange(50_000), np.arange(50_000))
    assert wide.to_sparse().nnz == 50_000
    with pytest.raises(od.InputError, match="to_sparse"):
        wide.to_array()
