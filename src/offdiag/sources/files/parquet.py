"""Parquet files, with what DuckDB does not pass on: the columns' own names, precisions, zones and categories."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from offdiag.sources.columns import Categories
from offdiag.sources.files.relation import ColumnType, Relation
from offdiag.sources.files.staging import Staged, Staging

_CLEANED = {
    # Some writers do not mark strings as such. As text, their accents would be escaped bytes.
    "BLOB": "coalesce(try(decode({0})), {0}::VARCHAR)",
    **dict.fromkeys(("FLOAT", "DOUBLE"), "CASE WHEN NOT isnan({0}) THEN {0} END"),
}
_ZONED = frozenset(("TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ_NS"))


class ParquetRelation(Relation):
    def __init__(self, staging: Staging, file: Staged) -> None:
        super().__init__(staging, file)
        paths = file.parts.paths if file.parts else [file.path]
        keys = file.parts.keys() if file.parts else {}
        literals = list(map(staging.literal, paths))
        self.relation = f"parquet_file_metadata({staging.database.bind(literals)})"
        # An empty part may not know its columns' types.
        filled = {path for (path,) in self.run("SELECT file_name FROM {table} WHERE num_rows > 0")} if paths[1:] else ()
        kept = [place for place, path in enumerate(literals) if path in filled] or [0]
        self._paths, bind = [paths[place] for place in kept], staging.database.bind
        self._bound = bind(literals[kept[0]])
        self._zones: dict[str, frozenset[str]] = {}
        # Parquet's statistics leave out NaN, and DuckDB would conclude from them that there is none.
        options = f"hive_partitioning = false, can_have_nan = true, union_by_name = {len(kept) > 1}"
        self.relation = f"read_parquet({bind([literals[place] for place in kept])}, {options})"
        names, self._kinds = list(zip(*self.run("DESCRIBE FROM {table}"), strict=True))[:2]
        if _ZONED.intersection(self._kinds):  # or the same file would give other days on another machine
            self.run("SET TimeZone = 'UTC'")
        # DuckDB renames the second of `label` and `Label`, so the names come from the file's own schema.
        self._fields = _top_level(
            self.run(f"SELECT name, logical_type, num_children FROM parquet_schema({self._bound})")
        )
        own = [*(name for name, _ in self._fields), *names[len(self._fields) :]]
        selected = [_CLEANED.get(kind, "{0}").format(f"c{place}") for place, kind in enumerate(self._kinds)]
        keys = {key: values for key, values in keys.items() if key not in own}
        selected += [f"{bind([values[place] for place in kept])}[file_index::INT + 1]" for values in keys.values()]
        inner = self.name_columns(own)
        self.relation = (
            f"(SELECT {', '.join(selected)} FROM {self.relation} {inner}) {self.name_columns([*own, *keys])}"
        )
        self.has_names = not (file.array and self.columns[0].startswith(file.stem)) and self.columns[0] != "arr_0"

    def column_type(self, place: int) -> ColumnType:
        kind, is_own = self._kinds[place] if place < len(self._kinds) else None, place < len(self._fields)
        if kind == "FLOAT":
            return ColumnType(precision="float16" if is_own and "Float16" in str(self._fields[place][1]) else "float32")
        if kind in _ZONED and is_own and self._has_arrow_schema:
            return ColumnType(zones=self._zones_of(self._fields[place][0]))
        return ColumnType()

    def _zones_of(self, column: str) -> frozenset[str]:
        """Each part's schema is read once, since a folder may have thousands."""
        from offdiag.sources.files.arrow import time_zone

        if column not in self._zones:
            self._zones[column] = frozenset(time_zone(path, self.name, column) for path in self._paths)
        return self._zones[column]

    def categories(self, place: int) -> Categories | None:
        if place >= len(self._fields) or self._kinds[place] != "VARCHAR" or not self._has_arrow_schema:
            return None
        from offdiag.sources.files.arrow import categories

        return categories(self._paths[0], self.name, place)

    @cached_property
    def _has_arrow_schema(self) -> bool:
        return bool(self.run(f"SELECT 1 FROM parquet_kv_metadata({self._bound}) WHERE key = 'ARROW:schema'"))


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
