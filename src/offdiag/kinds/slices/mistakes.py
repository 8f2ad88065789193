"""The rows that a model gets wrong, with all their columns."""

import importlib
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO, Unpack, cast, get_args

import numpy as np

from offdiag.arrays import Array
from offdiag.errors import InputError, listing
from offdiag.kinds.matrix.reader import MatrixReader
from offdiag.kinds.slices import conditions
from offdiag.labels.counted import Counted
from offdiag.labels.mistyped import as_found
from offdiag.labels.score_columns import CONFIDENCES, class_scores, one_score, usual_score
from offdiag.options import AnyOptions, MistakeOptions, refuse_others, spelled_out
from offdiag.render.rows import RowFormat, written
from offdiag.results.flat import Library
from offdiag.sources.bins import ROUNDING
from offdiag.sources.columns import IntoColumn, read_numbers
from offdiag.sources.memory import MemorySource
from offdiag.sources.opening import Chooser, is_engine, opened
from offdiag.sources.roles import find_named, find_usual, squash
from offdiag.sources.source import EachRow, Largest, Numbers, RawCounts
from offdiag.sources.spellings import find_spelled
from offdiag.writing import refuse_overwriting, write_atomically

_EXTENSIONS: dict[str, RowFormat] = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".parquet": "parquet"}
_ROW = "row"


@spelled_out
def mistakes(
    actual: IntoColumn = None,
    predicted: IntoColumn = None,
    *,
    scores: IntoColumn | Mapping[Any, IntoColumn] = None,
    cell: Sequence[object] | None = None,
    where: Mapping[str, Any] | Iterable[str] | None = None,
    baseline: IntoColumn = None,
    most: int | None = None,
    library: Library | None = None,
    to: str | os.PathLike[str] | BinaryIO | None = None,
    format: RowFormat | None = None,
    **options: Unpack[MistakeOptions],
) -> Any:
    """The wrong rows of `data`, as a frame; with `to`, their number. With scores, the most confident come first.

    Args:
        actual: The column of true classes; a usual name is found unaided.
        predicted: That of the predictions. Without one, the largest of the scores or a `threshold` makes them.
        scores: A column of scores or of confidences, or one for each class as in "p_*". Usual names are found unaided.
        cell: Only the rows of this (actual, predicted) cell, which may also be one of right predictions.
        where: Only the rows that meet these conditions: a slice's `where`, or texts such as "age>=40".
        baseline: The column of an earlier model's predictions. Only the rows that it got right are given.
        most: How many rows at most.
        library: Whose frame to make: "pandas", "polars" or "pyarrow". If not set, that of `data`, or else pandas.
        to: A file or a binary stream to write the rows to, a batch at a time.
        format: "csv", "jsonl" or "parquet", if the extension of `to` does not say.
    """
    refuse_others(options, MistakeOptions.__annotations__, "mistakes")
    data = options.get("data")
    if data is None or is_engine(data):
        raise InputError("The rows are those of a file or a frame: pass it as data=. From an engine, collect it first.")
    if most is not None and not (hasattr(most, "__index__") and most >= 0):
        raise InputError(f"most must be a whole number from 0 up, not {most!r}.")
    if library not in (None, *get_args(Library)):
        raise InputError(f"library must be one of {listing(get_args(Library))}, not {library!r}.")
    format = _format_of(to, format)
    reader = _RowReader(
        cast(AnyOptions, {**options, "counts": False}),
        scores,
        [where] if isinstance(where, str) else where or (),
    )
    with opened(data, actual, predicted, scores, id=options.get("id"), spellings=options.get("spellings")) as chooser:
        source: Any = chooser.source
        if not isinstance(source, MemorySource):
            source.hold_order()
        places = reader.places(reader.rows_of(chooser, actual, predicted), cell)
        if baseline is not None:
            places = places[np.isin(places, _right_rows(chooser, actual, baseline, options))]
        places = places[:most]
        if isinstance(source, MemorySource):
            rows = _rows_in_memory(data, places, library)
            if to is None:
                return rows.to_native()
            table = _as_arrow(rows)
            batches: Iterable[Any] = table.to_batches(1 << 16) or [
                sys.modules["pyarrow"].RecordBatch.from_pylist([], table.schema)
            ]
        else:
            batches = source.rows(places, typed=format != "csv")
        if to is None or format is None:
            return _as_frame(batches, library or "pandas")
        if isinstance(to, str | os.PathLike):
            refuse_overwriting(target := Path(to).expanduser(), source.origin.paths)
            write_atomically(target, written(batches, format))
        else:
            to.writelines(written(batches, format))
        return len(places)


def _right_rows(chooser: Chooser, actual: Any, predicted: Any, options: MistakeOptions) -> Array:
    reader = _RowReader(cast(AnyOptions, {**options, "counts": False, "threshold": None}), None, ())
    tally = reader.rows_of(Chooser(chooser.source, has_table=True), actual, predicted).tally
    truth, given = (set(tally.keys[side].compact().levels.tolist()) for side in ("actual", "predicted"))
    if truth and truth.isdisjoint(given):
        raise InputError(f"The baseline predicts {listing(sorted(given, key=str), 3)}, and none of the actual classes.")
    return np.asarray(tally.values[_ROW].numbers[tally.keys["actual"].codes == tally.keys["predicted"].codes])


def _format_of(to: Any, format: RowFormat | None) -> RowFormat | None:
    if to is None and format is not None:
        raise InputError("format is that of the file to write. Name it with to=.")
    named = _EXTENSIONS.get(Path(to).suffix.lower()) if isinstance(to, str | os.PathLike) else "csv"
    if to is not None and (format or named) not in get_args(RowFormat):
        raise InputError(
            f"Rows are written as {listing(get_args(RowFormat))}. End the name in one, or set format= (--format)."
        )
    return None if to is None else format or named


def _rows_in_memory(data: Any, places: Array, library: Library | None) -> Any:
    import narwhals

    if isinstance(data, Mapping | np.ndarray):
        table = MemorySource(data)
        frame = narwhals.from_dict({name: table.column(name) for name in table.columns}, backend=library or "pandas")
    else:
        frame = narwhals.from_native(data, eager_only=True)
    rows = frame[places]
    is_own = library in (None, str(rows.implementation))
    return rows if is_own else narwhals.from_native(_as_frame(_as_arrow(rows).to_batches(), cast(Library, library)))


def _as_arrow(rows: Any) -> Any:
    try:
        table = rows.to_arrow()
    except (TypeError, ValueError, OverflowError, NotImplementedError) as error:
        cause = str(error.args[-1]).rstrip(".")
        raise InputError(f"A column of the rows has no one type: {cause}. Make it text, or leave it out.") from None
    return table.drop_columns([name for name in table.column_names if name.startswith("__index_level_")])


def _as_frame(batches: Iterable[Any], library: Library) -> Any:
    table = importlib.import_module("pyarrow").Table.from_batches(list(batches))
    if library == "polars":
        return importlib.import_module("polars").from_arrow(table)
    return table.to_pandas() if library == "pandas" else table


class _RowReader(MatrixReader):
    """Each cell is a row, which knows its place, whether it is wanted, and its scores."""

    def __init__(self, options: AnyOptions, scores: Any, where: Mapping[str, Any] | Iterable[str]) -> None:
        super().__init__(options)
        self._scores, self._where = scores, where
        self._scored: dict[Any, Any] = {}
        """The column of each class's scores, or under None that of the only one."""

    def choose(self, chooser: Chooser, actual: Any, predictions: Mapping[str, Any]) -> dict[str, Any]:
        scores, has_threshold = self._scores, self.options.get("threshold") is not None
        columns, positive = chooser.source.columns, self.options.get("positive")
        is_one = (
            has_threshold
            or (np.ndim(scores) == 1 and not isinstance(scores[0], str))
            or (
                isinstance(scores, str)
                and "*" not in scores
                and f"{scores}_0" not in columns
                and not chooser.source.list_length(find_named(scores, columns, "scores"))
            )
        )
        has_labels = predictions[""] is not None or find_usual("predicted", columns)
        self.options = {**self.options, "scores": scores if has_threshold or not (has_labels or is_one) else None}
        sides = super().choose(chooser, actual, predictions)
        if has_threshold:
            self._scored = {None: sides["score"].column}
        elif is_one:
            self._scored = {None: one_score(chooser, "score", sides["actual"], scores, positive)}
        elif of_classes := self._of_classes(chooser, sides):
            table = None if of_classes.table is None else read_numbers(of_classes.table, "scores").T
            self._scored = dict(of_classes.scores if table is None else zip(of_classes.scores, table, strict=True))
        elif usual := usual_score(chooser.unused, positive) or next(
            (c for c in chooser.unused if squash(c) in CONFIDENCES), None
        ):
            self._scored = {None: usual}
        return sides

    def _of_classes(self, chooser: Chooser, sides: Mapping[str, Any]) -> Largest | None:
        if isinstance(sides["predicted"], Largest):
            return sides["predicted"]
        if self._scores is not None:
            return class_scores(chooser, sides["actual"], self._scores, self.options)
        with suppress(InputError):  # they were not asked for, and only set the order
            return class_scores(chooser, sides["actual"], None, {**self.options, "ignore": None})
        return None

    def count(self, chooser: Chooser, columns: Mapping[str, Any], weights: Any, counts: Any) -> RawCounts:
        tests = {}
        where = (
            self._where if isinstance(self._where, Mapping) else conditions.parsed(self._where, chooser.source.columns)
        )
        for place, (given, meaning) in enumerate(where.items()):
            name = find_named(str(given), chooser.source.columns, "where")
            start, column = conditions.column_for(name, meaning)
            if isinstance(column, Numbers) and isinstance(chooser.source, MemorySource):
                read_numbers(chooser.source.column(name), f"For a range, column {name!r}")
            tests[f"{start}:where {place}"] = column, name, meaning
        scores = {f"score:class {place}": Numbers(column) for place, column in enumerate(self._scored.values())}
        further = {role: column for role, (column, *_) in tests.items()} | scores
        raw = super().count(chooser, {**columns, **further, _ROW: EachRow()}, weights, counts)
        tally = raw.tally
        wanted = np.ones(len(tally), bool)
        merges = self.options.get("spellings") == "merge"
        for role, (_, name, meaning) in tests.items():
            wanted &= conditions.rows_meeting(raw, role, name, meaning, merges=merges)
        self._table = np.array([tally.values[role].numbers for role in scores])
        self._wanted = wanted
        values = {role: each for role, each in tally.values.items() if role not in further}
        return replace(
            raw,
            tally=tally.with_values(values).with_keys({r: key for r, key in tally.keys.items() if r not in further}),
        )

    def rows_of(self, chooser: Chooser, actual: Any, predicted: Any) -> Counted:
        return self.finish(self.checked(self.counted_from(chooser, actual, predicted)[1]))

    def places(self, counted: Counted, cell: Sequence[object] | None) -> Array:
        tally, classes = counted.tally, counted.classes
        actual, predicted, rows = tally.keys["actual"].codes, tally.keys["predicted"].codes, tally.values[_ROW].numbers
        kept = actual != predicted
        if cell is not None:
            if isinstance(cell, str) or len(cell := as_found(cell, classes.labels)) != 2:
                raise InputError(f"A cell is an actual and a predicted class, not {cell!r}.")
            kept = (actual == classes.position(cell[0])) & (predicted == classes.position(cell[1]))
        kept = np.flatnonzero(kept & self._wanted[rows])
        if not self._scored:
            return np.asarray(rows[kept])
        if None in self._scored:
            sure = _sureness(self._table[0, rows].astype(float), predicted)[kept]
        else:
            own = {find_spelled(label, classes.labels): place for place, label in enumerate(self._scored)}
            columns = np.array([own.get(label, -1) for label in classes.labels])
            table, each = self._table[:, rows[kept]], np.arange(len(kept))
            # A prediction without a column, such as one of an ignored label, goes by the largest score.
            of_predicted, of_actual = (
                np.where(columns[side[kept]] < 0, otherwise, table[columns[side[kept]], each])
                for side, otherwise in ((predicted, table.max(axis=0)), (actual, 0))
            )
            with np.errstate(invalid="ignore"):
                sure = of_predicted - np.where(actual[kept] == predicted[kept], 0, of_actual)
        return np.asarray(rows[kept][np.argsort(-sure, kind="stable")])


def _sureness(scores: Array, predicted: Array) -> Array:
    """A score that parts two predicted classes is for one of them. Any other is the confidence in the prediction."""
    known = ~np.isnan(scores)
    sides = [scores[known & (predicted == label)] for label in np.unique(predicted[known])[:3]]
    low, high = sorted(sides, key=np.min) if len(sides) == 2 else (scores[known], scores[:0])
    if not len(high) or low.max() > high.min():
        return scores
    are_chances = low.min() >= -ROUNDING and high.max() <= 1 + ROUNDING
    middle, boundary = (0.5 if are_chances else (low.max() + high.min()) / 2), high.min()
    return np.asarray(np.where(scores >= boundary, scores - middle, middle - scores))
