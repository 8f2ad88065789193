"""Several models of any kind on the same items: each one's analysis, and the differences between them."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np

from offdiag.arrays import Array
from offdiag.errors import InputError, listing
from offdiag.intervals.analysis import Analysis, jackknife_ends
from offdiag.intervals.design import Design
from offdiag.intervals.estimate import Confidence, Ends, Estimate
from offdiag.intervals.estimator import TOO_BIASED, why_no_interval
from offdiag.intervals.pulls import ends_of_mean
from offdiag.intervals.spread import Reach
from offdiag.labels.counted import Counted
from offdiag.metrics.forecasts import Forecasts
from offdiag.metrics.metric import Outcome
from offdiag.metrics.request import Request
from offdiag.metrics.statistics import Answers

_Member = TypeVar("_Member", bound=Analysis)


class Paired(Analysis, Generic[_Member]):
    """A difference is jackknifed with both models on the same blocks, so that the luck which they share cancels.

    A kind overrides `paired_ends` where it has a better method, and `p_value` where it has a test.
    """

    member: Callable[[Counted], _Member]

    @property
    @abstractmethod
    def lead(self) -> str:
        """The metric that decides a comparison unless another is named."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.counted.models

    @cached_property
    def each(self) -> list[_Member]:
        return [self.member(self.counted.of_model(place)) for place in range(len(self.names))]

    @property
    def n(self) -> float:
        return self.each[0].n

    @property
    def item_count(self) -> int:
        return self.each[0].item_count

    def group_sizes(self) -> Array:
        return self.each[0].group_sizes()

    def result(self, request: Request, *, squared: bool = False) -> Outcome:
        raise InputError(
            f"Several models have no one {request.name}. Take a model first, as in models[{self.names[0]!r}]."
        )

    def why_undefined(self, request: Request, table: int) -> str | None:
        return None

    def overlooks_unanswered(self, requests: Sequence[Request]) -> bool:
        return any(member.overlooks_unanswered(requests) for member in self.each)

    def place_of(self, name: str) -> int:
        if str(name) not in self.names:
            raise InputError(f"There is no model {name!r}. The models are {listing(self.names, 30)}.")
        return self.names.index(str(name))

    def pair_of(self, model: str | None, baseline: str | None) -> tuple[int, int]:
        """The baseline is the first model unless named, and the model may be left out if there is only one other."""
        mine = None if model is None else self.place_of(model)
        theirs = int(mine == 0) if baseline is None else self.place_of(baseline)
        if len(self.names) < 2:
            raise InputError("It takes two models to compare them.")
        if mine is None and len(self.names) > 2:
            raise InputError(f"Name the model to compare: one of {listing(self.names, 30)}.")
        if mine == theirs:
            raise InputError("The model and the baseline are the same.")
        return 1 - theirs if mine is None else mine, theirs

    def differences(
        self, requests: Sequence[Request], model: int, baseline: int, confidence: Confidence | None
    ) -> list[Estimate]:
        """The model's value minus the baseline's."""
        pairs = zip(*(self.each[place].estimates(requests, None) for place in (model, baseline)), strict=True)
        found = [Estimate(mine.value - theirs.value, reason=mine.reason or theirs.reason) for mine, theirs in pairs]
        if confidence is None:
            return found
        obstacles = [self._obstacle(request) for request in requests]
        wanted = [i for i, point in enumerate(found) if not obstacles[i] and not math.isnan(point.value)]
        asked = [requests[i] for i in wanted]
        ends = self.paired_ends(asked, model, baseline, self.design.of_items, confidence) if asked else []
        if asked and self.design.subjects is not None:
            ends = list(
                map(Ends.no_narrower_than, self.paired_ends(asked, model, baseline, self.design, confidence), ends)
            )
        for i, interval in zip(wanted, ends, strict=True):
            reach = requests[i].metric.bounds[1] - requests[i].metric.bounds[0]
            low, high, method, is_biased = self._for_exact_scores(
                requests[i], interval.around(found[i].value, (-reach, reach)), model, baseline
            )
            if math.isnan(low):
                obstacles[i] = TOO_BIASED if is_biased else self.why_no_ends()
            else:
                found[i] = replace(found[i], low=max(float(low), -reach), high=min(float(high), reach), method=method)
        return [
            replace(
                point,
                reason=(point.reason or why)
                if math.isnan(point.value)
                else "; ".join(filter(None, (why, point.reason))) or None,
            )
            for point, why in zip(found, obstacles, strict=True)
        ]

    def _for_exact_scores(self, request: Request, ends: Ends, model: int, baseline: int) -> Ends:
        low, high = ends[:2]
        for place in (model, baseline):
            member = self.each[place]
            if exact := member.exact_range(request, value := member.score(request)):
                below, above = (value - exact[0], exact[1] - value)[:: 1 if place == model else -1]
                low, high = low - below, high + above
        return ends._replace(low=low, high=high)

    def _obstacle(self, request: Request) -> str | None:
        if request.metric.statistic is Answers:
            return "no interval: coverage is judged model by model"
        if self.counted.has("model"):
            return "no interval: these counts were saved without which items the models share"
        return why_no_interval(request, self.design)

    def paired_ends(
        self, requests: Sequence[Request], model: int, baseline: int, design: Design, confidence: Confidence
    ) -> list[Ends]:
        found, resampled = [], [request for request in requests if request.metric.statistic is not Forecasts]
        left_out = dict(zip(resampled, self._left_out(resampled, design, confidence.seed), strict=True))
        for request in requests:
            span = request.metric.bounds[1] - request.metric.bounds[0]
            if mean := self.each[model].mean_of_items(request):
                theirs = self.each[baseline].mean_of_items(request)
                found.append(ends_of_mean(mean, theirs, (-span, span), self.tally, design, confidence))
                continue
            without = left_out[request]
            value = self.each[model].score(request) - self.each[baseline].score(request)
            reach = Reach.of_share(value, (-span, span), self.each[0].effective_size, confidence)
            found.append(
                jackknife_ends(
                    value, without[:, model] - without[:, baseline], reach, (-span, span), design, confidence
                )
            )
        return found

    @cached_property
    def _known(self) -> dict[tuple[Request, bool, int], Array]:
        return {}

    def _left_out(self, requests: Sequence[Request], design: Design, seed: int) -> list[Array]:
        """For each request, (blocks, models): its value without each block. Every pair of models reuses them."""
        keys = [(request, design.subjects is None, seed) for request in requests]
        if new := [key for key in keys if key not in self._known]:
            parts = self.without_each_block(design, seed)
            values = np.array([[[member.score(key[0]) for member in part.each] for key in new] for part in parts])
            self._known.update(zip(new, values.reshape(-1, len(new), len(self.names)).swapaxes(0, 1), strict=True))
        return [self._known[key] for key in keys]

    def p_value(self, request: Request, model: int, baseline: int) -> float | None:
        """The p-value that two models are equal on a metric, corrected for all pairs; None if there is no test."""
        return None

    def differ_clearly(
        self, request: Request, difference: Estimate, model: int, baseline: int, confidence: Confidence
    ) -> bool:
        """Whether two models differ, allowing for all the pairs that could have been picked."""
        margin = difference.value - difference.low if difference.value > 0 else difference.high - difference.value
        if (p_value := self.p_value(request, model, baseline)) is not None:
            return abs(difference.value) > margin and p_value < 1 - confidence.level
        return abs(difference.value) > margin * confidence.for_family(math.comb(len(self.names), 2)).z / confidence.z


def holm(p_values: Array) -> Array:
    """The p-values after Holm's step-down correction."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty(len(order))
    corrected[order] = np.minimum(1, np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)))
    return corrected
