"""The envelope of a saved file: its mark, its version, and a checksum of its content."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from offdiag.errors import InputError
from offdiag.labels.counted import Counted
from offdiag.sources.files.saved_mark import SAVED_MARK, is_saved
from offdiag.sources.source import Origin
from offdiag.storage.content import read_counted, write_counted
from offdiag.storage.json_values import DamagedError, require, typed
from offdiag.storage.migrations import migrated
from offdiag.writing import is_among, refuse_overwriting, write_atomically

VERSION = 2
LARGEST_FILE = 4 << 30

_Result = TypeVar("_Result")


def _canonical(kind: str, content: Any) -> tuple[str, str]:
    """The content as text, and its checksum; neither depends on how a tool may have spaced the file."""
    text = json.dumps(content, separators=(",", ":"), allow_nan=False)
    return text, hashlib.sha256(f"{kind}:{text}".encode()).hexdigest()


def dumps(kind: str, counted: Counted) -> str:
    text, checksum = _canonical(kind, write_counted(counted))
    envelope = json.dumps({"format": SAVED_MARK, "version": VERSION, "type": kind, "sha256": checksum})
    return f'{envelope[:-1]},\n"content": {text}}}\n'


def save(kind: str, counted: Counted, path: Path) -> None:
    """A running total may replace the counts that it adds up. Nothing may replace any other input."""
    origin = counted.origin
    replaces = next((stamp for stamp in origin.totals if stamp.kind == kind and is_among(path, [stamp.path])), None)
    if replaces is None:
        refuse_overwriting(path, origin.paths)
    content = dumps(kind, counted).encode()
    if len(content) > LARGEST_FILE:
        raise InputError(
            f"These counts take over {LARGEST_FILE >> 30} GB, the limit of a saved file. For scores, use bins=."
        )
    write_atomically(path, content, replaces)


def read(path: Path, origin: Origin, result_of: Callable[[str, Counted], _Result]) -> _Result:
    """The result in a file. `result_of` makes it from the name of its kind, and refuses counts that do not fit."""
    if not is_saved(path):
        raise InputError(
            f"{origin.name} does not hold saved counts. Those are written by --save, or by save() in Python."
        )
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(f"{origin.name} is larger than {LARGEST_FILE >> 30} GB, the limit of a saved file.")
    try:
        document = json.loads(path.read_bytes())
        version = typed(document["version"], int)
        if version > VERSION:
            raise InputError(
                f"{origin.name} is in version {version} of the format, "
                f"and this offdiag reads up to {VERSION}. Upgrade offdiag."
            )
        require(version >= 1, f"there is no version {version}")
        kind, content = document["type"], document["content"]
        require(document["sha256"] == _canonical(kind, content)[1], "its content does not match its checksum")
        for stamp in origin.totals:
            stamp.kind = kind
        return result_of(kind, read_counted(migrated(kind, content, version), origin))
    except InputError:
        raise
    except json.JSONDecodeError:
        fault = "it is cut off, or is not JSON"
    except DamagedError as error:
        fault = str(error)
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError):
        fault = "it is not laid out as saved counts are"
    raise InputError(f"{origin.name} is damaged: {fault}. Copy it again, or count the data again.")
