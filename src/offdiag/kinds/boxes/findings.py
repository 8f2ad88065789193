"""The report on detected boxes."""

from typing import Any, ClassVar, cast

from offdiag.errors import plural
from offdiag.intervals.estimate import Confidence
from offdiag.kinds.boxes.analysis import Boxes
from offdiag.kinds.boxes.choice import CHOSEN_FOR
from offdiag.kinds.matched.analysis import PairedMatched
from offdiag.kinds.matched.findings import MatchedFindings
from offdiag.kinds.matrix.analysis import Classification
from offdiag.metrics.request import requests_in
from offdiag.render.document import Section, Table
from offdiag.reports import words
from offdiag.reports.findings import Chapter
from offdiag.reports.models import ModelFindings

COCO = "coco_ap,ap50,ap75,ap_small,ap_medium,ap_large,ar1,ar10,ar100,ar_small,ar_medium,ar_large"
_OF_MATRIX = "micro_f1,micro_precision,micro_recall"


def how_matched(boxes: Boxes) -> list[str]:
    goal = "".join(
        f", chosen for the best {name} on these images" for name in boxes.counted.origin.guesses.get(CHOSEN_FOR, ())
    )
    return [
        f"The matrix has the detections from the score threshold {words.threshold(boxes.threshold)} up{goal}. By "
        f"falling score, each takes the free true box of its class that it overlaps most, from IoU {boxes.iou:g} up; "
        "then those that are left take one of another class. AP and AR are COCO's, over all scores."
    ]


class BoxFindings(MatchedFindings[Boxes]):
    kind = "boxes"
    heading = "Boxes"
    item = "image"
    regions = ("true box", "true boxes"), ("detection", "detections")
    meanings: ClassVar = {
        "right": "matches a true box of its class",
        "wrong class": "matches one of another class",
        "poorly placed": "overlaps one of its class by 0.1 or more, but too little",
        "duplicate": "its true box was taken by another detection",
        "nothing there": "any other detection",
        "missed": "a true box that no detection took",
    }

    @classmethod
    def usual_metrics(cls, analysis: Boxes) -> str:
        return f"{_OF_MATRIX},{COCO if analysis.has_pixels else 'coco_ap,ap50,ap75,ar1,ar10,ar100'}"

    def context(self) -> list[str]:
        crowds, inside = int(self.analysis.matching.crowds.sum()), self.analysis.in_crowds
        aside = [f"{plural(crowds, 'crowd')}, and {plural(inside, 'detection')} in them, count neither way."]
        return [*how_matched(self.analysis), *(aside if crowds else ()), *super().context()]

    def parts(self) -> list[Chapter]:
        return [*([_BySize(self.analysis, self.confidence)] if self.analysis.has_pixels else ()), *super().parts()]

    def data(self) -> dict[str, Any]:
        boxes = self.analysis
        return {"iou": boxes.iou, "threshold": boxes.threshold, "in_crowds": boxes.in_crowds, **super().data()}


class _BySize:
    def __init__(self, boxes: Boxes, confidence: Confidence | None) -> None:
        sizes, self.confidence = Classification(boxes.by_size()), confidence
        self.requests, self.names = requests_in("micro_recall,micro_precision"), sizes.counted.group_names
        self.columns = sizes.per_group(self.requests, confidence)
        self.counts = [sizes.group(place).class_sizes().sum().item() for place in range(len(self.names))]

    def sections(self) -> list[Section]:
        rows = [
            [name, words.amount(count), words.decimal(recall.value), words.span(recall), words.decimal(precision.value)]
            for name, count, recall, precision in zip(self.names, self.counts, *self.columns, strict=True)
        ]
        header = ["size", "true boxes", "recall", words.interval_heading(self.confidence), "precision"]
        return [
            Section(
                [Table(header, rows, "lrrrr").pruned()],
                "By size: small is under 32 by 32 pixels, and large from 96 by 96",
            )
        ]

    def data(self) -> dict[str, Any]:
        each = zip(self.names, *self.columns, strict=True)
        return {
            "sizes": [{"size": name, "metrics": words.estimates_data(self.requests, found)} for name, *found in each]
        }


class PairedBoxes(PairedMatched):
    member = Boxes
    lead = "coco_ap"


class BoxComparisonFindings(ModelFindings[PairedBoxes]):
    of_one = BoxFindings
    has_shares = False

    @classmethod
    def usual_metrics(cls, analysis: PairedBoxes) -> str:
        return f"coco_ap,ap50,{_OF_MATRIX}"

    def context(self) -> list[str]:
        return how_matched(cast(Boxes, self.analysis.each[0]))
