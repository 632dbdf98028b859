"""Searches, sorts and pages the runs, so that a page need not load thousands of them."""

from memcore.model.findings import LOCAL_JUDGE
from memcore.model.listing import Column, Listing
from memcore.store.database import Database
from memcore.store.rows import tuples

_OF_RUNS = "FROM runs r JOIN messages m ON m.conversation = r.conversation AND m.step <= r.steps"
_LIVE = "FROM versions v ANTI JOIN endings e ON e.run = v.run AND e.version = v.id"
_EVENTS = "SELECT run, count(*) FROM events WHERE type IN ({}) GROUP BY run"
_VALUES: dict[Column, str] = {
    "added": "SELECT id, created_at FROM runs",
    "name": "SELECT r.id, lower(coalesce(title, c.id)) FROM runs r JOIN conversations c ON c.key = r.conversation",
    "project": "SELECT id, lower(project) FROM runs",
    "messages": f"SELECT r.id, count(*) {_OF_RUNS} WHERE role <> 'log' GROUP BY r.id",
    "questions": _EVENTS.format("'answered'"),
    "memories": f"SELECT v.run, count(*) {_LIVE} GROUP BY v.run",
    "merged": _EVENTS.format("'merged', 'combined'"),
    "updated": _EVENTS.format("'superseded'"),
    "dropped": _EVENTS.format("'dropped'"),
    "findings": f"""
        SELECT run, count(*) FROM findings
        WHERE source = 'check' AND judge = '{LOCAL_JUDGE}' AND kind <> 'junk' GROUP BY run
    """,
    "compression": f"""
        SELECT run, kept / nullif(said, 0) FROM (SELECT v.run, sum(tokens) AS kept {_LIVE} GROUP BY v.run)
        JOIN (SELECT r.id AS run, sum(tokens) AS said {_OF_RUNS} GROUP BY r.id) USING (run)
    """,
}
"""For each column, a query for each run's value. A run that it leaves out has the lowest."""
_MATCHING = """
    SELECT r.id, created_at FROM runs r JOIN conversations c ON c.key = r.conversation
    WHERE ($1 IS NULL OR project = $1) AND ($2 = '' OR starts_with(r.id, $2) OR contains(
        lower(concat_ws(' ', title, c.id, project, origin ->> 'system', 'fork: ' || (fork ->> 'summary'))), lower($2)
    ))
"""


def count(database: Database, listing: Listing) -> int:
    return int(tuples(database, f"SELECT count(*) FROM ({_MATCHING})", listing.project, listing.words)[0][0])


def page(database: Database, listing: Listing, first: int, size: int) -> list[str]:
    """The ids of `size` of the listed runs, from the position `first` on."""
    direction = "DESC NULLS LAST" if listing.is_descending else "ASC NULLS FIRST"
    query = f"""
        SELECT id FROM ({_MATCHING}) LEFT JOIN ({_VALUES[listing.column]}) AS sorted(run, value) ON run = id
        ORDER BY value {direction}, created_at DESC, id LIMIT $3 OFFSET $4
    """
    return [id for (id,) in tuples(database, query, listing.project, listing.words, size, first)]


def newest(database: Database, limit: int, *, first_of: str | None = None, with_empty: bool = True) -> list[str]:
    """The ids of the newest runs. Those of the project `first_of` come before all others."""
    query = """
        SELECT id FROM runs WHERE ? OR steps > 0
        ORDER BY project IS NOT DISTINCT FROM ? DESC, created_at DESC, id DESC LIMIT ?
    """
    return [id for (id,) in tuples(database, query, with_empty, first_of, limit)]


def spaces(database: Database) -> list[str]:
    """The ids of the live spaces' runs, by name."""
    return [id for (id,) in tuples(database, "SELECT run FROM spaces ORDER BY lower(name)")]


def projects(database: Database) -> list[str]:
    return [name for (name,) in tuples(database, "SELECT DISTINCT project FROM runs ORDER BY lower(project)")]


def lengths(database: Database, project: str | None) -> dict[str, int]:
    """The number of steps that each of a project's runs has once it is finished. None means every project."""
    return dict(tuples(database, "SELECT id, total_steps FROM runs WHERE $1 IS NULL OR project = $1", project))
