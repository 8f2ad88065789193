"""A batch of confusion tables over the same cells: one matrix, each class's 2x2, or each group's matrix."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from offdiag.arrays import Array, run_starts, sum_by
from offdiag.counting.tally import Tally
from offdiag.inference.estimate import Confidence
from offdiag.inference.resampling import MOST_BLOCKS, LeftOut, Sample, leave_out_blocks, mapped, resample
from offdiag.inputs.classes import Classes
from offdiag.metrics.statistics import Matrix

_MOST_CLASSES_FOR_FULL_PRIOR = 10
# In imagined observations; chosen by the simulation in benchmarks/coverage.py.
_PRIOR_OF_2X2_CELL = 0.3
_PRIOR_OF_EACH_OUTCOME = 0.6


@dataclass(frozen=True, eq=False)
class Subjects:
    """Rows that are not independent: how many subjects, and how to leave them out."""

    left_out: LeftOut
    clump: float
    """How many rows' worth an unseen error would bring with it."""

    @classmethod
    def of(cls, subject: Array, cell: Array, mass: Array, wrong: Array, counts: Array, seed: int) -> "Subjects":
        """`subject[i]`, numbered from 0 without gaps, holds `mass[i]` of `cell[i]`."""
        count = int(subject.max(initial=-1)) + 1
        blocks = min(count, MOST_BLOCKS)
        block = np.random.default_rng(seed).permutation(count)[subject] % max(blocks, 1)
        clumps = sum_by(subject, mass * wrong if wrong.any() else mass, count).astype(float)
        clump = float((clumps**2).sum() / clumps.sum()) if clumps.any() else 1.0
        return cls(leave_out_blocks(counts, blocks, block, cell, mass), clump)


@dataclass(frozen=True, eq=False)
class Tables:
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
            self.subjects and replace(self.subjects, left_out=mapped(self.subjects.left_out, fold)),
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
        sample = Sample(
            wide.mass,
            np.maximum(unit, self.subjects.clump) if self.subjects else unit,
            spread(prior, np.searchsorted(cells, prior_cells)),
            mapped(self.subjects.left_out, spread) if self.subjects else None,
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


def tables_of(tally: Tally, classes: Classes, predictions: Sequence[str], seed: int = 0) -> Tables:
    """One table of the actual class against some predictions, with its subjects if the tally has any."""
    roles = ("actual", *predictions)

    def packed(source: Tally) -> Array:
        shape = (max(len(classes.labels), 1),) * len(roles)
        return np.asarray(np.ravel_multi_index([source.keys[role].codes for role in roles], shape))

    table = tally.project(*roles)
    cells = packed(table)
    order = slice(None) if (cells[1:] > cells[:-1]).all() else np.argsort(cells)
    cells, mass = cells[order], table.mass[order]
    subjects = None
    if "cluster" in tally.keys:
        actual = tally.keys["actual"].codes
        wrong = np.any([tally.keys[role].codes != actual for role in predictions], axis=0)
        subject = np.unique(tally.keys["cluster"].codes, return_inverse=True)[1]
        places = np.searchsorted(cells, packed(tally))
        subjects = Subjects.of(subject, places, tally.mass.astype(float), wrong, mass.astype(float), seed)
    squares = None if table.squares is None else table.squares[None, order]
    traits = classes.grades, table.size_per_count, subjects, len(predictions), classes.outside
    return Tables(cells, len(classes.labels), mass[None], squares, *traits)


def _shares(values: Array) -> Array:
    totals = values.sum(axis=-1, keepdims=True)
    return np.asarray(values / np.where(totals > 0, totals, 1))
