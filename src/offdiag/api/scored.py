"""`score` and `interval`, which every type offers in the same way."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Protocol

from offdiag.api.counts import Saved
from offdiag.api.shown import Shown
from offdiag.errors import InputError
from offdiag.inference.estimate import Confidence, Estimate, Method
from offdiag.metrics.request import Average, IntoMetric, Request


class Subject(Protocol):
    def score(self, request: Request) -> float: ...
    def estimates(self, requests: Sequence[Request], confidence: Confidence | None) -> list[Estimate]: ...


class Scored(Shown, Saved, ABC):
    @property
    @abstractmethod
    def _subject(self) -> Subject: ...

    def score(
        self,
        metric: IntoMetric,
        *,
        label: Any = None,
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
        return self._subject.score(Request.of(metric, label, average, undefined, **parameters))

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
            method: For a proportion: "wilson" (the default), "exact" or "resample". The rest are resampled.
            seed: Where resampling starts; one seed always gives one interval.
            options: Those of `score`.
        """
        request = Request.of(metric, **options)
        (estimate,) = self._subject.estimates([request], Confidence(level, method or "wilson", seed))
        if method in ("wilson", "exact") and estimate.method not in (method, None):
            raise InputError(
                f"The {method} interval is for a share of independent items, and {request.name} is not one here. "
                "Leave method= out."
            )
        return estimate
