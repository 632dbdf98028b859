"""`memlens replay` and `memlens retry`."""

from functools import partial
from pathlib import Path

import click

from memcore.cli.audit import audit_and_report, score_thresholds
from memcore.cli.llm import endpoint_options, fail_on_failures
from memcore.cli.options import chosen_runs, database_option, emit, open_workspace, progress_bar, run_option
from memcore.cli.reading import Reading, reading_options
from memcore.cli.runs import describe
from memcore.cli.settings import settings_options
from memcore.cli.thresholds import Thresholds
from memcore.importing import survey
from memcore.model.calls import Endpoint
from memcore.model.conversation import Transcript
from memcore.model.run import Run, Settings
from memcore.readers.sources import Source
from memcore.workspace import Workspace


@click.command(context_settings={"show_default": True})
@click.argument("file", type=click.Path(path_type=Path))
@database_option
@reading_options
@settings_options
@endpoint_options
@click.option("--estimate", is_flag=True, help="Print roughly how many tokens the large model would take, and stop.")
@click.option("--no-audit", is_flag=True, help='Do not look for errors. "memlens audit" can do that later.')
@score_thresholds
def replay(
    file: Path,
    db: Path | None,
    no_audit: bool,
    thresholds: Thresholds,
    settings: Settings,
    reading: Reading,
    endpoint: Endpoint,
    estimate: bool,
) -> None:
    """Build memory from each conversation in FILE, answer its questions, and audit the result.

    Prints a line for each run. The same file and settings find the same run, and resume it if it was cut off.
    """
    if no_audit and thresholds.conditions:
        raise click.UsageError("--fail-if needs the audit, so it cannot go with --no-audit.")
    transcripts = reading.contents(partial(survey.of_conversations, Source.at(file))).transcripts
    if settings.llm or estimate:
        from memcore.engines.llm.estimate import tokens

        expected = tokens((transcript.conversation for transcript in transcripts), settings)
        if estimate:
            emit({"tokens": expected})
            return
        click.echo(f"This will take about {expected:,} tokens, less whatever is cached.", err=True)
    workspace, runs = open_workspace(db, must_exist=False, endpoint=endpoint), []
    for transcript in transcripts:
        runs.append(run := _replay(workspace, transcript, settings))
        if no_audit:
            emit(describe(run))
        else:
            audit_and_report(workspace, run, thresholds)
    fail_on_failures(runs)
    thresholds.finish()


@click.command()
@database_option
@run_option
@endpoint_options
def retry(db: Path | None, only: str | None, endpoint: Endpoint) -> None:
    """Try the steps at which a large model failed again. Calls that worked are not paid for twice."""
    workspace, runs = open_workspace(db, endpoint=endpoint), []
    for run in chosen_runs(workspace, only):
        if not run.origin and (run.failures or (run.settings.llm and not run.finished)):
            with progress_bar(f"Retrying {run.conversation}", run.total_steps) as move_to:
                runs.append(workspace.retry(run.id, progress=lambda so_far: move_to(so_far.steps)))
            if run.audited:
                audit_and_report(workspace, runs[-1], Thresholds([]))
            else:
                emit(describe(runs[-1]))
    fail_on_failures(runs)


def _replay(workspace: Workspace, transcript: Transcript, settings: Settings) -> Run:
    conversation = transcript.conversation
    with progress_bar(f"Replaying {conversation.id}", len(conversation.script())) as move_to:
        return workspace.replay(transcript, settings, progress=lambda run: move_to(run.steps))
