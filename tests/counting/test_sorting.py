"""The radix sort and the NumPy route give one tally."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from kinds.scores.cases import every_matrix, repeatable

import offdiag as od
from offdiag.counting import codes, threads

N = 5000
SCORES = {
    "uniform": lambda r: r.random(N),
    "logits": lambda r: r.normal(0, 5, N),
    "negative": lambda r: -r.random(N),
    "tiny": lambda r: r.integers(-50, 50, N) * 5e-324,
    "huge": lambda r: r.uniform(-1, 1, N) * np.finfo(float).max,
    "every magnitude": lambda r: r.choice([-1, 1], N) * 10 ** r.uniform(-320, 308, N),
    "signed zeros": lambda r: r.choice([-0.0, 0.0, -5e-324, 5e-324], N),
    "minus infinity": lambda r: r.choice([-np.inf, -1.0, 0.5], N),
    "heavy ties": lambda r: r.random(N).round(1),
    "constant": lambda r: np.full(N, 0.3),
    "skewed to 0": lambda r: r.random(N) ** 40,
    "skewed to 1": lambda r: 1 - r.random(N) ** 40,
    "neighbouring floats": lambda r: 1 + r.integers(300, size=N) * np.finfo(float).eps,
    "float32": lambda r: r.normal(size=N).astype(np.float32),
    "integers": lambda r: r.integers(-100, 100, N),
    "strided": lambda r: r.normal(size=3 * N)[::-3],
    "big-endian": lambda r: r.normal(size=N).astype(">f8"),
}


def tally(actual, scores, kernels):
    with pytest.MonkeyPatch.context() as patch:
        for name in ("ROWS_TO_LOAD_KERNELS", "ROWS_TO_USE_KERNELS"):
            patch.setattr(codes, name, 1 if kernels else 1 << 62)
        patch.setattr(threads, "_ROWS_PER_THREAD", 16)
        patch.setenv("OMP_NUM_THREADS", "3")
        sweep = od.ThresholdSweep.compute(actual, scores)
    return np.array([sweep.thresholds, sweep.along("tp"), sweep.along("fp")])


@pytest.mark.parametrize("kind", SCORES)
def test_routes_agree_to_the_bit(kind):
    random = np.random.default_rng(0)
    actual, scores = random.integers(2, size=2 * N)[::2], SCORES[kind](random)
    before = scores.copy()
    assert tally(actual, scores, True).tobytes() == tally(actual, scores, False).tobytes()
    assert (scores == before).all()


@repeatable
@given(st.lists(st.tuples(st.integers(0, 1), st.floats(allow_nan=False, max_value=1e308)), min_size=1, max_size=80))
def test_routes_equal_brute_force(rows):
    actual, scores = map(np.array, zip(*rows, strict=True))
    expected = np.array(list(every_matrix(actual, scores))).T[:3]
    for kernels in (False, True):
        np.testing.assert_array_equal(tally(actual, scores, kernels), expected)
