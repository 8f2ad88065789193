"""Agreement beyond chance."""

import numpy as np

from offdiag.arrays import Array, dot
from offdiag.metrics import scales
from offdiag.metrics.formulas.accuracy import error_rate
from offdiag.metrics.formulas.rates import expected_detection_rate, pooled_expected_detection_rate
from offdiag.metrics.metric import metric
from offdiag.metrics.statistics import Matrix

TOO_LITTLE_DATA = "the counts add up to less than one item"


def _covariance(m: Matrix) -> Array:
    """n * correct - sum(actual * predicted), in a form that keeps its digits when one class dominates."""
    c = m.classes
    return np.asarray(dot(c.tp, c.tn) - dot(c.fp, c.fn))


def unlike_pairs(m: Matrix) -> Array:
    """n^2 (1 - chance_agreement): the ways to pair an actual class with a different prediction."""
    return dot(m.actual, m.classes.tn + m.classes.fn)


def _pooled_chance_disagreement(m: Matrix) -> Array:
    """1 - pooled_chance_agreement, without the subtraction."""
    c = m.classes
    return np.asarray(((m.actual + m.predicted) * (2 * c.tn + c.fp + c.fn)).sum(axis=-1) / (2 * m.n) ** 2)


def alpha_from(m: Matrix, disagreement_over_chance: Array) -> Array:
    """Krippendorff's alpha, whose chance pairs are drawn without replacement from the 2n labels."""
    return np.where(2 * m.size > 1, 1 - (1 - 1 / (2 * m.size)) * disagreement_over_chance, np.nan)


@metric(
    bounds=(-1, 1),
    best=1,
    aliases=("matthews_correlation", "matthews_corrcoef", "phi"),
    label="MCC",
    scales=(scales.CORRELATION,),
)
def mcc(m: Matrix) -> Array:
    """The correlation of predicted with actual classes: 1 is perfect, 0 is no better than guessing.

    Formula: (n * correct - sum(row * column totals)) / sqrt((n^2 - sum(row^2)) (n^2 - sum(column^2)))
    Source: Matthews (1975), Biochimica et Biophysica Acta 405; for more than two classes, Gorodkin (2004).
    """
    c = m.classes
    actual_spread = dot(m.actual, c.tn + c.fp)
    predicted_spread = dot(m.predicted, c.tn + c.fn)
    return np.asarray(_covariance(m) / np.sqrt(actual_spread * predicted_spread))


@metric(bounds=(-1, 1), best=1, aliases=("cohen_kappa", "heidke_skill_score", "kap"), scales=scales.KAPPA)
def kappa(m: Matrix) -> Array:
    """How much of the gap between chance agreement and perfect agreement is closed.

    Formula: (accuracy - chance) / (1 - chance), where chance = sum(row * column totals) / n^2
    Source: Cohen (1960), Educational and Psychological Measurement 20.
    """
    return np.asarray(_covariance(m) / unlike_pairs(m))


@metric(
    bounds=(-1, 1),
    best=1,
    aliases=("fleiss_kappa", "scotts_pi", "kappa_unbiased"),
    label="Scott's pi",
    scales=scales.KAPPA,
)
def scott_pi(m: Matrix) -> Array:
    """Like kappa, but chance assumes that both sides use each class equally often.

    Fleiss' kappa of two raters is the same number.

    Formula: (accuracy - chance) / (1 - chance), where chance = sum(((row + column total) / 2n)^2)
    Source: Scott (1955), Public Opinion Quarterly 19.
    """
    return 1 - error_rate(m) / _pooled_chance_disagreement(m)


@metric(bounds=(-1, 1), best=1, aliases=("ac1", "gwets_ac1"), label="Gwet's AC1")
def gwet_ac1(m: Matrix) -> Array:
    """Agreement beyond chance that, unlike kappa, stays high when one class dominates.

    k counts every listed class, used or not.

    Formula: (accuracy - chance) / (1 - chance), where chance = sum(p (1 - p)) / (k - 1)
        and p = (row + column total) / 2n
    Source: Gwet (2008), British Journal of Mathematical and Statistical Psychology 61.
    """
    return 1 - error_rate(m) / (1 - _pooled_chance_disagreement(m) / (m.choices - 1))


@metric(bounds=(-1, 1), best=1, aliases=("pabak", "brennan_prediger", "bennetts_s"), label="Bennett's S")
def bennett_s(m: Matrix) -> Array:
    """Agreement beyond that of picking one of the k classes at random.

    k counts every listed class, used or not.

    Formula: (accuracy - 1/k) / (1 - 1/k)
    Source: Bennett, Alpert and Goldstein (1954), Public Opinion Quarterly 18.
    """
    return np.asarray(1 - error_rate(m) * m.choices / (m.choices - 1))


@metric(
    bounds=(-1, 1),
    best=1,
    aliases=("krippendorffs_alpha",),
    label="Krippendorff's alpha",
    undefined=TOO_LITTLE_DATA,
    uses_size=True,
    scales=(scales.KRIPPENDORFF,),
)
def krippendorff_alpha(m: Matrix) -> Array:
    """Agreement beyond chance between two raters: Scott's pi, corrected for a small sample.

    Formula: 1 - (1 - 1 / 2n) (1 - Scott's pi)
    Source: Hayes and Krippendorff (2007), Communication Methods and Measures 1.
    """
    return alpha_from(m, 1 - scott_pi(m))


@metric(
    bounds=(0, 1),
    best=1,
    aliases=("bangdiwalas_b",),
    label="Bangdiwala's B",
    undefined="no class is both actual and predicted",
)
def bangdiwala_b(m: Matrix) -> Array:
    """The area of agreement in an agreement chart, as a share of the area that the totals allow.

    Formula: sum(diagonal^2) / sum(row * column totals)
    Source: Bangdiwala (1985), Proceedings of the 45th International Statistical Institute Meeting.
    """
    return np.asarray((m.classes.tp**2).sum(axis=-1) / (m.actual * m.predicted).sum(axis=-1))


@metric(bounds=(0, 1), best=None, aliases=("random_accuracy", "expected_accuracy"))
def chance_agreement(m: Matrix) -> Array:
    """The accuracy to expect if the predictions were shuffled among the items.

    Formula: sum(row * column totals) / n^2
    Source: Cohen (1960), Educational and Psychological Measurement 20.
    """
    return np.where(m.n > 0, expected_detection_rate(m.classes).sum(axis=-1), np.nan)


@metric(bounds=(0, 1), best=None, aliases=("random_accuracy_unbiased",))
def pooled_chance_agreement(m: Matrix) -> Array:
    """The accuracy to expect if both sides drew their labels from one common pool.

    Formula: sum(((row + column total) / 2n)^2)
    Source: Scott (1955), Public Opinion Quarterly 19.
    """
    return np.where(m.n > 0, pooled_expected_detection_rate(m.classes).sum(axis=-1), np.nan)
