"""What every sweep offers: its thresholds, its curves, and the choice of one."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import ClassVar, Generic, TypeVar, Unpack

from offdiag.arrays import Array
from offdiag.errors import InputError
from offdiag.intervals.estimate import Confidence
from offdiag.kinds.scores import curves, search
from offdiag.kinds.scores.analysis import Sweep
from offdiag.kinds.scores.choice import Chosen, constraints_in, cost_request
from offdiag.kinds.scores.curves import CurveKind, Points
from offdiag.kinds.scores.findings import SweepFindings
from offdiag.labels.counted import Counted
from offdiag.metrics.request import IntoMetric, IntoMetrics, Request
from offdiag.options import ReportOptions, spelled_out
from offdiag.reports.report import Report
from offdiag.results.scored import Scored
from offdiag.results.shown import Shown

_Matrix = TypeVar("_Matrix")
_Sweep = TypeVar("_Sweep", bound=Sweep)


class Choice(Shown, Generic[_Matrix]):
    """A threshold that `best` or `cheapest` found, and how far to trust it."""

    def __init__(self, chosen: Chosen, matrix: Callable[[Counted], _Matrix], findings: type[SweepFindings]) -> None:
        self._chosen, self._matrix, self._findings = chosen, matrix, findings

    @property
    def threshold(self) -> float:
        """Flag the scores from here up. It is one of the scores, or infinity to flag none."""
        return float(self._chosen.search.sweep.steps.thresholds[self._chosen.search.step])

    @cached_property
    def matrix(self) -> _Matrix:
        """The confusion matrix at the threshold. Its intervals allow for the tuning."""
        return self._matrix(self._chosen.matrix(self.threshold))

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
        return self._findings(
            made.sweep, {"metrics": metrics, "level": level, "seed": made.confidence.seed}, of=self._chosen
        ).report()

    def __repr__(self) -> str:
        return f"Choice(threshold={self.threshold}, {self._chosen.search.goal.name}={self.value:.6g})"


class Choosing(Scored[_Sweep], Generic[_Sweep, _Matrix]):
    _matrix: Callable[[Counted], _Matrix]
    _findings: ClassVar[type[SweepFindings]]

    @property
    def thresholds(self) -> Array:
        """Infinity, which flags nothing, and then each distinct score from the highest down."""
        view = self._analysis.steps.thresholds[: self._analysis.offered]
        view.flags.writeable = False
        return view

    def along(self, metric: IntoMetric, *, undefined: float | None = None, **parameters: float | str) -> Array:
        """A metric of the confusion matrix at each of `thresholds`."""
        return search.along(self._analysis, Request.of(metric, None, None, undefined, **parameters))

    def curve(self, kind: CurveKind = "roc") -> Points:
        """The `.x`, `.y` and `.thresholds` of the "roc", "precision_recall", "det", "gain" or "decision" curve."""
        return curves.points(self._analysis, kind)

    def at(self, threshold: float) -> _Matrix:
        """The confusion matrix when scores from `threshold` up are predicted positive."""
        return self._matrix(self._analysis.at(self._analysis.step(threshold), threshold))

    def best(
        self, metric: IntoMetric = "f1", *, require: str | Iterable[str] = (), seed: int = 0, **parameters: float | str
    ) -> Choice[_Matrix]:
        """The threshold with the best value of a metric; of equals, the one with the fewest false alarms.

        Args:
            metric: Any metric of a confusion matrix.
            require: What must hold there, such as "precision>=0.99" or "precision.low>=0.95".
                If nothing satisfies it, `od.NoThresholdError` says how close one gets.
            seed: Where the resampling behind `held_out` and `threshold_range` starts.
            parameters: The metric's own.
        """
        goal = Request.of(metric, None, None, None, **parameters)
        chosen = Chosen.of(self._analysis, goal, constraints_in(require, goal), Confidence(seed=seed))
        return Choice(chosen, self._matrix, self._findings)

    def cheapest(
        self, *, fp: float, fn: float, prevalence: float | None = None, require: str | Iterable[str] = (), seed: int = 0
    ) -> Choice[_Matrix]:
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
        return self._findings(self._analysis, options, goal).report()
