"""Replay: what happened at this step?"""

import streamlit as st

from memcore.fronts.dashboard import session, space_views, work
from memcore.fronts.dashboard.components import player, show
from memcore.fronts.dashboard.replay.playback import first_interesting_step

with session.catalogue().lease():
    bar = st.container(horizontal=True, vertical_alignment="center", gap="medium")
    with bar, st.container(width=380):
        trace = session.pick_run()
    if trace.run.fork:
        with bar:
            show("lineage", run=trace.run)
    if trace.run.space and session.can_change():
        with bar:
            space_views.chat(trace)
    start = trace.run.steps if trace.run.space else first_interesting_step(trace)
    player(trace, session.number("step", 1, trace.run.steps, default=start))
work.follow(trace.run)
