"""DeLong's variance of ROC AUC: how far each item pulls it, by the share of the other class that it beats."""

import math

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.scores import ScoreTally, ranked
from offdiag.counting.tally import Tally
from offdiag.intervals.binomial import unseen_share, wilson_for_error
from offdiag.intervals.design import Design
from offdiag.intervals.estimate import Confidence, Ends


def pulls(tally: ScoreTally, auc: float) -> Array:
    """(negative or positive, steps): the change in the AUC for each unit of weight added there."""
    totals = tally.flagged[:, -1:]
    above = tally.flagged.copy()  # the share of each class above a step, with its own ties counted half
    above[:, 1:] += tally.flagged[:, :-1]
    above /= 2 * totals
    return np.asarray(np.stack([above[1] - auc, 1 - auc - above[0]]) / totals)


def sizes(tally: ScoreTally) -> Array:
    """The effective number of negatives and of positives."""
    totals = tally.flagged[:, -1]
    return totals if tally.weighted is None else np.asarray(totals**2 / tally.weighted[2].sum(axis=1))


def small_sample_factor(size: Array) -> Array:
    return np.asarray(size / np.maximum(size - 1, 1))


def variance(tally: ScoreTally, auc: float) -> float:
    spread = np.einsum("ij,ij->i", tally.per_step()[2], np.square(pulls(tally, auc)))
    return float(spread @ small_sample_factor(sizes(tally)))


def cell_pulls(tally: ScoreTally, auc: float, scores: Array, positive: Array) -> Array:
    """`pulls` for each of the cells that the steps were made from."""
    order, ordered = ranked(scores)  # sorted look-ups stay in the cache
    steps = np.empty(len(scores), np.int64)
    steps[order] = tally.step_of(ordered)
    return np.asarray(pulls(tally, auc)[positive.astype(int), steps])


def stratified_variance(pull: Array, tally: Tally, design: Design) -> float:
    """The variance of a statistic that each unit of a cell's weight moves by `pull`, with the classes' sizes fixed."""
    mass, squares, stratum, subject = tally.mass, tally.mass_squared, tally.keys["actual"].codes, design.subjects
    totals = np.bincount(stratum, mass)
    with np.errstate(all="ignore"):
        centred = np.nan_to_num(pull - (np.bincount(stratum, mass * pull) / totals)[stratum])
        factors = np.nan_to_num(small_sample_factor(totals**2 / np.bincount(stratum, squares)))
    if subject is None:
        return float((squares * centred**2 * factors[stratum]).sum())
    count = np.count_nonzero(np.bincount(subject))
    return float(np.square(np.bincount(subject, mass * centred)).sum() * count / max(count - 1, 1))


def auc_interval(auc: float, variance: float, smallest_class: float, confidence: Confidence) -> Ends:
    """Wilson's interval for a share with this variance, widened for badly ranked items that luck left out."""
    low, high = wilson_for_error(auc, math.sqrt(variance), (0, 1), confidence)
    unseen = unseen_share(smallest_class, confidence)
    return Ends(min(low, auc - unseen * auc), max(high, auc + unseen * (1 - auc)), "delong")


def standard_error(variance: float, smallest_class: float) -> float:
    """The standard error of a difference. Where the items show no variance, that of unseen ones stands in."""
    usual = Confidence()
    return math.sqrt(variance) if variance > 1e-24 else unseen_share(smallest_class, usual) / usual.z
