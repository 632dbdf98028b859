"""`memlens runs` and `memlens delete`."""

from pathlib import Path

import click

from memcore.cli.options import database_option, emit, open_workspace
from memcore.model.run import Run


def describe(run: Run) -> dict[str, object]:
    fields = run.model_dump(
        mode="json", include={"conversation", "steps", "total_steps", "audited", "settings", "created_at"}
    )
    return {"run": run.id} | fields


@click.command()
@database_option
def runs(db: Path | None) -> None:
    """List the runs, a line each."""
    for run in open_workspace(db).runs():
        emit(describe(run))


@click.command()
@database_option
@click.option("--run", metavar="ID", help="This run, and its conversation if no other run has it.")
@click.option("--conversation", metavar="ID", help="This conversation and all its runs.")
def delete(db: Path | None, run: str | None, conversation: str | None) -> None:
    """Erase a run or a conversation from the file, for good."""
    if run and not conversation:
        open_workspace(db).delete_run(run)
    elif conversation and not run:
        open_workspace(db).delete_conversation(conversation)
    else:
        raise click.UsageError("Give either --run or --conversation.")
