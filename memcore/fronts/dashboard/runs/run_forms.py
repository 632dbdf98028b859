"""Sharing, renaming and resuming a run."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import streamlit as st

from memcore.fronts.dashboard import llm_form, session, system_form
from memcore.fronts.dashboard.components import show, show_error, show_link
from memcore.fronts.dashboard.work import AUDIT_TIME, is_busy_with, jobs
from memcore.fronts.html import report
from memcore.fronts.html.masking import masked
from memcore.model.errors import MemLensError
from memcore.model.run import Run
from memcore.services import run_names

PARAMETERS = ("manage", "share", "delete", "erase", "erase_from", "find_person", "person")


def close() -> None:
    session.set_parameters(**dict.fromkeys(PARAMETERS))


@contextmanager
def closing_on_success() -> Iterator[None]:
    """A dialog reruns apart from its page, so it must show its own errors."""
    try:
        yield
    except MemLensError as error:
        show_error(error)
    else:
        close()
        st.rerun()


@st.dialog("Manage this run", width="medium", on_dismiss=close)
def manage(run: Run) -> None:
    if session.can_change():
        _offer_renaming(run)
    show("run_progress", run=run, state=jobs().state_of(run), can_change=session.can_change())
    _link_to_failures(run)
    if session.can_change():
        _offer_to_go_on(run)
    view = {name: value for name, value in st.query_params.to_dict().items() if name not in PARAMETERS}
    show("run_details", run=run, view=view, can_change=session.can_change())


@st.dialog("Share this run", width="medium", on_dismiss=close)
def share(run: Run) -> None:
    """Offers the downloads. Each file is made only when its button is clicked."""
    trace, name = session.catalogue().open(run), re.sub(r"\W+", "-", masked(run.title)).strip("-")[:60] or run.id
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


def _offer_renaming(run: Run) -> None:
    with st.form(f"rename-{run.id}", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name", masked(run.title), placeholder=masked(run.conversation), key=f"name-{run.id}")
        is_wanted = st.form_submit_button("Rename")
    if is_wanted:
        with closing_on_success():
            jobs().rename(run_names.rename(session.workspace(), run.id, name))


def _link_to_failures(run: Run) -> None:
    if run.failures and run.is_driven:
        first = session.catalogue().open(run).event_steps()["failed"][0]
        show_link("See the first step that failed →", "replay", run=run.id, step=first)
    elif run.failures and run.can_retry:
        show_link("See why the calls failed →", "calls", run=run.id, only="failed")


def _offer_to_go_on(run: Run) -> None:
    if not system_form.may_run(run):
        system_form.show_why_not(run)
        return
    llm_form.connection(run)
    can_retry = bool(run.failures) and run.can_retry
    if run.finished and not can_retry:
        return
    is_busy = is_busy_with(run)
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        button = partial(st.button, type="primary", disabled=is_busy)
        resume = not run.finished and button("Resume", icon=":material/play_arrow:")
        retry = can_retry and button("Retry the steps that failed", icon=":material/replay:")
        before, key = jobs().was_to_be_audited(run), f"audit-{run.id}"
        audit = st.checkbox("Look for errors afterwards", before, key=key, help=AUDIT_TIME, disabled=is_busy)
    if resume or retry:
        with closing_on_success():
            jobs().start(session.workspace(), [run], audit=audit, retry=retry)
