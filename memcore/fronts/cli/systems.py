"""The options that name another memory system."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from memcore.model.systems import SHIPPED
from memcore.services.systems import memory_system

_OPTIONS = [
    click.option("--system", metavar="NAME", help=f"Another memory system: {', '.join(SHIPPED)}, or file.py:Class."),
    click.option(
        "--system-config", metavar="FILE", type=click.Path(path_type=Path), help="Its own settings, as JSON or TOML."
    ),
    click.option("--system-python", metavar="PATH", help="The interpreter to run it in.  [default: MemLens's own]"),
    click.option(
        "--system-timeout",
        type=click.FloatRange(0, min_open=True),
        metavar="SECONDS",
        help="How long it may work without answering or calling a model.  [default: 300]",
    ),
]
batch_option = click.option(
    "--batch", type=click.IntRange(1), metavar="N", help="Give the system N messages at a time.  [default: a session]"
)


def system_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options, and passes them on, with any `batch_option`, as one argument: `system`."""

    @wraps(command)
    def with_system(*, system: str | None, system_config: Path | None, **others: Any) -> None:
        given = {
            "python": others.pop("system_python"),
            "timeout": others.pop("system_timeout"),
            "batch": others.pop("batch", None),
        }
        given = {name: value for name, value in given.items() if value}
        if not system and (system_config or given):
            raise click.UsageError("--batch and the --system-… options need --system.")
        label = system_config.stem if system_config else None
        command(system=memory_system(system, system_config, label=label, **given) if system else None, **others)

    for option in reversed(_OPTIONS):
        option(with_system)
    return with_system
