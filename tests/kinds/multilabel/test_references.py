"""Every form of input against scikit-learn."""

import json
import tracemalloc
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from sklearn import metrics as sk

import offdiag as od

compute = od.MultilabelConfusion.compute
LABELS = ["ant", "bee", "big cat", "dog"]
RANDOM = np.random.default_rng(0)
ACTUAL, PREDICTED = (RANDOM.random((2, 40, 4)) < 0.35).astype(int)
EXPECTED = sk.multilabel_confusion_matrix(ACTUAL, PREDICTED)
OF_SETS = {"exact_match": sk.accuracy_score, "hamming_loss": sk.hamming_loss}
AVERAGED = {"precision": sk.precision_score, "recall": sk.recall_score, "f1": sk.f1_score, "jaccard": sk.jaccard_score}


def lists(table):
    return [[LABELS[place] for place in np.flatnonzero(row)] for row in table]


IN_MEMORY = {
    "lists": lists,
    "sets": lambda t: list(map(set, lists(t))),
    "repeats": lambda t: [row + row for row in lists(t)],
    "delimited": lambda t: ["; ".join(row) for row in lists(t)],
    "pandas lists": lambda t: pd.Series(lists(t)),
    "polars lists": lambda t: pl.Series(lists(t)),
    "arrow lists": lambda t: pa.array(lists(t)),
    "array": lambda t: t,
    "booleans": lambda t: np.asfortranarray(t > 0),
    "nested lists": lambda t: t.tolist(),
    "arrays in a list": list,
    "indicators as text": lambda t: ["|".join(map(str, row)) for row in t],
    "csr": sparse.csr_array,
    "csc": sparse.csc_matrix,
    "pandas frame": lambda t: pd.DataFrame(t, columns=LABELS).iloc[:, ::-1],
    "polars frame": lambda t: pl.DataFrame(t, schema=LABELS),
}
IN_A_CELL = {
    "pipes": lambda t: ["|".join(row) for row in lists(t)],
    "commas": lambda t: [", ".join(row) for row in lists(t)],
    "json": lambda t: map(json.dumps, lists(t)),
    "python": lambda t: map(str, lists(t)),
    "tuples": lambda t: (str(tuple(row)) for row in lists(t)),
    "sets": lambda t: (str(set(row)) for row in lists(t)),
    "frozen sets": lambda t: (str(frozenset(row)) for row in lists(t)),
    "numpy": lambda t: (str(np.array(row)) for row in lists(t)),
    "numpy scalars": lambda t: (str(list(np.array(row))) for row in lists(t)),
    "indicators": lambda t: map(str, t.tolist()),
    "numpy indicators": lambda t: map(str, t.astype(float)),
    "numpy booleans": lambda t: map(str, t > 0),
}


def test_every_metric_has_a_reference():
    assert {metric.name for metric in od.catalogue.values() if metric.takes == "LabelSets"} == set(OF_SETS)


@settings(derandomize=True, deadline=None, max_examples=20)
@given(arrays(int, (2, 7, 3), elements=st.integers(0, 1), fill=st.nothing()), st.booleans())
def test_metrics(tables, weighted):
    tables[0, 0, 0], weights = 1, np.arange(1, 8) / 3 if weighted else None
    found = compute(*tables, weights=weights)
    np.testing.assert_allclose(
        found.to_array(), sk.multilabel_confusion_matrix(*tables, sample_weight=weights), 0, 1e-9
    )
    for name, reference in OF_SETS.items():
        assert found.score(name) == pytest.approx(reference(*tables, sample_weight=weights))
    for name, reference in AVERAGED.items():
        for average in ("micro", "macro", "weighted", "samples"):
            expected = reference(*tables, average=average, sample_weight=weights, zero_division=0)
            assert found.score(name, average=average, undefined=0) == pytest.approx(expected), (name, average)


@pytest.mark.parametrize("form", IN_MEMORY)
def test_forms_in_memory(form):
    found = compute(IN_MEMORY[form](ACTUAL), IN_MEMORY[form](PREDICTED), labels=LABELS)
    np.testing.assert_array_equal(found.to_array(), EXPECTED)


@pytest.mark.parametrize("form", IN_A_CELL)
def test_forms_in_a_csv_file(tmp_path, form):
    columns = {"truth": list(IN_A_CELL[form](ACTUAL)), "pred": list(IN_A_CELL[form](PREDICTED))}
    pd.DataFrame(columns).to_csv(tmp_path / "tags.csv", index_label="photo")
    found = compute(data=tmp_path / "tags.csv")
    assert found.n == 40
    np.testing.assert_array_equal(found.to_array(), EXPECTED)


@pytest.mark.parametrize(("name", "write"), [("t.parquet", "write_parquet"), ("t.jsonl", "write_ndjson")])
def test_list_columns_in_files(tmp_path, name, write):
    getattr(pl.DataFrame({"truth": lists(ACTUAL), "pred": lists(PREDICTED)}), write)(tmp_path / name)
    found = compute(data=tmp_path / name)
    assert found.labels == tuple(LABELS)
    np.testing.assert_array_equal(found.to_array(), EXPECTED)


def test_substitutions():
    pairs = zip(map(set, lists(ACTUAL)), map(set, lists(PREDICTED)), strict=True)
    expected = Counter((missed, instead) for a, p in pairs for missed in a - p for instead in p - a)
    found = compute(lists(ACTUAL), lists(PREDICTED)).substitutions(None)
    assert {(s.missed, s.instead): s.count for s in found} == expected
    assert found[0].count == max(expected.values())


def test_groups_equal_their_own_rows():
    found = compute(ACTUAL, PREDICTED, by=np.arange(40) % 2).groups[1]
    np.testing.assert_array_equal(found.to_array(), sk.multilabel_confusion_matrix(ACTUAL[1::2], PREDICTED[1::2]))


def test_intervals_resample_whole_rows():
    def width(copies):
        found = compute(np.tile(ACTUAL, (5, copies)), np.tile(PREDICTED, (5, copies))).interval("micro_f1")
        return found.high - found.low

    assert width(10) == pytest.approx(width(1), rel=0.2)


def test_memory_follows_the_labels_present():
    size = 20_000
    actual, predicted = [{i, i + size} for i in range(size)], [{i} for i in range(size)]
    tracemalloc.start()
    try:
        found = compute(actual, predicted)
        assert (found.score("micro_recall"), found.score("samples_precision"), found.substitutions()) == (0.5, 1, [])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 50e6  # one dense table of bytes would take 800 MB
