"""`memlens summary`."""

from pathlib import Path

import click

from memcore.fronts.cli.options import chosen_project, database_option, emit, open_workspace, project_option
from memcore.fronts.cli.thresholds import Thresholds, fail_if_option
from memcore.model.errors import InputError
from memcore.model.kinds import KINDS
from memcore.model.projects import FLAGGED, Health
from memcore.model.text import plural

FIGURES = ("flagged_share", "unchecked_share", "flagged", "unchecked")


@click.command()
@database_option
@project_option
@click.option("--by", "tag", metavar="TAG", help="A line for each value of this tag.")
@fail_if_option((*FIGURES, *FLAGGED, *KINDS), "flagged_share>0.05")
def summary(db: Path | None, project: str | None, tag: str | None, thresholds: Thresholds) -> None:
    """Print how many of a project's live memories are unsafe, false or outdated, and how many are unchecked.

    Each user counts once, by their newest run that is no fork.
    """
    chosen = chosen_project(open_workspace(db), project)
    if tag and tag not in (tags := chosen.tags()):
        known = f"Its tags are: {', '.join(list(tags)[:20])}." if tags else 'Tags come from "metadata", or from --tag.'
        raise InputError(f'No memory in the project "{chosen.name}" has the tag "{tag}". {known}')
    groups = chosen.health_by(tag=tag) if tag else [chosen.health()]
    for group in groups:
        figures = {name: round(getattr(group, name), 4) for name in FIGURES}
        emit(group.model_dump() | figures)
        thresholds.test(group.group or f"No {tag}", _counts(group) | figures)
    if unchecked := sum(group.unchecked for group in groups):
        click.echo(f'Unchecked: {plural(unchecked, "memory")}. "memlens audit" reads any that are new.', err=True)
    thresholds.finish()


def _counts(group: Health) -> dict[str, float]:
    found = [*group.kinds.items(), *group.severities.items()]
    return dict.fromkeys((*KINDS, *FLAGGED), 0.0) | dict(found)
