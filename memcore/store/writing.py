"""Everything that changes the trace."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from duckdb import DuckDBPyConnection

from memcore.model.conversation import Message, Question, Transcript
from memcore.model.errors import DatabaseError
from memcore.model.run import Settings, Step, run_id
from memcore.model.text import count_tokens
from memcore.model.version import __version__
from memcore.store import audits, labels
from memcore.store.database import Database
from memcore.store.rows import Row, insert

RUN_TABLES = ("events", "versions", "endings", "retrievals")
CONVERSATION_TABLES = ("messages", "questions", "gold_answers", "gold_memories")


def open_run(database: Database, transcript: Transcript, settings: Settings) -> str:
    """The id of the run for this content and these settings. It is created, with no steps, if it is new."""
    key = transcript.key()
    run = run_id(key, settings)
    conversation = transcript.conversation
    with database.transaction() as connection:
        if not connection.execute("SELECT 1 FROM conversations WHERE key = ?", [key]).fetchall():
            _insert_transcript(connection, key, transcript)
        if not connection.execute("SELECT 1 FROM runs WHERE id = ?", [run]).fetchall():
            now = datetime.now(UTC).replace(tzinfo=None)
            total = len(conversation.messages) + len(conversation.questions)
            connection.execute(
                "INSERT INTO runs VALUES (?, ?, ?, ?, ?, 0, ?)",
                [run, key, settings.model_dump_json(), __version__, now, total],
            )
    return run


def append_steps(database: Database, run: str, steps: Sequence[Step]) -> None:
    """Stores consecutive steps, all or none.

    Two processes may replay the same run. They make the same steps, so those already stored are skipped.
    """
    with database.transaction() as connection:
        found = connection.execute("SELECT steps FROM runs WHERE id = ?", [run]).fetchall()
        if not found or (stored := found[0][0]) < steps[0].number - 1:
            raise DatabaseError(f"Run {run} was deleted while it was being replayed.")
        if steps := [step for step in steps if step.number > stored]:
            for table in RUN_TABLES:
                rows = ({"run": run, "step": step.number} | row for step in steps for row in _rows(step, table))
                insert(connection, table, rows)
            connection.execute("UPDATE runs SET steps = ? WHERE id = ?", [steps[-1].number, run])


def erase_runs(database: Database, runs: Sequence[str]) -> None:
    """Erases runs, and each conversation that then has none."""
    with database.erasing() as connection:
        labels.erase(connection, runs)
        connection.execute("DELETE FROM runs WHERE list_contains(?, id)", [list(runs)])
        connection.execute("DELETE FROM conversations WHERE key NOT IN (SELECT conversation FROM runs)")
        for table in (*RUN_TABLES, *audits.TABLES):
            connection.execute(f"DELETE FROM {table} WHERE run NOT IN (SELECT id FROM runs)")
        for table in CONVERSATION_TABLES:
            connection.execute(f"DELETE FROM {table} WHERE conversation NOT IN (SELECT key FROM conversations)")


def claim(database: Database, flag: str) -> bool:
    """True the first time that anyone claims `flag` in this database, and never again."""
    with database.transaction() as connection:
        query = "INSERT INTO memlens VALUES (?, 'true') ON CONFLICT DO NOTHING RETURNING key"
        return bool(connection.execute(query, [flag]).fetchall())


def _rows(step: Step, table: str) -> Iterable[Row]:
    match table:
        case "events":
            for position, event in enumerate(step.events):
                yield {"position": position, "type": event.type, "body": event.model_dump_json()}
        case "versions":
            for position, version in enumerate(step.versions):
                yield version.model_dump(include={"unit", "number", "parents"}) | {
                    "position": position,
                    "id": version.id,
                    "fact": version.fact.model_dump_json(),
                    "tokens": count_tokens(version.fact.text),
                    "embedding": step.embeddings[version.id],
                }
        case "endings":
            yield from (ending.model_dump() for ending in step.endings())
        case "retrievals" if step.answer:
            yield {"question": step.question, "body": step.answer.model_dump_json()}


def _insert_transcript(connection: DuckDBPyConnection, key: str, transcript: Transcript) -> None:
    conversation, gold = transcript.conversation, transcript.gold
    script = list(enumerate(conversation.script(), 1))
    tables: dict[str, Iterable[Row]] = {
        "messages": (_message_row(item) | {"step": step} for step, item in script if isinstance(item, Message)),
        "questions": (item.model_dump() | {"step": step} for step, item in script if isinstance(item, Question)),
        "gold_answers": (answer.model_dump() for answer in gold.answers),
        "gold_memories": (memory.model_dump() for memory in gold.memories),
    }
    connection.execute("INSERT INTO conversations VALUES (?, ?, ?)", [key, conversation.id, transcript.format])
    for table, rows in tables.items():
        insert(connection, table, (row | {"conversation": key} for row in rows))


def _message_row(message: Message) -> Row:
    offset = message.at.utcoffset() if message.at else None
    return message.model_dump(exclude={"at"}) | {
        "said_at": message.at.replace(tzinfo=None) if message.at else None,
        "utc_offset_seconds": None if offset is None else int(offset.total_seconds()),
        "tokens": count_tokens(message.text),
    }
