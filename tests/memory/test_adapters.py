"""The real LangMem, SimpleMem and Graphiti, against a loopback model. scripts/test-systems runs the heavy two."""

import json
import os

import pytest

from memcore import Edit, Endpoint, MemLensError, Settings, Workspace, memory_system
from memcore.memory.external.process import Process
from memcore.services.workspace import open_trace
from tests.endpoint import endpoint
from tests.helpers import label, memlens, rows, talk
from tests.memory import system_models
from tests.memory.system_models import prompt_of
from tests.projects import log, said, stored

TURNS = (
    "2023-05-08 Ada: I keep bees.",
    "2023-05-09 Ada: I live in Hull.",
    "2023-06-01 Ada: I play the cello.",
    "2023-07-01 Ada: I live in York.",
)
BEES, HULL, CELLO, YORK = "Ada keeps bees.", "Ada lives in Hull.", "Ada plays the cello.", "Ada lives in York."
PLACES = {
    "langmem": ("namespace", "memories"),
    "simplemem": ("table_name", "memory_entries"),
    "graphiti": ("group_id", "user"),
}
"""The setting that says where a user's memories are in a store, and its value in the store that a test fills."""


@pytest.fixture(
    scope="module",
    params=["langmem", *(pytest.param(name, marks=pytest.mark.heavy) for name in ("simplemem", "graphiti"))],
)
def name(request):
    return request.param


@pytest.fixture
def model(name):
    """It replies in the wrong shape to a prompt with the words in `breaks_at`."""

    def reply(task, data, body):
        return getattr(system_models, name)(body, is_broken=server.breaks_at in prompt_of(body))

    with endpoint() as server:
        server.fault, server.breaks_at = reply, "\0"
        yield server


@pytest.fixture
def paying(workspace, model):
    return Workspace(workspace.path, endpoint=Endpoint(base_url=model.url, retries=0))


def python_for(name):
    return os.environ.get(f"{name.upper()}_PYTHON")


def through(name, **config):
    return Settings(system=memory_system(name, config, python=python_for(name)))


def live(workspace, run):
    return {unit.text for unit in workspace.units(run.id) if unit.status == "live"}


def reasons(workspace, run, type):
    found = open_trace(workspace, run.id).events().items()
    return {step: event.reason for step, some in found for event in some if event.type == type}


def test_replay_fork_and_ask(name, model, paying):
    settings = through(name, model="m", instructions="Mind the hives.")
    run = paying.replay(talk(*TURNS, ask=["Which instrument does Ada play?"]), settings)
    outdated = {HULL} if name == "simplemem" else set()  # it only ever adds
    assert not reasons(paying, run, "failed") and live(paying, run) == {BEES, CELLO, YORK} | outdated
    assert "cello" in paying.answers(run.id)["q1"].text and {body["model"] for body in model.requests} == {"m"}
    first = "\n".join(call.data for call in open_trace(paying, run.id).calls(1, 1, with_texts=True))
    assert all(words in first for words in ("Mind the hives.", "2023-05-08", "Ada: I keep bees."))

    model.requests.clear()
    context = paying.ask(run.id, "Where does Ada live?", step=2).context
    assert "Hull" in context and "York" not in context
    fork = paying.fork(run.id, Edit(action="edit_message", target="m4", text="I speak Welsh."))
    assert live(paying, fork) == {BEES, HULL, CELLO, "Ada speaks Welsh."} and not reasons(paying, fork, "noted")
    assert all("Welsh" in prompt_of(body) for body in model.requests if "Ada: I " in prompt_of(body))

    ids = {unit.text: unit.id for unit in paying.units(run.id)}
    without = paying.fork(run.id, Edit(action="remove_unit", target=ids[BEES]))
    corrected = paying.fork(without.id, Edit(action="correct_unit", target=ids[CELLO], text="Ada plays the viola."))
    assert live(paying, corrected) == {"Ada plays the viola.", YORK} | outdated
    assert "viola" in paying.answers(corrected.id)["q1"].text and not reasons(paying, corrected, "noted")


def test_a_reply_that_the_system_cannot_use_is_a_failure_even_when_rebuilt(name, model, paying):
    model.breaks_at = "I live in Hull"
    run = paying.replay(talk(*TURNS[:2]), through(name, embedder="hashed"))
    assert list(reasons(paying, run, "failed")) == [2] and live(paying, run) == {BEES}
    model.breaks_at = "\0"
    assert "Hull" not in paying.ask(run.id, "Ada keeps bees.").context
    assert paying.retry(run.id).failures == 0 and live(paying, run) == {BEES, HULL}


def test_an_unknown_setting_is_refused(name, paying):
    with pytest.raises(MemLensError, match=r'no setting "modle"\. The settings are: model'):
        paying.replay(talk(*TURNS), through(name, modle="m"))


def sqlite_store(file):
    """Its tables of vectors are made by hand, since the store would load an extension, which some Pythons cannot."""
    from langgraph.store.sqlite import SqliteStore

    memories = {"a": BEES, "b": HULL, "c": CELLO}
    with SqliteStore.from_conn_string(str(file), index={"embed": lambda texts: [[1.0] * 64 for _ in texts]}) as store:
        SqliteStore(store.conn).setup()
        store.conn.executescript(";".join(store.VECTOR_MIGRATIONS))
        store.is_setup = True
        for key, text in memories.items():
            store.put(("memories",), key, {"kind": "Memory", "content": {"content": text}})
    return memories


def real_store(name, model, folder):
    """Fills a store with no MemLens between the system and its model, and returns the texts by id."""
    if name == "langmem":
        return sqlite_store(folder / "store")
    environment = {"OPENAI_BASE_URL": model.url, "OPENAI_API_BASE": model.url, "OPENAI_API_KEY": "none"}
    process = Process(through(name).system, environment, lambda: False)
    try:
        process.call("open", "ada", str(folder), {"embedder": "hashed"})
        process.call("add", [message.model_dump(mode="json") for message in talk(*TURNS[:3]).conversation.messages])
        memories = process.call("changes", True)
        process.call("close")
        return memories
    finally:
        process.end()


def test_repair(name, model, paying, tmp_path):
    (setting, user), memories = PLACES[name], real_store(name, model, tmp_path)
    records = [said(user, "Hello."), *(stored(user, id, text) for id, text in memories.items())]
    [run] = paying.import_files(log(tmp_path, records), project="p")
    trace, ids = open_trace(paying, run.id), {unit.text: unit.id for unit in paying.units(run.id)}
    label(trace, "Ana", f"unit:{ids[HULL]}", "partial", correction=YORK)

    def repair(config, *flags):
        (file := tmp_path / "store.json").write_text(json.dumps(config))
        python = ("--system-python", python_for(name)) if python_for(name) else ()
        options = ("--db", paying.path, "--project", "p", "--system", name, "--system-config", file, *python)
        return memlens("repair", *options, *flags, OPENAI_BASE_URL=model.url)

    def outcomes(done):
        return {line["was"]: line["outcome"] for line in rows(done)}

    config = {"db_path": str(tmp_path / "store"), "embedder": "hashed", setting: "{user}"}
    assert "names no store" in repair({}).stderr
    assert "does not exist" in repair(config | {"db_path": str(tmp_path / "typo")}).stderr
    assert not (tmp_path / "typo").exists()
    assert "384 dimensions, and the store has 64" in repair(config | {"embedder": "local"}, "--apply").stdout
    label(trace, "Ana", f"unit:{ids[BEES]}", "hallucination")
    assert outcomes(repair(config)) == {BEES: "would_apply", HULL: "would_apply"}
    assert outcomes(repair(config, "--apply")) == {BEES: "applied", HULL: "applied"}
    assert any(YORK in text for body in model.requests for text in body.get("input", ()))
    assert outcomes(repair(config, "--apply")) == {BEES: "already_applied", HULL: "already_applied"}
