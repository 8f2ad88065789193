"""Scores of two clusterings."""

import math
import sys
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.grouping import group, renumber
from offdiag.errors import InputError
from offdiag.metrics.clusterings.observed import ClusterSizes, Observed
from offdiag.metrics.clusterings.partitions import Pairs
from offdiag.metrics.formulas.information import mutual_info
from offdiag.metrics.formulas.pairs import adjusted_rand, fowlkes_mallows, rand
from offdiag.metrics.formulas.shared_information import (
    adjusted_mutual_info,
    completeness,
    homogeneity,
    normalized_mutual_info,
    v_measure,
)
from offdiag.metrics.metric import Metric
from offdiag.sklearn.signals import check_choice, check_flag, check_number, is_sparse, warn
from offdiag.sklearn.targets import ArrayLike, Labels, check_lengths, kind_of, positions, read_array, read_target

_MEANS = ("arithmetic", "geometric", "min", "max")
_FINITE = sys.float_info.max


def _read(labels_true: ArrayLike, labels_pred: ArrayLike) -> tuple[Labels, Labels]:
    true, predicted = _column(labels_true, "labels_true"), _column(labels_pred, "labels_pred")
    check_lengths(len(true.codes), len(predicted.codes), empty=True)
    return true, predicted


def _column(values: ArrayLike, name: str) -> Labels:
    target = read_target(values, name)
    if not isinstance(target, Labels):
        raise InputError(f"{name} must be 1D: shape is {target.cells.shape}")
    return target


def _observe(labels_true: ArrayLike, labels_pred: ArrayLike) -> Observed:
    true, predicted = _read(labels_true, labels_pred)
    (rows, columns), (sizes,) = group((true.codes, predicted.codes))
    if true.levels is not None or predicted.levels is not None:
        first = kind_of(true.values(rows.distinct), "labels_true")
        second = kind_of(predicted.values(columns.distinct), "labels_pred")
        if "continuous" in (first, second):
            warn(
                f"Clustering metrics expects discrete values but received {first} values for label, "
                f"and {second} values for target"
            )
    return Observed(
        ClusterSizes(rows.codes, len(rows.distinct), sizes), ClusterSizes(columns.codes, len(columns.distinct), sizes)
    )


def _similarity(metric: Metric, observed: Observed, **parameters: float | str) -> float:
    """Identical clusterings score 1, and any others for which the metric is undefined 0."""
    true, predicted = observed.sides.values()
    if true.count == predicted.count == len(observed.counts):
        return 1.0
    value = float(metric(observed.pairs if metric.statistic is Pairs else observed, **parameters))
    return 0.0 if math.isnan(value) else min(max(value, float(metric.bounds[0])), 1.0)


def contingency_matrix(
    labels_true: ArrayLike,
    labels_pred: ArrayLike,
    *,
    eps: float | None = None,
    sparse: bool = False,
    dtype: Any = np.int64,
) -> Any:
    """How many items each true cluster, in rows, shares with each predicted one, plus `eps`."""
    check_flag("sparse", sparse)
    if eps is not None:
        check_number("eps", eps, 0, _FINITE)
        if sparse:
            raise InputError("Cannot set 'eps' when sparse=True")
    true, predicted = _read(labels_true, labels_pred)
    (rows, columns), (sizes,) = group((true.codes, predicted.codes))
    cells = _in_order(true, *rows, "labels_true"), _in_order(predicted, *columns, "labels_pred")
    shape = len(rows.distinct), len(columns.distinct)
    counts = sizes.astype(dtype, copy=False)
    if counts is not sizes and counts.dtype != bool and (counts != sizes).any():
        raise InputError(f"A count of {sizes.max():,} does not fit dtype={counts.dtype}.")
    if sparse:
        return _sparse_type()((counts, cells), shape=shape)
    dense = np.zeros(shape, dtype)
    dense[cells] = counts
    return dense if eps is None else dense + eps


def _in_order(target: Labels, codes: Array, distinct: Array, name: str) -> Array:
    values = target.values(distinct)
    if target.levels is not None:
        kind_of(values, name)
    ordered = sorted(values)
    return codes if ordered == values else positions(values, ordered)[codes]


def _sparse_type() -> Any:
    """The kind of sparse container that scikit-learn is set to return."""
    from scipy.sparse import csr_array, csr_matrix

    settings: dict[str, Any] = getattr(sys.modules.get("sklearn"), "get_config", dict)()
    return csr_array if settings.get("sparse_interface") == "sparray" else csr_matrix


def pair_confusion_matrix(labels_true: ArrayLike, labels_pred: ArrayLike) -> Array:
    """Ordered pairs of items: [[apart in both, together in predicted only], [together in true only, in both]]."""
    observed = _observe(labels_true, labels_pred)
    together, merged, split, apart = observed.pair_counts
    return np.array([[apart, merged], [split, together]], np.int64 if observed.n**2 < 1 << 63 else object)


def rand_score(labels_true: ArrayLike, labels_pred: ArrayLike) -> float:
    """The share of pairs on which the clusterings agree."""
    return _similarity(rand, _observe(labels_true, labels_pred))


def adjusted_rand_score(labels_true: ArrayLike, labels_pred: ArrayLike) -> float:
    """Agreement on pairs beyond chance."""
    return _similarity(adjusted_rand, _observe(labels_true, labels_pred))


def fowlkes_mallows_score(labels_true: ArrayLike, labels_pred: ArrayLike) -> float:
    """The geometric mean of pair precision and pair recall."""
    return _similarity(fowlkes_mallows, _observe(labels_true, labels_pred))


def mutual_info_score(labels_true: ArrayLike, labels_pred: ArrayLike, *, contingency: ArrayLike = None) -> float:
    """The information that the clusterings share, in nats; from their `contingency` table, if that is given."""
    observed = _observe(labels_true, labels_pred) if contingency is None else _from_table(contingency)
    return float(mutual_info(observed)) if observed.n else 0.0


def _from_table(table: Any) -> Observed:
    if is_sparse(table):
        table = table.tocoo(copy=True)
        table.sum_duplicates()
        cells, sizes = table.coords, read_array(table.data, "contingency")
    else:
        table = read_array(table, "contingency")
        cells = table.nonzero()
        sizes = table[cells]
    if table.ndim != 2 or (sizes < 0).any():
        raise InputError("contingency must be a 2D table of counts from 0 up.")
    kept = sizes > 0
    rows, columns = (renumber(index[kept]) for index in cells)
    sizes = sizes[kept].astype(float)
    return Observed(
        ClusterSizes(rows.codes, len(rows.distinct), sizes), ClusterSizes(columns.codes, len(columns.distinct), sizes)
    )


def normalized_mutual_info_score(
    labels_true: ArrayLike, labels_pred: ArrayLike, *, average_method: str = "arithmetic"
) -> float:
    """Mutual information over a mean of the two entropies."""
    check_choice("average_method", average_method, _MEANS)
    return _similarity(normalized_mutual_info, _observe(labels_true, labels_pred), normaliser=average_method)


def adjusted_mutual_info_score(
    labels_true: ArrayLike, labels_pred: ArrayLike, *, average_method: str = "arithmetic"
) -> float:
    """Shared information beyond chance."""
    check_choice("average_method", average_method, _MEANS)
    return _similarity(adjusted_mutual_info, _observe(labels_true, labels_pred), normaliser=average_method)


def homogeneity_score(labels_true: ArrayLike, labels_pred: ArrayLike) -> float:
    """How far each predicted cluster holds only one true cluster."""
    return _similarity(homogeneity, _observe(labels_true, labels_pred))


def completeness_score(labels_true: ArrayLike, labels_pred: ArrayLike) -> float:
    """How far each true cluster lies in only one predicted cluster."""
    return _similarity(completeness, _observe(labels_true, labels_pred))


def v_measure_score(labels_true: ArrayLike, labels_pred: ArrayLike, *, beta: float = 1.0) -> float:
    """The harmonic mean of homogeneity and completeness, with completeness counted `beta` times."""
    check_number("beta", beta, 0, _FINITE)
    return _similarity(v_measure, _observe(labels_true, labels_pred), beta=beta)


def homogeneity_completeness_v_measure(
    labels_true: ArrayLike, labels_pred: ArrayLike, *, beta: float = 1.0
) -> tuple[float, float, float]:
    """All three from one count."""
    check_number("beta", beta, 0, _FINITE)
    observed = _observe(labels_true, labels_pred)
    return (
        _similarity(homogeneity, observed),
        _similarity(completeness, observed),
        _similarity(v_measure, observed, beta=beta),
    )
