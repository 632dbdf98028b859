"""Counts, user by user, what a comparison of two groups of memories needs."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from memcore.model.findings import LOCAL_JUDGE, Judgement
from memcore.model.kinds import Kind
from memcore.model.projects import FLAGGED, Scope
from memcore.store.database import Database
from memcore.store.health import memories_in, pointer
from memcore.store.rows import IN_LIST, as_list, select, tuples

COUNTS = ("memories", "flagged", "unchecked", "sound", *FLAGGED)
"""A sound memory was read by the judge and has no finding, not even a note."""


class UserCounts(NamedTuple):
    name: str
    run: str
    is_audited: bool
    judge_version: str | None
    counts: list[int]
    """In the order of COUNTS."""


def of_users(database: Database, scope: Scope) -> list[UserCounts]:
    tables, values = memories_in(scope)
    conditions = ["version NOT NULL", "is_flagged", "is_unchecked", "rank IS NULL AND NOT is_unchecked"]
    conditions += [f"rank = {rank}" for rank in range(len(FLAGGED))]
    query = f"""{tables}, counted AS (
            SELECT run, [{", ".join(f"count(*) FILTER ({each})" for each in conditions)}] AS counts
            FROM memories GROUP BY run
        )
        SELECT name, m.run, audited_steps >= m.steps, a.version, coalesce(counts, {[0] * len(COUNTS)})
        FROM members m LEFT JOIN counted USING (run) LEFT JOIN audits a ON a.run = m.run AND judge = '{LOCAL_JUDGE}'
        WHERE $3 IS NULL OR counts NOT NULL
    """
    return list(map(UserCounts._make, tuples(database, query, *values)))


def kinds(database: Database, scope: Scope) -> list[tuple[str, Kind, int, int]]:
    """A user, a kind of finding, and how many of the user's live memories and of their searches have it."""
    tables, values = memories_in(scope)
    query = f"{tables} SELECT name, kind, count(DISTINCT version), count(DISTINCT question) FROM faults GROUP BY ALL"
    return tuples(database, query, *values)


def omissions(database: Database, scope: Scope) -> dict[str, int]:
    """How many of each user's statements no memory holds. A statement has the tags of its message."""
    tables, values = memories_in(scope)
    query = f"""{tables}
        SELECT name, count(*) FROM found f JOIN members USING (run)
        JOIN messages said ON said.conversation = members.conversation AND said.id = f.evidence[1].message
        WHERE kind = 'omitted' AND ($3 IS NULL OR (said.tags ->> $3) IS NOT DISTINCT FROM $4) GROUP BY name
    """
    return dict(tuples(database, query, *values))


def gold_tallies(database: Database, runs: Iterable[str]) -> Counter[Judgement]:
    """The local judge's verdicts against gold, summed over the runs."""
    query = f"""
        SELECT * EXCLUDE (run, item, step, risk), count(*) AS count FROM judgements
        WHERE run {IN_LIST} AND source = 'gold' AND judge = '{LOCAL_JUDGE}' GROUP BY ALL
    """
    tallies = Counter[Judgement]()
    for row in select(database, query, as_list(runs)):
        count = row.pop("count")
        tallies[Judgement(**row, item="", step=0)] = count
    return tallies


def values_of(database: Database, scope: Scope, tag: str) -> list[str]:
    tables, values = memories_in(scope)
    query = f"""{tables}
        SELECT tags ->> $9 AS value FROM live WHERE value NOT NULL GROUP BY value ORDER BY min(said_on), value
    """
    return [value for (value,) in tuples(database, query, *values, pointer(tag))]
