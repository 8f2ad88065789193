"""Accuracy of the whole matrix."""

import numpy as np

from offdiag.arrays import Array
from offdiag.metrics.formulas.overlap import braun_blanquet
from offdiag.metrics.formulas.rates import recall
from offdiag.metrics.metric import Mean, Proportion, metric
from offdiag.metrics.statistics import Answers, Matrix


def outside_largest_class(m: Matrix) -> Array:
    """n - largest row total, in a form that keeps its digits when that class dominates."""
    largest = m.actual.max(axis=-1, initial=0)
    n = m.actual.sum(axis=-1)
    minor = np.where(2 * m.actual > n[..., None], 0, m.actual).sum(axis=-1)
    return np.asarray(np.where(2 * largest > n, minor, n - largest))


@metric(bounds=(0, 1), best=1, aliases=("acc",))
def accuracy(m: Matrix) -> Proportion:
    """The share of items whose prediction is right.

    Formula: sum of the diagonal / n
    Source: Sokolova and Lapalme (2009), Information Processing and Management 45.
    """
    return Proportion(m.correct, m.correct + m.wrong)


@metric(bounds=(0, 1), best=0, aliases=("misclassification_rate",))
def error_rate(m: Matrix) -> Proportion:
    """The share of items whose prediction is wrong.

    Formula: 1 - accuracy
    Source: Sokolova and Lapalme (2009), Information Processing and Management 45.
    """
    return Proportion(m.wrong, m.correct + m.wrong)


@metric(bounds=(0, 1), best=1, aliases=("answer_rate",))
def coverage(a: Answers) -> Proportion:
    """The share of items for which the model gave an answer: it neither abstained nor left a blank that was dropped.

    Formula: answered items / (answered + unanswered items)
    Source: El-Yaniv and Wiener (2010), Journal of Machine Learning Research 11.
    """
    return Proportion(a.correct, a.n)


@metric(bounds=(0, 1), best=1, aliases=("bal_accuracy",))
def balanced_accuracy(m: Matrix) -> Mean:
    """The mean recall of the classes, so that a rare class counts as much as a common one.

    With more than two classes, yardstick averages (recall + specificity) / 2 instead, which is
    `macro_balanced_accuracy` here.

    Formula: mean over classes of TP / (TP + FN)
    Source: Brodersen, Ong, Stephan and Buhmann (2010), ICPR.
    """
    return Mean(recall(m.classes))


@metric(bounds=(0, 1), best=None, aliases=("majority_baseline", "nir"), label="no-information rate")
def no_information_rate(m: Matrix) -> Proportion:
    """The accuracy of always predicting the most common actual class, other than a background.

    Formula: largest row total / n
    Source: Kuhn (2008), Journal of Statistical Software 28.
    """
    return Proportion(m.actual[..., m.foreground].max(axis=-1, initial=0), m.actual.sum(axis=-1))


@metric(bounds=(0, 1), best=1, aliases=("cba",))
def class_balance_accuracy(m: Matrix) -> Mean:
    """The mean over classes of precision or recall, whichever is worse.

    Formula: mean over classes of TP / max(row total, column total)
    Source: Mosley (2013), A balanced approach to the multi-class imbalance problem, Iowa State University.
    """
    return Mean(braun_blanquet(m.classes))


@metric(bounds=(-1, 1), best=1, aliases=("kappa_no_prevalence",), label="Hamann")
def hamann(m: Matrix) -> Array:
    """The share of right predictions minus the share of wrong ones.

    With two classes this is PABAK. With more it does not correct for chance, which `bennett_s` does.

    Formula: 2 accuracy - 1
    Source: Hamann (1961), Willdenowia 2.
    """
    return np.asarray((m.correct - m.wrong) / (m.correct + m.wrong))
