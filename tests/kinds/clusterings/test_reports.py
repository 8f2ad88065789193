"""The report on two clusterings, and the ranking of several."""

import json

import numpy as np
import pytest
from kinds.clusterings.oracles import close, compute, from_table, scores

import offdiag as od

TRUE = ["Dendritic"] * 6 + ["Monocyte"] * 4
PREDICTED = [1, 1, 1, 2, 2, 3, 3, 3, 3, 3]


def prose(report):
    return " ".join(str(report).split())


def test_the_report_explains_in_words():
    text = prose(compute(TRUE, PREDICTED).report())
    assert "Each pair counts twice" in text
    assert "Dendritic is split over 3 clusters: 100% of the split pairs. Of its 6 items, 3 went to cluster 1," in text
    assert "Cluster 3 merges 2 true clusters: 100% of the merged pairs. Of its 5 items, 4 came from Monocyte" in text
    assert text.index("adjusted Rand") < text.index("B-cubed") < text.rindex("Rand")


def test_scores_close_to_one_can_be_told_apart():
    true = np.arange(3335) // 5
    (row,) = (line for line in str(compute(true, true // 2).report()).splitlines() if line.startswith("Rand"))
    assert (row.split()[1], row.split()[-2]) == ("0.9985", "0.9988")


def test_json():
    table = compute(TRUE, PREDICTED)
    data = json.loads(table.report().render("json"), parse_constant=pytest.fail)
    assert (data["kind"], data["n"], data["clusters"]) == ("clusterings", 10, {"true": 2, "predicted": 3})
    assert data["pairs"] == {name: getattr(table.pairs, name) for name in data["pairs"]}
    for name, found in data["metrics"].items():
        estimate = table.interval(name)
        np.testing.assert_equal(
            np.array([found[end] for end in ("value", "low", "high")], float),
            (estimate.value, estimate.low, estimate.high),
        )
    assert data["baselines"]["singletons"]["pair_precision"] is None
    assert data["splits"][0]["parts"][0] == {"cluster": 1, "count": 3, "noise": False}


@pytest.mark.parametrize("format", ["text", "json", "markdown", "csv", "latex"])
@pytest.mark.parametrize(
    ("columns", "options"),
    [
        (([], []), {}),
        (([1], [1]), {}),
        ((TRUE, PREDICTED), {"weights": [0] * 10}),
        ((TRUE, PREDICTED), {"weights": [0.3] * 10, "within": list("xy" * 5)}),
        ((TRUE, PREDICTED), {"noise": 3, "within": {"a": list("xy" * 5), "b": [0] * 10}, "by": list("xy" * 5)}),
        ((TRUE, PREDICTED), {"counts": [10**17] * 10}),
    ],
)
def test_every_format_at_the_edges(format, columns, options):
    ranking = od.compare_clusterings(columns[0], {"one": columns[1], "other": columns[0]}, **options)
    for subject in (ranking, ranking["one"]):
        assert "\n\n\n" not in subject.report().render(format)


def test_what_is_undefined_or_left_out_says_why():
    singletons = compute(TRUE, list(range(10))).report()
    assert singletons.to_dict()["metrics"]["pair_precision"]["reason"] == "no two items share a predicted cluster"
    assert "AMI is left out" in prose(compute(TRUE, PREDICTED, weights=[0.3] * 10).report())
    assert "are identical" in prose(compute(TRUE, TRUE).report())


@pytest.mark.parametrize("within", [None, list("xxxx")])
@pytest.mark.parametrize(("stray", "hint"), [(-1, "--noise -1"), ("-1", "--noise -1")])
def test_undeclared_noise_is_pointed_out(within, stray, hint):
    for noise in (None, 77, stray):
        ranking = od.compare_clusterings([0, 0, 0, 1], {"a": [stray] * 4}, noise=noise, within=within)
        for subject in (ranking, ranking["a"]):
            assert (hint in prose(subject.report())) == (noise != stray)


@pytest.mark.parametrize("metric", ["ari", "vi"])
def test_losing_to_the_blocks_alone_is_pointed_out(metric):
    true, blocks = [0] * 7 + [1], list("xxxxyyyy")
    ranking = od.compare_clusterings(true, {"poor": [0, 0, 1, 1] * 2, "right": true}, within=blocks)
    assert '"one per block" beats this clustering' in prose(ranking["poor"].report(metrics=metric))
    assert '" beats' not in prose(ranking.report(metrics=metric))


def test_noise_is_counted():
    report = compute([0, 0, 0, 1], [-1, -1, -1, 1], noise=-1).report()
    assert report.to_dict()["noise"] == {"true": 0, "predicted": 3}
    assert "All its 3 items went to noise" in prose(report)


def test_requirements():
    true, predicted = from_table([[9, 1], [1, 9]])
    table = compute([*true, *true], [*true, *predicted], by=["good"] * 20 + ["bad"] * 20)
    checks = table.report(require=["ari>0.7", "ari.low>0.7", "ari.each>0.7", "ari.gap<0.5"]).checks
    assert [check.passed for check in checks] == [True, False, False, True]
    assert [group["group"] for group in table.report().to_dict()["groups"]] == ["bad", "good"]


PREDICTIONS = {"lumped": [0] * 10, "right": TRUE, "close": PREDICTED}


@pytest.mark.parametrize("metric", ["ari", "vi"])
def test_the_best_clustering_comes_first(metric):
    ranking = od.compare_clusterings(TRUE, PREDICTIONS)
    expected = sorted(PREDICTIONS, key=lambda name: ranking[name].score(metric), reverse=metric == "ari")
    assert expected[0] == "right"
    assert list(ranking.intervals(metric)) == expected
    assert [model["model"] for model in ranking.report(metrics=metric).to_dict()["models"]] == expected


def test_each_ranked_clustering_equals_itself_alone():
    true, blocks, *columns = np.random.default_rng(0).integers(-1, 3, (14, 40))
    ranking = od.compare_clusterings(true, dict(enumerate(columns)), noise=-1, within=blocks)
    for table, column in zip(ranking.values(), columns, strict=True):
        assert scores(table) == close(scores(compute(true, column, noise=-1, within=blocks)))


def test_a_ranking_sets_a_row_aside_for_all():
    ranking = od.compare_clusterings([0, 0, 1], {"a": [0, None, 1], "b": [0, 1, 2]}, missing="drop")
    assert [table.n for table in ranking.values()] == [2, 2]


def test_a_requirement_must_hold_for_every_clustering():
    (check,) = od.compare_clusterings(TRUE, PREDICTIONS).report(require="ari>0.1").checks
    assert not check.passed
    assert "lumped" in check.reason


def test_a_ranking_refuses_bad_arguments():
    with pytest.raises(od.InputError, match="at least one"):
        od.compare_clusterings(TRUE, {})
    with pytest.raises(od.InputError, match="Did you mean noise="):
        od.compare_clusterings(TRUE, PREDICTIONS, noize=-1)
