"""Several models of one kind on the same items."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, Generic, TypeVar, Unpack, cast

from offdiag.errors import listing, plural
from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.intervals.estimator import refuse_other_method
from offdiag.intervals.paired import Paired
from offdiag.intervals.picked import worst_first
from offdiag.metrics.formulas.accuracy import coverage
from offdiag.metrics.request import IntoMetric, IntoMetrics, Request
from offdiag.options import CommonReportOptions, Method, ReportOptions, spelled_out
from offdiag.reports.models import ModelFindings
from offdiag.reports.report import Report
from offdiag.results.flat import Library, flat_scores, frame_of
from offdiag.results.result import Result

_Member = TypeVar("_Member", bound=Result[Any])
_Paired = TypeVar("_Paired", bound=Paired[Any])


class Models(Result[_Paired], Mapping[str, _Member], Generic[_Member, _Paired]):
    """Two or more models on the same items, each one's own result under its name. Make one with `od.compare`.

    Where a method takes a `model` and a `baseline`, the baseline is the first model unless named, and
    the model may be left out if there is only one other.
    """

    _compares = True
    _member: type[_Member]
    _findings: ClassVar[type[ModelFindings[Any]]]

    __eq__, __hash__ = Result.__eq__, Result.__hash__

    def __getitem__(self, name: str) -> _Member:
        if name not in self._counted.models:
            raise KeyError(name)
        return self._member(self._analysis.each[self._counted.models.index(name)].counted)

    def __iter__(self) -> Iterator[str]:
        return iter(self._counted.models)

    def __len__(self) -> int:
        return len(self._counted.models)

    @property
    def coverage(self) -> dict[str, float]:
        """The share of items that each model answered."""
        return {name: member.score(Request(coverage)) for name, member in zip(self, self._analysis.each, strict=True)}

    def _request(self, metric: IntoMetric | None, **options: Any) -> Request:
        return Request.of(self._analysis.lead if metric is None else metric, **options)

    def intervals(
        self,
        metric: IntoMetric | None = None,
        *,
        level: float = 0.95,
        method: Method | None = None,
        seed: int = 0,
        **options: Any,
    ) -> dict[str, Estimate]:
        """Each model's estimate, the best first. The options are those of `interval`."""
        request, confidence, names = self._request(metric, **options), Confidence(level, method, seed), list(self)
        estimates = [member.estimates([request], confidence)[0] for member in self._analysis.each]
        refuse_other_method(estimates, request, confidence)
        return {names[place]: estimates[place] for place in worst_first(request.metric, estimates, reverse=True)}

    def scores(self, metrics: IntoMetrics | None = None, *, prefix: str = "") -> dict[str, float]:
        """A flat dict with keys such as "new/accuracy". The arguments are those of one model's `scores`."""
        requests, members = self._requests(metrics).items(), zip(self, self._analysis.each, strict=True)
        return flat_scores((((model, name), each.score(r)) for model, each in members for name, r in requests), prefix)

    def to_frame(
        self,
        library: Library = "pandas",
        *,
        metrics: IntoMetrics | None = None,
        level: float | None = 0.95,
        seed: int = 0,
    ) -> Any:
        """A row for each `model`, with each metric and the ends of its interval."""
        requests, confidence = self._requests(metrics), Confidence.optional(level, None, seed)
        rows = [member.estimates(list(requests.values()), confidence) for member in self._analysis.each]
        columns = dict(zip(requests, zip(*rows, strict=True), strict=True))
        return frame_of(library, {"model": list(self)}, columns, with_ends=level is not None)

    def difference(
        self,
        metric: IntoMetric | None = None,
        model: str | None = None,
        baseline: str | None = None,
        *,
        level: float = 0.95,
        method: Method | None = None,
        seed: int = 0,
        **options: Any,
    ) -> Estimate:
        """The model's value minus the baseline's, with a paired interval. The options are those of `score`.

        Unless it is named, the metric is the first of the report, such as accuracy or ROC AUC.
        """
        pair, confidence = self._analysis.pair_of(model, baseline), Confidence(level, method, seed)
        estimates = self._analysis.differences([request := self._request(metric, **options)], *pair, confidence)
        refuse_other_method(estimates, request, confidence)
        return estimates[0]

    def verdict(self, metric: IntoMetric | None = None, *, level: float = 0.95, seed: int = 0) -> str:
        """Which model is best by a metric, in plain words, or that there is no clear difference."""
        options: ReportOptions = {
            "metrics": self._analysis.lead if metric is None else metric,
            "level": level,
            "seed": seed,
        }
        return self._findings(self._analysis, options).verdict()

    @spelled_out
    def report(self, *, baseline: str | None = None, **options: Unpack[CommonReportOptions]) -> Report:
        """The verdict, each model's metrics and their paired differences. The first metric decides.

        A requirement must hold for every model; one such as "accuracy.difference.low>=0" is about each model minus
        the baseline.

        Args:
            baseline: The model that the others are shown against; of three or more, the best if not set.
        """
        return self._findings(self._analysis, cast(ReportOptions, options), baseline).report()

    def __repr__(self) -> str:
        return f"{type(self).__name__} of {listing(self)} on {plural(self._analysis.item_count, 'item')}"
