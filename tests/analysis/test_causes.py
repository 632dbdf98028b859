"""A root cause names the stage at which the answer was lost, and quotes the words that give the answer."""

from dataclasses import replace

import pytest

from memcore.analysis.audit import causes, mentions
from memcore.analysis.audit.evidence import Corpus
from memcore.analysis.audit.judge import Judge
from memcore.model.conversation import GoldAnswer
from memcore.model.snapshot import Snapshot
from tests.helpers import Replayed, talk

TURNS = (
    "Ola: My sister has a green van. I repaired the fence on Monday.",
    "Ola: I painted my kitchen green. It took two days.",
    "Ola: I keep goats.",
    "Ola: I also keep bees.",
    "Pim: I have a terrible fear of heights. I work in Lille.",
)
COLOUR, ANIMALS, AFRAID = "What colour is Ola's kitchen?", "What animals does Ola keep?", "What is Pim scared of?"


@pytest.fixture(scope="module")
def run():
    asked = [COLOUR, ANIMALS, AFRAID]
    return Snapshot.of(talk(*TURNS, ask=asked), Replayed(*TURNS, ask=asked, gate=0, synthesis=False).steps)


@pytest.fixture(scope="module")
def dialogue(run):
    return Corpus.of(run.messages.items(), (), Judge())


def quoted(run, found):
    return [run.messages[run.step_of[span.message]].text[span.start : span.end] for span in found.evidence]


@pytest.mark.parametrize("is_cited", [True, False])
@pytest.mark.parametrize(
    ("question", "gold", "cited", "dropped", "cause", "quote"),
    [
        ("q1", "Green", ["m2"], "kitchen", "gated_out", "I painted my kitchen green."),
        ("q1", "Green", ["m2"], "van", "misread", "I painted my kitchen green."),
        ("q2", "Goats and bees", ["m3", "m4"], "bees", "gated_out", "I also keep bees."),
        ("q3", "Being high up", ["m5"], "heights", "gated_out", "I have a terrible fear of heights."),
    ],
)
def test_the_sentence_that_gives_the_answer_is_followed(
    run, dialogue, is_cited, question, gold, cited, dropped, cause, quote
):
    faulty = replace(run, units={id: unit for id, unit in run.units.items() if dropped not in unit.text})
    answer = run.answers[question].model_copy(update={"text": "", "abstained": True, "cited": ()})
    expected = GoldAnswer(question=question, answer=gold, evidence=cited if is_cited else ())
    found = causes.diagnose(faulty, dialogue, len(run.script), answer, expected, ())
    assert (found.cause, quoted(run, found)) == (cause, [quote])


def test_an_answer_that_was_never_said_quotes_what_was_said_instead(run, dialogue):
    found = causes.explain(run, dialogue, len(run.script), run.answers["q1"], "Purple")
    assert (found.cause, quoted(run, found)) == ("never_said", ["I painted my kitchen green."])


def test_an_answer_that_should_not_have_been_given_quotes_its_source(run, dialogue):
    found = causes.explain(run, dialogue, len(run.script), run.answers["q1"], None)
    assert found.cause == "misread" and quoted(run, found)[0].startswith("I painted my kitchen green.")


def test_sentences_are_ranked_by_meaning_and_only_up_to_the_step(dialogue):
    assert mentions.rank(dialogue, 5, AFRAID)[0].statement.said == "I have a terrible fear of heights."
    assert all(mention.relevance < 0.5 for mention in mentions.rank(dialogue, 4, AFRAID))
