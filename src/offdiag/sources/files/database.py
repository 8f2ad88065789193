"""A private DuckDB that stays off the network. Paths and names reach it as values, never as SQL."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from offdiag.arrays import Array
from offdiag.counting.threads import thread_count
from offdiag.sources.source import Progress

_ROWS_IN_A_BATCH = 1 << 16
_SECONDS_BETWEEN_POLLS = 0.2
_MEGABYTES, _MEGABYTES_PER_THREAD = 128, 64


class UnreadableError(Exception):
    """DuckDB could not read a file; its table works out why."""


class Database:
    def __init__(self, scratch: Path, progress: Progress | None) -> None:
        threads = thread_count()
        self._connection = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "python_enable_replacements": False,
                "threads": threads,
                "memory_limit": f"{_MEGABYTES + _MEGABYTES_PER_THREAD * threads}MB",
                "temp_directory": str(scratch / "spill"),
            }
        )
        self._connection.execute(f"SET enable_progress_bar_print = false; SET enable_progress_bar = {bool(progress)}")
        # This one moves try_cast into the CSV reader, where a text that is no number is then an error.
        harmful = "SELECT coalesce(min(name), '') FROM duckdb_optimizers() WHERE name = 'type_pushdown'"
        self._connection.execute(f"SET VARIABLE off = ({harmful}); SET disabled_optimizers = getvariable('off')")
        self._progress = progress
        self._bound = 0

    def join_as_written(self) -> None:
        """From now on a join holds its right side in memory. DuckDB cannot tell how long a text file is."""
        off = "concat_ws(',', nullif(getvariable('off'), ''), 'join_order', 'build_side_probe_side')"
        self._connection.execute(f"SET disabled_optimizers = {off}")

    def close(self) -> None:
        self._connection.close()

    def bind(self, value: object) -> str:
        """An expression for `value`."""
        self._bound += 1
        self._connection.execute(f"SET VARIABLE v{self._bound} = ?", [value])
        return f"getvariable('v{self._bound}')"

    def enum(self, texts: Sequence[str]) -> str:
        """A type whose codes are the positions of `texts`."""
        listed = self.bind(list(texts))
        self._connection.execute(f"CREATE TYPE e{self._bound} AS ENUM (SELECT unnest({listed}))")
        return f"e{self._bound}"

    def rows(self, query: str, doing: str = "Reading") -> list[tuple[Any, ...]]:
        return self._run(query, doing, "fetchall")  # type: ignore[no-any-return]

    def columns(self, query: str, doing: str) -> list[Array]:
        return list(self._run(query, doing, "fetchnumpy").values())

    def batches(self, query: str) -> Iterator[Any]:
        """A result as Arrow's record batches; an empty one as one batch without rows."""
        import pyarrow

        reader: Any = self._connection.sql(query).to_arrow_reader(_ROWS_IN_A_BATCH)
        is_empty = True
        for batch in reader:
            is_empty = False
            yield batch
        if is_empty:
            yield pyarrow.RecordBatch.from_pylist([], reader.schema)

    def register(self, name: str, table: Any) -> None:
        self._connection.register(name, table)

    def _run(self, query: str, doing: str, fetch: str) -> Any:
        try:
            with self._watched(doing):
                return getattr(self._connection.execute(query), fetch)()
        except duckdb.OutOfMemoryException:
            if not self._lift_memory_limit():
                raise MemoryError from None
            return self._run(query, doing, fetch)
        except (duckdb.InterruptException, RuntimeError) as error:
            if "interrupt" not in str(error).lower():
                raise
            self._connection.interrupt()
            raise KeyboardInterrupt from None
        except (duckdb.Error, UnicodeError) as error:
            raise UnreadableError(str(error).partition("\n")[0].partition("Error: ")[2] or str(error)) from None

    def _lift_memory_limit(self) -> bool:
        """The limit makes DuckDB spill early. A Parquet file with huge pages cannot be read under it."""
        setting = "SELECT current_setting('memory_limit')"
        before = self._connection.execute(setting).fetchall()
        return before != self._connection.execute("RESET memory_limit").execute(setting).fetchall()

    @contextmanager
    def _watched(self, doing: str) -> Iterator[None]:
        progress, done = self._progress, threading.Event()
        if progress is None:
            yield
            return

        def poll() -> None:
            while not done.wait(_SECONDS_BETWEEN_POLLS):
                percent = self._connection.query_progress()
                progress(doing, percent / 100 if percent >= 0 else None)

        watcher = threading.Thread(target=poll, daemon=True)
        watcher.start()
        try:
            yield
        finally:
            done.set()
            watcher.join()
