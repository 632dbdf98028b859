"""Whether two facts cannot both hold.

Entailment models call "plays the cello" and "plays the oboe" a contradiction, so the model only confirms
what the wording already suggests.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from memcore.analysis.audit.judge import Judge
from memcore.engines.local import attributes, words
from memcore.engines.local.english import claims as english
from memcore.engines.local.english import patterns

RELATED = 0.5
"""Below this similarity, two facts are not even compared."""
CONFIRMED = 0.9
SHARED_WORDS = 0.6


class _Shape(NamedTuple):
    subject: str
    terms: frozenset[str]
    setting: attributes.Setting | None
    is_state: bool
    denies: bool


def clashes(pairs: Sequence[tuple[str, str]], judge: Judge) -> list[float]:
    """For each earlier and later fact, how sure it is that the later one rules the earlier out; 0 if it does not."""
    doubtful = [pair for pair in pairs if not _settle_differently(*pair) and _look_opposed(*pair)]
    readings = dict(zip(doubtful, judge.read([pair[::-1] for pair in doubtful]), strict=True))
    confirmed = {pair for pair, reading in readings.items() if reading.contradiction > CONFIRMED}
    return [0.9 if _settle_differently(*pair) else 0.7 if pair in confirmed else 0 for pair in pairs]


def marks_a_change(text: str) -> bool:
    return bool(english.CHANGED.search(text) or patterns.ENDED.search(text))


def _settle_differently(earlier: str, later: str) -> bool:
    old, new = _shape(earlier).setting, _shape(later).setting
    return bool(
        old and new and old.attribute == new.attribute and old.differs_from(new)
    ) and not patterns.ONE_MORE.search(later)


def _look_opposed(earlier: str, later: str) -> bool:
    old, new = _shape(earlier), _shape(later)
    if old.subject != new.subject or not old.is_state or not old.terms or patterns.UNREAL.search(later):
        return False
    shared = len(old.terms & new.terms) / len(old.terms)
    if old.denies != new.denies:
        return shared >= (0.5 if patterns.ENDED.search(later) else SHARED_WORDS)
    renumbered = all(map(words.is_number, old.terms - new.terms)) and any(map(words.is_number, new.terms - old.terms))
    return shared < 1 and new.is_state and (renumbered or (shared >= SHARED_WORDS and marks_a_change(later)))


@lru_cache(maxsize=20_000)
def _shape(text: str) -> _Shape:
    subject = next(iter(words.split(text)), "")
    return _Shape(
        subject=subject,
        terms=words.term_set(text) - words.term_set(subject),
        setting=attributes.read(text),
        is_state=words.is_present(text) and not patterns.UNREAL.search(text),
        denies=words.is_negated(text) or bool(patterns.ENDED.search(text)),
    )
