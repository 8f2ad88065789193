import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import pair_confusion_matrix

import offdiag as od
from benchmarks.linkage import scored_pairs

compute = od.LinkageSweep.compute
TRUTH = dict(zip("abcdefg", [1, 1, 1, 2, 2, 3, 3], strict=True))
ROWS = [("a", "b", 0.9), ("c", "b", 0.7), ("d", "e", 0.8), ("c", "d", 0.5), ("a", "c", 0.1)]
SWEEP = compute(TRUTH, ROWS)
FRAME = pd.DataFrame(ROWS, columns=["unique_id_l", "unique_id_r", "match_probability"]).assign(
    match_weight=3.0, name_l="x"
)
RECORDS = "unique_id,entity\n" + "".join(f"{id},{cluster}\n" for id, cluster in TRUTH.items())


def components(size, left, right, scores, threshold):
    kept = scores >= threshold
    return connected_components(
        coo_array((np.ones(kept.sum()), (left[kept], right[kept])), (size, size)), directed=False
    )[1]


def drawn(seed, size, pairs, levels):
    random = np.random.default_rng(seed)
    true = np.sort(random.integers(max(size // 3, 1), size=size))
    left = random.integers(size, size=pairs)
    right = (left + random.integers(-3, 4, size=pairs)) % size
    scores = random.integers(levels, size=pairs) + levels * 0.7 * (true[left] == true[right])
    return true, (left, right, scores)


@settings(deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(1, 40), st.integers(0, 90), st.sampled_from([1, 4, 10**6]))
def test_every_threshold_against_connected_components(seed, size, count, levels):
    true, pairs = drawn(seed, size, count, levels)
    true = np.random.default_rng(seed).permutation(true) if seed % 2 else true
    sweep = compute(true, pairs)
    along = np.array([sweep.along(name) for name in ("tn", "fp", "fn", "tp")]).T
    for threshold in [np.inf, *np.unique(pairs[2])[:12], -np.inf]:
        expected = pair_confusion_matrix(true, components(size, *pairs, threshold))
        assert sweep.at(threshold).to_array().tolist() == expected.tolist()
        assert along[np.flatnonzero(sweep.thresholds >= threshold)[-1]].tolist() == expected.ravel().tolist()
    assert sum(link.pairs for link in sweep.wrong_merges(count=None)) == along[-1, 1]


def test_the_order_of_rows_and_sides_does_not_matter():
    true, (left, right, scores) = drawn(1, 300, 700, 3)
    sweep, order = compute(true, (left, right, scores)), np.random.default_rng(0).permutation(700)
    other = compute(dict(list(enumerate(true))[::-1]), (right[order], left[order], scores[order]))
    assert other == sweep
    assert other.wrong_merges() == sweep.wrong_merges()
    assert other.best().held_out == sweep.best().held_out


def test_a_small_case_by_hand():
    assert SWEEP.thresholds.tolist() == [np.inf, 0.9, 0.8, 0.7, 0.5]
    assert SWEEP.highest_recall == 0.8
    assert SWEEP.wrong_merges() == [od.Link("c", "d", 0.5, (3, 2), 12, False)]
    assert SWEEP.wrong_merges(0.6) == []
    assert (SWEEP.best("pair_f1").threshold, SWEEP.best("pair_f1").value) == (0.7, pytest.approx(8 / 9))
    assert SWEEP.best("pair_recall").matrix.same_in_both == 8
    assert SWEEP.cheapest(fp=1, fn=1000).value == 2000  # to link all would cost less, and no threshold does
    assert SWEEP.curve("precision_recall").x[-1] == 0.8
    with pytest.raises(od.NoThresholdError, match=r"at any threshold is 0\.8"):
        SWEEP.best("pair_precision", require="pair_recall>=0.9")


@pytest.mark.parametrize(
    "pairs",
    [
        tuple(map(list, zip(*ROWS, strict=True))),
        [((a, b), score) for a, b, score in ROWS],
        {(a, b): score for a, b, score in ROWS},
        [*ROWS, ("b", "a", 0.2), ("g", "g", 1.0)],
        FRAME,
        pl.from_pandas(FRAME),
        pl.from_pandas(FRAME).lazy(),
        FRAME.set_index(["unique_id_l", "unique_id_r"]).match_probability,
        pd.DataFrame(ROWS, columns=["from", "to", "score"]),
    ],
    ids=lambda pairs: type(pairs).__name__,
)
def test_forms_of_pairs(pairs):
    assert compute(TRUTH, pairs) == SWEEP


def test_what_dedupe_scores():
    pairs = np.array([((a, b), score) for a, b, score in ROWS], [("pairs", "U256", 2), ("score", "f4")])
    assert compute(TRUTH, pairs).at(0.7) == SWEEP.at(0.7)


def test_forms_of_truth():
    ids, clusters = list(TRUTH), list(TRUTH.values())
    assert compute(pd.Series(TRUTH), ROWS) == compute(clusters, ROWS, id=ids) == SWEEP
    assert compute("c", ROWS, data={"i": ids, "c": clusters}, id="i") == SWEEP
    for truth in (
        od.Clusters.from_members([list("abc"), list("de"), list("fg")]),
        od.Clusters.from_pairs(list(map(tuple, ["ab", "bc", "de", "fg"]))),
    ):
        assert compute(truth, ROWS).at(0.5) == SWEEP.at(0.5)
    alone = compute([1, 1, 1, None, None, -1, -1], ROWS, id=ids, noise=True)
    assert alone.along("fp").tolist() == [0, 0, 2, 2, 14]
    assert alone.at(0.5).same_in_predicted_only == 14


def test_ids_of_several_sources():
    records = pd.DataFrame({"source_dataset": list("xxyy"), "unique_id": [1, 2, 1, 2], "true": [7, 8, 8, 7]})
    pairs = pd.DataFrame(
        {
            "source_dataset_l": "x",
            "source_dataset_r": "y",
            "unique_id_l": [1, 2],
            "unique_id_r": [2, 2],
            "match_probability": [0.9, 0.2],
        }
    )
    assert compute("true", pairs, data=records, id=["source_dataset", "unique_id"]).along("fp").tolist() == [0, 0, 4]
    with pytest.raises(od.InputError, match="in several sources"):
        compute("true", pairs, data=records[:2], id="unique_id")


@pytest.mark.parametrize(
    ("truth", "pairs", "message"),
    [
        (TRUTH, [("a", "z", 1)], "1 record that the truth lacks, such as 'z'"),
        ([0, 0, 1], ([0], [3], [1]), "such as 3"),
        ([0, 0, 1], ([0], [-1], [1]), "such as -1"),
        ([0, 0, 1], ([0], ["1"], [1]), "such as '1'"),
        (TRUTH, [("a", "b", np.nan)], "not finite, first at the pair of 'a' and 'b'"),
        (TRUTH, [("a", None, 1)], "lacks its right id"),
        (TRUTH, [("a", "b")], "three columns"),
        (TRUTH, tuple(ROWS[:3]), "three columns or three pairs"),
        ([0, 0, 1], [[0, 1, 2]] * 3, "three columns or three pairs"),
        (od.Clusters.from_pairs([("01", "02")]), [(1, 2, 1)], "one item or two"),
        (TRUTH, (["a"], ["b", "c"], [1]), "length"),
        (TRUTH, pd.DataFrame(ROWS, columns=["p", "q", "r"]), "score="),
        (pd.Series([1, 2], ["a", "a"]), [], "repeat"),
        ([1, None], [], "sampled='clusters'"),
    ],
)
def test_refusals(truth, pairs, message):
    with pytest.raises(od.InputError, match=message):
        compute(truth, pairs)


def test_saving_and_adding(tmp_path):
    true, pairs = drawn(2, 200, 400, 5)
    for sweep in (SWEEP, compute(np.where(true % 3, np.nan, true), pairs, sampled="clusters")):
        sweep.save(path := tmp_path / "sweep.json")
        for copy in (od.load(path), pickle.loads(pickle.dumps(sweep))):
            assert copy == sweep
            assert copy.report().to_dict()["choice"] == sweep.report().to_dict()["choice"]
    with pytest.raises(od.InputError, match="Sweep all the pairs together"):
        SWEEP + SWEEP
    content = json.loads(SWEEP.to_json().replace('"g"', '"z"', 1))
    path.write_text(json.dumps(content))
    with pytest.raises(od.InputError):
        od.load(path)


@pytest.mark.parametrize("sampled", ["clusters", "clusters_by_size"])
def test_a_sample_gives_what_each_clustering_would(sampled):
    true, pairs = drawn(3, 600, 1500, 6)
    sample = np.where(true % 4, np.nan, true)
    sweep = compute(sample, pairs, sampled=sampled)
    for threshold, precision, recall in zip(
        sweep.thresholds[1:], sweep.along("pair_precision")[1:], sweep.along("pair_recall")[1:], strict=True
    ):
        table = od.ContingencyTable.compute(sample, components(600, *pairs, threshold), sampled=sampled)
        assert (precision, recall) == pytest.approx((table.score("pair_precision"), table.score("pair_recall")))
        assert sweep.at(threshold).interval("bcubed_f1").low == pytest.approx(table.interval("bcubed_f1").low)
    known = {id: cluster for id, cluster in enumerate(true) if not cluster % 4}
    assert compute(known, pairs, sampled=sampled, id=range(600)) == sweep


def test_the_tuned_threshold_is_judged_as_tuned():
    choice = compute(*scored_pairs(np.random.default_rng(4), 600, 2000)).best("pair_f1")
    assert choice.value - 0.1 < choice.held_out < choice.value
    assert choice.threshold_range[0] < choice.threshold_range[1]
    assert choice.matrix.interval("pair_f1").method == "jackknife, cross-validated"


def test_the_command(saved, reported, refused, tmp_path):
    FRAME.to_csv(pairs := tmp_path / "pairs.csv")
    given = "clusters", saved(RECORDS), "--actual", "entity", "--id", "unique_id", "--predicted-pairs", pairs
    found = reported(
        *given, "--score", "match_probability", "--require", "pair_precision>=1", "--require", "highest_recall>=0.8"
    )
    assert (found["choice"]["threshold"], found["highest_recall"]) == (0.7, 0.8)
    assert found["choice"]["pairs"]["same_in_both"] == 8
    assert (
        reported(*given, "--score", "match_probability", "--threshold", "0.5")["pairs"]["same_in_predicted_only"] == 12
    )
    assert "--score" in refused(*given, "--threshold", "0.5")
    assert "--by cannot" in refused(*given, "--score", "match_probability", "--by", "entity")


def test_pairs_without_a_header(saved, reported, refused, tmp_path):
    (pairs := tmp_path / "pairs.csv").write_text("".join(f"{a},{b},{score}\n" for a, b, score in ROWS))
    given = "clusters", saved(RECORDS), "--actual", "entity", "--id", "unique_id", "--predicted-pairs", pairs, "--score"
    assert reported(*given, "3")["choice"]["pairs"]["same_in_both"] == 8
    assert "--score 3" in refused(*given, "0.9")


def test_of_a_sample_a_link_has_the_wrong_pairs_that_are_known():
    sweep = compute({"d": 2, "e": 2}, [*ROWS, ("a", "f", 0.2)], sampled="clusters", id=list("abcdef"))
    assert [(link.right, link.pairs) for link in sweep.wrong_merges()] == [("d", 12), ("f", 4)]
    with pytest.raises(od.InputError, match="one item or two"):
        compute({"1": "a", "2": "a"}, [(1, 2, 0.9)], sampled="clusters")


def test_what_cannot_limit_the_search_is_said_or_refused():
    assert "not limited by bcubed_f1>=0.5" in SWEEP.report(require="bcubed_f1>=0.5").warnings[0]
    with pytest.raises(od.InputError, match="prevalence"):
        SWEEP.cheapest(fp=1, fn=1, prevalence=0.1)
