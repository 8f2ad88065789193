"""Long columns of text or of Python's integers take routes of their own, which must agree with counting by hand."""

from collections import Counter

import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import offdiag as od
from offdiag.counting.scores import ScoreTally, ranked
from offdiag.counting.strings import encode_arrow, encode_list

TEXTS = st.lists(st.text("a\0é", max_size=20), min_size=1, max_size=30)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(TEXTS, TEXTS, st.booleans(), st.integers(0, 3))
def test_arrow_strings(first, second, wide, skipped):
    kind = pa.large_string() if wide else pa.string()
    chunks = [pa.array(first, kind)[skipped:], pa.array([], kind), pa.array(second, kind)]
    texts, key = [*first[skipped:], *second], encode_arrow(chunks, wide=wide)
    if max(len(text.encode()) for text in texts) > 32:
        assert key is None
    else:
        assert key.levels[key.codes].tolist() == texts
        assert len(key.levels) == len(set(texts))


def test_many_arrow_strings_are_left_to_arrow():
    assert encode_arrow([pa.array(list(map(str, range(3000))))], wide=False) is None


@pytest.mark.parametrize(
    ("container", "values"),
    [
        (pl.Series, ["a", "b", "", None]),
        (lambda values: pl.Series(values, dtype=pl.Categorical), ["a", "b", None]),
        (pa.array, ["a", "b" * 40]),
        (list, [0, 1, 255]),
        (list, [0, -1, 2**40]),
        (list, [0, 2**70, None]),
        (list, [0, 1.0, True]),
    ],
)
def test_long_columns(container, values):
    actual, predicted = (
        [values[0], *(values[i] for i in side)]
        for side in np.random.default_rng(0).integers(len(values), size=(2, 30_000))
    )
    found = od.ConfusionMatrix.compute(container(actual), container(predicted), missing="drop")
    expected = Counter(pair for pair in zip(actual, predicted, strict=True) if not {None, ""} & set(pair))
    assert {cell[:2]: cell.count for cell in found.cells()} == expected


def test_text_among_many_integers_is_not_cast():
    with pytest.raises(od.InputError, match="text"):
        od.ConfusionMatrix.compute([1] * 5000 + ["1"], [1] * 5001)


def test_ranking_scores_that_differ_in_their_last_bits():
    random = np.random.default_rng(0)
    scores = (1 + random.integers(50, size=600_000) * 2.0**-52) * random.choice([-1, 0, 1, 3], 600_000)
    order, ordered = ranked(scores)
    assert (ordered == np.sort(scores)).all()
    assert (ordered == scores[order]).all()
    positive, weights = random.random(len(scores)) < 0.3, random.integers(4, size=len(scores))
    weighted = ScoreTally.count(scores, positive, None, weights.astype(float))
    assert (
        weighted.flagged.tolist() == ScoreTally.count(scores.repeat(weights), positive.repeat(weights)).flagged.tolist()
    )


@given(st.lists(st.text(max_size=6) | st.sampled_from(["", "O", "a\0", "\ud800", None, 1]), min_size=1, max_size=30))
def test_a_list_is_coded_rightly_or_left_alone(values):
    key = encode_list(values * 700)
    is_plain = all(type(value) is str and not {"\0", "\ud800"} & set(value) for value in values)
    assert (key and key.levels[key.codes].tolist()) == (values * 700 if is_plain else None)
