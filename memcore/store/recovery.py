"""Recovers the rows that release 0.1.0 could leave behind when it rewrote a database on a nearly full disk.

That release put the new file in place while its rows were still in NAME.rewrite.wal, so the database looked empty.
"""

import logging
import shutil
import tempfile
from pathlib import Path

import duckdb

from memcore.model.errors import DatabaseError
from memcore.store import files
from memcore.store.files import beside
from memcore.store.schema import migrate

log = logging.getLogger(__name__)

CHECKPOINT_HEADERS = slice(4096, 3 * 4096)
"""These bytes of a DuckDB file say what its last checkpoint holds. Those before them identify the file."""


def stranded_wal(path: Path) -> Path | None:
    """Finds a WAL with lost rows. If NAME.rewrite still exists, the database was never replaced and lost nothing."""
    wal = beside(path, ".rewrite.wal")
    return wal if wal.exists() and path.exists() and not beside(path, ".rewrite").exists() else None


def recover(path: Path, wal: Path) -> None:
    """Writes the rows into the database or, if that has gained runs since, into NAME.recovered."""
    target, kept = beside(path, ".recovered") if _has_runs(path) else path, beside(wal, ".kept")
    try:
        _write_recovered(path, wal, target)
        log.warning("Recovered the rows that a full disk had hidden into %s. You may now delete %s.", target, kept)
    except duckdb.IOException as error:
        if "WAL does not match" not in str(error):
            raise
        log.warning("%s has rows of a file that %s has since replaced, so they were not recovered.", kept, path)
    wal.rename(kept)


def _write_recovered(path: Path, wal: Path, target: Path) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        files.replacing(target, mode_of=path) as new,
        files.connect(_copy_with_wal(path, wal, Path(folder))) as connection,
    ):
        if not connection.execute("FROM duckdb_tables()").fetchall():
            raise DatabaseError("The disk was too full even for that file, which is cut short.")
        migrate(connection, path)
        files.copy_rows(connection, new)


def _copy_with_wal(path: Path, wal: Path, folder: Path) -> Path:
    """Copies the database and the WAL, and resets the checkpoint: DuckDB replays a WAL only on its original file."""
    with files.connect(empty := folder / "empty"):
        pass
    shutil.copyfile(path, copy := folder / "copy")
    shutil.copyfile(wal, beside(copy, ".wal"))
    with copy.open("r+b") as file:
        file.seek(CHECKPOINT_HEADERS.start)
        file.write(empty.read_bytes()[CHECKPOINT_HEADERS])
    return copy


def _has_runs(path: Path) -> bool:
    with files.connect(path) as connection:
        has_table = connection.execute("FROM duckdb_tables() WHERE table_name = 'runs'").fetchall()
        return bool(has_table and connection.execute("FROM runs LIMIT 1").fetchall())
