"""The best one-to-one matching of clusters, without a dense table."""

import math
from itertools import pairwise

import numpy as np

from offdiag.arrays import Array, max_by, run_starts
from offdiag.errors import InputError

MOST_TANGLED_PAIRS = 10**9  # the solver's time follows true times predicted clusters: some seconds at this many

_DENSE_CELLS = 1 << 22
_BATCH_CELLS = 512


class TangledError(InputError):
    """The exact matching would take too long."""


def best_matching(rows: Array, columns: Array, gains: Array) -> Array:
    """The positions of cells, no two in one row or column, whose gains add up to the most."""
    open_cells, chosen = np.arange(len(rows)), [np.zeros(0, np.int64)]
    taken_rows, taken_columns = (np.zeros(side.max(initial=0) + 1, bool) for side in (rows, columns))
    while len(open_cells):
        before = len(open_cells)
        sure = open_cells[_dominant(rows[open_cells], columns[open_cells], gains[open_cells])]
        chosen.append(sure)
        taken_rows[rows[sure]] = taken_columns[columns[sure]] = True
        open_cells = open_cells[~(taken_rows[rows[open_cells]] | taken_columns[columns[open_cells]])]
        if len(open_cells) > 0.98 * before:
            chosen.append(open_cells[_by_component(rows[open_cells], columns[open_cells], gains[open_cells])])
            break
    return np.concatenate(chosen)


def _dominant(rows: Array, columns: Array, gains: Array) -> Array:
    """Cells that earn at least their best rivals in row and column together. Some best matching holds them all."""
    margin = gains.copy()
    for side in (rows, columns):
        size = int(side.max()) + 1
        best = max_by(side, gains, size)[side]
        leaders = _one_each(side, np.flatnonzero(gains == best), size)
        others = gains.copy()
        others[leaders] = 0
        best[leaders] = max_by(side, others, size)[side[leaders]]
        margin -= best
    sure = np.flatnonzero(margin >= 0)
    for side in (rows, columns):
        sure = _one_each(side, sure, int(side.max()) + 1)
    return sure


def _one_each(side: Array, cells: Array, size: int) -> Array:
    """Keep the first of some cells in each cluster."""
    first = np.full(size, len(side))
    np.minimum.at(first, side[cells], cells)
    return np.asarray(first[first < len(side)])


def _by_component(rows: Array, columns: Array, gains: Array) -> Array:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    rows, columns = (np.unique(side, return_inverse=True)[1] for side in (rows, columns))
    nodes = int(rows.max() + columns.max()) + 2
    links = coo_array((np.ones(len(rows), bool), (rows, columns + rows.max() + 1)), shape=(nodes, nodes))
    component = connected_components(links, directed=False)[1]
    _refuse_tangles(*np.split(component, [rows.max() + 1]))
    order = np.argsort(component[rows], kind="stable")
    starts = run_starts(component[rows][order])
    # Small components are solved many at a time: being apart, they cannot disturb each other.
    large = np.diff(starts, append=len(order)) > _BATCH_CELLS
    edges = np.union1d(starts[run_starts(starts // _BATCH_CELLS)], [*starts[large], len(order)])
    batches = (order[start:end] for start, end in pairwise(edges))
    return np.concatenate([cells[_solve(rows[cells], columns[cells], gains[cells])] for cells in batches])


def _refuse_tangles(of_row: Array, of_column: Array) -> None:
    """Takes each cluster's component."""
    heights, widths = np.bincount(of_row), np.bincount(of_column)
    work = heights * widths
    if work.sum() > MOST_TANGLED_PAIRS:
        worst = work.argmax()
        raise TangledError(
            f"Too many clusters overlap with no clear partners for an exact matching: the largest tangle has "
            f"{heights[worst]:,} true and {widths[worst]:,} predicted clusters, and the limit is about "
            f"{math.isqrt(MOST_TANGLED_PAIRS):,} on each side. Pair, information and B-cubed scores need no matching."
        )


def _solve(rows: Array, columns: Array, gains: Array) -> Array:
    from scipy.optimize import linear_sum_assignment
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    rows, columns = sorted((np.unique(side, return_inverse=True)[1] for side in (rows, columns)), key=np.max)
    height, width = int(rows.max()) + 1, int(columns.max()) + 1
    if height * width <= _DENSE_CELLS:
        dense = np.zeros((height, width))
        dense[rows, columns] = gains
        partner: Array = linear_sum_assignment(dense, maximize=True)[1]
    else:
        # The solver matches every row, so each gets a spare column that stands for staying alone.
        spare, ceiling = np.arange(height), gains.max() * 2
        costs = np.append(ceiling - gains, np.full(height, ceiling))
        graph = csr_array((costs, (np.append(rows, spare), np.append(columns, spare + width))))
        partner = min_weight_full_bipartite_matching(graph)[1]
    return np.flatnonzero(partner[rows] == columns)
