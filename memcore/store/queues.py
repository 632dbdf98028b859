"""Queues, and who has labelled each of their items."""

from collections.abc import Collection, Sequence
from datetime import UTC

from memcore.model.labels import Queue, Sampling
from memcore.store.database import Database
from memcore.store.rows import IN_LIST, as_list, insert, select


def add(database: Database, queue: Queue, keys: Sequence[str]) -> None:
    row = {"sampling": queue.sampling.model_dump_json(), "created_at": queue.created_at.replace(tzinfo=None)}
    with database.transaction() as connection:
        insert(connection, "queues", [queue.model_dump() | row])
        insert(
            connection,
            "queued",
            ({"queue": queue.id, "position": i, "item": key, "run": queue.run} for i, key in enumerate(keys)),
        )


def remove(database: Database, queue: str) -> None:
    """Deletes the queue, but keeps the labels given in it."""
    with database.transaction() as connection:
        connection.execute("DELETE FROM queues WHERE id = ?", [queue])
        connection.execute("DELETE FROM queued WHERE queue = ?", [queue])


def of_run(database: Database, run: str) -> dict[str, Queue]:
    """Returns the run's queues by id, the newest first."""
    rows = select(database, "SELECT * EXCLUDE (scope) FROM queues WHERE run = ? ORDER BY created_at DESC", run)
    for row in rows:
        row.update(
            sampling=Sampling.model_validate_json(row["sampling"]), created_at=row["created_at"].replace(tzinfo=UTC)
        )
    return {row["id"]: Queue(**row) for row in rows}


def reviewers(database: Database, queue: Queue) -> dict[str, list[str]]:
    """Maps each item's key, in the queue's order, to the reviewers who have labelled it."""
    query = """
        SELECT q.item, coalesce(list(author) FILTER (author IS NOT NULL), []) AS authors
        FROM queued q LEFT JOIN current_labels l ON l.item = q.item AND NOT decision
        WHERE queue = $1 AND q.item IN (SELECT key FROM items WHERE run = $2) -- a retry may have changed some
        GROUP BY q.item, position ORDER BY position
    """
    return {row["item"]: row["authors"] for row in select(database, query, queue.id, queue.run)}


def reviewers_wanted(database: Database, keys: Collection[str]) -> dict[str, int]:
    """For each of these items that is queued, the most reviewers that any queue asks for."""
    query = f"""
        SELECT item, max((sampling -> 'reviewers')::INTEGER) AS wanted
        FROM queues JOIN queued ON queue = id WHERE item {IN_LIST} GROUP BY item
    """
    return {row["item"]: row["wanted"] for row in select(database, query, as_list(keys))}


def hidden_from(database: Database, reviewer: str | None) -> set[str]:
    """The keys of the items that a blind queue still needs labels for, and that this reviewer has not labelled."""
    query = """
        SELECT q.item FROM queues b JOIN queued q ON q.queue = b.id
        LEFT JOIN current_labels l ON l.item = q.item AND NOT decision
        WHERE (sampling -> 'blind')::BOOLEAN
        GROUP BY b.id, q.item
        HAVING count(l.author) < any_value((sampling -> 'reviewers')::INTEGER)
           AND NOT bool_or(l.author IS NOT DISTINCT FROM ?)
    """
    return {row["item"] for row in select(database, query, reviewer or "")}
