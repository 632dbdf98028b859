"""What is growing, and whose audit is behind."""

from memcore.model.findings import LOCAL_JUDGE
from memcore.model.run import Activity
from memcore.store.database import Database
from memcore.store.rows import tuples

_RUNS = f"""
    SELECT r.id, r.created_at, r.steps, total_steps, a.steps IS NOT DISTINCT FROM r.steps AS audited,
           coalesce((origin -> 'live')::BOOLEAN, false) OR r.id IN (SELECT run FROM spaces) AS is_live
    FROM runs r LEFT JOIN audits a ON a.run = r.id AND judge = '{LOCAL_JUDGE}'
"""


def of_live_runs(database: Database, only: str | None = None) -> Activity:
    query = f"""
        WITH live AS (FROM ({_RUNS}) WHERE is_live AND ($1 IS NULL OR id = $1))
        SELECT coalesce(sum(steps), 0), count(*) FILTER (audited),
               (SELECT count(*) FROM findings WHERE other_run NOT NULL AND run IN (SELECT id FROM live))
        FROM live
    """
    return Activity(*tuples(database, query, only)[0])


def unaudited_live_runs(database: Database) -> dict[str, int]:
    """The number of steps of each live run whose audit is behind."""
    query = f"""
        SELECT id, steps FROM ({_RUNS}) WHERE is_live AND NOT audited AND steps > 0 AND steps = total_steps
        ORDER BY created_at
    """
    return dict(tuples(database, query))


def unaudited_users(database: Database, project: str, *, with_live: bool) -> list[str]:
    """The run of each of the project's users who is unfinished, or not audited up to the last step."""
    query = f"""
        SELECT id FROM ({_RUNS}) JOIN users ON run = id
        WHERE project = ? AND total_steps > 0 AND (steps < total_steps OR NOT audited AND (? OR NOT is_live))
        ORDER BY name
    """
    return [id for (id,) in tuples(database, query, project, with_live)]
