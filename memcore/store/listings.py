"""A project's users, findings and search hits. Each list is filtered, sorted and paged here, however long it is."""

from collections.abc import Collection, Sequence
from typing import Any

from memcore.model.overview import ROWS_PER_PAGE, Fault, Faulty, Hit, Page, UserHealth, UserOrder
from memcore.model.projects import Scope
from memcore.store.database import Database
from memcore.store.health import IS_FLAGGED, RANK, memories_in
from memcore.store.patterns import WORDING
from memcore.store.rows import IN_LIST, as_list, tuples

USER_ORDERS: dict[UserOrder, tuple[str, ...]] = {
    "worst": ("unsafe", "flagged", "unchecked"),
    "name": ("lower(name)",),
    "memories": ("total",),
    "flagged": ("if(unchecked < total, flagged / total, NULL)", "flagged"),
    "unsafe": ("if(unchecked < total, unsafe, NULL)",),
    "false": ("if(unchecked < total, untrue, NULL)",),
    "outdated": ("if(unchecked < total, outdated, NULL)",),
    "unchecked": ("unchecked",),
    "latest": ("latest",),
}
"""An unread user has no count of faults, and so sorts last in either direction, never among the healthiest."""


def users(
    database: Database, scope: Scope, name: str, order: UserOrder, *, reverse: bool, page: int
) -> Page[UserHealth]:
    """The users whose name contains `name`. Names go up, and all else goes down, unless `reverse` is set."""
    tables, values = memories_in(scope)
    direction = "ASC" if (order == "name") != reverse else "DESC"
    keys = ", ".join(f"{key} {direction} NULLS LAST" for key in USER_ORDERS[order])
    join = "JOIN" if scope.tag or scope.since or scope.until else "LEFT JOIN"
    query = f"""{tables}, counted AS (
            SELECT run, count(*) AS total, count_if(is_flagged) AS flagged, count(*) FILTER (rank = 0) AS unsafe,
                   count(*) FILTER (rank = 1) AS untrue, count(*) FILTER (rank = 2) AS outdated,
                   count_if(is_unchecked) AS unchecked, max(said_on) AS latest
            FROM memories GROUP BY run
        )
        SELECT *, count(*) OVER () FROM (
            SELECT name, run, coalesce(COLUMNS('^(total|flagged|unsafe|untrue|outdated|unchecked)$'), 0), latest
            FROM members {join} counted USING (run) WHERE contains(lower(name), lower($9))
        ) AS listed(name, run, total, flagged, unsafe, untrue, outdated, unchecked, latest)
        ORDER BY {keys}, name
    """
    rows, total = _page(database, query, [*values, name], page)
    return Page(list(map(UserHealth._make, rows)), total)


def faulty(database: Database, scope: Scope, wordings: Collection[str] | None, page: int) -> tuple[Page[Faulty], int]:
    """The memories and searches with findings, the most severe first, and how many of them are searches.

    Notes are listed only if the scope asks for them. `wordings` are those of a pattern.
    """
    tables, values = memories_in(scope)
    conditions = ["true" if scope.is_by_findings else IS_FLAGGED]
    if wordings is not None:
        conditions.append(f"question IS NULL AND {WORDING} IN (SELECT unnest($9::JSON::VARCHAR[]))")
        values.append(as_list(wordings))
    query = f"""{tables}
        SELECT name, run, version, text, foreign_id, said_on, list(finding),
               count(question) OVER (), count(*) OVER ()
        FROM faults WHERE {" AND ".join(conditions)}
        GROUP BY name, run, version, question, text, foreign_id, said_on
        ORDER BY min(rank), max(risk) DESC, name, version, question
    """
    with database.lease():
        rows, total = _page(database, query, values, page)
        faults = _faults(database, [row[1] for row in rows])
    listed = [
        Faulty(name, run, version, text, foreign_id, day, [f for f in faults[run] if f.id in ids])
        for name, run, version, text, foreign_id, day, ids, _ in rows
    ]
    return Page(listed, total), rows[0][-1] if rows else 0


def _faults(database: Database, runs: Collection[str]) -> dict[str, list[Fault]]:
    query = f"SELECT run, id, kind, step, reason FROM findings WHERE run {IN_LIST} ORDER BY {RANK}, risk DESC"
    faults: dict[str, list[Fault]] = {run: [] for run in runs}
    for run, *fault in tuples(database, query, as_list(runs)):
        faults[run].append(Fault._make(fault))
    return faults


def search(database: Database, project: str, words: Sequence[str], page: int) -> Page[Hit]:
    """The memories and messages that have all the words, and the memory whose id in the real store they are.

    That memory comes first, then live memories, then messages, then the memories that have ended.
    """
    tables, values = memories_in(Scope(project=project))
    has_words = " AND ".join(f"contains(lower(text), lower(${10 + place}))" for place in range(len(words)))
    query = f"""{tables}
        SELECT *, count(*) OVER () FROM (
            SELECT name, v.run, v.step, text, said_on, NULL AS speaker, coalesce(status, 'live') AS status, foreign_id
            FROM (SELECT run, id, step, text, said_on, foreign_id FROM versions
                  WHERE if(foreign_id = $9, true, {has_words})) v
            JOIN members USING (run) LEFT JOIN endings e ON e.run = v.run AND e.version = v.id
            UNION ALL
            SELECT name, run, step, text, said_at::DATE, speaker, NULL, NULL
            FROM messages JOIN members USING (conversation) WHERE step <= steps AND {has_words}
        )
        ORDER BY foreign_id IS DISTINCT FROM $9, CASE WHEN status = 'live' THEN 0 WHEN status IS NULL THEN 1 ELSE 2 END,
                 name, step, text
    """
    rows, total = _page(database, query, [*values, " ".join(words), *words], page)
    return Page(list(map(Hit._make, rows)), total)


def _page(database: Database, query: str, values: Sequence[object], page: int) -> tuple[list[Any], int]:
    """The query's last column is its number of rows. A page past the end, as in an old link, gives the first."""
    rows = tuples(database, f"{query} LIMIT {ROWS_PER_PAGE} OFFSET {(page - 1) * ROWS_PER_PAGE}", *values)
    if not rows and page > 1:
        return _page(database, query, values, 1)
    return [row[:-1] for row in rows], rows[0][-1] if rows else 0
