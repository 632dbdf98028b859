"""Finishing and auditing runs, with progress bars."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

import click

from memcore.analysis.audit.scores import NAMES
from memcore.fronts.cli.options import emit, percent_bar, progress_bar
from memcore.fronts.cli.runs import describe
from memcore.fronts.cli.thresholds import Thresholds, fail_if_option
from memcore.fronts.cli.workers import Where
from memcore.model.findings import LOCAL_JUDGE
from memcore.model.projects import DEFAULT_PROJECT
from memcore.model.run import Run
from memcore.model.text import plural
from memcore.services.catalogue import Catalogue
from memcore.services.finishing import When, finish
from memcore.services.job import find_leaks
from memcore.services.spreading import backlog
from memcore.services.spreading.workers import InProcess, Processes
from memcore.services.spreading.writer import Writer
from memcore.services.workspace import Workspace

score_thresholds = fail_if_option((*NAMES, "findings"), "extraction_flagged>0.05")


def audited(workspace: Workspace, run: Run) -> Run:
    return finish(workspace, run.id, _replaying, _auditing, audit="if missing")


def finish_all(workspace: Workspace, runs: Sequence[Run], where: Where, audit: When) -> None:
    for run in _spread(workspace, runs, where, audit, LOCAL_JUDGE):
        finish(workspace, run.id, _replaying, _auditing, audit=audit)


def audit_and_report(
    workspace: Workspace,
    runs: Sequence[Run],
    thresholds: Thresholds,
    where: Where,
    *,
    project: str | None = None,
    again: bool = False,
    judge: str = LOCAL_JUDGE,
) -> None:
    """A named project's lines wait until all its runs are audited, since a leak shows only then."""
    is_named = project or any(run.project != DEFAULT_PROJECT for run in runs)
    when: When = "always" if again or judge != LOCAL_JUDGE else "if missing"
    left = {run.id for run in _spread(workspace, runs, where, when, judge)}
    for group in [runs] if is_named or not left else ([run] for run in runs):
        for run in group:
            if run.id in left:
                finish(workspace, run.id, _replaying, _auditing, audit=when, judge=judge)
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


def _spread(workspace: Workspace, runs: Sequence[Run], where: Where, audit: When, judge: str) -> list[Run]:
    """Has workers do what they can, and returns the runs that are left to be finished one by one.

    Within this process only small runs gain, by sharing their writes. A long one shows its progress better alone.
    """
    needs, left = backlog.needs(workspace, runs, audit, judge), []
    processes = backlog.processes_for(needs, where.jobs)
    if not where.cluster and processes == 1:
        left = [need.run for need in needs if not (need.can_travel and need.cost <= backlog.BATCH_COST)]
        needs = [need for need in needs if need.can_travel and need.cost <= backlog.BATCH_COST]
    elif staying := [need.run for need in needs if not need.can_travel]:
        if where.cluster:
            click.echo("Runs on a large model or another system are replayed here. Only audits go out.", err=True)
        for run in staying:
            finish(workspace, run.id, _replaying, _auditing, audit="never")
        needs = backlog.needs(workspace, runs, audit, judge)
    if needs:
        doing = "Auditing" if all(need.run.finished for need in needs) else "Replaying"
        local = Processes(processes) if processes > 1 and not where.cluster else InProcess()
        with local, percent_bar(f"{doing} {plural(len(needs), 'run') if needs[1:] else needs[0].run.title}") as move_to:
            Writer(workspace, where.cluster or local, judge).finish(needs, move_to)
    return left


@contextmanager
def _replaying(run: Run) -> Iterator[Callable[[Run], object]]:
    with progress_bar(f"Replaying {run.title}", run.total_steps) as move_to:
        yield lambda so_far: move_to(so_far.steps)


def _auditing(run: Run) -> AbstractContextManager[Callable[[float], object]]:
    return percent_bar(f"Auditing {run.title}")
