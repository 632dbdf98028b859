"""Overview: across all users, what goes wrong most, for whom, and is it getting worse?"""

import streamlit as st

from memcore.fronts.dashboard import session, work
from memcore.fronts.dashboard.blame import blame_view
from memcore.fronts.dashboard.components import show_link
from memcore.fronts.dashboard.overview import list_views
from memcore.fronts.dashboard.overview.addresses import show_filters
from memcore.fronts.dashboard.overview.summary_view import summary
from memcore.fronts.dashboard.projects import pick_project

VIEWS = {
    "summary": "Summary",
    "users": "Users",
    "patterns": "Patterns",
    "findings": "Findings",
    "blame": "It told me…",
}
OF_ONE_VIEW = ["page", "search", "name", "sort", "pattern", "kind", "severity", "without", "question"]

with session.catalogue().lease():
    work.follow()
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        with st.container(width=280):
            project = pick_project()
        words = session.search_box("Search memories, messages and ids", icon=":material/search:")
        view = session.segments("view", VIEWS, resets=OF_ONE_VIEW)
        show_link("Experiments →", "compare", view="experiments", project=project.name)

    if words.strip():
        list_views.search(project, words)
    elif view == "findings":
        pattern = st.query_params.get("pattern")
        show_filters(project.scope, pattern)
        list_views.findings(project, pattern)
    elif view != "blame":
        project = project.within(kind=None, severity=None)  # a share of only the faulty memories would mean nothing
        show_filters(project.scope)
        {"summary": summary, "users": list_views.users, "patterns": list_views.patterns}[view](project)

if view == "blame" and not words.strip():
    blame_view.draw_for_project(project)  # outside the lease, since it runs models
