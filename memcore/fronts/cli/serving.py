"""The servers: `memlens` with no command, and `memlens mcp`."""

import os
from collections.abc import Sequence
from pathlib import Path

import click

from memcore.fronts.cli.options import database_option, open_workspace
from memcore.fronts.http.access import NEEDS_SIGN_IN, Access, is_loopback
from memcore.model.errors import InputError
from memcore.paths import APP_ROOT
from memcore.services import systems
from memcore.services.catalogue import Catalogue
from memcore.services.workspace import Workspace, methods_of, restrict_systems


def serve(
    db: Path | None, port: int | None, host: str | None, read_only: bool, no_live_audit: bool, named: Sequence[str]
) -> None:
    """Runs `streamlit run app.py`, so that both ways of starting have the same safe configuration."""
    from streamlit.web.cli import main as streamlit

    if Access.from_environment().is_open and host and not is_loopback(host):
        raise InputError(NEEDS_SIGN_IN)
    workspace = Workspace(db)
    Catalogue(workspace).count()  # a database that cannot be used is reported here, and not in the browser
    named = named or os.environ.get("MEMLENS_SYSTEMS", "").splitlines()
    _check_systems(workspace, named)
    os.environ["MEMLENS_SYSTEMS"] = "\n".join(named)
    os.environ["MEMLENS_DB"] = str(workspace.path)
    if read_only:
        os.environ["MEMLENS_READ_ONLY"] = "1"
    if no_live_audit:
        os.environ["MEMLENS_NO_LIVE_AUDIT"] = "1"
    options = [f"--server.{name}={value}" for name, value in {"port": port, "address": host}.items() if value]
    streamlit(["run", str(APP_ROOT / "app.py"), *options], prog_name="streamlit")


def _check_systems(workspace: Workspace, named: Sequence[str]) -> None:
    """Loads each system, so that a missing package or a typing error is reported here, and not in the browser."""
    if any(len(each.splitlines()) > 1 for each in named):
        raise InputError("A --system must be on one line.")
    found = [systems.parse(each) for each in named]
    if len({each.title for each in found}) < len({each.id for each in found}):
        raise InputError("Two systems would have the same name. Give each a label, as in terse=mem0,terse.json.")
    restrict_systems(workspace, found)
    for system in found:
        methods_of(workspace, system)


@click.command()
@database_option
@click.option(
    "--space", metavar="NAME", help='Restrict the agent to this space.  [default: any, and "default" if it names none]'
)
def mcp(db: Path | None, space: str | None) -> None:
    """Serve memory to an agent over MCP, on standard input and output. docs/agents.md has the set-up."""
    from memcore.fronts.http import tools

    tools.server(open_workspace(db, must_exist=False), space).run("stdio")
