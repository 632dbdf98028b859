"""`memlens import`."""

from pathlib import Path

import click

from memcore.cli.options import database_option, emit, open_workspace
from memcore.readers import load
from memcore.review import exchange
from memcore.store import labels
from memcore.workspace import database_of


@click.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@database_option
def import_(files: tuple[Path, ...], db: Path | None) -> None:
    """Add exported labels. Importing the same again adds nothing."""
    found = [label for file in files for label in exchange.read(load(file), str(file))]
    emit({"labels": len(found), "new": labels.add(database_of(open_workspace(db, must_exist=False)), found)})
