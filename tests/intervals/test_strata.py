"""Samples that were drawn stratum by stratum."""

import numpy as np
import pytest

import offdiag as od

compute = od.ConfusionMatrix.compute
# Olofsson et al. (2014), Remote Sensing of Environment 148, tables 8 and 9. The map's classes are in rows.
COUNTS = [[66, 0, 5, 4], [0, 55, 8, 12], [1, 0, 153, 11], [2, 1, 9, 313]]
PIXELS = [200_000, 150_000, 3_200_000, 6_450_000]
MAP = od.ConfusionMatrix.from_counts(COUNTS, rows="predicted", strata="predicted", stratum_sizes=PIXELS)


def plus_minus(estimate):
    return estimate.value, (estimate.high - estimate.low) / 2


def test_olofssons_accuracies_and_areas():
    assert plus_minus(MAP.interval("accuracy", method="wald")) == pytest.approx((0.9465, 0.0185), abs=5e-5)
    areas = [plus_minus(each) for each in MAP.totals(unit=0.09, method="wald").values()]
    published = [(21_158, 6_158), (11_686, 3_756), (285_770, 15_510), (581_386, 16_282)]
    np.testing.assert_allclose(areas, published, rtol=3e-4)
    users = [plus_minus(MAP.interval("precision", label=label, method="wald")) for label in range(4)]
    np.testing.assert_allclose(users, [(0.88, 0.07), (0.73, 0.10), (0.93, 0.04), (0.96, 0.02)], atol=0.005)
    assert plus_minus(MAP.interval("recall", label=0, method="wald")) == pytest.approx((0.75, 0.21), abs=0.005)


def test_the_command_takes_a_matrix_and_its_sizes(saved, ran):
    rows = [",a,b,c,d", *(f"{name},{','.join(map(str, row))}" for name, row in zip("abcd", COUNTS, strict=True))]
    sizes = "".join(f"{name},{size}\n" for name, size in zip("abcd", PIXELS, strict=True))
    for header in ("", "class,pixels\n"):
        line = "--rows", "predicted", "--strata", "predicted", "--stratum-sizes", saved(header + sizes, "sizes.csv")
        status, printed, _ = ran("report", saved("\n".join(rows)), *line, "--unit", 0.09, "--method", "wald")
        assert status == 0
        assert "a 21,158 15,000 to 27,3" in " ".join(printed.split())


def test_checking_every_item_is_a_plain_sample():
    actual, predicted = np.random.default_rng(0).integers(3, size=(2, 3000))
    sizes = dict(enumerate(np.bincount(predicted)))
    whole, plain = compute(actual, predicted, strata="predicted", stratum_sizes=sizes), compute(actual, predicted)
    for metric in ("accuracy", "kappa", "recall[1]", "selection_rate[0]"):
        found, expected = (plus_minus(each.interval(metric, method="wald")) for each in (whole, plain))
        assert found == pytest.approx(expected, rel=2e-3)


@pytest.mark.parametrize(
    "design", [{"weights": [1] * 270 + [20] * 86}, {"strata": "predicted", "stratum_sizes": {1: 270, 0: 1720}}]
)
def test_a_miss_may_hide_among_the_few_negatives_that_were_checked(design):
    matrix = compute([1] * 80 + [0] * 276, [1] * 270 + [0] * 86, **design)
    assert matrix.interval("recall").low < 0.7
    precision = matrix.interval("precision")
    assert (precision.low, precision.high) == pytest.approx((0.245, 0.353), abs=0.01)


def test_rows_without_a_truth_were_not_sampled_and_ignored_ones_were():
    actual, predicted = ["a", "b", None, None, "b", "b", "x", "x"], list("aaaabbbb")
    matrix = compute(
        actual, predicted, strata="predicted", stratum_sizes={"a": 100, "b": 400}, missing="drop", ignore="x"
    )
    assert matrix.to_array().tolist() == [[50, 0], [50, 200]]
    total = matrix.totals(method="wald")["b"]
    assert plus_minus(total) == pytest.approx((250, 1.96 * (100**2 / 4 + 400**2 / 12) ** 0.5), rel=0.01)


def test_a_group_is_a_part_of_each_stratum():
    random = np.random.default_rng(1)
    stratum, group, right = random.integers(2, size=(3, 400))
    matrix = compute(np.ones(400, int), right, by=group, strata=stratum, stratum_sizes={0: 10**8, 1: 10**9})
    weights = np.array([10**8, 10**9])[stratum] / np.bincount(stratum)[stratum]
    share = np.average(right, weights=weights * group)
    pulls = weights * group * (right - share) / (weights * group).sum()
    variance = sum(pulls[stratum == h].var(ddof=1) * (stratum == h).sum() for h in (0, 1))
    assert plus_minus(matrix.groups[1].interval("accuracy", method="wald")) == pytest.approx(
        (share, 1.96 * variance**0.5), rel=1e-3
    )
    with pytest.raises(od.InputError, match="Add the wholes"):
        matrix.groups[0] + matrix.groups[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strata": "predicted"}, "need their sizes"),
        ({"stratum_sizes": {0: 9, 1: 9}}, "needs each item's stratum"),
        ({"strata": "predicted", "stratum_sizes": {0: 9}}, "no size for 1"),
        ({"strata": "predicted", "stratum_sizes": {0: 9, 1: 9, 2: 9}}, "No item was sampled from 2"),
        ({"strata": "predicted", "stratum_sizes": {0: 0.5, 1: 0.5}}, "not as a share"),
        ({"strata": "predicted", "stratum_sizes": {0: 9, 1: -1}}, "from 0 up"),
        ({"strata": "predicted", "stratum_sizes": [9, 9]}, "is a dict"),
        ({"strata": "predicted", "stratum_sizes": {0: 9, 1: 9}, "weights": [1, 2, 3, 4]}, "leave out either"),
        ({"strata": "region", "stratum_sizes": {0: 9, 1: 9}}, "each item's stratum"),
    ],
)
def test_impossible_designs_are_refused(options, message):
    with pytest.raises(od.InputError, match=message):
        compute([0, 1, 1, 0], [0, 0, 1, 1], **options)


def test_a_stratum_of_one_item_gives_no_interval():
    found = compute([0, 1, 1], [0, 1, 1], strata="actual", stratum_sizes={0: 9, 1: 9}).interval("accuracy")
    assert np.isnan(found.low)
    assert "two items from each stratum" in found.reason


@pytest.mark.parametrize("column", ["predicted", "y_pred"])
def test_the_predictions_are_found_though_they_are_the_strata(column, saved):
    path = saved(f"actual,{column}\na,a\nb,a\nb,b\nb,b\n")
    for strata in {column, "predicted"}:
        assert compute(data=path, strata=strata, stratum_sizes={"a": 10, "b": 30}).accuracy == 35 / 40
    assert list(compute(data=path, by=column).groups) == ["a", "b"]


def test_what_is_derived_keeps_the_strata(tmp_path):
    actual, predicted = np.random.default_rng(0).integers(3, size=(2, 60))
    design = {"strata": np.arange(60) % 2, "stratum_sizes": {0: 300, 1: 900}}
    matrix, merged = compute(actual, predicted, **design), compute(actual.clip(0, 1), predicted.clip(0, 1), **design)
    tree = matrix.hierarchy({0: "x", 1: "y", 2: "y"})
    assert (
        matrix.relabel({2: 1}).interval("accuracy")
        == merged.interval("accuracy")
        == tree.levels[0].interval("accuracy")
    )
    for place, derived in enumerate(
        [matrix.relabel({2: 1}), tree, od.ContingencyTable.compute(actual, predicted, **design).match()]
    ):
        derived.save(tmp_path / f"{place}.json")
        assert "has 2 strata" in " ".join(str(od.load(tmp_path / f"{place}.json").report()).split())


def test_a_heavy_stratum_without_errors_proves_little():
    for counts in ([[3, 0], [0, 3]], [[20, 0], [5, 15]]):
        matrix = od.ConfusionMatrix.from_counts(counts, strata="actual", stratum_sizes=[9000, 1000])
        assert matrix.score("no_information_p_value") > 0.05
    assert (
        od.ConfusionMatrix.from_counts([[200, 0], [5, 195]], strata="actual", stratum_sizes=[9000, 1000]).score(
            "no_information_p_value"
        )
        < 1e-6
    )


def test_abstentions_are_part_of_the_totals():
    matrix = compute(list("aaabbb"), list("aa?bb?"), abstain="?", strata="actual", stratum_sizes={"a": 9, "b": 9})
    assert [each["metrics"]["total"]["value"] for each in matrix.report().to_dict()["totals"]] == [9, 9]
    assert (
        matrix.totals()
        == compute(list("aaabbb"), list("aaabbb"), strata="actual", stratum_sizes={"a": 9, "b": 9}).totals()
    )


def test_totals_are_in_the_tidy_formats():
    frame = MAP.report(unit=0.09).to_frame("pandas")
    assert frame[frame.metric == "total"].value.round().tolist() == [21_158, 11_686, 285_770, 581_386]


def test_sizes_with_a_point_for_thousands_are_not_guessed(saved):
    with pytest.raises(od.InputError, match="may be thousands"):
        compute([0, 0, 1, 1], [0, 1, 1, 1], strata="actual", stratum_sizes=saved("s;size\n0;100.000\n1;150.000\n"))
