"""Populations drawn at random, and samples of them as studies really draw them."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

import offdiag as od

KINDS = {
    "matrix": 0.40,
    "comparison": 0.12,
    "scores": 0.12,
    "score comparison": 0.06,
    "class scores": 0.06,
    "multilabel": 0.10,
    "clusterings": 0.14,
}
DESIGNS = {"plain": 0.35, "subjects": 0.25, "weights": 0.1, "tied weights": 0.12, "strata": 0.18}
OF_PROBABILITIES = ("log_loss", "brier", "miscalibration", "discrimination", "uncertainty", "ece", "slope", "intercept")
METRICS = {
    "two classes": ("accuracy", "recall", "precision", "f1", "balanced_accuracy", "mcc", "kappa"),
    "matrix": ("accuracy", "macro_f1", "balanced_accuracy", "weighted_f1", "mcc", "kappa", "macro_jaccard", "f1[0]"),
    "scores": ("roc_auc", "average_precision", "equal_error_rate", "roc_auc"),
    "score comparison": ("roc_auc",),
    "class scores": ("hand_till_auc", "macro_roc_auc", "top_k_accuracy(k=2)"),
    "probabilities": OF_PROBABILITIES,
    "probability comparison": ("log_loss", "brier", "calibration_error", "miscalibration"),
    "class probabilities": OF_PROBABILITIES,
    "label scores": ("macro_roc_auc", "micro_roc_auc", "macro_average_precision", "macro_log_loss", "micro_brier"),
    "judge": ("true_prevalence",),
    "multilabel": ("micro_f1", "macro_f1", "samples_f1", "exact_match", "hamming_loss"),
    "clusterings": ("adjusted_rand", "pair_precision", "pair_recall", "pair_f1", "nmi", "bcubed_f1", "purity"),
}
MOST_CLASSES = dict.fromkeys(["scores", "score comparison", "probabilities", "probability comparison", "judge"], 2)
MOST_CLASSES |= {"class scores": 20, "class probabilities": 20, "label scores": 20, "multilabel": 50}
ITEMS, SUBJECTS, MOST_ROWS = 300_000, 1500, 50_000


def between(random, low, high):
    """Evenly on a logarithmic scale."""
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def one_of(random, chances):
    return str(random.choice(list(chances), p=list(chances.values())))


def logistic(x):
    return 1 / (1 + np.exp(-x))


@dataclass
class Population:
    """Items in arrays, of which a sample takes rows with replacement. Its own score is the truth."""

    kind: str
    design: str
    classes: int
    rows: int
    about: str
    actual: np.ndarray = None
    given: list = field(default_factory=list)
    metrics: tuple = ()
    draw: object = None
    """From a generator to the rows of one sample, and its options."""
    weights: np.ndarray = None
    unlabelled: tuple = ()
    """For a judge, how many other items it sees, and their true rate."""

    def result(self, rows, **options):
        actual, given = self.actual[rows], [each[rows] for each in self.given]
        labels = {"labels": range(self.classes)}
        match self.kind:
            case "matrix" | "judge":
                return od.ConfusionMatrix.compute(actual, *given, **labels, **options)
            case "comparison":
                return od.compare(actual, dict(zip("ab", given, strict=True)), **labels, **options)
            case "scores":
                return od.ThresholdSweep.compute(actual, *given, **labels, **options)
            case "score comparison":
                return od.compare(actual, scores=dict(zip("ab", given, strict=True)), **labels, **options)
            case "probabilities":
                return od.ThresholdSweep.compute(actual, *given, scale="logit", **labels, **options)
            case "probability comparison":
                return od.compare(
                    actual, scores=dict(zip("ab", given, strict=True)), scale="logit", **labels, **options
                )
            case "class scores" | "class probabilities" | "label scores":
                return od.ClassScores.compute(actual, *given, scale="logit", **options)
            case "multilabel":
                return od.MultilabelConfusion.compute(actual, *given, **options)
        if "weights" in options:  # whole weights would stand for repeated rows, which pair with each other
            options["weights"] = options["weights"] / options["weights"].max() / np.pi
        return od.ContingencyTable.compute(actual, *given, **options)

    @cached_property
    def whole(self):
        options = {} if self.weights is None else {"weights": self.weights}
        return self.result(slice(None), counts=np.full(len(self.actual), 10_000), **options)

    def truths(self):
        whole = self.whole
        if self.kind == "judge":
            return [self.unlabelled[1]]
        if "comparison" in self.kind:
            return [whole["b"].score(metric) - whole["a"].score(metric) for metric in self.metrics]
        return [whole.score(metric) for metric in self.metrics]

    def estimates(self, random):
        rows, options = self.draw(random)
        result = self.result(rows, **options)
        if self.kind == "judge":
            (count, rate), whole = self.unlabelled, self.whole
            share = rate * whole.recall + (1 - rate) * whole.false_positive_rate
            return [result.true_prevalence(flagged=random.binomial(count, share), of=count)]
        return [
            (result.difference if "comparison" in self.kind else result.interval)(metric) for metric in self.metrics
        ]


def population(seed, number, kind=None):
    random = np.random.default_rng([seed, number])
    kind, design = (one_of(random, KINDS), kind)[kind is not None], one_of(random, DESIGNS)
    most = MOST_CLASSES.get(kind, 1000)
    is_binary = most == 2 or (kind in ("matrix", "comparison") and random.random() < 0.35)
    classes = 2 if is_binary else round(between(random, 3, most))
    rows = round(between(random, max(30, 5 * classes), MOST_ROWS))
    tail, error = random.uniform(0, 1.3) * (3.3 if is_binary else 1), between(random, 0.01, 0.45)
    found = Population(kind, design, classes, rows, f"tail {tail:.1f}, error {error:.2f}")
    shares = np.arange(1, classes + 1) ** -tail / (np.arange(1, classes + 1) ** -tail).sum()
    # Subjects differ in how hard they are, and in which classes they have.
    subject, effect = np.zeros(ITEMS, int), np.zeros(ITEMS)
    if design == "subjects":
        count, unequal, spread = round(between(random, 5, 400)), random.uniform(0, 1), random.uniform(0, 1.2)
        sizes = random.lognormal(0, unequal, SUBJECTS)
        sizes = np.ceil(sizes / sizes.mean() * np.clip(rows / count, 2, 400)).astype(int)
        subject = np.repeat(np.arange(SUBJECTS), sizes)
        effect = random.normal(0, spread, SUBJECTS)[subject]
        found.rows = round(count * sizes.mean())
        found.about += f", {count} subjects, sizes {unequal:.1f}, effect {spread:.1f}"
        found.draw = _of_subjects(sizes, count, 1 if kind == "clusterings" or random.random() < 0.8 else 50)
    actual = random.choice(classes, len(subject), p=shares)
    if design == "subjects":
        usual = random.choice(classes, SUBJECTS, p=shares)[subject]
        actual = np.where(random.random(len(subject)) < random.uniform(0, 0.3), usual, actual)
    hardness = np.log(error / (1 - error)) + random.normal(0, 0.7, classes)[actual] + effect
    flagged = _make_items(found, random, actual, shares, hardness)
    if design != "subjects":
        found.draw = _of_items(found, random, actual, flagged)
    if kind == "judge":
        found.unlabelled = round(between(random, 30, 100_000)), random.uniform(0.02, 0.9)
    names = METRICS.get(kind, METRICS["matrix"]) if not is_binary or most == 2 else METRICS["two classes"]
    found.metrics = tuple(dict.fromkeys(random.choice(names, min(2, len(names)), replace=False).tolist()))
    return found


def _make_items(found, random, actual, shares, hardness):
    """Give the population its truth and its predictions, and return the class that the first model names."""
    size, classes = len(actual), found.classes
    found.actual = actual
    if "probabilit" in found.kind or found.kind == "label scores":
        return _make_probabilities(found, random, shares, hardness)
    if found.kind == "multilabel":
        found.actual = random.random((size, classes)) < np.minimum(shares * 1.5, 0.5)
        flips = logistic(hardness + random.normal(0, 0.7, size))[:, None] * np.where(found.actual, 1, shares * 1.5)
        found.given = [found.actual ^ (random.random((size, classes)) < flips)]
        return found.given[0].argmax(axis=1)
    if "score" in found.kind:
        lift = np.maximum(-hardness, 0) * 0.8 + 0.3
        if found.kind == "class scores":
            found.given = [
                random.normal(size=(size, classes)) + (actual[:, None] == np.arange(classes)) * lift[:, None]
            ]
            return found.given[0].argmax(axis=1)
        first = random.normal(size=size) + lift * (actual - 0.5)
        second = first + random.normal(0, between(random, 0.2, 1.5), size) + random.uniform(-0.2, 0.6) * actual
        found.given = [first, second] if found.kind == "score comparison" else [first]
        return (first > 0).astype(int)
    neighbour = (np.arange(classes) + random.integers(1, classes, classes)) % classes

    def predictions(shift):
        other = np.where(random.random(size) < 0.5, neighbour[actual], random.choice(classes, size, p=shares))
        other = np.where(other == actual, neighbour[actual], other)
        return np.where(random.random(size) < logistic(hardness + shift), other, actual)

    found.given = [predictions(0)]
    if found.kind == "comparison":
        differs = random.random(size) < random.uniform(0.1, 1)
        found.given.append(np.where(differs, predictions(random.normal(0, 0.4)), found.given[0]))
    return found.given[0]


def _make_probabilities(found, random, shares, hardness):
    """Logits that would be right but for the classes' and subjects' own hardness, and then are often distorted."""
    has_sets = found.kind == "label scores"
    lift = np.maximum(-hardness, 0)[:, None] * 0.8 + 0.3
    has = found.actual[:, None] == np.arange(found.classes)
    if has_sets:
        has = found.actual = has | (random.random(has.shape) < shares / 2)
    evidence = random.normal(size=has.shape) + lift * (has - 0.5)
    rates = has.mean(axis=0)

    def logits(noise):
        slope, shift = (
            (1, 0) if random.random() < 0.3 else (between(random, 0.5, 2.5), random.normal(0, 0.4, len(rates)))
        )
        prior = np.log(rates / (1 - rates * has_sets))
        each = slope * (lift.mean() * (evidence + random.normal(0, noise, has.shape)) + prior) + shift
        return each[:, 1] - each[:, 0] if found.classes == 2 else each

    found.given = [logits(0), *([logits(between(random, 0.1, 1))] if "comparison" in found.kind else ())]
    return evidence.argmax(axis=1)


def _of_subjects(sizes, count, copies):
    """With `copies`, each row stands for that many, as pixels do."""
    starts = np.cumsum(sizes) - sizes

    def draw(random):
        chosen = random.integers(len(sizes), size=count)
        subject = np.repeat(np.arange(count), sizes[chosen])
        rows = np.arange(len(subject)) + (starts[chosen] - np.cumsum(sizes[chosen]) + sizes[chosen])[subject]
        return rows, {"cluster": subject} | ({"counts": np.full(len(rows), copies)} if copies > 1 else {})

    return draw


def _of_items(found, random, actual, flagged):
    size, rows = len(actual), found.rows
    if found.design == "plain":
        return lambda random: (random.integers(size, size=rows), {})
    if found.design == "weights":
        found.weights = random.lognormal(0, spread := random.uniform(0.2, 1.2), size)
        found.about += f", spread {spread:.1f}"
        return lambda random: (chosen := random.integers(size, size=rows), {"weights": found.weights[chosen]})
    side = one_of(random, {"predicted": 0.6, "actual": 0.2, "neither": 0.2})
    count = int(min(found.classes, random.integers(2, 7)))
    stratum = {"predicted": flagged, "actual": actual, "neither": random.geometric(0.5, size) - 1}[side]
    stratum = np.unique(np.minimum(stratum, count - 1), return_inverse=True)[1]
    members = [np.flatnonzero(stratum == each) for each in range(stratum.max() + 1)]
    shares = np.bincount(stratum) / size
    found.about += f", by {side}"
    if found.design == "tied weights":
        rates = np.array([between(random, 1, 20) for _ in members])
        chances = shares * rates / (shares @ rates)

        def weighted(random):
            numbers = random.multinomial(rows, chances)
            chosen = np.concatenate([random.choice(each, n) for each, n in zip(members, numbers, strict=True)])
            return chosen, {"weights": 1 / rates[stratum[chosen]]}

        return weighted
    even, times = random.uniform(0, 1), between(random, 2, 10_000)
    wanted = np.maximum(5, rows * (even / len(members) + (1 - even) * shares)).astype(int)

    def stratified(random):
        sizes = random.multinomial(int(rows * times), shares)
        numbers = np.minimum(wanted, sizes)
        chosen = np.concatenate([random.choice(each, n) for each, n in zip(members, numbers, strict=True)])
        return chosen, {"strata": stratum[chosen], "stratum_sizes": dict(enumerate(sizes.tolist()))}

    return stratified
