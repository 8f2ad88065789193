"""Every threshold of one score, and the one to use."""

from collections.abc import Iterable
from functools import cached_property
from typing import Self, Unpack

from offdiag.arrays import Array
from offdiag.errors import InputError, plural
from offdiag.intervals.estimate import Confidence
from offdiag.kinds.matrix.result import ConfusionMatrix
from offdiag.kinds.scores import curves, search
from offdiag.kinds.scores.analysis import Sweep
from offdiag.kinds.scores.choice import Chosen, constraints_in, cost_request
from offdiag.kinds.scores.curves import CurveKind, Points
from offdiag.kinds.scores.findings import SweepFindings
from offdiag.kinds.scores.reader import ScoreReader, SweepOptions
from offdiag.metrics.request import IntoMetric, IntoMetrics, Request
from offdiag.options import ReportOptions, spelled_out
from offdiag.reports.report import Report
from offdiag.results.result import Kind
from offdiag.results.scored import Scored
from offdiag.results.shown import Shown
from offdiag.sources.columns import IntoColumn
from offdiag.sources.spellings import Label


class Choice(Shown):
    """A threshold that `best` or `cheapest` found, and how far to trust it."""

    def __init__(self, chosen: Chosen) -> None:
        self._chosen = chosen

    @property
    def threshold(self) -> float:
        """Flag the scores from here up. It is one of the scores, or infinity to flag none."""
        return float(self._chosen.search.sweep.steps.thresholds[self._chosen.search.step])

    @cached_property
    def matrix(self) -> ConfusionMatrix:
        """The confusion matrix at the threshold. Its intervals allow for the tuning."""
        return ConfusionMatrix(self._chosen.matrix(self.threshold))

    @property
    def value(self) -> float:
        """The metric there; for `cheapest`, the total cost. It flatters, since it was tuned on these items."""
        return self._chosen.value

    @property
    def held_out(self) -> float:
        """The value to expect on as many new items, by repeated 10-fold cross-validation of the whole search."""
        return self._chosen.held_out(self._chosen.search.goal)

    @property
    def savings(self) -> dict[str, float]:
        """How much it gains over flagging "always", "never" and, if the scores are probabilities, from "0.5"."""
        return {name: self._chosen.gain_over(step) for name, step in self._chosen.alternatives.items()}

    @property
    def threshold_range(self) -> tuple[float, float]:
        """Where the same search ends in 95% of resamples."""
        return self._chosen.threshold_range

    def report(self, *, metrics: IntoMetrics | None = None, level: float | None = 0.95) -> Report:
        """The sweep's report, about this choice."""
        made = self._chosen.search
        return SweepFindings(
            made.sweep, {"metrics": metrics, "level": level, "seed": made.confidence.seed}, of=self._chosen
        ).report()

    def __repr__(self) -> str:
        return f"Choice(threshold={self.threshold}, {self._chosen.search.goal.name}={self.value:.6g})"


class ThresholdSweep(Scored[Sweep]):
    """The confusion matrix at every distinct score. An item is predicted positive if its score >= the threshold."""

    _kind = Kind("threshold_sweep", ScoreReader, Sweep, "threshold")
    _findings = SweepFindings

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
    def thresholds(self) -> Array:
        """Infinity, which flags nothing, and then each distinct score from the highest down."""
        view = self._analysis.steps.thresholds.view()
        view.flags.writeable = False
        return view

    @property
    def auc_error_bound(self) -> float:
        """With `bins`, the most by which ROC AUC can differ from that of the exact scores; else 0."""
        return self._analysis.auc_error_bound

    def along(self, metric: IntoMetric, *, undefined: float | None = None, **parameters: float | str) -> Array:
        """A metric of the confusion matrix at each of `thresholds`."""
        return search.along(self._analysis, Request.of(metric, None, None, undefined, **parameters))

    def curve(self, kind: CurveKind = "roc") -> Points:
        """The `.x`, `.y` and `.thresholds` of the "roc", "precision_recall", "det", "gain" or "decision" curve."""
        return curves.points(self._analysis, kind)

    def at(self, threshold: float) -> ConfusionMatrix:
        """The confusion matrix when scores from `threshold` up are predicted positive."""
        return ConfusionMatrix(self._analysis.at(self._analysis.step(threshold), threshold))

    def best(
        self, metric: IntoMetric = "f1", *, require: str | Iterable[str] = (), seed: int = 0, **parameters: float | str
    ) -> Choice:
        """The threshold with the best value of a metric; of equals, the one with the fewest false alarms.

        Args:
            metric: Any metric of a confusion matrix.
            require: What must hold there, such as "precision>=0.99" or "precision.low>=0.95".
                If nothing satisfies it, `od.NoThresholdError` says how close one gets.
            seed: Where the resampling behind `held_out` and `threshold_range` starts.
            parameters: The metric's own.
        """
        goal = Request.of(metric, None, None, None, **parameters)
        return Choice(Chosen.of(self._analysis, goal, constraints_in(require, goal), Confidence(seed=seed)))

    def cheapest(
        self, *, fp: float, fn: float, prevalence: float | None = None, require: str | Iterable[str] = (), seed: int = 0
    ) -> Choice:
        """The threshold at which the errors cost least.

        Args:
            fp: What one false alarm costs.
            fn: What one miss costs.
            prevalence: The share of positives to expect in use, if it is not that of these items.
            require: What must hold at the threshold, as for `best`.
            seed: Where the resampling behind `held_out` and `threshold_range` starts.
        """
        return self.best(cost_request(fp, fn, prevalence).metric, require=require, seed=seed)

    @spelled_out
    def report(
        self,
        *,
        best: IntoMetric | None = None,
        fp: float | None = None,
        fn: float | None = None,
        prevalence: float | None = None,
        **options: Unpack[ReportOptions],
    ) -> Report:
        """How well the scores rank, and the threshold to use: the cheapest given costs, else the `best`, else by F1.

        A requirement on a metric of the matrix limits the search; one on a metric of the curve is only checked.
        `report.passed` is False if no threshold meets them. `fp`, `fn` and `prevalence` are as for `cheapest`.
        """
        by_cost = fp is not None or fn is not None or prevalence is not None
        if by_cost and best is not None:
            raise InputError("Choose the threshold by costs or by a metric, not by both.")
        goal = cost_request(fp, fn, prevalence) if by_cost else None if best is None else Request.of(best)
        return SweepFindings(self._analysis, options, goal).report()

    def __repr__(self) -> str:
        sizes = f"{plural(self.n, 'item')}, {plural(len(self.thresholds), 'threshold')}"
        return f"ThresholdSweep: {sizes}, positive {self.positive!r}"
