"""Splits a memory into claims, each of which can be true or false by itself."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile

from memcore.language import clauses, dates, identify, referents, words
from memcore.language.clauses import Clause
from memcore.language.english import claims as english
from memcore.language.english import vocabulary
from memcore.model.findings import Words

MIN_WORDS = 3
VERB_WEIGHT = 0.5
"""Verbs and adverbs are what a faithful paraphrase changes most."""


@dataclass(frozen=True)
class Claim:
    clause: Clause
    """The claim's words, and their place in the memory."""
    people: tuple[str, ...]
    """Everyone who speaks in the dialogue."""
    subject: str | None
    """Whom an opening "he" or "she" stands for, or a subject that was left out."""

    @cached_property
    def whole(self) -> str:
        """The claim with a name in place of "the user", "he", or a missing subject."""
        return self._with_names(self.clause.text)

    @cached_property
    def text(self) -> str:
        """Like `whole`, but without dates, which are compared exactly instead."""
        text = self.clause.text
        for mention in reversed(self.dates):
            text = english.BEFORE_A_DATE.sub("", text[: mention.start]) + text[mention.end :]
        return self._with_names(text.strip(" ,"))

    @cached_property
    def is_english(self) -> bool:
        return identify.is_english(self.clause.text)

    @property
    def searched(self) -> str:
        """The query for finding evidence. It includes dates, which help to find the right statement."""
        return " ".join([self.text, *(mention.period.label for mention in self.dates)])

    @cached_property
    def dates(self) -> list[dates.Mention]:
        return dates.find(self.clause.text, None)

    @cached_property
    def named(self) -> list[str]:
        return named_in(self.text, self.people)

    @cached_property
    def weights(self) -> dict[str, float]:
        """The weight of each term, except speakers' names and reporting words such as "mentioned"."""
        free = words.term_set(" ".join((english.REPORTING, *self.people)))
        return {
            term: VERB_WEIGHT if _is_verbal(word) else 1.0
            for word in words.split(self.text)
            for term in words.terms(word)
            if term not in free
        }

    def parts(self) -> list["Claim"]:
        """Splits the claim into phrases that may each hold a fact, to find which one is at fault."""
        edges = [0, *(edge for found in english.PART_BREAK.finditer(self.clause.text) for edge in found.span()), None]
        cuts = [self.clause.cut(start or 0, end) for start, end in zip(edges[::2], edges[1::2], strict=True)]
        if any(len(words.split(cut.text)) < 2 for cut in cuts):
            return [self]
        return [Claim(cut, self.people, next(iter(self.named), self.subject)) for cut in cuts]

    def placed(self, spans: Words) -> Words:
        """Turns offsets in the claim into offsets in the memory. Given none, it marks the whole claim."""
        offset = self.clause.start
        return tuple((offset + start, offset + end) for start, end in spans) or ((offset, self.clause.end),)

    def _with_names(self, text: str) -> str:
        user = self.people[0] if len(self.people) == 1 else None
        if user:
            text = english.THE_USER.sub(lambda _: user, text)
        if not (subject := self.subject or user):
            return text
        if pronoun := english.OPENING_PRONOUN.match(text):
            return subject + text[pronoun.end() :]
        if named_in(text.partition(" ")[0], self.people) or (link := _link_to_a_subject(text)) is None:
            return text
        return f"{subject}{link} {text[0].lower()}{text[1:]}"


def split(memory: str, people: Sequence[str]) -> list[Claim]:
    claims: list[Claim] = []
    subject = None
    for sentence in (each for each in clauses.sentences(memory) if not english.ANNOTATION.fullmatch(each.text)):
        if topic := english.QUOTED_TOPIC.match(sentence.text):
            sentence = sentence.cut(topic.end())
        for part in (part for part in _parts(sentence) if words.split(part.text)):
            claims.append(claim := Claim(part, tuple(people), subject))
            subject = claim.named[0] if claim.named else subject
    return claims


def named_in(text: str, people: Sequence[str]) -> list[str]:
    """The `people` whom `text` names, in order of appearance."""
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
        if found[0].startswith(";") or (_stands_alone(before.text) and _stands_alone(after.text)):
            yield before
            start = found.end()
    yield sentence.cut(start)


def _stands_alone(text: str) -> bool:
    """Whether the text stands alone. The end of a list does not, nor does a part about "it"."""
    said = words.split(text)
    has_verb = any(words.verb_forms(word) & {"VBZ", "VBD"} for word in said[1:4])
    return len(said) >= MIN_WORDS and has_verb and {"it", "they", "them", "that", "this"}.isdisjoint(said[:4])


def _link_to_a_subject(text: str) -> str | None:
    """What goes between a name and a text such as "Lives in Hull" or "Moving soon". None if it has a subject."""
    first, second, *_ = [*dropwhile(words.is_adverb, words.split(text)), "", ""]
    if first not in vocabulary.AUXILIARIES and second in vocabulary.AUXILIARIES:  # "Plans are", "Running is"
        return None
    forms = words.verb_forms(first)
    return "" if forms & {"VBZ", "VBD"} else " is" if "VBG" in forms else None


def _is_verbal(word: str) -> bool:
    known = words.lemmas(word)
    return word.endswith("ly") or ("VERB" in known and (len(known) == 1 or word.endswith(("ed", "ing"))))
