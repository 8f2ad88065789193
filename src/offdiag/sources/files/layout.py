"""The delimiter of a text file, and which of its first rows is the header."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from offdiag.sources.files.missing_words import MissingWords
from offdiag.sources.roles import is_named_like_an_id, squash, usual_role
from offdiag.sources.shapes import counts_up
from offdiag.sources.spellings import number_in

LONGEST_LINE = 2_000_000

_DELIMITERS, _NO_DELIMITER = ",;\t| ", "\x1f"
_TITLE_ROWS, _SAMPLE_ROWS = 30, 20
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    delimiter: str
    header: list[str]
    lines_before_rows: int
    titles: int
    """How many lines with text stand above the header."""
    title: Sequence[str] = ()
    """The cells of the last of them."""


def reader(lines: Iterable[str], delimiter: str, *, strict: bool) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    unpadded = lines if delimiter == " " else _unpadded(lines, delimiter)
    return csv.reader(unpadded, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _unpadded(lines: Iterable[str], delimiter: str) -> Iterator[str]:
    """Mended where the csv module would see a fault: padding around quotes, and `"Jaws" is great` as a value."""
    padding, mark = " " if delimiter == "\t" else " \t", re.escape(delimiter)
    # Programs write tabs without quoting anything. Elsewhere, only a space tells a quoted word from a broken value.
    rest = rf"[^{mark}\r\n]*+" if delimiter == "\t" else rf"(?:[{padding}][^{mark}\r\n]*+)?"
    quoted = re.compile(rf'(?:^|(?<={mark}))[{padding}]*+"((?:[^"]++|"")*+)(?:(")({rest}))?')
    doubtful = re.compile(rf'"[{padding}]|[{padding}]"|[^{mark}"]"[^{mark}"\r\n]')
    inside = continues = False

    def mended(value: re.Match[str]) -> str:
        nonlocal inside
        inside = value[2] is None
        if inside:
            return value[0].lstrip(padding)
        if value[3].strip(padding) and delimiter not in value[1] and not (continues and value.start() == 0):
            return '"' + value[0].strip(padding).replace('"', '""') + '"'
        return value[0].strip(padding)

    for line in lines:
        if continues := inside:
            yield quoted.sub(mended, '"' + line)[1:]
        else:
            yield quoted.sub(mended, line) if '"' in line and (line.count('"') % 2 or doubtful.search(line)) else line


def find_layout(lines: Sequence[str], wanted: Collection[str], delimiters: str = _DELIMITERS) -> Layout:
    """`wanted` holds names that the header is expected to have."""
    stated = _SEP_LINE.fullmatch(lines[0])
    if stated:
        lines, delimiters = ["\n", *lines[1:]], stated[1]
    wanted = set(map(squash, wanted))
    candidates = [found for delimiter in delimiters for found in _candidates(lines, delimiter, wanted)]
    first = next((place for place, line in enumerate(lines) if line.strip()), 0)
    only_column = Layout(
        delimiters[0], next(reader([lines[first]], delimiters[0], strict=False), []) or [""], first + 1, 0
    )
    return max(candidates, key=lambda candidate: candidate[0], default=((), only_column))[1]


def as_lines(lines: Sequence[str], layout: Layout, wanted: Collection[str]) -> Layout | None:
    """The layout of one label a line, if the file has it. A label may hold commas, as ImageNet's do."""
    filled = [line for line in lines if line.strip()]
    if len(layout.header) > 1:
        is_table = any(usual_role(name) or is_named_like_an_id(name) or name in wanted for name in layout.header)
        if is_table or 5 * sum(layout.delimiter not in line for line in filled[layout.titles :]) < len(filled):
            return None
    first = next(place for place, line in enumerate(lines) if line.strip())
    return Layout(_NO_DELIMITER, next(reader([lines[first]], _NO_DELIMITER, strict=False)), first + 1, 0)


def heads_its_lines(lines: Sequence[str], wanted: Collection[str]) -> bool:
    """Whether the first of some labels, one a line, is a header: a usual name, or the one word above numbers."""
    first, *rest = (line.strip().strip('"').casefold() for line in lines if line.strip())
    if first in rest or first == "true" or (first == "y" and "n" in rest):
        return False
    if usual_role(first) or squash(first) in map(squash, wanted):
        return True
    are_numbers = {number_in(line) is not None for line in rest}
    if first == "0":  # what pandas calls a column without a name
        return are_numbers == {False}
    return (
        are_numbers == {True} and number_in(first) is None and first not in map(str.casefold, MissingWords(None).words)
    )


def without_header(layout: Layout, stem: str) -> Layout:
    """The same layout with its header as the first row. Columns are called 1, 2, ..., or a lone one as its file."""
    if len(layout.header) == 1:
        return Layout(layout.delimiter, [stem], 0, 0)
    return Layout(layout.delimiter, [str(place + 1) for place in range(len(layout.header))], 0, 0)


def _candidates(lines: Sequence[str], delimiter: str, wanted: set[str]) -> Iterator[tuple[tuple[Any, ...], Layout]]:
    """Each row that could be the header, with how well it fits."""
    if not any(delimiter in line for line in lines):
        return
    rows = reader(lines, delimiter, strict=False)
    records = [
        (rows.line_num, cells, sum(1 for cell in cells if cell.strip()))
        for cells in islice(rows, _TITLE_ROWS + _SAMPLE_ROWS)
    ]
    for place, (line, cells, filled) in enumerate(records[:_TITLE_ROWS]):
        # Below a row just like it, a row is data, whatever it says; only the usual names make it a header.
        follows_its_like = place > 0 and records[place - 1][2] == filled
        has_blank_corner = place == 0 and len(cells) == 2 and bool(cells[1].strip())  # as pandas saves a Series
        if (filled < 2 and not has_blank_corner) or (follows_its_like and place > 2):
            continue
        roles = set(map(usual_role, cells)) - {None}
        if follows_its_like and len(roles) < 2:
            continue
        known = len(wanted.intersection(map(squash, cells)))
        known += len(roles) if known or len(roles) > 1 else 0
        below = [row for _, row, used in records[place + 1 : place + 1 + _SAMPLE_ROWS] if used]
        fits = sum(len(cells) <= len(row) <= len(cells) + 1 for row in below) * 2 > len(below)
        quoted = lines[line - 1].startswith('"')
        only_padding = any(cell != cell.strip(",;\t|") for cell in cells)
        if delimiter == " " and (only_padding or not (fits and (known > 1 or quoted))):
            continue
        header = ["", *cells] if _has_row_names(cells, below, quoted=quoted) else cells
        titles = [row for _, row, used in records[:place] if used]
        yield (known, fits, -place, len(cells)), Layout(delimiter, header, line, len(titles), *titles[-1:])


def _has_row_names(header: Sequence[str], rows: Sequence[Sequence[str]], *, quoted: bool) -> bool:
    """R's write.table gives the column of row names no heading at all."""
    if len(rows) < 2 or any(len(row) != len(header) + 1 for row in rows) or not any(row[-1].strip() for row in rows):
        return False
    names = [row[0].strip() for row in rows]
    return len(set(names)) == len(names) and (
        (counts_up(names) and names[0] == "1") or quoted or set(names) <= set(header)
    )
