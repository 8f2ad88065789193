"""The names of `sklearn.metrics` that are no counting. They are scikit-learn's own, and load it when asked for."""

import importlib
from typing import Any

_LISTED = """
calinski_harabasz_score check_scoring cluster ConfusionMatrixDisplay consensus_score coverage_error
d2_absolute_error_score d2_pinball_score d2_tweedie_score davies_bouldin_score
dcg_score DetCurveDisplay DistanceMetric euclidean_distances explained_variance_score get_scorer get_scorer_names
hinge_loss label_ranking_average_precision_score label_ranking_loss make_scorer max_error mean_absolute_error
mean_absolute_percentage_error mean_gamma_deviance mean_pinball_loss mean_poisson_deviance mean_squared_error
mean_squared_log_error mean_tweedie_deviance median_absolute_error nan_euclidean_distances ndcg_score pairwise
pairwise_distances pairwise_distances_argmin pairwise_distances_argmin_min pairwise_distances_chunked pairwise_kernels
PrecisionRecallDisplay PredictionErrorDisplay r2_score RocCurveDisplay root_mean_squared_error
root_mean_squared_log_error silhouette_samples silhouette_score
"""
BORROWED = _LISTED.split()


def borrowed(name: str) -> Any:
    """A later scikit-learn may have more than those that are listed."""
    try:
        metrics = None if name.startswith("_") else importlib.import_module("sklearn.metrics")
    except ImportError as error:
        if name in BORROWED:
            raise ImportError(
                f"{name} is scikit-learn's own, and scikit-learn cannot be imported ({error}). "
                "Install it with: pip install scikit-learn"
            ) from None
        metrics = None
    if metrics is None or not hasattr(metrics, name):
        raise AttributeError(f"Neither offdiag.sklearn nor sklearn.metrics has {name!r}.")
    return getattr(metrics, name)
