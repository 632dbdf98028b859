"""Calls: what was the large model sent, and what did it say?"""

import streamlit as st

from memcore.fronts.dashboard import session
from memcore.fronts.dashboard.calls import call_views
from memcore.fronts.dashboard.components import show

with session.catalogue().lease():
    bar = st.container(horizontal=True, vertical_alignment="center", gap="medium")
    with bar, st.container(width=340):
        trace = session.pick_run(include_empty=True)
    if not (calls := trace.calls()):
        show("no_calls", run=trace.run, can_change=session.can_change())
        st.stop()
    with bar:
        matching = call_views.filtered(calls)
        show("call_totals", calls=calls)
    chosen = call_views.chosen(trace, matching)

listing, detail = st.columns([1, 3], gap="medium")
with listing, session.paged(matching, "call", "in step order", height=640) as shown:
    show("call_list", shown=shown, chosen=chosen and chosen.id, view=st.query_params.to_dict() | {"unit": None})
if chosen:
    with detail:
        call_views.detail(trace, chosen)
