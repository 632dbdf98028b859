"""`memlens replay`."""

from functools import partial
from pathlib import Path

import click

from memcore.cli.audit import audit_and_report, score_thresholds
from memcore.cli.options import database_option, emit, open_workspace, progress_bar
from memcore.cli.reading import Reading, reading_options
from memcore.cli.runs import describe
from memcore.cli.settings import settings_options
from memcore.cli.thresholds import Thresholds
from memcore.importing import survey
from memcore.model.conversation import Transcript
from memcore.model.run import Run, Settings
from memcore.readers.sources import Source
from memcore.workspace import Workspace


@click.command(context_settings={"show_default": True})
@click.argument("file", type=click.Path(path_type=Path))
@database_option
@reading_options
@settings_options
@click.option("--no-audit", is_flag=True, help='Do not look for errors. "memlens audit" can do that later.')
@score_thresholds
def replay(
    file: Path, db: Path | None, no_audit: bool, thresholds: Thresholds, settings: Settings, reading: Reading
) -> None:
    """Build memory from each conversation in FILE, answer its questions, and audit the result.

    Prints a line for each run. The same file and settings find the same run, and resume it if it was cut off.
    """
    if no_audit and thresholds.conditions:
        raise click.UsageError("--fail-if needs the audit, so it cannot go with --no-audit.")
    transcripts = reading.contents(partial(survey.of_conversations, Source.at(file))).transcripts
    workspace = open_workspace(db, must_exist=False)
    for transcript in transcripts:
        run = _replay(workspace, transcript, settings)
        if no_audit:
            emit(describe(run))
        else:
            audit_and_report(workspace, run, thresholds)
    thresholds.finish()


def _replay(workspace: Workspace, transcript: Transcript, settings: Settings) -> Run:
    conversation = transcript.conversation
    with progress_bar(f"Replaying {conversation.id}", len(conversation.script())) as move_to:
        return workspace.replay(transcript, settings, progress=lambda run: move_to(run.steps))
