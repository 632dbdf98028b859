"""`memlens audit`, `memlens judge` and `memlens tune`."""

from pathlib import Path

import click

from memcore.fronts.cli.finishing import audit_and_report, score_thresholds
from memcore.fronts.cli.llm import PROMPTS_OPTION, endpoint_options, fail
from memcore.fronts.cli.options import (
    chosen_runs,
    database_option,
    emit,
    judge_option,
    open_workspace,
    percent_bar,
    project_option,
    run_option,
)
from memcore.fronts.cli.runs import describe
from memcore.fronts.cli.thresholds import Thresholds
from memcore.fronts.cli.workers import Where, worker_options
from memcore.model.calls import Endpoint
from memcore.model.errors import InputError
from memcore.model.run import Run
from memcore.model.text import plural
from memcore.services.judges import Judges

RETRY = '"memlens retry" finishes it, and accepts --max-tokens.'


@click.command()
@database_option
@run_option
@project_option
@click.option("--again", is_flag=True, help="Also redo existing audits, for example after an upgrade.")
@judge_option
@worker_options
@score_thresholds
def audit(
    db: Path | None,
    only: str | None,
    project: str | None,
    again: bool,
    judge: str,
    where: Where,
    thresholds: Thresholds,
) -> None:
    """Look for errors in stored runs, and score them against any gold. Prints a line for each run.

    A run that was cut off is finished first, unless that would call a large model.
    """
    workspace, runs = open_workspace(db), []
    for run in chosen_runs(workspace, only, project):
        if run.finished or not run.uses_endpoint:
            runs.append(run)
        elif only or thresholds.conditions:
            raise InputError(f"Run {run.id} was cut off. {RETRY}")
        else:
            _skip(run, RETRY)
    audit_and_report(workspace, runs, thresholds, where, project=project, again=again, judge=judge)
    thresholds.finish()


@click.command()
@database_option
@run_option
@project_option
@click.option("--model", metavar="NAME", required=True, help="The large model, at $OPENAI_BASE_URL.")
@click.option("--only-unsure", is_flag=True, help="Only the checks that the local audit is unsure of.")
@click.option("--prompts", **PROMPTS_OPTION)
@endpoint_options
def judge(
    db: Path | None,
    only: str | None,
    project: str | None,
    model: str,
    only_unsure: bool,
    prompts: dict[str, str],
    endpoint: Endpoint,
) -> None:
    """Have a large model audit stored runs, in addition to the local judge. Prints a line for each run."""
    workspace, failed = open_workspace(db, endpoint=endpoint), 0
    for run in chosen_runs(workspace, only, project):
        if not (run.finished or only):
            _skip(run, "Finish it first.")
            continue
        with percent_bar(f"Judging {run.title}") as bar:
            unchecked = workspace.judge(run.id, model, only_unsure=only_unsure, prompts=prompts, progress=bar).unchecked
        emit(describe(run) | {"judge": model, "unchecked": unchecked})
        failed += unchecked
    if failed:
        fail(f"{plural(failed, 'item')} went unjudged. The Calls page shows why. Run the command again to retry.")


def _skip(run: Run, remedy: str) -> None:
    click.echo(f"Run {run.id} was cut off, and is left out. {remedy}", err=True)


@click.command()
@database_option
@click.option("--adopt", metavar="NAME", help="Train nothing, and adopt the judge that the last tuning made.")
@click.option("--list", "only_list", is_flag=True, help="Train nothing, and print a line for each tuned judge.")
def tune(db: Path | None, adopt: str | None, only_list: bool) -> None:
    """Fine-tune the local judge on the team's settled labels.

    Prints how the old judge and the new one do on held-out conversations. Nothing uses the new one until
    it is adopted. Then "audit" and "check" take its name as --judge.
    """
    judges = Judges(open_workspace(db))
    if only_list:
        results = judges.tuned()
    elif adopt:
        results = [judges.adopt(adopt)]
    else:
        with percent_bar("Tuning") as move_to:
            results = [judges.tune(move_to)]
        click.echo(f"To use it, run: memlens tune --adopt {results[0].name}", err=True)
    for judge in results:
        emit(judge.model_dump(mode="json"))
