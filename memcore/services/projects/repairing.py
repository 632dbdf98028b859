"""Carries out a project's confirmed repairs on a real store.

What to do is decided from what the store holds now, never from our record. So a repeat, or a kill, does no harm.
"""

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from memcore.inference.llm.client import Client
from memcore.inference.llm.recorder import Recorder
from memcore.memory.external import instance
from memcore.memory.external.instance import Instance
from memcore.memory.external.process import Lost
from memcore.model.errors import InputError, StepError
from memcore.model.repairs import Repair
from memcore.model.run import Settings
from memcore.model.systems import System
from memcore.services.projects import repairs
from memcore.services.projects.project import Project
from memcore.services.workspace import database_of, endpoint_of
from memcore.store import repaired
from memcore.store.database import Database

Outcome = Literal["would_apply", "applied", "already_applied", "skipped", "failed"]


class Report(NamedTuple):
    repair: Repair
    outcome: Outcome
    reason: str | None = None
    """Why it was skipped, or failed."""


def carry_out(project: Project, system: System, *, apply: bool) -> Iterator[Report]:
    """Without `apply`, the store is only read. `system` is run, so it must be one that the user has just named."""
    confirmed, by_user = repairs.confirmed(project), defaultdict[str, deque[Repair]](deque)
    methods = instance.methods_of(system, is_repairing=True)
    if missing := sorted({each.action for each in confirmed if each.memory.id} - methods):
        raise InputError(f"{system.kind} has no method {missing[0]}(), which these repairs need. Nothing was changed.")
    for repair in confirmed:
        if repair.memory.id:
            by_user[repair.memory.user].append(repair)
        else:
            yield Report(repair, "skipped", "The store gave this memory no id.")
    client = Client(endpoint_of(project.workspace))  # no cache: a real store gets its vectors from the real model
    for user, waiting in by_user.items():
        while waiting:  # a system that crashes is started again
            recorder = Recorder(client, Settings().embedder)
            with instance.opened(system, user, recorder, is_repairing=True) as running:
                yield from _Store(running, recorder, database_of(project.workspace), system, apply).work_on(waiting)


@dataclass(frozen=True)
class _Store:
    """One user's memories in the real store."""

    running: Instance
    recorder: Recorder
    database: Database
    system: System
    may_change: bool

    def work_on(self, waiting: deque[Repair]) -> Iterator[Report]:
        """Takes repairs from `waiting`, until one fails with an error. What the store holds is then in doubt."""
        try:
            self.running.refresh()
        except StepError as error:
            while waiting:
                yield Report(waiting.popleft(), "failed", f"This user's memories could not be listed. {error}")
        while waiting:
            repair = waiting.popleft()
            try:
                yield self._repair(repair)
            except StepError as error:
                doubt = " Run the command again to see whether it was made." if isinstance(error, Lost) else ""
                yield Report(repair, "failed", f"{error}{doubt}")
                self.recorder.end()  # raises if every call to the model would fail
                return

    def _repair(self, repair: Repair) -> Report:
        assert repair.memory.id
        now = self.running.memories.get(repair.memory.id)
        if _is_same(now, repair.text) and (now or repaired.was_begun(self.database, self.system.id, repair)):
            if self.may_change:
                repaired.finish(self.database, self.system.id, repair)
            return Report(repair, "already_applied")
        if now is None:
            return Report(repair, "skipped", "This user has no memory with that id in the store.")
        if not _is_same(now, repair.memory.text):
            return Report(repair, "skipped", f"Its text has changed since the review, to: {now}")
        return self._apply(repair, repair.memory.id, now) if self.may_change else Report(repair, "would_apply")

    def _apply(self, repair: Repair, id: str, was: str) -> Report:
        repaired.begin(self.database, self.system.id, repair, was)
        self.recorder.begin(0, 0)
        self.running.rewrite(id, repair.text)
        self.running.refresh()
        if not _is_same(now := self.running.memories.get(id), repair.text):
            holds = "the memory is gone." if now is None else f"the store has: {now}"
            return Report(repair, "failed", f"{self.system.kind} reported no error, but {holds}")
        repaired.finish(self.database, self.system.id, repair)
        if failed := self.recorder.end():
            return Report(repair, "failed", f"The store changed, but a call to the model failed. {failed[0].failure}")
        return Report(repair, "applied")


def _is_same(one: str | None, other: str | None) -> bool:
    return (one and one.strip()) == (other and other.strip())
