"""One side's sentences, each a list of tags, of tag ids or of spans."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from numbers import Integral, Real
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.keys import Key
from offdiag.counting.regions import Regions
from offdiag.errors import InputError
from offdiag.kinds.spans.tags import is_tag
from offdiag.sources.columns import is_missing, read_column
from offdiag.sources.tensors import tensor_library, to_host

MOST_SPANS = 5_000
_LABEL_KEYS = ("label", "type", "entity_group", "entity_type", "tag", "labels", "label_", "entity")


@dataclass(frozen=True, eq=False)
class Sentences:
    values: Any
    """The tags or spans of all the sentences, one after the other."""
    lengths: Array
    where: Callable[[int, int | None], str]
    """A sentence, or a place in one, in words."""
    absent: Sequence[int] = ()
    """The sentences that are missing, and stand here as empty ones."""

    @classmethod
    def of(cls, given: Any, role: str, where: Callable[[int, int | None], str] | None = None) -> "Sentences":
        def in_memory(sentence: int, place: int | None) -> str:
            return f"{role}[{sentence}]" + ("" if place is None else f"[{place}]")

        where = where or in_memory
        given = to_host(given) if tensor_library(given) else given.to_pylist() if hasattr(given, "to_pylist") else given
        if isinstance(given, np.ndarray) and given.dtype != object:
            if given.ndim not in (1, 2):
                raise InputError(
                    f"{role} has the shape {given.shape}, and needs a row for each sentence. Pass the argmax of logits."
                )
            table = np.atleast_2d(given)
            return cls(table.ravel(), np.full(len(table), table.shape[1]), where)
        if isinstance(given, str | Mapping) or not isinstance(given, Iterable):
            raise InputError(
                f"{role} must hold a list of tags or of spans for each sentence, not {type(given).__name__}."
            )
        rows = given if isinstance(given, list) else list(given)
        if rows and (is_tag(rows[0]) or isinstance(rows[0], int)):
            rows = [rows]  # one sentence
        absent = []
        if not set(map(type, rows)) <= {list, tuple}:
            absent = [place for place, row in enumerate(rows) if _is_absent(row)]
            rows = [[] if _is_absent(row) else _listed(row, where(place, None)) for place, row in enumerate(rows)]
        values: list[Any] = []
        for row in rows:
            values += row
        return cls(values, np.fromiter(map(len, rows), np.int64, len(rows)), where, absent)

    def without(self, sentences: Collection[int]) -> "Sentences":
        """With some sentences emptied."""
        if not sentences:
            return self
        kept = ~np.isin(np.arange(len(self.lengths)), list(sentences))
        return replace(self, values=list(compress(self.values, kept[self.owners])), lengths=self.lengths * kept)

    @property
    def are_spans(self) -> bool:
        return (
            not len(self.values)
            or (isinstance(self.values[0], Sized | Mapping) and not isinstance(self.values[0], str))
            or hasattr(self.values[0], "start")
        )

    @cached_property
    def owners(self) -> Array:
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    def at(self, position: int) -> str:
        sentence = int(self.owners[position])
        return self.where(sentence, position - int(self.lengths[:sentence].sum()))

    def tags(self, names: Mapping[Any, Any]) -> Key:
        """With each id as the tag that `names` gives it."""
        key = read_column(self.values, "The tags").key
        key = key.trimmed() if key.levels is None or not isinstance(self.values, list) else key
        return key.mapped(lambda tag: names.get(tag, tag)) if names else key

    def spans(self) -> Regions:
        parts = [self._span(span, position) for position, span in enumerate(self.values)]
        if self.lengths.max(initial=0) > MOST_SPANS:
            place = self.where(int(self.lengths.argmax()), None)
            raise InputError(f"There are {self.lengths.max():,} spans at {place}; the limit is {MOST_SPANS:,}.")
        starts, ends = np.array([part[:2] for part in parts], float).reshape(-1, 2).T.copy()
        labels = read_column([part[2] for part in parts], "The spans' labels").key.compact()
        return Regions(len(self.lengths), self.owners, labels, {"start": starts, "end": ends, "marks": starts * 0})

    def _span(self, span: Any, position: int) -> tuple[Any, ...]:
        parts: Sequence[Any] = ()
        if isinstance(span, Mapping):
            fields = span.get("value", span) if isinstance(span.get("value"), Mapping) else span  # Label Studio's
            label = next((fields[key] for key in _LABEL_KEYS if key in fields), None)
            start, end = (fields.get(key, fields.get(f"{key}_offset")) for key in ("start", "end"))
            parts = start, end, label[0] if isinstance(label, list) and len(label) == 1 else label
        elif hasattr(span, "label_"):  # spaCy's
            parts = span.start_char, span.end_char, span.label_
        elif isinstance(span, Sequence | np.ndarray) and not isinstance(span, str):
            parts = list(span)
        are_whole = len(parts) == 3 and all(isinstance(end, Real) and end % 1 == 0 for end in parts[:2])
        if not (
            are_whole and 0 <= parts[0] < parts[1] < 2**31 and isinstance(parts[2], str | Integral) and parts[2] != ""
        ):
            raise InputError(
                f"{str(span)[:80]} at {self.at(position)} is no span. One is (start, end, label), "
                "whose end is the first place after it."
            )
        return tuple(parts)


def _is_absent(row: Any) -> bool:
    return not isinstance(row, Iterable) and is_missing(row)


def _listed(row: Any, place: str) -> Sequence[Any]:
    row = row.to_list() if hasattr(row, "to_list") else row.tolist() if hasattr(row, "tolist") else row
    if not isinstance(row, list | tuple | set):
        raise InputError(f"{str(row)[:40]!r} at {place} is no list of tags or of spans.")
    return list(row)
