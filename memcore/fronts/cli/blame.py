"""`memlens blame`."""

from pathlib import Path

import click

from memcore.fronts.cli.options import chosen_project, database_option, emit, open_workspace, project_option
from memcore.services.blaming.search import Among, search
from memcore.services.blaming.suspects import Suspect, explain


@click.command()
@click.argument("reply")
@database_option
@project_option
@click.option("--user", metavar="NAME", help="Only this user's memories.")
@click.option("--limit", type=click.IntRange(1, 25), default=10, show_default=True, help="The most lines to print.")
def blame(reply: str, db: Path | None, project: str | None, user: str | None, limit: int) -> None:
    """Print the memories that may lie behind a bad REPLY, likeliest first.

    Memories that were since replaced or deleted count too. Each user counts by their newest run that is no fork.
    """
    workspace = open_workspace(db)
    found = search(workspace, Among(chosen_project(workspace, project).name, user), reply)
    for suspect in explain(workspace, found.leads, limit):
        emit(_row(suspect, reply))
    click.echo(found.coverage, err=True)


def _row(suspect: Suspect, reply: str) -> dict[str, object]:
    unit, lead, ended = suspect.unit, suspect.lead, None
    if unit.ending:
        ended = unit.ending.model_dump(mode="json", include={"step", "valid_until", "never_true"})
        ended["replaced_by"] = suspect.successor.text if suspect.successor else None
    return {
        "run": suspect.run.id,
        "user": suspect.run.conversation,
        "unit": unit.version.unit,
        "text": unit.text,
        "said": " … ".join(suspect.said),
        "findings": [each.model_dump(include={"kind", "risk", "reason", "judge"}) for each in suspect.findings],
        "version": unit.id,
        "foreign_id": unit.foreign_id,
        "step": unit.version.step,
        "status": unit.status,
        "ended": ended,
        "returned_by": [{"step": r.step, "question": r.question, "cited": r.is_cited} for r in suspect.returned],
        "matched": reply[lead.start : lead.end],
        "score": round(lead.score, 3),
    }
