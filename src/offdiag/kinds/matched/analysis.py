"""From matched regions to a confusion matrix. Intervals leave out whole images or sentences."""

import copy
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from offdiag.arrays import Array, sum_by
from offdiag.counting.grouping import renumber
from offdiag.counting.keys import Key, objects
from offdiag.counting.regions import Regions
from offdiag.counting.tally import Tally
from offdiag.errors import InputError, listing
from offdiag.intervals.analysis import OfEachClass, Route
from offdiag.intervals.blocks import Blocks, affordable_blocks
from offdiag.intervals.design import Design
from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.intervals.paired import Paired
from offdiag.kinds.matched.reader import UNNAMED_ITEM
from offdiag.kinds.matrix.analysis import Classification
from offdiag.labels.classes import Classes
from offdiag.labels.counted import BACKGROUND, Counted
from offdiag.labels.mistyped import as_found
from offdiag.metrics.evaluation import evaluate, final_values
from offdiag.metrics.metric import Outcome
from offdiag.metrics.request import Request
from offdiag.metrics.statistics import Answers, Binary, Matrix
from offdiag.sources.columns import Categories
from offdiag.sources.spellings import meaning

NONE = -1
"""The partner of a region that has none."""


class Matches(NamedTuple):
    """Every region once, as the positions of a true and a predicted entry."""

    true: Array
    predicted: Array


class Matched(OfEachClass):
    usual_background: ClassVar[str]
    causes: ClassVar[tuple[str, ...]]

    def __init__(self, counted: Counted) -> None:
        super().__init__(counted)
        self.truth: Regions = self.tally.values["actual"]
        self.predicted: Regions = self.tally.values["predicted"]
        self.mass = self.tally.mass
        """Each row's, which the jackknife changes."""

    @property
    @abstractmethod
    def matches(self) -> Matches:
        """The cells of the matrix."""

    @property
    @abstractmethod
    def explained(self) -> tuple[Matches, Array]:
        """The regions that belong together, each pair with its place among the `causes`."""

    def rows_of(self, matches: Matches) -> Array:
        return np.maximum(_at(self.truth.cells, matches.true, NONE), _at(self.predicted.cells, matches.predicted, NONE))

    def classes_of(self, matches: Matches) -> tuple[Array, Array]:
        """The background is the last class."""
        last = len(self.classes.labels)
        return _at(self.truth.labels.codes, matches.true, last), _at(
            self.predicted.labels.codes, matches.predicted, last
        )

    @cached_property
    def matrix_classes(self) -> Classes:
        taken = set(map(meaning, self.classes.labels))
        background = f"({self.usual_background})" if meaning(self.usual_background) in taken else self.usual_background
        labels = (*self.classes.labels, background)
        return Classes(labels, None, Categories(labels, ordered=False))

    def as_matrix(self, matches: Matches, **further: Key) -> Counted:
        """Each row is a subject, unless rows share one. Strata only weigh, which gives up what they would gain."""
        tally, rows, classes = self.tally, self.rows_of(matches), self.matrix_classes
        actual, predicted = (Key(codes, classes.levels) for codes in self.classes_of(matches))
        keys = {"actual": actual, "predicted": predicted, "cluster": self.subjects.take(rows)}
        keys |= further or ({"group": tally.keys["group"].take(rows)} if self.is_grouped else {})
        cells = Tally(keys, *(amount[rows] for amount in tally.amounts)).merge_equal(keys)
        origin = replace(self.counted.origin, totals=(), guesses={}, held_out=None)
        return Counted(cells, classes, origin=origin, facts={BACKGROUND: classes.labels[-1]})

    @cached_property
    def subjects(self) -> Key:
        tally = self.tally
        if "cluster" in tally.keys:
            return tally.keys["cluster"]
        is_named = not tally.keys["id"].among([UNNAMED_ITEM]).all() and len(set(self.item_names)) == len(tally)
        return Key(np.arange(len(tally)), objects(self.item_names) if is_named else np.arange(len(tally)))

    @cached_property
    def item_names(self) -> list[Any]:
        """Each row's id, or else its place."""
        ids = self.tally.keys["id"]
        return [row if id == UNNAMED_ITEM else id for row, id in enumerate(ids.levels[ids.codes].tolist())]

    @cached_property
    def classification(self) -> Classification:
        return Classification(self.as_matrix(self.matches))

    @cached_property
    def _cells(self) -> tuple[Array, Array, Array]:
        """The occupied cells, packed; and for each match its row and its place among them."""
        actual, predicted = self.classes_of(self.matches)
        places, cells = renumber(actual * (len(self.classes.labels) + 1) + predicted)
        return cells, self.rows_of(self.matches), places

    @property
    def matrix(self) -> Matrix:
        (cells, rows, places), size = self._cells, len(self.classes.labels) + 1
        return Matrix(*np.divmod(cells, size), sum_by(places, self.mass[rows], len(cells)), size, background=size - 1)

    def placed(self, request: Request) -> Request:
        """A metric of one class, asked for without one, is over all classes' regions together."""
        return replace(request, average="micro") if request.metric.statistic is Binary and request.is_plain else request

    def route(self, request: Request) -> Route:
        return self.classification.route(self.placed(request)) if request.metric.is_of_classes else (self, request)

    def score(self, request: Request) -> float:
        if request.metric.statistic is Answers or request.metric.is_test or request.metric.uses_size:
            return super().score(request)
        return float(final_values(request, self.result(request)))

    def result(self, request: Request, *, squared: bool = False) -> Outcome:
        if not request.metric.is_of_classes:
            raise InputError(f"{request.metric.name} does not apply here: see `offdiag metrics {request.metric.name}`.")
        position = None if request.label is None else self.matrix_classes.position_for(request)
        return evaluate(replace(self.placed(request), position=position), self.matrix)

    def why_undefined(self, request: Request, table: int) -> str | None:
        return None if len(self.truth.cells) else "there is nothing in the truth"

    def class_sizes(self) -> Array:
        return self.classification.class_sizes()

    def per_class(self, requests: Sequence[Request], confidence: Confidence | None) -> list[list[Estimate]]:
        return self.classification.per_class(requests, confidence)

    def cause_counts(self) -> dict[str, float]:
        matches, causes = self.explained
        return dict(
            zip(self.causes, sum_by(causes, self.mass[self.rows_of(matches)], len(self.causes)).tolist(), strict=True)
        )

    def behind(self, cell: Sequence[Any] | None, cause: str | None) -> tuple[Matches, Array]:
        """The regions in a cell or with a cause, and their causes, row by row; with neither, all the errors."""
        matches, causes = self.explained
        kept = causes > 0 if cause == "any" or (cell is None and cause is None) else np.ones(len(causes), bool)
        if cause not in (None, "any"):
            if cause not in self.causes:
                raise InputError(f"cause must be 'any' or one of {listing(self.causes)}, not {cause!r}.")
            kept &= causes == self.causes.index(cause)
        if cell is not None:
            if isinstance(cell, str) or len(cell := as_found(cell, self.matrix_classes.labels)) != 2:
                raise InputError(f"A cell is an actual and a predicted class, not {cell!r}.")
            wanted = [self.matrix_classes.position(label) for label in cell]
            (actual, predicted), own = self.classes_of(self.matches), self.matches
            inside = (actual == wanted[0]) & (predicted == wanted[1])
            kept &= np.isin(matches.true, own.true[inside & (own.true != NONE)]) | np.isin(
                matches.predicted, own.predicted[inside & (own.predicted != NONE)]
            )
        order = np.flatnonzero(kept)[np.argsort(self.rows_of(matches)[kept], kind="stable")]
        return Matches(matches.true[order], matches.predicted[order]), causes[order]

    @property
    def effective_size(self) -> float:
        return len(self.truth.cells) * self.tally.size_per_count * self.n / max(self.item_count, 1)

    def with_mass(self, mass: Array) -> Self:
        """The same matches under other weights. It only gives scores."""
        _ = self._cells  # so that the copies share it
        changed = copy.copy(self)
        changed.mass = mass
        return changed

    def without_each_block(self, design: Design, seed: int) -> Iterator[Self]:
        return map(self.with_mass, masses_without_blocks(self.tally, design, seed))


class PairedMatched(Paired[Matched]):
    def without_each_block(self, design: Design, seed: int) -> Iterator[Self]:
        for mass in masses_without_blocks(self.tally, design, seed):
            changed = copy.copy(self)
            changed.each = [member.with_mass(mass) for member in self.each]
            yield changed


def masses_without_blocks(tally: Tally, design: Design, seed: int) -> Iterator[Array]:
    entries = sum(len(regions.cells) for regions in tally.values.values())
    rows = replace(design, subjects=np.arange(len(tally))) if design.subjects is None else design
    return Blocks.dealt(tally, rows, seed, affordable_blocks(entries, 20_000_000)).masses()


def _at(values: Array, entries: Array, otherwise: int) -> Array:
    return np.asarray(np.append(values.astype(np.int64, copy=False), otherwise)[entries])


def with_the_unmatched(true: Array, predicted: Array, free_true: Array, free_predicted: Array) -> Matches:
    """Pairs, then the true regions that are left, then the predicted ones."""
    return Matches(
        np.concatenate([true, free_true, np.full(len(free_predicted), NONE)]),
        np.concatenate([predicted, np.full(len(free_true), NONE), free_predicted]),
    )
