"""Lays out the trends as columns. They are drawn in HTML, so that each column is a link and its label is escaped."""

from collections.abc import Sequence
from datetime import date
from math import ceil
from typing import NamedTuple

from memcore.fronts.dashboard.overview.addresses import Links
from memcore.model.links import Address
from memcore.model.projects import Health
from memcore.model.text import MONTHS, format_day, format_month
from memcore.services.projects.trends import Point, Timeline

TOPS = (0.02, 0.04, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8, 1.0)
"""The shares at which the axis may end."""
MOST_LABELS = 9


class Column(NamedTuple):
    label: str
    title: str
    health: Health | None = None
    address: Address | None = None


class Chart(NamedTuple):
    columns: list[Column]
    top: float


def of_timeline(timeline: Timeline) -> Chart:
    every = ceil(len(timeline.points) / MOST_LABELS)
    columns = []
    for place, (day, point) in enumerate(timeline.points.items()):
        label, title = _names(day, timeline)
        columns.append(_column("" if place % every else label, title, point))
    return _chart(columns)


def of_tag(tag: str, points: Sequence[Point]) -> Chart:
    values = [point.health.group or "(none)" for point in points]
    return _chart([_column(value, f"{tag}: {value}", point) for value, point in zip(values, points, strict=True)])


def _names(day: date, timeline: Timeline) -> tuple[str, str]:
    month = MONTHS[day.month - 1][:3]
    if timeline.period == "month":
        return f"{month} {day.year}", format_month(day)
    return f"{day.day} {month}", ("The week of " if timeline.period == "week" else "") + format_day(day)


def _column(label: str, title: str, point: Point | None) -> Column:
    return Column(label, title, point.health, Links(point.scope).findings()) if point else Column(label, title)


def _chart(columns: list[Column]) -> Chart:
    read = [column.health for column in columns if column.health and column.health.unchecked < column.health.memories]
    highest = max((health.interval[1] if health.interval else health.flagged_share for health in read), default=1)
    return Chart(columns, next(top for top in TOPS if top >= highest))
