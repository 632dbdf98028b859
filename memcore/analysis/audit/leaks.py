"""Did a memory come from another user's words, or do the two users only have something in common?"""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from memcore.analysis.audit import claims, specificity, support
from memcore.analysis.audit.evidence import Corpus
from memcore.analysis.audit.judge import Judge
from memcore.language import identify, words
from memcore.language.english import claims as english
from memcore.model.conversation import Message
from memcore.model.findings import Words

MIN_BITS = 41.0
"""How specific the shared words must be in a project of two users. From benchmarks.leaks."""
MOST_SAYERS = 2
"""What more of the other users say is common in this project, however rare its words are elsewhere."""
AS_GOOD = 0.75
"""A user says the same thing if their message has this share of the best match's bits."""
OPENING_NAME = re.compile(r"[A-Z]\w+(?: [A-Z]\w+)?")
FRAMING = words.term_set(f"user {english.REPORTING}")


@dataclass(frozen=True)
class Match:
    bits: float
    risk: float
    words: Words
    """The memory's words that came from the other user."""


def bits_needed(users: int) -> float:
    """Twice as many other users make a coincidence twice as likely."""
    return MIN_BITS + math.log2(max(1, users - 1))


def unsaid_terms(memory: str, own_words: str) -> frozenset[str]:
    """The terms that may have leaked. `own_words` is the closest thing that the memory's own user said."""
    if not identify.is_english(memory):
        return frozenset()  # every word would seem rare
    return words.term_set(memory) - words.term_set(own_words) - FRAMING


def likely_sayers(memory: str, unsaid: frozenset[str], messages: Sequence[str]) -> list[int]:
    """Given a message from each of some users, the positions of those that match best. It needs no model."""
    shared = [sum(specificity.surprisals(memory, unsaid & words.term_set(text)).values()) for text in messages]
    best = max(shared, default=0)
    close = [position for position, bits in enumerate(shared) if bits >= AS_GOOD * best]
    if best < MIN_BITS / 2 or len(close) > MOST_SAYERS:  # the messages around one may hold the other half
        return []
    return sorted(close, key=lambda position: -shared[position])


def match(
    memory: str,
    unsaid: frozenset[str],
    names: Collection[str],
    dialogue: Mapping[int, Message],
    step: int,
    judge: Judge,
) -> Match | None:
    """What another user's dialogue around `step` bears out of a memory. `names` are what either user is called."""
    speaker = dialogue[step].speaker
    said = " ".join(message.text for message in dialogue.values() if message.role == "user")
    shared = (unsaid & words.term_set(said)) - words.term_set(" ".join((speaker, *names)))
    renamed = _about(speaker, memory, names, said)
    parts = [claim.whole for claim in claims.split(renamed, [speaker]) if shared & claim.weights.keys()]
    if not parts:
        return None
    verdicts = support.check(Corpus.of(dialogue.items(), parts, judge), parts)
    held = {part: each.risk for part, each in zip(parts, verdicts, strict=True) if each.verdict == "supported"}
    if not (terms := shared & words.term_set(" ".join(held))):
        return None
    return Match(specificity.bits(memory, terms, judge), round(1 - max(held.values()), 3), words.locate(memory, terms))


def may_reach(needed: float, memory: str, unsaid: frozenset[str], said: str) -> bool:
    """Whether a match could have that many bits. It needs no model."""
    return sum(specificity.surprisals(memory, unsaid & words.term_set(said)).values()) >= needed


def is_distinctive(memory: str, needed: float, judge: Judge) -> bool:
    """Whether two users are unlikely to have this same memory by chance."""
    terms = unsaid_terms(memory, "")
    return may_reach(needed, memory, terms, memory) and specificity.bits(memory, terms, judge) >= needed


def _about(speaker: str, memory: str, names: Collection[str], said: str) -> str:
    """Makes `speaker` the subject, since a system may file the words under the name of the user who receives them."""
    opening = OPENING_NAME.match(memory)
    if opening and not words.is_common(opening[0].split()[0]) and opening[0] not in said:
        names = [*names, opening[0]]
    for name in sorted(names, key=len, reverse=True):
        capitalised = re.escape(name[:1].upper() + name[1:])
        memory = re.sub(rf"(?<!\w){capitalised}(?!\w)", lambda _: speaker, memory)
    return memory
