"""The view of the Compare page that is about two projects, or two values of a tag."""

import streamlit as st

from memcore.analysis.compare.projects import GroupComparison
from memcore.fronts.dashboard import session
from memcore.fronts.dashboard.components import show
from memcore.fronts.dashboard.projects import pick_project
from memcore.fronts.html.masking import masked
from memcore.model.projects import Scope
from memcore.services.projects import comparing
from memcore.services.projects.project import Project, names

PICKER_WIDTH = 190
USERS_ON_A_PAGE = 12


def pick() -> GroupComparison | None:
    """Draws the pickers in the order of the columns: before, then after."""
    mode, before = st.container(width=170), st.container(horizontal=True, vertical_alignment="center", width="content")
    is_by_tag = "by" in st.query_params
    with before if is_by_tag else st.container(width="content"), st.container(width=PICKER_WIDTH + 30):
        chosen = pick_project()
    project = Project(chosen.workspace, Scope(project=chosen.name))
    tags = project.tags()
    session.warn_if_unknown("by", tags, "No memory in this project has the tag in this link.")
    tag = session.choice("by", tags)
    with mode:
        options = {"": "Two projects"} | {name: f"By {masked(name)}" for name in tags}
        session.dropdown("Compare", "by", tag or "", options, resets=["base", "first", "second", "page"])
    with before:
        return _pick_values(project, tag) if tag else _pick_base(project)


def _pick_base(project: Project) -> GroupComparison | None:
    others = {name: masked(name) for name in names(project.workspace) if name != project.name}
    if "run" not in st.query_params:  # on the way from the other views, "base" is still a run
        session.warn_if_unknown("base", others, "The project to compare with is gone.")
    base = session.choice("base", others)
    st.text("Before")
    session.dropdown("Before", "base", base, others, resets=["page"], placeholder="A project", width=PICKER_WIDTH)
    st.text("After")
    return comparing.compare(project.within(project=base), project) if base else None


def _pick_values(project: Project, tag: str) -> GroupComparison | None:
    """The two newest values are the default."""
    values = comparing.values(project, tag)
    if len(values) < 2:
        return None
    first = _pick_value("Before", "first", values, values[-2])
    second = _pick_value("After", "second", values, values[-1])
    return comparing.compare(project.within(tag=tag, value=first), project.within(tag=tag, value=second))


def _pick_value(label: str, parameter: str, values: list[str], default: str) -> str:
    session.warn_if_unknown(parameter, values, "A value in this link is on no live memory, so another is shown.")
    chosen = session.choice(parameter, values) or default
    offered = {value: masked(value) for value in (*values[-session.MOST_OPTIONS :], chosen)}
    st.text(label)
    session.dropdown(label, parameter, chosen, offered, resets=["page"], width=110)
    return chosen


def draw(comparison: GroupComparison | None) -> None:
    if not comparison:
        st.info("Choose an earlier project to compare this one with, or a tag that has two values, such as a release.")
        return
    show("compared_groups", comparison=comparison)
    left, right = st.columns([6, 5], gap="large")
    with left:
        show("compared_figures", comparison=comparison)
    with right:
        order = "on both sides, those who got worse first"
        listing = st.container()
        shown = session.page_of(comparison.users, "user", order, USERS_ON_A_PAGE) if comparison.users else []
        with listing:
            show("compared_users", comparison=comparison, shown=shown)
