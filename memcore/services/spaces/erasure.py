"""Finds everything that a space holds about one person. Whatever is in doubt is erased too."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from urllib.parse import unquote_plus

from memcore.language import clauses, words
from memcore.language.english import vocabulary
from memcore.model.answers import Answer
from memcore.model.conversation import Message, Question
from memcore.model.history import ERASED
from memcore.model.snapshot import Snapshot
from memcore.model.text import IDEOGRAPHS
from memcore.model.units import Fact, Span, Unit
from memcore.store import bookmarks, labels
from memcore.store.reading import Trace
from memcore.store.spaces import Redaction

MASK = "█"
"""Replaces each erased character, so that the offsets of all other spans stay valid."""
PRONOUN = re.compile(r"(?i)\b(?:s?he|him|his|hers?|they|them|their)\b|[他她]")


def of_person(trace: Trace, name: str) -> Redaction:
    with trace.database.lease():
        run = trace.snapshot()
        all_labels = labels.history(trace.database, trace.run.id)
        marks = bookmarks.of_run(trace.database, trace.run.id)
    person = _Person.named(name, run)
    places = dict(person.spans_in(run))
    to_erase = _versions_to_erase(run, person, places)
    for span in (span for unit in to_erase.values() for span in unit.sources):
        places.setdefault(span.message, []).append(span)
    script: dict[int, Message | Question] = {
        run.step_of[id]: person.masked(run.messages[run.step_of[id]], spans) for id, spans in places.items()
    }
    answers = {}
    for step, question, answer in run.asked():
        if is_about_them := person.is_named_in(question.text) or not to_erase.keys().isdisjoint(answer.cited):
            script[step] = question.model_copy(update={"text": ERASED})
        if (redacted := _redacted(answer, person, to_erase, is_about_them)) != answer:
            answers[step] = redacted
    changed = {item.id for item in script.values()}
    return Redaction(
        script=script,
        answers=answers,
        versions=list(to_erase),
        blank=Fact(text=ERASED, sources=(), speaker=""),
        labels=[
            label.id
            for label in all_labels
            if person.is_named_in(" ".join((label.correction, label.note, *label.tags)))
            or changed & {s.message for s in label.evidence}
        ],
        bookmarks=[mark.id for mark in marks if person.is_named_in(f"{mark.note} {unquote_plus(mark.address)}")],
        clears_name=person.is_named_in(trace.run.name or ""),
    )


@dataclass(frozen=True)
class _Person:
    speakers: frozenset[str]
    pattern: re.Pattern[str]

    @classmethod
    def named(cls, name: str, run: Snapshot) -> "_Person":
        """Matches the name, each part of it that no other speaker has, and aliases such as "Noor's sister"."""
        key, said = name.casefold(), [m for m in run.messages.values() if m.role == "user"]
        introduction = re.compile(rf"(?i)\b(?:my name is|my name's|I am|I'm|I’m|call me) {re.escape(name)}\b(?!['’]s)")
        speakers = {m.speaker for m in said if key == m.speaker.casefold() or introduction.search(m.text)}
        speakers = speakers or {m.speaker for m in said if key in m.speaker.casefold().split()}
        others = {part for m in said if m.speaker not in speakers for part in m.speaker.casefold().split()}
        parts = {part for whole in (name, *speakers) for part in whole.split() if len(part) > 2}
        names = {name, *speakers, *(part for part in parts if part.casefold() not in others)}
        keys = {each.casefold() for each in names}
        names |= {role for u in run.units.values() for role, who in u.version.fact.aliases if who.casefold() in keys}
        letter, forms = rf"[^\W{IDEOGRAPHS}]", "|".join(map(_name_pattern, names))
        pattern = re.compile(rf"(?<!{letter})(?:{forms})(?!{letter})|(?=[{IDEOGRAPHS}]){re.escape(name)}")
        return cls(frozenset(speakers), pattern)

    def is_named_in(self, text: str) -> bool:
        return bool(self.pattern.search(text))

    def spans_in(self, run: Snapshot) -> Iterator[tuple[str, list[Span]]]:
        """Yields the spans to erase, by message id: the person's words, talk about them, and the replies to both."""
        is_the_topic = False
        for message in (each for each in run.messages.values() if each.text):
            whole = [(0, len(message.text))]
            if message.speaker in self.speakers:
                found = whole
            elif message.role == "user":
                found = list(self._clauses(message.text, is_the_topic))
            else:
                found = whole if is_the_topic or self.is_named_in(message.text) else []
            if is_the_topic := bool(found):
                yield message.id, [Span(message=message.id, start=start, end=end) for start, end in found]

    def _clauses(self, text: str, is_the_topic: bool) -> Iterator[tuple[int, int]]:
        for clause in clauses.split(text):
            if self.is_named_in(clause.text) or (is_the_topic and PRONOUN.search(clause.text)):
                is_the_topic = True
                yield clause.start, clause.end
        yield from (found.span() for found in self.pattern.finditer(text))

    def masked(self, message: Message, spans: list[Span]) -> Message:
        text = list(message.text)
        for span in spans:
            text[span.start : span.end] = MASK * (span.end - span.start)
        speaker = ERASED if message.speaker in self.speakers else message.speaker
        return message.model_copy(update={"text": "".join(text), "speaker": speaker})


def _name_pattern(name: str) -> str:
    """A name that is also a common word, such as "Mark", matches only with its capital, or as in "my friend mark"."""
    if not words.is_common(name):
        return f"(?i:{re.escape(name)})"
    cues = "|".join(sorted({*vocabulary.RELATIONS, "named", "called"}))
    return f"{re.escape(name.capitalize())}|(?i:(?:{cues}) {re.escape(name)})"


def _versions_to_erase(run: Snapshot, person: _Person, places: Mapping[str, list[Span]]) -> dict[str, Unit]:
    """The versions that name the person or come from erased words, and each merge that includes one of those."""
    to_erase: dict[str, Unit] = {}
    for unit in run.units.values():
        fact, parents = unit.version.fact, unit.version.parents
        said = [
            fact.text,
            fact.prompt or "",
            fact.attribute or "",
            *fact.people,
            *fact.entities,
            *(r.before for r in fact.rewrites),
        ]
        is_theirs = any(span.overlap(place) for span in unit.sources for place in places.get(span.message, ()))
        if is_theirs or person.is_named_in(" | ".join(said)) or (parents[1:] and to_erase.keys() & parents):
            to_erase[unit.id] = unit
    return to_erase


def _redacted(answer: Answer, person: _Person, to_erase: dict[str, Unit], is_about_them: bool) -> Answer:
    if not to_erase.keys() & {each.version for each in answer.candidates} and not person.is_named_in(
        answer.model_dump_json()
    ):
        return answer
    texts = {
        "question": ERASED if is_about_them else answer.question,
        "text": answer.text and ERASED,
        "context": ERASED,
    }
    details = {"plan": None, "follow_ups": (), "candidates": (), "unmatched": ()}
    return answer.model_copy(update=texts | details | {"reason": "Its details were erased."})
