"""What parses, and is still not data: a second header, zero bytes, a label that swallowed rows."""

import numpy as np

from offdiag.counting.keys import Key, objects
from offdiag.errors import InputError
from offdiag.sources.files.raw import TextCounts
from offdiag.sources.roles import squash
from offdiag.sources.shapes import spans_rows


def refuse_repeated_header(raw: TextCounts) -> None:
    if len(set(map(squash, raw.names.values()))) < 2:
        return
    repeats = np.ones(len(raw.tally), bool)
    for role, name in raw.names.items():
        headings = objects(text and len(text) < 200 and text.casefold() for text in raw.texts[role])
        repeats &= Key(raw.tally.keys[role].codes, headings).among([name.rpartition(":")[2].casefold()])
    if repeats.any():
        role = next(iter(raw.names))
        raise InputError(
            f"The header is repeated at {raw.locate(role, raw.tally.keys[role].codes[repeats])}. "
            "Remove it; files that were pasted together can be named one by one instead."
        )


def refuse_zero_bytes(raw: TextCounts) -> None:
    for role, texts in raw.texts.items():
        if damaged := [level for level, text in enumerate(texts) if text and "\0" in text]:
            raise InputError(f"There are zero bytes at {raw.locate(role, damaged)}. The file is damaged, or not text.")


def refuse_swallowed_rows(raw: TextCounts) -> None:
    """A text may well have several lines. An id has none that hold a delimiter."""
    for role, texts in raw.texts.items():
        if role not in ("examples", *raw.classes) and (
            spanning := [level for level, text in enumerate(texts) if spans_rows(text)]
        ):
            raise swallowed(f"Column {raw.names[role]!r}", raw.locate(role, spanning))


def swallowed(subject: str, place: str) -> InputError:
    return InputError(
        f"{subject} has a value that spans several rows, at {place}: a quote was probably left open. "
        "If it is a real label, save the table as Parquet or JSON Lines."
    )
