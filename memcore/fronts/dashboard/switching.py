"""Changing page safely while the old page has a fragment on a timer.

A tick of that timer may arrive while the new page is being drawn. Streamlit would then run it as the old page, which
empties the browser's page, and the next element fails with "Bad delta path index". It ignores the tick of a fragment
that it has forgotten, but forgets the old page's only when the new one is complete. These functions do so earlier.
"""

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from memcore.fronts.dashboard import url
from memcore.fronts.dashboard.components import page_path


def go_to(page: str, **parameters: str) -> None:
    _forget_fragments()
    url.forget_changes()
    st.switch_page(page_path(page), query_params=parameters)


def arrive_at(title: str) -> None:
    """Call this before a page is drawn, since the navigation bar and links change page too."""
    if st.session_state.get("page_title") != title:
        _forget_fragments()
        url.forget_changes()
        st.session_state["page_title"] = title
    url.begin_page()


def _forget_fragments() -> None:
    if context := get_script_run_ctx():
        context.fragment_storage.clear()
