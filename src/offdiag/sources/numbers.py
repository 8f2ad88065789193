"""Numbers written as text: which mark is decimal, and which groups thousands."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.keys import encode
from offdiag.counting.tally import MOST_ITEMS
from offdiag.errors import InputError
from offdiag.sources.spellings import is_whole

SPACES = " '\u00a0\u202f\u2019"


@dataclass(frozen=True)
class Notation:
    decimal: str
    thousands: str

    @property
    def pattern(self) -> str:
        """Valid in Python and in DuckDB alike."""
        grouped = rf"[1-9][0-9]{{0,2}}(?:[{self.thousands}{SPACES}][0-9]{{3}})+"
        fraction = rf"[{self.decimal}][0-9]"
        plain = rf"(?:[0-9]+(?:{fraction}*)?|{fraction}+)(?:[eE][+-]?[0-9]{{1,3}})?"
        return rf"[+-]?(?:{grouped}(?:{fraction}*)?|{plain})"

    def parse(self, text: str) -> Decimal | None:
        if len(text) > 400 or not re.fullmatch(self.pattern, text):
            return None
        return Decimal(text.translate(str.maketrans(self.decimal, ".", self.thousands + SPACES)))


POINT, COMMA = Notation(".", ","), Notation(",", ".")


def notation_of(
    texts: Iterable[str], *, decimal_comma: bool, whole: bool, where: Callable[[str], str] | None = None
) -> Notation:
    """The one notation that a column's values allow. `whole` says that they are expected to be whole numbers."""
    ambiguous, unmarked = None, False
    for text in texts:
        if "," not in text and "." not in text:
            unmarked = True
            continue
        point, comma = POINT.parse(text), COMMA.parse(text)
        if (point is None) != (comma is None):
            return COMMA if point is None else POINT
        if point != comma:
            ambiguous = ambiguous or text
    if ambiguous is None:
        return POINT
    # 1,234 is a decimal between semicolons, and a count elsewhere.
    if "," in ambiguous and decimal_comma != whole:
        return COMMA if decimal_comma else POINT
    # 1.234 is a decimal, except where commas are, or among counts that are written without decimals.
    if "." in ambiguous and not decimal_comma and not (whole and unmarked):
        return POINT
    raise InputError(
        f"{ambiguous!r}{f' at {where(ambiguous)}' if where else ''} could be a decimal or have its thousands "
        "grouped. Save it without thousands separators, or with more or fewer than three decimals."
    )


def parse_counts(
    cells: Sequence[Any], where: Callable[[int], str], *, decimal_comma: bool, blank: float = np.nan
) -> Array:
    """Exact integers if every cell holds one, else floats."""
    key = encode(cells)
    texts = [None if cell is None else str(cell) for cell in key.levels]

    def place(text: str | None) -> str:
        return where(int((key.codes == texts.index(text)).argmax()))

    notation = notation_of(filter(None, texts), decimal_comma=decimal_comma, whole=True, where=place)
    numbers: list[Any] = [Decimal(blank) if text is None else notation.parse(text) for text in texts]
    for text, number in zip(texts, numbers, strict=True):
        if number is None:
            raise InputError(f"{text!r} at {place(text)} is not a count.")
    exact = all(is_whole(number) and abs(number) <= MOST_ITEMS for number in numbers)
    return np.array([int(number) if exact else float(number) for number in numbers], np.int64 if exact else float)[
        key.codes
    ]
