"""The public names, which `offdiag` loads on first use. Importing a kind's result registers it."""

from offdiag.accumulator import Accumulator
from offdiag.comparing import compare, compare_clusterings
from offdiag.errors import InputError
from offdiag.intervals.estimate import Estimate
from offdiag.intervals.gaps import Gap
from offdiag.intervals.requirements import Check
from offdiag.kinds.class_scores.result import ClassScores, ClassScoresComparison
from offdiag.kinds.clusterings.explanation import Culprit, Share
from offdiag.kinds.clusterings.keyed import Clusters
from offdiag.kinds.clusterings.models import Ranking
from offdiag.kinds.clusterings.result import ContingencyTable, PairConfusionMatrix
from offdiag.kinds.matrix.analysis import Confusion
from offdiag.kinds.matrix.costs import Cost, CostlyCell
from offdiag.kinds.matrix.models import Comparison
from offdiag.kinds.matrix.paired import Change, CochranQ, PairedTest
from offdiag.kinds.matrix.result import ConfusionMatrix, Counts, Hierarchy
from offdiag.kinds.multilabel.analysis import Substitution
from offdiag.kinds.multilabel.result import MultilabelComparison, MultilabelConfusion
from offdiag.kinds.scores.curves import Points
from offdiag.kinds.scores.models import ScoreComparison
from offdiag.kinds.scores.paired import DeLongTest
from offdiag.kinds.scores.result import Choice, ThresholdSweep
from offdiag.kinds.scores.search import NoThresholdError
from offdiag.labels.set_aside import SetAside
from offdiag.loading import load, merge
from offdiag.metrics.catalogue import catalogue
from offdiag.metrics.metric import Metric, Proportion, metric
from offdiag.metrics.statistics import Binary, Matrix
from offdiag.reports.catalogue import explain
from offdiag.reports.report import Format, Report
from offdiag.results.models import Models
from offdiag.results.result import Groups
from offdiag.scoring import Scorer, scorer
from offdiag.sources.files.file import File

__all__ = [
    "Accumulator",
    "Binary",
    "Change",
    "Check",
    "Choice",
    "ClassScores",
    "ClassScoresComparison",
    "Clusters",
    "CochranQ",
    "Comparison",
    "Confusion",
    "ConfusionMatrix",
    "ContingencyTable",
    "Cost",
    "CostlyCell",
    "Counts",
    "Culprit",
    "DeLongTest",
    "Estimate",
    "File",
    "Format",
    "Gap",
    "Groups",
    "Hierarchy",
    "InputError",
    "Matrix",
    "Metric",
    "Models",
    "MultilabelComparison",
    "MultilabelConfusion",
    "NoThresholdError",
    "PairConfusionMatrix",
    "PairedTest",
    "Points",
    "Proportion",
    "Ranking",
    "Report",
    "ScoreComparison",
    "Scorer",
    "SetAside",
    "Share",
    "Substitution",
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
