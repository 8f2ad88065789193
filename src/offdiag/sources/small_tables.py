"""Small tables that are read whole: two columns of pairs, and the columns of a grid."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from offdiag.errors import InputError, listing
from offdiag.sources.opening import opened
from offdiag.sources.roles import squash
from offdiag.sources.shapes import UNNAMED, counts_up
from offdiag.sources.source import Source


class NamedColumn(NamedTuple):
    name: Any
    cells: list[Any]

    @property
    def is_unnamed(self) -> bool:
        return bool(UNNAMED.fullmatch(str(self.name)))

    @property
    def is_index(self) -> bool:
        """Whether it only numbers the rows, as pandas and R do under no name."""
        return self.is_unnamed and counts_up([str(cell) for cell in self.cells])


def whole_columns(source: Source, most_rows: int | None = None, used: Collection[str] = ()) -> list[NamedColumn]:
    """Every column but those that have neither a name nor a cell."""
    records = source.records(most_rows, whole=True, used=used)
    columns = (NamedColumn(name, cells) for name, *cells in zip(source.columns, *records, strict=True))
    return [column for column in columns if not column.is_unnamed or any(cell is not None for cell in column.cells)]


class TwoColumns(NamedTuple):
    header: tuple[str, str] | None
    """The two names, which may be the first pair of a table without a header."""
    pairs: list[tuple[Any, Any]]
    paths: tuple[Path, ...]


def read_two_columns(data: Any, what: str, firsts: Sequence[str] = (), seconds: Sequence[str] = ()) -> TwoColumns:
    """A frame or file of pairs. `firsts` and `seconds` are the usual names of its columns, the likeliest first."""
    with opened(data, *firsts[:1], *seconds[:1]) as chooser:
        source, paths = chooser.source, chooser.source.origin.paths
        names = [name for name in source.columns if len(source.columns) == 2 or not UNNAMED.fullmatch(name)]
        by_name = {squash(name): name for name in names}
        first = next((by_name[usual] for usual in firsts if usual in by_name), None)
        second = next((by_name[usual] for usual in seconds if by_name.get(usual, first) != first), None)
        is_named = bool(first or second)
        if seconds and not is_named and source.format == "json" and len(source.records(2)) == 1:
            return TwoColumns(None, list(zip(source.columns, source.records(1, whole=True)[0], strict=True)), paths)
        if len(names) < 2 or (len(names) > 2 and not (first and second)):
            raise InputError(f"{what} exactly two columns, and these are {listing(source.columns)}.")
        first = first or next(name for name in names if name != second)
        second = second or next(name for name in names if name != first)
        cells = dict(whole_columns(source, used=(first, second)))
    pairs = list(zip(cells[first], cells.get(second) or [None] * len(cells[first]), strict=True))
    return TwoColumns((first, second), pairs, paths)
