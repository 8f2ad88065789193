"""What arrays, frames, engines and files have in common: they can be counted, and can say where a value is."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import MappingProxyType
from typing import Any, TypeAlias

from offdiag.counting.regions import Regions
from offdiag.counting.tally import Tally
from offdiag.counting.values import LabelLists, Scores
from offdiag.sources.bins import Bins
from offdiag.sources.columns import Categories, read_numbers
from offdiag.sources.spellings import Spellings
from offdiag.writing import Stamp


def is_side(role: str) -> bool:
    """Whether a role holds the true or a predicted label, as opposed to a score, a group or a subject."""
    return role.startswith(("actual", "predicted"))


def is_of_a_model(role: str) -> bool:
    """Whether a role holds what a model gave. Among several models, it ends in a colon and the model's place."""
    return "predicted" in role or role.startswith("score")


def model_of(role: str) -> int:
    return int(role.rpartition(":")[2]) if ":" in role else 0


@dataclass(frozen=True)
class Largest:
    """A predicted label that is not stored: the class whose score column is largest, the first on a tie."""

    scores: Mapping[Any, Any]
    may_lack: bool = False
    """Whether a row without one of its scores has a missing prediction, and is not an error."""
    table: Any = None
    """If they came as one array or tensor, that, with the classes along its last axis."""


@dataclass(frozen=True)
class Constant:
    """One value for all the items of a batch."""

    value: Any


class Entry(str):
    """One place in a column of lists that all have one length, such as a vector of probabilities."""

    column: str
    place: int
    length: int

    @classmethod
    def each_of(cls, column: str, length: int) -> list["Entry"]:
        entries = [cls(f"{column}[{place}]") for place in range(length)]
        for place, entry in enumerate(entries):
            entry.column, entry.place, entry.length = column, place, length
        return entries


class Hours(str):
    """A column of times of which only the hour matters, so that a source may count fewer distinct values."""

    __slots__ = ()
    MINUTES = r"(^|[T ])([0-9]{1,2}):[0-9]{2}(:[0-9]{2}([.,][0-9]+)?)?"


class EachRow:
    """In place of a column, each row's place among those that are not empty. A cell is then one row."""


@dataclass(frozen=True)
class Verbatim:
    """A column of a file or an engine whose cells are wanted as they are written, such as lists of labels."""

    name: str


@dataclass(frozen=True, eq=False)
class Numbers:
    """A column of scores, which become the tally's values. With `bins`, only the bin of each matters."""

    column: Any
    bins: Bins | None = None


@dataclass(frozen=True, eq=False)
class Prepared:
    """A column in memory that a kind has made into values itself."""

    values: LabelLists | Regions | Scores
    original: Any
    shape: tuple[int, ...] | None = None
    """That of the items, for scores."""


@dataclass(frozen=True)
class Origin:
    """Where counts came from, and how they were read."""

    name: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    paths: tuple[Path, ...] = ()
    examples: Mapping[tuple[Any, Any], Sequence[str]] = field(default_factory=dict)
    """For an (actual, predicted) cell, a few of its rows, if a column was named for that."""
    totals: tuple[Stamp, ...] = ()
    """The saved counts that these add up, and so may replace."""
    threshold: float | None = None
    """The score from which an item was predicted positive, if the predictions were made from scores."""
    held_out: Iterable[float] | None = None
    """If that threshold was tuned on these items: the TP, FP, FN and TN that cross-validation expects of it."""
    spellings: Spellings | None = None
    from_text: bool = False
    """Whether labels and ids got their types from how they were written, as those of a file do."""
    absent: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """For options such as `ignore`, the texts that they name and that no row holds."""
    guesses: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """What was taken for what, such as lists for indicators. A total has all its parts' guesses."""

    def of_part(self) -> "Origin":
        """The origin of one group or model, for which what was said about the whole does not hold."""
        return replace(self, name=None, columns={}, notes=(), examples={}, totals=(), held_out=None)

    def noting(self, note: str) -> "Origin":
        return replace(self, notes=(*self.notes, note))

    def guessing(self, what: str, guess: str) -> "Origin":
        return replace(self, guesses={**self.guesses, what: self.guesses.get(what, frozenset()) | {guess}})

    def reading(self, paths: Sequence[Path]) -> "Origin":
        """This origin with more files among its inputs, which must not be overwritten."""
        return replace(self, paths=(*self.paths, *paths))


NO_ORIGIN = Origin()
ORDER = "the order of the rows"
"""What an origin says is lost, if the rows were counted where they have no order."""


@dataclass(frozen=True)
class RawCounts:
    """A tally of values as they came, before any rule about labels has been applied."""

    tally: Tally
    locate: Callable[[str, Collection[Any]], str]
    """Where a role first holds one of some values: "index 3", "line 5 of data.csv". None stands for a missing one."""
    categories: Mapping[str, Categories] = field(default_factory=dict)
    interpret: Callable[[str, Any], Any] | None = None
    """For a source of text: the value, in a key, of a label that was typed in an option."""
    origin: Origin = NO_ORIGIN
    has_quotes: bool = False
    """Whether a stray quote could have made one value of several rows."""


def with_scores(tally: Tally, precisions: Mapping[str, str]) -> Tally:
    """Make values of the scores that were counted as keys, as bins are, and all those of a device or an engine."""
    scores = {
        role: Scores(read_numbers(key.levels, role)[key.codes], precision)
        for role, precision in precisions.items()
        if (key := tally.keys.get(role))
    }
    return tally.with_values({**tally.values, **scores}) if scores else tally


def length_of_numbers(cell: Any) -> int | None:
    """That of a list of numbers, also one that is written out."""
    if isinstance(cell, str):
        return cell.count(",") + 1 if re.fullmatch(r"\[[-+\w.\s]+(,[-+\w.\s]+)+\]", cell) else None
    return len(cell) if isinstance(cell, Sized) and not isinstance(cell, bytes | Mapping) else None


class Source(ABC):
    """A table, or some columns, of which any can be counted together."""

    origin = NO_ORIGIN
    columns: Sequence[str] = ()
    """The names by which columns can be chosen."""
    parts: Mapping[str, Sequence[str]] = MappingProxyType({})
    """In a join, the columns that each file brought."""
    implied: Sequence[str] = ()
    """The column of the truth and then those of predictions, where only their places or their files tell."""
    title: Sequence[str] = ()
    """The cells above a file's header."""
    format: str | None = None
    decimal_comma = False
    """Whether the file's dialect says that a comma in a number is its decimal mark."""

    @abstractmethod
    def count(
        self, columns: Mapping[str, Any], classes: Collection[str] = (), weights: Any = None, counts: Any = None
    ) -> RawCounts:
        """Tally some columns under the names of their roles; those in `classes` share one set of labels."""

    def list_length(self, column: str) -> int | None:
        """If a column holds lists of numbers, the length of the first."""
        cell = next(iter(self.records(1)), None)
        return length_of_numbers(cell[self.columns.index(column)]) if cell else None

    def entries(self, column: str, length: int) -> list[Any]:
        """A column of lists as a column for each place in them."""
        return Entry.each_of(column, length)

    @abstractmethod
    def records(self, most: int | None, *, whole: bool = False, used: Collection[str] = ()) -> list[list[Any]]:
        """The first rows, with None for an empty cell.

        With `whole`, they are the data and not a sample of it, so the `used` columns, or all, must be sound.
        """


Progress: TypeAlias = Callable[[str, float | None], None]
"""What is told, during a long read, what is being done and how much of it is done."""
