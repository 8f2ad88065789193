import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import offdiag as od

compute = od.ConfusionMatrix.compute


def matrix_of(rows):
    t, p, w, g = ([row[i] for row in rows] for i in range(4))
    return compute(t, p, weights=w, by=g, ignore=3)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.lists(st.lists(st.tuples(*[st.integers(0, 3)] * 4), max_size=6), min_size=1, max_size=4))
def test_batches_add_up_to_the_whole_in_any_order(batches):
    whole = matrix_of([row for batch in batches for row in batch])
    for order in batches, batches[::-1]:
        total = sum(map(matrix_of, order))
        assert total == whole
        assert dict(total.groups) == dict(whole.groups)


def test_classes_are_matched_by_label():
    total = compute(["z"], ["a"], labels=["z", "a"]) + compute(["z", "m"], ["a", "m"]) + compute([], [])
    assert total.cells() == [("z", "a", 2), ("m", "m", 1)]


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (lambda: compute([0, 1], [0, 1], positive=0), "differ in their positive class"),
        (lambda: compute(["1"], ["0"]), "text"),
        (lambda: compute([0], [1], by=["a"]), "by="),
    ],
)
def test_what_cannot_be_added(other, message):
    with pytest.raises(od.InputError, match=message):
        compute([0, 1], [0, 1], positive=1) + other()


def test_pickling():
    cm = matrix_of([(0, 1, 2, 0), (3, 0, 1, 1)])
    assert pickle.loads(pickle.dumps(cm)) == cm
