"""Checks on weights, counts and scores."""

from collections.abc import Callable

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.tally import MOST_ITEMS
from offdiag.errors import InputError, plural

# Products of four totals have to fit a float.
LIGHTEST, HEAVIEST = 1e-60, 1e60

WEIGHT_RULE = "negative, missing or not finite", "They must be numbers from 0 up; fix or remove those rows."
COUNT_RULE = (
    "negative, missing or not whole",
    f"Counts are whole numbers from 0 to {MOST_ITEMS:,}; for weights use --weight (weights= in Python).",
)
SCORE_RULE = "missing or not a number", "Every row needs a number there; fix or remove those rows."


def bad_amounts(subject: str, count: int, where: str, rule: tuple[str, str]) -> InputError:
    problem, fix = rule
    return InputError(f"{subject}: {plural(count, 'value is', 'values are')} {problem}, first at {where}. {fix}")


def _refuse(bad: Array, subject: str, where: Callable[[int], str], rule: tuple[str, str]) -> None:
    if bad.any():
        raise bad_amounts(subject, int(bad.sum()), where(int(bad.argmax())), rule)


def checked_weights(values: Array, subject: str, where: Callable[[int], str]) -> Array:
    weights = values.astype(float, copy=False)
    heaviest = weights.max(initial=0)
    if not (weights.min(initial=0) >= 0 and heaviest < np.inf):
        _refuse(~(np.isfinite(weights) & (weights >= 0)), subject, where, WEIGHT_RULE)
    check_weight_scale(heaviest, subject)
    return weights


def check_weight_scale(heaviest: float, subject: str) -> None:
    if heaviest and not LIGHTEST <= heaviest <= HEAVIEST:
        raise InputError(
            f"{subject}: the largest is {heaviest:g}, and must be from {LIGHTEST:g} to {HEAVIEST:g}. "
            "Multiply them all by one number, which changes no rate."
        )


def checked_counts(values: Array, subject: str, where: Callable[[int], str]) -> Array:
    with np.errstate(invalid="ignore"):
        counts = values.astype(np.int64)
    _refuse((counts != values) | (counts < 0), subject, where, COUNT_RULE)
    return counts


def checked_scores(values: Array, subject: str, where: Callable[[int], str]) -> Array:
    if values.dtype.kind == "f" and np.isnan(values.min(initial=0)):
        _refuse(np.isnan(values), subject, where, SCORE_RULE)
    return values
