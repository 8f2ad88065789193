"""Random scenes in COCO's format, and the slow and obvious ways to judge them."""

import contextlib
import copy
import io
from collections import Counter

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

FIGURES = [
    "ap",
    "ap50",
    "ap75",
    "ap_small",
    "ap_medium",
    "ap_large",
    "ar1",
    "ar10",
    "ar100",
    "ar_small",
    "ar_medium",
    "ar_large",
]
NAMES = {3: "cat", 7: "dog", 8: "owl", 20: "elk"}


def scene(seed, images=12, most=14, crowds=0.15):
    """Boxes on a coarse grid and few distinct scores, so that overlaps, areas and scores tie."""
    random, annotations, detections = np.random.default_rng(seed), [], []
    ids = (random.permutation(images) * 7 + 2).tolist()
    for image in ids:
        own = [(16.0 * random.integers([0, 0, 1, 1], [6, 6, 9, 9])).tolist() for _ in range(random.integers(7))]
        for box in own:
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": image,
                    "category_id": int(random.choice([3, 7, 8])),
                    "bbox": box,
                }
                | {"iscrowd": int(random.random() < crowds), "area": box[2] * box[3] / random.choice([1, 2])}
            )
        for _ in range(random.integers(most + 1)):
            near = annotations[-1 - random.integers(len(own))] if own else {"bbox": [8, 8, 40, 40], "category_id": 3}
            box = np.array(near["bbox"]) + 4 * random.integers(-2, 3, 4) * (random.random() < 0.7)
            label = near["category_id"] if random.random() < 0.75 else int(random.choice(list(NAMES)))
            score = int(random.integers(1, 20)) / 20
            detections.append({"image_id": image, "category_id": label, "bbox": box.tolist(), "score": score})
    truth = {
        "images": [{"id": id, "file_name": f"im{id}.jpg", "width": 256, "height": 512, "sky": id % 2} for id in ids],
        "categories": [{"id": id, "name": name} for id, name in NAMES.items()],
        "annotations": annotations,
    }
    return truth, [detections[place] for place in random.permutation(len(detections))]


def by_pycocotools(truth, detections):
    """The 12 figures, and each class's AP."""
    with contextlib.redirect_stdout(io.StringIO()):
        known = COCO()
        known.dataset = copy.deepcopy(truth) | {"info": {}}
        known.createIndex()
        judged = COCOeval(known, known.loadRes(copy.deepcopy(detections)), "bbox")
        judged.evaluate()
        judged.accumulate()
        judged.summarize()
    both = judged.stats, judged.eval["precision"][..., 0, 2].mean(axis=(0, 1))
    return [np.where(values < 0, np.nan, values) for values in both]


def overlap(found, true, is_crowd=False):
    sides = [min(found[i] + found[i + 2], true[i] + true[i + 2]) - max(found[i], true[i]) for i in (0, 1)]
    shared = max(sides[0], 0) * max(sides[1], 0)
    return shared / (found[2] * found[3] + (0 if is_crowd else true[2] * true[3] - shared))


def by_brute_force(truth, detections, iou, threshold):
    """The matrix's cells."""
    cells = Counter()
    for image in truth["images"]:
        own = [each for each in truth["annotations"] if each["image_id"] == image["id"]]
        free, crowds = ([each for each in own if each["iscrowd"] == flag] for flag in (0, 1))
        left = [each for each in detections if each["image_id"] == image["id"] and each["score"] >= threshold]
        for same in (True, False):
            waiting, left = sorted(left, key=lambda each: -each["score"]), []
            for found in waiting:
                fits = [t for t in free[::-1] if (t["category_id"] == found["category_id"]) == same]
                best = max(fits, key=lambda true, found=found: overlap(found["bbox"], true["bbox"]), default=None)
                among = (c for c in crowds if same and c["category_id"] == found["category_id"])
                if best and overlap(found["bbox"], best["bbox"]) >= iou:
                    free.remove(best)
                    cells[NAMES[best["category_id"]], NAMES[found["category_id"]]] += 1
                elif not any(overlap(found["bbox"], crowd["bbox"], True) >= iou for crowd in among):
                    left.append(found)
        cells.update((NAMES[each["category_id"]], "background") for each in free)
        cells.update(("background", NAMES[each["category_id"]]) for each in left)
    return dict(cells)


def as_arrays(truth, detections):
    """For each image in the order of its id, a dict as torchvision has it."""

    def of_image(id, records, keys):
        own = [each for each in records if each["image_id"] == id]
        boxes = np.array([each["bbox"] for each in own], float).reshape(-1, 4)
        boxes[:, 2:] += boxes[:, :2]
        return {"boxes": boxes} | {key: np.array([each[theirs] for each in own]) for key, theirs in keys.items()}

    ids = sorted(image["id"] for image in truth["images"])
    return (
        [
            of_image(id, truth["annotations"], {"labels": "category_id", "iscrowd": "iscrowd", "area": "area"})
            for id in ids
        ],
        [of_image(id, detections, {"labels": "category_id", "scores": "score"}) for id in ids],
    )
