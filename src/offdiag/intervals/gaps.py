"""How far groups lie apart, and the fairness measures that are such gaps."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from offdiag.arrays import Array, largest
from offdiag.errors import plural
from offdiag.intervals.analysis import Analysis
from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.metrics.metric import Metric
from offdiag.metrics.request import Request

_CANDIDATES = 200  # the groups at each end that could set an end of the gap's interval

FAIRNESS = {
    "demographic_parity": ("selection_rate",),
    "equal_opportunity": ("recall",),
    "equalised_odds": ("recall", "false_positive_rate"),
}


@dataclass(frozen=True, repr=False)
class Gap(Estimate):
    """The difference between the groups with the `highest` and the `lowest` value."""

    highest: Any = None
    lowest: Any = None


def worst_first(metric: Metric, estimates: Sequence[Estimate], *, reverse: bool = False) -> list[int]:
    """Positions from the worst value to the best, or the `reverse`; undefined ones last either way."""
    values = np.array([estimate.value for estimate in estimates])
    if metric.best is not None and metric.bounds[0] < metric.best < metric.bounds[1]:
        values = -abs(values - metric.best)
    return list(np.argsort(-values if metric.lower_is_better != reverse else values, kind="stable").tolist())


def gap(
    subject: Analysis,
    request: Request,
    confidence: Confidence | None,
    family: int = 1,
    estimates: Sequence[Estimate] | None = None,
) -> Gap:
    """The largest gap. Its interval holds for all pairs of groups at once, since the widest pair was picked.

    `family` counts the gaps that must hold together; `estimates` are the groups', if already at hand.
    """
    estimates = estimates or subject.per_group([request], confidence)[0]
    stretch = 1.0
    defined = sum(not math.isnan(estimate.value) for estimate in estimates)
    pairs = defined * (defined - 1) // 2 * family
    if confidence and pairs > 1:
        strict = confidence.for_family(pairs)
        if any(estimate.method in ("wilson", "exact") for estimate in estimates):
            (estimates,) = subject.per_group([request], strict)
        else:  # resampling cannot reach so far into the tails
            stretch = strict.z / confidence.z
    found = _gap_between(subject.counted.group_names, estimates, request.metric, stretch)
    if confidence and math.isnan(found.low) and not math.isnan(found.value):
        lacking = sum(math.isnan(e.low) and not math.isnan(e.value) for e in estimates)
        reason = f"has no interval, for lack of one in {plural(lacking, 'group')}"
        return replace(found, reason=f"{found.reason}, and {reason}" if found.reason else reason)
    return found


def _gap_between(names: Sequence[Any], estimates: Sequence[Estimate], metric: Metric, stretch: float) -> Gap:
    values, lows, highs = np.array([(e.value, e.low, e.high) for e in estimates]).reshape(-1, 3).T
    defined = np.flatnonzero(~np.isnan(values))
    if len(defined) < 2:
        return Gap(math.nan, reason="it is defined in fewer than two groups")
    left_out = len(values) - len(defined)
    reason = f"leaves out {left_out:,} of the groups, where it is undefined" if left_out else None
    order = defined[np.argsort(values[defined], kind="stable")]
    found = Gap(float(values[order[-1]] - values[order[0]]), reason=reason)
    found = replace(found, highest=names[order[-1]], lowest=names[order[0]])
    if np.isnan(lows[defined]).any():
        return found
    values, lows, highs = values[defined], lows[defined], highs[defined]
    below = np.minimum((values - lows) * stretch, values - metric.bounds[0])
    above = np.minimum((highs - values) * stretch, metric.bounds[1] - values)
    low = _widest(values, -below, above, sign=-1)
    high = min(_widest(values, above, -below, sign=1), metric.bounds[1] - metric.bounds[0])
    return replace(found, low=max(0.0, low), high=high, method="mover")


def _widest(values: Array, top_margin: Array, bottom_margin: Array, sign: int) -> float:
    """The largest end of a difference's interval, by Zou and Donner's recovery of variances."""
    top = largest(values + top_margin, _CANDIDATES)[:, None]
    bottom = largest(-(values + bottom_margin), _CANDIDATES)
    ends = values[top] - values[bottom] + sign * np.hypot(top_margin[top], bottom_margin[bottom])
    return float(ends[top != bottom].max())


def fairness(subject: Analysis, label: Any, confidence: Confidence | None) -> dict[str, Gap]:
    found = {}
    for name, metrics in FAIRNESS.items():
        gaps = [gap(subject, Request.of(metric, label), confidence, len(metrics)) for metric in metrics]
        widest = max(gaps, key=lambda g: math.inf if math.isnan(g.value) else g.value)
        low, high = np.max([(g.low, g.high) for g in gaps], axis=0).tolist()
        found[name] = replace(widest, low=low, high=high)
    return found
