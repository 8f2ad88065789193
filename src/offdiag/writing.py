"""Writing files so that they are whole or untouched, never over an input, and never over a newer total."""

import errno
import os
import shutil
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from offdiag.errors import InputError

SCRATCH: set[Path] = set()
"""The temporary files and folders of this process, for a signal to remove."""
UNINTERRUPTED = threading.RLock()
"""Held while files are made or put in place, which a signal must wait for."""

_STREAMS = ("/dev/stdout", "/dev/stderr", "/dev/fd/*")


@dataclass(eq=False)
class Stamp:
    """Saved counts of some `kind`, as their file was when they were read or last written."""

    path: Path
    kind: str
    state: tuple[int, ...]


def state_of(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def is_among(path: Path, others: Iterable[Path]) -> bool:
    return path.exists() and any(other.exists() and path.samefile(other) for other in others)


def refuse_overwriting(target: Path, inputs: Iterable[Path]) -> None:
    if is_among(target, inputs):
        raise InputError(f"{target} is an input, and is not overwritten. Choose another name.")


@dataclass
class Batch:
    """Files that have been written under other names, and are put in place together."""

    drafts: list[tuple[Path, Path, Stamp | None]] = field(default_factory=list)
    locked: set[Path] = field(default_factory=set)
    exits: ExitStack = field(default_factory=ExitStack)
    is_done: bool = False

    def lock(self, total: Path) -> None:
        """Keep other processes from replacing a running total until the batch ends."""
        from filelock import FileLock

        target = Path(os.path.realpath(total))
        if target not in self.locked:
            path = target.with_name(f".{target.name}.lock")
            self.exits.enter_context(FileLock(path).acquire(poll_interval=0.01))
            self.locked.add(target)
            self._remove_at_end(path)  # while it is still held, so that whoever waits starts again

    def draft(self, path: Path, content: Iterable[bytes], replaces: Stamp | None) -> None:
        target = Path(os.path.realpath(path))  # unlike resolve, it does not raise on a loop of links
        if target.is_dir():
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(path))
        if replaces:
            self.lock(target)
            if state_of(target) != replaces.state:
                raise InputError(
                    f"{path} has changed since it was read, and that would be lost. Read it and add again."
                )
        draft = target.parent / f".{os.urandom(6).hex()}.offdiag"
        try:
            with UNINTERRUPTED:
                stream = draft.open("xb")
                self._remove_at_end(draft)
            with stream:
                if target.is_file():
                    shutil.copymode(target, draft)
                stream.writelines(content)
                stream.flush()
                os.fsync(stream.fileno())
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from None
        self.drafts.append((draft, target, replaces))

    def _remove_at_end(self, path: Path) -> None:
        def remove() -> None:
            with UNINTERRUPTED, suppress(OSError):
                SCRATCH.discard(path)
                path.unlink()

        SCRATCH.add(path)
        self.exits.callback(remove)

    def commit(self) -> None:
        """A total goes last: of all the files, it alone must not be written twice."""
        with UNINTERRUPTED:
            for draft, target, stamp in sorted(self.drafts, key=lambda entry: entry[2] is not None):
                draft.replace(target)
                if stamp:
                    stamp.state = state_of(target)
            self.is_done = bool(self.drafts)


_batch: ContextVar[Batch | None] = ContextVar("batch", default=None)


@contextmanager
def together(batch: Batch | None = None) -> Iterator[Batch]:
    """The files that are written inside all appear at its end, or none does."""
    if outer := _batch.get():
        yield outer
        return
    batch = batch or Batch()
    token = _batch.set(batch)
    try:
        with batch.exits:
            yield batch
            batch.commit()
    finally:
        _batch.reset(token)


def write_atomically(path: Path, content: bytes | Iterable[bytes], replaces: Stamp | None = None) -> None:
    """`replaces` says what the file must still hold, if the content was made from it."""
    content = [content] if isinstance(content, bytes) else content
    if any(map(path.match, _STREAMS)) or (path.exists() and not path.is_file() and not path.is_dir()):
        with path.open("ab") as stream:  # a device, a pipe or a redirection, which must not be replaced
            stream.writelines(content)
        return
    with together() as batch:
        batch.draft(path, content, replaces)
