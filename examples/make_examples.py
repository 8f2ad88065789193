"""Write the example files: `python examples/make_examples.py`. It needs scikit-learn.

The digits are scikit-learn's bundled copy of the UCI "Optical Recognition of Handwritten Digits" set,
by E. Alpaydin and C. Kaynak. The predictions and clusters are made by the models below.

The other files are simulated from fixed seeds, and describe nothing real.
"""

import csv
import json
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.cluster import AgglomerativeClustering
from sklearn.datasets import load_digits
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

TRAINING_ROWS = 898


def write(folder, name, **columns):
    with (folder / name).open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([list(columns), *zip(*columns.values(), strict=True)])


def probabilities(random, size, shares, distance):
    """Classes, and calibrated probabilities of each from normal evidence."""
    actual = random.choice(len(shares), size, p=shares)
    odds = shares * np.exp(distance * random.normal(distance * np.eye(len(shares))[actual]))
    return actual, odds / odds.sum(axis=1, keepdims=True)


def write_scores(folder):
    random = np.random.default_rng(1)
    spam, chances = probabilities(random, 2000, [0.6, 0.4], 2.2)
    write(folder, "mail.csv", actual=np.where(spam, "spam", "ham"), score=chances[:, 1].round(4))

    fraud, chances = probabilities(random, 3000, [0.95, 0.05], 1.7)
    old = 1 / (1 + chances[:, 0] / chances[:, 1] * random.lognormal(0, 1.5, len(fraud)))
    write(folder, "payments.csv", fraud=fraud, score=chances[:, 1].round(4), old_score=old.round(4))

    classes = np.array(["routine", "billing", "outage"])
    actual, chances = probabilities(random, 600, [0.6, 0.3, 0.1], 1.6)
    columns = {f"p_{name}": column.round(3) for name, column in zip(classes, chances.T, strict=True)}
    write(folder, "tickets.csv", actual=classes[actual], **columns)
    write(folder, "ticket_costs.csv", actual=classes, routine=[0, 2, 20], billing=[1, 0, 20], outage=[3, 3, 0])


def write_structures(folder):
    random = np.random.default_rng(2)
    tags = np.array(["beach", "city", "night", "people", "sunset"])
    actual = random.random((300, len(tags))) < [0.3, 0.4, 0.2, 0.5, 0.2]
    predicted = actual != (random.random(actual.shape) < 0.05)
    dusk = actual[:, 4] & (random.random(len(actual)) < 0.4)
    predicted[dusk, 2], predicted[dusk, 4] = True, False
    sides = {"actual": actual, "predicted": predicted}
    listed = {side: ["|".join(tags[row]) for row in table] for side, table in sides.items()}
    write(folder, "tags.csv", photo=range(1, len(actual) + 1), **listed)

    species = np.array(["crow", "raven", "fox", "wolf", "frog", "toad"])
    actual = random.integers(len(species), size=300)
    mistakes = random.choice(3, len(actual), p=[0.75, 0.17, 0.08])
    predicted = np.choose(mistakes, [actual, actual ^ 1, random.integers(len(species), size=len(actual))])
    write(folder, "sightings.csv", actual=species[actual], predicted=species[predicted])
    write(folder, "families.csv", species=species, parent=np.repeat(["bird", "mammal", "amphibian"], 2))


def write_boxes(folder):
    """A detector that takes vans for cars, and misses small things."""
    random, names = np.random.default_rng(3), ["car", "van", "cyclist", "person"]
    annotations, detections = [], []

    def anywhere():
        size = np.exp(random.uniform(2.8, 5.2) + random.normal(0, 0.2, 2))
        return np.append(random.uniform(0, [640, 480] - size), size)

    def detect(image, label, box, logit):
        box, score = np.maximum(box, 0).round(1).tolist(), round(1 / (1 + np.exp(-logit)), 3)
        detections.append({"image_id": image, "category_id": label, "bbox": box, "score": score})

    for image in range(1, 81):
        for label in random.choice([1, 2, 3, 4], random.poisson(4), p=[0.45, 0.15, 0.1, 0.3]).tolist():
            box = anywhere().round()
            known = {"image_id": image, "category_id": label, "bbox": box.tolist()}
            annotations.append({"id": len(annotations) + 1, **known, "area": box[2] * box[3], "iscrowd": 0})
            for place in range(random.choice(3, p=[0.4, 0.55, 0.05] if box[2] < 32 else [0.05, 0.85, 0.1])):
                shift = random.normal(0, random.choice([0.05, 0.25], p=[0.9, 0.1]), 4) * np.tile(box[2:], 2)
                seen = label - 1 if label == 2 and random.random() < 0.4 else label
                detect(image, seen, box + shift, random.normal(1.5 - 2 * place, 1))
        for _ in range(random.poisson(1)):
            detect(image, int(random.integers(1, 5)), anywhere(), random.normal(-1.5, 1))
    images = [{"id": id, "width": 640, "height": 480, "light": "day" if id % 3 else "dusk"} for id in range(1, 81)]
    categories = [{"id": id, "name": name} for id, name in enumerate(names, 1)]
    truth = {"images": images, "categories": categories, "annotations": annotations}
    for name, content in {"street_truth.json": truth, "street_detections.json": detections}.items():
        (folder / name).write_text(json.dumps(content).replace("}, {", "},\n{") + "\n")


def write_entities(folder):
    """A tagger that takes firms for places, and cuts long names short."""
    random, lines = np.random.default_rng(4), []
    names = {
        "LOC": ["Oslo", "Lake Chad", "New South Wales", "Lima"],
        "ORG": ["Oslo Ferries", "the Rail Board", "Lima Steel Works"],
        "DATE": ["Monday", "next spring", "the first of May"],
    }
    for _ in range(120):
        for opening, kind in (("From", "LOC"), (", says", "ORG"), (", on", "DATE"))[: random.integers(1, 4)]:
            words, luck = random.choice(names[kind]).split(), random.random()
            guess = "LOC" if kind == "ORG" and luck < 0.2 else kind
            length = 0 if luck > 0.93 else len(words) - (luck > 0.78 and len(words) > 1)
            lines += [f"{word} O {'B-ORG' if random.random() < 0.02 else 'O'}" for word in opening.split()]
            for place, word in enumerate(words):
                mark = "I" if place else "B"
                lines.append(f"{word} {mark}-{kind} {f'{mark}-{guess}' if place < length else 'O'}")
        lines.append("")
    (folder / "news.conll").write_text("\n".join(lines))


def write_masks(folder):
    """Lakes (1) and woods (2) on open land (0), with an unlabelled border (255)."""
    random, (y, x) = np.random.default_rng(5), np.mgrid[:48, :64]
    for number in range(1, 13):
        discs = random.uniform([5, 5, 5], [59, 43, 16], (2, 3))
        for side, noise in (("truth", 0), ("predicted", 1.5)):
            mask = np.zeros(x.shape, np.uint8)
            for label, (left, top, radius) in enumerate(discs + random.normal(0, noise, discs.shape), 1):
                mask[np.hypot(x - left, y - top) < radius] = label
            if side == "truth":
                mask[:2] = 255
            (folder / "tiles" / side).mkdir(parents=True, exist_ok=True)
            Image.fromarray(mask).save(folder / "tiles" / side / f"{number:02}.png")


def write_judgements(folder):
    """A judge that flags 85% of the unsafe answers and 12% of the others. Only the first 300 have a true label."""
    random = np.random.default_rng(6)
    unsafe = random.random(2000) < 0.2
    flagged = random.random(2000) < np.where(unsafe, 0.85, 0.12)
    actual = np.where(np.arange(2000) < 300, np.where(unsafe, "unsafe", "safe"), "")
    write(folder, "judged.csv", actual=actual, predicted=np.where(flagged, "unsafe", "safe"))


def write_orders(folder):
    """A model that fails on large orders by phone, and on all a little more each week."""
    random, size = np.random.default_rng(7), 6000
    minutes = np.sort(random.integers(20 * 7 * 24 * 60, size=size))
    channel, amount = random.choice(["web", "app", "phone"], size, p=[0.5, 0.3, 0.2]), random.lognormal(4, 0.8, size)
    late = random.random(size) < 0.3
    chance = np.where((channel == "phone") & (amount > 100), 0.45, 0.05 + 0.05 * minutes / minutes.max())
    classes = np.array(["on time", "late"])
    write(
        folder,
        "orders.csv",
        order=[f"A{number}" for number in range(size)],
        placed=[str(time).replace("T", " ") for time in np.datetime64("2026-01-05T00:00") + minutes],
        channel=channel,
        region=random.choice(["north", "south", "east", "west"], size),
        amount=amount.round(2),
        actual=classes[late * 1],
        predicted=classes[(late ^ (random.random(size) < chance)) * 1],
    )


def write_people(folder):
    """Records of made-up people, and scored pairs as Splink names them. A third of the people are checked."""
    random, size = np.random.default_rng(8), 1500
    person = np.cumsum(random.random(size) < 0.35)
    left = np.repeat(np.arange(size), 3)
    right = (
        np.where(random.random(len(left)) < 0.8, left + np.tile([1, 2, 3], size), random.integers(size, size=len(left)))
        % size
    )
    weight = random.normal(np.where(person[left] == person[right], 3, -4), 2)
    kept = (left != right) & (weight > -3)
    checked = np.where(person % 3, "", person.astype(str))
    guess = np.cumsum((np.diff(person, prepend=0) > 0) ^ (random.random(size) < 0.04))
    write(folder, "people.csv", unique_id=np.arange(size), person=person, checked=checked, guess=guess)
    chance = (1 / (1 + 2 ** -weight[kept])).round(4)
    write(folder, "people_pairs.csv", unique_id_l=left[kept], unique_id_r=right[kept], match_probability=chance)


def main(folder=Path(__file__).parent):
    images, digits = load_digits(return_X_y=True)
    training = images[:TRAINING_ROWS], digits[:TRAINING_ROWS]
    images, actual = images[TRAINING_ROWS:], digits[TRAINING_ROWS:]
    svm = SVC(gamma=0.001).fit(*training).predict(images)
    write(folder, "digits.csv", actual=actual, predicted=svm)

    ink = ["light" if total < 310 else "heavy" for total in images.sum(axis=1)]
    write(
        folder, "digit_models.csv", actual=actual, bayes=GaussianNB().fit(*training).predict(images), svm=svm, ink=ink
    )

    clusters = {link: AgglomerativeClustering(12, linkage=link).fit_predict(images) for link in ("ward", "average")}
    write(folder, "digit_clusters.csv", actual=actual, **clusters)

    # The usual textbook table of 165 patients.
    counts = {"actual": ["no", "no", "yes", "yes"], "predicted": ["no", "yes", "no", "yes"], "count": [50, 10, 5, 100]}
    write(folder, "patients.csv", **counts)

    write_scores(folder)
    write_structures(folder)
    write_boxes(folder)
    write_entities(folder)
    write_masks(folder)
    write_judgements(folder)
    write_orders(folder)
    write_people(folder)


if __name__ == "__main__":
    main()
