"""The interval that any metric of any kind can have: leave out a block of subjects or items, and compute it again.

This is the delete-a-group jackknife (Kott 2001, Journal of Official Statistics 17).
"""

import math

import numpy as np

from offdiag.arrays import Array
from offdiag.intervals.binomial import unseen_share, wilson_for_error
from offdiag.intervals.design import Design
from offdiag.intervals.estimate import Confidence, Ends


def jackknife_ends(
    value: float, without: Array, bounds: tuple[float, float], size: float, design: Design, confidence: Confidence
) -> Ends:
    """`without` has the value for each block left out. `size` is how many independent items or subjects there are."""
    method, blocks = "jackknife" if design.subjects is None else "subject jackknife", len(without)
    if blocks < 2 or not np.isfinite(without).all():
        return Ends(math.nan, math.nan, method)
    error = math.sqrt((blocks - 1) * float(np.var(without))) * confidence.t(blocks - 1) / confidence.z
    if not math.isfinite(span := bounds[1] - bounds[0]):
        return Ends(value - confidence.z * error, value + confidence.z * error, method)
    low, high = wilson_for_error(value, error, bounds, confidence)
    unseen = unseen_share(size, confidence) * span / 2  # blocks that all agree would give no width at all
    return Ends(min(low, value - unseen), max(high, value + unseen), method)
