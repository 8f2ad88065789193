"""Intervals from how far each cell pulls a statistic, which takes one pass and no resampling."""

import math

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.class_scores import by_rows
from offdiag.counting.tally import Tally
from offdiag.counting.values import ranks_of
from offdiag.intervals.design import Design
from offdiag.intervals.estimate import Confidence, Ends
from offdiag.intervals.spread import (
    Reach,
    Spread,
    interval,
    satterthwaite,
    spread_in_strata,
    spread_of_blocks,
    unseen_items,
)
from offdiag.metrics.metric import OfItems, Range


def small_sample_factor(size: Array) -> Array:
    return np.asarray(size / np.maximum(size - 1, 1))


@np.errstate(all="ignore")
def spread_of_pulls(
    pull: Array, tally: Tally, design: Design, *, of_ranks: bool = True, as_published: bool = False
) -> Spread:
    """The spread of a statistic that each unit of a cell's weight moves by `pull`.

    One `of_ranks`, such as an AUC, does not depend on the classes' sizes, so those are taken as fixed.

    Between subjects, the published variance (Obuchowski 1997) is too small where a few hold most of a class. The
    other is nearly the jackknife's: each subject's pull is divided by the share of the class that it leaves.
    """
    mass, squares, subject = tally.mass, tally.mass_squared, design.subjects
    actual = tally.keys["actual"].codes if of_ranks and "actual" in tally.keys else np.zeros(len(tally), np.int64)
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


def spread_of_mean(values: Array, mean: float, tally: Tally, design: Design) -> Spread:
    total = float(tally.mass.sum())
    if not design.is_simple:
        return spread_of_pulls(values / total, tally, design, of_ranks=False)

    @np.errstate(all="ignore")
    def powers(cells: slice) -> Array:
        squares = tally.mass_squared[cells]
        terms = np.square((values[cells] - mean) / total) * squares
        return np.array([[terms.sum()], [np.nansum(np.square(terms / tally.mass[cells]) * squares)]])

    (second, fourth), size = by_rows(powers, values).sum(axis=1), total * tally.size_per_count
    return Spread(second * size / max(size - 1, 1), satterthwaite(second, fourth, size))


def ends_of_mean(
    found: OfItems, baseline: OfItems | None, bounds: Range, tally: Tally, design: Design, confidence: Confidence
) -> Ends:
    """The interval of a mean over the tally's cells, or of its difference from a baseline's."""
    value = found.mean - (baseline.mean if baseline else 0)
    if not math.isfinite(value) or tally.item_count < 2:
        return Ends(math.nan, math.nan, None)
    values = found.values - baseline.values if baseline else found.values
    spread, effect = spread_of_mean(values, value, tally, design), 1.0
    if design.subjects is not None and (alone := spread_of_mean(values, value, tally, design.of_items).variance):
        effect = max(float(spread.variance / alone), 1.0)
    unseen, size = unseen_items(confidence), tally.mass.sum() * tally.size_per_count / effect
    # Two models that nowhere differ by much would not do so on an unseen item either.
    farthest = min(found.unseen, max(1, abs(values).max())) if baseline else found.unseen
    far = farthest * unseen / (size + unseen)
    reach = Reach(min(far, (value - bounds[0]) * unseen / (size + unseen)), far)
    ends = interval(value, spread, reach, bounds, confidence, "linearised")
    if confidence.method == "wald":
        return ends
    return ends._replace(low=ends.low - found.bias(effect), high=ends.high + (baseline.bias(effect) if baseline else 0))
