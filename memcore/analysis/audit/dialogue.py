"""A dialogue as evidence: every sentence, in the third person and with absolute dates. Nothing is gated out."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from memcore.language import clauses, dates, identify, pronouns, replies, words
from memcore.language.english import patterns
from memcore.language.pronouns import Cast
from memcore.model.conversation import Message
from memcore.model.text import count_tokens
from memcore.model.units import Period, Span

FIGURE_BEFORE_A_UNIT = re.compile(r"\b\d+(?:\.\d+)?(?=[^\W\d])")


@dataclass(frozen=True, eq=False)
class Statement:
    text: str
    speaker: str = ""
    by_person: bool = True
    step: int = 0
    day: date | None = None
    spans: tuple[Span, ...] = ()
    said: str = ""
    """The sentence in the speaker's own words."""
    asks: bool = False
    is_english: bool = True
    """Only a person's language matters, so no other is identified."""
    session: str = ""

    @cached_property
    def terms(self) -> frozenset[str]:
        """Includes the 16 of "16k", since a memory spells the unit out."""
        return words.term_set(self.text).union(FIGURE_BEFORE_A_UNIT.findall(self.text))

    @cached_property
    def periods(self) -> list[Period]:
        """The periods that the statement names."""
        return dates.periods(self.text)

    @cached_property
    def length(self) -> int:
        return count_tokens(self.said)

    @cached_property
    def clauses(self) -> list[str]:
        """The clauses that can stand alone, without openers such as "By the way"."""
        return [clauses.trim(clause, ()).text for clause in clauses.split(self.text)]


def of_memory(text: str, speaker: str = "", step: int = 0, day: date | None = None) -> Statement:
    """Treats a memory as a statement, so that a claim can be checked against memories instead of a dialogue."""
    return Statement(text, speaker, step=step, day=day, said=text, is_english=identify.is_english(text))


def statements(messages: Iterable[tuple[int, Message]]) -> list[Statement]:
    """Splits messages, given with their steps, into one statement for each sentence."""
    messages = list(messages)
    people = list(dict.fromkeys(message.speaker for _, message in messages if message.role == "user"))
    found: list[Statement] = []
    earlier: list[Message] = []
    for step, message in messages:
        listener = next((person for person in people if person != message.speaker), "the assistant")
        found += _of_message(step, message, earlier, listener)
        if message.role == "user":
            people.insert(0, people.pop(people.index(message.speaker)))
        earlier = [*earlier[-1:], message]
    return found


def _of_message(step: int, message: Message, earlier: Sequence[Message], listener: str) -> Iterator[Statement]:
    by_person = message.role == "user"
    is_english = not by_person or identify.is_english(message.text)
    for position, sentence in enumerate(clauses.sentences(message.text)):
        text = sentence.text
        spans: tuple[Span, ...] = (Span(message=message.id, start=sentence.start, end=sentence.end),)
        if by_person and (attachment := patterns.ATTACHMENT.fullmatch(text)):
            text = f"{message.speaker} shared {attachment['caption']}."
        elif by_person and is_english:
            reply = replies.complete(sentence, message.speaker, earlier[-1]) if earlier and not position else None
            if reply := reply or replies.amend(clauses.trim(sentence, ()), message.speaker, earlier):
                text, spans = reply.statement, (reply.completes, *spans)
            spoken = pronouns.with_subject(pronouns.expand(text))
            text = dates.resolve(pronouns.to_third_person(spoken, Cast(message.speaker, listener))[0], message.day)[0]
        yield Statement(
            text=text,
            speaker=message.speaker if by_person else message.role.capitalize(),
            by_person=by_person,
            step=step,
            day=message.day,
            spans=spans,
            said=sentence.text,
            asks=sentence.is_question,
            is_english=is_english,
            session=message.session,
        )
