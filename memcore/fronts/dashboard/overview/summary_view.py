"""The first view of Overview: how much is wrong, of which kinds, and whether it is getting worse."""

import streamlit as st

from memcore.fronts.dashboard import session, work
from memcore.fronts.dashboard.overview import charts, show
from memcore.fronts.dashboard.overview.addresses import Links
from memcore.fronts.html.masking import masked
from memcore.model.kinds import KINDS
from memcore.model.links import link
from memcore.model.projects import FLAGGED, Scope
from memcore.services.projects import listings, trends
from memcore.services.projects.caching import until_changed
from memcore.services.projects.project import Project
from memcore.services.review.rates import corrected_rate

FEW = 5
"""How many users and patterns the summary lists."""


def summary(project: Project) -> None:
    health, links = until_changed(Project.health)(project), Links(project.scope)
    if not health.memories:
        show("no_memories", project=project.name, is_filtered=project.scope != Scope(project=project.name))
        return
    if health.unchecked:
        work.offer_project_audit(project)
    faults = {kind: count for kind, count in health.kinds.items() if KINDS[kind].severity in FLAGGED}
    show(
        "project_health",
        health=health,
        faults=faults,
        notes={kind: count for kind, count in health.kinds.items() if kind not in faults},
        corrected=corrected_rate(project),
        links=links,
        can_change=session.can_change(),
    )
    time_column, tag_column = st.columns([3, 2], gap="large")
    with time_column:
        _over_time(project)
    with tag_column:
        _by_tag(project)
    users, patterns = listings.users(project), listings.patterns(project)
    show("worst_of_project", users=users, patterns=patterns, few=FEW, links=links)


def _over_time(project: Project) -> None:
    timeline = trends.over_time(project)
    show("trend_over_time", timeline=timeline, chart=timeline and charts.of_timeline(timeline))


def _by_tag(project: Project) -> None:
    tags = until_changed(Project.tags)(project)
    varied = [tag for tag, values in tags.items() if values > 1]
    if not (tag := session.choice("by", tags, next(iter(varied or tags), None))):
        show("trend_by_tag", tag=None)
        return
    points = trends.by_tag(project, tag)
    values = [point.health.group for point in points if point.health.group is not None]
    comparison = None
    if len(values) > 1:
        comparison = link("compare", view="projects", project=project.name, by=tag, first=values[-2], second=values[-1])
    left_out = tags[tag] - len(values) if len(points) == trends.MOST_VALUES else 0
    chart = charts.of_tag(tag, points)
    show("trend_by_tag", tag=tag, chart=chart, left_out=left_out, comparison=comparison, values=values)
    if len(tags) > 1:
        session.dropdown("Tag", "by", tag, {name: f"By {masked(name)}" for name in tags}, width=220)
