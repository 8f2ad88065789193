"""Spellings of a label, and of a missing value."""

import pytest
from sources.files.samples import HEADER, as_lines, as_parquet, cells, printed_cells

import offdiag as od


@pytest.mark.parametrize(
    ("rows", "labels", "matrix"),
    [
        ("1,1.0\n0,1.0\n1.0,0\n", (0, 1), [[0, 1], [1, 1]]),
        ("TRUE,1\ntrue,0\nFALSE,0.0\n", (False, True), [[1, 0], [1, 1]]),
        ("Spam,spam\nHam,spam\n", ("Ham", "Spam"), [[0, 1], [0, 1]]),
        ("yes,no\nno,no\n", ("no", "yes"), [[1, 0], [1, 0]]),
        ("10,9\n9,9\n", (9, 10), [[1, 0], [1, 0]]),
        ("1.000000e+00,1\n0.000000e+00,1\n", (0, 1), [[0, 1], [0, 1]]),
        ("007,007\n010,007\n", ("007", "010"), [[1, 0], [1, 0]]),
        ("9007199254740993,9007199254740992\n", (2**53, 2**53 + 1), [[0, 0], [1, 0]]),
        ("None,unknown\nNone,None\n", ("None", "unknown"), [[1, 1], [0, 0]]),
        ("[red],[red]\n", ("[red]",), [[1]]),
    ],
)
def test_labels_compare_by_meaning(saved, rows, labels, matrix):
    found = od.ConfusionMatrix.compute(data=saved(HEADER + rows))
    assert (repr(found.labels), found.to_array().tolist()) == (repr(labels), matrix)


@pytest.mark.parametrize(
    "pair", [("a", "A"), ("a", "\uff41"), ("1.1", "1.10"), ("7", "007"), ("250.0", "250.00"), ("1", "1.000")]
)
def test_a_merge_that_could_lose_a_difference_is_asked_about(saved, refused, pair):
    path = saved(HEADER + "".join(f"{label},x\n" for label in pair))
    message = refused("report", path)
    assert all(part in message for part in (*map(repr, pair), "--spellings merge", "--spellings keep"))
    assert list(cells(od.File(path, spellings="keep")).values()) == [1, 1]
    assert list(cells(od.File(path, spellings="merge"), labels=[pair[0], "x"]).values()) == [2]


def test_a_thousand_is_not_taken_for_one(saved, refused):
    assert "'1,000'" in refused("report", saved(HEADER + '"1,000",1\n'))


def test_a_late_fraction_is_never_rounded(saved, refused):
    message = refused("report", saved(HEADER + "1,1\n" * 50_000 + "1.4,2\n"))
    assert "such as 1.4, in 1 row, first at line 50002" in message


def test_options_take_any_spelling(saved, reported):
    report = reported("report", saved(HEADER + "Spam,spam\nHam,spam\n"), "--positive", "SPAM", "--labels", "spam,ham")
    assert (report["labels"], report["positive"]) == (["Spam", "Ham"], "Spam")


def test_codes_beside_words_are_refused(saved, refused):
    assert "no row can agree" in refused("report", saved(HEADER + "cat,0\ndog,1\n"))


def test_lists_of_labels_are_refused(saved):
    with pytest.raises(od.InputError, match="holds lists"):
        cells(saved(as_lines([{"actual": ["a", "b"], "predicted": ["a"]}] * 2), "data.jsonl"))


@pytest.mark.parametrize(
    "ids", [("1.1", "1.10"), ("9007199254740992", "9007199254740993"), ("a", "A"), ("1e3", "1000")]
)
def test_cluster_ids_stay_apart(saved, ids):
    pairs = od.PairConfusionMatrix.compute(data=saved(HEADER + "".join(f"{id},x\n" for id in ids)))
    assert (pairs.same_in_both, pairs.same_in_predicted_only) == (0, 2)


@pytest.mark.parametrize("word", ["", " ", '""', "NA", "NaN", "nan", "null", "#N/A", "#VALUE!", "<NA>"])
def test_a_missing_value_is_an_error_or_is_set_aside(saved, reported, refused, word):
    path = saved(f"{HEADER}a,a\n\nb,{word}\nb,{word}\n")
    assert "missing value in 2 rows, first at line 4 of data.csv" in refused("report", path)
    report = reported("report", path, "--missing", "drop")
    assert (report["n"], report["set_aside"]["missing"]) == (1, 2)


def test_a_record_of_nulls_is_a_missing_item(saved):
    parquet = as_parquet({"actual": ["a", None], "predicted": ["a", None]})
    lines = as_lines([{"actual": "a", "predicted": "a"}, {"actual": None}])
    for path in saved(parquet, "data.parquet"), saved(lines, "data.jsonl"):
        assert od.ConfusionMatrix.compute(data=path, missing="drop").set_aside.missing == 1


def test_na_replaces_the_list(saved, reported):
    report = reported("report", saved(HEADER + "NA,EU\nEU,?\n"), "--na", "?", "--missing", "drop")
    assert printed_cells(report) == {("NA", "EU"): 1}


def test_a_number_for_missing_has_any_spelling(saved):
    assert cells(od.File(saved(HEADER + "1,-999.0\n1,0.0\n"), na="-999"), missing="drop") == {(1, 0): 1}


def test_a_label_that_is_only_predicted_points_to_abstain(saved):
    path = saved(HEADER + "a,a\nb,b\nb,unknown\n")
    assert "--abstain" in str(od.ConfusionMatrix.compute(data=path).report())
    assert cells(path, abstain="unknown") == {("a", "a"): 1, ("b", "b"): 1}


@pytest.mark.parametrize("weight", ["NA", "", "-1", "inf", "about 3", "10%"])
def test_a_bad_weight_is_located(saved, refused, weight):
    message = refused("report", saved(f"actual,predicted,w\na,a,1\nb,b,{weight}\n"), "--weight", "w")
    assert "1 value is negative, missing or not finite, first at line 3" in message
