"""Text pasted from a web page or a word processor has spaces that only look ordinary."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcore.language import clauses, dates
from memcore.memory.builtin.local.extractor import LocalExtractor
from memcore.memory.builtin.pipeline.protocols import Turn
from memcore.model.text import plain_spaces
from tests.helpers import Replayed, talk

SPACES = ["\u00a0", "\u202f", "\u2009", "\u3000", "\u200b", "\t", "\u00a0 ", "  "]


def facts(*turns):
    *earlier, message = talk(*turns).conversation.messages
    return [draft.fact for draft in LocalExtractor().extract([Turn(message, earlier)])[0].drafts]


@pytest.mark.parametrize("space", SPACES, ids=ascii)
@pytest.mark.parametrize(
    "said",
    [
        "I moved to Leeds last week.",
        "I live in Faro, and I work at Tilecraft.",
        "I've sold my kayak. I saw Dr. Okafor on 3 March 2024.",
    ],
)
def test_the_same_facts_are_found_and_point_to_their_words(said, space):
    odd = said.replace(" ", space)
    for usual, found in zip(facts(f"Ines: {said}"), facts(f"Ines: {odd}"), strict=True):
        assert (found.text, found.period, found.attribute) == (usual.text, usual.period, usual.attribute)
        [span], [usual_span] = found.sources, usual.sources
        assert odd[span.start : span.end] == said[usual_span.start : usual_span.end].replace(" ", space)


@given(st.text("ab.,\n " + "".join(SPACES)))
def test_offsets_are_kept(text):
    assert all(plain_spaces(text[clause.start : clause.end]) == clause.text for clause in clauses.split(text))


def test_a_date_in_another_systems_memory():
    assert dates.periods("on 3\u00a0March\u202f2024") == dates.periods("on 3 March 2024") != []


def test_an_update_and_a_question_in_a_replay():
    said, asked = "I moved to Leeds last week.", "When did Ines move to Leeds?"
    usual, odd = (
        Replayed("Ines: I live in Hull.", f"Ines: {said.replace(' ', space)}", ask=[asked.replace(" ", space)])
        for space in " \u00a0"
    )
    assert len(odd.live) == 1
    assert (odd.live, odd.answers[0].text) == (usual.live, usual.answers[0].text)


def test_an_update_in_a_live_space(workspace):
    space = workspace.space("home")
    for said, time in (("I live in Hull.", "2024-01-15"), ("I moved to Leeds last week.", "2024-03-15")):
        space.remember(said.replace(" ", "\u00a0"), speaker="Ines", time=time)
    [unit] = space.recall("Where do I live?".replace(" ", "\u00a0")).units
    assert unit.text == "Ines moved to Leeds the week before 15 March 2024."
