import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcore.lab import demo
from memcore.memory.builtin.local.planner import LocalPlanner, naming_most
from memcore.memory.builtin.pipeline import context
from memcore.memory.builtin.pipeline.indexes import DenseIndex, SparseIndex
from memcore.model.text import count_tokens
from memcore.model.units import Unit
from tests.helpers import Replayed

STORY = (
    "2024-01-10 Ola: I work at Pinemark. I bought a canoe yesterday.",
    "Pim: I broke my ankle last month.",
    "2024-06-03 Ola: I now work at Quarrystone.",
)


@pytest.mark.parametrize(
    ("question", "intent"),
    [
        ("Where does Ola work?", "lookup"),
        ("When did Ola buy a canoe?", "date"),
        ("Where did Ola work in March 2024?", "as_of"),
        ("Which languages does Ola speak?", "list"),
        ("Where is Ola's sister's school?", "multi_hop"),
    ],
)
def test_the_plan_follows_the_intent(question, intent):
    plan = LocalPlanner().plan(question, ["Ola", "Pim"], None)
    assert (plan.intent, plan.search.people) == (intent, ("Ola",))


@pytest.mark.parametrize(
    ("question", "text", "cited"),
    [
        ("Where does Ola work?", "Quarrystone", "u1.2"),
        ("Where did Ola work in March 2024?", "Pinemark", "u1.1"),
        ("When did Ola buy a canoe?", "9 January 2024", "u2.1"),
    ],
)
def test_an_answer_cites_its_unit(question, text, cited):
    [answer] = Replayed(*STORY, ask=[question]).answers
    assert (answer.text, answer.cited, answer.abstained) == (text, (cited,), False)


@pytest.mark.parametrize("question", ["When did Ola break her ankle?", "What is Ola's blood type?"])
def test_it_abstains_on_the_wrong_person_and_on_what_was_never_said(question):
    [answer] = Replayed(*STORY, ask=[question]).answers
    assert answer.abstained and not answer.cited


def test_a_bound_is_not_taken_for_a_wrong_figure():
    run = Replayed("Ola: I have 12 hives.", ask=["Does Ola have more than 10 hives?", "Does Ola have 10 hives?"])
    assert [answer.text for answer in run.answers] == ["Yes", "No"]


def test_a_name_is_not_found_inside_another():
    ann, joanna = Replayed("Ola: Ann breeds alpacas.", "Ola: Joanna teaches Latin in Annecy.").units
    assert naming_most([ann, joanna], ["Ann"]) == [ann]


def test_an_empty_memory_abstains():
    [answer] = Replayed("Ola: Hi!", ask=["Where does Ola work?"]).answers
    assert (answer.abstained, answer.context, answer.candidates) == (True, "", ())


def test_every_candidate_has_its_fate():
    replayed = Replayed(*STORY, ask=["Where does Ola work?"], budget=20)
    [answer], texts = replayed.answers, {unit.id: unit.text for unit in replayed.units}
    assert {candidate.fate for candidate in answer.candidates} == {"in_context", "cut_by_budget"}
    assert all((texts[c.version] in answer.context) == (c.fate == "in_context") for c in answer.candidates)
    assert set(answer.candidates[0].hits) == {"dense", "sparse", "symbolic"}


DEMO_UNITS = [Unit(version=version) for step in demo.CLEAN.recorded_steps() for version in step.versions]


@given(st.permutations(DEMO_UNITS), st.integers(0, 200), st.booleans())
def test_the_context_never_overruns_the_budget(units, budget, dated):
    assert count_tokens(context.render(context.fit(units, budget, dated), dated)) <= budget


@given(st.lists(st.booleans(), min_size=1, max_size=20))
def test_an_index_returns_just_the_rows_that_are_allowed(allowed):
    dense, sparse, mask = DenseIndex(), SparseIndex(), np.array(allowed)
    vectors = np.random.default_rng(0).random((len(allowed), 4), dtype=np.float32)
    for vector in vectors:
        dense.add(vector)
        sparse.add(["word"])
    for ranking in (dense.search(vectors[0], 20, mask), sparse.search(["word"], 20, mask)):
        assert sorted(row for row, _ in ranking) == np.flatnonzero(mask).tolist()


def test_bm25_prefers_the_rarer_word():
    index = SparseIndex()
    for terms in (["tea"], ["tea"], ["oolong"]):
        index.add(terms)
    assert index.search(["tea", "oolong"], 1, np.ones(3, dtype=bool))[0][0] == 2


def test_a_question_about_someone_who_never_speaks():
    said = (
        "Ola: My aunt Esme visited. I live in Hull.",
        "Ola: Esme is a chef.",
        "Ola: I had a call with Kenji, my former flatmate.",
        "Ola: Kenji lives in Fernbridge.",
    )
    run = Replayed(*said, ask=["What does Esme do for a living?", "Where does Ola's former flatmate live?"])
    assert [answer.text for answer in run.answers] == ["a chef", "Fernbridge"]


def test_an_episode_that_is_named_is_not_mixed_up_with_its_likes():
    meals = {"Blue Heron": "fish soup", "Green Anchor": "beef pie", "Red Kite": "lentil curry"}
    said = [f"2024-03-1{n} Ola: I ate at the {place}. I ordered the {meals[place]}." for n, place in enumerate(meals)]
    run = Replayed(*said, ask=[f"What did Ola order at the {place}?" for place in meals])
    assert [answer.text.removeprefix("the ") for answer in run.answers] == list(meals.values())


def test_now_means_the_latest_even_if_synthesis_missed_the_change():
    said = ("2022-01-10 Ola: My main hobby is astronomy.", "2024-05-01 Ola: My hobby these days is fishing.")
    run = Replayed(*said, ask=["What is Ola's main hobby now?"], synthesis=False)
    assert run.answers[0].text == "fishing"
