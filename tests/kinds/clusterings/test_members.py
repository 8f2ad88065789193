"""Clusterings given as members, as matched pairs or as a dict."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from kinds.clusterings.oracles import close, compute, examples, items, members, scores

import offdiag as od

from_members, from_pairs = od.Clusters.from_members, od.Clusters.from_pairs


def groups(clusters):
    return sorted(sorted(str(item) for item in clusters if clusters[item] == name) for name in set(clusters.values()))


@pytest.fixture
def write(tmp_path):
    def written(name, text):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return written


@examples(20)
@given(items())
def test_members_and_pairs_equal_columns(columns):
    true, predicted = columns
    chains = [pair for found in members(predicted) for pair in zip(sorted(found), sorted(found)[1:], strict=False)]
    expected = close(scores(compute(true, predicted)))
    assert scores(compute(from_members(members(true)), from_pairs(chains))) == expected
    assert scores(compute(true, from_members(members(predicted)))) == expected


def test_items_are_found_by_id_or_index():
    predicted = {"c": 1, "b": 2, "a": 2}
    assert compute([0, 0, 1], predicted, id=list("abc")).score("ari") == 1
    assert compute(pd.Series([0, 0, 1], list("abc")), predicted).score("ari") == 1
    assert compute("t", predicted, data={"t": [0, 0, 1], "key": list("abc")}, id="key").score("ari") == 1


def test_a_dict_of_members_keeps_its_names():
    assert compute(from_members({"x": ["a", "b", "c"]}), from_members([["a", "b"], ["c"]])).splits()[0].cluster == "x"


@pytest.mark.parametrize(
    "pairs", [np.array([[2, 1], [3, 2]]), pd.DataFrame([[1, 2], [2, 3]]), pl.DataFrame({"l": [3, 2], "r": [2, 1]})]
)
def test_a_chain_is_named_after_its_first_member(pairs):
    assert dict(from_pairs(pairs, items=[9])) == {1: 1, 2: 1, 3: 1, 9: 9}


def test_pairs_against_pairs_say_that_lone_items_are_unseen():
    assert "Only the items that the pairs name" in str(compute(from_pairs([(1, 2)]), from_pairs([(2, 3)])).report())


def test_made_up_names_are_never_noise():
    true = [5, 5, 6, 6]
    assert compute(true, from_members([[0, 1], [2, 3]]), noise=0).score("ari") == 1
    assert compute(true, from_pairs([(0, 1), (2, 3)]), noise=0).score("ari") == 1
    assert compute(true, from_members({-1: [0, 1], 0: [2, 3]}), noise=-1).pairs.same_in_both == 2


def test_an_unlisted_item_is_an_error_or_noise():
    true, predicted = from_members([["a", "b"], ["c", "d"]]), from_members([["a", "b"]])
    with pytest.raises(od.InputError, match="the item 'c'"):
        compute(true, predicted)
    assert compute(true, predicted, noise="").pairs.same_in_true_only == 2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: from_members([[1, 2], [2]]), "in two clusters"),
        (lambda: from_members(["ab", "c"]), "list of its members"),
        (lambda: from_members([[None]]), "needs an id"),
        (lambda: from_members(3), "members"),
        (lambda: from_pairs(3), "two items"),
        (lambda: from_pairs([(1, 2, 0.9)]), "two items"),
        (lambda: from_pairs([([1], 2)]), "needs an id"),
        (lambda: from_pairs(pd.DataFrame({"l": [1], "r": [2], "score": [0.1]})), "exactly two columns"),
        (lambda: compute([[1, 2], [3, 4]], [[1, 3], [2, 4]]), "from_members"),
        (lambda: compute({"x": [1, 2]}, {"x": [1, 2]}), "from_members"),
        (lambda: compute(from_members([[1, 2]]), from_members([["1", "2"]]), noise=""), "text '1'"),
        (lambda: compute([0, 0], from_pairs([(0, 7)])), "such as 7"),
        (lambda: compute([0, 0], {"a": 1}, id=["a", "a"]), "repeat"),
        (lambda: compute("t", {"a": 1}, data={"t": [0]}), "--id"),
        (lambda: compute({"a": 1}, {"a": 1}, weights=[2]), "id="),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(od.InputError, match=message):
        call()


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("m.txt", "007 8  9\n\n7\n", [["007", "8", "9"], ["7"]]),
        ("m.tsv", "Lee, Ann\tAnn Lee\r\nBo\r\n", [["Ann Lee", "Lee, Ann"], ["Bo"]]),
        ("m.csv", '\ufeff"a;b", c,\nd,,\t\n', [["a;b", "c"], ["d"]]),
        ("m.json", "[[1, 2],\n[3]]", [["1", "2"], ["3"]]),
        ("m.json", '{"x": ["a", "b"]}', [["a", "b"]]),
        ("m.jsonl", "[1, 2]\n[3]\n", [["1", "2"], ["3"]]),
        ("m.jsonl", "[1, 2]\n", [["1", "2"]]),
    ],
)
def test_files_of_members(write, name, text, expected):
    assert groups(from_members(write(name, text))) == expected


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("p.csv", "left,right\n1,2\n3,2\n", [["1", "2", "3"]]),
        ("p.csv", ",left,right\n0,a,b\n", [["a", "b"]]),
        ("p.csv", "r1,r2\nr3,r4\n", [["r1", "r2"], ["r3", "r4"]]),
        ("p.csv", "1,2\n", [["1", "2"]]),
        ("p.csv", "1,1\n2,3\n", [["1"], ["2", "3"]]),
        ("p.csv", "left,right\n", []),
        ("p.txt", "1 2\n3 4\n", [["1", "2"], ["3", "4"]]),
        ("p.json", '[["ann", "bo"], ["cy", "di"]]', [["ann", "bo"], ["cy", "di"]]),
        ("p.jsonl", '{"0": 5, "1": 6}\n', [["5", "6"]]),
    ],
)
def test_files_of_pairs(write, name, text, expected):
    assert groups(from_pairs(write(name, text))) == expected


@pytest.mark.parametrize(("header", "reading"), [("", "a pair"), ("left,right\n", "a header")])
def test_a_first_pair_that_looks_like_a_header_is_kept(write, header, reading):
    true = from_members([["ann", "bo"], ["cy", "di"], ["ed"]])
    table = compute(true, from_pairs(write("p.csv", header + "ann,bo\ncy,di\n")))
    assert table.score("ari") == 1
    assert f"is read as {reading}" in str(table.report())


def test_ids_in_files_meet_as_text(write):
    data = write("truth.csv", "id,t\n1,a\n2,a\n3,b\n")
    for predicted in (from_members([[1, 2], [3]]), from_pairs([(1, 2)]), from_members(write("m.txt", "3\n2 1\n"))):
        assert compute("t", predicted, data=data, id="id").score("ari") == 1


def test_a_broken_file_is_named(write):
    with pytest.raises(od.InputError, match=r"m\.json"):
        from_members(write("m.json", "[[1, 2"))
