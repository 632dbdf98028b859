"""Getting back the rows that release 0.1.0 could leave behind when it rewrote a database on a nearly full disk.

It put the new file in place while its rows were still in NAME.rewrite.wal, so that the database looked empty.
"""

import logging
import shutil
import tempfile
from pathlib import Path

from memcore.store import files
from memcore.store.files import beside
from memcore.store.schema import ERASING, migrate

log = logging.getLogger(__name__)

CHECKPOINT_HEADERS = slice(4096, 3 * 4096)
"""These bytes of a DuckDB file say what its last checkpoint holds. Those before them identify the file."""


def stranded_wal(path: Path) -> Path | None:
    """With NAME.rewrite still beside it, the file was never replaced, and so has lost nothing."""
    wal = beside(path, ".rewrite.wal")
    return wal if wal.exists() and path.exists() and not beside(path, ".rewrite").exists() else None


def recover(path: Path, wal: Path) -> None:
    """Into the database itself or, if that has been used since, into a file beside it."""
    with tempfile.TemporaryDirectory() as folder:
        rewound = _as_it_was_left(path, wal, Path(folder))
        target = beside(path, ".recovered") if _has_runs(path) else path
        with files.replacing(target, mode_of=path) as new, files.connect(rewound) as connection:
            connection.execute("FROM runs")  # fails if the WAL was cut short
            migrate(connection, path)
            files.copy_rows(connection, new, without_flag=ERASING)
    kept = wal.rename(beside(wal, ".kept"))
    log.warning("Recovered the rows that a full disk had hidden: they are in %s. You may now delete %s.", target, kept)


def _as_it_was_left(path: Path, wal: Path, folder: Path) -> Path:
    """A copy with the WAL beside it. DuckDB replays that only on the same file, as it was before any checkpoint."""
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
