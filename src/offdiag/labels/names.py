"""Display names for labels, matched by key and never by position."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from offdiag.errors import InputError, listing
from offdiag.sources.opening import IntoData
from offdiag.sources.roles import squash
from offdiag.sources.small_tables import TwoColumns, read_two_columns
from offdiag.sources.spellings import Label, meaning

_IDS = ("id", "classid", "labelid", "code", "key", "index", "label", "class")
_NAMES = ("name", "displayname", "classname", "labelname", "title", "description", "label", "class")


def read_names(names: IntoData, labels: Sequence[Label]) -> tuple[dict[Label, str], tuple[Path, ...]]:
    """The name of each label that has one, and the files that were read."""
    if names is None:
        return {}, ()
    if isinstance(names, Mapping):
        header, pairs, paths = TwoColumns(None, list(names.items()), ())
    else:
        header, pairs, paths = read_two_columns(
            names, "Names are matched by id, never by position, so they take", _IDS, _NAMES
        )
    pairs = [header, *pairs] if header and not {*map(squash, header)} & {*_IDS, *_NAMES} else pairs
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
