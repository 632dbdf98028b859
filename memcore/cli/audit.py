"""`memlens audit` and `memlens judge`."""

from pathlib import Path

import click

from memcore.audit.scores import NAMES
from memcore.cli.llm import PROMPTS_OPTION, endpoint_options, fail
from memcore.cli.options import chosen_runs, database_option, emit, open_workspace, progress_bar, run_option
from memcore.cli.runs import describe
from memcore.cli.thresholds import Thresholds, fail_if_option
from memcore.model.calls import Endpoint
from memcore.model.findings import LOCAL_JUDGE
from memcore.model.run import Run
from memcore.model.text import plural
from memcore.workspace import Workspace, open_trace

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


@click.command()
@database_option
@run_option
@click.option("--model", metavar="NAME", required=True, help="The large model, at $OPENAI_BASE_URL.")
@click.option("--only-unsure", is_flag=True, help="Only the checks that the local audit is unsure of.")
@click.option("--prompts", **PROMPTS_OPTION)
@endpoint_options
def judge(
    db: Path | None, only: str | None, model: str, only_unsure: bool, prompts: dict[str, str], endpoint: Endpoint
) -> None:
    """Have a large model audit stored runs, beside the local judge. Prints a line for each run."""
    workspace, failed = open_workspace(db, endpoint=endpoint), 0
    for run in chosen_runs(workspace, only):
        with progress_bar(f"Judging {run.conversation}", 100) as move_to:
            unchecked = workspace.judge(
                run.id,
                model,
                only_unsure=only_unsure,
                prompts=prompts,
                progress=lambda share: move_to(round(100 * share)),
            )
        emit(describe(run) | {"judge": model, "unchecked": unchecked})
        failed += unchecked
    if failed:
        fail(f"{plural(failed, 'item')} went unjudged. The Calls page shows why. The same again retries.")


def finished(workspace: Workspace, run: Run) -> Run:
    if (run := open_trace(workspace, run.id).run).finished:
        return run
    with progress_bar(f"Replaying {run.conversation}", run.total_steps) as move_to:
        return workspace.resume(run.id, progress=lambda so_far: move_to(so_far.steps))


def audited(workspace: Workspace, run: Run, *, again: bool = False) -> Run:
    run = finished(workspace, run)
    if again or not run.audited:
        with progress_bar(f"Auditing {run.conversation}", 100) as move_to:
            run = workspace.audit(run.id, progress=lambda share: move_to(round(100 * share)))
    return run


def audit_and_report(workspace: Workspace, run: Run, thresholds: Thresholds, *, again: bool = False) -> None:
    run = audited(workspace, run, again=again)
    scores = {
        score.name: score.value
        for score in workspace.scores(run.id)
        if not score.category and score.judge == LOCAL_JUDGE
    }
    findings = sum((finding.source, finding.judge) == ("check", LOCAL_JUDGE) for finding in workspace.findings(run.id))
    thresholds.test(run.conversation, scores | {"findings": findings})
    emit(describe(run) | {"findings": findings, "scores": scores})
