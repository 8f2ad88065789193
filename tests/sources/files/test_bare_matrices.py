"""Finished tables that need no option, or whose edges are not simply the classes."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import offdiag as od

GRID = np.array([[12, 0, 1], [0, 14, 2], [1, 3, 9]])


def written(save):
    save(stream := io.BytesIO(), GRID)
    return stream.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        "12,0,1\n0,14,2\n1,3,9",
        "12;0;1\r\n0;14;2\r\n1;3;9\r\n\r\n",
        "12\t\t1\n0\t14\t2\n1\t3\t9\n",
        "# seed 3\n 12  0  1\n  0 14  2\n  1  3  9\n",
        pd.DataFrame(GRID).to_csv(index=False),
        pd.DataFrame(GRID).to_csv(),
        written(np.savetxt),
        written(np.save),
        str(GRID),
        repr(GRID.astype(np.int32)),
        str(GRID.astype(float)),
        str(GRID.tolist()),
    ],
)
def test_a_square_of_counts_needs_no_option(saved, reported, content):
    path = saved(content, "matrix.txt")
    assert od.ConfusionMatrix.compute(data=path) == od.ConfusionMatrix.from_counts(GRID)
    assert "rows were read as the actual classes" in reported("report", path)["warnings"][-1]
    assert od.ConfusionMatrix.from_counts(path, rows="predicted") == od.ConfusionMatrix.from_counts(GRID.T)


def test_labels_name_its_classes(saved, reported):
    found = reported("report", saved("50,10\n5,90\n"), "--labels", "yes,no")
    assert found["metrics"]["recall"]["value"] == 50 / 60


def test_a_wrapped_printout(saved):
    grid = np.arange(30 * 30).reshape(30, 30) + 5
    assert np.array_equal(od.ConfusionMatrix.compute(data=saved(str(grid))), grid)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("50,10,60\n5,90,95\n55,100,155\n", "add up the others"),
        ("0,1,2\n1,50,10\n2,5,90\n", "or its header"),
        (str(np.arange(10_000).reshape(100, 100)), "left cells out"),
        ("0.9,0.1\n0.2,0.8\n", "--matrix"),
        ("1,0\n0,1\n", "--no-header"),
        ("5,3\n2,7\n4,1\n", "--no-header"),
    ],
)
def test_what_could_be_something_else(saved, refused, content, cause):
    assert cause in refused("report", saved(content))


@pytest.mark.parametrize(
    ("rows", "columns"),
    [
        ("predicted {}", "real {}"),
        ("P_{}", "A_{}"),
        ("Vorhergesagt: {}", "Tatsächlich: {}"),
        ("predicho {}", "verdadero {}"),
        ("预测{}", "实际{}"),
        ("{} (pred)", "{} (true)"),
        ("{}_pred", "{}"),
        ("Pred({})", "True({})"),
    ],
)
@pytest.mark.parametrize("labels", [(0, 1), (-1, 1), ("cat", "dog"), ("big cat", "big dog")])
def test_edges_that_name_their_axis(saved, rows, columns, labels):
    frame = pd.DataFrame([[40, 6], [4, 20]], map(rows.format, labels), map(columns.format, labels))
    for found in (
        od.ConfusionMatrix.compute(data=saved(frame.to_csv())),
        od.ConfusionMatrix.from_counts(saved(frame.T.to_csv())),
    ):
        assert found.labels == labels
        assert found.to_array().tolist() == [[40, 4], [6, 20]]


def test_labels_only_above_a_square(saved):
    found = od.ConfusionMatrix.from_counts(saved("dog,cat\n50,10\n5,90\n"))
    assert (found.score("recall[dog]"), found.n) == (50 / 60, 155)


TABLE = np.array([[9, 1, 0, 3], [0, 7, 2, 0]])
TRUE, PREDICTED = (np.repeat(side.ravel(), TABLE.ravel()) for side in np.indices(TABLE.shape))


@pytest.mark.parametrize(
    "content",
    [
        ",0,1,2,3\na,9,1,0,3\nb,0,7,2,0\n",
        "cluster,a,b\n0,9,0\n1,1,7\n2,0,2\n3,3,0\n",
        pd.crosstab(TRUE, PREDICTED, margins=True).to_csv(),
        "9,1,0,3\n0,7,2,0\n",
    ],
)
def test_a_finished_table_of_clusters(saved, reported, content):
    metrics = reported("clusters", saved(content), "--matrix", "--metrics", "ari,pair_recall")["metrics"]
    assert metrics["adjusted_rand"]["value"] == pytest.approx(adjusted_rand_score(TRUE, PREDICTED))
    assert metrics["pair_recall"]["value"] == od.ContingencyTable.compute(TRUE, PREDICTED).score("pair_recall")


def test_a_table_of_clusters_in_memory():
    expected = od.ContingencyTable.compute(TRUE, PREDICTED)
    assert (
        od.ContingencyTable.from_counts(TABLE)
        == od.ContingencyTable.from_counts(pd.crosstab(TRUE, PREDICTED))
        == expected
    )
    assert od.ContingencyTable.from_counts(TABLE.T, rows="predicted", noise=3) == od.ContingencyTable.compute(
        TRUE, PREDICTED, noise=3
    )
