"""What surrounds every page: navigation, the demo on a first start, and errors as plain messages."""

import gc
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple

import streamlit as st

from memcore.fronts.dashboard import session, switching, work
from memcore.fronts.dashboard.components import STATIC, page_path, show_error, style_the_page, top_bar
from memcore.fronts.html import masking
from memcore.fronts.html.markup import render
from memcore.fronts.http.access import is_read_only, served_workspace
from memcore.lab import demo
from memcore.lab.demo.project import NAME as DEMO_PROJECT
from memcore.model.errors import MemLensError
from memcore.model.projects import DEFAULT_PROJECT
from memcore.services.projects.project import names
from memcore.services.workspace import Workspace


class Page(NamedTuple):
    title: str
    question: str


PAGES = {
    "Start": {
        "overview": Page("Overview", "Across all users, what goes wrong most, and is it getting worse?"),
        "runs": Page("Runs", "What is here, and how do I add mine?"),
    },
    "Inspect": {
        "replay": Page("Replay", "What happened at this step?"),
        "memory": Page("Memory", "What did it believe, and where did that come from?"),
        "ask": Page("Ask", "Why this answer, and why not that memory?"),
    },
    "Review": {
        "errors": Page("Errors", "What went wrong, at which stage, and what did it cause?"),
        "annotate": Page("Annotate", "What do we say about it, and do we agree?"),
    },
    "Fix": {
        "repairs": Page("Repairs", "What should be deleted or rewritten in the real store?"),
        "fork": Page("Fork", "What if this step had gone differently?"),
        "compare": Page("Compare", "Did the change help?"),
    },
    "Raw data": {
        "calls": Page("Calls", "What was the large model sent, and what did it say?"),
        "sql": Page("SQL", "Any other question, as a query."),
    },
}
"""The pages, grouped by what the user is doing."""


def main() -> None:
    if _preparer.is_alive():
        _preparer.join()
    st.set_page_config(page_icon=STATIC / "icon.svg", layout="wide")
    pages = [
        st.Page(page_path(name), title=page.title, default=name == "replay")
        for group in PAGES.values()
        for name, page in group.items()
    ]
    page = st.navigation(pages, position="hidden")  # its own links would drop the step
    switching.arrive_at(page.title)
    st.set_page_config(page_title=f"{page.title} · MemLens")
    st.logo(STATIC / "logo.svg")
    style_the_page()
    links = render("navigation", groups=PAGES, current=page.title, is_read_only=is_read_only())
    top_bar(links, session.reviewer())
    try:
        session.mark_admitted()
        if page.title == "Replay" and _should_open_on_overview():
            st.switch_page(page_path("overview"))
        st.session_state["has_arrived"] = True
        work.begin_page()
        with masking.scope(shows_secrets=st.session_state.get("shows_secrets", False)):
            page.run()
    except MemLensError as error:
        show_error(error)


def _should_open_on_overview() -> bool:
    """Only on arriving at the bare address, since the navigation bar's link to Replay is that address too."""
    if st.query_params or st.session_state.get("has_arrived"):
        return False
    return next(iter(names(session.workspace())), DEFAULT_PROJECT) not in (DEFAULT_PROJECT, DEMO_PROJECT)


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    """Installs the demo and resumes the jobs while the browser is still loading."""
    gc.freeze()  # otherwise the garbage collector scans every module's objects on each page of a long run
    _preparer.start()
    yield


def _prepare() -> None:
    """Installs the demo even on a read-only server, which would otherwise have nothing to show."""
    with suppress(MemLensError):  # the page will hit the same error, and show it
        demo.install_on_first_start(Workspace(served_workspace().path))
    with suppress(MemLensError):
        work.jobs().begin()


_preparer = threading.Thread(target=_prepare, name="memlens-start", daemon=True)
