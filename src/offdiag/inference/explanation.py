"""Which clusters are behind the wrong pairs, and the best naming of one clustering after the other."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from offdiag.arrays import Array, largest
from offdiag.counting.tally import Key, Tally, objects
from offdiag.errors import InputError, checked_count
from offdiag.inference.clustering import Clustering
from offdiag.inputs.accounting import MOST_CLASSES, in_order, recode
from offdiag.inputs.classes import Classes
from offdiag.inputs.clustered import CLUSTER_ROLES, is_noise
from offdiag.inputs.columns import Categories
from offdiag.inputs.labelled import Labelled
from offdiag.inputs.spellings import Label, sort_key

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


def culprits(subject: Clustering, role: str, count: int | None) -> list[Culprit]:
    """The clusters of one side with the most pairs that the other side keeps apart."""
    count = checked_count(count)
    observed, other = subject.observed, CLUSTER_ROLES[role == "actual"]
    side = observed.sides["true" if role == "actual" else "predicted"]
    # The pairs of the strays with the largest part are a floor that rounding cannot take away.
    floor = np.multiply(side.largest_cell, side.sizes - side.largest_cell, dtype=float)
    wrong = np.where(floor > 0, np.maximum(np.square(side.sizes, dtype=float) - side.cell_squares, floor), 0)
    ranked = largest(wrong, count and count + _MOST_TIES)
    ranked = ranked[wrong[ranked] > 0]
    # Ties go by id, so that the order of the rows does not show.
    ids = dict(zip(ranked.tolist(), subject.cluster_ids(role, ranked), strict=True))
    chosen = sorted(ids, key=lambda cluster: (-wrong[cluster], sort_key(ids[cluster])))[:count]
    is_chosen = np.zeros(side.count, bool)
    is_chosen[chosen] = True
    cells = subject.cells.take(members := np.flatnonzero(is_chosen[side.of_cell]))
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


def naming(subject: Clustering) -> dict[Any, Any]:
    """The true cluster that each matched predicted cluster is named after. Noise has no id, and is left out."""
    ordered, best = _best_cells(subject)
    cells = ordered.cells.take(best)
    for role in CLUSTER_ROLES:
        if (noise := is_noise(cells, role)) is not None:
            cells = cells.take(~noise)
    return dict(sorted(_partners(cells).items(), key=lambda pair: sort_key(pair[0])))


def _best_cells(subject: Clustering) -> tuple[Clustering, Array]:
    """The cells in order, and those of a best matching: the ids break ties, and not the order of the rows."""
    cells = subject.cells
    for role in CLUSTER_ROLES:
        cells = in_order(cells, role)
    ordered = Clustering(cells.sorted(*CLUSTER_ROLES))
    return ordered, ordered.observed.matching("items")


def _partners(cells: Tally) -> dict[Any, Any]:
    true, predicted = (cells.keys[role].levels[cells.keys[role].codes].tolist() for role in CLUSTER_ROLES)
    return dict(zip(predicted, true, strict=True))


def matched(subject: Clustering) -> Labelled:
    """The tally with the predicted clusters renamed; those without a partner keep a class of their own."""
    if subject.observed.clusters("true") + subject.observed.clusters("predicted") > 2 * MOST_CLASSES:
        raise InputError(
            f"There are too many clusters for a confusion matrix, whose limit is {MOST_CLASSES:,} classes."
        )
    cells, partners = _noise_spelled_out(*_best_cells(subject))
    true_ids, predicted_ids = (cells.keys[role].levels.tolist() for role in CLUSTER_ROLES)
    unmatched = sorted((cluster for cluster in predicted_ids if cluster not in partners), key=sort_key)
    ordered = sorted(true_ids, key=sort_key)
    labels = _distinct([*map(_as_label, ordered), *(f"unmatched {_as_label(cluster)}" for cluster in unmatched)])
    true_label = dict(zip(ordered, labels, strict=False))
    predicted_label = dict(zip(unmatched, labels[len(ordered) :], strict=True)) | {
        p: true_label[t] for p, t in partners.items()
    }
    classes = Classes(tuple(labels), None, Categories(tuple(labels), ordered=False), from_clusters=True)
    found = {
        "actual": [true_label[t] for t in true_ids],
        "predicted": [predicted_label[p] for p in predicted_ids],
    }
    note = "Predicted clusters are named after their best match, which flatters the metrics a little."
    origin = replace(subject.origin, notes=(*subject.origin.notes, note), totals=())
    return Labelled(recode(cells, found, classes), classes, subject.set_aside, origin)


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
        tally = Tally(keys, spelled.rows // share)
    else:
        tally = Tally(keys, spelled.rows * first, spelled.weights / share, spelled.mass_squared / share)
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
