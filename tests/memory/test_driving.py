"""Running another memory system in a child process, and recording what it does."""

import json

import pytest

from memcore import Edit, Endpoint, MemLensError, Settings, Workspace, memory_system
from memcore.services.workspace import open_trace, restrict_systems
from tests.endpoint import endpoint, refuses, says
from tests.helpers import ROOT, memlens, rows, talk, write_lines

FILE = ROOT / "tests" / "notebook.py"
KEY = "sk-test-0123456789abcdefghij"
THREE = ("Ada: I keep bees.", "Ada: I live in Hull.", "Ada: I play the cello.")


def through(name="Editable", config=None, **options):
    return Settings(system=memory_system(f"{FILE}:{name}", config, **{"batch": 1} | options))


def live(workspace, run):
    return [unit.text for unit in workspace.units(run.id) if unit.status == "live"]


def events(workspace, run, type):
    found = open_trace(workspace, run.id).events().items()
    return {step: event for step, some in found for event in some if event.type == type}


@pytest.fixture
def model():
    with endpoint() as server:
        server.fault = lambda task, data, body: says({"facts": [body["messages"][-1]["content"].replace("I ", "Ada ")]})
        yield server


@pytest.fixture
def paying(workspace, model):
    return Workspace(workspace.path, endpoint=Endpoint(base_url=model.url, api_key=KEY, retries=0, prices=(1, 2)))


def test_a_system_that_only_searches_is_fed_by_session_and_our_reader_answers(tmp_path):
    messages = [
        {"speaker": "Ada", "text": "Ada works at Ferrowave.", "session": "1"},
        {"role": "assistant", "text": "Nice.", "session": "1"},
        {"role": "assistant", "text": "Hello again.", "session": "2"},
    ]
    file = write_lines(tmp_path / "a.json", {"messages": messages, "questions": ["Where does Ada work?"]})
    command = ("replay", file, "--system", f"{FILE}:Notebook", "--no-audit")
    [line] = rows(memlens(*command))
    assert line["system"] == "Notebook" and rows(memlens(*command)) == [line]
    [run] = (workspace := Workspace()).runs()
    [unit], [answer] = workspace.units(run.id), workspace.answers(run.id).values()
    assert (unit.version.step, unit.sources[0].message) == (2, "m1") and list(
        events(workspace, run, "nothing_to_store")
    ) == [3]
    assert (answer.text, answer.cited) == ("Ferrowave", (unit.id,)) and "MemLens's reader" in answer.reason


def test_an_exception_a_crash_and_a_hang_are_failures_at_their_steps_and_the_run_goes_on(workspace):
    turns = ("Ada: One.", "Ada: Raise.", "Ada: Crash.", "Ada: Hang.", "Ada: Two.")
    run = workspace.replay(talk(*turns, ask=["How many?"]), through(config={"api_key": KEY}, timeout=1))
    failed = {step: event.reason for step, event in events(workspace, run, "failed").items()}
    assert list(failed) == [2, 3, 4] and run.failures == 3 and not events(workspace, run, "nothing_to_store")
    assert "ValueError" in failed[2] and "status 3" in failed[3] and "within 1 seconds" in failed[4]
    assert live(workspace, run) == ["One.", "Two."] and workspace.answers(run.id)["q1"].text == "2 notes"
    assert len(workspace.units(run.id)) == 2 and KEY.encode() not in workspace.path.read_bytes()


def test_a_system_that_cannot_be_loaded_leaves_no_run(workspace):
    with pytest.raises(MemLensError, match=r"Cannot load .* no attribute 'Nothing'"):
        workspace.replay(talk(*THREE), through("Nothing"))
    assert workspace.runs() == []


def test_calls_are_recorded_by_step_and_a_swallowed_bad_reply_is_flagged_and_retried(paying, model):
    sound = model.fault
    bad = {"I live in Hull.": says("Sure! Here it is."), "I play the cello.": refuses(500, f"oops {KEY}")}
    model.fault = lambda task, data, body: bad.get(body["messages"][-1]["content"]) or sound(task, data, body)
    run = paying.replay(talk(*THREE), through(config={"model": "m"}))
    failed = events(paying, run, "failed")
    assert failed[2].reason == "The reply is not valid JSON. Editable reported nothing." and "500" in failed[3].reason
    first = open_trace(paying, run.id).calls(1, 1, with_texts=True)[0]
    assert (first.data, first.prompt_tokens, first.cost) == ("I keep bees.", 100, 120 / 1e6)
    assert model.keys == {f"Bearer {KEY}"} and KEY.encode() not in paying.path.read_bytes()
    bad.clear()
    assert paying.retry(run.id).failures == 0 and len(live(paying, run)) == 3 and len(model.requests) == 5
    assert paying.ask(run.id, "How many?").text == "3 notes" and len(model.requests) == 5


def test_the_cap_stops_a_run_which_resumes_from_the_cache(paying, model):
    capped = Workspace(paying.path, endpoint=Endpoint(base_url=model.url, max_tokens=230))
    with pytest.raises(MemLensError, match="cap of 230"):
        capped.replay(talk(*THREE), through(config={"model": "m"}))
    [run] = paying.runs()
    assert (run.steps, run.failures) == (2, 0)
    assert len(live(paying, paying.resume(run.id))) == 3 and len(model.requests) == 3
    assert not events(paying, run, "noted") and len(open_trace(paying, run.id).calls()) == 3


def test_a_fork_removes_one_memory_and_goes_on_with_the_same_system(paying, model):
    run = paying.replay(talk(*THREE, ask=["How many?"]), through(config={"model": "m"}))
    fork = paying.fork(run.id, Edit(action="remove_unit", target="u2.1"))
    assert live(paying, fork) == ["Ada keep bees.", "Ada play the cello."] and fork.system == "Editable"
    assert paying.answers(fork.id)["q1"].text == "2 notes" and not events(paying, fork, "noted")
    again = paying.fork(fork.id, Edit(action="correct_unit", target="u1.1", text="Ada keeps wasps."))
    assert live(paying, again) == ["Ada keeps wasps.", "Ada play the cello."]
    assert paying.ask(again.id, "What?", step=1).context == "Ada keeps wasps."
    with pytest.raises(MemLensError, match="decides that itself"):
        paying.fork(run.id, Edit(action="add_unit", target="m1", text="More."))


def test_a_rebuild_that_is_not_exact_says_where_it_first_differed(paying, model):
    run = paying.replay(talk(*THREE), through(config={"model": "m", "clock": True}))
    fork = paying.fork(run.id, Edit(action="edit_message", target="m3", text="I row."))
    [note] = events(paying, fork, "noted").values()
    assert note.differs_at == 1 and "same memories" in note.reason and len(model.requests) == 4
    other = paying.fork(run.id, step=3, settings=through(config={"model": "m", "suffix": "!"}))
    assert "memory first differed" in events(paying, other, "noted")[3].reason
    assert all(text.endswith("!") for text in live(paying, other)) and len(live(paying, other)) == 3


def test_an_imported_run_is_run_again_from_its_dialogue(workspace, tmp_path):
    said = {"type": "message", "role": "user", "text": "I keep bees."}
    [run] = workspace.import_files(write_lines(tmp_path / "log.jsonl", said, {"type": "add", "text": "Likes wasps"}))
    assert live(workspace, workspace.fork(run.id, settings=through())) == ["I keep bees."]


def test_a_projects_run_grows_through_the_same_system(workspace):
    first = workspace.replay(talk(*THREE[:2]), through(batch=None), project="p")
    grown = workspace.replay(talk(*THREE), through(batch=None), project="p")
    assert grown.id == first.id and [unit.version.step for unit in workspace.units(grown.id)] == [2, 2, 3]


def test_code_that_a_run_names_is_run_only_where_its_user_named_it(workspace, tmp_path):
    run = workspace.replay(talk(*THREE), through())
    (file := tmp_path / "run.memlens").write_bytes(open_trace(workspace, run.id).bundle())
    (colleague := Workspace(tmp_path / "other.duckdb")).import_files(file)
    restrict_systems(server := Workspace(workspace.path), [])
    for other in (colleague, server):
        with pytest.raises(MemLensError, match="To let MemLens run that"):
            other.fork(run.id, Edit(action="remove_unit", target="u1.1"))
    with pytest.raises(MemLensError, match="start the server with it"):
        server.replay(talk(*THREE), through())
    assert Workspace(workspace.path).ask(run.id, "How many?").text == "3 notes"


def test_a_configurations_secrets_reach_the_system_and_not_the_record(tmp_path):
    config = {"llm": {"api_key": "hunter2", "max_tokens": 5}, "db": ["postgres://me:pw@host/db"]}
    (file := tmp_path / "c.json").write_text(json.dumps(config))
    system = memory_system("mem0", file)
    assert system.whole_config() == config
    assert "hunter2" not in (stored := system.model_dump_json()) and "pw@" not in stored
    assert type(system).model_validate_json(stored).whole_config()["llm"] == {"max_tokens": 5}
