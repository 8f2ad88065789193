"""From whatever was named to a plain local file: Parquet, or UTF-8 text. Copies go to a private folder."""

import glob
import gzip
import io
import json
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any, Literal

from offdiag.errors import InputError, listing
from offdiag.sources.files.database import Database
from offdiag.sources.files.folders import Parts, expanded
from offdiag.sources.files.saved_mark import is_saved
from offdiag.sources.source import Progress
from offdiag.writing import SCRATCH, UNINTERRUPTED

MOST_EXPANSION = 20_000
"""How many times larger an archive may become. Even one line repeated for ever packs less than this."""

_BLOCK = 1 << 20
_SPARE_DISK = 1 << 28
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ARROW = (b"ARROW1", b"\xff\xff\xff\xff")
_FOREIGN = {
    b"FEA1": "Feather's first",
    b"BZh9": "bzip2",
    b"\xfd7zXZ": "xz",
    b"%PDF": "PDF",
    b"\x89HDF": "HDF5",
    **dict.fromkeys((b"\x80\x02", b"\x80\x03", b"\x80\x04\x95", b"\x80\x05\x95"), "pickle"),
}


@dataclass(frozen=True)
class Staged:
    name: str
    path: Path
    kind: Literal["delimited", "workbook", "parquet", "json"]
    """A workbook's sheet has been written out as CSV, and the files of Arrow and NumPy as Parquet."""
    parts: Parts | None = None
    """For a folder or a pattern, all its files, of which `path` is the first."""
    array: Path | None = None
    """The .npy file that it was made from."""
    notes: Sequence[str] = ()

    @property
    def stem(self) -> str:
        return Path(self.name).name.partition(".")[0]


class Staging:
    """The scratch folder and the database that one `File` uses while it is open."""

    def __init__(self, given: Sequence[Any], sheet: str | None, encoding: str, progress: Progress | None) -> None:
        self._sheet, self._encoding, self._progress = sheet, encoding, progress
        try:
            self._given = [found for one in given for found in (expanded(one) if isinstance(one, Path) else [one])]
        except OSError as error:
            raise InputError(f"Cannot read {error.filename}: {error.strerror or error}.") from None
        listed = (path for one in self._given for path in (one.paths if isinstance(one, Parts) else [one]))
        self.paths = tuple(path.absolute() for path in listed if isinstance(path, Path))
        self.local = [one if isinstance(one, Path) and one.is_file() else None for one in self._given]
        """For each of `files`, its own path if it is a plain file."""
        with UNINTERRUPTED:
            self._folder = tempfile.TemporaryDirectory(prefix="offdiag-", ignore_cleanup_errors=True)
            SCRATCH.add(Path(self._folder.name))
        self._copies = 0

    @cached_property
    def database(self) -> Database:
        return Database(Path(self._folder.name), self._progress)

    def close(self) -> None:
        if "database" in vars(self):
            self.database.close()
        self._folder.cleanup()
        SCRATCH.discard(Path(self._folder.name))

    @cached_property
    def files(self) -> list[Staged]:
        names = [_name(given) for given in self._given]
        if len(set(names)) < len(names):
            names = [_name(given, whole=True) for given in self._given]
        files = [self._stage(given, name) for given, name in zip(self._given, names, strict=True)]
        identities = [(status.st_dev, status.st_ino) for status in (path.stat() for path in self.paths)]
        if len(set(identities)) < len(identities):
            raise InputError("One file is named twice, so its rows would be counted twice.")
        if self._sheet is not None and all(file.kind != "workbook" for file in files):
            raise InputError(f"--sheet is for workbooks, and {names[0]} is not one.")
        return files

    def new_path(self) -> Path:
        self._copies += 1
        return Path(self._folder.name) / str(self._copies)

    def without_copies(self, message: str, name: str) -> str:
        """A message with `name` in place of the path of any copy."""
        return re.sub(re.escape(self._folder.name) + r"[\w/\\]*", lambda _: name, message)

    def write(self, blocks: Iterable[bytes], doing: str, most: float = float("inf")) -> Path:
        path, written = self.new_path(), 0
        room = shutil.disk_usage(path.parent).free
        with path.open("wb") as copy:
            for block in blocks:
                written += copy.write(block)
                if written > most:
                    raise InputError(f"{doing} gives over {MOST_EXPANSION:,} times its size, which no real table does.")
                if written > max(room - _SPARE_DISK, room / 2):
                    raise InputError(f"{doing} needs more room than the temporary folder has. Point TMPDIR elsewhere.")
                if self._progress:
                    self._progress(doing, None)
        return path

    def bind_path(self, path: Path) -> str:
        """An expression for exactly this file."""
        return self.database.bind(self.literal(path))

    def literal(self, path: Path) -> str:
        """What makes DuckDB, which reads a path as a pattern, read exactly this file."""
        whole = str(path.absolute())
        if glob.has_magic(whole) or "\\" in path.absolute().as_posix() or not whole.isprintable():
            with path.open("rb") as stream:
                path = self.write(_blocks(stream), f"Copying {path.name}")
        return glob.escape(str(path.absolute()))

    def _stage(self, given: Any, name: str) -> Staged:
        if isinstance(given, Parts):
            return Staged(name, given.paths[0], "parquet", given)
        try:
            path = self._unpacked(self._local(given, name), name)
            head = _head(path)
            if not head:
                raise InputError(f"{name} is empty.")
            if head.startswith(b"PAR1"):
                return Staged(name, path, "parquet")
            if head.startswith(_ARROW):
                from offdiag.sources.files.arrow import ipc_as_parquet

                return Staged(name, ipc_as_parquet(path, name, self.new_path()), "parquet")
            if head.startswith(b"\x93NUMPY") or (head.startswith(b"PK") and b".npy" in head):
                return self._of_arrays(path, name, is_archive=head.startswith(b"PK"))
            if head.startswith(_WORKBOOKS):
                from offdiag.sources.files.workbook import sheet_as_csv

                return Staged(name, sheet_as_csv(path, name, self._sheet, self.new_path()), "workbook")
            if foreign := next((kind for magic, kind in _FOREIGN.items() if head.startswith(magic)), None):
                raise InputError(f"{name} is in {foreign} format, which is not read. Save it as CSV or Parquet.")
            if b"{" in head[:64] and is_saved(path):  # always UTF-8, so its size is checked before it is read
                return Staged(name, path, "json")
            marked = json.detect_encoding(head)  # the standard library's one reader of byte-order marks
            encoding = self._encoding if marked == "utf-8" else marked
            path = path if encoding.startswith("utf-8") else self._decoded(path, name, encoding)
        except OSError as error:
            raise InputError(
                f"Cannot read {given if isinstance(given, Path) else name}: {error.strerror or error}."
            ) from None
        return Staged(name, path, "json" if _is_json(name, _head(path)) else "delimited")

    def _of_arrays(self, path: Path, name: str, *, is_archive: bool) -> Staged:
        from offdiag.sources.files.numpy_files import arrays_as_parquet, unpacked_arrays

        def copy(stream: IO[bytes]) -> Path:
            return self.write(_blocks(stream), f"Unpacking {name}", MOST_EXPANSION * path.stat().st_size)

        staged = Staged(name, self.new_path(), "parquet", array=None if is_archive else path)
        arrays = unpacked_arrays(path, name, copy) if is_archive else {staged.stem: path}
        if left_out := arrays_as_parquet(arrays, name, staged.path):
            return replace(staged, notes=[f"Left out {listing(left_out)} of {name}: no value for each item."])
        return staged

    def _local(self, given: Any, name: str) -> Path:
        if not isinstance(given, Path):
            if not hasattr(given, "read") or isinstance(given, io.TextIOBase):
                raise InputError(f"A file is a path or a binary stream, not {type(given).__name__}.")
            return self.write(_blocks(given), f"Reading {name}")
        if given.is_file():
            return given
        with given.open("rb") as pipe:
            return self.write(_blocks(pipe), f"Reading {name}")

    def _unpacked(self, path: Path, name: str) -> Path:
        """DuckDB can unpack too, but on one thread, and it takes a cut-off archive for a whole one."""
        head = _head(path)
        if head.startswith(b"\x1f\x8b"):
            opener, damage = gzip.open, (zlib.error, gzip.BadGzipFile)
        elif head.startswith(b"\x28\xb5\x2f\xfd") or head[1:4] == b"\x2a\x4d\x18":
            if sys.version_info >= (3, 14):
                from compression import zstd
            else:
                from backports import zstd
            opener, damage = zstd.open, (zstd.ZstdError,)  # type: ignore[assignment]
        else:
            return path
        try:
            with opener(path, "rb") as stream:
                return self.write(_blocks(stream), f"Unpacking {name}", MOST_EXPANSION * path.stat().st_size)
        except EOFError:
            raise InputError(f"{name} is cut off: the archive ends early. Copy or download it again.") from None
        except damage as error:
            raise InputError(f"{name} is a damaged archive: {error}.") from None

    def _decoded(self, path: Path, name: str, encoding: str) -> Path:
        try:
            with path.open(encoding=encoding, newline="") as text:
                return self.write(map(str.encode, iter(partial(text.read, _BLOCK), "")), f"Decoding {name}")
        except UnicodeError:
            raise not_text(name, encoding) from None


def _name(given: Any, *, whole: bool = False) -> str:
    if isinstance(given, Parts):
        return str(given.root) if whole else given.root.resolve().name
    if isinstance(given, Path):
        return str(given) if whole else given.name
    return "standard input" if given is getattr(sys.stdin, "buffer", None) else "the stream"


def not_text(place: str, encoding: str = "UTF-8") -> InputError:
    return InputError(
        f"{place} is not text in {encoding}. Save it as UTF-8, or name its encoding with --encoding (encoding= of "
        "od.File): Excel's plain CSV is cp1252 in western Europe and the Americas, cp932 in Japan, gbk in China."
    )


def _blocks(stream: IO[bytes] | io.BufferedIOBase) -> Iterator[bytes]:
    return iter(partial(stream.read, _BLOCK), b"")


def _head(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(1024)


def _is_json(name: str, head: bytes) -> bool:
    start = b"".join(head.removeprefix(b"\xef\xbb\xbf").split())
    named = {".json", ".jsonl", ".ndjson"} & set(Path(name.lower()).suffixes)
    if named and start.startswith((b"#", b"//", b"/*")):
        raise InputError(f"{name} starts with a comment, which JSON does not allow. Remove it.")
    return start.startswith((b'{"', b"[{")) or bool(named and start.startswith((b"{", b"[")))
