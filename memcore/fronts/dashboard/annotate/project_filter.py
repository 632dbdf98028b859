"""The filter in the form for a project's queue. Overview passes its own in the URL."""

from collections.abc import Sequence
from datetime import date

import streamlit as st

from memcore.fronts.html import legend
from memcore.model.kinds import KINDS, SEVERITIES
from memcore.model.projects import Scope
from memcore.model.text import format_day
from memcore.services.projects.project import Project


def choose(project: Project) -> Scope:
    given, whole = project.scope, Project(project.workspace, Scope(project=project.name))
    with st.container(horizontal=True):
        user = st.text_input("User", given.user or "", placeholder="Everyone").strip()
        tags = list(dict.fromkeys(filter(None, [*whole.tags(), given.tag])))
        tag = st.selectbox("Tag", tags, position(given.tag, tags), placeholder="Any", disabled=not tags)
        value = _choose_value(whole, tag, given.value if tag == given.tag else None)
    with st.container(horizontal=True):
        since = st.date_input("Stored from", given.since, min_value=date.min, max_value=date.max)
        until = st.date_input("Until", given.until, min_value=date.min, max_value=date.max)
    with st.container(horizontal=True):
        severity = st.selectbox(
            "Worst finding", SEVERITIES, position(given.severity, SEVERITIES), str.capitalize, placeholder="Any or none"
        )
        kinds = [kind for kind, about in KINDS.items() if about.verdict or kind == given.kind]
        kind = st.selectbox(
            "Kind of finding",
            kinds,
            position(given.kind, kinds),
            lambda kind: legend.KINDS[kind].label.capitalize(),
            placeholder="Any or none",
        )
    return whole.within(
        user=user or None, tag=tag, value=value, since=since, until=until, severity=severity, kind=kind
    ).scope


def _choose_value(project: Project, tag: str | None, given: str | None) -> str | None:
    in_use = [health.group for health in project.health_by(tag=tag)] if tag else []
    values = [value for value in dict.fromkeys([*in_use, given]) if value is not None]
    hint = "Lacks the tag" if tag else "Any"
    return st.selectbox("Value", values, position(given, values), placeholder=hint, disabled=not tag)


def describe(scope: Scope) -> str:
    parts = [
        f"Memories of {scope.user}" if scope.user else "All users' memories",
        scope.tag and (f"with no {scope.tag}" if scope.value is None else f"{scope.tag} {scope.value}"),
        scope.since and f"from {format_day(scope.since)}",
        scope.until and f"until {format_day(scope.until)}",
        scope.severity,
        scope.kind and legend.KINDS[scope.kind].label,
    ]
    return " · ".join(part for part in parts if part)


def position(value: str | None, options: Sequence[str]) -> int | None:
    return options.index(value) if value in options else None
