"""The forms on Runs: adding a conversation, and resuming or deleting a run."""

import streamlit as st

from memcore.model.conversation import Transcript
from memcore.model.errors import InputError, MemLensError
from memcore.model.run import BUDGET_RANGE, Run, Settings
from memcore.model.text import plural
from memcore.readers import read_content
from memcore.store import labels, writing
from memcore.ui.components import show, show_error
from memcore.ui.session import database, set_parameters, workspace
from memcore.ui.work import jobs

EXAMPLE = """[
  {"role": "user", "name": "Ines", "content": "I sold my kayak yesterday.", "at": "2024-03-15T09:00"},
  {"role": "assistant", "content": "Will you miss it?"}
]"""


def add_conversation() -> None:
    source, preview = st.columns(2, gap="large")
    with source:
        given = _file_or_text()
    with preview:
        if given is None:
            st.caption(
                "MemLens reads its native format, OpenAI-style message lists, LoCoMo and HaluMem, as JSON or JSONL. "
                "You will see a preview before anything is stored."
            )
            return
        try:
            transcripts = read_content(*given)
        except InputError as error:
            show_error(error)
            return
        show("preview", transcripts=transcripts)
    with source:
        _settings_and_start(transcripts)


def _file_or_text() -> tuple[bytes | str, str] | None:
    # New keys empty the form, once its conversations have been stored.
    round = st.session_state.setdefault("forms_sent", 0)
    way = st.segmented_control(
        "Source", ["Upload", "Paste"], default="Upload", required=True, label_visibility="collapsed"
    )
    if way == "Upload":
        file = st.file_uploader("File", label_visibility="collapsed", key=f"file-{round}")
        return (file.getvalue(), file.name) if file else None
    text = st.text_area(
        "Conversation", placeholder=EXAMPLE, height=150, label_visibility="collapsed", key=f"text-{round}"
    )
    if not text.strip():
        st.button("Preview")  # leaving the text area is what sends it
    return (text, "Pasted text") if text.strip() else None


def _settings_and_start(transcripts: list[Transcript]) -> None:
    defaults = Settings()
    left, right = st.columns(2, gap="medium")
    gate = left.slider("Gate", 0.0, 1.0, defaults.gate, 0.05, help="Facts that score below this are dropped.")
    budget = right.number_input(
        "Token budget", *BUDGET_RANGE, defaults.budget, 50, help="How much of memory an answer may read."
    )
    audit = st.checkbox("Look for errors afterwards", value=True)
    if st.button("Build memory", type="primary", icon=":material/play_arrow:"):
        settings = Settings(gate=gate, budget=budget)
        with database().lease():
            ids = {writing.open_run(database(), transcript, settings) for transcript in transcripts}
            runs = [run for run in workspace().runs() if run.id in ids]
        runs = [run for run in runs if not run.finished or (audit and not run.audited)]
        for run in runs:
            jobs().start(run, audit=audit)
        if not runs:
            st.toast("That is here already, with these settings.")
        st.session_state["forms_sent"] += 1
        st.rerun()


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
    if not run.finished and st.button("Resume", type="primary", icon=":material/play_arrow:"):
        jobs().start(run)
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
