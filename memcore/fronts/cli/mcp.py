"""`memlens mcp`."""

from pathlib import Path

import click

from memcore.fronts.cli.options import database_option, open_workspace


@click.command()
@database_option
@click.option(
    "--space", metavar="NAME", help='The only space that it may use.  [default: any, and "default" if none is named]'
)
def mcp(db: Path | None, space: str | None) -> None:
    """Serve memory to an agent over MCP, on standard input and output. docs/agents.md has the set-up."""
    from memcore.fronts.http import tools

    tools.server(open_workspace(db, must_exist=False), space).run("stdio")
