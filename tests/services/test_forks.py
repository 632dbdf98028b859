import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memcore import Edit, MemLensError, Settings, Workspace
from memcore.analysis.review import cases
from memcore.fronts.html import desk
from memcore.lab import demo
from memcore.model.conversation import Transcript
from memcore.services.catalogue import Catalogue
from memcore.services.forking import fixes
from memcore.services.workspace import open_trace
from tests.helpers import label, talk, write_lines
from tests.speedups.shared_models import not_sharing

STORY = demo.CLEAN.story()
UNASKED = STORY.model_copy(update={"conversation": STORY.conversation.model_copy(update={"questions": ()})})


def live(workspace, run):
    return [unit.text for unit in workspace.units(run.id) if unit.status == "live"]


def unit_with(workspace, run, words):
    return next(unit.id for unit in workspace.units(run.id) if words in unit.text)


def decisions(workspace, run):
    trace = open_trace(workspace, run.id)
    return trace.events(), trace.units(), {id: answer.context for id, answer in trace.answers().items()}


@pytest.fixture(scope="module")
def family(tmp_path_factory):
    """A run, a fork of it with an edit, and a fork of that with other settings from half-way."""
    workspace = Workspace(tmp_path_factory.mktemp("forks") / "traces.duckdb")
    with not_sharing():
        root = workspace.replay(UNASKED)
        child = workspace.fork(root.id, Edit(action="remove_unit", target=unit_with(workspace, root, "clarinet")))
        grandchild = workspace.fork(child.id, step=20, settings=Settings(gate=0.7, synthesis=False))
    return workspace, [root, child, grandchild]


@settings(max_examples=6)
@given(which=st.integers(0, 2), step=st.integers(1, len(UNASKED.conversation.messages)))
def test_a_fork_with_no_change_reproduces_its_parent(family, which, step):
    workspace, runs = family
    with not_sharing():
        fork = workspace.fork(runs[which].id, step=step)
    assert (fork.parent, fork.finished) == (runs[which].id, True)
    assert decisions(workspace, fork) == decisions(workspace, runs[which])


@pytest.mark.slow
@pytest.mark.usefixtures("own_models")
@settings(max_examples=6, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(turns=st.lists(st.sampled_from(STORY.conversation.messages), min_size=2, max_size=12), data=st.data())
def test_so_does_one_of_any_conversation(workspace, turns, data):
    run = workspace.replay(
        talk(*(f"{m.at.date()} {m.speaker}: {m.text}" for m in turns), ask=["Where does Noor work?"])
    )
    fork = workspace.fork(run.id, step=data.draw(st.integers(1, run.steps)))
    assert decisions(workspace, fork) == decisions(workspace, run)


@pytest.mark.parametrize(
    ("action", "target", "details", "gained", "lost"),
    [
        ("edit_message", "m31", {"text": "I moved to Leeds last week."}, "Leeds", "Cardiff"),
        ("remove_message", "m25", {}, "Kestrel Maps", "Tidewater"),
        ("add_unit", "m30", {"text": "Noor works at Orbital Foods."}, "Orbital Foods", "Tidewater"),
        ("keep", "m35", {"text": "Thanks, bye!"}, "bye", None),
        ("correct_unit", "clarinet", {"text": "Noor plays the oboe."}, "oboe", "clarinet"),
        ("correct_unit", "flat white, and takes", {"text": "Noor drinks cortados."}, "cortados", None),
        ("remove_unit", "Cardiff", {}, "Bristol", "Cardiff"),
        ("keep_apart", "Tidewater", {}, "Kestrel Maps", None),
        ("replace", "piano", {"other": "clarinet"}, None, "clarinet"),
        ("merge", "piano", {"other": "clarinet"}, "wind band. Noor also plays the piano", None),
    ],
)
def test_each_edit(family, action, target, details, gained, lost):
    workspace, [root, *_] = family
    target = target if target[1:].isdigit() else unit_with(workspace, root, target)
    details = {name: unit_with(workspace, root, value) if name == "other" else value for name, value in details.items()}
    fork = workspace.fork(root.id, Edit(action=action, target=target, **details))
    before, after = (" | ".join(live(workspace, run)) for run in (root, fork))
    assert gained is None or (gained in after and gained not in before)
    assert lost is None or (lost in before and lost not in after)
    assert workspace.units(fork.id, step=fork.fork.step - 1) == workspace.units(root.id, step=fork.fork.step - 1)


def test_an_earlier_fork_keeps_its_parents_edit_and_outlives_it(workspace):
    root = workspace.replay(talk("Ola: I keep bees.", "Ola: I own a red canoe.", "Ola: I teach Latin."))
    child = workspace.fork(root.id, Edit(action="correct_unit", target="u3.1", text="Ola teaches Greek."))
    assert workspace.fork(root.id, Edit(action="correct_unit", target="u3.1", text="Ola teaches Greek.")) == child
    grandchild = workspace.fork(child.id, Edit(action="remove_message", target="m1"))
    workspace.delete_run(child.id)
    workspace.delete_run(root.id)
    assert live(workspace, grandchild) == ["Ola owns a red canoe.", "Ola teaches Greek."]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"edit": Edit(action="remove_unit", target="u999.1")}, "no unit"),
        ({"edit": Edit(action="remove_message", target="m999")}, "no message"),
        ({"edit": Edit(action="correct_unit", target="u1.1", text=" ")}, "from 1 to 2,000"),
        ({"edit": Edit(action="keep", target="m2", text="never said")}, "does not have the words"),
        ({"edit": Edit(action="keep_apart", target="u1.1")}, "added as it is"),
        ({"edit": Edit(action="merge", target="u1.1", other="u3.1")}, "was not in memory"),
        ({"step": 999}, "no step 999"),
        ({"step": 9, "settings": Settings(embedder="another")}, "must begin at step 1"),
    ],
)
def test_a_bad_fork_stores_nothing(family, arguments, message):
    workspace, [root, *_] = family
    before = workspace.runs()
    with pytest.raises(MemLensError, match=message):
        workspace.fork(root.id, **arguments)
    assert workspace.runs() == before


def test_another_systems_run_goes_on_with_our_pipeline(workspace, tmp_path):
    def said(text):
        return {"type": "message", "user": "ola", "speaker": "Ola", "role": "user", "text": text}

    added = {"type": "add", "user": "ola", "id": "a", "text": "Ola keeps wasps"}
    events = [said("I keep bees."), added, said("I own a red canoe."), said("I teach Latin.")]
    [run] = workspace.import_files(write_lines(tmp_path / "acme.jsonl", *events))
    fork = workspace.fork(run.id, Edit(action="correct_unit", target="u1.1", text="Ola keeps bees"))
    assert live(workspace, fork) == ["Ola keeps bees", "Ola owns a red canoe.", "Ola teaches Latin."]
    assert f"takes over from {run.system}" in fork.fork.summary
    assert (fork.as_of(1).system, fork.as_of(2).system) == (run.system, "MemLens")
    assert [event.type for event in open_trace(workspace, fork.id).events()[1]][-1] == "superseded"
    # It had yet to act on the canoe, so that is read too.
    assert "Ola owns a red canoe." in live(workspace, workspace.fork(run.id, step=3))
    added = workspace.fork(run.id, Edit(action="add_unit", target="m3", text="Ola reads Ovid."))
    assert {"Ola owns a red canoe.", "Ola reads Ovid."} <= set(live(workspace, added))


def test_a_fork_that_changes_one_setting_keeps_its_parents_later_change_of_another(family):
    workspace, [*_, parent] = family
    fork = workspace.fork(parent.id, step=5, settings=Settings(budget=99))
    usual = Settings()
    assert [(fork.as_of(at).settings.gate, fork.as_of(at).settings.budget) for at in (4, 5, 20)] == [
        (usual.gate, usual.budget),
        (usual.gate, 99),
        (0.7, 99),
    ]


def test_a_conversations_runs_include_edited_forks_and_no_namesake(workspace):
    run = workspace.replay(UNASKED)
    again = workspace.replay(UNASKED, Settings(gate=0.5))
    fork = workspace.fork(again.id, Edit(action="remove_message", target=UNASKED.conversation.messages[-1].id))
    shorter = UNASKED.conversation.model_copy(update={"messages": UNASKED.conversation.messages[:2]})
    namesake = workspace.replay(Transcript(conversation=shorter, format=UNASKED.format))
    assert namesake.conversation == run.conversation
    assert {each.id for each in Catalogue(workspace).family(run)} == {run.id, again.id, fork.id}


def test_removing_a_unit_that_was_said_twice_removes_it(workspace):
    run = workspace.replay(talk("Ola: I own a red canoe.", "Ola: I own a red canoe."), Settings(gate=0))
    [merged] = (unit for unit in workspace.units(run.id) if unit.status == "live")
    assert len(merged.version.parents) == 2
    assert live(workspace, workspace.fork(run.id, Edit(action="remove_unit", target=merged.id))) == []


def test_two_facts_of_one_message_can_be_kept_apart(workspace):
    run = workspace.replay(talk("Ola: I live in Leeds. Sorry, I live in Hull."))
    assert live(workspace, run) == ["Ola lives in Hull."]
    fork = workspace.fork(run.id, Edit(action="keep_apart", target=unit_with(workspace, run, "Hull")))
    assert live(workspace, fork) == ["Ola lives in Leeds.", "Ola lives in Hull."]


def test_an_added_unit_goes_with_its_message(workspace):
    root = workspace.replay(talk("Ola: I keep bees.", "Ola: I teach Latin."))
    child = workspace.fork(root.id, Edit(action="add_unit", target="m1", text="Ola sells honey."))
    grandchild = workspace.fork(child.id, Edit(action="remove_message", target="m1"))
    assert live(workspace, grandchild) == ["Ola teaches Latin."]
    last = workspace.fork(grandchild.id, Edit(action="edit_message", target="m2", text="I teach Greek."))
    assert workspace.compare(root.id, last.id)["diverge_at"] == (1, 1)


def test_the_fix_that_each_wrong_answer_offers_mends_it(workspace, faulty_trace):
    whole, mended = faulty_trace.snapshot(), {}
    for finding in workspace.findings(faulty_trace.run.id):
        if finding.source == "gold" and finding.question:
            words = [whole.messages[whole.step_of[s.message]].text[s.start : s.end] for s in finding.evidence]
            edit = fixes.for_finding(finding, whole.units, next(iter(words), ""))
            if edit.action == "correct_unit":
                edit = edit.model_copy(update={"text": "Noor adopted a greyhound on 8 February 2025."})
            fork = workspace.audit(workspace.fork(faulty_trace.run.id, edit).id)
            changes = workspace.compare(faulty_trace.run.id, fork.id)["answers"]
            mended[finding.step] = [(a["outcome"], a["steps"][0]) for a in changes if a["outcome"] != "changed"]
    assert len(mended) >= 3
    assert mended == {step: [("mended", step)] for step in mended}


def test_a_reviewers_correction_offers_a_fix(demo_trace, workspace):
    label(demo_trace, "Ada", "unit:u1.1", "partial", correction="Noor lives in Bath.")
    [chip] = desk.chips(demo_trace.run.id, cases.of_run(demo_trace)).values()
    assert "action=correct_unit&amp;target=u1.1&amp;text=Noor+lives+in+Bath." in chip


def test_kept_words_bring_the_speakers_own_question(workspace):
    run = workspace.replay(talk("Ines: Hello. My seat? 14"))
    fork = workspace.fork(run.id, Edit(action="keep", target="m1", text="14"))
    assert live(workspace, fork) == ['Ines said "My seat? 14"']
