"""A memory cut into claims, each of which can be true or false alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from memcore.engines.local import clauses, dates, referents, words
from memcore.engines.local.clauses import Clause
from memcore.engines.local.english import claims as english
from memcore.model.findings import Words

MIN_WORDS = 3
VERB_WEIGHT = 0.5
"""Verbs and adverbs are what a faithful paraphrase changes most."""


@dataclass(frozen=True)
class Claim:
    clause: Clause
    """Its words and their place in the memory."""
    people: tuple[str, ...]
    """Everyone who speaks in the dialogue."""
    subject: str | None
    """Whom an opening "he" or "she" stands for."""

    @cached_property
    def text(self) -> str:
        """With names for "the user" and "he", and without dates, which are compared exactly instead."""
        text = self.clause.text
        for mention in reversed(self.dates):
            text = english.BEFORE_A_DATE.sub("", text[: mention.start]) + text[mention.end :]
        if len(self.people) == 1:
            text = english.THE_USER.sub(lambda _: self.people[0], text)
        if self.subject and (pronoun := english.OPENING_PRONOUN.match(text)):
            text = self.subject + text[pronoun.end() :]
        return text.strip(" ,")

    @property
    def searched(self) -> str:
        """What evidence is looked for by. A date helps to find the right statement."""
        return " ".join([self.text, *(mention.period.label for mention in self.dates)])

    @cached_property
    def dates(self) -> list[dates.Mention]:
        return dates.find(self.clause.text, None)

    @cached_property
    def named(self) -> list[str]:
        return named_in(self.text, self.people)

    @cached_property
    def weights(self) -> dict[str, float]:
        """Its terms, but for the speakers' names and the words that only report."""
        free = words.term_set(" ".join((english.REPORTING, *self.people)))
        return {
            term: VERB_WEIGHT if _is_verbal(word) else 1.0
            for word in words.split(self.text)
            for term in words.terms(word)
            if term not in free
        }

    def placed(self, stretches: Words) -> Words:
        """Stretches of the claim as stretches of the memory. With none, all of the claim."""
        offset = self.clause.start
        return tuple((offset + start, offset + end) for start, end in stretches) or ((offset, self.clause.end),)


def split(memory: str, people: Sequence[str]) -> list[Claim]:
    claims: list[Claim] = []
    subject = None
    for sentence in clauses.sentences(memory):
        if topic := english.QUOTED_TOPIC.match(sentence.text):
            sentence = sentence.cut(topic.end())
        for part in (part for part in _parts(sentence) if words.split(part.text)):
            claims.append(claim := Claim(part, tuple(people), subject))
            subject = claim.named[0] if claim.named else subject
    return claims


def named_in(text: str, people: Sequence[str]) -> list[str]:
    """Those of `people` whom `text` names, in its order."""
    places = {}
    for person in people:
        if found := re.search(
            rf"(?<!\w)(?:{re.escape(person)}|{re.escape(referents.short_name(person, people))})(?!\w)", text
        ):
            places[person] = found.start()
    for word in words.WORD.finditer(text):  # "Mel" for Melanie
        if word[0].istitle() and not words.is_common(word[0]) and (called := clauses.is_called(word[0], people)):
            places.setdefault(called, word.start())
    return sorted(places, key=places.__getitem__)


def _parts(sentence: Clause) -> Iterator[Clause]:
    start = 0
    for found in english.CLAIM_BREAK.finditer(sentence.text):
        before, after = sentence.cut(start, found.start()), sentence.cut(found.end())
        if found[0].startswith(";") or (_is_whole(before.text) and _is_whole(after.text)):
            yield before
            start = found.end()
    yield sentence.cut(start)


def _is_whole(text: str) -> bool:
    """False for the end of a list, and for a part about "it", which needs the part before."""
    said = words.split(text)
    has_verb = any(words.verb_forms(word) & {"VBZ", "VBD"} for word in said[1:4])
    return len(said) >= MIN_WORDS and has_verb and {"it", "they", "them", "that", "this"}.isdisjoint(said[:4])


def _is_verbal(word: str) -> bool:
    known = words.lemmas(word)
    return word.endswith("ly") or ("VERB" in known and (len(known) == 1 or word.endswith(("ed", "ing"))))
