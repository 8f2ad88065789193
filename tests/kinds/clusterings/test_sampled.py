import numpy as np
import pytest

import offdiag as od
from benchmarks.linkage import coverage, entities

compute = od.ContingencyTable.compute
PREDICTED = dict(zip("abcdefgh", [1, 1, 1, 2, 2, 3, 3, 4], strict=True))
SAMPLE = {"a": "x", "b": "x", "d": "x", "f": "y"}


def test_by_hand():
    table = compute(SAMPLE, PREDICTED, sampled="clusters")
    # The four records start 6 predicted pairs and 6 true ones, of which a-b and b-a are both. Each stands for two.
    assert table.pairs.to_array().tolist() == [[36, 8], [8, 4]]
    assert table.score("bcubed_precision") == pytest.approx((2 / 3 + 2 / 3 + 1 / 2 + 1 / 2) / 4)
    assert table.score("bcubed_recall") == pytest.approx((2 / 3 + 2 / 3 + 1 / 3 + 1) / 4)
    assert [each.cluster for each in table.splits()] == ["x"]
    assert "1 from outside the sample" in " ".join(str(table.report()).split())
    assert table == compute([SAMPLE.get(item) for item in PREDICTED], list(PREDICTED.values()), sampled="clusters")


@pytest.mark.parametrize("sampled", ["clusters", "clusters_by_size"])
def test_a_sample_of_nearly_all_is_the_whole(sampled):
    true, predicted = entities(np.random.default_rng(0), 200)
    predicted[::7] = -1
    names = "pair_precision,pair_recall,ari,rand,bcubed_precision,bcubed_recall"
    whole = compute(true, predicted, noise=-1).scores(names)
    one_more = compute([*true, None], [*predicted, -1], noise=-1, sampled=sampled)
    assert one_more.scores(names) == pytest.approx(whole, abs=0.002)
    with pytest.raises(od.InputError, match="Every item has a true cluster"):
        compute(true, predicted, sampled=sampled)


@pytest.mark.parametrize("sampled", ["clusters", "clusters_by_size"])
def test_intervals_cover(sampled):
    random = np.random.default_rng(1)
    assert coverage(random, *entities(random, 1500), 200, sampled, 100)[0].min() >= 0.9


def test_it_compares_groups_adds_and_saves(tmp_path):
    true, predicted = entities(random := np.random.default_rng(2), 900)
    sample, site = np.where(true % 3, np.nan, true), random.integers(2, size=len(true))
    table = compute(sample, predicted, sampled="clusters", by=site)
    first, second = (compute(sample[site == s], predicted[site == s], sampled="clusters") for s in (0, 1))
    assert table.groups[0].interval("pair_f1") == first.interval("pair_f1")
    assert (first + second).score("pair_f1") == pytest.approx(table.score("pair_f1"))
    table.save(tmp_path / "counts.json")
    assert od.load(tmp_path / "counts.json").interval("pair_f1").low == pytest.approx(table.interval("pair_f1").low)
    sample = np.where(np.isin(true, random.choice(true, 400)), true, np.nan)
    models = od.compare_clusterings(sample, {"ours": predicted, "right": true}, sampled="clusters_by_size")
    difference = models.difference("pair_f1")
    assert 0 < difference.low < 1 - compute(true, predicted).score("pair_f1") < difference.high
    assert "The truth is known for" in str(models.report())


def test_refusals():
    with pytest.raises(od.InputError, match=r"sampled='clusters'.*Only if single records"):
        compute(SAMPLE, PREDICTED)
    assert "hides wrong merges" in compute(SAMPLE, PREDICTED, missing="drop").report().warnings[0]
    assert "sampled=" in compute([1, None, None], [1, 1, None], noise="").report().warnings[0]
    table = compute(SAMPLE, PREDICTED, sampled="clusters")
    for call in (table.match, table.naming, lambda: table.score("nmi"), lambda: table.score("purity")):
        with pytest.raises(od.InputError, match="sample"):
            call()
    for true, options in (([1, -1], {}), ([1, None], {"weights": [1, 2]}), (od.Clusters.from_pairs([(0, 1)]), {})):
        with pytest.raises(od.InputError, match="sample"):
            compute(true, [1, 1], sampled="clusters", **options)
