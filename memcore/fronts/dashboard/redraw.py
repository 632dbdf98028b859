"""Redrawing a page that background work has made out of date, without losing what the visitor is doing.

A click is true for one run of the page, and `st.rerun` ends that run, so a rerun before the button is reached loses
the click. A rerun also closes a dialog, and remounts the elements that it moves, with any text not yet sent. So
whatever watches background work calls `when_idle`, and `st.rerun` is only for a button that has just done its work.
"""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from memcore.fronts.dashboard.components import STATIC

SCRIPT = (STATIC / "idle.js").read_text(encoding="utf-8")


def begin_page() -> None:
    st.session_state["drawings"] = drawings() + 1


def drawings() -> int:
    """How many times this visitor's pages have been drawn in full."""
    return int(st.session_state.get("drawings", 0))


def when_idle(name: str, *, is_out_of_date: bool) -> None:
    """Redraws an outdated page once the browser says that the visitor is not pressing, typing or in a dialog.

    Call it on every run of a fragment that has a timer. A fragment's rerun waits for the page's own run to end.
    """
    idle = st.components.v2.component("memlens_idle", js=SCRIPT)
    # Each drawing has its own key, so the browser's answer never reruns a later one, which may carry a click.
    key = f"idle-{name}-{drawings()}"
    with unseen(name):
        if idle(key=key, data={"isOutOfDate": is_out_of_date}, on_idle_change=lambda: None).get("idle"):
            st.rerun()


def unseen(name: str) -> DeltaGenerator:
    """A container that takes no room, so that nothing moves when it is filled."""
    return st.container(key=f"unseen-{name}")
