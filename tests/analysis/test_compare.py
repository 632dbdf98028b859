import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcore import MemLensError
from memcore.analysis.compare import alignment
from memcore.lab import demo
from memcore.model.findings import Audit
from memcore.model.snapshot import Snapshot
from memcore.services.workspace import database_of
from memcore.store import audits
from tests.helpers import memlens, rows, talk


def said(numbers):
    turns = (f"Ola: This is the remark with the number {number}." for number in numbers)
    return Snapshot(dict(enumerate(talk(*turns).conversation.messages, 1)), {}, {}, talk("Ola: Hi").gold)


@given(st.integers(0, 20), st.integers(1, 20), st.integers(0, 20))
def test_a_part_lines_up_with_its_place_in_the_whole(before, length, after):
    found = alignment.by_content(said(range(before + length + after)), said(range(before, before + length)))
    assert found.messages == {before + step: step for step in range(1, length + 1)}


def test_the_demos_two_runs(workspace, demo_trace, faulty_trace):
    found = workspace.compare(demo_trace.run.id, faulty_trace.run.id)
    assert (found["partial"], found["diverge_at"], found["mended"], found["questions"]) == (False, (10, 10), 0, 8)
    assert {
        "first": "Noor adopted a greyhound on 8 February 2025.",
        "second": "Noor adopted a greyhound on 9 February 2025.",
    } in found["units"]
    assert {"first": None, "second": "Noor runs a marathon every spring."} in found["units"]
    [correct] = [score for score in found["scores"] if score["name"] == "answer_correct"]
    assert (correct["first"], correct["difference"], correct["verdict"]) == (1, -found["broken"] / 8, "worse")
    assert correct["interval"][0] < correct["difference"] < correct["interval"][1] < 0
    backwards = workspace.compare(faulty_trace.run.id, demo_trace.run.id)
    assert (backwards["mended"], backwards["regressions"]) == (found["broken"], 0)


def test_only_the_shared_part_counts(workspace):
    turns = ["Ola: I keep bees.", "Ola: I own a red canoe.", "Ola: I teach Latin.", "Ola: I play the tuba."]
    whole = workspace.replay(talk(*turns, "2024-05-01 Ola: I live in Turku, near the river."))
    part = workspace.replay(talk("2024-05-01 Ola: I live in Turku, near the river.", id="other"))
    found = workspace.compare(whole.id, part.id)
    assert (found["partial"], found["units"], found["diverge_at"], found["judge"]) == (True, [], None, None)
    assert [(size["shared_messages"], size["messages"]) for size in found["sizes"]] == [(1, 5), (1, 1)]
    with pytest.raises(MemLensError, match="no dialogue in common"):
        workspace.compare(part.id, workspace.replay(talk("Eli: I row.", id="third")).id)


def test_two_judges_are_never_compared(workspace, demo_trace, faulty_trace):
    own = demo.CLEAN.recorded_audit()
    judgements = [judgement.model_copy(update={"judge": "Another"}) for judgement in own.judgements]
    audits.save(
        database_of(workspace),
        demo_trace.run.id,
        Audit(judge="Another", steps=own.steps, judgements=judgements, findings=()),
    )
    assert workspace.compare(demo_trace.run.id, faulty_trace.run.id)["judge"] == own.judge
    with pytest.raises(MemLensError, match="has not judged both"):
        workspace.compare(demo_trace.run.id, faulty_trace.run.id, judge="Another")


def test_a_regression_fails_a_job(workspace, demo_trace, faulty_trace):
    clean, faulty = demo_trace.run.id, faulty_trace.run.id
    gates = ("--fail-if", "regressions>0", "--fail-if", "answer_correct<-0.1", "--db", workspace.path)
    failed = memlens("compare", clean, faulty, *gates)
    assert (failed.returncode, failed.stderr.count("Failed:")) == (3, 2)
    assert rows(memlens("compare", faulty, clean, *gates))[0]["broken"] == 0


def test_fork_and_sweep_by_command(workspace, demo_trace):
    run, db = demo_trace.run.id, ("--db", workspace.path)
    [found] = rows(memlens("fork", run, "remove-message", "m25", *db))
    assert ("broken", "Kestrel Maps") in [(answer["outcome"], answer["second"]) for answer in found["answers"]]
    own, strict = rows(memlens("sweep", run, "gate", "0.9", *db))
    assert (own["run"], strict["value"]) == (run, 0.9)
    assert strict["memory_tokens"] < own["memory_tokens"]
    assert "no such setting" in memlens("fork", run, "--set", "gates=1", *db).stderr
