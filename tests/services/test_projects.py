"""Later logs extend a project's runs, and a project's figures count each user once."""

import gzip
import json
import random
from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcore import Edit, Workspace, read
from memcore.analysis import intervals
from memcore.formats.document import Node
from memcore.services.projects import repeats
from memcore.services.projects.project import open_project
from memcore.services.workspace import database_of, open_receiver, open_trace
from memcore.store.health import Sums
from tests.helpers import label
from tests.projects import log, said, stored
from tests.releases import freeze

MONDAY = [
    said("ada", "I keep bees."),
    stored("ada", "a1", "Keeps bees"),
    said("bo", "Hi"),
    stored("bo", "b1", "Said hi"),
]
TUESDAY = [said("ada", "I sold the hives."), {"type": "delete", "id": "a1"}, stored("ada", "a2", "Sold her hives")]


def contents(workspace, run):
    messages = [m.text for m in open_trace(workspace, run.id).conversation().messages if m.text]
    return messages, [(unit.text, unit.status) for unit in workspace.units(run.id)]


def dated(events):
    return [event | {"at": str(datetime(2026, 1, 5) + timedelta(hours=n))} for n, event in enumerate(events)]


@pytest.mark.parametrize("start", [0, 2, 4], ids=["repeats", "overlaps", "only new"])
@pytest.mark.parametrize("with_times", [True, False])
def test_a_later_log_extends_the_runs_and_keeps_their_labels(workspace, tmp_path, start, with_times):
    events = dated(MONDAY + TUESDAY) if with_times else MONDAY + TUESDAY
    ada, bo = workspace.import_files(log(tmp_path, events[:4]), project="p", tags={"release": "1"})
    label(open_trace(workspace, ada.id), "Ana", "unit:u1.1", "correct")
    for _ in range(2):
        workspace.import_files(log(tmp_path, events[start:]), project="p", tags={"release": "2"})
        assert [run.id for run in workspace.runs()] == [ada.id, bo.id]
        assert contents(workspace, ada) == (
            ["I keep bees.", "I sold the hives."],
            [("Keeps bees", "pruned"), ("Sold her hives", "live")],
        )
        assert contents(workspace, bo) == (["Hi"], [("Said hi", "live")])
    assert [dict(unit.version.tags) for unit in workspace.units(ada.id)] == [{"release": "1"}, {"release": "2"}]
    assert len(workspace.labels(ada.id)) == 1


def test_without_a_project_a_later_log_makes_a_run_beside_and_only_the_newest_counts(workspace, tmp_path):
    workspace.import_files(log(tmp_path, MONDAY))
    workspace.import_files(log(tmp_path, MONDAY + TUESDAY))
    health = open_project(workspace, "default").health()
    assert (len(workspace.runs()), health.users, health.memories, health.unchecked) == (3, 2, 2, 2)


def test_a_memory_that_is_added_again_after_its_deletion_is_not_taken_for_a_repeat(workspace, tmp_path):
    add, delete = stored("ada", "a1", "Keeps bees"), {"type": "delete", "id": "a1", "user": "ada"}
    workspace.import_files(log(tmp_path, [add, delete]), project="p")
    [run] = workspace.import_files(log(tmp_path, [add, delete, add]), project="p")
    assert contents(workspace, run)[1] == [("Keeps bees", "pruned"), ("Keeps bees", "live")]


def test_a_later_log_may_have_only_messages(workspace, tmp_path):
    workspace.import_files(log(tmp_path, MONDAY), project="p")
    [bo] = workspace.import_files(log(tmp_path, [said("bo", "Bye")]), project="p")
    assert contents(workspace, bo) == (["Hi", "Bye"], [("Said hi", "live")])


def test_a_changed_log_makes_a_run_beside(workspace, tmp_path):
    events = [each for n in range(6) for each in (said("ada", f"Fact {n}."), stored("ada", str(n), f"Fact {n}"))]
    [first] = workspace.import_files(log(tmp_path, events), project="p")
    [second] = workspace.import_files(log(tmp_path, events[:4] + events[6:]), project="p")
    assert first.id != second.id and open_project(workspace, "p").runs() == [second]


@pytest.mark.parametrize("with_ids", [True, False])
def test_a_whole_listing_ends_what_it_lacks_and_a_listing_of_news_does_not(workspace, tmp_path, with_ids):
    def live_after(*texts):
        rows = [{"user_id": "ada", "memory": text} | ({"id": text.lower()} if with_ids else {}) for text in texts]
        [run] = workspace.import_files(log(tmp_path, rows), project="p")
        return [unit.text for unit in workspace.units(run.id) if unit.status == "live"]

    assert live_after("Bees", "Cello", "Hull") == ["Bees", "Cello", "Hull"]
    assert live_after("Bees", "Hull", "Tea") == ["Bees", "Hull", "Tea"]
    assert live_after("Kayak") == ["Bees", "Hull", "Tea", "Kayak"]
    assert len(workspace.runs()) == 1


def test_live_events_and_files_extend_the_same_run(workspace, tmp_path):
    [ada, _] = workspace.import_files(log(tmp_path, MONDAY), project="p")
    events = [Node(event | {"project": "p", "event_id": str(n)}, "test") for n, event in enumerate(TUESDAY)]
    receiver = open_receiver(workspace)
    assert [receiver.receive(events, "events") for _ in range(2)] == [3, 0]
    workspace.import_files(log(tmp_path, MONDAY + TUESDAY), project="p")
    assert contents(workspace, ada)[1] == [("Keeps bees", "pruned"), ("Sold her hives", "live")]
    assert [run.is_live for run in workspace.runs()] == [True, False]


def test_a_run_of_the_first_release_is_in_the_default_project_and_can_grow(workspace, tmp_path):
    (file := tmp_path / "old.duckdb").write_bytes(gzip.decompress((freeze.HERE / "0.1.0" / "traces.gz").read_bytes()))
    assert {run.project for run in Workspace(file).runs()} == {"default"}
    [ada, _] = workspace.import_files(log(tmp_path, MONDAY))
    fork = workspace.fork(ada.id, Edit(action="remove_unit", target="u1.1"))
    with database_of(workspace).transaction() as connection:
        connection.execute("DELETE FROM logged")  # that release kept no digests
    workspace.import_files(log(tmp_path, MONDAY + TUESDAY), project="default")
    assert contents(workspace, ada)[1] == [("Keeps bees", "pruned"), ("Sold her hives", "live")]
    assert contents(workspace, fork)[0] == ["I keep bees."]


def test_a_grown_conversation_is_replayed_only_from_where_it_stopped(workspace, tmp_path):
    texts = ["I work at Ferrowave.", "My dog is called Pixel.", "I now work at Brightkiln."]
    messages = [{"speaker": "Ada", "text": text, "metadata": {"day": n}} for n, text in enumerate(texts)]

    def replay(some, **options):
        file = log(tmp_path, [{"id": "ada", "messages": some, "questions": ["Where does Ada work?"]}])
        return workspace.audit(workspace.replay(read(file)[0], **options).id)

    first = replay(messages[:2], project="p")
    grown = replay(messages[2:], project="p")
    assert grown.id == first.id and [a.text for a in workspace.answers(grown.id).values()] == [
        "Ferrowave",
        "Brightkiln",
    ]
    assert [dict(unit.version.tags)["day"] for unit in workspace.units(grown.id)] == ["0", "1", "2"]
    assert workspace.findings(grown.id) == workspace.findings(workspace.audit(grown.id).id)
    assert replay(messages, project="p").steps == grown.steps


def test_tags_come_from_metadata_but_secrets_do_not(workspace, tmp_path):
    metadata = {"app": {"release": 2}, "beta": True, "api_key": "k-123", "path/to": "x", "list": [1]}
    events = [stored("ada", "a1", "Keeps bees") | {"metadata": metadata}, stored("bo", "b1", "Rows")]
    ada, _ = workspace.import_files(log(tmp_path, events), project="p")
    assert dict(workspace.units(ada.id)[0].version.tags) == {"app.release": "2", "beta": "true", "path/to": "x"}
    groups = open_project(workspace, "p").health_by(tag="path/to")
    assert [(each.group, each.memories) for each in groups] == [("x", 1), (None, 1)]
    assert b"k-123" not in workspace.path.read_bytes()


def test_the_demos_faults_are_counted_once_for_each_live_memory(faulty_trace, workspace):
    health, live = open_project(workspace, "default").health(), [u for u in faulty_trace.units() if not u.ending]
    assert health.memories == len(live) and health.unchecked == 0
    assert 0 < health.flagged == sum(health.severities.values()) <= sum(health.kinds.values())
    assert json.loads(health.model_dump_json())["interval"] is None


@given(st.integers(0, 12), st.data())
def test_any_window_of_a_log_adds_only_what_is_new(length, data):
    done = data.draw(st.integers(0, length))
    start = data.draw(st.integers(0, done))
    window = range(start, data.draw(st.integers(start, length)))
    found = repeats.find(range(done), window, [data.draw(st.booleans())] * len(window))
    assert not found.is_rewrite
    assert [n for place, n in enumerate(window) if place not in found.places] == [n for n in window if n >= done]


def test_the_interval_covers_the_true_share_when_a_users_memories_go_wrong_together():
    chance, covered = random.Random(0), 0
    for _ in range(300):
        users = [(chance.randint(5, 60), chance.betavariate(0.6, 2.4)) for _ in range(30)]
        counts = [(total, sum(chance.random() < risk for _ in range(total))) for total, risk in users]
        totals = [sum(t**a * f**b for t, f in counts) for a, b in ((1, 0), (0, 1), (2, 0), (0, 2), (1, 1))]
        low, high = intervals.of_flagged_share(Sums(None, 30, *totals[:2], 0, [], *totals[2:]))
        covered += low <= 0.2 <= high
    assert 0.9 <= covered / 300 < 1
