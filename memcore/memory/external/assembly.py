"""Turns a history's entries into steps. It records what the system did, and decides nothing."""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import datetime

from memcore.language import names
from memcore.language.answers import is_unknown
from memcore.memory.external.alignment import Aligner
from memcore.memory.steps import StepDraft
from memcore.model.answers import Answer, Candidate, Hit
from memcore.model.conversation import Message, Question
from memcore.model.events import Added, Extracted, Failed, Noted, Removed, Superseded, Unchanged
from memcore.model.history import UNRECORDED, Entry, Lookup, Operation, Result
from memcore.model.run import Step
from memcore.model.snapshot import Snapshot
from memcore.model.tags import merged
from memcore.model.text import format_day, plural
from memcore.model.units import Fact, Period, Span, Unit, Version

STORED_EARLIER = "It was stored before the records begin."


class Assembler:
    def __init__(self, stored: Snapshot | None = None, renamed: Mapping[str, str] | None = None) -> None:
        """To continue a run, pass its steps so far as `stored`.

        `renamed` maps the ids that a later log gives to stored messages, to their ids in the run.
        """
        self.steps = 0
        self._messages: dict[str, Message] = {}
        self._questions: set[str] = set()
        self._renamed = dict(renamed or {})
        self._aligner = Aligner()
        self._live: dict[str, Version] = {}
        """Each live unit's current version, by the unit's id."""
        self._unit_of: dict[tuple[str, str], str] = {}
        """Our id for each unit, keyed by ("id", the system's id) and by ("text", the unit's text)."""
        self._versions_of: Counter[str] = Counter()
        self._drafts: list[StepDraft] = []
        self._has_changed = False
        self._changed_at: datetime | None = None
        if stored:
            self._restore(stored)

    @property
    def has_dialogue(self) -> bool:
        return any(message.role != "log" for message in self._messages.values())

    @property
    def messages(self) -> list[Message]:
        return list(self._messages.values())

    def take(self, entries: Iterable[Entry]) -> list[StepDraft]:
        """Returns the steps that these entries add."""
        self._drafts = []
        for entry in entries:
            match entry:
                case Message():
                    self._add_message(entry)
                case Operation():
                    self._apply(entry)
                case Lookup():
                    self._look_up(entry)
        return self._drafts

    def amend(self, message: Message, change: Operation) -> Step:
        """Returns what `change` adds to the last stored step. `message` is that step's message."""
        self._drafts = [StepDraft(self.steps, message)]
        self._apply(change)
        return self._drafts[0].finish()

    def answer_to(self, lookup: Lookup) -> Answer:
        """A search as a trace records it, with its results matched to the live memories."""
        found = [(result, self._find(result.id, None) or self._find(None, result.text)) for result in lookup.results]
        lines = (result.text or (version.fact.text if version else UNRECORDED) for result, version in found)
        return Answer(
            question=lookup.query,
            text=lookup.answer or "",
            abstained=bool(lookup.answer) and is_unknown(lookup.answer),
            reason=f"Its search gave {plural(len(found), 'result')}.",
            cited=(),
            context="\n".join(lines) if lookup.context is None else lookup.context,
            plan=None,
            follow_ups=(),
            candidates=tuple(
                _candidate(version, rank, result) for rank, (result, version) in enumerate(found, 1) if version
            ),
            unmatched=tuple(result for result, version in found if _is_unmatched(result, version)),
        )

    def add_answer(self, question: Question, answer: Answer) -> StepDraft:
        self._drafts = []
        (step := self._new_step(question)).record_answer(answer)
        return step

    def holds(self, id: str) -> bool:
        """Whether the memory with this id of the system's is live."""
        return self._find(id, None) is not None

    def unit(self, version: str) -> Unit:
        """A live version, by our id."""
        return Unit(version=self._live[version.partition(".")[0]])

    def _restore(self, stored: Snapshot) -> None:
        self.steps = len(stored.script)
        self._questions = {item.id for item in stored.script.values() if isinstance(item, Question)}
        for message in stored.messages.values():
            self._messages[message.id] = message
            self._aligner.add(message)
        for unit in stored.units.values():
            self._index(unit.version)
            if unit.ending:
                del self._live[unit.version.unit]
        self._aligner.start_batch()

    def _new_step(self, item: Message | Question) -> StepDraft:
        self.steps += 1
        self._drafts.append(StepDraft(self.steps, item))
        return self._drafts[-1]

    def _add_message(self, message: Message) -> StepDraft:
        if self._has_changed and message.role != "log":
            self._aligner.start_batch()
            self._has_changed = False
        self._renamed[message.id] = id = (
            f"{message.id}@{self.steps + 1}" if message.id in self._messages else message.id
        )
        self._messages[id] = message = message.model_copy(update={"id": id})
        self._aligner.add(message)
        return self._new_step(message)

    def _log_step(self, at: datetime | None) -> StepDraft:
        """Starts a step for a change or a search that came with no dialogue."""
        last = next(reversed(self._messages.values()), None)
        session = last.session if last else "1"
        return self._add_message(
            Message(id=f"log{self.steps + 1}", speaker="Log", role="log", text="", session=session, at=at)
        )

    def _apply(self, change: Operation) -> None:
        """Records a change in the last message's step, or in the step of the other changes made in that second."""
        step, at = self._drafts[-1] if self._drafts else None, change.at and change.at.replace(microsecond=0)
        if not step or isinstance(step.item, Question) or (step.events and self._changed_at != at):
            step = self._log_step(change.at)
        self._changed_at, self._has_changed = at, True
        match change.action:
            case "fail":
                step.record(Failed(task="call", reason="The system's call ended in an error."))
            case "note":
                step.record(Noted(reason=change.text or UNRECORDED))
            case "clear" if change.count is not None and change.count < len(self._live):
                reason = f"The system deleted {plural(change.count, 'record')} that it did not name."
                step.record(Noted(reason=reason))
            case "clear":
                for version in list(self._live.values()):
                    self._remove(step, version, change)
            case "delete" | "expire":
                self._remove(step, self._find_or_add(step, change, change.previous or change.text), change)
            case "update" | "correct":
                self._update(step, self._find_or_add(step, change, change.previous), change)
            case _ if known := self._find(change.id, None):
                self._update(step, known, change)
            case _:
                self._add(step, change, change.text, "")

    def _find(self, id: str | None, text: str | None) -> Version | None:
        unit = self._unit_of.get(("id", id) if id else ("text", text or ""), "")
        if unit and not id and unit not in self._live:  # an older copy of the text may still be live
            return next((version for version in self._live.values() if version.fact.text == text), None)
        return self._live.get(unit)

    def _find_or_add(self, step: StepDraft, change: Operation, text: str | None) -> Version:
        return self._find(change.id, text) or self._add(step, change, text, STORED_EARLIER)

    def _add(self, step: StepDraft, change: Operation, text: str | None, reason: str) -> Version:
        version = self._store(step, change, text, f"u{len(self._versions_of) + 1}")
        step.record(Added(version=version.id, reason=reason))
        return version

    def _update(self, step: StepDraft, old: Version, change: Operation) -> None:
        if change.text == old.fact.text:
            step.record(Unchanged(version=old.id))
            return
        new = self._store(step, change, change.text, old.unit, old)
        corrects = change.action == "correct"
        step.record(
            Superseded(version=new.id, old=old.id, new=new.id, correction=corrects, valid_until=None, reason="")
        )

    def _remove(self, step: StepDraft, version: Version, change: Operation) -> None:
        del self._live[version.unit]
        expired = change.action == "expire"
        step.record(Removed(version=version.id, expired=expired, valid_until=change.valid_until))

    def _store(
        self, step: StepDraft, change: Operation, text: str | None, unit: str, parent: Version | None = None
    ) -> Version:
        number, parents = self._versions_of[unit] + 1, (parent.id,) if parent else ()
        fact = self._fact(change, text or UNRECORDED, step.item, parent)
        tags = merged(parent.tags if parent else (), change.tags or step.item.tags)
        version = Version(unit=unit, number=number, step=step.number, fact=fact, parents=parents, tags=tags)
        step.versions.append(version)
        step.record(Extracted(version=version.id))
        self._index(version)
        return version

    def _index(self, version: Version) -> None:
        self._versions_of[version.unit] += 1
        self._live[version.unit] = version
        self._unit_of["text", version.fact.text] = self._unit_of["id", version.fact.foreign_id or ""] = version.unit

    def _fact(self, change: Operation, text: str, now: Message | Question, parent: Version | None) -> Fact:
        cited = [message for id in change.sources if (message := self._messages.get(self._renamed.get(id, id)))]
        spans = tuple(Span(message=message.id, start=0, end=len(message.text)) for message in cited if message.text)
        sources = spans or (() if text == UNRECORDED else self._aligner.sources(text))
        said, named, start = [self._messages[span.message] for span in sources], names.find(text), change.valid_from
        speakers = dict.fromkeys(message.speaker for message in said if message.role == "user")
        return Fact(
            text=text,
            sources=sources,
            inferred=not spans,
            speaker=next(iter(speakers), ""),
            people=tuple(speakers),
            entities=tuple(named.entities),
            said_on=now.day if isinstance(now, Message) else None,
            period=Period(start=start, end=start, label=format_day(start)) if start else None,
            foreign_id=change.id or (parent.fact.foreign_id if parent else None),
        )

    def _look_up(self, lookup: Lookup) -> None:
        if not self._messages:
            self._log_step(lookup.at)  # a question must follow a message
        id = lookup.id or f"q{self.steps + 1}"
        self._questions.add(id := f"{id}@{self.steps + 1}" if id in self._questions else id)
        question = Question(id=id, text=lookup.query, after=next(reversed(self._messages)), tags=lookup.tags)
        self._new_step(question).record_answer(self.answer_to(lookup))


def _is_unmatched(result: Result, version: Version | None) -> bool:
    """An id such as "1" may repeat between users, so a result with quite another text is not that memory either."""
    if version is None:
        return bool(result.id or result.text)
    own = version.fact.text
    return bool(result.text and own != UNRECORDED and own not in result.text and result.text not in own)


def _candidate(version: Version, rank: int, result: Result) -> Candidate:
    hit = Hit(rank=rank, score=result.score)
    return Candidate(version=version.id, round=1, hits={}, fused=hit, reranked=None, fate="in_context")
