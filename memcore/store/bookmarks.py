"""A run's bookmarks, in order."""

from collections.abc import Sequence

from memcore.model.bookmarks import Bookmark
from memcore.store.database import Database
from memcore.store.rows import IN_LIST, as_list, insert, select


def of_run(database: Database, run: str) -> list[Bookmark]:
    query = "SELECT id, address, note FROM bookmarks WHERE run = ? ORDER BY position"
    return [Bookmark(**row) for row in select(database, query, run)]


def owner(database: Database, id: str) -> str | None:
    return next((row["run"] for row in select(database, "SELECT run FROM bookmarks WHERE id = ?", id)), None)


def holder_in(database: Database, project: str) -> str | None:
    """The project's oldest run that has bookmarks, or else its oldest run."""
    query = (
        "SELECT id FROM runs WHERE project = ? ORDER BY id NOT IN (SELECT run FROM bookmarks), created_at, id LIMIT 1"
    )
    return next((row["id"] for row in select(database, query, project)), None)


def replace(database: Database, run: str, bookmarks: Sequence[Bookmark]) -> None:
    with database.transaction() as connection:
        connection.execute("DELETE FROM bookmarks WHERE run = ?", [run])
        rows = (each.model_dump() | {"run": run, "position": i} for i, each in enumerate(bookmarks))
        insert(connection, "bookmarks", rows)


def put_first(database: Database, run: str, bookmarks: Sequence[Bookmark]) -> None:
    """Replaces any that have the same ids, and keeps the run's others."""
    with database.transaction() as connection:
        connection.execute(f"DELETE FROM bookmarks WHERE id {IN_LIST}", [as_list(each.id for each in bookmarks)])
        replace(database, run, [*bookmarks, *of_run(database, run)])
