"""The Repairs page: what to delete or rewrite in the real store, and what became of it."""

import streamlit as st

from memcore.fronts.dashboard.projects import pick_project
from memcore.fronts.dashboard.repairs import repair_views

with st.container(horizontal=True, vertical_alignment="center", gap="small"):
    with st.container(width=320):
        project = pick_project()
    st.space("stretch")
    repair_views.downloads(project)

repair_views.listing(project)
