"""Parquet files, with what DuckDB does not pass on: the columns' own names, precisions and time zones."""

import base64
import struct
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from offdiag.errors import InputError
from offdiag.sources.files.relation import ColumnType, Relation
from offdiag.sources.files.staging import Staged, Staging
from offdiag.sources.files.time_zones import time_zones

_CLEANED = {
    # Some writers do not mark strings as such. As text, their accents would be escaped bytes.
    "BLOB": "coalesce(try(decode({0})), {0}::VARCHAR)",
    **dict.fromkeys(("FLOAT", "DOUBLE"), "CASE WHEN NOT isnan({0}) THEN {0} END"),
}
_ZONED = "TIMESTAMP WITH TIME ZONE"


class ParquetRelation(Relation):
    def __init__(self, staging: Staging, file: Staged) -> None:
        super().__init__(staging, file)
        self._path = staging.bind_path(file.path)
        # Parquet's statistics leave out NaN, and DuckDB would conclude from them that there is none.
        self.relation = f"read_parquet({self._path}, hive_partitioning = false, can_have_nan = true)"
        self._kinds = [kind for _, kind, *_ in self.run("DESCRIBE FROM {table}")]
        if _ZONED in self._kinds:  # or the same file would give other days on another machine
            self.run("SET TimeZone = 'UTC'")
        # DuckDB renames the second of `label` and `Label`, so the names come from the file's own schema.
        self._fields = _top_level(
            self.run(f"SELECT name, logical_type, num_children FROM parquet_schema({self._path})")
        )
        alias = self.name_columns([name for name, _ in self._fields])
        self.relation += f" {alias}"
        if cleaned := [f"{_CLEANED[k].format(f'c{p}')} AS c{p}" for p, k in enumerate(self._kinds) if k in _CLEANED]:
            self.relation = f"(SELECT * REPLACE ({', '.join(cleaned)}) FROM {self.relation}) {alias}"

    def column_type(self, place: int) -> ColumnType:
        name, logical_type = self._fields[place]
        if self._kinds[place] == "FLOAT":
            return ColumnType(precision="float16" if "Float16" in str(logical_type) else "float32")
        return ColumnType(zone=self._zones.get(name) if self._kinds[place] == _ZONED else None)

    @cached_property
    def _zones(self) -> dict[str, str]:
        """Parquet holds instants. Their zone is in the Arrow schema that most writers add."""
        found = self.run(f"SELECT value FROM parquet_kv_metadata({self._path}) WHERE key = 'ARROW:schema'")
        try:
            return time_zones(base64.b64decode(found[0][0])) if found else {}
        except (ValueError, IndexError, struct.error):
            raise InputError(f"Cannot read the time zones in {self.name}. It may be damaged.") from None


def _top_level(schema: Sequence[tuple[Any, ...]]) -> list[tuple[str, Any]]:
    """The columns in Parquet's list of all fields, in which each is followed by its children."""
    fields, nested = [], 0
    for name, logical_type, children in schema[1:]:
        if nested:
            nested -= 1
        else:
            fields.append((name, logical_type))
        nested += children or 0
    return fields
