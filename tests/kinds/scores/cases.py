"""Small scored samples, and brute-force answers for them."""

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st

repeatable = settings(derandomize=True, deadline=None, max_examples=40)


@st.composite
def samples(draw):
    """Actual classes, tied scores and perhaps weights, with two or more items of each class."""
    actual = [0, 1, 0, 1, *draw(st.lists(st.integers(0, 1), max_size=16))]

    def column(values):
        return st.lists(values, min_size=len(actual), max_size=len(actual)).map(np.array)

    scores = draw(column(st.integers(-4, 8))) / 8
    return np.array(actual), scores, draw(st.none() | column(st.sampled_from([0.25, 0.5, 1.0, 3.0])))


def simulated(n, seed=0, distance=1.0, prevalence=0.4):
    random = np.random.default_rng(seed)
    actual = (random.random(n) < prevalence).astype(int)
    return actual, random.normal(distance * actual)


def every_matrix(actual, scores, weights=None):
    """(threshold, TP, FP, FN, TN) from flagging nothing to flagging all."""
    mass = np.ones(len(actual)) if weights is None else weights
    for threshold in [np.inf, *sorted(set(scores.tolist()), reverse=True)]:
        flagged = scores >= threshold
        yield threshold, *(mass[(actual == a) & (flagged == p)].sum() for a, p in ((1, 1), (0, 1), (1, 0), (0, 0)))


def wins(actual, scores):
    """(positives, negatives): 1 where the positive item scores higher, and a half for a tie."""
    return (np.sign(scores[actual == 1][:, None] - scores[actual == 0]) + 1) / 2
