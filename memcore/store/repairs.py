"""The memories that people have labelled, and those that the judge proposes to delete."""

import json
from collections.abc import Collection, Iterable
from typing import NamedTuple

from memcore.model.kinds import Kind
from memcore.model.projects import Scope
from memcore.model.repairs import Stored
from memcore.model.units import Span
from memcore.store.database import Database
from memcore.store.health import IS_FLAGGED, memories_in, pointer
from memcore.store.rows import IN_LIST, as_list, tuples

Place = tuple[str, str]
"""A run's id, and the id of a version, finding or message in it."""
NO_LATER_LOG = 2**31 - 1


class Proposal(NamedTuple):
    """A live memory, and the worst finding that speaks for deleting it."""

    memory: Stored
    kind: Kind
    reason: str
    finding: str


def _places(name: str, parameter: int) -> str:
    """A table of the places that are given as JSON in a parameter."""
    return f"(SELECT p[1] AS run, p[2] AS {name} FROM (SELECT unnest(${parameter}::JSON::VARCHAR[][]) AS p))"


def has_labels(database: Database) -> bool:
    return bool(tuples(database, "SELECT 1 FROM labels WHERE kind IN ('unit', 'update') LIMIT 1"))


class LabelledRun(NamedTuple):
    user: str
    newest: str
    """That user's newest run."""


def labelled_runs(database: Database, scope: Scope) -> dict[str, LabelledRun]:
    """The runs that have a labelled text, users' older runs included, oldest first."""
    query = """
        SELECT r.id, u.name, u.run FROM runs r JOIN conversations c ON c.key = r.conversation
        JOIN users u ON u.project = r.project AND u.name = c.id
        WHERE r.project = $1 AND ($2 IS NULL OR u.name = $2) AND r.fork IS NULL
          AND r.id IN (SELECT run FROM versions WHERE text IN (SELECT text FROM labels))
        ORDER BY r.created_at, r.id
    """
    return {run: LabelledRun(*about) for run, *about in tuples(database, query, scope.project, scope.user)}


def versions_at(database: Database, places: Iterable[Place]) -> list[Stored]:
    return _stored(database, f"(v.run, v.id) IN (FROM {_places('id', 1)})", json.dumps(list(places)))


def versions_of(database: Database, runs: Collection[str]) -> list[Stored]:
    return _stored(database, f"v.run {IN_LIST}", as_list(runs))


def _stored(database: Database, condition: str, value: str) -> list[Stored]:
    query = f"""
        WITH logs AS (SELECT run, list(DISTINCT step) AS starts FROM logged GROUP BY run)
        SELECT c.id, v.run, v.id, foreign_id, text, v.step, len(parents) > 1, e.step,
               if(starts NOT NULL, list_min([s FOR s IN starts IF s > v.step] || [{NO_LATER_LOG}]), NULL)
        FROM versions v JOIN runs r ON r.id = v.run JOIN conversations c ON c.key = r.conversation
        LEFT JOIN endings e ON e.run = v.run AND e.version = v.id LEFT JOIN logs ON logs.run = v.run
        WHERE {condition} ORDER BY v.run, v.step, v.position
    """
    return list(map(Stored._make, tuples(database, query, value)))


def tagged_and_dated(database: Database, scope: Scope, places: Iterable[Place]) -> set[Place]:
    """Which of these versions, live or not, have the scope's tag and dates."""
    query = f"""
        SELECT run, id FROM versions SEMI JOIN {_places("id", 1)} USING (run, id)
        WHERE ($2 IS NULL OR (tags ->> $2) IS NOT DISTINCT FROM $3)
          AND ($4 IS NULL OR said_on >= $4) AND ($5 IS NULL OR said_on <= $5)
    """
    tag = pointer(scope.tag) if scope.tag else None
    return set(tuples(database, query, json.dumps(list(places)), tag, scope.value, scope.since, scope.until))


_PROPOSALS = f"""
    , doomed AS (FROM {_places("version", 9)}), flagged AS MATERIALIZED (
        SELECT name, run, finding, f.kind, rank, f.risk, f.version, text, reason, related[1] AS other
        FROM faults f JOIN (SELECT run, id AS finding, reason, related FROM found) USING (run, finding)
        WHERE {IS_FLAGGED} AND f.version NOT NULL
    ), aimed AS (
        SELECT name, run, finding, kind, rank, risk, version, reason FROM flagged WHERE kind <> 'conflict'
        UNION ALL  -- of two memories in conflict the older goes, unless the newer is to go anyway
        SELECT name, f.run, finding, kind, f.rank, risk, other, 'A later memory says otherwise: “' || text || '”'
        FROM flagged f JOIN worst w USING (run, version) ANTI JOIN doomed USING (run, version)
        WHERE kind = 'conflict' AND w.rank = f.rank AND NOT list_contains(w.kinds, 'stale')
    ), proposals AS (
        SELECT * FROM aimed ANTI JOIN endings USING (run, version)
        QUALIFY row_number() OVER (PARTITION BY run, version ORDER BY rank, risk DESC, finding) = 1
    )
"""


def proposals(
    database: Database,
    scope: Scope,
    doomed: Iterable[Place],
    places: Iterable[Place],
    *,
    among: bool,
    start: int = 0,
    most: int | None = None,
) -> tuple[list[Proposal], int]:
    """Some of the proposals, worst first, and the number of them all. They are those `among` the places, or the rest.

    `doomed` are the memories that have a confirmed repair.
    """
    tables, values = memories_in(scope)
    query = f"""{tables} {_PROPOSALS}, chosen AS MATERIALIZED (
            FROM proposals {"SEMI" if among else "ANTI"} JOIN {_places("version", 10)} USING (run, version)
        ), shown AS (FROM chosen ORDER BY rank, risk DESC, name, version LIMIT $11 OFFSET $12)
        SELECT (SELECT count(*) FROM chosen), kind, reason, finding,
               name, s.run, version, foreign_id, text, v.step, len(parents) > 1
        FROM (SELECT 1) LEFT JOIN (shown s JOIN versions v ON v.run = s.run AND v.id = s.version) ON true
        ORDER BY rank, risk DESC, name, version
    """
    rows = tuples(database, query, *values, json.dumps(list(doomed)), json.dumps(list(places)), most, start)
    return [Proposal(Stored(*row[4:]), *row[1:4]) for row in rows if row[1]], rows[0][0]


class Grounds(NamedTuple):
    """What a finding points at."""

    version: str
    words: list[tuple[int, int]]
    evidence: list[Span]


def grounds(database: Database, findings: Iterable[Place]) -> dict[Place, Grounds]:
    query = f"SELECT run, id, version, words, evidence FROM findings SEMI JOIN {_places('id', 1)} USING (run, id)"
    return {
        (run, id): Grounds(version, words, [Span(**span) for span in evidence])
        for run, id, version, words, evidence in tuples(database, query, json.dumps(list(findings)))
    }


def sources(database: Database, versions: Iterable[Place]) -> dict[Place, list[Span]]:
    query = f"SELECT run, id, fact -> 'sources' FROM versions SEMI JOIN {_places('id', 1)} USING (run, id)"
    rows = tuples(database, query, json.dumps(list(versions)))
    return {(run, id): [Span(**span) for span in json.loads(spans or "[]")] for run, id, spans in rows}


def messages(database: Database, places: Iterable[Place]) -> dict[Place, tuple[int, str, str]]:
    """The step, speaker and text of each."""
    query = f"""
        SELECT p.run, p.id, step, speaker, text FROM {_places("id", 1)} p JOIN runs r ON r.id = p.run
        JOIN messages m ON m.conversation = r.conversation AND m.id = p.id
    """
    return {(row[0], row[1]): row[2:] for row in tuples(database, query, json.dumps(list(places)))}
