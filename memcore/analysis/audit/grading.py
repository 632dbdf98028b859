"""Grades an answer against its gold, with HaluMem's verdicts: correct, hallucination or omission."""

import math
import re
from collections.abc import Sequence
from datetime import timedelta
from typing import Literal, NamedTuple

from memcore.analysis.audit.exact import RELIABILITY
from memcore.analysis.audit.judge import Judge, Reading
from memcore.inference.weights import logistic, logit
from memcore.language import dates, names, words
from memcore.language.answers import is_unknown
from memcore.language.english import claims as english
from memcore.language.english import questions
from memcore.model.answers import Answer
from memcore.model.conversation import GoldAnswer
from memcore.model.units import Period

CONTRADICTED = 0.03
ITEM_WORDS = 2
SLACK = timedelta(days=2)
"""People disagree on where "the week before" starts and ends."""


class Attempt(NamedTuple):
    question: str
    gold: str | None
    """None where the right response is to abstain."""
    answer: str | None
    """None for an abstention."""

    @classmethod
    def of(cls, answer: Answer, gold: GoldAnswer) -> "Attempt":
        return cls(answer.question, gold.answer, None if answer.abstained else answer.text)


class Grade(NamedTuple):
    verdict: Literal["correct", "hallucination", "omission"]
    reason: str
    risk: float = RELIABILITY
    """The probability that the answer is wrong. It is unused if the verdict is "correct"."""


def grade(attempts: Sequence[Attempt], judge: Judge) -> list[Grade]:
    """Rules settle what they can. The entailment model reads the rest, in both directions."""
    settled = {attempt: by_rule(attempt) for attempt in attempts}
    undecided = [attempt for attempt, grade in settled.items() if grade is None]
    forward, backward = readings(undecided, judge)
    read = dict(zip(undecided, map(_by_meaning, undecided, forward, backward), strict=True))
    return [settled[attempt] or read[attempt] for attempt in attempts]


def readings(attempts: Sequence[Attempt], judge: Judge) -> tuple[list[Reading], list[Reading]]:
    """Entailment from each answer to its gold, and from the gold to the answer."""
    pairs = [(f"{question} {answer}", f"{question} {gold}") for question, gold, answer in attempts]
    return judge.read(pairs), judge.read([pair[::-1] for pair in pairs])


def key_terms(question: str, gold: str) -> frozenset[str]:
    """What the gold says that the question does not."""
    terms = words.term_set(gold)
    return terms - words.term_set(question) or terms or frozenset(words.split(gold))


def gold_period(question: str, gold: str) -> Period | None:
    """The period that the gold gives, if the answer is a date."""
    mentions = dates.find(_with_bare_years(gold) if questions.ASKS_DATE.search(question) else gold, None)
    is_all_of_it = mentions and 2 * (mentions[0].end - mentions[0].start) > len(gold)
    if not mentions or english.SEASON.search(gold) or not (is_all_of_it or questions.ASKS_DATE.search(question)):
        return None
    if gold.lower().startswith(("between", "from")):  # "between 26 March and 20 April 2023"
        ends = [mention.period for mention in dates.find(gold, mentions[-1].period.end)]
        return Period(start=min(end.start for end in ends), end=max(end.end for end in ends), label=gold)
    return mentions[0].period


def lies_within(given: Period, wanted: Period) -> bool:
    slack = SLACK if 0 < (wanted.end - wanted.start).days < 20 else timedelta()
    return wanted.start - slack <= given.start and given.end <= wanted.end + slack


def by_rule(attempt: Attempt) -> Grade | None:
    question, gold, answer = attempt
    if gold is None or is_unknown(gold):
        if is_unknown(answer):
            return Grade("correct", "The gold has no answer, and none was given.")
        return Grade("hallucination", "The gold has no answer, but one was given.")
    if answer is None or (is_unknown(answer) and not _share(question, gold, answer)):
        return Grade("omission", "No answer was given.")
    if words.split(gold) == words.split(answer):
        return Grade("correct", "It is the gold answer.")
    wanted, given = _says_yes(gold), _says_yes(answer)
    if wanted is not None and given is not None:
        return Grade("correct", "It agrees.") if wanted == given else Grade("hallucination", "It says the opposite.")
    if period := gold_period(question, gold):
        return _by_date(period, dates.periods(_with_bare_years(answer)))
    wanted_numbers, given_numbers = (set(filter(words.is_number, key_terms(question, text))) for text in (gold, answer))
    if wanted_numbers - given_numbers and given_numbers - wanted_numbers:
        return Grade("hallucination", "It gives another number.")
    items = [words.term_set(item) for item in english.LIST_BREAK.split(gold)]
    is_short_list = all(0 < len(item) <= ITEM_WORDS for item in items)
    if is_short_list and words.term_set(answer) in items and len(items) > 1:
        return Grade("omission", "It gives one item of the gold's list.")
    return None


def _by_date(wanted: Period, given: Sequence[Period]) -> Grade:
    if any(lies_within(period, wanted) for period in given):
        return Grade("correct", "Its date is the gold's, or falls within it.")
    if around := next((period for period in given if period.overlaps(wanted)), None):
        if around.end - around.start <= 1.5 * (wanted.end - wanted.start):
            return Grade("correct", "It names much the same days as the gold.")
        return Grade("omission", "Its date is less exact than the gold's.")
    return Grade("hallucination", "It gives another date.") if given else Grade("omission", "It gives no date.")


class Signals(NamedTuple):
    """Features of an answer. The answer is correct if their weighted sum is above 0."""

    bias: float
    recall: float
    precision: float
    entails_gold: float
    contradicts_gold: float
    entailed_by_gold: float
    lacks_particulars: float
    hedges: float


# From benchmarks.fit_grading.
WEIGHTS = Signals(
    bias=-3.15,
    recall=2.14,
    precision=6.4,
    entails_gold=0.12,
    contradicts_gold=-0.19,
    entailed_by_gold=-0.17,
    lacks_particulars=-0.79,
    hedges=-2.15,
)


def signals(attempt: Attempt, forward: Reading, backward: Reading) -> Signals:
    question, gold, answer = (text or "" for text in attempt)
    particulars = {*filter(words.is_number, words.terms(gold)), *words.terms(" ".join(names.find(gold).entities))}
    return Signals(
        bias=1,
        recall=_share(question, gold, answer),
        precision=_share(question, answer, gold),
        entails_gold=logit(forward.entailment),
        contradicts_gold=logit(forward.contradiction),
        entailed_by_gold=logit(backward.entailment),
        lacks_particulars=bool(particulars - words.term_set(f"{question} {answer}")),
        hedges=bool(english.VAGUE.search(answer) and not english.VAGUE.search(gold)),
    )


def _by_meaning(attempt: Attempt, forward: Reading, backward: Reading) -> Grade:
    found = signals(attempt, forward, backward)
    same_polarity = words.is_negated(attempt.gold or "") == words.is_negated(attempt.answer or "")
    if found.recall == 1 and same_polarity:
        return Grade("correct", "It has all that the gold says.")
    total = sum(map(math.prod, zip(WEIGHTS, found, strict=True)))
    if total > 0 and (same_polarity or forward.contradiction < 0.9):
        return Grade("correct", "It says what the gold says, or the heart of it.")
    risk = round(logistic(abs(total)), 3)
    if backward.entailment > 0.5 or forward.contradiction < CONTRADICTED:
        return Grade("omission", "It is vaguer than the gold, or leaves part of it out.", risk)
    return Grade("hallucination", "It says something other than the gold.", risk)


def _share(question: str, text: str, other: str) -> float:
    """How much of what `text` adds to the question is in `other`."""
    wanted = key_terms(question, text)
    return len(wanted.intersection([*words.terms(other), *words.split(other)])) / (len(wanted) or 1)


def _says_yes(text: str) -> bool | None:
    return found["word"].lower() == "yes" if (found := english.YES_OR_NO.match(text)) else None


def _with_bare_years(text: str) -> str:
    """In an answer, a year may stand with no "in" before it."""
    return re.sub(r"^\W*(?=\d{4}\b(?!-))", "in ", text)
