"""The `memlens` command. JSON goes to stdout; progress and errors go to stderr."""

import atexit
import gc
import logging
from importlib import import_module
from pathlib import Path

import click

from memcore.fronts.cli.options import database_option
from memcore.fronts.cli.serving import serve
from memcore.model.errors import MemLensError
from memcore.model.version import __version__
from memcore.services.systems import SPECIFICATION

COMMANDS = {
    "audit": ("audit", "judge", "tune"),
    "bench": ("bench",),
    "blame": ("blame",),
    "check": ("check", "grade"),
    "compare": ("compare", "fork", "sweep"),
    "experiment": ("experiment",),
    "export": ("export",),
    "generate": ("generate",),
    "importing": ("import",),
    "llm": ("prompts",),
    "repair": ("repair",),
    "replay": ("replay", "retry"),
    "runs": ("runs", "backup", "delete"),
    "serving": ("mcp",),
    "sql": ("sql",),
    "summary": ("summary",),
}
"""Command names by module. Only the module that is needed is imported, which halves the start-up time."""


class _Commands(click.Group):
    def list_commands(self, context: click.Context) -> list[str]:
        return sorted(name for names in COMMANDS.values() for name in names)

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        modules = (import_module(f"{__name__}.{module}") for module, names in COMMANDS.items() if name in names)
        members = (member for module in modules for member in vars(module).values())
        return next((each for each in members if isinstance(each, click.Command) and each.name == name), None)

    def invoke(self, context: click.Context) -> object:
        try:
            return super().invoke(context)
        except MemLensError as error:
            raise click.ClickException(str(error)) from None
        except RuntimeError as error:
            if str(error) == "Query interrupted":  # as DuckDB reports Ctrl+C
                raise click.Abort from None
            raise
        except BrokenPipeError:
            raise  # click ends quietly, as "| head" expects
        except OSError as error:
            raise click.ClickException(f"{error.filename or 'Cannot continue'}: {error.strerror or error}.") from None


@click.group(cls=_Commands, invoke_without_command=True)
@database_option
@click.option("--port", type=click.IntRange(1, 65535), help="The dashboard's port.  [default: 8501, or the next free]")
@click.option(
    "--host", metavar="ADDRESS", help="Listen on this address, not on loopback. Needs sign-in: see docs/sharing.md."
)
@click.option("--read-only", is_flag=True, help="Let visitors browse and ask questions, but not change anything.")
@click.option("--no-live-audit", is_flag=True, help="Do not audit live runs in the background as they grow.")
@click.option(
    "--system",
    "systems",
    metavar=SPECIFICATION,
    multiple=True,
    help="A memory system that the dashboard may run, as in terse=mem0,terse.json. Repeat it for several.",
)
@click.version_option(__version__)
@click.pass_context
def memlens(
    context: click.Context,
    db: Path | None,
    port: int | None,
    host: str | None,
    read_only: bool,
    no_live_audit: bool,
    systems: tuple[str, ...],
) -> None:
    """Debug an agent's long-term memory. With no command, open the dashboard."""
    if context.invoked_subcommand is None:
        serve(db, port, host, read_only, no_live_audit, systems)
    elif systems:
        raise click.UsageError("Before a command, --system is for the dashboard. Put it after the command.")
    elif port or host or read_only or no_live_audit:
        raise click.UsageError(
            "--port, --host, --read-only and --no-live-audit are for the dashboard. Use them without a command."
        )


def main() -> None:
    # The garbage collector would scan the libraries' objects again and again as they load, and once more at the end.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    log = logging.getLogger("memcore")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    memlens(prog_name="memlens")
