"""A fact of the generated life. The dialogue and the gold are both written from it, so they cannot disagree."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

from memcore.lab.generating.english import names
from memcore.lab.generating.english.topic import EVENT, PERSONA, RELATIONSHIP, Topic
from memcore.model.text import format_day

SENTENCE_START = re.compile(r"(?:^|(?<=[.!?] ))[a-z]")


def fill(template: str, words: Mapping[str, object]) -> str:
    return SENTENCE_START.sub(lambda letter: letter[0].upper(), template.format_map(words))


@dataclass(frozen=True)
class Person:
    name: str
    gender: str

    def words(self) -> dict[str, str]:
        return {"who": self.name} | names.PRONOUNS[self.gender]


@dataclass(eq=False)
class Fact:
    topic: Topic
    user: str
    value: str
    session: int
    who: Person | None = None
    thing: str = ""
    day: date | None = None
    when: str = ""
    """The day in the user's words, such as "yesterday"."""
    previous: "Fact | None" = field(default=None, repr=False)
    next: "Fact | None" = field(default=None, repr=False)

    def words(self) -> dict[str, str]:
        """The values for the placeholders in the topic's templates."""
        user = {"user": self.user, "users": f"{self.user}'s", "s": "s", "is": "is"}
        old = self.previous.value if self.previous else ""
        own = {"value": self.value, "old": old, "thing": self.thing, "when": self.when}
        return user | own | (self.who.words() if self.who else {})

    def clause(self, **instead: str) -> str:
        return self.topic.clause.format_map(self.words() | instead)

    def memory(self) -> str:
        return fill("{clause}{day}.", {"clause": self.clause(), "day": f" on {self.date}" if self.day else ""})

    @property
    def date(self) -> str:
        return format_day(self.day) if self.day else ""

    @property
    def category(self) -> str:
        return EVENT if self.day else RELATIONSHIP if self.who or self.thing else PERSONA

    def as_of(self, session: int) -> "Fact":
        """This fact, or the one that has replaced it by the end of that session."""
        fact = self
        while fact.next and fact.next.session <= session:
            fact = fact.next
        return fact

    def values_ever(self) -> list[str]:
        """This fact's value, and those of the facts that it replaced or that replace it."""
        first = self
        while first.previous:
            first = first.previous
        values = [first.value]
        while first.next:
            first = first.next
            values.append(first.value)
        return values


@dataclass(frozen=True)
class FalseClaim:
    """The assistant's wrong recollection of a fact, with a value that the fact never has at any time."""

    about: Fact
    value: str
    session: int

    def clause(self, **instead: str) -> str:
        return self.about.clause(value=self.value, **instead)

    def memory(self) -> str:
        return fill("{clause}.", {"clause": self.clause()})
