"""Which runs are the arms of experiments, and on which project."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from memcore.model.conversation import Gold
from memcore.model.findings import LOCAL_JUDGE
from memcore.model.run import Run
from memcore.store import catalogue, writing
from memcore.store.database import Database
from memcore.store.rows import IN_LIST, as_list, insert, tuples


class Spending(NamedTuple):
    calls: int
    cached_calls: int
    tokens: int
    """Those of cached replies too, so that it does not matter which arm asked first."""
    cost: float | None
    """What was paid. None if no call had a price."""


def record(database: Database, source: str, runs: Mapping[str, Sequence[str]]) -> None:
    """Makes these the project's latest experiment. `runs` are by the arm's label, in the order of the arms."""
    rows = [
        {"run": run, "source": source, "label": label, "position": position}
        for position, (label, own) in enumerate(runs.items())
        for run in own
    ]
    with database.transaction() as connection:
        connection.execute("UPDATE arms SET position = NULL WHERE source = ?", [source])
        connection.execute(f"DELETE FROM arms WHERE run {IN_LIST}", [as_list(str(row["run"]) for row in rows)])
        insert(connection, "arms", rows)


def latest(database: Database, source: str) -> dict[str, list[Run]]:
    """The runs of each arm in the project's latest experiment, by its label."""
    query = "SELECT label, list(run) FROM arms WHERE source = ? AND position NOT NULL GROUP BY 1 ORDER BY min(position)"
    with database.lease():
        return {label: catalogue.find_runs(database, runs) for label, runs in tuples(database, query, source)}


def projects(database: Database, source: str, label: str) -> list[str]:
    """The projects that hold nothing but runs of the source's arms with this label, and forks of them."""
    query = """
        SELECT project FROM runs r LEFT JOIN arms a ON a.run = r.id AND source = ? AND label = ?
        WHERE fork IS NULL GROUP BY project HAVING count(a.run) = count(*) ORDER BY project
    """
    return [project for (project,) in tuples(database, query, source, label)]


def source_of(database: Database, project: str) -> str | None:
    query = "SELECT source FROM arms JOIN runs ON id = run WHERE project = ? LIMIT 1"
    return next((source for (source,) in tuples(database, query, project)), None)


def runs_of_user(database: Database, project: str, user: str) -> list[Run]:
    """The user's runs in the project and in every experiment that has been made on it, with their forks."""
    with database.lease():
        copies = {run for (run,) in tuples(database, "SELECT run FROM arms WHERE source = ?", project)}
        return [run for run in catalogue.runs_named(database, user) if run.project == project or run.root in copies]


def replace_gold(database: Database, gold: Mapping[str, Gold]) -> None:
    """Gives some arms' runs other gold, which puts their audits out of date. Such a run's id is its conversation's."""
    runs = as_list(gold)
    with database.transaction() as connection:
        for table in ("gold_answers", "gold_memories"):
            connection.execute(f"DELETE FROM {table} WHERE conversation {IN_LIST}", [runs])
        writing.insert_gold(connection, gold)
        connection.execute(f"UPDATE audits SET steps = 0 WHERE judge = ? AND run {IN_LIST}", [LOCAL_JUDGE, runs])


def spending(database: Database, runs: Sequence[str], other_than: Sequence[str]) -> Spending:
    """The calls that made the runs' steps, apart from those for some tasks."""
    query = f"""
        WITH own AS (
            SELECT key, cached, cost, prompt_tokens + reply_tokens AS tokens FROM calls
            WHERE run {IN_LIST} AND first_step > 0 AND task NOT {IN_LIST}
        ), paid AS (  -- a cached call is stored with no tokens
            SELECT key, max(prompt_tokens + reply_tokens) AS tokens FROM calls SEMI JOIN own USING (key) GROUP BY key
        )
        SELECT count(*), count(*) FILTER (cached), coalesce(sum(if(cached, paid.tokens, own.tokens)), 0),
               round(sum(cost) FILTER (NOT cached), 6)
        FROM own JOIN paid USING (key)
    """
    return Spending(*tuples(database, query, as_list(runs), as_list(other_than))[0])
