"""The jobs that have not ended, kept so that a restarted server can go on with them."""

from collections.abc import Collection
from datetime import UTC, datetime

from duckdb import DuckDBPyConnection
from filelock import BaseFileLock, FileLock

from memcore.model.jobs import Work
from memcore.store.database import Database
from memcore.store.files import beside
from memcore.store.rows import tuples


def add(database: Database, id: str, work: Work) -> None:
    with database.transaction() as connection:
        now = datetime.now(UTC).replace(tzinfo=None)
        connection.execute("INSERT INTO jobs VALUES (?, ?, ?)", [id, work.model_dump_json(), now])


def remove(database: Database, id: str) -> None:
    with database.transaction() as connection:
        connection.execute("DELETE FROM jobs WHERE id = ?", [id])


def exists(database: Database, id: str) -> bool:
    return bool(tuples(database, "SELECT 1 FROM jobs WHERE id = ?", id))


def unended(database: Database) -> dict[str, Work]:
    """Each job's work by its id, oldest first."""
    rows = tuples(database, "SELECT id, work FROM jobs ORDER BY created_at")
    return {id: Work.model_validate_json(work) for id, work in rows}


def drop_runs(connection: DuckDBPyConnection, runs: Collection[str]) -> None:
    """Takes deleted runs out of every job, and deletes the jobs that are left with none."""
    gone = set(runs)
    for id, stored in connection.execute("SELECT id, work FROM jobs").fetchall():
        work = Work.model_validate_json(stored)
        if left := tuple(run for run in work.runs if run not in gone):
            shorter = work.model_copy(update={"runs": left})
            connection.execute("UPDATE jobs SET work = ? WHERE id = ?", [shorter.model_dump_json(), id])
        else:
            connection.execute("DELETE FROM jobs WHERE id = ?", [id])


def worker_lock(database: Database) -> BaseFileLock:
    """Whoever does background work on the database holds this, so that two servers never do the same work."""
    return FileLock(beside(database.path, ".jobs.lock"))
