"""Classes in a tree."""

from offdiag.arrays import Array
from offdiag.metrics.formulas.shared_information import harmonic_mean
from offdiag.metrics.lineage import Lineage
from offdiag.metrics.metric import Proportion, metric


@metric(bounds=(0, 1), best=1)
def hierarchical_precision(t: Lineage) -> Array:
    """Precision with partial credit: a prediction also names each of its ancestors, and those may be right.

    Formula: sum(classes on both paths) / sum(classes on the predicted path)
    Source: Kiritchenko, Matwin and Famili (2005), BioLINK SIG.
    """
    return t.total(t.shared_depth) / t.total(t.predicted_depth)


@metric(bounds=(0, 1), best=1)
def hierarchical_recall(t: Lineage) -> Array:
    """Recall with partial credit: the share of the actual classes and their ancestors that was named.

    Formula: sum(classes on both paths) / sum(classes on the actual path)
    Source: Kiritchenko, Matwin and Famili (2005), BioLINK SIG.
    """
    return t.total(t.shared_depth) / t.total(t.actual_depth)


@metric(bounds=(0, 1), best=1, aliases=("hierarchical_f",), label="hierarchical F1")
def hierarchical_f1(t: Lineage) -> Array:
    """The harmonic mean of hierarchical precision and recall.

    Formula: 2 P R / (P + R)
    Source: Kiritchenko, Matwin and Famili (2005), BioLINK SIG.
    """
    return harmonic_mean(hierarchical_precision(t), hierarchical_recall(t))


@metric(bounds=(0, 1), best=None)
def errors_within_family(t: Lineage) -> Proportion:
    """The share of the errors in which the predicted class has the same parent as the actual one.

    Where a family is itself a class, mistaking it for one of its children, or the reverse, counts too.

    Formula: errors within a family / all errors
    Source: Hoiem, Chodpathumwan and Dai (2012), ECCV, where they are "confusions with similar objects".
    """
    return Proportion(t.total(t.wrong & t.same_family), t.total(t.wrong), "errors", "there are no errors")
