"""`memlens runs`, `memlens delete` and `memlens backup`."""

from functools import partial
from pathlib import Path

import click

from memcore.fronts.cli.options import chosen_runs, database_option, emit, open_workspace, project_option
from memcore.model.errors import LabelledError
from memcore.model.run import Run


def describe(run: Run) -> dict[str, object]:
    names = {"conversation", "steps", "total_steps", "audited", "judge_version", "failures", "settings", "created_at"}
    fields = run.model_dump(mode="json", include=names)
    return {
        "run": run.id,
        "project": run.project,
        "system": run.system,
        "parent": run.parent,
        "space": run.space,
    } | fields


@click.command()
@database_option
@project_option
def runs(db: Path | None, project: str | None) -> None:
    """List the runs, one per line."""
    for run in chosen_runs(open_workspace(db), None, project):
        emit(describe(run))


@click.command()
@database_option
@click.option("--run", metavar="ID", help="This run, and its conversation if no other run has it.")
@click.option("--conversation", metavar="ID", help="This conversation and all its runs.")
@click.option("--with-labels", is_flag=True, help="Do not ask first if it has labels.")
@click.option("--all", "all_of_them", is_flag=True, help="Do not ask first if several conversations have that id.")
def delete(db: Path | None, run: str | None, conversation: str | None, with_labels: bool, all_of_them: bool) -> None:
    """Erase a run or a conversation from the database, permanently."""
    if bool(run) == bool(conversation):
        raise click.UsageError("Give either --run or --conversation.")
    workspace = open_workspace(db)
    matches = {r.conversation_key: r for r in workspace.runs() if r.conversation == conversation and not r.fork}
    if len(matches) > 1 and not all_of_them:
        listed = ", ".join(f"run {r.id} ({'a live space' if r.space else r.system})" for r in matches.values())
        click.confirm(f"{len(matches)} conversations have that id: {listed}. Delete them all?", abort=True, err=True)
    erase = partial(workspace.delete_run, run) if run else partial(workspace.delete_conversation, conversation or "")
    try:
        erase(with_labels=with_labels)
    except LabelledError as error:
        click.confirm(f"{error} Delete it?", abort=True, err=True)
        erase(with_labels=True)


@click.command()
@click.argument("copy", type=click.Path(path_type=Path))
@database_option
def backup(copy: Path, db: Path | None) -> None:
    """Copy the database, which may be in use, to the new file COPY."""
    open_workspace(db).back_up(copy)
