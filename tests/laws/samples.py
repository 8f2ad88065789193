"""One table of items, and for every registered kind the columns of it that the kind reads.

A new kind needs nothing here, unless its models give something that no other kind's do. Boxes and spans, whose rows
fit no table, have their laws in test_regions.py.
"""

import math
from dataclasses import dataclass

import numpy as np
import pytest

import offdiag as od
from offdiag.kinds.registered import KINDS

ROWS = 90
CLASSES = (0, 1, 2)


def make_table():
    random = np.random.default_rng(14)
    actual, entity = random.integers(3, size=ROWS), random.integers(12, size=ROWS)
    tags = random.random((ROWS, 4)) < 0.5

    def listed(marks):
        return [",".join(np.array(list("abcd"))[row]) or "e" for row in marks]

    table = {
        "truth": actual,
        "sick": (actual == 1).astype(int),
        "entity": entity,
        "tags": listed(tags),
        "site": random.integers(3, size=ROWS),
        "region": np.arange(ROWS) % 2,
        "patient": random.integers(15, size=ROWS),
        "w": random.integers(1, 9, size=ROWS) / 4,
        "times": random.integers(1, 4, size=ROWS),
        "holes": [None if row % 9 == 4 else row % 2 for row in range(ROWS)],
    }
    for model, skill in (("old", 0.6), ("new", 0.85)):
        right = random.random(ROWS) < skill
        table[f"{model} class"] = np.where(right, actual, random.integers(3, size=ROWS))
        table[f"{model} id"] = np.where(right, entity, random.integers(14, size=ROWS)) + 100
        table[f"{model} classes"] = listed(tags ^ (random.random(tags.shape) > skill))
        table[f"{model} score"] = (random.integers(20, size=ROWS) + 12 * right * (actual == 1)) / 32
        for label in CLASSES:
            table[f"{model}_{label}"] = (random.integers(16, size=ROWS) + 16 * right * (actual == label)) / 32
    return {name: list(column) if isinstance(column, list) else column.tolist() for name, column in table.items()}


TABLE = make_table()


@dataclass(frozen=True)
class Sample:
    """What goes with one thing that a model can give."""

    truth: str
    metric: str
    ignorable: object
    """An actual label that leaves something to measure when it is ignored; None if there is none."""


SAMPLES = {
    "class": Sample("truth", "macro_f1", 2),
    "id": Sample("entity", "adjusted_rand", 3),
    "classes": Sample("tags", "micro_f1", "d"),
    "score": Sample("sick", "average_precision", None),
    "class scores": Sample("truth", "hand_till_auc", 2),
}
COLUMN_OPTIONS = {"weights": "w", "counts": "times", "by": "site", "cluster": "patient"}


@dataclass(frozen=True)
class Kind:
    type: type

    @property
    def predicts(self):
        return self.type._kind.reader.predicts

    @property
    def sample(self):
        return SAMPLES[self.predicts]

    @property
    def compares(self):
        return issubclass(self.type, od.Models)

    @property
    def adds(self):
        """Pair counts do not: there are pairs between the parts."""
        return self.type is not od.PairConfusionMatrix

    def of_model(self, model, column):
        if self.predicts == "class scores":
            return {label: column(f"{model}_{label}") for label in CLASSES}
        return column(f"{model} {self.predicts}")

    def arguments(self, column, options):
        """The two sides and the options, with each column as `column` gives it by its name."""
        each = {model: self.of_model(model, column) for model in ("old", "new")}
        given = {
            name: column(value) if name in (*COLUMN_OPTIONS, "strata") else value for name, value in options.items()
        }
        return (column(self.sample.truth), each if self.compares else each["new"]), given

    def compute(self, *sides, **options):
        if self.compares:
            return od.compare(*sides, kind=self.type._member, **options)
        return self.type.compute(*sides, **options)

    def of_columns(self, column=TABLE.get, **options):
        sides, given = self.arguments(column, options)
        return self.compute(*sides, **given)

    def of_rows(self, rows, **options):
        return self.of_columns(lambda name: [TABLE[name][row] for row in rows], **options)

    def of_table(self, data, **options):
        return self.of_columns(str, data=data, **options)

    def estimates(self, result):
        """Every value and interval of the kind's metric that the result has."""
        metric = self.sample.metric
        return (
            [*result.intervals(metric).values(), result.difference(metric)]
            if self.compares
            else [result.interval(metric)]
        )

    def assert_alike(self, found, expected):
        assert type(found) is type(expected) is self.type
        assert found == expected
        assert (found.n, found.set_aside) == (pytest.approx(expected.n), expected.set_aside)
        for mine, theirs in zip(self.estimates(found), self.estimates(expected), strict=True):
            assert math.isfinite(theirs.low) or "too biased" in theirs.reason
            assert (mine.value, mine.low, mine.high) == pytest.approx(
                (theirs.value, theirs.low, theirs.high), nan_ok=True
            )


EVERY_KIND = [Kind(each) for each in KINDS.values() if each._kind.is_computed and each._kind.reader.predicts in SAMPLES]
DESIGNS = [{}, {"weights": "w"}, {"counts": "times"}, {"by": "site"}, {"cluster": "patient"}, COLUMN_OPTIONS]
STRATA = {"strata": "region", "stratum_sizes": {0: 10_000, 1: 40_000}}
DESIGNS += [STRATA, STRATA | {"by": "site", "cluster": "patient"}, {"strata": "region", "weights": "w"}]

every_kind = pytest.mark.parametrize("kind", EVERY_KIND, ids=lambda kind: kind.type.__name__)
every_design = pytest.mark.parametrize("design", DESIGNS, ids=lambda design: "+".join(design) or "plain")
