"""A workbook's sheet, written out as CSV so that one reader serves both."""

import csv
import re
import warnings
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from offdiag.errors import InputError, listing
from offdiag.sources.files.formulas import faulty_cells
from offdiag.sources.files.missing_words import error_cell
from offdiag.sources.roles import squash

MOST_CELLS = 50_000_000
MOST_UNPACKED_BYTES = 4 << 30

_DAMAGE = CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError
_FORMULA = re.compile(rb"""<(?:\w+:)?f[\s>/]|\st=["']e["']""")  # or an error
_REFERENCE = re.compile(r"([A-Z]{1,3})([1-9][0-9]{0,6})")
_CELL = re.compile(rb'<(?:\w+:)?c\s[^>]*?\br="([A-Z]{1,7})(\d{1,12})"[^>]*(?<!/)>')


def sheet_as_csv(path: Path, name: str, sheet: str | None, target: Path) -> Path:
    try:
        has_formulas = _scan(path, name)
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as workbook:
            title = _choose(workbook, name, sheet)
            rows: list[list[Any]] = _sheet(workbook, title).to_python(skip_empty_area=False)
        if has_formulas is None:
            _mark_blanks(rows)
        elif has_formulas:
            with zipfile.ZipFile(path) as archive:
                _mark(rows, faulty_cells(archive, title), name)
    except (*_DAMAGE, ParseError, KeyError, StopIteration) as error:
        raise InputError(
            f"{name} is not a workbook that can be read ({error}). If it is a zip file, unpack it."
        ) from None
    with target.open("w", encoding="utf-8", newline="") as text:
        csv.writer(text).writerows(map(_text, row) for row in rows)
    return target


def _mark_blanks(rows: list[list[Any]]) -> None:
    """In the older formats an error reads as a blank, so no blank below the header may pass for zero or for spacing."""
    top = next((line for line, row in enumerate(rows) if len(row) - row.count("") > 1), len(rows))
    for line, row in enumerate(rows[top + 1 :], top + 2):
        for place, (heading, cell) in enumerate(zip(rows[top], row, strict=True)):
            if cell == "" != heading:
                row[place] = error_cell("#BLANK-OR-ERROR", f"{_letters(place + 1)}{line}")


def _mark(rows: list[list[Any]], cells: Mapping[str, str], name: str) -> None:
    """Put texts into some cells. They are refused, or missing, only if their column is read."""
    places = {}
    for cell, text in cells.items():
        if not (match := _REFERENCE.fullmatch(cell)):
            raise InputError(
                f"{name} has errors, or formulas without saved values. Open it in a spreadsheet program and save it."
            )
        places[int(match[2]) - 1, _column_number(match[1].encode()) - 1] = text
    if places:
        height, width = (max(place[axis] for place in places) + 1 for axis in (0, 1))
        width = max(width, len(rows[0]) if rows else 0)
        rows += [[] for _ in range(height - len(rows))]
        for row in rows:
            row += [""] * (width - len(row))
        for (line, place), text in places.items():
            rows[line][place] = text


def _scan(path: Path, name: str) -> bool | None:
    """Refuse a sheet with a stray cell far away, which Calamine would hold densely.

    Say whether there are formulas or errors; None if the format is not xlsx, and does not show that.
    """
    has_formulas = False
    with path.open("rb") as stream:
        if stream.read(2) != b"PK":
            return None
    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MOST_UNPACKED_BYTES:
            raise InputError(f"{name} unpacks to over {MOST_UNPACKED_BYTES >> 30} GB. Save the sheet as CSV.")
        for entry in (entry for entry in archive.namelist() if "worksheets/" in entry):
            height = width = 0
            with archive.open(entry) as xml:
                overlap = b""
                while block := xml.read(1 << 22):
                    if cells := _CELL.findall(overlap + block):
                        height = max(height, int(cells[-1][1]))
                        width = max(width, *map(_column_number, {letters for letters, _ in cells}))
                    has_formulas = has_formulas or (entry.endswith(".xml") and bool(_FORMULA.search(overlap + block)))
                    overlap = block[-200:]
            if height * width > MOST_CELLS:
                raise InputError(f"A sheet of {name} spans over {MOST_CELLS:,} cells. Save the table as CSV.")
        return has_formulas if "xl/workbook.xml" in archive.namelist() else None


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _sheet(workbook: CalamineWorkbook, title: str) -> CalamineSheet:
    # Calamine warns that it will stop loading merged cells, which are not used here.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        return workbook.get_sheet_by_name(title)


def _choose(workbook: CalamineWorkbook, name: str, sheet: str | None) -> str:
    sheets = workbook.sheet_names
    if sheet is not None:
        matches = [title for title in sheets if title == sheet] or [t for t in sheets if squash(t) == squash(sheet)]
        if len(matches) != 1:
            raise InputError(f"{name} has no sheet {sheet!r}. Its sheets are {listing(sheets, 30)}.")
        return matches[0]
    filled = sheets if len(sheets) == 1 else [title for title in sheets if _sheet(workbook, title).height > 1]
    if len(filled) != 1:
        raise InputError(f"{name} has the sheets {listing(sheets, 30)}. Choose one with --sheet (sheet= of od.File).")
    return filled[0]


def _letters(column: int) -> str:
    return "" if not column else _letters((column - 1) // 26) + chr(ord("A") + (column - 1) % 26)


def _text(cell: Any) -> str:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return str(int(cell))
    return str(cell)
