"""Which sentences to show for a question. The audit's ranking finds them, and this decides which are worth showing."""

import re
from itertools import pairwise
from typing import NamedTuple

from memcore.analysis.audit.dialogue import Statement
from memcore.analysis.audit.evidence import Corpus
from memcore.analysis.audit.mentions import Sought, rank
from memcore.language import names

CLOSE, LOOSE = 0.33, 0.2
"""Cosines with the question. A close sentence bears on it, and so does a loose one that the reranker accepts."""
MARGIN = 0.15
"""A sentence that is this far behind the best one is left out."""
RERANKER_WEIGHT = 0.02
MOST_REPLIES = 4
"""How many messages by an assistant or a tool are read, of those that share most words with the question."""
UNNAMED = ["User"]


class Found(NamedTuple):
    bearing: list[Statement]
    """Those that bear on the question, best first."""
    nearest: list[Statement]


def by_people(dialogue: Corpus, step: int, question: str, expected: str) -> Found:
    """With no answer to look for, the reranker favours whatever has the person's name, so the topic is weighed too."""
    ranked = [each for each in rank(dialogue, step, question, expected) if not each.statement.asks]
    texts = _with_own_questions(dialogue, [each.statement for each in ranked])
    asked, *said = dialogue.embed([_first_person(question, dialogue.people), *texts])
    scores, bearing = {}, []
    for (statement, log_odds), vector in zip(ranked, said, strict=True):
        cosine = float(asked @ vector)
        scores[statement] = cosine + RERANKER_WEIGHT * log_odds
        if cosine >= CLOSE or (cosine >= LOOSE and log_odds >= 0):
            bearing.append(statement)
    nearest = sorted(scores, key=lambda statement: -scores[statement])
    best = max((scores[statement] for statement in bearing), default=0)
    on_the_topic = [each for each in nearest if each in bearing and scores[each] >= best - MARGIN]
    wanted = Sought(dialogue, step, question, expected).wanted
    with_the_answer = [each.statement for each in ranked if each.log_odds >= 0 and each.statement.terms & wanted]
    return Found(with_the_answer or on_the_topic, nearest)


def by_others(dialogue: Corpus, step: int, question: str, expected: str) -> list[Statement]:
    """What an assistant or a tool said. That may be a hundred times as much, so only its words are indexed."""
    sought = Sought(dialogue, step, question, expected)
    terms = sought.topic | sought.wanted
    replies = [each for each in dialogue.everything if not each.by_person and each.step <= step and each.terms & terms]
    replies.sort(key=lambda each: -len(each.terms & terms))
    if not (messages := {each.spans[-1].message for each in replies[:MOST_REPLIES]}):
        return []
    return [each.statement for each in sought.within(messages) if each.log_odds >= 0]


def _with_own_questions(dialogue: Corpus, statements: list[Statement]) -> list[str]:
    """A sentence that answers its speaker's own question has its topic there: "My badge? It is in the car"."""
    questions = {
        sentence: before.said
        for before, sentence in pairwise(dialogue.everything)
        if before.asks and before.step == sentence.step
    }
    return [f"{questions[each]} {each.said}" if each in questions else each.said for each in statements]


def _first_person(question: str, people: list[str]) -> str:
    """People speak of themselves as "I". If the log does not name its user, the question's first name is theirs."""
    for name in names.find(question).entities[:1] if people == UNNAMED else people:
        question = re.sub(rf"\b{re.escape(name)}['’]s\b", "my", question)
        question = re.sub(rf"\b{re.escape(name)}\b", "I", question)
    return question
