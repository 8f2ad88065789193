"""Saved counts, read back and added up."""

import os
from collections.abc import Iterable
from typing import Any, cast

from offdiag.accumulator import Accumulator
from offdiag.errors import InputError
from offdiag.results.result import Groups, Result
from offdiag.sources.files.file import File, IntoPath
from offdiag.sources.source import Origin
from offdiag.sources.spellings import Spellings, check_spellings
from offdiag.writing import Stamp, state_of


def load(path: IntoPath | File) -> Any:
    """What `save` wrote, as the type that it was. A file that is damaged, or from a newer offdiag, is an error."""
    first, *others = _read(path)
    if others:
        raise InputError("load reads one file. To add up several, use od.merge.")
    return first._as_saved()


def merge(
    shards: Iterable[Result[Any] | Groups[Any] | IntoPath | File] | Result[Any] | IntoPath | File,
    *,
    spellings: Spellings | None = None,
) -> Any:
    """Add up results, or files of saved counts, by label.

    It is stricter than `+`: it also refuses shards that differ in their weighting, their grouping, their
    threshold or the order of their labels, and a file that is named twice. `spellings` is as for `compute`.
    """
    check_spellings(spellings)
    is_one = isinstance(shards, Result | Groups | File | str | os.PathLike)
    listed: list[Any] = [shards] if is_one else list(cast(Iterable[Any], shards))
    results = [
        shard._whole if isinstance(shard, Groups) else shard for shard in listed if isinstance(shard, Result | Groups)
    ]
    files = [shard for shard in listed if isinstance(shard, File)]
    if paths := [shard for shard in listed if not isinstance(shard, Result | Groups | File)]:
        if any(isinstance(path, Accumulator) for path in paths):
            raise InputError("merge takes counts or files. Add accumulators with sum(...), then call compute().")
        files.append(File(paths))  # as one, which refuses a file that is named twice
    parts = results + [part for file in files for part in _read(file)]
    if not parts:
        raise InputError("There is nothing to merge.")
    return (parts[0] if len(parts) == 1 else parts[0]._total(parts, strictly=True, spellings=spellings))._as_saved()


def command_for(result: Result[Any] | Groups[Any]) -> str:
    """The command that reads such counts when they are saved."""
    return (result._whole if isinstance(result, Groups) else result)._kind.command


def _read(given: IntoPath | File) -> list[Result[Any]]:
    from offdiag.kinds.registered import KINDS
    from offdiag.storage import document

    found = []
    with given if isinstance(given, File) else File(given) as file:
        for (name, path, inputs), local in zip(file._staged(), file._local_paths(), strict=True):
            totals = (Stamp(local.absolute(), "", state_of(local)),) if local else ()
            origin = Origin(name, paths=inputs, totals=totals)
            found.append(document.read(path, origin, lambda kind, counted: KINDS[kind]._loaded(counted)))
    return found
