"""The names that users give to runs. A name is only shown: nothing is matched or identified by it."""

from collections.abc import Callable

from duckdb import DuckDBPyConnection

from memcore.store.database import Database
from memcore.store.rows import tuples


def rename(database: Database, run: str, name: str | None) -> None:
    with database.transaction() as connection:
        connection.execute("UPDATE runs SET title = ? WHERE id = ?", [name, run])


def in_use(database: Database) -> set[str]:
    return {name for (name,) in tuples(database, "SELECT title FROM runs WHERE title IS NOT NULL")}


def clear(connection: DuckDBPyConnection, project: str, should_go: Callable[[str], object]) -> None:
    query = "SELECT id, title FROM runs WHERE project = ? AND title IS NOT NULL"
    for run, name in connection.execute(query, [project]).fetchall():
        if should_go(name):
            connection.execute("UPDATE runs SET title = NULL WHERE id = ?", [run])
