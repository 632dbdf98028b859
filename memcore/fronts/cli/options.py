"""What the commands share."""

import json
import logging
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import click
from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from memcore.model import atomic_files
from memcore.model.calls import Endpoint
from memcore.model.errors import InputError
from memcore.model.findings import LOCAL_JUDGE, Words
from memcore.model.projects import DEFAULT_PROJECT, Scope
from memcore.model.run import Run
from memcore.model.units import Span
from memcore.services.projects.project import Project, names, open_project
from memcore.services.workspace import Workspace, open_trace

database_option = click.option(
    "--db",
    type=click.Path(path_type=Path),
    help="The DuckDB file.  [default: $MEMLENS_DB, or one in your data directory]",
)
judge_option = click.option(
    "--judge",
    metavar="NAME",
    default=LOCAL_JUDGE,
    show_default=True,
    help='The local judge, or one from "memlens tune".',
)
run_option = click.option("--run", "only", metavar="ID", help="Only this run.")
project_option = click.option("--project", metavar="NAME", help="Only this project's runs.")
destination_option = click.option(
    "--project", metavar="NAME", help="Put the runs in this project, where a user's later log extends their run."
)


def pairs(example: str) -> Callable[[click.Context, click.Parameter, Sequence[str]], dict[str, str]]:
    """A callback for an option that is given as NAME=VALUE, perhaps several times."""

    def parse(_: click.Context, __: click.Parameter, given: Sequence[str]) -> dict[str, str]:
        if not all(all(each.partition("=")) for each in given):
            raise click.BadParameter(f'Write it like "{example}".')
        return dict(each.split("=", 1) for each in given)

    return parse


tag_option = click.option(
    "--tag",
    "tags",
    metavar="NAME=VALUE",
    multiple=True,
    callback=pairs("release=2.1"),
    help="Tag the new memories, unless their metadata has that tag. May be repeated.",
)


def open_workspace(db: Path | None, *, must_exist: bool = True, endpoint: Endpoint | None = None) -> Workspace:
    """`--db` may come before the command's name or after it."""
    workspace = Workspace(db or click.get_current_context().find_root().params["db"], endpoint=endpoint)
    if must_exist and not workspace.path.exists():
        raise InputError(f'{workspace.path} does not exist. "memlens replay FILE" creates it.')
    return workspace


def chosen_runs(workspace: Workspace, only: str | None, project: str | None = None) -> list[Run]:
    if project is not None:
        open_project(workspace, project)
    if not only:
        return workspace.runs(project=project)
    if project not in (None, (run := open_trace(workspace, only).run).project):
        raise InputError(f'Run {only} is in the project "{run.project}", not in "{project}".')
    return [run]


def chosen_project(workspace: Workspace, name: str | None) -> Project:
    """With no name, it is the default project or, if that is empty, the only other one."""
    if name is not None:
        return open_project(workspace, name)
    known = list(names(workspace))
    if not known or DEFAULT_PROJECT in known:
        return Project(workspace, Scope())
    if known[1:]:
        raise InputError(f"Name a project with --project. There are: {', '.join(known[:20])}.")
    return Project(workspace, Scope(project=known[0]))


@contextmanager
def progress_bar(title: str, total: int) -> Iterator[Callable[[int], object]]:
    """Yields a function that moves the bar to a count. Outside a terminal, the bar is redrawn less often."""
    printable = "".join(filter(str.isprintable, title))[:50]
    shape = "{l_bar}{bar}| {elapsed}"
    bar = tqdm(
        desc=printable, total=total, bar_format=shape, miniters=1, mininterval=0.5 if sys.stderr.isatty() else 15
    )
    with bar, logging_redirect_tqdm([logging.getLogger("memcore")]):
        yield lambda count: bar.update(count - bar.n)
        bar.update(total - bar.n)


@contextmanager
def percent_bar(title: str) -> Iterator[Callable[[float], object]]:
    """Yields a function that moves the bar to a fraction, from 0 to 1."""
    with progress_bar(title, 100) as move_to:
        yield lambda fraction: move_to(round(100 * fraction))


def quote_words(text: str, words: Words) -> list[dict[str, object]]:
    return [{"start": start, "end": end, "text": text[start:end]} for start, end in words]


def quote_spans(said: Mapping[str, str], spans: Sequence[Span]) -> list[dict[str, object]]:
    """`said` has each message's text, by id."""
    return [span.model_dump() | {"text": said[span.message][span.start : span.end]} for span in spans]


def emit(row: dict[str, object]) -> None:
    """Prints one line of JSON, as UTF-8 whatever the terminal's encoding."""
    click.echo(json.dumps(row, ensure_ascii=False).encode())


def write_file(path: Path, content: bytes, *, overwrite: bool = False) -> None:
    """Writes atomically, so that a failure leaves no partial file."""
    try:
        if path.exists() and not overwrite:
            raise InputError(f"{path} exists already. Name a new file.")
        with atomic_files.replacing(path) as partial:
            partial.write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot write to {path}: {error.strerror}.") from None
