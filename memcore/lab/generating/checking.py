"""Whether a model's wording of a turn still fits the gold, as far as its words can show."""

import re
from functools import cache

from memcore.lab.generating.dialogue import Turn
from memcore.lab.generating.english import names, outings, people, talk, user
from memcore.lab.generating.english import rewriting as english
from memcore.model.text import count_tokens

LONGEST_GROWTH, SPARE_TOKENS = 1.5, 5
"""Limits on how much a rewrite may grow. Beyond them, removing filler might not restore the length."""


def phrases_to_keep(turn: Turn) -> list[str]:
    """The phrases that a rewrite must keep, in the draft's order."""
    if turn.claim:
        return [turn.claim.clause(**talk.YOU)]
    words = turn.fact.words() if turn.fact else {}
    phrases = filter(None, (words.get(name) for name in ("who", "thing", "when", "old", "value")))
    places = {phrase: _place(phrase, turn.text) for phrase in phrases}
    return sorted((phrase for phrase in places if places[phrase] >= 0), key=places.__getitem__)


def fault_in(text: str, draft: Turn) -> str | None:
    places = [_place(phrase, text) for phrase in phrases_to_keep(draft)]
    if not text.strip() or -1 in places:
        return "left something out"
    if places != sorted(places) or (draft.fact and _adds(english.DENIAL_OR_DOUBT, text, draft.text)):
        return "changed the meaning"
    if _invents(text, draft):
        return "added something"
    if count_tokens(text) > LONGEST_GROWTH * count_tokens(draft.text) + SPARE_TOKENS:
        return "too long"
    return None


def _invents(text: str, draft: Turn) -> bool:
    drafted = set(re.findall(r"\w+", draft.text.lower()))
    if any(word.lower() not in drafted for word in english.NAME_OR_NUMBER.findall(text)):
        return True
    if _adds(english.UNSAID, text, draft.text) or _values_in(text) - _values_in(draft.text):
        return True
    says_nothing_personal = draft.role == "user" and not draft.fact and not english.ABOUT_ONESELF.search(draft.text)
    return says_nothing_personal and bool(english.ABOUT_ONESELF.search(text))


def _place(phrase: str, text: str) -> int:
    found = re.search(rf"(?<![\w-]){re.escape(phrase)}(?![\w-])", text, re.IGNORECASE)
    return found.start() if found else -1


def _adds(pattern: re.Pattern[str], text: str, draft: str) -> bool:
    return len(pattern.findall(text)) > len(pattern.findall(draft))


def _values_in(text: str) -> set[str]:
    words = re.findall(r"\w+", text.lower())
    runs = {" ".join(words[start : start + length]) for start in range(len(words)) for length in (1, 2, 3)}
    return runs & _values()


@cache
def _values() -> frozenset[str]:
    """Every value that could be the answer to a question."""
    topics = (*user.PROFILE, *user.STATES, *user.PREFERENCES, *people.ATTRIBUTES, *outings.ALL)
    values = [value for topic in topics for value in topic.values] + [n for each in names.CLOSE.values() for n in each]
    return frozenset(re.sub("^(a|an|the) ", "", value.lower()) for value in values)
