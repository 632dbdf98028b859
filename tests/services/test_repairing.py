"""`memlens repair`, on the store of a user's own class."""

import json

import pytest

from memcore.services.projects.project import open_project
from memcore.services.projects.repairs import Repairs
from memcore.services.workspace import database_of, delete_runs, open_trace
from memcore.store.rows import tuples
from tests.helpers import ROOT, label, memlens
from tests.projects import log, said, stored

ADA = {"crashes": "Owns a boat", "raises": "Is a pilot", "ignored": "Keeps bees", "sound": "Has three cats"}


@pytest.fixture
def shelf(workspace, tmp_path):
    """Every memory but "doubted" has a confirmed repair. The store has "moved" under another user."""
    logged = ADA | {"moved": "Speaks Welsh", None: "Rows", "doubted": "Plays the cello"}
    events = [said("ada", "Hello."), *(stored("ada", id, text) for id, text in logged.items())]
    [run] = workspace.import_files(log(tmp_path, events), project="p")
    for unit in workspace.units(run.id):
        verdict = "partial" if unit.text == "Plays the cello" else "hallucination"
        correction = "Has two cats" if unit.text == "Has three cats" else ""
        label(open_trace(workspace, run.id), "Ana", f"unit:{unit.id}", verdict, correction=correction)
    held = {"ada": ADA | {"doubted": "Plays the cello"}, "ben": {"moved": "Speaks Welsh"}}
    (file := tmp_path / "shelf.json").write_text(json.dumps(held))
    (tmp_path / "config.json").write_text(json.dumps({"file": str(file)}))
    return file


def repair(workspace, shelf, name, *options):
    system = ("--system", f"{ROOT / 'tests' / 'shelf.py'}:{name}", "--system-config", shelf.with_name("config.json"))
    return memlens("repair", "--db", workspace.path, "--project", "p", *system, *options)


def by_id(done, field):
    return {line["id"]: line[field] for line in map(json.loads, done.stdout.splitlines())}


def record(workspace):
    return dict(tuples(database_of(workspace), "SELECT was, bool_or(applied_at NOT NULL) FROM repaired GROUP BY was"))


def test_failures_are_reported_and_the_rest_go_on_and_a_second_run_finishes_one_that_was_cut_off(workspace, shelf):
    assert repair(workspace, shelf, "Shelf").returncode == 0 and record(workspace) == {}
    done = repair(workspace, shelf, "Shelf", "--apply")
    expected = dict.fromkeys(ADA, "failed") | {"sound": "applied", "moved": "skipped", None: "skipped"}
    assert done.returncode == 4 and by_id(done, "outcome") == expected
    why = by_id(done, "reason")
    assert "status 9" in why["crashes"] and "It is locked." in why["raises"] and "reported no error" in why["ignored"]
    assert record(workspace) == dict.fromkeys(ADA.values(), False) | {"Has three cats": True}

    again = by_id(repair(workspace, shelf, "Shelf", "--apply"), "outcome")
    assert again == expected | {"crashes": "already_applied", "sound": "already_applied"}
    assert json.loads(shelf.read_text()) == {
        "ada": {"raises": "Is a pilot", "ignored": "Keeps bees", "sound": "Has two cats", "doubted": "Plays the cello"},
        "ben": {"moved": "Speaks Welsh"},
    }
    found = Repairs(open_project(workspace, "p"))
    shown = found.explain(found.page("confirmed", 0, 50)[0])
    assert {each.repair.memory.id for each in shown if each.applied_at} == {"crashes", "sound"}
    delete_runs(workspace, [workspace.runs()[0].id], with_labels=True)
    assert record(workspace) == {} and b"Owns a boat" not in workspace.path.read_bytes()


def test_a_class_that_cannot_edit_and_an_unknown_user_are_refused(workspace, shelf):
    done = repair(workspace, shelf, "ReadOnlyShelf", "--apply")
    assert (done.returncode, done.stdout) == (1, "") and "has no method delete()" in done.stderr
    assert 'no user "eve"' in repair(workspace, shelf, "Shelf", "--user", "eve").stderr
