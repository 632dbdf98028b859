"""What the commands share."""

import json
from pathlib import Path

import click

from memcore.model.errors import InputError
from memcore.workspace import Workspace

database_option = click.option(
    "--db",
    type=click.Path(path_type=Path),
    help="The DuckDB file.  [default: $MEMLENS_DB, or one in your data directory]",
)


def open_workspace(db: Path | None, *, must_exist: bool = True) -> Workspace:
    """`--db` may come before the command's name or after it."""
    workspace = Workspace(db or click.get_current_context().find_root().params["db"])
    if must_exist and not workspace.path.exists():
        raise InputError(f'{workspace.path} does not exist. "memlens replay FILE" creates it.')
    return workspace


def emit(row: dict[str, object]) -> None:
    """One line of JSON, as UTF-8 whatever the terminal's encoding."""
    click.echo(json.dumps(row, ensure_ascii=False).encode())
