"""What arrays, frames and files have in common: they can be counted, and can say where a value is."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from offdiag.arrays import Array
from offdiag.counting.tally import Key, Tally
from offdiag.inputs.columns import Categories, IntoColumn
from offdiag.inputs.spellings import Spellings
from offdiag.writing import Stamp


def is_side(role: str) -> bool:
    """Whether a role holds the truth or a prediction, as opposed to a group, a subject or an amount."""
    return role.startswith(("actual", "predicted"))


@dataclass(frozen=True)
class Largest:
    """A predicted label that is not stored: the class whose score column is largest, the first on a tie."""

    scores: Mapping[Any, IntoColumn]


@dataclass(frozen=True)
class Verbatim:
    """A column of a file whose cells are wanted as they are written, such as lists of labels."""

    name: str


@dataclass(frozen=True)
class Origin:
    """Where counts came from, for the report's first lines."""

    name: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    paths: tuple[Path, ...] = ()
    threshold: float | None = field(default=None, kw_only=True)
    """If the predictions were made from scores."""
    made_up_ids: bool = field(default=False, kw_only=True)
    """Whether clusters were given by their members, so that their ids mean nothing in other data."""
    keeps_spellings: bool = field(default=False, kw_only=True)
    """Whether `a` and `A` were said to be different labels."""
    absent: frozenset[str] = field(default=frozenset(), kw_only=True)
    """The labels that an option named, and that no row held."""
    totals: tuple[Stamp, ...] = field(default=(), kw_only=True)
    """The saved counts that these add up, and so may replace."""
    examples: Mapping[tuple[Any, Any], Sequence[str]] = field(default_factory=dict)
    """For an (actual, predicted) cell, a few of its rows, if a column was named for that."""


@dataclass(frozen=True)
class Counted:
    """A tally of values as they came, before any rule about labels has been applied."""

    tally: Tally
    locate: Callable[[str, Collection[Any]], str]
    """Where a key first holds one of some values: "index 3", "line 5 of data.csv"."""
    categories: Mapping[str, Categories] = field(default_factory=dict)
    interpret: Callable[[str, Any], Any] | None = None
    """For a source of text: the value, in a key, of a label that was typed in an option."""
    origin: Origin = Origin()
    has_quotes: bool = False
    """Whether a stray quote could have made one value of several rows."""


@dataclass(frozen=True)
class Loaded:
    """Whole columns, for work that needs each row's numbers. A missing number is NaN."""

    counted: Counted
    """The tally of `keys`."""
    keys: Mapping[str, Key]
    numbers: Mapping[str, Array]
    weights: Array | None
    counts: Array | None
    locate_nan: Callable[[str], str]


class Source(Protocol):
    origin: Origin
    spellings: Spellings | None
    title: Sequence[str]
    """The cells above a file's header."""
    format: Any
    parts: Mapping[str, Sequence[str]]
    """In a join, the columns that each file brought."""
    decimal_comma: bool
    """Whether the file's dialect says that a comma in a number is its decimal mark."""

    @property
    def columns(self) -> Sequence[str]:
        """The names by which columns can be chosen."""

    def count(
        self,
        keys: Mapping[str, IntoColumn | Largest],
        classes: Collection[str] = (),
        weights: IntoColumn | None = None,
        counts: IntoColumn | None = None,
    ) -> Counted:
        """Tally some columns under the names of their roles; those in `classes` share one set of labels."""

    def load(
        self,
        keys: Mapping[str, IntoColumn],
        numbers: Mapping[str, IntoColumn],
        weights: IntoColumn | None = None,
        counts: IntoColumn | None = None,
    ) -> Loaded:
        """Every row of some columns; the key "actual" holds classes."""

    def records(self, most: int | None, *, whole: bool = False, used: Collection[str] = ()) -> list[list[Any]]:
        """The first rows, with None for an empty cell.

        With `whole`, they are the data and not a sample of it, so the `used` columns, or all, must be sound.
        """
