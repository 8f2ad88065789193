"""The counts of some tables by the raw text of their cells, before any text is read as a label."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import chain
from typing import Any

from offdiag.arrays import sum_by
from offdiag.counting.tally import Tally
from offdiag.errors import InputError
from offdiag.sources.files.missing_words import MissingWords, refuse_unsaved
from offdiag.sources.files.query import NULL, Query
from offdiag.sources.files.relation import Relation
from offdiag.sources.files.time_zones import on_clocks_of, one_zone
from offdiag.sources.shapes import MOST_CLASSES, too_many_classes
from offdiag.sources.source import Largest, Verbatim
from offdiag.sources.spellings import tidy

_NEGATIVE_ZERO = re.compile(r"-0(?:[.,]0+)?(?:[eE][+-]0+)?")


class TextCounts:
    def __init__(
        self,
        tables: Sequence[Relation],
        keys: Mapping[str, str | Largest | Verbatim],
        classes: Collection[str],
        weights: str | None,
        na: MissingWords,
    ) -> None:
        self.queries = [Query(table, keys, weights, na) for table in tables]
        tallies = [query.tally() for query in self.queries]
        for table, tally in zip(tables, tallies, strict=True):
            # Spark writes an empty part for a partition without rows. An empty text file may have been cut off.
            if not len(tally) and (table.file.kind != "parquet" or not any(map(len, tallies))):
                raise InputError(f"{table.name} has a header, but no rows.")
        self.queries = [query for query, tally in zip(self.queries, tallies, strict=True) if len(tally)]
        tallies = list(filter(len, tallies))
        self.tally = tallies[0] if len(tallies) == 1 else Tally.merge(tallies)
        self.notes = [note for query in self.queries for note in query.notes]
        self.names = self.queries[0].names
        self.classes = [role for role in classes if role in self.names]
        for role in self.classes:
            if (found := len(self.tally.keys[role].levels)) > MOST_CLASSES:
                raise too_many_classes(f"Column {keys[role]!r}", found)
        cleaned = {role: list(map(_cleaned, self.tally.keys[role].levels.tolist())) for role in self.names}
        for role, name in self.names.items():
            if zone := one_zone([query.column_type(name).zones for query in self.queries], name):
                cleaned[role] = on_clocks_of(zone, cleaned[role])
        if any(file.file.kind == "workbook" for table in tables for file, _ in table.files_of([])):
            refuse_unsaved(tables[0].name, chain.from_iterable(cleaned.values()))
        self.na = na.among(chain.from_iterable(cleaned.values()))
        self.texts = {
            role: [
                text if text == kept else None if text == NULL or text in self.na else text for text in cleaned[role]
            ]
            for role, kept in ((role, "" if isinstance(keys[role], Verbatim) else None) for role in self.names)
        }
        """For each named column, the tidied text of each level, or None if it means a missing value."""

    def locate(self, role: str, levels: Any) -> str:
        """Where a key first holds one of the levels that an index or a mask picks."""
        texts = self.tally.keys[role].levels[levels].tolist()
        return next(filter(None, (query.first(role, texts) for query in self.queries)), "an unknown row")

    def rows_of_levels(self, role: str, rows: Any = None) -> list[Any]:
        key = self.tally.keys[role]
        return list(sum_by(key.codes, self.tally.items if rows is None else rows, len(key.levels)).tolist())

    def by_frequency(self, role: str) -> list[str]:
        counted = zip(self.rows_of_levels(role), self.texts[role], strict=True)
        return list(dict.fromkeys(text for _, text in sorted((-n, text) for n, text in counted if text is not None)))


def _cleaned(text: str) -> str:
    """Old Windows programs end a file with Ctrl-Z, and floats have two zeros."""
    text = tidy(text.removesuffix("\x1a"))
    return text[1:] if text.startswith("-0") and _NEGATIVE_ZERO.fullmatch(text) else text
