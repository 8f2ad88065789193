"""The logistic regression of outcomes on the log odds that were given for them."""

from functools import partial

import numpy as np

from offdiag.arrays import Array, dot
from offdiag.counting.class_scores import by_rows
from offdiag.metrics.forecasts import Events, logistic
from offdiag.metrics.metric import OfItems

_ROUNDS, _SAMPLE = 100, 20_000
_SURE = 1e4  # log odds from which an outcome is certain under any likely fit


def fitted_line(events: Events, *, with_slope: bool) -> OfItems:
    """The slope; or the intercept, with the slope held at 1. Each cell's value is that plus its influence."""
    x, happened, mass = events.log_odds.clip(-_SURE, _SURE), events.happened, events.cells.mass
    line, whole = np.array([0.0, 1.0]), mass
    if with_slope:  # a certainty that came true says nothing of it
        mass = mass * np.isfinite(events.log_odds)
    if (reason := _why_no_fit(x, happened, mass, with_slope)) is None:
        if len(x) > 4 * _SAMPLE:  # a start close to the end saves most passes
            some = slice(None, None, len(x) // _SAMPLE)
            if _why_no_fit(x[some], happened[some], mass[some], with_slope) is None:
                line = (_newton(x[some], happened[some], mass[some], line, with_slope) or [line])[0]
        if found := _newton(x, happened, mass, line, with_slope):
            line, inverse = found
            factors = inverse[int(with_slope)] * whole.sum()

            def pulled(cells: slice) -> Array:
                residuals = happened[cells] - logistic(line[0] + line[1] * x[cells])
                pulls = residuals * (factors[0] + factors[1] * x[cells] if with_slope else factors[0])
                return np.asarray(line[int(with_slope)] + pulls * (mass[cells] > 0))

            # An item that the sample lacks would be an error where the fit is sure, which moves the intercept most.
            return OfItems(by_rows(pulled, x), whole, unseen=1 if with_slope else factors[0])
    return OfItems(np.full(len(x), np.nan), whole, reason=reason or "no logistic curve fits best")


def _why_no_fit(x: Array, happened: Array, mass: Array, with_slope: bool) -> str | None:
    usable = (mass > 0) & (abs(x) < _SURE)
    events, others = x[usable & happened], x[usable & ~happened]
    if not (len(events) and len(others)):
        return "it takes both outcomes, with probabilities between 0 and 1"
    if with_slope and not (events.min() < others.max() and others.min() < events.max()):
        return "the probabilities of the two outcomes do not overlap"
    return None


def _sums(x: Array, happened: Array, mass: Array, line: Array, cells: slice) -> Array:
    """The gradient and the information of some cells."""
    x, fitted = x[cells], logistic(line[0] + line[1] * x[cells])
    weighted, spread = mass[cells] * (happened[cells] - fitted), mass[cells] * fitted * (1 - fitted)
    return np.array([[weighted.sum(), dot(weighted, x), spread.sum(), dot(spread, x), dot(spread * x, x)]]).T


def _newton(x: Array, happened: Array, mass: Array, line: Array, with_slope: bool) -> tuple[Array, Array] | None:
    """The line and the inverse of the information. A step that overshoots is halved."""
    free, step = 1 + with_slope, np.zeros(2)
    for _ in range(_ROUNDS):
        sums = by_rows(partial(_sums, x, happened, mass, line), x).sum(axis=1)
        gradient, information = sums[:2], sums[[2, 3, 3, 4]].reshape(2, 2)[:free, :free]
        if abs(step).max() > 0.01 and gradient @ step < 0:
            line, step = line - step / 2, step / 2
            continue
        inverse = np.linalg.pinv(information)
        step = np.append(inverse @ gradient[:free], 0)[:2]
        if abs(step).max() < 1e-7 * max(1, abs(line).max()) and np.linalg.matrix_rank(information) == free:
            return line, inverse
        step = step / max(1, abs(step).max() / (1 + abs(line).max()))
        line = line + step
    return None
