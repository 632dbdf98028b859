"""Erasing a user from a project: their runs, and what else in the database names them."""

import re
from collections.abc import Collection
from urllib.parse import parse_qsl, urlsplit

from duckdb import DuckDBPyConnection

from memcore.store import kept, names, writing
from memcore.store.database import Database
from memcore.store.labels import ERASED
from memcore.store.rows import IN_LIST, as_list, tuples


def erase(database: Database, user: str, runs: Collection[str]) -> None:
    name = re.compile(rf"(?<!\w){re.escape(user)}(?!\w)", re.IGNORECASE)
    with database.erasing() as connection:
        given = connection.execute(f"SELECT id FROM labels WHERE run {IN_LIST}", [as_list(runs)]).fetchall()
        projects = tuples(database, f"SELECT DISTINCT project FROM runs WHERE id {IN_LIST}", as_list(runs))
        writing.delete_runs(database, list(runs))
        _clear_labels(connection, [id for (id,) in given])
        for (project,) in projects:
            names.clear(connection, project, name.search)
            _clear_queues(connection, project, name)
            _delete_bookmarks(connection, project, name, runs)
            _delete_kept_questions(connection, project, name)


def _clear_labels(connection: DuckDBPyConnection, ids: Collection[str]) -> None:
    """A label that another user's memory shares keeps its verdict, but not what was written about this user."""
    query = f"UPDATE labels SET note = '', correction = '', tags = [] WHERE conversation = ? AND id {IN_LIST}"
    connection.execute(query, [ERASED, as_list(ids)])


def _clear_queues(connection: DuckDBPyConnection, project: str, name: re.Pattern[str]) -> None:
    """The queues that are left have other users' items, so they lose only the name."""
    query = """
        SELECT q.id, name, scope ->> 'value' FROM queues q LEFT JOIN runs r ON r.id = q.run
        WHERE coalesce(scope ->> 'project', r.project) = ?
    """
    for id, title, value in connection.execute(query, [project]).fetchall():
        if name.search(title):
            connection.execute("UPDATE queues SET name = 'A queue' WHERE id = ?", [id])
        if name.fullmatch(value or ""):
            blank = "json_merge_patch(scope, json_object('value', ?))"
            connection.execute(f"UPDATE queues SET scope = {blank} WHERE id = ?", [ERASED, id])


def _delete_kept_questions(connection: DuckDBPyConnection, project: str, name: re.Pattern[str]) -> None:
    """A question that was kept for another user of the project may name this one."""
    roots = f"SELECT {kept.ROOT} FROM runs WHERE project = ?"
    query = f"SELECT id, text, expected FROM kept_questions WHERE root IN ({roots})"
    for id, text, expected in connection.execute(query, [project]).fetchall():
        if name.search(text) or name.search(expected):
            connection.execute("DELETE FROM kept_questions WHERE id = ?", [id])


def _delete_bookmarks(
    connection: DuckDBPyConnection, project: str, name: re.Pattern[str], runs: Collection[str]
) -> None:
    """Any run's bookmark may open one of the user's runs, or a view of the project that names them."""
    query = "SELECT run, b.id, address, note, project FROM bookmarks b JOIN runs r ON r.id = run"
    for run, id, address, note, own_project in connection.execute(query).fetchall():
        parameters = dict(parse_qsl(urlsplit(address).query))
        shown_project = parameters.pop("project", own_project)
        is_named = shown_project == project and any(map(name.search, [note, *parameters.values()]))
        if is_named or any(value in runs for value in parameters.values()):
            connection.execute("DELETE FROM bookmarks WHERE run = ? AND id = ?", [run, id])
