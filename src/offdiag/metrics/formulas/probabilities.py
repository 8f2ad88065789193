"""Probabilities."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.precision import rounded
from offdiag.errors import InputError, plural
from offdiag.metrics.forecasts import Events, Forecasts
from offdiag.metrics.logistic import fitted_line
from offdiag.metrics.metric import OfItems, metric

_SURELY_OFF = 1.5  # the standard errors by which a bin's gap may overstate the true one
_OPTIMISM = 1.5  # an isotonic fit gains one to two variances a step from noise (Meyer and Woodroofe 2000)


def _ruled_out(f: Forecasts, cells: Array) -> str | None:
    rows = int(f.cells.items[cells & (f.cells.mass > 0)].sum())
    return f"{plural(rows, 'row has', 'rows have')} the probability 0 for what is true" if rows else None


@metric(bounds=(0, math.inf), best=0, aliases=("cross_entropy_loss", "logloss", "nll"), label="log loss")
def log_loss(f: Forecasts) -> OfItems:
    """How surprised the model is by the truth, on average. It is infinite if the truth was ever ruled out.

    Formula: mean of -ln(the probability of the actual class)
    Source: Good (1952), Journal of the Royal Statistical Society B 14.
    """
    losses, mass, reason = f.log_losses(), f.cells.mass, None
    if losses.max(initial=0) == math.inf:
        reason, losses = _ruled_out(f, np.isinf(losses)), np.where(mass > 0, losses, 0)
    # Among n items, one has an outcome that was given the chance 1/n.
    return OfItems(losses, mass, unseen=math.log(f.cells.item_count + 2), reason=reason and f"infinite, since {reason}")


@metric(bounds=(0, 2), best=0, aliases=("brier_score", "brier_score_loss"), label="Brier score")
def brier(f: Forecasts) -> OfItems:
    """The mean squared error of the probabilities. It is miscalibration - discrimination + uncertainty.

    With two classes it is that of one, up to 1. With more it is summed over the classes, up to 2.

    Formula: mean of (probability - outcome)^2
    Source: Brier (1950), Monthly Weather Review 78.
    """
    return OfItems(f.squared_errors(), f.cells.mass)


def _above_isotonic(e: Events, errors: Array) -> OfItems:
    fit, steps = e.isotonic, e.isotonic_steps
    noise = _OPTIMISM * float(np.nansum(e.variances(steps, fit.shares) / fit.mass) / fit.mass.sum())
    noise += 1 / (fit.mass.sum() * e.cells.size_per_count)  # and it spares an error by where it puts its steps
    return OfItems(errors - np.square(e.happened - fit.shares[steps]), e.cells.mass, lambda effect: effect * noise)


def _base_rate(e: Events) -> Any:
    return e.cells.mass[e.happened].sum() / e.cells.mass.sum()


def _errors_of_base_rate(e: Events) -> Array:
    return np.asarray(np.square(e.happened - _base_rate(e)))


@metric(bounds=(0, 2), best=0, aliases=("miscalibration",), label="miscalibration")
def brier_miscalibration(f: Forecasts) -> OfItems:
    """The part of the Brier score that recalibrating the probabilities would remove.

    Formula: Brier score - that of the isotonic fit of the outcomes to the probabilities
    Source: Dimitriadis, Gneiting and Jordan (2021), PNAS 118.
    """
    return f.summed(lambda e: _above_isotonic(e, e.squared_errors()))


@metric(bounds=(0, 1), best=1, aliases=("discrimination",), label="discrimination")
def brier_discrimination(f: Forecasts) -> OfItems:
    """How much lower the Brier score would be, once recalibrated, than that of always giving the base rate.

    Formula: uncertainty - the Brier score of the isotonic fit
    Source: Dimitriadis, Gneiting and Jordan (2021), PNAS 118.
    """
    return replace(f.summed(lambda e: _above_isotonic(e, _errors_of_base_rate(e))), follows_the_classes=True)


@metric(bounds=(0, 1), best=None, aliases=("uncertainty",), label="uncertainty")
def brier_uncertainty(f: Forecasts) -> OfItems:
    """The Brier score of always giving the base rate.

    Formula: prevalence * (1 - prevalence)
    Source: Murphy (1973), Journal of Applied Meteorology 12.
    """

    def of_class(e: Events) -> OfItems:
        # At a base rate of a half no item pulls it, and yet the true rate may lie two standard errors from there.
        rate, size = _base_rate(e), e.cells.mass.sum() * e.cells.size_per_count
        curvature = float(4 * rate * (1 - rate) / size)
        return OfItems(_errors_of_base_rate(e), e.cells.mass, lambda effect: effect * curvature, abs(1 - 2 * rate))

    return replace(f.summed(of_class), follows_the_classes=True)


@metric(bounds=(0, 1), best=0, aliases=("ece", "expected_calibration_error"), parameters={"bins": (1, 10_000)})
def calibration_error(f: Forecasts, bins: float = 15) -> OfItems:
    """How far the probabilities lie from the shares that come true, on average over equal bins.

    Of more than two classes it is about each item's likeliest. A bin holds its upper edge. Noise makes the value too
    high, and its interval allows for that.

    Formula: sum over bins of (share of items) * |mean probability - share that came true|
    Source: Naeini, Cooper and Hauskrecht (2015), AAAI; Guo, Pleiss, Sun and Weinberger (2017), ICML.
    """
    if bins % 1:
        raise InputError(f"bins of calibration_error must be a whole number, not {bins}.")
    e, mass, count = f.top, f.cells.mass, int(bins)
    edges = rounded(np.arange(1, count) / count, e.precision)
    places = (edges + 1e-14 * e.are_logits).searchsorted(e.chances)  # an edge's logit need not give it back exactly
    sizes, stated, events = e.by_bin(places, count)
    gaps = events - stated
    errors = np.sqrt(e.variances(places, np.nan_to_num(events / sizes)))
    signs = np.where(gaps < 0, -1.0, 1.0)
    return OfItems(signs[places] * e.residuals, mass, _noise_in_gaps(gaps / mass.sum(), errors / mass.sum()))


def _noise_in_gaps(gaps: Array, errors: Array) -> Callable[[float], float]:
    """What normal noise adds to the sum of the gaps' sizes, if each is as small as it plausibly can be."""
    gaps, errors = abs(gaps[errors > 0]), errors[errors > 0]

    def bias(effect: float) -> float:
        scales = errors * math.sqrt(effect)
        sizes = np.maximum(gaps / scales - _SURELY_OFF, 0).clip(max=40).tolist()
        added = [math.sqrt(2 / math.pi) * math.exp(-t * t / 2) - t * math.erfc(t / math.sqrt(2)) for t in sizes]
        return float(scales @ added)

    return bias


@metric(bounds=(-math.inf, math.inf), best=1, aliases=("slope",))
def calibration_slope(f: Forecasts) -> OfItems:
    """Under 1 if the probabilities are too extreme, and over 1 if they are too timid.

    Of more than two classes it is about each item's likeliest.

    Formula: b in the logistic regression logit(P(outcome)) = a + b * logit(probability)
    Source: Cox (1958), Biometrika 45.
    """
    e = f.top
    if ruled_out := _ruled_out(f, np.isinf(e.log_odds) & (e.happened != (e.log_odds > 0))):
        return OfItems(np.full(len(f.cells), np.nan), f.cells.mass, reason=ruled_out)
    return fitted_line(e, with_slope=True)


@metric(bounds=(-math.inf, math.inf), best=0, aliases=("intercept", "calibration_in_the_large"))
def calibration_intercept(f: Forecasts) -> OfItems:
    """Under 0 if the probabilities are too high on the whole, and over 0 if they are too low.

    Of more than two classes it is about each item's likeliest.

    Formula: a in the logistic regression logit(P(outcome)) = a + logit(probability)
    Source: Cox (1958), Biometrika 45; Van Calster and others (2019), BMC Medicine 17.
    """
    return fitted_line(f.top, with_slope=False)
