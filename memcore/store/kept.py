"""Kept questions. They are stored under a run's root, so every fork has them, whenever it was made."""

from datetime import UTC, datetime

from memcore.model.kept import KeptQuestion
from memcore.store.database import Database
from memcore.store.rows import insert, select

ROOT = "coalesce(fork ->> 'root', id)"
"""The root of a row of `runs`."""


def of_root(database: Database, root: str) -> list[KeptQuestion]:
    """Newest first."""
    query = "SELECT id, step, text, expected FROM kept_questions WHERE root = ? ORDER BY kept_at DESC, id"
    return [KeptQuestion(**row) for row in select(database, query, root)]


def save(database: Database, root: str, question: KeptQuestion) -> None:
    """Replaces any question with the same id."""
    row = question.model_dump() | {"root": root, "kept_at": datetime.now(UTC).replace(tzinfo=None)}
    with database.transaction() as connection:
        remove(database, root, question.id)
        insert(connection, "kept_questions", [row])


def remove(database: Database, root: str, id: str) -> None:
    with database.transaction() as connection:
        connection.execute("DELETE FROM kept_questions WHERE root = ? AND id = ?", [root, id])
