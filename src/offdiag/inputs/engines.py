"""Spark, Dask, DuckDB and lazy Polars as a source: one group_by runs in the engine, and the tally comes back."""

import itertools
import operator
from collections.abc import Collection, Mapping, Sequence
from functools import reduce
from typing import Any

import narwhals as nw
import numpy as np

from offdiag.counting.tally import Tally, objects
from offdiag.errors import InputError
from offdiag.inputs.amounts import COUNT_RULE, SCORE_RULE, WEIGHT_RULE, bad_amounts, check_weight_scale
from offdiag.inputs.bins import Binned, Bins
from offdiag.inputs.columns import Categories, read_column, read_numbers
from offdiag.inputs.reduced import Reducing
from offdiag.inputs.source import Counted, Largest, Origin, Verbatim
from offdiag.inputs.spellings import Spellings

NOWHERE = "some row of the engine"

_MOST_UNEVEN_EDGES = 100
_LARGEST_COUNT = 2**31  # so that no engine's 64-bit sum can wrap below four billion rows


class EngineSource(Reducing):
    origin = Origin()
    spellings: Spellings | None = "keep"
    decimal_comma = False
    title: Sequence[str] = ()
    format: str | None = None

    def __init__(self, native: Any) -> None:
        try:
            self.frame: Any = nw.from_native(native)
        except TypeError:
            raise InputError(
                f"Cannot read {type(native).__name__} as a table. For Dask, install offdiag[dask]."
            ) from None
        self.schema = self.frame.collect_schema()
        self.columns: Sequence[str] = self.schema.names()
        self.parts: Mapping[str, Sequence[str]] = {}
        self._inner = {name: name for name in self.columns}
        self._spare = itertools.count()
        if hasattr(type(native), "toDF"):  # Spark parses the dots and backticks in a name
            self._inner = {name: f"c{place}" for place, name in enumerate(self.columns)}
            self.frame = nw.from_native(native.toDF(*self._inner.values()))

    def records(self, most: int | None, *, whole: bool = False, used: Collection[str] = ()) -> list[list[Any]]:
        if not whole:  # a sample would cost a job; the schema says as much about each column
            return [[0 if dtype.is_numeric() else "" for dtype in self.schema.values()]]
        return [list(row) for row in (self.frame.head(most) if most else self.frame).collect().iter_rows()]

    def key(self, column: str | Largest | Binned | Verbatim) -> nw.Expr:
        """NaN is made null, since engines disagree on whether two NaNs are one group."""
        if isinstance(column, Largest):
            return self._largest([self.number(name) for name in column.scores.values()])
        if isinstance(column, Binned):
            return self._bin(column.scores, column.bins)
        name = column.name if isinstance(column, Verbatim) else column
        dtype, values = self.schema[name], nw.col(self._inner[name])
        if isinstance(column, Verbatim) and not is_text(dtype):
            raise InputError(
                f"In an engine, an item's labels must be one text, such as 'a,b', and column {name!r} holds {dtype}. "
                "Join them into text there, or collect the frame first."
            )
        if dtype.is_nested():
            raise InputError(f"Column {name!r} must hold one value for each item, not {dtype}.")
        return values.fill_nan(None) if dtype.is_float() else values

    def _largest(self, scores: Sequence[nw.Expr]) -> nw.Expr:
        """The place of the first largest score, or -1 if a score is missing.

        It is a knockout in rounds, since Dask's horizontal functions do not keep the rows of a frame together.
        """
        rivals = [
            (score.fill_null(np.inf), place - score.is_null().cast(nw.Int64) * (place + 1))
            for place, score in enumerate(scores)
        ]
        while len(rivals) > 1:
            winners = [_winner(*pair) for pair in zip(rivals[::2], rivals[1::2], strict=False)]
            stored = self._stored([values for winner in winners for values in winner])
            rivals = [*zip(stored[::2], stored[1::2], strict=True), *rivals[2 * len(winners) :]]
        return rivals[0][1]

    def _stored(self, values: Sequence[nw.Expr]) -> list[nw.Expr]:
        """As columns of the frame, so that what is built on them does not repeat them."""
        named = {f"offdiag_{next(self._spare)}": each for each in values}
        self.frame = self.frame.with_columns(**named)
        return list(map(nw.col, named))

    def precision(self, column: Any) -> str | None:
        return "float32" if isinstance(column, str) and self.schema[column] == nw.Float32 else None

    def number(self, name: str) -> nw.Expr:
        if not (self.schema[name].is_numeric() or self.schema[name] == nw.Boolean):
            raise InputError(f"Column {name!r} must hold numbers, not {self.schema[name]}.")
        return nw.col(self._inner[name]).cast(nw.Float64).fill_nan(None)

    def _bin(self, name: str, given: Bins) -> nw.Expr:
        """How many edges a score has reached, in its own precision."""
        edges = given.edges
        score, bins, narrow = self.number(name), len(edges) - 1, self.schema[name] == nw.Float32

        def reaches(edge: nw.Expr) -> nw.Expr:
            return (score >= (edge.cast(nw.Float32).cast(nw.Float64) if narrow else edge)).cast(nw.Float64)

        if bins and np.array_equal(edges, np.arange(bins + 1) / bins):
            # The product can round across an edge, so the guess is checked against the edges themselves.
            guess = (score.clip(-1.0, 2.0) * bins).floor()
            reached = guess + reaches((guess + 1) / bins) + reaches(guess / bins)
            reached = reached.clip(0.0, bins + 1.0)
            if given.for_probabilities:
                reached = nw.when(given.strays(score)).then(bins + 2.0).otherwise(reached)
            return nw.when(~score.is_null()).then(reached)
        if len(edges) > _MOST_UNEVEN_EDGES:
            raise InputError(f"In an engine, bins= is a number of bins, or at most {_MOST_UNEVEN_EDGES} edges.")
        return nw.when(~score.is_null()).then(
            reduce(
                operator.add,
                ((score >= edge).cast(nw.Float64) for edge in edges.astype(np.float32 if narrow else float).tolist()),
            )
        )

    def count(
        self,
        keys: Mapping[str, Any],
        classes: Collection[str] = (),
        weights: str | None = None,
        counts: str | None = None,
    ) -> Counted:
        named = {f"k{place}": self.key(column) for place, column in enumerate(keys.values())}
        amounts, faults = self.amounts(weights, counts)
        sums = {"rows": nw.len(), **{name: nw.col(name).sum() for name in amounts}}
        found = collected(self.frame.select(**named, **amounts).group_by(*named).agg(**sums))
        self.refuse_faults(found, faults)
        totals = [read_numbers(found["times" if counts else "rows"], "counts").astype(np.int64)]
        totals += [read_numbers(found[name], "weights").astype(float) for name in ("weight", "square") if weights]
        if weights and len(totals[0]):
            check_weight_scale(float((totals[1] / np.maximum(totals[0], 1)).max()), f"Column {weights!r}")
        columns = {}
        for (role, column), name in zip(keys.items(), named, strict=True):
            columns[role] = read_column(self._decoded(column, found[name], found["rows"]), role)
        categories = {
            role: declared
            for role, name in keys.items()
            if isinstance(name, str) and (declared := self._categories(name, columns[role].categories))
        }
        return Counted(
            Tally.count({role: column.key for role, column in columns.items()}, *totals), lambda *_: NOWHERE, categories
        )

    def _decoded(self, column: Any, values: Any, rows: Any) -> Any:
        if isinstance(column, Binned):
            return column.lower_edges(read_numbers(values, "scores"))
        if not isinstance(column, Largest):
            return values
        places = read_numbers(values, "scores").astype(int)
        if (places < 0).any():
            raise bad_amounts("The scores", int(read_numbers(rows, "rows")[places < 0].sum()), NOWHERE, SCORE_RULE)
        return objects(column.scores)[places]

    def _categories(self, name: str, found: Categories | None) -> Categories | None:
        dtype = self.schema[name]
        return found or (Categories(tuple(dtype.categories), ordered=True) if isinstance(dtype, nw.Enum) else None)

    def amounts(
        self, weights: str | None, counts: str | None
    ) -> tuple[dict[str, nw.Expr], dict[str, tuple[str, tuple[str, str]]]]:
        """What to add up for each cell; some of it counts the rows that break a rule."""
        amounts: dict[str, nw.Expr] = {}
        faults = {}
        times: Any = 1
        if counts:
            number = self.number(counts).fill_null(-1.0)
            usable = (
                (number >= 0) & (number <= _LARGEST_COUNT) & (number.clip(0.0, float(_LARGEST_COUNT)).floor() == number)
            )
            times = nw.when(usable).then(number).otherwise(0.0)
            amounts |= {"times": times.cast(nw.Int64), "bad_counts": (~usable).cast(nw.Int64)}
            rule = COUNT_RULE[0], f"In an engine, counts are whole numbers from 0 to {_LARGEST_COUNT:,}."
            faults["bad_counts"] = f"Column {counts!r}", rule
        if weights:
            weight = self.number(weights).fill_null(-1.0)
            usable = (weight >= 0) & (weight < float("inf"))
            amounts |= {
                "weight": weight * times,
                "square": weight * weight * times,
                "bad_weights": (~usable).cast(nw.Int64),
            }
            faults["bad_weights"] = f"Column {weights!r}", WEIGHT_RULE
        return amounts, faults

    def refuse_faults(self, found: Mapping[str, Any], faults: Mapping[str, tuple[str, tuple[str, str]]]) -> None:
        for name, (subject, rule) in faults.items():
            if count := int(read_numbers(found[name], name).sum()):
                raise bad_amounts(subject, count, NOWHERE, rule)


def _winner(first: Sequence[nw.Expr], second: Sequence[nw.Expr]) -> list[nw.Expr]:
    """Each is a score and its place. A missing score always wins, so that it is noticed."""
    wins = (second[0] > first[0]) | (second[1] < 0)
    return [nw.when(wins).then(later).otherwise(earlier) for earlier, later in zip(first, second, strict=True)]


def is_text(dtype: Any) -> bool:
    return isinstance(dtype, nw.String | nw.Categorical | nw.Enum)


def collected(frame: Any) -> dict[str, Any]:
    """Run a query, and return its columns in the engine's own eager form."""
    eager = frame.collect()
    return {name: eager.get_column(name).to_native() for name in eager.columns}
