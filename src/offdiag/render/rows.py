"""A user's own rows as CSV, JSON Lines or Parquet, a batch at a time."""

import io
import json
from collections.abc import Iterable, Iterator
from typing import Any, Literal, TypeAlias

from offdiag.render.data import csv_lines, strict

RowFormat: TypeAlias = Literal["csv", "jsonl", "parquet"]


def written(batches: Iterable[Any], format: RowFormat) -> Iterator[bytes]:
    """`batches` are Arrow's, and at least one."""
    if format == "parquet":
        yield from _as_parquet(batches)
        return
    for place, batch in enumerate(batches):
        if format == "jsonl":
            text = "".join(json.dumps(strict(row)) + "\n" for row in batch.to_pylist())
        else:
            columns = (_flat(column.to_pylist()) if column.type.num_fields else column.to_pylist() for column in batch)
            text = csv_lines([*([] if place else [batch.schema.names]), *zip(*columns, strict=True)]) + "\n"
        yield text.encode(errors="backslashreplace")


def _flat(values: list[Any]) -> list[str | None]:
    return [None if value is None else json.dumps(strict(value)) for value in values]


class _Drain(io.RawIOBase):
    def __init__(self) -> None:
        self.blocks: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, block: Any) -> int:
        self.blocks.append(bytes(block))
        return len(block)


def _as_parquet(batches: Iterable[Any]) -> Iterator[bytes]:
    import pyarrow.parquet

    drain, writer = _Drain(), None
    for batch in batches:
        writer = writer or pyarrow.parquet.ParquetWriter(drain, batch.schema)
        writer.write_batch(batch)
        yield from drain.blocks
        drain.blocks.clear()
    assert writer
    writer.close()
    yield from drain.blocks
