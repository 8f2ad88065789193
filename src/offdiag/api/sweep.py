"""Every threshold of one score, and the one to use."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from offdiag.api.confusion import ConfusionMatrix
from offdiag.api.counts import Addable
from offdiag.api.groups import Groups
from offdiag.api.scored import Scored
from offdiag.api.shown import Shown
from offdiag.arrays import Array
from offdiag.errors import InputError, plural
from offdiag.inference import curves, thresholds
from offdiag.inference.choice import Chosen, constraints_in, cost_request
from offdiag.inference.curves import CurveKind, Points
from offdiag.inference.estimate import Confidence, Method
from offdiag.inference.gates import requirements_in
from offdiag.inference.sweep import Sweep
from offdiag.inputs.accounting import Missing
from offdiag.inputs.bins import Bins
from offdiag.inputs.columns import IntoColumn
from offdiag.inputs.opening import IntoData
from offdiag.inputs.scored import read_binary
from offdiag.inputs.set_aside import SetAside
from offdiag.inputs.spellings import Label
from offdiag.metrics.request import IntoMetric, Request
from offdiag.reports.report import Report


class Choice(Shown):
    """A threshold that `best` or `cheapest` found, and how far to trust it."""

    def __init__(self, chosen: Chosen) -> None:
        self._chosen = chosen

    @property
    def threshold(self) -> float:
        """Flag the scores from here up. It is one of the scores, or infinity to flag none."""
        return float(self._chosen.search.sweep.tally.thresholds[self._chosen.search.step])

    @cached_property
    def matrix(self) -> ConfusionMatrix:
        """The confusion matrix at the threshold."""
        return ThresholdSweep(self._chosen.search.sweep).at(self.threshold)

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
        """By how much it beats flagging "always", "never" and, if the scores are probabilities, from "0.5"."""
        return {name: self._chosen.gain_over(step) for name, step in self._chosen.alternatives.items()}

    @property
    def threshold_range(self) -> tuple[float, float]:
        """Where the same search ends in 95% of resamples."""
        return self._chosen.threshold_range

    def report(self, *, metrics: IntoMetric | Iterable[IntoMetric] | None = None, level: float | None = 0.95) -> Report:
        """The sweep's report, about this choice."""
        from offdiag.reports.threshold import threshold_report

        search = self._chosen.search
        confidence = Confidence.optional(level, seed=search.confidence.seed)
        return threshold_report(search.sweep, search.goal, search.requirements, metrics, confidence)

    def __repr__(self) -> str:
        return f"Choice(threshold={self.threshold}, {self._chosen.search.goal.name}={self.value:.6g})"


class ThresholdSweep(Scored, Addable):
    """The confusion matrix at every distinct score. An item is predicted positive if its score >= the threshold."""

    _KIND = "threshold_sweep"

    def __init__(self, subject: Sweep) -> None:
        if not isinstance(subject, Sweep):
            raise InputError("Use ThresholdSweep.compute(actual, scores).")
        self._sweep = subject

    @property
    def _subject(self) -> Sweep:
        return self._sweep

    @classmethod
    def compute(
        cls,
        actual: IntoColumn = None,
        scores: IntoColumn = None,
        *,
        data: IntoData = None,
        positive: Any = None,
        labels: Iterable[Any] | None = None,
        weights: IntoColumn = None,
        counts: IntoColumn = None,
        missing: Missing = "error",
        ignore: Any = None,
        by: IntoColumn = None,
        bins: Any = None,
        id: str | None = None,
    ) -> "ThresholdSweep":
        """Sort the scores once. They are used as given, so logits are fine; higher must mean more likely positive.

        The options are those of `ConfusionMatrix.compute`. Of several classes, `positive` stands against the rest.
        `bins` bounds memory by rounding scores down: a number of equal bins for probabilities, or else their edges.
        """
        rules = {"positive": positive, "labels": labels, "missing": missing, "ignore": ignore}
        binned = None if bins is None else Bins.of(bins)
        rows = read_binary(data, actual, [scores], id=id, weights=weights, counts=counts, by=by, bins=binned, **rules)
        return cls(Sweep.of(rows, edges=binned.edges if binned else None))

    @property
    def labels(self) -> tuple[Label, ...]:
        """The two classes."""
        return self._sweep.classes.labels

    @property
    def positive(self) -> Label | None:
        """The class that high scores point to."""
        return self._sweep.classes.positive

    @property
    def n(self) -> float:
        """The number of items, or their total weight."""
        return self._sweep.n  # type: ignore[no-any-return]

    @property
    def set_aside(self) -> SetAside:
        """How many rows were `.missing` or `.ignored`."""
        return self._sweep.set_aside

    @property
    def groups(self) -> "Groups[ThresholdSweep]":
        """A sweep for each group of `by=`, and the gaps between them."""
        return Groups(self._sweep, ThresholdSweep)

    @property
    def thresholds(self) -> Array:
        """Infinity, which flags nothing, and then each distinct score from the highest down."""
        view = self._sweep.tally.thresholds.view()
        view.flags.writeable = False
        return view

    @property
    def auc_error_bound(self) -> float:
        """With `bins`, the most by which ROC AUC can differ from that of the exact scores; else 0."""
        return self._sweep.auc_error_bound

    def along(self, metric: IntoMetric, *, undefined: float | None = None, **parameters: float | str) -> Array:
        """A metric of the confusion matrix at each of `thresholds`."""
        return thresholds.along(self._sweep, Request.of(metric, None, None, undefined, **parameters))

    def curve(self, kind: CurveKind = "roc") -> Points:
        """The `.x`, `.y` and `.thresholds` of the "roc", "precision_recall", "det", "gain" or "decision" curve."""
        return curves.points(self._sweep, kind)

    def at(self, threshold: float) -> ConfusionMatrix:
        """The confusion matrix when scores from `threshold` up are predicted positive."""
        return ConfusionMatrix(self._sweep.at(self._sweep.step(threshold), threshold))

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
        return Choice(Chosen.of(self._sweep, goal, constraints_in(require), Confidence(seed=seed)))

    def cheapest(
        self, *, fp: float, fn: float, prevalence: float | None = None, require: str | Iterable[str] = (), seed: int = 0
    ) -> Choice:
        """The threshold at which the errors cost least.

        Args:
            fp: What one false alarm costs.
            fn: What one miss costs.
            prevalence: The share of positives to expect in use, if it is not that of these items.
            require: As for `best`.
            seed: As for `best`.
        """
        return self.best(cost_request(fp, fn, prevalence).metric, require=require, seed=seed)

    def report(
        self,
        *,
        best: IntoMetric | None = None,
        fp: float | None = None,
        fn: float | None = None,
        prevalence: float | None = None,
        metrics: IntoMetric | Iterable[IntoMetric] | None = None,
        require: str | Iterable[str] = (),
        level: float | None = 0.95,
        method: Method = "wilson",
        seed: int = 0,
    ) -> Report:
        """How well the scores rank, and the threshold to use: the cheapest given costs, else the `best`, else by F1.

        A requirement on a metric of the matrix limits the search; one on a metric of the curve is only checked.
        `report.passed` is False if no threshold meets them. The rest is as for `ConfusionMatrix.report`.
        """
        from offdiag.reports.threshold import threshold_report

        by_cost = fp is not None or fn is not None or prevalence is not None
        if by_cost and best is not None:
            raise InputError("Choose the threshold by costs or by a metric, not by both.")
        goal = cost_request(fp, fn, prevalence) if by_cost else None if best is None else Request.of(best)
        requirements = requirements_in(require, scopes=self._sweep.scopes, set_aside=self.set_aside)
        return threshold_report(self._sweep, goal, requirements, metrics, Confidence.optional(level, method, seed))

    def __repr__(self) -> str:
        sizes = f"{plural(self.n, 'item')}, {plural(len(self.thresholds), 'threshold')}"
        return f"ThresholdSweep: {sizes}, positive {self.positive!r}"
