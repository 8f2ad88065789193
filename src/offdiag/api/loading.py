"""Saved counts, read back and added up."""

import os
from collections.abc import Iterable
from typing import Any

from offdiag.api.accumulator import Accumulator
from offdiag.api.class_scores import ClassScores
from offdiag.api.comparison import Comparison
from offdiag.api.confusion import ConfusionMatrix, Hierarchy
from offdiag.api.contingency import ContingencyTable, PairConfusionMatrix
from offdiag.api.counts import Addable, Saved
from offdiag.api.groups import Groups
from offdiag.api.multilabel import MultilabelConfusion
from offdiag.api.ranking import Ranking
from offdiag.api.score_comparison import ScoreComparison
from offdiag.api.sweep import ThresholdSweep
from offdiag.errors import InputError
from offdiag.inference.merging import apart, merged, refuse_unlike, the_same
from offdiag.inputs.files.file import File, IntoPath
from offdiag.inputs.source import Origin
from offdiag.writing import Stamp, state_of

_TYPES: tuple[type[Saved], ...] = (
    *(ConfusionMatrix, Hierarchy, Comparison, ContingencyTable, PairConfusionMatrix, Ranking),
    *(ThresholdSweep, ClassScores, ScoreComparison, MultilabelConfusion),
)


def load(path: IntoPath | File) -> Any:
    """What `save` wrote, as the type that it was. A file that is damaged, or from a newer offdiag, is an error."""
    first, *others = _read(path)
    if others:
        raise InputError("load reads one file. To add up several, use od.merge.")
    return first


def merge(shards: Iterable[Any] | File) -> Any:
    """Add up counts, or files of saved counts, by label.

    It is stricter than `+`: it also refuses shards that differ in their weighting, their grouping, their
    threshold or the order of their labels, and a file that is named twice.
    """
    is_one = isinstance(shards, Saved | File | str | os.PathLike)
    listed: list[Any] = [shards] if is_one else list(shards)  # type: ignore[arg-type]
    files = [shard for shard in listed if isinstance(shard, File)]
    if paths := [shard for shard in listed if not isinstance(shard, Saved | File)]:
        if any(isinstance(path, Accumulator) for path in paths):
            raise InputError("merge takes counts or files. Add accumulators with sum(...), then call compute().")
        files.append(File(paths))  # as one, which refuses a file that is named twice
    parts = [shard for shard in listed if isinstance(shard, Saved)] + [part for file in files for part in _read(file)]
    if not parts:
        raise InputError("There is nothing to merge.")
    if len(parts) == 1:
        return parts[0]
    name = the_same((type(part).__name__ for part in parts), "their type")
    if not isinstance(parts[0], Addable):
        hint = "; save each shard's ContingencyTable instead" if isinstance(parts[0], PairConfusionMatrix) else ""
        raise apart(f"the numbers of a {name} cannot be added{hint}")
    subjects = [part._saved()._subject for part in parts]
    refuse_unlike(subjects)
    return parts[0]._of(merged(subjects))


def _read(given: IntoPath | File) -> list[Any]:
    from offdiag.storage import document

    found: list[Any] = []
    with given if isinstance(given, File) else File(given) as file:
        for (name, path, inputs), given_path in zip(file._staged(), file._local_paths(), strict=True):
            totals = (Stamp(given_path.absolute(), "", state_of(given_path)),) if given_path else ()
            kind, subject = document.read(path, Origin(name, paths=inputs, totals=totals))
            if kind == Groups._KIND:
                found.append(Groups(subject, ConfusionMatrix._of, comparable=False))
            else:
                found.append(next(type for type in _TYPES if kind == type._KIND)._of(subject))
    return found
