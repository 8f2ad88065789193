"""A batch of confusion tables over the same cells: one matrix, each class's 2x2, or each group's matrix."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

import numpy as np

from offdiag.arrays import Array, run_starts, sum_by
from offdiag.counting.tally import Tally
from offdiag.intervals.design import Design
from offdiag.intervals.estimate import Confidence, Ends
from offdiag.intervals.estimator import Sample, labelled
from offdiag.intervals.resampling import CellDraws, LeftOut, leave_out_blocks, mapped, resample
from offdiag.labels.classes import Classes
from offdiag.metrics.evaluation import evaluate, final_values, why_undefined
from offdiag.metrics.metric import Mean, Outcome
from offdiag.metrics.request import Request
from offdiag.metrics.statistics import Matrix

_MOST_CLASSES_FOR_FULL_PRIOR = 10
# In imagined observations; chosen by the simulation in benchmarks/coverage.py.
_PRIOR_OF_2X2_CELL = 0.3
_PRIOR_OF_EACH_OUTCOME = 0.6


@dataclass(frozen=True, eq=False)
class Subjects:
    """How the cells of a table are made up of subjects."""

    left_out: Callable[[int], LeftOut]
    """From a seed to the table without each block of them."""
    clump: float
    """How many rows' worth an unseen error would bring with it."""

    @classmethod
    def of(cls, design: Design, cell: Array, mass: Array, wrong: Array, counts: Array) -> "Subjects":
        """The design's subject number i holds `mass[i]` of `cell[i]`."""
        assert design.subjects is not None

        @cache
        def left_out(seed: int) -> LeftOut:
            block, blocks = design.blocks_of_subjects(seed)
            return leave_out_blocks(counts, blocks, block, cell, mass)

        clumps = sum_by(design.subjects, mass * wrong if wrong.any() else mass, design.subject_count or 0).astype(float)
        return cls(left_out, float((clumps**2).sum() / clumps.sum()) if clumps.any() else 1.0)

    def mapped(self, change: Callable[[Array], Array]) -> "Subjects":
        return Subjects(lambda seed: mapped(self.left_out(seed), change), self.clump)


@dataclass(frozen=True, eq=False)
class Tables(Sample):
    """A cell is the actual class and each model's prediction, packed as the digits of one number."""

    cells: Array
    """Ascending."""
    class_count: int
    mass: Array
    """(tables, cells)"""
    squares: Array | None = None
    grades: Array | None = None
    size_per_count: float = 1.0
    subjects: Subjects | None = None
    models: int = 1
    outside: int = 0
    imagine_unseen: bool = False
    """Whether a class that was only predicted gets imagined items of its own."""
    labels: Sequence[object] = ()
    drawn_as: Design | None = None
    known_fault: str | None = None
    """Why every value is undefined, if that is not to be seen from the counts."""

    @cached_property
    def design(self) -> Design:
        return self.drawn_as or Design(
            self.squares is not None, self.squares is None or not np.isnan(self.squares.sum())
        )

    def result(self, request: Request, *, squared: bool = False) -> Outcome:
        return evaluate(
            request, self.matrices(self.squares)[0] if squared and self.squares is not None else self.matrix
        )

    def called(self, request: Request, mask: Array) -> str:
        return labelled("class", "classes", self.labels or ("negative", "positive"), mask)

    @cached_property
    def _reasons(self) -> dict[tuple[Request, bytes], str | None]:
        return {}

    def why_undefined(self, request: Request, table: int) -> str | None:
        key = request, (self.mass[table] > 0).tobytes()  # of many groups, most lack the same cells
        if key not in self._reasons:
            self._reasons[key] = self.known_fault or why_undefined(request, self.matrices(self.mass[table])[0])
        return self._reasons[key]

    def why_no_ends(self) -> str:
        if self.class_count < 2:
            return "no interval: there is only one class, so list the others with labels= (--labels)"
        return super().why_no_ends() if self.mass.any() else "there are no items"

    def by_items(self, requests: Sequence[Request], confidence: Confidence) -> list[Ends]:
        return (replace(self, subjects=None) if self.subjects else self).by_subjects(requests, confidence)

    def by_subjects(self, requests: Sequence[Request], confidence: Confidence) -> list[Ends]:
        # A class that was only predicted may yet occur, and be found. That matters to a mean which counts it as 0.
        actual, predicted = (side[..., : self.matrix.choices] for side in (self.matrix.actual, self.matrix.predicted))
        unseen, present = self.class_count > 2 and bool(((actual == 0) & (predicted > 0)).any()), actual + predicted > 0
        imagined = [unseen and _counts_all(self.result(request), present) for request in requests]
        found: dict[int, Ends] = {}
        for imagines in set(imagined):
            places = [place for place, each in enumerate(imagined) if each == imagines]
            tables = replace(self, imagine_unseen=True) if imagines else self
            low, high, method = tables.resample(partial(_values, [requests[place] for place in places]), confidence)
            found |= {place: Ends(low[:, column], high[:, column], method) for column, place in enumerate(places)}
        return [found[place] for place in range(len(requests))]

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
        traits = self.class_count, self.grades, self.size_per_count, self.outside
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

        return Tables(
            np.arange(4),
            2,
            fold(self.mass, self.matrix),
            None if self.squares is None else fold(self.squares),
            np.arange(2.0),
            self.size_per_count,
            self.subjects and self.subjects.mapped(fold),
            drawn_as=self.drawn_as,
        )

    def resample(
        self, statistic: Callable[[Sequence[Matrix]], Array], confidence: Confidence
    ) -> tuple[Array, Array, str]:
        """The interval of a statistic of each table, as two (tables, metrics) arrays and the method's name."""
        if self.class_count < 2:  # no error can be imagined, so every draw would be the same
            nothing = np.full_like(statistic(self.matrices(self.mass)), np.nan)
            return nothing, nothing, "dirichlet"
        if self.class_count > _MOST_CLASSES_FOR_FULL_PRIOR and len(self.mass) > 1:
            ends = [self._single(table).resample(statistic, confidence) for table in range(len(self.mass))]
            lows, highs, methods = zip(*ends, strict=True)
            return np.concatenate(lows), np.concatenate(highs), methods[0]
        prior_cells, prior = self._prior()
        cells = np.sort(np.concatenate([self.cells, prior_cells]), kind="stable")
        cells = cells[run_starts(cells)]
        places = np.searchsorted(cells, self.cells)

        def spread(values: Array, places: Array = places) -> Array:
            wide = np.zeros((*values.shape[:-1], len(cells)))
            wide[..., places] = values
            return wide

        wide = replace(self, cells=cells, mass=spread(self.mass))
        unit = np.ones_like(wide.mass) if self.squares is None else wide._unit(spread(self.squares))
        sample = CellDraws(
            wide.mass,
            np.maximum(unit, self.subjects.clump) if self.subjects else unit,
            spread(prior, np.searchsorted(cells, prior_cells)),
            self.subjects.mapped(spread).left_out(confidence.seed) if self.subjects else None,
        )
        return resample(sample, lambda counts: statistic(wide.matrices(counts)), confidence)

    def _single(self, table: int) -> "Tables":
        used = np.flatnonzero(self.mass[table])
        squares = None if self.squares is None else self.squares[[table]][:, used]
        return replace(self, cells=self.cells[used], mass=self.mass[[table]][:, used], squares=squares)

    def _unit(self, squares: Array) -> Array:
        """Each cell's typical weight. A few rows say little about it, so it is at least that of its actual class."""
        actual = self.digits[0]
        with np.errstate(all="ignore"):
            of_class = sum_by(actual, squares, self.class_count) / sum_by(actual, self.mass, self.class_count)
            of_table = squares.sum(axis=-1, keepdims=True) / self.mass.sum(axis=-1, keepdims=True)
            unit = np.fmax(squares / self.mass, of_class[:, actual])
        return np.where(unit > 0, unit, np.where(of_table > 0, of_table, 1.0))

    def _prior(self) -> tuple[Array, Array]:
        """Cells and their imagined observations: some right and some wrong, most for the rarest class."""
        size = self.class_count
        if size == 2:
            cells = np.arange(2 ** (1 + self.models))
            return cells, np.full((len(self.mass), len(cells)), _PRIOR_OF_2X2_CELL / self.models)
        matrices = self.matrices(self.mass) if self.models > 1 else [self.matrix]
        actual, predicted = matrices[0].actual, np.sum([matrix.predicted for matrix in matrices], axis=0)
        if self.imagine_unseen:
            actual = np.where((actual > 0) | (np.arange(size) >= size - self.outside), actual, predicted)
        rarity = np.divide(1, actual, out=np.zeros_like(actual), where=actual > 0)
        if size <= _MOST_CLASSES_FOR_FULL_PRIOR:
            rows, columns = np.nonzero(~np.eye(size, dtype=bool))
        else:
            present = np.flatnonzero(actual[0] + predicted[0])
            present = present if len(present) > 1 else np.union1d(present, [0, 1])
            rows, columns = np.append(present[:-1], present[1:]), np.append(present[1:], present[:-1])
        # A class that never occurs must not start to, or an average would change its meaning.
        possible = (actual[:, rows] > 0) & ((actual + predicted)[:, columns] > 0)
        possible |= (actual[:, rows] > 0) & ~possible.any(axis=-1, keepdims=True)
        wrong = _shares(possible * (rarity[:, rows] + rarity[:, columns] / 2)) * _PRIOR_OF_EACH_OUTCOME
        right = _shares(rarity) * _PRIOR_OF_EACH_OUTCOME
        diagonal = np.arange(size)
        blocks: list[tuple[tuple[Array, ...], Array]]
        if self.models == 1:
            blocks = [((diagonal, diagonal), right), ((rows, columns), wrong)]
        else:
            errors = (rows, rows, columns), (rows, columns, rows), (rows, columns, columns)
            blocks = [((diagonal,) * 3, right / 2), *((digits, wrong / 2) for digits in errors)]
        cells = np.concatenate([np.ravel_multi_index(digits, (size,) * len(digits)) for digits, _ in blocks])
        prior = np.hstack([mass for _, mass in blocks])
        used = prior.any(axis=0)
        return cells[used], prior[:, used]


def tables_of(tally: Tally, classes: Classes, predictions: Sequence[str]) -> Tables:
    """One table of the actual class against some predictions, with its subjects if the tally has any."""
    roles = ("actual", *predictions)

    def packed(source: Tally) -> Array:
        shape = (max(len(classes.labels), 1),) * len(roles)
        return np.asarray(np.ravel_multi_index([source.keys[role].codes for role in roles], shape))

    table = tally.project(*roles)
    cells = packed(table)
    order = slice(None) if (cells[1:] > cells[:-1]).all() else np.argsort(cells)
    cells, mass = cells[order], table.mass[order]
    design, subjects = Design.of(tally), None
    if design.subjects is not None:
        wrong = np.any([tally.keys[role].codes != tally.keys["actual"].codes for role in predictions], axis=0)
        subjects = Subjects.of(
            design, np.searchsorted(cells, packed(tally)), tally.mass.astype(float), wrong, mass.astype(float)
        )
    squares = None if table.squares is None else table.squares[None, order]
    traits = classes.grades, table.size_per_count, subjects, len(predictions), classes.outside
    return Tables(cells, len(classes.labels), mass[None], squares, *traits, labels=classes.labels, drawn_as=design)


def matrix_values(requests: Sequence[Request], matrix: Matrix) -> Array:
    """The requests' values along a last axis."""
    return np.stack([final_values(request, evaluate(request, matrix)) for request in requests], axis=-1)


def _values(requests: Sequence[Request], matrices: Sequence[Matrix]) -> Array:
    return matrix_values(requests, matrices[0])


def _counts_all(result: Outcome, present: Array) -> bool:
    """Whether it is a plain mean in which every class that is present has a value."""
    if not isinstance(result, Mean) or result.weights is not None:
        return False
    return result.values.shape == present.shape and bool(np.isfinite(result.values[present]).all())


def _shares(values: Array) -> Array:
    totals = values.sum(axis=-1, keepdims=True)
    return np.asarray(values / np.where(totals > 0, totals, 1))
