"""The jackknife for a statistic of cell counts. All items of a cell change it alike, so one copy serves them all."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

import numpy as np

from offdiag.arrays import Array, max_by
from offdiag.intervals.spread import Reach, Spread, changes_of, satterthwaite, spread_of_blocks
from offdiag.metrics.metric import Range

MOST_CELLS = 400
"""A table with more occupied cells has its items left out in blocks."""
_CHUNK = 1 << 19
_SMALLEST_STEP = 1e-7  # of the total; what less would change is lost in rounding

OfCounts: TypeAlias = Callable[[Array], Array]
"""A function from counts (..., cells) to values (..., metrics)."""


def edited(statistic: OfCounts, mass: Array, table: Array, cell: Array, amount: Array) -> Array:
    """The values (edits, metrics) on copies of the tables, each with an amount added to one cell."""
    found, step = [], max(1, _CHUNK // max(mass.shape[1], 1))
    for start in range(0, max(len(table), 1), step):
        some = slice(start, start + step)
        copies = mass[table[some]].astype(float, copy=False)
        copies[np.arange(len(copies)), cell[some]] += amount[some]
        found.append(statistic(copies))
    return np.concatenate(found)


def changes_by_metric(without: Array, values: Array, bounds: Sequence[Range]) -> Array:
    return np.stack([changes_of(without[..., i], values[..., i], each) for i, each in enumerate(bounds)], axis=-1)


@np.errstate(all="ignore")
def slopes(
    statistic: OfCounts, values: Array, bounds: Sequence[Range], mass: Array, squares: Array, *, linear: bool
) -> Array:
    """(tables, cells, metrics): the change for each unit of weight, as one item leaves or, if `linear`, a sliver."""
    table, cell = np.nonzero(mass)
    least = _SMALLEST_STEP * mass.sum(axis=1)[table]
    step = np.minimum(np.maximum(0 if linear else squares[table, cell] / mass[table, cell], least), mass[table, cell])
    step = (
        np.minimum(step, 1e-4 * mass[table, cell])
        if linear
        else np.where(step > mass[table, cell] * (1 - 1e-9), mass[table, cell], step)
    )
    changes = changes_by_metric(edited(statistic, mass, table, cell, -step), values[table], bounds)
    found = np.zeros((*mass.shape, len(bounds)))
    found[table, cell] = np.nan_to_num(-changes / step[:, None])  # what rests on one item is left to the unseen ones
    return found


@np.errstate(all="ignore")
def spread_of_items(slope: Array, mass: Array, squares: Array) -> Spread:
    """The delete-one jackknife as (tables, metrics), from `slopes`."""
    mass, squares = mass[..., None].astype(float), squares[..., None].astype(float)
    total = mass.sum(axis=-2)
    size, mean = total**2 / squares.sum(axis=-2), (mass * slope).sum(axis=-2) / total
    terms = squares * np.square(slope - mean[..., None, :])
    fourth = np.nan_to_num(np.square(terms) * squares / np.square(mass)).sum(axis=-2)
    shrink = 1 - 1 / size
    return Spread(terms.sum(axis=-2) * shrink, satterthwaite(terms.sum(axis=-2), fourth, size), -mean * total * shrink)


def spread_without_blocks(
    statistic: OfCounts, values: Array, bounds: Sequence[Range], copies: Iterable[Array], *, are_subjects: bool
) -> Spread:
    """`copies` yields (blocks, tables, cells) in chunks. What rests on one subject gets no interval."""
    changes = changes_by_metric(np.concatenate([statistic(chunk) for chunk in copies]), values, bounds)
    return spread_of_blocks(changes if are_subjects else np.nan_to_num(changes))


def reach_of(changes: Array, table: Array, tables: int) -> Reach:
    """The furthest that some imagined items move each table's values, from the changes (edits, metrics)."""
    changes = np.nan_to_num(changes).T
    return Reach(*(max_by(table, np.maximum(sign * changes, 0), tables).T for sign in (-1, 1)))
