"""The true rate behind what an imperfect judge flags."""

import math

import numpy as np
import pytest

import offdiag as od

compute = od.ConfusionMatrix.compute
JUDGE = od.ConfusionMatrix.from_counts([[80, 20], [10, 40]])
ACTUAL, PREDICTED, COUNTS = [0, 0, 1, 1, None, None], [0, 1, 0, 1, 0, 1], [80, 20, 10, 40, 620, 380]


def test_rogan_and_gladen():
    found = JUDGE.true_prevalence(flagged=380, of=1000)
    assert found.value == pytest.approx((0.38 - 0.2) / (0.8 - 0.2))
    assert JUDGE.true_prevalence(flagged=620, of=1000, label=0).low == pytest.approx(1 - found.high, abs=1e-5)
    large = od.ConfusionMatrix.from_counts(JUDGE.to_array() * 10_000).true_prevalence(flagged=380_000, of=1_000_000)
    error = math.sqrt(0.38 * 0.62 / 1e6 + 0.3**2 * 0.16 / 5e5 + 0.7**2 * 0.16 / 1e6) / 0.6
    assert large.high - large.low == pytest.approx(2 * 1.96 * error, rel=0.01)


def test_the_interval_covers():
    random = np.random.default_rng(0)

    def found():
        tp, fp = random.binomial([40, 90], [0.85, 0.1])
        judge = od.ConfusionMatrix.from_counts([[90 - fp, fp], [40 - tp, tp]])
        return judge.true_prevalence(flagged=random.binomial(400, 0.25), of=400)

    assert 0.92 < np.mean([(each := found()).low <= 0.2 <= each.high for _ in range(200)]) < 0.99


def test_rows_without_a_label_by_every_route(saved, reported, tmp_path):
    expected = JUDGE.true_prevalence(flagged=380, of=1000)
    with_blanks = compute([*ACTUAL, None], [*PREDICTED, None], counts=[*COUNTS, 7], missing="drop")
    assert with_blanks.true_prevalence() == JUDGE.true_prevalence(flagged=380, of=1007)
    rows = compute(ACTUAL, PREDICTED, counts=COUNTS, missing="drop")
    rows.save(tmp_path / "saved.json")
    halves = (compute(ACTUAL[part], PREDICTED[part], counts=COUNTS[part], missing="drop") for part in np.s_[:5, 5:])
    scored = compute(ACTUAL, scores=np.array(PREDICTED) * 0.6, threshold=0.5, counts=COUNTS, missing="drop")
    for matrix in (rows, od.load(tmp_path / "saved.json"), sum(halves), scored, rows.relabel({0: "no", 1: "yes"})):
        assert matrix.true_prevalence() == expected
    lines = (
        f"{'' if a is None else ['ok', 'bad'][a]},{['ok', 'bad'][p]},{n}"
        for a, p, n in zip(ACTUAL, PREDICTED, COUNTS, strict=True)
    )
    file = saved("\n".join(["actual,predicted,n", *lines]))
    found = reported(
        "report",
        file,
        "--count",
        "n",
        "--positive",
        "bad",
        "--true-prevalence",
        "--require",
        "true_prevalence.high<0.5",
    )
    assert found["metrics"]["true_prevalence"]["value"] == expected.value
    assert found["requirements"][0]["value"] == expected.high


def test_unlabelled_rows_go_by_their_subjects_and_groups():
    actual, predicted = np.repeat(ACTUAL, COUNTS), np.repeat(PREDICTED, COUNTS)
    subject = np.append(np.arange(150), 200 + np.arange(1000) // 100)
    assert compute(actual, predicted, cluster=subject, missing="drop").true_prevalence().high > 0.7
    groups = compute(
        ACTUAL * 2, PREDICTED * 2, counts=[*COUNTS, *COUNTS[:4], 50, 50], by=[0] * 6 + [1] * 6, missing="drop"
    ).groups
    assert [each.true_prevalence().value for each in groups.values()] == pytest.approx([0.3, 0.5])


@pytest.mark.parametrize(
    ("counts", "flagged", "reason"),
    [
        ([[50, 50], [50, 50]], 40, "not clearly better than chance"),
        ([[6, 4], [4, 6]], 40, "not clearly better than chance"),
        ([[20, 80], [80, 20]], 40, "not clearly better than chance"),
        ([[800, 200], [100, 400]], 1, "does not hold for these items"),
        ([[80, 20], [0, 0]], 40, "positive"),
    ],
)
def test_a_reason_in_place_of_a_number(counts, flagged, reason):
    found = od.ConfusionMatrix.from_counts(counts).true_prevalence(flagged=flagged, of=100)
    assert math.isnan(found.value)
    assert reason in found.reason


def test_a_rate_just_under_the_false_alarms_is_0():
    found = JUDGE.true_prevalence(flagged=19, of=100)
    assert found.value == found.low == 0 < found.high
    assert "fewer items" in found.reason


@pytest.mark.parametrize(
    "given", [{}, {"flagged": 3}, {"flagged": 0.4, "of": 1}, {"flagged": 5, "of": 4}, {"flagged": 0, "of": 0}]
)
def test_bad_counts(given):
    with pytest.raises(od.InputError, match="flagged"):
        JUDGE.true_prevalence(**given)


def test_a_prediction_that_only_unlabelled_rows_have():
    rows = [*ACTUAL, None], [*PREDICTED, 9]
    with pytest.raises(od.InputError, match="abstain="):
        compute(*rows, counts=[*COUNTS, 500], missing="drop").true_prevalence()
    assert "unanswered" in compute(*rows, counts=[*COUNTS, 500], missing="drop", abstain=9).true_prevalence().reason
