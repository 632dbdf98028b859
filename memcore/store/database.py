"""Sharing one DuckDB file among processes and threads.

DuckDB lets one process at a time have a file open, so each piece of work opens it, and closes it again. A lock file
beside it makes MemLens's own processes take turns, even while one of them replaces the file.
"""

import logging
import os
import random
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from functools import cached_property
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection
from filelock import FileLock, Timeout

from memcore.model.errors import DatabaseError, InputError, LockedError
from memcore.store import faults, files, recovery, schema
from memcore.store.files import beside
from memcore.store.schema import ERASING

log = logging.getLogger(__name__)

PATIENCE_SECONDS = 15.0
"""How long to wait for a program other than MemLens, which may keep the file for hours."""
LOCK_SECONDS = 600.0
"""How long to wait for another MemLens process, which may take minutes to rewrite a large file."""
ERASE_AGAIN_SECONDS = 60.0


class Database:
    def __init__(self, path: Path, *, read_only: bool = False) -> None:
        self.path = path.expanduser().resolve()
        self._is_writable = not os.access(self.path, os.F_OK) or all(
            os.access(each, os.W_OK) for each in (self.path, self.path.parent)
        )
        self.read_only = read_only or not self._is_writable
        self._lock = FileLock(beside(self.path, ".lock"))
        self._held = threading.local()
        self._erase_after = 0.0

    @contextmanager
    def lease(self) -> Iterator[DuckDBPyConnection]:
        """Holds the file open for as long as the block runs. Leases nest. Never call a model inside one."""
        if connection := getattr(self._held, "connection", None):
            yield connection
            return
        with self._locked(), self._open() as connection:
            self._held.connection = connection
            try:
                yield connection
            finally:
                self._held.connection = None

    @contextmanager
    def transaction(self) -> Iterator[DuckDBPyConnection]:
        """Every change goes through this. A nested transaction is part of the outer one."""
        if not self._is_writable:
            raise DatabaseError(f"Cannot change {self.path}: the file, its folder or its disk is read-only.")
        if self.read_only:
            raise InputError("This MemLens is read-only, so nothing can be changed.")
        with self.lease() as connection:
            if getattr(self._held, "in_transaction", False):
                yield connection
                return
            connection.begin()
            self._held.in_transaction = True
            try:
                yield connection
            except BaseException:
                connection.rollback()
                raise
            finally:
                self._held.in_transaction = False
            connection.commit()

    @contextmanager
    def erasing(self) -> Iterator[DuckDBPyConnection]:
        """A transaction whose deleted rows really leave the disk. It cannot be used inside a lease.

        DuckDB only marks their blocks as free, so the remaining rows are copied to a new file, which replaces the old
        one. Until then the old file carries a flag, so that an interrupted erasure is finished at the next open.
        """
        with self._locked():
            with self.transaction() as connection:
                yield connection
                connection.execute("INSERT OR REPLACE INTO memlens VALUES (?, 'true')", [ERASING])
            self._finish_erasing()

    def back_up(self, to: Path) -> None:
        """Writes a consistent copy. Copying the file's bytes could catch another program in the middle of a write."""
        with faults.explained(to):
            if to.exists():
                raise InputError(f"{to} exists already. Name a new file.")
            if not to.parent.is_dir():
                raise InputError(f"The folder {to.parent} does not exist.")
        with self.lease() as connection, faults.explained(to), files.replacing(to, mode_of=self.path) as copy:
            files.copy_rows(connection, copy)

    def copy_quickly(self, to: Path) -> None:
        """Makes a throwaway copy of the bytes. It includes freed blocks, and locks out only MemLens's processes."""
        with self._locked():
            with self._open():
                pass
            with faults.explained(to):
                files.copy_raw(self._file, to)

    @contextmanager
    def _open(self) -> Iterator[DuckDBPyConnection]:
        if wal := recovery.stranded_wal(self.path):
            self._recover(wal)
        with self._connect() as connection:
            schema.migrate(connection, self.path)
            if not self._should_finish_erasing(connection):
                yield connection
                return
        try:
            self._finish_erasing()
        except DatabaseError as error:
            log.warning("%s", error)
        with self._connect() as connection:
            yield connection

    def _should_finish_erasing(self, connection: DuckDBPyConnection) -> bool:
        if self.read_only or time.monotonic() < self._erase_after:
            return False
        is_flagged = connection.execute("FROM memlens WHERE key = ?", [ERASING]).fetchall()
        return bool(is_flagged) or beside(self.path, ".rewrite").exists()  # release 0.1.0 had no flag

    def _finish_erasing(self) -> None:
        try:
            with faults.explained(self.path):
                with files.replacing(self.path, mode_of=self.path) as new, self._connect() as connection:
                    connection.execute("CHECKPOINT")
                    files.copy_rows(connection, new)
                if (leftover := beside(self.path, ".rewrite")).exists():
                    files.remove(leftover)
        except DatabaseError as error:
            self._erase_after = time.monotonic() + ERASE_AGAIN_SECONDS
            raise DatabaseError(
                f"{error} What was deleted is no longer shown, but its text is still in the file. All else is safe. "
                "Erasing needs room for a second copy, and is tried again when the file is next opened."
            ) from None

    def _recover(self, wal: Path) -> None:
        try:
            if self.read_only:
                raise DatabaseError("Open the database once where it may be changed.")
            with faults.explained(self.path):
                recovery.recover(self.path, wal)
        except DatabaseError as error:
            raise DatabaseError(
                f"{wal} has rows that are missing from the database, so do not delete it. They could not be recovered "
                f"yet. {error} To go on without them, move that file elsewhere."
            ) from None

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with faults.explained(self.path):
            if self.path.is_dir():
                raise DatabaseError(f"{self.path} is a folder. Name a file in it, such as traces.duckdb.")
            if self.read_only and not self.path.exists():
                raise DatabaseError(f"{self.path} does not exist.")
            self.path.parent.mkdir(parents=True, exist_ok=True)
            lock = self._take_lock() if self._is_writable else nullcontext()
        with lock, faults.duckdb_explained(self.path):
            yield

    def _take_lock(self) -> AbstractContextManager[object]:
        with suppress(Timeout):
            return self._lock.acquire(timeout=PATIENCE_SECONDS, poll_interval=0.005)
        log.info("Waiting for MemLens to finish other work on %s.", self.path)
        with suppress(Timeout):
            return self._lock.acquire(timeout=LOCK_SECONDS, poll_interval=0.005)
        raise DatabaseError(f"Another MemLens has been busy with {self.path} for minutes. Is it suspended?")

    @contextmanager
    def _connect(self) -> Iterator[DuckDBPyConnection]:
        if self._is_writable and self.path.exists() and not self.path.stat().st_size:
            self.path.unlink()  # DuckDB refuses an empty file, such as mktemp makes
        deadline = time.monotonic() + PATIENCE_SECONDS
        with ExitStack() as stack:
            while True:
                try:
                    connection = stack.enter_context(files.connect(self._file, read_only=not self._is_writable))
                    break
                except duckdb.Error as error:
                    if not faults.is_lock_conflict(error):
                        raise
                    if time.monotonic() > deadline:
                        cause = f"{self.path} is locked: another program has it open. Close that, and try again."
                        raise LockedError(cause) from None
                    time.sleep(random.uniform(0.02, 0.1))
            yield connection

    @cached_property
    def _file(self) -> Path:
        """The file to open: the database itself or, if that is old and read-only, a migrated copy."""
        if self._is_writable:
            return self.path
        with files.connect(self.path, read_only=True) as connection:
            if schema.is_current(connection, self.path):
                return self.path
        self._folder = tempfile.TemporaryDirectory()
        files.copy_raw(self.path, copy := Path(self._folder.name, "migrated.duckdb"))
        with files.connect(copy) as connection:
            schema.migrate(connection, self.path)
        return copy
