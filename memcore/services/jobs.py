"""Replays and audits in the background. They belong to the server, and outlive a page reload and a restart."""

import logging
import queue
import threading
import uuid
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

from filelock import Timeout

from memcore.model.calls import Endpoint
from memcore.model.errors import MemLensError
from memcore.model.jobs import Work
from memcore.model.run import Run
from memcore.services.job import Job, State
from memcore.services.live_audits import LiveAudits
from memcore.services.workspace import Workspace, database_of, endpoint_of
from memcore.store import catalogue, jobs

log = logging.getLogger(__name__)

IDLE_SECONDS = 1.0
CONNECTION_LOST = (
    "The server was restarted, and the model's address, key and limits are never stored. What was done is kept. "
    "Give them again under Manage on Runs, or under Judges on Errors, and go on from there."
)


class Jobs:
    """Runs one job at a time, since each uses every core. While there is none, it audits live runs."""

    def __init__(self, workspace: Workspace, live: LiveAudits | None = None) -> None:
        self.ended = 0
        self._workspace, self._database, self._live = workspace, database_of(workspace), live
        self._active: dict[str, Job] = {}
        self._failed: dict[str, Job] = {}
        self._latest: dict[str, Job] = {}  # by run
        self._running: Job | None = None
        self._waiting: queue.SimpleQueue[Job] = queue.SimpleQueue()
        self._lock = jobs.worker_lock(self._database)

    def begin(self) -> None:
        """Starts the worker, and goes on with the jobs that an earlier server left."""
        if self._database.read_only:
            return
        threading.Thread(target=self._work, name="memlens-jobs", daemon=True).start()
        for id, work in jobs.unended(self._database).items():
            runs = catalogue.find_runs(self._database, work.runs)
            job = Job(id, self._workspace, work, {run.id: run for run in runs})
            job.error = MemLensError(CONNECTION_LOST) if work.needs_connection else None
            self._queue(job)

    def start(self, workspace: Workspace, runs: Sequence[Run], **options: Any) -> None:
        """Starts one job for all the runs. `options` are fields of `Work`."""
        by_id = {run.id: run for run in runs}
        work = Work(runs=tuple(by_id), **options)
        calls_model = work.judge or any(run.uses_endpoint and (work.retry or not run.finished) for run in runs)
        if calls_model and endpoint_of(workspace) != Endpoint():
            work = work.model_copy(update={"needs_connection": True})
        if runs and not any((job.work, job.runs) == (work, by_id) for job in self.active()):
            job = Job(uuid.uuid4().hex[:12], workspace, work, by_id)
            jobs.add(self._database, job.id, work)
            self._queue(job)

    @property
    def audits_live_runs(self) -> bool:
        return bool(self._live and not self._live.has_failed and not self._database.read_only)

    def active(self) -> list[Job]:
        return list(self._active.values())

    def unended(self) -> list[Job]:
        """The active jobs and, before them, one that was cancelled and has yet to stop."""
        running, active = self._running, self.active()
        return [running, *active] if running and running.cancelled else active

    def state_of(self, run: Run) -> State | None:
        """What its jobs are doing with the run, or why the last one left work undone. None if there is neither."""
        if states := [state for job in self.active() if (state := job.state_of(run.id))]:
            return states[0]
        if not (job := self._latest.get(run.id)):
            return None
        is_behind = not run.finished or (job.work.audit and not run.audited)  # another program may have finished it
        return job.state_of(run.id) if is_behind else None

    def was_to_be_audited(self, run: Run) -> bool:
        """What was chosen when its work was last started. This server may not know, and then does not presume."""
        job = self._latest.get(run.id)
        return run.audited or bool(job and job.work.audit)

    def failed(self) -> list[Job]:
        return list(self._failed.values())

    def cancel(self, id: str) -> None:
        """Stops at the next save, or forgets a failure. The steps that are stored stay, and can be resumed."""
        self._failed.pop(id, None)
        if job := self._active.pop(id, None):
            job.cancelled = True
            jobs.remove(self._database, id)

    def drop(self, runs: Collection[str]) -> None:
        """Takes deleted runs out of every job, and cancels those that are left with none."""
        jobs_of_runs = [self._latest.pop(run) for run in runs if run in self._latest]
        for job in self.active() + self.failed() + jobs_of_runs:
            job.runs = {id: run for id, run in job.runs.items() if id not in runs}
            if not job.runs:
                self.cancel(job.id)

    def rename(self, run: Run) -> None:
        if (job := self._latest.get(run.id)) and run.id in job.runs:
            job.runs[run.id] = job.runs[run.id].model_copy(update={"name": run.name})

    def _queue(self, job: Job) -> None:
        self._latest.update(dict.fromkeys(job.runs, job))
        self._active[job.id] = job
        self._waiting.put(job)

    def _work(self) -> None:
        is_behind = False
        while True:
            try:
                job = self._waiting.get(timeout=0 if is_behind else IDLE_SECONDS)
            except queue.Empty:
                is_behind = self._audit_a_live_run()
            else:
                self._run(job)

    def _audit_a_live_run(self) -> bool:
        if self._live and self._live.has_work():
            with suppress(Timeout, OSError), self._lock.acquire(timeout=0):
                self._live.work(should_stop=lambda: not self._waiting.empty())
                return True
        return False

    def _run(self, job: Job) -> None:
        self._running = job
        try:
            self._take_turn(job)
        except MemLensError as error:
            job.error = error
        except Exception:  # a bug must not end the one worker, nor leave a bar that never moves
            log.exception("Job %s failed.", job.id)
            job.error = MemLensError("The work failed because of a bug in MemLens. The terminal has the details.")
        with suppress(MemLensError):  # the job is then looked at again after a restart
            jobs.remove(self._database, job.id)
        if job.error and not job.cancelled:
            self._failed[job.id] = job
        self.ended += 1  # first, so that whoever finds the job gone also finds it counted
        job.has_ended, self._running = True, None
        self._active.pop(job.id, None)

    def _take_turn(self, job: Job) -> None:
        while not job.cancelled:
            try:
                turn = self._lock.acquire(timeout=IDLE_SECONDS)
            except Timeout:
                job.doing = "waiting for another MemLens server that uses this database"
                continue
            with turn:
                if not jobs.exists(self._database, job.id):  # the other server has ended it
                    job.error = None
                elif not job.error:
                    job.carry_out()
            return
