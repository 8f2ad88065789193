"""Files as a source: counted as raw text, and only then are the few distinct texts read as labels."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.tally import Key, encode
from offdiag.errors import InputError, plural
from offdiag.inputs.amounts import checked_counts
from offdiag.inputs.bins import Binned
from offdiag.inputs.files import suspects
from offdiag.inputs.files.delimited import DelimitedTable
from offdiag.inputs.files.joined import JoinedTable
from offdiag.inputs.files.json_tables import JsonTable
from offdiag.inputs.files.missing_words import MissingWords, refuse_faulty_cells
from offdiag.inputs.files.raw import RawCounts
from offdiag.inputs.files.staging import Staged, Staging
from offdiag.inputs.files.table import ParquetTable, Table
from offdiag.inputs.numbers import parse_counts
from offdiag.inputs.shapes import UNNAMED
from offdiag.inputs.source import Counted, Largest, Loaded, Origin, Verbatim
from offdiag.inputs.spellings import Spellings, Vocabulary, find_spelled, read_groups, read_ids, tidy
from offdiag.inputs.suspects import spans_rows

_COUNTS = "counts"


class FileSource:
    def __init__(
        self,
        staging: Staging,
        wanted: Sequence[str],
        id: str | None,
        na: Collection[str] | None,
        spellings: Spellings | None,
    ) -> None:
        wanted = [*wanted, *([id] if id else [])]
        self._tables = [_table(staging, file, wanted) for file in staging.files]
        self._delimited = any(isinstance(table, DelimitedTable) for table in self._tables)
        self.parts: Mapping[str, Sequence[str]] = {}
        if id is not None and len(self._tables) > 1:
            joined = JoinedTable(self._tables, id)
            self._tables, self.parts = [joined], joined.parts
        self._na = MissingWords(na)
        self.spellings, self.format = spellings, staging.files[0].kind
        self.columns, self.title = self._tables[0].columns, self._tables[0].title
        self.decimal_comma = all(table.decimal_comma for table in self._tables)
        more = f" and {plural(len(self._tables) - 1, 'more file')}" if len(self._tables) > 1 else ""
        self.origin = Origin(self._tables[0].name + more, paths=staging.paths, keeps_spellings=spellings == "keep")

    def records(self, most: int | None, *, whole: bool = False, used: Collection[str] = ()) -> list[list[Any]]:
        if whole and (len(self._tables) > 1 or self.parts):
            raise InputError("A matrix, or a table of TP, FP, FN and TN, is read from one file at a time.")
        records = self._tables[0].records(most)
        if not records:
            raise InputError(f"{self._tables[0].name} has a header, but no rows.")
        tidied = [[(cell and tidy(cell)) or None for cell in record] for record in records]
        if whole:
            places = [place for place, name in enumerate(self.columns) if not used or name in used]
            texts = {self.columns[p] for p in places} | {record[p] for record in tidied for p in places}
            refuse_faulty_cells(self._tables[0].name, sorted(filter(None, texts)))
            if self.format == "delimited" and (spanning := next(filter(spans_rows, texts), None)):
                raise suspects.swallowed(self._tables[0].name, repr(spanning[:40]))
        return tidied

    def count(
        self,
        keys: Mapping[str, Any],
        classes: Collection[str] = (),
        weights: str | None = None,
        counts: str | None = None,
    ) -> Counted:
        return self._read(keys, classes, weights, counts)[0]

    def load(
        self, keys: Mapping[str, Any], numbers: Mapping[str, Any], weights: str | None = None, counts: str | None = None
    ) -> Loaded:
        counted, raw, meanings = self._read(keys, ["actual"], weights, counts)
        texts = {role: key.levels.tolist() for role, key in raw.tally.keys.items()}
        names = {role: column.scores if isinstance(column, Binned) else column for role, column in numbers.items()}
        wanted = [*names.values(), *([weights] if weights else [])]
        parts = [query.load(texts, wanted) for query in raw.queries]
        columns = iter(
            [np.concatenate(pieces) if len(pieces) > 1 else pieces[0] for pieces in zip(*parts, strict=True)]
        )
        per_row = {role: meanings[role].take(next(columns)) for role in texts}
        read = {role: next(columns) for role in numbers}
        read |= {role: column.of(read[role]) for role, column in numbers.items() if isinstance(column, Binned)}
        times = per_row.pop(_COUNTS, None)

        def locate_nan(role: str) -> str:
            return next(filter(None, (query.first_nan(names[role]) for query in raw.queries)), "an unknown row")

        return Loaded(counted, per_row, read, next(columns, None), None if times is None else times.codes, locate_nan)

    def _read(
        self, keys: Mapping[str, Any], classes: Collection[str], weights: str | None, counts: str | None
    ) -> tuple[Counted, RawCounts, dict[str, Key]]:
        """The counts; the same by raw text; and for each key what each of its raw texts means."""
        named = sum(not UNNAMED.fullmatch(name) for name in self.columns)
        if isinstance(keys.get("actual"), Verbatim) and named == 2:
            for table in self._tables:
                table.has_empty_rows = False  # two blank cells are an item without labels
        raw = RawCounts(self._tables, dict(keys) | ({_COUNTS: counts} if counts else {}), classes, weights, self._na)
        self._refuse_suspects(raw)
        tally, meanings = raw.tally, {}
        if counts:
            meanings[_COUNTS] = Key(self._counts(raw))
            tally = tally.repeated(meanings[_COUNTS].codes[tally.keys[_COUNTS].codes])
        vocabulary = Vocabulary({raw.names[role]: raw.by_frequency(role) for role in raw.classes}, self.spellings)
        coded = {role: encode(self._values(raw, role, key, vocabulary)) for role, key in keys.items()}
        tally = tally.merge_equal(
            {role: Key(key.codes[raw.tally.keys[role].codes], key.levels) for role, key in coded.items()}
        )

        def locate(role: str, wanted: Collection[Any]) -> str:
            return raw.locate(role, coded[role].among(wanted))

        def interpret(role: str, typed: Any) -> Any:
            if isinstance(typed, str) and tidy(typed) in raw.na:
                return None
            return vocabulary.label(typed) if role in classes else _id_of(typed, coded[role].levels)

        origin = replace(self.origin, notes=tuple(raw.notes))
        return Counted(tally, locate, {}, interpret, origin, self.format == "delimited"), raw, coded | meanings

    def _refuse_suspects(self, raw: RawCounts) -> None:
        suspects.refuse_repeated_header(raw)
        if self._delimited:
            suspects.refuse_zero_bytes(raw)
        if self._delimited and self.format != "workbook":
            suspects.refuse_swallowed_rows(raw)

    def _values(self, raw: RawCounts, role: str, key: Any, vocabulary: Vocabulary) -> list[Any]:
        """What each of a key's raw texts means."""
        if isinstance(key, Largest):
            candidates = list(key.scores)
            return [vocabulary.label(candidates[int(place)]) for place in raw.tally.keys[role].levels]
        if isinstance(key, Verbatim):
            return raw.texts[role]
        if role in raw.classes:
            return [None if text is None else vocabulary.label(text) for text in raw.texts[role]]
        return (read_groups if role.startswith("by:") else read_ids)(key, raw.texts[role], self.spellings)

    def _counts(self, raw: RawCounts) -> Array:
        """The number that each raw text of the count column stands for."""
        codes = raw.tally.keys[_COUNTS].codes
        numbers = parse_counts(
            raw.texts[_COUNTS], lambda level: raw.locate(_COUNTS, [level]), decimal_comma=self.decimal_comma
        )
        subject = f"Column {raw.names[_COUNTS]!r}"
        checked_counts(numbers[codes], subject, lambda cell: raw.locate(_COUNTS, [codes[cell]]))
        return numbers


def _table(staging: Staging, file: Staged, wanted: Sequence[str]) -> Table:
    if file.kind == "parquet":
        return ParquetTable(staging, file)
    return JsonTable(staging, file) if file.kind == "json" else DelimitedTable(staging, file, wanted)


def _id_of(typed: Any, levels: Any) -> Any:
    """The id that an option names. Ids differ in case, so only a number may be spelled another way."""
    text = tidy(str(typed))
    (number,) = read_ids("", [text], None)
    if isinstance(number, str):
        return text
    start = str(number)
    return find_spelled(
        text,
        [level for level in levels.tolist() if level == number or (isinstance(level, str) and level.startswith(start))],
    )
