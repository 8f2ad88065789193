"""`splits`, `merges`, `naming` and `match`."""

from collections import Counter
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kinds.clusterings.oracles import alone, close, compute, examples, from_table, items

import offdiag as od


@examples(50)
@given(items(low=-1), st.sampled_from([None, -1]))
def test_culprits_equal_brute_force(columns, noise):
    table = compute(*columns, noise=noise)
    for found, (own, other) in ((table.splits(None), columns), (table.merges(None), columns[::-1])):
        mine, theirs = alone(own, noise), alone(other, noise)
        pairs = permutations(range(len(own)), 2)
        wrong = Counter(own[i] for i, j in pairs if mine[i] == mine[j] and theirs[i] != theirs[j])
        assert [(c.cluster, c.pairs) for c in found] == sorted(wrong.items(), key=lambda item: (-item[1], item[0]))
        for c in found:
            rows = [i for i, cluster in enumerate(own) if cluster == c.cluster]
            assert (c.size, c.spread, c.share) == (len(rows), len({theirs[i] for i in rows}), c.pairs / wrong.total())
            assert {part.cluster: part.count for part in c.parts} == Counter(other[i] for i in rows)
            assert all(part.noise == (part.cluster == noise) for part in c.parts)


def test_parts_come_largest_first():
    table = compute(*from_table([[1, 5, 2], [0, 1, 1]]))
    (worst,) = table.splits(1)
    assert [(part.cluster, part.count) for part in worst.parts] == [(1, 5), (2, 2), (0, 1)]
    assert table.splits(0) == []


@pytest.mark.parametrize("count", [-1, 1.5, "all"])
def test_a_bad_count_is_refused(count):
    with pytest.raises(od.InputError, match="count must be"):
        compute([0, 0], [0, 1]).splits(count)


def test_one_stray_from_a_huge_cluster_is_found():
    assert compute([0, 0], [0, 1], counts=[10**18, 1]).splits()[0].pairs == 2 * 10**18


def test_match_accounts_for_unmatched_clusters():
    table = compute(list("aaaabbb"), [7, 7, 7, 8, 9, 9, 7])
    matrix = table.match()
    assert table.naming() == {7: "a", 9: "b"}
    assert matrix.labels == ("a", "b", "unmatched 8")
    assert matrix.to_array().tolist() == [[3, 0, 1], [1, 2, 0], [0, 0, 0]]


def test_made_up_names_do_not_collide_with_real_ones():
    assert compute(["unmatched 2"] * 3, [1, 1, 2]).match().accuracy == 2 / 3
    assert compute(["noise 1", "noise 1", ""], [1, 1, 1], noise="").match().accuracy == 2 / 3


@examples(50)
@given(items(st.integers(1, 3), low=-1), st.sampled_from([None, -1]), st.sampled_from(["counts", "weights"]))
def test_match_has_the_best_accuracy_and_every_item(columns, noise, option):
    table = compute(*columns[:2], noise=noise, **{option: columns[2]})
    matrix = table.match()
    assert (matrix.n, matrix.accuracy) == close((table.n, table.score("best_match_accuracy")))
    assert all(f"unmatched {cluster}" not in matrix.labels for cluster in table.naming())


@examples(40)
@given(items(low=-1), st.sampled_from([None, "-1"]))
def test_row_order_breaks_no_tie(columns, noise):
    forward, backward = (compute(*([str(i) for i in c[::step]] for c in columns), noise=noise) for step in (1, -1))
    assert forward.naming() == backward.naming()
    assert forward.match().labels == backward.match().labels
    assert forward.match().to_array().tolist() == backward.match().to_array().tolist()
    assert (forward.splits(), forward.merges()) == (backward.splits(), backward.merges())
