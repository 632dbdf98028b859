"""Taking a run to its last step, and then through its audit."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Literal, TypeVar

from memcore.model.findings import LOCAL_JUDGE
from memcore.model.run import Run
from memcore.services.workspace import Workspace, audit_alone, open_trace

State = TypeVar("State")
Watch = Callable[[Run], AbstractContextManager[Callable[[State], object]]]
"""A context manager for a stage that has work to do. It yields the function to report progress to."""
When = Literal["never", "if missing", "if missing or old", "always"]


def reporting_to(report: Callable[[State], object]) -> Watch[State]:
    return lambda _: nullcontext(report)


def needs_audit(run: Run, when: When) -> bool:
    """Whether the run is to be audited, once it is finished."""
    has = {"never": True, "if missing": run.audited, "if missing or old": run.has_a_current_audit, "always": False}
    return when != "never" and not (run.finished and has[when])


def finish(
    workspace: Workspace,
    id: str,
    replaying: Watch[Run],
    auditing: Watch[float],
    *,
    audit: When,
    judge: str = LOCAL_JUDGE,
    retry: bool = False,
) -> Run:
    """With `retry`, the steps that failed are made again first."""
    run = open_trace(workspace, id).run
    if retry or not run.finished:
        with replaying(run) as report_steps:
            run = (workspace.retry if retry else workspace.resume)(id, progress=report_steps)
    if needs_audit(run, audit):
        with auditing(run) as report_share:
            report_share(0)
            run = audit_alone(workspace, id, judge, report_share)
    return run
