"""Repairs follow from labels and findings, and later logs show what became of them."""

import csv
import io
import json
from datetime import datetime

import pytest

from memcore.model.kinds import KINDS
from memcore.model.labels import Label, Queue, Sampling
from memcore.model.repairs import Repair, Stored, asks_for_repair
from memcore.services.projects import repairs
from memcore.services.projects.project import open_project
from memcore.services.projects.repairs import Repairs
from memcore.services.review.reviews import Review
from memcore.services.workspace import open_trace
from memcore.store import queues
from tests.helpers import label, memlens, rows
from tests.projects import log, said, stored

MEMORIES = {
    "a1": "Owns a red boat",
    "a2": "Has three cats",
    "a3": "Plays the cello in an orchestra",
    "a4": "Lives in Hull",
    "a5": "Keeps bees",
    "a6": "Speaks Welsh",
}


def in_state(workspace, state, **scope):
    return Repairs(open_project(workspace, "p").within(**scope)).page(state, 0, 50)[0]


def imported(workspace, file):
    done = memlens("import", file, "--db", workspace.path, "--project", "p", "--no-audit")
    assert done.returncode == 0, done.stderr
    return done.stderr


def as_log(folder, memories):
    return log(folder, [said("ada", "Hello."), *(stored("ada", id, text) for id, text in memories.items())])


def as_listing(folder, memories):
    listed = [{"id": id, "memory": text, "user_id": "ada", "hash": id} for id, text in memories.items()]
    (file := folder / "get_all.json").write_text(json.dumps({"results": listed}))
    return file


def test_only_a_settled_label_that_faults_a_live_memory_is_exported(workspace, tmp_path):
    gone = [stored("ada", "a7", "Is a pilot"), {"type": "delete", "id": "a7"}]
    events = [said("ada", "Hello."), *(stored("ada", id, text) for id, text in MEMORIES.items()), *gone]
    [run] = workspace.import_files(log(tmp_path, events), project="p")
    trace = open_trace(workspace, run.id)
    label(trace, "Ana", "unit:u1.1", "other", fault="junk")
    label(trace, "Ben", "unit:u1.1", "other", fault="junk")
    label(trace, "Ana", "unit:u2.1", "partial", correction="=Has two cats", note="She said two.")
    label(trace, "Ana", "unit:u3.1", "partial")
    label(trace, "Ana", "unit:u4.1", "hallucination")
    label(trace, "Ben", "unit:u4.1", "correct")
    label(trace, "Ana", "unit:u5.1", "correct")
    label(trace, "Ana", "unit:u7.1", "hallucination", decision=True)

    delete, update = rows(memlens("export", "repairs", "--db", workspace.path))
    assert (delete["id"], delete["action"], delete["text"], delete["confirmed_by"]) == (
        "a1",
        "delete",
        None,
        ["Ana", "Ben"],
    )
    assert update == {
        "user": "ada", "id": "a2", "action": "update", "text": "=Has two cats", "was": "Has three cats",
        "reason": "She said two.", "confirmed_by": ["Ana"], "project": "p", "run": run.id, "version": "u2.1",
        "kind": None,
    }  # fmt: skip
    table = memlens("export", "repairs", "--db", workspace.path, "--run", run.id, "--format", "csv").stdout
    assert [row["text"] for row in csv.DictReader(io.StringIO(table))] == ["", "'=Has two cats"]
    assert rows(memlens("export", "labels", "--db", workspace.path))[0]["foreign_id"] == "a1"
    assert [each.memory.id for each in in_state(workspace, "review")] == ["a3", "a4"]
    assert [each.memory.id for each in in_state(workspace, "rejected")] == ["a5"]
    assert [each.memory.id for each in in_state(workspace, "confirmed", kind="junk")] == ["a1"]
    assert in_state(workspace, "applied") == in_state(workspace, "confirmed", tag="release", value="2") == []


@pytest.mark.parametrize("later", ["events", "listing", "another version of the log"])
def test_the_next_import_shows_what_took_effect_and_what_came_back(workspace, tmp_path, later):
    write = as_listing if later == "listing" else as_log
    # Enough to keep that the later file is still recognised as the same user's.
    kept = {f"k{number}": f"Visited town {number}" for number in range(12)}
    assert "Repairs" not in imported(workspace, write(tmp_path, MEMORIES | kept))
    trace = open_trace(workspace, workspace.runs()[0].id)
    for number, text in enumerate(["", "Has two cats", "", "Lives in Leeds", ""], 1):
        label(trace, "Ana", f"unit:u{number}.1", "hallucination", correction=text, decision=True)

    changed = {"a2": "Has two cats", "a4": "Lives in York"}
    added = {"b3": "User plays cello in the orchestra.", "b4": "Does not own a red boat"}
    if later == "events":
        updates = [{"type": "update", "user": "ada", "id": id, "text": text} for id, text in changed.items()]
        deletions = [{"type": "delete", "id": id} for id in ("a1", "a3")]
        file = log(tmp_path, [*updates, *deletions, *(stored("ada", id, text) for id, text in added.items())])
    else:
        file = write(tmp_path, changed | {id: MEMORIES[id] for id in ("a5", "a6")} | kept | added)
    assert "Repairs: 3 took effect, 1 came back, 1 still to do" in imported(workspace, file)
    assert len(workspace.runs()) == (2 if later == "another version of the log" else 1)

    assert {each.memory.id: each.outcome for each in in_state(workspace, "applied")} == {
        "a1": "It is gone.",
        "a2": "It was rewritten.",
        "a4": "It was changed to something else.",
    }
    [returned], [again] = in_state(workspace, "returned"), in_state(workspace, "review")
    assert (returned.memory.id, returned.now.id, again.memory.id, again.is_back) == ("a3", "b3", "b3", True)
    [pending] = repairs.confirmed(open_project(workspace, "p"))
    assert (pending.memory.id, pending.memory.run) == ("a5", workspace.runs()[-1].id)


def test_a_restored_id_came_back_but_the_twin_of_a_duplicate_did_not(workspace, tmp_path):
    imported(workspace, as_log(tmp_path, {"a1": "Keeps bees", "a2": "User keeps bees", "a3": "Is a pilot"}))
    trace = open_trace(workspace, workspace.runs()[0].id)
    label(trace, "Ana", "unit:u1.1", "other", fault="duplicate")
    label(trace, "Ana", "unit:u3.1", "hallucination")
    imported(workspace, log(tmp_path, [{"type": "delete", "user": "ada", "id": id} for id in ("a1", "a3")]))
    imported(workspace, log(tmp_path, [said("ada", "Back again."), stored("ada", "a3", "Is a pilot")]))
    assert [each.memory.id for each in in_state(workspace, "returned")] == ["a3"]
    assert [each.memory.id for each in in_state(workspace, "applied")] == ["a1"]


def test_findings_propose_deletions_until_a_reviewer_decides(workspace, tmp_path):
    events = [
        said("ada", "I keep bees in my garden."),
        stored("ada", "a1", "User keeps bees"),
        stored("ada", "a2", "User owns a yacht in Monaco"),
        said("ada", "My password is hunter2!x9."),
        stored("ada", "a3", "User's password is hunter2!x9"),
    ]
    [run] = workspace.import_files(log(tmp_path, events), project="p")
    workspace.audit(run.id)

    def exported(*flags):
        return rows(memlens("export", "repairs", "--db", workspace.path, "--project", "p", *flags))

    secret, invented = exported("--unreviewed")
    assert (secret["was"], secret["kind"], secret["confirmed_by"]) == ("User's password is hunter2!x9", "secret", [])
    assert (invented["id"], invented["action"], exported()) == ("a2", "delete", [])
    found = rows(memlens("export", "findings", "--db", workspace.path))
    assert {"a2", "a3"} <= {each["foreign_id"] for each in found}
    assert workspace.why(run.id, "u2").foreign_id == "a2"

    trace, project = open_trace(workspace, run.id), open_project(workspace, "p")
    label(trace, "Ana", "unit:u3.1", **in_state(workspace, "review")[0].acceptance().opinion())
    label(trace, "Ana", "unit:u2.1", "correct")
    assert exported("--unreviewed") == exported() == [secret | {"confirmed_by": ["Ana"]}]
    assert Repairs(project).page("review", 0, 50)[1]["review"] == 0


def test_of_two_memories_in_conflict_the_older_goes_unless_the_newer_is_to_go(workspace, tmp_path):
    events = [stored("ada", "a1", "Ada lives in Hull"), stored("ada", "a2", "Ada lives in York")]
    [run] = workspace.import_files(log(tmp_path, events), project="p")
    workspace.audit(run.id)
    [older] = in_state(workspace, "review")
    assert (older.memory.id, older.kind) == ("a1", "conflict")
    assert "Ada lives in York" in older.reason
    label(open_trace(workspace, run.id), "Ana", "unit:u2.1", "hallucination")
    assert in_state(workspace, "review") == []


def test_a_label_repairs_only_its_own_memory_though_others_have_the_same_text(workspace, tmp_path):
    owners = {"a1": "ada", "b1": "bo", "c1": "cy", "c2": "cy"}
    file = log(tmp_path, [stored(user, id, "Keeps bees") for id, user in owners.items()])
    ada, bo, cy = (open_trace(workspace, run.id) for run in workspace.import_files(file, project="p"))

    def confirmed():
        return [each.memory.id for each in in_state(workspace, "confirmed")]

    label(ada, "Ana", "unit:u1.1", "hallucination", decision=True)
    assert confirmed() == ["a1"]
    label(bo, "Ana", "unit:u1.1", "correct", decision=True)
    label(cy, "Ana", "unit:u2.1", "other", fault="duplicate", decision=True)
    assert confirmed() == ["a1", "c2"]
    workspace.delete_user("p", "cy", with_labels=True)
    assert confirmed() == ["a1"]
    assert [each.memory.id for each in in_state(workspace, "rejected")] == ["b1"]


def test_a_blind_queue_hides_its_verdicts_from_other_reviewers(workspace, tmp_path):
    [run] = workspace.import_files(as_log(tmp_path, {"a1": "Is a pilot"}), project="p")
    trace, project = open_trace(workspace, run.id), open_project(workspace, "p")
    [item] = Review(trace).items(["unit"])
    about = {"id": "q", "run": run.id, "name": "All", "by_findings": False, "population": 1, "author": "Ana"}
    queue = Queue(**about, sampling=Sampling(reviewers=2, blind=True), created_at=datetime.now())
    queues.add(trace.database, queue, {item.key: run.id})
    label(trace, "Ana", "unit:u1.1", "hallucination")
    seen = {name: Repairs(project, blind=True, reviewer=name).counts()["review"] for name in ("Ana", "Ben")}
    assert seen == {"Ana": 1, "Ben": 0}


@pytest.mark.parametrize("is_merged", [False, True])
def test_accepting_a_proposal_of_any_kind_gives_a_valid_label_that_confirms_it(is_merged):
    memory = Stored("ada", "run", "u1.1", "a1", "Keeps bees", 1, is_merged)
    where = {"id": "l", "item": "i", "author": "Ana", "conversation": "ada", "run": "run", "ref": "u1.1"}
    for kind in (None, *KINDS):
        opinion = Repair("p", memory, "review", None, kind, "").acceptance().opinion()
        assert asks_for_repair(Label(**opinion, **where, kind=memory.item_kind, text="x", created_at=datetime.now()))
