"""One column, from any container, as integer codes. Foreign libraries are recognised without being imported."""

import sys
from array import array as packed_array
from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.codes import kernels_pay, renumber_by_sorting, sample
from offdiag.counting.grouping import renumber
from offdiag.counting.keys import Key, encode, objects
from offdiag.counting.threads import in_parallel
from offdiag.errors import InputError
from offdiag.sources.tensors import tensor_library, to_host


class HasArray(Protocol):
    def __array__(self) -> Array: ...


IntoColumn: TypeAlias = Iterable[object] | HasArray | int | None
"""A list, an array, a tensor, a pandas, Polars or Arrow column; or a column's name when `data=` is given."""

_SHORT = 2000


@dataclass(frozen=True)
class Categories:
    """The classes that a categorical column declares."""

    values: tuple[Any, ...]
    ordered: bool


@dataclass(frozen=True)
class Column:
    key: Key
    shape: tuple[int, ...]
    categories: Categories | None = None


def library_of(value: object) -> str:
    """The package that defines the container: "pandas", "polars", "pyarrow", "numpy", "builtins", ..."""
    for kind in type(value).__mro__:
        package = kind.__module__.partition(".")[0]
        if package in ("numpy", "pandas", "polars", "pyarrow", "PIL"):
            return package
    return type(value).__module__.partition(".")[0]


def read_column(values: Any, role: str) -> Column:
    """Encode `values`; `role` names them in messages."""
    try:
        if type(values) is np.ndarray:
            return _from_numpy(values, role)
        if tensor_library(values):
            return _from_numpy(to_host(values), role)
        library = library_of(values)
        if library == "pandas" and values.ndim == 1:
            return _from_pandas(values, role)
        if library == "polars" and len(values.shape) == 1:
            return _from_polars(values, role)
        if library == "pyarrow" and hasattr(values, "null_count"):
            return _from_arrow(values, role)
        if library == "PIL":
            return _from_numpy(_pixels(values, role), role)
        if isinstance(values, np.ma.MaskedArray):
            return _with_missing(_from_numpy(values.data, role), np.ma.getmaskarray(values).ravel())
        if hasattr(values, "__array__"):
            return _from_numpy(np.asarray(values), role)
        return _from_python(values, role)
    except (TypeError, NotImplementedError) as error:
        raise InputError(f"{role} must hold one label for each item, such as a number or a string ({error}).") from None


def read_columns(columns: Mapping[str, Any]) -> list[Column]:
    """Encode columns under their roles; long ones side by side, since their libraries release the GIL."""
    shape = getattr(next(iter(columns.values()), None), "shape", None) or (0,)
    return in_parallel(lambda role: read_column(columns[role], role), columns, rows=shape[0])


def read_numbers(values: Any, role: str) -> Array:
    """Weights, counts or scores as a numeric array of their own shape, with NaN where one is missing."""
    if tensor_library(values):
        values = to_host(values)
    if isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(float), np.nan)
    try:
        array = np.asarray(values if hasattr(values, "__array__") else _as_list(values, role))
        if array.dtype == object and array.ndim == 1 and len(array) and np.ndim(array[0]):  # a column of lists
            array = np.array([np.asarray(each) for each in array])
        if array.dtype == object and not any(isinstance(value, str | bytes) for value in array.flat):
            array = np.array([np.nan if is_missing(v) else v for v in array.flat], float).reshape(array.shape)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{role} must hold one number for each item ({error}).") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{role} must hold numbers, not values such as {array.ravel()[:1].tolist()}.")
    return array


def is_missing(value: Any) -> bool:
    if value is None or type(value).__name__ in ("NAType", "MaskedConstant"):
        return True
    return bool(value != value)  # NaN and NaT


def _as_list(values: Any, role: str) -> list[Any] | tuple[Any, ...]:
    if isinstance(values, list | tuple):
        return values
    if isinstance(values, str):
        raise InputError(f"{role} is the string {values!r}. To name a column, pass its table or file as data=.")
    if isinstance(values, bytes | Mapping | Set) or not isinstance(values, Iterable):
        raise InputError(f"{role} must be a list, an array or a column, not {type(values).__name__}.")
    return list(values)


def _from_python(values: Any, role: str) -> Column:
    values = _as_list(values, role)
    if len(values) and hasattr(values[0], "getbands"):
        images = [_pixels(image, role) for image in values]
        if len({image.shape for image in images}) > 1:
            raise InputError(f"The images of {role} differ in size. Count them one by one with an Accumulator.")
        return _from_numpy(np.stack(images), role)
    if len(values) and (isinstance(values[0], list | range) or getattr(values[0], "ndim", 0)):
        return _from_nested(values, role)
    if len(values) > _SHORT and type(values[0]) is int and (integers := _as_integers(values)) is not None:
        return Column(Key(integers), (len(values),))
    key = _few_texts(values) or encode(values)
    if len(key.levels) and hasattr(key.levels[0], "__dlpack__"):  # tensors hash by identity
        key = encode([value.item() for value in values])
    return Column(Key(key.codes, _plain(key.levels)), (len(values),))


def _few_texts(values: Sequence[Any]) -> Key | None:
    """The fast route, where a sample has only plain texts, and repeats them."""
    if len(values) <= _SHORT or type(values[0]) is not str or not kernels_pay(len(values)):
        return None
    sampled = values[:: len(values) // 200 + 1]
    if set(map(type, sampled)) != {str} or 2 * len(set(sampled)) > len(sampled):
        return None
    from offdiag.counting.strings import encode_list

    return encode_list(values)


def _pixels(image: Any, role: str) -> Array:
    """A PIL image's classes. With a palette, those are its indexes."""
    if len(image.getbands()) > 1:
        raise InputError(
            f"{role} is an image in {image.mode}, whose channels would each count as an item. A mask has one channel: "
            "a palette's indexes, or levels of grey."
        )
    return np.asarray(image).astype(np.uint8) if image.mode == "1" else np.asarray(image)


def _as_integers(values: Any) -> Array | None:
    """Unlike NumPy, these two refuse whatever is not an integer, and never cast it."""
    try:
        return np.frombuffer(bytearray(values), np.uint8)
    except (TypeError, ValueError):
        with suppress(TypeError, OverflowError):
            return np.frombuffer(packed_array("q", values), np.int64)
    return None


def _from_nested(rows: Any, role: str) -> Column:
    if len({len(row) for row in rows}) > 1:
        raise InputError(f"The rows of {role} differ in length. A confusion matrix needs one label for each item.")
    return _from_numpy(np.array([row.tolist() if hasattr(row, "tolist") else row for row in rows], object), role)


def _plain(levels: Array) -> Array:
    """Levels as Python's own values, with None for every kind of missing one."""
    if levels.dtype.kind in "biu" or (levels.dtype.kind == "f" and not np.isnan(levels).any()):
        return levels
    if levels.dtype.kind in "Mm" and np.datetime_data(levels.dtype)[0] in ("ns", "ps", "fs", "as"):
        coarser = levels.astype(f"{levels.dtype.kind}8[us]")  # or they would become bare integers
        exact = ((coarser == levels) | np.isnat(levels)).all()
        return objects(coarser.tolist() if exact else (None if np.isnat(level) else str(level) for level in levels))
    values = levels.tolist()
    if set(map(type, values)) <= {str, int, bool, type(None)}:
        return levels if levels.dtype == object else objects(values)
    return objects(map(_plain_value, values))


def _plain_value(value: Any) -> Any:
    if is_missing(value):
        return None
    if type(value).__name__ in ("Interval", "Period"):  # what pandas.cut and to_period make
        return str(value)
    return value.item() if isinstance(value, np.generic) else value


def _from_numpy(array: Array, role: str) -> Column:
    if array.ndim == 0:
        raise InputError(f"{role} must be a list, an array or a column, not the single value {array.item()!r}.")
    flat = array if array.ndim == 1 else array.reshape(-1)
    if not flat.dtype.isnative:
        flat = flat.astype(flat.dtype.newbyteorder("="))
    return Column(_encode_array(flat), array.shape)


def _encode_array(flat: Array) -> Key:
    kind, width = flat.dtype.kind, flat.dtype.itemsize
    if kind == "i" or (kind == "u" and width < 8):
        return Key(flat)
    if kind == "b":
        return Key(flat.view(np.uint8), np.arange(256) > 0)
    if kind == "u" and flat.max(initial=0) < 1 << 63:
        return Key(flat.view(np.int64))
    if kind == "f":
        with np.errstate(invalid="ignore"):
            whole = flat.astype(np.int32)
        if (whole == flat).all():
            return Key(whole)
    if kind in "ufMm" and width <= 8:
        codes, bits = renumber(flat.view(f"i{width}"))
        return _merge_equal(codes, bits.astype(f"i{width}").view(flat.dtype))
    if kind in "US" and len(np.unique(sample(flat))) < 64:
        codes, distinct = renumber_by_sorting(flat)
        return Key(codes, _plain(distinct))
    key = encode(flat.tolist())
    return Key(key.codes, _plain(key.levels))


def _merge_equal(codes: Array, levels: Array) -> Key:
    if levels.dtype.kind == "f" and np.count_nonzero(levels == 0) > 1:  # 0.0 and -0.0 differ in their bits
        zeros = np.flatnonzero(levels == 0)
        codes = np.where(codes == zeros[1], zeros[0], codes)
    return Key(codes, _plain(levels))


def _with_missing(column: Column, missing: Array) -> Column:
    if not missing.any():
        return column
    key = column.key.compact()
    return Column(Key(np.where(missing, -1, key.codes), objects([*key.levels.tolist(), None])), column.shape)


def _coded(codes: Array, levels: Array, categories: Categories | None = None) -> Column:
    """A column that its library has already coded, with -1 for a missing value."""
    return Column(Key(codes, np.append(_plain(levels).astype(object), objects([None]))), (len(codes),), categories)


def _from_pandas(values: Any, role: str) -> Column:
    if isinstance(values.dtype, np.dtype) and values.dtype != object:
        return _from_numpy(values.to_numpy(), role)
    array = getattr(values, "array", values)
    if hasattr(array, "categories"):
        levels = array.categories.to_numpy(object)
        return _coded(array.codes, levels, Categories(tuple(_plain(levels)), bool(array.ordered)))
    if getattr(values.dtype, "storage", None) == "pyarrow":
        return _from_arrow(array.__arrow_array__(), role)
    if values.dtype == object:
        return _from_numpy(values.to_numpy(), role)
    codes, levels = array.factorize()
    return _coded(codes, levels.to_numpy(object))


def _from_polars(values: Any, role: str) -> Column:
    polars = sys.modules["polars"]
    if values.dtype == polars.Enum:
        levels = values.dtype.categories.to_numpy()
        codes = values.to_physical().cast(polars.Int64).fill_null(-1).to_numpy()
        return _coded(codes, levels, Categories(tuple(levels), ordered=True))
    if values.dtype in (polars.String, polars.Categorical):
        coded = _by_hash(values.cast(polars.String)) if len(values) > _SHORT else None
        return coded or _from_python(values.to_list(), role)
    if (values.dtype.is_integer() and "128" not in str(values.dtype)) or values.dtype.is_float():
        return _with_missing(_from_numpy(values.fill_null(0).to_numpy(), role), values.is_null().to_numpy())
    if values.dtype == polars.Boolean and not values.null_count():
        return _from_numpy(values.to_numpy(), role)
    return _from_python(values.to_list(), role)


def _by_hash(texts: Any) -> Column | None:
    """Polars' strings, coded by their hashes. None if two of those collide, which is checked."""
    codes, hashes = renumber(texts.hash().to_numpy().view(np.int64))
    example = np.empty(len(hashes), np.int64)
    example[codes] = np.arange(len(codes))
    levels = texts.gather(example)
    return Column(Key(codes, levels.to_numpy()), (len(codes),)) if levels.gather(codes).equals(texts) else None


def _from_arrow(values: Any, role: str) -> Column:
    arrow = sys.modules["pyarrow"]
    if not len(values) and not arrow.types.is_dictionary(values.type):
        return _from_python([], role)
    if isinstance(values, arrow.Array):
        values = arrow.chunked_array([values])
    if arrow.types.is_integer(values.type) and values.null_count:
        return _with_missing(_from_numpy(values.fill_null(0).to_numpy(), role), values.is_null().to_numpy())
    if arrow.types.is_integer(values.type) or arrow.types.is_floating(values.type):
        return _from_numpy(values.to_numpy(), role)
    is_text = arrow.types.is_string(values.type) or arrow.types.is_large_string(values.type)
    if is_text and not values.null_count and kernels_pay(len(values)):
        from offdiag.counting.strings import encode_arrow

        if key := encode_arrow(values.chunks, wide=arrow.types.is_large_string(values.type)):
            return Column(key, (len(values),))
    declared, zone = arrow.types.is_dictionary(values.type), getattr(values.type, "tz", None)
    if zone:  # Python's times, which end at microseconds, keep the zone that NumPy's would lose
        values = values.cast(arrow.timestamp("us", zone), safe=False)
    coded = (values if declared else values.dictionary_encode()).combine_chunks()
    levels = coded.dictionary.to_numpy(zero_copy_only=False)
    codes = (coded.indices.cast("int64").fill_null(-1) if declared or coded.null_count else coded.indices).to_numpy()
    if declared or zone:
        unique = encode(coded.dictionary.to_pylist())  # a dictionary may hold a value twice
        codes, levels = np.append(unique.codes.astype(np.int64), -1)[codes], unique.levels
    return _coded(codes, levels, Categories(tuple(_plain(levels)), ordered=True) if coded.type.ordered else None)
