"""The record of what `memlens repair` did to a real store."""

from datetime import UTC, datetime

from memcore.model.errors import DatabaseError
from memcore.model.repairs import Change, Repair
from memcore.store.database import Database
from memcore.store.rows import tuples

_SAME = "run = ? AND version = ? AND system = ? AND text IS NOT DISTINCT FROM ?"


def begin(database: Database, system: str, repair: Repair, was: str) -> None:
    """Records an attempt before it is made, so that the old text outlives a crash."""
    memory = repair.memory
    query = "INSERT INTO repaired SELECT id, ?, ?, ?, ?, ?, ?, NULL FROM runs WHERE id = ? RETURNING run"
    values = [memory.version, system, memory.id, was, repair.text, _now(), memory.run]
    with database.transaction() as connection:
        if not connection.execute(query, values).fetchall():
            raise DatabaseError(f"Run {memory.run} was deleted while its repairs were being made.")


def finish(database: Database, system: str, repair: Repair) -> None:
    """Records that the store has been seen to hold the repair."""
    query = f"UPDATE repaired SET applied_at = ? WHERE {_SAME} AND applied_at IS NULL"
    with database.transaction() as connection:
        connection.execute(query, [_now(), *repair.memory.place, system, repair.text])


def was_begun(database: Database, system: str, repair: Repair) -> bool:
    return bool(tuples(database, f"FROM repaired WHERE {_SAME}", *repair.memory.place, system, repair.text))


def times(database: Database, project: str) -> dict[Change, datetime]:
    """When each change was last made, in UTC."""
    query = """
        SELECT c.id, foreign_id, text, max(applied_at) FROM repaired
        JOIN runs r ON r.id = run JOIN conversations c ON c.key = r.conversation
        WHERE r.project = ? AND applied_at NOT NULL GROUP BY ALL
    """
    return {Change(*change): at for *change, at in tuples(database, query, project)}


def _now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)
