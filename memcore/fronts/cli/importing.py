"""`memlens import`."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from memcore.fronts.cli.finishing import audit_and_report, score_thresholds
from memcore.fronts.cli.options import database_option, destination_option, emit, open_workspace, tag_option
from memcore.fronts.cli.reading import Reading, reading_options
from memcore.fronts.cli.runs import describe
from memcore.fronts.cli.thresholds import Thresholds
from memcore.fronts.cli.workers import Where, worker_options
from memcore.model.projects import Scope, checked_name
from memcore.model.tags import checked
from memcore.model.text import plural
from memcore.services.catalogue import Catalogue
from memcore.services.importing import survey
from memcore.services.projects import repairs
from memcore.services.projects.project import Project
from memcore.services.workspace import knowing_users, store_contents


@click.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@database_option
@destination_option
@tag_option
@click.option("--system", metavar="NAME", help="What to call the memory system.  [default: from the format]")
@click.option("--judge", metavar="NAME", help="Who gave the verdicts, if their file does not say.")
@reading_options
@click.option("--audit/--no-audit", default=None, help="Look for errors.  [default: unless verdicts come with the run]")
@worker_options
@score_thresholds
def import_(
    files: tuple[Path, ...],
    db: Path | None,
    project: str | None,
    tags: dict[str, str],
    system: str | None,
    judge: str | None,
    audit: bool | None,
    reading: Reading,
    where: Where,
    thresholds: Thresholds,
) -> None:
    """Add another system's memories, with or without a transcript; verdicts on them; labels; or an exported run.

    Prints a line for each run. Importing the same files again adds nothing.
    """
    if audit is False and thresholds.conditions:
        raise click.UsageError("--fail-if needs the audit, so it cannot go with --no-audit.")
    workspace, given = open_workspace(db, must_exist=False), checked(tags)
    choices = replace(reading.choices, system=system, judge=judge)
    reading = replace(reading, choices=choices, context=knowing_users(workspace, project, reading.context))
    contents = reading.contents(partial(survey.of_files, reading.sources(files)))
    stored = store_contents(workspace, contents, project, given)
    if stored.unlisted:
        click.echo(f"No longer listed, and so taken as deleted: {plural(stored.unlisted, 'memory')}.", err=True)
    if contents.labels:
        emit({"labels": len(contents.labels), "new": stored.new_labels})
    to_audit = []
    for run in Catalogue(workspace).find(stored.runs):
        if audit or thresholds.conditions or (audit is None and run.id not in stored.judged):
            to_audit.append(run)
        else:
            emit(describe(run))
    audit_and_report(workspace, to_audit, thresholds, where, project=project)
    if project and (line := repairs.progress(Project(workspace, Scope(project=checked_name(project))))):
        click.echo(line, err=True)
    thresholds.finish()
