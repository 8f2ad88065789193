"""Matching score columns to classes, and deciding by them."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import offdiag as od

ACTUAL = list("abca")
SCORES = {"c": [0.1, 0.3, 0.7, 0.1], "a": [0.7, 0.2, 0.1, 0.4], "b": [0.2, 0.5, 0.2, 0.5]}
PREFIXED = {"truth": ACTUAL} | {f"p_{label}": column for label, column in SCORES.items()}
ARRAY = np.array(list(SCORES.values())).T


@pytest.mark.parametrize(
    "given",
    [
        {"actual": ACTUAL, "scores": SCORES},
        {"actual": ACTUAL, "scores": SCORES, "labels": list("bac")},
        {"actual": ACTUAL, "scores": pd.DataFrame(SCORES)},
        {"actual": ACTUAL, "scores": pl.DataFrame(SCORES)},
        {"actual": ACTUAL, "scores": ARRAY, "labels": list(SCORES)},
        {"data": PREFIXED, "scores": "p_*"},
        {"data": pd.DataFrame(PREFIXED)},
    ],
)
def test_columns_are_matched_by_name(given):
    found = od.ClassScores.compute(**given)
    assert found.decisions() == list("abcb")
    assert found.score("top_k_accuracy", k=1) == found.decide().accuracy == 0.75
    assert found.score("roc_auc", label="b") == found.sweep("b").score("roc_auc") == pytest.approx(5 / 6)


def test_bare_columns_are_never_guessed():
    for actual in (ACTUAL, [1, 2, 3, 1]):
        with pytest.raises(ValueError, match="Name the columns in order with labels="):
            od.ClassScores.compute(actual, ARRAY)


def test_a_tie_for_the_last_place_is_shared():
    assert od.ClassScores.compute([0, 3], np.ones((2, 4))).score("top_k_accuracy", k=3) == 0.75


def test_a_class_without_items_is_left_out_and_named():
    found = od.ClassScores.compute(list("abba"), SCORES).interval("hand_till_auc")
    assert "leaves out class 'c'" in found.reason
    assert found.value == pytest.approx((1 + 0.5) / 2)


def test_decisions_of_least_expected_cost():
    random = np.random.default_rng(0)
    scores, prices = random.dirichlet(np.ones(3), 200), np.array([[0, 1, 2, 0.9], [5, 0, 1, 0.9], [9, 3, 0, 0.9]])
    actual, actions = random.integers(3, size=200), [0, 1, 2, "refer"]
    table, best = pd.DataFrame(prices, columns=actions).iloc[::-1, ::-1], (scores @ prices).argmin(axis=1)
    found = od.ClassScores.compute(actual, scores)
    assert found.decisions(table) == [actions[place] for place in best]
    assert "refer" in found.decisions(table)
    assert found.decide(table).cost(table).total == pytest.approx(prices[actual, best].sum())


def test_expected_costs_need_probabilities_and_every_cost():
    with pytest.raises(ValueError, match=r"[Pp]robabilities"):
        od.ClassScores.compute([0, 1], [[2, 1], [0, 3]]).decide({(0, 1): 1, (1, 0): 1})
    with pytest.raises(ValueError, match=r"no cost for .* \(1, 0\)"):
        od.ClassScores.compute([0, 1], [[1, 0], [0, 1]]).decide({(0, 1): 1})
