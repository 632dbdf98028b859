"""Runs: how do I add my data, and what is here?"""

import streamlit as st

from memcore.fronts.dashboard import session, work
from memcore.fronts.dashboard.runs import adding, destination, dialogs, other_ways, table

with (catalogue := session.catalogue()).lease():
    work.follow()
    total = catalogue.count()

if session.can_change():
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Add a conversation, or another system's memories", anchor=False)
        other_ways.draw(has_runs=bool(total))
    with st.container():
        adding.form()
    with st.container():
        destination.show_outcome()
else:
    st.caption("This MemLens is read-only. You can look at and share its runs, but not add, change or erase any.")

above_the_table = st.container()
rows = table.draw(total)
if session.can_change():
    with above_the_table:
        work.show_jobs(rows)

dialogs.open_from_address()
