"""Populations of images and of sentences, for the coverage of boxes and spans."""

from dataclasses import dataclass

import offdiag as od
from benchmarks.inputs import by_image, scenes, tagged
from benchmarks.populations import between

_IMAGES, _TOKENS = 30_000, 1_000_000


@dataclass
class Matched:
    kind: str
    classes: int
    rows: int
    about: str
    metrics: tuple
    sides: list
    compute: object
    design: str = "subjects"

    def truths(self):
        return list(map(self.compute(*self.sides).score, self.metrics))

    def estimates(self, random):
        rows = random.integers(len(self.sides[0]), size=self.rows)
        return list(map(self.compute(*([side[row] for row in rows] for side in self.sides)).interval, self.metrics))


def boxes(random):
    classes, objects, skill = round(between(random, 1, 100)), between(random, 1, 12), random.uniform(0.3, 0.95)
    rows = round(between(random, max(30, 5 * classes / objects), 2000))
    sides = scenes(random, _IMAGES, classes, objects, round(2 * objects), skill, random.uniform(0, 1.2))
    metrics = str(random.choice(["ap", "ap50", "ap75"])), str(random.choice(["micro_f1", "macro_f1", "ar100", "ap[0]"]))

    def compute(truth, detections):
        return od.BoxConfusion.compute(truth, detections, box_format="xywh", labels=range(classes))

    about = f"{objects:.0f} objects an image, skill {skill:.2f}"
    return Matched("boxes", classes, rows, about, metrics, [by_image(side, _IMAGES) for side in sides], compute)


def spans(random):
    types, error = round(between(random, 1, 20)), between(random, 0.01, 0.4)
    rows, metrics = round(between(random, max(30, 10 * types), 3000)), ("micro_f1", "macro_f1")
    sides = tagged(random, _TOKENS, types, error)
    return Matched("spans", types, rows, f"error {error:.2f}", metrics, sides, od.SpanConfusion.compute)
