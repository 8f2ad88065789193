"""The losses of probabilities, beside scikit-learn and under its own tests."""

import inspect

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.tests import test_classification as their_tests
from sklearn_api.differential import ALPHABETS, COLUMNS, agree, examples

import offdiag.sklearn as ours

NAMES = ["log_loss", "brier_score_loss", "d2_log_loss_score", "d2_brier_score"]


@pytest.mark.parametrize("name", NAMES)
@examples
@given(st.integers(0, 10**6), st.sampled_from(ALPHABETS), st.sampled_from(COLUMNS), st.integers(1, 4), st.booleans())
def test_beside_scikit_learn(name, seed, alphabet, column, width, weighted):
    random = np.random.default_rng(seed)
    actual = [alphabet[: max(width, 2)][i % len(alphabet)] for i in [0, 1, *random.integers(max(width, 2), size=10)]]
    chances = random.dirichlet([0.3] * max(width, 2), 12)
    chances[0] = np.eye(max(width, 2))[1]
    options = {"sample_weight": random.random(12)} if weighted else {}
    agree(name, column(actual), chances[:, 1] if width == 1 else chances, **options)


THEIRS = [
    test
    for name, test in vars(their_tests).items()
    if name.startswith(("test_log_loss", "test_brier", "test_d2")) and not inspect.signature(test).parameters
]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("test", THEIRS, ids=lambda test: test.__name__)
def test_their_own(test, monkeypatch):
    for name in NAMES:
        monkeypatch.setattr(their_tests, name, getattr(ours, name))
    test()
