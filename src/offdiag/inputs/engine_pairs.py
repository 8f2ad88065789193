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

from offdiag.arrays import Array, sum_by
from offdiag.counting.tally import Tally
from offdiag.errors import InputError, listing, plural
from offdiag.inputs import shapes
from offdiag.inputs.accounting import Missing
from offdiag.inputs.classes import as_labels
from offdiag.inputs.columns import is_missing, read_numbers
from offdiag.inputs.engines import EngineSource, collected, is_text
from offdiag.inputs.opening import opened
from offdiag.inputs.set_aside import SetAside
from offdiag.inputs.source import Origin
from offdiag.inputs.spellings import number_in

_PARTS = ("cells", "true", "predicted")
# Offsets of the parts' noise items, and of the rows that lack a value, have noise of another type, or lack only
# the prediction.
_LOOSE, _MISSING, _MISTYPED, _UNANSWERED = 3, 6, 9, 12


def read_sizes(
    data: Any, true: Any, predicted: Any, *, noise: Any, within: Any, counts: Any, missing: Missing
) -> tuple[dict[str, tuple[Array, Array]], SetAside, Origin]:
    """A histogram of sizes for the cells and for each side. Squares are taken of those, so nothing can overflow."""
    if missing not in ("error", "drop"):
        raise InputError(f"missing must be 'error' or 'drop', not {missing!r}.")
    with opened(data) as chooser:
        source = chooser.source
        assert isinstance(source, EngineSource)
        sides = {role: chooser.named(role, name) for role, name in (("actual", true), ("predicted", predicted))}
        blocks = {f"b{place}": name for place, name in enumerate(chooser.several("within", within).values())}
        sides = chooser.required(sides)
        if counts is None:
            shapes.refuse_unused_counts(chooser)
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
    histograms = {}
    for place, name in enumerate(_PARTS):
        alone = (size * times)[kind == _LOOSE + place].sum()
        sizes, places = np.unique(np.append(size[kind == place], 1), return_inverse=True)
        occurrences = sum_by(places, np.append(times[kind == place], alone), len(sizes))
        histograms[name] = sizes[occurrences > 0], occurrences[occurrences > 0]
    set_aside = SetAside.of_rows("missing", Tally({}, left_out), [np.array([False, True])]) if dropped else SetAside()
    return histograms, set_aside, Origin(columns=dict(chooser.chosen))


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
