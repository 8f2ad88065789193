"""How many rows of one subject count as one. What a sample lacks by luck, it lacks in such clumps."""

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.tally import Tally
from offdiag.counting.values import ranks_of
from offdiag.intervals.design import Design
from offdiag.intervals.estimate import Confidence, Ends
from offdiag.metrics.metric import OfItems, Outcome, Proportion, values_of

_FEW_SUBJECTS = 10


@np.errstate(all="ignore")
def with_an_odd_subject(ends: Ends, result: Outcome, design: Design, confidence: Confidence) -> Ends:
    """A few subjects often look alike by luck. So a mean over items allows for one more, a standard deviation off."""
    count = design.subject_count or 0
    deviations = 2 if isinstance(result, OfItems) and result.follows_the_classes else int(count < _FEW_SUBJECTS)
    if not deviations or confidence.method or not isinstance(result, Proportion | OfItems):
        return ends
    value = values_of(result)
    variance = (
        value * (1 - value)
        if isinstance(result, Proportion)
        else OfItems(np.square(result.values - value), result.mass).mean
    )
    reach = deviations * np.sqrt(variance) / (count + 1) * confidence.z / Confidence().z
    return ends._replace(low=value - np.hypot(value - ends.low, reach), high=value + np.hypot(ends.high - value, reach))


def usual_clump(tally: Tally, is_wrong: Array) -> float:
    """How many items of one subject usually share an error, and so would share one that was not seen."""
    return float(np.median(tally.items[is_wrong] if is_wrong.any() else tally.items))


@np.errstate(all="ignore")
def independent_sizes(tally: Tally, subjects: Array | None, scores: Array) -> Array:
    """For each actual class, how many independent items its own are worth.

    With subjects, that is Kish's size over the design effect of the cells' scores, which shows even without errors.
    """
    actual, mass = tally.keys["actual"].codes, tally.mass
    totals = np.bincount(actual, mass)
    sizes = totals**2 / np.bincount(actual, tally.mass_squared)
    if subjects is None:
        return np.asarray(sizes)
    ranks = ranks_of(scores)
    centred = ranks - (np.bincount(actual, mass * ranks) / totals)[actual]
    part = ranks_of(subjects * len(totals) + actual)  # one subject's items of one class
    class_of_part = np.zeros(part.max() + 1, np.int64)
    class_of_part[part] = actual
    parts = np.bincount(class_of_part)
    between = np.bincount(class_of_part, np.bincount(part, mass * centred) ** 2) * parts / (parts - 1)
    effect = between / np.bincount(actual, tally.mass_squared * centred**2)
    return np.asarray(np.minimum(np.fmax(sizes / effect, parts), sizes))
