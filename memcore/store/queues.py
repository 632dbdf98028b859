"""Queues, and who has labelled each of their items."""

from collections.abc import Collection, Mapping
from datetime import UTC
from typing import NamedTuple

from memcore.model.labels import Queue, Sampling
from memcore.model.projects import Scope
from memcore.store.database import Database
from memcore.store.reviewers import CURRENT_LABELS, spellings, usual_name
from memcore.store.rows import IN_LIST, as_list, insert, select, tuples


class Owner(NamedTuple):
    run: str
    user: str


def add(database: Database, queue: Queue, runs: Mapping[str, str]) -> None:
    """`runs` maps each item's key, in the queue's order, to the run that it was drawn from."""
    row = {
        "sampling": queue.sampling.model_dump_json(),
        "scope": queue.scope.model_dump_json() if queue.scope else None,
        "created_at": queue.created_at.replace(tzinfo=None),
    }
    queued = ({"queue": queue.id, "position": i, "item": key, "run": runs[key]} for i, key in enumerate(runs))
    with database.transaction() as connection:
        insert(connection, "queues", [queue.model_dump() | row])
        insert(connection, "queued", queued)


def remove(database: Database, queue: str) -> None:
    """Deletes the queue, but keeps the labels given in it."""
    with database.transaction() as connection:
        connection.execute("DELETE FROM queues WHERE id = ?", [queue])
        connection.execute("DELETE FROM queued WHERE queue = ?", [queue])


def drop_items(database: Database, queue: str, keys: Collection[str]) -> None:
    with database.transaction() as connection:
        connection.execute(f"DELETE FROM queued WHERE queue = ? AND item {IN_LIST}", [queue, as_list(keys)])


def of_run(database: Database, run: str) -> dict[str, Queue]:
    """Returns the run's queues by id, the newest first."""
    return _queues(database, "run = ?", run)


def of_project(database: Database, project: str) -> dict[str, Queue]:
    """Returns the queues that were drawn from the project, and not from one of its runs, the newest first."""
    return _queues(database, "(scope ->> 'project') = ?", project)


def every(database: Database) -> dict[str, Queue]:
    return _queues(database, "true")


def _queues(database: Database, condition: str, *values: object) -> dict[str, Queue]:
    rows = select(database, f"FROM queues WHERE {condition} ORDER BY created_at DESC", *values)
    for row in rows:
        row.update(
            sampling=Sampling.model_validate_json(row["sampling"]),
            scope=row["scope"] and Scope.model_validate_json(row["scope"]),
            created_at=row["created_at"].replace(tzinfo=UTC),
        )
    return {row["id"]: Queue(**row) for row in rows}


def owners(database: Database, queue: Queue) -> dict[str, Owner]:
    """Maps each item's key, in the queue's order, to the run and the user that it was drawn from."""
    query = """
        SELECT item, run, c.id FROM queued q JOIN runs r ON r.id = q.run JOIN conversations c ON c.key = r.conversation
        WHERE queue = ? ORDER BY position
    """
    return {key: Owner(run, user) for key, run, user in tuples(database, query, queue.id)}


def reviewers(database: Database, queue: Queue) -> dict[str, list[str]]:
    """Maps each item's key, in the queue's order, to the reviewers who have labelled it."""
    # A retry may have changed some items. In a project's queue that is slow to check, and is found out on dealing.
    exists, run = ("true", []) if queue.scope else ("q.item IN (SELECT key FROM items WHERE run = ?)", [queue.run])
    query = f"""
        SELECT q.item, coalesce(list(author) FILTER (author IS NOT NULL), []) AS authors
        FROM queued q LEFT JOIN {CURRENT_LABELS} l ON l.item = q.item AND NOT decision
        WHERE queue = ? AND {exists}
        GROUP BY q.item, position ORDER BY position
    """
    with database.lease():
        return dict(tuples(database, query, spellings(database), queue.id, *run))


def reviewers_wanted(database: Database, keys: Collection[str]) -> dict[str, int]:
    """For each of these items that is queued, the most reviewers that any queue asks for."""
    query = f"""
        SELECT item, max((sampling -> 'reviewers')::INTEGER) AS wanted
        FROM queues JOIN queued ON queue = id WHERE item {IN_LIST} GROUP BY item
    """
    return {row["item"]: row["wanted"] for row in select(database, query, as_list(keys))}


def hidden_from(database: Database, reviewer: str | None) -> set[str]:
    """The keys of the items that a blind queue still needs labels for, and that this reviewer has not labelled."""
    query = f"""
        SELECT q.item FROM queues b JOIN queued q ON q.queue = b.id
        LEFT JOIN {CURRENT_LABELS} l ON l.item = q.item AND NOT decision
        WHERE (sampling -> 'blind')::BOOLEAN
        GROUP BY b.id, q.item
        HAVING count(l.author) < any_value((sampling -> 'reviewers')::INTEGER)
           AND NOT bool_or(l.author IS NOT DISTINCT FROM ?)
    """
    with database.lease():
        rows = select(database, query, spellings(database), usual_name(database, reviewer or ""))
    return {row["item"] for row in rows}
