"""Reasons not to answer. A small reader always finds some answer, so checks run before and after it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from memcore.inference import weights
from memcore.language import names, words
from memcore.language.english import questions
from memcore.memory.builtin.pipeline.protocols import AnswerRequest, Found

UNREAD = -8.0
"""The relevance given to a unit that the reranker did not score."""
WEAK = -4.0
MOST_DOUBT = 0.95
FEW_UNITS, MOST_DOUBT_AMONG_FEW = 12, 0.2
LEAST_ENTAILMENT = 0.2


class Signals(NamedTuple):
    """What suggests that a question asks about the wrong person. It does if their weighted sum is above 0."""

    bias: float
    others_keyword_lead: float
    others_relevance: float
    own_relevance: float


# From benchmarks.fit_retrieval.
WEIGHTS = Signals(bias=1.81, others_keyword_lead=2.32, others_relevance=0.13, own_relevance=-0.51)


def before_reading(asked: AnswerRequest, own: Sequence[Found], others: Sequence[Found]) -> str | None:
    """A reason to abstain, if any. `own` has the units about the person asked about, and `others` has the rest."""
    if not own:
        return (
            "What was retrieved is about someone else." if others else "Nothing was retrieved that held at that time."
        )
    if questions.ASKS_TO_GUESS.search(asked.question):
        return None
    if _belongs_to_another(own, others) and not _is_best_match_about_a_non_speaker(asked, own, others):
        return "What matches the question best is about someone else."
    if _relevance(own) < WEAK and max(found.keywords for found in own) == 0:
        return "No unit is close enough to the question."
    if _lacks_the_property(asked.question, own):
        return "No unit gives what is asked for."
    return None


def most_doubt(asked: AnswerRequest, own: Sequence[Found]) -> float:
    """A memory of a few units lacks most answers, so the reader must be surer if no unit has the question's words."""
    is_small = asked.memory_size is not None and asked.memory_size <= FEW_UNITS
    if not is_small or any(found.keywords for found in own) or questions.ASKS_TO_JUDGE.search(asked.question):
        return MOST_DOUBT
    return MOST_DOUBT_AMONG_FEW


def after_reading(question: str, answer: str, passage: str, doubt: float, limit: float = MOST_DOUBT) -> str | None:
    if doubt > limit or answer.lower() in questions.READER_REFUSALS:
        return "The reader found no answer in the best units."
    said = words.term_set(answer)
    counted = questions.ASKS_COUNT.match(question)
    if counted and words.term_set(passage).isdisjoint(said | words.term_set(counted["things"])):
        return "The units have neither that number nor the things to count."
    if questions.ASKS_TO_JUDGE.search(question):
        return None
    if 2 * len(said & words.term_set(passage)) <= len(said):
        return "The reader's answer was not in the units, so it was withheld."
    new = said - words.term_set(question)
    if not new and " or " not in question and not questions.ASKS_OWN_NAME.search(question):
        return "The reader only repeated the question."
    if (
        questions.ASKS_NAME.search(question)
        and not new & words.term_set(" ".join(names.find(f"the {answer}").entities))
        and new
    ):
        return "A name is asked for, and the units give none."
    if _has_the_roles_reversed(question, answer, passage):
        return "The units do not say that this person did it."
    if questions.ASKS_FIGURE.search(question) and not any(map(words.is_number, new)):
        return "A figure is asked for, and the units give none."
    return None


def signals(own: Sequence[Found], others: Sequence[Found]) -> Signals:
    keyword_lead = max(found.keywords for found in others) - max(found.keywords for found in own)
    return Signals(1, keyword_lead, _relevance(others), _relevance(own))


def _has_the_roles_reversed(question: str, answer: str, passage: str) -> bool:
    """Asked "Who coaches Bo?", the reader names whoever else is in the sentence, so an entailment model checks it."""
    asked = questions.ASKS_WHO_DOES.match(question)
    if not asked or not names.find(question).entities or not answer.istitle():
        return False
    [odds] = weights.BASE_MODEL.classify([(passage, f"{answer} {asked['deed']}.")])
    return odds["entailment"] < LEAST_ENTAILMENT


def _belongs_to_another(own: Sequence[Found], others: Sequence[Found]) -> bool:
    return bool(others) and sum(map(math.prod, zip(WEIGHTS, signals(own, others), strict=True))) > 0


def _is_best_match_about_a_non_speaker(asked: AnswerRequest, own: Sequence[Found], others: Sequence[Found]) -> bool:
    """`WEIGHTS` were fitted on two speakers. Among many acquaintances, someone else always matches nearly as well."""
    is_a_speaker = any(found.unit.version.fact.speaker in asked.plan.search.people for found in (*own, *others))
    return not is_a_speaker and _relevance(own) > max(0, _relevance(others))


def _relevance(context: Sequence[Found]) -> float:
    return max(UNREAD if found.relevance is None else found.relevance for found in context)


def _lacks_the_property(question: str, own: Sequence[Found]) -> bool:
    """ "What is Ana's shoe size?" needs a unit with both words. One about her ring size is no help."""
    asked = questions.ASKS_PROPERTY.match(question)
    wanted = [word for word in words.split(asked["property"]) if word not in questions.QUALIFIERS] if asked else []
    if len(wanted) < 2 or words.lemma(wanted[-1]) in questions.OPEN_PROPERTIES:
        return False
    telling = [word for word in wanted if words.lemma(word) not in questions.GENERAL_NOUNS]
    accepted = [words.term_set(f"{word} {questions.SAID_AS.get(word, '')}") for word in telling]
    texts = [words.term_set(f"{found.unit.text} {found.unit.version.fact.prompt or ''}") for found in own]
    return not any(all(terms & text for terms in accepted if terms) for text in texts)
