"""Arrow's files, written out as Parquet so that one reader serves both; and what Arrow adds to Parquet."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from offdiag.errors import InputError
from offdiag.sources.columns import Categories


@contextmanager
def _damage_refused(name: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise InputError(f"Cannot read {name}: {cause}. It may be damaged.") from None


def write_batches(schema: Any, batches: Iterable[Any], target: Path) -> Path:
    with pq.ParquetWriter(target, schema, write_statistics=False) as writer:
        for batch in batches:
            writer.write_batch(batch)
    return target


def ipc_as_parquet(path: Path, name: str, target: Path) -> Path:
    """A file of Arrow or Feather, or a stream such as Hugging Face's datasets are saved in."""
    with _damage_refused(name), pa.OSFile(str(path)) as file:
        is_stream = file.read_at(6, 0) != b"ARROW1"
        if is_stream and file.read_at(8, max(file.size() - 8, 0)) != b"\xff" * 4 + b"\0" * 4:
            raise ValueError("the stream has no end mark")
        file.seek(0)
        reader = pa.ipc.open_stream(file) if is_stream else pa.ipc.open_file(file)
        batches = reader if is_stream else map(reader.get_batch, range(reader.num_record_batches))
        schema = pa.schema(map(_writable, reader.schema), reader.schema.metadata)
        return write_batches(schema, (_checked(batch, schema) for batch in batches), target)


def _writable(field: Any) -> Any:
    """Polars' views of strings, which Parquet's writer does not take everywhere, as plain strings."""
    kind = field.type
    if pa.types.is_dictionary(kind) and pa.types.is_string_view(kind.value_type):
        return field.with_type(pa.dictionary(pa.int32(), pa.large_string(), kind.ordered))
    return field.with_type(pa.large_string()) if pa.types.is_string_view(kind) else field


def _checked(batch: Any, schema: Any) -> Any:
    batch.validate(full=True)  # or a damaged offset would be followed out of its buffer
    return batch if batch.schema == schema else batch.cast(schema)


def time_zone(path: Path, name: str, column: str) -> str:
    """Parquet holds instants. Their zone is in the Arrow schema that most writers add."""
    with _damage_refused(name):
        types = (field.type for field in pq.read_schema(path) if field.name == column)
        return getattr(next(types, None), "tz", None) or "UTC"


def categories(path: Path, name: str, place: int) -> Categories | None:
    """What a column declares as it would in memory: a Polars Enum, a pandas categorical or an ordered dictionary."""
    with _damage_refused(name), pq.ParquetFile(path, buffer_size=1 << 20) as file:
        field = file.schema_arrow.field(place)
        if listed := (field.metadata or {}).get(b"_PL_ENUM_VALUES2"):
            return Categories(tuple(_counted_texts(listed)), ordered=True)
        # Only Arrow's own writer stores a dictionary whole, and in its order.
        if not (pa.types.is_dictionary(field.type) and file.metadata.created_by.startswith("parquet-cpp")):
            return None
        is_declared = field.type.ordered or file.schema_arrow.pandas_metadata
        if not is_declared or not (first := next(file.iter_batches(1, columns=[field.name]), None)):
            return None
        return Categories(tuple(map(str, first.column(0).dictionary.to_pylist())), field.type.ordered)


def _counted_texts(listed: bytes) -> Iterator[str]:
    """Each text follows its length, as in `3;low4;high`."""
    start = 0
    while start < len(listed):
        mark = listed.index(b";", start)
        start = mark + 1 + abs(int(listed[start:mark]))
        yield listed[mark + 1 : start].decode()
