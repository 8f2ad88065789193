"""The same labels give the same matrix, whatever holds them."""

import enum

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

import offdiag as od

compute, from_counts = od.ConfusionMatrix.compute, od.ConfusionMatrix.from_counts
ACTUAL, PREDICTED, MATRIX = [2, 0, 1, 2, 2, 0], [2, 0, 0, 2, 1, 1], [[1, 1, 0], [1, 0, 0], [0, 1, 2]]

ANY = {
    "list": list,
    "tuple": tuple,
    "iterator": iter,
    "array": np.array,
    "objects": lambda v: np.array(v, object),
    "strided": lambda v: np.repeat(v, 2)[::2],
    "column": lambda v: np.array(v)[:, None],
    "pandas": pd.Series,
    "index": pd.Index,
    "nullable": lambda v: pd.Series(v).convert_dtypes(),
    "arrow-backed": lambda v: pd.Series(v).convert_dtypes(dtype_backend="pyarrow"),
    "categorical": pd.Categorical,
    "polars": pl.Series,
    "arrow": pa.array,
    "chunks": lambda v: pa.chunked_array([v[:2], v[2:]]),
    "dictionary": lambda v: pa.array(v).dictionary_encode(),
}


@pytest.mark.parametrize("labels", [(0, 1, 2), ("a", "b", "猫")])
@pytest.mark.parametrize("container", ANY.values(), ids=ANY)
def test_containers(container, labels):
    actual, predicted = ([labels[i] for i in side] for side in (ACTUAL, PREDICTED))
    for cm in compute(container(actual), container(predicted)), compute(actual, container(predicted)):
        assert (cm.labels, cm.to_array().tolist()) == (labels, MATRIX)
        assert {type(label) for label in cm.labels} == {type(labels[0])}


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", ">i4", "f2", "f4", "f8", "g"])
def test_numeric_dtypes_and_shapes(dtype):
    actual, predicted = np.array(ACTUAL, dtype).reshape(2, 3), np.asfortranarray(np.reshape(PREDICTED, (2, 3)))
    actual.flags.writeable = False
    cm = compute(actual, predicted)
    assert (repr(cm.labels), cm.to_array().tolist()) == ("(0, 1, 2)", MATRIX)


@pytest.mark.parametrize("table", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_tables(table):
    data = table({"truth": ACTUAL, "y_pred": PREDICTED, "w": [2.0] * 6})
    assert compute(data=data).to_array().tolist() == MATRIX
    assert compute("y_pred", "truth", data=data, weights="w").to_array().T.tolist() == (2 * np.array(MATRIX)).tolist()
    with pytest.raises(od.InputError, match=r"no column 'nope'.*'truth', 'y_pred'"):
        compute("nope", "y_pred", data=data)


@pytest.mark.parametrize(
    "column",
    [
        ["a", "b", None],
        ["a", "b", float("nan")],
        ["a", "b", pd.NA],
        np.array([0, 1, np.nan]),
        np.ma.masked_equal([0, 1, 9], 9),
        pd.Series([0, 1, None], dtype="Int64"),
        pd.Series(["a", "b", None], dtype="category"),
        pl.Series([0, 1, None]),
        pl.Series(["a", "b", None]),
        pl.Series([False, True, None]),
        pa.array([0, 1, None]),
        pa.array(["a", "b", None]),
    ],
)
def test_every_kind_of_missing_value(column):
    with pytest.raises(od.InputError, match=r"missing value in 1 row, first at row 2.*missing='drop'"):
        compute(column, column)
    cm = compute(column, column, missing="drop")
    assert (cm.to_array().tolist(), cm.set_aside.missing) == ([[1, 0], [0, 1]], 1)


def test_categories_are_matched_by_value():
    cm = compute(pd.Categorical(list("abc"), list("cba")), pd.Categorical(list("abc"), list("abc")))
    assert (cm.labels, cm.accuracy) == (("c", "b", "a"), 1)


def test_pandas_indexes_must_agree():
    actual = pd.Series([0, 0, 1, 1])
    with pytest.raises(od.InputError, match=r"by index.*by position"):
        compute(actual, actual.iloc[::-1])


def test_enums_name_their_classes():
    pet = enum.Enum("Pet", {"CAT": "cat", "DOG": "dog"})
    cm = compute([pet.CAT, pet.DOG], [pet.CAT, pet.CAT], positive=pet.DOG)
    assert (cm.labels, cm.recall, cm.score("recall", label=pet.CAT)) == (("cat", "dog"), 0, 1)


@pytest.mark.parametrize("container", [list, np.array, sparse.csr_array, pd.DataFrame])
def test_finished_matrices(container):
    assert from_counts(container(MATRIX)) == compute(ACTUAL, PREDICTED)


def test_a_labelled_matrix_is_matched_by_value():
    expected = compute(list("aab"), list("abb"))
    assert from_counts(pd.DataFrame([[1, 1], [1, 0]], index=["a", "b"], columns=["b", "a"])) == expected
    assert from_counts({("a", "a"): 1, ("a", "b"): 1, ("b", "b"): 1}) == expected


@pytest.mark.parametrize(
    "counts", [[[1, 2, 3], [4, 5, 6]], [[1, -1], [0, 1]], [[1, np.nan], [0, 1]], [1, 2], [[1], []]]
)
def test_bad_matrices(counts):
    with pytest.raises(od.InputError):
        from_counts(counts)
