"""Runs: what is here, and how do I add mine?"""

import streamlit as st

from memcore.fronts.dashboard import session, space_views, work
from memcore.fronts.dashboard.runs import adding, run_forms
from memcore.lab import demo
from memcore.model.run import family

work.follow()
runs, tallies = session.catalogue().runs_and_tallies()

for run in runs:
    if run.id == st.query_params.get("share"):
        run_forms.share(run)

if not session.can_change():
    run_forms.table(runs, tallies)
    st.caption("This MemLens is read-only.")
    st.stop()

work.show_jobs()
if runs:
    run_forms.table(runs, tallies)
else:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text("There are no runs yet. Add a conversation below, or")
        if st.button("Load the demo"):
            demo.install(session.workspace())
            st.rerun()

with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader("Add a conversation, or another system's memories", anchor="add")
    space_views.open_form()
    adding.generator_form()
adding.form()

for run in runs:
    if run.id == st.query_params.get("manage") and "share" not in st.query_params:
        run_forms.manage(run, family(run, runs))
