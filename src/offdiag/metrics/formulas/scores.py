"""Scores, over all thresholds."""

import math

import numpy as np

from offdiag.arrays import Array, dot
from offdiag.metrics.curves import ClassCurves, Curve, Ranks
from offdiag.metrics.metric import Mean, Proportion, metric
from offdiag.metrics.scales import AUC


def _steps(values: Array) -> Array:
    return np.asarray(values[..., 1:] - values[..., :-1])


@metric(bounds=(0, 1), best=1, label="partial ROC area", parameters={"max_fpr": (1e-12, 1)})
def partial_roc_area(c: Curve, max_fpr: float) -> Array:
    """The area under the ROC curve up to a false positive rate of `max_fpr`, which is also the most it can be.

    Formula: the integral of recall over the false positive rate, from 0 to max_fpr
    Source: McClish (1989), Medical Decision Making 9.
    """
    area: Array = np.zeros(c.negatives.shape)
    for fp, tp in c.stretches():
        if max_fpr == 1:
            area = area + dot(_steps(fp), tp[..., 1:] + tp[..., :-1]) / 2
            continue
        inside = _steps(np.minimum(fp, max_fpr * c.negatives[..., None]))
        area = area + dot(inside, tp[..., :-1] + _steps(tp) * np.where(inside > 0, inside / _steps(fp), 0) / 2)
    return np.asarray(area / (c.negatives * c.positives))


@metric(
    bounds=(0, 1),
    best=1,
    aliases=("auc", "auroc", "c_statistic", "roc_auc_score"),
    label="ROC AUC",
    counts_pairs=True,
    scales=(AUC,),
    parameters={"max_fpr": (1e-12, 1)},
)
def roc_auc(c: Curve, max_fpr: float = 1) -> Array:
    """The chance that a positive item scores above a negative one, with a tie counted half: 0.5 is guessing.

    With `max_fpr`, it is the area up to that false positive rate, rescaled to run from 0.5 to 1.

    Formula: the area under recall against the false positive rate
    Source: Hanley and McNeil (1982), Radiology 143; the partial form is McClish's (1989).
    """
    area, guessing = partial_roc_area(c, max_fpr=max_fpr), max_fpr**2 / 2
    return area if max_fpr == 1 else (1 + (area - guessing) / (max_fpr - guessing)) / 2


@metric(bounds=(0, 1), best=1, aliases=("ap", "pr_auc", "average_precision_score"))
def average_precision(c: Curve) -> Array:
    """The precision at the score of the average positive item. Guessing gives the prevalence.

    Formula: sum over thresholds of (the rise in recall) * precision, without interpolation
    Source: Manning, Raghavan and Schutze (2008), Introduction to Information Retrieval, chapter 8.
    """
    pieces = ((_steps(tp), tp[..., 1:] / np.maximum(tp + fp, 1e-300)[..., 1:]) for fp, tp in c.stretches())
    return np.asarray(sum(dot(found, precision) for found, precision in pieces) / c.positives)


@metric(bounds=(0, 1), best=0, aliases=("eer",))
def equal_error_rate(c: Curve) -> Array:
    """The error rate at the threshold where positives are missed as often as negatives are flagged.

    Formula: the false positive rate where the ROC curve, joined by straight lines, meets the miss rate
    Source: Martin, Doddington, Kamm, Ordowski and Przybocki (1997), Eurospeech.
    """
    has_met = c.fp * c.positives[..., None] >= (c.positives[..., None] - c.tp) * c.negatives[..., None]
    after = has_met.argmax(axis=-1, keepdims=True)
    fp, tp = (np.moveaxis(np.take_along_axis(v, np.append(after - 1, after, -1), -1), -1, 0) for v in (c.fp, c.tp))
    (a0, a1), (l0, l1) = fp / c.negatives, fp / c.negatives - (1 - tp / c.positives)
    return np.asarray(a0 + (a1 - a0) * l0 / (l0 - l1))


@metric(bounds=(0, 1), best=1, aliases=("kolmogorov_smirnov", "ks_statistic"), label="KS")
def ks(c: Curve) -> Array:
    """How far apart the two classes' scores lie, at the threshold that parts them best, in either direction.

    Formula: the largest |recall - false positive rate|
    Source: Smirnov (1948), Annals of Mathematical Statistics 19.
    """
    gaps = [abs(tp / c.tp[..., -1:] - fp / c.fp[..., -1:]).max(axis=-1) for fp, tp in c.stretches()]
    return np.asarray(np.max(gaps, axis=0))


@metric(bounds=(0, 1), best=1, aliases=("top_k",), label="top-{k:g} accuracy", parameters={"k": (1, math.inf)})
def top_k_accuracy(r: Ranks, k: float = 5) -> Proportion:
    """The share of items whose actual class is among the `k` with the highest scores.

    Where classes tie for the last place, an item counts for the share of orders that would include its own.

    Formula: items with fewer than k classes above their own / n
    Source: Russakovsky and others (2015), International Journal of Computer Vision 115.
    """
    above, level = r.rivals
    return Proportion(np.asarray(r.mass @ np.clip((math.floor(k) - above) / level, 0, 1)), np.asarray(r.mass.sum()))


@metric(bounds=(0, 1), best=1, aliases=("hand_till", "one_vs_one_auc"), label="Hand-Till AUC", counts_pairs=True)
def hand_till_auc(r: ClassCurves) -> Mean:
    """The mean ROC AUC over all ordered pairs of classes, which does not depend on how common they are.

    Formula: mean over i != j of the AUC of class i's score on the items of classes i and j
    Source: Hand and Till (2001), Machine Learning 45.
    """
    # With every class weighted equally, one curve against the rest is the mean of that class's pairs.
    return Mean(np.array(list(map(roc_auc, r.balanced_curves()))))
