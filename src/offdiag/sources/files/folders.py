"""A folder or a pattern as the files that it stands for."""

import glob
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from offdiag.errors import InputError, listing

MOST_PARTS = 100_000

_LOGS = {"_delta_log": "Delta", ".hoodie": "Hudi"}
_NULL_KEY = "__HIVE_DEFAULT_PARTITION__"


class Parts(NamedTuple):
    """Files that are one table. Each folder called `key=value` between the root and a file adds a column."""

    root: Path
    paths: Sequence[Path]

    def keys(self) -> dict[str, list[str | None]]:
        """For each such column, its value in each file."""
        folders = ((name.partition("=") for name in path.relative_to(self.root).parts[:-1]) for path in self.paths)
        found = [{unquote(key): unquote(value) for key, mark, value in names if mark} for names in folders]
        return {
            key: [None if own.get(key) == _NULL_KEY else own.get(key) for own in found]
            for key in dict.fromkeys(key for own in found for key in own)
        }


def is_parquet(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(4) == b"PAR1"


def expanded(path: Path) -> Sequence[Path | Parts]:
    """A file itself; the Parquet files of a folder or a pattern as one table; or a pattern's other files."""
    if path.is_dir():
        parts = _parts(path, "**/*")
        if others := [part.name for part in parts.paths if not is_parquet(part)]:
            raise InputError(
                f"A folder is read as Parquet files, and {path} holds {listing(others, 3)}. "
                f"Name the files to read, as in {path / ('*' + Path(others[0]).suffix)}."
            )
        return [parts]
    if path.exists() or not glob.has_magic(str(path)):
        return [path]
    fixed = next(place for place, name in enumerate(path.parts) if glob.has_magic(name))
    parts = _parts(Path(*path.parts[:fixed]), str(Path(*path.parts[fixed:])))
    return [parts] if all(map(is_parquet, parts.paths)) else parts.paths


def _parts(root: Path, pattern: str) -> Parts:
    for log, kind in _LOGS.items():
        if (root / log).exists():
            raise InputError(
                f"{root} is a {kind} table, whose files also hold deleted rows. Open it in Spark, Polars or DuckDB, "
                "and pass that as data=."
            )
    paths = []
    for name in glob.iglob(pattern, root_dir=root, recursive=True):  # noqa: PTH207
        # Spark keeps its marks and unfinished work under such names.
        if not any(part.startswith("_") and "=" not in part for part in Path(name).parts) and (root / name).is_file():
            paths.append(root / name)
        if len(paths) > MOST_PARTS:
            raise InputError(f"{root} holds over {MOST_PARTS:,} files, which is the limit.")
    if not paths:
        raise InputError(f"There is no file to read in {root if pattern == '**/*' else root / pattern}.")
    return Parts(root, sorted(set(paths)))
