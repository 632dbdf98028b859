"""Groups a project's findings by the wording of their memories, and counts the users behind each group."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from memcore.model.findings import LOCAL_JUDGE
from memcore.model.kinds import Kind
from memcore.model.overview import ROWS_PER_PAGE, Page, Pattern
from memcore.model.projects import Scope
from memcore.store.database import Database
from memcore.store.health import memories_in
from memcore.store.rows import tuples

_ANONYMOUS = "replace(replace(' ' || lower(text), ' ' || lower(name) || ' ', ' user '), ' the user', ' user')"
WORDING = rf"md5(kind || regexp_replace(rtrim({_ANONYMOUS}, '.! '), '\d+', '0', 'g'))[:12]"
"""For a row of `faults`, a key to its kind and its text, whatever the case, the numbers and the user's name."""
MOST_WORDINGS = 5_000
"""For each kind, only this many of the commonest wordings are compared by meaning."""


class Wording(NamedTuple):
    key: str
    kind: Kind
    embedder: str
    vector: bytes


class Wordings:
    """The findings in a scope, each with its wording. They are worked out once, for both queries."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def embedded(self) -> list[Wording]:
        """The wordings whose meaning was stored by an audit, the commonest first."""
        query = f"""
            SELECT wording, kind, arg_min(embedder, (run, finding)), arg_min(vector, (run, finding))
            FROM worded JOIN meanings USING (run, finding) WHERE judge = '{LOCAL_JUDGE}' GROUP BY wording, kind
            QUALIFY row_number() OVER (PARTITION BY kind ORDER BY count(*) DESC, wording) <= {MOST_WORDINGS}
            ORDER BY count(*) DESC, wording
        """
        return list(map(Wording._make, tuples(self._database, query)))

    def patterns(self, leaders: Mapping[str, str], page: int) -> Page[Pattern]:
        """The groups that span users, the widest first. `leaders` maps a wording to the one whose group it joins."""
        query = f"""
            WITH led AS (
                SELECT worded.*, coalesce(leader, wording) AS key FROM worded LEFT JOIN (
                    SELECT unnest($1::JSON::VARCHAR[]) AS wording, unnest($2::JSON::VARCHAR[]) AS leader
                ) USING (wording)
            ), shown AS (
                SELECT key, kind, rank, count(DISTINCT run) AS users, count(*) OVER () AS total
                FROM led GROUP BY key, kind, rank HAVING users > 1
                ORDER BY users DESC, rank, key LIMIT {ROWS_PER_PAGE} OFFSET {(page - 1) * ROWS_PER_PAGE}
            ), examples AS (
                SELECT key, wording, min(text) AS text, count(DISTINCT (run, version)) AS count
                FROM led SEMI JOIN shown USING (key) GROUP BY key, wording
            )
            SELECT key, kind, users, sum(count), count(*), list(text ORDER BY count DESC, wording)[:3], total
            FROM shown JOIN examples USING (key) GROUP BY key, kind, rank, users, total ORDER BY users DESC, rank, key
        """
        rows = tuples(self._database, query, json.dumps(list(leaders)), json.dumps(list(leaders.values())))
        if not rows and page > 1:
            return self.patterns(leaders, 1)
        return Page([Pattern._make(row[:-1]) for row in rows], rows[0][-1] if rows else 0)


@contextmanager
def wordings_in(database: Database, scope: Scope) -> Iterator[Wordings]:
    tables, values = memories_in(scope)
    query = f"""
        CREATE OR REPLACE TEMPORARY TABLE worded AS {tables}
        SELECT run, version, finding, kind, rank, text, {WORDING} AS wording FROM faults WHERE question IS NULL
    """
    with database.lease() as connection:  # the table goes when the lease ends
        connection.execute(query, values)
        yield Wordings(database)
