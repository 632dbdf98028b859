import io
import json
import zipfile

import pytest
from pyarrow import parquet

from memcore import MemLensError, Workspace
from memcore.analysis.review import queueing
from memcore.fronts.html import report
from memcore.lab import demo
from memcore.model.labels import Sampling
from memcore.services.workspace import database_of, open_trace
from memcore.store import bundles, labels, sandbox, schema
from memcore.store.rows import select
from tests.helpers import label, memlens, rows, talk


@pytest.fixture
def colleague(tmp_path):
    return Workspace(tmp_path / "colleague.duckdb")


def contents(workspace, run):
    return {
        name: sorted(map(repr, select(database_of(workspace), f"FROM {name} WHERE {condition}", run)))
        for name, condition in bundles.ROWS_OF_A_RUN.items()
    }


def rezipped(content, **changes):
    """A part that is changed to None is left out."""
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(result := io.BytesIO(), "w") as new:
        for name in old.namelist():
            if (part := changes.get(name.partition(".")[0], old.read(name))) is not None:
                new.writestr(name, part)
    return result.getvalue()


def test_a_run_arrives_whole_and_only_once(workspace, demo_trace, colleague, tmp_path):
    demo.install(workspace)
    database = database_of(workspace)
    run, file = demo_trace.run.id, tmp_path / "demo.memlens"
    queueing.create(demo_trace, labels.items(database, run), Sampling(), name="All", author="Ada")
    label(demo_trace, "Ada", "unit:u1.1", "partial", note="🙂")
    rows(memlens("export", "run", file, "--run", run, "--db", workspace.path))
    for _ in range(2):
        assert [line["run"] for line in rows(memlens("import", file, "--db", colleague.path))] == [run]
        assert contents(colleague, run) == contents(workspace, run)
    assert len(colleague.runs()) == 1

    label(open_trace(colleague, run), "Bo", "unit:u1.1", "correct")
    (back := tmp_path / "back.memlens").write_bytes(bundles.write(open_trace(colleague, run)))
    workspace.import_files(back)
    assert [each.author for each in workspace.labels(run)] == ["Ada", "Bo"]


def test_every_table_is_exported(workspace, demo_trace):
    assert set(sandbox.schema(database_of(workspace))) - {*bundles.ROWS_OF_A_RUN, *bundles.VIEWS} == {
        "memlens",
        "current_labels",
        "spaces",
        "judges",
        "adapters",
        "arms",
        "jobs",
        "users",
    }


def test_a_file_from_an_older_schema_is_migrated(demo_trace, colleague, tmp_path, monkeypatch):
    (file := tmp_path / "old.memlens").write_bytes(bundles.write(demo_trace))
    later = [*schema.migrations(), "UPDATE conversations SET id = upper(id)"]
    monkeypatch.setattr(schema, "migrations", lambda: later)
    assert colleague.import_files(file)[0].conversation == demo_trace.run.conversation.upper()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda content: content[: len(content) // 2], "damaged"),
        (lambda content: rezipped(content, events=b"PAR1"), "damaged"),
        (lambda content: rezipped(content, messages=None), "steps are missing"),
        (lambda content: rezipped(content, retrievals=None), "damaged"),
        (lambda content: rezipped(content, memlens=json.dumps({"schema": 999})), "newer MemLens"),
    ],
)
def test_a_spoiled_file_stores_nothing(demo_trace, colleague, tmp_path, spoil, message):
    (file := tmp_path / "bad.memlens").write_bytes(spoil(bundles.write(demo_trace)))
    with pytest.raises(MemLensError, match=f"bad.memlens: .*{message}"):
        colleague.import_files(file)
    assert colleague.runs() == []


def test_parquet_has_the_views_and_overwrites_nothing(workspace, demo_trace, tmp_path):
    arguments = ("export", "parquet", tmp_path / "tables.zip", "--db", workspace.path)
    rows(memlens(*arguments))
    with zipfile.ZipFile(tmp_path / "tables.zip") as archive:
        units = parquet.read_table(io.BytesIO(archive.read("units.parquet")))
    assert sorted(units["text"].to_pylist()) == sorted(unit.text for unit in demo_trace.units())
    assert "exists already" in memlens(*arguments).stderr


def test_the_report_has_each_finding_with_its_evidence(workspace, faulty_trace):
    page = report.write(faulty_trace)
    assert page.count('class="card finding') == len(workspace.findings(faulty_trace.run.id))
    assert '<mark class="source">I adopted a greyhound yesterday.</mark>' in page
    assert not any(outside in page for outside in ("href=", "src=", "url(", "<script"))
    assert "<b>x" not in report.write(open_trace(workspace, workspace.replay(talk("Ola: Hi", id="<b>x")).id))
