"""A file that lists each cluster's members: one cluster a line, or JSON."""

import csv
import json
import re
from typing import Any

from offdiag.errors import InputError
from offdiag.sources.files.layout import reader
from offdiag.sources.files.staging import Staged, not_text
from offdiag.sources.spellings import tidy


def read_members(file: Staged) -> Any:
    """A list of lists, or a dict of them."""
    try:
        text = file.path.read_text(encoding="utf-8-sig")
        lines = [line for line in text.split("\n") if line.strip()]
        if text.lstrip()[:1] not in "[{":
            unquoted = "\n".join(line.strip() for line in re.sub(r'"[^"]*"', "", text).split("\n"))
            delimiter = next((mark for mark in "\t;," if mark in unquoted), " ")
            return [
                [tidy(cell) for cell in row if cell.strip()]
                for row in reader(map(str.strip, lines), delimiter, strict=True)
            ]
        one_a_line = len(lines) > 1 and all(line.lstrip()[0] + line.rstrip()[-1] == "[]" for line in lines)
        found = [json.loads(line) for line in lines] if one_a_line else json.loads(text)
        is_one_cluster = len(lines) == 1 and isinstance(found, list) and found and isinstance(found[0], int | str)
        return [found] if is_one_cluster and ".jsonl" in file.name else found
    except UnicodeError:
        raise not_text(file.name) from None
    except (ValueError, csv.Error, RecursionError) as error:
        raise InputError(f"Cannot read {file.name} as lists of members, one cluster a line or JSON: {error}.") from None
