"""The part of `memlens compare` that is about two projects, or two values of a tag."""

import click

from memcore.analysis.audit import scores
from memcore.analysis.compare.projects import HEADLINES, GroupComparison
from memcore.fronts.cli.options import emit
from memcore.fronts.cli.thresholds import Thresholds
from memcore.model.kinds import KINDS

SHARES = {"flagged_share": "flagged", "unchecked_share": "unchecked"}
TOTALS = ("memories", "sound", *HEADLINES, *KINDS)
FIGURES = ("users_better", "users_worse", "users_same", "sound_lost", *SHARES, *TOTALS, *scores.NAMES)


def report(found: GroupComparison, thresholds: Thresholds) -> None:
    emit(found.as_json())
    flagged = found.figures["flagged"]
    summary = f"{flagged.verdict.capitalize()}: {flagged.first:.1%} flagged before, and {flagged.second:.1%} after."
    click.echo(" ".join([summary, found.reason, *found.cautions]), err=True)
    # With no figures every condition fails, so that a side with no audit or no memories cannot pass.
    thresholds.test(found.second.name, {} if flagged.rule in ("unaudited", "empty") else changes(found))
    thresholds.finish()


def changes(found: GroupComparison) -> dict[str, float]:
    first, second = found.first, found.second
    moved: dict[str, float] = {name: second.total(name) - first.total(name) for name in TOTALS}
    for kind in first.searches.keys() | second.searches.keys():
        moved[kind] += second.searches.get(kind, 0) - first.searches.get(kind, 0)
    moved["omitted"] = second.omitted - first.omitted
    moved |= {name: found.figures[figure].difference for name, figure in SHARES.items()}
    moved |= {name: round(after - before, 4) for name, (before, after) in found.scores.items()}
    if found.sound_lost is not None:
        moved["sound_lost"] = found.sound_lost
    return moved | found.counts
