"""Everything that changes the trace."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from duckdb import DuckDBPyConnection

from memcore.model.conversation import Gold, Message, Question, Transcript
from memcore.model.errors import DatabaseError
from memcore.model.events import Failed
from memcore.model.projects import DEFAULT_PROJECT
from memcore.model.record import digest
from memcore.model.run import Fork, Origin, Settings, Step, run_id
from memcore.model.tags import to_json
from memcore.model.text import count_tokens
from memcore.model.version import __version__
from memcore.store import audits, jobs, kept, labels
from memcore.store.database import Database
from memcore.store.rows import IN_LIST, Row, as_list, insert, update

RUN_TABLES = ("events", "versions", "endings", "retrievals")
DERIVED_TABLES = (*audits.TABLES, "positions")
"""These tables go out of date when a run's steps change."""
TABLES_BY_RUN = (*RUN_TABLES, *DERIVED_TABLES, "received", "logged", "calls", "bookmarks", "repaired")
CONVERSATION_TABLES = ("messages", "questions", "gold_answers", "gold_memories")
UNRECOVERED = "type = 'failed' AND (body ->> 'recovery') IS NULL"
Script = Mapping[int, Message | Question]


@dataclass(frozen=True)
class NewRun:
    id: str
    key: str
    """The key of its conversation. A run that can grow has a conversation of its own, whose key is the run's id."""
    transcript: Transcript
    settings: Settings
    project: str = DEFAULT_PROJECT

    @classmethod
    def of(cls, transcript: Transcript, settings: Settings) -> "NewRun":
        key = transcript.key()
        return cls(run_id(key, settings), key, transcript, settings)


def open_run(database: Database, transcript: Transcript, settings: Settings) -> str:
    """The id of the run for this content and these settings. It is created, with no steps, if it is new."""
    with database.transaction() as connection:
        create_runs(connection, [new := NewRun.of(transcript, settings)])
    return new.id


def create_runs(connection: DuckDBPyConnection, wanted: Sequence[NewRun]) -> set[str]:
    """Creates the runs that do not exist yet, with no steps, and returns their ids."""
    known = _present(connection, "runs", "id", [run.id for run in wanted])
    if not (runs := {run.id: run for run in wanted if run.id not in known}):
        return set()
    known = _present(connection, "conversations", "key", [run.key for run in runs.values()])
    said = {run.key: run.transcript for run in runs.values() if run.key not in known}
    insert(
        connection, "conversations", ({"key": k, "id": t.conversation.id, "format": t.format} for k, t in said.items())
    )
    insert_scripts(connection, {key: dict(enumerate(each.conversation.script(), 1)) for key, each in said.items()})
    insert_gold(connection, {key: each.gold for key, each in said.items()})
    now = datetime.now(UTC).replace(tzinfo=None)
    rows = (
        {"id": run.id, "conversation": run.key, "project": run.project, "settings": run.settings.model_dump_json()}
        | {"release": __version__, "created_at": now + timedelta(microseconds=position)}
        | {"origin": Origin.of(run.settings.system).model_dump_json() if run.settings.system else None}
        | {"steps": 0, "total_steps": len(run.transcript.conversation.script())}
        for position, run in enumerate(runs.values())
    )
    insert(connection, "runs", rows)
    return set(runs)


def _present(connection: DuckDBPyConnection, table: str, column: str, values: Sequence[str]) -> set[str]:
    query = f"SELECT {column} FROM {table} WHERE {column} {IN_LIST}"
    return {value for (value,) in connection.execute(query, [as_list(values)]).fetchall()}


def append_steps(database: Database, run: str, steps: Sequence[Step], seconds: float = 0) -> None:
    """Stores consecutive steps, all or none.

    Two processes may replay the same run. They make the same steps, so those already stored are skipped.
    """
    with database.transaction() as connection:
        found = connection.execute("SELECT steps FROM runs WHERE id = ?", [run]).fetchall()
        if not found or (stored := found[0][0]) < steps[0].number - 1:
            raise DatabaseError(f"Run {run} was deleted while it was being replayed.")
        if steps := [step for step in steps if step.number > stored]:
            insert_steps(connection, {run: steps})
            add_seconds(connection, {run: seconds})


def add_seconds(connection: DuckDBPyConnection, seconds: Mapping[str, float]) -> None:
    """Adds to the time that each run's steps took to make."""
    update(connection, "runs", "seconds = seconds + more", ({"id": run, "more": seconds[run]} for run in seconds))


def insert_steps(connection: DuckDBPyConnection, steps: Mapping[str, Sequence[Step]]) -> None:
    """Appends steps to each of some runs. A statement's fixed cost is high, so all the runs share each one."""
    for table in RUN_TABLES:
        rows = (
            {"run": run, "step": step.number} | row
            for run in steps
            for step in steps[run]
            for row in _rows(step, table)
        )
        insert(connection, table, rows)
    ends = ({"id": run, "last": own[-1].number, "failed": sum(map(_failed, own))} for run, own in steps.items())
    update(
        connection,
        "runs",
        "steps = last, total_steps = greatest(total_steps, last), failures = failures + failed",
        ends,
    )


def _failed(step: Step) -> bool:
    return any(isinstance(event, Failed) and not event.recovery for event in step.events)


def insert_scripts(connection: DuckDBPyConnection, scripts: Mapping[str, Script]) -> None:
    """Stores messages and questions under their conversations' keys."""
    for table, kind in (("messages", Message), ("questions", Question)):
        items = ((key, step, item) for key in scripts for step, item in scripts[key].items() if isinstance(item, kind))
        insert(
            connection, table, (_script_row(item) | {"conversation": key, "step": step} for key, step, item in items)
        )


def insert_gold(connection: DuckDBPyConnection, gold: Mapping[str, Gold]) -> None:
    for part in ("answers", "memories"):
        rows = (record.model_dump() | {"conversation": key} for key in gold for record in getattr(gold[key], part))
        insert(connection, f"gold_{part}", rows)


def _cut_to(connection: DuckDBPyConnection, run: str, last: int) -> None:
    """Records that the run's rows end at the step `last`."""
    failures = f"SELECT count(DISTINCT step) FROM events WHERE run = $1 AND {UNRECOVERED}"
    connection.execute(f"UPDATE runs SET steps = $2, failures = ({failures}) WHERE id = $1", [run, last])


def replace_steps(database: Database, run: str, steps: Sequence[Step]) -> None:
    """Replaces the run's steps from the first of `steps` onwards, and deletes its outdated audits and map."""
    with database.transaction() as connection:
        for table in RUN_TABLES:
            connection.execute(f"DELETE FROM {table} WHERE run = ? AND step >= ?", [run, steps[0].number])
        for table in DERIVED_TABLES:
            connection.execute(f"DELETE FROM {table} WHERE run = ?", [run])
        _cut_to(connection, run, steps[0].number - 1)
        append_steps(database, run, steps)


def erase_runs(database: Database, runs: Sequence[str]) -> None:
    with database.erasing():
        delete_runs(database, runs)


def delete_runs(database: Database, runs: Sequence[str]) -> None:
    """Deletes the runs, and any conversation that is left without a run."""
    with database.transaction() as connection:
        labels.erase(database, runs)
        jobs.drop_runs(connection, runs)
        connection.execute(f"DELETE FROM runs WHERE id {IN_LIST}", [as_list(runs)])
        for table in (*TABLES_BY_RUN, "spaces", "arms"):
            connection.execute(f"DELETE FROM {table} WHERE run NOT IN (SELECT id FROM runs)")
        connection.execute(f"DELETE FROM kept_questions WHERE root NOT IN (SELECT {kept.ROOT} FROM runs)")
        # A leak from a deleted run stands, but keeps no id, which may be a hash of the user's name.
        pointers = f"UPDATE findings SET other_run = 'erased', other_step = NULL WHERE other_run {IN_LIST}"
        connection.execute(pointers, [as_list(runs)])
        delete_unused_conversations(connection)


def delete_unused_conversations(connection: DuckDBPyConnection) -> None:
    connection.execute("DELETE FROM conversations WHERE key NOT IN (SELECT conversation FROM runs)")
    for table in CONVERSATION_TABLES:
        connection.execute(f"DELETE FROM {table} WHERE conversation NOT IN (SELECT key FROM conversations)")


def claim(database: Database, flag: str) -> bool:
    """Returns True only the first time that anyone claims `flag` in this database."""
    with database.transaction() as connection:
        query = "INSERT INTO memlens VALUES (?, 'true') ON CONFLICT DO NOTHING RETURNING key"
        return bool(connection.execute(query, [flag]).fetchall())


def is_claimed(database: Database, flag: str) -> bool:
    with database.lease() as connection:
        return bool(connection.execute("FROM memlens WHERE key = ?", [flag]).fetchall())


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
                    "text": version.fact.text,
                    "foreign_id": version.fact.foreign_id,
                    "said_on": version.fact.said_on,
                    "tags": to_json(version.tags),
                    "tokens": count_tokens(version.fact.text),
                    "embedding": step.embeddings.get(version.id, b""),
                }
        case "endings":
            yield from (ending.model_dump() for ending in step.endings())
        case "retrievals" if step.answer:
            yield {"question": step.question, "body": step.answer.model_dump_json()}


def _script_row(message: Message | Question) -> Row:
    if isinstance(message, Question):
        return message.model_dump() | {"tags": to_json(message.tags)}
    offset = message.at.utcoffset() if message.at else None
    return message.model_dump(exclude={"at"}) | {
        "said_at": message.at.replace(tzinfo=None) if message.at else None,
        "utc_offset_seconds": None if offset is None else int(offset.total_seconds()),
        "tokens": count_tokens(message.text),
        "tags": to_json(message.tags),
    }


def add_fork(database: Database, fork: Fork, transcript: Transcript, settings: Settings, amendment: Step | None) -> str:
    """Starts a run as a copy of its parent's earlier steps. `amendment` is added to the last copied step.

    Returns the new run's id, which is the same for equal forks.
    """
    key = transcript.key()
    run = digest(run_id(key, settings), fork.model_dump_json())
    names = {"run": run, "parent": fork.parent, "step": fork.step}
    with database.transaction() as connection:
        if not create_runs(connection, [NewRun(run, key, transcript, settings)]):
            return run
        if amendment:
            insert_steps(connection, {run: [amendment]})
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
        query = "UPDATE runs SET fork = ?, project = (SELECT project FROM runs WHERE id = ?) WHERE id = ?"
        connection.execute(query, [fork.model_dump_json(), fork.parent, run])
        _cut_to(connection, run, fork.step - 1)
    return run
