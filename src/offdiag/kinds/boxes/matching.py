"""The true and the detected boxes of all the images, matched. None of this depends on the images' weights."""

import math
from collections.abc import Callable
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting import box_kernels as kernels
from offdiag.counting.precision import rounded
from offdiag.counting.regions import Regions
from offdiag.counting.threads import in_parallel, parts
from offdiag.metrics.detections import IOUS, Size

SIZES: dict[Size, tuple[float, float]] = {
    "all": (0.0, math.inf),
    "small": (0.0, 32.0**2),
    "medium": (32.0**2, 96.0**2),
    "large": (96.0**2, math.inf),
}
_EVERY_IOU = (1 << len(IOUS)) - 1
_RECALLS = np.linspace(0, 1, 101)


class Matching:
    def __init__(self, truth: Regions, detections: Regions, classes: int) -> None:
        self.truth, self.detections, self.classes = truth, detections, classes
        self.true_labels, self.labels = (side.labels.codes.astype(np.int64) for side in (truth, detections))
        self.scores, self.crowds = detections.columns["score"], truth.columns["crowd"] > 0
        self._work = int(np.diff(truth.starts) @ np.diff(detections.starts)) + 20 * len(self.scores)
        order, self.ranks = np.empty((2, len(self.scores)), np.int64)
        self._by_image(kernels.rank, detections.starts, self.scores, self.labels, classes, order, self.ranks)
        self._sides = (
            (truth.starts, truth.columns["box"], self.true_labels, self.crowds),
            (detections.starts, detections.columns["box"], self.labels, order),
        )

    def _by_image(self, kernel: Callable[..., None], *arguments: Any) -> None:
        run, starts = kernels.for_work(kernel, self._work), self.detections.starts
        edges = [*np.searchsorted(starts, [part.start for part in parts(len(self.scores))]).tolist(), self.truth.size]
        in_parallel(lambda span: run(*span, *arguments), pairwise(edges))

    @cached_property
    def areas(self) -> Array:
        boxes = self.detections.columns["box"]
        return np.asarray(boxes[:, 2] * boxes[:, 3])

    def at(self, iou: float, threshold: float) -> tuple[Array, Array, Array]:
        """The detections from a threshold up and outside the crowds, each with its true box or -1, and its cause."""
        kept = self.scores >= rounded(threshold, self.detections.precision)
        partners, causes = np.full(len(kept), -1), np.full(len(kept), kernels.IN_A_CROWD, np.int8)
        self._by_image(kernels.match_at, *self._sides, kept, min(iou, 1 - 1e-10), partners, causes)
        counted = np.flatnonzero(causes != kernels.IN_A_CROWD)
        return counted, partners[counted], causes[counted]

    @cached_property
    def _outside(self) -> dict[Size, Array]:
        """The true boxes that do not count for each size."""
        areas = self.truth.columns["area"]
        return {size: self.crowds | (areas < low) | (areas > high) for size, (low, high) in SIZES.items()}

    @cached_property
    def _leaders(self) -> tuple[Array, Array, Array, Array]:
        """The detections that match in some setting, by class and by falling score; with the classes' edges among
        them, and the settings in which each hits and is excused."""
        ignored = sum(
            outside * (_EVERY_IOU << len(IOUS) * place) for place, outside in enumerate(self._outside.values())
        )
        hits, excused = np.zeros((2, len(self.scores)), np.int64)
        self._by_image(
            kernels.match_as_coco, *self._sides, self.ranks, np.tile(IOUS, len(SIZES)), ignored, hits, excused
        )
        leaders = np.flatnonzero(hits | excused)
        leaders = leaders[np.lexsort((-self.scores[leaders], self.labels[leaders]))]
        return leaders, self.labels[leaders].searchsorted(np.arange(self.classes + 1)), hits[leaders], excused[leaders]

    @cached_property
    def _slots(self) -> Array:
        """Where each other detection ranks among them. They need no order of their own, since they are all false."""
        (leaders, edges, *_), slots = self._leaders, np.empty(len(self.scores), np.int64)
        run = kernels.for_work(kernels.find_slots, self._work)
        in_parallel(
            lambda part: run(part.start, part.stop, self.scores, self.labels, edges, leaders, slots), parts(len(slots))
        )
        slots[leaders] = slots[self.ranks >= kernels.MOST_OF_A_CLASS] = len(leaders) + self.classes
        return slots

    def class_sizes(self, size: Size, mass: Array) -> Array:
        return np.bincount(self.true_labels, mass[self.truth.cells] * ~self._outside[size], self.classes)

    def _bits(self, settings: Array, size: Size) -> Array:
        return settings >> len(IOUS) * list(SIZES).index(size) & _EVERY_IOU

    def average_precisions(self, size: Size, mass: Array, *, on_grid: bool = True) -> Array:
        """`mass` is each image's. Off COCO's grid of recalls, it is the whole area under the same curve."""
        (leaders, edges, hits, excused), (low, high), cells = self._leaders, SIZES[size], self.detections.cells
        before = np.zeros(len(leaders) + self.classes + 1)
        kernels.for_work(kernels.fill_slots, self._work)(
            self._slots, cells, mass.astype(float), self.areas, low, high, before
        )
        excused = self._bits(excused, size) | _EVERY_IOU * ((self.areas[leaders] < low) | (self.areas[leaders] > high))
        recalls = _RECALLS if on_grid else _RECALLS[:0]
        found = np.full((self.classes, len(IOUS)), np.nan)
        run = kernels.for_work(kernels.interpolate, self._work)
        own = mass[cells[leaders]].astype(float)
        run(edges, before, own, self._bits(hits, size), excused, self.class_sizes(size, mass), recalls, found)
        return found

    @np.errstate(all="ignore")
    def recalls(self, size: Size, most: int, mass: Array) -> Array:
        (leaders, edges, hits, _), found = self._leaders, np.zeros((self.classes, len(IOUS)))
        own = mass[self.detections.cells[leaders]].astype(float) * (self.ranks[leaders] < most)
        kernels.for_work(kernels.add_hits, self._work)(edges, own, self._bits(hits, size), found)
        return np.asarray(found / self.class_sizes(size, mass)[:, None])
