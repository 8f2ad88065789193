"""What other tools hand over, and what they want back."""

import inspect
import json
import re

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from PIL import Image
from sklearn import metrics
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import TunedThresholdClassifierCV
from statsmodels.stats.proportion import proportion_confint

import offdiag as od

RANDOM = np.random.default_rng(0)
TRUE, SCORES, SITE = RANDOM.integers(3, size=120), RANDOM.dirichlet([1, 1, 1], 120), RANDOM.choice(["n", "s"], 120)
GUESSED = SCORES.argmax(axis=1)
compute = od.ConfusionMatrix.compute
MATRIX = compute(TRUE, GUESSED)
RESULTS = [
    compute(TRUE, GUESSED, by=SITE),
    od.ThresholdSweep.compute(TRUE == 1, SCORES[:, 1], by=SITE),
    od.ClassScores.compute(TRUE, SCORES, by=SITE),
    od.MultilabelConfusion.compute(SCORES > 0.3, SCORES > 0.4, by=SITE),
    od.ContingencyTable.compute(TRUE, GUESSED, by=SITE),
    od.PairConfusionMatrix.compute(TRUE, GUESSED, by=SITE),
]


def test_scores_are_flat():
    assert MATRIX.scores(["accuracy", "macro_f1", "recall[2]", "macro_f_beta(beta=2)"], prefix="val/") == pytest.approx(
        {
            "val/accuracy": metrics.accuracy_score(TRUE, GUESSED),
            "val/macro_f1": metrics.f1_score(TRUE, GUESSED, average="macro"),
            "val/recall_2": metrics.recall_score(TRUE, GUESSED, average=None)[2],
            "val/macro_f_beta_beta_2": metrics.fbeta_score(TRUE, GUESSED, beta=2, average="macro"),
        }
    )
    with pytest.raises(od.InputError, match="Two scores"):
        compute(["?a", "!a"], ["?a", "?a"]).scores("recall[?a],recall[!a]")


@pytest.mark.parametrize(
    "result", [*RESULTS, *(each.groups for each in RESULTS), od.compare(TRUE, {"a": GUESSED, "b": TRUE})], ids=repr
)
def test_every_result_has_scores_and_a_frame(result):
    scores = result.scores()
    assert {type(value) for value in scores.values()} == {float}
    assert all(re.fullmatch(r"[\w/ .-]+", key) for key in scores)
    frame = result.to_frame()
    assert frame.shape == result.to_frame("polars").shape == result.to_frame("pyarrow").shape
    assert any(name.endswith("_low") for name in frame)
    assert not any(name.endswith("_low") for name in result.to_frame(level=None))


def test_a_row_for_each_class_or_group():
    frame = MATRIX.to_frame()
    precision, recall, f1, sizes = metrics.precision_recall_fscore_support(TRUE, GUESSED)
    np.testing.assert_allclose(
        frame[["label", "n", "precision", "recall", "f1"]].T, [range(3), sizes, precision, recall, f1]
    )
    np.testing.assert_allclose(
        frame[["recall_low", "recall_high"]].T, proportion_confint(recall * sizes, sizes, method="wilson")
    )
    groups = compute(TRUE, GUESSED, by={"site": SITE, "odd": TRUE % 2}).groups
    expected = pd.DataFrame({"site": SITE, "odd": TRUE % 2, "right": TRUE == GUESSED}).groupby(["site", "odd"]).mean()
    assert (
        groups.to_frame(metrics="accuracy").set_index(["site", "odd"])["accuracy"].to_dict()
        == expected["right"].to_dict()
    )
    assert groups.scores("accuracy")["n/1/accuracy"] == expected["right"]["n", 1]


@pytest.mark.parametrize(
    "form",
    [
        np.asarray,
        np.ndarray.tolist,
        pd.DataFrame,
        lambda s: pd.Series(list(s)),
        lambda s: pl.Series(s.tolist()),
        lambda s: np.log(s).astype("f4"),
    ],
)
def test_an_array_of_class_scores(form):
    assert compute(TRUE, scores=form(SCORES)) == MATRIX


def test_columns_of_scores_by_position():
    names = np.array(["z", "a", "m"])
    assert compute(names[TRUE], scores=SCORES, labels=names).to_array().tolist() == MATRIX.to_array().tolist()
    with pytest.raises(od.InputError, match="labels="):
        compute(names[TRUE], scores=SCORES)
    holed = np.where(np.arange(120)[:, None] == 7, [0.9, np.nan, 0], SCORES)
    with pytest.raises(od.InputError, match="row 7"):
        compute(TRUE, scores=holed)
    assert compute(TRUE, scores=holed, missing="drop").n == 119


def test_scores_of_tokens_and_pixels():
    grid = SCORES.reshape(4, 5, 6, 3)
    assert (
        compute(TRUE.reshape(4, 5, 6), scores=grid)
        == compute(TRUE.reshape(4, 5, 6), scores=np.moveaxis(grid, -1, 1))
        == MATRIX
    )
    with pytest.raises(od.InputError, match="axis of the classes"):
        compute(TRUE[:9].reshape(3, 3), scores=SCORES[:9].reshape(3, 3, 3))


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table])
def test_a_column_of_lists_of_scores(table):
    assert compute(data=table({"label": TRUE, "p": SCORES.tolist()}), scores="p") == MATRIX
    two = table({"label": TRUE % 2, "p": SCORES[:, :2].tolist()})
    assert od.ThresholdSweep.compute("label", "p", data=two).score("auc") == pytest.approx(
        metrics.roc_auc_score(TRUE % 2, SCORES[:, 1])
    )
    with pytest.raises(od.InputError):
        compute(data=table({"label": [0, 1], "p": [[0.1, 0.9], [0.1, 0.2, 0.7]]}), scores="p")


def test_images_and_record_batches():
    images = [Image.fromarray(side.astype("u1").reshape(10, 12)) for side in (TRUE, GUESSED)]
    images[0].putpalette([9, 9, 9, 0, 0, 255, 7, 1, 1])
    assert compute(*images) == compute(images[:1], images[1:]) == MATRIX
    with pytest.raises(od.InputError, match="channel"):
        compute(*(image.convert("RGB") for image in images))
    table = pa.table({"label": TRUE, "pred": GUESSED})
    assert (
        compute(data=table.to_batches()[0])
        == compute(data=table.to_batches(7))
        == compute(data=table.to_reader(7))
        == MATRIX
    )


def test_one_value_for_a_batch_and_one_item_without_a_list():
    by_batch, by_item, of_scores = od.Accumulator(), od.Accumulator(), od.Accumulator()
    for site in "ns":
        by_batch.update(TRUE[site == SITE], GUESSED[site == SITE], by=site, cluster=np.str_(site), weights=2)
    for true, scores, site in zip(TRUE, SCORES, SITE.tolist(), strict=True):
        by_item.update(true, int(scores.argmax()), by=site)
        of_scores.update(true, scores=scores)
    assert by_batch.compute() == compute(TRUE, GUESSED, by=SITE, cluster=SITE, weights=[2] * 120)
    assert (by_item.compute(), of_scores.compute()) == (RESULTS[0], MATRIX)
    words = od.Accumulator()
    words.update("cat", "dog")
    with pytest.raises(od.InputError, match="missing value"):
        words.update("cat", None)
    assert words.compute() == compute(["cat"], ["dog"])


@pytest.mark.parametrize("result", [MATRIX, *RESULTS[1:], od.ContingencyTable.compute(TRUE, GUESSED)], ids=repr)
def test_a_result_can_be_inspected(result):
    assert "n" in dict(inspect.getmembers(result))


def test_pythons_protocols():
    assert not hasattr(MATRIX, "f1")
    with pytest.raises(od.InputError, match="macro_f1"):
        _ = MATRIX.f1
    assert np.array_equal(np.asarray(MATRIX), metrics.confusion_matrix(TRUE, GUESSED))
    assert sum([MATRIX, MATRIX]).n == 240
    assert f"{MATRIX.interval('accuracy'):.3f}" == f"{np.mean(TRUE == GUESSED):.3f}"


def test_usual_names():
    found = compute(data={"y_test": ["pass", "fail"], "y_pred": ["pass", "pass"]})
    assert (found.positive, found.precision) == ("pass", 0.5)


def test_padding_is_no_class_unless_it_is_listed():
    with pytest.raises(od.InputError, match="ignore=-100"):
        compute([0, 1, -100], [0, 1, 1])
    assert compute([0, 1, -100], [0, 1, 1], labels=[-100, 0, 1]).n == compute([0, 100, -100], [0, 0, 0]).n == 3


@pytest.mark.parametrize("names", [(0, 1), ("spam", "work")])
@pytest.mark.parametrize("metric", ["f1", "mcc"])
def test_a_tuned_threshold_equals_scikit_learns(names, metric):
    X, y = make_classification(300, weights=[0.2], random_state=0)
    scorers = (od.scorer(metric), "matthews_corrcoef")
    if metric == "f1":
        scorers = od.scorer("f1", positive=names[0]), metrics.make_scorer(metrics.f1_score, pos_label=names[0])
    ours, theirs = (
        TunedThresholdClassifierCV(LogisticRegression(), scoring=each, thresholds=20).fit(X, np.array(names)[y])
        for each in scorers
    )
    assert (ours.best_threshold_, ours.best_score_) == pytest.approx((theirs.best_threshold_, theirs.best_score_))


@pytest.mark.parametrize("result", RESULTS, ids=repr)
def test_each_metric_can_be_required_by_the_title_that_is_printed(result):
    shown = json.loads(result.report(level=None).render("json"))["metrics"]
    for request in result._requests(None).values():
        (check,) = result.report(require=f"{request.title}>=0.999").checks
        assert check.value == shown[request.name]["value"]


def test_whatever_else_a_report_prints_can_be_required():
    @od.metric(bounds=(0, 1), best=1)
    def mine(c: od.Binary):
        return c.tp / (c.tp + c.fn + 1)

    true, guessed = TRUE == 1, GUESSED == 1
    matrix, costs = compute(true, guessed, by=SITE), {(True, False): 5, (False, True): 1}
    cost = 5 * np.sum(true & ~guessed) + np.sum(guessed & ~true)
    expected = {
        "demographic_parity": abs(guessed[SITE == "n"].mean() - guessed[SITE == "s"].mean()),
        "equalized odds.high": matrix.groups.fairness()["equalised_odds"].high,
        "accuracy.mean": np.mean([np.mean((true == guessed)[site == SITE]) for site in "ns"]),
        "mine": np.sum(true & guessed) / (true.sum() + 1),
        "cost": cost,
        "cost_per_item": cost / 120,
        "total[true]": true.sum() * 2,
        "baseline": 1 - true.mean(),
    }
    report = matrix.report(metrics=mine, costs=costs, unit=2, require=[f"{name}<=0.0001" for name in expected])
    assert [check.value for check in report.checks] == pytest.approx(list(expected.values()))
    assert not any(check.passed for check in report.checks)
    sweep = od.ThresholdSweep.compute(true, SCORES[:, 1])
    assert sweep.report(fp=1, fn=5, require="cost<=1000").checks[0].value == sweep.cheapest(fp=1, fn=5).value
    with pytest.raises(od.InputError, match="--by"):
        MATRIX.report(require="demographic_parity[1]<=0.1")
