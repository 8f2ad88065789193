"""Scores in fewer than 64 bits. A threshold is rounded as they were, so a float32 score of 0.7 reaches 0.7."""

from functools import cache, reduce

import numpy as np

from offdiag.arrays import Array

PRECISIONS = ("float64", "float32", "float16", "bfloat16")

_BITS_OF_BFLOAT = 8


@cache
def precision_of(dtype: object) -> str:
    """The precision of a NumPy, PyTorch or JAX dtype. Integers and bools are exact as float64."""
    name = str(dtype).removeprefix("torch.")
    return name if name in PRECISIONS else "float32" if name.startswith("float8") else "float64"


def rounded(values: Array | float, precision: str) -> Array:
    """The nearest numbers that the precision has, as float64."""
    if precision == "bfloat16":
        fractions, exponents = np.frexp(values)
        return np.asarray(np.ldexp(np.rint(np.ldexp(fractions, _BITS_OF_BFLOAT)), exponents - _BITS_OF_BFLOAT))
    with np.errstate(over="ignore"):
        return np.asarray(values, precision).astype(float, copy=False)


def as_decimals(values: Array, precision: str) -> Array:
    """The shortest decimals that round to the values, which is what they stand for beside those of more bits."""
    if precision == "float64":
        return values
    distinct, places = np.unique(values, return_inverse=True)
    if precision == "bfloat16":
        tries = (np.array([float(f"{x:.{digits}g}") for x in distinct.tolist()]) for digits in range(4, 0, -1))
        decimals = reduce(
            lambda longer, shorter: np.where(rounded(shorter, precision) == distinct, shorter, longer), tries
        )
    else:
        decimals = distinct.astype(precision).astype(str).astype(float)
    return decimals[places].reshape(values.shape)
