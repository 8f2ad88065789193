"""Seeded inputs for the benchmarks."""

import tempfile
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

_FOLDER = tempfile.TemporaryDirectory(prefix="offdiag-benchmark-")


def temporary(name):
    return Path(_FOLDER.name) / name


def labels(rows, classes, right=0.8, dtype=np.int64):
    """Uniform classes; a prediction is copied from the truth with probability `right`, else drawn afresh."""
    random = np.random.default_rng(0)
    actual = random.integers(classes, size=rows)
    predicted = np.where(random.random(rows) < right, actual, random.integers(classes, size=rows))
    return actual.astype(dtype), predicted.astype(dtype)


def skewed_labels(rows, classes, chances=None, right=0.8):
    """As `labels`, with each class as common as the inverse of its rank, or as `chances` says."""
    random, chances = np.random.default_rng(0), 1 / np.arange(1, classes + 1) if chances is None else chances
    actual, other = random.permutation(classes)[random.choice(classes, (2, rows), p=chances / chances.sum())]
    return actual, np.where(random.random(rows) < right, actual, other)


def words(rows, classes=10):
    names = np.array([f"class_{number}" for number in range(classes)])
    return [names[side].tolist() for side in labels(rows, classes)]


@cache
def csv_file(rows):
    path = temporary(f"{rows}.csv")
    lines = "".join(f"{a},{p}\n" for a, p in zip(*words(min(rows, 1_000_000)), strict=True))
    with path.open("w") as file:
        file.write("actual,predicted\n")
        for _ in range(max(1, rows // 1_000_000)):
            file.write(lines)
    return str(path)


def scores(rows, sharpness=1):
    """Binary labels and probabilities; the sharper, the more those crowd against 0 and 1."""
    random = np.random.default_rng(0)
    actual = random.integers(2, size=rows)
    return actual, 1 / (1 + np.exp(-sharpness * (random.normal(size=rows) + 1.5 * actual - 0.75)))


def scenes(random, images, classes=80, objects=7.3, detections=100, skill=0.7, tail=1.0):
    """True and detected boxes as columns, in the order of their images. A box is (x, y, width, height)."""
    shares = np.arange(1, classes + 1) ** -tail / (np.arange(1, classes + 1) ** -tail).sum()
    usual, ease = random.choice(classes, images, p=shares), random.normal(0, 0.5, images)

    def anywhere(counts):
        image = np.repeat(np.arange(images), counts)
        label = np.where(random.random(len(image)) < 0.5, usual[image], random.choice(classes, len(image), p=shares))
        sides = np.exp(random.uniform(2.3, 5.5, (len(image), 1)) + random.normal(0, 0.3, (len(image), 2)))
        return {"image": image, "label": label, "box": np.hstack([random.uniform(0, 450, sides.shape), sides]).round(2)}

    truth = anywhere(random.negative_binomial(1.5, 1.5 / (1.5 + objects), images))
    of = np.repeat(np.arange(len(truth["image"])), random.poisson(2 * skill, len(truth["image"])))
    near = {name: column[of] for name, column in truth.items()}
    quality = random.normal(ease[near["image"]] + 2 * skill - 1, 1)
    shift = random.normal(0, 1, (len(of), 4)) * 0.25 / (1 + np.exp(quality[:, None])) * np.tile(near["box"][:, 2:], 2)
    near["box"] = np.maximum(near["box"] + shift, 1).round(2)
    near["label"] = np.where(random.random(len(of)) < (1 - skill) / 3, random.choice(classes, len(of)), near["label"])
    stray = anywhere(np.maximum(detections - np.bincount(near["image"], minlength=images), 0))
    logits = np.append(quality + random.normal(0, 0.7, len(of)), random.normal(-3, 1, len(stray["image"])))
    found = {name: np.concatenate([near[name], stray[name]]) for name in near} | {"score": 1 / (1 + np.exp(-logits))}
    order = np.lexsort((-found["score"], found["image"]))
    return truth, {name: column[order] for name, column in found.items()}


def by_image(side, images):
    """As torchvision has it, though the boxes keep their format."""
    names, edges = {"box": "boxes", "label": "labels", "score": "scores"}, side["image"].searchsorted(range(images + 1))
    return [{names[key]: side[key][a:b] for key in side if key in names} for a, b in pairwise(edges)]


def tagged(random, tokens, types=9, error=0.1, length=20):
    """True and predicted IOB2 tags, as a list for each sentence."""
    runs = tokens // 2
    kinds = np.where(random.random(runs) < 0.2, 1 + (types * random.random(runs) ** 2).astype(int), 0)
    run = np.repeat(np.arange(runs), random.geometric(0.45, runs))[:tokens]
    edges = np.unique(np.minimum(np.cumsum([0, *random.poisson(length, tokens // length), tokens]), len(run)))
    opens = np.diff(run, prepend=-1) > 0
    opens[edges[:-1]] = True
    names = np.array(["O", *(f"{mark}-T{kind}" for kind in range(types) for mark in "BI")])
    rates = error * np.repeat(random.gamma(2, 0.5, len(edges) - 1), np.diff(edges)) * np.where(kinds[run] > 0, 1, 0.2)
    actual = np.where(kinds[run] > 0, 2 * kinds[run] - opens, 0)
    other = random.integers(len(names), size=len(run)) * (random.random(len(run)) < 0.6)
    sides = names[actual].tolist(), names[np.where(random.random(len(run)) < rates, other, actual)].tolist()
    return [[side[a:b] for a, b in pairwise(edges)] for side in sides]


def features(random, rows):
    """Twelve columns: eight of 2 to 12 unequal categories, and four of numbers."""
    columns = {
        f"kind{place}": (count * random.random(rows) ** 1.3).astype(int)
        for place, count in enumerate((2, 3, 4, 5, 6, 8, 10, 12))
    }
    return columns | {
        "age": random.integers(18, 90, rows),
        "income": random.lognormal(10, 1, rows),
        "length": random.normal(size=rows),
        "hours": random.poisson(40, rows),
    }


def with_planted_slice(random, rows=100_000):
    """The columns, the rows of a slice of about 1.7%, and which rows are wrong: 40% there, and 10% elsewhere."""
    columns = features(random, rows)
    inside = (columns["kind1"] == 1) & (columns["kind3"] == 3) & (columns["age"] >= 65)
    return columns, inside, random.random(rows) < np.where(inside, 0.4, 0.1)
