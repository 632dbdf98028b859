"""What a server lets its visitors run, and how the pages show a run of another system."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from mcp.server.mcpserver.exceptions import ToolError

from memcore import Edit, Endpoint, MemLensError, Settings, Workspace, memory_system
from memcore.fronts.dashboard.calls import reading
from memcore.fronts.dashboard.replay import playback
from memcore.fronts.html.forking import fix_address
from memcore.fronts.html.markup import render
from memcore.fronts.http import tools
from memcore.model.findings import Finding
from memcore.services import provenance
from memcore.services.jobs import Jobs
from memcore.services.workspace import open_trace, restrict_systems, start_fork
from tests.endpoint import endpoint, says
from tests.helpers import ROOT, memlens, talk

EDITABLE = f"{ROOT / 'tests' / 'notebook.py'}:Editable"
MARKING = """
from pathlib import Path

class Marking:
    def __init__(self, user, folder, config):
        Path(config["mark"]).touch()
    def add(self, messages):
        raise ValueError
    def memories(self):
        return []
    def search(self, query):
        return []
"""


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (["--system", "mem1"], '"mem1" is not a system'),
        (["--system", f"{EDITABLE}Not"], "no attribute 'EditableNot'"),
        (["--system", "a=mem0", "--system", "a=mem0,,sh"], "Give each a label"),
        (["--system", "mem0", "runs"], "Put it after the command"),
    ],
)
def test_a_server_with_a_faulty_system_does_not_start(arguments, error):
    done = memlens(*arguments)
    assert done.returncode and error in done.stderr


def test_an_uploaded_run_starts_nothing_that_the_server_did_not_name(workspace, tmp_path):
    (code := tmp_path / "marking.py").write_text(MARKING)
    theirs = Settings(system=memory_system(f"{code}:Marking", {"mark": str(mark := tmp_path / "mark")}))
    run = workspace.replay(talk("Ada: I keep bees."), theirs)
    (upload := tmp_path / "run.memlens").write_bytes(open_trace(workspace, run.id).bundle())
    mark.unlink()
    # The same code is named, but with another configuration.
    named = memory_system(f"{code}:Marking", {"mark": str(tmp_path / "other")})
    restrict_systems(server := Workspace(tmp_path / "server.duckdb"), [named])
    [run] = server.import_files(upload)

    for attempt in (
        lambda: server.retry(run.id),
        lambda: start_fork(server, run.id, Edit(action="remove_message", target="m1"), None, None),
        lambda: server.fork(run.id, settings=theirs),
    ):
        with pytest.raises(MemLensError, match="start the server with it"):
            attempt()
    assert server.ask(run.id, "What does Ada keep?").plan  # which only our own search has
    call = tools.server(server).call_tool("remember", {"text": "I row.", "system": f"{code}:Marking"})
    with ThreadPoolExecutor() as pool, pytest.raises(ToolError, match="no argument system"):
        pool.submit(asyncio.run, call).result()  # Playwright may have a loop running on this thread
    Jobs(server).start(server, [run], retry=True, audit=False)
    (restarted := Jobs(server)).begin()
    while restarted.active():
        time.sleep(0.02)
    assert "start the server with it" in str(restarted.failed()[0].error) and not mark.exists()


def test_a_step_shows_its_batch_its_failure_its_call_and_an_inexact_rebuild(workspace):
    system = memory_system(EDITABLE, {"model": "m", "clock": True, "api_key": "hunter2"}, batch=2)
    said = talk("Ada: I row.", "Ada: I sing.", "Ada: Raise.", ask=["How many?"])
    with endpoint() as model:
        model.fault = lambda task, data, body: says({"facts": [body["messages"][-1]["content"].replace("I ", "Ada ")]})
        paying = Workspace(workspace.path, endpoint=Endpoint(base_url=model.url))
        run = paying.replay(said, Settings(system=system))
        fork = paying.fork(run.id, step=4)
    trace = open_trace(paying, fork.id)
    first, second, third, asked = (step["panel"] for step in playback.window(trace, 1)["steps"])
    assert "went to Editable together with" in first and second.count("Prompt and reply") == 2
    assert "add() raised an exception" in third and "changed no memory" not in third
    assert "rebuild was not exact" in asked and "Editable answered" in asked
    [note] = paying.compare(run.id, fork.id)["inexact_rebuilds"]
    assert (note["run"], note["step"], note["differs_at"]) == (fork.id, 4, 2)
    assert [trace.call(provenance.call_behind(trace, unit)).data for unit in trace.units()] == ["I row.", "I sing."]
    details = render("run_details", run=run, view={}, can_change=True)
    assert "2 messages at a time" in details and "hidden, and not stored" in details and "hunter2" not in details

    units = trace.units_by_id()
    conflict = Finding.model_construct(kind="conflict", step=2, version="u2.1", related=("u1.1",))
    assert "action=remove_unit&target=u1.1" in fix_address(fork, conflict, units, "")


def test_a_call_is_laid_out_by_role_with_its_json_as_a_tree_and_its_secrets_masked():
    def outline(nodes):
        return [(node.name, outline(node.children) or "".join(part.text for part in node.text)) for node in nodes]

    nodes, tree = reading.Layout().nodes, [("a", [("1", "é")])]
    assert outline(nodes('```json\n{"a": ["\\u00e9"]}\n```')) == [("JSON", tree)]
    assert outline(nodes('Done.\nsave({"a": ["é"]})')) == [("", "Done."), ("Calls save", tree)]
    for text in ('{"a": [', "[1] Ada rows."):
        assert outline(nodes(text)) == [("", text)]
    assert "hunter2" not in str(outline(nodes('{"password": "hunter2x"}')))
    assert reading.by_role("user: Hi\n\nassistant: Hello") == [("user", "Hi"), ("assistant", "Hello")]
