"""Laws that every metric of a confusion matrix obeys."""

import math
import re
import subprocess
import sys
import tracemalloc
from collections import Counter

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from metrics.tables import METRICS, arguments, matrix, value

from offdiag.metrics.catalogue import catalogue, plain_name
from offdiag.metrics.statistics import Matrix

law = settings(derandomize=True, deadline=None, max_examples=60, database=None)

CELL = st.sampled_from([0, 0, 0, 1, 1, 2, 3, 7, 40, 1000])
WEIGHTED_CELL = st.sampled_from([0.0, 0.0, 0.0, 0.1, 0.3, 1.0, 2.7, 1e3 / 3])

TOTALS = [*catalogue.families["Counts"], *catalogue.families["What errors cost"]]
CEILING_DEPENDS_ON_DATA = {"net_benefit", "contingency_coefficient"}
COUNTS_UNUSED_CLASSES = {"bennett_s", "gwet_ac1", "confusion_entropy", "modified_confusion_entropy"}
COUNTS_UNUSED_CLASSES |= {"class_confusion_entropy", "class_modified_confusion_entropy"}


@st.composite
def tables(draw, batch=(), cells=(CELL, WEIGHTED_CELL)):
    k = draw(st.integers(1, 5))
    count = math.prod(batch) * k * k
    return np.reshape(draw(st.lists(draw(st.sampled_from(cells)), min_size=count, max_size=count)), (*batch, k, k))


def uneven(table):
    return np.array([2.0, -1.5, 0.1, 7.0, 3.0])[: table.shape[-1]]


def assert_same(metric, got, expected):
    # A square root turns rounding of 1e-16 near 0 into 1e-8.
    np.testing.assert_allclose(got, expected, rtol=1e-9, atol=1e-7, err_msg=metric.name)
    assert np.shape(got) == np.shape(expected)


@law
@given(tables())
@example(np.array([[1, 3], [3, 1]]))
@example(np.array([[0, 5], [5, 0]]))
@example(np.array([[10**18, 1], [2, 3]]))
def test_bounds_hold(table):
    m = matrix(table, uneven(table))
    for metric in METRICS:
        values, (low, high) = value(metric, m), metric.bounds
        assert not ((values < low - 1e-12) | (values > high + 1e-12)).any(), metric.name


@law
@given(tables())
def test_a_perfect_classifier_is_best(table):
    m, perfect = matrix(table, uneven(table)), matrix(np.diag(table.sum(axis=1)), uneven(table))
    for metric in METRICS:
        if metric.best is None:
            continue
        ideal = value(metric, perfect)
        direction = 1 if metric.best == metric.bounds[1] else -1
        assert not (direction * (value(metric, m) - ideal) > 1e-9).any(), metric.name
        if math.isfinite(metric.best) and metric.name not in CEILING_DEPENDS_ON_DATA:
            assert not (abs(ideal - metric.best) > 1e-9).any(), metric.name


@law
@given(tables(), st.randoms())
def test_renaming_classes_changes_nothing(table, random):
    order = random.sample(range(len(table)), len(table))
    m, renamed = matrix(table, uneven(table)), matrix(table[order][:, order], uneven(table)[order])
    for metric in METRICS:
        expected = value(metric, m)
        assert_same(metric, value(metric, renamed), expected[order] if metric.takes == "Binary" else expected)


@law
@given(tables())
def test_only_ordinal_metrics_need_an_order(table):
    m = matrix(table, uneven(table))
    unordered = Matrix(m.rows, m.columns, m.exact, m.class_count)
    for metric in METRICS:
        if metric.ordinal:
            with pytest.raises(ValueError, match="order"):
                value(metric, unordered)
        else:
            assert_same(metric, value(metric, unordered), value(metric, m))


@law
@given(tables(), st.sampled_from([2, 1e-3, 10**14, 1e18]))
@example(np.array([[3, 1], [1, 3]]), 10**18)
def test_scaling_counts_changes_nothing_unless_the_metric_uses_size(table, factor):
    m, scaled = matrix(table), matrix(table * factor)
    for metric in METRICS:
        if not metric.uses_size:
            assert_same(metric, value(metric, scaled), value(metric, m))


def test_metrics_that_claim_to_use_size_do():
    table = np.array([[5, 2, 1], [1, 7, 3], [4, 1, 9]])
    for metric in METRICS:
        same = np.allclose(value(metric, matrix(table)), value(metric, matrix(2 * table)))
        assert same != metric.uses_size, metric.name


@law
@given(tables(cells=(CELL,)))
def test_the_scale_of_weights_changes_only_counts(table):
    m, weighted = matrix(table), matrix(table / 64, size_per_count=64)
    for metric in METRICS:
        factor = 64 if metric in TOTALS else 1
        assert_same(metric, value(metric, weighted) * factor, value(metric, m))


@law
@given(tables())
def test_empty_cells_and_unused_classes_change_nothing(table):
    m, listed = matrix(table, uneven(table)), matrix(table, uneven(table), zeros=True)
    padded = matrix(np.pad(table, (0, 1)), [*uneven(table), 1.0])
    for metric in METRICS:
        assert_same(metric, value(metric, listed), value(metric, m))
        if metric.takes == "Matrix" and metric.name not in COUNTS_UNUSED_CLASSES:
            assert_same(metric, value(metric, padded), value(metric, m))


@settings(law, max_examples=25)
@given(tables(batch=(2, 2)))
def test_a_batch_equals_a_loop(batch):
    whole = matrix(batch, uneven(batch))
    parts = [[matrix(table, uneven(table)) for table in row] for row in batch]
    for metric in METRICS:
        assert_same(metric, value(metric, whole), np.array([[value(metric, m) for m in row] for row in parts]))


@law
@given(tables())
@example(np.zeros((0, 0), int))
@example(np.zeros((2, 2), int))
@example(np.eye(3, dtype=int))
def test_undefined_has_a_reason(table):
    m = matrix(table)
    for metric in METRICS:
        for where in np.argwhere(np.isnan(value(metric, m))):
            statistics = m.classes.at(int(where[0])) if metric.takes == "Binary" else m
            assert statistics.degeneracy() or metric.undefined, metric.name


@pytest.mark.parametrize("shape", [(0, 0), (1, 1), (3, 3), (2, 0, 0), (2, 3, 3)])
def test_without_items_only_counts_are_defined(shape):
    m = matrix(np.zeros(shape, int))
    for metric in METRICS:
        expected = np.full(shape[: -1 if metric.takes == "Binary" else -2], np.nan)
        assert_same(
            metric,
            value(metric, m),
            np.zeros_like(expected) if metric in TOTALS and metric.name != "cost_at_prevalence" else expected,
        )


def test_many_classes_take_little_memory():
    k = 50_000
    classes = np.arange(k)
    counts = np.repeat([3, 1], k)
    m = Matrix(np.tile(classes, 2), np.append(classes, np.roll(classes, 1)), counts, k, classes * 1.0)
    for metric in METRICS:
        value(metric, matrix([[3, 1], [1, 3]]))  # imports are not the formula's memory
        tracemalloc.start()
        try:
            values = value(metric, m)
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
        assert np.isfinite(values).all(), metric.name
        assert peak < 12e6, metric.name


@pytest.mark.parametrize("metric", METRICS, ids=lambda metric: metric.name)
def test_description(metric):
    sentence = metric.doc.split("\n\n")[0]
    assert re.fullmatch(r"[A-Z][^\n]+\.", sentence)
    assert re.search(r"\n\nFormula: .+(\n    .+)*\nSource: .*\(\d{4}\).*(\n    .+)*\Z", metric.doc)
    assert metric.bounds[0] < metric.bounds[1]
    assert metric.best in (None, *metric.bounds)
    assert metric.uses_size or not metric.is_test
    assert metric.parameters.keys() == metric.defaults.keys()
    metric.given(**arguments(metric))


def test_names_are_unique_and_cannot_be_taken_for_averages():
    names = Counter(
        name for family in catalogue.families.values() for metric in family for name in (metric.name, *metric.aliases)
    )
    assert [name for name, uses in names.items() if uses > 1 or name != plain_name(name)] == []
    for name in names:
        prefix, _, rest = name.partition("_")
        assert not (prefix in ("macro", "micro", "weighted") and rest in names), name


def test_listing_the_catalogue_loads_no_scipy():
    code = "import sys, offdiag.metrics.catalogue as c; len(c.catalogue); sys.exit('scipy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
