"""scikit-learn's classification, ranking and clustering metrics, on offdiag's counting and formulas.

Signatures, results, warnings and kinds of error are those of scikit-learn 1.10. Every other name of
`sklearn.metrics` is scikit-learn's own, and only those import it.
"""

from offdiag.sklearn.agreement import (
    accuracy_score,
    balanced_accuracy_score,
    class_likelihood_ratios,
    cohen_kappa_score,
    hamming_loss,
    matthews_corrcoef,
    zero_one_loss,
)
from offdiag.sklearn.areas import auc, average_precision_score, roc_auc_score
from offdiag.sklearn.averages import (
    f1_score,
    fbeta_score,
    jaccard_score,
    precision_recall_fscore_support,
    precision_score,
    recall_score,
)
from offdiag.sklearn.borrowed import borrowed
from offdiag.sklearn.clusterings import (
    adjusted_mutual_info_score,
    adjusted_rand_score,
    completeness_score,
    contingency_matrix,
    fowlkes_mallows_score,
    homogeneity_completeness_v_measure,
    homogeneity_score,
    mutual_info_score,
    normalized_mutual_info_score,
    pair_confusion_matrix,
    rand_score,
    v_measure_score,
)
from offdiag.sklearn.curves import confusion_matrix_at_thresholds, det_curve, precision_recall_curve, roc_curve
from offdiag.sklearn.matrices import confusion_matrix, multilabel_confusion_matrix
from offdiag.sklearn.probabilities import brier_score_loss, d2_brier_score, d2_log_loss_score, log_loss
from offdiag.sklearn.report import classification_report
from offdiag.sklearn.signals import InvalidParameterError, UndefinedMetricWarning
from offdiag.sklearn.thresholds import metric_at_thresholds
from offdiag.sklearn.top_k import top_k_accuracy_score

__all__ = [
    "InvalidParameterError",
    "UndefinedMetricWarning",
    "accuracy_score",
    "adjusted_mutual_info_score",
    "adjusted_rand_score",
    "auc",
    "average_precision_score",
    "balanced_accuracy_score",
    "brier_score_loss",
    "class_likelihood_ratios",
    "classification_report",
    "cohen_kappa_score",
    "completeness_score",
    "confusion_matrix",
    "confusion_matrix_at_thresholds",
    "contingency_matrix",
    "d2_brier_score",
    "d2_log_loss_score",
    "det_curve",
    "f1_score",
    "fbeta_score",
    "fowlkes_mallows_score",
    "hamming_loss",
    "homogeneity_completeness_v_measure",
    "homogeneity_score",
    "jaccard_score",
    "log_loss",
    "matthews_corrcoef",
    "metric_at_thresholds",
    "multilabel_confusion_matrix",
    "mutual_info_score",
    "normalized_mutual_info_score",
    "pair_confusion_matrix",
    "precision_recall_curve",
    "precision_recall_fscore_support",
    "precision_score",
    "rand_score",
    "recall_score",
    "roc_auc_score",
    "roc_curve",
    "top_k_accuracy_score",
    "v_measure_score",
    "zero_one_loss",
]

__getattr__ = borrowed
