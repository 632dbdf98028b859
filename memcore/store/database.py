"""Sharing one DuckDB file among processes and threads.

DuckDB lets one process at a time have a file open, so each piece of work opens it, and closes it again.
A lock file beside it keeps MemLens's own processes in turn, also while one of them replaces the file.
"""

import os
import random
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection
from filelock import FileLock, Timeout

from memcore.model.errors import DatabaseError, InputError
from memcore.store.schema import migrate

PATIENCE_SECONDS = 15.0
CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}
FILE_FAULTS = (
    duckdb.IOException,
    duckdb.SerializationException,
    duckdb.FatalException,
    duckdb.InternalException,
)


class Database:
    def __init__(self, path: Path, *, read_only: bool = False) -> None:
        self.path = path.expanduser().resolve()
        self.read_only = read_only
        self._lock = FileLock(self.path.with_name(f"{self.path.name}.lock"))
        self._held = threading.local()

    @contextmanager
    def lease(self) -> Iterator[DuckDBPyConnection]:
        """The file, for as long as the block runs. Leases nest. Never call a model inside one."""
        if connection := getattr(self._held, "connection", None):
            yield connection
            return
        with self._turn(), self._connect() as connection:
            migrate(connection, self.path)
            self._held.connection = connection
            try:
                yield connection
            finally:
                self._held.connection = None

    @contextmanager
    def transaction(self) -> Iterator[DuckDBPyConnection]:
        """Every change goes through this. One inside another is part of it."""
        if self.read_only:
            raise InputError("This MemLens is read-only, so nothing can be changed.")
        with self.lease() as connection:
            if getattr(self._held, "is_changing", False):
                yield connection
                return
            connection.begin()
            self._held.is_changing = True
            try:
                yield connection
            except BaseException:
                connection.rollback()
                raise
            finally:
                self._held.is_changing = False
            connection.commit()

    @contextmanager
    def erasing(self) -> Iterator[DuckDBPyConnection]:
        """A transaction whose deleted rows really leave the disk.

        DuckDB only marks their blocks as free, so what remains is copied to a new file, which takes
        the old one's place. It cannot be used inside a lease.
        """
        with self._turn():
            with self.transaction() as connection:
                yield connection
            self._copy_over(self.path)

    def back_up(self, to: Path) -> None:
        """A whole copy as of one moment. Copying the file itself could catch another program halfway."""
        if to.exists():
            raise InputError(f"{to} exists already. Name a new file.")
        if not to.parent.is_dir():
            raise InputError(f"The folder {to.parent} does not exist.")
        with self._turn():
            self._copy_over(to)

    def copy_quickly(self, to: Path) -> None:
        """For a throwaway copy. It has the freed blocks too, and only MemLens's own programs wait for it."""
        with self._turn():
            with self._connect() as connection:
                migrate(connection, self.path)
                connection.execute("CHECKPOINT")
            shutil.copyfile(self.path, to)  # not while connected: closing any handle on it drops DuckDB's lock

    def _copy_over(self, target: Path) -> None:
        """`target` appears whole or not at all."""
        fresh = target.with_name(f"{target.name}.rewrite")
        for leftover in (fresh, fresh.with_name(f"{fresh.name}.wal")):
            leftover.unlink(missing_ok=True)
        with self._connect() as connection:
            connection.execute(f"ATTACH {_literal(fresh)} AS fresh (TYPE duckdb)")
            connection.execute("COPY FROM DATABASE trace TO fresh")
        shutil.copymode(self.path, fresh)
        fresh.replace(target)

    @contextmanager
    def _turn(self) -> Iterator[None]:
        try:
            if self.path.is_dir():
                raise DatabaseError(f"{self.path} is a folder. Name a file in it, such as traces.duckdb.")
            if self.read_only and not self.path.exists():
                raise DatabaseError(f"{self.path} does not exist.")
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._lock.acquire(timeout=PATIENCE_SECONDS, poll_interval=0.005)
        except Timeout:
            raise self._locked() from None
        except OSError as error:
            raise DatabaseError(f"Cannot write to {self.path.parent}: {error.strerror}.") from None
        try:
            yield
        except FILE_FAULTS as error:
            raise DatabaseError(
                f"Cannot use {self.path}: it is damaged, not a DuckDB file, or on a disk that is full or read-only. "
                f"DuckDB says: {str(error).splitlines()[0]}"
            ) from None
        finally:
            self._lock.release()

    @contextmanager
    def _connect(self) -> Iterator[DuckDBPyConnection]:
        # Attached under a fixed name and type: otherwise DuckDB would open a ".json" or ".csv" path as
        # a view in memory and lose every write, and a file called "units.duckdb" would shadow a view.
        attach = f"ATTACH {_literal(self.path)} AS trace (TYPE duckdb); USE trace"
        deadline = time.monotonic() + PATIENCE_SECONDS
        with duckdb.connect(config=CONFIG) as connection:
            if self.path.exists() and not self.path.stat().st_size:
                self.path.unlink()  # as mktemp leaves it; DuckDB refuses an empty file
            while True:
                try:
                    connection.execute(attach)
                    break
                except duckdb.Error as error:
                    if not _is_lock_conflict(error):
                        raise
                    if time.monotonic() > deadline:
                        raise self._locked() from None
                    time.sleep(random.uniform(0.02, 0.1))
            yield connection

    def _locked(self) -> DatabaseError:
        return DatabaseError(f"{self.path} is locked: another program has it open. Close that, and try again.")


def _literal(path: Path) -> str:
    """ATTACH takes no parameters."""
    return "'" + os.fspath(path).replace("'", "''") + "'"


def _is_lock_conflict(error: duckdb.Error) -> bool:
    signs = ("Could not set lock", "used by another process", "file handle conflict")
    return any(sign in str(error) for sign in signs)
