"""Turns DuckDB's and the operating system's errors into messages for the user."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from memcore.model.errors import DatabaseError

QUERY_ERRORS = (duckdb.ProgrammingError, duckdb.DataError, duckdb.IntegrityError, duckdb.NotSupportedError)
"""These mean a bug in our SQL, and not a problem with the file."""
SYSTEM_ERRORS = {os.strerror(code): os.strerror(code).lower() for code in errno.errorcode}
SYSTEM_ERRORS[os.strerror(errno.ENOSPC)] = "the disk is full"
"""DuckDB reports system errors only as text within its own message."""


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turns a fault of the file at `path`, or of its disk, into a DatabaseError."""
    try:
        with duckdb_explained(path):
            yield
    except OSError as error:
        raise DatabaseError(f"Cannot use {path}: {_cause(error)}") from None


@contextmanager
def duckdb_explained(path: Path) -> Iterator[None]:
    """Like `explained`, but only for DuckDB's errors, since the block may use other files too."""
    try:
        yield
    except QUERY_ERRORS:
        raise
    except duckdb.Error as error:
        raise DatabaseError(f"Cannot use {path}: {_cause(error)}") from None


def is_lock_conflict(error: duckdb.Error) -> bool:
    signs = ("Could not set lock", "used by another process", "file handle conflict")
    return any(sign in str(error) for sign in signs)


def _cause(error: Exception) -> str:
    if cause := next((cause for said, cause in SYSTEM_ERRORS.items() if said in str(error)), None):
        return f"{cause}."
    if isinstance(error, OSError):
        return f"{error.strerror or error}."
    if isinstance(error, duckdb.OutOfMemoryException):
        return "there is not enough memory."
    said = str(error).partition("\n")[0]
    return f"it is damaged, or not a DuckDB file. If it is damaged, restore a backup. DuckDB says: {said}"
