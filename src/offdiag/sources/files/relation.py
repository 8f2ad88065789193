"""A file as a SQL relation whose columns are c0, c1, ... whatever the file calls them."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from offdiag.arrays import Array
from offdiag.errors import InputError, listing
from offdiag.sources.columns import Categories
from offdiag.sources.files.database import UnreadableError
from offdiag.sources.files.staging import Staged, Staging
from offdiag.sources.roles import IF_HEADERLESS
from offdiag.sources.spellings import tidy

MOST_COLUMNS = 20_000

_Result = TypeVar("_Result")


class ColumnType(NamedTuple):
    """What a format says of a column beyond the text of its cells."""

    has_nulls: bool = True
    """Whether it tells a null from an empty text."""
    precision: str = "float64"
    zones: frozenset[str] = frozenset()
    """The time zone of its timestamps. The parts of a folder could have several."""


class SpanningRow(NamedTuple):
    """A row of several lines. `lines` has some fields of each line that is as wide as the header."""

    row: int
    line_count: int
    lines: list[list[str]]


class Relation:
    """Subclasses set `columns` and `relation`."""

    columns: list[str]
    relation: str
    decimal_comma = False
    unit = "row"
    has_empty_rows = False
    """Whether a row of empty cells is only spacing. In typed formats it is an item whose values are missing."""
    has_names = True
    """Whether the file names its columns."""
    title: Sequence[str] = ()
    """The cells of the row above the header."""

    def __init__(self, staging: Staging, file: Staged) -> None:
        self.staging, self.file, self.name = staging, file, file.name
        self.notes = list(file.notes)

    def name_columns(self, header: Sequence[str]) -> str:
        """Take the columns' names, and return the alias that renames them by position."""
        if len(header) > MOST_COLUMNS:
            raise InputError(f"{self.name} has {len(header):,} columns; the limit is {MOST_COLUMNS:,}.")
        self.columns = [tidy(name) or f"column {place}" for place, name in enumerate(header, 1)]
        if repeated := [name for name, uses in Counter(self.columns).items() if uses > 1]:
            advice = f" {IF_HEADERLESS}" if self.file.kind == "delimited" else ""
            raise InputError(
                f"The header of {self.name} names a column twice: {listing(repeated)}. Rename one.{advice}"
            )
        return f"t({', '.join(f'c{place}' for place in range(len(header)))})"

    @property
    def is_filled(self) -> str:
        """A condition that leaves out the rows in which every cell is empty."""
        return self.any_filled if self.has_empty_rows else "true"

    @property
    def any_filled(self) -> str:
        """The first character of the row nearly always tells, and joining all its cells takes longer than parsing."""
        joined = f"concat({', '.join(f'c{place}' for place in range(len(self.columns)))})"
        return f"(CASE WHEN c0::VARCHAR >= '!' THEN true ELSE trim({joined}, ' \t') <> '' END)"

    def last_filled_row(self) -> int:
        numbered = f"SELECT row_number() OVER () AS place, {self.any_filled} AS filled FROM {{table}}"
        return int(self.run(f"SELECT coalesce(max(place) FILTER (filled), 0) FROM ({numbered})")[0][0])

    def run(self, query: str) -> list[tuple[Any, ...]]:
        """The rows of a query in which `{table}` stands for this table."""
        return self.attempt(lambda: self.staging.database.rows(*self._prepared(query)))

    def run_columns(self, query: str) -> list[Array]:
        return self.attempt(lambda: self.staging.database.columns(*self._prepared(query)))

    def _prepared(self, query: str) -> tuple[str, str]:
        return query.replace("{table}", self.relation), f"Reading {self.name}"

    def attempt(self, read: Callable[[], _Result]) -> _Result:
        while True:
            try:
                return read()
            except UnreadableError as error:
                self.recover(str(error))

    def recover(self, cause: str) -> None:
        """Make the table readable, or raise the error that says why it is not."""
        cause = self.staging.without_copies(cause.replace(str(self.file.path.absolute()), self.name), self.name)
        raise InputError(f"Cannot read {self.name}: {cause.strip().rstrip('.')}. It may be damaged.") from None

    def column_type(self, place: int) -> ColumnType:
        return ColumnType()

    def categories(self, place: int) -> Categories | None:
        """The texts that a column declares as its classes."""
        return None

    def files_of(self, places: Sequence[int]) -> list[tuple["Relation", dict[int, int]]]:
        """The files behind this table, each with its own places of some columns."""
        return [(self, {place: place for place in places})]

    def spanning_rows(self, places: Sequence[int], rows: int) -> list[SpanningRow]:
        """Those of the counted `rows` that could be several, joined by two stray quotes."""
        return []

    def unpad(self) -> bool:
        """Take away the padding before quotes, and say whether the table has to be read again."""
        return False

    def check_ids(self) -> None:
        """Refuse a join whose rows do not pair up."""

    def records(self, most: int | None) -> list[Sequence[str | None]]:
        limit = "" if most is None else f"LIMIT {most}"
        return list(self.run(f"SELECT COLUMNS(*)::VARCHAR FROM {{table}} WHERE {self.is_filled} {limit}"))

    def first(self, condition: str) -> str | None:
        """Where the first row that meets a condition is."""
        numbered = "SELECT row_number() OVER () AS place, * FROM {table}"
        found = self.run(f"SELECT place FROM ({numbered}) WHERE ({condition}) AND {self.is_filled} LIMIT 1")
        return f"{self.place(found[0][0])} of {self.name}" if found else None

    def place(self, row: int) -> str:
        return f"{self.unit} {row}"
