"""Detected boxes."""

from offdiag.metrics.detections import Detections
from offdiag.metrics.metric import Mean, metric


@metric(bounds=(0, 1), best=1, aliases=("map", "ap50_95"), label="AP", by_class=True)
def coco_ap(d: Detections) -> Mean:
    """COCO's main figure, which `ap` also names for boxes: the average precision over ever stricter overlaps.

    Formula: mean over classes, IoUs 0.5 to 0.95 and recalls 0 to 1 of the best precision at that recall or above
    Source: Lin and others (2014), ECCV, as pycocotools computes it.
    """
    return Mean(d.average_precisions("all").mean(axis=1))


@metric(bounds=(0, 1), best=1, aliases=("map50",), label="AP50", by_class=True)
def ap50(d: Detections) -> Mean:
    """The average precision where an overlap of a half is enough.

    Formula: AP at IoU 0.5
    Source: Lin and others (2014), ECCV, as pycocotools computes it.
    """
    return Mean(d.average_precisions("all")[:, 0])


@metric(bounds=(0, 1), best=1, aliases=("map75",), label="AP75", by_class=True)
def ap75(d: Detections) -> Mean:
    """The average precision where boxes must overlap by three quarters.

    Formula: AP at IoU 0.75
    Source: Lin and others (2014), ECCV, as pycocotools computes it.
    """
    return Mean(d.average_precisions("all")[:, 5])


@metric(bounds=(0, 1), best=1, label="AP small", by_class=True)
def ap_small(d: Detections) -> Mean:
    """The average precision of objects of up to 32 by 32 pixels.

    Formula: AP without the true boxes, and the unmatched detections, of other areas
    Source: Lin and others (2014), ECCV, as pycocotools computes it.
    """
    return Mean(d.average_precisions("small").mean(axis=1))


@metric(bounds=(0, 1), best=1, label="AP medium", by_class=True)
def ap_medium(d: Detections) -> Mean:
    """The average precision of objects from 32 by 32 to 96 by 96 pixels.

    Formula: AP without the true boxes, and the unmatched detections, of other areas
    Source: Lin and others (2014), ECCV, as pycocotools computes it.
    """
    return Mean(d.average_precisions("medium").mean(axis=1))


@metric(bounds=(0, 1), best=1, label="AP large", by_class=True)
def ap_large(d: Detections) -> Mean:
    """The average precision of objects from 96 by 96 pixels up.

    Formula: AP without the true boxes, and the unmatched detections, of other areas
    Source: Lin and others (2014), ECCV, as pycocotools computes it.
    """
    return Mean(d.average_precisions("large").mean(axis=1))


@metric(bounds=(0, 1), best=1, label="AR1", by_class=True)
def ar1(d: Detections) -> Mean:
    """The share of objects found by the best detection of each class in each image.

    Formula: mean over classes and IoUs 0.5 to 0.95 of the recall
    Source: Lin and others (2014), ECCV, as pycocotools computes it.
    """
    return Mean(d.recalls("all", 1).mean(axis=1))


@metric(bounds=(0, 1), best=1, label="AR10", by_class=True)
def ar10(d: Detections) -> Mean:
    """The share of objects found by the ten best detections of each class in each image.

    Formula: mean over classes and IoUs 0.5 to 0.95 of the recall
    Source: Lin and others (2014), ECCV, as pycocotools computes it.
    """
    return Mean(d.recalls("all", 10).mean(axis=1))


@metric(bounds=(0, 1), best=1, label="AR100", by_class=True)
def ar100(d: Detections) -> Mean:
    """The share of objects found by the hundred best detections of each class in each image.

    Formula: mean over classes and IoUs 0.5 to 0.95 of the recall
    Source: Lin and others (2014), ECCV, as pycocotools computes it.
    """
    return Mean(d.recalls("all", 100).mean(axis=1))


@metric(bounds=(0, 1), best=1, label="AR small", by_class=True)
def ar_small(d: Detections) -> Mean:
    """The share that is found of the objects of up to 32 by 32 pixels.

    Formula: AR100 without the true boxes of other areas
    Source: Lin and others (2014), ECCV, as pycocotools computes it.
    """
    return Mean(d.recalls("small", 100).mean(axis=1))


@metric(bounds=(0, 1), best=1, label="AR medium", by_class=True)
def ar_medium(d: Detections) -> Mean:
    """The share that is found of the objects from 32 by 32 to 96 by 96 pixels.

    Formula: AR100 without the true boxes of other areas
    Source: Lin and others (2014), ECCV, as pycocotools computes it.
    """
    return Mean(d.recalls("medium", 100).mean(axis=1))


@metric(bounds=(0, 1), best=1, label="AR large", by_class=True)
def ar_large(d: Detections) -> Mean:
    """The share that is found of the objects from 96 by 96 pixels up.

    Formula: AR100 without the true boxes of other areas
    Source: Lin and others (2014), ECCV, as pycocotools computes it.
    """
    return Mean(d.recalls("large", 100).mean(axis=1))
