"""The command as a process: its signals, its standard streams and its exit status."""

import gc
import os
import shutil
import signal
import socket
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress

from offdiag.cli.statuses import INTERRUPTED, OUR_FAULT
from offdiag.writing import SCRATCH, UNINTERRUPTED, Batch

_SHOW_CURSOR = b"\x1b[?25h"


def run_as_process(arguments: Sequence[str]) -> int:
    _settle_streams()
    batch = Batch()
    _stop_on_signals(batch)
    gc.disable()  # a short run makes no cycles worth the collector's passes over all that was imported
    try:
        from offdiag.cli.main import run

        status = run(arguments, batch)
    except Exception:  # Python's own status would be 1, which means a failed requirement
        sys.excepthook(*sys.exc_info())
        status = OUR_FAULT
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # Python's last flush would complain, and change the status
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    gc.freeze()
    return status


def _settle_streams() -> None:
    """A standard output that was closed becomes a pipe that nobody reads, and a standard error goes nowhere."""
    if sys.stdout is None:
        reading, writing = os.pipe()
        os.close(reading)
        sys.stdout = os.fdopen(writing, "w")
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")


def _stop_on_signals(batch: Batch) -> None:
    """A thread does it, since Python's handlers wait for the main one, which may be in a long or a blocked call."""
    heard, told = socket.socketpair()
    told.setblocking(False)
    signal.set_wakeup_fd(told.detach())
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:  # as under nohup
            signal.signal(getattr(signal, name), lambda *_: None)

    def wait() -> None:
        heard.recv(1)
        with UNINTERRUPTED:
            if not batch.is_done:  # once its files are in place, the command has succeeded, and ends as usual
                _remove_scratch()
                with suppress(OSError):
                    os.write(2, _SHOW_CURSOR if os.isatty(2) else b"")  # a progress bar hides it
                os._exit(INTERRUPTED)

    threading.Thread(target=wait, daemon=True).start()


def _remove_scratch() -> None:
    for path in list(SCRATCH):
        with suppress(OSError):
            if path.is_dir():
                shutil.rmtree(path.rename(f"{path}.ending"), ignore_errors=True)  # so that nothing more is put in it
            else:
                path.unlink()
