"""Every threshold of one score."""

from typing import Self, Unpack

from offdiag.errors import plural
from offdiag.kinds.matrix.result import ConfusionMatrix
from offdiag.kinds.scores.analysis import Sweep
from offdiag.kinds.scores.choosing import Choosing
from offdiag.kinds.scores.findings import SweepFindings
from offdiag.kinds.scores.reader import ScoreReader, SweepOptions
from offdiag.options import spelled_out
from offdiag.results.result import Kind
from offdiag.sources.columns import IntoColumn
from offdiag.sources.spellings import Label


class ThresholdSweep(Choosing[Sweep, ConfusionMatrix]):
    """The confusion matrix at every distinct score. An item is predicted positive if its score >= the threshold."""

    _kind = Kind("threshold_sweep", ScoreReader, Sweep, "threshold")
    _matrix, _findings = ConfusionMatrix, SweepFindings

    @classmethod
    @spelled_out
    def compute(cls, actual: IntoColumn = None, scores: IntoColumn = None, **options: Unpack[SweepOptions]) -> Self:
        """Sort the scores once. Of several classes, `positive` stands against the rest.

        Args:
            actual: Each item's true class. With `data`, a column's name; a usual name is found unaided.
            scores: Each item's score. Higher means more likely positive. Thresholds are in its own units, also
                with `scale="logit"`, which only makes probabilities for the metrics of those.
        """
        return cls._computed(actual, scores, options)

    @property
    def labels(self) -> tuple[Label, ...]:
        """The positive class and the other, in order."""
        return self._analysis.classes.labels

    @property
    def positive(self) -> Label | None:
        """The class that high scores point to."""
        return self._analysis.classes.positive

    @property
    def auc_error_bound(self) -> float:
        """With `bins`, the most by which ROC AUC can differ from that of the exact scores; else 0."""
        return self._analysis.auc_error_bound

    def __repr__(self) -> str:
        sizes = f"{plural(self.n, 'item')}, {plural(len(self.thresholds), 'threshold')}"
        return f"ThresholdSweep: {sizes}, positive {self.positive!r}"
