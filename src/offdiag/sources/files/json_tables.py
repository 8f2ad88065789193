"""JSON Lines and arrays of objects, which stream; and the single documents that data frames write."""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from offdiag.errors import InputError, listing
from offdiag.sources.files.relation import Relation
from offdiag.sources.files.staging import Staged, Staging, not_text
from offdiag.sources.roles import usual_role

LARGEST_DOCUMENT = 256 << 20

_SAMPLE = 2000
_LONGEST_RECORD = 16 << 20


class JsonRelation(Relation):
    unit = "record"

    def __init__(self, staging: Staging, file: Staged) -> None:
        super().__init__(staging, file)
        with file.path.open("rb") as stream:
            if stream.read(3) == b"\xef\xbb\xbf":
                self.file = replace(file, path=staging.write(iter(lambda: stream.read(1 << 20), b""), "Reading"))
        with self.file.path.open("rb") as stream:
            lines = list(islice(filter(bytes.strip, iter(lambda: stream.readline(_LONGEST_RECORD), b"")), 2))
        if not lines:
            raise InputError(f"{self.name} is empty.")
        self._by_line = lines[0].lstrip()[:1] == b"{" and lines[0].rstrip()[-1:] == b"}" and len(lines) > 1
        layout = "array" if lines[0].lstrip()[:1] == b"[" else "newline_delimited"
        if layout == "array" and not _ends_in_bracket(self.file.path):
            raise InputError(f"{self.name} is cut off, or is not one JSON array: it does not end with ].")
        if layout != "array" and not self._by_line:
            records = (json.dumps(record).encode() + b"\n" for record in self._records_of_document())
            self.file = replace(file, path=staging.write(records, f"Reading {self.name}"))
        path = staging.bind_path(self.file.path)
        options = f"{path}, format = '{layout}', compression = 'uncompressed', hive_partitioning = false"
        self.relation = f"read_json_objects({options})"
        sampled = self.run(f"SELECT json_keys(json) FROM {{table}} LIMIT {_SAMPLE}")
        keys = list(dict.fromkeys(key for (found,) in sampled for key in found or () if key))
        if not keys:
            raise InputError(f"{self.name} has no rows. It should hold one object for each item.")
        if len({key.lower() for key in keys}) < len(keys):
            alike = [key for key in keys if sum(key.lower() == other.lower() for other in keys) > 1]
            raise InputError(f"The keys {listing(alike)} of {self.name} differ only in case. Spell each key one way.")
        columns = staging.database.bind(dict.fromkeys(keys, "VARCHAR"))
        self.relation = f"read_json({options}, records = true, columns = {columns}) {self.name_columns(keys)}"

    def place(self, row: int) -> str:
        if not self._by_line:
            return super().place(row)
        return f"line {next(islice(self._lines(), row - 1, None))[0]}"

    def recover(self, cause: str) -> None:
        """DuckDB's own line numbers leave out blank lines, and can be one too high."""
        if "maximum_object_size" in cause:
            raise InputError(f"{self.name} has a record of over {_LONGEST_RECORD >> 20} MB, or one that never ends.")
        for number, line in self._lines():
            try:
                line.decode()
            except UnicodeError:
                raise not_text(f"In {self.name}, line {number}") from None
        for number, line in self._lines() if self._by_line else ():
            try:
                record = json.loads(line, object_pairs_hook=_unique_keys)
            except (ValueError, RecursionError) as error:
                fault = getattr(error, "msg", str(error)).removesuffix(" starting at")
                raise InputError(f"In {self.name}, line {number} is not valid JSON: {fault}.") from None
            if not isinstance(record, dict):
                raise InputError(f"In {self.name}, line {number} is not an object.")
        super().recover(cause)

    def _lines(self) -> Iterator[tuple[int, bytes]]:
        with self.file.path.open("rb") as stream:
            yield from ((number, line) for number, line in enumerate(stream, 1) if line.strip())

    def _records_of_document(self) -> list[Any]:
        if self.file.path.stat().st_size > LARGEST_DOCUMENT:
            raise InputError(
                f"{self.name} is one JSON object of over {LARGEST_DOCUMENT >> 20} MB. Save it as JSON Lines."
            )
        try:
            return _records(json.loads(self.file.path.read_bytes(), object_pairs_hook=_unique_keys))
        except UnicodeError:
            raise not_text(self.name) from None
        except (ValueError, TypeError, RecursionError) as error:
            raise InputError(f"Cannot read {self.name} as a table in JSON: {error}.") from None


def _ends_in_bracket(path: Path) -> bool:
    """DuckDB takes an array that stops after a comma for a whole one."""
    with path.open("rb") as stream:
        stream.seek(max(0, path.stat().st_size - (1 << 16)))
        return stream.read().rstrip().endswith(b"]")


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        raise ValueError("an object has one key twice")
    return found


def _records(document: dict[str, Any]) -> list[Any]:
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [dict(zip(document["columns"], row, strict=True)) for row in document["data"]]
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    of_records = [value for value in lists.values() if value and isinstance(value[0], dict)]
    if len(of_records) > 1:
        raise ValueError(f"it holds several lists of objects, among {listing(lists)}")
    if of_records:
        return of_records[0]
    if {usual_role(key) for key in document.keys() - lists.keys()} >= {"actual", "predicted"} and lists:
        return [document]  # one item, with a list among its fields
    if lists:
        if len(set(map(len, lists.values()))) > 1:
            raise ValueError(
                f"its lists differ in length: {listing((key, len(value)) for key, value in lists.items())}"
            )
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    if not document or not all(isinstance(value, dict) for value in document.values()):
        return [document]
    inner = list(dict.fromkeys(key for value in document.values() for key in value))
    if any(map(usual_role, inner)) and not any(map(usual_role, document)):  # keyed by item, not by column
        return list(document.values())
    if len(inner) * len(document) > LARGEST_DOCUMENT // 8:
        raise ValueError("its objects do not share their keys")
    return [{column: cells.get(row) for column, cells in document.items()} for row in inner]
