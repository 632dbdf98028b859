"""Reads the tasks' input from the database, hands them to workers, and stores what comes back."""

from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from typing import NamedTuple

from memcore.memory.builtin.start import Start
from memcore.model.conversation import Conversation
from memcore.model.errors import WorkerError
from memcore.model.findings import LOCAL_JUDGE, Audit
from memcore.model.snapshot import Snapshot
from memcore.services.judges import Judges
from memcore.services.spreading.backlog import Backlog, Need
from memcore.services.spreading.tasks import AuditTask, Piece, ReplayTask, Result, Task, carry_out
from memcore.services.spreading.workers import WorkerDied, Workers
from memcore.services.workspace import Workspace, database_of
from memcore.store import audits, catalogue, growing, writing
from memcore.store.reading import Trace

PIECE_SECONDS = 5
PIECE_SECONDS_PER_STEP = 0.005
"""Each piece reads the run and rebuilds its memory, so a longer run gets longer pieces."""
TASKS_PER_LEASE = 32
"""Other programs wait while the writer has the database, so it reads or stores no more than this at a time."""
MOST_DEATHS = 3


class _Sent(NamedTuple):
    need: Need
    edition: object


class Writer:
    """A result is stored only if its run is still as it was when the task left, so nothing can be stored twice."""

    def __init__(self, workspace: Workspace, workers: Workers, judge: str = LOCAL_JUDGE) -> None:
        self._database, self._workers, self._judge = database_of(workspace), workers, judge
        self._weights = Judges(workspace).weights(judge)
        self._backlog, self._deaths = Backlog(), Counter[str]()
        self._in_flight: dict[Future[list[Result]], list[_Sent]] = {}
        self._given_up: list[str] = []

    def finish(self, needs: Sequence[Need], report: Callable[[float], object] = lambda _: None) -> None:
        """`report` is told what share is done. On an error, what is stored so far stays."""
        for need in needs:
            self._backlog.add(need)
        total = self._backlog.cost or 1
        while self._backlog or self._in_flight:
            has_room = self._send()
            done, _ = wait(self._in_flight, timeout=0 if has_room else 1, return_when=FIRST_COMPLETED)
            self._receive(list(done)[:TASKS_PER_LEASE])
            away = sum(sent.need.cost for batch in self._in_flight.values() for sent in batch)
            report(max(0, 1 - (self._backlog.cost + away) / total))
        if names := self._given_up:
            listed = ", ".join(names[:10]) + (", …" if names[10:] else "")
            raise WorkerError(
                f"Workers kept dying, perhaps for lack of memory, on: {listed}. "
                "The other runs are done. Try again with fewer workers on each machine."
            )

    def _send(self) -> bool:
        """Returns whether there is more to send at once."""
        slots = self._workers.slots(len(self._backlog) + sum(map(len, self._in_flight.values())))
        free = slots - len(self._in_flight)
        batches = [self._backlog.take(slots) for _ in range(min(free, TASKS_PER_LEASE)) if self._backlog]
        loaded = self._load([need for batch in batches for need in batch]) if batches else {}
        for batch in batches:
            if own := [loaded[need.run.id] for need in batch if need.run.id in loaded]:
                future = self._workers.submit(carry_out, [task for _, task in own])
                self._in_flight[future] = [sent for sent, _ in own]
        return bool(self._backlog) and len(self._in_flight) < slots

    def _load(self, needs: Sequence[Need]) -> dict[str, tuple[_Sent, Task]]:
        """Leaves out the runs that another program has deleted, or has done the work for."""
        database, ids = self._database, [need.run.id for need in needs]
        with database.lease():
            runs = {run.id: run for run in catalogue.find_runs(database, ids)}
            needs = [replace(need, run=runs[need.run.id]) for need in needs if need.run.id in runs]
            needs = [need for need in needs if need.can_travel and (need.audit or not need.run.finished)]
            editions = audits.editions(database, ids)
            snapshots = growing.snapshots(
                database, [need.run for need in needs if need.run.finished or not need.run.steps]
            )
            answers = growing.answers(database, [need.run.id for need in needs if need.run.finished])
            tasks = (
                self._audit(need, replace(snapshots[need.run.id], answers=answers[need.run.id]))
                if need.run.finished
                else self._replay(need, snapshots.get(need.run.id))
                for need in needs
            )
            return {
                need.run.id: (_Sent(need, editions[need.run.id]), task) for need, task in zip(needs, tasks, strict=True)
            }

    def _replay(self, need: Need, unstarted: Snapshot | None) -> ReplayTask:
        run, trace = need.run, Trace(self._database, need.run)
        start = Start.read(trace, run.steps) if run.steps or run.parent else Start(run)
        conversation = Conversation.of(run.conversation, (unstarted.script if unstarted else trace.script()).values())
        return ReplayTask(start, conversation, PIECE_SECONDS + PIECE_SECONDS_PER_STEP * run.total_steps)

    def _audit(self, need: Need, whole: Snapshot) -> AuditTask:
        version = self._weights.version
        earlier = audits.readings(self._database, need.run, self._judge, version) if need.audited_steps else None
        return AuditTask(whole, None if self._judge == LOCAL_JUDGE else self._weights, earlier)

    def _receive(self, done: Sequence[Future[list[Result]]]) -> None:
        results, errors = list[tuple[_Sent, Result]](), []
        for future in done:
            batch, error = self._in_flight.pop(future), future.exception()
            if isinstance(error, WorkerDied):
                self._try_again([sent.need for sent in batch])
            elif error:
                errors.append(error)
            else:
                results += zip(batch, future.result(), strict=True)
        if results:
            self._store(results)
        if errors:
            raise errors[0]

    def _try_again(self, needs: Sequence[Need]) -> None:
        """A run that keeps killing its worker must not hold up the others."""
        for need in needs:
            self._deaths[need.run.id] += 1
            if self._deaths[need.run.id] < MOST_DEATHS:
                self._backlog.add(replace(need, alone=True))
            else:
                self._given_up.append(need.run.title)

    def _store(self, results: Sequence[tuple[_Sent, Result]]) -> None:
        database, ids = self._database, [sent.need.run.id for sent, _ in results]
        pieces, finished = dict[str, Piece](), dict[str, Audit]()
        with database.transaction() as connection:
            editions = audits.editions(database, ids)
            steps = {run.id: run.steps for run in catalogue.find_runs(database, ids)}
            for (need, edition), result in results:
                run = need.run
                self._deaths.pop(run.id, None)
                if editions.get(run.id) != edition or (isinstance(result, Piece) and steps[run.id] != run.steps):
                    self._backlog.add(need)
                elif isinstance(result, Audit):
                    finished[run.id] = result
                else:
                    pieces[run.id] = result
                    run = run.model_copy(update={"steps": result.steps[-1].number})
                    if need.audit or not run.finished:
                        self._backlog.add(replace(need, run=run))
            if pieces:
                writing.insert_steps(connection, {run: piece.steps for run, piece in pieces.items()})
                writing.add_seconds(connection, {run: piece.seconds for run, piece in pieces.items()})
            if finished:
                audits.save_all(database, self._judge, finished)
