"""A report's numbers for programs: strict JSON, and a tidy table as CSV or a data frame."""

import csv
import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np

from offdiag.errors import InputError

Row: TypeAlias = Mapping[str, Any]

_NUMBERS = ("value", "low", "high", "numerator", "denominator")
_TEXTS = ("metric", "model", "group", "label", "predicted")
_ALWAYS = ("metric", "value", "low", "high")
_FORMULA_START = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r]")
_PLAIN_NUMBER = re.compile(r"-?\d+([.,]\d+)?([eE][+-]?\d+)?", re.ASCII)


def strict(value: Any) -> Any:
    """With None for what is not finite, and only the types that JSON has."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, dict):
        return {key: strict(item) for key, item in value.items()}
    if isinstance(value, np.bool_ | np.integer | np.floating):
        return strict(value.item())
    return [strict(item) for item in value] if isinstance(value, list | tuple) else str(value)


def as_json(data: Mapping[str, Any]) -> str:
    """One line for each entry of the top two levels: readable, and still written by the fast encoder."""
    encode = json.JSONEncoder(allow_nan=False).encode

    def entry(value: Any) -> str:
        if isinstance(value, dict) and value:
            lines, brackets = [f"{encode(key)}: {encode(item)}" for key, item in value.items()], "{}"
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            lines, brackets = list(map(encode, value)), "[]"
        else:
            return encode(value)
        return brackets[0] + "\n    " + ",\n    ".join(lines) + "\n  " + brackets[1]

    return "{\n" + ",\n".join(f"  {encode(key)}: {entry(value)}" for key, value in data.items()) + "\n}"


def columns_of(rows: Sequence[Row]) -> dict[str, list[Any]]:
    """The columns that some row uses. Labels are text, whatever their type."""
    columns: dict[str, list[Any]] = {}
    for name in (*_TEXTS, *_NUMBERS, "method", "reason"):
        values = [strict(row.get(name)) for row in rows]
        if name in _ALWAYS or any(value is not None for value in values):
            columns[name] = values if name in _NUMBERS else [None if v is None else str(v) for v in values]
    return columns


def as_csv(rows: Sequence[Row]) -> str:
    columns = columns_of(rows)
    return csv_lines((columns, *zip(*columns.values(), strict=True)))


def csv_lines(rows: Iterable[Iterable[Any]]) -> str:
    lines: list[str] = []
    # With this terminator, a label's \r or \n is quoted.
    writer = csv.writer(SimpleNamespace(write=lines.append), lineterminator="\r\n")
    for row in rows:
        writer.writerow(map(_inert, row))
    return "\n".join(line.removesuffix("\r\n") for line in lines)


def _inert(cell: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    if not isinstance(cell, str) or _PLAIN_NUMBER.fullmatch(cell):
        return cell
    if ";" not in cell:
        return f"'{cell}" if _FORMULA_START.match(cell) else cell
    # Where the list separator is a semicolon, what follows one starts a cell.
    return ";".join(f"'{part}" if _FORMULA_START.match(part) else part for part in cell.split(";"))


def as_frame(rows: Sequence[Row], library: str) -> Any:
    if library not in ("pandas", "polars", "pyarrow"):
        raise InputError(f"library must be 'pandas', 'polars' or 'pyarrow', not {library!r}.")
    import narwhals

    columns = columns_of(rows)
    for name in columns.keys() & _NUMBERS:
        columns[name] = [None if value is None else float(value) for value in columns[name]]
    schema = {name: narwhals.Float64() if name in _NUMBERS else narwhals.String() for name in columns}
    return narwhals.from_dict(columns, schema, backend=library).to_native()  # type: ignore[arg-type]
