"""Another memory system, fed by MemLens. What changes in its memories after each call becomes the run's events."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from memcore.inference.llm import scope
from memcore.inference.llm.client import Client
from memcore.inference.llm.recorder import Recorder
from memcore.memory.external import instance, rebuilding
from memcore.memory.external.assembly import Assembler
from memcore.memory.external.instance import Instance
from memcore.memory.external.process import Lost, Stuck
from memcore.memory.external.rebuilding import LOST, Batch, Ids, Past
from memcore.memory.steps import StepDraft
from memcore.model.answers import Answer
from memcore.model.calls import Call
from memcore.model.conversation import Conversation, Message, Question
from memcore.model.errors import ModelError, StepError
from memcore.model.events import Event, Failed, Noted, NothingToStore
from memcore.model.history import Lookup, Operation
from memcore.model.run import Step
from memcore.model.snapshot import Snapshot
from memcore.model.systems import System
from memcore.model.units import Unit
from memcore.store.reading import Trace

log = logging.getLogger(__name__)

MOST_HANGS = 3
"""Each hang takes minutes, so this many in a row stop the run."""
Script = dict[int, Message | Question]


@dataclass(frozen=True)
class Driver:
    trace: Trace
    system: System
    connect: Callable[[], Client]

    def steps(self, conversation: Conversation, done: int) -> Iterator[Step]:
        """After a crash or a hang, a new process is rebuilt from the steps so far, and goes on."""
        script, made, hangs = dict(enumerate(conversation.script(), 1)), list[Step](), 0
        stored = self._past(done)
        while len((past := _after(stored, script, made)).snapshot.script) < len(script):
            with self._rebuilt(past) as session:
                for part in _parts(script, len(past.snapshot.script), self.system.batch):
                    made += (steps := session.take(part, is_last=len(script) in part))
                    yield from (step for step in steps if step.number > done)
                    if (hangs := hangs + 1 if isinstance(session.lost, Stuck) else 0) == MOST_HANGS:
                        raise ModelError(f"Stopped after {MOST_HANGS} steps in a row with no answer. {session.lost}")
                    if session.lost:
                        break

    def answer(self, question: str, step: int) -> Answer:
        with self._rebuilt(self._past(step)) as session:
            draft = session.ask(step, Question(id="asked", text=question, after=""))
        assert draft.answer
        notes = (event.reason for event in draft.events if isinstance(event, Failed | Noted))
        return draft.answer.model_copy(update={"reason": " ".join(dict.fromkeys([draft.answer.reason, *notes]))})

    def _past(self, step: int) -> Past:
        """The steps up to the last, at or before `step`, that ended a call to the system."""
        with self.trace.database.lease():
            events = self.trace.events(last=step)
            return Past(self.trace.snapshot(max(events, default=0)), events)

    @contextmanager
    def _rebuilt(self, past: Past) -> Iterator["_Session"]:
        recorder = Recorder(self.connect(), self.trace.run.settings.embedder)
        with instance.opened(self.system, self.trace.run.conversation, recorder) as running:
            if note := rebuilding.rebuild(running, recorder, self.trace, past):
                log.warning("%s", note.reason)
            yield _Session(self, running, recorder, past.snapshot, [note] if note else [])


def _after(stored: Past, script: Script, made: Sequence[Step]) -> Past:
    """The stored past, with the steps that have been made since."""
    units = dict(stored.snapshot.units) | {v.id: Unit(version=v) for step in made for v in step.versions}
    for ending in (ending for step in made for ending in step.endings()):
        units[ending.version] = Unit(version=units[ending.version].version, ending=ending)
    so_far = dict(stored.snapshot.script) | {step.number: script[step.number] for step in made}
    return Past(
        Snapshot(so_far, units, {}, stored.snapshot.gold), {**stored.events, **{s.number: s.events for s in made}}
    )


def _parts(script: Script, done: int, most: int | None) -> Iterator[Script]:
    """The steps after `done`: each question alone, and messages by session, at most `most` at a time."""
    part: Script = {}
    for step in range(done + 1, len(script) + 1):
        part[step] = item = script[step]
        following = script.get(step + 1)
        goes_on = isinstance(item, Message) and isinstance(following, Message) and following.session == item.session
        if not goes_on or len(part) == most:
            yield part
            part = {}


class _Session:
    """A running system, and the trace of it, kept in step."""

    def __init__(
        self, driver: Driver, running: Instance, recorder: Recorder, past: Snapshot, notes: list[Event]
    ) -> None:
        self._driver, self._running, self._recorder, self._notes = driver, running, recorder, notes
        self._assembler, self._ids = Assembler(past), Ids(running.memories, past)
        self._changes = self._ids.differences
        self._today = next((message.day for message in reversed(past.messages.values())), None)
        self.lost: Lost | None = None

    def take(self, part: Script, *, is_last: bool) -> list[Step]:
        number, item = next(iter(part.items()))
        if isinstance(item, Question):
            return [self.ask(number, item).finish()]
        batch = {step: message for step, message in part.items() if isinstance(message, Message)}
        return [draft.finish() for draft in self._add(batch, is_last)]

    def _add(self, batch: Batch, is_last: bool) -> list[StepDraft]:
        run, self._today = self._driver.trace.run, batch[max(batch)].day
        self._recorder.begin(min(batch), max(batch))
        failures: list[Failed] = []
        with self._noting("add", failures):
            rebuilding.feed(self._running, batch)
        with self._noting("memories", failures):
            if not self.lost:
                self._note(self._running.refresh(thorough=is_last or bool(failures)))
                self._note(rebuilding.apply_edits(self._running, batch, run.fork.overrides if run.fork else ()))
        has_raised = any(failure.task == "add" for failure in failures)
        failures += self._failed(self._recorder.end(has_raised=has_raised), is_silent=not failures)
        changes, self._changes = self._changes, {}
        operations = [
            Operation(action="delete" if text is None else "upsert", id=id, text=text)
            for id, text in changes.items()
            if text is not None or self._assembler.holds(id)
        ]
        drafts = self._assembler.take([*batch.values(), *operations])
        drafts[-1].record(*failures, *self._take_notes(), *([] if operations or failures else [NothingToStore()]))
        return drafts

    def ask(self, number: int, question: Question) -> StepDraft:
        self._recorder.begin(number, number)
        failures: list[Failed] = []
        lookup = Lookup(id=question.id, query=question.text, tags=question.tags)
        with self._noting("search", failures):
            found = self._running.search(question.text)
            results = tuple(each.model_copy(update={"id": self._ids.recorded(each.id or "")}) for each in found)
            text = self._running.answer(question.text) if "answer" in self._running.methods else None
            lookup = lookup.model_copy(update={"results": results, "answer": text})
        has_failed = bool(failures)
        failures += self._failed(self._recorder.end(), is_silent=not failures)
        answer = self._assembler.answer_to(lookup)
        if has_failed:
            answer = Answer.failure(question.text, failures[0].reason)
        elif lookup.answer is None:
            from memcore.memory.external import reading  # slow to import

            units = [self._assembler.unit(candidate.version) for candidate in answer.candidates]
            with scope.at(number), self._noting("answer", failures):
                answer = reading.read(answer, units, self._driver.trace.run.settings, self._driver.connect, self._today)
        else:
            answer = answer.model_copy(update={"reason": f"{answer.reason} {self._driver.system.kind} answered."})
        draft = self._assembler.add_answer(question, answer)
        draft.record(*failures, *self._take_notes())
        return draft

    def _note(self, changes: dict[str, str | None]) -> None:
        self._changes |= {self._ids.recorded(id): text for id, text in changes.items()}

    def _take_notes(self) -> list[Event]:
        notes, self._notes = self._notes, []
        return notes

    @contextmanager
    def _noting(self, task: str, failures: list[Failed]) -> Iterator[None]:
        try:
            yield
        except Lost as error:
            self.lost = error
            failures.append(Failed(task=LOST, reason=str(error)))
        except StepError as error:
            failures.append(Failed(task=task, reason=str(error)))

    def _failed(self, calls: Sequence[Call], *, is_silent: bool) -> list[Failed]:
        silence = f" {self._driver.system.kind} reported nothing." if is_silent else ""
        return [
            Failed(task=task, reason=f"{why}{silence}")
            for task, why in dict.fromkeys((c.task, c.failure) for c in calls)
        ]
