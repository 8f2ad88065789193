"""Files as a source: counted as raw text, and only then are the few distinct texts read as labels."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.keys import Key, encode
from offdiag.counting.precision import rounded
from offdiag.counting.tally import Tally
from offdiag.counting.values import Scores
from offdiag.errors import InputError, plural
from offdiag.sources.amounts import checked_counts
from offdiag.sources.files import suspects
from offdiag.sources.files.arrangement import implied_sides, side_by_side
from offdiag.sources.files.delimited import DelimitedRelation
from offdiag.sources.files.json_tables import JsonRelation
from offdiag.sources.files.missing_words import MissingWords, refuse_faulty_cells
from offdiag.sources.files.parquet import ParquetRelation
from offdiag.sources.files.query import Query
from offdiag.sources.files.raw import TextCounts
from offdiag.sources.files.relation import Relation
from offdiag.sources.files.staging import Staged, Staging
from offdiag.sources.numbers import parse_counts
from offdiag.sources.shapes import UNNAMED, spans_rows
from offdiag.sources.source import EachRow, Largest, Numbers, Origin, RawCounts, Source, Verbatim, with_scores
from offdiag.sources.spellings import Spellings, Vocabulary, find_spelled, one_spelling, read_ids, tidy

if TYPE_CHECKING:
    import pyarrow

_COUNTS = "counts"


class FileSource(Source):
    def __init__(
        self,
        staging: Staging,
        wanted: Sequence[str],
        ids: Sequence[str],
        header: bool | None,
        na: Collection[str] | None,
        spellings: Spellings | None,
    ) -> None:
        self._tables = [_table(staging, file, [*wanted, *ids], header) for file in staging.files]
        self._delimited = any(isinstance(table, DelimitedRelation) for table in self._tables)
        if header is not None and not self._delimited:
            raise InputError("--header and --no-header (header= of od.File) are for CSV, text and workbooks.")
        if joined := side_by_side(self._tables, ids, wanted, header):
            self._tables, self.parts = [joined], joined.parts
        self.implied = implied_sides(self._tables[0]) if len(self._tables) == 1 else []
        self._na = MissingWords(na)
        self.format = staging.files[0].kind
        self.columns, self.title = self._tables[0].columns, self._tables[0].title
        self.decimal_comma = all(table.decimal_comma for table in self._tables)
        more = f" and {plural(len(self._tables) - 1, 'more file')}" if len(self._tables) > 1 else ""
        self.origin = Origin(self._tables[0].name + more, paths=staging.paths, spellings=spellings, from_text=True)

    def records(self, most: int | None, *, whole: bool = False, used: Collection[str] = ()) -> list[list[Any]]:
        if whole and (len(self._tables) > 1 or self.parts):
            raise InputError("A matrix, or a table of TP, FP, FN and TN, is read from one file at a time.")
        records = next(
            filter(None, (table.records(most) for table in self._tables if table.columns == self.columns)), []
        )
        if not records:
            raise InputError(f"{self._tables[0].name} has a header, but no rows.")
        tidied = [[(cell and tidy(cell)) or None for cell in record] for record in records]
        if whole:
            places = [place for place, name in enumerate(self.columns) if not used or name in used]
            texts = {self.columns[p] for p in places} | {record[p] for record in tidied for p in places}

            def locate(text: str) -> str:
                lines: list[Sequence[str | None]] = [self.columns, *tidied]
                line = next(record for record in lines if text in record)
                return f"column {self.columns[line.index(text)]!r} of the row that starts with {line[0]!r}"

            refuse_faulty_cells(self._tables[0].name, sorted(filter(None, texts)), locate)
            if self.format == "delimited" and (spanning := next(filter(spans_rows, texts), None)):
                raise suspects.swallowed(self._tables[0].name, repr(spanning[:40]))
        return tidied

    def count(
        self, columns: Mapping[str, Any], classes: Collection[str] = (), weights: Any = None, counts: Any = None
    ) -> RawCounts:
        numbers = {role: column for role, column in columns.items() if isinstance(column, Numbers)}
        places = [role for role, column in columns.items() if isinstance(column, EachRow)]
        keys = {role: column for role, column in columns.items() if role not in (*numbers, *places)}
        counted, raw, meanings = self._read(keys, classes, weights, counts)
        if not (numbers or places):
            return counted

        def locate(role: str, wanted: Collection[Any]) -> str:
            if role not in numbers:
                return counted.locate(role, wanted)
            places = (query.first_nan(numbers[role].column) for query in raw.queries)
            return next(filter(None, places), "an unknown row")

        tallies = [_with_scores(query, raw, meanings, numbers, weights, places) for query in raw.queries]
        tally = tallies[0] if len(tallies) == 1 else Tally.merge(tallies)
        if places:
            tally = tally.with_values({**tally.values, **dict.fromkeys(places, Scores(np.arange(len(tally))))})
        return replace(counted, tally=tally, locate=locate)

    def hold_order(self) -> None:
        """Make every reading give the rows in one order, which a join does not."""
        for table in self._tables if self.parts else ():
            table.check_ids()
            table.run("CREATE OR REPLACE TEMP TABLE joined AS FROM {table}")
            table.relation = "joined"

    def rows(self, places: Array, *, typed: bool) -> Iterator["pyarrow.RecordBatch"]:
        from offdiag.sources.files.rows import rows_at

        return rows_at(self._tables, places, typed=typed)

    def _read(
        self, keys: Mapping[str, Any], classes: Collection[str], weights: str | None, counts: str | None
    ) -> tuple[RawCounts, TextCounts, dict[str, Key]]:
        """The counts; the same by raw text; and for each key what each of its raw texts means."""
        named = sum(not UNNAMED.fullmatch(name) for name in self.columns)
        if isinstance(keys.get("actual"), Verbatim) and named == 2:
            for table in self._tables:
                table.has_empty_rows = False  # two blank cells are an item without labels
        raw = TextCounts(self._tables, dict(keys) | ({_COUNTS: counts} if counts else {}), classes, weights, self._na)
        self._refuse_suspects(raw)
        tally, meanings = raw.tally, {}
        if counts:
            meanings[_COUNTS] = Key(self._counts(raw))
            tally = tally.repeated(meanings[_COUNTS].codes[tally.keys[_COUNTS].codes])
        vocabulary = Vocabulary(
            {raw.names[role]: raw.by_frequency(role) for role in raw.classes}, self.origin.spellings
        )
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
        categories = {
            role: replace(found, values=tuple(interpret(role, text) for text in found.values if tidy(text)))
            for role in raw.classes
            if (found := raw.queries[0].categories(raw.names[role]))
        }
        return (
            RawCounts(tally, locate, categories, interpret, origin, self.format == "delimited"),
            raw,
            coded | meanings,
        )

    def _refuse_suspects(self, raw: TextCounts) -> None:
        suspects.refuse_repeated_header(raw)
        if self._delimited:
            suspects.refuse_zero_bytes(raw)
        if self._delimited and self.format != "workbook":
            suspects.refuse_swallowed_rows(raw)

    def _values(self, raw: TextCounts, role: str, key: Any, vocabulary: Vocabulary) -> list[Any]:
        """What each of a key's raw texts means."""
        if isinstance(key, Largest):
            candidates = list(key.scores)
            return [
                vocabulary.label(candidates[int(place)]) if place else None for place in raw.tally.keys[role].levels
            ]
        if isinstance(key, Verbatim):
            return raw.texts[role]
        if role in raw.classes:
            return [None if text is None else vocabulary.label(text) for text in raw.texts[role]]
        texts = raw.texts[role]
        if self.origin.spellings == "merge":
            texts = list(map(one_spelling(raw.by_frequency(role)), texts))
        return read_ids(key, texts, self.origin.spellings)

    def _counts(self, raw: TextCounts) -> Array:
        """The number that each raw text of the count column stands for."""
        codes = raw.tally.keys[_COUNTS].codes
        numbers = parse_counts(
            raw.texts[_COUNTS], lambda level: raw.locate(_COUNTS, [level]), decimal_comma=self.decimal_comma
        )
        subject = f"Column {raw.names[_COUNTS]!r}"
        checked_counts(numbers[codes], subject, lambda cell: raw.locate(_COUNTS, [codes[cell]]))
        return numbers


def _with_scores(
    query: Query,
    raw: TextCounts,
    meanings: Mapping[str, Key],
    numbers: Mapping[str, Numbers],
    weights: str | None,
    places: Sequence[str],
) -> Tally:
    """Read a file a second time, row by row, now that the texts of its keys are known."""
    texts = {role: key.levels.tolist() for role, key in raw.tally.keys.items()}
    columns = iter(query.load(texts, [*(each.column for each in numbers.values()), *([weights] if weights else [])]))
    keys, values = {role: meanings[role].take(next(columns)) for role in texts}, {}
    times = keys.pop(_COUNTS).codes if _COUNTS in keys else None
    for role, each in numbers.items():
        precision = query.column_type(each.column).precision
        scores = rounded(next(columns), precision)
        if each.bins:
            keys[role] = each.bins.of_scores(scores, precision)
        else:
            values[role] = Scores(scores, precision)
    size = len(next(iter(keys.values())).codes) if keys else len(scores)
    if values or places:
        values |= dict.fromkeys(places, Scores(np.arange(size)))
        rows = Tally.of_rows(size, keys, values, times, next(columns, None))
        return with_scores(rows, dict.fromkeys(numbers, "float64"))
    return with_scores(Tally.count(keys, times, next(columns, None)), dict.fromkeys(numbers, "float64"))


def _table(staging: Staging, file: Staged, wanted: Sequence[str], header: bool | None) -> Relation:
    if file.kind == "parquet":
        return ParquetRelation(staging, file)
    return (
        JsonRelation(staging, file, wanted) if file.kind == "json" else DelimitedRelation(staging, file, wanted, header)
    )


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
