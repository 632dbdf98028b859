"""The view of the Compare page that shows a project's latest experiment."""

from functools import partial

import streamlit as st

from memcore.analysis.compare import side_by_side
from memcore.analysis.compare.arms import Experiment
from memcore.fronts.dashboard import llm_form, session, work
from memcore.fronts.dashboard.compare import experiment_form
from memcore.fronts.dashboard.components import show_link, show_styled
from memcore.fronts.dashboard.projects import pick_project
from memcore.fronts.html import masking
from memcore.model.projects import Scope
from memcore.model.text import plural
from memcore.services.projects import experiments
from memcore.services.projects.project import Project

PARTS = {"figures": "Figures", "messages": "Messages", "questions": "Questions"}
FILTERS = {"all": "All", "differ": "Arms differ", "faults": "With a finding"}
ROWS_ON_A_PAGE = 20
NONE_YET = (
    "An experiment runs this project's dialogue through two or more memory systems or configurations, and shows "
    "them side by side. Start one here, or with `memlens experiment`."
)
show = partial(show_styled, "experiment")


def pick() -> Project:
    with st.container(width=320):
        chosen = pick_project()
    project = Project(chosen.workspace, Scope(project=chosen.name))
    if (
        session.can_change()
        and not experiments.source_of(project)
        and st.button("New experiment", icon=":material/science:")
    ):
        experiment_form.ask(project)
    return project


def draw(project: Project) -> None:
    work.show_jobs()
    if source := experiments.source_of(project):
        st.info("This project is an arm of an experiment on another.")
        show_link("Open that experiment →", "compare", view="experiments", project=source)
        return
    with_baseline = "baseline" in st.query_params
    if not (found := experiments.latest(project, with_baseline=with_baseline)):
        st.info(NONE_YET if session.can_change() else "No experiment has been made on this project.")
        return
    _offer_to_finish(found)
    if found.has_outgrown_arms:
        st.warning("The project has grown since this experiment. Start it again, so that the arms hear the rest.")
    with (bar := st.container(horizontal=True, vertical_alignment="center", gap="medium")):
        part = session.segments("part", PARTS, resets=["page"])
    if part == "figures":
        show("experiment_figures", experiment=found)
    else:
        with bar:
            user = _pick_user(found)
            only = session.segments("only", FILTERS, resets=["page"])
        _rows(found, user, only, are_questions=part == "questions")
    with bar:
        st.space("stretch")
        toggle = partial(session.set_parameters, baseline=not with_baseline or None, page=None)
        st.toggle("Compare with the project itself", with_baseline, on_change=toggle)


def _offer_to_finish(found: Experiment) -> None:
    left = [run for run in found.runs if not (run.finished and run.has_a_current_audit)]
    if not left or work.is_busy_with(*left) or not session.can_change():
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        is_wanted = st.button("Finish the experiment", type="primary", icon=":material/play_arrow:")
        if any(run.uses_endpoint and not run.finished for run in left):
            with st.popover("Model connection"):
                llm_form.for_a_system()
        st.text(f"{plural(len(left), 'run')} of {len(found.runs):,} must still be finished or audited.")
    if is_wanted:
        work.finish(session.workspace(), left)
        st.rerun()


def _pick_user(found: Experiment) -> str:
    """Those with the most flagged memories come first."""
    flagged = {user: sum(arm.group.counts["flagged"].get(user, 0) for arm in found.arms) for user in found.users}
    users = sorted(flagged, key=lambda user: -flagged[user])
    session.warn_if_unknown("user", flagged, "The user in this link is not in the experiment, so another is shown.")
    user = session.choice("user", flagged) or users[0]
    offered = {each: masking.masked(each) for each in (*users[: session.MOST_OPTIONS], user)}
    session.dropdown("User", "user", user, offered, resets=["page"], width=220)
    return user


def _rows(found: Experiment, user: str, only: str, *, are_questions: bool) -> None:
    traces = [session.catalogue().open(arm.runs[user]) for arm in found.arms]
    for trace in traces:
        masking.include_secrets_of(trace)
    every = side_by_side.rows(traces, has_baseline=found.arms[0].is_baseline)
    own = [row for row in every if row.is_question == are_questions]
    rows = [row for row in own if only == "all" or (row.differs if only == "differ" else row.has_a_fault)]
    if not rows:
        st.info("No row passes this filter." if own else "This user has no questions, and no recorded searches.")
        return
    listing = st.container()
    shown = session.page_of(rows, "question" if are_questions else "row", "in order", ROWS_ON_A_PAGE)
    with listing:
        show("experiment_rows", arms=found.arms, rows=shown)
