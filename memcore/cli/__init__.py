"""The `memlens` command. JSON goes to stdout; progress and errors go to stderr."""

import logging
from pathlib import Path

import click

from memcore.cli.audit import audit, judge
from memcore.cli.bench import bench
from memcore.cli.check import check, grade
from memcore.cli.compare import compare, fork, sweep
from memcore.cli.dashboard import serve
from memcore.cli.export import export
from memcore.cli.generate import generate
from memcore.cli.importing import import_
from memcore.cli.llm import prompts
from memcore.cli.mcp import mcp
from memcore.cli.options import database_option
from memcore.cli.replay import replay, retry
from memcore.cli.runs import backup, delete, runs
from memcore.cli.sql import sql
from memcore.model.errors import MemLensError
from memcore.model.version import __version__


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> object:
        try:
            return super().invoke(context)
        except MemLensError as error:
            raise click.ClickException(str(error)) from None


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    commands=[
        *(replay, retry, import_, audit, judge, fork, compare, sweep, mcp),
        *(runs, export, sql, check, grade, bench, generate, prompts, backup, delete),
    ],
)
@database_option
@click.option("--port", type=click.IntRange(1, 65535), help="The dashboard's port.  [default: 8501, or the next free]")
@click.option(
    "--host", metavar="ADDRESS", help="Listen here, and not on loopback. That needs sign-in: see docs/sharing.md."
)
@click.option("--read-only", is_flag=True, help="Let visitors look and ask, and change nothing.")
@click.version_option(__version__)
@click.pass_context
def memlens(context: click.Context, db: Path | None, port: int | None, host: str | None, read_only: bool) -> None:
    """Debug an agent's long-term memory. With no command, open the dashboard."""
    if context.invoked_subcommand is None:
        serve(db, port, host, read_only)


def main() -> None:
    log = logging.getLogger("memcore")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    memlens(prog_name="memlens")
