"""`memlens experiment`."""

from collections.abc import Sequence
from pathlib import Path

import click

from memcore.analysis.audit import scores
from memcore.analysis.compare.arms import Experiment, Pairing, Result
from memcore.fronts.cli.compare_projects import SHARES, TOTALS, changes
from memcore.fronts.cli.finishing import finish_all
from memcore.fronts.cli.llm import endpoint_options, fail_on_failures
from memcore.fronts.cli.options import chosen_project, database_option, emit, open_workspace
from memcore.fronts.cli.systems import batch_option
from memcore.fronts.cli.thresholds import Thresholds, fail_if_option
from memcore.fronts.cli.workers import Where, worker_options
from memcore.model.calls import Endpoint
from memcore.model.text import plural
from memcore.services.job import find_leaks
from memcore.services.projects import experiments
from memcore.services.systems import SPECIFICATION

OF_AN_ARM = (*SHARES, *TOTALS, *scores.NAMES, "tokens", "cost", "seconds")
AGAINST_THE_FIRST = (
    *("regressions", "users_worse", "users_better", "sound_lost"),
    *(f"{name}_change" for name in (*SHARES, *scores.NAMES)),
)


@click.command()
@database_option
@click.option("--project", metavar="NAME", help="The project whose users' dialogue is run.")
@click.option(
    "--system",
    "specifications",
    metavar=SPECIFICATION,
    multiple=True,
    help=f'An arm. "{experiments.OURS}" is our own pipeline. Give two or more.',
)
@batch_option
@click.option("--users", type=click.IntRange(1), metavar="N", help="Only a sample of N users, always the same ones.")
@click.option("--baseline", is_flag=True, help="Take the project itself as the first arm.")
@endpoint_options
@click.option("--no-audit", is_flag=True, help="Do not look for errors. Run it again without this to do so.")
@worker_options
@fail_if_option((*OF_AN_ARM, *AGAINST_THE_FIRST), "regressions>0")
def experiment(
    db: Path | None,
    project: str | None,
    specifications: Sequence[str],
    batch: int | None,
    users: int | None,
    baseline: bool,
    endpoint: Endpoint,
    no_audit: bool,
    where: Where,
    thresholds: Thresholds,
) -> None:
    """Run a project's dialogue through several memory systems or configurations, and compare them.

    Prints a line for each arm. Run it again to resume, or to take in what the project has gained since.
    """
    if len(specifications) + baseline < 2:
        raise click.UsageError("Give --system twice or more, or once with --baseline.")
    if no_audit and thresholds.conditions:
        raise click.UsageError("--fail-if needs the audit, so it cannot go with --no-audit.")
    arms = [experiments.parse(specification, batch) for specification in specifications]
    source = chosen_project(workspace := open_workspace(db, endpoint=endpoint), project)
    runs, left_out = experiments.open_arms(source, arms, users, with_baseline=baseline)
    if left_out:
        listed = ", ".join(left_out[:10]) + (", …" if left_out[10:] else "")
        click.echo(f"Left out {plural(len(left_out), 'user')} with no dialogue: {listed}", err=True)
    finish_all(workspace, runs, where, "never" if no_audit else "if missing or old")
    if not no_audit:
        find_leaks(workspace, runs)
    if found := experiments.latest(source, with_baseline=baseline):
        _report(found, thresholds)
        fail_on_failures([run for arm in found.arms if not arm.is_baseline for run in arm.runs.values()])
    thresholds.finish()


def _report(found: Experiment, thresholds: Thresholds) -> None:
    own = Thresholds([each for each in thresholds.conditions if each[0] in OF_AN_ARM], thresholds.failures)
    paired = Thresholds([each for each in thresholds.conditions if each[0] not in OF_AN_ARM], thresholds.failures)
    for arm, pairing in zip(found.arms, found.pairings, strict=True):
        emit(arm.as_json() | {"against_first": pairing and pairing.as_json()})
        click.echo(_in_words(arm, pairing), err=True)
        if not arm.is_baseline:
            own.test(arm.label, _figures(arm))
        if pairing:
            paired.test(arm.label, _changes(pairing))
    if found.caution:
        click.echo(found.caution, err=True)


def _in_words(arm: Result, pairing: Pairing | None) -> str:
    words = f"{arm.label}: {plural(arm.group.total('memories'), 'live memory')}"
    words += f", {arm.group.share('flagged'):.1%} flagged." if arm.is_measured else "."
    if not pairing:
        return words
    verdict = f"Against {pairing.first.label}: {pairing.verdict}."
    return " ".join([words, verdict, pairing.reason, *pairing.cautions])


def _figures(arm: Result) -> dict[str, float]:
    """With no figures every condition fails, so that an arm with no memories cannot pass."""
    if not arm.is_measured:
        return {}
    group = arm.group
    figures: dict[str, float] = {name: group.total(name) for name in TOTALS}
    for kind, searches in group.searches.items():
        figures[kind] += searches
    figures |= {name: round(group.share(figure), 6) for name, figure in SHARES.items()}
    figures |= {"omitted": group.omitted, "tokens": arm.spending.tokens, "seconds": arm.seconds, **group.scores}
    return figures | ({} if arm.spending.cost is None else {"cost": arm.spending.cost})


def _changes(pairing: Pairing) -> dict[str, float]:
    if not pairing.is_measured:
        return {}
    found = changes(pairing.comparison)
    return {name: found[plain] for name in AGAINST_THE_FIRST if (plain := name.removesuffix("_change")) in found}
