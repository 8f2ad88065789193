"""Everything that is derived from one tally of actual and predicted classes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from offdiag.arrays import Array, largest, sum_by
from offdiag.counting.tally import Tally
from offdiag.errors import InputError, listing
from offdiag.inference.coverage import answers_in
from offdiag.inference.estimate import Confidence, Estimate
from offdiag.inference.estimator import Target, estimate
from offdiag.inference.grouped import GroupedTally
from offdiag.inference.tables import Tables, tables_of
from offdiag.inputs.classes import ABSTAINED, Classes
from offdiag.inputs.labelled import Labelled
from offdiag.inputs.spellings import Label
from offdiag.metrics.evaluation import evaluate, final_values
from offdiag.metrics.metric import Mean
from offdiag.metrics.request import Request
from offdiag.metrics.statistics import Matrix

_CELLS_PER_BATCH = 200_000


class Confusion(NamedTuple):
    """A cell of the matrix: `count` items of the class `actual` were predicted as `predicted`."""

    actual: Label
    predicted: Label
    count: float  # type: ignore[assignment]


def _applicable(request: Request) -> Request:
    name = request.metric.name
    if request.metric.takes not in ("Binary", "Matrix"):
        raise InputError(f"{name} does not apply to a confusion matrix: see `offdiag metrics {name}`.")
    return request


@dataclass(frozen=True, eq=False)
class Classification(GroupedTally):
    """The tally's keys are "actual" and "predicted", and may include "group" and "cluster"."""

    classes: Classes

    @classmethod
    def of(cls, labelled: Labelled) -> "Classification":
        return cls(labelled.tally, labelled.classes, set_aside=labelled.set_aside, origin=labelled.origin)

    @cached_property
    def matrix(self) -> Matrix:
        cells = self.tally.project("actual", "predicted")
        rows, columns = cells.keys["actual"].codes, cells.keys["predicted"].codes
        return Matrix(
            rows,
            columns,
            cells.mass,
            len(self.classes.labels),
            self.classes.grades,
            cells.size_per_count,
            self.classes.outside,
        )

    @cached_property
    def _tables(self) -> dict[int, Tables]:
        return {}

    def tables(self, confidence: Confidence | None) -> Tables:
        seed = confidence.seed if confidence else 0
        if seed not in self._tables:
            self._tables[seed] = tables_of(self.tally, self.classes, ["predicted"], seed)
        return self._tables[seed]

    def target(self, request: Request) -> Target:
        """Settle which class a request is for."""
        metric = _applicable(request).metric
        if request.label is not None:
            return Target(request, self.classes.position(request.label, typed=request.label_is_typed))
        if request.average or metric.takes == "Matrix":
            return Target(request, None)
        if not self.classes.labels:
            return Target(replace(request, average="micro"), None)
        return Target(request, self.positive_position(metric.name))

    def positive_position(self, name: str) -> int:
        if self.classes.positive is None:
            example = self.classes.labels[-1] if self.classes.labels else "yes"
            raise InputError(
                f"{name} needs a positive class, and the labels {listing(self.classes.labels)} do not imply one. "
                f"Set positive= (--positive), or ask for one class or an average, "
                f"as in '{name}[{example}]' or 'macro_{name}' (label= or average= in Python)."
            )
        return self.classes.index[self.classes.positive]

    def score(self, request: Request) -> float:
        if request.metric.takes == "Answers":
            return self.estimates([request], None)[0].value
        target = self.target(request)
        return float(final_values(request, evaluate(target.request, self.matrix, target.position)))

    def answers(self) -> Tally:
        abstained = self.tally.keys["predicted"].among([ABSTAINED] if self.classes.has_abstentions else [])
        return answers_in(self.tally, ~abstained)

    def _estimates(self, requests: Sequence[Request], confidence: Confidence | None) -> list[Estimate]:
        return [column[0] for column in self._on(self.tables(confidence), requests, confidence)]

    def per_class(self, requests: Sequence[Request], confidence: Confidence | None) -> list[list[Estimate]]:
        """For each request, its estimate for each class against the rest."""
        if any(request.label is not None or request.average for request in requests):
            raise InputError("Per-class values take a plain metric, without a class or an average.")
        folded = [Target(_applicable(request), 1) for request in requests if not request.metric.by_class]
        found = iter(estimate(self.tables(confidence).against_rest(None), folded, (), confidence))
        columns = (self._by_class(request) if request.metric.by_class else next(found) for request in requests)
        return [column[: len(self.classes.proper)] for column in columns]

    def _by_class(self, request: Request) -> list[Estimate]:
        """Values alone: each interval would resample the whole matrix."""
        result = request.metric.result(self.matrix)
        assert isinstance(result, Mean)
        values = final_values(request, result.values).tolist()
        return [Estimate(value, reason=None if value == value else "the class does not occur") for value in values]

    def _on(self, tables: Tables, requests: Sequence[Request], confidence: Confidence | None) -> list[list[Estimate]]:
        """A request for one class is estimated on that class's 2x2, where the others' cells add no noise."""
        targets = [self.target(request) for request in requests]
        found: dict[int, list[Estimate]] = {}
        folds = [None if target.request.metric.by_class else target.position for target in targets]
        for position in dict.fromkeys(folds):
            chosen = [i for i, fold in enumerate(folds) if fold == position]
            batch = tables if position is None else tables.against_rest(position)
            moved = [targets[i] if position is None else Target(targets[i].request, 1) for i in chosen]
            found.update(zip(chosen, estimate(batch, moved, self.classes.labels, confidence), strict=True))
        return [found[i] for i in range(len(targets))]

    def group(self, position: int) -> "Classification":
        return Classification(self.group_tally(position), self.classes, **self.group_history(position))

    def _per_group(self, requests: Sequence[Request], confidence: Confidence | None) -> list[list[Estimate]]:
        """For each request, its estimate in each group."""
        uses_size = self.tally.weights is not None and any(request.metric.uses_size for request in requests)
        if uses_size or (confidence and "cluster" in self.tally.keys):
            batches: Iterator[Tables] = (self.group(i).tables(confidence) for i in range(len(self.group_names)))
        else:
            batches = self._group_batches()
        found: list[list[Estimate]] = [[] for _ in requests]
        for tables in batches:
            for estimates, more in zip(found, self._on(tables, requests, confidence), strict=True):
                estimates += more
        return found

    def _group_batches(self) -> Iterator[Tables]:
        tally, size, groups = self.tally, len(self.classes.labels), len(self.group_names)
        sparse_step = min((_CELLS_PER_BATCH * groups / max(len(tally), 1)) ** 0.5, _CELLS_PER_BATCH / max(size, 1))
        step = max(1, _CELLS_PER_BATCH // max(size * size, 1), int(sparse_step))
        for first in range(0, groups, step):
            last = min(first + step, groups)
            part = self.groups_tally(first, last)
            packed = part.keys["actual"].codes.astype(np.int64) * size + part.keys["predicted"].codes
            cells, places = np.unique(packed, return_inverse=True)
            places += (part.keys["group"].codes - first) * len(cells)
            mass, squares = (
                None
                if values is None
                else sum_by(places, values, (last - first) * len(cells)).reshape(last - first, -1)
                for values in (part.mass, part.squares)
            )
            assert mass is not None
            yield Tables(cells, size, mass, squares, self.classes.grades, outside=self.classes.outside)

    def cells(self) -> list[Confusion]:
        """The occupied cells, row by row."""
        tables = self.tables(None)
        return self._confusions(tables, np.flatnonzero(tables.mass[0]))

    def top_confusions(self, count: int | None) -> list[Confusion]:
        tables = self.tables(None)
        wrong = np.flatnonzero((tables.digits[0] != tables.digits[1]) & (tables.mass[0] > 0))
        return self._confusions(tables, wrong[largest(tables.mass[0, wrong], count)])

    def _confusions(self, tables: Tables, places: Array) -> list[Confusion]:
        levels = self.tally.keys["actual"].levels
        actual, predicted = (levels[digit[places]].tolist() for digit in tables.digits)
        return list(map(Confusion, actual, predicted, tables.mass[0, places].tolist()))

    def dense(self) -> Array:
        matrix = self.matrix
        dense = np.zeros((matrix.class_count,) * 2, matrix.exact.dtype)
        dense.reshape(-1)[matrix.rows.astype(np.int64, copy=False) * matrix.class_count + matrix.columns] = matrix.exact
        return dense
