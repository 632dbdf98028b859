"""Other systems' runs: stored whole from a file, or a piece at a time as they happen."""

from collections.abc import Collection, Mapping, Sequence

from memcore.model.conversation import Conversation, Message, Question, Transcript
from memcore.model.record import digest
from memcore.model.run import Origin, Settings, Step
from memcore.store import writing
from memcore.store.database import Database
from memcore.store.rows import IN_LIST, as_list, insert, select


def add(database: Database, run: str, transcript: Transcript, origin: Origin, steps: Sequence[Step]) -> None:
    with database.transaction() as connection:
        if writing.create_run(connection, run, transcript.key(), transcript, Settings()):
            writing.insert_steps(connection, run, steps)
            connection.execute("UPDATE runs SET origin = ? WHERE id = ?", [origin.model_dump_json(), run])


def live_id(system: str, name: str) -> str:
    """It is the key of the run's conversation too, which has no content yet to be named by."""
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


def claim_events(database: Database, run: str, events: Collection[str]) -> None:
    with database.transaction() as connection:
        insert(connection, "received", ({"run": run, "event": event} for event in events))


def received(database: Database, events: Collection[str]) -> set[str]:
    """Those of these ids that have come before."""
    return {
        row["event"] for row in select(database, f"SELECT event FROM received WHERE event {IN_LIST}", as_list(events))
    }


def owner(database: Database, system: str, foreign_id: str) -> str | None:
    """The name of the live run that holds a memory."""
    query = """
        SELECT c.id FROM runs r JOIN conversations c ON c.key = r.conversation JOIN versions v ON v.run = r.id
        WHERE (origin -> 'live')::BOOLEAN AND (origin ->> 'system') = ? AND (fact ->> 'foreign_id') = ? LIMIT 1
    """
    return next((row["id"] for row in select(database, query, system, foreign_id)), None)
