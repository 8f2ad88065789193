"""From classes to other classes: a renaming, or each class's parent."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

from offdiag.errors import InputError, listing
from offdiag.labels.classes import plain_label
from offdiag.labels.mistyped import near_label
from offdiag.sources.columns import is_missing
from offdiag.sources.opening import IntoData, is_file
from offdiag.sources.shapes import UNNAMED
from offdiag.sources.small_tables import read_two_columns
from offdiag.sources.spellings import Label, Vocabulary, meaning

IntoMapping: TypeAlias = Callable[[Any], object] | IntoData
"""A dict, a function, or a frame or file of two columns."""

_MOST_COMPARED = 1_000_000
_TARGETS = ("to", "new", "parent", "parentid", "family", "superclass", "supercategory", "coarse", "group")


def read_mapping(mapping: Any, labels: Sequence[Label]) -> tuple[dict[Label, Label | None], tuple[Path, ...]]:
    """The mapping with its keys spelled like `labels`, and the files that were read."""
    paths: tuple[Path, ...] = ()
    if callable(mapping):
        pairs = [(label, mapping(label)) for label in labels]
    elif hasattr(mapping, "items") and not hasattr(mapping, "columns"):
        pairs = list(mapping.items())
    elif isinstance(mapping, list | tuple) or not (is_file(mapping) or hasattr(mapping, "columns")):
        raise InputError("A mapping is a dict from each class, a function of it, or a frame or file of two columns.")
    else:
        pairs, paths = _read_pairs(mapping, labels)
    found: dict[Label, Label | None] = {}
    for key, value in pairs:
        target = None if is_missing(value) else plain_label(value)
        if found.setdefault(plain_label(key), target) != target:
            raise InputError(f"{key!r} is mapped both to {found[key]!r} and to {target!r}. Each class can have one.")
    if labels and found.keys().isdisjoint(labels):
        raise InputError(
            f"None of the mapping's keys ({listing(found, 4)}) is among the labels ({listing(labels, 4)})."
        )
    unmapped = [label for label in labels if label not in found]
    for key in found.keys() - {*labels, *found.values()} if len(unmapped) * len(found) < _MOST_COMPARED else ():
        if near := near_label(key, unmapped):
            raise InputError(
                f"The mapping names {key!r}, which is no class, and leaves out {near!r}. "
                f"Correct it, or also map {near!r} to itself."
            )
    return found, paths


def speller(labels: Sequence[Label]) -> Callable[[Any], Any]:
    """A function from a file's text to the one label that it spells. Any other text stays as it is."""
    exact, meant = {str(label): label for label in labels}, dict[object, list[Label]]()
    for label in labels:
        meant.setdefault(meaning(label), []).append(label)

    @cache
    def spell(text: Any) -> Any:
        matches = meant.get(meaning(text), [])
        return exact.get(text, matches[0] if len(matches) == 1 else text)

    return spell


def _read_pairs(data: IntoData, labels: Sequence[Label]) -> tuple[list[tuple[Any, Any]], tuple[Path, ...]]:
    header, pairs, paths = read_two_columns(data, "A mapping takes", seconds=_TARGETS)
    pairs = [pair for pair in pairs if pair[0] is not None]
    if not is_file(data):
        return pairs, ()
    spell, classes = speller(labels), {meaning(label) for label in (*labels, *(parent for _, parent in pairs))}
    if header and meaning(header[0]) in classes:  # there is no header
        pairs.append((header[0], None if UNNAMED.fullmatch(header[1]) else header[1]))
    vocabulary = Vocabulary({"the mapping": [text for pair in pairs for text in pair if text is not None]}, "merge")
    known = set(labels)

    def label(text: str | None) -> Any:
        return None if text is None else found if (found := spell(text)) in known else vocabulary.label(text)

    return [(label(child), label(parent)) for child, parent in pairs], paths
