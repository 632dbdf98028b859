import re
import subprocess
import sys

import pytest

import memcore
from memcore import MemLensError, Settings
from memcore.lab import demo
from memcore.services import replaying
from tests.helpers import ROOT, talk


def test_the_public_names():
    assert all(getattr(memcore, name) for name in memcore.__all__)
    assert not hasattr(memcore, "Database")


def test_the_manuals_example_runs(tmp_path):
    example = "".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(), re.DOTALL))
    (tmp_path / "data").symlink_to(ROOT / "data")
    printed = subprocess.run([sys.executable, "-c", example], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "Kestrel Maps" in printed.stdout and "Ines moved to Hull" in printed.stdout


def test_the_same_content_and_settings_find_the_same_run(workspace):
    run = workspace.replay(talk("Ola: I keep bees."))
    assert workspace.replay(talk("Ola: I keep bees.")) == run
    assert workspace.replay(talk("Ola: I keep bees."), Settings(gate=0.1)).id != run.id
    assert workspace.replay(talk("Ola: I keep hens.")).id != run.id
    assert len(workspace.runs()) == 3


@pytest.mark.usefixtures("own_models")
def test_a_resumed_run_makes_the_same_decisions(workspace, monkeypatch):
    def stop_midway(run):
        if run.steps == 13:
            raise KeyboardInterrupt

    monkeypatch.setattr(replaying, "SAVE_EVERY_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        workspace.replay(demo.CLEAN.story(), progress=stop_midway)
    assert workspace.runs()[0].steps == 13
    monkeypatch.undo()
    run, whole = workspace.replay(demo.CLEAN.story()), demo.CLEAN.recorded_steps()
    assert [unit.version for unit in workspace.units(run.id)] == [v for step in whole for v in step.versions]


def test_asking_in_the_past(workspace, demo_trace):
    assert workspace.ask(demo_trace.run.id, "Where does Noor live?", step=10).text == "Bristol"
    assert workspace.ask(demo_trace.run.id, "Where does Noor live?").text == "Cardiff"
    assert workspace.ask(demo_trace.run.id, "Where does Noor live?", step=0).abstained


@pytest.mark.parametrize(("question", "step", "message"), [(" ", None, "from 1 to"), ("Why?", 999, "no step 999")])
def test_a_bad_question(workspace, demo_trace, question, step, message):
    with pytest.raises(MemLensError, match=message):
        workspace.ask(demo_trace.run.id, question, step=step)
