"""The real mem0ai package, run by MemLens against a model server on loopback."""

import json
from contextlib import contextmanager

import pytest

from memcore import Edit, Endpoint, MemLensError, Settings, Workspace, memory_system
from memcore.services.workspace import open_trace
from tests.endpoint import endpoint, says
from tests.helpers import label, memlens, rows, talk
from tests.model_for_systems import CREDULOUS, extract

KEY = "sk-test-0123456789abcdefghij"
CHAT = (
    "2023-05-01 Ada: I keep bees. My dog is called Rex.",
    "2023-06-02 Ada: I work at Ferrowave.",
    "assistant: You live in Paris.",
    "2023-07-03 Ben: I play the cello.",
)
FACTS = ["Ada keeps bees.", "Ada's dog is called Rex.", "Ada works at Ferrowave.", "Ben plays the cello."]


@pytest.fixture
def model(monkeypatch):
    with endpoint() as server:
        server.fault = extract
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        yield server


@pytest.fixture
def paying(workspace, model):
    return Workspace(workspace.path, endpoint=Endpoint(base_url=model.url, api_key=KEY, retries=0))


def mem0(**config):
    return Settings(system=memory_system("mem0", config))


def live(workspace, run):
    return [unit.text for unit in workspace.units(run.id) if unit.status == "live"]


def reasons(workspace, run, type):
    found = open_trace(workspace, run.id).events().items()
    return {step: event.reason for step, some in found for event in some if event.type == type}


def prompts(model):
    return [request["messages"][-1]["content"] for request in model.requests if "messages" in request]


def test_a_replay_a_fork_and_a_question_go_through_mem0(paying, model, tmp_path):
    real_store = {"provider": "qdrant", "config": {"path": str(tmp_path / "real")}}
    run = paying.replay(talk(*CHAT, id="Ada and Ben"), mem0(vector_store=real_store, top_k=1))
    assert live(paying, run) == FACTS and not run.failures and not (tmp_path / "real").exists()
    [call] = [each for each in open_trace(paying, run.id).calls(3, 3, with_texts=True) if each.task == "chat"]
    assert "## Observation Date\n2023-06-02" in call.data and "Ada works at Ferrowave." in call.reply
    assert model.keys == {f"Bearer {KEY}"} and KEY.encode() not in paying.path.read_bytes()

    asked = len(prompts(model))
    answer = paying.ask(run.id, "Who works at Ferrowave.")
    assert [each.version for each in answer.candidates] == ["u3.1"] and len(prompts(model)) == asked

    fork = paying.fork(run.id, Edit(action="remove_unit", target="u3.1"))
    assert live(paying, fork) == [*FACTS[:2], FACTS[3]] and not reasons(paying, fork, "noted")
    [later] = prompts(model)[asked:]  # only what follows the edit is paid for
    assert "Ada keeps bees." in later and "Ada works at Ferrowave." not in later
    mended = paying.fork(run.id, Edit(action="correct_unit", target="u1.1", text="Ada keeps wasps."))
    assert sorted(live(paying, mended)) == sorted(["Ada keeps wasps.", *FACTS[1:]])


def test_its_own_instructions_and_our_embedder_are_used_and_an_unknown_setting_is_refused(paying, model):
    run = paying.replay(talk(*CHAT), mem0(custom_instructions=CREDULOUS, embedder={"config": {"model": "local"}}))
    assert set(live(paying, run)) == {*FACTS, "Ada lives in Paris."}
    assert len(prompts(model)) == len(model.requests)
    with pytest.raises(MemLensError, match='would ignore the setting "custom_prompt"'):
        paying.replay(talk(*CHAT), mem0(custom_prompt="Be brief."))


def test_a_reply_that_mem0_takes_for_no_facts_is_a_failure_and_is_retried(paying, model):
    replies = iter([says("Sure!"), says({"facts": ["Works"]}), says({"memory": [{"fact": "Plays"}]})])
    model.fault = lambda *_: next(replies)
    run = paying.replay(talk(*CHAT), mem0())
    failed = reasons(paying, run, "failed")
    assert "not valid JSON" in failed[1] and 'lacks the list "memory"' in failed[3] and 'lacks "text"' in failed[4]
    model.fault = extract
    assert paying.retry(run.id).failures == 0 and live(paying, run) == FACTS


def test_an_address_in_its_configuration_is_obeyed_and_gets_no_key_of_ours(paying, model):
    with endpoint() as own:
        own.fault = lambda *_: says("Sure!")
        run = paying.replay(talk(CHAT[0]), mem0(llm={"config": {"openai_base_url": own.url, "api_key": "its-own"}}))
    assert own.keys == {"Bearer its-own"} and not prompts(model)
    assert "Error parsing extraction response" in reasons(paying, run, "failed")[1]


def test_more_memories_than_mem0_lists_by_default_are_all_kept_in_order(paying, model):
    many = [{"text": f"Fact {number}"} for number in range(30)]  # Mem0 lists 20 by default
    model.fault = lambda *_: says({"memory": many})
    assert live(paying, paying.replay(talk(CHAT[0]), mem0())) == [each["text"] for each in many]


@pytest.fixture
def store(tmp_path, model, monkeypatch):
    """Its `open` gives Mem0 itself, with no MemLens between."""
    monkeypatch.setenv("MEM0_TELEMETRY", "False")
    monkeypatch.setenv("MEM0_DIR", str(tmp_path / "mem0"))
    monkeypatch.delenv("OPENROUTER_API_KEY", raising=False)
    from mem0 import Memory

    class Store:
        def __init__(self):
            place = {"path": str(tmp_path / "qdrant"), "embedding_model_dims": 64}
            self.config = {"vector_store": {"config": place}, "history_db_path": str(tmp_path / "history.db")}

        @contextmanager
        def open(self):
            with Memory.from_config(self.config) as memory:
                yield memory
                memory.vector_store.client.close()

        def listing(self):
            with self.open() as memory:
                return [
                    each for user in ("ada", "ben") for each in memory.get_all(filters={"user_id": user})["results"]
                ]

    return Store()


def test_confirmed_repairs_are_made_in_a_real_store(workspace, store, tmp_path):
    with store.open() as memory:
        memory.add("I keep bees. I own a boat. I have three cats. I speak Welsh.", user_id="ada")
        memory.add("I play the cello. I build planes.", user_id="ben")
    (listing := tmp_path / "get_all.json").write_text(json.dumps({"results": store.listing()}))
    ids = {each["memory"]: each["id"] for each in store.listing()}
    corrections = {"User owns a boat.": "", "User has three cats.": "User has two cats."}
    corrections |= {"User speaks Welsh.": "", "User builds planes.": ""}
    for run in workspace.import_files(listing, project="p"):
        for unit in (each for each in workspace.units(run.id) if each.text in corrections):
            trace = open_trace(workspace, run.id)
            label(trace, "Ana", f"unit:{unit.id}", "hallucination", correction=corrections[unit.text])
    with store.open() as memory:
        memory.update(ids["User speaks Welsh."], text="User speaks Irish.")

    def repair(config, *options):
        (file := tmp_path / "config.json").write_text(json.dumps(config))
        system = ("--system", "mem0", "--system-config", file)
        return memlens("repair", "--db", workspace.path, "--project", "p", *system, *options)

    def outcomes(*options):
        return {line["was"]: line["outcome"] for line in rows(repair(store.config, *options))}

    before = store.listing()
    assert outcomes() == dict.fromkeys(corrections, "would_apply") | {"User speaks Welsh.": "skipped"}
    assert store.listing() == before
    assert outcomes("--apply", "--user", "ben") == {"User builds planes.": "applied"}
    assert sorted(outcomes("--apply").values()) == ["already_applied", "applied", "applied", "skipped"]
    assert sorted(outcomes("--apply").values()) == ["already_applied"] * 3 + ["skipped"]
    left = {"User keeps bees.", "User has two cats.", "User speaks Irish.", "User plays the cello."}
    assert {each["memory"] for each in store.listing()} == left
    with store.open() as memory:
        assert [each["event"] for each in memory.history(ids["User has three cats."])] == ["ADD", "UPDATE"]
        [best] = memory.search("two", filters={"user_id": "ada"}, top_k=1)["results"]
        assert best["memory"] == "User has two cats."
        assert "already accessed" in repair(store.config, "--apply").stderr

    place = store.config["vector_store"]["config"]
    assert "names no store" in repair({}).stderr
    assert "no Qdrant store" in repair({"vector_store": {"config": {"path": str(tmp_path / "typo")}}}).stderr
    assert 'no collection "x"' in repair({"vector_store": {"config": place | {"collection_name": "x"}}}).stderr
    assert not (tmp_path / "typo").exists()
