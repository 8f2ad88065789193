"""How far groups lie apart, and the fairness measures that are such gaps."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from offdiag.arrays import Array, largest
from offdiag.errors import plural
from offdiag.intervals.analysis import Analysis
from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.intervals.picked import margins_for_all
from offdiag.metrics.catalogue import catalogue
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


def gap(
    analysis: Analysis,
    request: Request,
    confidence: Confidence | None,
    family: int = 1,
    estimates: Sequence[Estimate] | None = None,
) -> Gap:
    """The largest gap. Its interval holds for all pairs of groups at once, since the widest pair was picked.

    `family` counts the gaps that must hold together; `estimates` are the groups', if already at hand.
    """
    estimates = estimates or analysis.per_group([request], confidence)[0]
    found = _gap_between(analysis.counted.group_names, estimates, request.metric, confidence, family)
    if confidence and math.isnan(found.low) and not math.isnan(found.value):
        lacking = sum(math.isnan(e.low) and not math.isnan(e.value) for e in estimates)
        reason = f"has no interval, for lack of one in {plural(lacking, 'group')}"
        return replace(found, reason=f"{found.reason}, and {reason}" if found.reason else reason)
    return found


@np.errstate(invalid="ignore")  # a loss may be infinite
def _gap_between(
    names: Sequence[Any], estimates: Sequence[Estimate], metric: Metric, confidence: Confidence | None, family: int
) -> Gap:
    values, lows = np.array([(e.value, e.low) for e in estimates]).reshape(-1, 2).T
    defined = np.flatnonzero(~np.isnan(values))
    if len(defined) < 2:
        return Gap(math.nan, reason="it is defined in fewer than two groups")
    left_out = len(values) - len(defined)
    reason = f"leaves out {left_out:,} of the groups, where it is undefined" if left_out else None
    order = defined[np.argsort(values[defined], kind="stable")]
    found = Gap(float(values[order[-1]] - values[order[0]]), reason=reason)
    found = replace(found, highest=names[order[-1]], lowest=names[order[0]])
    if confidence is None or np.isnan(lows[defined]).any():
        return found
    values, pairs = values[defined], math.comb(len(defined), 2) * family
    below, above = margins_for_all([estimates[place] for place in defined.tolist()], metric, confidence, pairs)
    low = _widest(values, -below, above, sign=-1)
    high = min(_widest(values, above, -below, sign=1), metric.bounds[1] - metric.bounds[0])
    return replace(found, low=max(0.0, low), high=high, method="mover")


def _widest(values: Array, top_margin: Array, bottom_margin: Array, sign: int) -> float:
    """The largest end of a difference's interval, by Zou and Donner's recovery of variances."""
    top = largest(values + top_margin, _CANDIDATES)[:, None]
    bottom = largest(-(values + bottom_margin), _CANDIDATES)
    ends = values[top] - values[bottom] + sign * np.hypot(top_margin[top], bottom_margin[bottom])
    return float(ends[top != bottom].max())


def fairness(analysis: Analysis, label: Any, confidence: Confidence | None) -> dict[str, Gap]:
    return {name: fairness_gap(analysis, name, Request.of("recall", label), confidence) for name in FAIRNESS}


def fairness_gap(analysis: Analysis, name: str, like: Request, confidence: Confidence | None) -> Gap:
    """`like` is a request for the class that it is about."""
    requests = [replace(like, metric=catalogue[metric]) for metric in FAIRNESS[name]]
    gaps = [gap(analysis, request, confidence, len(requests)) for request in requests]
    widest = max(gaps, key=lambda g: math.inf if math.isnan(g.value) else g.value)
    low, high = np.max([(g.low, g.high) for g in gaps], axis=0).tolist()
    return replace(widest, low=low, high=high)


class Summary(NamedTuple):
    """The mean of the groups' values, and their sample standard deviation. `groups` counts those that have one."""

    mean: float
    standard_deviation: float
    groups: int


@np.errstate(invalid="ignore")
def summary_of(estimates: Sequence[Estimate]) -> Summary:
    values = np.array([estimate.value for estimate in estimates])
    values = values[~np.isnan(values)]
    mean = float(values.mean()) if len(values) else math.nan
    return Summary(mean, float(values.std(ddof=1)) if len(values) > 1 else math.nan, len(values))
