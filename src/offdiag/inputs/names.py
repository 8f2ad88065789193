"""Display names for labels, matched by key and never by position."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from offdiag.errors import InputError, listing
from offdiag.inputs.opening import IntoData, opened
from offdiag.inputs.roles import squash
from offdiag.inputs.shapes import UNNAMED
from offdiag.inputs.source import Source
from offdiag.inputs.spellings import Label, meaning

_IDS = ("id", "classid", "labelid", "code", "key", "index", "label", "class")
_NAMES = ("name", "displayname", "classname", "labelname", "title", "description", "label", "class")


def read_names(
    names: Mapping[Any, str] | IntoData, labels: Sequence[Label]
) -> tuple[dict[Label, str], tuple[Path, ...]]:
    """The name of each label that has one, and the files that were read."""
    if names is None:
        return {}, ()
    pairs, paths = (list(names.items()), ()) if isinstance(names, Mapping) else _read_pairs(names)
    exact, spelled = dict[Any, set[str]](), dict[Any, set[str]]()
    for key, name in pairs:
        if key is not None and name is not None:
            exact.setdefault(key, set()).add(str(name))
            spelled.setdefault(meaning(key), set()).add(str(name))
    found = {label: exact.get(label) or exact.get(str(label)) or spelled.get(meaning(label), set()) for label in labels}
    for label, candidates in found.items():
        if len(candidates) > 1:
            raise InputError(f"The id {label!r} is given more than one name: {listing(sorted(candidates))}.")
    if labels and not any(found.values()):
        raise InputError(
            f"None of the ids that have a name ({listing(exact, 4)}) is among the labels ({listing(labels, 4)})."
        )
    return {label: candidates.pop() for label, candidates in found.items() if candidates}, paths


def _is_one_json_object(source: Source) -> bool:
    """`{"0": "cat", "1": "dog"}` is a table of one row whose header holds the ids."""
    usual = any(squash(column) in _IDS + _NAMES for column in source.columns)
    return source.format == "json" and not usual and len(source.records(2)) == 1


def _read_pairs(names: IntoData) -> tuple[list[tuple[Any, Any]], tuple[Path, ...]]:
    with opened(names, "id", "name") as chooser:
        source = chooser.source
        if _is_one_json_object(source):
            return list(zip(source.columns, source.records(1, whole=True)[0], strict=True)), source.origin.paths
        columns = [column for column in source.columns if not UNNAMED.fullmatch(column)]
        columns = columns if len(columns) >= 2 else list(source.columns)
        if len(columns) < 2:
            raise InputError("The names need two columns, id and name: they are matched by id, never by position.")
        by_name = {squash(column): column for column in columns}
        key = next((by_name[usual] for usual in _IDS if usual in by_name), None)
        name = next((by_name[usual] for usual in _NAMES if by_name.get(usual, key) != key), None)
        if len(columns) > 2 and not (key and name):
            raise InputError(f"Call two of the names' columns id and name. They are {listing(columns)}.")
        headerless = [(columns[0], columns[1])] if not key and not name else []
        key = key or next(column for column in columns if column != name)
        name = name or next(column for column in columns if column != key)
        places = [list(source.columns).index(column) for column in (key, name)]
        pairs = [
            (record[places[0]], record[places[1]]) for record in source.records(None, whole=True, used=(key, name))
        ]
        return headerless + pairs, source.origin.paths
