"""Samples of a project's live memories, and what the local judge said of them."""

import json
from collections import defaultdict
from collections.abc import Collection
from typing import Literal, NamedTuple

from memcore.model.findings import FLAG_AT, LOCAL_JUDGE, Finding, Judgement
from memcore.model.labels import Order, Sampling
from memcore.model.projects import FLAGGED, Scope
from memcore.store.database import Database
from memcore.store.health import IS_FLAGGED, memories_in
from memcore.store.rows import IN_LIST, as_list, select, tuples

Stratum = Literal["flagged", "passed", "unchecked"]
Version = tuple[str, str]
"""A run, and the id of a version in it."""

OF_LOCAL_CHECKS = f"source = 'check' AND judge = '{LOCAL_JUDGE}'"
_WANTED = "wanted AS (SELECT pair[1] AS run, pair[2] AS version FROM unnest($9::JSON::VARCHAR[][]) AS t(pair))"
_RISKS = f"""
    SELECT run, version, coalesce(max(risk) FILTER (is_finding), max(risk)) AS risk
    FROM (
        SELECT run, version, risk, true AS is_finding FROM carried WHERE rank < {len(FLAGGED)}
        UNION ALL
        SELECT run, item, coalesce(risk, 0), false FROM judgements SEMI JOIN members USING (run)
        WHERE {OF_LOCAL_CHECKS} AND measure = 'support' AND verdict <> 'unchecked'
    ) GROUP BY run, version
"""
_ORDERS: dict[Order, str] = {"risk": "coalesce(risk, 0) DESC", "uncertainty": f"coalesce(abs(risk - {FLAG_AT}), 0)"}


class Judged(NamedTuple):
    stratum: Stratum
    is_in_scope: bool


def count(database: Database, scope: Scope) -> int:
    tables, values = memories_in(scope)
    return int(tuples(database, f"{tables} SELECT count(*) FROM memories", *values)[0][0])


def draw(database: Database, scope: Scope, sampling: Sampling) -> list[Version]:
    """Chance comes from a hash of the seed, so that a seed always gives the same draw. It also breaks ties."""
    tables, values = memories_in(scope)
    source, order = "memories", "md5_number(concat_ws(' ', $9, name, version))"
    if sampling.order != "random":
        source, order = f"memories LEFT JOIN ({_RISKS}) USING (run, version)", f"{_ORDERS[sampling.order]}, {order}"
    query = f"{tables} SELECT run, version FROM {source} ORDER BY {order} LIMIT $10"
    return tuples(database, query, *values, sampling.seed, sampling.size)


def judged(database: Database, scope: Scope, versions: Collection[Version]) -> dict[Version, Judged]:
    """What the judge says of these versions of the users' memories, whether or not they are still live."""
    tables, values = memories_in(scope)
    query = f"""{tables}, {_WANTED}
        SELECT run, version,
               CASE WHEN {IS_FLAGGED} THEN 'flagged'
                    WHEN v.step > audited_steps OR unread.run NOT NULL THEN 'unchecked' ELSE 'passed' END,
               in_scope.run NOT NULL
        FROM wanted JOIN members USING (run)
        JOIN (SELECT run, id AS version, step FROM versions) v USING (run, version)
        LEFT JOIN worst USING (run, version) LEFT JOIN unread USING (run, version)
        LEFT JOIN (SELECT run, version FROM memories SEMI JOIN wanted USING (run, version)) in_scope
        USING (run, version)
    """
    rows = tuples(database, query, *values, json.dumps(list(versions)))
    return {(run, version): Judged(*rest) for run, version, *rest in rows}


def findings(database: Database, runs: Collection[str]) -> dict[str, list[Finding]]:
    """The local checks' findings, by run."""
    found = defaultdict(list)
    query = f"SELECT * EXCLUDE (id) FROM findings WHERE run {IN_LIST} AND {OF_LOCAL_CHECKS} ORDER BY step, rowid"
    for row in select(database, query, as_list(runs)):
        run = row.pop("run")
        found[run].append(Finding(**row))
    return found


def judgements(database: Database, refs: Collection[tuple[str, str]]) -> dict[str, list[Judgement]]:
    """The local checks' judgements, by run. Each of `refs` is a run, and the id of a version or a question in it."""
    found = defaultdict(list)
    query = f"FROM judgements WHERE run {IN_LIST} AND run || ' ' || item {IN_LIST} AND {OF_LOCAL_CHECKS}"
    for row in select(database, query, as_list({run for run, _ in refs}), as_list(map(" ".join, refs))):
        run = row.pop("run")
        found[run].append(Judgement(**row))
    return found
