"""Dumps of Zep, Graphiti and LangGraph."""

import json
from datetime import date

import pytest

from tests.intake import live_memories, trace_of


@pytest.fixture
def load(workspace, tmp_path):
    def load(*contents):
        paths = [tmp_path / f"dump{n}.json" for n in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_text(json.dumps(content))
        return workspace.import_files(*paths)[0].origin.skipped

    return load


@pytest.mark.parametrize("uuid", ["uuid", "uuid_"])
@pytest.mark.parametrize("sender", [{"role_name": "Ada", "graph_uuid": "g"}, {"name": "Ada", "thread_uuid": "t"}])
def test_zep_4(load, workspace, uuid, sender):
    times = {"reference_time": "2024-03-15T09:00:00Z", "created_at": "2025-01-01T10:00:00Z"}
    said = {uuid: "e1", "content": "News: I moved to Hull.", "role": "user"} | sender | times
    reply = said | {uuid: "e2", "content": "Good!", "role": "assistant", "role_name": None, "name": None}
    edge = {uuid: "f", "fact": "Lives in Hull", "episode_uuids": ["e1"], "graph_uuid": "g"}
    skipped = load({"items": [edge], "next_cursor": "more"}, [said, reply])
    [unit] = (trace := trace_of(workspace, "g")).units()
    assert [(m.speaker, m.role, m.text, m.day) for m in trace.conversation().messages] == [
        ("Ada", "user", "News: I moved to Hull.", date(2024, 3, 15)),
        ("Assistant", "assistant", "Good!", date(2024, 3, 15)),
    ]
    assert ([span.message for span in unit.sources], unit.version.fact.inferred) == (["e1"], False)
    assert "later pages were not given" in skipped[0]


def episode(number, day):
    return {"uuid": f"e{number}", "content": "Ada: Hi.", "valid_at": day, "created_at": f"2025-01-01T1{number}:00:00"}


EPISODES = [episode(1, "2024-01-01"), episode(2, "2024-03-01"), episode(3, "2024-09-01")]
LEASE = {"uuid": "f", "fact": "Rents a flat", "episodes": ["e1"], "created_at": "2025-01-01T11:00:05"}


@pytest.mark.parametrize("expired", [None, "2025-01-01T11:00:09"])
@pytest.mark.parametrize(
    ("until", "step"), [("2023-06-01", 1), ("2024-06-01", 3), ("2024-12-01", None), ("2030-01-01", None)]
)
def test_a_fact_whose_end_is_known_from_the_start_lasts_until_then(load, workspace, expired, until, step):
    load([LEASE | {"invalid_at": until, "expired_at": expired}, *EPISODES])
    [unit] = trace_of(workspace, "dump0").units()
    assert (unit.ending and unit.ending.step) == step


@pytest.mark.parametrize(("until", "left"), [("2024-06-01", []), ("2030-01-01", ["Rents a flat"])])
def test_with_no_episodes_the_systems_clock_decides(load, workspace, until, left):
    load([LEASE | {"invalid_at": until, "expired_at": "2025-01-01T11:00:09"}])
    assert live_memories(workspace) == {"dump0": left}


def test_a_fact_that_a_missing_episode_ended(load, workspace):
    load([LEASE | {"invalid_at": "2024-06-01", "expired_at": "2025-01-01T13:00:05"}, EPISODES[0]])
    assert live_memories(workspace) == {"dump0": []}


ADA, BO = ({"namespace": [user], "key": "k", "value": {"text": user}} for user in ("ada", "bo"))


@pytest.mark.parametrize(
    ("dumps", "ada", "bo"),
    [
        (([ADA, BO], [ADA]), ["ada"], []),
        (({"items": [ADA, BO]}, {"items": []}), [], []),
        (([ADA], [BO]), ["ada"], ["bo"]),
        (([ADA, BO], [ADA], [BO]), ["ada"], ["bo"]),
    ],
)
def test_a_namespace_that_a_later_dump_lacks(load, workspace, dumps, ada, bo):
    load(*dumps)
    assert live_memories(workspace) == {"ada": ada, "bo": bo}
    assert len(trace_of(workspace, "bo").units()) == 1
