"""`memlens compare`, `memlens fork` and `memlens sweep`."""

from collections.abc import Sequence
from pathlib import Path
from typing import get_args

import click
from pydantic import ValidationError

from memcore.analysis.audit.scores import RATIOS
from memcore.analysis.compare import comparison, live, sweeps
from memcore.fronts.cli import compare_projects
from memcore.fronts.cli.finishing import audited, finish_all
from memcore.fronts.cli.llm import PROMPTS_OPTION, endpoint_options, fail_on_failures
from memcore.fronts.cli.options import chosen_project, database_option, emit, open_workspace
from memcore.fronts.cli.systems import batch_option, system_options
from memcore.fronts.cli.thresholds import Thresholds, fail_if_option
from memcore.fronts.cli.workers import Where, worker_options
from memcore.model.calls import Endpoint
from memcore.model.edits import Action, Edit
from memcore.model.errors import InputError
from memcore.model.findings import LOCAL_JUDGE
from memcore.model.run import Settings
from memcore.model.systems import System
from memcore.services.asking.comparing import with_kept
from memcore.services.projects import comparing
from memcore.services.projects.project import names, open_project
from memcore.services.workspace import Workspace, open_trace, permits_of, start_fork

ACTIONS = [name.replace("_", "-") for name in get_args(Action)]
OF_RUNS = ("mended", "broken", "regressions", *(ratio.name for ratio in (*RATIOS, live.RATIO)))
_thresholds = fail_if_option(OF_RUNS, "regressions>0")


@click.command()
@click.argument("first")
@click.argument("second")
@database_option
@click.option("--judge", metavar="NAME", help="The judge whose verdicts to compare.  [default: the local judge]")
@click.option("--by", "tag", metavar="TAG", help="FIRST and SECOND are values of this tag.")
@click.option("--project", metavar="NAME", help="With --by, the project that has the tag.")
@fail_if_option(list(dict.fromkeys((*OF_RUNS, *compare_projects.FIGURES))), "regressions>0")
def compare(
    first: str,
    second: str,
    db: Path | None,
    judge: str | None,
    tag: str | None,
    project: str | None,
    thresholds: Thresholds,
) -> None:
    """Print what differs from FIRST to SECOND: two runs, two projects, or two values of a tag.

    In --fail-if, the name of a score or a figure means its change.
    """
    if project and not tag:
        raise click.UsageError("--project needs --by. To compare two projects, give them as FIRST and SECOND.")
    workspace = open_workspace(db)
    if not tag and not _are_projects(workspace, first, second):
        _report(workspace, first, second, judge, thresholds)
        return
    if judge not in (None, LOCAL_JUDGE):
        raise click.UsageError("Projects and tags are compared by the local judge only.")
    if tag:
        found = comparing.compare_values(chosen_project(workspace, project), tag, first, second)
    else:
        found = comparing.compare(open_project(workspace, first), open_project(workspace, second))
    compare_projects.report(found, thresholds)


@click.command()
@click.argument("run")
@click.argument("action", required=False, type=click.Choice(ACTIONS), metavar="[ACTION")
@click.argument("target", required=False, metavar="TARGET]")
@database_option
@click.option("--text", default="", help="For edit-message, keep, add-unit and correct-unit.")
@click.option("--other", metavar="UNIT", default="", help="The stored unit, for merge and replace.")
@click.option(
    "--set", "changes", metavar="NAME=VALUE", multiple=True, help="A setting, as in gate=0.4 or llm=compress,retrieve."
)
@click.option("--prompts", **PROMPTS_OPTION)
@click.option("--step", type=int, help="The step at which new settings begin.  [default: the first that they affect]")
@system_options
@batch_option
@endpoint_options
@_thresholds
def fork(
    run: str,
    action: str | None,
    target: str | None,
    db: Path | None,
    text: str,
    other: str,
    changes: Sequence[str],
    prompts: dict[str, str],
    step: int | None,
    system: System | None,
    endpoint: Endpoint,
    thresholds: Thresholds,
) -> None:
    """Change something in RUN, continue from there as a new run, and print how the two compare.

    ACTION is edit-message, remove-message, keep, add-unit or consolidate, with a message's id as TARGET; or
    correct-unit, remove-unit, keep-apart, merge, replace or pin, with a unit's id.

    A run of another system goes on with that system. --system runs any run's dialogue through a system, or gives the
    same system another configuration.
    """
    if action and not target:
        raise click.UsageError(f"{action} needs a TARGET.")
    if (text or other) and not action:
        raise click.UsageError("--text and --other need an ACTION and a TARGET.")
    workspace = open_workspace(db, endpoint=endpoint)
    parent = open_trace(workspace, run).run
    edit = {"action": (action or "").replace("-", "_"), "target": target, "text": text, "other": other}
    settings = _apply_changes(parent.settings, changes, prompts)
    if system:
        permits_of(workspace).grant(system)
        settings = settings.model_copy(update={"system": system})
    child = start_fork(workspace, run, Edit.model_validate(edit) if action else None, step, settings)
    audited(workspace, parent)
    child = audited(workspace, child)
    _report(workspace, run, child.id, None, thresholds)
    fail_on_failures([child])


@click.command()
@click.argument("run")
@click.argument("setting", type=click.Choice(list(sweeps.USUAL_VALUES)))
@click.argument("values", metavar="[VALUE]...", nargs=-1)
@database_option
@endpoint_options
@worker_options
def sweep(run: str, setting: str, values: Sequence[str], db: Path | None, endpoint: Endpoint, where: Where) -> None:
    """Fork RUN at several values of a setting, and print a line for each with its size and its scores."""
    workspace = open_workspace(db, endpoint=endpoint)
    parent = (trace := open_trace(workspace, run)).run
    variants = sweeps.variants(trace, setting, values or sweeps.USUAL_VALUES[setting])
    forks = [start_fork(workspace, run, None, None, settings) for settings in variants]
    finish_all(workspace, [*forks, parent], where, "if missing or old")
    for point in sweeps.points(open_trace(workspace, run), setting):
        emit(point.model_dump())


def _are_projects(workspace: Workspace, *given: str) -> bool:
    """A run's id wins over a project of the same name."""
    if any(comparing.is_run(workspace, each) for each in given):
        return False
    if names(workspace).keys().isdisjoint(given):
        raise InputError(
            f'There is no run "{given[0]}" in {workspace.path}, and no project of that name. '
            '"memlens runs" lists them. For values of a tag, add --by.'
        )
    return True


def _report(workspace: Workspace, first: str, second: str, judge: str | None, thresholds: Thresholds) -> None:
    found = comparison.compare(open_trace(workspace, first), open_trace(workspace, second), judge)
    found = with_kept(workspace, found)
    emit(found.as_json())
    if found.is_partial:
        click.echo("One run saw more of the dialogue than the other. Only the shared part is compared.", err=True)
    if not found.judge:
        click.echo('No judge has seen both runs, so there are no scores. "memlens audit" judges them.', err=True)
    thresholds.test(second, {**{s.name: s.difference for s in found.scores}, **found.counts} if found.judge else {})
    thresholds.finish()


def _apply_changes(settings: Settings, changes: Sequence[str], prompts: dict[str, str]) -> Settings:
    values = settings.model_dump() | ({"prompts": prompts} if prompts else {})
    for name, _, value in (change.partition("=") for change in changes):
        values[name] = list(filter(None, value.split(","))) if name == "llm" else value
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        unknown = f"There is no such setting. They are: {', '.join(Settings.model_fields)}"
        reason = unknown if problem["type"] == "extra_forbidden" else problem["msg"]
        raise InputError(f"--set {problem['loc'][0] if problem['loc'] else 'llm'}: {reason}.") from None
