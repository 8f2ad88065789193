from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import offdiag as od
from offdiag.counting.keys import Key, encode
from offdiag.counting.tally import Tally

ROWS = st.lists(st.tuples(st.sampled_from("abc"), st.integers(-2, 2), st.booleans()), max_size=30)
repeatable = settings(derandomize=True, deadline=None, max_examples=40, database=None)


def tally_of(rows, /, **amounts):
    return Tally.count({name: encode([row[i] for row in rows]) for i, name in enumerate("xyz")}, **amounts)


def contents(tally, amount="items"):
    keys = zip(*(key.levels[key.codes].tolist() for key in tally.keys.values()), strict=True)
    return dict(zip(keys, getattr(tally, amount).tolist(), strict=True))


@repeatable
@given(ROWS, ROWS)
def test_merging_equals_counting_the_whole(first, second):
    assert contents(Tally.merge([tally_of(first), tally_of(second)])) == Counter(first + second)


@repeatable
@given(ROWS)
def test_projecting_and_combining(rows):
    tally = tally_of(rows)
    assert contents(tally.project("z", "x")) == Counter((z, x) for x, _, z in rows)
    assert contents(tally.combine("xy", ["x", "y"])) == Counter((z, (x, y)) for x, y, z in rows)


def test_weights_keep_their_rows_and_squares():
    tally = tally_of([("a", 0, True)] * 2, items=np.array([1, 2]), weights=np.array([3.0, 0.5]))
    assert (tally.items.tolist(), tally.weights.tolist(), tally.squares.tolist()) == ([3], [4], [9.5])
    merged = Tally.merge([tally, tally_of([("a", 0, True)])])
    assert (merged.items.tolist(), merged.weights.tolist(), merged.squares.tolist()) == ([4], [5], [10.5])


def test_more_levels_than_a_byte_holds():
    values = [f"id{i % 300}" for i in range(900)]
    key = encode(values)
    assert key.levels[key.codes].tolist() == values


def test_counts_are_exact_or_refused():
    keys = {"x": Key(np.zeros(2, int))}
    assert Tally.count(keys, np.array([2**62, 2**62 - 1])).items.tolist() == [2**63 - 1]
    with pytest.raises(od.InputError, match="add up to more than"):
        Tally.count(keys, np.array([2**62, 2**62]))
