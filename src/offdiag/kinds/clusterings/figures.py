"""Pictures of two clusterings: the matched table, and the pairs."""

from typing import Any

import numpy as np

from offdiag.arrays import Array, largest
from offdiag.errors import InputError
from offdiag.kinds.clusterings.analysis import Clustering
from offdiag.kinds.clusterings.explanation import culprits, naming
from offdiag.kinds.clusterings.reader import CLUSTER_ROLES, is_noise
from offdiag.labels.counted import Counted
from offdiag.render.figures import Cell, Grid, View
from offdiag.reports.faces import faces_of, measures, most_rows, ratio, share
from offdiag.reports.words import amount, shown
from offdiag.sources.spellings import sort_key

_PARTS_DRAWN = 4


class _Side:
    """The true or the predicted clusters, with those of them that are drawn."""

    def __init__(self, analysis: Clustering, role: str) -> None:
        self.analysis, self.role, self.key = analysis, role, analysis.cells.keys[role]
        self.sizes = np.zeros(len(self.key.levels), analysis.cells.mass.dtype)
        np.add.at(self.sizes, self.key.codes, analysis.cells.mass)
        flags = is_noise(analysis.cells, role)
        self.noise = set() if flags is None else set(self.key.levels[self.key.codes[flags]].tolist())

    def holding(self, clusters: list[Any]) -> Array:
        """Which cells lie in these clusters."""
        return np.asarray(self.key.among(clusters))

    def size_of(self, clusters: list[Any]) -> dict[Any, float]:
        codes = np.unique(self.key.codes[self.holding(clusters)])
        return dict(zip(self.key.levels[codes].tolist(), self.sizes[codes].tolist(), strict=True))

    def name(self, cluster: Any) -> str:
        return f"{shown(cluster)} (noise)" if cluster in self.noise else shown(cluster)

    def blame(self, clusters: list[Any]) -> list[str]:
        """Each cluster's share of all the pairs that are split, or merged."""
        whole = Clustering(Counted(self.analysis.cells.take(self.holding(clusters)).compact()))
        pairs = {culprit.cluster: culprit.pairs for culprit in culprits(whole, self.role, None)}
        total = self.analysis.observed.pair_counts[2 if self.role == "actual" else 1]
        return [share(pairs.get(cluster, 0) / (total or 1)) for cluster in clusters]


def _worst(analysis: Clustering, sides: list[_Side], most: int) -> list[list[Any]]:
    """Rows and columns for the worst splits and merges in turn, each with its largest parts."""
    if all(len(side.sizes) <= most for side in sides):
        return [side.key.levels.tolist() for side in sides]
    chosen: list[dict[Any, None]] = [{}, {}]
    found = [
        (rank, place, culprit)
        for place, role in enumerate(CLUSTER_ROLES)
        for rank, culprit in enumerate(culprits(analysis, role, most))
    ]
    for _, place, culprit in sorted(found, key=lambda entry: entry[:2]):
        own = chosen[place] | {culprit.cluster: None}
        across = chosen[1 - place] | dict.fromkeys(part.cluster for part in culprit.parts[: min(_PARTS_DRAWN, most)])
        if max(len(own), len(across)) <= most:
            chosen[place], chosen[1 - place] = own, across
    if found:
        return list(map(list, chosen))
    cells = largest(analysis.cells.mass, most)
    return [list(dict.fromkeys(side.key.levels[side.key.codes[cells]].tolist())) for side in sides]


def table(analysis: Clustering, title: str, view: View) -> Grid:
    if not analysis.n:
        raise InputError("There is nothing to draw: no item was counted.")
    true, predicted = sides = [_Side(analysis, role) for role in CLUSTER_ROLES]
    rows, columns = _worst(analysis, sides, most_rows(view))
    part = analysis.cells.take(true.holding(rows) & predicted.holding(columns)).compact()
    partners = naming(Clustering(Counted(part)))
    ids = (part.keys[role].levels[part.keys[role].codes].tolist() for role in CLUSTER_ROLES)
    counts: dict[tuple[Any, Any], float] = dict(zip(zip(*ids, strict=True), part.mass.tolist(), strict=True))
    row_sizes, column_sizes = true.size_of(rows), predicted.size_of(columns)
    matched = {row: column for column, row in partners.items()}
    rows.sort(key=lambda row: (row not in matched, -row_sizes[row], sort_key(row)))
    # A column without a partner stands after that of the row which fills it most.
    home = {c: max(range(len(rows)), key=lambda i: counts.get((rows[i], c), 0)) for c in columns}
    home |= {column: rows.index(row) for column, row in partners.items()}
    columns.sort(key=lambda c: (home[c], c not in partners, -column_sizes[c], sort_key(c)))

    values = [measures(count, row_sizes[r], column_sizes[c], analysis.n) for (r, c), count in counts.items()]
    good = [row in matched and matched[row] == column for row, column in counts]
    faces, modes = faces_of(values, good)
    cells = [
        Cell(
            rows.index(row),
            columns.index(column),
            is_match,
            face,
            f"True cluster {true.name(row)} and predicted cluster {predicted.name(column)} share "
            f"{amount(value['count'])}: {share(value['actual'])} of the first and {share(value['predicted'])} of the "
            f"second. They are {'' if is_match else 'not '}matched with each other.",
        )
        for (row, column), is_match, face, value in zip(counts, good, faces, values, strict=True)
    ]
    note = (
        "A row spread over several columns is split; a column filled from several rows merges them. "
        "The margins give each cluster's share of all the wrongly split or merged pairs."
    )
    if len(rows) < len(true.sizes) or len(columns) < len(predicted.sizes):
        note += (
            f" Only the worst are drawn and matched: {len(rows)} of {len(true.sizes):,} true and {len(columns)} of "
            f"{len(predicted.sizes):,} predicted ids. Not shown: {share(1 - ratio(sum(counts.values()), analysis.n))} "
            "of the items."
        )
    edges = list(map(true.name, rows)), list(map(predicted.name, columns))
    margins = {"splits": true.blame(rows)}, {"merges": predicted.blame(columns)}
    axes, keys = ("True cluster", "Predicted cluster"), ("best match", "split or merged")
    return Grid(title, note, axes, *edges, cells, modes, view.normalize, keys, *margins)


def pairs(analysis: Clustering, title: str, view: View) -> Grid:
    same, merged, split, different = analysis.partitions.pair_counts
    counts, sides = [[different, merged], [split, same]], ["apart", "together"]
    names = [["different in both", "wrongly merged"], ["wrongly split", "same in both"]]
    places = [(i, j) for i in (0, 1) for j in (0, 1)]
    values = [
        measures(counts[i][j], sum(counts[i]), counts[0][j] + counts[1][j], sum(map(sum, counts))) for i, j in places
    ]
    faces, modes = faces_of(values, [i == j for i, j in places])
    cells = [
        Cell(i, j, i == j, face, f"Truly {sides[i]}, predicted {sides[j]}: {amount(counts[i][j])} pairs.", names[i][j])
        for (i, j), face in zip(places, faces, strict=True)
    ]
    beside = {"recall": [share(values[i]["actual"]) for i in (0, 3)]}
    below = {"precision": [share(values[i]["predicted"]) for i in (0, 3)]}
    note, axes = "Each pair of items counts twice, as (a, b) and as (b, a).", ("True pairs", "Predicted pairs")
    return Grid(title, note, axes, sides, sides, cells, modes, view.normalize, ("right", "wrong"), beside, below)
