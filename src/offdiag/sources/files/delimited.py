"""CSV and its kin. DuckDB reads them strictly and guesses nothing; what it rejects is read again line by line."""

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TextIO

import numpy as np

from offdiag.errors import InputError, plural
from offdiag.sources.files.layout import LONGEST_LINE, as_lines, find_layout, heads_its_lines, reader, without_header
from offdiag.sources.files.relation import ColumnType, Relation, SpanningRow
from offdiag.sources.files.staging import Staged, Staging, not_text

_HEAD_LINES, _HEAD_CHARACTERS = 200, 4_000_000
_UNDECODED = re.compile("[\udc80-\udcff\0]")


class DelimitedRelation(Relation):
    has_empty_rows = True

    def __init__(self, staging: Staging, file: Staged, wanted: Collection[str], header: bool | None) -> None:
        """Unless `header` says, a file has one; but among several, one with a label on each line need not."""
        super().__init__(staging, file)
        self.unit = "row" if file.kind == "workbook" else "line"
        with self._open() as text:
            head, size = [], 0
            for line in islice(self._lines(text, 0), _HEAD_LINES):
                head.append(line)
                if (size := size + len(line)) > _HEAD_CHARACTERS:
                    break
        if not any(line.strip() for line in head):
            raise InputError(f"{self.name} is empty.")
        try:
            layout = find_layout(head, wanted, ",") if file.kind == "workbook" else find_layout(head, wanted)
            if len(staging.files) > 1 and (of_lines := as_lines(head, layout, wanted)):
                layout, header = of_lines, heads_its_lines(head, wanted) if header is None else header
        except csv.Error as error:
            raise InputError(f"{self.name} has a quote that is never closed, near its start ({error}).") from None
        if header is False:
            layout, self.has_names = without_header(layout, file.stem), False
        self._layout, self._alias, self._rewritten = layout, self.name_columns(layout.header), False
        self.decimal_comma, self.title = layout.delimiter == ";", layout.title
        if layout.titles:
            self.notes.append(f"Skipped {plural(layout.titles, self.unit)} above the header of {self.name}.")
        if layout.delimiter == " " or not layout.delimiter.isascii():
            self._rewrite()
        elif layout.lines_before_rows <= 1:
            self._read(file.path, layout.delimiter, skip=layout.lines_before_rows)
        else:
            with self._open() as text:
                head = list(islice(text, layout.lines_before_rows))
                blocks = (block.encode(errors="surrogateescape") for block in iter(partial(text.read, 1 << 20), ""))
                self._read(staging.write(blocks, f"Reading {self.name}"), layout.delimiter, skip=0)

    def _read(self, path: Path, delimiter: str, skip: int) -> None:
        columns = ", ".join(f"c{place}: 'VARCHAR'" for place in range(len(self.columns)))
        self.relation = (
            f"read_csv({self.staging.bind_path(path)}, delim = {self.staging.database.bind(delimiter)}, "
            f"skip = {skip}, columns = {{{columns}}}, auto_detect = false, header = false, quote = '\"', "
            "escape = '\"', strict_mode = true, null_padding = false, compression = 'none', "
            f"hive_partitioning = false, max_line_size = {LONGEST_LINE}, buffer_size = {4 * LONGEST_LINE}) "
            + self._alias
        )

    def column_type(self, place: int) -> ColumnType:
        return ColumnType(has_nulls=False)

    def spanning_rows(self, places: Sequence[int], rows: int) -> list[SpanningRow]:
        if self.file.kind == "workbook" or not _may_span_lines(self.file.path, self._layout.lines_before_rows + rows):
            return []
        mark, width = self.staging.database.bind(self._layout.delimiter), len(self.columns)
        cells = [f"coalesce(c{place}, '')" for place in range(width)]
        spans = [f"(contains({cell}, chr(10)) OR contains({cell}, chr(13)))" for cell in cells]
        # A delimiter in a value of one line was properly quoted, and parts nothing.
        plain = (
            f"CASE WHEN {s} THEN {cell} ELSE replace({cell}, {mark}, '_') END"
            for cell, s in zip(cells, spans, strict=True)
        )
        lines = rf"regexp_extract_all(concat_ws({mark}, {', '.join(plain)}), '[^\r\n]+')"
        numbered = f"SELECT place, {lines} AS lines FROM (SELECT row_number() OVER () AS place, * FROM {{table}})"
        full = (
            f"list_filter(list_transform(lines, lambda line: string_split(line, {mark})), lambda f: len(f) = {width})"
        )
        picked = f"list_transform(full_lines, lambda f: [{', '.join(f'f[{place + 1}]' for place in places)}])"
        found = self.run(
            f"SELECT place, size, {picked} FROM (SELECT place, len(lines) AS size, {full} AS full_lines "
            f"FROM ({numbered} WHERE {' OR '.join(spans)})) WHERE 2 * len(full_lines) > size"
        )
        return [SpanningRow(*row) for row in found]

    def recover(self, cause: str) -> None:
        if self._rewritten:
            super().recover(cause)
        self._rewrite()

    def unpad(self) -> bool:
        """DuckDB takes a quote that follows several spaces for a part of the value."""
        if self._rewritten:
            return False
        self._rewrite()
        return True

    def _rewrite(self) -> None:
        """Mixed line ends and padding are harmless, and are evened out. A broken row raises."""
        path = self.staging.new_path()
        with path.open("w", encoding="utf-8", newline="") as text:
            text.write("header\r\n")  # DuckDB goes by the first line end, even one inside quotes
            csv.writer(text).writerows(cells for _, cells in self._rows())
        self._rewritten = True
        self._read(path, ",", skip=1)

    def records(self, most: int | None) -> list[Sequence[str | None]]:
        return list(islice((cells for _, cells in self._rows() if any(map(str.strip, cells))), most))

    def place(self, row: int) -> str:
        line, _ = next(islice(self._rows(), row - 1, None), (row, None))
        return f"{self.unit} {line}"

    def _open(self) -> TextIO:
        return self.file.path.open(encoding="utf-8-sig", errors="surrogateescape", newline="")

    def _lines(self, text: TextIO, skip: int) -> Iterator[str]:
        for number, line in islice(enumerate(iter(partial(text.readline, LONGEST_LINE + 1), ""), 1), skip, None):
            if len(line) > LONGEST_LINE:
                raise InputError(
                    f"In {self.name}, line {number} is longer than the limit of {LONGEST_LINE:,} characters."
                )
            if _UNDECODED.search(line):
                raise not_text(f"In {self.name}, line {number}")
            if line != "\x1a":  # the end-of-file mark of old Windows programs
                yield line

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row below the header, with the line on which it starts."""
        layout, width = self._layout, len(self.columns)
        named = max((place + 1 for place, name in enumerate(layout.header) if name.strip()), default=1)
        with self._open() as text:
            rows = reader(self._lines(text, layout.lines_before_rows), layout.delimiter, strict=True)
            line = layout.lines_before_rows + 1
            try:
                for cells in rows:
                    if len(cells) != width and any(map(str.strip, cells if len(cells) < named else cells[width:])):
                        raise InputError(
                            f"In {self.name}, line {line} has {plural(len(cells), 'field')}, and the header has "
                            f"{width}. Mend or remove that line; a value that holds {layout.delimiter!r} needs quotes."
                        )
                    if cells or width == 1:
                        yield line, cells if len(cells) == width else (cells + [""] * width)[:width]
                    line = layout.lines_before_rows + rows.line_num + 1
            except csv.Error:
                raise InputError(
                    f"In {self.name}, line {line} opens a quote that is not closed where the value ends. "
                    'Close it; a quote inside a quoted value is written "".'
                ) from None


def _may_span_lines(path: Path, expected: int) -> bool:
    """Whether the file has quotes, and not just a line for each row. Both are far quicker to tell than to parse."""
    with path.open("rb") as stream:
        if not any(b'"' in block for block in iter(partial(stream.read, 1 << 18), b"")):
            return False
        stream.seek(0)
        lines, last = 0, b""
        for last in iter(partial(stream.read, 1 << 18), b""):
            lines += int(np.count_nonzero(np.frombuffer(last, np.uint8) == ord("\n")))
    return bool(lines + (not last.endswith(b"\n")) != expected)
