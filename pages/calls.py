"""Calls: what was the large model sent, and what did it say?"""

import streamlit as st

from memcore.fronts.dashboard import session
from memcore.fronts.dashboard.components import show

with session.catalogue().lease():
    bar = st.container(horizontal=True, vertical_alignment="center", gap="medium")
    with bar, st.container(width=340):
        trace = session.pick_run(begun=False)
    made = trace.calls()
    with bar:
        which = session.segments("only", {"all": "All", "failed": "Failed"}, resets=["page", "call"]) if made else "all"
    among = [call for call in made if which == "all" or call.failure]
    chosen = trace.call(st.query_params.get("call") or (among[0].id if among else ""))

if not made:
    st.info("This run has called no large model. Choose the llm engine on Runs, or have one judge this run on Errors.")
    st.stop()

with bar:
    show("call_totals", calls=made)
listing, detail = st.columns([1, 2], gap="medium")
with listing:
    box = st.container(height=640)
    shown = session.page_of(among, "call", "in the order of the steps")
    with box:
        show("call_list", shown=shown, chosen=chosen and chosen.id, view=st.query_params.to_dict())
if chosen:
    with detail:
        show("call", run=trace.run, call=chosen)
