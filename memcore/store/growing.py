"""Adding to runs that may already have steps, many runs at a time."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from memcore.model.answers import Answer
from memcore.model.conversation import Gold, GoldAnswer, GoldMemory, Message, Question
from memcore.model.run import Origin, Run, Step
from memcore.model.snapshot import Snapshot
from memcore.model.units import Unit
from memcore.store import writing
from memcore.store.database import Database
from memcore.store.reading import UNIT_AS_JSON, message_from, question_from
from memcore.store.rows import IN_LIST, Parsed, as_list, insert, select, tuples, update
from memcore.store.writing import Script

DIGESTS_PER_ROW = 4
"""To add a row, DuckDB may write a table's last 2,048 rows again, so long rows would slow each live event."""


@dataclass(frozen=True)
class Growth:
    """What another system's records add to a run."""

    origin: Origin | None
    """None if it stays as it is. Changing one run's origin makes DuckDB write every run's again."""
    steps: Sequence[Step]
    digests: Sequence[str]
    """A digest of each operation and search, by which a later log's repeats are known."""


def add_scripts(database: Database, scripts: Mapping[str, Script], gold: Mapping[str, Gold]) -> None:
    """Lengthens the conversations of some runs. Both mappings are by run."""
    with database.transaction() as connection:
        _unshare(connection, scripts.keys() | gold.keys())
        writing.insert_scripts(connection, scripts)
        writing.insert_gold(connection, gold)
        ends = ({"id": run, "last": max(script)} for run, script in scripts.items() if script)
        update(connection, "runs", "total_steps = last", ends)


def add_steps(database: Database, growth: Mapping[str, Growth]) -> None:
    with database.transaction() as connection:
        writing.insert_steps(connection, {run: each.steps for run, each in growth.items() if each.steps})
        origins = ({"id": run, "new": each.origin.model_dump_json()} for run, each in growth.items() if each.origin)
        update(connection, "runs", "origin = new", origins)
        rows = (
            {"run": run, "step": each.steps[0].number, "digests": list(each.digests[start : start + DIGESTS_PER_ROW])}
            for run, each in growth.items()
            for start in range(0, len(each.digests), DIGESTS_PER_ROW)
        )
        insert(connection, "logged", rows)


def _unshare(connection: DuckDBPyConnection, runs: Collection[str]) -> None:
    """Gives each run a copy of its conversation, if that is keyed by its content, and so may be other runs' too."""
    sharing = f"SELECT id AS run, conversation AS shared FROM runs WHERE id <> conversation AND id {IN_LIST}"
    if not connection.execute(sharing, ids := [as_list(runs)]).fetchall():
        return
    for table, key in {"conversations": "key", **dict.fromkeys(writing.CONVERSATION_TABLES, "conversation")}.items():
        copies = f"SELECT t.* REPLACE (run AS {key}) FROM {table} t JOIN ({sharing}) ON {key} = shared ORDER BY t.rowid"
        connection.execute(f"INSERT INTO {table} {copies}", ids)
    connection.execute(f"UPDATE runs SET conversation = id WHERE id {IN_LIST}", ids)
    writing.delete_unused_conversations(connection)


def snapshots(database: Database, runs: Collection[Run]) -> dict[str, Snapshot]:
    """Each run's whole script, units and gold, without its answers. A few queries serve all the runs."""
    if not runs:
        return {}
    keys, ids = as_list(run.conversation_key for run in runs), as_list(run.id for run in runs)
    scripts: dict[str, dict[int, Message | Question]] = defaultdict(dict)
    answers, memories = defaultdict(list), defaultdict(list)
    units: dict[str, dict[str, Unit]] = defaultdict(dict)
    with database.lease():
        said = {
            table: select(database, f"FROM {table} WHERE conversation {IN_LIST} ORDER BY rowid", keys)
            for table in writing.CONVERSATION_TABLES
        }
        query = f"""
            SELECT v.run, v.id, {UNIT_AS_JSON} FROM (FROM versions WHERE run {IN_LIST}) v
            LEFT JOIN endings e ON e.run = v.run AND e.version = v.id ORDER BY v.step, v.position
        """
        for run, id, unit in tuples(database, query, ids):
            units[run][id] = Unit.model_validate_json(unit)
    for table, read in (("messages", message_from), ("questions", question_from)):
        for row in said[table]:
            scripts[row["conversation"]][row["step"]] = read(row)
    for row in said["gold_answers"]:
        answers[row.pop("conversation")].append(GoldAnswer(**row))
    for row in said["gold_memories"]:
        memories[row.pop("conversation")].append(GoldMemory(**row))

    def snapshot(run: str, key: str) -> Snapshot:
        gold = Gold(answers=tuple(answers[key]), memories=tuple(memories[key]))
        return Snapshot(dict(sorted(scripts[key].items())), units[run], {}, gold)

    return {run.id: snapshot(run.id, run.conversation_key) for run in runs}


def answers(database: Database, runs: Collection[str]) -> dict[str, Mapping[str, Answer]]:
    """Each run's answers by question id, in the order of asking."""
    rows = defaultdict(list)
    query = f"SELECT run, question, body FROM retrievals WHERE run {IN_LIST} ORDER BY step"
    for run, question, body in tuples(database, query, as_list(runs)):
        rows[run].append((question, body))
    return {run: Parsed(rows[run], Answer) for run in runs}


def digests(database: Database, runs: Collection[str]) -> dict[str, list[str]]:
    """The digests of each run's operations and searches, in order. Release 0.1.0 kept none."""
    query = f"SELECT run, flatten(list(digests ORDER BY step, rowid)) FROM logged WHERE run {IN_LIST} GROUP BY run"
    return dict(tuples(database, query, as_list(runs)))
