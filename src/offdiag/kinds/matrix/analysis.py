"""Everything that is derived from the counts of actual and predicted classes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from offdiag.arrays import Array, largest, sum_by
from offdiag.errors import InputError
from offdiag.intervals.analysis import OfEachClass, Route, estimate_routed
from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.intervals.estimator import estimate
from offdiag.intervals.tables import Tables, matrix_values, tables_of
from offdiag.kinds.matrix.tree import Tree
from offdiag.metrics.evaluation import evaluate, final_values, why_undefined
from offdiag.metrics.lineage import Lineage
from offdiag.metrics.metric import Mean, Outcome
from offdiag.metrics.request import Request
from offdiag.metrics.statistics import Answers, Matrix
from offdiag.sources.spellings import Label

_CELLS_PER_BATCH = 200_000


class Confusion(NamedTuple):
    """A cell of the matrix: `count` items of the class `actual` were predicted as `predicted`."""

    actual: Label
    predicted: Label
    count: float  # type: ignore[assignment]


class Classification(OfEachClass):
    """Its requests are estimated on `Tables`, which can also hold every class or every group at once."""

    @cached_property
    def matrix(self) -> Matrix:
        cells, classes = self.tally.project("actual", "predicted"), self.classes
        rows, columns = cells.keys["actual"].codes, cells.keys["predicted"].codes
        traits = classes.grades, cells.size_per_count, classes.outside, self.counted.background
        return Matrix(rows, columns, cells.mass, len(classes.labels), *traits)

    @cached_property
    def places(self) -> list[int]:
        """The positions of the classes that have a row in tables by class."""
        return list(np.arange(self.matrix.class_count)[self.matrix.foreground].tolist())

    @property
    def listed_classes(self) -> list[Label]:
        return [self.classes.labels[place] for place in self.places]

    @cached_property
    def tables(self) -> Tables:
        return tables_of(self.tally, self.classes, ["predicted"], self.counted.facts)

    @cached_property
    def tree(self) -> Tree | None:
        parents = self.counted.facts.get("parents")
        return None if parents is None else Tree(self.classes, dict(parents))

    def placed(self, request: Request) -> Request:
        """The request as one of the matrix, with the position of the class that it is for."""
        metric = request.metric
        if metric.statistic is Lineage and self.tree:
            return self.tree.on_matrix(request)
        if not metric.is_of_classes:
            raise InputError(
                f"{metric.name} does not apply to a confusion matrix: see `offdiag metrics {metric.name}`."
            )
        if request.label is None and (request.average or metric.statistic is Matrix):
            return request
        if request.label is None and not self.classes.labels:
            return replace(request, average="micro")
        return replace(request, position=self.classes.position_for(request))

    def result(self, request: Request, *, squared: bool = False) -> Outcome:
        return evaluate(self.placed(request), self.matrix)

    def why_undefined(self, request: Request, table: int) -> str | None:
        return why_undefined(self.placed(request), self.matrix)

    def score(self, request: Request) -> float:
        """Without an interval, the matrix is enough, and is quicker to make than its tables."""
        if request.metric.statistic is Answers or request.metric.is_test:
            return super().score(request)
        return float(final_values(request, self.result(request)))

    def estimates(self, requests: Sequence[Request], confidence: Confidence | None) -> list[Estimate]:
        found, held_out = super().estimates(requests, confidence), self.counted.origin.held_out
        if (
            held_out is None
            or self.classes.positive is None
            or len(self.classes.labels) != 2
            or not confidence
            or confidence.method
        ):
            return found
        if np.isnan(counts := np.fromiter(held_out, float)).any():
            return found
        # A tuned threshold flatters its items, so an interval also reaches around what cross-validation expects.
        flip, sides = self.classes.labels.index(self.classes.positive) ^ 1, np.array([[1, 0, 1, 0], [1, 1, 0, 0]])
        expected = replace(self.matrix, rows=sides[0] ^ flip, columns=sides[1] ^ flip, exact=counts)
        for i, (request, each) in enumerate(zip(requests, found, strict=True)):
            if request.metric.is_of_classes and not math.isnan(each.low + each.value):
                shift = float(np.nan_to_num(matrix_values([self.placed(request)], expected)[0] - each.value))
                found[i] = each.reaching(shift, request.metric.bounds, "cross-validated")
        return found

    def route(self, request: Request) -> Route:
        return _on_its_table(self.tables, self.placed(request), self._two_by_twos)

    @cached_property
    def _two_by_twos(self) -> dict[int, Tables]:
        return {}

    def overlooks_unanswered(self, requests: Sequence[Request]) -> bool:
        """Predictions that name no class count as wrong, but some metrics do not look at them."""
        if super().overlooks_unanswered(requests):
            return True
        if not self.classes.outside or not self.matrix.predicted[len(self.classes.proper) :].any():
            return False
        placed = list(map(self.placed, requests))
        return all(self._is_perfect(r, silent=True) for r in placed) and not all(
            self._is_perfect(r, silent=False) for r in placed
        )

    def _is_perfect(self, request: Request, *, silent: bool) -> bool:
        """Whether a metric can be at its best for a model that is `silent`, or else wrong, on many items."""
        count, best = len(self.classes.proper), request.metric.best
        classes = np.arange(count)
        others = classes if request.position is None else np.delete(classes, request.position)
        for failing in (classes, others):
            wrong = (
                (failing + 1) % count
                if request.position is None
                else np.where(failing == request.position, (failing + 1) % count, request.position)
            )
            columns = np.append(classes, np.full(len(failing), count) if silent else wrong)
            matrix = Matrix(np.append(classes, failing), columns, np.ones(len(columns)), count + 1, outside=1)
            value = float(matrix_values([request], matrix)[0])
            if best is None or math.isnan(value) or math.isclose(value, best, abs_tol=1e-12):
                return True
        return False

    def class_sizes(self) -> Array:
        tp, _, fn, _ = self.matrix.one_against_rest
        return np.asarray(tp + fn)[self.matrix.foreground]

    def per_class(self, requests: Sequence[Request], confidence: Confidence | None) -> list[list[Estimate]]:
        folded = list(map(on_every_class, (request for request in requests if not request.metric.by_class)))
        found = iter(estimate(self.tables.against_rest(None), folded, confidence))
        columns = (self._by_class(request) if request.metric.by_class else next(found) for request in requests)
        return [[column[place] for place in self.places] for column in columns]

    def _by_class(self, request: Request) -> list[Estimate]:
        """Each class's value of a metric that needs the whole matrix. An interval would resample that for each."""
        result = request.metric.result(self.matrix)
        assert isinstance(result, Mean)
        values = final_values(request, result.values).tolist()
        return [Estimate(value, reason=None if value == value else "the class does not occur") for value in values]

    def per_group(self, requests: Sequence[Request], confidence: Confidence | None) -> list[list[Estimate]]:
        """The groups are estimated many at a time, unless each has a size, subjects or answers of its own."""
        uses_size = self.design.is_weighted and any(request.metric.uses_size for request in requests)
        if (
            uses_size
            or (confidence and not self.design.is_simple)
            or any(r.metric.statistic is Answers or (r.metric.is_test and not self.design.is_simple) for r in requests)
        ):
            return super().per_group(requests, confidence)
        found: list[list[Estimate]] = [[] for _ in requests]
        for tables in self._group_batches():
            folds: dict[int, Tables] = {}
            routes = [_on_its_table(tables, self.placed(request), folds) for request in requests]
            for estimates, more in zip(found, estimate_routed(routes, confidence), strict=True):
                estimates += more
        return found

    def _group_batches(self) -> Iterator[Tables]:
        tally, size, groups = self.tally, len(self.classes.labels), len(self.counted.group_names)
        sparse_step = min((_CELLS_PER_BATCH * groups / max(len(tally), 1)) ** 0.5, _CELLS_PER_BATCH / max(size, 1))
        step = max(1, _CELLS_PER_BATCH // max(size * size, 1), int(sparse_step))
        for first in range(0, groups, step):
            last = min(first + step, groups)
            part = self.counted.cells_of_groups(first, last)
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
            yield Tables(
                cells,
                size,
                mass,
                squares,
                self.classes.grades,
                outside=self.classes.outside,
                labels=self.classes.labels,
                weighed_by=self.tables.weighed_by,
                background=self.counted.background,
            )

    def cells(self) -> list[Confusion]:
        """The occupied cells, row by row."""
        tables = self.tables
        return self._confusions(tables, np.flatnonzero(tables.mass[0]))

    def top_confusions(self, count: int | None) -> list[Confusion]:
        tables = self.tables
        wrong = np.flatnonzero((tables.digits[0] != tables.digits[1]) & (tables.mass[0] > 0))
        return self._confusions(tables, wrong[largest(tables.mass[0, wrong], count)])

    def _confusions(self, tables: Tables, places: Array) -> list[Confusion]:
        levels = self.classes.levels
        actual, predicted = (levels[digit[places]].tolist() for digit in tables.digits)
        return list(map(Confusion, actual, predicted, tables.mass[0, places].tolist()))

    def dense(self) -> Array:
        matrix = self.matrix
        dense = np.zeros((matrix.class_count,) * 2, matrix.exact.dtype)
        dense.reshape(-1)[matrix.rows.astype(np.int64, copy=False) * matrix.class_count + matrix.columns] = matrix.exact
        return dense


def _on_its_table(tables: Tables, request: Request, folds: dict[int, Tables]) -> Route:
    """A request for one class is estimated on that class's 2x2, where the others' cells add no noise."""
    if request.position is None or request.metric.by_class:
        return tables, request
    if request.position not in folds:
        folds[request.position] = tables.against_rest(request.position)
    return folds[request.position], replace(request, position=1)


def on_every_class(request: Request) -> Request:
    """A request for a batch of 2x2 tables, one for each class."""
    if not (request.is_plain and request.metric.is_of_classes):
        raise InputError("Per-class values take a plain metric of a 2x2, without a class or an average.")
    return replace(request, position=1)
