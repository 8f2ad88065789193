"""`score` and `interval`, which the result of one model has in the same way for every kind."""

from typing import Any, TypeVar

from offdiag.intervals.analysis import Analysis
from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.intervals.estimator import refuse_other_method
from offdiag.metrics.request import Average, IntoMetric, Request
from offdiag.options import Method
from offdiag.results.result import Result

_Analysis = TypeVar("_Analysis", bound=Analysis)


class Scored(Result[_Analysis]):
    """The result of one model, which has a value for each metric of its kind."""

    def score(
        self,
        metric: IntoMetric,
        *,
        label: object = None,
        average: Average | None = None,
        undefined: float | None = None,
        **parameters: float | str,
    ) -> float:
        """A metric's value. An undefined one is NaN, and `interval(...).reason` says why.

        Args:
            metric: A name or alias from `offdiag metrics`, or a metric of your own.
            label: The class to score against the rest, in place of the positive class.
            average: "macro", "micro" or "weighted" over the classes. A class that the predictions leave undefined
                counts as the worst, and any other undefined one is left out.
                Items with several labels also have "samples", the mean over items.
            undefined: The value to use wherever the metric is undefined.
            parameters: The metric's own, such as `beta=2`.
        """
        return self._analysis.score(Request.of(metric, label, average, undefined, **parameters))

    def interval(
        self,
        metric: IntoMetric,
        *,
        level: float = 0.95,
        method: Method | None = None,
        seed: int = 0,
        **options: Any,
    ) -> Estimate:
        """A metric's `.value` with the `.low` and `.high` end of its confidence interval.

        Args:
            metric: As for `score`.
            level: The share of such intervals that should hold the true value.
            method: A published interval in place of the default: "wilson" or "exact" for a share of independent
                items, "delong" for a ROC AUC, or "wald" for any metric. "resample" takes a share like the rest.
            seed: Where resampling starts; one seed always gives one interval.
            options: Those of `score`.
        """
        request, confidence = Request.of(metric, **options), Confidence(level, method, seed)
        estimates = self._analysis.estimates([request], confidence)
        refuse_other_method(estimates, request, confidence)
        return estimates[0]
