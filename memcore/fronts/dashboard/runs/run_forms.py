"""Sharing, resuming or deleting a run, and erasing a user."""

import re
from collections.abc import Callable
from functools import partial

import streamlit as st

from memcore.fronts.dashboard import llm_form, session, system_form
from memcore.fronts.dashboard.components import show, show_error, show_link
from memcore.fronts.dashboard.work import is_busy_with, jobs
from memcore.fronts.html import report
from memcore.model.errors import MemLensError
from memcore.model.projects import DEFAULT_PROJECT
from memcore.model.run import Run
from memcore.model.text import plural
from memcore.services.workspace import delete_runs


def _close() -> None:
    session.set_parameters(manage=None, share=None, erase=None)


@st.dialog("Manage this run", width="medium", on_dismiss=_close)
def manage(run: Run) -> None:
    show("run_details", run=run)
    try:
        acted = _go_on(run) or _offer_deletion(run, session.catalogue().family(run))
    except MemLensError as error:
        show_error(error)
        return
    if acted:
        _close()
        st.rerun()


@st.dialog("Share this run", width="medium", on_dismiss=_close)
def share(run: Run) -> None:
    """Offers the downloads. Each file is made only when its button is clicked."""
    trace, name = session.catalogue().open(run), re.sub(r"\W+", "-", run.conversation).strip("-")[:60] or run.id
    html, parquet = partial(report.write, trace), partial(trace.bundle, with_views=True)
    files: list[tuple[str, str, Callable[[], bytes | str], str]] = [
        ("The whole run", ".memlens", trace.bundle, "For a colleague to add on Runs, with its labels and bookmarks."),
        ("Report", ".html", html, "The scores, and the findings with their evidence. It opens offline."),
        ("Parquet tables", ".zip", parquet, "Each table and view, for a notebook."),
    ]
    for words, suffix, make, meaning in files:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.download_button(words, make, name + suffix, icon=":material/download:", on_click="ignore", width=180)
            st.text(meaning)
    st.caption("Each of these files contains text from the conversation.")


@st.dialog("Erase this user", width="medium", on_dismiss=_close)
def erase(project: str, user: str) -> None:
    runs = session.catalogue().of_user(project, user)
    show("erase_user", project=project, user=user, runs=runs)
    if not runs:
        return
    count = session.catalogue().count_labels(runs)
    agreed = bool(count) and st.checkbox(f"Erase their {plural(count, 'label')} too")
    if st.button("Erase for good", type="primary", icon=":material/delete:", disabled=bool(count) and not agreed):
        try:
            with st.spinner("Erasing…"):
                session.workspace().delete_user(project, user, with_labels=agreed)
        except MemLensError as error:
            show_error(error)
            return
        jobs().drop([run.id for run in runs])
        st.toast("The user was erased.")
        _close()
        st.rerun()


def _go_on(run: Run) -> bool:
    """Offers to resume or retry the run. Returns whether a job was started."""
    if run.failures and run.is_driven:
        first = session.catalogue().open(run).event_steps()["failed"][0]
        show_link("See the first step that failed →", "replay", run=run.id, step=first)
    elif run.failures and run.can_retry:
        show_link("See why the calls failed →", "calls", run=run.id, only="failed")
    if not system_form.may_run(run):
        system_form.show_why_not(run)
        return False
    llm_form.connection(run)
    if not run.finished and st.button("Resume", type="primary", icon=":material/play_arrow:"):
        jobs().start(session.workspace(), [run])
        return True
    if not (run.failures and run.can_retry):
        return False
    if st.button("Retry the steps that failed", type="primary", icon=":material/replay:", disabled=is_busy_with(run)):
        jobs().start(session.workspace(), [run], retry=True)
        return True
    return False


def _offer_deletion(run: Run, siblings: list[Run]) -> bool:
    st.caption("Deleting erases the text from the database file. It cannot be undone.")
    if session.catalogue().is_in_experiments(run):
        st.caption("Experiments keep copies of this dialogue. To erase those too, erase the user from the project.")
    agreed = False
    if count := session.catalogue().count_labels(siblings):
        st.warning(
            f"This conversation has {plural(count, 'label')}. Those that no remaining run shares are erased too."
        )
        agreed = st.checkbox("Erase those labels too")
    with st.container(horizontal=True):
        locked = bool(count) and not agreed
        one = st.button("Delete this run", icon=":material/delete:", disabled=locked)
        every = len(siblings) > 1 and st.button(
            f"Delete the conversation and its {len(siblings)} runs", disabled=locked
        )
    if to_delete := [each.id for each in siblings] if every else [run.id] if one else []:
        delete_runs(session.workspace(), to_delete, with_labels=agreed)
        jobs().drop(to_delete)
    elif run.project != DEFAULT_PROJECT:
        show_link("Erase this user from the project…", "runs", project=run.project, erase=run.conversation)
    return bool(to_delete)
