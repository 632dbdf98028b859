"""Brings a new instance of a system to the state that a run's steps left it in, by feeding it the same messages."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from memcore.inference.llm.recorder import Recorder
from memcore.memory.external.instance import Instance
from memcore.memory.external.process import Raised
from memcore.model.calls import Call
from memcore.model.conversation import Message
from memcore.model.edits import Override, Reword
from memcore.model.errors import InputError, StepError
from memcore.model.events import Event, Failed, Noted
from memcore.model.snapshot import Snapshot
from memcore.store import calls
from memcore.store.reading import Trace

LOST = "process"
"""The task of a failure that ended the system's process. Those messages are not fed to it again."""
Batch = Mapping[int, Message]
"""The messages of one call, by step."""


@dataclass(frozen=True)
class Past:
    """The steps that a system has taken, stored or not."""

    snapshot: Snapshot
    events: Mapping[int, Sequence[Event]]

    def batches(self) -> Iterable[Batch]:
        """Only the last step of a batch has events."""
        batch: dict[int, Message] = {}
        for step, message in self.snapshot.messages.items():
            batch[step] = message
            if events := self.events.get(step):
                if not any(isinstance(event, Failed) and event.task == LOST for event in events):
                    yield batch
                batch = {}


def feed(instance: Instance, batch: Batch) -> None:
    if said := [message for message in batch.values() if message.role != "log"]:
        instance.add(said)


def apply_edits(instance: Instance, batch: Batch, overrides: Iterable[Override]) -> dict[str, str | None]:
    """Makes a fork's corrections and removals that follow this batch, and returns what changed."""
    said, changes = {message.id for message in batch.values()}, dict[str, str | None]()
    for edit in (each for each in overrides if isinstance(each, Reword) and each.message in said):
        if id := next((id for id, text in reversed(instance.memories.items()) if text == edit.text), None):
            instance.rewrite(id, edit.fact.text if edit.fact else None)
            changes |= instance.refresh()
    return changes


def rebuild(instance: Instance, recorder: Recorder, trace: Trace, past: Past) -> Noted | None:
    """Returns a note if the rebuild was not exact."""
    recorded: dict[tuple[int, int], dict[str, Call]] = defaultdict(dict)
    for call in calls.of_run(trace.database, trace.run.id, with_texts=True, task="chat"):
        has_failed = any(isinstance(event, Failed) for event in past.events.get(call.last_step, ()))
        if has_failed or not call.failure:  # otherwise a retry has replaced it
            recorded[call.first_step, call.last_step][call.key] = call
    other_prompt = other_memory = None
    for batch in past.batches():
        first, last = min(batch), max(batch)
        recorder.begin(first, last, list(recorded[first, last].values()))
        try:
            with suppress(Raised):  # it will have raised the first time too, or else its memory will differ
                feed(instance, batch)
            with suppress(Raised):
                instance.refresh(thorough=False)
                apply_edits(instance, batch, trace.run.fork.overrides if trace.run.fork else ())
        except StepError as error:
            raise InputError(f"Memory could not be rebuilt as it was at step {last}. {error}") from None
        recorder.end()
        if not other_prompt and recorder.had_a_new_prompt:
            other_prompt = last
        if not other_memory and Counter(instance.memories.values()) != Counter(
            u.text for u in past.snapshot.live_at(last)
        ):
            other_memory = last
    return _note(other_prompt, other_memory)


def _note(other_prompt: int | None, other_memory: int | None) -> Noted | None:
    if other_memory:
        reason = (
            f"The rebuild was not exact: the system's memory first differed from this run's at step {other_memory}."
        )
        return Noted(reason=reason, differs_at=other_memory)
    if other_prompt:
        reason = (
            f"The rebuild was not exact: a prompt first differed at step {other_prompt}, by a date, an id or the "
            "configuration. The recorded replies were used, and gave the same memories."
        )
        return Noted(reason=reason, differs_at=other_prompt)
    return None


class Ids:
    """A rebuilt system gives its memories fresh ids. The trace goes on with those that it recorded first."""

    def __init__(self, now: Mapping[str, str], past: Snapshot) -> None:
        live = {u.version.fact.foreign_id or "": u.text for u in past.units.values() if not u.ending}
        self._recorded = {id: id for id, text in now.items() if live.get(id) == text}
        free = defaultdict(list)
        for id in (id for id in reversed(live) if id not in self._recorded):
            free[live[id]].append(id)
        self._recorded |= {id: free[text].pop() for id, text in now.items() if id not in self._recorded and free[text]}
        self._taken = set(self._recorded.values())
        self.differences: dict[str, str | None] = dict.fromkeys(id for ids in free.values() for id in ids)
        """What the trace must change to agree with the rebuilt system, by recorded id."""
        self.differences |= {self.recorded(id): text for id, text in now.items() if id not in self._recorded}

    def recorded(self, id: str) -> str:
        if id not in self._recorded:
            free = id
            while free in self._taken:
                free += "'"
            self._recorded[id] = free
            self._taken.add(free)
        return self._recorded[id]
