"""The table on Runs, a page at a time."""

import streamlit as st

from memcore.fronts.dashboard import session
from memcore.fronts.dashboard.components import show, show_link
from memcore.fronts.dashboard.work import jobs
from memcore.model.listing import COLUMNS, Listing
from memcore.model.projects import DEFAULT_PROJECT
from memcore.model.run import Run, Settings
from memcore.services.job import State
from memcore.services.projects.project import names

RUNS_ON_A_PAGE = 20
PARAMETERS = ("project", "search", "sort", "reversed", "page")
EVERY = "*"


def draw(total: int) -> list[tuple[Run, State | None]]:
    """Returns the runs shown, each with the state of its job."""
    if not total:
        st.text("There are no runs yet." + " Add your own data above, or load the demo." * session.can_change())
        return []
    catalogue, view = session.catalogue(), {name: st.query_params.get(name) for name in PARAMETERS}
    with catalogue.lease():
        projects = list(names(session.workspace()))
        listing = _listing(projects)
        with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
            st.subheader("Runs", anchor=False, width="content")
            _filters(listing, projects)
            first = session.pager(catalogue.count(listing), "run", _order(listing), RUNS_ON_A_PAGE)
            if session.can_change():
                show_link("Erase a person…", "runs", find_person=1, **view)
        runs = catalogue.page(listing, first, RUNS_ON_A_PAGE)
        tallies = catalogue.tallies(runs)
    rows = [(run, jobs().state_of(run)) for run in runs]
    show(
        "runs",
        rows=rows,
        usual=Settings(),
        tallies=tallies,
        listing=listing,
        has_projects=projects != [DEFAULT_PROJECT] and not listing.project,
        view=view,
        can_change=session.can_change(),
    )
    return rows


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
