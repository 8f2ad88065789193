"""The names of class ids, as detectors' data sets list them."""

import os
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from offdiag.errors import InputError, listing
from offdiag.sources.files.file import File
from offdiag.sources.files.text import Text, read_text
from offdiag.sources.opening import as_file
from offdiag.sources.small_tables import read_two_columns
from offdiag.sources.spellings import tidy


def read_class_names(names: Any) -> tuple[dict[Any, str], tuple[Path, ...]]:
    """From a list, a dict or a file: one name a line, YOLO's data.yaml, or a table of ids and names."""
    paths: tuple[Path, ...] = ()
    if isinstance(names, str | os.PathLike | File):
        (text,) = read_text(file := as_file(names))
        paths, lines = text.paths, [tidy(line) for line in text.content.strip().split("\n")]
        if re.search(r"^names\s*:", text.content, re.MULTILINE) or lines[0][:1] in ("[", "{"):
            names = _in_yaml(text)
        elif len(lines) > 1 and all(re.match(r'"?\d+"?[,;\t]', line) for line in lines[1:]):
            header, pairs, _ = read_two_columns(file, "Names take", ("id",), ("name",))
            names = dict([header, *pairs] if header and header[0].isdecimal() else pairs)
        else:
            names = lines
    if not isinstance(names, Mapping | list | tuple | np.ndarray):
        raise InputError(f"names must be a list or a dict of the classes' names, or a file of them, not {names!r}.")
    listed = names.items() if isinstance(names, Mapping) else enumerate(names)
    found = {int(id) if str(id).isdecimal() else id: name for id, name in listed}
    if not found or not all(isinstance(name, str) and name for name in found.values()):
        raise InputError(f"Each class needs a name, and these are {listing(found.values())}.")
    if repeated := [name for name, uses in Counter(found.values()).items() if uses > 1]:
        raise InputError(f"Several classes are called {listing(repeated)}. Give each a name of its own.")
    return {id: str(name) for id, name in found.items()}, paths


def _in_yaml(text: Text) -> Any:
    import yaml

    try:
        found = yaml.load(text.content, yaml.BaseLoader)  # every value stays text, so a class can be called "no"
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"Cannot read {text.name}: {' '.join(str(error).split())}") from None
    return found.get("names", found) if isinstance(found, dict) else found
