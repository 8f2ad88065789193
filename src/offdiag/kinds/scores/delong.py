"""DeLong's variance of ROC AUC: how far each item pulls it, by the share of the other class that it beats."""

import math

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.scores import ScoreTally, ranked
from offdiag.counting.tally import Tally
from offdiag.counting.values import ranks_of
from offdiag.intervals.design import Design
from offdiag.intervals.estimate import Confidence, Ends
from offdiag.intervals.spread import Reach, Spread, interval, satterthwaite, spread_in_strata, spread_of_blocks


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


@np.errstate(all="ignore")
def spread_of(pull: Array, tally: Tally, design: Design, *, as_published: bool = False) -> Spread:
    """The spread of a statistic that each unit of a cell's weight moves by `pull`, with the classes' sizes fixed.

    Between subjects, the published variance (Obuchowski 1997) is too small where a few hold most of a class. The
    other is nearly the jackknife's: each subject's pull is divided by the share of the class that it leaves.
    """
    mass, squares, actual, subject = tally.mass, tally.mass_squared, tally.keys["actual"].codes, design.subjects
    totals = np.bincount(actual, mass)
    centred = np.nan_to_num(pull - (np.bincount(actual, mass * pull) / totals)[actual])
    if (strata := design.strata) and subject is None:
        sums = (
            np.bincount(strata.of_cell, each, len(strata.sampled)) for each in (mass * centred, squares * centred**2)
        )
        return spread_in_strata(next(sums), next(sums), strata)
    if subject is None:
        terms = (
            squares * centred**2 * np.nan_to_num(small_sample_factor(totals**2 / np.bincount(actual, squares)))[actual]
        )
        fourth = np.nan_to_num(terms**2 * squares / np.square(mass, dtype=float)).sum()
        return Spread(terms.sum(), satterthwaite(terms.sum(), fourth, mass.sum() * tally.size_per_count))
    count = np.count_nonzero(np.bincount(subject))
    if as_published:
        return Spread(np.square(np.bincount(subject, mass * centred)).sum() * count / max(count - 1, 1))
    within = ranks_of(subject * len(totals) + actual)
    rest = 1 - np.bincount(within, mass)[within] / totals[actual]
    changes = np.bincount(subject, mass * centred / np.where(rest > 1e-9, rest, np.nan))
    return spread_of_blocks(changes)._replace(bias=0.0)


def auc_interval(auc: float, spread: Spread, smallest_class: float, design: Design, confidence: Confidence) -> Ends:
    """Wilson's interval for a share with DeLong's variance."""
    spread = spread._replace(freedom=math.inf) if design.is_simple else spread
    reach = Reach.of_share(auc, (0, 1), 1.5 * smallest_class, confidence)
    return interval(auc, spread, reach, (0, 1), confidence, "delong-wilson")
