import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import duckdb
import pytest

from memcore import Settings, Workspace
from memcore.analysis.audit import lineage
from memcore.lab import demo
from memcore.model.errors import DatabaseError, InputError
from memcore.model.importance import Importance
from memcore.services.workspace import database_of, open_trace
from memcore.store import audits, database, files, schema, writing
from tests.helpers import ROOT, talk


def sql(workspace, query):
    with duckdb.connect(workspace.path) as connection:
        return connection.execute(query).fetchall()


def test_a_trace_reads_back_as_it_was_written(demo_trace):
    steps, story = demo.CLEAN.recorded_steps(), demo.CLEAN.story()
    assert demo_trace.conversation() == story.conversation
    assert demo_trace.gold() == story.gold
    assert demo_trace.events() == {step.number: list(step.events) for step in steps}
    assert demo_trace.answers() == {step.question: step.answer for step in steps if step.answer}
    assert [unit.version for unit in demo_trace.units()] == [version for step in steps for version in step.versions]


def test_a_units_own_events_give_it_the_same_importance(demo_trace):
    units, whole = demo_trace.units_by_id(), Importance(demo_trace.importance_events())
    for id in units:
        own = demo_trace.importance_events(versions=lineage.merged_into(units, [id]))
        assert Importance(own).standing(id) == whole.standing(id)
    assert len(own) < len(demo_trace.importance_events())


def test_a_time_keeps_its_zone(workspace):
    conversation = talk("Lian: Hi").conversation
    at = datetime.fromisoformat("2025-06-10T00:30:00+08:00")
    messages = (conversation.messages[0].model_copy(update={"at": at}),)
    transcript = talk("Lian: Hi").model_copy(
        update={"conversation": conversation.model_copy(update={"messages": messages})}
    )
    run = writing.open_run(database_of(workspace), transcript, Settings())
    assert open_trace(workspace, run).conversation().messages[0].at.isoformat() == at.isoformat()


def test_the_views_are_readable(workspace, demo_trace):
    query = "SELECT text, words, valid_until::TEXT FROM units JOIN sources USING (run, version) WHERE version = 'u1.1'"
    assert sql(workspace, query) == [("Noor lives in Bristol.", "I live in Bristol", "2025-05-19")]
    assert sql(workspace, "SELECT answer, gold FROM answers WHERE question_id = 'q5'") == [("Pickle", "Pickle")]
    assert sql(workspace, "SELECT min(fused_rank) FROM candidates") == [(1,)]


def test_every_table_and_column_is_documented(workspace, demo_trace):
    page = (ROOT / "docs" / "trace.md").read_text()
    for table, column in sql(workspace, "SELECT table_name, column_name FROM information_schema.columns"):
        table = table.removeprefix("current_")
        [row] = [line for line in page.splitlines() if line.startswith(f"| `{table}` |")]
        assert f"`{column}`" in row


@pytest.mark.parametrize("name", ["units.duckdb", "it's.json", "a b/ü.db"])
def test_any_file_name_will_do(tmp_path, name):
    demo.CLEAN.install(database_of(Workspace(tmp_path / name)))
    assert len(Workspace(tmp_path / name).runs()) == 1


def test_deleting_erases_the_text_from_the_disk(workspace, demo_trace):
    def on_disk():
        return b"".join(file.read_bytes() for file in workspace.path.parent.iterdir())

    run = workspace.replay(talk("Ola: I named my boat Zyxwvut.", ask=["What is Zyxwvut?"], id="secret"))
    assert b"Zyxwvut" in on_disk()
    kept = demo_trace.units()
    workspace.delete_conversation("secret")
    assert b"Zyxwvut" not in on_disk()
    assert demo_trace.units() == kept
    with pytest.raises(InputError, match="no run"):
        workspace.units(run.id)


def test_deleting_one_run_leaves_the_conversation_to_the_other(workspace):
    first, second = (workspace.replay(talk("Ola: I keep bees."), Settings(gate=gate)) for gate in (0.1, 0.2))
    workspace.delete_run(first.id)
    assert open_trace(workspace, second.id).conversation().messages[0].text == "I keep bees."


def test_a_file_that_is_not_a_database_is_left_alone(workspace):
    workspace.path.write_text("my notes")
    with pytest.raises(DatabaseError, match="not a DuckDB file"):
        workspace.runs()
    assert workspace.path.read_text() == "my notes"


def test_a_damaged_database(workspace, demo_trace):
    content = workspace.path.read_bytes()
    workspace.path.write_bytes(content[: len(content) // 3])
    with pytest.raises(DatabaseError, match="damaged"):
        demo_trace.units()


def test_someone_elses_database_is_left_alone(workspace):
    sql(workspace, "CREATE TABLE sales (amount INT)")
    with pytest.raises(DatabaseError, match="not one of MemLens's"):
        workspace.runs()
    assert sql(workspace, "SHOW TABLES") == [("sales",)]


def test_a_database_from_a_newer_release(workspace, demo_trace):
    sql(workspace, "UPDATE memlens SET value = '99' WHERE key = 'schema_version'")
    with pytest.raises(DatabaseError, match="Upgrade MemLens"):
        workspace.runs()


def test_a_migration_applies_wholly_or_not_at_all(workspace, demo_trace, monkeypatch):
    released, before = schema.migrations(), demo_trace.units()
    monkeypatch.setattr(schema, "migrations", lambda: [*released, "DELETE FROM versions; SELECT error('broken')"])
    with pytest.raises(duckdb.Error, match="broken"):
        workspace.runs()
    monkeypatch.setattr(schema, "migrations", lambda: [*released, "CREATE TABLE later (x INT)"])
    assert demo_trace.units() == before
    assert sql(workspace, "SELECT count(*) FROM later") == [(0,)]


def test_a_database_that_another_program_holds(workspace, demo_trace, monkeypatch):
    monkeypatch.setattr(database, "PATIENCE_SECONDS", 0.2)
    hold = "import duckdb, sys; held = duckdb.connect(sys.argv[1]); print(flush=True); sys.stdin.read()"
    with subprocess.Popen([sys.executable, "-c", hold, workspace.path], stdin=-1, stdout=-1) as holder:
        holder.stdout.readline()
        with pytest.raises(DatabaseError, match="locked"):
            workspace.runs()
    assert len(workspace.runs()) == 1


WRITER = """
import sys
from memcore import Settings, Workspace
from memcore.lab import demo
from memcore.store import writing
from memcore.services.workspace import database_of

database = database_of(Workspace(sys.argv[1]))
for budget in range(100, 104):
    run = writing.open_run(database, demo.CLEAN.story(), Settings(budget=budget + int(sys.argv[2])))
    writing.append_steps(database, run, demo.CLEAN.recorded_steps())
"""


def test_processes_and_threads_share_one_file(workspace):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, workspace.path, offset]) for offset in ("0", "2")]
    with ThreadPoolExecutor(3) as readers:
        list(readers.map(lambda _: workspace.runs(), range(30)))
    assert [writer.wait() for writer in writers] == [0, 0]
    versions = sum(len(step.versions) for step in demo.CLEAN.recorded_steps())
    assert [len(workspace.units(run.id)) for run in workspace.runs()] == [versions] * 6


def test_an_audit_reads_back_and_replaces_the_last(workspace, faulty_trace):
    audit, run = demo.FAULTY.recorded_audit(), faulty_trace.run
    audits.save(faulty_trace.database, run.id, audit)
    assert run.audited and workspace.findings(run.id) == list(audit.findings)
    assert set(audits.judgements(faulty_trace.database, run.id)) == set(audit.judgements)
    workspace.delete_run(run.id)
    assert sql(workspace, "SELECT count(*) FROM findings") == [(0,)]


def test_a_file_with_the_first_schema_is_upgraded(workspace, demo_trace, tmp_path):
    with files.connect(path := tmp_path / "old.duckdb") as connection:
        schema.migrate(connection, path, to=1)
        connection.execute(f"ATTACH '{workspace.path}' AS new (READ_ONLY)")
        for table in ("runs", "conversations", *writing.CONVERSATION_TABLES, *writing.RUN_TABLES):
            columns = ", ".join(f'"{name}"' for name in connection.table(table).columns)
            connection.execute(f"INSERT INTO {table} SELECT {columns} FROM new.{table}")
        connection.execute("DETACH new")
    [run] = (old := Workspace(path)).runs()
    assert run.finished and not run.audited and old.findings(run.id) == []
    assert sql(old, "FROM units ORDER BY version") == sql(workspace, "FROM units ORDER BY version")


def test_reading_makes_no_file(tmp_path):
    with pytest.raises(DatabaseError, match="does not exist"):
        Workspace(tmp_path / "typo" / "t.duckdb", read_only=True).runs()
    assert not (tmp_path / "typo").exists()
