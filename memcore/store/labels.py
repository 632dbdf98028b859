"""Items and their labels. Labels are only ever added."""

from collections.abc import Collection, Sequence
from typing import get_args

from duckdb import DuckDBPyConnection

from memcore.model.errors import InputError
from memcore.model.labels import Item, ItemKind, Label
from memcore.store.database import Database
from memcore.store.reviewers import CURRENT_LABELS, spellings
from memcore.store.rows import IN_LIST, as_list, insert, select

OF_RUN = "item IN (SELECT key FROM items WHERE run = ?)"
ERASED = "(erased)"
"""Stands where an erased user's name was."""


def items(database: Database, run: str, kinds: Collection[str] = get_args(ItemKind)) -> list[Item]:
    return _items(database, run, f"kind {IN_LIST}", as_list(kinds))


def count_items(database: Database, run: str, kinds: Collection[str]) -> int:
    query = f"SELECT count(*) AS count FROM items WHERE run = ? AND kind {IN_LIST}"
    return int(select(database, query, run, as_list(kinds))[0]["count"])


def items_at(database: Database, run: str, addresses: Collection[str]) -> dict[str, Item]:
    return {item.address: item for item in _items(database, run, f"kind || ':' || ref {IN_LIST}", as_list(addresses))}


def labelled_items(database: Database, run: str) -> list[Item]:
    if not select(database, "SELECT 1 FROM labels LIMIT 1"):  # avoids hashing the run's items when there are no labels
        return []
    return _items(database, run, "key IN (SELECT item FROM labels)")


def items_in(database: Database, runs: Collection[str], keys: Collection[str] | None = None) -> list[tuple[str, Item]]:
    """Each run with its items that have these keys or, by default, that have ever had a label."""
    if keys is None:
        return _items_in(database, runs, "key IN (SELECT item FROM labels)")
    return _items_in(database, runs, f"key {IN_LIST}", as_list(keys))


def items_of_versions(database: Database, versions: Collection[tuple[str, str]]) -> dict[tuple[str, str], Item]:
    """The item for each (run, version): the memory itself or, if a merge made it, that update."""
    condition = f"kind IN ('unit', 'update') AND run || ' ' || ref {IN_LIST}"
    found = _items_in(database, {run for run, _ in versions}, condition, as_list(map(" ".join, versions)))
    return {(run, item.ref): item for run, item in sorted(found, key=lambda each: each[1].kind == "unit")}


def _items_in(database: Database, runs: Collection[str], condition: str, *values: object) -> list[tuple[str, Item]]:
    if not runs:
        return []
    # DuckDB does not push a list of runs down into the view, and would hash every run in the database. So the view's
    # own query is run on tables of the same names that hold only these runs.
    [view] = select(database, "SELECT sql FROM duckdb_views() WHERE view_name = 'items'")
    narrowed = ", ".join(
        f"{table} AS NOT MATERIALIZED (FROM main.{table} WHERE {column} IN (FROM wanted))"
        for table, column in (("runs", "id"), ("versions", "run"), ("events", "run"), ("retrievals", "run"))
    )
    query = f"""
        WITH wanted AS (SELECT unnest(?::JSON::VARCHAR[])), {narrowed}
        FROM ({view["sql"].partition(" AS ")[2].strip().removesuffix(";")})
        WHERE {condition} ORDER BY run, step, kind, ref
    """
    return [(row.pop("run"), Item(**row)) for row in select(database, query, as_list(runs), *values)]


def labelled_users(database: Database, project: str) -> dict[str, str]:
    """The users who may have labels, by their newest run: those labelled in any run, or through a queue."""
    query = """
        SELECT run, name FROM users WHERE project = ? AND name IN (
            SELECT conversation FROM labels
            UNION
            SELECT c.id FROM queued q JOIN runs r ON r.id = q.run JOIN conversations c ON c.key = r.conversation
            WHERE item IN (SELECT item FROM labels)
        )
    """
    return {row["run"]: row["name"] for row in select(database, query, project)}


def current(database: Database, keys: Collection[str]) -> list[Label]:
    """Returns each reviewer's latest label on each of these items, oldest first, under their usual name."""
    with database.lease():
        return _labels(database, CURRENT_LABELS, f"item {IN_LIST}", spellings(database), as_list(keys))


def history(database: Database, run: str | None = None) -> list[Label]:
    """Returns every label ever given, oldest first. A run's include those given on the same items in other runs."""
    return _labels(database, "labels", OF_RUN, run) if run else _labels(database, "labels", "true")


def history_of(database: Database, keys: Collection[str]) -> list[Label]:
    """Returns every label ever given on these items, oldest first."""
    return _labels(database, "labels", f"item {IN_LIST}", as_list(keys))


def history_in_project(database: Database, project: str) -> list[Label]:
    """Returns every label given in one of the project's runs, or carried over to a user's newest, oldest first."""
    keys = as_list(item.key for _, item in items_in(database, labelled_users(database, project)))
    condition = f"item {IN_LIST} OR run IN (SELECT id FROM runs WHERE project = ?)"
    return _labels(database, "labels", condition, keys, project)


def count(database: Database, runs: Collection[str]) -> int:
    with database.lease():
        return len(current(database, _labelled_texts(database, runs)))


def count_left_behind(database: Database, run: str, conversation: str) -> int:
    """How many of a conversation's labels are on items that this run does not have."""
    query = f"SELECT count(*) AS n FROM current_labels WHERE conversation = ? AND NOT {OF_RUN}"
    return int(select(database, query, conversation, run)[0]["n"])


def tags(database: Database) -> list[str]:
    """Lists the tags in use, the commonest first."""
    query = "SELECT tag FROM (SELECT unnest(tags) AS tag FROM current_labels) GROUP BY tag ORDER BY count(*) DESC, tag"
    return [row["tag"] for row in select(database, query)]


def add(database: Database, labels: Sequence[Label]) -> int:
    """Stores the new labels, all or none, and returns their number. They are on the disk when this returns."""
    with database.transaction() as connection:
        ids = as_list(label.id for label in labels)
        known = {label.id: label for label in _labels(database, "labels", f"id {IN_LIST}", ids)}
        new = []
        for label in labels:
            if label.id not in known:
                new.append(known.setdefault(label.id, label))
            elif (known[label.id].item, known[label.id].opinion()) != (label.item, label.opinion()):
                raise InputError(
                    f'The label "{label.id}" is stored already, and says something else. '
                    "To add it as an edit, leave its id and its time empty."
                )
        rows = (label.model_dump() | {"created_at": label.created_at.replace(tzinfo=None)} for label in new)
        insert(connection, "labels", rows)
    return len(new)


def erase(database: Database, runs: Collection[str]) -> None:
    """Deletes the queued items of runs that are about to be deleted, and the labels that no other run shares."""
    ids = as_list(runs)
    with database.transaction() as connection:
        texts = _labelled_texts(database, runs)
        kept = items_in(database, _runs_with(database, texts.values()) - set(runs), texts) if texts else []
        gone = texts.keys() - {item.key for _, item in kept}
        connection.execute(f"DELETE FROM labels WHERE item {IN_LIST}", [as_list(gone)])
        for key, (run, ref) in {item.key: (run, item.ref) for run, item in kept}.items():
            _hand_over(connection, key, run, ref, ids)
        connection.execute(f"DELETE FROM queued WHERE run {IN_LIST}", [ids])
        # A project's queue goes with its last item, since its name and its filter may name the user.
        connection.execute("DELETE FROM queues WHERE id NOT IN (SELECT queue FROM queued)")


def _labelled_texts(database: Database, runs: Collection[str]) -> dict[str, str]:
    """The text of each labelled item of these runs by its key, even if a retry has since replaced the item."""
    if not select(database, "SELECT 1 FROM labels LIMIT 1"):
        return {}
    given = select(database, f"SELECT item, text FROM labels WHERE run {IN_LIST}", as_list(runs))
    return {row["item"]: row["text"] for row in given} | {item.key: item.text for _, item in items_in(database, runs)}


def _runs_with(database: Database, texts: Collection[str]) -> set[str]:
    """The runs that may have an item with one of these texts. Finding them is far quicker than hashing every item."""
    query = f"""
        SELECT DISTINCT run FROM (
            SELECT run, text FROM versions
            UNION ALL SELECT run, body ->> 'text' FROM retrievals
            UNION ALL SELECT r.id, text FROM runs r JOIN messages USING (conversation)
            UNION ALL SELECT r.id, coalesce(answer, '') FROM runs r JOIN gold_answers USING (conversation)
        ) WHERE text {IN_LIST}
    """
    return {row["run"] for row in select(database, query, as_list(texts))}


def _hand_over(connection: DuckDBPyConnection, key: str, run: str, ref: str, deleted: str) -> None:
    """A label that lives on in another user's run must not keep the name of the user that it was given for.

    Nor does it take the other's name, since it would then confirm a repair of a memory that nobody has looked at.
    """
    query = f"""
        UPDATE labels SET run = r.id, ref = ?, conversation = '{ERASED}'
        FROM runs r JOIN conversations c ON c.key = r.conversation
        WHERE r.id = ? AND item = ? AND labels.conversation <> c.id AND labels.run {IN_LIST}
    """
    connection.execute(query, [ref, run, key, deleted])


def _items(database: Database, run: str, condition: str, *values: object) -> list[Item]:
    query = f"SELECT * EXCLUDE (run) FROM items WHERE run = ? AND {condition} ORDER BY step, kind, ref"
    return [Item(**row) for row in select(database, query, run, *values)]


def _labels(database: Database, table: str, condition: str, *values: object) -> list[Label]:
    query = f"FROM {table} WHERE {condition} ORDER BY created_at, id"
    return [Label(**row) for row in select(database, query, *values)]
