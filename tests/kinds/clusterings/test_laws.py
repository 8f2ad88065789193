"""What holds for every score of clusterings."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from kinds.clusterings.oracles import METRICS, alone, close, compute, examples, items, scores

import offdiag as od

ANY_ITEMS = items(low=-1)


@examples(25)
@given(ANY_ITEMS, st.sampled_from([None, -1]))
def test_values_and_intervals_keep_their_bounds(columns, noise):
    table = compute(*columns, noise=noise)
    for name, metric in METRICS.items():
        e = table.interval(name)
        if math.isnan(e.value) or table.n < 3:
            assert e.reason
        elif math.isnan(e.low):
            assert e.reason.startswith("no interval")
        else:
            assert metric.bounds[0] <= e.low <= e.value <= e.high <= metric.bounds[1], name
            assert math.isfinite(e.high - e.low), name


@pytest.mark.parametrize("ids", [[4], [4, 5, 6, 7], [0, 0, 0], [0, 0, 1, 2, 2, 2]])
@pytest.mark.parametrize("weight", [1, 0.3])
def test_identical_partitions_get_the_best_value(ids, weight):
    table = compute(ids, [f"c{9 - i}" for i in ids], weights=[weight] * len(ids))
    best = {name: m.best for name, m in METRICS.items() if m.best is not None and math.isfinite(m.best)}
    assert {name: table.score(name) for name in best} == best


def test_without_items_everything_is_undefined():
    for name in METRICS:
        assert math.isnan(compute([], []).score(name))
        assert compute([], []).interval(name).reason == "there are no items"
    assert compute([], []).score("ari", undefined=0) == 0


@examples(25)
@given(ANY_ITEMS, st.randoms(use_true_random=False))
def test_names_and_row_order_change_nothing(columns, random):
    rows = [(f"t{-t}", 2**62 - 7 * p) for t, p in zip(*columns, strict=True)]
    random.shuffle(rows)
    assert scores(compute(*map(list, zip(*rows, strict=True)))) == close(scores(compute(*columns)))


@examples(30)
@given(items(st.integers(0, 4), low=-1), st.sampled_from(["weights", "counts"]), st.sampled_from([None, -1]))
def test_whole_weights_equal_repeated_rows(columns, option, noise):
    *ids, times = columns
    weighted, repeated = compute(*ids, noise=noise, **{option: times}), compute(*np.repeat(ids, times, 1), noise=noise)
    assert weighted.pairs == repeated.pairs
    assert scores(weighted) == close(scores(repeated))
    assert (weighted.splits(), weighted.merges()) == (repeated.splits(), repeated.merges())


@examples(20)
@given(items(st.sampled_from([0.1, 0.25, 0.7])))
def test_with_small_weights_a_pair_weighs_their_product(columns):
    true, predicted, weights = map(np.array, columns)
    products = np.outer(weights, weights) * ~np.eye(len(weights), dtype=bool)
    kind = 2 * (true[:, None] == true) + (predicted[:, None] == predicted)
    expected = np.bincount(kind.ravel(), products.ravel(), 4)
    found = compute(true, predicted, weights=weights).pairs.to_array().ravel()
    assert found == close(expected)
    assert (found == 0).tolist() == (expected == 0).tolist()


def test_a_heavy_item_does_not_hide_the_errors_of_light_ones():
    table = compute([0, 1, 2], [0, 1, 1], weights=[1e9 + 0.5, 1, 1])
    assert table.pairs.same_in_predicted_only == 2
    assert table.score("exact_cluster_recall") == close(1 / 3)


@examples(40)
@given(ANY_ITEMS)
def test_noise_equals_explicit_singletons(columns):
    table, explicit = compute(*columns, noise=-1), compute(*map(alone, columns))
    assert table.pairs == explicit.pairs
    assert scores(table) == close(scores(explicit))


@examples(25)
@given(items(st.sampled_from("xy"), low=-1), st.sampled_from([None, -1]))
def test_within_equals_prefixed_ids(columns, noise):
    *ids, blocks = columns
    prefixed = ([block + cluster for block, cluster in zip(blocks, alone(side, noise), strict=True)] for side in ids)
    assert scores(compute(*ids, within=blocks, noise=noise)) == close(scores(compute(*prefixed)))


@examples(20)
@given(items(st.sampled_from("xy"), low=-1), st.sampled_from([None, -1]), st.booleans())
def test_baselines_equal_the_trivial_clusterings(columns, noise, in_blocks):
    true, predicted, blocks = columns
    options = {"noise": noise, "within": blocks if in_blocks else None}
    report = compute(true, predicted, **options).report(metrics=list(METRICS), level=None)
    trivial = {"singletons": list(range(len(true))), "one_per_block" if in_blocks else "one_cluster": [0] * len(true)}
    found = report.to_dict()["baselines"]
    assert list(found) == list(trivial)
    for kind, ids in trivial.items():
        values = {name: math.nan if value is None else value for name, value in found[kind].items()}
        assert values == close(scores(compute(true, ids, **options)))


@examples(15)
@given(items(st.sampled_from("xy"), low=-1))
def test_a_group_equals_its_rows_alone(columns):
    true, predicted, groups = map(np.array, columns)
    table = compute(true, predicted, by=groups, noise=-1)
    assert scores(table) == close(scores(compute(true, predicted, noise=-1)))
    for name, part in table.groups.items():
        assert scores(part) == close(scores(compute(true[groups == name], predicted[groups == name], noise=-1)))


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [("f1", {}, "pair_f1"), ("accuracy", {}, "best_match_accuracy"), ("ari", {"average": "macro"}, "average")],
)
def test_what_needs_classes_is_refused(name, options, message):
    with pytest.raises(od.InputError, match=message):
        compute([0, 0, 1], [0, 1, 1]).score(name, **options)
