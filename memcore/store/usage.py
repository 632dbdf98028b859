"""How much a run's memory holds, and which answers used it."""

from collections.abc import Collection

from memcore.model.answers import Answer
from memcore.store.reading import Trace
from memcore.store.rows import select, tuples


def token_growth(trace: Trace, points: int) -> list[tuple[int, int, int]]:
    """Returns (step, tokens said so far, tokens in live units) for at most `points` steps."""
    query = """
        WITH changes AS (
            SELECT step, tokens AS said, 0 AS kept FROM messages WHERE conversation = $2 AND step <= $3
            UNION ALL SELECT step, 0, tokens FROM versions WHERE run = $1
            UNION ALL SELECT e.step, 0, -v.tokens
            FROM endings e JOIN versions v ON v.run = e.run AND v.id = e.version WHERE e.run = $1
        )
        SELECT max(step) AS step, sum(sum(said)) OVER so_far AS said, sum(sum(kept)) OVER so_far AS kept
        FROM changes GROUP BY step // $4 WINDOW so_far AS (ORDER BY max(step)) ORDER BY 1
    """
    run = trace.run
    rows = select(trace.database, query, run.id, run.conversation_key, run.steps, run.steps // points + 1)
    return [(row["step"], row["said"], row["kept"]) for row in rows]


def answers_that_read(trace: Trace, versions: Collection[str], since: int) -> dict[int, Answer]:
    """Returns, by step, the answers that cite any of `versions` or had one in their context."""
    query = """
        SELECT step, body FROM retrievals
        WHERE run = ? AND step >= ? AND list_bool_or([contains(body, to_json(id)) FOR id IN ?::VARCHAR[]])
        ORDER BY step
    """
    found = (
        (row["step"], Answer.model_validate_json(row["body"]))
        for row in select(trace.database, query, trace.run.id, since, list(versions))
    )
    return {step: answer for step, answer in found if not answer.read.isdisjoint(versions)}


def last_used(trace: Trace) -> dict[str, int]:
    """Maps each version to the last step whose answer cited it or, for another system, retrieved it."""
    query = """
        SELECT version, max(step) FROM (
            SELECT step, unnest(body ->> '$.cited[*]') AS version FROM events WHERE run = $1 AND type = 'answered'
            UNION ALL
            SELECT step, unnest(body ->> '$.candidates[*].version') FROM retrievals WHERE run = $1 AND step <= $2
        ) GROUP BY version
    """
    return dict(tuples(trace.database, query, trace.run.id, trace.run.last_imported_step))
