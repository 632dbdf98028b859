"""One background job: its work, and how far it has got."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial

from memcore.model.errors import MemLensError, ModelError
from memcore.model.jobs import Work
from memcore.model.projects import DEFAULT_PROJECT
from memcore.model.run import Run
from memcore.model.text import plural
from memcore.services.finishing import finish, reporting_to
from memcore.services.judges import Judges
from memcore.services.workspace import Workspace, database_of
from memcore.store import catalogue, jobs


class Cancelled(Exception):
    """Raised from a progress report, to stop the work that made it."""


@dataclass
class Job:
    id: str
    workspace: Workspace
    """Carries the large-model endpoint that the visitor chose."""
    work: Work
    runs: dict[str, Run]
    """The runs as they were when the job was made or resumed, by id."""
    passed: set[str] = field(default_factory=set)
    doing: str = "waiting"
    share: float = 0
    cancelled: bool = False
    error: MemLensError | None = None

    @property
    def title(self) -> str:
        runs = list(self.runs.values())
        if len({run.conversation for run in runs}) == 1:
            return runs[0].conversation
        projects = {run.project for run in runs}
        return projects.pop() if len(projects) == 1 and DEFAULT_PROJECT not in projects else plural(len(runs), "run")

    def is_to_do(self, run: str) -> bool:
        return run in self.runs and run not in self.passed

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

    def _do(self, run: str, place: str) -> None:
        def report(doing: str, share: float) -> None:
            self.doing, self.share = place + doing, min(1, (len(self.passed) + share) / (len(self.runs) or 1))
            if self.cancelled:
                raise Cancelled

        def replaying(so_far: Run) -> None:
            report(f"step {so_far.steps:,} of {so_far.total_steps:,}", so_far.steps / so_far.total_steps)

        workspace, work = self.workspace, self.work
        report("starting", 0)
        watchers = reporting_to(replaying), reporting_to(partial(report, "looking for errors"))
        finish(workspace, run, *watchers, audit="if missing or old" if work.audit else "never", retry=work.retry)
        if work.tuned_judge:
            report("judging", 0)
            workspace.audit(run, judge=work.tuned_judge, progress=partial(report, "judging"))
        if work.tune:
            report("tuning a judge", 0)
            Judges(workspace).tune(partial(report, "tuning a judge"))
        if work.judge:
            report("judging", 0)
            done = workspace.judge(run, work.judge, only_unsure=work.only_unsure, progress=partial(report, "judging"))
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
