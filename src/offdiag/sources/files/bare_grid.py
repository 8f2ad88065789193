"""A grid of numbers without labels, as people type it, NumPy saves it or Python prints it."""

import re

import numpy as np

from offdiag.arrays import Array
from offdiag.errors import InputError
from offdiag.sources.files.staging import Staged
from offdiag.sources.numbers import parse_counts
from offdiag.sources.shapes import MOST_CLASSES_IN_A_FILE, counts_up

_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_CALL = re.compile(r"^\s*(?:\w+\.)?(?:array|tensor|matrix)\(|(?:,\s*\w+=[^][]*)?\)\s*$")
_NUMBERS = re.compile(r"""[-+0-9.eE\s,;|"'\[\]]*""")
_ROW = re.compile(r"\[([^][]*)\]")
_HEAD = 4096


def bare_grid(file: Staged, *, must_be_square: bool) -> Array | None:
    """The numbers, or None if the file holds anything else. pandas' header of 0, 1, 2, ... is left out."""
    if file.array:
        from offdiag.sources.files.numpy_files import mapped

        array = mapped(file.array, file.name)
        if (
            array is None
            or array.ndim != 2
            or array.dtype.kind not in "iuf"
            or max(array.shape) > MOST_CLASSES_IN_A_FILE
        ):
            return None
        return np.array(array) if len(set(array.shape)) == 1 or not must_be_square else None
    rows = None if file.kind == "parquet" else _rows(file, must_be_square)
    if not rows or len(rows[0]) < 2 or not rows[0][0]:  # a blank corner stands above labels
        return None
    width = len(rows[0])
    if any(len(row) != width for row in rows):
        return None
    if counts_up(rows[0]) and (len(rows) == width + 1 or (not must_be_square and width > 2)):
        rows = rows[1:]
    elif counts_up(rows[0]) and len(rows) == width > 2:
        raise InputError(
            f"The first line of {file.name} may be the counts of a matrix, or its header. "
            "Put the classes on both edges, with a blank corner."
        )
    if must_be_square and len(rows) != width:
        return None

    def where(cell: int) -> str:
        return f"row {cell // width + 1}, column {cell % width + 1} of {file.name}"

    cells = [cell or None for row in rows for cell in row]
    return parse_counts(cells, where, decimal_comma=False, blank=0).reshape(-1, width)


def _rows(file: Staged, must_be_square: bool) -> list[list[str]] | None:
    with file.path.open(encoding="utf-8-sig", errors="replace") as stream:
        text = stream.read(_HEAD)
        first = next(filter(str.strip, _plain(text).split("\n")), "")
        if not _NUMBERS.fullmatch(_plain(text).partition(", dtype")[0]):
            return None
        # A long file of a few columns of numbers is told from its first line, without being read.
        width = len(re.findall(r"[^\s,;|]+", first)) + 2
        is_narrow = must_be_square and "[" not in first and len(first) < _HEAD // 2
        most = 40 * (width if is_narrow else MOST_CLASSES_IN_A_FILE) ** 2
        text = _plain(text + stream.read(most))
        if stream.read(1) or not _NUMBERS.fullmatch(text):
            return None
    if "[" in text:
        if "..." in text:
            raise InputError(f"{file.name} has ... where the printing left cells out. Save it with numpy.savetxt.")
        return (
            [row.replace(",", " ").split() for row in _ROW.findall(text)]
            if text.count("[") == text.count("]")
            else None
        )
    delimiter = next((mark for mark in ";\t|," if mark in text), None)
    rows = [[cell.strip().strip('"') for cell in line.split(delimiter)] for line in text.split("\n")]
    rows = [row for row in rows if any(row)]
    used = [
        place for place in range(max(map(len, rows), default=0)) if any(place < len(row) and row[place] for row in rows)
    ]
    return [row[used[0] : used[-1] + 1] for row in rows]


def _plain(text: str) -> str:
    return _CALL.sub("", _COMMENT.sub("", text)).rstrip("\x1a")
