import math
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score
from statsmodels.stats.contingency_tables import cochrans_q, mcnemar
from statsmodels.stats.multitest import multipletests

import offdiag as od

RANDOM = np.random.default_rng(0)
ACTUAL = RANDOM.integers(3, size=400)
MODELS = {
    name: np.where(RANDOM.random(400) < right, ACTUAL, RANDOM.integers(3, size=400))
    for name, right in {"a": 0.6, "b": 0.62, "c": 0.9, "d": 0.7}.items()
}
FRAME = pd.DataFrame({"id": range(400), "actual": ACTUAL, **MODELS})


def discordant(fixed, broke, **options):
    old = [0] * fixed + [1] * broke + [1] * 5
    new = [1] * fixed + [0] * broke + [1] * 5
    return od.compare([1] * len(old), {"old": old, "new": new}, **options)


def stacked():
    return FRAME.melt(["id", "actual"], var_name="model", value_name="predicted").sample(frac=1, random_state=0)


@pytest.mark.parametrize(("fixed", "broke"), [(0, 0), (4, 0), (3, 9), (12, 12), (17, 8), (880, 1070)])
def test_mcnemar_against_statsmodels(fixed, broke):
    expected = mcnemar([[5, broke], [fixed, 0]], exact=fixed + broke < 25).pvalue
    found = discordant(fixed, broke).mcnemar()
    assert (found.fixed, found.broke, found.p_value) == (fixed, broke, pytest.approx(expected))
    assert discordant(fixed, broke).mcnemar("old").fixed == broke
    assert discordant(fixed, broke, weights=[0.1] * (fixed + broke + 5)).mcnemar().p_value == pytest.approx(expected)


def test_unequal_weights_count_for_less_than_their_rows():
    assert discordant(6, 0, weights=[9, *[1] * 10]).mcnemar().p_value == pytest.approx(2 / 2 ** (14**2 / 86))


def test_few_subjects_get_an_exact_test():
    found = discordant(40, 0, cluster=np.arange(45) // 10).mcnemar()
    assert (found.p_value, found.method) == (2 / 2**4, "exact McNemar by subject")


def test_correlated_rows_are_tested_by_subject():
    by_row, by_subject = discordant(600, 400), discordant(600, 400, cluster=np.arange(1005) // 50)
    assert by_subject.mcnemar().p_value == pytest.approx(mcnemar([[0, 8], [12, 0]], False, False).pvalue)
    assert by_subject.cochran_q().p_value == pytest.approx(by_subject.mcnemar().p_value)
    assert by_subject.difference().low < 0 < by_row.difference().low
    assert "no clear difference" in by_subject.verdict()
    assert by_row.verdict().startswith("new is better than old")


def test_cochran_and_holm_against_statsmodels():
    comparison = od.compare(ACTUAL, MODELS)
    expected = cochrans_q(np.transpose([p == ACTUAL for p in MODELS.values()]))
    assert comparison.cochran_q() == pytest.approx((expected.statistic, 3, expected.pvalue))
    tests = [comparison.mcnemar(*pair) for pair in combinations(MODELS, 2)]
    corrected = multipletests([test.p_value for test in tests], method="holm")[1]
    assert [test.holm_p_value for test in tests] == pytest.approx(corrected)
    assert comparison.verdict().startswith("c has the highest accuracy")


def test_paired_differences():
    comparison = od.compare(ACTUAL, MODELS)
    gains = (MODELS["d"] == ACTUAL).astype(int) - (MODELS["a"] == ACTUAL)
    found, margin = comparison.difference("accuracy", "d"), 1.96 * gains.std() / 20
    assert (found.low, found.high) == pytest.approx((gains.mean() - margin, gains.mean() + margin), abs=0.007)
    b, c = (f1_score(ACTUAL, MODELS[name], average="macro") for name in "bc")
    assert comparison.difference("macro_f1", "c", "b").value == pytest.approx(c - b)


@pytest.mark.parametrize("cluster", [None, np.arange(400) // 2])
def test_identical_models(cluster):
    comparison = od.compare(ACTUAL, {"a": MODELS["a"], "copy": MODELS["a"]}, cluster=cluster)
    assert -0.01 < comparison.difference().low < 0 < comparison.difference().high < 0.01
    assert (comparison.mcnemar().p_value, comparison.cochran_q().p_value, comparison.changes()) == (1, 1, [])


def test_a_difference_that_rests_on_one_subject():
    found = od.compare([1, 1, 0], {"a": [1, 0, 0], "b": [1, 1, 0]}, cluster=[0, 0, 1]).difference("recall")
    assert (found.value, math.isnan(found.low), found.method) == (0.5, True, None)
    assert "one subject" in found.reason


def test_columns_files_and_stacked_rows_agree(tmp_path):
    for seed, name in enumerate(MODELS):
        part = FRAME[["id", "actual", name]].rename(columns={name: "predicted"})
        part.sample(frac=1, random_state=seed).to_csv(tmp_path / f"{name}.csv", index=False)
    stacked().to_csv(tmp_path / "stacked.csv", index=False)
    expected = od.compare(ACTUAL, MODELS)
    for found in (
        od.compare("actual", list(MODELS), data=FRAME),
        od.compare(ACTUAL, FRAME[list(MODELS)]),
        od.compare(data=[tmp_path / f"{name}.csv" for name in MODELS], id="id"),
        od.compare(data=stacked(), model="model", id="id"),
        od.compare(data=tmp_path / "stacked.csv", model="model", id="id"),
    ):
        assert list(found.matrices.values()) == list(expected.matrices.values())
        assert found.cochran_q() == pytest.approx(expected.cochran_q())


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda rows: rows[1:], "lacks 1 id"),
        (lambda rows: pd.concat([rows, rows[:1]]), "repeats 1 id"),
        (lambda rows: rows.assign(actual=rows.predicted), "disagree on the actual label"),
    ],
)
def test_rows_that_cannot_be_paired(spoil, message):
    with pytest.raises(od.InputError, match=message):
        od.compare(data=spoil(stacked()), model="model", id="id")


def test_abstentions_are_wrong_for_every_model_alike():
    comparison = od.compare(list("xxyy"), {"shy": list("x??y"), "bold": list("xyyy")}, abstain="?")
    assert comparison.coverage == {"shy": 0.5, "bold": 1}
    shy = comparison.matrices["shy"]
    assert (shy.n, shy.accuracy, shy.score("macro_precision"), shy.score("micro_precision")) == (4, 0.5, 1, 1)
    assert comparison.difference().value == 0.25


def test_a_row_that_one_model_lacks_is_dropped_for_all():
    matrices = od.compare([0, 1, 1], {"a": [0, None, 1], "b": [0, 0, 1]}, missing="drop").matrices
    assert [(cm.n, cm.accuracy) for cm in matrices.values()] == [(2, 1), (2, 1)]


def test_the_errors_that_changed_most():
    comparison = od.compare(list("aaab"), {1: list("bbbb"), 2: list("aaba")})
    assert comparison.changes(2) == [("a", "b", 3, 1), ("b", "a", 0, 1)]


@pytest.mark.parametrize(
    "ask",
    [
        lambda: od.compare(ACTUAL, {"a": ACTUAL}),
        lambda: od.compare(ACTUAL, MODELS, id=range(400)),
        lambda: od.compare(ACTUAL, MODELS).mcnemar(),
        lambda: od.compare(ACTUAL, MODELS).mcnemar("a", "a"),
        lambda: od.compare(ACTUAL, MODELS).mcnemar("z"),
        lambda: od.compare(ACTUAL, MODELS).changes("b", count=-1),
    ],
)
def test_refusals(ask):
    with pytest.raises(od.InputError):
        ask()
