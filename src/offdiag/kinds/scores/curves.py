"""The usual curves of a sweep."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np

from offdiag.arrays import Array
from offdiag.errors import InputError, listing
from offdiag.kinds.scores.analysis import Sweep
from offdiag.kinds.scores.search import at_each
from offdiag.metrics.catalogue import catalogue
from offdiag.metrics.request import Request

CurveKind: TypeAlias = Literal["roc", "precision_recall", "det", "gain", "decision"]

_AXES = {
    "roc": ("false_positive_rate", "recall"),
    "precision_recall": ("recall", "precision"),
    "det": ("false_positive_rate", "false_negative_rate"),
    "gain": ("selection_rate", "recall"),
}
_DECISION_THRESHOLDS = np.arange(1, 100) / 100


@dataclass(frozen=True)
class Points:
    """A curve: `y` against `x`, with the threshold of each point."""

    x: Array
    y: Array
    thresholds: Array
    x_name: str
    y_name: str


def kinds_of(sweep: Sweep) -> list[CurveKind]:
    return [kind for kind in get_args(CurveKind) if kind != "decision" or sweep.are_probabilities]


def points(sweep: Sweep, kind: CurveKind, most: int | None = None) -> Points:
    if kind == "decision":
        if not sweep.are_probabilities:
            raise InputError("A decision curve needs scores that are the items' probabilities, from 0 to 1.")
        known = [threshold for threshold in _DECISION_THRESHOLDS.tolist() if sweep.knows(threshold)]
        counts = sweep.curve.counts(np.array([sweep.step(threshold) for threshold in known], int))
        benefits = [catalogue["net_benefit"](counts.at(i), threshold=t) for i, t in enumerate(known)]
        return Points(np.array(known), np.array(benefits), np.array(known), "threshold", "net_benefit")
    if kind not in _AXES:
        raise InputError(f"kind must be one of {listing(get_args(CurveKind))}, not {kind!r}.")
    steps = slice(sweep.offered) if most is None else sweep.spread_steps(most)
    x, y = (at_each(Request.of(name), sweep.curve.counts(steps)) for name in _AXES[kind])
    return Points(x, y, sweep.steps.thresholds[steps].copy(), *_AXES[kind])
