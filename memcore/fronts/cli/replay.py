"""`memlens replay` and `memlens retry`."""

from functools import partial
from pathlib import Path

import click

from memcore.fronts.cli.finishing import audit_and_report, finish_all, score_thresholds
from memcore.fronts.cli.llm import endpoint_options, fail_on_failures
from memcore.fronts.cli.options import (
    chosen_runs,
    database_option,
    destination_option,
    emit,
    open_workspace,
    progress_bar,
    project_option,
    run_option,
    tag_option,
)
from memcore.fronts.cli.reading import Reading, reading_options
from memcore.fronts.cli.runs import describe
from memcore.fronts.cli.settings import settings_options
from memcore.fronts.cli.systems import batch_option, system_options
from memcore.fronts.cli.thresholds import Thresholds
from memcore.fronts.cli.workers import Where, worker_options
from memcore.model.calls import Endpoint
from memcore.model.run import Settings
from memcore.model.systems import System
from memcore.model.tags import checked
from memcore.services.catalogue import Catalogue
from memcore.services.importing import survey
from memcore.services.workspace import open_runs

FOR_ANOTHER_SYSTEM = {"budget", "reranker", "reader", "embedder", "model", "llm", "fallback", "prompts"}


@click.command(context_settings={"show_default": True})
@click.argument("file", type=click.Path(path_type=Path))
@database_option
@destination_option
@tag_option
@reading_options
@settings_options
@system_options
@batch_option
@endpoint_options
@click.option("--estimate", is_flag=True, help="Print roughly how many tokens the large model would take, and stop.")
@click.option("--no-audit", is_flag=True, help='Do not look for errors. "memlens audit" can do that later.')
@worker_options
@score_thresholds
def replay(
    file: Path,
    db: Path | None,
    project: str | None,
    tags: dict[str, str],
    no_audit: bool,
    thresholds: Thresholds,
    settings: Settings,
    system: System | None,
    reading: Reading,
    endpoint: Endpoint,
    estimate: bool,
    where: Where,
) -> None:
    """Build memory from each conversation in FILE, answer its questions, and audit the result.

    Prints a line for each run. The same file and settings reuse the same run, and resume it if it was cut off.
    """
    if no_audit and thresholds.conditions:
        raise click.UsageError("--fail-if needs the audit, so it cannot go with --no-audit.")
    if reading.hint.is_memories:
        raise click.UsageError('Memories go to "memlens import".')
    if system:
        _check_for_a_system(settings, estimate)
    transcripts = reading.contents(partial(survey.of_conversations, reading.sources([file])[0])).transcripts
    if not system and (settings.llm or estimate):
        from memcore.memory.builtin.llm.estimate import tokens

        expected = tokens((transcript.conversation for transcript in transcripts), settings)
        if estimate:
            emit({"tokens": expected})
            return
        click.echo(f"This will take about {expected:,} tokens, less whatever is cached.", err=True)
    workspace = open_workspace(db, must_exist=False, endpoint=endpoint)
    opened = open_runs(workspace, transcripts, settings.model_copy(update={"system": system}), project, checked(tags))
    if no_audit:
        finish_all(workspace, opened, where, "never")
        for run in Catalogue(workspace).find([run.id for run in opened]):
            emit(describe(run))
    else:
        audit_and_report(workspace, opened, thresholds, where, project=project)
    fail_on_failures(Catalogue(workspace).find([run.id for run in opened]))
    thresholds.finish()


@click.command()
@database_option
@run_option
@project_option
@endpoint_options
def retry(db: Path | None, only: str | None, project: str | None, endpoint: Endpoint) -> None:
    """Try the steps at which a large model failed again. Calls that worked are not paid for twice."""
    workspace, runs = open_workspace(db, endpoint=endpoint), []
    for run in chosen_runs(workspace, only, project):
        if run.can_retry and (run.failures or (run.uses_endpoint and not run.finished)):
            with progress_bar(f"Retrying {run.title}", run.total_steps) as move_to:
                runs.append(workspace.retry(run.id, progress=lambda so_far: move_to(so_far.steps)))
            if run.audited:
                audit_and_report(workspace, runs[-1:], Thresholds([]), Where())
            else:
                emit(describe(runs[-1]))
    fail_on_failures(runs)


def _check_for_a_system(settings: Settings, estimate: bool) -> None:
    if estimate:
        raise click.UsageError("Another system's tokens cannot be estimated. --max-tokens limits them.")
    unused = set(settings.differences(Settings())) - FOR_ANOTHER_SYSTEM
    if unused or set(settings.llm) - {"retrieve"}:
        raise click.UsageError(
            f"--{min(unused, default='engine').replace('_', '-')} is for MemLens's own pipeline. A system takes its "
            "model and settings from --system-config. To have a large model answer, add --retrieve llm --model NAME."
        )
