"""DeLong's variance of ROC AUC: how far each item pulls it, by the share of the other class that it beats."""

import math

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.scores import ScoreTally, ranked
from offdiag.intervals.design import Design
from offdiag.intervals.estimate import Confidence, Ends
from offdiag.intervals.pulls import small_sample_factor
from offdiag.intervals.spread import Reach, Spread, interval


def pulls(tally: ScoreTally, auc: float) -> Array:
    """(negative or positive, steps): the change in the AUC for each unit of weight added there."""
    totals = tally.flagged[:, -1:]
    found = np.add(tally.flagged[::-1], 0.0)  # twice the other class's weight above a step, with its ties counted half
    found[:, 1:] += tally.flagged[::-1, :-1]
    found /= totals[::-1] * [[2], [-2]]
    found += [[-auc], [1 - auc]]
    found /= totals
    return np.asarray(found)


def sizes(tally: ScoreTally) -> Array:
    """The effective number of negatives and of positives."""
    totals = tally.flagged[:, -1]
    return totals if tally.weighted is None else np.asarray(totals**2 / tally.weighted[2].sum(axis=1))


def variance(tally: ScoreTally, auc: float) -> float:
    spread = np.einsum("ij,ij,ij->i", tally.per_step()[2], each := pulls(tally, auc), each)
    return float(spread @ small_sample_factor(sizes(tally)))


def cell_pulls(tally: ScoreTally, auc: float, scores: Array, positive: Array) -> Array:
    """`pulls` for each of the cells that the steps were made from."""
    order, ordered = ranked(scores)  # sorted look-ups stay in the cache
    steps = np.empty(len(scores), np.int64)
    steps[order] = tally.step_of(ordered)
    return np.asarray(pulls(tally, auc)[positive.astype(int), steps])


def auc_interval(auc: float, spread: Spread, smallest_class: float, design: Design, confidence: Confidence) -> Ends:
    """Wilson's interval for a share with DeLong's variance."""
    spread = spread._replace(freedom=math.inf) if design.is_simple else spread
    reach = Reach.of_share(auc, (0, 1), 1.5 * smallest_class, confidence)
    return interval(auc, spread, reach, (0, 1), confidence, "delong-wilson")
