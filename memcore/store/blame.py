"""The memories that a bad reply may have come from, live or not, and the searches that returned them."""

import json
import re
from collections.abc import Collection
from typing import NamedTuple

from memcore.model.answers import Answer
from memcore.model.history import ERASED, UNRECORDED
from memcore.store.database import Database
from memcore.store.rows import as_list, tuples


class Among(NamedTuple):
    """A project, one of its users, or one run."""

    project: str
    user: str | None = None
    run: str | None = None


class Size(NamedTuple):
    users: int
    texts: int
    """Identical memories count once."""
    with_vectors: int


class Holder(NamedTuple):
    run: str
    version: str
    text: str
    users: int
    """How many users have a memory with this very text."""


_MEMORIES = f"""
    WITH members AS MATERIALIZED (
        SELECT id AS run, (settings ->> 'embedder') = $4 AS same_embedder FROM runs
        WHERE if($3::VARCHAR IS NULL,
                 id IN (SELECT run FROM users WHERE project = $1 AND ($2::VARCHAR IS NULL OR name = $2)), id = $3)
    ), memories AS NOT MATERIALIZED (
        SELECT run, id, step, text, if(same_embedder, nullif(embedding, ''), NULL) AS vector
        FROM versions JOIN members USING (run) WHERE text NOT IN ('{ERASED}', '{UNRECORDED}')
    )
"""


def size(database: Database, among: Among, embedder: str) -> Size:
    query = f"""{_MEMORIES}
        SELECT (SELECT count(*) FROM members), count(*), count(*) FILTER (has_vector)
        FROM (SELECT bool_or(vector NOT NULL) AS has_vector FROM memories GROUP BY text)
    """
    return Size._make(tuples(database, query, *among, embedder)[0])


def texts(database: Database, among: Among, embedder: str, *, only_with_vectors: bool) -> dict[str, bytes | None]:
    """Each text, with its vector if `embedder` made one."""
    query = f"{_MEMORIES} SELECT text, min(vector) FROM memories WHERE vector NOT NULL OR NOT $5 GROUP BY 1 ORDER BY 1"
    return dict(tuples(database, query, *among, embedder, only_with_vectors))


def texts_with_words(
    database: Database, among: Among, embedder: str, stems: Collection[str], most: int
) -> dict[str, bytes | None]:
    """Like `texts`, but only those with the most words that begin with these stems. A rare word counts for more."""
    if not stems:
        return {}
    longest_first = sorted(stems, key=lambda stem: (-len(stem), stem))
    pattern = "|".join(r"\b" * stem[0].isascii() + re.escape(stem) for stem in longest_first)
    query = f"""{_MEMORIES}, every AS MATERIALIZED (
            SELECT text, min(vector) AS vector FROM memories GROUP BY text
        ), matches AS MATERIALIZED (
            SELECT text, unnest(list_distinct(regexp_extract_all(lower(text), $5))) AS stem FROM every
        ), rarities AS (
            SELECT stem, ln(1 + (SELECT count(*) FROM every) / count(*)) AS rarity FROM matches GROUP BY stem
        ), best AS (
            SELECT text FROM matches JOIN rarities USING (stem)
            GROUP BY text ORDER BY round(sum(rarity), 6) DESC, length(text), text LIMIT $6
        )
        SELECT text, vector FROM every SEMI JOIN best USING (text) ORDER BY text
    """
    return dict(tuples(database, query, *among, embedder, pattern, most))


def holders(database: Database, among: Among, wanted: Collection[str], most_each: int) -> list[Holder]:
    """The versions that have these texts. Of those with one text, the live come first, and then the flagged."""
    query = f"""{_MEMORIES}
        SELECT run, id, text, count(DISTINCT run) OVER (PARTITION BY text) FROM (
            SELECT *, row_number() OVER (PARTITION BY text ORDER BY has_ended, is_flagged DESC, step DESC, run) AS place
            FROM (
                SELECT run, id, text, step,
                       EXISTS (FROM endings e WHERE e.run = m.run AND e.version = m.id) AS has_ended,
                       EXISTS (FROM findings f WHERE f.run = m.run AND f.version = m.id) AS is_flagged
                FROM memories m WHERE text IN (SELECT unnest($5::JSON::VARCHAR[]))
            )
        ) QUALIFY place <= $6 ORDER BY place
    """
    return list(map(Holder._make, tuples(database, query, *among, "", as_list(wanted), most_each)))


def searches_naming(database: Database, run: str, versions: Collection[str]) -> list[tuple[int, Answer]]:
    """The searches that had one of these versions as a candidate, or a result that was no live memory, by step."""
    query = """
        SELECT step, body FROM retrievals
        WHERE run = ? AND (regexp_matches(body, ?) OR contains(body, '"unmatched":[{')) ORDER BY step
    """
    named = "|".join(re.escape(json.dumps(version)) for version in versions)
    return [(step, Answer.model_validate_json(body)) for step, body in tuples(database, query, run, named)]
