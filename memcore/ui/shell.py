"""What surrounds every page: navigation, the demo on a first start, and errors as plain messages."""

from pathlib import Path

import streamlit as st

from memcore import demo
from memcore.model.errors import MemLensError
from memcore.store.database import Database
from memcore.ui import session
from memcore.ui.components import STATIC, page_path, show_error

PAGES = {
    "runs": "list",
    "replay": "play_circle",
    "memory": "neurology",
    "ask": "help",
    "errors": "report",
    "annotate": "rate_review",
    "compare": "compare_arrows",
    "calls": "terminal",
    "sql": "database",
    "fork": "fork_right",
}


def main() -> None:
    # Without an icon of its own, set first, Streamlit would fetch each page's from Google for the browser's tab.
    st.set_page_config(page_icon=STATIC / "icon.svg", layout="wide")
    pages = [
        st.Page(
            page_path(name),
            title="SQL" if name == "sql" else name.capitalize(),
            icon=f":material/{icon}:",
            default=name == "replay",
            visibility="hidden" if name == "fork" else "visible",
        )
        for name, icon in PAGES.items()
    ]
    page = st.navigation(pages, position="top")
    st.set_page_config(page_title=f"{page.title} · MemLens")
    st.logo(STATIC / "logo.svg")
    try:
        session.enter()
        _prepare(str(session.database().path))
        page.run()
    except MemLensError as error:
        show_error(error)


@st.cache_resource(show_spinner=False)
def _prepare(path: str) -> None:
    """Also for a read-only server, which would otherwise have nothing to show."""
    demo.install_on_first_start(Database(Path(path)))
