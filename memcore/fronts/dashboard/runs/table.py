"""The table on Runs, a page at a time."""

import streamlit as st

from memcore.fronts.dashboard import session
from memcore.fronts.dashboard.components import show
from memcore.model.listing import COLUMNS, Listing
from memcore.model.projects import DEFAULT_PROJECT
from memcore.services.projects.project import names

RUNS_ON_A_PAGE = 20
RUNS_IN_VIEW = 4
"""With more runs than this, the form below them is out of sight on a small screen."""
PARAMETERS = ("project", "search", "sort", "reversed", "page")
EVERY = "*"


def draw(total: int) -> None:
    catalogue = session.catalogue()
    with catalogue.lease():
        projects = list(names(session.workspace()))
        listing, first = _listing(projects), 0
        if total > RUNS_IN_VIEW or projects[1:] or listing.words:
            with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
                _filters(listing, projects)
                first = session.pager(catalogue.count(listing), "run", _order(listing), RUNS_ON_A_PAGE)
                if total > RUNS_IN_VIEW and session.can_change():
                    st.markdown("[Add a conversation ↓](#add)", width="content")
        runs = catalogue.page(listing, first, RUNS_ON_A_PAGE)
        tallies = catalogue.tallies(runs)
    show(
        "runs",
        runs=runs,
        tallies=tallies,
        listing=listing,
        has_projects=projects != [DEFAULT_PROJECT] and not listing.project,
        view={name: st.query_params.get(name) for name in PARAMETERS},
        can_change=session.can_change(),
    )


def _listing(projects: list[str]) -> Listing:
    """With no choice and no search, only the project with the newest run is shown, or a large one would bury it."""
    session.warn_if_unknown("project", [*projects, EVERY], "That project has no runs.")
    words = st.query_params.get("search", "").strip()
    project = session.choice("project", [*projects, EVERY], projects[0] if projects[1:] and not words else EVERY)
    return Listing(
        project=project if project in projects else None,
        words=words,
        column=next((column for column in COLUMNS if column == st.query_params.get("sort")), "added"),
        is_reversed="reversed" in st.query_params,
    )


def _filters(listing: Listing, projects: list[str]) -> None:
    if projects[1:]:
        options = {EVERY: "All projects"} | {name: name for name in projects}
        session.dropdown("Filter by project", "project", listing.project or EVERY, options, resets=["page"], width=200)
    session.search_box("Search the runs", width=240)


def _order(listing: Listing) -> str:
    if listing.column == "added":
        return "oldest first" if listing.is_reversed else "newest first"
    return f"by {listing.column}"
