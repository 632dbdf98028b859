"""Finishing and auditing a run, with progress bars."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

import click

from memcore.analysis.audit.scores import NAMES
from memcore.fronts.cli.options import emit, percent_bar, progress_bar
from memcore.fronts.cli.runs import describe
from memcore.fronts.cli.thresholds import Thresholds, fail_if_option
from memcore.model.findings import LOCAL_JUDGE
from memcore.model.projects import DEFAULT_PROJECT
from memcore.model.run import Run
from memcore.services.catalogue import Catalogue
from memcore.services.finishing import finish
from memcore.services.job import find_leaks
from memcore.services.workspace import Workspace

score_thresholds = fail_if_option((*NAMES, "findings"), "extraction_flagged>0.05")


def finished(workspace: Workspace, run: Run) -> Run:
    return run if run.finished else finish(workspace, run.id, _replaying, _auditing, audit="never")


def audited(workspace: Workspace, run: Run, *, again: bool = False, judge: str = LOCAL_JUDGE) -> Run:
    always = again or judge != LOCAL_JUDGE
    return finish(workspace, run.id, _replaying, _auditing, audit="always" if always else "if missing", judge=judge)


def audit_and_report(
    workspace: Workspace,
    runs: Sequence[Run],
    thresholds: Thresholds,
    *,
    project: str | None = None,
    again: bool = False,
    judge: str = LOCAL_JUDGE,
) -> None:
    """A named project's lines wait until all its runs are audited, since a leak shows only then."""
    is_named = project or any(run.project != DEFAULT_PROJECT for run in runs)
    for group in [runs] if is_named else ([run] for run in runs):
        behind = [run for run in group if again or judge != LOCAL_JUDGE or not (run.finished and run.audited)]
        for run in behind:
            audited(workspace, run, again=again, judge=judge)
        if judge == LOCAL_JUDGE:
            # The runs that were audited earlier too, since that command may have been interrupted before this.
            find_leaks(workspace, group, in_default=bool(project))
        for run, scores, findings in Catalogue(workspace).results([run.id for run in group], judge):
            if run.has_an_old_audit and judge == LOCAL_JUDGE:
                click.echo(
                    f'An older judge audited run {run.id}. For the new one, run "memlens audit --again".', err=True
                )
            thresholds.test(run.conversation, scores | {"findings": findings})
            emit(describe(run) | {"judge": judge, "findings": findings, "scores": scores})


@contextmanager
def _replaying(run: Run) -> Iterator[Callable[[Run], object]]:
    with progress_bar(f"Replaying {run.title}", run.total_steps) as move_to:
        yield lambda so_far: move_to(so_far.steps)


def _auditing(run: Run) -> AbstractContextManager[Callable[[float], object]]:
    return percent_bar(f"Auditing {run.title}")
