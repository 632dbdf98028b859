"""One reviewer, however their name was typed. A label keeps the spelling that it was given with."""

import json

from memcore.model.labels import folded
from memcore.store.database import Database
from memcore.store.rows import tuples

CURRENT_LABELS = """(
    SELECT labels.* REPLACE (s.usual AS author)
    FROM labels JOIN (SELECT unnest(?::JSON::STRUCT(given VARCHAR, usual VARCHAR)[], recursive := true)) s
        ON s.given = labels.author
    QUALIFY row_number() OVER (PARTITION BY item, s.usual, decision ORDER BY created_at DESC, id DESC) = 1
        AND verdict <> 'withdrawn'
)"""
"""Like the view `current_labels`, with one name for each reviewer. Its parameter is `spellings(database)`.

DuckDB has no Unicode case folding, so the view can only come close.
"""


def spellings(database: Database) -> str:
    return json.dumps([{"given": given, "usual": usual} for given, usual in _usual_names(database).items()])


def usual_name(database: Database, name: str) -> str:
    """The name as it is shown: the way that this reviewer's first label spelled it."""
    known = (usual for usual in _usual_names(database).values() if folded(usual) == folded(name))
    return next(known, name)


def _usual_names(database: Database) -> dict[str, str]:
    query = "SELECT author FROM labels GROUP BY author ORDER BY min(created_at), author"
    first: dict[str, str] = {}
    return {
        author: first.setdefault(folded(author), " ".join(author.split()) or author)
        for (author,) in tuples(database, query)
    }
