"""Opening DuckDB files, and copying one so that the copy appears whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from memcore.model.errors import DatabaseError

CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}


def beside(path: Path, suffix: str) -> Path:
    return path.with_name(path.name + suffix)


@contextmanager
def connect(path: Path, *, read_only: bool = False) -> Iterator[DuckDBPyConnection]:
    # Attached under a fixed name and type: otherwise DuckDB would open a ".json" or ".csv" path as
    # a view in memory and lose every write, and a file called "units.duckdb" would shadow a view.
    with duckdb.connect(config=CONFIG) as connection:
        connection.execute(f"ATTACH {_literal(path)} AS trace (TYPE duckdb, READ_ONLY {read_only}); USE trace")
        yield connection


def copy_raw(path: Path, to: Path) -> None:
    """Byte for byte. Never while connected: closing any handle on the file drops DuckDB's lock."""
    shutil.copyfile(path, to)
    if (wal := beside(path, ".wal")).exists():
        shutil.copyfile(wal, beside(to, ".wal"))


@contextmanager
def replacing(target: Path, mode_of: Path) -> Iterator[Path]:
    """A path for a new database, which takes `target`'s place if the block succeeds."""
    partial = beside(target, ".partial")
    remove(partial)
    try:
        yield partial
        if beside(partial, ".wal").exists() or beside(target, ".wal").exists():
            raise DatabaseError(f"{target} was not replaced, because some changes had not reached the disk.")
        shutil.copymode(mode_of, partial)
        _sync(partial)
        partial.replace(target)
        _sync(target.parent)
    finally:
        remove(partial)


def copy_rows(connection: DuckDBPyConnection, to: Path, *, without_flag: str) -> None:
    """Into a new file, which is then read back. On a full disk DuckDB can lose the copy's rows and say nothing."""
    connection.execute(f"ATTACH {_literal(to)} AS copy (TYPE duckdb)")
    connection.execute("COPY FROM DATABASE trace TO copy")
    connection.execute("DELETE FROM copy.memlens WHERE key = ?", [without_flag])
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


def _sync(path: Path) -> None:
    if os.name == "nt" and path.is_dir():  # Windows cannot open a folder
        return
    descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _literal(path: Path) -> str:
    """ATTACH takes no parameters."""
    return "'" + os.fspath(path).replace("'", "''") + "'"
