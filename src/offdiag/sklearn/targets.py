"""Arguments as scikit-learn takes them. Labels are checked once they are counted, on their distinct values."""

import math
from datetime import date, timedelta
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.grouping import renumber
from offdiag.counting.tally import check_total
from offdiag.errors import InputError, listing
from offdiag.sklearn.signals import check_array_like, is_sparse
from offdiag.sources.amounts import checked_weights
from offdiag.sources.columns import read_column, read_numbers

ArrayLike: TypeAlias = Any

MULTILABEL = "multilabel-indicator"

_WHOLE = frozenset((int, bool))


class Labels(NamedTuple):
    """One label for each row, as in `Key`."""

    codes: Array
    levels: Array | None = None
    is_float: bool = False
    """Whether codes without levels stand for whole floats, which a report prints as 1.0."""

    def values(self, codes: Array) -> list[Any]:
        if self.levels is not None:
            codes = self.levels[codes]
        return (codes.astype(float) if self.is_float else codes).tolist()  # type: ignore[no-any-return]


class Indicators(NamedTuple):
    """Anything that is not one label for each row. It is dense, or sparse by rows."""

    cells: Any
    kind: str


def read_target(values: ArrayLike, name: str, *, sparse: bool = False) -> Labels | Indicators:
    if type(values) is np.ndarray and values.ndim == 1 and values.dtype.kind == "i" and values.dtype.isnative:
        return Labels(values)
    check_array_like(name, values, sparse=sparse)
    if is_sparse(values):
        return _sparse_table(values, name)
    if isinstance(values, list | tuple) and values and _is_row(values[0]):
        values = _from_rows(values)
    shape: Any = getattr(values, "shape", ())
    if len(shape) > 1:
        values = values if isinstance(values, np.ma.MaskedArray) else np.asarray(values)
        if len(shape) > 2 or shape[1] != 1:
            return Indicators(np.asarray(values), _table_kind(values, name) if len(shape) == 2 else "unknown")
        values = values[:, 0]
    key = read_column(values, name).key
    dtype = str(getattr(values, "dtype", getattr(values, "type", ""))).lower() if key.levels is None else ""
    return Labels(key.codes, key.levels, "float" in dtype or dtype == "double")


def _is_row(value: object) -> bool:
    return isinstance(value, list | tuple | range) or bool(getattr(value, "ndim", 0))


def _from_rows(rows: Any) -> Array:
    try:
        table = np.asarray(rows)
    except ValueError:
        raise InputError(
            "You appear to be using a legacy multi-label data representation. Sequence of sequences are no longer "
            "supported; use a binary array or sparse matrix instead - the MultiLabelBinarizer transformer can "
            "convert to this format. offdiag.MultilabelConfusion takes lists of labels as they are."
        ) from None
    return np.array(rows, object) if table.dtype.kind == "U" else table  # NumPy would turn 1 and NaN into text


def _sparse_table(values: Any, name: str) -> Indicators:
    if values.ndim != 2 or values.shape[1] < 2:
        raise TypeError("Sparse input is only supported when targets are of multilabel type")
    table = values.tocsr(copy=True)
    table.sum_duplicates()
    return Indicators(table, _table_kind(table.data, name))


def _table_kind(cells: Array, name: str) -> str:
    if cells.dtype.kind in "biuf" and not np.ma.is_masked(cells) and ((cells == 0) | (cells == 1)).all():
        return MULTILABEL
    key = read_column(cells.ravel(), name).key.compact()
    values = key.levels.tolist()
    if set(values) <= {0, 1}:
        return MULTILABEL
    kind = kind_of(values, name)
    if kind == "binary" and not isinstance(values[0], str):
        raise InputError(f"{name} is an indicator of {listing(values)}. It must hold 0 and 1: try `{name} > 0`.")
    return "continuous-multioutput" if kind == "continuous" else "multiclass-multioutput"


def kind_of(values: list[Any], name: str) -> str:
    """scikit-learn's name for a target with these distinct values."""
    types = set(map(type, values))
    if not (types <= _WHOLE or types == {str}):
        if type(None) in types:
            raise InputError(f"Input {name} contains NaN. Every row needs a label: fill or drop the missing ones.")
        if bytes in types:
            raise TypeError(f"Support for labels represented as bytes is not supported. Decode those of {name}.")
        if complex in types:
            raise InputError(f"Complex data not supported, and {name} holds {listing(values)}.")
        refuse_mixed(values)
        if not all(issubclass(kind, str | int | float | date | timedelta) for kind in types):
            return "unknown"
        if math.inf in values or -math.inf in values:
            raise InputError(f"Input {name} contains infinity or a value too large to be a class.")
        if any(isinstance(value, float) and value % 1 for value in values):
            return "continuous"
    return "binary" if len(values) <= 2 else "multiclass"


def refuse_mixed(values: list[Any]) -> None:
    examples = {isinstance(value, str): value for value in reversed(values)}
    if len(examples) > 1:
        raise InputError(
            f"Mix of label input types (string and number); Got {listing(examples.values())}. Convert them to one type."
        )


def classes_of(target: Labels, name: str) -> tuple[str, list[Any], Array]:
    """The kind of target; and if it has classes, those in order, with each row's position among them."""
    codes, distinct = renumber(target.codes)
    values = target.values(distinct)
    kind = kind_of(values, name)
    if kind not in ("binary", "multiclass"):
        return kind, values, codes
    classes = sorted(values)
    return kind, classes, codes if classes == values else positions(values, classes)[codes]


def positions(values: list[Any], classes: list[Any]) -> Array:
    """Where each value stands among the classes; -1 if nowhere."""
    index = {label: position for position, label in enumerate(classes)}
    return np.array([index.get(value, -1) for value in values], np.intp)


def read_labels(labels: ArrayLike) -> list[Any]:
    """The `labels` option as Python values."""
    check_array_like("labels", labels)
    listed = labels if isinstance(labels, list | tuple | range) else np.asarray(labels, object)
    if getattr(listed, "ndim", 1) != 1:
        raise InputError(f"labels must be a list of classes, not {labels!r}.")
    return [label.item() if isinstance(label, np.generic) else label for label in listed]


def as_printed(classes: list[Any]) -> list[Any]:
    """Labels as one array would hold them: 1 beside 2.0 is 1.0."""
    return classes if len(set(map(type, classes))) < 2 else list(np.asarray(classes).tolist())


def rows_of(target: Labels | Indicators) -> int:
    return len(target.codes) if isinstance(target, Labels) else int(target.cells.shape[0])


def check_lengths(*lengths: int, empty: bool = False) -> None:
    if len(set(lengths)) > 1:
        raise InputError(f"Found input variables with inconsistent numbers of samples: {list(lengths)}")
    if not lengths[0] and not empty:
        raise InputError(
            "Found empty input array (e.g., `y_true` or `y_pred`) while a minimum of 1 sample is required."
        )


def read_array(values: ArrayLike, name: str, *, finite: bool = True) -> Array:
    check_array_like(name, values)
    if getattr(getattr(values, "dtype", None), "kind", "") == "c":
        raise InputError(f"Complex data not supported, and {name} is complex.")
    array = read_numbers(values, name)
    if finite and array.dtype.kind == "f" and np.count_nonzero(np.isfinite(array)) < array.size:
        found = "NaN" if np.isnan(array).any() else "infinity"
        raise InputError(f"Input {name} contains {found}. Fix or drop those rows.")
    return array


def as_column(array: Array) -> Array:
    if array.ndim == 1:
        return array
    if array.ndim != 2 or array.shape[1] != 1:
        raise InputError(f"y should be a 1d array, got an array of shape {array.shape} instead.")
    return array[:, 0]


def read_weights(sample_weight: ArrayLike, rows: int) -> Array | None:
    """The weights as int64 or float64, so that no sum is taken in a narrower type."""
    if sample_weight is None:
        return None
    given = read_array(sample_weight, "sample_weight")
    if given.ndim:
        check_lengths(rows, rows, len(given))
    if given.ndim != 1:
        raise InputError(f"Sample weights must be 1D array or scalar, got {given.ndim}D array.")
    weights = checked_weights(given, "sample_weight", "row {}".format)
    if not weights.any():
        raise InputError("Sample weights must contain at least one non-zero number.")
    if given.dtype.kind == "f":
        return weights
    check_total(given)
    return given.astype(np.int64, copy=False)
