"""Whether a value drifts over periods, or over groups that are numbers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from offdiag.arrays import Array
from offdiag.errors import InputError
from offdiag.intervals.analysis import Analysis
from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.labels.counted import EVERY, Counted
from offdiag.labels.periods import places_of
from offdiag.metrics.request import Request

_ENOUGH_PERIODS = 12


@dataclass(frozen=True, repr=False)
class Trend(Estimate):
    """The change from one period to the next, by a straight line. That runs from `start` to `end`, which are
    kept within the values that were seen.
    """

    p_value: float = math.nan
    start: float = math.nan
    end: float = math.nan


def group_places(counted: Counted) -> Array | None:
    return places_of(counted.group_names, counted.facts.get(EVERY)) if counted.group_names else None


def trend(
    analysis: Analysis, request: Request, confidence: Confidence, estimates: Sequence[Estimate] | None = None
) -> Trend:
    """`estimates` are the groups' with their intervals, if they are at hand."""
    if (places := group_places(analysis.counted)) is None:
        raise InputError("A trend takes groups in an order: one column of numbers, or of times with every= (--every).")
    if request.metric.uses_size:
        raise InputError(f"{request.name} grows with the number of items, so its trend would be theirs. Take a rate.")
    estimates = estimates or analysis.per_group([request], confidence)[0]
    values, lows, highs = np.array([(each.value, each.low, each.high) for each in estimates]).T
    counted = analysis.counted
    sizes = counted.group_sizes().astype(float)
    worth = sizes / np.maximum(
        np.bincount(counted.tally.keys["group"].codes, counted.tally.mass_squared, len(sizes)), 1e-300
    )
    wholes = np.array(
        [size if each.denominator is None else each.denominator for each, size in zip(estimates, sizes, strict=True)]
    )
    return fitted_trend(places, values, wholes * worth, ((highs - lows) / (2 * confidence.z)) ** 2, confidence)


def fitted_trend(places: Array, values: Array, sizes: Array, variances: Array, confidence: Confidence) -> Trend:
    """Least squares, weighted by the periods' sizes.

    The error is that of the periods' scatter around the line, so it allows for whatever makes whole periods differ.
    Of few periods it is the sampling error, unless they scatter more.
    """
    from scipy.special import chdtrc, stdtr

    kept = np.isfinite(values) & (sizes > 0)
    if (count := int(kept.sum())) < 3:
        return Trend(math.nan, reason="it takes three periods in which the metric has a value")
    places, values, sizes, variances = (each[kept] for each in (places, values, sizes, variances))
    x, mean = places - np.average(places, weights=sizes), np.average(values, weights=sizes)
    slope = float(sizes * x @ (values - mean) / (sizes @ x**2))
    scatter, freedom = float(sizes @ (values - mean - slope * x) ** 2 / (count - 2)), float(count - 2)
    sampling = float(np.mean(sizes * variances))
    if count < _ENOUGH_PERIODS and sampling > 0 and chdtrc(freedom, freedom * scatter / sampling) > 0.05:
        scatter, freedom = sampling, math.inf
    error = math.sqrt(scatter / (sizes @ x**2))
    is_flat = np.ptp(values) <= 1e-12 * abs(values).max()
    p_value = 1.0 if is_flat else float(2 * stdtr(min(freedom, 1e9), -abs(slope) / max(error, 1e-300)))
    margin, reason = error * float(confidence.t(freedom)), None
    if count < len(kept):
        reason = f"leaves out {len(kept) - count:,} of the periods, where it has no value"
    start, end = (float(np.clip(mean + slope * each, values.min(), values.max())) for each in (x.min(), x.max()))
    return Trend(slope, slope - margin, slope + margin, "least squares", reason, p_value=p_value, start=start, end=end)
