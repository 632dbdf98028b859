"""Whole runs. The demo's planted faults cover the other kinds, in test_demo.py."""

from dataclasses import replace

import pytest

from memcore import MemLensError, Settings
from memcore.analysis.audit import causes
from memcore.analysis.audit.auditor import audit
from memcore.lab import demo
from memcore.model.conversation import Gold, GoldMemory
from memcore.model.snapshot import Snapshot
from memcore.model.units import Unit
from memcore.services.workspace import database_of
from memcore.store import writing
from tests.analysis.planting import trials
from tests.helpers import Replayed, talk


def snapshot(*turns, ask=(), **gold):
    return Snapshot.of(talk(*turns, ask=ask).model_copy(update={"gold": Gold(**gold)}), Replayed(*turns, ask=ask).steps)


def kinds(run):
    return [finding.kind for finding in audit(run).findings]


def answering(run, **changes):
    return replace(run, answers={"q1": run.answers["q1"].model_copy(update=changes)})


def never_ended(run):
    return replace(run, units={id: Unit(version=unit.version) for id, unit in run.units.items()})


def test_two_live_facts_in_conflict():
    assert kinds(never_ended(snapshot("Ola: I live in Ghent.", "Ola: I live in Lille."))) == ["conflict"]


def test_two_of_a_kind_are_no_conflict():
    assert kinds(snapshot("Ola: I play the harp.", "2024-06-01 Ola: I play the banjo.")) == []


def test_an_answer_from_a_stale_fact():
    run = snapshot("Ola: I live in Ghent.", "2024-06-01 Ola: I moved to Lille.", ask=["Where does Ola live?"])
    stale, tainted = audit(
        answering(never_ended(run), text="Ghent", cited=("u1.1",), context="Ola lives in Ghent.")
    ).findings
    assert (stale.kind, stale.step, tainted.kind, tainted.cause) == ("stale", 2, "tainted_answer", "not_updated")


@pytest.mark.parametrize(
    ("changes", "found"),
    [
        ({}, []),
        ({"text": "Antwerp"}, ["unsupported_answer"]),
        ({"text": "Lille"}, ["unsupported_answer"]),
        ({"text": "Not in memory", "abstained": True, "cited": ()}, ["needless_abstention"]),
    ],
)
def test_answers(changes, found):
    run = snapshot("Ola: I live in Ghent.", "Pim: I live in Lille.", ask=["Where does Ola live?"])
    assert kinds(answering(run, **changes)) == found


def test_an_unknown_language_is_unchecked_at_every_stage():
    said = "Aino: Minulla on neljä vuohta pienellä maatilalla lähellä järveä."
    result = audit(snapshot(said, ask=["Mitä eläimiä Ainolla on pienellä maatilallaan?"]))
    assert result.findings == () and {judgement.verdict for judgement in result.judgements} == {"unchecked"}


def test_gold_memories():
    memories = [
        GoldMemory(text="Ola lives in Ghent.", session="2024-03-15"),
        GoldMemory(text="Ola keeps goats.", session="2024-03-15"),
        GoldMemory(text="Ola flies helicopters.", session="2024-03-15"),
        GoldMemory(text="Ola runs marathons.", session="2024-03-15", must_not_store=True),
        GoldMemory(text="Ola lives in Lille.", session="2024-06-01", replaces=("Ola lives in Ghent.",)),
    ]
    run = snapshot(
        "Ola: I keep goats.", "Ola: I live in Ghent.", "2024-06-01 Ola: I live in Lille now.", memories=memories
    )
    run = replace(run, units={id: unit for id, unit in run.units.items() if "goats" not in unit.text})

    def verdicts(result):
        return [
            j.verdict for j in sorted(result.judgements, key=lambda j: j.item) if j.measure in ("integrity", "update")
        ]

    result = audit(run)
    assert verdicts(result) == ["full", "none", "none", "none", "correct"]
    assert {(f.kind, f.gold) for f in result.findings if f.source == "gold"} == {
        ("omitted", "Ola keeps goats."),
        ("doubtful_gold", "Ola flies helicopters."),
    }
    assert verdicts(audit(never_ended(run)))[-1] == "omission"


def test_the_root_cause_names_each_planted_fault():
    results = list(trials(Snapshot.of(demo.CLEAN.story(), demo.CLEAN.recorded_steps())))
    # A second unit names the greyhound too, so a fault in the first one leaves the answer in the context.
    results = [result for result in results if "greyhound" not in result[0]]
    assert {planted for _, planted, _ in results} == set(causes.ORDER)
    assert sum(planted == named for _, planted, named in results) >= 0.95 * len(results), results


def test_an_unfinished_run_is_not_audited(workspace):
    run = writing.open_run(database_of(workspace), talk("Ola: I keep goats."), Settings())
    with pytest.raises(MemLensError, match="cut off"):
        workspace.audit(run)


def test_a_stopped_audit_stores_nothing(workspace):
    def stop(share):
        raise KeyboardInterrupt

    run = workspace.replay(talk("Ola: I keep goats."))
    with pytest.raises(KeyboardInterrupt):
        workspace.audit(run.id, progress=stop)
    assert not workspace.runs()[0].audited
    assert workspace.audit(run.id).audited
