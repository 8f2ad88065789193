"""Whether the truth beside class scores is one class for each item, or a set of labels."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from offdiag.kinds.multilabel.parsing import is_bracketed
from offdiag.kinds.multilabel.reader import MultilabelReader
from offdiag.labels.classes import as_labels
from offdiag.labels.score_columns import Seen
from offdiag.options import AnyOptions
from offdiag.sources.memory import MemorySource
from offdiag.sources.opening import Chooser
from offdiag.typed import split_typed

_LOOKED_AT = 20


def holds_sets(chooser: Chooser, actual: Any, scores: Any) -> bool:
    """Tokens and pixels also come in rows, but then the scores have a further axis."""
    source = chooser.source
    if not isinstance(source, MemorySource):
        return any(_is_list(record[source.columns.index(actual)]) for record in source.records(_LOOKED_AT))
    column = source.column(actual)
    shape = tuple(getattr(column, "shape", ()))
    if len(shape) > 1:
        is_nested = len(shape) == 2 and shape[1] > 1
    else:
        may_nest = isinstance(column, Iterable) and getattr(getattr(column, "dtype", None), "kind", "O") in "OU"
        is_nested = may_nest and any(map(_is_list, islice(column, _LOOKED_AT)))
    return is_nested and _axes_of(scores) <= 2


def _is_list(cell: Any) -> bool:
    cell = cell.as_py() if hasattr(cell, "as_py") else cell
    if isinstance(cell, str):
        return (
            cell.startswith(("[", "{"))
            and is_bracketed(cell)
            and (cell[1:2] in "]}'\"" or "," in cell or cell[1:-1].isdigit())
        )
    return isinstance(cell, Iterable) and not isinstance(cell, bytes) and getattr(cell, "ndim", 1) > 0


def _axes_of(scores: Any) -> int:
    if isinstance(scores, Mapping):
        return 1 + _axes_of(next(iter(scores.values()), None))
    if isinstance(scores, list | tuple):
        return 1 + _axes_of(next(iter(scores), None))
    return len(getattr(scores, "shape", ()))


def seen_in_sets(chooser: Chooser, actual: Any, scores: Any, options: AnyOptions) -> tuple[Seen, AnyOptions]:
    """The labels that the scores must be for, and the options under which a bare array's columns are those."""
    reader = MultilabelReader({"delimiter": options.get("delimiter"), "spellings": options.get("spellings")})
    lists = reader.count(chooser, {"actual": actual}, None, None).tally.values["actual"]
    if reader.columns is None:
        return Seen(
            [label for label in lists.labels.compact().levels.tolist() if label not in as_labels(options.get("ignore"))]
        ), options
    if options.get("labels") is not None:
        return Seen(split_typed(as_labels(options["labels"]), lambda _: False)), options
    is_bare = list(reader.columns) == list(range(len(reader.columns)))
    names = list(
        getattr(scores, "column_names", getattr(scores, "columns", reader.columns)) if is_bare else reader.columns
    )
    return Seen(names), {**options, "labels": names}
