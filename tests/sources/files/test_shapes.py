"""Long counts, binary tables, class scores and stacked models."""

import pytest
from sources.files.samples import HEADER, as_lines, cells, printed_cells

import offdiag as od

LONG = "a,a,50\na,b,10\nb,a,5\nb,b,100\n"
LONG_CELLS = {("a", "a"): 50, ("a", "b"): 10, ("b", "a"): 5, ("b", "b"): 100}


@pytest.mark.parametrize("name", ["count", "Freq", "n", "0", "size", "patients"])
def test_counts_are_not_read_as_plain_rows(saved, reported, refused, name):
    path = saved(f"actual,predicted,{name}\n{LONG}")
    assert f"--count '{name}'" in refused("report", path)
    assert printed_cells(reported("report", path, "--count", name)) == LONG_CELLS
    assert reported("report", path, "--no-count")["n"] == 4


def test_counts_are_exact_and_repeats_add_up(saved):
    path = saved(f"actual,predicted,n\na,a,{2**53 + 1}\na,b,3\na,b,3\n")
    assert cells(path, counts="n") == {("a", "a"): 2**53 + 1, ("a", "b"): 6}


@pytest.mark.parametrize("count", ["-1", "1.5", "", "many", "1e40", "1e999"])
def test_a_bad_count_is_located(saved, refused, count):
    assert "line 3" in refused("report", saved(f"actual,predicted,n\na,a,1\nb,b,{count}\n"), "--count", "n")


@pytest.mark.parametrize("totals", ["All,All,165\n", "Total,,165\n", "a,Sum,60\nb,Sum,105\n"])
def test_totals_among_long_counts_are_refused(saved, refused, totals):
    assert "counted twice" in refused("report", saved(f"actual,predicted,n\n{LONG}{totals}"), "--count", "n")


@pytest.mark.parametrize(
    "content",
    [
        "True Negative,False Positive,False Negative,True Positive\n900,7,3,40\n800,2,9,0\n",
        "FN,FP,TN,TP,bug,feature\n3.0,7.0,900.0,40.0,,\n9.0,2.0,800.0,0.0,,\n",
        "model;tp;fp;fn;tn\nold;40;7;3;900\nnew;0;2;9;800\n",
        ",TP,FP,FN,TN\n0,40,7,3,900\n1,0,2,9,800\n",
    ],
)
def test_binary_tables_are_read_by_their_names(saved, reported, content):
    groups = reported("report", saved(content))["groups"]
    assert [[group[cell] for cell in ("tp", "fp", "fn", "tn")] for group in groups] == [[40, 7, 3, 900], [0, 2, 9, 800]]


def test_binary_tables_are_not_read_as_rows(saved):
    with pytest.raises(od.InputError, match="from_tables"):
        cells(saved("TP,FP,FN,TN\n1,2,3,4\n"))


@pytest.mark.parametrize("cell", ["", "-1", "0.5", "NA"])
def test_a_bad_cell_of_a_binary_table_is_located(saved, refused, cell):
    assert "column 'FN' of table 2" in refused("report", saved(f"TP,FP,FN,TN\n1,2,3,4\n1,2,{cell},4\n"))


def test_a_column_named_twice_over_is_not_chosen_silently(saved, refused):
    assert "'TP', 'True Positives'" in refused("report", saved("TP,FP,FN,TN,True Positives\n1,2,3,4,5\n"))


@pytest.mark.parametrize(
    "content",
    [
        "actual,p_dog,p_cat\ncat,.1,.9\ndog,.8,.2\ndog,.4,.6\n",
        "actual;cat;dog\ncat;0,9;0,1\ndog;0,2;0,8\ndog;0,6;0,4\n",
        "id,actual,Cat logit,Dog logit\n1,cat,10,9\n2,dog,-3,-1e-3\n3,dog,0,0\n",
    ],
)
def test_the_largest_score_is_the_prediction(saved, content):
    assert cells(saved(content)) == {("cat", "cat"): 1, ("dog", "dog"): 1, ("dog", "cat"): 1}


def test_a_score_column_for_no_actual_class_needs_naming(saved, refused):
    path = saved("actual,p_a,p_b,p_value\na,.4,.1,.9\nb,.2,.8,.1\n")
    assert "'p_value' may be further classes" in refused("report", path)
    assert cells(path, scores=["p_a", "p_b"]) == {("a", "a"): 1, ("b", "b"): 1}
    assert cells(path, scores="p_*") == {("a", "value"): 1, ("b", "b"): 1}


@pytest.mark.parametrize("score", ["", "nan", "NA", "high"])
def test_a_bad_class_score_is_located(saved, refused, score):
    assert "first at line 3" in refused("report", saved(f"actual,p_a,p_b\na,.9,.1\nb,.2,{score}\n"))


def test_scores_are_not_counted_as_labels(saved, refused):
    assert "threshold" in refused("report", saved(HEADER + "".join(f"1,0.{n:03}\n" for n in range(1, 90))))


def test_models_stacked_in_json_lines(saved, reported):
    guesses = {"rules": "aab", "tuned": "abb"}
    records = [
        {"id": f"{place}e5", "arm": arm, "pred": guess, "gold": "abb"[place], "latency_ms": 0.25}
        for arm, row in guesses.items()
        for place, guess in enumerate(row)
    ]
    groups = od.ConfusionMatrix.compute(data=saved(as_lines(records), "arms.jsonl"), by="arm").groups
    assert {arm: groups[arm].accuracy for arm in guesses} == {"rules": 2 / 3, "tuned": 1}
