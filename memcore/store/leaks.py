"""Finds which of a project's memories and search results may be another user's, and stores the verdicts."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import NamedTuple

from memcore.model.findings import LOCAL_JUDGE, Finding
from memcore.model.history import UNRECORDED
from memcore.model.kinds import KINDS, OF_A_MEMORY
from memcore.store.database import Database
from memcore.store.rows import IN_LIST, as_list, insert, select, tuples

RAREST_KEYS, MOST_USES, MOST_USERS = 3, 1000, 6
"""A memory is looked up by its rarest words, if no more messages than this have them. The best users are returned."""
LONG_ID = 8
"""A shorter id may be a counter that starts afresh for each user."""
UNSUPPORTED = tuple(kind for kind in OF_A_MEMORY if KINDS[kind].severity == "false")
CHECKED = f"source = 'check' AND judge = '{LOCAL_JUDGE}'"
ON_A_MEMORY = f"{CHECKED} AND stage = 'extraction' AND kind IN {(*UNSUPPORTED, 'leaked')}"
WORDS, KEY = r"regexp_extract_all(lower(text), '[\pL\pN]+')", "left(rtrim(word, 's'), 5)"
KEYS = f"list_distinct([{KEY} FOR word IN {WORDS}])"
"""A rough stem of each word of `text`, which is enough to find candidates."""

_TABLES = f"""
    WITH changed AS (SELECT unnest($2::JSON::VARCHAR[]) AS run),
    members AS MATERIALIZED (
        SELECT name, run, conversation FROM users u JOIN runs r ON r.id = run WHERE u.project = $1
    ), receivers AS MATERIALIZED (
        FROM members UNION
        SELECT c.id, r.id, c.key FROM runs r JOIN conversations c ON c.key = r.conversation
        WHERE project = $1 AND fork IS NULL AND r.id IN (FROM changed)
    ), open_findings AS (  -- a leak from a user who was erased can no longer be checked, and stands
        FROM findings SEMI JOIN receivers USING (run)
        WHERE {CHECKED} AND (other_run IS NULL OR other_run IN (SELECT id FROM runs))
    )
"""


class Suspect(NamedTuple):
    run: str
    name: str
    version: str
    step: int
    text: str
    source: tuple[str, int] | None
    """The other user's run and step, if it is flagged as a leak now."""
    leaked_words: list[tuple[int, int]]
    own_words: str
    """The message of its own user that shares most words with it."""
    speaker: str
    others: list[tuple[str, str, int, str]]
    """The run, name, step and text of the closest message of each of a few other users."""


def suspects(database: Database, project: str, runs: Collection[str], stop_words: Collection[str]) -> list[Suspect]:
    """The unsupported memories whose verdict `runs` may have changed, and which resemble what another user said."""
    query = f"""{_TABLES}, flagged AS MATERIALIZED (
            SELECT row_number() OVER () AS suspect, f.run, name, conversation, version, f.step, text,
                   other_run, other_step, words
            FROM open_findings f JOIN receivers USING (run) JOIN versions v ON v.run = f.run AND v.id = version
            WHERE {ON_A_MEMORY}
        ), flagged_keys AS MATERIALIZED (
            SELECT DISTINCT suspect, {KEY} AS key FROM (SELECT suspect, unnest({WORDS}) AS word FROM flagged)
            WHERE word NOT IN (SELECT unnest($3::JSON::VARCHAR[]))
        ), new_keys AS (
            SELECT DISTINCT unnest({KEYS}) AS key FROM messages
            WHERE role = 'user' AND conversation IN (SELECT conversation FROM members SEMI JOIN changed USING (run))
        ), echoed AS (
            SELECT suspect FROM flagged_keys
            LEFT JOIN (SELECT key, count(*) AS uses FROM flagged_keys SEMI JOIN new_keys USING (key) GROUP BY key)
            USING (key)
            GROUP BY suspect HAVING count(uses) >= greatest(2, count(*) / 4) AND min(uses) <= {MOST_USES}
        ), due AS MATERIALIZED (
            FROM flagged JOIN (SELECT suspect, list(key) AS keys FROM flagged_keys GROUP BY suspect) USING (suspect)
            WHERE run IN (FROM changed) OR other_run NOT NULL OR suspect IN (FROM echoed)
        ), own_messages AS MATERIALIZED (
            SELECT rowid AS message, conversation, step, speaker, text, {KEYS} AS keys FROM messages
            WHERE role = 'user' AND conversation IN (SELECT conversation FROM due)
        ), own AS MATERIALIZED (
            SELECT suspect, (m.text, m.speaker, m.keys) AS closest FROM (
                SELECT suspect, arg_max(message, (len(list_intersect(d.keys, m.keys)), -m.step)) AS message
                FROM due d JOIN own_messages m USING (conversation) GROUP BY suspect
            ) JOIN own_messages m USING (message)
        ), wanted AS MATERIALIZED (
            SELECT suspect, name, key FROM (SELECT suspect, name, unnest(keys) AS key FROM due) JOIN own USING (suspect)
            WHERE NOT list_contains(closest[3], key)
        ), said AS MATERIALIZED (
            SELECT * FROM (
                SELECT m.rowid AS message, unnest({KEYS}) AS key FROM messages m
                WHERE role = 'user' AND conversation IN (SELECT conversation FROM members)
            ) SEMI JOIN wanted USING (key)
        ), rarest AS (
            SELECT suspect, name, key FROM wanted JOIN (SELECT key, count(*) AS uses FROM said GROUP BY key) USING (key)
            WHERE uses <= {MOST_USES}
            QUALIFY row_number() OVER (PARTITION BY suspect ORDER BY uses, key) <= {RAREST_KEYS}
        ), shared AS (
            SELECT suspect, message, len(list_intersect(looked_for, has)) AS count
            FROM (SELECT DISTINCT suspect, message FROM rarest JOIN said USING (key))
            JOIN (SELECT suspect, list(key) AS looked_for FROM wanted GROUP BY suspect) USING (suspect)
            JOIN (SELECT message, list(key) AS has FROM said GROUP BY message) USING (message)
        ), of_users AS (
            SELECT suspect, o.run, o.name, m.step, m.text, count
            FROM shared JOIN due d USING (suspect) JOIN messages m ON m.rowid = message
            JOIN members o ON o.conversation = m.conversation
            WHERE o.name <> d.name AND count >= greatest(2, len(d.keys) / 4)
            QUALIFY row_number() OVER (PARTITION BY suspect, o.run ORDER BY count DESC, m.step) = 1
        ), best AS (
            SELECT suspect, list((run, name, step, text) ORDER BY count DESC, name)[:{MOST_USERS}] AS others
            FROM of_users GROUP BY suspect
        )
        SELECT run, name, version, step, text, if(other_run NOT NULL, (other_run, other_step), NULL), words,
               closest[1], closest[2], coalesce(others, [])
        FROM due JOIN own USING (suspect) LEFT JOIN best USING (suspect)
        WHERE others NOT NULL OR other_run NOT NULL ORDER BY run, step
    """
    return list(map(Suspect._make, tuples(database, query, project, as_list(runs), as_list(stop_words))))


class Stranger(NamedTuple):
    """A search result that its own user never held, and another user did."""

    run: str
    question: str
    step: int
    position: int
    """Its place among the answer's unmatched results."""
    text: str | None
    by_id: bool
    """False if only the text is the same."""
    holders: int
    other_run: str
    other_step: int


def strangers(database: Database, project: str, runs: Collection[str]) -> list[Stranger]:
    """Those of each audited search whose verdict `runs` may have changed. A match by id comes first."""
    holder = "count(DISTINCT name) AS holders, first((name, run, step) ORDER BY name, step) AS holder"
    query = f"""{_TABLES}, results AS MATERIALIZED (
            SELECT name, run, question, step, key::INTEGER AS position, value ->> 'id' AS id, value ->> 'text' AS text
            FROM (
                SELECT name, run, question, step, body -> 'unmatched' AS unmatched
                FROM retrievals t JOIN receivers USING (run)
                WHERE contains(body, '"unmatched":[{{')
                  AND EXISTS (FROM audits a WHERE a.run = t.run AND judge = '{LOCAL_JUDGE}' AND a.steps >= t.step)
            ), json_each(unmatched)
        ), stored AS NOT MATERIALIZED (
            SELECT name, run, step, foreign_id AS id, nullif(text, $3) AS text FROM versions JOIN members USING (run)
        ), strays AS MATERIALIZED (
            FROM results r ANTI JOIN versions v ON v.run = r.run AND v.text = r.text
            ANTI JOIN versions w ON w.run = r.run AND w.foreign_id = r.id AND (r.text IS NULL OR w.text = $3)
        ), counters AS (
            SELECT id FROM stored WHERE length(id) < {LONG_ID} GROUP BY id HAVING count(DISTINCT name) > 1
        ), matches AS (
            SELECT s.*, true AS by_id, holders, holder FROM strays s
            JOIN (SELECT id, text, {holder} FROM stored SEMI JOIN strays USING (id) GROUP BY ALL) USING (id, text)
            WHERE holders = 1
            UNION ALL
            SELECT s.*, true, holders, holder FROM strays s JOIN (
                SELECT id, count(text) AS texts, {holder} FROM stored SEMI JOIN strays USING (id) GROUP BY id
            ) USING (id)
            WHERE holders = 1 AND (text IS NULL OR texts = 0)
              AND (length(id) >= {LONG_ID} OR NOT EXISTS (FROM counters))
            UNION ALL
            SELECT s.*, false, holders, holder FROM strays s
            JOIN (SELECT text, {holder} FROM stored SEMI JOIN strays USING (text) GROUP BY text) USING (text)
        )
        SELECT run, question, step, position, text, by_id, holders, holder[2], holder[3] FROM matches
        WHERE holder[1] <> name
        QUALIFY bool_or(
            run IN (FROM changed) OR holder[2] IN (FROM changed)
            OR (run, question) IN (SELECT (run, question) FROM open_findings WHERE kind = 'leaked')
        ) OVER (PARTITION BY run, question)
        ORDER BY run, step, by_id DESC, position
    """
    return list(map(Stranger._make, tuples(database, query, project, as_list(runs), UNRECORDED)))


def on_searches(database: Database, project: str, runs: Collection[str]) -> dict[tuple[str, int], Finding]:
    """The leaks that searches are flagged for now, by run and step."""
    query = f"{_TABLES} SELECT * EXCLUDE (id) FROM open_findings WHERE kind = 'leaked' AND question NOT NULL"
    return {(row.pop("run"), row["step"]): Finding(**row) for row in select(database, query, project, as_list(runs))}


def unsearched(database: Database, runs: Collection[str]) -> dict[str, datetime | None]:
    """The runs that were audited or grew since their last search for leaks, each with the time of its audit."""
    query = f"""
        SELECT id, a.created_at FROM runs r LEFT JOIN (FROM audits WHERE judge = '{LOCAL_JUDGE}') a ON a.run = id
        WHERE id {IN_LIST} AND (searched AND a.steps = r.steps) IS NOT true
    """
    return dict(tuples(database, query, as_list(runs)))


def set_searched(database: Database, runs: Mapping[str, datetime | None]) -> None:
    """Takes what `unsearched` gave. An audit that was made since then still awaits its search."""
    query = f"UPDATE audits SET searched = true WHERE run {IN_LIST} AND judge = '{LOCAL_JUDGE}' AND created_at <= ?"
    with database.transaction() as connection:
        connection.execute(query, [as_list(runs), max(filter(None, runs.values()), default=None)])


def count_users(database: Database, project: str) -> int:
    [(count,)] = tuples(database, "SELECT count(*) FROM users WHERE project = ?", project)
    return int(count)


def set_on_memory(database: Database, run: str, version: str, finding: Finding) -> None:
    """Replaces the finding that the memory is unsupported or leaked, unless the run has lost it meanwhile."""
    with database.transaction() as connection:
        query = f"DELETE FROM findings WHERE run = ? AND version = ? AND {ON_A_MEMORY} RETURNING id"
        if replaced := connection.execute(query, [run, version]).fetchall():
            moved = f"UPDATE meanings SET finding = ? WHERE run = ? AND finding = ? AND judge = '{LOCAL_JUDGE}'"
            connection.execute(moved, [finding.id, run, replaced[0][0]])
            insert(connection, "findings", [finding.model_dump() | {"run": run, "id": finding.id}])


def set_on_search(database: Database, run: str, step: int, finding: Finding | None, otherwise: str) -> None:
    """Sets or withdraws a search's leak. `otherwise` is the search's verdict if it is left with no finding."""
    search = f"run = $1 AND step = $2 AND {CHECKED}"
    judged = f"UPDATE judgements SET verdict = $3 WHERE {search} AND measure = 'grounding' RETURNING item"
    with database.transaction() as connection:
        connection.execute(f"DELETE FROM findings WHERE {search} AND kind = 'leaked'", [run, step])
        others = tuples(database, f"SELECT id FROM findings WHERE {search} AND stage = 'answering'", run, step)
        is_audited = tuples(database, judged, run, step, "flagged" if finding or others else otherwise)
        if finding and is_audited:
            insert(connection, "findings", [finding.model_dump() | {"run": run, "id": finding.id}])
