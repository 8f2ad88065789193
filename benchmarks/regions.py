"""Boxes and spans beside their peers."""

import contextlib
import io
import json
import sys
from functools import cache, partial

import conlleval
import hotcoco
import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from seqeval.metrics import classification_report

import offdiag as od
from benchmarks.inputs import by_image, scenes, tagged, temporary
from benchmarks.timing import Race, case, run_process

IMAGES = 5000
FIGURES = "ap,ap50,ap75,ap_small,ap_medium,ap_large,ar1,ar10,ar100,ar_small,ar_medium,ar_large"


@cache
def _scenes(images):
    return scenes(np.random.default_rng(0), images)


@cache
def _coco_files():
    def records(side):
        names = {"image": "image_id", "label": "category_id", "box": "bbox", "score": "score"}
        rows = zip(*(column.tolist() for column in side.values()), strict=True)
        return [dict(zip(map(names.get, side), row, strict=True)) for row in rows]

    truth, detections = map(records, _scenes(IMAGES))
    annotations = [
        each | {"id": id, "area": each["bbox"][2] * each["bbox"][3], "iscrowd": 0} for id, each in enumerate(truth, 1)
    ]
    whole = {
        "info": {},
        "images": [{"id": id, "width": 640, "height": 640} for id in range(IMAGES)],
        "categories": [{"id": id, "name": f"class {id}"} for id in range(80)],
        "annotations": annotations,
    }
    paths = temporary("truth.json"), temporary("detections.json")
    for path, content in zip(paths, (whole, detections), strict=True):
        path.write_text(json.dumps(content))
    return tuple(map(str, paths))


def _ours(truth, detections, **options):
    boxes = od.BoxConfusion.compute(truth, detections, **options)
    return boxes.matrix.to_array(), boxes.scores(FIGURES)


def _in_memory(images):
    return partial(_ours, *(by_image(side, images) for side in _scenes(images)), box_format="xywh")


def _loaded(dataset):
    with contextlib.redirect_stdout(io.StringIO()):
        truth = dataset(_coco_files()[0])
        return truth, truth.loadRes(_coco_files()[1])


def _evaluated(evaluator, truth, detections):
    with contextlib.redirect_stdout(io.StringIO()):
        judged = evaluator(truth, detections, "bbox")
        judged.evaluate()
        judged.accumulate()
        judged.summarize()
    return judged.stats


@case("boxes in memory, 5,000 images, 500k detections: matrix and COCO's 12 figures")
def boxes():
    peers = {
        "hotcoco, loaded": (partial(_evaluated, hotcoco.COCOeval, *_loaded(hotcoco.COCO)), 2),
        "pycocotools, loaded": (partial(_evaluated, COCOeval, *_loaded(COCO)), 100),
    }
    return Race(_in_memory(IMAGES), peers)


@case("the same, for ten times the images")
def more_boxes():
    return Race(_in_memory(10 * IMAGES), {"ours for 5,000": (_in_memory(IMAGES), 1 / 12)})


@case("5,000 images from two COCO files")
def box_files():
    return Race(
        partial(_ours, *_coco_files()),
        {"hotcoco": (lambda: _evaluated(hotcoco.COCOeval, *_loaded(hotcoco.COCO)), 1.3)},
        note=lambda: f"{run_process(sys.executable, '-m', 'offdiag', 'boxes', *_coco_files()):.0f} MB as a command",
    )


@case("spans, 1M tokens in lists: matrix and F1 by type")
def spans():
    actual, predicted = tagged(np.random.default_rng(0), 1_000_000)
    lines = [line for pair in zip(actual, predicted, strict=True) for line in (*map("w {} {}".format, *pair), "")]

    def ours():
        found = od.SpanConfusion.compute(actual, predicted)
        return found.matrix.to_array(), found.per_class("f1")

    peers = {
        "conlleval": (partial(conlleval.evaluate, lines), 30),
        "seqeval": (partial(classification_report, actual, predicted), 70),
    }
    return Race(ours, peers)
