"""The one GROUP BY that counts a table."""

from collections.abc import Callable, Mapping, Sequence
from typing import NoReturn

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.keys import Key, encode
from offdiag.counting.tally import Tally
from offdiag.errors import InputError, listing, plural
from offdiag.sources.amounts import SCORE_RULE, WEIGHT_RULE, bad_amounts, check_weight_scale
from offdiag.sources.columns import Categories
from offdiag.sources.files.missing_words import ERROR_CELL, MissingWords, refuse_unsaved
from offdiag.sources.files.relation import ColumnType, Relation
from offdiag.sources.files.stray_quotes import refuse_stray_quotes
from offdiag.sources.numbers import SPACES, Notation, notation_of
from offdiag.sources.roles import find_named
from offdiag.sources.source import Entry, Hours, Largest, Verbatim, is_side

_PADDING = "' \t\u00a0'"
_DOUBTS_SAMPLED = 2000

NULL = "\0"
"""The raw text of a null in a `Verbatim` column, where it is not the same as a blank."""


class Query:
    """Counts a table by the raw text of some columns. A `Largest` key holds the winning column's position."""

    def __init__(
        self, table: Relation, keys: Mapping[str, str | Largest | Verbatim], weights: str | None, na: MissingWords
    ) -> None:
        self._table, self._keys, self._weights, self._na = table, keys, weights, na
        self.names = {r: k if isinstance(k, str) else k.name for r, k in keys.items() if not isinstance(k, Largest)}
        self._scores = [name for key in keys.values() if isinstance(key, Largest) for name in key.scores.values()]
        self._notations: dict[str, Notation] = {}
        self.empty_rows = 0

    def tally(self) -> Tally:
        self._table.check_ids()
        if self._weights and self._table.decimal_comma:  # 1.500 would pass for a plain number
            self._learn_notation([self._weights])
        tally, faults = self._group("true")
        texts = (text for key in tally.keys.values() for text in key.levels.tolist())
        if any(text[:1] in " \t" and text.lstrip().startswith('"') for text in texts) and self._table.unpad():
            tally, faults = self._group("true")
        plain, rows = list(self.names), int(tally.items.sum())
        blank = [tally.keys[role].among(text for text in tally.keys[role].levels if not text.strip()) for role in plain]
        if faults or np.all(blank, axis=0).any():
            if faults:
                self._learn_notation([self._weights] if self._weights else [])
                self._learn_notation(self._scores)
            tally, faults = self._group(self._table.is_filled)
            tally = self._without_last_blanks(tally)
            self.empty_rows = rows - int(tally.items.sum())
        self._refuse_swallowed_rows(tally, rows)
        if faults:
            self._refuse_faults()
        if tally.weights is not None:
            check_weight_scale(float((tally.weights / tally.items).max(initial=0)), f"Column {self._weights!r}")
        return tally

    def _without_last_blanks(self, tally: Tally) -> Tally:
        """Among label lists, two blank cells are an item without labels; after the last one, they are only spacing."""
        if self._table.has_empty_rows or self._table.column_type(0).has_nulls:
            return tally
        spare = self._table.run("SELECT count(*) FROM {table}")[0][0] - self._table.last_filled_row()
        rows = tally.items.copy()
        blank = [key.among(text for text in key.levels if not text.strip()) for key in tally.keys.values()]
        for cell in np.flatnonzero(np.all(blank, axis=0)):
            taken = min(spare, rows[cell])
            rows[cell], spare = rows[cell] - taken, spare - taken
        return tally.with_amounts([rows]).take(rows > 0).compact()

    def _refuse_swallowed_rows(self, tally: Tally, rows: int) -> None:
        sides = {self._place(name): role for role, name in self.names.items() if is_side(role)}
        for table, places in self._table.files_of(list(sides)):
            if places and (spanning := table.spanning_rows(list(places.values()), rows)):
                refuse_stray_quotes(table, spanning, tally, [sides[place] for place in places])

    def load(self, texts: Mapping[str, Sequence[str]], numbers: Sequence[str]) -> list[Array]:
        """After `tally`: each row's position among each key's `texts`, then its `numbers`, NaN where missing."""
        database, kept = self._table.staging.database, self._table.is_filled if self.empty_rows else "true"
        codes = [
            f"enum_code({_text(self._key(self._keys[role]))}::{database.enum(found)})" for role, found in texts.items()
        ]

        def read() -> list[Array]:
            values = [f"coalesce({self._number(name)}, 'nan')" for name in numbers]
            selected = ", ".join(f"{column} AS r{place}" for place, column in enumerate([*codes, *values]))
            return self._table.run_columns(f"SELECT {selected} FROM {{table}} WHERE {kept}")

        columns = read()
        doubtful = [name for name, values in zip(numbers, columns[len(codes) :], strict=True) if np.isnan(values).any()]
        if not doubtful:
            return columns
        self._learn_notation([name for name in numbers if name != self._weights])
        self._refuse_unreadable(doubtful)
        return read()

    def _refuse_unreadable(self, names: Sequence[str]) -> None:
        """A score may be missing, but it may not be some other word."""
        database = self._table.staging.database
        for name in names:
            text = f"trim({_text(self._column(name))}, {_PADDING})"
            unreadable = (
                f"{self._parsed(name)} IS NULL AND NOT list_contains({database.bind(list(self._na.words))}, {text}) "
                f"AND NOT regexp_full_match({text}, {database.bind(ERROR_CELL)})"
            )
            ((count,),) = self._table.run(f"SELECT count(*) FROM {{table}} WHERE {unreadable}")
            if count:
                self._refuse_numbers(name, count, unreadable, SCORE_RULE)

    def column_type(self, name: str) -> ColumnType:
        return self._table.column_type(self._place(name))

    def categories(self, name: str) -> Categories | None:
        return self._table.categories(self._place(name))

    def first_nan(self, name: str) -> str | None:
        return self._table.first(f"isnan(coalesce({self._number(name)}, 'nan'))")

    def first(self, role: str, texts: Sequence[str]) -> str | None:
        """Where a key first holds one of some raw texts."""
        listed = self._table.staging.database.bind(list(texts))
        return self._table.first(f"list_contains({listed}, {_text(self._key(self._keys[role]))})")

    def _column(self, name: str) -> str:
        column = f"c{self._place(name)}"
        if isinstance(name, Hours) and not self.column_type(name).zones:  # a zone may be off by half an hour
            return rf"regexp_replace({column}::VARCHAR, {self._table.staging.database.bind(Hours.MINUTES)}, '\1\2:00')"
        if not isinstance(name, Entry):
            return column
        numbers = f"try_cast({column} AS DOUBLE[])"
        return f"(CASE WHEN len({numbers}) = {name.length} THEN {numbers}[{name.place + 1}] END)"

    def _place(self, name: str) -> int:
        columns, name = self._table.columns, name.column if isinstance(name, Entry) else name
        try:
            return columns.index(name if name in columns else find_named(name, columns, "actual"))
        except InputError:
            raise InputError(
                f"{self._table.name} has no column {name!r}. Its columns are {listing(columns, 30)}. "
                "To pair the rows of the files, name their id column with --id (id= in Python)."
            ) from None

    def _number(self, name: str) -> str:
        if not self._na.numbers:
            return self._parsed(name)
        missing = self._table.staging.database.bind(list(map(float, self._na.numbers)))
        return f"CASE WHEN NOT list_contains({missing}, {self._parsed(name)}) THEN {self._parsed(name)} END"

    def _parsed(self, name: str) -> str:
        column, notation = self._column(name), self._notations.get(name)
        if notation is None:
            return f"try_cast({column} AS DOUBLE)"
        bind, text = self._table.staging.database.bind, f"trim({column}::VARCHAR, {_PADDING})"
        plain = f"translate({text}, {bind(notation.decimal + notation.thousands + SPACES)}, '.')"
        infinite = f"CASE WHEN {text} ILIKE '%inf%' THEN {text} END"
        fits = f"regexp_full_match({text}, {bind(notation.pattern)})"
        return f"try_cast(CASE WHEN {fits} THEN {plain} ELSE {infinite} END AS DOUBLE)"

    def _key(self, key: str | Largest | Verbatim) -> str:
        if isinstance(key, Verbatim):
            column = self._column(key.name)
            return f"coalesce({column}::VARCHAR, chr(0))" if self.column_type(key.name).has_nulls else column
        if isinstance(key, str):
            return self._column(key)
        scores = f"[{', '.join(map(self._number, key.scores.values()))}]"
        complete = f"list_count({scores}) = {len(key.scores)} AND NOT isnan(list_max({scores}))"
        return f"CASE WHEN {complete} THEN list_position({scores}, list_max({scores})) - 1 END"

    def _group(self, condition: str) -> tuple[Tally, bool]:
        """The tally, and whether a weight or a score is not a usable number."""
        names = [f"k{place}" for place in range(len(self._keys))]
        selected = [f"{self._key(key)} AS {name}" for key, name in zip(self._keys.values(), names, strict=True)]
        sums = ["count(*) AS n"]
        if self._weights:
            selected.append(f"{self._number(self._weights)} AS w")
            sums += [
                f"fsum(CASE WHEN {_is_weight('w')} THEN least({term}, 1e200) ELSE 'nan'::DOUBLE END) AS s{i}"
                for i, term in enumerate(("w", "w * w"))
            ]
        rows = f"SELECT {', '.join(selected)} FROM {{table}} WHERE {condition}"
        texts = ", ".join(f"{_text(name)} AS t{name}" for name in names)
        found = self._table.run_columns(f"SELECT {texts}, {', '.join(sums)} FROM ({rows}) GROUP BY {', '.join(names)}")
        keys: dict[str, Key] = {role: encode(column.tolist()) for role, column in zip(self._keys, found, strict=False)}
        tally = Tally(keys, *found[len(keys) :])
        unscored = any("" in keys[role].levels for role, key in self._keys.items() if isinstance(key, Largest))
        return tally, unscored or bool(np.isnan(tally.mass).any())

    def _learn_notation(self, names: Sequence[str]) -> None:
        """Learn how numbers are written from those that are not plain, which is where commas and spaces show."""
        if all(name in self._notations for name in names):
            return
        cells = (
            f"SELECT unnest([{', '.join(f'{self._column(name)}::VARCHAR' for name in names)}]) AS cell FROM {{table}}"
        )
        marked = f"SELECT trim(cell, {_PADDING}) AS text FROM ({cells}) WHERE regexp_matches(cell, '[.,]')"
        # Those with three digits after the only mark could be read either way, and come last.
        doubtful = r"regexp_full_match(text, '[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}')"
        texts = self._table.run(
            f"SELECT text FROM ({marked}) ORDER BY {doubtful}, NOT contains(text, ','), text LIMIT {_DOUBTS_SAMPLED}"
        )

        def where(text: str) -> str:
            row = ", ".join(f"trim({self._column(name)}::VARCHAR, {_PADDING})" for name in names)
            return self._table.first(f"list_contains([{row}], {self._table.staging.database.bind(text)})") or ""

        found = (text for (text,) in texts)
        notation = notation_of(found, decimal_comma=self._table.decimal_comma, whole=False, where=where)
        self._notations |= dict.fromkeys(names, notation)

    def _refuse_faults(self) -> None:
        checks: list[tuple[str, Callable[[str], str], tuple[str, str]]]
        may_lack = any(isinstance(key, Largest) and key.may_lack for key in self._keys.values())
        self._refuse_unreadable(self._scores if may_lack else [])
        checks = [(name, "NOT isnan({})".format, SCORE_RULE) for name in self._scores if not may_lack]
        checks += [(self._weights, _is_weight, WEIGHT_RULE)] if self._weights else []
        if not checks:
            return
        conditions = [f"NOT coalesce({holds(self._number(name))}, false)" for name, holds, _ in checks]
        counted = ", ".join(f"count(*) FILTER ({condition})" for condition in conditions)
        (counts,) = self._table.run(f"SELECT {counted} FROM {{table}} WHERE {self._table.is_filled}")
        for (name, _, rule), condition, count in zip(checks, conditions, counts, strict=True):
            if count:
                self._refuse_numbers(name, count, condition, rule)

    def _refuse_numbers(self, name: str, count: int, condition: str, rule: tuple[str, str]) -> NoReturn:
        if self._table.file.kind == "workbook":
            texts = self._table.run(f"SELECT {self._column(name)}::VARCHAR FROM {{table}} WHERE {condition} LIMIT 100")
            refuse_unsaved(self._table.name, (text for (text,) in texts))
        raise bad_amounts(f"Column {name!r}", count, self._table.first(condition) or "", rule)

    @property
    def notes(self) -> list[str]:
        skipped = [f"Skipped {plural(self.empty_rows, 'empty row')} of {self._table.name}."] if self.empty_rows else []
        return [*self._table.notes, *skipped]


def _text(expression: str) -> str:
    return f"coalesce(({expression})::VARCHAR, '')"


def _is_weight(expression: str) -> str:
    return f"isfinite({expression}) AND {expression} >= 0"
