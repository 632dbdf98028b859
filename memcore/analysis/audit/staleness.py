"""Whether later words have ended a memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memcore.analysis.audit import claims, exact, passages, support
from memcore.analysis.audit.claims import Claim
from memcore.analysis.audit.dialogue import Statement
from memcore.analysis.audit.evidence import WHOLE_DIALOGUE, Corpus, Scores
from memcore.analysis.audit.judge import Question, nearest
from memcore.model.findings import FLAG_AT, Words
from memcore.model.units import Span

SUSPECTS = 4
"""How many later messages are read for a claim. The one that ends it is among them about 19 times in 20."""
MOST_SOON_AFTER, SOON = 2, 40
"""The next steps of a claim's own session are near it in meaning, but seldom end it."""
NEARLY_AS_GOOD = 0.75
RETOLD_BELOW, RETOLD_SHARE = 0.1, 0.75
"""To bring a fact back, a later sentence must bear it out with less than this risk, in this share of its words."""
ON_ITS_SUBJECT = 0.3


class Watch(NamedTuple):
    memory: str
    steps: range = WHOLE_DIALOGUE
    """Those at which it may have been said."""
    until: int = WHOLE_DIALOGUE.stop
    """The step before which an ending counts."""


@dataclass(frozen=True)
class Staleness:
    risk: float = 0
    step: int = 0
    """That of the message that ended it. This and the rest are given only from the risk of a finding on."""
    words: Words = ()
    evidence: tuple[Span, ...] = ()


@dataclass
class Inquiry:
    """One claim, and the later messages that are read for it."""

    claim: Claim
    until: int
    suspects: list[Statement]
    questions: list[Question]


def check(corpus: Corpus, watched: Sequence[Watch]) -> list[Staleness]:
    """Each memory is as stale as its stalest claim."""
    split = [claims.split(each.memory, corpus.people) if _can_be_judged(each, corpus) else [] for each in watched]
    wanted = [(claim, each.steps, each.until) for parts, each in zip(split, watched, strict=True) for claim in parts]
    results = (_conclude(inquiry, corpus) for inquiry in inquiries(corpus, wanted))
    return [max((next(results) for _ in parts), key=lambda each: each.risk, default=Staleness()) for parts in split]


def inquiries(corpus: Corpus, wanted: Sequence[tuple[Claim, range, int]]) -> list[Inquiry]:
    """Each claim comes with the steps and the limit of its `Watch`. The judge reads them all at once."""
    opened = []
    for (claim, steps, until), cosines in zip(
        wanted, corpus.similarities([c.searched for c, _, _ in wanted]), strict=True
    ):
        source = source_of(claim, cosines, corpus, steps)
        later = suspects(claim, cosines, corpus, range(source.step + 1, until), 2 * SUSPECTS)
        soon = [each for each in later if _is_soon_after(each, source)]
        later = [each for each in later if each not in soon[MOST_SOON_AFTER:]][:SUSPECTS]
        opened.append(Inquiry(claim, until, later, [question(claim, each, corpus) for each in later]))
    corpus.judge.answer("change", [asked for inquiry in opened for asked in inquiry.questions])
    return opened


def _is_soon_after(later: Statement, source: Statement) -> bool:
    return (later.session, later.day) == (source.session, source.day) and later.step - source.step <= SOON


def _can_be_judged(watch: Watch, corpus: Corpus) -> bool:
    return bool(corpus.at(watch.steps).any()) and not corpus.obstacle(watch.memory)


def _conclude(inquiry: Inquiry, corpus: Corpus) -> Staleness:
    risks = corpus.judge.ends(inquiry.questions)
    risk = max(risks, default=0)
    if risk < FLAG_AT:
        return Staleness(risk)
    claim, endings = inquiry.claim, [s for s, each in zip(inquiry.suspects, risks, strict=True) if each >= FLAG_AT]
    if _is_told_again(claim, corpus, range(max(s.step for s in endings) + 1, inquiry.until)):
        return Staleness(RETOLD_BELOW)
    ending = inquiry.suspects[risks.index(risk)]
    return Staleness(risk, ending.step, *_words_on_each_side(claim, ending, corpus))


def _is_told_again(claim: Claim, corpus: Corpus, steps: range) -> bool:
    """A fact may have ended, and then become true again. More talk on its subject is not enough."""
    has_its_words = corpus.shares(claim)[corpus.at(steps)].max(initial=0) >= RETOLD_SHARE
    if corpus.is_english and not has_its_words:
        return False
    [case] = support.cases(corpus, [(claim, steps)])
    return case.risk < RETOLD_BELOW and not exact.unsaid_figures(claim, case.passage)


def _words_on_each_side(claim: Claim, ending: Statement, corpus: Corpus) -> tuple[Words, tuple[Span, ...]]:
    """The part of the claim that no longer holds, and the sentence that ended it."""

    def likeliest(questions: Sequence[Question]) -> int:
        return int(np.argmax(corpus.judge.ends(questions))) if len(questions) > 1 else 0

    parts = claim.parts()
    part = parts[likeliest([question(part, ending, corpus) for part in parts])]
    said = [each for each in passages.message_of(ending, corpus) if each.step == ending.step]
    sentence = said[likeliest([passages.question([each], part.whole, part.is_english) for each in said])]
    return part.placed(()), sentence.spans


def follows(stale: Staleness, sources: Sequence[Span]) -> bool:
    """Whether a memory with these sources comes from the message that ended a stale one."""
    return any(span.message == stale.evidence[-1].message for span in sources)


def newer(stale: str, followers: Sequence[str], corpus: Corpus) -> list[int]:
    """Which of the memories that follow a stale one takes its place, if any is near enough in meaning."""
    return nearest(corpus.embed(followers) @ corpus.embed([stale])[0], 1, ON_ITS_SUBJECT) if followers else []


def source_of(claim: Claim, cosines: Scores, corpus: Corpus, steps: range) -> Statement:
    """The earliest of the statements that match it well, since the one that ends a fact often repeats its words."""
    match = np.where(corpus.at(steps), np.maximum(cosines + corpus.shares(claim), 0), -1)
    return corpus.statements[int(np.argmax(match >= NEARLY_AS_GOOD * match.max()))]


def suspects(claim: Claim, cosines: Scores, corpus: Corpus, steps: range, most: int = SUSPECTS) -> list[Statement]:
    allowed = corpus.at(steps) & (corpus.said_by(claim.named) if claim.named else True)
    return nearest_of_each_message(claim, cosines, corpus, allowed)[:most]


def nearest_of_each_message(
    claim: Claim, cosines: Scores, corpus: Corpus, allowed: NDArray[np.bool_]
) -> list[Statement]:
    match = np.where(allowed, cosines + corpus.shares(claim) / 4, -np.inf).astype(np.float32)
    best: dict[int, Statement] = {}
    for row in nearest(match, 10 * SUSPECTS):
        best.setdefault(corpus.statements[row].step, corpus.statements[row])
    return list(best.values())


def question(claim: Claim, statement: Statement, corpus: Corpus) -> Question:
    return passages.question(passages.message_of(statement, corpus), claim.whole, claim.is_english)
