import pytest

from memcore.analysis.audit.auditor import audit
from memcore.inference import models
from memcore.lab import demo
from memcore.lab.demo import tours
from memcore.model.snapshot import Snapshot
from memcore.services.bookmarks import Request, apply
from memcore.services.workspace import delete_runs


def decisions(steps):
    """Without the scores, whose last digits depend on the processor."""
    return [([e.type for e in step.events], step.versions, step.answer and step.answer.text) for step in steps]


@pytest.fixture
def in_float32(own_models, monkeypatch):
    """As the demos were recorded. A faster type can tip a close decision."""
    monkeypatch.setenv("MEMLENS_FLOAT32", "1")
    models.unload()
    yield
    models.unload()


def test_the_recordings_are_what_the_pipeline_and_the_audit_make(in_float32):
    for run in (demo.CLEAN, demo.FAULTY):
        steps = list(run.fresh_steps())
        assert decisions(run.recorded_steps()) == decisions(steps), "run: python -m memcore.lab.demo"
        fresh = audit(Snapshot.of(run.story(), steps))
        assert [finding.id for finding in run.recorded_audit().findings] == [finding.id for finding in fresh.findings]


def test_each_planted_fault_is_found_and_the_clean_run_has_no_finding():
    assert demo.CLEAN.recorded_audit().findings == ()
    assert {finding.kind for finding in demo.FAULTY.recorded_audit().findings if finding.source == "check"} == {
        *("wrong_date", "wrong_person", "wish_as_fact", "assistant_only", "omitted"),
        *("stale", "duplicate", "bad_merge", "wrongly_retired", "tainted_answer"),
    }


def test_it_shows_each_kind_of_step():
    events = [event for step in demo.CLEAN.recorded_steps() for event in step.events]
    assert {event.repeat for event in events if event.type == "merged"} == {True, False}
    assert {event.correction for event in events if event.type == "superseded"} == {True, False}
    assert {event.abstained for event in events if event.type == "answered"} == {True, False}
    assert any(step.answer.follow_ups for step in demo.CLEAN.recorded_steps() if step.answer)


def test_a_deleted_demo_stays_deleted_until_its_tour_is_taken(workspace):
    demo.install_on_first_start(workspace)
    assert [run.project for run in workspace.runs()] == [demo.project.NAME] * 12 + ["default"] * 2
    faulty, clean = workspace.runs(project="default")
    own = Request(action="add", run=clean.id, address=f"./?run={clean.id}", note="Mine")
    delete_runs(workspace, [faulty.id], with_labels=False)
    assert [mark.id for mark in apply(workspace, own)][:-1] == [f"tour{number}" for number in range(1, 8)]

    assert tours.first_stop(workspace, "conversation").id == "tour1"  # which brings the deleted run back
    marks = apply(workspace, Request(action="list", run=clean.id))
    assert (len(marks), marks[-1].note) == (11, "Mine")

    delete_runs(workspace, [run.id for run in workspace.runs(project=demo.project.NAME)[1:]], with_labels=False)
    assert tours.first_stop(workspace, "project").id == "project_tour1"
    assert [run.audited for run in workspace.runs(project=demo.project.NAME)] == [True] * 12

    delete_runs(workspace, [run.id for run in workspace.runs()], with_labels=False)
    demo.install_on_first_start(workspace)
    assert workspace.runs() == []


def test_the_demo_project_has_a_current_audit_that_bears_out_its_tour(workspace):
    demo.project.install(workspace)
    runs = {run.conversation: run for run in workspace.runs()}
    assert all(run.has_a_current_audit for run in runs.values()), "run: python -m memcore.lab.demo project"
    found = {(user, finding.kind): finding for user, run in runs.items() for finding in workspace.findings(run.id)}
    assert {user for user, kind in found if kind == "leaked"} == {"farid"}
    assert found["farid", "leaked"].other_run == runs["chiara"].id
    assert found["ben", "assistant_only"].step == 8
    assert {("dev", "secret"), ("amara", "stale"), ("elin", "returned_after_deletion")} <= found.keys()
