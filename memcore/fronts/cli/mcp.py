"""`memlens mcp`."""

from pathlib import Path

import click

from memcore.fronts.cli.options import database_option, open_workspace


@click.command()
@database_option
@click.option(
    "--space", metavar="NAME", help='Restrict the agent to this space.  [default: any, and "default" if it names none]'
)
def mcp(db: Path | None, space: str | None) -> None:
    """Serve memory to an agent over MCP, on standard input and output. docs/agents.md has the set-up."""
    from memcore.fronts.http import tools

    tools.server(open_workspace(db, must_exist=False), space).run("stdio")
