"""What a score for each class means, which decides how one class's scores compare between items."""

import numpy as np

from offdiag.arrays import Array
from offdiag.errors import InputError
from offdiag.options import ScoreScale
from offdiag.sources.bins import Bins
from offdiag.sources.source import Origin

SCALE = "scale"
"""What an origin guessed the scores to be, where no scale was given."""
SUM_TOLERANCE = 0.02


def check_scale(scale: ScoreScale | None, scores: Array) -> None:
    """`scores` is (classes, items)."""
    if scale == "probability" and Bins.strays(scores).any():
        raise InputError(
            f"The scores run from {scores.min():.4g} to {scores.max():.4g}, so they are no probabilities. "
            "For logits, pass scale='logit' (--scale logit)."
        )
    if scale == "logit" and np.isinf(scores.max(axis=0, initial=-np.inf)).any():
        raise InputError("Some items have a logit of minus infinity for every class, which gives no probabilities.")


def guessed_scale(scores: Array) -> str:
    """Percentages and the logarithms of probabilities rank the items as the probabilities do."""
    if (scores.min() >= 0 and scores.max() <= 1) or not Bins.strays(scores).any():
        return "probabilities"
    if scores.min() >= 0 and abs(scores.sum(axis=0) / 100 - 1).max() <= SUM_TOLERANCE:
        return "percentages"
    is_log = scores.max() <= SUM_TOLERANCE and abs(np.exp(scores).sum(axis=0) - 1).max() <= SUM_TOLERANCE
    return "logarithms" if is_log else "unknown"


def comparable(scores: Array, scale: ScoreScale | None, origin: Origin) -> Array:
    """Scores that rank the items for each class. A logit does not, since each item's have a level of their own."""
    guesses = origin.guesses.get(SCALE, frozenset())
    if scale is None and (len(guesses) > 1 or "unknown" in guesses):
        raise InputError(
            "The scores are no probabilities, and what they are decides how they rank the items. "
            f"{'These were saved without a scale: count them again, and pass' if origin.totals else 'Pass'} "
            "scale='logit' (--scale logit) if a softmax makes them probabilities, or scale='raw' (--scale raw) to "
            "take each column as it is."
        )
    return _log_odds(scores) if scale == "logit" else scores


def softmax(logits: Array) -> Array:
    odds = np.exp(logits - logits.max(axis=0))
    return np.asarray(odds / np.sort(odds, axis=0).sum(axis=0))  # in one order, so that equal probabilities tie


def _log_odds(logits: Array) -> Array:
    """Log odds rank as the softmax does, but do not round to 1 and tie where a model is very sure."""
    ordered = np.sort(logits, axis=0)
    with np.errstate(all="ignore"):
        odds, total = np.exp(logits - ordered[-1]), np.exp(ordered - ordered[-1]).sum(axis=0)
        of_leader = ordered[-1] - ordered[-2] - np.log(np.exp(ordered[:-1] - ordered[-2]).sum(axis=0))
        found = np.where(logits == ordered[-1], of_leader, logits - ordered[-1] - np.log(total - odds))
    largest = np.finfo(float).max
    return np.asarray(np.nan_to_num(found, nan=largest, posinf=largest, neginf=-np.inf))
