"""`memlens runs`, `memlens delete` and `memlens backup`."""

from functools import partial
from pathlib import Path

import click

from memcore.fronts.cli.options import chosen_runs, database_option, emit, open_workspace, project_option
from memcore.model.errors import LabelledError
from memcore.model.run import Run
from memcore.services.catalogue import Catalogue


def describe(run: Run) -> dict[str, object]:
    names = {"conversation", "steps", "total_steps", "audited", "judge_version", "failures", "settings", "created_at"}
    fields = run.model_dump(mode="json", include=names)
    return {
        "run": run.id,
        "name": run.title,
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
@click.option("--user", metavar="NAME", help="This user of --project, with all their runs there.")
@project_option
@click.option("--with-labels", is_flag=True, help="Do not ask first if it has labels.")
@click.option("--all", "all_of_them", is_flag=True, help="Do not ask first if several conversations have that id.")
def delete(
    db: Path | None,
    run: str | None,
    conversation: str | None,
    user: str | None,
    project: str | None,
    with_labels: bool,
    all_of_them: bool,
) -> None:
    """Erase a run, a conversation or a project's user from the database, permanently."""
    if sum(map(bool, (run, conversation, user))) != 1:
        raise click.UsageError("Give either --run, --conversation or --user.")
    if (user and not project) or (run and project is not None) or project == "":
        raise click.UsageError("--user needs a --project, and --run takes none.")
    workspace, name = open_workspace(db), user or conversation or ""
    if conversation and not all_of_them:
        _confirm_namesakes(Catalogue(workspace).named(conversation, project))
    if run:
        _warn_of_copies(Catalogue(workspace), run)
        erase = partial(workspace.delete_run, run)
    elif project:
        erase = partial(workspace.delete_user, project, name)
    else:
        erase = partial(workspace.delete_conversation, name)
    try:
        erase(with_labels=with_labels)
    except LabelledError as error:
        click.confirm(f"{error} Delete it?", abort=True, err=True)
        erase(with_labels=True)


def _warn_of_copies(catalogue: Catalogue, id: str) -> None:
    if any(catalogue.is_in_experiments(run) for run in catalogue.find([id])):
        click.echo("Experiments keep copies of this user's dialogue. --project with --user erases those too.", err=True)


def _confirm_namesakes(runs: list[Run]) -> None:
    matches = {run.conversation_key: run for run in runs if not run.fork}
    if len(matches) > 1:
        listed = ", ".join(f"run {r.id} ({'a live space' if r.space else r.system})" for r in matches.values())
        click.confirm(f"{len(matches)} conversations have that id: {listed}. Delete them all?", abort=True, err=True)


@click.command()
@click.argument("copy", type=click.Path(path_type=Path))
@database_option
def backup(copy: Path, db: Path | None) -> None:
    """Copy the database, which may be in use, to the new file COPY."""
    open_workspace(db).back_up(copy)
