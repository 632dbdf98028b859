"""Lists and counts the stored runs."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC
from functools import lru_cache

from memcore.model.errors import InputError
from memcore.model.findings import LOCAL_JUDGE
from memcore.model.run import Run, Settings, Tally
from memcore.store.database import Database
from memcore.store.rows import IN_LIST, as_list, select
from memcore.store.writing import UNRECOVERED


def list_runs(database: Database, only: str | None = None, *, project: str | None = None) -> list[Run]:
    """Lists the runs, oldest first."""
    if only:
        return _runs(database, "r.id = ?", only)
    return _runs(database, "project = ?", project) if project else _runs(database, "true")


def find_runs(database: Database, ids: Sequence[str]) -> list[Run]:
    """The runs with these ids that exist, in the order of the ids."""
    found = {run.id: run for run in _runs(database, f"r.id {IN_LIST}", as_list(ids))} if any(ids) else {}
    return [found[id] for id in ids if id in found]


def runs_of_users(database: Database, project: str, users: Iterable[str]) -> dict[str, list[Run]]:
    """Each user's runs in the project that are not forks, newest first."""
    found = defaultdict(list)
    for run in reversed(_runs(database, f"project = ? AND fork IS NULL AND c.id {IN_LIST}", project, as_list(users))):
        found[run.conversation].append(run)
    return found


def runs_named(database: Database, name: str, project: str | None = None) -> list[Run]:
    """The runs of every conversation with this id, forks included, oldest first."""
    return _runs(database, "c.id = ? AND project = coalesce(?, project)", name, project)


def family(database: Database, run: Run) -> list[Run]:
    """All runs of the same conversation as `run`, and their forks, whose dialogue may have been edited."""
    query = """
        WITH rooted AS (SELECT id, conversation, coalesce(fork ->> 'root', id) AS root FROM runs),
        kin AS (FROM rooted WHERE conversation = ? OR root = ?)
        SELECT id FROM rooted WHERE conversation IN (SELECT conversation FROM kin) OR root IN (SELECT root FROM kin)
    """
    with database.lease():
        ids = [row["id"] for row in select(database, query, run.conversation_key, run.root)]
        return _runs(database, f"r.id {IN_LIST}", as_list(ids))


def _runs(database: Database, condition: str, *values: object) -> list[Run]:
    query = f"""
        SELECT r.* EXCLUDE (conversation, release, title), c.id AS conversation, c.key AS conversation_key, format,
               coalesce(r.title, (SELECT o.title FROM runs o WHERE o.id = (r.fork ->> 'root'))) AS name,
               s.name AS space, a.steps IS NOT DISTINCT FROM r.steps AS audited, a.version AS judge_version
        FROM runs r JOIN conversations c ON c.key = r.conversation
        LEFT JOIN spaces s ON s.run = r.id LEFT JOIN audits a ON a.run = r.id AND judge = ?
        WHERE {condition} ORDER BY r.created_at, r.id
    """
    return [
        Run(
            **row
            | {name: json.loads(row[name] or "null") for name in ("origin", "fork")}
            | {"settings": _settings(row["settings"]), "created_at": row["created_at"].replace(tzinfo=UTC)}
        )
        for row in select(database, query, LOCAL_JUDGE, *values)
    ]


_settings = lru_cache(maxsize=64)(Settings.model_validate_json)
"""Thousands of runs have the same settings."""


def find_run(database: Database, id: str) -> Run:
    if not isinstance(id, str):
        raise TypeError(f"A run is named by its id, as in run.id, and not by a {type(id).__name__}.")
    if found := list_runs(database, only=id):
        return found[0]
    raise InputError(f'There is no run "{id}" in {database.path}. "memlens runs" lists them.')


def first_failure(database: Database, run: str) -> int | None:
    [row] = select(database, f"SELECT min(step) AS step FROM events WHERE run = ? AND {UNRECOVERED}", run)
    return int(row["step"]) if row["step"] else None


def tally_runs(database: Database, runs: Iterable[str]) -> dict[str, Tally]:
    query = f"""
        WITH wanted AS (SELECT id AS run, conversation, steps FROM runs WHERE id {IN_LIST}),
        said AS (
            SELECT run, count_if(role <> 'log') AS messages, sum(tokens) AS dialogue_tokens,
                   min(said_at)::DATE AS first_day, max(said_at)::DATE AS last_day
            FROM wanted r JOIN messages m ON m.conversation = r.conversation AND m.step <= r.steps GROUP BY run
        ), kept AS (
            SELECT v.run, count(*) AS live, sum(tokens) AS memory_tokens
            FROM versions v SEMI JOIN wanted USING (run) ANTI JOIN endings e ON e.run = v.run AND e.version = v.id
            GROUP BY v.run
        ), happened AS (
            SELECT run, count_if(type = 'answered') AS questions, count_if(type IN ('merged', 'combined')) AS merged,
                   count_if(type = 'superseded') AS updated, count_if(type = 'dropped') AS dropped
            FROM events SEMI JOIN wanted USING (run) GROUP BY run
        ), found AS (
            SELECT run, count(*) AS findings FROM findings SEMI JOIN wanted USING (run)
            WHERE source = 'check' AND judge = ? AND kind <> 'junk' GROUP BY run
        )
        SELECT run, first_day, last_day, coalesce(COLUMNS(* EXCLUDE (run, first_day, last_day)), 0)
        FROM (SELECT run FROM wanted)
        LEFT JOIN said USING (run) LEFT JOIN kept USING (run) LEFT JOIN happened USING (run) LEFT JOIN found USING (run)
    """
    rows = select(database, query, as_list(runs), LOCAL_JUDGE)
    return {row["run"]: Tally(**{name: row[name] for name in Tally.model_fields}) for row in rows}
