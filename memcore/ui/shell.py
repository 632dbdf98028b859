"""What surrounds every page: navigation, the demo on a first start, and errors as plain messages."""

import streamlit as st

from memcore import demo
from memcore.model.errors import MemLensError
from memcore.ui.components import STATIC, page_path, show_error
from memcore.ui.session import database

PAGES = {"runs": "list", "replay": "play_circle", "memory": "neurology", "ask": "help", "errors": "report"}


def main() -> None:
    # Without an icon of its own, set first, Streamlit would fetch each page's from Google for the browser's tab.
    st.set_page_config(page_icon=STATIC / "icon.svg", layout="wide")
    pages = [
        st.Page(page_path(name), title=name.capitalize(), icon=f":material/{icon}:", default=name == "replay")
        for name, icon in PAGES.items()
    ]
    page = st.navigation(pages, position="top")
    st.set_page_config(page_title=f"{page.title} · MemLens")
    st.logo(STATIC / "logo.svg")
    try:
        _prepare(str(database().path))
        page.run()
    except MemLensError as error:
        show_error(error)


@st.cache_resource(show_spinner=False)
def _prepare(path: str) -> None:
    demo.install_on_first_start(database())
