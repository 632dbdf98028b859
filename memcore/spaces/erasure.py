"""Finding all that a space holds of one person. Where it is unsure, it erases."""

import re
from dataclasses import dataclass
from urllib.parse import unquote_plus

from memcore.engines.local import clauses, words
from memcore.model.answers import Answer
from memcore.model.conversation import Message, Question
from memcore.model.history import ERASED
from memcore.model.snapshot import Snapshot
from memcore.model.text import IDEOGRAPHS
from memcore.model.units import Fact, Span, Unit
from memcore.store import bookmarks, labels
from memcore.store.reading import Trace
from memcore.store.spaces import Redaction

BLOT = "█"
"""One for each character, so that every other span still points to its words."""


def of_person(trace: Trace, name: str) -> Redaction:
    with trace.database.lease():
        run = trace.snapshot()
        given, marks = labels.history(trace.database, trace.run.id), bookmarks.of_run(trace.database, trace.run.id)
    person = _Person.named(name, run)
    doomed = _doomed(run, person)
    spans = [span for unit in doomed.values() for span in unit.sources]
    script: dict[int, Message | Question] = {}
    for step, message in run.messages.items():
        if (blotted := person.blotted(message, [span for span in spans if span.message == message.id])) != message:
            script[step] = blotted
    answers = {}
    for step, question, answer in run.asked():
        if person.is_in(question.text):
            script[step] = question.model_copy(update={"text": ERASED})
        if (cleaned := _cleaned(answer, person, doomed)) != answer:
            answers[step] = cleaned
    changed = {item.id for item in script.values()}
    return Redaction(
        script=script,
        answers=answers,
        versions=list(doomed),
        blank=Fact(text=ERASED, sources=(), speaker=""),
        labels=[
            label.id
            for label in given
            if person.is_in(" ".join((label.correction, label.note, *label.tags)))
            or changed & {s.message for s in label.evidence}
        ],
        bookmarks=[mark.id for mark in marks if person.is_in(f"{mark.note} {unquote_plus(mark.address)}")],
    )


@dataclass(frozen=True)
class _Person:
    speakers: frozenset[str]
    pattern: re.Pattern[str]

    @classmethod
    def named(cls, name: str, run: Snapshot) -> "_Person":
        """Also by their first name if they speak, since units call them so, and by a role such as "Noor's sister"."""
        key = name.casefold()
        speakers = {
            m.speaker for m in run.messages.values() if key in (m.speaker.casefold(), *m.speaker.casefold().split()[:1])
        }
        names = {name, *speakers, *(speaker.split()[0] for speaker in speakers)}
        names |= {role for u in run.units.values() for role, who in u.version.fact.aliases if who.casefold() == key}
        # "Will" and "May" count only with their capitals.
        forms = (re.escape(each.capitalize()) if words.is_common(each) else f"(?i:{re.escape(each)})" for each in names)
        letter = rf"[^\W{IDEOGRAPHS}]"
        return cls(
            frozenset(speakers),
            re.compile(rf"(?<!{letter})(?:{'|'.join(forms)})(?!{letter})|(?=[{IDEOGRAPHS}]){re.escape(name)}"),
        )

    def is_in(self, text: str) -> bool:
        return bool(self.pattern.search(text))

    def blotted(self, message: Message, sources: list[Span]) -> Message:
        if message.speaker in self.speakers:
            return message.model_copy(update={"speaker": ERASED, "text": BLOT * len(message.text)})
        places = [(span.start, span.end) for span in sources]
        if self.is_in(message.text):
            places += [(clause.start, clause.end) for clause in clauses.split(message.text) if self.is_in(clause.text)]
            places += [found.span() for found in self.pattern.finditer(message.text)]
        text = list(message.text)
        for start, end in places:
            text[start:end] = BLOT * (end - start)
        return message.model_copy(update={"text": "".join(text)})


def _doomed(run: Snapshot, person: _Person) -> dict[str, Unit]:
    """The versions that name them or come from their words, and each merge that took one of those on."""
    doomed: dict[str, Unit] = {}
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
        speakers = {run.messages[run.step_of[span.message]].speaker for span in unit.sources}
        if person.is_in(" | ".join(said)) or speakers & person.speakers or (parents[1:] and doomed.keys() & parents):
            doomed[unit.id] = unit
    return doomed


def _cleaned(answer: Answer, person: _Person, doomed: dict[str, Unit]) -> Answer:
    if not doomed.keys() & {each.version for each in answer.candidates} and not person.is_in(answer.model_dump_json()):
        return answer
    is_about_them = person.is_in(answer.question)
    kept = {"question": ERASED if is_about_them else answer.question, "text": answer.text and ERASED, "context": ERASED}
    return answer.model_copy(
        update=kept | {"reason": "Its details were erased.", "plan": None, "follow_ups": (), "candidates": ()}
    )
