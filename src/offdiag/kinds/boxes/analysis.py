"""Everything that is derived from true and detected boxes."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Self, cast

import numpy as np

from offdiag.arrays import Array
from offdiag.counting import box_kernels as kernels
from offdiag.counting.keys import Key, objects
from offdiag.counting.precision import rounded
from offdiag.errors import InputError
from offdiag.intervals.design import Design
from offdiag.intervals.estimate import Confidence, Ends, Estimate
from offdiag.kinds.boxes.matching import SIZES, Matching
from offdiag.kinds.boxes.side import are_shares
from offdiag.kinds.matched.analysis import NONE, Matched, Matches, with_the_unmatched
from offdiag.labels.counted import Counted
from offdiag.metrics.detections import Detections, Size
from offdiag.metrics.formulas.boxes import coco_ap
from offdiag.metrics.formulas.scores import average_precision
from offdiag.metrics.metric import Mean, Outcome
from offdiag.metrics.request import Request
from offdiag.metrics.statistics import Binary

_FEWEST_BOXES = 10
_MANY_CLASSES = 10
"""From here on, a mean varies less between samples than its rare classes flatter it."""
NO_PIXELS = "the boxes are in shares of the image, so their sizes are unknown; give the images with images= (--images)"


class Boxes(Matched, Detections):
    usual_background = "background"
    usual_of_class = "recall,precision,coco_ap"
    causes = ("right", "wrong class", "poorly placed", "duplicate", "nothing there", "missed")

    def __init__(self, counted: Counted) -> None:
        super().__init__(counted)
        self.iou: float = counted.facts["iou"]
        self.threshold: float = counted.facts["threshold"]
        self._known: dict[Size, Array] = {}
        self._grid_effects: dict[Size, Array] = {}
        self._whole: Boxes | None = None
        """What this is a reweighted copy of."""

    @cached_property
    def matching(self) -> Matching:
        return Matching(self.truth, self.predicted, len(self.classes.labels))

    @cached_property
    def has_pixels(self) -> bool:
        return not are_shares(self.truth.columns["box"])

    @cached_property
    def explained(self) -> tuple[Matches, Array]:
        counted, partners, causes = self.matching.at(self.iou, self.threshold)
        is_missed = ~self.matching.crowds
        is_missed[partners[partners != NONE]] = False
        missed = np.flatnonzero(is_missed)
        return with_the_unmatched(partners, counted, missed, missed[:0]), np.append(
            causes, np.full(len(missed), kernels.MISSED)
        )

    @property
    def matches(self) -> Matches:
        return self.explained[0]

    @property
    def in_crowds(self) -> int:
        """The detections from the threshold up that are neither right nor wrong."""
        kept = np.count_nonzero(self.matching.scores >= rounded(self.threshold, self.predicted.precision))
        return int(kept - np.count_nonzero(self.matches.predicted != NONE))

    def by_size(self) -> Counted:
        """The matrix with a group for each size, which is the true box's where there is one."""
        if not self.has_pixels:
            raise InputError(f"There are no sizes: {NO_PIXELS}.")
        true, found = self.matches
        areas = np.where(
            true != NONE, np.append(self.truth.columns["area"], 0)[true], np.append(self.matching.areas, 0)[found]
        )
        names = list(SIZES)[1:]
        sizes = Key(np.searchsorted([SIZES[name][0] for name in names[1:]], areas, "right"), objects(names))
        counted = self.as_matrix(self.matches, group=sizes)
        return replace(counted, origin=replace(counted.origin, columns={"by:0": "size"}))

    def average_precisions(self, size: Size) -> Array:
        if size not in self._known:
            if self._whole is None:
                self._known[size] = self.matching.average_precisions(size, self.mass)
            else:
                area = self.matching.average_precisions(size, self.mass, on_grid=False)
                self._known[size] = area + self._whole.grid_effect(size)
        return self._if_known(size, self._known[size])

    def grid_effect(self, size: Size) -> Array:
        """What COCO's grid of recalls adds. It jumps when one image is left out, which the jackknife would magnify."""
        if size not in self._grid_effects:
            area = self.matching.average_precisions(size, self.mass, on_grid=False)
            self._grid_effects[size] = self.average_precisions(size) - area
        return self._grid_effects[size]

    def recalls(self, size: Size, most: int) -> Array:
        return self._if_known(size, self.matching.recalls(size, most, self.mass))

    def _if_known(self, size: Size, values: Array) -> Array:
        return values if size == "all" or self.has_pixels else values * np.nan

    def with_mass(self, mass: Array) -> Self:
        _ = self.has_pixels
        changed = super().with_mass(mass)
        changed._known, changed._whole = {}, self
        return changed

    def placed(self, request: Request) -> Request:
        if request.metric == average_precision or request.metric.statistic is Detections:
            metric = coco_ap if request.metric == average_precision else request.metric
            return replace(request, metric=metric, average=None if request.average == "macro" else request.average)
        return super().placed(request)

    def result(self, request: Request, *, squared: bool = False) -> Outcome:
        request = self.placed(request)
        if request.metric.statistic is not Detections:
            return super().result(request)
        if request.average:
            raise InputError(f"{request.metric.name} is the plain mean over classes, or else for one class.")
        mean = cast(Mean, request.metric.result(self))
        return mean if request.label is None else np.asarray(mean.values[self.classes.position_for(request)])

    def ends(self, requests: Sequence[Request], design: Design, confidence: Confidence) -> list[Ends]:
        """The best precision at a recall or above flatters every class, so a mean AP is often biased by over its
        standard error. Unless most classes are rare, the jackknife sees that bias, and the interval reaches down."""
        found = super().ends(requests, design, confidence)
        return [
            each._replace(is_biased=self._is_biased(self.placed(request), each))
            for request, each in zip(requests, found, strict=True)
        ]

    @cached_property
    def _effective_class_sizes(self) -> dict[Size, Array]:
        """For each size, how many true boxes the classes that have any are worth."""
        found = {size: self.matching.class_sizes(size, np.ones(len(self.tally))) for size in SIZES}
        return {
            size: counts[counts > 0] * self.tally.size_per_count * self.n / max(self.item_count, 1)
            for size, counts in found.items()
        }

    def _is_biased(self, request: Request, ends: Ends) -> bool:
        size: Size = next((size for size in SIZES if request.metric.name.endswith(size)), "all")
        sizes = self._effective_class_sizes[size]
        if len(sizes) and np.median(sizes) >= _FEWEST_BOXES:
            return False
        is_mean_ap = request.metric.name.startswith(("ap", "coco_ap")) and request.label is None
        return bool(ends.is_biased) or (is_mean_ap and len(sizes) >= _MANY_CLASSES)

    def called(self, request: Request, mask: Array) -> str:
        return "each class without such a true box"

    def why_undefined(self, request: Request, table: int) -> str | None:
        is_of_a_size = request.metric.name.endswith(tuple(SIZES))
        return (
            NO_PIXELS
            if is_of_a_size and not self.has_pixels
            else f"there is no true box{' of that size' * is_of_a_size}"
        )

    def per_class(self, requests: Sequence[Request], confidence: Confidence | None) -> list[list[Estimate]]:
        def of_each(request: Request) -> list[Estimate]:
            placed = self.placed(request)
            if placed.metric.statistic is not Detections:
                return self.classification.per_class([request], confidence)[0]
            return self.estimates([replace(placed, label=label) for label in self.classes.labels], confidence)

        return list(map(of_each, requests))

    def estimates(self, requests: Sequence[Request], confidence: Confidence | None) -> list[Estimate]:
        found, held_out = super().estimates(requests, confidence), self.counted.origin.held_out
        if (
            held_out is None
            or not confidence
            or confidence.method
            or np.isnan(expected := np.array(list(held_out))).any()
        ):
            return found
        # A tuned threshold flatters its images, so an interval also reaches around what cross-validation expects.
        pooled = self.matrix.classes.at(self.matrix.foreground).pooled()
        sides = replace(Binary(*expected), tn=pooled.tn), pooled
        for i, (request, each) in enumerate(zip(requests, found, strict=True)):
            if request.metric.statistic is Binary and not math.isnan(each.low):
                fresh, tuned = map(request.metric, sides)
                found[i] = each.reaching(float(np.nan_to_num(fresh - tuned)), request.metric.bounds, "cross-validated")
        return found
