"""Calls: what was the large model sent, and what did it say?"""

import streamlit as st

from memcore.fronts.dashboard import session
from memcore.fronts.dashboard.components import show

with session.catalogue().lease():
    bar = st.container(horizontal=True, vertical_alignment="center", gap="medium")
    with bar, st.container(width=340):
        trace = session.pick_run(include_empty=True)
    calls = trace.calls()
    with bar:
        which = (
            session.segments("only", {"all": "All", "failed": "Failed"}, resets=["page", "call"]) if calls else "all"
        )
    matching = [call for call in calls if which == "all" or call.failure]
    chosen = trace.call(st.query_params.get("call") or (matching[0].id if matching else ""))

if not calls:
    st.info("This run has called no large model. Choose the llm engine on Runs, or have one judge this run on Errors.")
    st.stop()

with bar:
    show("call_totals", calls=calls)
listing, detail = st.columns([1, 2], gap="medium")
with listing, session.paged(matching, "call", "in step order", height=640) as shown:
    show("call_list", shown=shown, chosen=chosen and chosen.id, view=st.query_params.to_dict())
if chosen:
    with detail:
        show("call", run=trace.run, call=chosen)
