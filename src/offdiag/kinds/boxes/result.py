"""The confusion matrix of an object detector."""

from typing import Any, NamedTuple, Self, Unpack

from offdiag.kinds.boxes.analysis import Boxes
from offdiag.kinds.boxes.choice import at_best, at_threshold_of
from offdiag.kinds.boxes.findings import BoxComparisonFindings, BoxFindings, PairedBoxes
from offdiag.kinds.boxes.reader import BoxOptions, BoxReader
from offdiag.kinds.matched.analysis import NONE
from offdiag.kinds.matched.result import MatchedResult
from offdiag.kinds.matrix.result import ConfusionMatrix
from offdiag.kinds.scores.choice import cost_request
from offdiag.metrics.request import IntoMetric, Request
from offdiag.options import spelled_out
from offdiag.results.models import Models
from offdiag.results.result import Groups, Kind
from offdiag.sources.columns import IntoColumn
from offdiag.sources.opening import IntoData
from offdiag.sources.spellings import Label


class Box(NamedTuple):
    """A true box, a detection, or a pair of them. A box is its corners: (left, top, right, bottom)."""

    image: Any
    actual: Label
    predicted: Label
    cause: str
    true_box: tuple[float, float, float, float] | None
    detected_box: tuple[float, float, float, float] | None
    score: float | None


class BoxConfusion(MatchedResult[Boxes, Box]):
    """Boxes by their true and their detected class, and COCO's figures. `n` is the number of images."""

    _kind = Kind("box_confusion", BoxReader, Boxes, "boxes")
    _findings = BoxFindings

    @classmethod
    @spelled_out
    def compute(
        cls, truth: IntoColumn | IntoData, detections: IntoColumn | IntoData, **options: Unpack[BoxOptions]
    ) -> Self:
        """Match the boxes of each image. Weights, groups and subjects go by image, as values or the name of a field.

        Args:
            truth: COCO's JSON, a folder of YOLO's labels, or a table with one box a row, as a path or in memory;
                or for each image a dict with "boxes" and "labels".
            detections: The detected boxes with their scores, in any of those forms.
        """
        return cls._computed(truth, detections, options)

    @property
    def threshold(self) -> float:
        """The score from which a detection is in the matrix."""
        return self._analysis.threshold

    def at(self, threshold: float) -> Self:
        """The same boxes at another score threshold."""
        return type(self)(at_threshold_of(self._counted, threshold))

    def best(self, metric: IntoMetric = "f1", **parameters: float | str) -> Self:
        """The same boxes at the threshold that is best for all classes together. Its intervals allow for the tuning."""
        return type(self)(at_best(self._analysis, Request.of(metric, None, None, None, **parameters)))

    def cheapest(self, *, fp: float, fn: float) -> Self:
        """The same at the threshold that costs least. A false detection costs `fp`, and an object not found `fn`."""
        return self.best(cost_request(fp, fn, None).metric)

    def by_size(self) -> Groups[ConfusionMatrix]:
        """The matrices of the "small", "medium" and "large" objects. A detection without one goes by its own size."""
        return ConfusionMatrix(self._analysis.by_size()).groups

    def _example(self, common: tuple[Any, ...], true: int, predicted: int) -> Box:
        truth, found = self._analysis.truth.columns, self._analysis.predicted.columns
        boxes = (
            None if at == NONE else _corners(*own["box"][at].tolist())
            for own, at in ((truth, true), (found, predicted))
        )
        return Box._make([*common, *boxes, None if predicted == NONE else float(found["score"][predicted])])


def _corners(x: float, y: float, width: float, height: float) -> tuple[float, ...]:
    return tuple(round(number, 9) for number in (x, y, x + width, y + height))


class BoxComparison(Models[BoxConfusion, PairedBoxes]):
    """Two or more detectors on the same images. Make one with `od.compare(..., kind=od.BoxConfusion)`."""

    _kind = Kind("box_comparison", BoxReader, PairedBoxes, "boxes")
    _member, _findings = BoxConfusion, BoxComparisonFindings
