"""Everything that changes the trace."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime

from duckdb import DuckDBPyConnection

from memcore.model.conversation import Message, Question, Transcript
from memcore.model.errors import DatabaseError
from memcore.model.record import digest
from memcore.model.run import Fork, Settings, Step, run_id
from memcore.model.text import count_tokens
from memcore.model.version import __version__
from memcore.store import audits, labels
from memcore.store.database import Database
from memcore.store.rows import IN_LIST, Row, as_list, insert

RUN_TABLES = ("events", "versions", "endings", "retrievals")
DERIVED_TABLES = (*audits.TABLES, "positions")
"""These tables go out of date when a run's steps change."""
TABLES_BY_RUN = (*RUN_TABLES, *DERIVED_TABLES, "received", "calls", "bookmarks")
CONVERSATION_TABLES = ("messages", "questions", "gold_answers", "gold_memories")


def open_run(database: Database, transcript: Transcript, settings: Settings) -> str:
    """The id of the run for this content and these settings. It is created, with no steps, if it is new."""
    key = transcript.key()
    run = run_id(key, settings)
    with database.transaction() as connection:
        create_run(connection, run, key, transcript, settings)
    return run


def create_run(connection: DuckDBPyConnection, run: str, key: str, transcript: Transcript, settings: Settings) -> bool:
    """Returns False, and changes nothing, if the run already exists."""
    if connection.execute("SELECT 1 FROM runs WHERE id = ?", [run]).fetchall():
        return False
    script, gold = transcript.conversation.script(), transcript.gold
    if not connection.execute("SELECT 1 FROM conversations WHERE key = ?", [key]).fetchall():
        connection.execute(
            "INSERT INTO conversations VALUES (?, ?, ?)", [key, transcript.conversation.id, transcript.format]
        )
        insert_script(connection, key, dict(enumerate(script, 1)))
        for table, records in (("gold_answers", gold.answers), ("gold_memories", gold.memories)):
            insert(connection, table, (record.model_dump() | {"conversation": key} for record in records))
    now = datetime.now(UTC).replace(tzinfo=None)
    connection.execute(
        "INSERT INTO runs (id, conversation, settings, release, created_at, steps, total_steps) "
        "VALUES (?, ?, ?, ?, ?, 0, ?)",
        [run, key, settings.model_dump_json(), __version__, now, len(script)],
    )
    return True


def append_steps(database: Database, run: str, steps: Sequence[Step], seconds: float = 0) -> None:
    """Stores consecutive steps, all or none.

    Two processes may replay the same run. They make the same steps, so those already stored are skipped.
    """
    with database.transaction() as connection:
        found = connection.execute("SELECT steps FROM runs WHERE id = ?", [run]).fetchall()
        if not found or (stored := found[0][0]) < steps[0].number - 1:
            raise DatabaseError(f"Run {run} was deleted while it was being replayed.")
        if steps := [step for step in steps if step.number > stored]:
            insert_steps(connection, run, steps)
            connection.execute("UPDATE runs SET seconds = seconds + ? WHERE id = ?", [seconds, run])


def insert_steps(connection: DuckDBPyConnection, run: str, steps: Sequence[Step]) -> None:
    for table in RUN_TABLES:
        rows = ({"run": run, "step": step.number} | row for step in steps for row in _rows(step, table))
        insert(connection, table, rows)
    query = "UPDATE runs SET steps = $1, total_steps = greatest(total_steps, $1) WHERE id = $2"
    connection.execute(query, [steps[-1].number, run])


def insert_script(connection: DuckDBPyConnection, key: str, script: Mapping[int, Message | Question]) -> None:
    for table, kind in (("messages", Message), ("questions", Question)):
        items = {step: item for step, item in script.items() if isinstance(item, kind)}
        insert(connection, table, (_script_row(items[step]) | {"conversation": key, "step": step} for step in items))


def replace_steps(database: Database, run: str, steps: Sequence[Step]) -> None:
    """Replaces the run's steps from the first of `steps` onwards, and deletes its outdated audits and map."""
    with database.transaction() as connection:
        for table in RUN_TABLES:
            connection.execute(f"DELETE FROM {table} WHERE run = ? AND step >= ?", [run, steps[0].number])
        for table in DERIVED_TABLES:
            connection.execute(f"DELETE FROM {table} WHERE run = ?", [run])
        connection.execute("UPDATE runs SET steps = ? WHERE id = ?", [steps[0].number - 1, run])
        append_steps(database, run, steps)


def erase_runs(database: Database, runs: Sequence[str]) -> None:
    with database.erasing() as connection:
        delete_runs(connection, runs)


def delete_runs(connection: DuckDBPyConnection, runs: Sequence[str]) -> None:
    """Deletes the runs, and any conversation that is left without a run."""
    labels.erase(connection, runs)
    connection.execute(f"DELETE FROM runs WHERE id {IN_LIST}", [as_list(runs)])
    connection.execute("DELETE FROM conversations WHERE key NOT IN (SELECT conversation FROM runs)")
    for table in (*TABLES_BY_RUN, "spaces"):
        connection.execute(f"DELETE FROM {table} WHERE run NOT IN (SELECT id FROM runs)")
    for table in CONVERSATION_TABLES:
        connection.execute(f"DELETE FROM {table} WHERE conversation NOT IN (SELECT key FROM conversations)")


def claim(database: Database, flag: str) -> bool:
    """Returns True only the first time that anyone claims `flag` in this database."""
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
                    "embedding": step.embeddings.get(version.id, b""),
                }
        case "endings":
            yield from (ending.model_dump() for ending in step.endings())
        case "retrievals" if step.answer:
            yield {"question": step.question, "body": step.answer.model_dump_json()}


def _script_row(message: Message | Question) -> Row:
    if isinstance(message, Question):
        return message.model_dump()
    offset = message.at.utcoffset() if message.at else None
    return message.model_dump(exclude={"at"}) | {
        "said_at": message.at.replace(tzinfo=None) if message.at else None,
        "utc_offset_seconds": None if offset is None else int(offset.total_seconds()),
        "tokens": count_tokens(message.text),
    }


def add_fork(database: Database, fork: Fork, transcript: Transcript, settings: Settings, amendment: Step | None) -> str:
    """Starts a run as a copy of its parent's earlier steps. `amendment` is added to the last copied step.

    Returns the new run's id, which is the same for equal forks.
    """
    key = transcript.key()
    run = digest(run_id(key, settings), fork.model_dump_json())
    names = {"run": run, "parent": fork.parent, "step": fork.step}
    with database.transaction() as connection:
        if not create_run(connection, run, key, transcript, settings):
            return run
        if amendment:
            insert_steps(connection, run, [amendment])
            for table in ("events", "versions"):  # the amendment's rows go after the step's own
                connection.execute(
                    f"UPDATE {table} SET position = position + "
                    f"(SELECT count(*) FROM {table} WHERE run = $parent AND step = $step - 1) WHERE run = $run",
                    names,
                )
        for table in RUN_TABLES:
            connection.execute(
                f"INSERT INTO {table} SELECT * REPLACE ($run AS run) FROM {table} WHERE run = $parent AND step < $step",
                names,
            )
        connection.execute(
            "INSERT INTO calls SELECT * REPLACE ($run AS run, true AS cached, NULL AS cost) FROM calls "
            "WHERE run = $parent AND last_step < $step",
            names,
        )
        connection.execute(
            "UPDATE runs SET fork = ?, steps = ? WHERE id = ?", [fork.model_dump_json(), fork.step - 1, run]
        )
    return run
