"""Which clusters are behind the wrong pairs, and the best naming of one clustering after the other."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from offdiag.arrays import Array, largest
from offdiag.counting.keys import Key, objects
from offdiag.counting.tally import Tally
from offdiag.errors import InputError, checked_count
from offdiag.kinds.clusterings.analysis import Clustering
from offdiag.kinds.clusterings.reader import CLUSTER_ROLES, is_noise
from offdiag.labels.classes import Classes, plain_label
from offdiag.labels.counted import Counted, recoded
from offdiag.labels.ordering import DESIGN_KEYS, in_order
from offdiag.sources.columns import Categories
from offdiag.sources.shapes import MOST_CLASSES
from offdiag.sources.spellings import Label, sort_key

_MOST_TIES = 1000


class Share(NamedTuple):
    """`count` members of a cluster that lie in `cluster` on the other side; with `noise`, each one alone."""

    cluster: Any
    count: float  # type: ignore[assignment]
    noise: bool = False


@dataclass(frozen=True)
class Culprit:
    """A true cluster that was split, or a predicted one that merges several."""

    cluster: Any
    size: float
    pairs: float
    """The wrong pairs within it, each counted twice."""
    share: float
    """Its share of all such pairs."""
    spread: int
    """Over how many clusters of the other side it lies."""
    parts: tuple[Share, ...]
    """Where its members are on the other side, the largest part first."""


def culprits(analysis: Clustering, role: str, count: int | None) -> list[Culprit]:
    """The clusters of one side with the most pairs that the other side keeps apart."""
    count = checked_count(count)
    observed, other = analysis.observed, CLUSTER_ROLES[role == "actual"]
    side = observed.sides["true" if role == "actual" else "predicted"]
    # The pairs of the strays with the largest part are a floor that rounding cannot take away.
    floor = np.multiply(side.largest_cell, side.sizes - side.largest_cell, dtype=float)
    wrong = np.where(floor > 0, np.maximum(np.square(side.sizes, dtype=float) - side.cell_squares, floor), 0)
    ranked = largest(wrong, count and count + _MOST_TIES)
    ranked = ranked[wrong[ranked] > 0]
    # Ties go by id, so that the order of the rows does not show.
    ids = dict(zip(ranked.tolist(), analysis.cluster_ids(role, ranked), strict=True))
    chosen = sorted(ids, key=lambda cluster: (-wrong[cluster], sort_key(ids[cluster])))[:count]
    is_chosen = np.zeros(side.count, bool)
    is_chosen[chosen] = True
    cells = analysis.cells.take(members := np.flatnonzero(is_chosen[side.of_cell]))
    noise = is_noise(cells, other)
    counts = observed.counts[members] * (1 if observed.copies is None else observed.copies[members])
    across = cells.keys[other].levels[cells.keys[other].codes].tolist()
    shares = map(Share, across, counts.tolist(), [False] * len(across) if noise is None else noise.tolist())
    parts: dict[int, list[Share]] = {cluster: [] for cluster in chosen}
    for cluster, share in zip(side.of_cell[members].tolist(), shares, strict=True):
        parts[cluster].append(share)
    total = observed.pair_counts[2 if role == "actual" else 1]
    return [_culprit(ids[cluster], parts[cluster], total) for cluster in chosen]


def _culprit(cluster: Any, parts: list[Share], total: float) -> Culprit:
    size = sum(part.count for part in parts)
    pairs = sum(part.count * (size - (1 if part.noise else part.count)) for part in parts)
    spread = sum(int(part.count) if part.noise else 1 for part in parts)
    ordered = tuple(sorted(parts, key=lambda part: (-part.count, sort_key(part.cluster))))
    return Culprit(cluster, size, pairs, pairs / total if total else 0.0, spread, ordered)


def naming(analysis: Clustering) -> dict[Any, Any]:
    """The true cluster that each matched predicted cluster is named after. Noise has no id, and is left out."""
    ordered, best = _best_cells(analysis)
    cells = ordered.cells.take(best)
    for role in CLUSTER_ROLES:
        if (noise := is_noise(cells, role)) is not None:
            cells = cells.take(~noise)
    return dict(sorted(_partners(cells).items(), key=lambda pair: sort_key(pair[0])))


def _best_cells(analysis: Clustering) -> tuple[Clustering, Array]:
    """The cells in order, and those of a best matching: the ids break ties, and not the order of the rows."""
    if analysis.labelled is not analysis:
        raise InputError("The best naming needs every item's true cluster, and these are a sample.")
    ordered = Clustering(Counted(in_order(analysis.cells, *CLUSTER_ROLES).sorted(*CLUSTER_ROLES)))
    return ordered, ordered.observed.matching("items")


def _partners(cells: Tally) -> dict[Any, Any]:
    true, predicted = (cells.keys[role].levels[cells.keys[role].codes].tolist() for role in CLUSTER_ROLES)
    return dict(zip(predicted, true, strict=True))


def matched(analysis: Clustering) -> Counted:
    """The tally with the predicted clusters renamed; those without a partner keep a class of their own."""
    if analysis.observed.clusters("true") + analysis.observed.clusters("predicted") > 2 * MOST_CLASSES:
        raise InputError(
            f"There are too many clusters for a confusion matrix, whose limit is {MOST_CLASSES:,} classes."
        )
    cells, partners = _noise_spelled_out(*_best_cells(analysis))
    true_ids, predicted_ids = (cells.keys[role].levels.tolist() for role in CLUSTER_ROLES)
    unmatched = sorted((cluster for cluster in predicted_ids if cluster not in partners), key=sort_key)
    ordered = sorted(true_ids, key=sort_key)
    labels = _distinct([*map(_as_label, ordered), *(f"unmatched {_as_label(cluster)}" for cluster in unmatched)])
    true_label = dict(zip(ordered, labels, strict=False))
    predicted_label = dict(zip(unmatched, labels[len(ordered) :], strict=True)) | {
        p: true_label[t] for p, t in partners.items()
    }
    classes = Classes(tuple(labels), None, Categories(tuple(labels), ordered=False), from_clusters=True)
    keys = {
        role: Key(np.array([classes.index[named[id]] for id in key.levels.tolist()], int)[key.codes], classes.levels)
        for (role, key), named in zip(cells.keys.items(), (true_label, predicted_label), strict=True)
    }
    note = "Predicted clusters are named after their best match, which flatters the metrics a little."
    origin = replace(analysis.counted.origin.noting(note), totals=())
    return Counted(
        _by_design(analysis, cells.merge_equal(keys), true_label, predicted_label, classes),
        classes,
        analysis.counted.set_aside,
        origin,
        analysis.counted.design_facts,
    )


def _by_design(
    analysis: Clustering, pooled: Tally, true: Mapping[Any, Label], predicted: Mapping[Any, Label], classes: Classes
) -> Tally:
    """The matrix by group and subject, if there are such. Noise items, which have no ids, cannot be followed so."""
    tally = analysis.tally.take(analysis.tally.mass > 0).compact()
    design = {role: tally.keys[role] for role in DESIGN_KEYS if role in tally.keys}
    has_noise = analysis.observed.copies is not None
    if has_noise and "cluster" in design:
        raise InputError("The best naming of noise items has no subjects. Leave out cluster= or noise=.")
    if has_noise or not design:
        return pooled
    named = tally.merge_equal(
        {
            "actual": tally.keys["actual"].mapped(true.get),
            "predicted": tally.keys["predicted"].mapped(predicted.get),
            **design,
        }
    )
    return recoded(named, classes, plain_label)


class _Alone(NamedTuple):
    """The cluster of one noise item."""

    noise: object
    number: int


_NOISE = object()  # keeps an `_Alone` from equalling any id


def _noise_spelled_out(ordered: Clustering, best: Array) -> tuple[Tally, dict[Any, Any]]:
    """A cell, and an id, for each noise item; and each predicted cluster's partner under the matching `best`."""
    cells, copies = ordered.cells, ordered.observed.copies
    if copies is None:
        return cells.with_keys({role: cells.keys[role] for role in CLUSTER_ROLES}), _partners(cells.take(best))
    each: Array = np.repeat(np.arange(len(cells)), copies)
    share, first = copies[each], np.diff(each, prepend=-1) > 0
    spelled = cells.take(each)
    keys, both_alone = {}, np.ones(len(each), bool)
    for role in CLUSTER_ROLES:
        key, noise = spelled.keys[role], is_noise(spelled, role)
        both_alone &= False if noise is None else noise
        if noise is not None:
            names = (_Alone(_NOISE, number) for number in range(1, int(noise.sum()) + 1))
            key = Key(
                np.where(noise, len(key.levels) - 1 + np.cumsum(noise), key.codes),
                objects([*key.levels.tolist(), *names]),
            )
        keys[role] = key.compact()
    if spelled.weights is None:
        tally = Tally(keys, spelled.items // share)
    else:
        tally = Tally(keys, spelled.items * first, spelled.weights / share, spelled.mass_squared / share)
    # A real cluster can take only one of a cell's noise items as its partner.
    return tally, _partners(tally.take(np.isin(each, best) & (first | both_alone)))


def _as_label(cluster: Any) -> Label:
    if isinstance(cluster, _Alone):
        return f"noise {cluster.number}"
    if isinstance(cluster, tuple):
        return ", ".join(map(str, cluster))
    return cluster if type(cluster) in (int, bool, str) else str(cluster)


def _distinct(labels: list[Label]) -> list[Label]:
    seen: dict[Label, None] = {}
    for label in labels:
        while label in seen:
            label = f"{label}'"
        seen[label] = None
    return list(seen)
