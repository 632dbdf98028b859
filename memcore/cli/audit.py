"""`memlens audit`."""

from pathlib import Path

import click

from memcore.audit.scores import NAMES
from memcore.cli.options import chosen_runs, database_option, emit, open_workspace, progress_bar, run_option
from memcore.cli.runs import describe
from memcore.cli.thresholds import Thresholds, fail_if_option
from memcore.model.findings import LOCAL_JUDGE
from memcore.model.run import Run
from memcore.workspace import Workspace

score_thresholds = fail_if_option((*NAMES, "findings"), "extraction_flagged>0.05")


@click.command()
@database_option
@run_option
@click.option("--again", is_flag=True, help="Also runs that have been audited, as after an upgrade.")
@score_thresholds
def audit(db: Path | None, only: str | None, again: bool, thresholds: Thresholds) -> None:
    """Look for errors in stored runs, and score them against any gold. Prints a line for each run.

    A run that was cut off is finished first.
    """
    workspace = open_workspace(db)
    for run in chosen_runs(workspace, only):
        audit_and_report(workspace, run, thresholds, again=again)
    thresholds.finish()


def audit_and_report(workspace: Workspace, run: Run, thresholds: Thresholds, *, again: bool = False) -> None:
    if not run.finished:
        with progress_bar(f"Finishing {run.conversation}", run.total_steps) as move_to:
            run = workspace.resume(run.id, progress=lambda so_far: move_to(so_far.steps))
    if again or not run.audited:
        with progress_bar(f"Auditing {run.conversation}", 100) as move_to:
            run = workspace.audit(run.id, progress=lambda share: move_to(round(100 * share)))
    scores = {
        score.name: score.value
        for score in workspace.scores(run.id)
        if not score.category and score.judge == LOCAL_JUDGE
    }
    findings = sum(finding.source == "check" for finding in workspace.findings(run.id))
    thresholds.test(run.conversation, scores | {"findings": findings})
    emit(describe(run) | {"findings": findings, "scores": scores})
