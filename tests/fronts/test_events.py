"""MemLens's own events, in a file and at their route."""

import json
from datetime import date

import httpx
import pytest

from memcore import Tracer
from memcore.model.errors import InputError
from memcore.services.workspace import database_of
from memcore.store import imports
from tests.intake import live_memories, receiving, trace_of

ADA = {"type": "add", "user": "ada", "id": "home", "text": "Lives in Hull"}
BO = {"type": "add", "user": "bo", "id": "home", "text": "Lives in Leeds"}
MOVE = {"type": "update", "id": "home", "text": "Lives in York"}


@pytest.fixture
def post(workspace):
    with receiving(workspace) as url:
        yield lambda *events: httpx.post(f"{url}/api/events", json=events, trust_env=False, timeout=60).json()


@pytest.fixture(params=["a file", "one request", "a request each"])
def give(request, workspace, tmp_path, post):
    """Returns what was skipped."""

    def give(*events):
        if request.param == "a file":
            (file := tmp_path / "events.json").write_text(json.dumps(events))
            return workspace.import_files(file)[0].origin.skipped
        replies = [post(*events)] if request.param == "one request" else list(map(post, events))
        if error := replies[-1].get("error"):
            raise InputError(error)
        return [note for reply in replies for note in reply.get("skipped", ())]

    return give


def test_other_names_for_the_user_and_the_time(give, workspace):
    events = [{"type": "add", "user_id": user, "text": user, "timestamp": "2024-03-15T09:00"} for user in ("ada", "bo")]
    assert not give(*events)
    assert live_memories(workspace) == {"ada": ["ada"], "bo": ["bo"]}
    assert trace_of(workspace, "bo").day(1) == date(2024, 3, 15)


def test_unused_fields_are_named(give):
    search = {"type": "search", "user": "ada", "query": "Where?", "results": [{"id": "home", "rank": 1}]}
    skipped = give(ADA | {"mood": "good", "empty": None}, search)
    assert [name for note in skipped for name in note.partition(": ")[2].split(", ")] == ["mood", "rank"]


@pytest.mark.parametrize("change", [MOVE, {"type": "delete", "id": "home"}, MOVE | {"type": "upsert"}])
def test_a_change_that_could_be_either_users_is_refused(give, change):
    with pytest.raises(InputError, match='"ada" and "bo" each have a memory with this id'):
        give(ADA, BO, change)


def test_so_is_one_that_goes_by_a_shared_text(give):
    with pytest.raises(InputError, match="a memory with this text"):
        give(ADA, ADA | {"user": "bo"}, {"type": "update", "previous": "Lives in Hull", "text": "Lives in York"})


@pytest.mark.parametrize("end", [{"type": "delete", "id": "home"}, {"type": "clear"}])
def test_it_is_not_once_only_one_of_them_has_the_memory(give, workspace, end):
    give(ADA, BO, end | {"user": "bo"}, MOVE)
    assert live_memories(workspace) == {"ada": ["Lives in York"], "bo": []}


def test_clearing_everyone_spares_other_systems(give, workspace):
    give(ADA, BO, ADA | {"user": "cy", "system": "Other"}, {"type": "clear", "user": "*"})
    assert live_memories(workspace) == {"ada": [], "bo": [], "cy": ["Lives in Hull"]}


def test_an_event_id_belongs_to_its_system_and_user(post):
    events = [each | {"event_id": 1} for each in (ADA, BO, ADA | {"system": "Other"})]
    assert [post(*events[:2]), post(*events), post(*events)] == [{"stored": n} for n in (2, 1, 0)]


def test_a_retry_is_a_repeat_even_if_its_user_is_no_longer_clear(post):
    move = MOVE | {"event_id": "move"}
    assert [post(ADA, move), post(BO), post(move)] == [{"stored": n} for n in (2, 1, 0)]


def test_deleting_a_run_forgets_its_own_event_ids(post, workspace):
    post(*(events := [ADA | {"event_id": 1}, BO | {"event_id": 2}]))
    workspace.delete_run(trace_of(workspace, "bo").run.id)
    assert post(*events) == {"stored": 1}
    assert live_memories(workspace)["bo"] == ["Lives in Leeds"]


def test_retries_of_what_the_first_release_stored(post, workspace):
    events = [ADA, BO, MOVE | {"user": "bo"}, {"type": "delete", "id": "home", "user": "bo"}]
    post(*events)
    imports.claim_events(database_of(workspace), [(imports.live_id("Traced", "ada"), str(n)) for n in range(4)])
    retries = [event | {"event_id": n} for n, event in enumerate(events)]
    assert [post(*retries), post(retries[1])] == [{"stored": 0}] * 2
    others = [ADA | {"user": "cy"}, ADA | {"system": "Other"}, BO | {"text": "Keeps hens"}]
    assert post(*(event | {"event_id": 0} for event in others)) == {"stored": 3}
    assert post({"type": "delete", "id": "home", "user": "cy", "event_id": 1}) == {"stored": 1}


def test_the_tracer_and_the_address_name_a_project(workspace, monkeypatch):
    monkeypatch.setenv("MEMLENS_PROJECT", "shop")
    with receiving(workspace) as url:
        tracer = Tracer(url, tags={"release": "1", "plan": "free"})
        tracer.add("home", "Lives in Hull", user="ada", metadata={"release": "2"})
        assert tracer.flush(60)
        events = [BO, BO | {"user": "cy", "project": "own"}]
        assert httpx.post(f"{url}/api/events?project=desk", json=events, trust_env=False, timeout=60).is_success
    assert {run.conversation: run.project for run in workspace.runs()} == {"ada": "shop", "bo": "desk", "cy": "own"}
    assert dict(trace_of(workspace, "ada").units()[0].version.tags) == {"release": "2", "plan": "free"}


@pytest.mark.parametrize(("project", "is_told"), [(None, True), ("desk", True), ("shop", False)])
def test_a_file_that_names_another_project(workspace, tmp_path, project, is_told):
    (file := tmp_path / "events.json").write_text(json.dumps([ADA | {"project": "shop"}]))
    [run] = workspace.import_files(file, project=project)
    assert ['the project "shop"' in note for note in run.origin.skipped] == [True] * is_told


def test_mem0s_metadata_and_a_strangers_result(workspace):
    class Leaky:
        def add(self, messages, user_id, metadata):
            return {"results": [{"id": "home", "memory": messages, "event": "ADD"}]}

        def search(self, query, user_id):
            return {"results": [{"id": "home", "memory": "Lives in Leeds", "user_id": "bo"}]}

    with receiving(workspace) as url:
        client = (tracer := Tracer(url, project="shop")).wrap(Leaky())
        client.add("Lives in Leeds", user_id="bo", metadata={"release": "2"})
        client.search("Where?", user_id="ada")
        assert tracer.flush(60)
    bo, ada = trace_of(workspace, "bo"), trace_of(workspace, "ada")
    assert bo.units()[0].version.tags == (("release", "2"),)
    assert not bo.answers()
    assert [answer.unmatched_text for answer in ada.answers().values()] == ["Lives in Leeds"]
