"""Live spaces: each is a run that grows a step at a time, and a row with its session and number of erasures."""

import uuid
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from memcore.model.answers import Answer
from memcore.model.conversation import Conversation, Message, Question, Transcript
from memcore.model.errors import DatabaseError
from memcore.model.record import Record
from memcore.model.run import SPACE, Settings, Step
from memcore.model.units import Ending, Fact
from memcore.store import names, writing
from memcore.store.database import Database
from memcore.store.rows import IN_LIST, as_list, insert, select


class Position(Record):
    name: str
    run: str
    steps: int = 0
    erasures: int = 0
    """A rise in this count tells other processes that their cached steps are out of date."""
    session: int = 0
    in_session: bool = False


@dataclass(frozen=True)
class Redaction:
    """The replacements and deletions that erase one person from a space."""

    script: Mapping[int, Message | Question]
    answers: Mapping[int, Answer]
    versions: Collection[str]
    blank: Fact
    labels: Collection[str]
    """The ids of the labels to delete. Labels on items whose text changes are deleted too."""
    bookmarks: Collection[str]
    clears_name: bool
    """Whether the run's own name has the person's in it."""


def find(database: Database, name: str) -> Position | None:
    query = "SELECT s.*, steps FROM spaces s JOIN runs r ON r.id = s.run WHERE name = ?"
    return next((Position(**row) for row in select(database, query, name)), None)


def create(database: Database, name: str, settings: Settings) -> Position:
    """The run's id is random, so that two people's spaces with the same name can be imported side by side."""
    position = Position(name=name, run=uuid.uuid4().hex[:12])
    empty = Transcript(conversation=Conversation(id=name, messages=()), format=SPACE)
    with database.transaction() as connection:
        writing.create_runs(connection, [writing.NewRun(position.run, position.run, empty, settings)])
        insert(connection, "spaces", [position.model_dump(exclude={"steps"})])
    return position


def extend(
    database: Database, position: Position, script: Mapping[int, Message | Question], steps: Sequence[Step]
) -> None:
    """Appends steps to a space. `position` is the space's state after them."""
    with database.transaction() as connection:
        query = "UPDATE spaces SET session = ?, in_session = ? WHERE run = ?"
        if connection.execute(query, [position.session, position.in_session, position.run]).fetchall() == [(0,)]:
            raise DatabaseError(f'The space "{position.name}" was erased just now, so nothing was stored.')
        writing.insert_scripts(connection, {position.run: script})
        writing.insert_steps(connection, {position.run: steps})


def redact(database: Database, run: str, redaction: Redaction, forks: Sequence[str]) -> None:
    """Applies the redaction, and deletes the forks and the run's derived data. Call it inside `Database.erasing`."""
    with database.transaction() as connection:
        writing.delete_runs(database, forks)
        connection.execute("CREATE TEMPORARY TABLE old_items AS FROM items WHERE run = ?", [run])
        _overwrite(connection, run, redaction)
        _carry_labels(connection, run, redaction)
        connection.execute(f"DELETE FROM bookmarks WHERE run = ? AND id {IN_LIST}", [run, as_list(redaction.bookmarks)])
        for table in (*writing.DERIVED_TABLES, "calls"):
            connection.execute(f"DELETE FROM {table} WHERE run = ?", [run])
        # A question and its expected answer can tell of a person without naming them, so none stays.
        connection.execute("DELETE FROM kept_questions WHERE root = ?", [run])
        if redaction.clears_name:
            names.rename(database, run, None)
        connection.execute("UPDATE spaces SET erasures = erasures + 1 WHERE run = ?", [run])


def _overwrite(connection: DuckDBPyConnection, run: str, redaction: Redaction) -> None:
    steps, versions = as_list(map(str, redaction.script)), as_list(redaction.versions)
    for table in ("messages", "questions"):
        connection.execute(f"DELETE FROM {table} WHERE conversation = ? AND step::VARCHAR {IN_LIST}", [run, steps])
    writing.insert_scripts(connection, {run: redaction.script})
    for step, answer in redaction.answers.items():
        connection.execute(
            "UPDATE retrievals SET body = ? WHERE run = ? AND step = ?", [answer.model_dump_json(), run, step]
        )
    connection.execute(
        "UPDATE versions SET fact = ?, text = ?, said_on = NULL, tags = NULL, tokens = 0, "
        f"embedding = repeat('\\x00'::BLOB, octet_length(embedding)) WHERE run = ? AND id {IN_LIST}",
        [redaction.blank.model_dump_json(), redaction.blank.text, run, versions],
    )
    connection.execute(
        f"UPDATE endings SET never_true = true, valid_until = NULL WHERE run = ? AND version {IN_LIST}", [run, versions]
    )


def _carry_labels(connection: DuckDBPyConnection, run: str, redaction: Redaction) -> None:
    """Moves labels to their items' new keys. A key hashes all the earlier dialogue, which the redaction changed."""
    connection.execute(
        """
        CREATE TEMPORARY TABLE moved AS
        SELECT old.key AS old, any_value(if((old.text, old.before) = (new.text, new.before), new.key, NULL)) AS new
        FROM old_items old JOIN items new USING (run, kind, ref) WHERE run = ? GROUP BY old.key
        """,
        [run],
    )
    connection.execute(f"DELETE FROM labels WHERE id {IN_LIST}", [as_list(redaction.labels)])
    for table in ("labels", "queued"):
        connection.execute(f"DELETE FROM {table} WHERE item IN (SELECT old FROM moved WHERE new IS NULL)")
        connection.execute(f"UPDATE {table} SET item = new FROM moved WHERE item = old")
    connection.execute("UPDATE queues SET name = 'A queue' WHERE run = ?", [run])  # it may name a person


def endings_since(database: Database, run: str, first: int) -> list[Ending]:
    query = "SELECT * EXCLUDE (run) FROM endings WHERE run = ? AND step >= ?"
    return [Ending(**row) for row in select(database, query, run, first)]
