"""`memlens export`."""

from pathlib import Path

import click

from memcore.cli.options import database_option, emit, open_workspace
from memcore.model.run import Run
from memcore.workspace import Workspace, open_trace

run_option = click.option("--run", "only", metavar="ID", help="Only this run.")


@click.group()
def export() -> None:
    """Print what the runs hold, as JSON lines."""


@export.command()
@database_option
@run_option
def units(db: Path | None, only: str | None) -> None:
    """A line for each version of each unit."""
    workspace = open_workspace(db)
    for run in _chosen(workspace, only):
        for unit in workspace.units(run.id):
            emit(
                {
                    "run": run.id,
                    "conversation": run.conversation,
                    "id": unit.version.unit,
                    "version": unit.id,
                    "text": unit.text,
                    "status": unit.status,
                    "sources": [span.model_dump() for span in unit.sources],
                    "parents": unit.version.parents,
                    "from_step": unit.version.step,
                    "until_step": unit.ending.step if unit.ending else None,
                }
            )


@export.command()
@database_option
@run_option
def answers(db: Path | None, only: str | None) -> None:
    """A line for each question."""
    workspace = open_workspace(db)
    for run in _chosen(workspace, only):
        for question, answer in workspace.answers(run.id).items():
            emit(
                {
                    "run": run.id,
                    "conversation": run.conversation,
                    "question": question,
                    "question_text": answer.question,
                    "answer": answer.text,
                    "abstained": answer.abstained,
                    "cited": answer.cited,
                    "context": answer.context,
                }
            )


def _chosen(workspace: Workspace, only: str | None) -> list[Run]:
    return [open_trace(workspace, only).run] if only else workspace.runs()
