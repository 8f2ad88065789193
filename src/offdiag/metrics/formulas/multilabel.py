"""Items with several labels."""

import numpy as np

from offdiag.arrays import Array
from offdiag.metrics.formulas.accuracy import error_rate
from offdiag.metrics.label_sets import LabelSets
from offdiag.metrics.metric import Proportion, metric


@metric(bounds=(0, 1), best=1, aliases=("subset_accuracy", "exact_match_ratio"))
def exact_match(s: LabelSets) -> Proportion:
    """The share of items whose labels are all right, with none missing and none too many.

    Formula: items without a false positive or a false negative / n
    Source: Tsoumakas and Katakis (2007), International Journal of Data Warehousing and Mining 3.
    """
    return Proportion(np.asarray((s.mass * (s.items.fp + s.items.fn == 0)).sum(axis=-1)), s.n)


@metric(bounds=(0, 1), best=0, label="Hamming loss")
def hamming_loss(s: LabelSets) -> Array:
    """The share of all yes-or-no decisions that is wrong. With many rare labels it is tiny for any model.

    Formula: (FP + FN) / (items * labels)
    Source: Schapire and Singer (2000), Machine Learning 39.
    """
    return error_rate(s.classes.pooled().as_matrix())
