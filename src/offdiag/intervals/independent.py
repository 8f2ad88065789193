"""The difference between two results on independent samples, from the interval of each (Zou and Donner 2008)."""

import math
from collections.abc import Sequence

from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.intervals.picked import margins_for_all
from offdiag.metrics.metric import Metric


def differences(
    news: Sequence[Estimate], olds: Sequence[Estimate], metric: Metric, confidence: Confidence | None, family: int = 1
) -> list[Estimate]:
    """`family` is how many intervals must hold at once."""
    margins = [margins_for_all(side, metric, confidence or Confidence(), family) for side in (news, olds)]
    (below, above), (old_below, old_above) = margins
    found = []
    for i, (new, old) in enumerate(zip(news, olds, strict=True)):
        value, reason = new.value - old.value, new.reason or (old.reason and f"in the baseline, {old.reason}")
        if math.isnan(new.low + old.low):
            found.append(Estimate(value, reason=reason))
        else:
            low, high = value - math.hypot(below[i], old_above[i]), value + math.hypot(above[i], old_below[i])
            found.append(Estimate(value, low, high, "mover", reason))
    return found
