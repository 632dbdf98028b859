"""Opening DuckDB files, and copying one so that the copy appears whole or not at all."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from memcore.model import atomic_files
from memcore.model.errors import DatabaseError
from memcore.store.schema import ERASING

COARSEST_CLOCK_SECONDS = 2
CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}
_idle_engines: list[DuckDBPyConnection] = []


def stamp(path: Path) -> tuple[Path, int, int, int] | None:
    """A value that changes with the database's rows. None if a write is too recent for the file's time to show it."""
    status = path.stat()
    if beside(path, ".wal").exists() or time.time() - status.st_mtime < COARSEST_CLOCK_SECONDS:
        return None
    return path, status.st_ino, status.st_size, status.st_mtime_ns


def beside(path: Path, suffix: str) -> Path:
    return path.with_name(path.name + suffix)


@contextmanager
def connect(path: Path, *, read_only: bool = False) -> Iterator[DuckDBPyConnection]:
    """Holds the file, and DuckDB's lock on it, only for as long as the block runs."""
    # Attached under a fixed name and type: otherwise DuckDB would open a ".json" or ".csv" path as
    # a view in memory and lose every write, and a file called "units.duckdb" would shadow a view.
    with _engine() as engine:
        with engine.cursor() as connection:
            connection.execute(f"ATTACH {_literal(path)} AS trace (TYPE duckdb, READ_ONLY {read_only}); USE trace")
            yield connection
        engine.execute("DETACH trace")


@contextmanager
def _engine() -> Iterator[DuckDBPyConnection]:
    """Starting an engine takes twice as long as opening a file, so one that met no error is used again."""
    try:
        engine = _idle_engines.pop()
    except IndexError:
        engine = duckdb.connect(config=CONFIG)
    try:
        yield engine
    except BaseException:
        engine.close()
        raise
    _idle_engines.append(engine)


def copy_raw(path: Path, to: Path) -> None:
    """Copies the bytes. Never call this while connected: closing any handle on the file drops DuckDB's lock."""
    shutil.copyfile(path, to)
    if (wal := beside(path, ".wal")).exists():
        shutil.copyfile(wal, beside(to, ".wal"))


@contextmanager
def replacing(target: Path, mode_of: Path) -> Iterator[Path]:
    """Yields a path for a new database, which replaces `target` if the block succeeds."""
    with atomic_files.replacing(target) as partial:
        remove(partial)
        try:
            yield partial
            if beside(partial, ".wal").exists() or beside(target, ".wal").exists():
                raise DatabaseError(f"{target} was not replaced, because some changes had not reached the disk.")
            shutil.copymode(mode_of, partial)
        except BaseException:
            remove(partial)
            raise


def copy_rows(connection: DuckDBPyConnection, to: Path) -> None:
    """Copies all rows but the ERASING flag, then checks them: on a full disk DuckDB can silently lose rows."""
    connection.execute(f"ATTACH {_literal(to)} AS copy (TYPE duckdb)")
    connection.execute("COPY FROM DATABASE trace TO copy")
    connection.execute("DELETE FROM copy.memlens WHERE key = ?", [ERASING])
    connection.execute("CHECKPOINT copy; DETACH copy")
    with connect(to, read_only=True) as copy:
        if _checksums(copy) != _checksums(connection):
            raise DatabaseError(f"The copy in {to.parent} differs from its original. Is the disk full, or failing?")


def remove(path: Path) -> None:
    for file in (beside(path, ".wal"), path):
        if file.exists():  # on a read-only disk, unlinking fails even where there is no file
            file.unlink()


def _checksums(connection: DuckDBPyConnection) -> dict[str, object]:
    listing = "SELECT table_name FROM duckdb_tables() WHERE database_name = 'trace' AND table_name <> 'memlens'"
    return {
        table: connection.table(f'"{table}"').set_alias("t").aggregate("count(*), sum(hash(t))").fetchall()
        for (table,) in connection.execute(listing).fetchall()
    }


def _literal(path: Path) -> str:
    """ATTACH takes no parameters."""
    return "'" + os.fspath(path).replace("'", "''") + "'"
