"""From `data=` to a source, and from the names of columns to the columns."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from typing import Any, Protocol, TypeAlias

from offdiag.arrays import Array
from offdiag.errors import InputError, listing
from offdiag.sources import roles
from offdiag.sources.files.file import File
from offdiag.sources.memory import MemorySource
from offdiag.sources.shapes import other_readings
from offdiag.sources.source import Entry, RawCounts, Source, is_of_a_model, is_side
from offdiag.sources.spellings import Spellings


class HasColumns(Protocol):
    @property
    def columns(self) -> object: ...


IntoData: TypeAlias = (
    str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | File | Mapping[Any, Any] | HasColumns | Array | None
)
"""A data frame, also a lazy one; a dict of columns; a path, a list of paths, or an `od.File`."""

_BARE_COLUMNS = MemorySource()


def is_file(data: object) -> bool:
    if isinstance(data, list | tuple):
        return bool(data) and all(isinstance(item, str | os.PathLike) for item in data)
    return isinstance(data, File | str | os.PathLike)


def is_engine(data: object) -> bool:
    """Whether it is a query that an engine has yet to run."""
    package = type(data).__module__.partition(".")[0].lstrip("_")
    return package in ("pyspark", "dask", "dask_expr", "duckdb") or type(data).__name__ == "LazyFrame"


def opened(
    data: Any, *wanted: object, id: Any = None, spellings: Spellings | None = None
) -> AbstractContextManager["Chooser"]:
    """`wanted` holds the names of columns that are asked for, which tell a header from a title above it.

    `id` joins several files.
    """
    if data is None:
        return nullcontext(Chooser(_BARE_COLUMNS, has_table=False))
    if is_file(data):
        return _opened_file(as_file(data), wanted, id, spellings)
    if is_engine(data):
        from offdiag.sources.engines import EngineSource

        return nullcontext(Chooser(EngineSource(data), has_table=True))
    return nullcontext(Chooser(MemorySource(data), has_table=True))


@contextmanager
def _opened_file(file: File, wanted: Sequence[object], id: Any, spellings: Spellings | None) -> Iterator["Chooser"]:
    with file._opened([name for name in wanted if isinstance(name, str)], id, spellings) as source:
        yield Chooser(source, has_table=True)


def as_file(data: Any) -> File:
    return data if isinstance(data, File) else File(data)


def named_predictions(predictions: Any) -> dict[str, Any]:
    """Several predictions by name, from a dict, a frame with a column for each, or a list of columns' names."""
    if hasattr(predictions, "columns"):
        table = MemorySource(predictions)
        return {name: table.column(name) for name in table.columns}
    if isinstance(predictions, Mapping):
        named = {str(name): column for name, column in predictions.items()}
    elif isinstance(predictions, list | tuple) and all(isinstance(name, str) for name in predictions):
        named = {name: name for name in predictions}
    else:
        raise InputError("predictions must be a dict from each name to its labels, or a list of columns of data=.")
    if len(named) < len(predictions):
        raise InputError(f"Each of the predictions needs a name of its own: {listing(predictions)}.")
    return named


class Chooser:
    """Settles which column plays each role, and remembers the choice for the report."""

    def __init__(self, source: Source, *, has_table: bool) -> None:
        self.source, self.has_table = source, has_table
        self.chosen: dict[str, str] = {}
        self.notes: list[str] = []
        self.takes_first_copy = False
        """Whether a weight, a group or a subject that every joined file has is taken from the first."""

    def copies(self, name: str) -> dict[str, str]:
        """In a join, each file's column of that name, or its own form of a pattern."""
        found = {}
        for file, columns in self.source.parts.items():
            bare = {column.removeprefix(f"{file}:"): column for column in columns}
            if roles.squash(name) in map(roles.squash, bare) and "*" not in name:
                found[file] = bare[roles.find_named(name, list(bare), "predicted")]
            elif "*" in name and any(column.startswith(f"{file}:{name.partition('*')[0]}") for column in columns):
                found[file] = f"{file}:{name}"
        return found

    @property
    def unused(self) -> list[str]:
        return [column for column in self.source.columns if column not in self.chosen.values()]

    def named(self, role: str, given: Any) -> Any:
        """With a table, a name becomes that of one of its columns; anything else passes through."""
        if given is False and role == "counts":  # it says that there are none
            return None
        if not self.has_table or given is None or isinstance(given, Mapping | Entry):
            return given
        if isinstance(given, int | str) and not isinstance(given, bool):
            if self.takes_first_copy and not is_side(role) and not is_of_a_model(role):
                given = next(iter(self.copies(str(given)).values()), given)
            elif given not in self.source.columns and (implied := self.implied(role)):
                given = implied if implied in self.copies(str(given)).values() else given
            column = roles.find_named(str(given), self.source.columns, role)
            self._refuse_two_roles(role, column)
            self.chosen[role] = column
            return self.chosen[role]
        if not isinstance(self.source, MemorySource):
            raise InputError(
                f"With a file or an engine as data=, {role.partition(':')[0]} must be the name of one of its columns."
            )
        return given

    def _refuse_two_roles(self, role: str, column: str) -> None:
        for other, taken in self.chosen.items():
            if taken == column and other != role and roles.exclude_each_other(role, other):
                raise InputError(
                    f"Column {column!r} is named for both {roles.option(other)} and {roles.option(role)}, and can be "
                    f"only one of them. {self._how_to_pair(column)}"
                )

    def _how_to_pair(self, column: str = "label") -> str:
        paths = self.source.origin.paths
        if len(paths) < 2:
            return f"The columns are {listing(self.source.columns, 30)}."
        first, second = list(self.source.parts)[:2] or roles.stems([path.name for path in paths])[:2]
        bare = column.rpartition(":")[2]
        return (
            "If one file holds the truth and another the predictions, pair their rows with --id COLUMN (id= in "
            f"Python), and name each column with its file, as in --actual {first}:{bare} --predicted {second}:{bare}."
        )

    def implied(self, role: str) -> str | None:
        """The column that only its place or its file gives a side, as each of two files of labels has."""
        sides = self.source.implied
        free = [column for column in sides if column not in self.chosen.values()]
        if role == "actual":
            return free[0] if free and (free[0] == sides[0] or len(sides) == 2) else None
        return free[-1] if is_of_a_model(role) and len(sides) == 2 and free else None

    def usual(self, role: str, given: Any) -> Any:
        """What was given, or else the unused column with a usual name for the role, if there is one."""
        if given is not None:
            return given
        if not self.has_table:
            raise InputError(f"{role.partition(':')[0]} is needed: pass the labels, or a table or file as data=.")
        if implied := self.implied(role):
            if role == "actual":
                self.notes.append(f"The truth is taken to be {implied!r}; --actual names another.")
            return self.named(role, implied)
        # A column can also be that of the groups or the strata, which are then its classes.
        shared = [column for other, column in self.chosen.items() if other.startswith(("by:", "strata"))]
        plain = role.partition(":")[0]
        found = roles.find_usual(plain, self.unused) or roles.find_usual(
            plain, [c for c in shared if c in self.source.columns]
        )
        return self.named(role, found)

    def required(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """`usual` for several roles, each of which must be filled."""
        found = {role: self.usual(role, column) for role, column in given.items()}
        if absent := [role.partition(":")[0] for role, column in found.items() if column is None]:
            if len(self.source.origin.paths) > 1 and not self.source.parts and "actual" in self.chosen:
                raise InputError(
                    "The files' rows are read one after the other, and no column has a usual name for the predicted "
                    f"labels. The columns are {listing(self.source.columns, 30)}; choose with "
                    f"{roles.option('predicted')}. {self._how_to_pair(self.chosen['actual'])}"
                )
            raise InputError(f"{roles.not_found(absent, self.source.columns)}{other_readings(self.source)}")
        return found

    def several(self, role: str, given: Any) -> dict[str, Any]:
        """The columns of an option that takes one or more, under the roles `role:0`, `role:1`, ..."""
        if given is None:
            return {}
        if isinstance(given, Mapping):
            self.chosen |= {f"{role}:{place}": str(name) for place, name in enumerate(given)}
            columns = list(given.values())
        elif self.has_table and isinstance(given, list | tuple) and self._are_names(given):
            columns = list(given)
        else:
            columns = [given]
        return {f"{role}:{place}": self.named(f"{role}:{place}", column) for place, column in enumerate(columns)}

    def _are_names(self, given: Sequence[Any]) -> bool:
        return all(isinstance(name, str) for name in given) and len(set(given)) == len(given) <= len(
            self.source.columns
        )

    def count(
        self, columns: Mapping[str, Any], classes: Sequence[str] = (), weights: Any = None, counts: Any = None
    ) -> RawCounts:
        """What the source counts, with the columns that were chosen, and the notes, in its origin."""
        counted = self.source.count(columns, classes, weights, counts)
        if not self.chosen and not self.notes:
            return counted
        order = [*columns, *self.chosen]
        chosen = dict(sorted(self.chosen.items(), key=lambda item: order.index(item[0])))
        origin = replace(counted.origin, columns=chosen, notes=(*self.notes, *counted.origin.notes))
        return replace(counted, origin=origin)
