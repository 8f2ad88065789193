"""The public names, which `offdiag` loads on first use."""

from offdiag.api.accumulator import Accumulator
from offdiag.api.class_scores import ClassScores
from offdiag.api.comparison import Comparison, compare
from offdiag.api.confusion import ConfusionMatrix, Hierarchy
from offdiag.api.contingency import ContingencyTable, PairConfusionMatrix
from offdiag.api.groups import Groups
from offdiag.api.loading import load, merge
from offdiag.api.multilabel import MultilabelConfusion
from offdiag.api.ranking import Ranking, compare_clusterings
from offdiag.api.score_comparison import ScoreComparison
from offdiag.api.scorer import scorer
from offdiag.api.sweep import Choice, ThresholdSweep
from offdiag.errors import InputError
from offdiag.inference.estimate import Estimate
from offdiag.inference.thresholds import NoThresholdError
from offdiag.inputs.files.file import File
from offdiag.inputs.keyed import Clusters
from offdiag.metrics.catalogue import catalogue
from offdiag.metrics.metric import Metric, Proportion, metric
from offdiag.metrics.statistics import Binary, Matrix
from offdiag.reports.catalogue import explain
from offdiag.reports.report import Format, Report

__all__ = [
    "Accumulator",
    "Binary",
    "Choice",
    "ClassScores",
    "Clusters",
    "Comparison",
    "ConfusionMatrix",
    "ContingencyTable",
    "Estimate",
    "File",
    "Format",
    "Groups",
    "Hierarchy",
    "InputError",
    "Matrix",
    "Metric",
    "MultilabelConfusion",
    "NoThresholdError",
    "PairConfusionMatrix",
    "Proportion",
    "Ranking",
    "Report",
    "ScoreComparison",
    "ThresholdSweep",
    "catalogue",
    "compare",
    "compare_clusterings",
    "explain",
    "load",
    "merge",
    "metric",
    "scorer",
]
