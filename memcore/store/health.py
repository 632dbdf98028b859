"""Counts a project's live memories and their faults. Every figure about a project starts from `memories_in`."""

from collections import defaultdict
from datetime import date
from typing import Literal, NamedTuple

from memcore.model.findings import LOCAL_JUDGE
from memcore.model.kinds import KINDS, SEVERITIES, Kind
from memcore.model.projects import FLAGGED, Scope
from memcore.store.database import Database
from memcore.store.rows import Row, select, tuples

Period = Literal["day", "week", "month"]
RANK = "CASE kind " + " ".join(f"WHEN '{k}' THEN {SEVERITIES.index(KINDS[k].severity)}" for k in KINDS) + " END"
"""The place of a finding's severity in SEVERITIES."""
IS_FLAGGED = f"coalesce(rank < {len(FLAGGED)}, false)"
ON_SEARCHES: tuple[Kind, ...] = ("leaked", "returned_after_deletion")
"""The faults of a search that count in a project's figures, beside those of its memories."""

_TABLES = f"""
    WITH RECURSIVE members AS MATERIALIZED (
        SELECT u.name, u.run, r.conversation, r.steps, coalesce(a.steps, 0) AS audited_steps
        FROM users u JOIN runs r ON r.id = u.run LEFT JOIN audits a ON a.run = u.run AND judge = '{LOCAL_JUDGE}'
        WHERE u.project = $1 AND ($2 IS NULL OR u.name = $2)
    ), found AS NOT MATERIALIZED (
        SELECT *, {RANK} AS rank FROM findings SEMI JOIN members USING (run)
        WHERE source = 'check' AND judge = '{LOCAL_JUDGE}'
    ), carried AS (  -- a merge takes over its parts' faults
        SELECT run, id AS finding, kind, rank, risk, step, version FROM found
        WHERE version NOT NULL AND question IS NULL
        UNION ALL
        SELECT c.* REPLACE (successor AS version) FROM carried c JOIN endings USING (run, version)
        WHERE status = 'merged'
    ), unread AS (
        SELECT DISTINCT run, item AS version FROM judgements
        WHERE verdict = 'unchecked' AND judge = '{LOCAL_JUDGE}' AND measure IN ('support', 'upkeep')
    ), worst AS NOT MATERIALIZED (  -- so that `kinds`, which is slow, is computed only where it is used
        SELECT run, version, min(rank) AS rank, list(DISTINCT kind) AS kinds, bool_or(kind = $8) AS has_kind
        FROM carried GROUP BY ALL
    ), live AS NOT MATERIALIZED (
        SELECT name, run, id AS version, step, text, foreign_id, said_on, tags, step > audited_steps AS is_new
        FROM versions v JOIN members USING (run) ANTI JOIN endings e ON e.run = v.run AND e.version = v.id
        WHERE ($3 IS NULL OR (tags ->> $3) IS NOT DISTINCT FROM $4)
          AND ($5 IS NULL OR said_on >= $5) AND ($6 IS NULL OR said_on <= $6)
    ), memories AS NOT MATERIALIZED (
        SELECT live.* EXCLUDE (is_new), rank, kinds, {IS_FLAGGED} AS is_flagged,
               NOT {IS_FLAGGED} AND (is_new OR unread.run NOT NULL) AS is_unchecked
        FROM live LEFT JOIN worst USING (run, version) LEFT JOIN unread USING (run, version)
        WHERE ($7 IS NULL OR rank = $7) AND ($8 IS NULL OR has_kind)
    ), faults AS NOT MATERIALIZED (
        FROM (
            SELECT name, run, finding, kind, c.rank, risk, c.step, version, NULL AS question,
                   text, foreign_id, said_on, tags
            FROM carried c JOIN live USING (run, version) JOIN worst w USING (run, version)
            WHERE $7 IS NULL OR c.rank = $7 AND w.rank = $7
            UNION ALL
            SELECT name, run, f.id, kind, rank, risk, f.step, NULL, f.question, q.text, NULL, NULL, q.tags
            FROM found f JOIN members m USING (run)
            JOIN questions q ON q.conversation = m.conversation AND q.id = f.question
            WHERE kind IN {ON_SEARCHES} AND $5 IS NULL AND $6 IS NULL AND $7 IS NULL
              AND ($3 IS NULL OR (q.tags ->> $3) IS NOT DISTINCT FROM $4)
        ) WHERE $8 IS NULL OR kind = $8
    )
"""


def memories_in(scope: Scope) -> tuple[str, list[object]]:
    """A WITH clause, and its eight parameters. A query's own go on from $9. It defines these tables:

    members   a row for each user: name, run, conversation, steps, audited_steps
    memories  one for each live memory in the scope: name, run, version, step, text, foreign_id, said_on, tags,
              rank (that of its worst finding), kinds, is_flagged, is_unchecked
    faults    one for each finding on those memories, or on a search: name, run, finding, kind, rank, risk, step,
              version, question, text, foreign_id, said_on, tags
    """
    rank = SEVERITIES.index(scope.severity) if scope.severity else None
    tag = pointer(scope.tag) if scope.tag else None
    return _TABLES, [scope.project, scope.user, tag, scope.value, scope.since, scope.until, rank, scope.kind]


def pointer(tag: str) -> str:
    """The JSON pointer to a tag, whatever characters its name has."""
    return "/" + tag.replace("~", "~0").replace("/", "~1")


class Sums(NamedTuple):
    """A group's totals, and the sums over its users that an interval needs."""

    group: str | None
    users: int
    memories: int
    flagged: int
    unchecked: int
    by_rank: list[int]
    memories_squared: int
    flagged_squared: int
    products: int


def sums(
    database: Database, scope: Scope, *, tag: str | None = None, period: Period | None = None, most: int | None = None
) -> list[Sums]:
    """One group for the whole scope, or one for each value of `tag`, or for each `period` under its first day.

    With `most`, only that many groups are kept: those with the most memories.
    """
    largest = f"QUALIFY row_number() OVER (ORDER BY sum(total) DESC, key DESC) <= {most}" if most else ""
    (tables, values), (group, more) = memories_in(scope), _grouping(tag, period)
    ranks = range(len(FLAGGED))
    by_rank = ", ".join(f"count(*) FILTER (rank = {rank}) AS r{rank}" for rank in ranks)
    query = f"""{tables}, of_users AS (
            SELECT {group} AS key, run, count(*) AS total, count_if(is_flagged) AS flagged,
                   count_if(is_unchecked) AS unchecked, {by_rank}
            FROM memories GROUP BY ALL
        )
        SELECT key::VARCHAR, count(*), sum(total), sum(flagged), sum(unchecked),
               [{", ".join(f"sum(r{rank})" for rank in ranks)}],
               sum(total * total), sum(flagged * flagged), sum(total * flagged)
        FROM of_users GROUP BY key {largest} ORDER BY key NULLS LAST
    """
    return list(map(Sums._make, tuples(database, query, *values, *more)))


def kinds(
    database: Database, scope: Scope, *, tag: str | None = None, period: Period | None = None
) -> dict[str | None, dict[Kind, int]]:
    """For each group of `sums`, how many memories and searches have each kind of finding, the commonest first."""
    (tables, values), (group, more) = memories_in(scope), _grouping(tag, period)
    query = f"""{tables}
        SELECT key::VARCHAR, kind, count(*) AS count
        FROM (SELECT DISTINCT {group} AS key, kind, run, version, question FROM faults)
        GROUP BY ALL ORDER BY count DESC, kind
    """
    counts: dict[str | None, dict[Kind, int]] = defaultdict(dict)
    for key, kind, count in tuples(database, query, *values, *more):
        counts[key][kind] = count
    return counts


def _grouping(tag: str | None, period: Period | None) -> tuple[str, list[object]]:
    if tag:
        return "tags ->> $9", [pointer(tag)]
    return ("date_trunc($9, said_on)::DATE", [period]) if period else ("NULL::VARCHAR", [])


def span(database: Database, scope: Scope) -> tuple[date, date] | None:
    """The first and the last day on which a live memory was stored. None if no memory has a date."""
    tables, values = memories_in(scope)
    [(first, last)] = tuples(database, f"{tables} SELECT min(said_on), max(said_on) FROM live", *values)
    return (first, last) if first else None


def projects(database: Database) -> dict[str, int]:
    """How many users each project has. The project with the newest run comes first."""
    query = """
        SELECT u.project, count(*) FROM users u JOIN runs r ON r.id = u.run
        GROUP BY u.project ORDER BY max(created_at) DESC
    """
    return dict(tuples(database, query))


def members(database: Database, scope: Scope) -> list[Row]:
    """The name, run, steps and audited_steps of each user."""
    tables, values = memories_in(scope)
    return select(database, f"{tables} SELECT * EXCLUDE (conversation) FROM members ORDER BY name", *values)


def tags(database: Database, project: str) -> dict[str, int]:
    """The names of the tags on a project's memories, each with its number of values, the fewest first."""
    query = """
        SELECT key, count(DISTINCT value) AS count
        FROM (SELECT DISTINCT tags FROM versions SEMI JOIN (FROM users WHERE project = ?) USING (run)), json_each(tags)
        GROUP BY key ORDER BY count, key
    """
    return dict(tuples(database, query, project))
