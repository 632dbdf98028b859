"""`memlens repair`."""

from collections import Counter
from pathlib import Path

import click

from memcore.fronts.cli.llm import endpoint_options, fail
from memcore.fronts.cli.options import database_option, emit, open_workspace
from memcore.fronts.cli.systems import system_options
from memcore.model.calls import Endpoint
from memcore.model.errors import InputError
from memcore.model.systems import System
from memcore.model.text import plural
from memcore.services.projects.project import open_project
from memcore.services.projects.repairing import Outcome, Report, carry_out

WORDS: dict[Outcome, str] = {
    "would_apply": "to apply",
    "applied": "applied",
    "already_applied": "already applied",
    "skipped": "skipped",
    "failed": "failed",
}


@click.command()
@database_option
@click.option("--project", metavar="NAME", required=True, help="The project whose repairs these are.")
@click.option("--user", metavar="NAME", help="Only this user's repairs.")
@system_options
@click.option("--apply", is_flag=True, help="Change the store. Without this, it is only read.")
@endpoint_options
def repair(
    db: Path | None, project: str, user: str | None, system: System | None, apply: bool, endpoint: Endpoint
) -> None:
    """Make a project's confirmed repairs in the real store that --system-config names.

    Prints a line for each repair, with its outcome. It is safe to run again.
    """
    if not system:
        raise click.UsageError("Name the store's system with --system, and the store with --system-config.")
    chosen = open_project(open_workspace(db, endpoint=endpoint), project).within(user=user)
    if not chosen.runs():
        raise InputError(f'The project "{project}" has no user "{user}".')
    counts = Counter[Outcome]()
    for report in carry_out(chosen, system, apply=apply):
        counts[report.outcome] += 1
        emit(_line(report))
    tally = ", ".join(f"{counts[outcome]:,} {words}" for outcome, words in WORDS.items() if counts[outcome])
    click.echo(f"Repairs: {tally}." if tally else "No confirmed repair is waiting. See the Repairs page.", err=True)
    if counts["would_apply"]:
        click.echo("Nothing was changed. Add --apply to change the store.", err=True)
    if counts["failed"]:
        fail(f"{plural(counts['failed'], 'repair')} did not succeed. Each line gives its reason.")


def _line(report: Report) -> dict[str, object]:
    memory = report.repair.memory
    return {
        "user": memory.user,
        "id": memory.id,
        "action": report.repair.action,
        "text": report.repair.text,
        "was": memory.text,
        "outcome": report.outcome,
        "reason": report.reason,
        "run": memory.run,
        "version": memory.version,
    }
