"""Decides which line prefixes name speakers, and which are just text, as in "Ingredients:" or "Monday: swim"."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from memcore.formats.builder import ROLES, role_of, without_parentheses
from memcore.formats.chats.prefixes import Prefix
from memcore.language import words
from memcore.language.english import vocabulary

NOT_SPEAKERS = re.compile(
    r"note|p\.?s\.?|example|edit|title|date|subject|warning|tip|summary|source|log|participants|attendees|"
    r"today|tomorrow|yesterday|(?:mon|tues|wednes|thurs|fri|satur|sun)day(?: \d.*| morning| afternoon| evening)?|"
    r"(?:step|day|week|option|part|session|chapter) \d+|\d+\. .*|\+ .*",
    re.IGNORECASE,
)
PARTICLES = frozenset([
    "al", "at", "ben", "bin", "bint", "da", "das", "de", "del", "della", "den", "der", "di", "do", "dos", "du", "e",
    "el", "from", "ibn", "la", "las", "le", "los", "of", "ten", "ter", "the", "van", "von", "y", "zu",
])  # fmt: skip
NAME_WORD = re.compile(r"[\w.'’-]+")
FIRST_PERSON = re.compile(r"\b(?:i|my|me|we|our)\b", re.IGNORECASE)
KEPT_AS_TEXT = "Lines that look like a new speaker's, but were kept in the previous message"
CONCLUSIVE = 3
"""This many signs of speech outweigh any doubt."""


@dataclass(frozen=True)
class _Use:
    prefix: Prefix
    is_listed: bool
    """Whether the line is in a list that a colon introduced."""
    is_answered: bool
    """Whether an assistant speaks next, and would be answering nobody if this line were not a turn."""
    turn: int
    """How many times "User", "Assistant" or the like spoke before this line."""


def among(prefixes: Sequence[Prefix], lines: Sequence[str]) -> set[str]:
    """Returns the names that are speakers. The more doubtful a name is, the more signs of speech it needs."""
    prefixes = [each for each in prefixes if not each.is_indented] or prefixes
    prefixes = [each for each in prefixes if not NOT_SPEAKERS.fullmatch(without_parentheses(each.name))]
    if not prefixes:
        return set()
    uses = defaultdict(list)
    for use in _uses(prefixes, lines):
        uses[use.prefix.name].append(use)
    roles = set(filter(is_role, uses))
    examples = [each for each in prefixes if each.name in roles] or prefixes
    usual_style = Counter(map(_style, examples)).most_common(1)[0][0]
    # An assistant's replies are full of labels, and a chat between "User" and "Assistant" seldom has a third speaker.
    base_doubt = 0 if usual_style.is_timed else has_assistant(roles) + has_both_sides(roles)
    with_words = any(each.words for each in examples)

    def speaks(name: str, own: Sequence[_Use]) -> bool:
        if with_words and len(own) == 1 and not own[0].prefix.words and not own[0].is_answered:
            return False
        against = min(use.is_listed + (_style(use.prefix) != usual_style) for use in own)
        doubt = min(base_doubt + against + _implausibility(name), CONCLUSIVE)
        return not doubt or _signs_of_speech(name, own, has_roles=has_both_sides(roles)) >= doubt

    return roles | {name for name, own in uses.items() if name not in roles and speaks(name, own)}


def is_role(name: str) -> bool:
    return without_parentheses(name).lower() in ROLES or role_of(name) != "user"


def has_assistant(names: Collection[str]) -> bool:
    return any(role_of(name, names) == "assistant" for name in names)


def has_both_sides(names: Collection[str]) -> bool:
    """Whether both sides of a chat with an assistant are labelled as such."""
    return has_assistant(names) and any(is_role(name) and role_of(name) == "user" for name in names)


def is_ordinary(name: str) -> bool:
    """Whether every word of the name is a common dictionary word."""
    said = re.findall(r"[^\W\d_]+", without_parentheses(name).lower())
    return bool(said) and all(map(words.is_common, said))


@dataclass(frozen=True)
class _Style:
    markup: str
    is_timed: bool
    has_words: bool


def _style(prefix: Prefix) -> _Style:
    return _Style(prefix.markup, bool(prefix.at), bool(prefix.words))


def _uses(prefixes: Sequence[Prefix], lines: Sequence[str]) -> list[_Use]:
    uses, unlisted = list[_Use](), set[str]()
    turn, awaits_person = 0, True
    for prefix, following in zip(prefixes, [*prefixes[1:], None], strict=True):
        if is_role(prefix.name):
            turn, awaits_person = turn + 1, role_of(prefix.name) != "user"
        before = next((number for number in reversed(range(prefix.line)) if lines[number].strip()), None)
        last = uses[-1] if uses and uses[-1].prefix.line == before else None
        is_introduced = before is not None and lines[before].rstrip(" *").endswith(":")
        is_listed = is_introduced or bool(last and last.is_listed)
        if not (is_listed := is_listed and prefix.name not in unlisted and not is_role(prefix.name)):
            unlisted.add(prefix.name)
        is_answered = awaits_person and following is not None and role_of(following.name) == "assistant"
        uses.append(_Use(prefix, is_listed, is_answered, turn))
    return uses


def _implausibility(name: str) -> int:
    """How unlike a name this is: 0 for "Maria de la Cruz", more for "ines silva", and most for "Here is my list"."""
    parts = without_parentheses(name).split()
    parts = [part for i, part in enumerate(parts) if not (part in PARTICLES and 0 < i < len(parts) - 1)]
    if len(parts) > 1 and any(part == "I" or part in vocabulary.STOP_WORDS for part in parts):
        return CONCLUSIVE
    has_lower_case = len(parts) > 1 and any(map(str.islower, parts))
    if not has_lower_case and len(parts) <= 4 and all(map(NAME_WORD.fullmatch, parts)):
        return 0
    return CONCLUSIVE if not name.islower() and is_ordinary(name) else 2


def _signs_of_speech(name: str, uses: Sequence[_Use], *, has_roles: bool) -> int:
    recurs = len({use.turn if has_roles else use.prefix.line for use in uses}) > 1
    said = [use.prefix.words for use in uses]
    is_speech = any(FIRST_PERSON.search(each) or (each[:1].isupper() and not has_roles) for each in said)
    is_answered = any(use.is_answered for use in uses) and _implausibility(name) < CONCLUSIVE
    return 2 * is_answered + recurs + is_speech + (not is_ordinary(name))
