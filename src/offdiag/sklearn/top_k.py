"""Whether each item's class is among those with the highest scores."""

from numbers import Integral

import numpy as np

from offdiag.arrays import Array
from offdiag.errors import InputError
from offdiag.metrics.curves import Ranks
from offdiag.sklearn.areas import columns_of
from offdiag.sklearn.signals import check_flag, invalid, warn_undefined
from offdiag.sklearn.targets import (
    ArrayLike,
    Indicators,
    as_column,
    check_lengths,
    classes_of,
    read_array,
    read_labels,
    read_target,
    read_weights,
)


def top_k_accuracy_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    k: int = 2,
    normalize: bool = True,
    sample_weight: ArrayLike = None,
    labels: ArrayLike = None,
) -> float:
    """The share of items whose class has one of the `k` highest scores. Of equal scores, the later column wins."""
    if not isinstance(k, Integral) or k < 1:
        raise invalid("k", k, "an int from 1 up")
    check_flag("normalize", normalize)
    target, listed = read_target(y_true, "y_true"), None if labels is None else read_labels(labels)
    kind, classes, actual = (
        (target.kind, [], target.cells) if isinstance(target, Indicators) else classes_of(target, "y_true")
    )
    if kind not in ("binary", "multiclass"):
        raise InputError(f"y type must be 'binary' or 'multiclass', got '{kind}' instead.")
    scores = read_array(y_score, "y_score")
    check_lengths(len(actual), len(np.atleast_1d(scores)))
    weights = read_weights(sample_weight, len(actual))
    is_binary = kind == "binary" and len(listed or ()) <= 2
    if (scores.shape[1:] in ((), (1,))) != is_binary or scores.ndim > 2:
        raise InputError(
            f"`y_true` is {'binary' if is_binary else 'multiclass'}, and `y_score` has the shape {scores.shape}. Two "
            "classes take one score, and more take one each. If `y_true` lacks some, `labels` must be provided."
        )
    width = 2 if is_binary else scores.shape[1]
    actual = columns_of(classes, listed, width)[actual]
    if k >= width:
        warn_undefined(f"'k' ({k}) greater than or equal to 'n_classes' ({width}) will result in a perfect score.")
        hits = np.ones(len(actual), bool)
    elif is_binary:
        hits = (as_column(scores) > (0.5 if scores.min() >= 0 and scores.max() <= 1 else 0)) == actual
    else:
        hits = _among_the_top(scores, actual, k)
    total = float(hits.sum() if weights is None else hits @ weights)
    return total / float(len(hits) if weights is None else weights.sum()) if normalize else total


def _among_the_top(scores: Array, actual: Array, k: int) -> Array:
    above, level = Ranks(scores.T, actual, np.ones(len(actual))).rivals
    tied = np.flatnonzero((above < k) & (above + level > k))
    later = np.arange(scores.shape[1]) > actual[tied, None]
    above[tied] += (later & (scores[tied] == scores[tied, actual[tied], None])).sum(axis=1)
    return np.asarray(above < k)
