"""Other systems' runs: stored whole from a file, or a piece at a time as they happen."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from memcore.model.conversation import Conversation, Message, Question, Transcript
from memcore.model.record import digest
from memcore.model.run import Origin, Settings, Step
from memcore.store import writing
from memcore.store.database import Database
from memcore.store.rows import IN_LIST, as_list, insert, tuples

LIVE_OF_SYSTEM = "(origin -> 'live')::BOOLEAN AND (origin ->> 'system') = ?"


def add(database: Database, run: str, transcript: Transcript, origin: Origin, steps: Sequence[Step]) -> None:
    with database.transaction() as connection:
        if writing.create_run(connection, run, transcript.key(), transcript, Settings()):
            writing.insert_steps(connection, run, steps)
            connection.execute("UPDATE runs SET origin = ? WHERE id = ?", [origin.model_dump_json(), run])


def live_id(system: str, name: str) -> str:
    """The id of a live run. It is also the key of the run's conversation, which has no content yet to hash."""
    return digest("live", system, name)


def extend(
    database: Database, name: str, origin: Origin, script: Mapping[int, Message | Question], steps: Sequence[Step]
) -> None:
    run = live_id(origin.system, name)
    empty = Transcript(conversation=Conversation(id=name, messages=()), format=origin.format)
    with database.transaction() as connection:
        writing.create_run(connection, run, run, empty, Settings())
        writing.insert_script(connection, run, script)
        writing.insert_steps(connection, run, steps)
        connection.execute("UPDATE runs SET origin = ? WHERE id = ?", [origin.model_dump_json(), run])


def claim_events(database: Database, events: Iterable[tuple[str, str]]) -> None:
    """Records (run, event key) pairs as received."""
    with database.transaction() as connection:
        insert(connection, "received", ({"run": run, "event": event} for run, event in events))


def received(database: Database, events: Collection[str]) -> dict[str, set[str]]:
    """Maps each of these event keys that was already received to the runs that hold it."""
    query = f"SELECT event, list(run) FROM received WHERE event {IN_LIST} GROUP BY event"
    return {event: set(runs) for event, runs in tuples(database, query, as_list(events))}


def users(database: Database, system: str) -> list[str]:
    """The names of a system's live runs."""
    query = f"SELECT c.id FROM runs r JOIN conversations c ON c.key = r.conversation WHERE {LIVE_OF_SYSTEM}"
    return [name for (name,) in tuples(database, query, system)]


def holders(database: Database, system: str, field: str, value: str) -> dict[str, bool]:
    """The names of the live runs that have had a memory with this "id" or "text", and whether each still does."""
    query = f"""
        SELECT c.id, bool_or(e.version IS NULL)
        FROM runs r JOIN conversations c ON c.key = r.conversation JOIN versions v ON v.run = r.id
        LEFT JOIN endings e ON e.run = v.run AND e.version = v.id
        WHERE {LIVE_OF_SYSTEM} AND (fact ->> ?) = ? GROUP BY c.id
    """
    return dict(tuples(database, query, system, "foreign_id" if field == "id" else field, value))


def texts(database: Database, run: str) -> set[str]:
    """Returns the texts of a live run's messages, searches and memories."""
    query = """
        SELECT text FROM messages WHERE conversation = $1
        UNION SELECT text FROM questions WHERE conversation = $1
        UNION SELECT fact ->> 'text' FROM versions WHERE run = $1
    """
    return {text.strip() for (text,) in tuples(database, query, run)}
