"""How many items a study needs."""

import math
from numbers import Real
from statistics import NormalDist

import numpy as np

from offdiag.errors import InputError
from offdiag.intervals.estimate import Confidence
from offdiag.metrics.evaluation import on_binary
from offdiag.metrics.metric import Proportion
from offdiag.metrics.request import IntoMetric, Request
from offdiag.metrics.statistics import Binary

_MOST_ITEMS = 1e15


def sample_size(
    metric: IntoMetric,
    *,
    expected: float,
    margin: float | None = None,
    limit: float | None = None,
    prevalence: float | None = None,
    level: float = 0.95,
    power: float | None = None,
) -> int:
    """How many independent items it takes to measure a share within a margin, or to pass a gate on its interval.

    Args:
        metric: A share of items, such as accuracy, recall, specificity or precision.
        expected: Its value, as well as you can guess it.
        margin: How far the interval may reach on each side, after Buderer (1996).
        limit: In place of a margin, what the nearer end of the interval must clear, as in "recall.low>=0.75".
        prevalence: The share of items that are positive: actually so for recall and specificity, and predicted so
            for precision and NPV.
        level: That of the interval.
        power: With a limit, the chance of clearing it; 0.8 if not set.
    """
    request, z = Request.of(metric), Confidence(level).z
    for name, value in {
        "expected": expected,
        "margin": margin,
        "limit": limit,
        "prevalence": prevalence,
        "power": power,
    }.items():
        if (value is not None or name == "expected") and not (isinstance(value, Real) and 0 < value < 1):
            raise InputError(f"{name} must lie between 0 and 1, not {value!r}.")
    deviation = math.sqrt(expected * (1 - expected))
    if margin is not None and limit is None and power is None:
        root = z * deviation / margin
    elif limit is not None and margin is None:
        if limit == expected or (power or 0.8) < 0.5:
            raise InputError("The expected value must differ from the limit, and the power be at least 0.5.")
        if request.metric.best is not None and (expected < limit) != request.metric.lower_is_better:
            raise InputError(
                f"An expected {request.name} of {expected:g} is worse than the limit, so it cannot clear it."
            )
        sureness = NormalDist().inv_cdf(power or 0.8)
        root = (z * math.sqrt(limit * (1 - limit)) + sureness * deviation) / (expected - limit)
    else:
        raise InputError("Give either a margin, or a limit and perhaps its power.")
    items = root * root / _share_counted(request, prevalence)
    if items > _MOST_ITEMS:
        raise InputError(f"That takes over {_MOST_ITEMS:.0e} items.")
    return math.ceil(items)


def _share_counted(request: Request, prevalence: float | None) -> float:
    """The share of all items that are in the metric's denominator."""
    one_of_each = Binary(*np.eye(4))
    share = on_binary(request.metric, one_of_each) if request.is_plain and request.metric.is_of_classes else None
    if (
        not isinstance(share, Proportion)
        or (counts := share.whole.tolist()).count(1) not in (2, 4)
        or counts[1:3] == [1, 1] != counts[::3]
    ):
        raise InputError(
            f"A sample size can be planned for a share such as accuracy, recall or precision, not for {request.name}."
        )
    if all(counts):
        if prevalence is not None:
            raise InputError(f"{request.name} is a share of all items, so leave the prevalence out.")
        return 1.0
    if prevalence is None:
        side = "actually" if counts[0] == counts[2] else "predicted"
        raise InputError(
            f"{request.name} counts only some items. Give the share that is {side} positive, "
            "as prevalence= (--prevalence)."
        )
    return prevalence if counts[0] else 1 - prevalence
