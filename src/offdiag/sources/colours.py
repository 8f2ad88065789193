"""A table of classes and their colours."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from offdiag.errors import InputError
from offdiag.sources.files.text import read_text
from offdiag.sources.opening import as_file
from offdiag.sources.spellings import Label, tidy

_HEX = re.compile(r"#([0-9a-f]{6})\b", re.IGNORECASE)
_TRIPLE = re.compile(r"(?<![\w.])(\d{1,3})[\s,;]+(\d{1,3})[\s,;]+(\d{1,3})(?![\w.])(?![\s,;]+\d+(?![\w.]))")
_AROUND_A_NAME = " \t,;:()[]\"'"


def read_colours(colors: Any) -> tuple[dict[int, Label], tuple[Path, ...]]:
    """Each colour, as one number, with its class; and the files that were read."""
    paths: tuple[Path, ...] = ()
    if not isinstance(colors, Mapping):
        ((name, content, paths),) = texts = read_text(as_file(colors))
        colors = texts[0].as_json() if content.lstrip().startswith("{") else _in_lines(content, name)
    found: dict[int, Label] = {}
    for one, other in colors.items() if isinstance(colors, Mapping) else colors:
        label, colour = (other, one) if _packed(other) is None else (one, other)
        if (packed := _packed(colour)) is None:
            raise InputError(f"{other!r} is no colour. Write one as (128, 64, 128) or '#804080'.")
        if found.setdefault(packed, label) != label:
            raise InputError(f"{found[packed]!r} and {label!r} have the same colour.")
    if not found:
        raise InputError("The table of colours has none. Write each line like road,128,64,128 or road,#804080.")
    return found, paths


def _packed(colour: Any) -> int | None:
    if isinstance(colour, str):
        return int(found[1], 16) if (found := _HEX.fullmatch(colour.strip())) else None
    parts = list(colour) if isinstance(colour, Iterable) else []
    is_colour = len(parts) == 3 and all(part in range(256) for part in parts)
    return int.from_bytes(bytes(map(int, parts))) if is_colour else None


def _in_lines(content: str, name: str) -> list[tuple[Any, Any]]:
    """A line has a colour, and a name or a number. Of both, the name is taken. Those before the first are a header."""
    found: list[tuple[str, Any]] = []
    for number, line in enumerate(content.split("\n"), 1):
        colour = _HEX.search(line) or _TRIPLE.search(line)
        if not line.strip(_AROUND_A_NAME) or (not colour and (not found or line.startswith("#"))):
            continue
        rest = line[: colour.start()] + "," + line[colour.end() :] if colour else ""
        words = [word for part in re.split(r"[,;:\t]", rest) if (word := tidy(part.strip(_AROUND_A_NAME)))]
        if not (colour and words):
            raise InputError(f"In {name}, line {number} is no class with its colour, such as road,128,64,128.")
        label = next((word for word in words if not word.isdigit()), words[0])
        found.append((label, colour[0] if colour.re is _HEX else tuple(map(int, colour.groups()))))
    return [(int(label), colour) for label, colour in found] if all(label.isdigit() for label, _ in found) else found
