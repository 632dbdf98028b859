"""The table on Runs, and sharing, resuming or deleting a run."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import streamlit as st

from memcore.fronts.dashboard import llm_form, session
from memcore.fronts.dashboard.components import show, show_error, show_link
from memcore.fronts.dashboard.work import is_busy_with, jobs
from memcore.fronts.html import report
from memcore.fronts.html.naming import run_labels
from memcore.model.errors import MemLensError
from memcore.model.run import Run, Tally
from memcore.model.text import plural
from memcore.services.workspace import delete_runs

RUNS_ON_A_PAGE = 8
RUNS_IN_VIEW = 4
"""With more runs than this, the form below them is out of sight on a small screen."""


def table(runs: Sequence[Run], tallies: Mapping[str, Tally]) -> None:
    """Draws the runs a page at a time, so that the form for a new run stays within reach."""
    shown: Sequence[Run] = runs[::-1]
    bar, rows = st.container(horizontal=True, vertical_alignment="center", gap="medium"), st.container()
    if len(runs) > RUNS_ON_A_PAGE:
        with bar:
            words, names = session.search_box("Search the runs", width=380), run_labels(runs)
        found = [run for run in shown if words.casefold() in f"{names[run.id]} {run.id}".casefold()]
        shown = session.page_of(found, "run", "newest first", RUNS_ON_A_PAGE)
    if len(runs) > RUNS_IN_VIEW and session.can_change():
        bar.markdown("[Add a conversation ↓](#add)")
    with rows:
        show("runs", runs=shown, tallies=tallies, can_change=session.can_change())


def _close() -> None:
    session.set_parameters(manage=None, share=None)


@st.dialog("Manage this run", width="medium", on_dismiss=_close)
def manage(run: Run, siblings: list[Run]) -> None:
    """`siblings` are all the runs of its conversation."""
    show("run_details", run=run)
    try:
        acted = _actions(run, siblings)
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


def _actions(run: Run, siblings: list[Run]) -> bool:
    llm_form.connection(run)
    if not run.finished and st.button("Resume", type="primary", icon=":material/play_arrow:"):
        jobs().start(session.workspace(), run)
        return True
    if run.failures and run.can_retry:
        show_link("See why the calls failed →", "calls", run=run.id, only="failed")
        if st.button(
            "Retry the steps that failed", type="primary", icon=":material/replay:", disabled=is_busy_with(run)
        ):
            jobs().start(session.workspace(), run, retry=True)
            return True
    st.caption("Deleting erases the text from the database file. It cannot be undone.")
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
        for id in to_delete:
            jobs().cancel(id)
        delete_runs(session.workspace(), to_delete, with_labels=agreed)
    return bool(to_delete)
