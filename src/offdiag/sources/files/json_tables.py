"""JSON Lines and arrays of objects, which stream; and the single documents that data frames write."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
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
_DEEPEST, _MOST_NESTED = 8, 1000
_ESCAPE = re.compile(rb"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f][0-9a-f]{2})", re.IGNORECASE)
_LONGEST_RECORD = 16 << 20


class JsonRelation(Relation):
    unit = "record"

    def __init__(self, staging: Staging, file: Staged, wanted: Collection[str]) -> None:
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
        if layout == "array" and not ends_in_bracket(self.file.path):
            raise InputError(f"{self.name} is cut off, or is not one JSON array: it does not end with ].")
        if layout != "array" and not self._by_line:
            records = (json.dumps(record).encode() + b"\n" for record in self._records_of_document())
            self.file = replace(file, path=staging.write(records, f"Reading {self.name}"))
        self._layout, self._keys, self._nested, self._is_mended = layout, list[str](), list[tuple[str, ...]](), False
        self._build()
        sampled = self.run(f"SELECT json_keys(json) FROM {{table}} LIMIT {_SAMPLE}")
        keys = list(dict.fromkeys(key for (found,) in sampled for key in found or () if key))
        if not keys:
            raise InputError(f"{self.name} has no rows. It should hold one object for each item.")
        if len({key.lower() for key in keys}) < len(keys):
            alike = [key for key in keys if sum(key.lower() == other.lower() for other in keys) > 1]
            raise InputError(f"The keys {listing(alike)} of {self.name} differ only in case. Spell each key one way.")
        nested = [path for path in self._nested_in(keys, wanted) if ".".join(path) not in keys]
        self._keys, self._nested = keys, nested
        # An object under a usual name holds the label, and is not one.
        holders = {path[0] for path in nested if usual_role(path[0])}
        self._alias = self.name_columns(
            [*(f"{k} (object)" if k in holders else k for k in keys), *map(".".join, nested)]
        )
        self._build()

    def _build(self) -> None:
        """The relation is of whole records until the keys are known."""
        bind, path = self.staging.database.bind, self.staging.bind_path(self.file.path)
        options = f"{path}, format = '{self._layout}', compression = 'uncompressed', hive_partitioning = false"
        if not self._keys:
            self.relation = f"read_json_objects({options})"
            return
        self.relation = f"read_json({options}, records = true, columns = {bind(dict.fromkeys(self._keys, 'VARCHAR'))})"
        if self._nested:
            own = {key: f"c{place}" for place, key in enumerate(self._keys)}
            inner = (
                f"CASE WHEN starts_with({own[key]}, '{{') THEN try({own[key]} ->> {bind(_pointer(rest))}) END"
                for key, *rest in self._nested
            )
            self.relation = f"(SELECT *, {', '.join(inner)} FROM {self.relation} t({', '.join(own.values())}))"
        self.relation += f" {self._alias}"

    def _nested_in(self, keys: Sequence[str], wanted: Collection[str]) -> list[tuple[str, ...]]:
        """The paths of the fields inside objects, level by level. Of too many, those that are `wanted` are kept."""
        level, found = list[tuple[str, ...]]((key,) for key in keys), list[tuple[str, ...]]()
        for _ in range(_DEEPEST):
            pointers = self.staging.database.bind(list(map(_pointer, level)))
            sample = f"SELECT json_keys(json, {pointers}) AS inside FROM {{table}} LIMIT {_SAMPLE}"
            rows = self.run(f"SELECT inside FROM ({sample}) WHERE len(flatten(inside)) > 0")
            inner = dict.fromkeys(
                (*path, key)
                for (row,) in rows
                for path, own in zip(level, row, strict=True)
                for key in own or ()
                if key
            )
            holders = {path[:-1] for path in inner}
            asked = [path for path in inner if any(f"{name}.".startswith(".".join(path) + ".") for name in wanted)]
            found, level = (
                [path for path in found if path not in holders],
                list(dict.fromkeys([*asked, *inner]))[: max(_MOST_NESTED - len(found), len(asked))],
            )
            if not level:
                break
            found += level
        return found

    def place(self, row: int) -> str:
        if not self._by_line:
            return super().place(row)
        return f"line {next(islice(self._lines(), row - 1, None))[0]}"

    def recover(self, cause: str) -> None:
        """DuckDB's own line numbers leave out blank lines, and can be one too high."""
        if "surrogate" in cause and not self._is_mended:
            return self._keep_surrogates_as_text()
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

    def _keep_surrogates_as_text(self) -> None:
        """Half of a pair, as is left when a text is cut short, is no character. Its escape then stands for it."""
        with self.file.path.open("rb") as stream:
            lines = (_ESCAPE.sub(lambda found: b"\\" + found[0] if found[1] else found[0], line) for line in stream)
            self.file, self._is_mended = (
                replace(self.file, path=self.staging.write(lines, f"Reading {self.name}")),
                True,
            )
        self._build()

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


def _pointer(path: Sequence[str]) -> str:
    return "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in path)


def ends_in_bracket(path: Path) -> bool:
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
