"""Calls: what was the large model sent, and what did it say?"""

import streamlit as st

from memcore.fronts.dashboard import session
from memcore.fronts.dashboard.calls import call_views
from memcore.fronts.dashboard.components import show

NO_CALLS = (
    "This run has no calls to a large model. On Runs, choose the large model as the engine, or another memory system. "
    "On Errors, one can judge this run."
)
NONE_RECORDED = (
    "No call of this system was recorded. MemLens sees only those that go to the OPENAI_BASE_URL that it gives the "
    "system, so leave any other address or provider out of its configuration."
)

with session.catalogue().lease():
    bar = st.container(horizontal=True, vertical_alignment="center", gap="medium")
    with bar, st.container(width=340):
        trace = session.pick_run(include_empty=True)
    if not (calls := trace.calls()):
        st.info(NONE_RECORDED if trace.run.is_driven and trace.run.steps else NO_CALLS)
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
