"""What is picked by looking is judged as picked: of many equal classes or groups, one always looks the worst."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.errors import InputError
from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.metrics.metric import Metric


@dataclass(frozen=True, repr=False)
class Weakest(Estimate):
    """The class or group with the worst value, by its `name`. Its interval allows for the picking.

    `stands_out` says whether it is worse than the mean of the others by more than chance explains.
    """

    name: Any = None
    stands_out: bool = False


def worst_first(metric: Metric, estimates: Sequence[Estimate], *, reverse: bool = False) -> list[int]:
    """Positions from the worst value to the best, or the `reverse`; undefined ones last either way."""
    values = np.array([estimate.value for estimate in estimates])
    if metric.best is not None and metric.bounds[0] < metric.best < metric.bounds[1]:
        values = -abs(values - metric.best)
    return list(np.argsort(-values if metric.lower_is_better != reverse else values, kind="stable").tolist())


def as_picked(found: Estimate, metric: Metric, confidence: Confidence, family: int) -> Estimate:
    """With an interval that holds whichever of a family was picked."""
    if math.isnan(found.low):
        return found
    below, above = (float(margin[0]) for margin in margins_for_all([found], metric, confidence, family))
    return replace(found, low=found.value - below, high=found.value + above, method=f"{found.method}, Bonferroni")


def weakest_of(names: Sequence[Any], estimates: Sequence[Estimate], metric: Metric, confidence: Confidence) -> Weakest:
    if metric.best is None:
        raise InputError(f"{metric.name} has no better or worse, so nothing is weakest by it.")
    defined = [place for place, estimate in enumerate(estimates) if not math.isnan(estimate.value)]
    if not defined:
        return Weakest(math.nan, reason="it is undefined everywhere")
    worst = worst_first(metric, estimates)[0]
    found = estimates[worst]
    if math.isnan(found.low):
        return Weakest(**vars(found), name=names[worst])
    found = as_picked(found, metric, confidence, len(defined))
    others = [estimates[place] for place in defined if place != worst and not math.isnan(estimates[place].low)]
    if not others:
        return Weakest(**vars(found), name=names[worst])
    distance = float(np.mean([each.value for each in others])) - found.value
    theirs = margins_for_all(others, metric, confidence, len(defined))[int(distance < 0)]
    margin = math.hypot(
        found.high - found.value if distance > 0 else found.value - found.low,
        float(np.linalg.norm(theirs)) / len(others),
    )
    return Weakest(**vars(found), name=names[worst], stands_out=abs(distance) > margin)


@np.errstate(all="ignore")
def margins_for_all(
    estimates: Sequence[Estimate], metric: Metric, confidence: Confidence, family: int
) -> tuple[Array, Array]:
    """How far below and above its value each interval must reach for `family` of them to hold at once.

    Wilson's interval is too short far out in the tails. So each end is taken for that of a share, whose size
    follows from it, and gets the likelihood-ratio limit of that share at Bonferroni's level.
    """
    values, lows, highs = np.array([(e.value, e.low, e.high) for e in estimates]).reshape(-1, 3).T
    if family <= 1:
        return values - lows, highs - values
    (floor, top), stretch = metric.bounds, confidence.for_family(family).z / confidence.z
    if not math.isfinite(span := top - floor):
        return np.minimum((values - lows) * stretch, values - floor), np.minimum(
            (highs - values) * stretch, top - values
        )
    share = np.concatenate([values - floor, top - values]) / span
    end = np.concatenate([lows - floor, top - highs]) / span
    at_end = (share - end) ** 2 / (2 * end * (1 - end))
    # A posterior's percentiles lie near the likelihood-ratio limits. Taken for Wilson's, they overstate a small size.
    is_posterior = np.tile([e.method == "dirichlet" for e in estimates], 2)
    allowed = stretch**2 * np.where(is_posterior, np.fmax(at_end, _divergence(share, end)), at_end)
    inner, outer = end, np.maximum(share - 2 * stretch**2 * (share - end), 0)
    for _ in range(24):
        middle = (inner + outer) / 2
        is_inside = _divergence(share, middle) < allowed
        inner, outer = np.where(is_inside, middle, inner), np.where(is_inside, outer, middle)
    below, above = np.where(share > end, (share - outer) * span, 0).reshape(2, -1)
    return below, above


def _divergence(share: Array, other: Array) -> Array:
    """Kullback and Leibler's."""
    rest = np.nan_to_num((1 - share) * np.log((1 - share) / (1 - other)))
    return np.asarray(share * np.log(share / other) + rest)
