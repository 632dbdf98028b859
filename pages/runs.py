"""Runs: what is here, and how do I add mine?"""

import streamlit as st

from memcore.fronts.dashboard import session, space_views, work
from memcore.fronts.dashboard.runs import adding, destination, run_forms, table
from memcore.lab import demo
from memcore.model.projects import DEFAULT_PROJECT

with (catalogue := session.catalogue()).lease():
    work.follow()
    total = catalogue.count()
    to_share, to_manage = (catalogue.find([st.query_params.get(name, "")]) for name in ("share", "manage"))

if to_share:
    run_forms.share(to_share[0])

if not session.can_change():
    table.draw(total)
    st.caption("This MemLens is read-only.")
    st.stop()

destination.show_outcome()
work.show_jobs()
if total:
    table.draw(total)
else:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text("There are no runs yet. Add a conversation below, or")
        if st.button("Load the demo"):
            demo.install_both(session.workspace())
            st.rerun()

with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader("Add a conversation, or another system's memories", anchor="add")
    space_views.open_form()
    adding.generator_form()
    if demo.lacks_project(session.workspace()):
        st.button("Load the demo project", on_click=demo.project.install, args=[session.workspace()])
adding.form()

if to_manage and not to_share:
    run_forms.manage(to_manage[0])
elif "erase" in st.query_params and not to_share:
    run_forms.erase(st.query_params.get("project", DEFAULT_PROJECT), st.query_params["erase"])
