"""A small text file that is no table, read whole."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from offdiag.errors import InputError
from offdiag.sources.files.file import File
from offdiag.sources.files.staging import not_text


class Text(NamedTuple):
    name: str
    content: str
    paths: tuple[Path, ...]

    def as_json(self) -> Any:
        try:
            return json.loads(self.content, object_hook=lambda found: found)  # the hook lets other threads run
        except (ValueError, RecursionError) as error:
            raise InputError(f"{self.name} is not valid JSON: {error}.") from None


def read_text(file: File) -> list[Text]:
    """Each of its files, unpacked and decoded as any other."""
    with file:
        found = []
        for name, path, paths in file._staged():
            try:
                found.append(Text(name, path.read_text(encoding="utf-8-sig").removesuffix("\x1a"), paths))
            except UnicodeError:
                raise not_text(name) from None
        return found
