"""The options that make a run's settings."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click
from pydantic import ValidationError

from memcore.fronts.cli.llm import PROMPTS_OPTION
from memcore.model.run import BUDGET_RANGE, LLM_STAGES, Settings

_MODEL: dict[str, Any] = {"metavar": "MODEL", "help": "A hub name or a folder."}
_OPTIONS: dict[str, dict[str, Any]] = {
    "gate": {"type": click.FloatRange(0, 1), "help": "Drop facts that score below this."},
    "budget": {"type": click.IntRange(*BUDGET_RANGE), "help": "Tokens that an answer may read."},
    "synthesis": {"help": "Merge, fold and supersede facts."},
    "planning": {"help": "Plan each search from its question."},
    "consolidation": {"help": "Merge and prune at the end of each session."},
    "half_life": {"type": int, "metavar": "DAYS", "help": "Days in which an unused unit loses half its importance."},
    "prune_below": {"type": click.FloatRange(0, 1), "help": "Prune units that are less important than this."},
    "max_units": {"type": click.IntRange(1), "help": "Keep at most this many units, the most important."},
    "embedder": _MODEL | {"help": 'A hub name, a folder, or "endpoint:NAME".'},
    "reranker": _MODEL,
    "reader": _MODEL,
    "model": {"metavar": "NAME", "help": "The large model, at $OPENAI_BASE_URL."},
    "fallback": {"help": "Fall back to the local engine when the large model fails."},
    "window": {"type": click.IntRange(50, 100_000), "help": "Tokens of dialogue in one call."},
    "prompts": PROMPTS_OPTION | {"default": None},
}
_ENGINE = click.Choice(["local", "llm"])


def settings_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds an option for each setting, and passes them on as one argument, `settings`."""

    @wraps(command)
    def with_settings(**arguments: object) -> None:
        engine = arguments.pop("engine")
        llm = [stage for stage in LLM_STAGES if (arguments.pop(stage) or engine) == "llm"]
        if bool(llm) != bool(arguments["model"]):
            raise click.UsageError("--engine llm and --model go together.")
        try:
            settings = Settings.model_validate({name: arguments.pop(name) for name in _OPTIONS} | {"llm": llm})
        except ValidationError as error:  # click's ranges let "nan" through
            fault = error.errors()[0]
            raise click.BadParameter(fault["msg"], param_hint=f"--{fault['loc'][0]}") from None
        command(settings=settings, **arguments)

    for name, details in reversed(_OPTIONS.items()):
        default = getattr(Settings(), name)
        flag = f"--{name}/--no-{name}" if isinstance(default, bool) else f"--{name.replace('_', '-')}"
        click.option(flag, show_default=True, **{"default": default} | details)(with_settings)
    for stage in reversed(LLM_STAGES):
        click.option(f"--{stage}", type=_ENGINE, help="The engine for this stage alone.")(with_settings)
    click.option("--engine", type=_ENGINE, default="local", show_default=True, help="For all stages.")(with_settings)
    return with_settings
