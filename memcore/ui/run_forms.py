"""Resuming or deleting a run."""

import streamlit as st

from memcore.model.errors import MemLensError
from memcore.model.run import Run
from memcore.model.text import plural
from memcore.store import labels
from memcore.ui import llm_form
from memcore.ui.components import show, show_error, show_link
from memcore.ui.session import database, set_parameters, workspace
from memcore.ui.work import jobs


def _close() -> None:
    set_parameters(manage=None)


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


def _actions(run: Run, siblings: list[Run]) -> bool:
    if run.settings.model:
        with st.expander("The way to its model"):
            llm_form.model(fixed=run.settings.model)
    if not run.finished and st.button("Resume", type="primary", icon=":material/play_arrow:"):
        jobs().start(workspace(), run)
        return True
    if run.failures and not run.origin:
        show_link("See why the calls failed →", "calls", run=run.id, only="failed")
        if st.button("Retry the steps that failed", type="primary", icon=":material/replay:"):
            jobs().start(workspace(), run, retry=True)
            return True
    st.caption("Deleting erases the text from the database file. It cannot be undone.")
    agreed = False
    if count := labels.count(database(), [each.id for each in siblings]):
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
    for doomed in siblings if every else [run] if one else []:
        jobs().cancel(doomed.id)
    if every:
        workspace().delete_conversation(run.conversation, with_labels=agreed)
    elif one:
        workspace().delete_run(run.id, with_labels=agreed)
    return one or every
