"""Replays and audits in the background. They belong to the server, so they outlive a page reload."""

import logging
import queue
import threading
from dataclasses import dataclass
from functools import partial
from typing import Any

from memcore.model.errors import MemLensError, ModelError
from memcore.model.run import Run
from memcore.model.text import plural
from memcore.services.finishing import finish, reporting_to
from memcore.services.judges import Judges
from memcore.services.workspace import Workspace

log = logging.getLogger(__name__)


class _Cancelled(Exception):
    pass


@dataclass
class Job:
    workspace: Workspace
    """Carries the large-model endpoint that the visitor chose."""
    run: Run
    audit: bool = True
    retry: bool = False
    judge: str | None = None
    only_unsure: bool = False
    tuned_judge: str | None = None
    tune: bool = False
    """Tuning is for all runs. It shows its progress under the one that it was started from."""
    doing: str = "starting"
    share: float = 0
    cancelled: bool = False
    done: bool = False
    error: MemLensError | None = None


class Jobs:
    """Runs one job at a time, since each uses every core."""

    def __init__(self) -> None:
        self.ended = 0
        self._jobs: dict[str, Job] = {}
        self._waiting: queue.SimpleQueue[Job] = queue.SimpleQueue()
        threading.Thread(target=self._work, name="memlens-replays", daemon=True).start()

    def start(self, workspace: Workspace, run: Run, **work: Any) -> None:
        """Finishes the run if need be, and then audits it."""
        if all(job.run.id != run.id for job in self.active()):
            self._jobs[run.id] = job = Job(workspace, run, **work)
            self._waiting.put(job)

    def active(self) -> list[Job]:
        return [job for job in list(self._jobs.values()) if not job.done and not job.cancelled]

    def failed(self) -> list[Job]:
        return [job for job in list(self._jobs.values()) if job.error]

    def cancel(self, run: str) -> None:
        """Stops at the next save, or forgets a failure. The steps that are stored stay, and can be resumed."""
        if job := self._jobs.pop(run, None):
            job.cancelled = True

    def _work(self) -> None:
        while True:
            self._run(self._waiting.get())

    def _run(self, job: Job) -> None:
        def report(doing: str, share: float) -> None:
            job.doing, job.share = doing, share
            if job.cancelled:
                raise _Cancelled

        def replaying(run: Run) -> None:
            report(f"step {run.steps:,} of {run.total_steps:,}", run.steps / run.total_steps)

        try:
            workspace, id = job.workspace, job.run.id
            watchers = reporting_to(replaying), reporting_to(partial(report, "looking for errors"))
            finish(workspace, id, *watchers, audit="if missing or old" if job.audit else "never", retry=job.retry)
            if job.tuned_judge:
                report("judging", 0)
                workspace.audit(id, judge=job.tuned_judge, progress=partial(report, "judging"))
            if job.tune:
                report("tuning a judge", 0)
                Judges(workspace).tune(partial(report, "tuning a judge"))
            if job.judge:
                report("judging", 0)
                done = workspace.judge(id, job.judge, only_unsure=job.only_unsure, progress=partial(report, "judging"))
                if done.unchecked:
                    raise ModelError(f"The model left {plural(done.unchecked, 'item')} unjudged. Calls shows why.")
        except _Cancelled:
            pass
        except MemLensError as error:
            job.error = error
        except Exception:  # a bug must not end the one worker, nor leave a bar that never moves
            log.exception("The replay of run %s failed.", job.run.id)
            job.error = MemLensError("The replay failed because of a bug in MemLens. The terminal has the details.")
        self.ended += 1  # before `done`, so that whoever finds the job gone also finds it counted
        job.done = True
