"""`python -m benchmarks.coverage SEED`: how often 95% intervals hold the truth, on populations drawn from that seed.

A setting is one population, one way of sampling it, and one metric. A sample without an interval is not counted
for its coverage; a setting counts as withheld if most of its samples have none.
"""

import argparse
from dataclasses import dataclass
from functools import partial
from multiprocessing import Pool

import numpy as np
from scipy.stats import binom

import offdiag as od
from benchmarks import matched_populations
from benchmarks.populations import between, population

FLOOR = 0.91


@dataclass
class Setting:
    name: str
    kind: str
    design: str
    trials: int
    given: int
    covered: int
    width: float
    """The median width, over that of an interval with the true standard error."""

    @property
    def is_withheld(self):
        return self.given < self.trials / 2

    @property
    def coverage(self):
        return self.covered / max(self.given, 1)

    @property
    def is_clearly_low(self):
        """Whether so few would be covered less than once in a hundred times, if the coverage were the floor."""
        return binom.cdf(self.covered, self.given, FLOOR) < 0.01


_FURTHER_KINDS = (
    "probabilities",
    "boxes",
    "judge",
    "class probabilities",
    "spans",
    "probability comparison",
    "label scores",
)


def drawn_population(seed, number, kind=None):
    """Unless a kind is named, every third is of one of the further kinds in turn."""
    if kind is None and number % 3 == 2:
        kind = _FURTHER_KINDS[number // 3 % len(_FURTHER_KINDS)]
    if kind in ("boxes", "spans"):
        return getattr(matched_populations, kind)(np.random.default_rng([seed, number]))
    return population(seed, number, kind)


def measure(seed, trials, number, kind=None):
    drawn = drawn_population(seed, number, kind)
    random = np.random.default_rng([seed, number, 1])
    found = np.full((len(drawn.metrics), trials, 3), np.nan)
    for trial in range(trials):
        try:
            found[:, trial] = [(each.value, each.low, each.high) for each in drawn.estimates(random)]
        except od.InputError:  # such as scores of one class, which count as withheld
            continue
    settings = []
    for metric, truth, (values, lows, highs) in zip(drawn.metrics, drawn.truths(), found.swapaxes(1, 2), strict=True):
        given = ~np.isnan(lows)
        covered = int(((lows <= truth + 1e-9) & (truth - 1e-9 <= highs)).sum())
        ideal = 2 * 1.96 * np.nanstd(values) if given.any() else 0
        width = float(np.median((highs - lows)[given]) / ideal) if ideal else np.nan
        name = f"{drawn.kind}, {drawn.classes} classes, {drawn.rows:,} rows, {drawn.design} ({drawn.about}): `{metric}`"
        settings.append(
            Setting(f"{number}. {name}", drawn.kind, drawn.design, trials, int(given.sum()), covered, width)
        )
    return settings


def false_verdicts(seed, trials, number):
    """How often equal groups, classes or models are said to differ by more than chance."""
    random = np.random.default_rng([seed, number, 2])
    about = ("groups", "classes", "models")[number % 3]
    parts, error = round(between(random, 2, 100)), between(random, 0.01, 0.45)
    rows = round(between(random, max(30, 5 * parts), 10_000))
    shares = random.dirichlet(np.full(parts, between(random, 0.5, 10)))
    metric = "recall" if about == "classes" else str(random.choice(["accuracy", "accuracy", "f1", "mcc", "macro_f1"]))
    subjects, said = round(between(random, 5, 400)) if random.random() < 0.3 else 0, 0
    for _ in range(trials):
        part, actual = random.choice(parts, rows, p=shares), random.integers(2, size=rows)
        subject = random.integers(max(subjects, 1), size=rows)
        options = {"cluster": subject} if subjects else {}

        def wrong(subject=subject):
            return random.random(rows) < error * (random.uniform(0, 2, subjects)[subject] if subjects else 1)

        if about == "groups":
            matrix = od.ConfusionMatrix.compute(actual, actual ^ wrong(), by=part, **options)
            said += matrix.groups.gap(metric).low > 0
        elif about == "classes":
            matrix = od.ConfusionMatrix.compute(part, (part + wrong()) % parts, **options)
            said += matrix.weakest().stands_out
        else:
            models = {name: actual ^ wrong() for name in "abc"[: 2 + number % 2]}
            said += "better" in od.compare(actual, models, **options).verdict(metric)
    return about, said / trials


def summary(title, settings):
    kept = [each for each in settings if not each.is_withheld]
    coverages, low = [each.coverage for each in kept], sum(each.is_clearly_low for each in settings)
    return (
        f"| {title} | {len(settings)} | {np.median(coverages):.1%} | {min(coverages):.1%} | {low} "
        f"| {np.nanmedian([each.width for each in kept]):.2f}x | {1 - len(kept) / len(settings):.1%} |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("--populations", type=int, default=420)
    parser.add_argument("--trials", type=int, default=300)
    parser.add_argument("--verdicts", type=int, default=30, help="how many populations of equal parts")
    parser.add_argument("--kind", help="draw only this kind of population")
    parser.add_argument("--worst", type=int, default=8)
    given = parser.parse_args()
    with Pool() as pool:
        each = pool.imap(partial(measure, given.seed, given.trials, kind=given.kind), range(given.populations))
        settings = [setting for found in each for setting in found]
        verdicts = pool.map(partial(false_verdicts, given.seed, 5 * given.trials), range(given.verdicts), 1)
    print("| Settings | Number | Median coverage | Lowest | Clearly under 91% | Median width | Withheld |")
    print("|---|--:|--:|--:|--:|--:|--:|", summary("all", settings), sep="\n")
    for trait in ("kind", "design"):
        for value in sorted({getattr(each, trait) for each in settings}):
            print(summary(value, [each for each in settings if getattr(each, trait) == value]))
    print("\n| The worst settings | Coverage | Samples with an interval |\n|---|--:|--:|")
    for each in sorted((s for s in settings if s.is_clearly_low or not s.is_withheld), key=lambda s: s.coverage)[
        : given.worst
    ]:
        print(f"| {each.name} | {each.coverage:.1%} | {each.given / each.trials:.0%} |")
    print("\n| False verdicts on equal | Mean | Highest |\n|---|--:|--:|")
    for about in dict(verdicts):
        rates = [rate for name, rate in verdicts if name == about]
        print(f"| {about} | {np.mean(rates):.1%} | {max(rates):.1%} |")


if __name__ == "__main__":
    main()
