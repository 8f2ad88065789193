"""The texts in a file that mean a missing value."""

import re
from collections.abc import Callable, Collection, Iterable

from offdiag.errors import InputError
from offdiag.sources.spellings import number_in, tidy
from offdiag.typed import Typed

_USUAL = ("NA", "N/A", "n/a", "null", "NULL", "<NA>", r"\N")
# As NumPy, C, R, Java and old Windows libraries print it. `Nan` is a name.
_NOT_A_NUMBER = (*(sign + word for sign in ("", "-", "+") for word in ("nan", "NaN", "NAN")), "-nan(ind)", "nan(ind)")
_ON_WINDOWS = ("1.#QNAN", "-1.#QNAN", "1.#IND", "-1.#IND")
_ERRORS = [
    "#N/A",
    "#DIV/0!",
    "#NAME?",
    "#NULL!",
    "#NUM!",
    "#REF!",
    "#VALUE!",
    "#SPILL!",
    "#CALC!",
    "#FIELD!",
    "#BLOCKED!",
    "#CONNECT!",
    "#BUSY!",
    "#UNKNOWN!",
    "#EXTERNAL!",
    "#PYTHON!",
    "#ERROR!",
    "#GETTING_DATA",
    "#NV",
    "#WERT!",
    "#BEZUG!",
    "#ZAHL!",
    "#VALEUR!",
    "#NOM?",
    "#NOMBRE!",
    "#N/D",
    "#¡VALOR!",
    "#¡REF!",
    "#¡DIV/0!",
    "#VALOR!",
    "#VALORE!",
    "#RIF!",
    "#N/B",
    "#WAARDE!",
]

ERROR_CELL = r"#[^ ]+ in cell [A-Z]+[0-9]+"
"""How a workbook's error is written out, as a pattern for Python and for DuckDB."""
_UNSAVED_CELL = re.compile(r"a formula without a saved value in cell [A-Z]+[0-9]+")


def error_cell(error: str, cell: str) -> str:
    return f"{error if error.startswith('#') and ' ' not in error else '#ERROR!'} in cell {cell}"


def unsaved_cell(cell: str) -> str:
    return f"a formula without a saved value in cell {cell}"


def refuse_unsaved(name: str, texts: Iterable[str | None]) -> None:
    if found := next((text for text in texts if text and _UNSAVED_CELL.fullmatch(text)), None):
        raise InputError(f"{name} has {found}. Open it in a spreadsheet program and save it, which computes them.")


def refuse_faulty_cells(name: str, texts: Collection[str | None], locate: Callable[[str], str]) -> None:
    """For a matrix, or a table of costs or names, in which no row can be set aside."""
    refuse_unsaved(name, texts)
    errors = (text for text in texts if text and text[0] == "#" and (text in _ERRORS or re.fullmatch(ERROR_CELL, text)))
    if found := next(errors, None):
        place = found if " " in found else f"{found} in {locate(found)}"
        raise InputError(f"{name} has the error {place}, where a value is needed. Mend that cell.")


class MissingWords:
    """One that is a number, such as -999, is missing however it is spelled. A workbook's error always is."""

    def __init__(self, words: Iterable[str] | None, texts: Collection[str] = ()) -> None:
        """`texts` are those that occur, which settle whether a comma in a typed word belongs to it."""
        self._given = None if words is None else list(words)
        listed = [*_USUAL, *_NOT_A_NUMBER, *_ON_WINDOWS, *_ERRORS] if self._given is None else self._given
        split = (word.values(texts.__contains__) if isinstance(word, Typed) else [word] for word in listed)
        self.words = {"", *(tidy(word) for values in split for word in values)}
        self.numbers = {number for number in map(number_in, self.words) if number is not None}

    def among(self, texts: Iterable[str]) -> "MissingWords":
        has_commas = any(isinstance(word, Typed) and "," in word for word in self._given or ())
        return MissingWords(self._given, set(texts)) if has_commas else self

    def __contains__(self, text: str) -> bool:
        if text in self.words or (text[0] == "#" and re.fullmatch(ERROR_CELL, text)):
            return True
        return bool(self.numbers) and number_in(text) in self.numbers
