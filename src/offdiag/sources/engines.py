"""Spark, Dask, DuckDB and lazy Polars as a source: one group_by runs in the engine, and the tally comes back."""

import importlib
import itertools
import operator
from collections.abc import Collection, Mapping, Sequence
from functools import reduce
from typing import Any

import narwhals as nw
import numpy as np

from offdiag.arrays import Array
from offdiag.counting.keys import Key, objects
from offdiag.counting.precision import precision_of, rounded
from offdiag.counting.tally import Tally
from offdiag.errors import InputError
from offdiag.sources.amounts import COUNT_RULE, SCORE_RULE, WEIGHT_RULE, bad_amounts, check_weight_scale
from offdiag.sources.bins import Bins
from offdiag.sources.columns import Categories, Column, read_column, read_numbers
from offdiag.sources.source import (
    NO_ORIGIN,
    ORDER,
    Entry,
    Hours,
    Largest,
    Numbers,
    RawCounts,
    Source,
    Verbatim,
    with_scores,
)

NOWHERE = "some row of the engine"

_MOST_UNEVEN_EDGES = 100
_SPACING = {"float64": 2.0**-48, "float32": 2.0**-22, "float16": 2.0**-9}  # a few steps between numbers below 1
_LARGEST_COUNT = 2**31  # so that no engine's 64-bit sum can wrap below four billion rows


class EngineSource(Source):
    def __init__(self, native: Any) -> None:
        try:
            self.frame: Any = nw.from_native(native)
        except TypeError:
            raise InputError(
                f"Cannot read {type(native).__name__} as a table. For Dask, install offdiag[dask]."
            ) from None
        self.schema: Mapping[str, Any] = self.frame.collect_schema()
        self.columns = list(self.schema)
        self._inner = {name: name for name in self.columns}
        self._spare = itertools.count()
        if is_spark := hasattr(type(native), "toDF"):
            native = _with_vectors_as_lists(native.toDF(*(f"c{place}" for place in range(len(self.columns)))))
        elif self.frame.implementation.is_duckdb():
            native = native.project(", ".join(f"#{place + 1} AS c{place}" for place in range(len(self.columns))))
        if is_spark or self.frame.implementation.is_duckdb():  # they parse the dots and backticks in a name
            self.frame = nw.from_native(native)
            self._inner = dict(zip(self.columns, self.frame.columns, strict=True))
            self.schema = dict(zip(self.columns, self.frame.collect_schema().dtypes(), strict=True))

    def list_length(self, column: str) -> int | None:
        if not isinstance(self.schema[column], nw.List | nw.Array):
            return None
        lengths = collected(self.frame.head(1).select(length=self._lists(column).list.len()))["length"]
        return int(np.nan_to_num(read_numbers(lengths, column)).sum()) or None

    def _lists(self, column: str) -> nw.Expr:
        return nw.col(self._inner[column]).cast(nw.List(nw.Float64))

    def records(self, most: int | None, *, whole: bool = False, used: Collection[str] = ()) -> list[list[Any]]:
        if not whole:  # a sample would cost a job; the schema says as much about each column
            return [[0 if dtype.is_numeric() else "" for dtype in self.schema.values()]]
        return [list(row) for row in (self.frame.head(most) if most else self.frame).collect().iter_rows()]

    def key(self, column: str | Largest | Numbers | Verbatim) -> nw.Expr:
        """NaN is made null, since engines disagree on whether two NaNs are one group."""
        if isinstance(column, Largest):
            return self._largest([self.number(name) for name in column.scores.values()])
        if isinstance(column, Numbers):
            return self._standing_for_its_bin(column.column, column.bins) if column.bins else self.number(column.column)
        name = column.name if isinstance(column, Verbatim) else column
        dtype, values = self.schema[name], nw.col(self._inner[name])
        if isinstance(column, Verbatim) and not is_text(dtype):
            raise InputError(
                f"In an engine, an item's labels must be one text, such as 'a,b', and column {name!r} holds {dtype}. "
                "Join them into text there, or collect the frame first."
            )
        if dtype.is_nested():
            raise InputError(f"Column {name!r} must hold one value for each item, not {dtype}.")
        if isinstance(name, Hours) and isinstance(dtype, nw.Datetime) and not dtype.time_zone:
            return values.dt.truncate("1h")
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
        """Store expressions as columns of the frame, so that what is built on them does not repeat them."""
        named = {f"offdiag_{next(self._spare)}": each for each in values}
        self.frame = self.frame.with_columns(**named)
        return list(map(nw.col, named))

    def _precision(self, name: str) -> str:
        return precision_of(
            str(self.schema[name.column].inner if isinstance(name, Entry) else self.schema[name]).lower()
        )

    def number(self, name: str) -> nw.Expr:
        if isinstance(name, Entry):
            lists = self._lists(name.column)
            return nw.when(lists.list.len() == name.length).then(lists).list.get(name.place).fill_nan(None)
        if not (self.schema[name].is_numeric() or self.schema[name] == nw.Boolean):
            raise InputError(f"Column {name!r} must hold numbers, not {self.schema[name]}.")
        return nw.col(self._inner[name]).cast(nw.Float64).fill_nan(None)

    def _standing_for_its_bin(self, name: str, bins: Bins) -> nw.Expr:
        """One of few numbers that lie in the same bin as the score. The bin itself is found on the host.

        Engines round and rewrite arithmetic in their own ways, so a score close to an edge stands for itself.
        """
        score, precision, count = self.number(name), self._precision(name), len(bins.edges) - 1
        if bins.for_probabilities:
            scaled = score.clip(0.0, 1.0) * count
            is_close = (scaled - (scaled + 0.5).floor()).abs() <= count * _SPACING[precision]
            inside = nw.when(is_close).then(score).otherwise((scaled.floor() + 0.5) / count)
            capped = nw.when(score < 0).then(-np.inf).otherwise(nw.when(score > 1).then(1.0).otherwise(inside))
            return nw.when(~score.is_null()).then(nw.when(bins.strays(score)).then(2.0).otherwise(capped))
        if count >= _MOST_UNEVEN_EDGES:
            raise InputError(f"In an engine, bins= is a number of bins, or at most {_MOST_UNEVEN_EDGES} edges.")
        reached = ((score >= edge).cast(nw.Float64) for edge in rounded(bins.edges, precision).tolist())
        return nw.when(~score.is_null()).then(reduce(operator.add, reached))

    def _binned(self, column: Numbers, bins: Bins, found: Array) -> Key:
        if bins.for_probabilities:
            return bins.of_scores(found, self._precision(column.column))
        return Key(np.nan_to_num(found, nan=len(bins.levels) - 1).astype(np.int64), bins.levels)

    def count(
        self, columns: Mapping[str, Any], classes: Collection[str] = (), weights: Any = None, counts: Any = None
    ) -> RawCounts:
        named = {f"k{place}": self.key(column) for place, column in enumerate(columns.values())}
        amounts, faults = self.amounts(weights, counts)
        sums = {"rows": nw.len(), **{name: nw.col(name).sum() for name in amounts}}
        found = collected(self.frame.select(**named, **amounts).group_by(*named).agg(**sums))
        self.refuse_faults(found, faults)
        totals = [read_numbers(found["times" if counts else "rows"], "counts").astype(np.int64)]
        totals += [read_numbers(found[name], "weights").astype(float) for name in ("weight", "square") if weights]
        if weights and len(totals[0]):
            check_weight_scale(float((totals[1] / np.maximum(totals[0], 1)).max()), f"Column {weights!r}")
        read = {
            role: self._decoded(role, column, found[name], found["rows"])
            for (role, column), name in zip(columns.items(), named, strict=True)
        }
        categories = {
            role: declared
            for role, name in columns.items()
            if isinstance(name, str) and (declared := self._categories(name, read[role].categories))
        }
        scores = {role: column for role, column in columns.items() if isinstance(column, Numbers)}
        precisions = {role: "float64" if c.bins else self._precision(c.column) for role, c in scores.items()}
        tally = with_scores(Tally.count({role: column.key for role, column in read.items()}, *totals), precisions)
        return RawCounts(tally, lambda *_: NOWHERE, categories, origin=NO_ORIGIN.guessing(ORDER, "lost"))

    def _decoded(self, role: str, column: Any, values: Any, rows: Any) -> Column:
        if isinstance(column, Numbers) and column.bins:
            return Column(self._binned(column, column.bins, read_numbers(values, role)), (len(rows),))
        if not isinstance(column, Largest):
            return read_column(values, role)
        places = read_numbers(values, "scores").astype(int)
        if (places < 0).any() and not column.may_lack:
            raise bad_amounts("The scores", int(read_numbers(rows, "rows")[places < 0].sum()), NOWHERE, SCORE_RULE)
        return Column(
            Key(np.where(places < 0, len(column.scores), places), objects([*column.scores, None])), places.shape
        )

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


def _with_vectors_as_lists(frame: Any) -> Any:
    """Spark ML gives probabilities as vectors, which SQL cannot look into."""
    for field in frame.schema.fields:
        if type(field.dataType).__name__ == "VectorUDT":
            as_list = importlib.import_module("pyspark.ml.functions").vector_to_array
            frame = frame.withColumn(field.name, as_list(frame[field.name]))
    return frame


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
