"""Finishing and auditing a run, with progress bars."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

import click

from memcore.analysis.audit.scores import NAMES
from memcore.fronts.cli.options import emit, percent_bar, progress_bar
from memcore.fronts.cli.runs import describe
from memcore.fronts.cli.thresholds import Thresholds, fail_if_option
from memcore.model.findings import LOCAL_JUDGE
from memcore.model.run import Run
from memcore.services.finishing import finish
from memcore.services.workspace import Workspace

score_thresholds = fail_if_option((*NAMES, "findings"), "extraction_flagged>0.05")


def finished(workspace: Workspace, run: Run) -> Run:
    return finish(workspace, run.id, _replaying, _auditing, audit="never")


def audited(workspace: Workspace, run: Run, *, again: bool = False, judge: str = LOCAL_JUDGE) -> Run:
    always = again or judge != LOCAL_JUDGE
    return finish(workspace, run.id, _replaying, _auditing, audit="always" if always else "if missing", judge=judge)


def audit_and_report(
    workspace: Workspace, run: Run, thresholds: Thresholds, *, again: bool = False, judge: str = LOCAL_JUDGE
) -> None:
    run = audited(workspace, run, again=again, judge=judge)
    if run.has_an_old_audit and judge == LOCAL_JUDGE:
        click.echo(f'An older judge audited run {run.id}. For the new one, run "memlens audit --again".', err=True)
    scores = {s.name: s.value for s in workspace.scores(run.id) if not s.category and s.judge == judge}
    findings = sum((f.source, f.judge) == ("check", judge) and f.kind != "junk" for f in workspace.findings(run.id))
    thresholds.test(run.conversation, scores | {"findings": findings})
    emit(describe(run) | {"judge": judge, "findings": findings, "scores": scores})


@contextmanager
def _replaying(run: Run) -> Iterator[Callable[[Run], object]]:
    with progress_bar(f"Replaying {run.conversation}", run.total_steps) as move_to:
        yield lambda so_far: move_to(so_far.steps)


def _auditing(run: Run) -> AbstractContextManager[Callable[[float], object]]:
    return percent_bar(f"Auditing {run.conversation}")
