"""Clusterings that name their items: a dict from item to cluster, lists of members, or matched pairs."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from offdiag.counting.keys import Key, encode, objects
from offdiag.errors import InputError, listing, plural
from offdiag.labels.classes import refuse_lookalikes
from offdiag.sources.columns import is_missing, library_of
from offdiag.sources.files.file import File
from offdiag.sources.opening import Chooser, is_file
from offdiag.sources.small_tables import read_two_columns
from offdiag.sources.source import RawCounts
from offdiag.sources.spellings import number_in

_NAMED_COLUMNS = {".parquet", ".pq", ".json", ".jsonl", ".ndjson", ".arrow", ".feather"}


class _FirstLine(NamedTuple):
    """The top of a file of pairs, which may be a header or a pair."""

    cells: Sequence[str]
    is_pair: bool


class Clusters(Mapping[Any, Any]):
    """A clustering as a mapping from each item to its cluster. It can stand wherever cluster ids can."""

    def __init__(
        self, cluster_of: Mapping[Any, Any], *, rest_alone: bool = False, paths: Sequence[Path] | None = None
    ) -> None:
        self._cluster_of, self._rest_alone, self._paths = cluster_of, rest_alone, paths
        self._has_own_ids = not rest_alone
        self._first_line: _FirstLine | None = None

    @classmethod
    def from_members(cls, clusters: Any) -> "Clusters":
        """Make a clustering from each cluster's members: lists, a dict of them by cluster, or a file.

        A file holds one cluster a line, or JSON. Clusters without a name are numbered from 0.
        """
        paths = None
        if isinstance(clusters, File | str | Path):
            clusters, paths = (clusters if isinstance(clusters, File) else File(clusters))._members()
        if not isinstance(clusters, Iterable):
            raise InputError(
                f"Give a list of each cluster's members, a dict of such lists or a file, not {clusters!r}."
            )
        cluster_of: dict[Any, Any] = {}
        for name, members in clusters.items() if isinstance(clusters, Mapping) else enumerate(clusters):
            if isinstance(members, str | bytes | Mapping) or not isinstance(members, Iterable):
                raise InputError(f"Each cluster must be a list of its members, and {name!r} is {members!r}.")
            for item in members.tolist() if hasattr(members, "tolist") else members:
                if cluster_of.setdefault(_item(item), name) != name:
                    raise InputError(f"The item {item!r} is in two clusters, {cluster_of[item]!r} and {name!r}.")
        found = cls(cluster_of, paths=paths)
        found._has_own_ids = isinstance(clusters, Mapping)
        return found

    @classmethod
    def from_pairs(cls, pairs: Any, *, items: Iterable[Any] = ()) -> "Clusters":
        """Make a clustering from matched pairs, also in a frame or file: items are together if a chain links them.

        An item in no pair is alone. List such `items` if the other clustering does not have them either.
        A cluster is named after one of its members.
        """
        paths, first_line = None, None
        if is_file(pairs):
            pairs, paths, first_line = _pairs_in_file(pairs)
        elif hasattr(pairs, "columns"):
            pairs = _pairs_in_table(pairs)[0][1:]
        rows = pairs.tolist() if isinstance(pairs, np.ndarray) else list(pairs) if isinstance(pairs, Iterable) else [0]
        if any(isinstance(pair, str | Mapping) or not hasattr(pair, "__len__") or len(pair) != 2 for pair in rows):
            raise InputError("Each matched pair must hold exactly two items.")
        found = cls(_components(rows, items if paths is None else map(str, items)), rest_alone=True, paths=paths)
        found._first_line = first_line
        return found

    def __getitem__(self, item: Any) -> Any:
        return self._cluster_of[item]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._cluster_of)

    def __len__(self) -> int:
        return len(self._cluster_of)

    def __repr__(self) -> str:
        return f"Clusters: {plural(len(self), 'item')} in {plural(len(set(self.values())), 'cluster')}"


def has_own_ids(clustering: Any) -> bool:
    """Whether the user named the clusters, as opposed to only listing their members."""
    return not isinstance(clustering, Clusters) or clustering._has_own_ids


def _item(item: Any) -> Any:
    if not isinstance(item, Hashable) or is_missing(item):
        raise InputError(f"An item needs an id, such as a number or a string, not {item!r}.")
    return item


def _encoded(values: Sequence[Any], what: str) -> Key:
    try:
        return encode(values)
    except TypeError as error:
        raise InputError(f"{what} needs an id, such as a number or a string ({error}).") from None


def _components(pairs: Sequence[Any], items: Iterable[Any]) -> dict[Any, Any]:
    """For each item, the member of its chain that names it: the first in order, whatever the order of the pairs."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    key = _encoded([*(item for pair in pairs for item in pair), *items], "An item")
    found = [_item(item) for item in key.levels.tolist()]
    if not found:
        return {}
    ends = key.codes[: 2 * len(pairs)].astype(np.int64)
    links = coo_array((np.ones(len(pairs), bool), (ends[::2], ends[1::2])), shape=(len(found),) * 2)
    component = connected_components(links, directed=False)[1]
    try:
        order = np.array(sorted(range(len(found)), key=found.__getitem__))
    except TypeError:
        order = np.arange(len(found))
    names = key.levels[order[np.unique(component[order], return_index=True)[1]][component]]
    return dict(zip(found, names.tolist(), strict=True))


def _pairs_in_table(data: Any) -> tuple[list[Any], Sequence[Path]]:
    """The names of the two columns, then the pairs."""
    what = "For pairs with scores, name those with --score (od.LinkageSweep). Without, give only the matches, in"
    header, pairs, paths = read_two_columns(data, what)
    return [header, *pairs], paths


def _pairs_in_file(data: Any) -> tuple[list[list[Any]], Sequence[Path], _FirstLine | None]:
    try:
        rows, paths = _pairs_in_table(data)
        if any(_NAMED_COLUMNS.intersection(path.suffixes) for path in paths):
            return rows[1:], paths, None
    except InputError as error:
        # Not a table, but perhaps a list of edges: JSON arrays, a single line, or ids between spaces.
        try:
            rows, paths = (data if isinstance(data, File) else File(data))._members()
        except InputError:
            raise error from None
        if not (isinstance(rows, list) and rows and all(isinstance(row, list) and len(row) == 2 for row in rows)):
            raise
        if any(_NAMED_COLUMNS.intersection(path.suffixes) for path in paths):
            return rows, paths, None
    outlines = {"0", *(_outline(str(item)) for pair in rows[1:] for item in pair if item)}
    first = _FirstLine(rows[0], any(_outline(str(cell)) in outlines for cell in rows[0]))
    return rows if first.is_pair else rows[1:], paths, first


def _outline(text: str) -> str:
    """Equal for ids of one pattern, which tells a first pair from a header."""
    return "0" if text.isdigit() else "".join(filter(str.isalpha, text)) + "0" * any(map(str.isdigit, text))


def _by_text(cluster_of: Mapping[Any, Any]) -> dict[str, Any]:
    """A file's ids are text, so beside one all are."""
    found = {str(item): cluster for item, cluster in cluster_of.items()}
    if len(found) < len(cluster_of):
        refuse_lookalikes(item for item in cluster_of if isinstance(item, int | float | str))
    return found


def _settle_first_line(first: _FirstLine, cluster_of: dict[Any, Any], known: set[Any]) -> str:
    """What looked like a header is a pair after all if it names two items. Returns a note for the report."""
    is_pair = first.is_pair or known.issuperset(first.cells)
    if is_pair and not first.is_pair:
        kept, joined = (cluster_of.setdefault(item, item) for item in first.cells)
        cluster_of.update({item: kept for item, cluster in cluster_of.items() if cluster == joined})
    return f"The first line of the pairs, {listing(first.cells)}, is read as {'a pair' if is_pair else 'a header'}."


def refuse_respelled(one: Collection[Any], other: Collection[Any]) -> None:
    """Where an unknown id is a further item, 7 on one side and "007" on the other would pass for two."""
    own = {number: id for id in one if id not in other and (number := number_in(str(id))) is not None}
    for id in other if own else ():
        if id not in one and (twin := own.get(number_in(str(id)))) is not None:  # type: ignore[arg-type]
            raise InputError(f"The ids {twin!r} and {id!r} may be one item or two. Write them alike on both sides.")


def count_keyed(
    chooser: Chooser,
    keyed: Mapping[str, Mapping[Any, Any]],
    keys: Mapping[str, Any],
    id: Any,
    weights: Any,
    counts: Any,
) -> RawCounts:
    """Count clusterings of which some are `keyed` by item; the other `keys` have one entry for each `id`."""
    read = [getattr(clusters, "_paths", None) for clusters in keyed.values()]
    as_text = any(paths is not None for paths in read) or bool(chooser.source.origin.name)
    maps = {role: _by_text(found) if as_text else dict(found) for role, found in keyed.items()}
    notes: list[str] = []
    per_item = [column for column in (*keys.values(), weights, counts) if column is not None]
    if id is None and chooser.has_table:
        raise InputError("Name the column that holds the items' ids with --id (id= in Python).")
    if id is None and per_item and not any(role.startswith(("actual", "predicted")) for role in keys):
        raise InputError("Give the items in the order of their weights, blocks or groups, as id=.")
    if id is None and not per_item:
        id = objects(dict.fromkeys(item for found in maps.values() for item in found))
        if len(set(map(type, id.tolist()))) > 1:
            refuse_lookalikes(item for item in id if isinstance(item, int | float | str))
        for one, other in pairwise(maps.values()):
            refuse_respelled(one, other)
        if all(getattr(clusters, "_rest_alone", False) for clusters in keyed.values()):
            notes.append("Only the items that the pairs name are counted; to count lone ones too, give all the ids.")
    elif id is None:
        id = per_item[0].index if library_of(per_item[0]) == "pandas" else np.arange(len(per_item[0]))
    counted = chooser.count({**keys, "id": chooser.named("id", id)}, (), weights, counts)
    tally, ids = counted.tally, counted.tally.keys["id"]
    items = ids.levels.tolist()
    if None in items:
        raise InputError(f"Some rows have no id, first at {counted.locate('id', [None])}.")
    repeated = np.flatnonzero(np.bincount(ids.codes, tally.items if counts is None else None) > 1)
    if len(repeated):
        raise InputError(
            f"{plural(len(repeated), 'id')} repeat, such as {items[repeated[0]]!r}. Each item needs its own."
        )
    names = list(map(str, items)) if as_text else items
    found_keys = {role: key for role, key in tally.keys.items() if role != "id"}
    known = set(names)
    for role, cluster_of in maps.items():
        if first := getattr(keyed[role], "_first_line", None):
            notes.append(_settle_first_line(first, cluster_of, known))
        if unknown := cluster_of.keys() - known:
            raise InputError(
                f"The {role.partition(':')[0]} clustering has {plural(len(unknown), 'item')} that the others lack, "
                f"such as {min(unknown, key=str)!r}."
            )
        alone = getattr(keyed[role], "_rest_alone", False)
        clusters = _encoded(
            [None if is_missing(c := cluster_of.get(name, name if alone else None)) else c for name in names],
            "Each item's cluster",
        )
        found_keys[role] = Key(clusters.codes[ids.codes], clusters.levels)

    def locate(role: str, wanted: Any) -> str:
        if role not in maps:
            return counted.locate(role, wanted)
        return f"the item {items[ids.codes[found_keys[role].among(wanted).argmax()]]!r}"

    def interpret(role: str, typed: Any) -> Any:
        if role in maps:
            return next(
                (level for level in found_keys[role].levels if str(level) == str(typed)),
                None if typed == "" else typed,
            )
        return counted.interpret(role, typed) if counted.interpret else None if typed == "" else typed

    inputs = (*counted.origin.paths, *(path for paths in read for path in paths or ()))
    origin = replace(counted.origin, paths=inputs, notes=(*counted.origin.notes, *dict.fromkeys(notes)))
    return RawCounts(tally.merge_equal(found_keys), locate, {}, interpret if as_text else None, origin)
