"""NumPy's files, written out as Parquet a piece at a time. Nothing is unpickled."""

import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any

import numpy as np

from offdiag.arrays import Array
from offdiag.errors import InputError, listing
from offdiag.sources.roles import usual_role

_MOST_COLUMNS = 20_000
_BYTES_AT_A_TIME = 1 << 24
_NOT_COLUMNS = (
    "Columns are arrays of numbers or strings with one or two axes. Objects would have to be unpickled, so save "
    "them with astype(str); for masks, save their ravel()."
)


def unpacked_arrays(path: Path, name: str, copy: Callable[[IO[bytes]], Path]) -> dict[str, Path]:
    """Each array of an .npz as a file of its own, which can be read in pieces."""
    try:
        with zipfile.ZipFile(path) as archive:
            return {
                Path(member).stem: copy(archive.open(member))
                for member in archive.namelist()
                if member.endswith(".npy")
            }
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError) as error:
        raise InputError(f"{name} is a damaged archive: {error or 'it ends early'}.") from None


def mapped(path: Path, name: str) -> Array | None:
    """An array that stays on the disk; None if it holds objects."""
    try:
        return np.lib.format.open_memmap(path, "r")
    except (ValueError, TypeError, SyntaxError, TokenError, OverflowError, RecursionError) as error:
        if "Python objects" in str(error):
            return None
        raise InputError(f"Cannot read {name}: {str(error)[:100]}. It may be cut off or damaged.") from None


def arrays_as_parquet(files: Mapping[str, Path], name: str, target: Path) -> list[str]:
    """Write arrays side by side, and return the names of those that are no columns of the table."""
    import pyarrow as pa

    from offdiag.sources.files.arrow import write_batches

    arrays = {key: mapped(path, name) for key, path in files.items()}
    usable = {key: array for key, array in arrays.items() if array is not None and _is_columns(array)}
    if not usable or (unusable := [key for key in arrays if key not in usable and usual_role(key)]):
        raise InputError(f"{name} holds {listing(unusable if usable else arrays)}, which is no column. {_NOT_COLUMNS}")
    rows = _row_count({key: len(array) for key, array in usable.items()}, name)
    kept = [key for key, array in usable.items() if len(array) == rows]
    names = [column for key in kept for column, _ in _columns(key, usable[key][:0], len(files) == 1)]
    step = max(1, _BYTES_AT_A_TIME // max(1, sum(usable[key][:1].nbytes for key in kept)))

    def batch(start: int) -> Any:
        # Mapped afresh, so that the pieces which were read leave the memory.
        pieces = (np.asfortranarray(np.lib.format.open_memmap(files[key], "r")[start : start + step]) for key in kept)
        columns = (values for piece in pieces for _, values in _columns("", piece, True))
        return pa.record_batch(list(map(partial(_as_arrow, name=name), columns)), names)

    first = batch(0)
    write_batches(first.schema, (batch(start) if start else first for start in range(0, rows, step)), target)
    return [key for key in files if key not in kept]


def _is_columns(array: Array) -> bool:
    if fields := array.dtype.names:
        return array.ndim == 1 and all(array[field].ndim == 1 and _is_columns(array[field]) for field in fields)
    fits = array.ndim == 1 or (array.ndim == 2 and 0 < array.shape[1] <= _MOST_COLUMNS)
    return fits and array.dtype.kind in "biufUSM" and array.dtype.char != "g" and array.itemsize > 0


def _row_count(lengths: Mapping[str, int], name: str) -> int:
    """That of the labels, or else that of the most arrays. Others, such as the names of the classes, are left out."""
    sides = {key: length for key, length in lengths.items() if usual_role(key) or key.startswith("arr_")}
    uses = Counter((sides or lengths).values())
    rows = max(uses, key=lambda length: (uses[length], length))
    if len(lengths) > 1 and sum(length == rows for length in lengths.values()) < 2:
        raise InputError(f"The arrays of {name} differ in length: {listing(lengths.items())}.")
    return rows


def _columns(key: str, array: Array, is_alone: bool) -> Iterator[tuple[str, Array]]:
    if array.dtype.names:
        yield from ((field if is_alone else f"{key}.{field}", array[field]) for field in array.dtype.names)
    elif array.ndim == 1 or array.shape[1] == 1:
        yield key, array.reshape(-1)
    else:
        yield from ((f"{key}_{place}", array[:, place]) for place in range(array.shape[1]))


def _as_arrow(values: Array, name: str) -> Any:
    import pyarrow as pa

    values = np.ascontiguousarray(values, values.dtype.newbyteorder("="))
    if values.dtype.kind in "iuf":  # pa.array would import pandas
        return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, pa.py_buffer(values)])
    try:
        return pa.array(values)
    except (pa.ArrowException, ValueError) as error:
        raise InputError(f"Cannot read the values of {name}: {error}.") from None
