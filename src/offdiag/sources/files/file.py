"""A file, or several, and how to read them."""

import codecs
import io
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Self, TypeAlias

from offdiag.arrays import Array
from offdiag.errors import InputError
from offdiag.sources.files.saved_mark import is_saved
from offdiag.sources.shapes import holds_tables, is_surely_counts, looks_like_matrix
from offdiag.sources.source import Origin, Progress
from offdiag.sources.spellings import Spellings, check_spellings

if TYPE_CHECKING:
    from offdiag.sources.files.source import FileSource
    from offdiag.sources.files.staging import Staging

IntoPath: TypeAlias = str | os.PathLike[str] | BinaryIO


def _checked_encoding(encoding: str | None) -> str:
    try:
        return "utf-8" if encoding is None else codecs.lookup(io.TextIOWrapper(io.BytesIO(), encoding).encoding).name
    except (LookupError, TypeError, ValueError):
        raise InputError(
            f"There is no encoding {encoding!r}. Usual ones are cp1252, latin-1, shift_jis and gbk."
        ) from None


class File:
    """Files to read as `data=`, for when a bare path is not enough.

    CSV, TSV, Parquet, Arrow, NumPy, JSON, JSON Lines and workbooks are recognised, also inside gzip or zstd.
    Inside a `with` block, what had to be unpacked is kept between uses; a stream can be used twice only there.

    Args:
        paths: A path, a pattern, a folder of Parquet or a binary stream; or a list of them. Their rows are read one
            after the other, unless one has the truth and another the predictions.
        id: Join the files side by side by this column, or these. Each id must occur once in every file.
        header: Whether text files start with a header. Without one, the columns are called 1, 2, ...
        sheet: The sheet of a workbook, if it has several.
        na: The words that mean a missing value, in place of the usual ones. An empty cell always does.
        spellings: "merge" or "keep", to settle whether `a` and `A`, or `1.1` and `1.10`, are one label.
        encoding: That of text files without a byte-order mark, such as "cp1252" or "shift_jis"; UTF-8 if not set.
        progress: Called during long reads with what is being done, and the share done if that is known.
    """

    def __init__(
        self,
        paths: IntoPath | Sequence[IntoPath],
        *,
        id: str | Sequence[str] | None = None,
        header: bool | None = None,
        sheet: str | None = None,
        na: str | Iterable[str] | None = None,
        spellings: Spellings | None = None,
        encoding: str | None = None,
        progress: Progress | None = None,
    ) -> None:
        listed = list(paths) if isinstance(paths, list | tuple) else [paths]
        if not listed:
            raise InputError("No file was given.")
        check_spellings(spellings)
        self._paths = [Path(os.path.expanduser(p)) if isinstance(p, str | os.PathLike) else p for p in listed]  # noqa: PTH111
        self._id, self._sheet, self._spellings, self._progress = id, sheet, spellings, progress
        self._header = header
        self._encoding = _checked_encoding(encoding)
        words = [na] if isinstance(na, str | int | float) else na
        self._na = None if words is None else [word if isinstance(word, str) else str(word) for word in words]
        self._staging: Staging | None = None
        self._depth = 0

    def __enter__(self) -> Self:
        from offdiag.sources.files.staging import Staging

        if not self._depth:
            self._staging = Staging(self._paths, self._sheet, self._encoding, self._progress)
        self._depth += 1
        return self

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if self._staging and not self._depth:
            self._staging.close()
            self._staging = None

    def __repr__(self) -> str:
        return f"File({[str(path) for path in self._paths]})"

    @contextmanager
    def _opened(
        self, wanted: Sequence[str] = (), id: str | Sequence[str] | None = None, spellings: Spellings | None = None
    ) -> Iterator["FileSource"]:
        from offdiag.sources.files.source import FileSource

        with self:
            assert self._staging
            if saved := [name for name, path, _ in self._staged() if is_saved(path)]:
                raise InputError(
                    f"{saved[0]} holds saved counts, not rows. Read such files by themselves, or with od.load."
                )
            id = self._id or id
            ids = [] if id is None else [id] if isinstance(id, str | int) else list(id)
            if not all(isinstance(name, str) for name in ids):
                raise InputError("With files as data=, id must be the name of a column, or a list of names.")
            yield FileSource(self._staging, wanted, ids, self._header, self._na, self._spellings or spellings)

    def _staged(self) -> list[tuple[str, Path, tuple[Path, ...]]]:
        """While it is open: each file's name, its plain local copy, and the paths that must not be overwritten."""
        assert self._staging
        return [(file.name, file.path, self._staging.paths) for file in self._staging.files]

    def _open_staging(self) -> "Staging":
        assert self._staging
        return self._staging

    def _local_paths(self) -> list[Path | None]:
        assert self._staging
        return self._staging.local

    def _bare_grid(self, *, must_be_square: bool = True) -> tuple[Array, Origin] | None:
        """The numbers of a grid without labels, if that is all that the file holds."""
        from offdiag.sources.files.bare_grid import bare_grid

        with self:
            assert self._staging
            file, *others = self._staging.files
            grid = None if others or self._header else bare_grid(file, must_be_square=must_be_square)
            return None if grid is None else (grid, Origin(file.name, paths=self._staging.paths))

    def _members(self) -> tuple[Any, Sequence[Path]]:
        from offdiag.sources.files.members import read_members

        with self:
            assert self._staging
            if len(self._staging.files) > 1:
                raise InputError("Lists of members are read from one file at a time.")
            return read_members(self._staging.files[0]), self._staging.paths

    @property
    def columns(self) -> list[str]:
        """The names of the columns. In a join, one that several files have gets its file's name in front."""
        with self._opened() as source:
            return list(source.columns)

    @property
    def holds_tables(self) -> bool:
        """Whether each row is a binary table of its own, for `ConfusionMatrix.from_tables`."""
        return holds_tables(self.columns)

    @property
    def holds_matrix(self) -> bool:
        """Whether it can only be a finished matrix: a square of counts, bare or with the same labels on both edges."""
        with self:
            if len(self._staged()) > 1 or self._header is False or self.holds_counts:
                return False
            if bare := self._bare_grid():
                return is_surely_counts(bare[0])
            with self._opened() as source:
                return looks_like_matrix(source, of_counts=True)

    @property
    def holds_counts(self) -> bool:
        """Whether these are saved counts, for `od.load` or `od.merge`."""
        with self:
            return all(is_saved(path) for _, path, _ in self._staged())
