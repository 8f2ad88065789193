"""What the kinds that read scores share."""

from dataclasses import replace
from typing import Any, cast, get_args

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.keys import Key
from offdiag.counting.tally import Tally
from offdiag.counting.values import Scores
from offdiag.errors import InputError, listing
from offdiag.labels.classes import Classes, refuse_mixed
from offdiag.labels.counted import Counted
from offdiag.labels.ledger import Ledger
from offdiag.options import ScoreScale
from offdiag.sources.bins import ROUNDING, Bins

WRITTEN_AS = "notation"
"""The fact that probabilities are written as "percentages" or "logarithms"."""


def as_probabilities(scores: Array, written_as: str | None) -> Array:
    scores = scores.astype(float)
    return scores / 100 if written_as == "percentages" else np.exp(scores) if written_as == "logarithms" else scores


def refuse_unusable_scores(ledger: Ledger, bins: Bins | None = None) -> None:
    for role, scores in ((role, each) for role, each in ledger.tally.values.items() if isinstance(each, Scores)):
        refuse_huge_integers(scores.numbers)
        if scores.largest < np.inf:
            continue
        if bins and bins.for_probabilities:
            raise InputError(
                f"{ledger.name(role)} has values outside 0 to 1, which a number of bins does not cover. Leave out "
                "bins= (--bins), or list edges that span the scores, as in bins=[-4, -2, 0, 2, 4] (--bins -4,-2,0,2,4)."
            )
        raise InputError(
            f"{ledger.name(role)} holds infinity, above which no threshold lies. Replace it with a large number."
        )


def refuse_huge_integers(scores: Array) -> None:
    if scores.dtype.kind in "iu" and max(int(scores.max(initial=0)), -int(scores.min(initial=0))) > 2**53:
        raise InputError("Whole-number scores beyond 2^53 cannot be told apart as floats. Subtract their minimum.")


def checked_scale(scale: Any) -> ScoreScale | None:
    if scale not in (None, *get_args(ScoreScale)):
        raise InputError(f"scale must be one of {listing(get_args(ScoreScale))}, not {scale!r}.")
    return cast(ScoreScale | None, scale)


def are_probabilities(scores: Scores) -> bool:
    low, high = scores.extremes
    return high <= 1 + ROUNDING and (low >= -ROUNDING or (low == -np.inf and not Bins.strays(scores.numbers).any()))


def no_probabilities(low: float, high: float) -> InputError:
    other = (
        "logarithms, pass their exp" if high <= 0 else "percentages, divide by 100" if 0 <= low < high <= 100 else ""
    )
    return InputError(
        f"The scores run from {low:.4g} to {high:.4g}, so they are no probabilities. "
        f"{f'For {other}. ' if other else ''}For logits, read the rows with scale='logit' (--scale logit)."
    )


def checked_threshold(threshold: Any) -> float:
    if not isinstance(threshold, int | float | np.number) or np.isnan(threshold):
        raise InputError(f"The threshold must be a number, not {threshold!r}.")
    return float(threshold)


def on_two_sides(counted: Counted) -> Counted:
    """The positive class against all the others."""
    sides = counted.classes.two_sides()
    if sides.labels == counted.classes.labels:
        return replace(counted, classes=sides)
    (rest,) = (label for label in sides.labels if label != sides.positive)
    return counted.relabelled([label if label == sides.positive else rest for label in counted.classes.labels], sides)


def refuse_without_positive(classes: Classes) -> None:
    """For some batches' classes, unless a later batch could still bring or imply the positive one."""
    if classes.awaited is None:
        if not classes.may_come_to_imply_a_positive:
            classes.two_sides()
    elif classes.declared:
        Classes.of(classes.labels, classes.declared, classes.awaited)
    else:
        refuse_mixed([*classes.labels, classes.awaited])


def at_threshold(counted: Counted, cut: float, threshold: float) -> Counted:
    """The matrix in which a score from `cut` up predicts the positive class. `threshold` is what to call that."""
    tally, classes = counted.tally, counted.classes
    flagged = (tally.values["score"].numbers >= np.float64(cut)) == (classes.positive == classes.labels[1])
    keys = {"actual": tally.keys["actual"], "predicted": Key(flagged.view(np.uint8), classes.levels)}
    others = {role: values for role, values in tally.values.items() if role != "score"}
    return noting_threshold(counted.derived(Tally(keys, *tally.amounts, values=others), classes), threshold)


def noting_threshold(matrix: Counted, threshold: float) -> Counted:
    origin = matrix.origin.noting(
        f"Predicted positive means a score of {str(float(threshold)).removesuffix('.0')} or more."
    )
    return replace(matrix, origin=replace(origin, threshold=float(threshold), totals=()))
