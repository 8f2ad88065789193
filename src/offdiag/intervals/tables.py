"""A batch of confusion tables over the same cells: one matrix, each class's 2x2, or each group's matrix."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, TypeAlias, cast

import numpy as np

from offdiag.arrays import Array, run_starts, sum_by
from offdiag.counting.tally import Tally
from offdiag.intervals.cells import MOST_CELLS, edited, reach_of, slopes, spread_of_items, spread_without_blocks
from offdiag.intervals.design import Design
from offdiag.intervals.dirichlet import dirichlet_ends
from offdiag.intervals.drawn import Drawn
from offdiag.intervals.estimate import Confidence, Ends
from offdiag.intervals.estimator import Sample, labelled
from offdiag.intervals.spread import Reach, Spread, interval, spread_in_strata, unseen_items
from offdiag.intervals.unseen import (
    change_if_pooled,
    change_without,
    imagined_outcomes,
    only_predicted,
    rarest_classes,
    weighing_digit,
)
from offdiag.labels.classes import Classes
from offdiag.labels.counted import background_of
from offdiag.labels.ordering import DRAWN_BY
from offdiag.metrics.evaluation import evaluate, final_values, why_undefined
from offdiag.metrics.formulas.accuracy import accuracy
from offdiag.metrics.formulas.agreement import kappa
from offdiag.metrics.formulas.significance import accuracy_standard_error, kappa_standard_error, no_information_p_value
from offdiag.metrics.metric import Mean, Outcome, Range, values_of
from offdiag.metrics.request import Request
from offdiag.metrics.statistics import Matrix

_JACKKNIFED = {accuracy_standard_error: accuracy, kappa_standard_error: kappa, no_information_p_value: accuracy}

OfMatrices: TypeAlias = Callable[[Sequence[Matrix]], Array]
"""A function from each model's matrix to values along a last axis."""


@dataclass(frozen=True, eq=False)
class Tables(Sample):
    """A cell is the actual class and each model's prediction, packed as the digits of one number."""

    cells: Array
    """The packed cells in ascending order."""
    class_count: int
    mass: Array
    """What each cell holds in each table, as (tables, cells)."""
    squares: Array | None = None
    grades: Array | None = None
    size_per_count: float = 1.0
    drawn: Drawn | None = None
    """None if the items were drawn one by one."""
    models: int = 1
    outside: int = 0
    labels: Sequence[object] = ()
    weighed_by: int | None = None
    """The digit that decides an item's weight, if one does."""
    background: int | None = None
    known_fault: str | None = None
    """Why every value is undefined, if that is not to be seen from the counts."""

    @cached_property
    def design(self) -> Design:
        if self.drawn:
            return self.drawn.design
        return Design(self.squares is not None, self.squares is None or not np.isnan(self.squares.sum()))

    def result(self, request: Request, *, squared: bool = False) -> Outcome:
        if request.metric.is_test and not self.design.is_simple:
            return self._test_by_design(request)
        return evaluate(
            request, self.matrices(self.squares)[0] if squared and self.squares is not None else self.matrix
        )

    @np.errstate(all="ignore")
    def _test_by_design(self, request: Request) -> Array:
        """A standard error or a p-value from the jackknife, where its formula would take the items as independent."""
        plain = values_of(evaluate(request, self.matrix))
        if request.average or request.position is not None or self.design.obstacle or request.metric not in _JACKKNIFED:
            return plain * np.nan
        about, majority = Request(_JACKKNIFED[request.metric]), self.matrix.actual[0].argmax()
        is_p_value = request.metric == no_information_p_value

        def statistic(matrices: Sequence[Matrix]) -> Array:
            baseline = matrices[0].actual[..., [majority]] / matrices[0].n[..., None] if is_p_value else 0
            return np.asarray(_values([about], matrices) - baseline)

        values = statistic([self.matrix])
        spread = self.spread(statistic, values, [(-1, 1)], self.design, Confidence()).at(0)
        found = np.sqrt(spread.variance)
        if is_p_value:
            from scipy.special import stdtr

            unseen = self._reach(statistic, Confidence(), [about]).down[:, 0] / Confidence().z  # as the interval allows
            found = stdtr(np.fmin(spread.freedom, 1e15), -values[:, 0] / np.hypot(found, unseen))
            found = np.where(values[:, 0] == 0, plain, found)
        # As for an interval, subjects say no more than independent items would.
        return np.asarray(found if self.design.subjects is None else np.maximum(found, plain))

    def called(self, request: Request, mask: Array) -> str:
        return labelled("class", "classes", self.labels or ("negative", "positive"), mask)

    @cached_property
    def _reasons(self) -> dict[tuple[Request, bytes], str | None]:
        return {}

    def why_undefined(self, request: Request, table: int) -> str | None:
        if request.metric.uses_size and not self.design.has_known_size:
            return "the counts are not whole numbers, so the sample size is unknown"
        if request.metric.is_test and not self.design.is_simple:
            return "it takes the items as independent, and these have subjects or strata; use an interval"
        key = request, (self.mass[table] > 0).tobytes()  # of many groups, most lack the same cells
        if key not in self._reasons:
            self._reasons[key] = self.known_fault or why_undefined(request, self.matrices(self.mass[table])[0])
        return self._reasons[key]

    def why_no_ends(self) -> str:
        if self.class_count < 2:
            return "no interval: there is only one class, so list the others with labels= (--labels)"
        return super().why_no_ends() if self.mass.any() else "there are no items"

    @cached_property
    def digits(self) -> tuple[Array, ...]:
        """Each cell's actual class, then its predicted class under each model."""
        return np.unravel_index(self.cells, (max(self.class_count, 1),) * (1 + self.models))

    @cached_property
    def _projections(self) -> list[tuple[Array, Array, Array]]:
        actual, *predictions = self.digits
        found = [np.unique(actual * self.class_count + p, return_inverse=True) for p in predictions]
        return [(*np.divmod(cells, self.class_count), places) for cells, places in found]

    def matrices(self, counts: Array) -> list[Matrix]:
        """Each model's matrix, for any counts over these cells."""
        traits = self.class_count, self.grades, self.size_per_count, self.outside, self.background
        if self.models == 1:
            return [Matrix(self.digits[0], self.digits[1], counts, *traits)]
        return [Matrix(r, c, sum_by(places, counts, len(r)), *traits) for r, c, places in self._projections]

    @cached_property
    def matrix(self) -> Matrix:
        return self.matrices(self.mass)[0]

    def against_rest(self, position: int | None) -> "Tables":
        """Each table as the 2x2 of one class; or, given None, a single table as the 2x2 of every class."""

        def fold(counts: Array, matrix: Matrix | None = None) -> Array:
            tp, fp, fn, tn = (matrix or self.matrices(counts)[0]).one_against_rest
            sides = [count[..., 0, :] if position is None else count[..., position] for count in (tn, fp, fn, tp)]
            return np.stack(sides, axis=-1)

        amounts = fold(self.mass, self.matrix), None if self.squares is None else fold(self.squares)
        drawn = self.drawn and self.drawn.then(fold)
        return Tables(np.arange(4), 2, *amounts, np.arange(2.0), self.size_per_count, drawn, weighed_by=self.weighed_by)

    def ends(self, requests: Sequence[Request], design: Design, confidence: Confidence) -> list[Ends]:
        bounds = [request.metric.bounds for request in requests]
        if self.class_count == 2 and design.is_simple and confidence.method != "wald":
            return self._with_cells(np.arange(4))._posterior_ends(requests, confidence)
        return self.jackknifed(partial(_values, requests), bounds, design, confidence, requests)

    def may_be_infinite(self, request: Request) -> bool:
        return self.class_count == 2 and self.design.is_simple and math.isinf(request.metric.bounds[1])

    def reach(self, requests: Sequence[Request], confidence: Confidence) -> Reach:
        return self._reach(partial(_values, requests), confidence, requests)

    def _posterior_ends(self, requests: Sequence[Request], confidence: Confidence) -> list[Ends]:
        def statistic(counts: Array) -> Array:
            return _values(requests, self.matrices(counts))

        unit = self._item_weights(*np.indices(self.mass.shape))
        low, high = dirichlet_ends(self.mass, unit, statistic, confidence)
        if any(math.isinf(request.metric.bounds[1]) for request in requests):
            # A ratio that lacks only the errors to divide by is known to be large: its interval has no upper end.
            nearly, closer = (statistic(self.mass + sliver * unit) for sliver in (1e-6, 1e-9))
            high = np.where(np.isnan(statistic(self.mass)) & (closer > 10 * nearly) & (nearly > 0), np.inf, high)
        return [Ends(low[:, i], high[:, i], "dirichlet") for i in range(len(requests))]

    def jackknifed(
        self,
        of_matrices: OfMatrices,
        bounds: Sequence[Range],
        design: Design,
        confidence: Confidence,
        requests: Sequence[Request],
    ) -> list[Ends]:
        """The interval of each of a statistic's values, which are those of `requests` or differences in them."""
        method = design.jackknife_name
        values = of_matrices(self.matrices(self.mass))
        if self.class_count < 2 or not self.mass.any():  # no error can be imagined
            return [Ends(values[:, i] * np.nan, values[:, i] * np.nan, method) for i in range(len(bounds))]
        spread = self.spread(of_matrices, values, bounds, design, confidence)
        clump = self.drawn.clump if self.drawn and design.subjects is not None else 1
        reach = self._reach(of_matrices, confidence, requests, clump)
        found = []
        for i, request in enumerate(requests):
            own = spread.at(i)
            if request.metric.uses_size:  # it grows with the sample
                own = own._replace(bias=0.0)
            elif self.weighed_by is not None and self.models == 1:
                unseen = self._bias_of_tiny_classes(request, confidence)
                own = own._replace(bias=np.where(abs(unseen) > abs(own.bias), unseen, own.bias))
            found.append(
                interval(values[:, i], own, Reach(*(side[:, i] for side in reach)), bounds[i], confidence, method)
            )
        return found

    def _bias_of_tiny_classes(self, request: Request, confidence: Confidence) -> Array:
        """Where the prediction decides the weights, that of the rare actual classes; and the other way round."""
        mean = self.result(request)
        if self.squares is None or not isinstance(mean, Mean) or mean.values.shape[-1] != self.matrix.choices:
            return np.zeros(len(self.mass))
        # The weights may not matter, as to recall where the actual class decides them.
        if np.allclose(mean.values, cast(Mean, self.result(request, squared=True)).values, equal_nan=True):
            return np.zeros(len(self.mass))
        mass, squares = (
            (matrix.actual if self.weighed_by else matrix.predicted)[..., : matrix.choices]
            for matrix in (self.matrix, self.matrices(self.squares)[0])
        )
        return -change_if_pooled(mean, mass, squares, confidence)

    def spread(
        self, of_matrices: OfMatrices, values: Array, bounds: Sequence[Range], design: Design, confidence: Confidence
    ) -> Spread:
        def statistic(counts: Array) -> Array:
            return of_matrices(self.matrices(counts))

        is_large = np.count_nonzero(self.mass, axis=1).max() > MOST_CELLS
        if is_large and len(self.mass) > 1:
            each = (
                self._single(i).spread(of_matrices, values[[i]], bounds, design, confidence)
                for i in range(len(self.mass))
            )
            return Spread(*map(np.concatenate, zip(*(np.broadcast_arrays(*one) for one in each), strict=True)))
        if is_large or design.subjects is not None:
            copies = (self.drawn or self._as_drawn()).without_each_block(design, confidence.seed)
            found = spread_without_blocks(statistic, values, bounds, copies, are_subjects=design.subjects is not None)
            return found if design.subjects is not None else found._replace(freedom=np.maximum(found.freedom, 19))
        squares = self.mass if self.squares is None else self.squares
        slope = slopes(statistic, values, bounds, self.mass, squares, linear=confidence.method == "wald")
        found = spread_of_items(slope, self.mass, squares)
        if self.drawn and design.strata:
            mass, squares = (
                self.drawn.by_stratum(each)[..., None]
                for each in (self.drawn.tally.mass, self.drawn.tally.mass_squared)
            )
            by_strata = spread_in_strata((mass * slope).sum(axis=-2), (squares * slope**2).sum(axis=-2), design.strata)
            return by_strata._replace(bias=found.bias)
        return found if self.models > 1 else found._replace(freedom=math.inf)

    def _as_drawn(self) -> Drawn:
        mass = self.mass[0]
        tally = (
            Tally({}, mass) if self.squares is None else Tally({}, np.ones(len(mass), np.int64), mass, self.squares[0])
        )
        return Drawn(tally, self.design, np.arange(len(mass)), len(mass))

    def _single(self, table: int) -> "Tables":
        used = np.flatnonzero(self.mass[table])
        squares = None if self.squares is None else self.squares[[table]][:, used]
        return replace(self, cells=self.cells[used], mass=self.mass[[table]][:, used], squares=squares)

    def _with_cells(self, more: Array) -> "Tables":
        """The same tables with further cells, which are empty."""
        if np.array_equal(more, self.cells):
            return self
        cells = np.sort(np.concatenate([self.cells, more]), kind="stable")
        cells = cells[run_starts(cells)]
        places = np.searchsorted(cells, self.cells)

        def widened(amount: Array) -> Array:
            wide = np.zeros((len(amount), len(cells)))
            wide[:, places] = amount
            return wide

        squares = None if self.squares is None else widened(self.squares)
        return replace(self, cells=cells, mass=widened(self.mass), squares=squares, drawn=None)

    def _reach(
        self, of_matrices: OfMatrices, confidence: Confidence, requests: Sequence[Request], clump: float = 1
    ) -> Reach:
        table, digits = imagined_outcomes(self.matrices(self.mass))
        packed = np.ravel_multi_index(digits, (self.class_count,) * len(digits))
        wide = self._with_cells(packed)
        cell = np.searchsorted(wide.cells, packed)
        classes = rarest_classes(self.matrix.actual, confidence)[table]
        amount = unseen_items(confidence) / classes * clump * wide._item_weights(table, cell)
        changes = edited(lambda counts: of_matrices(wide.matrices(counts)), wide.mass, table, cell, amount)
        changes = (changes - of_matrices(self.matrices(self.mass))[table]) * classes[:, None]
        is_new, moved = self.matrix.actual[table, digits[0]] == 0, np.zeros((len(self.mass), len(requests)))
        for i, request in enumerate(requests if (self.matrix.actual == 0).any() else ()):
            if isinstance(mean := self.result(request), Mean) and mean.values.shape[-1] == self.matrix.choices:
                # A class that a mean leaves out must not start to count in it.
                changes[is_new & np.isnan(mean.values[table, digits[0]]), i] = 0
                if self.models == 1:
                    moved[:, i] = change_without(mean, self._only_predicted(confidence, clump))
        return reach_of(changes, table, len(self.mass)).at_least(moved)

    @np.errstate(all="ignore")
    def _only_predicted(self, confidence: Confidence, clump: float) -> Array:
        actual, predicted = self.matrix.actual, self.matrix.predicted
        if self.squares is not None:
            predicted = (predicted**2 / self.matrices(self.squares)[0].predicted).round(6)
        return only_predicted(actual, predicted / clump, confidence)[..., : self.matrix.choices]

    @np.errstate(all="ignore")
    def _item_weights(self, table: Array, cell: Array) -> Array:
        """What one more item would weigh in some cells. A cell's few rows say little, so its classes speak too."""
        if self.squares is None:
            return np.ones(table.shape)
        digits = self.digits if self.weighed_by is None else [self.digits[self.weighed_by]]
        found = self.squares[table, cell] / self.mass[table, cell]
        for digit in digits:
            of_class = sum_by(digit, self.squares, self.class_count) / sum_by(digit, self.mass, self.class_count)
            found = np.fmax(found, of_class[table, digit[cell]])
        of_table = (self.squares.sum(axis=1) / self.mass.sum(axis=1))[table]
        return np.where(found > 0, found, np.where(of_table > 0, of_table, 1.0))


def tables_of(tally: Tally, classes: Classes, predictions: Sequence[str], facts: Mapping[str, Any]) -> Tables:
    """One table of the actual class against some predictions, with the tally's subjects and strata."""
    roles = ("actual", *predictions)

    def packed(source: Tally) -> Array:
        shape = (max(len(classes.labels), 1),) * len(roles)
        return np.asarray(np.ravel_multi_index([source.keys[role].codes for role in roles], shape))

    table = tally.project(*roles)
    cells = packed(table)
    order = slice(None) if (cells[1:] > cells[:-1]).all() else np.argsort(cells)
    cells, mass, drawn = cells[order], table.mass[order], None
    if drawn_by := [role for role in DRAWN_BY if role in tally.keys]:
        tally = tally.project(*roles, *drawn_by)
        tally = tally.sorted(*roles, *drawn_by) if "stratum" in drawn_by else tally
        drawn = Drawn(tally, Design.of(tally, facts), np.searchsorted(cells, packed(tally)), len(cells))
    squares = None if table.squares is None else table.squares[None, order]
    traits = classes.grades, table.size_per_count, drawn, len(predictions), classes.outside, classes.labels
    return Tables(
        cells,
        len(classes.labels),
        mass[None],
        squares,
        *traits,
        weighing_digit(table, roles),
        background_of(classes, facts),
    )


def matrix_values(requests: Sequence[Request], matrix: Matrix) -> Array:
    """The requests' values along a last axis."""
    return np.stack([final_values(request, evaluate(request, matrix)) for request in requests], axis=-1)


def _values(requests: Sequence[Request], matrices: Sequence[Matrix]) -> Array:
    return matrix_values(requests, matrices[0])
