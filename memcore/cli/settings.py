"""The options that make a run's settings."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click
from pydantic import ValidationError

from memcore.model.run import BUDGET_RANGE, Settings

_MODEL: dict[str, Any] = {"metavar": "MODEL", "help": "A hub name or a folder."}
_OPTIONS: dict[str, dict[str, Any]] = {
    "gate": {"type": click.FloatRange(0, 1), "help": "Drop facts that score below this."},
    "budget": {"type": click.IntRange(*BUDGET_RANGE), "help": "Tokens that an answer may read."},
    "synthesis": {"help": "Merge, fold and supersede facts."},
    "planning": {"help": "Plan each search from its question."},
    "embedder": _MODEL,
    "reranker": _MODEL,
    "reader": _MODEL,
}


def settings_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds an option for each setting, and passes them on as one argument, `settings`."""

    @wraps(command)
    def with_settings(**arguments: object) -> None:
        try:
            settings = Settings.model_validate({name: arguments.pop(name) for name in _OPTIONS})
        except ValidationError as error:  # click's ranges let "nan" through
            fault = error.errors()[0]
            raise click.BadParameter(fault["msg"], param_hint=f"--{fault['loc'][0]}") from None
        command(settings=settings, **arguments)

    for name, details in reversed(_OPTIONS.items()):
        default = getattr(Settings(), name)
        flag = f"--{name}/--no-{name}" if isinstance(default, bool) else f"--{name}"
        click.option(flag, default=default, show_default=True, **details)(with_settings)
    return with_settings
