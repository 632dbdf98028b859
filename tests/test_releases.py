"""What each release stored still opens, and what was written against it still has its names."""

import gzip
import json

import pytest

from memcore import Workspace
from memcore.fronts.dashboard.replay import playback
from memcore.services.judges import Judges
from memcore.services.workspace import open_trace
from memcore.store import calls, queues
from tests.releases import freeze


@pytest.fixture(params=sorted(file.parent for file in freeze.HERE.glob("*/surface.txt")), ids=lambda path: path.name)
def release(request):
    return request.param


@pytest.fixture
def old(release, tmp_path):
    (file := tmp_path / "old.duckdb").write_bytes(gzip.decompress((release / "traces.gz").read_bytes()))
    return Workspace(file)


def test_its_database_opens_whole(release, old):
    then, now = json.loads((release / "contents.json").read_text()), freeze.contents(old)
    assert all(then["rows"].values()) and then["rows"].items() <= now["rows"].items()
    assert now["runs"] == then["runs"]
    traces = [open_trace(old, run.id) for run in old.runs()]
    for trace in traces:
        assert len(playback.window(trace, 1)["steps"]) == trace.run.steps
    assert sum(len(queues.of_run(trace.database, trace.run.id)) for trace in traces) == then["rows"]["queues"]
    assert sum(len(calls.of_run(t.database, t.run.id, with_texts=True)) for t in traces) == then["rows"]["calls"]


def test_its_space_goes_on(old):
    space = old.space("ola")
    space.remember("I own a red canoe.", "Ola")
    assert all(word in space.recall("What do I teach and own?").context for word in ("Latin", "canoe"))


def test_its_tuned_judge_audits(old):
    run = old.space("ola").run
    for judge in Judges(old).tuned():
        old.audit(run, judge=judge.name)
    assert {score.judge for score in old.scores(run)} == {judge.name for judge in Judges(old).tuned()}


def test_its_exported_run_imports(release, workspace):
    [run] = workspace.import_files(release / "run.memlens")
    assert (
        freeze.contents(workspace)["runs"][run.id]
        == json.loads((release / "contents.json").read_text())["runs"][run.id]
    )


def test_nothing_public_is_gone(release):
    assert set((release / "surface.txt").read_text().splitlines()) - set(freeze.surface()) == set()
