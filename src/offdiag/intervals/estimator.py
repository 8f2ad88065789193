"""The one estimator. It gives each metric its value, its reason and its interval, by the method that suits it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from offdiag.arrays import Array
from offdiag.errors import InputError, listing
from offdiag.intervals.binomial import binomial_interval
from offdiag.intervals.clumps import with_an_odd_subject
from offdiag.intervals.design import Design
from offdiag.intervals.estimate import Confidence, Ends, Estimate
from offdiag.intervals.spread import Reach
from offdiag.metrics.evaluation import explain_mean, final_values
from offdiag.metrics.metric import Mean, OfItems, Outcome, Proportion, values_of
from offdiag.metrics.request import Request


class Sample(ABC):
    """Counts that metrics can be estimated on: one table, or a batch of them along a first axis."""

    @property
    @abstractmethod
    def design(self) -> Design: ...

    @abstractmethod
    def result(self, request: Request, *, squared: bool = False) -> Outcome:
        """What the formula gives; with `squared`, on the squares of the weights. A share of items is a `Proportion`."""

    @abstractmethod
    def why_undefined(self, request: Request, table: int) -> str | None:
        """What one of the tables lacks, if anything does."""

    def called(self, request: Request, mask: Array) -> str:
        """The words for some of the classes or items that an average is taken over."""
        raise NotImplementedError

    @abstractmethod
    def ends(self, requests: Sequence[Request], design: Design, confidence: Confidence) -> list[Ends]:
        """The intervals under its design, or under that without its subjects."""

    def reach(self, requests: Sequence[Request], confidence: Confidence) -> Reach | None:
        """As (tables, metrics), how far weighted shares would go with a few unseen items, if that is known."""
        return None

    def may_be_infinite(self, request: Request) -> bool:
        """Whether an undefined value can still have a lower end."""
        return False

    def why_no_ends(self) -> str:
        """Why resampling left a defined value without an interval."""
        if self.design.subjects is not None:
            return "no interval: it rests on one subject, without whom it is undefined"
        return "no interval: there are too few items"

    def exact_range(self, request: Request, value: float) -> tuple[float, float] | None:
        """If the counts were coarsened, between what the value of the exact data lies."""
        return None


def labelled(noun: str, nouns: str, labels: Sequence[object], mask: Array) -> str:
    return f"{noun if mask.sum() == 1 else nouns} {listing((labels[i] for i in np.flatnonzero(mask).tolist()), 5)}"


TOO_BIASED = "no interval: the value is too biased at this sample size; it takes more items of each class or cluster"


def why_no_interval(request: Request, design: Design) -> str | None:
    return "a p-value or a standard error has no interval" if request.metric.is_test else design.obstacle


def estimate(sample: Sample, requests: Sequence[Request], confidence: Confidence | None) -> list[list[Estimate]]:
    """For each request, its estimate on each of the sample's tables."""
    results = [sample.result(request) for request in requests]
    undefined = [np.atleast_1d(np.isnan(values_of(result))) for result in results]
    ends: dict[int, Ends] = {}
    if confidence:
        may_have_one = (
            not lacks.all() or sample.may_be_infinite(r) for r, lacks in zip(requests, undefined, strict=True)
        )
        wanted = [i for i, may in enumerate(may_have_one) if may and not why_no_interval(requests[i], sample.design)]
        found = _intervals(sample, [requests[i] for i in wanted], [results[i] for i in wanted], confidence)
        ends = dict(zip(wanted, found, strict=True))
    return [
        _estimates(sample, request, results[i], undefined[i], ends.get(i), confidence is not None)
        for i, request in enumerate(requests)
    ]


def _intervals(
    sample: Sample, requests: Sequence[Request], results: Sequence[Outcome], confidence: Confidence
) -> list[Ends]:
    design, found = sample.design, dict[int, Ends]()
    for i, (request, result) in enumerate(zip(requests, results, strict=True)):
        if isinstance(result, Proportion) and confidence.method not in ("resample", "wald") and not design.strata:
            found[i] = _of_share(sample, request, result, confidence)
    if rest := [i for i in range(len(requests)) if i not in found]:
        found.update(zip(rest, sample.ends([requests[i] for i in rest], design.of_items, confidence), strict=True))
    by_items = [found[i] for i in range(len(requests))]
    if design.subjects is None or not requests:
        return by_items
    # Subjects with few errors or none hardly vary, and yet they say no more than independent items would.
    by_subjects = map(Ends.no_narrower_than, sample.ends(requests, design, confidence), by_items)
    return [
        with_an_odd_subject(ends, result, design, confidence) for ends, result in zip(by_subjects, results, strict=True)
    ]


def _of_share(sample: Sample, request: Request, share: Proportion, confidence: Confidence) -> Ends:
    squares = sample.result(request, squared=True) if sample.design.is_weighted else None
    ends = binomial_interval(share, squares if isinstance(squares, Proportion) else None, confidence)
    if squares is None or confidence.method or not (reach := sample.reach([request], confidence)):
        return ends
    value = values_of(share)
    return ends.no_narrower_than(Ends(value - reach.down[:, 0], value + reach.up[:, 0], None))


def _estimates(
    sample: Sample, request: Request, result: Outcome, undefined: Array, ends: Ends | None, wants_interval: bool
) -> list[Estimate]:
    values = np.atleast_1d(final_values(request, result))
    reasons = _reasons(sample, request, result, undefined)
    ends = ends or Ends(np.nan, np.nan, None)
    low, high, method, is_biased = ends.around(values, request.metric.bounds)
    if undefined.tolist() == [False] and (exact := sample.exact_range(request, value := float(values[0]))):
        low, high = np.clip([low - (value - exact[0]), high + (exact[1] - value)], *request.metric.bounds)
        if (slack := max(value - exact[0], exact[1] - value)) > 1e-12:
            reasons[0] = f"the scores are binned, so it may be off by up to {slack:.2g}"
    is_open = undefined & np.isposinf(ends.high)
    low, high = (
        np.where(is_open, given, np.where(undefined, np.nan, end)) for given, end in ((ends.low, low), (np.inf, high))
    )
    lacking = np.isnan(low)
    for table in np.flatnonzero(is_biased & ~undefined).tolist():
        reasons[table] = f"{reasons[table]}; {TOO_BIASED}" if reasons[table] else TOO_BIASED
    if wants_interval and (silent := [i for i in np.flatnonzero(lacking & ~undefined).tolist() if not reasons[i]]):
        why = why_no_interval(request, sample.design) or sample.why_no_ends()
        for table in silent:
            reasons[table] = why
    methods = np.where(lacking, np.array(None), np.asarray(method, object)).tolist()
    counts = []
    if isinstance(result, Proportion):
        counts = [
            *(np.atleast_1d(count).astype(float).tolist() for count in (result.part, result.whole)),
            [result.of] * len(values),
        ]
    return list(map(Estimate, values.tolist(), low.tolist(), high.tolist(), methods, reasons, *counts))


def _reasons(sample: Sample, request: Request, result: Outcome, undefined: Array) -> list[str | None]:
    """For each table, why the value is undefined, or what its average leaves out."""
    if isinstance(result, OfItems):
        return [result.reason or ("there are no items" if undefined.all() else None)]
    reasons: list[str | None] = [None] * len(undefined)
    for table in np.flatnonzero(undefined).tolist():
        reasons[table] = (
            sample.why_undefined(request, table) or request.metric.undefined or "its formula divides by zero"
        )
    if isinstance(result, Mean) and request.undefined is None and result.values.size:
        values = np.atleast_2d(result.values)
        weights, forfeited = (
            None if a is None else np.broadcast_to(a, values.shape) for a in (result.weights, result.forfeited)
        )
        forfeits = False if forfeited is None else forfeited.any(axis=-1)
        for table in np.flatnonzero((~np.isfinite(values).all(axis=-1) & ~undefined) | forfeits).tolist():
            mean = Mean(values[table], *(None if a is None else a[table] for a in (weights, forfeited)))
            reasons[table] = explain_mean(mean, partial(sample.called, request))
    return reasons


def refuse_other_method(estimates: Iterable[Estimate], request: Request, confidence: Confidence) -> None:
    """A method that was asked for by name is honoured or refused."""
    asked = confidence.method
    if asked in _MEANT_FOR and any(estimate.method not in (asked, None) for estimate in estimates):
        raise InputError(
            f"The {asked} interval is for {_MEANT_FOR[asked]}, and {request.name} is not one here. Leave method= out."
        )


_MEANT_FOR = {"wilson": "a share of independent items", "exact": "a share of independent items", "delong": "a ROC AUC"}
