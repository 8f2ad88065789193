"""Results as other tools want them: a flat dict of floats, and a data frame."""

import importlib
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from offdiag.errors import InputError, listing
from offdiag.intervals.estimate import Estimate
from offdiag.metrics.request import IntoMetrics, Request, items_in

_AS_WORDS = str.maketrans({"<": "lt", ">": "gt", "+": "plus", "%": "pct"})

Library: TypeAlias = Literal["pandas", "polars", "pyarrow"]


def named_requests(metrics: IntoMetrics) -> dict[str, Request]:
    """Each request under the name that it was asked by."""
    return {
        item.strip() if isinstance(item, str) else Request.of(item).name: Request.of(item) for item in items_in(metrics)
    }


def flat_scores(scores: Iterable[tuple[Sequence[object], float]], prefix: str) -> dict[str, float]:
    """Each score comes with the parts of its key. Trackers take only letters, digits and a few marks in one."""
    found: dict[str, float] = {}
    for parts, score in scores:
        key = prefix + "/".join(
            re.sub(r"[^\w.\- ]", "_", str(part).rstrip(")]").translate(_AS_WORDS)) for part in parts
        )
        if key in found:
            raise InputError(f"Two scores would have the key {key!r}. Rename one of their classes, groups or models.")
        found[key] = score
    return found


def frame_of(
    library: Library,
    first: Mapping[str, Sequence[Any]],
    estimates: Mapping[str, Sequence[Estimate]],
    *,
    with_ends: bool,
) -> Any:
    """The `first` columns, then each metric's value with the ends of its interval."""
    import narwhals

    if library not in get_args(Library):
        raise InputError(f"library must be one of {listing(get_args(Library))}, not {library!r}.")
    columns: dict[str, Any] = {name: _of_one_type(values) for name, values in first.items()}
    for name, found in estimates.items():
        for ending, part in {"": "value", **({"_low": "low", "_high": "high"} if with_ends else {})}.items():
            columns.setdefault(name + ending, np.array([getattr(each, part) for each in found], float))
    return narwhals.from_dict(columns, backend=importlib.import_module(library)).to_native()


def _of_one_type(values: Sequence[Any]) -> Sequence[Any]:
    if isinstance(values, np.ndarray) or len(kinds := set(map(type, values))) < 2 or kinds == {int, float}:
        return values
    return list(map(str, values))
