"""The cost of a matrix, from every form of table."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import offdiag as od

MATRIX = od.ConfusionMatrix.from_counts([[5, 1, 2], [3, 5, 0], [4, 6, 5]], labels=list("abc"))
GRID = pd.DataFrame([[0, 0, 0], [10, 0, 1], [100, 0.5, 0]], index=list("abc"), columns=list("abc"))
LONG = GRID.stack().rename_axis(["actual", "predicted"]).rename("cost")
TOTAL = 3 * 10 + 4 * 100 + 6 * 0.5


def written(folder, text):
    (folder / "costs.csv").write_text(text)
    return folder / "costs.csv"


@pytest.mark.parametrize(
    "table",
    [
        GRID,
        GRID.iloc[::-1, [1, 2, 0]],
        GRID.reset_index(),
        GRID.to_dict("index"),
        LONG.to_dict(),
        LONG.reset_index(),
        pl.from_pandas(GRID.reset_index()),
    ],
)
def test_tables_in_memory(table):
    cost = MATRIX.cost(table)
    assert cost.total == TOTAL
    assert cost.cells[0] == ("c", "a", 4, 100, 400)
    assert cost.per_item.low < cost.per_item.value == pytest.approx(TOTAL / 31)


@pytest.mark.parametrize(
    "text",
    [
        GRID.to_csv(),
        GRID.to_csv(sep=";", decimal=","),
        GRID.rename(index=str.upper).to_csv(),
        GRID.add_prefix("predicted ").add_prefix("actual ", axis=0).to_csv(),
        GRID.assign(actual=GRID.index, remarks="agreed").to_csv(index=False),
        LONG.to_csv(),
        LONG.reset_index().assign(year=2020).to_csv(index=False),
        LONG.swaplevel().reset_index().to_csv(),
        ",a,b,c\na,,0,0\nb,10,,\nc,100,0.5,\n",
    ],
)
def test_files(tmp_path, text):
    assert MATRIX.cost(written(tmp_path, text)).total == TOTAL


@pytest.mark.parametrize("prices", [[[0, 1, 1], [1, 0, 1], [1, 1, 2]], (1 - np.eye(3)) / 2])
def test_costs_that_look_like_margins_or_shares(tmp_path, prices):
    path = written(tmp_path, pd.DataFrame(prices, GRID.index, GRID.columns).to_csv())
    assert MATRIX.cost(path).total == (MATRIX.to_array() * prices).sum()


def test_numbers_in_a_file_match_numeric_classes(tmp_path):
    assert od.ConfusionMatrix.compute([0, 1, 1], [1, 0, 0]).cost(written(tmp_path, ",0,1\n0,0,1\n1,5,0\n")).total == 11


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",a,b,c\na,0,,1\nb,1,0,1\nc,1,1,0\n", r"no cost for .* \('a', 'b'\)"),
        (",a,b,c\na,0,-1,1\nb,1,0,1\nc,1,1,0\n", "from 0 up"),
        (",a,b,c\na,0,much,1\nb,1,0,1\nc,1,1,0\n", "is much"),
        (GRID.rename_axis("predicted").to_csv(), "predictions in its rows"),
        ("actual,predicted,cost\na,b,1\na,b,2\n", "two costs"),
        (",x,y\nx,0,1\ny,1,0\n", "no row for any"),
    ],
)
def test_refused(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        MATRIX.cost(written(tmp_path, text))


def test_a_bare_array_is_refused():
    with pytest.raises(ValueError, match="labelled"):
        MATRIX.cost(GRID.to_numpy())
