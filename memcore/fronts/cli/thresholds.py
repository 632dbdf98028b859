"""`--fail-if`, which lets a figure fail a CI job."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import ge, gt, le, lt
from typing import Any

import click

EXIT_STATUS = 3
"""Bad input exits with 1, and bad usage with 2."""
COMPARISONS = {"<": lt, "<=": le, ">": gt, ">=": ge}
CONDITION = re.compile(r"\s*(\w+)\s*([<>]=?)\s*(-?\d*\.?\d+)\s*")


@dataclass
class Thresholds:
    conditions: Sequence[tuple[str, str, float]]
    failures: list[str] = field(default_factory=list)

    def test(self, subject: str, figures: Mapping[str, float]) -> None:
        """A figure that is missing fails too, or a job would pass with nothing measured."""
        for name, comparison, bound in self.conditions:
            if name not in figures:
                self.failures.append(f"{subject}: there is nothing to compute {name} from.")
            elif COMPARISONS[comparison](figures[name], bound):
                self.failures.append(f"{subject}: {name} is {figures[name]:g}, which is {comparison} {bound:g}.")

    def finish(self) -> None:
        if self.failures:
            click.echo("\n".join(f"Failed: {failure}" for failure in self.failures), err=True)
            raise SystemExit(EXIT_STATUS)


def fail_if_option(names: Sequence[str], example: str) -> Callable[..., Any]:
    def parse(context: click.Context, option: click.Parameter, given: Sequence[str]) -> Thresholds:
        conditions = []
        for text in given:
            if not (found := CONDITION.fullmatch(text)) or found[1] not in names:
                raise click.BadParameter(f"write it like '{example}', in quotes, with one of: {', '.join(names)}.")
            conditions.append((found[1], found[2], float(found[3])))
        return Thresholds(conditions)

    help = f"Exit with status {EXIT_STATUS} if this holds, as in '{example}'. May be repeated."
    return click.option("--fail-if", "thresholds", metavar="CONDITION", multiple=True, callback=parse, help=help)
