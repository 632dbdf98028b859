"""The `memlens` command. JSON goes to stdout; progress and errors go to stderr."""

import logging
import sys
from pathlib import Path

import click

from memcore.cli.audit import audit
from memcore.cli.bench import bench
from memcore.cli.check import check, grade
from memcore.cli.dashboard import serve
from memcore.cli.export import export
from memcore.cli.options import database_option
from memcore.cli.replay import replay
from memcore.cli.runs import delete, runs
from memcore.model.errors import MemLensError
from memcore.model.version import __version__


@click.group(invoke_without_command=True, commands=[replay, audit, runs, export, check, grade, bench, delete])
@database_option
@click.option("--port", type=click.IntRange(1, 65535), help="The dashboard's port.  [default: 8501, or the next free]")
@click.version_option(__version__)
@click.pass_context
def memlens(context: click.Context, db: Path | None, port: int | None) -> None:
    """Debug an agent's long-term memory. With no command, open the dashboard."""
    if context.invoked_subcommand is None:
        serve(db, port)


def main() -> None:
    log = logging.getLogger("memcore")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        memlens(prog_name="memlens")
    except MemLensError as error:
        sys.exit(f"Error: {error}")
