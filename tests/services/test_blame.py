"""From a bad reply to the memories behind it, the answer without one, and its repair."""

import pytest

from memcore import Workspace
from memcore.model.errors import InputError
from memcore.services.blaming import queueing, ranking, search, suspects, trying
from memcore.services.blaming.search import Among
from tests.helpers import label, memlens, rows, talk
from tests.projects import log, said, stored

REPLY = "Happy to help with Friday! Since you don't eat meat, try the risotto. They take bookings until nine."


@pytest.fixture
def shop(workspace, tmp_path):
    events = [
        said("ana", "My sister is a vegetarian."),
        stored("ana", "a1", "Is a vegetarian"),
        stored("ana", "a2", "Works late on Fridays"),
        stored("ana", "a3", "Lives in Lisbon"),
        {"type": "search", "user": "ana", "query": "What is the user's diet?", "results": [{"id": "a1"}]},
        {"type": "update", "user": "ana", "id": "a3", "text": "Lives in Oslo"},
        stored("ben", "b1", "Keeps bees"),
        {"type": "delete", "user": "ben", "id": "b1"},
        {"type": "search", "user": "ben", "query": "hobbies", "results": [{"id": "b1", "text": "Keeps bees"}]},
    ]
    workspace.import_files(log(tmp_path, events), project="shop")
    return workspace


def likeliest(workspace, reply, among):
    return suspects.explain(workspace, search.search(workspace, among, reply).leads, 1)[0]


def test_the_command_finds_a_memory_that_the_reply_only_implies(shop):
    first, *others = rows(memlens("blame", REPLY, "--db", shop.path))
    assert (first["user"], first["text"], first["foreign_id"]) == ("ana", "Is a vegetarian", "a1")
    assert "sister is a vegetarian" in first["said"]
    assert [each["question"] for each in first["returned_by"]] == ["What is the user's diet?"]
    assert "meat" in first["matched"]
    assert len({(row["run"], row["unit"]) for row in others}) == len(others) == 3


def test_replaced_and_deleted_memories_are_found_with_what_ended_them(shop):
    found = rows(memlens("blame", "As you live in Lisbon, take the tram.", "--user", "ana", "--db", shop.path))
    assert (found[0]["text"], found[0]["ended"]["replaced_by"]) == ("Lives in Lisbon", "Lives in Oslo")
    assert {row["user"] for row in found} == {"ana"}
    deleted = likeliest(shop, "How are your hives?", Among("shop", "ben"))
    assert (deleted.unit.status, deleted.returned[0].question) == ("pruned", "hobbies")
    with pytest.raises(InputError, match="nothing to repair"):
        queueing.queue(deleted, "Rui")


@pytest.mark.parametrize(
    ("arguments", "error"),
    [([" ? "], "no words"), (["word " * 1000], "5,000 characters"), (["Hello", "--user", "zoe"], 'no user "zoe"')],
)
def test_bad_input_is_named(shop, arguments, error):
    done = memlens("blame", *arguments, "--db", shop.path)
    assert done.returncode
    assert error in done.stderr


def test_too_many_memories_to_embed_are_narrowed_by_words_and_that_is_said(shop, monkeypatch):
    monkeypatch.setattr(search, "MOST_EMBEDDED", 2)
    found = search.search(shop, Among("shop"), "How are your bees?")
    assert [each.unit.text for each in suspects.explain(shop, found.leads, 5)] == ["Keeps bees"]
    assert "by their words, and 1 of them by meaning" in found.coverage


def test_among_many_memories_the_best_are_read_again_by_a_language_model(shop, monkeypatch):
    def lead_over_the_next():
        first, second, *_ = search.search(shop, Among("shop"), REPLY).leads
        return first.score - second.score

    lead = lead_over_the_next()
    monkeypatch.setattr(ranking, "MANY", 2)
    assert lead_over_the_next() > lead
    assert likeliest(shop, REPLY, Among("shop")).unit.text == "Is a vegetarian"


def test_the_answer_is_tried_without_the_memory_on_a_read_only_database(workspace):
    chat = talk("Ines: My dog is called Biscuit.", "Ines: I work at a bakery.", ask=["What is Ines's dog called?"])
    run = workspace.replay(chat)
    reader, reply = Workspace(workspace.path, read_only=True), "Give Biscuit a treat from me!"
    suspect = likeliest(reader, reply, Among(run.project, run=run.id))
    trial = trying.plan(suspect, reply)
    before, after = trying.answers(reader, suspect, trial)
    assert trial.source == "recorded"
    assert "Biscuit" in before.text
    assert "Biscuit" not in after.text + after.context


def test_a_queued_repair_is_exported_and_undoing_it_restores_the_earlier_decision(shop):
    suspect = likeliest(shop, REPLY, Among("shop", "ana"))
    label(suspect.trace, "Rui", f"unit:{suspect.unit.id}", "correct", decision=True)
    for reviewer, author in ((None, "Anonymous"), ("Rui", "Rui")):
        queueing.queue(suspect, reviewer)
        [row] = rows(memlens("export", "repairs", "--db", shop.path))
        assert (row["id"], row["action"], row["confirmed_by"]) == ("a1", "delete", [author])
        [repair] = queueing.queued([suspect], reviewer).values()
        assert queueing.can_undo(repair, "Someone else") == (reviewer is None)
        queueing.undo(suspect, repair.deciding)
        assert rows(memlens("export", "repairs", "--db", shop.path)) == []
    assert shop.labels()[-1].verdict == "correct"
