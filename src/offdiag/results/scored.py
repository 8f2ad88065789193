"""`score` and `interval`, which the result of one model has in the same way for every kind."""

from typing import Any, TypeVar

from offdiag.intervals.analysis import Analysis, OfEachClass
from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.intervals.estimator import refuse_other_method
from offdiag.metrics.request import Average, IntoMetric, IntoMetrics, Request
from offdiag.options import Method
from offdiag.results.flat import Library, flat_scores, frame_of, named_requests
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

    def scores(self, metrics: IntoMetrics | None = None, *, prefix: str = "") -> dict[str, float]:
        """A flat dict of floats, for a tracker or a trainer. In a key, `recall[cat]` becomes `recall_cat`.

        Args:
            metrics: As for `report`; if not set, those that a report shows.
            prefix: What each key starts with, such as "val/".
        """
        requests = self._requests(metrics).items()
        return flat_scores((([name], self._analysis.score(request)) for name, request in requests), prefix)

    def to_frame(
        self,
        library: Library = "pandas",
        *,
        metrics: IntoMetrics | None = None,
        level: float | None = 0.95,
        seed: int = 0,
    ) -> Any:
        """A row for each class: its `label`, its `n`, and each metric with the `_low` and `_high` end of its interval.

        A sweep and two clusterings have no such classes, and give one row for the whole.

        Args:
            library: Whose frame to make: "pandas", "polars" or "pyarrow".
            metrics: The columns; if not set, those that a report shows.
            level: That of the intervals; None leaves them out.
            seed: Where resampling starts.
        """
        analysis, confidence = self._analysis, Confidence.optional(level, None, seed)
        if isinstance(analysis, OfEachClass):
            requests = named_requests(analysis.usual_of_class if metrics is None else metrics)
            first: dict[str, Any] = {"label": analysis.listed_classes, "n": analysis.class_sizes()}
            found = analysis.per_class(list(requests.values()), confidence)
        else:
            requests, first = self._requests(metrics), {"n": [self.n]}
            found = [[each] for each in analysis.estimates(list(requests.values()), confidence)]
        return frame_of(library, first, dict(zip(requests, found, strict=True)), with_ends=level is not None)
