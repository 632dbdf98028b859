"""One background job: its work, and how far it has got."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from memcore.model.errors import MemLensError, ModelError
from memcore.model.jobs import Work
from memcore.model.projects import DEFAULT_PROJECT
from memcore.model.run import Run
from memcore.model.text import plural
from memcore.services.finishing import finish, reporting_to
from memcore.services.judges import Judges
from memcore.services.workspace import Workspace, database_of
from memcore.store import catalogue, jobs

Stage = Literal["waiting", "replaying", "auditing", "judging", "tuning a judge"]
State = Stage | Literal["stopping", "cancelled", "failed"]


class Cancelled(Exception):
    """Raised from a progress report, to stop the work that made it."""


@dataclass(eq=False)
class Job:
    id: str
    workspace: Workspace
    """Carries the large-model endpoint that the visitor chose."""
    work: Work
    runs: dict[str, Run]
    """The runs as they were when the job was made or resumed, by id."""
    passed: set[str] = field(default_factory=set)
    faulty: set[str] = field(default_factory=set)
    """The runs that were passed over because of an error."""
    current: str | None = None
    stage: Stage = "waiting"
    """What is being done to the current run."""
    doing: str = "waiting"
    share: float = 0
    cancelled: bool = False
    has_ended: bool = False
    error: MemLensError | None = None

    @property
    def title(self) -> str:
        runs = list(self.runs.values())
        if len({run.conversation for run in runs}) == 1:
            return runs[0].title
        projects = {run.project for run in runs}
        return projects.pop() if len(projects) == 1 and DEFAULT_PROJECT not in projects else plural(len(runs), "run")

    def is_to_do(self, run: str) -> bool:
        return run in self.runs and run not in self.passed

    def state_of(self, run: str) -> State | None:
        """None once the job has done all that it had to for the run."""
        if run in self.faulty:
            return "failed"
        if not self.is_to_do(run):
            return None
        if self.cancelled:
            return "stopping" if run == self.current and not self.has_ended else "cancelled"
        if self.has_ended:
            return "failed" if self.error else None
        return self.stage if run == self.current else "waiting"

    def carry_out(self) -> None:
        """A fault in one run does not stop the others. A model's does, since it would come up again for each."""
        runs, database = list(self.runs.values()), database_of(self.workspace)
        noun = "user" if len({run.conversation for run in runs}) == len(runs) else "run"
        try:
            for number, run in enumerate(runs, 1):
                if self._has_work(run):
                    if not jobs.exists(database, self.id):
                        raise Cancelled  # on another server, or by deleting its runs
                    self._try(run, f"{noun} {number:,} of {len(runs):,}, " if runs[1:] else "")
                self.passed.add(run.id)
        except Cancelled:
            pass  # the users who were audited will not be again, so their leaks are looked for all the same
        if self.work.audit:
            self.doing = "looking for leaks between users" if runs[1:] else self.doing
            audited = [run for run in catalogue.find_runs(database, list(self.passed)) if run.audited]
            find_leaks(self.workspace, audited, in_default=self.work.is_whole_project)

    def _has_work(self, run: Run) -> bool:
        work = self.work
        is_behind = not run.finished or (work.audit and not run.has_a_current_audit)
        return bool(is_behind or work.retry or work.judge or work.tuned_judge or work.tune)

    def _try(self, run: Run, place: str) -> None:
        try:
            self._do(run.id, place)
        except ModelError:
            raise
        except MemLensError as error:
            if catalogue.find_runs(database_of(self.workspace), [run.id]):  # otherwise it was deleted meanwhile
                self.error = self.error or error
                self.faulty.add(run.id)

    def _do(self, run: str, place: str) -> None:
        def report(stage: Stage, doing: str, share: float) -> None:
            self.stage, self.current, self.doing = stage, run, place + doing
            self.share = min(1, (len(self.passed) + share) / (len(self.runs) or 1))
            if self.cancelled:
                raise Cancelled

        def replaying(so_far: Run) -> None:
            report("replaying", f"step {so_far.steps:,} of {so_far.total_steps:,}", so_far.steps / so_far.total_steps)

        workspace, work = self.workspace, self.work
        auditing = partial(report, "auditing", "looking for errors")
        judging, tuning = partial(report, "judging", "judging"), partial(report, "tuning a judge", "tuning a judge")
        report("replaying" if work.retry else "waiting", "starting", 0)
        watchers = reporting_to(replaying), reporting_to(auditing)
        finish(workspace, run, *watchers, audit="if missing or old" if work.audit else "never", retry=work.retry)
        if work.tuned_judge:
            judging(0)
            workspace.audit(run, judge=work.tuned_judge, progress=judging)
        if work.tune:
            tuning(0)
            Judges(workspace).tune(tuning)
        if work.judge:
            judging(0)
            done = workspace.judge(run, work.judge, only_unsure=work.only_unsure, progress=judging)
            if done.unchecked:
                raise ModelError(f"The model left {plural(done.unchecked, 'item')} unjudged. Calls shows why.")


def find_leaks(workspace: Workspace, audited: Iterable[Run], *, in_default: bool = False) -> None:
    """The default project is left out unless it is asked for, since its runs are seldom one product's users."""
    by_project = defaultdict(list)
    for run in audited:
        if not run.fork and (in_default or run.project != DEFAULT_PROJECT):
            by_project[run.project].append(run.id)
    for project, runs in by_project.items():
        from memcore.services.projects import leaks

        leaks.find(workspace, project, runs)
