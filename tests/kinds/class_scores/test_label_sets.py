"""Scores for items with several labels, and large tables of scores."""

import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn import metrics as sk

import offdiag as od
from offdiag.counting import class_scores

compute, NAMES = od.ClassScores.compute, ["sea", "sky", "tree"]
_random = np.random.default_rng(0)
MARKS = _random.random((120, 3)) < [0.5, 0.3, 0.15]
LOGITS = _random.normal(2 * MARKS - 1.0).round(1)
CHANCES, WEIGHTS = expit(LOGITS), _random.random(120)
SETS = [{name for name, has in zip(NAMES, row, strict=True) if has} for row in MARKS]
WHOLE = compute(SETS, CHANCES, labels=NAMES)


@pytest.mark.parametrize("weights", [None, WEIGHTS])
@pytest.mark.parametrize("average", ["macro", "micro", "weighted"])
def test_beside_scikit_learn(average, weights):
    for scores in (compute(MARKS, CHANCES, weights=weights), compute(MARKS, LOGITS, weights=weights, scale="logit")):
        for name, reference in (("roc_auc", sk.roc_auc_score), ("ap", sk.average_precision_score)):
            found = scores.interval(name, average=average)
            assert found.value == pytest.approx(reference(MARKS, CHANCES, average=average, sample_weight=weights))
            assert found.low < found.value < found.high
        losses = [sk.log_loss(MARKS[:, i], CHANCES[:, i], sample_weight=weights) for i in range(3)]
        sizes = np.average(MARKS, 0, weights) if average == "weighted" else None
        assert scores.score("log_loss", average=average) == pytest.approx(np.average(losses, weights=sizes))


def test_every_form_of_the_truth(saved, tmp_path):
    frame, columns = pd.DataFrame(CHANCES, columns=NAMES), {f"p_{name}": CHANCES[:, i] for i, name in enumerate(NAMES)}
    pd.DataFrame({"actual": ["|".join(each) for each in SETS], **columns}).to_csv(tmp_path / "a.csv", index=False)
    lines = (
        json.dumps({"actual": list(own), **dict(zip(columns, row, strict=True))})
        for own, row in zip(SETS, CHANCES, strict=True)
    )
    total = od.Accumulator(od.ClassScores, labels=NAMES)
    for rows in np.s_[:50, 50:]:
        total.update(MARKS[rows], CHANCES[rows])
    WHOLE.save(tmp_path / "saved.json")
    forms = [
        compute(MARKS, frame),
        compute(MARKS.astype(int).tolist(), dict(zip(NAMES, CHANCES.T, strict=True))),
        compute(sparse.csr_array(MARKS), CHANCES, labels=NAMES),
        compute(pd.DataFrame(MARKS, columns=NAMES), CHANCES),
        compute(pd.DataFrame(MARKS, columns=NAMES)[NAMES[::-1]], frame),
        compute(data=pd.DataFrame({"actual": list(map(list, SETS)), **columns})),
        compute(data=tmp_path / "a.csv", delimiter="|"),
        compute(data=saved("\n".join(lines), "a.jsonl")),
        total.compute(),
        od.load(tmp_path / "saved.json"),
    ]
    assert [form == WHOLE for form in forms] == [True] * len(forms)
    with pytest.raises(od.InputError, match="delimiter"):
        compute(data=tmp_path / "a.csv", scores="p_*", missing="drop")


def test_a_threshold_for_each_label(tmp_path, reported):
    choices = WHOLE.best("f1")
    tried = [[sk.f1_score(MARKS[:, i], CHANCES[:, i] >= t) for t in set(CHANCES[:, i])] for i in range(3)]
    assert [choice.value for choice in choices.values()] == pytest.approx(list(map(max, tried)))
    assert WHOLE.at(choices).score("macro_f1") == pytest.approx(np.mean(list(map(max, tried))))
    assert WHOLE.at(0.5) == od.MultilabelConfusion.compute(MARKS, CHANCES >= 0.5, labels=NAMES)
    WHOLE.save(tmp_path / "saved.json")
    listed = reported("threshold", tmp_path / "saved.json")["thresholds"]
    assert WHOLE.at({each["label"]: each["threshold"] for each in listed}) == WHOLE.at(choices)


def test_options_and_comparisons():
    without = compute([own - {"sky"} for own in SETS], CHANCES[:, ::2], labels=NAMES[::2])
    assert compute(SETS, CHANCES, labels=NAMES, ignore="sky") == without
    grouped = compute(MARKS, CHANCES, by=np.arange(120) // 60, cluster=np.arange(120) // 4)
    assert grouped.groups[1].score("macro_ap") == pytest.approx(sk.average_precision_score(MARKS[60:], CHANCES[60:]))
    assert "Intervals go by subject" in grouped.report().render("html")
    models = od.compare(MARKS, {"blind": CHANCES[::-1], "good": CHANCES}, kind=od.ClassScores)
    assert "good is better than blind: macro ROC AUC" in str(models.report())


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: WHOLE.score("log_loss"), "needs a label or an average"),
        (lambda: WHOLE.score("top_k"), "does not apply"),
        (WHOLE.decide, "a threshold for each"),
        (lambda: compute(np.eye(3), LOGITS[:3], scale="logit"), "softmax"),
        (lambda: compute(MARKS[:, :2], CHANCES), "each of labels"),
        (lambda: compute(MARKS, CHANCES) + compute([0, 1, 2], CHANCES[:3]), "sets of labels in others"),
    ],
)
def test_what_is_refused(call, cause):
    with pytest.raises(od.InputError, match=cause):
        call()


def test_a_large_table_is_neither_copied_nor_widened_and_may_not_change():
    random = np.random.default_rng(1)
    actual, table = random.integers(500, size=20_000), random.random((20_000, 500), np.float32)
    table /= table.sum(axis=1, keepdims=True)
    compute(actual, table).score("top_k")  # loads the kernels
    tracemalloc.start()
    scores = compute(actual, table)
    found = scores.scores("top_k,macro_roc_auc,log_loss,brier,ece")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < table.nbytes / 3
    assert found["top_k"] == sk.top_k_accuracy_score(actual, table, k=5)
    total = od.Accumulator(od.ClassScores)
    total.update(actual, table)
    table[:] = table[::-1]
    assert total.compute().score("log_loss") == found["log_loss"]
    for call in (lambda: scores.score("top_k(k=2)"), scores.decide, scores.to_json):
        with pytest.raises(od.InputError, match="has changed"):
            call()


def test_a_small_table_is_copied():
    table = CHANCES.copy()
    scores = compute(SETS, table, labels=NAMES)
    table[:] = 0
    assert scores == WHOLE


@pytest.mark.parametrize("odd", [0.5, -2.0, np.nan, -np.nan, np.inf, -0.0])
def test_the_kernel_finds_the_extremes(odd, monkeypatch):
    monkeypatch.setattr("offdiag.counting.codes.ROWS_TO_LOAD_KERNELS", 0)
    for table in (np.append(CHANCES, odd), np.append(CHANCES, odd).astype("f4")):
        np.testing.assert_equal(class_scores.extremes(table), (float(table.min()), float(table.max())))


def test_requirements_limit_each_search():
    report = WHOLE.report(best="recall", require="precision>=0.9")
    cuts = {each["label"]: each["threshold"] for each in report.to_dict()["thresholds"]}
    assert report.passed
    assert min(WHOLE.at(cuts).per_class("precision").values()) >= 0.9
    assert not WHOLE.report(best="recall", require="precision.low>=0.999").passed
