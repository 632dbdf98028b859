"""Chatting with a live space, and pinning, forgetting and consolidating units."""

from collections.abc import Callable

import streamlit as st

from memcore.formats.builder import MAX_NAME_CHARACTERS
from memcore.fronts.dashboard import components, session, switching
from memcore.fronts.dashboard.components import show, show_error, show_link
from memcore.model.errors import MemLensError
from memcore.model.run import Run
from memcore.model.units import Unit
from memcore.services.traces import TraceView
from memcore.services.workspace import DEFAULT_SPACE

MOST_STEPS_TO_PREVIEW_UNASKED = 2_000


def open_form() -> None:
    with st.popover("Talk to a live memory", icon=":material/forum:"), st.form("space", border=False):
        st.caption("Type to it, and watch what it stores. A new name starts an empty memory.")
        name = st.text_input(
            "Its name", DEFAULT_SPACE, max_chars=MAX_NAME_CHARACTERS, help="Agents reach it over MCP by this name."
        )
        if st.form_submit_button("Open", type="primary"):
            if not (space := session.workspace().space(name)).run:
                space.start_session()
            switching.go_to("replay", run=space.run or "")


def chat(trace: TraceView) -> None:
    speakers = [message.speaker for message in trace.last_messages(20) if message.role == "user"]
    speaker = speakers[-1] if speakers else session.reviewer() or "User"
    components.chat(trace.run.id, speaker, _show_last_step, is_new=trace.run.steps == 1)


def _show_last_step() -> None:
    session.set_parameters(step=None)
    st.session_state["said"] = st.session_state.get("said", 0) + 1


def unit_actions(run: Run, unit: Unit, is_pinned: bool, is_newest: bool) -> None:
    """Draws Pin, Forget or Restore. Only a live space can be changed, so other runs get a link to a fork."""
    if not run.space:
        if unit.status == "pruned" and run.can_consolidate and (run.settings.consolidation or run.fork):
            show_link("Keep it, in a fork →", "fork", run=run.id, action="pin", target=unit.id)
        return
    space = session.workspace().space(run.space)
    with st.container(horizontal=True):
        if not unit.ending:
            _button("Unpin" if is_pinned else "Pin", "keep", lambda: space.pin(unit.id, pinned=not is_pinned))
            _button("Forget", "delete", lambda: space.forget(unit.id))
        elif unit.status == "pruned" and is_newest:
            _button("Restore", "undo", lambda: session.set_parameters(unit=space.restore(unit.id)))


def upkeep(trace: TraceView, step: int) -> None:
    from memcore.services.spaces import steps

    run = trace.run
    if not run.can_consolidate:
        st.info("Consolidation is for MemLens's own runs. Fork this one first.")
        return
    if step > MOST_STEPS_TO_PREVIEW_UNASKED and st.session_state.get("previewed") != (run.id, step):
        st.text("On a run this long, the preview takes a while.")
        st.button("Preview consolidation", on_click=st.session_state.update, args=[{"previewed": (run.id, step)}])
        return
    with st.spinner("Scoring each unit…"):
        preview = steps.preview_at(trace, step)
    with st.container(height=500):
        show("upkeep", run=run, step=step, preview=preview)
    if not (preview.changes and session.can_change()):
        return
    if run.space and step == run.steps:
        _button("Consolidate now", "compress", session.workspace().space(run.space).consolidate)
    else:
        last = trace.last_message_step(step)
        show_link("Do this in a fork →", "fork", run=run.id, action="consolidate", step=last)


def _button(words: str, icon: str, action: Callable[[], object]) -> None:
    if st.button(words, icon=f":material/{icon}:"):
        try:
            action()
        except MemLensError as error:
            show_error(error)
        else:
            session.set_parameters(step=None)
            st.rerun()
