"""Lists and counts the stored runs."""

import json
from datetime import UTC

from memcore.model.errors import InputError
from memcore.model.findings import LOCAL_JUDGE
from memcore.model.run import Run, Tally
from memcore.store.database import Database
from memcore.store.rows import select

UNRECOVERED = "type = 'failed' AND (body ->> 'recovery') IS NULL"


def list_runs(database: Database, only: str | None = None) -> list[Run]:
    """Lists the runs, oldest first."""
    query = f"""
        SELECT r.* EXCLUDE (conversation, release), c.id AS conversation, c.key AS conversation_key, format,
               (SELECT any_value(name) FROM spaces s WHERE s.run = r.id) AS space,
               EXISTS (FROM audits a WHERE a.run = r.id AND a.steps = r.steps AND judge = $1) AS audited,
               (SELECT any_value(version) FROM audits a WHERE a.run = r.id AND judge = $1) AS judge_version,
               (SELECT count(DISTINCT step) FROM events e WHERE e.run = r.id AND {UNRECOVERED}) AS failures
        FROM runs r JOIN conversations c ON c.key = r.conversation
        WHERE $2 IS NULL OR r.id = $2
        ORDER BY created_at, r.id
    """
    return [
        Run(
            **row
            | {name: json.loads(row[name] or "null") for name in ("settings", "origin", "fork")}
            | {"created_at": row["created_at"].replace(tzinfo=UTC)}
        )
        for row in select(database, query, LOCAL_JUDGE, only)
    ]


def find_run(database: Database, id: str) -> Run:
    if not isinstance(id, str):
        raise TypeError(f"A run is named by its id, as in run.id, and not by a {type(id).__name__}.")
    if found := list_runs(database, only=id):
        return found[0]
    raise InputError(f'There is no run "{id}" in {database.path}. "memlens runs" lists them.')


def first_failure(database: Database, run: str) -> int | None:
    [row] = select(database, f"SELECT min(step) AS step FROM events WHERE run = ? AND {UNRECOVERED}", run)
    return int(row["step"]) if row["step"] else None


def live_steps(database: Database) -> dict[str, int]:
    """Maps each live run to its number of steps."""
    query = "SELECT id, steps FROM runs WHERE (origin -> 'live')::BOOLEAN OR id IN (SELECT run FROM spaces)"
    return {row["id"]: row["steps"] for row in select(database, query)}


def tally_runs(database: Database) -> dict[str, Tally]:
    query = """
        WITH said AS (
            SELECT r.id AS run, count_if(role <> 'log') AS messages, sum(tokens) AS dialogue_tokens,
                   min(said_at)::DATE AS first_day, max(said_at)::DATE AS last_day
            FROM runs r JOIN messages m ON m.conversation = r.conversation AND m.step <= r.steps GROUP BY r.id
        ), kept AS (
            SELECT v.run, count(*) AS live, sum(tokens) AS memory_tokens
            FROM versions v ANTI JOIN endings e ON e.run = v.run AND e.version = v.id GROUP BY v.run
        ), happened AS (
            SELECT run, count_if(type = 'answered') AS questions, count_if(type IN ('merged', 'combined')) AS merged,
                   count_if(type = 'superseded') AS updated, count_if(type = 'dropped') AS dropped
            FROM events GROUP BY run
        ), found AS (
            SELECT run, count(*) AS findings FROM findings
            WHERE source = 'check' AND judge = ? AND kind <> 'junk' GROUP BY run
        )
        SELECT run, first_day, last_day, coalesce(COLUMNS(* EXCLUDE (run, first_day, last_day)), 0)
        FROM (SELECT id AS run FROM runs)
        LEFT JOIN said USING (run) LEFT JOIN kept USING (run) LEFT JOIN happened USING (run) LEFT JOIN found USING (run)
    """
    rows = select(database, query, LOCAL_JUDGE)
    return {row["run"]: Tally(**{name: row[name] for name in Tally.model_fields}) for row in rows}
