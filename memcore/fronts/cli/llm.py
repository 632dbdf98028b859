"""The options and commands for a large model."""

import os
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, get_args

import click

from memcore.formats.sources import Source
from memcore.inference.llm import prompts as built_in
from memcore.model.calls import SMALLEST_CONTEXT, Endpoint, ReasoningEffort
from memcore.model.errors import InputError
from memcore.model.run import Run
from memcore.model.text import plural

EXIT_STATUS = 4
_OPTIONS: dict[str, dict[str, Any]] = {
    "max_tokens": {"type": click.IntRange(1), "help": "Stop when the calls have taken this many tokens."},
    "context": {
        "type": click.IntRange(SMALLEST_CONTEXT),
        "metavar": "TOKENS",
        "help": "The size of the server's context. A longer prompt is split before it is sent.",
    },
    "reply_limit": {
        "type": click.IntRange(1),
        "metavar": "TOKENS",
        "help": "For one reply, thinking included. By default 4,096, or 32,768 once a model runs out while thinking.",
    },
    "reasoning_effort": {"type": click.Choice(get_args(ReasoningEffort)), "help": "How long a reasoning model thinks."},
    "concurrency": {"type": click.IntRange(1, 64), "default": Endpoint().concurrency, "help": "Parallel calls."},
    "timeout": {"type": click.IntRange(1), "default": int(Endpoint().timeout), "help": "Seconds to wait for a reply."},
    "prices": {
        "type": (float, float),
        "metavar": "PROMPT REPLY",
        "help": "Prices per million tokens, to record costs.",
    },
}


def endpoint_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options, and passes them on as one argument, `endpoint`. Its URL and key come from the environment."""

    @wraps(command)
    def with_endpoint(**arguments: object) -> None:
        given = {name: arguments.pop(name) for name in _OPTIONS} | {"base_url": os.environ.get("OPENAI_BASE_URL")}
        command(endpoint=Endpoint.model_validate(given), **arguments)

    for name, details in reversed(_OPTIONS.items()):
        click.option(f"--{name.replace('_', '-')}", show_default=True, **details)(with_endpoint)
    return with_endpoint


def _read_prompts(context: click.Context, option: click.Parameter, folder: Path | None) -> dict[str, str]:
    """Returns the prompts in `folder` that differ from the built-in ones."""
    files = sorted(folder.glob("*.txt")) if folder else []
    if unknown := [file for file in files if file.stem not in built_in.ALL]:
        raise InputError(f"{unknown[0]}: that is not a task. They are: {', '.join(built_in.ALL)}.")
    texts = {file.stem: Source.at(file).text().replace("\r\n", "\n") for file in files}
    return {task: text for task, text in texts.items() if text != built_in.ALL[task]}


PROMPTS_OPTION: dict[str, Any] = {
    "type": click.Path(exists=True, file_okay=False, path_type=Path),
    "callback": _read_prompts,
    "help": 'A folder of TASK.txt files to use in place of the built-in prompts. "memlens prompts" makes one.',
}


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def prompts(folder: Path) -> None:
    """Write the built-in prompts to FOLDER, to edit and pass to --prompts. Existing files are kept."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for task, text in built_in.ALL.items():
            if not (file := folder / f"{task}.txt").exists():
                file.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None


def fail(message: str) -> None:
    click.echo(f"Failed: {message}", err=True)
    raise SystemExit(EXIT_STATUS)


def fail_on_failures(runs: Sequence[Run]) -> None:
    if count := sum(run.failures for run in runs):
        who = "the system or its model" if any(run.is_driven for run in runs) else "the model"
        fail(f'{who} failed at {plural(count, "step")}. Replay and Calls show why; "memlens retry" tries again.')
