from datetime import date, timedelta

from hypothesis import given
from hypothesis import strategies as st

from memcore import Edit, Settings
from memcore.model.conversation import Gold, GoldAnswer
from memcore.model.importance import Standing
from memcore.model.units import Fact
from memcore.services.forking import fixes
from tests.helpers import Replayed, talk

FADING = {"consolidation": True, "half_life": 30, "prune_below": 0.2}
YEARS = ("2021-03-01 Ola: I cooked a lentil soup.", "Ola: I am allergic to peanuts.", "2024-03-01 Ola: I teach Latin.")
DAYS = st.dates(date(2000, 1, 1), date(2040, 1, 1))


@given(days=st.lists(DAYS, min_size=1, max_size=5), today=DAYS, wait=st.integers(0, 5000), life=st.integers(1, 1000))
def test_importance_fades_with_time_and_use_renews_it(days, today, wait, life):
    standing, today = Standing(days=tuple(sorted(set(days)))), max(today, *days)
    later = today + timedelta(wait)
    assert 0 <= standing.kept(later, life) <= standing.kept(today, life) <= 1
    assert standing.renewed(today).kept(later, life) >= standing.kept(later, life)
    assert standing.renewed(later).kept(later, life) == 1


def test_what_has_faded_is_pruned_with_a_reason_and_an_allergy_survives():
    run = Replayed(*YEARS, **FADING)
    assert run.live == ["Ola is allergic to peanuts.", "Ola teaches Latin."]
    assert "below 0.2" in run.only("pruned").reason


def test_an_instruction_survives_also_as_the_first_release_stored_it():
    run = Replayed("2021-03-01 Ola: Never force-push.", YEARS[-1], **FADING)
    assert run.live == ['Ola gave the instruction "Never force-push."', "Ola teaches Latin."]
    stored = [unit.version.fact.model_dump_json(exclude={"is_instruction"}) for unit in run.units]
    assert [Fact.model_validate_json(fact).is_instruction for fact in stored] == [True, False]


def test_a_size_budget_prunes_the_least_important_first():
    run = Replayed(*YEARS, consolidation=True, prune_below=0, max_units=2)
    assert run.live == ["Ola is allergic to peanuts.", "Ola teaches Latin."]
    assert "2 units" in run.only("pruned").reason


def test_near_duplicates_merge_and_keep_their_sources():
    said = ("Ola: I love hiking in the mountains.", "2024-04-01 Ola: I really love hiking in the high mountains.")
    run = Replayed(*said, gate=0, synthesis=False, **FADING)
    [unit] = (unit for unit in run.units if unit.status == "live")
    assert "high mountains" in unit.text and [span.message for span in unit.sources] in (["m1", "m2"], ["m2", "m1"])


def test_a_recurring_theme_becomes_a_summary_that_loses_no_name():
    said = (
        "Ola: I often bake sourdough bread at night.",
        "2024-03-20 Ola: I often bake sourdough bread with rye flour.",
        "2024-03-25 Ola: I often bake sourdough bread for Ines.",
    )
    run = Replayed(*said, gate=0, synthesis=False, consolidation=True)
    [unit] = (unit for unit in run.units if unit.status == "live")
    assert "rye" in unit.text and "Ines" in unit.text and len(unit.sources) == 3


def test_pruning_is_a_root_cause_and_a_pin_mends_it(workspace):
    gold = Gold(answers=(GoldAnswer(question="q1", answer="lentil soup", evidence=("m1",)),))
    transcript = talk(*YEARS, ask=["What soup did Ola cook?"]).model_copy(update={"gold": gold})
    run = workspace.audit(workspace.replay(transcript, Settings(**FADING)).id)
    [finding] = (finding for finding in workspace.findings(run.id) if finding.question)
    assert finding.cause == "pruned"
    fix = fixes.for_finding(finding, {unit.id: unit for unit in workspace.units(run.id)}, "")
    assert fix == Edit(action="pin", target="u1.1")
    assert "lentil" in workspace.answers(workspace.fork(run.id, fix).id)["q1"].text
    assert workspace.units(workspace.fork(run.id, step=3).id) == workspace.units(run.id)
