"""Tests and standard errors.

All assume that the items are independent of each other.
"""

import math

import numpy as np

from offdiag.arrays import Array, sum_by
from offdiag.errors import InputError
from offdiag.metrics.formulas.accuracy import accuracy, error_rate, no_information_rate, outside_largest_class
from offdiag.metrics.formulas.agreement import kappa, unlike_pairs
from offdiag.metrics.formulas.association import chi_squared, degrees_of_freedom
from offdiag.metrics.metric import metric
from offdiag.metrics.statistics import Matrix


def _chi_squared_tail(statistic: Array, freedom: Array) -> Array:
    from scipy.special import chdtrc

    return np.where(freedom > 0, chdtrc(freedom, statistic), np.nan)


@metric(
    bounds=(0, 1),
    best=None,
    aliases=("accuracy_p_value",),
    label="no-information p-value",
    uses_size=True,
    is_test=True,
)
def no_information_p_value(m: Matrix) -> Array:
    """The chance of an accuracy this high from a classifier no better than naming the most common class.

    The test is exact and one-sided. A small value says that the classifier beats that baseline.

    Formula: P(X >= correct), where X is binomial with n trials and the no-information rate
    Source: Kuhn (2008), Journal of Statistical Software 28.
    """
    from scipy.special import betaincc, ndtr

    if m.background is not None:
        raise InputError(
            "With a background, accuracy is mostly about that, so it has no test. Use micro_f1's interval."
        )
    right, wrong = m.correct * m.size_per_count, m.wrong * m.size_per_count
    baseline_error = outside_largest_class(m) / m.n
    tail = betaincc(wrong + 1, right, baseline_error)
    # SciPy loses its digits near the mean of huge counts, where the normal curve is as good.
    expected = m.size * baseline_error
    normal = ndtr((wrong - expected) / np.sqrt(expected * no_information_rate(m)))
    tail = np.where(np.isnan(tail) | (expected * no_information_rate(m) > 1e12), normal, tail)
    return np.where((right == 0) & (wrong > 0), 1, tail)


@metric(
    bounds=(0, 1),
    best=None,
    aliases=("mcnemar_p_value", "bowker_p_value"),
    label="symmetry p-value",
    undefined="there are no errors",
    uses_size=True,
    is_test=True,
)
def symmetry_p_value(m: Matrix) -> Array:
    """The chance of errors this one-sided, if each confusion were as likely as its reverse.

    When two classes occur this is McNemar's test with continuity correction, as in caret; with more it is
    Bowker's. Two classes that are never confused add no degree of freedom; caret then gives no value.

    Formula: chi-squared tail of the sum over pairs of classes of (b - c)^2 / (b + c), where b and c are the
        pair's two errors; (|b - c| - 1)^2 / (b + c) for two classes
    Source: McNemar (1947), Psychometrika 12; Edwards (1948), Psychometrika 13; Bowker (1948), Journal of the
        American Statistical Association 43.
    """
    off = m.rows != m.columns
    rows, columns = m.rows[off].astype(np.int64), m.columns[off].astype(np.int64)
    errors = m.counts[..., off] * m.size_per_count
    keys = np.minimum(rows, columns) * m.class_count + np.maximum(rows, columns)
    pairs, pair_of = np.unique(keys, return_inverse=True)
    both = sum_by(pair_of, errors, len(pairs))
    gap = abs(sum_by(pair_of, np.where(rows < columns, errors, -errors), len(pairs)))
    two_classes = np.count_nonzero(m.actual + m.predicted, axis=-1, keepdims=True) == 2
    terms = np.where(both > 0, np.maximum(gap - two_classes, 0) ** 2 / both, 0)
    return _chi_squared_tail(terms.sum(axis=-1), np.count_nonzero(both, axis=-1))


@metric(
    bounds=(0, 1),
    best=None,
    aliases=("chi_squared_p_value",),
    label="independence p-value",
    uses_size=True,
    is_test=True,
)
def independence_p_value(m: Matrix) -> Array:
    """The chance of an association this strong, if the predictions had nothing to do with the actual classes.

    It is an approximation, and a poor one when many cells expect fewer than five items.

    Formula: chi-squared tail of Pearson's statistic, with (r - 1) (c - 1) degrees of freedom
    Source: Pearson (1900), Philosophical Magazine 50; Fisher (1922), Journal of the Royal
        Statistical Society 85.
    """
    return _chi_squared_tail(chi_squared(m), degrees_of_freedom(m))


@metric(bounds=(0, math.inf), best=None, uses_size=True, is_test=True)
def accuracy_standard_error(m: Matrix) -> Array:
    """How much accuracy would vary between samples of this size.

    It misleads near an accuracy of 0 or 1, where the interval of accuracy does not.

    Formula: sqrt(accuracy (1 - accuracy) / n)
    Source: Agresti (2013), Categorical Data Analysis, chapter 1.
    """
    return np.asarray(np.sqrt(accuracy(m) * error_rate(m) / m.size))


@metric(bounds=(0, math.inf), best=None, uses_size=True, is_test=True)
def kappa_standard_error(m: Matrix) -> Array:
    """How much kappa would vary between large samples of this size.

    PyCM uses Cohen's approximation of 1960, which treats chance agreement as known; the source corrects it.

    Formula: sqrt(variance over items of s / n) / (1 - chance), where an item of class i predicted as j has
        s = [i = j] - (1 - kappa) (column total of i + row total of j) / n
    Source: Fleiss, Cohen and Everitt (1969), Psychological Bulletin 72.
    """
    n = m.n[..., None]
    margins = (m.predicted[..., m.rows] + m.actual[..., m.columns]) / n
    influence = (m.rows == m.columns) - (1 - kappa(m)[..., None]) * margins
    shares = m.counts / n
    centred = influence - (shares * influence).sum(axis=-1, keepdims=True)
    return np.asarray(np.sqrt((shares * centred**2).sum(axis=-1) / m.size) * m.n**2 / unlike_pairs(m))
