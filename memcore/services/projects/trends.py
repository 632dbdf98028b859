"""A project's health over time, and by the values of a tag."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import date, timedelta

from memcore.model.projects import Health, Scope
from memcore.services.projects.caching import until_changed
from memcore.services.projects.project import Project, health_of
from memcore.services.workspace import database_of
from memcore.store import health
from memcore.store.health import Period

MOST_PERIODS, MOST_VALUES = 36, 12
MOST_GROUPS = 1_000
"""A tag with more values than this is an id, and no release."""
RELEASE = re.compile(r"[vV]?\d")
PRERELEASE = re.compile(r"(?<=\d)[-._]?(?=(?:alpha|beta|rc|pre|dev)(?![a-z]))")


@dataclass(frozen=True)
class Point:
    health: Health
    """Its kinds are not counted."""
    scope: Scope
    """The memories behind the point."""


@dataclass(frozen=True)
class Timeline:
    period: Period
    points: dict[date, Point | None]
    """The latest periods, by their first day. One in which nothing was stored has no point."""
    undated: int
    earlier: int
    """How many memories are older than the first point."""


@until_changed
def over_time(project: Project) -> Timeline | None:
    """By day, week or month: the shortest that fits. None if no memory has a date."""
    with (database := database_of(project.workspace)).lease():
        if not (span := health.span(database, project.scope)):
            return None
        period = _period_for((span[1] - span[0]).days)
        groups = health.sums(database, project.scope, period=period)
    dated = {date.fromisoformat(sums.group): sums for sums in groups if sums.group}
    days, first = [max(dated)], min(dated)
    while days[0] > first and len(days) < MOST_PERIODS:
        days.insert(0, _start_before(days[0], period))
    return Timeline(
        period,
        {
            day: Point(health_of(dated[day], {}), _during(project.scope, day, period)) if day in dated else None
            for day in days
        },
        undated=sum(sums.memories for sums in groups if not sums.group),
        earlier=sum(sums.memories for day, sums in dated.items() if day < days[0]),
    )


def _period_for(days: int) -> Period:
    if days < 21:
        return "day"
    return "week" if days < 26 * 7 else "month"


def _start_before(start: date, period: Period) -> date:
    before = start - timedelta(days=7 if period == "week" else 1)
    return before.replace(day=1) if period == "month" else before


def _during(scope: Scope, start: date, period: Period) -> Scope:
    days = {"day": 1, "week": 7, "month": monthrange(start.year, start.month)[1]}[period]
    end = date.fromordinal(min(start.toordinal() + days - 1, date.max.toordinal()))
    return scope.model_copy(update={"since": max(start, scope.since or start), "until": min(end, scope.until or end)})


@until_changed
def by_tag(project: Project, tag: str) -> list[Point]:
    """The latest values, if they look like releases, or else those with the most memories.

    A scope has room for one tag, so this tag replaces the project's own.
    """
    scope = project.within(tag=None, value=None).scope
    groups = health.sums(database_of(project.workspace), scope, tag=tag, most=MOST_GROUPS)
    are_releases = len(groups) < MOST_GROUPS and all(RELEASE.match(sums.group) for sums in groups if sums.group)
    if not are_releases:
        groups = sorted(groups, key=lambda sums: sums.memories)[-MOST_VALUES:]
    shown = sorted(groups, key=lambda sums: (sums.group is None, release_order(sums.group or "")))[-MOST_VALUES:]
    return [Point(health_of(sums, {}), scope.model_copy(update={"tag": tag, "value": sums.group})) for sums in shown]


def release_order(value: str) -> tuple[list[tuple[str, int]], bool, list[tuple[str, int]]]:
    """A sort key that puts 1.9 before v1.10, and 2.0-rc1 before 2.0."""
    release, *stage = PRERELEASE.split(re.sub(r"^v(?=\d)", "", value.lower()), maxsplit=1)
    return _words_and_numbers(release), not stage, _words_and_numbers("".join(stage))


def _words_and_numbers(text: str) -> list[tuple[str, int]]:
    return [(word, int(number or -1)) for word, number in re.findall(r"(\D*)(\d*)", text)]
