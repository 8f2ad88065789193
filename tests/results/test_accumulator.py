"""Batches give what the whole gives."""

import copy
import pickle
import tracemalloc
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

import offdiag as od

law = settings(derandomize=True, max_examples=60, deadline=None)


def fed(accumulator, cuts, *columns, **named):
    for start, end in pairwise([0, *sorted(cuts), len(columns[0])]):
        accumulator.update(*(c[start:end] for c in columns), **{name: c[start:end] for name, c in named.items()})
    return accumulator


@st.composite
def batched(draw, first, second=None):
    rows = draw(st.lists(st.tuples(first, first if second is None else second), min_size=1, max_size=60))
    return *map(list, zip(*rows, strict=True)), draw(st.lists(st.integers(0, len(rows)), max_size=6))


@law
@given(
    batched(st.integers(-2, 4)), st.sampled_from([list, np.array]), st.sampled_from([{}, {"ignore": -2, "abstain": 4}])
)
def test_matrix_equals_the_whole(batches, container, options):
    actual, predicted, cuts = batches
    running = fed(od.Accumulator(**options), cuts, container(actual), container(predicted))
    assert running.compute() == od.ConfusionMatrix.compute(actual, predicted, **options)


@law
@given(batched(st.sampled_from("abc")))
def test_weights_and_groups_equal_the_whole(batches):
    actual, predicted, cuts = batches
    columns = {"weights": np.arange(len(actual)) / 4 + 1, "by": np.arange(len(actual)) % 3}
    found = fed(od.Accumulator(), cuts, actual, predicted, **columns).compute()
    whole = od.ConfusionMatrix.compute(actual, predicted, **columns)
    assert found == whole
    assert dict(found.groups) == dict(whole.groups)
    assert found.interval("accuracy") == whole.interval("accuracy")


@law
@given(batched(st.integers(-1, 5)), st.sampled_from([od.ContingencyTable, od.PairConfusionMatrix]))
def test_clusterings_equal_the_whole(batches, kind):
    true, predicted, cuts = batches
    found = fed(od.Accumulator(kind, noise=-1), cuts, true, predicted).compute()
    alone = [[-2 - i if label == -1 else label for i, label in enumerate(side)] for side in (true, predicted)]
    pairs = found.pairs if kind is od.ContingencyTable else found
    assert pairs.to_array().tolist() == metrics.pair_confusion_matrix(*alone).tolist()


@law
@given(batched(st.sets(st.sampled_from("abcd"))))
def test_label_sets_equal_the_whole(batches):
    actual, predicted, cuts = batches
    found = fed(od.Accumulator(od.MultilabelConfusion), cuts, actual, predicted).compute()
    whole = od.MultilabelConfusion.compute(actual, predicted)
    assert (found.labels, found.to_array().tolist()) == (whole.labels, whole.to_array().tolist())
    assert found.score("exact_match") == pytest.approx(
        np.mean([a == p for a, p in zip(actual, predicted, strict=True)])
    )


@law
@given(batched(st.sampled_from(["ham", "spam", "other"]), st.integers(-5, 5).map(lambda x: x / 4)))
def test_scores_equal_the_whole(batches):
    actual, scores, cuts = batches
    actual, scores = [*actual, "ham", "spam"], [*scores, 0.0, 0.5]
    found = fed(od.Accumulator(od.ThresholdSweep, positive="spam"), cuts, actual, scores).compute()
    assert found.score("roc_auc") == pytest.approx(metrics.roc_auc_score(np.array(actual) == "spam", scores))
    assert found.at(0.25) == od.ThresholdSweep.compute(actual, scores, positive="spam").at(0.25)


@law
@given(batched(st.booleans(), st.floats(-0.001, 1.001)), st.sampled_from([1, 3, 10, [0.2, 0.4, 0.5]]))
def test_binned_auc_is_within_its_stated_error(batches, bins):
    actual, scores, cuts = batches
    actual, scores = [*actual, False, True], [*scores, 0.3, 0.6]
    found = fed(od.Accumulator(od.ThresholdSweep, bins=bins), cuts, actual, scores).compute()
    assert abs(found.score("roc_auc") - metrics.roc_auc_score(actual, scores)) <= found.auc_error_bound + 1e-12
    edge = 1 if isinstance(bins, int) else 0.4
    assert found.at(edge) == od.ThresholdSweep.compute(actual, scores).at(edge)


def test_a_threshold_inside_a_bin_is_refused():
    sweep = od.ThresholdSweep.compute([0, 1], [0.52, 0.58], bins=10)
    assert (sweep.score("roc_auc"), sweep.auc_error_bound) == (0.5, 0.5)
    assert sweep.at(0.35).tp == 1
    with pytest.raises(od.InputError, match="bin"):
        sweep.at(0.55)


def test_the_positive_class_may_come_late():
    running = od.Accumulator(positive="c")
    running.update(["a", "b"], ["b", "b"])
    running.update(["c"], ["c"])
    assert (running.compute().labels, running.compute().recall) == (("a", "b", "c"), 1)


def test_a_reused_buffer_is_not_kept():
    running, buffer = od.Accumulator(), np.zeros(4, int)
    for label in range(3):
        buffer[:] = label
        running.update(buffer, buffer)
    buffer[:] = 9
    assert running.compute().to_array().tolist() == (4 * np.eye(3)).tolist()


@pytest.mark.parametrize(
    ("options", "bad"),
    [
        ({"labels": [0, 1]}, (np.array([0, 7]), np.array([0, 1]))),
        ({}, (["a"], ["b"])),
        ({}, (np.array([0.5]), np.array([1.0]))),
        ({}, (np.array([0, 1]), np.array([0]))),
        ({}, ([None], [1])),
    ],
)
def test_a_bad_batch_raises_at_once_and_changes_nothing(options, bad):
    running = od.Accumulator(**options)
    for _ in range(3):
        running.update(np.array([0, 1]), np.array([1, 1]))
    with pytest.raises(od.InputError):
        running.update(*bad)
    assert running.compute().to_array().tolist() == [[0, 3], [0, 3]]


def test_merging_pickling_and_resetting():
    first, second = od.Accumulator(), od.Accumulator()
    for _ in range(3):
        first.update(np.array([0, 1]), np.array([0, 0]))
    second.update([2], [2])
    before = first.compute()
    twin = pickle.loads(pickle.dumps(first))
    assert sum([twin, second]).compute().to_array().tolist() == [[3, 0, 0], [3, 0, 0], [0, 0, 1]]
    assert first.merge(second).compute().n == 7
    assert (before.n, twin.compute().n, second.compute().n) == (6, 6, 1)
    first.reset()
    assert first.compute().n == 0
    with pytest.raises(od.InputError, match="same options"):
        first.merge(od.Accumulator(ignore=255))


@pytest.mark.parametrize("options", [{}, {"kind": od.ThresholdSweep, "bins": 100}])
def test_memory_does_not_follow_the_rows(options):
    random, running = np.random.default_rng(0), od.Accumulator(**options)
    actual = random.integers(2, size=5000)
    for batch in range(500):
        if batch == 100:  # by now all that will be imported has been
            tracemalloc.start()
        running.update(actual, random.random(5000) if options else actual)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert running.compute().n == 500 * 5000
    assert held < 8e6  # those rows alone take 32 MB


@law
@given(
    st.sampled_from([((0, 1), None), ((-1, 1), None), (("No", "Yes"), None), ((1, 2), 2), (tuple("abc"), "b")]),
    batched(st.integers(0, 5), st.sampled_from([0.1, 0.5, 0.9])),
    st.sampled_from([None, 0.5]),
)
def test_scores_are_named_as_in_the_whole(classes, batches, threshold):
    (labels, positive), (codes, scores, cuts) = classes, batches
    actual, scores = [*(labels[code % len(labels)] for code in codes), *labels], [*scores, *[0.5] * len(labels)]
    columns = {"weights": np.arange(len(actual)) % 3, "by": np.arange(len(actual)) % 2}
    kind = od.ConfusionMatrix if threshold else od.ThresholdSweep
    options = {"positive": positive, **({"threshold": threshold} if threshold else {})}
    found = sum(
        [od.Accumulator(kind, **options), fed(od.Accumulator(kind, **options), cuts, actual, scores, **columns)]
    )
    found, whole = found.compute(), kind.compute(actual, scores=scores, **columns, **options)
    assert (found.labels, found.positive) == (whole.labels, whole.positive)
    found, whole = (each if threshold else each.at(0.5) for each in (found, whole))
    assert found.to_array() == pytest.approx(whole.to_array())


def test_scores_need_their_positive_class():
    running = od.Accumulator(od.ThresholdSweep)
    running.update([0, 1], [0.1, 0.9])
    with pytest.raises(od.InputError, match="positive="):
        running.update([2], [0.5])
    assert running.compute().n == 2
    running = od.Accumulator(threshold=0.5, positive="spm")
    running.update(["ham", "spam"], [0.1, 0.9])
    with pytest.raises(od.InputError, match="'spm'"):
        running.compute()


def test_a_class_that_weighs_nothing_stays():
    running = od.Accumulator(positive="a")
    running.update(["a", "b", "c"], ["a", "b", "c"], weights=[1, 1, 0])
    assert running.compute().labels == ("a", "b", "c")


INTEGERS = np.array([0, 1]), np.array([0, 1])


@pytest.mark.parametrize(
    ("kind", "good", "columns", "bad", "bad_columns"),
    [
        (od.ConfusionMatrix, INTEGERS, {"by": [1, 2]}, INTEGERS, {}),
        (od.ConfusionMatrix, (["b", "b"], ["b", "b"]), {}, INTEGERS, {}),
        (od.ConfusionMatrix, INTEGERS, {"by": {"a": [1, 1]}}, INTEGERS, {"by": {"b": [1, 1]}}),
        (od.ConfusionMatrix, INTEGERS, {}, INTEGERS, {"weight": [1, 1]}),
        (od.ContingencyTable, (["a", 1], [0, 0]), {}, (["1", 2], [0, 0]), {}),
        (od.ContingencyTable, INTEGERS, {}, [od.Clusters.from_members([["x", "y"]])] * 2, {}),
        (od.MultilabelConfusion, [np.eye(2, dtype=int)] * 2, {}, [np.eye(3, dtype=int)] * 2, {}),
    ],
)
def test_a_batch_that_does_not_fit_the_others_is_refused_alone(kind, good, columns, bad, bad_columns):
    running = od.Accumulator(kind)
    running.update(*good, **columns)
    running.update(np.zeros(0, int), np.zeros(0, int))
    with pytest.raises(od.InputError):
        running.update(*bad, **bad_columns)
    assert running.compute().n == 2


def test_options_are_copied_and_compared_by_value():
    edges = np.array([0.2, 0.5])
    running = od.Accumulator(od.ThresholdSweep, bins=edges, labels=np.arange(2), missing="error")
    edges[0] = 0.1
    running.update([0, 1], [0.3, 0.6])
    other = od.Accumulator(od.ThresholdSweep, bins=(0.2, 0.5), labels=[0, 1])
    assert (running + other).compute().thresholds.tolist() == [np.inf, 0.5, 0.2]
    copy.copy(running).update([0], [0.3])
    assert running.compute().n == 2
    with pytest.raises(od.InputError, match="in order"):
        od.Accumulator(labels={"low", "high"})


def test_grouped_bins_do_not_pile_up_rows():
    random, running = np.random.default_rng(0), od.Accumulator(od.ThresholdSweep, bins=10)
    actual, scores = random.integers(2, size=20_000), random.random(20_000)
    for batch in range(60):
        if batch == 10:
            tracemalloc.start()
        running.update(actual, scores, by=actual[::-1])
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 8e6  # those rows alone take 24 MB


def test_batches_whose_scores_are_all_set_aside():
    running = od.Accumulator(threshold=0.5, ignore=9)
    for _ in range(2):
        running.update([9], [0.5])
    assert running.compute() == od.ConfusionMatrix.compute([9, 9], scores=[0.5, 0.5], threshold=0.5, ignore=9)
