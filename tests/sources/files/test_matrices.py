import pandas as pd
import pytest
from sources.files.samples import as_workbook, cells_of, printed_cells

import offdiag as od

CELLS = {("a", "a"): 5, ("a", "b"): 1, ("b", "a"): 2, ("b", "b"): 7}

FORMS = {
    "blank corner": ",a,b\na,5,1\nb,2,7\n",
    "named corner": "actual\\predicted,a,b\na,5,1\nb,2,7\n",
    "no corner": "a\tb\na\t5\t1\nb\t2\t7\n",
    "columns in another order": ",B,A\na,1,5\nb,7,2\n",
    "floats": ";a;b\na;5,0;1,0\nb;2,0;7,0\n",
    "margins": ",a,b,Total\na,5,1,6\nb,2,7,9\nTotal,7,8,15\n",
    "margins first": ",All,a,b\nAll,15,7,8\na,6,5,1\nb,9,2,7\n",
    "margins with a blank corner": ",a,b,Sum\na,5,1,6\nb,2,7,9\nSum,7,8,\n",
    "one margin": ",a,b\na,5,1\nb,2,7\nTotal,7,8\n",
    "an index": ",class,a,b\n0,a,5,1\n1,b,2,7\n",
    "prefixes": ",Predicted a,Predicted b\nActual a,5,1\nActual b,2,7\n",
    "prefixes, transposed": ",true:a,true:b\npred:a,5,2\npred:b,1,7\n",
    "titled edges": ",,Predicted,\n,,a,b\nActual,a,5,1\n,b,2,7\n",
    "titled edges, transposed": ",,Actual,\n,,a,b\nPredicted,a,5,2\n,b,1,7\n",
    "a workbook": as_workbook(Sheet1=[(None, "a", "b"), ("a", 5, 1), ("b", 2, 7)]),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_layout_gives_the_same_cells(saved, reported, form):
    assert printed_cells(reported("report", saved(FORMS[form]), "--matrix")) == CELLS


@pytest.mark.parametrize("form", ["blank corner", "named corner", "margins", "prefixes", "a workbook"])
def test_a_matrix_needs_no_option_and_is_never_read_as_plain_rows(saved, refused, form):
    path = saved(FORMS[form])
    assert od.ConfusionMatrix.compute(data=path) == od.ConfusionMatrix.from_counts(path)
    assert "--matrix" in refused("report", path, "--missing", "drop")


@pytest.mark.parametrize(
    "content",
    [
        "Prediction,a,b\na,5,2\nb,1,7\n",
        ",Reference,\nPrediction,a,b\na,5,2\nb,1,7\n",
        ",Actual,\n,a,b\na,5,2\nb,1,7\n",
        "y_pred,a,b\na,5,2\nb,1,7\n",
    ],
)
def test_rows_that_may_be_predictions_are_asked_about(saved, reported, refused, content):
    assert "--rows predicted" in refused("report", saved(content), "--matrix")
    assert printed_cells(reported("report", saved(content), "--matrix", "--rows", "predicted")) == CELLS


def test_rows_cannot_contradict_the_labels(saved, refused):
    assert "rows are actual" in refused("report", saved(FORMS["prefixes"]), "--rows", "predicted")


@pytest.mark.parametrize(
    ("content", "labels", "matrix"),
    [
        (",c,a,b\nc,0,0,0\na,0,5,1\nb,0,2,7\n", ("c", "a", "b"), [[0, 0, 0], [0, 5, 1], [0, 2, 7]]),
        (",a,b\na,5,\nb,,7\nc,1,1\n", ("a", "b", "c"), [[5, 0, 0], [0, 7, 0], [1, 1, 0]]),
        (",0,1\n0,5,1\n1,2,7\n", (0, 1), [[5, 1], [2, 7]]),
        (",3,2,1\n1,5,1,0\n2,2,7,0\n", (1, 2, 3), [[0, 1, 5], [0, 7, 2], [0, 0, 0]]),
        (",ALL,AML\nALL,5,5\nAML,3,3\n", ("ALL", "AML"), [[5, 5], [3, 3]]),
        (',a,b\na,"1,500",1\nb,2,7\n', ("a", "b"), [[1500, 1], [2, 7]]),
        (",a,b\na,2.5,1\nb,2,7.25\n", ("a", "b"), [[2.5, 1], [2, 7.25]]),
    ],
)
def test_edges(saved, content, labels, matrix):
    found = od.ConfusionMatrix.from_counts(saved(content))
    assert (found.labels, found.to_array().tolist()) == (labels, matrix)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (",a,b,Total\na,5,1,7\nb,2,7,9\n", "gives 7 for 'a', where the cells add up to 6"),
        (",Total,a,b\na,7,5,1\nb,9,2,7\n", "gives 7 for 'a', where the cells add up to 6"),
        (",a,b,support\na,5,1,6\nb,2,7,9\n", "'support' looks like a metric"),
        (",a,b,Gesamt\na,5,1,6\nb,2,7,9\nGesamt,7,8,15\n", "'Gesamt' adds up the others"),
        (",a,b,class.error\na,5,0,0\nb,0,7,0\n", "'class.error' looks like a metric"),
        (",a,b\na,5,1\nb,2,7\nright,0.71,0.88\n", "'right' looks like a metric"),
        (",a,b\na,.8,.2\nb,.1,.9\n", "shares and not counts"),
        (",a,b\na,1.234,1\nb,2,7\n", "'1.234' at row 'a', column 'a' could be a decimal"),
        (",a,b\na,5,-1\nb,2,7\n", "row 'a', column 'b'"),
        (",a,b\na,5,1\nb,NA,7\n", "'NA' at row 'b', column 'a'"),
        (",a,b\na,5,1\na,2,7\n", "name a class twice"),
        (",a,b,\na,5,1,6\nb,2,7,10\n", "column 4 has none"),
        ("0,1,2\n1,7,0\n2,0,3\n", "or its header"),
        (",0,1\na,5,1\nb,2,7\n", "no label in common"),
        (",0,1,Total\na,5,1,6\nb,2,7,9\nTotal,7,8,15\n", "no label in common"),
    ],
)
def test_what_is_not_a_matrix_of_counts(saved, refused, content, cause):
    assert cause in refused("report", saved(content), "--matrix")


def test_a_crosstab_with_margins_in_memory_and_saved(saved):
    actual, predicted = zip(*(cell for cell, count in CELLS.items() for _ in range(count)), strict=True)
    table = pd.crosstab(pd.Series(actual), pd.Series(predicted), margins=True)
    for counts in table, saved(table.to_csv()):
        assert cells_of(od.ConfusionMatrix.from_counts(counts)) == CELLS
