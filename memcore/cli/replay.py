"""`memlens replay`."""

import logging
import sys
from pathlib import Path

import click
from pydantic import ValidationError
from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from memcore.cli.options import database_option, emit, open_workspace
from memcore.cli.runs import describe
from memcore.model.conversation import Transcript
from memcore.model.run import BUDGET_RANGE, Run, Settings
from memcore.workspace import Workspace, read

DEFAULTS = Settings()


@click.command(context_settings={"show_default": True})
@click.argument("file", type=click.Path(path_type=Path))
@database_option
@click.option("--gate", type=click.FloatRange(0, 1), default=DEFAULTS.gate, help="Drop facts that score below this.")
@click.option(
    "--budget",
    type=click.IntRange(*BUDGET_RANGE),
    default=DEFAULTS.budget,
    help="Tokens that an answer may read.",
)
@click.option("--embedder", metavar="MODEL", default=DEFAULTS.embedder, help="A hub name or a folder.")
@click.option("--reranker", metavar="MODEL", default=DEFAULTS.reranker, help="A hub name or a folder.")
@click.option("--reader", metavar="MODEL", default=DEFAULTS.reader, help="A hub name or a folder.")
@click.option("--no-audit", is_flag=True, expose_value=False, help="Do not check the memories. No replay does so yet.")
def replay(file: Path, db: Path | None, **settings: object) -> None:
    """Build memory from each conversation in FILE, and answer its questions.

    Prints a line for each run. The same file and settings find the same run, and resume it if it was cut off.
    """
    chosen = _settings(settings)
    transcripts = read(file)
    workspace = open_workspace(db, must_exist=False)
    for transcript in transcripts:
        emit(describe(_replay(workspace, transcript, chosen)))


def _settings(options: dict[str, object]) -> Settings:
    try:
        return Settings.model_validate(options)
    except ValidationError as error:  # click's ranges let "nan" through
        fault = error.errors()[0]
        raise click.BadParameter(fault["msg"], param_hint=f"--{fault['loc'][0]}") from None


def _replay(workspace: Workspace, transcript: Transcript, settings: Settings) -> Run:
    conversation = transcript.conversation
    name = "".join(filter(str.isprintable, conversation.id))[:40]
    bar = tqdm(
        desc=name,
        total=len(conversation.script()),
        unit=" steps",
        mininterval=0.5 if sys.stderr.isatty() else 15,
    )
    with bar, logging_redirect_tqdm([logging.getLogger("memcore")]):

        def progress(run: Run) -> None:
            bar.update(run.steps - bar.n)

        return workspace.replay(transcript, settings, progress=progress)
