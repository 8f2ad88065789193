"""The public names. `__init__.py` loads each from here on first use."""

from .accumulator import Accumulator
from .comparing import compare, compare_clusterings
from .errors import InputError
from .intervals.estimate import Estimate
from .intervals.gaps import Gap, Summary
from .intervals.picked import Weakest
from .intervals.planning import sample_size
from .intervals.requirements import Check
from .intervals.trends import Trend
from .kinds.boxes.result import Box, BoxComparison, BoxConfusion
from .kinds.class_scores.result import ClassScores, ClassScoresComparison
from .kinds.clusterings.explanation import Culprit, Share
from .kinds.clusterings.keyed import Clusters
from .kinds.clusterings.models import Ranking
from .kinds.clusterings.result import ContingencyTable, PairConfusionMatrix
from .kinds.linkage.analysis import Link
from .kinds.linkage.result import LinkageSweep
from .kinds.matrix.analysis import Confusion
from .kinds.matrix.costs import Cost, CostlyCell
from .kinds.matrix.models import Comparison
from .kinds.matrix.paired import Change, CochranQ, PairedTest
from .kinds.matrix.result import ConfusionMatrix, Counts, Hierarchy
from .kinds.multilabel.analysis import Substitution
from .kinds.multilabel.result import MultilabelComparison, MultilabelConfusion
from .kinds.scores.choosing import Choice
from .kinds.scores.curves import Points
from .kinds.scores.models import ScoreComparison
from .kinds.scores.paired import DeLongTest
from .kinds.scores.result import ThresholdSweep
from .kinds.scores.search import NoThresholdError
from .kinds.slices.found import Slice
from .kinds.slices.mistakes import mistakes
from .kinds.slices.result import Slices
from .kinds.spans.result import Span, SpanComparison, SpanConfusion
from .labels.set_aside import SetAside
from .loading import load, merge
from .metrics.catalogue import catalogue
from .metrics.metric import Metric, Proportion, metric
from .metrics.statistics import Binary, Matrix
from .reports.catalogue import explain
from .reports.report import Format, Report
from .results.models import Models
from .results.result import Groups
from .scoring import Scorer, scorer
from .sources.files.file import File

__version__: str

__all__ = [
    "Accumulator",
    "Binary",
    "Box",
    "BoxComparison",
    "BoxConfusion",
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
    "Link",
    "LinkageSweep",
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
    "Slice",
    "Slices",
    "Span",
    "SpanComparison",
    "SpanConfusion",
    "Substitution",
    "Summary",
    "ThresholdSweep",
    "Trend",
    "Weakest",
    "catalogue",
    "compare",
    "compare_clusterings",
    "explain",
    "load",
    "merge",
    "metric",
    "mistakes",
    "sample_size",
    "scorer",
]
