"""What is derived from some counts. A kind says how a formula is given its statistic, and the rest follows."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import ClassVar, Self, TypeAlias, cast

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.tally import Tally
from offdiag.intervals.blocks import Blocks, affordable_blocks
from offdiag.intervals.coverage import UNKNOWN_ANSWERS, answers_of
from offdiag.intervals.design import Design
from offdiag.intervals.estimate import Confidence, Ends, Estimate
from offdiag.intervals.estimator import Sample, estimate, labelled
from offdiag.intervals.pulls import ends_of_mean
from offdiag.intervals.spread import Reach, changes_of, interval, spread_of_blocks
from offdiag.intervals.tables import Tables
from offdiag.labels.counted import Counted
from offdiag.labels.ordering import in_order
from offdiag.metrics.evaluation import final_values
from offdiag.metrics.forecasts import Forecasts
from offdiag.metrics.metric import OfItems, Range
from offdiag.metrics.request import Request
from offdiag.metrics.statistics import Answers
from offdiag.sources.source import is_side
from offdiag.sources.spellings import Label, meaning

Route: TypeAlias = tuple[Sample, Request]


class Analysis(Sample):
    """With `result` alone, a kind has averages, intervals, subjects, groups, gates and paired comparisons.

    It overrides `ends` where it has a method that is quicker or better than the jackknife.
    """

    def __init__(self, counted: Counted) -> None:
        self.counted, self.classes = counted, counted.classes

    def on(self, counted: Counted) -> Self:
        """The same analysis of other counts, such as one group's."""
        return type(self)(counted)

    @property
    def tally(self) -> Tally:
        return self.counted.tally

    @property
    def n(self) -> float:
        return self.counted.n

    @property
    def item_count(self) -> int:
        return self.counted.item_count

    @cached_property
    def design(self) -> Design:
        cells = self.counted.cells
        return Design.of(cells, self.counted.facts) if isinstance(cells, Tally) else Design(cells.is_weighted)

    def route(self, request: Request) -> Route:
        """The sample that a request is estimated on, if that is not this one, and what it is asked."""
        return self, request

    def _routed(self, request: Request) -> Route:
        if request.metric.statistic is not Answers:
            return self.route(request)
        request.refuse_class_or_average("for all items")
        return self.answers, replace(request, forfeits=False)

    @cached_property
    def answers(self) -> Tables:
        """Which items the model answered, including those that were set aside because it did not."""
        return answers_of(self.tally, self.classes, self.counted.set_aside, self.counted.facts)

    def score(self, request: Request) -> float:
        sample, request = self._routed(request)
        return float(final_values(request, sample.result(request)).item())

    def estimates(self, requests: Sequence[Request], confidence: Confidence | None) -> list[Estimate]:
        return [column[0] for column in estimate_routed(list(map(self._routed, requests)), confidence)]

    @property
    def unanswered_classes(self) -> list[str]:
        """Those that occur, but whose items were all set aside for want of an answer."""
        if not (labels := set(map(self.counted.class_of, self.counted.set_aside.unanswered_labels()))):
            return []
        answered = set(map(meaning, self.tally.keys["actual"].compact().levels.tolist()))
        return sorted(str(label) for label in labels if meaning(label) not in answered)

    def overlooks_unanswered(self, requests: Sequence[Request]) -> bool:
        """Whether a model could do well on all these metrics by answering less."""
        return self.counted.set_aside.has_unanswered

    def called(self, request: Request, mask: Array) -> str:
        return labelled("class", "classes", self.classes.labels, mask)

    def ends(self, requests: Sequence[Request], design: Design, confidence: Confidence) -> list[Ends]:
        found = {
            request: ends_of_mean(mean, None, request.metric.bounds, self.tally, design, confidence)
            for request in requests
            if (mean := self.mean_of_items(request))
        }
        if rest := [request for request in requests if request not in found]:
            found.update(zip(rest, self._jackknifed(rest, design, confidence), strict=True))
        return [found[request] for request in requests]

    def mean_of_items(self, request: Request) -> OfItems | None:
        return cast(OfItems, self.result(request)) if request.metric.statistic is Forecasts else None

    def _jackknifed(self, requests: Sequence[Request], design: Design, confidence: Confidence) -> list[Ends]:
        """Intervals from computing the metrics again without each block of the design's subjects or items."""
        without = np.array(
            [list(map(part.score, requests)) for part in self.without_each_block(design, confidence.seed)]
        )
        found = []
        for request, values in zip(requests, without.reshape(-1, len(requests)).T, strict=True):
            value, bounds = self.score(request), request.metric.bounds
            reach = Reach.of_share(value, bounds, self.effective_size, confidence)
            found.append(jackknife_ends(value, values, reach, bounds, design, confidence))
        return found

    def without_each_block(self, design: Design, seed: int) -> Iterator[Self]:
        tally = self.tally
        if design.subjects is None:  # the cells get an order of their own, so that one seed always deals the same items
            tally = tally.project(*(role for role in (*tally.keys, *tally.values) if role not in ("group", "cluster")))
            tally = in_order(
                tally, *(role for role in tally.keys if not (self.classes.labels and is_side(role)))
            ).distinct()
            design = Design.of(tally, self.counted.facts)
        width = max((len(getattr(values, "classes", None) or [0]) for values in tally.values.values()), default=1)
        blocks = Blocks.dealt(tally, design, seed, affordable_blocks(len(tally) * width))
        return (self.on(self.counted.of_cells(part)) for part in blocks.tallies())

    @property
    def effective_size(self) -> float:
        """How many independent items these are worth. Rows that a subject only repeats add none."""
        repeats = 1 if self.design.subjects is None else int(self.tally.items.min())
        return self.n * self.tally.size_per_count / repeats

    @property
    def is_grouped(self) -> bool:
        return self.counted.has("group")

    def group(self, position: int) -> Self:
        return self.on(self.counted.group(position))

    def group_sizes(self) -> Array:
        return self.counted.group_sizes()

    def per_group(self, requests: Sequence[Request], confidence: Confidence | None) -> list[list[Estimate]]:
        """For each request, its estimate in each group."""
        by_group = [self.group(i).estimates(requests, confidence) for i in range(len(self.counted.group_names))]
        unknown = None in self.counted.set_aside.silent_groups()
        return [
            [
                Estimate(math.nan, reason=UNKNOWN_ANSWERS) if unknown and r.metric.statistic is Answers else found[i]
                for found in by_group
            ]
            for i, r in enumerate(requests)
        ]


class OfEachClass(Analysis):
    """An analysis that also has a value for each class."""

    usual_of_class: ClassVar[str] = "recall,precision,f1"

    @property
    def listed_classes(self) -> Sequence[Label]:
        """The classes that `class_sizes` and `per_class` are about."""
        return self.classes.proper

    @abstractmethod
    def class_sizes(self) -> Array:
        """How many items actually have each class."""

    @abstractmethod
    def per_class(self, requests: Sequence[Request], confidence: Confidence | None) -> list[list[Estimate]]:
        """For each request, its estimate for each class against the rest."""


def jackknife_ends(
    value: float, without: Array, reach: Reach, bounds: Range, design: Design, confidence: Confidence
) -> Ends:
    """`without` has the value for each block left out."""
    method = design.jackknife_name
    if len(without) < 2:
        return Ends(math.nan, math.nan, method)
    changes = changes_of(without, value, bounds)
    return interval(
        value,
        spread_of_blocks(np.nan_to_num(changes) if design.subjects is None else changes),
        reach,
        bounds,
        confidence,
        method,
    )


def estimate_routed(routes: Sequence[Route], confidence: Confidence | None) -> list[list[Estimate]]:
    """The requests on one sample are estimated together, so that they share its resampling."""
    found: dict[int, list[Estimate]] = {}
    for sample in dict.fromkeys(sample for sample, _ in routes):
        places = [place for place, route in enumerate(routes) if route[0] is sample]
        found.update(zip(places, estimate(sample, [routes[place][1] for place in places], confidence), strict=True))
    return [found[place] for place in range(len(routes))]
