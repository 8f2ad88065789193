"""The sizes of cells and clusters, counted in an engine. However many there are, few sizes are distinct."""

import math
import operator
from collections.abc import Sequence
from decimal import Decimal
from functools import reduce
from numbers import Real
from typing import Any

import narwhals as nw
import numpy as np

from offdiag.counting.keys import Key, objects
from offdiag.counting.tally import Tally
from offdiag.errors import InputError, listing, plural
from offdiag.kinds.clusterings.sizes import PARTS
from offdiag.labels.classes import as_labels
from offdiag.labels.counted import Counted
from offdiag.labels.set_aside import NOTHING_ASIDE, RowsAside
from offdiag.options import AnyOptions
from offdiag.sources.columns import is_missing, read_numbers
from offdiag.sources.engines import EngineSource, collected, is_text
from offdiag.sources.opening import opened
from offdiag.sources.source import Origin
from offdiag.sources.spellings import number_in
from offdiag.sources.unused_columns import refuse_unused_counts

# Offsets of the parts' noise items, and of the rows that lack a value, have noise of another type, or lack only
# the prediction.
_LOOSE, _MISSING, _MISTYPED, _UNANSWERED = 3, 6, 9, 12


def read_sizes(true: Any, predicted: Any, options: AnyOptions) -> Counted:
    """A histogram of sizes for the cells and for each side. Squares are taken of those, so nothing can overflow."""
    data, noise, within, counts, missing = (
        options.get(name) for name in ("data", "noise", "within", "counts", "missing")
    )
    with opened(data) as chooser:
        source = chooser.source
        assert isinstance(source, EngineSource)
        sides = {role: chooser.named(role, name) for role, name in (("actual", true), ("predicted", predicted))}
        blocks = {f"b{place}": name for place, name in enumerate(chooser.several("within", within).values())}
        sides = chooser.required(sides)
        if counts is None:
            refuse_unused_counts(chooser)
    keys = {name: source.key(column) for name, column in (sides | blocks).items()}
    cells = source.frame.select(**keys).group_by(*keys).agg(size=nw.len()).with_columns(nw.col("size").cast(nw.Int64))
    loose = {role: _is_noise(role, source.schema[name], noise) for role, name in sides.items()}
    blank = {role: nw.col(role).is_null() & ~loose[role] for role in sides}
    lacking = _any([blank["actual"], *(nw.col(name).is_null() for name in blocks)])
    mistyped = _any([_holds(role, source.schema[name], _lookalikes(noise)) for role, name in sides.items()])
    fault = nw.when(lacking).then(_MISSING).otherwise(blank["predicted"].cast(nw.Int64) * _UNANSWERED)
    fault = nw.when(mistyped).then(_MISTYPED).otherwise(fault)
    cells = cells.with_columns(fault=fault, loose_actual=loose["actual"], loose_predicted=loose["predicted"])

    def histogram(frame: Any, part: int, is_loose: nw.Expr) -> Any:
        offset = nw.when(nw.col("fault") > 0).then(nw.col("fault")).otherwise(is_loose.cast(nw.Int64) * _LOOSE)
        counted = frame.select("size", kind=(offset + part).cast(nw.Int64)).group_by("kind", "size").agg(times=nw.len())
        return counted.select(nw.all().cast(nw.Int64))

    queries = [histogram(cells, 0, nw.col("loose_actual") | nw.col("loose_predicted"))]
    for part, role in enumerate(sides, 1):
        clusters = cells.group_by(role, *blocks, "fault", f"loose_{role}").agg(nw.col("size").sum())
        queries.append(histogram(clusters, part, nw.col(f"loose_{role}")))
    found = collected(nw.concat(queries))
    kind, size, times = (read_numbers(found[name], name).astype(np.int64) for name in ("kind", "size", "times"))
    if (kind == _MISTYPED).any():
        raise InputError(
            f"noise holds {listing(as_labels(noise))}, and some ids differ from that only in being text or a number. "
            "Convert them to one type."
        )
    left_out = np.array([(size * times)[kind == fault].sum() for fault in (_MISSING, _UNANSWERED)])
    dropped = int(left_out.sum())
    if dropped and missing != "drop":
        raise InputError(
            f"An id is missing in {plural(dropped, 'row')}. Fill those in, leave them out with missing='drop', "
            "or, if a blank means that the item is in no cluster, pass noise=''."
        )
    parts = []
    for place, name in enumerate(PARTS):
        alone = (size * times)[kind == _LOOSE + place].sum()
        sizes, occurrences = np.append(size[kind == place], 1), np.append(times[kind == place], alone)
        parts.append(
            Tally.count({"part": Key(np.zeros(len(sizes), int), objects([name])), "size": Key(sizes)}, occurrences)
        )
    set_aside = (
        RowsAside.of_rows("missing", Tally({}, left_out), [np.array([False, True])]) if dropped else NOTHING_ASIDE
    )
    tally = Tally.merge(parts)
    return Counted(tally.take(tally.items > 0), set_aside=set_aside, origin=Origin(columns=dict(chooser.chosen)))


def _any(conditions: Sequence[nw.Expr]) -> nw.Expr:
    return reduce(operator.or_, conditions)


def _is_noise(name: str, dtype: Any, noise: Any) -> nw.Expr:
    values = [-1, "-1", ""] if noise is True else [] if noise is False else as_labels(noise)
    listed = _holds(name, dtype, values)
    return listed | nw.col(name).is_null() if any(is_missing(v) or v == "" for v in values) else listed


def _lookalikes(noise: Any) -> list[Any]:
    """The noise ids as text if they are numbers, and the other way round."""
    values = [] if isinstance(noise, bool) else as_labels(noise)
    numbers = [number_in(value) for value in values if isinstance(value, str)]
    return [*numbers, *(str(value) for value in values if isinstance(value, Real) and not is_missing(value))]


def _holds(name: str, dtype: Any, values: Sequence[Any]) -> nw.Expr:
    """Values of another type than the column's equal nothing in it; engines would cast them, or fail."""
    column = nw.col(name)
    present: list[Any] = [
        value.item() if isinstance(value, np.generic) else value for value in values if not is_missing(value)
    ]
    ids: list[Any]
    if is_text(dtype):
        column, ids = column.cast(nw.String), [value for value in present if isinstance(value, str)]
    elif dtype == nw.Boolean:
        ids = [bool(value) for value in present if value in (0, 1)]
    elif dtype.is_integer():
        ids = [
            math.floor(value) for value in present if isinstance(value, Real | Decimal) and float(value).is_integer()
        ]
    elif dtype.is_numeric():
        ids = [float(value) for value in present if isinstance(value, Real | Decimal)]
    else:
        ids = [value for value in present if not isinstance(value, str | Real | Decimal)]
    known = ~nw.col(name).is_null()
    return known & _any([(column == value).fill_null(False) for value in ids]) if ids else known & ~known
