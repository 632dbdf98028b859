"""`memlens export`."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import click

from memcore.fronts.cli.options import (
    chosen_runs,
    database_option,
    emit,
    open_workspace,
    project_option,
    quote_spans,
    quote_words,
    run_option,
    write_file,
)
from memcore.fronts.html import report
from memcore.model.errors import InputError
from memcore.model.labels import Queue
from memcore.model.run import Run
from memcore.services.projects.project import Project, names, open_project
from memcore.services.projects.repairs import Repairs, to_csv, to_jsonl
from memcore.services.review import label_files
from memcore.services.review.pools import Pool
from memcore.services.review.project_reviews import ProjectReview, find_queue
from memcore.services.traces import TraceView
from memcore.services.workspace import Workspace, gold_file, open_trace

Lines = Iterator[dict[str, object]]
queue_option = click.option("--queue", metavar="NAME", help="Only the labels on this queue's items.")


@click.group()
def export() -> None:
    """Print what the runs hold, as JSON lines, or write one run to a file."""


def _export(lines: Callable[[Workspace, Run], Lines]) -> click.Command:
    """Makes a command that prints `lines` for each chosen run. It takes its name and help from that function."""

    @export.command(lines.__name__, help=lines.__doc__)
    @database_option
    @run_option
    @project_option
    def command(db: Path | None, only: str | None, project: str | None) -> None:
        workspace = open_workspace(db)
        for run in chosen_runs(workspace, only, project):
            for line in lines(workspace, run):
                emit({"run": run.id, "conversation": run.conversation} | line)

    return command


@_export
def units(workspace: Workspace, run: Run) -> Lines:
    """A line for each version of each unit."""
    for unit in workspace.units(run.id):
        yield {
            "id": unit.version.unit,
            "version": unit.id,
            "foreign_id": unit.version.fact.foreign_id,
            "text": unit.text,
            "tags": dict(unit.version.tags),
            "status": unit.status,
            "sources": [span.model_dump() for span in unit.sources],
            "sources_inferred": unit.version.fact.inferred,
            "parents": unit.version.parents,
            "from_step": unit.version.step,
            "until_step": unit.ending.step if unit.ending else None,
        }


@_export
def answers(workspace: Workspace, run: Run) -> Lines:
    """A line for each question."""
    own_id = {unit.id: unit.foreign_id for unit in open_trace(workspace, run.id).briefs(run.steps)}
    for question, answer in workspace.answers(run.id).items():
        returned = (each.version for each in answer.candidates if each.fate == "in_context")
        ids = [own_id.get(version) for version in answer.cited or returned] + [each.id for each in answer.unmatched]
        yield {
            "question": question,
            "question_text": answer.question,
            "answer": answer.text,
            "abstained": answer.abstained,
            "failed": answer.failed,
            "cited": answer.cited,
            "foreign_ids": [id for id in ids if id],
            "context": answer.context,
        }


@_export
def findings(workspace: Workspace, run: Run) -> Lines:
    """A line for each finding of the audit."""
    _warn_if_unaudited(run)
    whole = open_trace(workspace, run.id).snapshot()
    said = {message.id: message.text for message in whole.messages.values()}
    for finding in workspace.findings(run.id):
        text = finding.subject(whole.units, whole.answers)
        quoted = {"words": quote_words(text, finding.words), "evidence": quote_spans(said, finding.evidence)}
        own_id = unit.foreign_id if (unit := whole.units.get(finding.version or "")) else None
        yield {"id": finding.id} | finding.model_dump() | {"text": text, "foreign_id": own_id} | quoted


@_export
def scores(workspace: Workspace, run: Run) -> Lines:
    """A line for each score of the audit: overall, and for each type of memory or question."""
    _warn_if_unaudited(run)
    for score in workspace.scores(run.id):
        yield score.model_dump()


@_export
def calls(workspace: Workspace, run: Run) -> Lines:
    """A line for each call to a large model."""
    for call in open_trace(workspace, run.id).calls(with_texts=True):
        yield call.model_dump(mode="json", exclude={"response"})


@export.command()
@database_option
@run_option
@project_option
@queue_option
@click.option("--format", "form", type=click.Choice(["jsonl", "csv"]), default="jsonl", show_default=True)
def labels(db: Path | None, only: str | None, project: str | None, queue: str | None, form: str) -> None:
    """A line for each label, with its edits. "memlens import" reads them back."""
    workspace = open_workspace(db)
    pool, chosen = _chosen_pool(workspace, only, project, queue)
    click.echo(label_files.write(workspace, pool.history(chosen) if pool else workspace.labels(only), form), nl=False)


@export.command()
@database_option
@run_option
@project_option
@queue_option
def gold(db: Path | None, only: str | None, project: str | None, queue: str | None) -> None:
    """A native file with the settled labels as gold: a line for each conversation, from its newest labelled run."""
    workspace = open_workspace(db)
    pool, chosen = _chosen_pool(workspace, only, project, queue)
    if pool:
        files = list(pool.gold_files(chosen))
    else:
        labelled = {run.conversation_key: run for run in chosen_runs(workspace, only) if workspace.labels(run.id)}
        files = [gold_file(open_trace(workspace, run.id)) for run in labelled.values()]
    if not files:
        raise InputError("There are no labels to make gold from. The Annotate page is where you add them.")
    for file in files:
        emit(file)


def _chosen_pool(
    workspace: Workspace, only: str | None, project: str | None, queue: str | None
) -> tuple[Pool | None, Queue | None]:
    """There is no pool if the options name just a run, or nothing."""
    if only:
        chosen_runs(workspace, only, project)  # checks that the run is in the project
    elif project is not None:
        open_project(workspace, project)
    if queue is not None:
        return find_queue(workspace, queue, project=project, run=only)
    return ProjectReview(workspace, project) if project and not only else None, None


@export.command()
@database_option
@run_option
@project_option
@click.option("--unreviewed", is_flag=True, help="Add what the audit proposes, and nobody has confirmed.")
@click.option("--format", "form", type=click.Choice(["jsonl", "csv"]), default="jsonl", show_default=True)
def repairs(db: Path | None, only: str | None, project: str | None, unreviewed: bool, form: str) -> None:
    """A line for each live memory to delete or rewrite in the real store, from settled labels."""
    parts = _chosen_projects(open_workspace(db), only, project)
    found = [each for part in parts for each in Repairs(part).to_export(unreviewed=unreviewed)]
    click.echo(to_csv(found) if form == "csv" else to_jsonl(found), nl=False)


def _chosen_projects(workspace: Workspace, only: str | None, project: str | None) -> list[Project]:
    """With a run, it is that user's part of their project."""
    if not only:
        return [open_project(workspace, name) for name in (names(workspace) if project is None else [project])]
    [run] = chosen_runs(workspace, only, project)
    part = open_project(workspace, run.project).within(user=run.conversation)
    if run.id not in (newest := [each.id for each in part.runs()]):
        instead = f" That is run {newest[0]}." if newest else ""
        raise InputError(f"Repairs are for a user's newest run that is no fork, and run {run.id} is not.{instead}")
    return [part]


def _to_a_file(name: str, help: str, make: Callable[..., bytes]) -> click.Command:
    """`make` is given the trace, and any options that are added to the command."""

    @export.command(name, help=help)
    @click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
    @database_option
    @click.option("--run", "only", metavar="ID", help="Needed if the database has several.")
    @project_option
    def command(file: Path, db: Path | None, only: str | None, project: str | None, **options: object) -> None:
        workspace = open_workspace(db)
        if len(runs := chosen_runs(workspace, only, project)) != 1:
            raise InputError(f'There are {len(runs)} runs, so name one with --run. "memlens runs" lists them.')
        write_file(file, make(open_trace(workspace, runs[0].id), **options))

    return command


_to_a_file("run", 'One complete run, with its labels and bookmarks. "memlens import" reads it back.', TraceView.bundle)
_to_a_file(
    "parquet", "One run as a zip of Parquet files: each table and view.", partial(TraceView.bundle, with_views=True)
)
_to_a_file(
    "report",
    "One run's scores and findings as an HTML page that opens offline.",
    lambda trace, show_secrets: report.write(trace, shows_secrets=show_secrets).encode(),
).params.append(click.Option(["--show-secrets"], is_flag=True, help="Do not mask keys, passwords and the like."))


def _warn_if_unaudited(run: Run) -> None:
    if not run.audited:
        click.echo(f'Run {run.id} has steps that MemLens has not audited. "memlens audit" does that.', err=True)
